% Proof trees, by an interpreter over the program's clauses. A tree is proof(Goal, Subproofs).
%
% Control constructs leave no node, only the proofs of the goals that they ran. A negation, a tabled goal and any
% predicate of the library or of the host is a leaf.

proof(Goal, Tree) :- '$proof'(Goal, Tree).

'$proof'(Goal, Tree) :-
    '$prove_call'(Goal, Proofs, []),
    ( Proofs = [proof(Proved, _)], Proved == Goal -> Proofs = [Tree] ; Tree = proof(Goal, Proofs) ).

% As in call/1, a cut stays inside, and so does one that a variable in the goal comes to stand for.
'$prove_call'(Goal, Proofs, Rest) :-
    (   var(Goal) -> instantiation_error(Goal)
    ;   '$as_body'(Goal, Body) -> '$prove_inside'(Body, Proofs, Rest)
    ;   type_error(callable, Goal)
    ).

'$as_body'(Goal, Body) :- var(Goal), !, Body = call(Goal).
'$as_body'((A, B), (C, D)) :- !, '$as_body'(A, C), '$as_body'(B, D).
'$as_body'((A ; B), (C ; D)) :- !, '$as_body'(A, C), '$as_body'(B, D).
'$as_body'((A -> B), (C -> D)) :- !, '$as_body'(A, C), '$as_body'(B, D).
'$as_body'((A *-> B), (C *-> D)) :- !, '$as_body'(A, C), '$as_body'(B, D).
'$as_body'(Goal, Goal) :- callable(Goal).

'$prove_inside'(Body, Proofs, Rest) :- '$choice'(Choice), '$prove'(Body, Choice, Proofs, Rest).

'$prove'(true, _, Proofs, Rest) :- !, Proofs = Rest.
'$prove'(!, Choice, Proofs, Rest) :- !, '$cut'(Choice), Proofs = Rest.
'$prove'((First, Second), Choice, Proofs, Rest) :- !, '$prove'(First, Choice, Proofs, Middle), '$prove'(Second, Choice, Middle, Rest).
'$prove'((If -> Then ; Else), Choice, Proofs, Rest) :-
    !, ( '$prove_inside'(If, Proofs, Middle) -> '$prove'(Then, Choice, Middle, Rest) ; '$prove'(Else, Choice, Proofs, Rest) ).
'$prove'((If *-> Then ; Else), Choice, Proofs, Rest) :-
    !, ( '$prove_inside'(If, Proofs, Middle) *-> '$prove'(Then, Choice, Middle, Rest) ; '$prove'(Else, Choice, Proofs, Rest) ).
'$prove'((Either ; Or), Choice, Proofs, Rest) :- !, ( '$prove'(Either, Choice, Proofs, Rest) ; '$prove'(Or, Choice, Proofs, Rest) ).
'$prove'((If -> Then), Choice, Proofs, Rest) :- !, '$prove'((If -> Then ; fail), Choice, Proofs, Rest).
'$prove'((If *-> Then), Choice, Proofs, Rest) :- !, '$prove'((If *-> Then ; fail), Choice, Proofs, Rest).
'$prove'(Goal, _, Proofs, Rest) :-
    functor(Goal, Name, Arity),
    (   '$predicate'(Name, Arity, _, _)
    ->  Proofs = [proof(Goal, Premises)|Rest],
        ( '$get'(tabled(Name, Arity), _) -> call(Goal), Premises = [] ; '$prove_by_clause'(Goal, Premises) )
    ;   '$prove_in_library'(Goal, Proofs, Rest)
    ).

'$prove_by_clause'(Goal, Premises) :- '$choice'(Choice), clause(Goal, Body), '$prove'(Body, Choice, Premises, []).

'$prove_in_library'(once(Goal), Proofs, Rest) :- !, '$prove_call'(Goal, Proofs, Rest), !.
'$prove_in_library'(ignore(Goal), Proofs, Rest) :- !, ( '$prove_call'(Goal, Proofs, Rest) -> true ; Proofs = Rest ).
'$prove_in_library'(catch(Goal, Catcher, Recovery), Proofs, Rest) :-
    !, '$catch'('$prove_call'(Goal, Proofs, Rest), Catcher, '$prove_call'(Recovery, Proofs, Rest)).
'$prove_in_library'(phrase(Body, Input), Proofs, Rest) :- !, '$prove_in_library'(phrase(Body, Input, []), Proofs, Rest).
'$prove_in_library'(phrase(Body, Input, Left), Proofs, Rest) :-
    !, '$phrase_goal'(Body, Input, Left, Goal), '$prove_call'(Goal, Proofs, Rest).
'$prove_in_library'(Module:Goal, Proofs, Rest) :- !, '$goal_in'(Module, Goal, [], Own), '$prove_call'(Own, Proofs, Rest).
'$prove_in_library'(Call, Proofs, Rest) :-
    Call =.. [call, Closure|Extra], callable(Closure), !,
    Closure =.. Parts, append(Parts, Extra, AllParts), Goal =.. AllParts,
    '$prove_call'(Goal, Proofs, Rest).
'$prove_in_library'(Goal, [proof(Goal, [])|Rest], Rest) :- call(Goal).
