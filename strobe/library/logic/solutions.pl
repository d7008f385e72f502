% Collecting, counting and limiting the solutions of a goal.

:- sealed([bagof/3, setof/3]).

_ ^ Goal :- call(Goal).

bagof(Template, Goal, Bag) :- '$need_partial_list'(Bag), '$bag'(Template, Goal, Bag).

setof(Template, Goal, Set) :- '$need_partial_list'(Set), '$bag'(Template, Goal, Bag), sort(Bag, Set).

'$bag'(Template, Quantified, Bag) :-
    '$quantified'(Quantified, Goal, Template, Bound),
    term_variables(Bound, Hidden), term_variables(Hidden-Goal, All), append(Hidden, Free, All),
    (   Free == [] -> findall(Template, Goal, Found), Found \== [], Bag = Found
    ;   findall(Free-Template, Goal, Pairs),
        '$share_variables'(Pairs, _),
        keysort(Pairs, Sorted),
        group_pairs_by_key(Sorted, Groups),
        member(Free-Bag, Groups)
    ).

'$quantified'(Term, Goal, Bound, AllBound) :-
    (   var(Term) -> Goal = Term, AllBound = Bound
    ;   Term = Variables^Inner -> '$quantified'(Inner, Goal, Variables-Bound, AllBound)
    ;   Term = Module:Inner -> '$quantified'(Inner, Plain, Bound, AllBound), Goal = Module:Plain
    ;   Goal = Term, AllBound = Bound
    ).

% All witnesses take their variables from one list, so those that are variants become identical and sort together.
'$share_variables'([], _).
'$share_variables'([Witness-_|Pairs], Shared) :-
    ( ground(Witness) -> true ; term_variables(Witness, Shared, _) ),
    '$share_variables'(Pairs, Shared).


aggregate_all(Spec, Goal, Result) :-
    '$aggregated'(Spec, Item, aggregate_all/3),
    (   ( Spec = count ; Spec = sum(_) )
    ->  '$box'(0, Box), \+ ( call(Goal), '$add_to_box'(Box, Item, _), fail ), '$box_value'(Box, Result)
    ;   findall(Item, Goal, Items), '$aggregate'(Spec, Items, Result)
    ).

aggregate_all(Spec, Distinguished, Goal, Result) :-
    '$aggregated'(Spec, Item, aggregate_all/4),
    findall(Distinguished-Item, Goal, Pairs), sort(Pairs, Set), pairs_values(Set, Items),
    '$aggregate'(Spec, Items, Result).

aggregate(Spec, Goal, Result) :-
    '$aggregated'(Spec, Item, aggregate/3), '$bag'(Item, Goal, Items), '$aggregate'(Spec, Items, Result).

aggregate(Spec, Distinguished, Goal, Result) :-
    '$aggregated'(Spec, Item, aggregate/4), setof(Distinguished-Item, Goal, Set), pairs_values(Set, Items),
    '$aggregate'(Spec, Items, Result).

group_by(Keys, Template, Goal, Bag) :-
    term_variables(Keys, Free), term_variables(Free-Goal, All), append(Free, Hidden, All), bagof(Template, Hidden^Goal, Bag).

'$add_to_box'(Box, Amount, Sum) :- '$box_value'(Box, Before), Sum is Before + Amount, '$box_set'(Box, Sum).

% What to collect from each solution.
'$aggregated'(Spec, _, Caller) :- var(Spec), !, '$raise'(instantiation_error, Caller).
'$aggregated'(count, 1, _) :- !.
'$aggregated'(Spec, Item, _) :- memberchk(Spec, [sum(Item), max(Item), min(Item), bag(Item), set(Item)]), !.
'$aggregated'(Spec, Value-Witness, _) :- memberchk(Spec, [max(Value, Witness), min(Value, Witness)]), !.
'$aggregated'(Spec, Items, Caller) :- compound(Spec), !, Spec =.. [_|Specs], '$all_aggregated'(Specs, Items, Caller).
'$aggregated'(Spec, _, Caller) :- '$raise'(domain_error(aggregate_template, Spec), Caller).

'$all_aggregated'([], [], _).
'$all_aggregated'([Spec|Specs], [Item|Items], Caller) :-
    '$aggregated'(Spec, Item, Caller), '$all_aggregated'(Specs, Items, Caller).

'$aggregate'(count, Items, Count) :- !, length(Items, Count).
'$aggregate'(sum(_), Items, Sum) :- !, sum_list(Items, Sum).
'$aggregate'(bag(_), Items, Bag) :- !, Bag = Items.
'$aggregate'(set(_), Items, Set) :- !, sort(Items, Set).
'$aggregate'(max(_), Items, Most) :- !, pairs_keys(Pairs, Items), '$extreme'(Pairs, >, Most-_).
'$aggregate'(min(_), Items, Least) :- !, pairs_keys(Pairs, Items), '$extreme'(Pairs, <, Least-_).
'$aggregate'(max(_, _), Pairs, Result) :- !, '$extreme'(Pairs, >, Most-Witness), Result = max(Most, Witness).
'$aggregate'(min(_, _), Pairs, Result) :- !, '$extreme'(Pairs, <, Least-Witness), Result = min(Least, Witness).
'$aggregate'(Spec, Rows, Result) :-
    Spec =.. [Name|Specs], '$aggregate_columns'(Specs, Rows, Results), Result =.. [Name|Results].

'$aggregate_columns'([], _, []).
'$aggregate_columns'([Spec|Specs], Rows, [Result|Results]) :-
    '$first_column'(Rows, Column, Others), '$aggregate'(Spec, Column, Result), '$aggregate_columns'(Specs, Others, Results).

'$first_column'([], [], []).
'$first_column'([[First|Rest]|Rows], [First|Column], [Rest|Others]) :- '$first_column'(Rows, Column, Others).

'$extreme'([Item-Witness|Pairs], Order, Best) :- '$rank'(Item, Rank), '$extreme'(Pairs, Order, Rank, Witness, Best).

'$extreme'([], _, Rank, Witness, Rank-Witness).
'$extreme'([Item-Other|Pairs], Order, Rank, Witness, Best) :-
    '$rank'(Item, OtherRank),
    (   compare(Order, OtherRank, Rank) -> '$extreme'(Pairs, Order, OtherRank, Other, Best)
    ;   '$extreme'(Pairs, Order, Rank, Witness, Best)
    ).

% An arithmetic expression counts as its value, and anything else by the standard order.
'$rank'(Item, Rank) :- ( compound(Item), '$only_arithmetic'(Item) -> Rank is Item ; Rank = Item ).

'$only_arithmetic'(Term) :- number(Term), !.
'$only_arithmetic'(Term) :-
    compound(Term), Term =.. [Name|Operands], length(Operands, Arity), '$evaluable'(Name, Arity),
    \+ ( member(Operand, Operands), \+ '$only_arithmetic'(Operand) ).


call_nth(Goal, Nth) :-
    '$check_if_bound'(nonneg, Nth, call_nth/2),
    (   var(Nth) -> '$counted'(Goal, Nth)
    ;   Nth > 0, '$counted'(Goal, Count), Count =:= Nth, !
    ).

'$counted'(Goal, Count) :- '$box'(0, Box), call(Goal), '$add_to_box'(Box, 1, Count).

limit(Most, Goal) :- ( Most == inf ; Most == infinite ), !, call(Goal).
limit(Most, Goal) :- '$check'(integer, Most, limit/2), Most > 0, '$counted'(Goal, Count), ( Count =:= Most -> ! ; true ).

offset(Skipped, Goal) :- '$check'(not_less_than_zero, Skipped, offset/2), '$counted'(Goal, Count), Count > Skipped.

findnsols(Size, Template, Goal, Chunk) :-
    '$check'(not_less_than_zero, Size, findnsols/4),
    ( Size =:= 0 -> Chunk = [] ; copy_term(Template-Goal, Item-Copy), '$chunk'(Size, Item, Copy, Chunk) ).

'$chunk'(Size, Item, Goal, Chunk) :-
    '$box'([], Items), '$box'(0, Counter),
    (   call_det(Goal, Last), '$box_push'(Items, Item), '$add_to_box'(Counter, 1, Count),
        ( Last == true -> ! ; Count mod Size =:= 0 )
    ;   true
    ),
    '$box_empty'(Items, Chunk, []).

distinct(Goal) :- distinct(Goal, Goal).

distinct(Witness, Goal) :-
    '$table'(Seen), call(Goal), '$variant_key'(Seen, Witness, Key), \+ '$get'(Seen, Key, _), '$set'(Seen, Key, true).

% A key for Table that only variants have in common.
'$variant_key'(Table, Term, Key) :-
    ( '$first_alike'(Table, Term, Key) -> true ; '$variant_key'(Term, Ground), '$first_alike'(Table, Ground, Key) ).

% A ground term that only variants have in common, and only if their variables are constrained alike.
'$variant_key'(Term, Key) :-
    (   ground(Term) -> Key = Term
    ;   copy_term(Term, Plain, Goals), ( Goals == [] -> Key = Plain ; Key = '$constrained'(Plain, Goals) ),
        term_variables(Key, Variables), '$name_variables'(Variables, 0)
    ).

'$name_variables'([], _).
'$name_variables'(['$variant'(Number)|Variables], Number) :- Next is Number + 1, '$name_variables'(Variables, Next).

order_by(Orders, Goal) :-
    '$check'(list(nonvar), Orders, order_by/2),
    term_variables(Goal, Variables),
    findall(Orders-Variables, Goal, Rows),
    '$ordered_by'(Orders, 1, Rows, Sorted),
    member(_-Variables, Sorted).

% Sorting is stable, so the last key goes first.
'$ordered_by'([], _, Rows, Rows).
'$ordered_by'([Order|Orders], Place, Rows, Sorted) :-
    (   memberchk(Order-Direction, [asc(_)-(@=<), desc(_)-(@>=)]) -> true
    ;   '$raise'(domain_error(order_specifier, Order), order_by/2)
    ),
    Next is Place + 1,
    '$ordered_by'(Orders, Next, Rows, ByLater),
    '$findall'(Key-Row, ( member(Row, ByLater), Row = Keys-_, nth1(Place, Keys, Key) ), Pairs),
    sort(1, Direction, Pairs, SortedPairs),
    pairs_values(SortedPairs, Sorted).
