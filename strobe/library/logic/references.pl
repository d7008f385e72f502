% References to clauses, and the recorded database.
%
% A clause's reference is '$clause'(Key, Place): the clause with its variables numbered, and which of the clauses that are
% variants of it this one was. So it forks and is saved as any term is. A record's is '$record'(Number).

assert(Clause, Reference) :- assertz(Clause, Reference).
asserta(Clause, Reference) :- '$check'(var, Reference, asserta/2), asserta(Clause), '$reference_to'(Clause, first, Reference).
assertz(Clause, Reference) :- '$check'(var, Reference, assertz/2), assertz(Clause), '$reference_to'(Clause, last, Reference).

'$reference_to'(Given, End, '$clause'(Key, Place)) :-
    '$unqualified'(Given, Clause), ( Clause = (Qualified :- Written) -> true ; Qualified = Clause, Written = true ),
    '$unqualified'(Qualified, Head), '$as_body'(Written, Body), '$variant_key'((Head :- Body), Key),
    ( End == first -> Place = 1 ; '$variant_places'(Key, _, _, Places), length(Places, Place) ).

% The places, among the clauses that may match Head, of those that are variants of the key.
'$variant_places'(Key, Head, Body, Places) :-
    '$from_variant_key'(Key, (Head :- Body), _), '$matching_clauses'(Head, Clauses),
    '$findall'(Place, ( nth1(Place, Clauses, Clause), Clause =@= (Head :- Body) ), Places).

% Variables is an open list, by their numbers.
'$from_variant_key'(Key, Term, Variables) :-
    (   Key = '$variant'(Number) -> nth0(Number, Variables, Term)
    ;   Key =.. [Name|Keys], '$from_variant_keys'(Keys, Arguments, Variables), Term =.. [Name|Arguments]
    ).

'$from_variant_keys'([], [], _).
'$from_variant_keys'([Key|Keys], [Term|Terms], Variables) :-
    '$from_variant_key'(Key, Term, Variables), '$from_variant_keys'(Keys, Terms, Variables).

clause(Qualified, Body, Reference) :-
    '$unqualified'(Qualified, Head),
    (   nonvar(Reference) -> '$referenced'(Reference, clause/3, Stored, Goals, _)
    ;   '$check'(callable, Head, clause/3), '$matching_clauses'(Head, Clauses), '$table'(Counts),
        member((Stored :- Goals), Clauses), '$variant_key'((Stored :- Goals), Key), '$increment'(Counts, Key, Place),
        Reference = '$clause'(Key, Place)
    ),
    Head = Stored, Body = Goals.

% If earlier variants have gone meanwhile, the last one is meant.
'$referenced'(Reference, Caller, Head, Body, Place) :-
    (   ground(Reference), Reference = '$clause'(Key, Nth), Key = (_ :- _), integer(Nth)
    ->  '$variant_places'(Key, Head, Body, Places), ( nth1(Nth, Places, Found) -> Place = Found ; last(Places, Place) )
    ;   '$check'(nonvar, Reference, Caller), '$raise'(type_error(db_reference, Reference), Caller)
    ).

nth_clause(Head, Place, Reference) :-
    '$check'(callable, Head, nth_clause/3), functor(Head, Name, Arity), functor(Any, Name, Arity),
    '$findall'(Found, clause(Any, _, Found), All), nth1(Place, All, Reference).

erase(Reference) :-
    (   (   '$is_record'(Reference) -> retract('recorded term'(_, _, Reference)), '$unset'(attributed(Reference))
        ;   '$referenced'(Reference, erase/1, Head, _, Place), '$erase'(Head, Place)
        )
    ->  true
    ;   '$raise'(existence_error(db_reference, Reference), erase/1)
    ).

instance(Reference, Term) :-
    (   '$is_record'(Reference) -> recorded(_, Term, Reference)
    ;   '$referenced'(Reference, instance/2, Head, Body, _), Term = (Head :- Body)
    ).

% Records are the program's facts 'recorded term'(Key, Term, Reference), which listing/0 leaves out. A fact has no
% attributes, so a term that has some is also kept whole, as the setting attributed(Reference).

'$is_record'(Reference) :- ground(Reference), Reference = '$record'(_).

recorda(Key, Term) :- recorda(Key, Term, _).
recordz(Key, Term) :- recordz(Key, Term, _).

recorda(Key, Term, Reference) :- '$new_record'(Key, Term, Reference, recorda/3, Fact), asserta(Fact).
recordz(Key, Term, Reference) :- '$new_record'(Key, Term, Reference, recordz/3, Fact), assertz(Fact).

% Of a compound key only the name and the arity count.
'$new_record'(Key, Term, Reference, Caller, 'recorded term'(General, Term, Reference)) :-
    '$check'(nonvar, Key, Caller), '$check'(var, Reference, Caller), functor(Key, Name, Arity), functor(General, Name, Arity),
    flag('$records', Number, Number + 1), Reference = '$record'(Number),
    ( term_attvars(Term, []) -> true ; '$set'(attributed(Reference), Term) ).

recorded(Key, Term) :- recorded(Key, Term, _).
recorded(Key, Term, Reference) :-
    clause('recorded term'(Key, Term, Reference), true),
    ( '$get'(attributed(Reference), Whole) -> Term = Whole ; true ).

current_key(Key) :- distinct(Key, clause('recorded term'(Key, _, _), true)).
