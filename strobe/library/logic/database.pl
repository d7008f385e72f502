% Declaring, removing and describing a program's predicates.

:- sealed([(dynamic)/1, (discontiguous)/1, (multifile)/1, retractall/1, abolish/1, current_predicate/1]).

dynamic(Predicates) :- '$declare_all'(Predicates, 1, (dynamic)/1).

% Clauses are always added to those that there are, so these only make the predicate exist.
discontiguous(Predicates) :- '$declare_all'(Predicates, 0, (discontiguous)/1).
multifile(Predicates) :- '$declare_all'(Predicates, 0, (multifile)/1).

'$declare_all'(Predicates, Flags, Caller) :-
    '$listed'(Predicates, Items, []),
    \+ ( member(Item, Items), '$indicated'(Item, Name, Arity, Caller), \+ '$declare'(Name, Arity, Flags) ).

% The items of a list or a conjunction.
'$listed'(Item, Items, Rest) :- var(Item), !, Items = [Item|Rest].
'$listed'([], Items, Rest) :- !, Items = Rest.
'$listed'([First|More], Items, Rest) :- !, '$listed'(First, Items, Middle), '$listed'(More, Middle, Rest).
'$listed'((First, More), Items, Rest) :- !, '$listed'(First, Items, Middle), '$listed'(More, Middle, Rest).
'$listed'(Inner as Option, Items, Rest) :- Option == incremental, !, '$listed'(Inner, Items, Rest).     % as every table is
'$listed'(Item, [Item|Rest], Rest).

'$indicated'(Indicator, _, _, Caller) :- var(Indicator), !, '$raise'(instantiation_error, Caller).
'$indicated'(_:Indicator, Name, Arity, Caller) :- !, '$indicated'(Indicator, Name, Arity, Caller).
'$indicated'(Qualified/Arity, Name, Arity, Caller) :-
    !,
    '$unqualified'(Qualified, Name),
    '$check'(nonvar, Arity, Caller), '$check'(atom, Name, Caller), '$check'(not_less_than_zero, Arity, Caller).
'$indicated'(Qualified//Shown, Name, Arity, Caller) :- !, '$indicated'(Qualified/Shown, Name, _, Caller), Arity is Shown + 2.
'$indicated'(Other, _, _, Caller) :- '$raise'(type_error(predicate_indicator, Other), Caller).

% All modules share one name space: see modules.pl.
'$unqualified'(Term, Plain) :- ( nonvar(Term), Term = _:Inner -> '$unqualified'(Inner, Plain) ; Plain = Term ).

retractall(Qualified) :-
    ( nonvar(Qualified), Qualified = Module:_, '$renames'(Module) -> '$renamed_head'(user, Qualified, Named) ; Named = Qualified ),
    '$unqualified'(Named, Head),
    '$check'(callable, Head, retractall/1),
    functor(Head, Name, Arity),
    (   '$predicate'(Name, Arity, _, _)
    ->  \+ ( retract((Head :- _)), fail ), ( '$get'(tabled(Name, Arity), _) -> '$keep_tabled'(Name, Arity) ; true )
    ;   '$declare'(Name, Arity, 1)
    ).

abolish(Indicator) :-
    '$indicated'(Indicator, Name, Arity, abolish/1),
    '$abolish'(Name, Arity),
    '$unset'(tabled(Name, Arity)), '$unset'(private(Name, Arity)),
    abolish_all_tables.

abolish(Name, Arity) :- abolish(Name/Arity).

current_predicate(Qualified) :-
    '$unqualified'(Qualified, Indicator),
    (   Indicator = Named/Arity, '$unqualified'(Named, Name), ( var(Name) ; atom(Name) ),
        ( var(Arity) ; integer(Arity), Arity >= 0 )
    ->  '$program_predicate'(Name, Arity)
    ;   '$raise'(type_error(predicate_indicator, Indicator), current_predicate/1)
    ).

current_predicate(Name, Qualified) :-
    '$unqualified'(Qualified, Head),
    (   var(Head) -> '$program_predicate'(Name, Arity), functor(Head, Name, Arity)
    ;   '$check'(callable, Head, current_predicate/2), functor(Head, Name, Arity), '$program_predicate'(Name, Arity)
    ).

'$program_predicate'(Name, Arity) :-
    (   atom(Name), integer(Arity) -> '$flag'(max_arity, Most), Arity =< Most, '$predicate'(Name, Arity, _, _)
    ;   '$predicates'(All), member(Name/Arity, All), Name \== 'recorded term'
    ).

predicate_property(Qualified, Property) :-
    '$unqualified'(Qualified, Head),
    (   var(Head) -> '$visible_predicate'(Name, Arity), functor(Head, Name, Arity)
    ;   '$check'(callable, Head, predicate_property/2), functor(Head, Name, Arity)
    ),
    '$properties'(Name, Arity, Properties),
    ( var(Property) -> member(Property, Properties) ; memberchk(Property, Properties) ).

'$visible_predicate'(Name, Arity) :- '$program_predicate'(Name, Arity).
'$visible_predicate'(Name, Arity) :-
    ( '$library_predicates'(All) ; '$autoloaded_predicates'(All) ), member(Name/Arity, All), \+ '$predicate'(Name, Arity, _, _).

'$properties'(Name, Arity, [Kind, defined, visible, number_of_clauses(Count)|More]) :-
    '$predicate'(Name, Arity, Flags, Count), !,
    ( Flags /\ 1 =:= 1 -> Kind = (dynamic) ; Kind = static ),
    ( '$get'(tabled(Name, Arity), _) -> More = [tabled] ; More = [] ).
'$properties'(Name, Arity, [built_in, static, defined, visible|More]) :-
    '$library'(Name, Arity, Sealed),
    ( Sealed == true -> More = [system] ; More = [] ).

listing :- '$findall'(Name/Arity, '$program_predicate'(Name, Arity), All), listing(All).

listing(Predicates) :-
    '$listed'(Predicates, Items, []),
    \+ ( member(Item, Items), '$listing_of'(Item, Name, Arity), \+ '$list_predicate'(Name, Arity) ).

'$listing_of'(Item, Name, Arity) :-
    ( atom(Item) -> Name = Item ; '$indicated'(Item, Name, Arity, listing/1) ),
    '$program_predicate'(Name, Arity).

'$list_predicate'(Name, Arity) :-
    functor(Head, Name, Arity),
    ( predicate_property(Head, (dynamic)) -> format(":- dynamic ~q.~n~n", [Name/Arity]) ; true ),
    ( '$get'(tabled(Name, Arity), _) -> format(":- table ~q.~n~n", [Name/Arity]) ; true ),
    \+ ( clause(Head, Body), \+ '$is_table_entry'(Body),
         \+ ( Body == true -> portray_clause(Head) ; portray_clause((Head :- Body)) ) ),
    nl.
