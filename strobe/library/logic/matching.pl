% Rules written Head => Body or Head, Guard => Body, as ordinary clauses. The head matches without binding anything in
% the call, the first rule that applies is the only one tried, and a last clause throws if none does.

'$add_matching_rule'(Guarded, Body) :-
    ( nonvar(Guarded), Guarded = (Qualified, Guard) -> Commit = (Guard, !, Body) ; Qualified = Guarded, Commit = (!, Body) ),
    '$unqualified'(Qualified, Head), must_be(callable, Head),
    Head =.. [Name|Patterns], '$match_all'(Patterns, Arguments, [], _, Tests, Commit), General =.. [Name|Arguments],
    functor(Head, Name, Arity), functor(Any, Name, Arity),
    Last = (Any :- throw(error(existence_error(matching_rule, Any), context(Name/Arity, _)))),
    '$claim_clause'(Qualified), '$expanded'((General :- Tests), Rule), '$add_here'(Rule),
    \+ ( '$call_here'(retract(Last)), fail ), '$add_here'(Last).

% Seen has the variables that earlier patterns have given a value.
'$match_all'([], [], Seen, Seen, Rest, Rest).
'$match_all'([Pattern|Patterns], [Term|Terms], Before, Seen, Tests, Rest) :-
    (   var(Pattern), \+ contains_var(Pattern, Before) -> Term = Pattern, After = [Pattern|Before], Tests = Later
    ;   compound(Pattern)
    ->  Pattern =.. [Name|Parts], '$match_all'(Parts, Arguments, Before, After, Inner, Later), Shape =.. [Name|Arguments],
        Tests = (nonvar(Term), Term = Shape, Inner)
    ;   After = Before, Tests = (Term == Pattern, Later)
    ),
    '$match_all'(Patterns, Terms, After, Seen, Later, Rest).
