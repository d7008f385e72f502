% Sets as lists: in any order, where membership is by unification, and in the standard order.

is_set(List) :- is_list(List), sort(List, Sorted), same_length(List, Sorted).

% It keeps the first of each group of identical items.
list_to_set(List, Set) :-
    '$check'(list, List, list_to_set/2),
    '$with_places'(List, 0, Pairs), sort(1, @<, Pairs, Firsts), sort(2, @<, Firsts, InOrder), pairs_keys(InOrder, Set).

'$with_places'([], _, []).
'$with_places'([Item|Items], Place, [Item-Place|Pairs]) :- Next is Place + 1, '$with_places'(Items, Next, Pairs).

subtract(List, Other, Set) :-
    (   nonvar(List), List = [Item|Items]
    ->  ( memberchk(Item, Other) -> Set = Rest ; Set = [Item|Rest] ), subtract(Items, Other, Rest)
    ;   List == [] -> Set = []
    ;   '$no_rule'(subtract(List, Other, Set))
    ).

intersection(List, Other, Set) :-
    (   nonvar(List), List = [Item|Items]
    ->  ( memberchk(Item, Other) -> Set = [Item|Rest] ; Set = Rest ), intersection(Items, Other, Rest)
    ;   List == [] -> Set = []
    ;   '$no_rule'(intersection(List, Other, Set))
    ).

union(List, Other, Set) :-
    (   nonvar(List), List = [Item|Items]
    ->  ( memberchk(Item, Other) -> Set = Rest ; Set = [Item|Rest] ), union(Items, Other, Rest)
    ;   List == [] -> Set = Other
    ;   '$no_rule'(union(List, Other, Set))
    ).

subset(List, Set) :-
    (   nonvar(List), List = [Item|Items] -> memberchk(Item, Set), subset(Items, Set)
    ;   List == [] -> true
    ;   '$no_rule'(subset(List, Set))
    ).


list_to_ord_set(List, Set) :- sort(List, Set).

is_ordset(List) :- is_list(List), sort(List, Sorted), Sorted == List.

ord_empty([]).

ord_seteq(Left, Right) :- Left == Right.

ord_memberchk(Item, Set) :-
    (   var(Set) -> '$raise'(instantiation_error, ord_memberchk/2)
    ;   Set = [First|Rest], ( Item @> First -> ord_memberchk(Item, Rest) ; Item == First )
    ).

ord_add_element(Set, Item, Larger) :- ord_union(Set, [Item], Larger).
ord_insert(Set, Item, Larger) :- ord_union(Set, [Item], Larger).
ord_del_element(Set, Item, Smaller) :- ord_subtract(Set, [Item], Smaller).
ord_selectchk(Item, Set, Smaller) :- ord_memberchk(Item, Set), ord_subtract(Set, [Item], Smaller).

ord_union(Sets, Union) :- append(Sets, Items), sort(Items, Union).

ord_union([], Right, Union) :- !, Union = Right.
ord_union(Left, [], Union) :- !, Union = Left.
ord_union([A|As], [B|Bs], [Least|Rest]) :-
    (   A @< B -> Least = A, ord_union(As, [B|Bs], Rest)
    ;   A == B -> Least = A, ord_union(As, Bs, Rest)
    ;   Least = B, ord_union([A|As], Bs, Rest)
    ).

ord_union(Left, Right, Union, New) :- ord_union(Left, Right, Union), ord_subtract(Right, Left, New).

ord_subtract([], _, Difference) :- !, Difference = [].
ord_subtract(Left, [], Difference) :- !, Difference = Left.
ord_subtract([A|As], [B|Bs], Difference) :-
    (   A @< B -> Difference = [A|Rest], ord_subtract(As, [B|Bs], Rest)
    ;   A == B -> ord_subtract(As, Bs, Difference)
    ;   ord_subtract([A|As], Bs, Difference)
    ).

ord_intersection([], []).
ord_intersection([First|Sets], Common) :- '$intersect_all'(Sets, First, Common).

'$intersect_all'([], Common, Common).
'$intersect_all'([Set|Sets], Before, Common) :- ord_intersection(Before, Set, After), '$intersect_all'(Sets, After, Common).

ord_intersection([], _, Common) :- !, Common = [].
ord_intersection(_, [], Common) :- !, Common = [].
ord_intersection([A|As], [B|Bs], Common) :-
    (   A @< B -> ord_intersection(As, [B|Bs], Common)
    ;   A == B -> Common = [A|Rest], ord_intersection(As, Bs, Rest)
    ;   ord_intersection([A|As], Bs, Common)
    ).

ord_symdiff(Left, Right, Difference) :-
    ord_subtract(Left, Right, OnlyLeft), ord_subtract(Right, Left, OnlyRight), ord_union(OnlyLeft, OnlyRight, Difference).

ord_subset(Part, Whole) :- ord_subtract(Part, Whole, []).
ord_disjoint(Left, Right) :- ord_intersection(Left, Right, []).
ord_intersect(Left, Right) :- \+ ord_intersection(Left, Right, []).
