% Global variables and counters. All but what b_setval/2 gives commit, fork and are saved with the environment.

nb_setval(Name, Value) :-
    '$check'(atom, Name, nb_setval/2),
    '$set'(global(Name), Value),
    ( atomic(Value) -> true ; ground(Value) -> '$set'(ground(Name), true) ; '$unset'(ground(Name)) ),
    ( '$query_value'(global(Name), Current-_) -> '$box_set'(Current, false) ; true ).

b_setval(Name, Value) :- '$check'(atom, Name, b_setval/2), '$box'(true, Current), '$set_query_value'(global(Name), Current-Value).

nb_getval(Name, Value) :- '$global'(Name, Value, nb_getval/2).
b_getval(Name, Value) :- '$global'(Name, Value, b_getval/2).

'$global'(Name, Value, Caller) :-
    (   atom(Name), nb_current(Name, Found) -> Value = Found
    ;   '$check'(atom, Name, Caller), '$raise'(existence_error(variable, Name), Caller)
    ).

nb_current(Name, Value) :-
    (   '$query_value'(global(Name), Current-Found), '$box_value'(Current, true) -> Value = Found
    ;   '$shares_global'(Name) -> '$get_ground'(global(Name), Value)
    ;   '$get'(global(Name), Value)
    ).

% The goal of constrain/3 gets a copy, since its bindings are kept and its terms may become part of a problem.
'$shares_global'(Name) :- ( '$assigns' -> \+ '$query_value'(narrowing, _) ; '$get'(ground(Name), true) ).

nb_delete(Name) :- nb_setval(Name, []), '$unset'(global(Name)), '$unset'(ground(Name)).

flag(Key, Old, New) :-
    '$check'(ground, Key, flag/3),
    ( '$get'(counter(Key), Found) -> Old = Found ; Old = 0 ),
    ( atom(New) -> Value = New ; Value is New ),
    '$set'(counter(Key), Value).

gensym(Base, Atom) :-
    '$check'(atomic, Base, gensym/2),
    flag('$gensym'(Base), Last, Last + 1), Number is Last + 1, atomic_list_concat([Base, Number], Atom).

reset_gensym(Base) :- '$check'(atomic, Base, reset_gensym/1), '$unset'(counter('$gensym'(Base))).


% A query's own values, which backtracking restores. The query's variable is an open list of Key-Versions. Versions is
% an open list of binary trees, each deeper than the last and filled from the left, so the newest is quick to reach.

'$query_value'(Key, Value) :- '$query_variable'(Entries), nonvar(Entries), '$versions'(Entries, Key, Trees), '$newest'(Trees, Value).

'$versions'([Other-Found|Entries], Key, Trees) :-
    ( Other == Key -> Trees = Found ; nonvar(Entries), '$versions'(Entries, Key, Trees) ).

'$newest'([Left|Right], Value) :- ( var(Right) -> '$newest'(Left, Value) ; '$newest'(Right, Value) ).
'$newest'(leaf(Value), Value).

'$set_query_value'(Key, Value) :- '$query_variable'(Entries), memberchk(Key-Trees, Entries), '$add_version'(Trees, 0, Value).

% A hash table of the query's, which backtracking leaves alone.
'$query_table'(Table) :- ( '$query_value'(kept, Table) -> true ; '$table'(Table), '$keep_in_query'(kept-[leaf(Table)|_]) ).

'$add_version'([Tree|Trees], Depth, Value) :-
    ( var(Trees), '$fill'(Depth, Tree, Value) -> true ; Deeper is Depth + 1, '$add_version'(Trees, Deeper, Value) ).

'$fill'(0, Tree, Value) :- !, var(Tree), Tree = leaf(Value).
'$fill'(Depth, [Left|Right], Value) :-
    Below is Depth - 1, ( var(Right), '$fill'(Below, Left, Value) -> true ; '$fill'(Below, Right, Value) ).
