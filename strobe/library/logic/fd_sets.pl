% CLP(FD): domains as values. What SICStus Prolog calls an FD set is here simply a range, and the empty one is 1..0.

in_set(Variable, Set) :- in(Variable, Set).
fd_set(Variable, Set) :- fd_dom(Variable, Set).

is_fdset(Set) :- ground(Set), '$fd_pieces'(Set, _, []).

% Gives the values of a variable that a goal leaves, where the variable has no other constraints.
'$fdset_of'(Variable, Goal, Set) :- ( '$call'(Goal) -> fd_dom(Variable, Set) ; Set = ..(1, 0) ).

range_to_fdset(Range, Set) :- '$fdset_of'(Value, in(Value, Range), Set).
fdset_to_range(Set, Range) :- range_to_fdset(Set, Range).
fdset_to_list(Set, List) :- '$findall'(Value, fdset_member(Value, Set), List).

list_to_fdset(List, Set) :-
    '$check'(list(integer), List, list_to_fdset/2),
    pairs_keys_values(Pieces, List, List), '$fd_union'(Pieces, ..(1, 0), Range), range_to_fdset(Range, Set).

empty_fdset(Set) :- ( var(Set) -> Set = ..(1, 0) ; \+ in(_, Set) ).
empty_interval(Low, High) :- ( ( Low == sup ; High == inf ) -> true ; \+ in(_, ..(Low, High)) ).

fdset_interval(Set, Low, High) :-
    ( var(Set) -> \+ empty_interval(Low, High), Set = ..(Low, High) ; in(Value, Set), fd_dom(Value, ..(Low, High)) ).

fdset_singleton(Set, Value) :- fdset_interval(Set, Value, Value).

fdset_parts(Set, Low, High, Rest) :-
    (   var(Set)
    ->  \+ empty_interval(Low, High), range_to_fdset(..(Low, High) \/ Rest, Set), fdset_parts(Set, Low, High, Above), fdset_eq(Above, Rest)
    ;   in(Value, Set), '$fd_intervals'(Value, [Low-High|Others]), '$fd_union'(Others, ..(1, 0), Range), range_to_fdset(Range, Rest)
    ).

fdset_min(Set, Low) :- in(Value, Set), fd_inf(Value, Low).
fdset_max(Set, High) :- in(Value, Set), fd_sup(Value, High).
fdset_size(Set, Size) :- ( in(Value, Set) -> fd_size(Value, Size) ; Size = 0 ).
fdset_member(Value, Set) :- in(Value, Set), indomain(Value).

fdset_union(Left, Right, Set) :- range_to_fdset(Left \/ Right, Set).
fdset_intersection(Left, Right, Set) :- '$fdset_of'(Value, ( in(Value, Left), in(Value, Right) ), Set).
fdset_subtract(Left, Right, Set) :- '$fdset_of'(Value, ( in(Value, Left), #\(in(Value, Right)) ), Set).
fdset_complement(Set, Others) :- fdset_subtract(..(inf, sup), Set, Others).
fdset_add_element(Before, Value, Set) :- '$check'(integer, Value, fdset_add_element/3), fdset_union(Before, Value, Set).
fdset_del_element(Before, Value, Set) :- '$check'(integer, Value, fdset_del_element/3), fdset_subtract(Before, Value, Set).

fdset_union(Sets, Set) :- '$check'(list, Sets, fdset_union/2), '$fdset_joined'(Sets, Range), range_to_fdset(Range, Set).

'$fdset_joined'([], ..(1, 0)).
'$fdset_joined'([Set|Sets], Set \/ Others) :- '$fdset_joined'(Sets, Others).

fdset_disjoint(Left, Right) :- fdset_intersection(Left, Right, ..(1, 0)).
fdset_intersect(Left, Right) :- \+ fdset_disjoint(Left, Right).
fdset_subset(Part, Whole) :- fdset_subtract(Part, Whole, ..(1, 0)).
fdset_eq(Left, Right) :- range_to_fdset(Left, Set), range_to_fdset(Right, Set).
