% Constraint problems that outlast their query, so that each turn of a dialogue can narrow one.

constrain(Name, Term, Goal) :- ( '$problem'(Name, Kept, constrain/3) -> Term = Kept ; true ), once(Goal), '$set'(problem(Name), Term).

constrained(Name, Term) :-
    ( '$problem'(Name, Kept, constrained/2) -> Term = Kept ; '$raise'(existence_error(problem, Name), constrained/2) ).

unconstrain(Name) :- '$check'(ground, Name, unconstrain/1), '$unset'(problem(Name)).

'$problem'(Name, Term, Caller) :- '$check'(ground, Name, Caller), '$get'(problem(Name), Term).
