% CLP(FD): the constraints on whole lists.

all_different(Variables) :- '$fd_integers'(Variables, all_different/1), '$fd_different'(Variables, 1, Variables, all_different(Variables)).

all_distinct(Variables) :- '$fd_integers'(Variables, all_distinct/1), '$fd_distinct'(Variables, all_distinct(Variables)).

'$fd_distinct'(Variables, Source) :-
    '$fd_different'(Variables, 1, Variables, Source), '$fd_post'(distinct(Variables), domain, Variables, Source).

'$fd_different'([], _, _, _).
'$fd_different'([Variable|Variables], Place, All, Source) :-
    '$fd_post'(different(Variable, Place, All), value, [Variable], Source),
    Next is Place + 1, '$fd_different'(Variables, Next, All, Source).

element(Index, List, Value) :- '$fd_element'(Index, List, Value, element(Index, List, Value)).

'$fd_element'(Index, List, Value, Source) :-
    '$fd_integers'([Index, Value|List], element/3), '$fd_post'(element(Index, List, Value), domain, [Index, Value|List], Source).

tuples_in(Tuples, Rows) :-
    '$check'(list(list), Tuples, tuples_in/2), '$check'(list(list), Rows, tuples_in/2),
    '$fd_rows'(Rows, Table), '$fd_tuples'(Tuples, Table, Rows).

'$fd_tuples'([], _, _).
'$fd_tuples'([Tuple|Tuples], Table, Rows) :-
    '$fd_tuple'(Tuple, Table, tuples_in([Tuple], Rows)), '$fd_tuples'(Tuples, Table, Rows).

'$fd_tuple'(Tuple, Table, Source) :- '$fd_integers'(Tuple, tuples_in/2), '$fd_post'(table(Tuple, Table), domain, Tuple, Source).

'$fd_tuples_truth'(Tuples, Rows, Truth, Source) :-
    '$check'(list(list), Tuples, tuples_in/2), '$check'(list(list(integer)), Rows, tuples_in/2),
    '$fd_tuple_formulas'(Tuples, Rows, Formulas), '$fd_junction'(#/\, Formulas, Truth, Source).

'$fd_tuple_formulas'([], _, []).
'$fd_tuple_formulas'([Tuple|Tuples], Rows, [Formula|Formulas]) :-
    '$fd_any_row'(Rows, Tuple, Formula), '$fd_tuple_formulas'(Tuples, Rows, Formulas).

'$fd_any_row'([], _, 0).
'$fd_any_row'([Row|Rows], Tuple, #\/(Matches, Others)) :-
    ( '$fd_same_cells'(Row, Tuple, Matches) -> true ; Matches = 0 ), '$fd_any_row'(Rows, Tuple, Others).

'$fd_same_cells'([], [], 1).
'$fd_same_cells'([Cell|Cells], [Variable|Variables], #/\(#=(Variable, Cell), Others)) :- '$fd_same_cells'(Cells, Variables, Others).


global_cardinality(Variables, Pairs) :- global_cardinality(Variables, Pairs, []).

global_cardinality(Variables, Pairs, Options) :-
    '$fd_integers'(Variables, global_cardinality/2),
    '$check'(list(pair), Pairs, global_cardinality/2), '$check'(list(nonvar), Options, global_cardinality/3),
    ( Options == [] -> Source = global_cardinality(Variables, Pairs) ; Source = global_cardinality(Variables, Pairs, Options) ),
    keysort(Pairs, Sorted), pairs_keys_values(Sorted, Keys, Counts),
    '$check'(list(integer), Keys, global_cardinality/2), '$fd_integers'(Counts, global_cardinality/2),
    ( sort(Keys, Keys) -> true ; '$raise'(domain_error(gcc_unique_key_pairs, Pairs), global_cardinality/2) ),
    pairs_keys_values(Pieces, Keys, Keys), '$fd_domain'(Pieces, Domain), '$fd_in'(Variables, Domain),
    '$fd_occurrences'(Sorted, Variables, Source),
    length(Variables, Length), same_length(Counts, Ones), maplist(=(1), Ones), '$fd_weighted'(Ones, Counts, #=, Length, Source),
    (   memberchk(consistency(value), Options) -> true
    ;   append(Variables, Counts, Watched), '$fd_post'(cardinality(Variables, Domain, Counts), domain, Watched, Source)
    ),
    (   memberchk(cost(Cost, Matrix), Options)
    ->  '$check'(list(list(integer)), Matrix, global_cardinality/3),
        pairs_keys(Pairs, Columns), '$fd_costs'(Variables, Matrix, Columns, Sum, Source), '$fd_holds'(#=(Cost, Sum), Source)
    ;   true
    ).

'$fd_occurrences'([], _, _).
'$fd_occurrences'([Key-Count|Pairs], Variables, Source) :-
    '$fd_post'(occurrences(Key, Variables, Count), domain, [Count|Variables], Source), '$fd_occurrences'(Pairs, Variables, Source).

'$fd_costs'([], [], _, 0, _).
'$fd_costs'([Variable|Variables], [Row|Rows], Columns, Cost + Others, Source) :-
    '$fd_element'(Column, Columns, Variable, Source), '$fd_element'(Column, Row, Cost, Source),
    '$fd_costs'(Variables, Rows, Columns, Others, Source).

circuit(Successors) :-
    '$fd_integers'(Successors, circuit/1), length(Successors, Length), ins(Successors, ..(1, Length)),
    ( Length > 1 -> '$fd_no_loops'(Successors, 1) ; true ),
    '$fd_distinct'(Successors, circuit(Successors)), '$fd_post'(connected(Successors), domain, Successors, circuit(Successors)).

'$fd_no_loops'([], _).
'$fd_no_loops'([Successor|Successors], Node) :- '$fd_exclude'(Successor, Node), Next is Node + 1, '$fd_no_loops'(Successors, Next).


% Order

chain(Variables, Relation) :-
    '$fd_integers'(Variables, chain/2), '$fd_need_relation'(Relation, chain_relation),
    ( Relation == (#\=) -> domain_error(chain_relation, Relation) ; '$fd_chain'(Variables, Relation) ).

'$fd_chain'(Variables, Relation) :-
    (   Variables = [First, Second|Others]
    ->  Formula =.. [Relation, First, Second], '$fd_holds'(Formula), '$fd_chain'([Second|Others], Relation)
    ;   true
    ).

lex_chain(Lists) :-
    '$check'(list(list), Lists, lex_chain/1),
    (   Lists = [First, Second|Others]
    ->  '$fd_integers'(First, lex_chain/1), '$fd_integers'(Second, lex_chain/1),
        '$fd_lexical'(First, Second, 1, lex_chain([First, Second])), lex_chain([Second|Others])
    ;   true
    ).

% The lists are in order if the heads are in strict order, or in any order when the tails are in order too.
'$fd_lexical'([], [], 1, _).
'$fd_lexical'([X|Xs], [Y|Ys], Truth, Source) :-
    '$fd_between'(Later, 0, 1), '$fd_truth'(#<(X, Y + Later), Truth, Source), '$fd_lexical'(Xs, Ys, Later, Source).


% Scheduling and packing

cumulative(Tasks) :- cumulative(Tasks, [limit(1)]).

cumulative(Tasks, Options) :-
    '$check'(list(nonvar), Tasks, cumulative/2), '$check'(list(nonvar), Options, cumulative/2),
    ( Options == [] -> Limit = 1 ; Options = [limit(Limit)] -> true ; '$raise'(domain_error(cumulative_options_empty_or_limit, Options), cumulative/2) ),
    '$check'(integer, Limit, cumulative/2),
    '$fd_tasks'(Tasks, Parts, cumulative(Tasks, Options)), '$fd_timetable'(Parts, Limit, cumulative(Tasks, Options)).

'$fd_tasks'([], [], _).
'$fd_tasks'([Task|Tasks], [task(Start, Duration, End, Demand)|Parts], Source) :-
    ( Task = task(Start, Duration, End, Demand, _) -> true ; '$raise'(type_error(task, Task), cumulative/2) ),
    '$fd_integers'([Start, End], cumulative/2), in(Duration, ..(1, sup)), in(Demand, ..(0, sup)),
    '$fd_holds'(#=(Start + Duration, End), Source), '$fd_tasks'(Tasks, Parts, Source).

'$fd_timetable'(Tasks, Limit, Source) :- term_variables(Tasks, Watched), '$fd_post'(timetable(Tasks, Limit), bounds, Watched, Source).

serialized(Starts, Durations) :-
    '$fd_integers'(Starts, serialized/2), '$check'(list(integer), Durations, serialized/2),
    Source = serialized(Starts, Durations),
    '$fd_serial_tasks'(Starts, Durations, Tasks, Source), '$fd_pairwise'(Tasks, Source), '$fd_timetable'(Tasks, 1, Source).

'$fd_serial_tasks'([], [], [], _).
'$fd_serial_tasks'([Start|Starts], [Duration|Durations], [task(Start, Duration, End, 1)|Tasks], Source) :-
    '$fd_value'(Start + Duration, End, Source), '$fd_serial_tasks'(Starts, Durations, Tasks, Source).

disjoint2(Rectangles) :-
    '$check'(list(compound), Rectangles, disjoint2/1), '$fd_boxes'(Rectangles, Boxes), '$fd_pairwise'(Boxes, disjoint2(Rectangles)).

'$fd_boxes'([], []).
'$fd_boxes'([Rectangle|Rectangles], [box(X, Width, Y, Height)|Boxes]) :-
    Rectangle =.. [_, X, Width, Y, Height], '$fd_integers'([X, Width, Y, Height], disjoint2/1), '$fd_boxes'(Rectangles, Boxes).

'$fd_pairwise'([], _).
'$fd_pairwise'([Item|Items], Source) :- '$fd_apart_from'(Items, Item, Source), '$fd_pairwise'(Items, Source).

'$fd_apart_from'([], _, _).
'$fd_apart_from'([Other|Others], Item, Source) :-
    '$fd_apart'(Item, Other, Formula), '$fd_holds'(Formula, Source), '$fd_apart_from'(Others, Item, Source).

'$fd_apart'(task(A, Long, _, _), task(B, OtherLong, _, _), #\/(#=<(A + Long, B), #=<(B + OtherLong, A))).
'$fd_apart'(box(X, Width, Y, Height), box(U, OtherWidth, V, OtherHeight), #\/(Across, Along)) :-
    '$fd_apart'(task(X, Width, _, _), task(U, OtherWidth, _, _), Across),
    '$fd_apart'(task(Y, Height, _, _), task(V, OtherHeight, _, _), Along).


% Automata. Each step is a tuple of the state before, the symbol, the state after, and the number of the arc.

automaton(Signature, Nodes, Arcs) :- '$fd_automaton'(Signature, _, Signature, Nodes, Arcs, [], [], _, automaton(Signature, Nodes, Arcs)).

automaton(Sequence, Template, Signature, Nodes, Arcs, Counters, Initials, Finals) :-
    '$fd_automaton'(Sequence, Template, Signature, Nodes, Arcs, Counters, Initials, Finals,
                    automaton(Sequence, Template, Signature, Nodes, Arcs, Counters, Initials, Finals)).

'$fd_automaton'(Sequence, Template, Signature, Nodes, Arcs, Counters, Initials, Finals, Source) :-
    '$fd_integers'(Signature, automaton/3), '$check'(list(compound), Nodes, automaton/3), '$check'(list(compound), Arcs, automaton/3),
    ( var(Sequence) -> same_length(Signature, Sequence) ; true ),
    '$findall'(State, ( member(Node, Nodes), arg(1, Node, State) ; member(Arc, Arcs), ( arg(1, Arc, State) ; arg(3, Arc, State) ) ), Named),
    sort(Named, States),
    '$findall'([From, Symbol, To, Number],
               ( nth1(Number, Arcs, Arc), Arc =.. [arc, Left, Symbol, Entered|_], nth1(From, States, Left), nth1(To, States, Entered) ),
               Rows),
    '$fd_rows'(Rows, Table), '$fd_updates'(Arcs, Counters, Updates),
    '$fd_one_of'(source, Nodes, States, First), '$fd_one_of'(sink, Nodes, States, Last),
    '$fd_steps'(Signature, Sequence, step(Table, Template, Counters, Updates, Source), First-Initials, Last-Finals).

'$fd_one_of'(Kind, Nodes, States, Variable) :-
    '$findall'(Number, ( member(Node, Nodes), Node =.. [Kind, State], nth1(Number, States, State) ), Numbers),
    list_to_fdset(Numbers, Range), in(Variable, Range).

'$fd_updates'([], _, []).
'$fd_updates'([Arc|Arcs], Counters, [Update|Updates]) :-
    ( Arc = arc(_, _, _, Given) -> Update = Given ; Update = Counters ), '$fd_updates'(Arcs, Counters, Updates).

'$fd_steps'([], [], _, Position, Position).
'$fd_steps'([Symbol|Symbols], [Item|Items], Step, From-Before, Last) :-
    Step = step(Table, Template, Counters, Updates, Source),
    '$fd_tuple'([From, Symbol, To, Arc], Table, Source),
    (   Counters == [] -> After = []
    ;   term_variables(Template-Counters, Own), term_variables(Own-Updates, All), append(Own, Shared, All),
        copy_term_nat(Shared-Template-Counters-Updates, Shared-Item-Before-Expressions),
        transpose(Expressions, ByCounter), '$fd_counters'(ByCounter, Arc, After, Source)
    ),
    '$fd_steps'(Symbols, Items, Step, To-After, Last).

'$fd_counters'([], _, [], _).
'$fd_counters'([Expressions|Others], Arc, [Counter|Counters], Source) :-
    '$fd_values'(Expressions, Values, Source), '$fd_element'(Arc, Values, Counter, Source), '$fd_counters'(Others, Arc, Counters, Source).

'$fd_values'([], [], _).
'$fd_values'([Expression|Expressions], [Value|Values], Source) :-
    '$fd_value'(Expression, Value, Source), '$fd_values'(Expressions, Values, Source).


transpose(Rows, Columns) :-
    '$check'(list(list), Rows, transpose/2),
    ( Rows = [First|Others] -> maplist(same_length(First), Others), '$columns'(First, Rows, Columns) ; Columns = [] ).

'$columns'([], _, []).
'$columns'([_|Cells], Rows, [Column|Columns]) :- '$first_column'(Rows, Column, Others), '$columns'(Cells, Others, Columns).
