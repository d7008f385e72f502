% Directed graphs as in other systems' library(ugraphs): Vertex-Neighbours in the standard order, and so are the neighbours.

vertices_edges_to_ugraph(Vertices, Edges, Graph) :-
    '$check'(list(pair), Edges, vertices_edges_to_ugraph/3),
    pairs_keys_values(Edges, Starts, Ends), ord_union([Vertices, Starts, Ends], All),
    sort(Edges, Sorted), group_pairs_by_key(Sorted, Groups), '$with_neighbours'(All, Groups, Graph).

'$with_neighbours'([], _, []).
'$with_neighbours'([Vertex|Vertices], Groups, [Vertex-Neighbours|Graph]) :-
    ( Groups = [Start-Found|Rest], Start == Vertex -> Neighbours = Found ; Neighbours = [], Rest = Groups ),
    '$with_neighbours'(Vertices, Rest, Graph).

vertices(Graph, Vertices) :- pairs_keys(Graph, Vertices).

edges([], []).
edges([Vertex-Neighbours|Graph], Edges) :- '$edges_from'(Neighbours, Vertex, Edges, Rest), edges(Graph, Rest).

'$edges_from'([], _, Rest, Rest).
'$edges_from'([End|Ends], Start, [Start-End|Edges], Rest) :- '$edges_from'(Ends, Start, Edges, Rest).

neighbours(Vertex, [Other-Found|Graph], Neighbours) :-
    ( Other == Vertex -> Neighbours = Found ; neighbours(Vertex, Graph, Neighbours) ).
neighbors(Vertex, Graph, Neighbours) :- neighbours(Vertex, Graph, Neighbours).

add_vertices(Graph, Vertices, Larger) :- vertices_edges_to_ugraph(Vertices, [], Added), ugraph_union(Graph, Added, Larger).
add_edges(Graph, Edges, Larger) :- vertices_edges_to_ugraph([], Edges, Added), ugraph_union(Graph, Added, Larger).

ugraph_union([], Right, Union) :- !, Union = Right.
ugraph_union(Left, [], Union) :- !, Union = Left.
ugraph_union([A-Some|As], [B-Others|Bs], [First|Rest]) :-
    (   A @< B -> First = A-Some, ugraph_union(As, [B-Others|Bs], Rest)
    ;   A == B -> ord_union(Some, Others, Both), First = A-Both, ugraph_union(As, Bs, Rest)
    ;   First = B-Others, ugraph_union([A-Some|As], Bs, Rest)
    ).

del_edges(Graph, Edges, Smaller) :-
    vertices(Graph, Vertices), edges(Graph, All), sort(Edges, Gone), ord_subtract(All, Gone, Kept),
    vertices_edges_to_ugraph(Vertices, Kept, Smaller).

del_vertices(Graph, Vertices, Smaller) :- sort(Vertices, Gone), '$without_vertices'(Graph, Gone, Smaller).

'$without_vertices'([], _, []).
'$without_vertices'([Vertex-Neighbours|Graph], Gone, Smaller) :-
    ( ord_memberchk(Vertex, Gone) -> Smaller = Rest ; ord_subtract(Neighbours, Gone, Kept), Smaller = [Vertex-Kept|Rest] ),
    '$without_vertices'(Graph, Gone, Rest).

transpose_ugraph(Graph, Transposed) :-
    vertices(Graph, Vertices), edges(Graph, Edges), transpose_pairs(Edges, Reversed),
    vertices_edges_to_ugraph(Vertices, Reversed, Transposed).

complement(Graph, Complement) :- vertices(Graph, Vertices), '$complement'(Graph, Vertices, Complement).

'$complement'([], _, []).
'$complement'([Vertex-Neighbours|Graph], Vertices, [Vertex-Others|Rest]) :-
    ord_add_element(Neighbours, Vertex, Near), ord_subtract(Vertices, Near, Others), '$complement'(Graph, Vertices, Rest).

compose(Left, Right, Composed) :-
    vertices(Right, Vertices), add_vertices(Left, Vertices, Whole), list_to_assoc(Right, Steps),
    '$compose'(Whole, Steps, Composed).

'$compose'([], _, []).
'$compose'([Vertex-Middles|Graph], Steps, [Vertex-Ends|Rest]) :-
    '$findall'(End, ( member(Middle, Middles), get_assoc(Middle, Steps, Found), member(End, Found) ), All), sort(All, Ends),
    '$compose'(Graph, Steps, Rest).

reachable(Vertex, Graph, Reached) :-
    list_to_assoc(Graph, Steps), get_assoc(Vertex, Steps, _), '$reached'([Vertex], Steps, t, Reached).

'$reached'([], _, Seen, Reached) :- assoc_to_keys(Seen, Reached).
'$reached'([Vertex|Waiting], Steps, Seen, Reached) :-
    (   get_assoc(Vertex, Seen, _) -> '$reached'(Waiting, Steps, Seen, Reached)
    ;   put_assoc(Vertex, Seen, true, More), get_assoc(Vertex, Steps, Neighbours), append(Neighbours, Waiting, Next),
        '$reached'(Next, Steps, More, Reached)
    ).

transitive_closure(Graph, Closure) :- list_to_assoc(Graph, Steps), '$closures'(Graph, Steps, Closure).

'$closures'([], _, []).
'$closures'([Vertex-Neighbours|Graph], Steps, [Vertex-Reached|Rest]) :-
    '$reached'(Neighbours, Steps, t, Reached), '$closures'(Graph, Steps, Rest).

% Kahn's method, where the vertex that was freed last goes next. It fails if there is a cycle.
top_sort(Graph, Sorted) :-
    transpose_ugraph(Graph, Transposed), '$lengths'(Transposed, Lengths), list_to_assoc(Lengths, Counts),
    '$findall'(Source, member(Source-0, Lengths), Free), list_to_assoc(Graph, Steps),
    '$top_sort'(Free, Steps, Counts, Found), same_length(Found, Graph), Sorted = Found.

'$lengths'([], []).
'$lengths'([Vertex-Neighbours|Graph], [Vertex-Length|Rest]) :- length(Neighbours, Length), '$lengths'(Graph, Rest).

'$top_sort'([], _, _, []).
'$top_sort'([Vertex|Free], Steps, Counts, [Vertex|Sorted]) :-
    get_assoc(Vertex, Steps, Neighbours), '$free_neighbours'(Neighbours, Counts, Fewer, Free, Next),
    '$top_sort'(Next, Steps, Fewer, Sorted).

'$free_neighbours'([], Counts, Counts, Free, Free).
'$free_neighbours'([Vertex|Vertices], Before, Counts, Earlier, Free) :-
    get_assoc(Vertex, Before, Count), Left is Count - 1, put_assoc(Vertex, Before, Left, After),
    ( Left =:= 0 -> Later = [Vertex|Earlier] ; Later = Earlier ), '$free_neighbours'(Vertices, After, Counts, Later, Free).
