% Constraint problems that outlast their query, so that each turn of a dialogue can narrow one.
%
% constrain/3 changes the kept term in place: see problems.pxi. Its goal runs on copies of its arguments and of the query's
% values, so no variable of the caller's becomes part of a problem. Meanwhile the query's value `narrowing` is
% Start-Problems: the choice point of the outermost constrain/3, and Name-Problem for each that is under way.

constrain(Name, Term, Goal) :- '$check'(ground, Name, constrain/3), \+ \+ '$constrain'(Name, Term, Goal).

'$constrain'(Name, Term, Goal) :-
    ( '$query_value'(narrowing, Start-Open) -> true ; Open = [] ),
    ( memberchk(Name-_, Open) -> '$refuse_change'(Name) ; true ),
    '$kept_problem'(Name, Found), '$own_problem'(Found, Problem), Problem = problem(Kept, Age, _),
    '$set_query_value'(narrowing, none), '$query_variable'(Entries), '$newest_values'(Entries, Values),
    '$advance_clock'(Age),
    duplicate_term(Values-Term-Goal, Copies-Pattern-Narrowing),
    '$setarg'(1, Entries, narrowing-[leaf(Start-[Name-Problem|Open])|_]), '$setarg'(2, Entries, Copies),
    '$assigns'(Before, true),       % or the problem could share a ground term with the program
    % The catch also undoes the trail, which an error that ends the query would leave as it is.
    (   '$catch'('$narrow'(Name, Found, Start, Kept, Pattern, Narrowing), Ball, ( '$assigns'(_, Before), throw(Ball) ))
    ->  '$assigns'(_, Before)
    ;   '$assigns'(_, Before), fail
    ).

'$narrow'(Name, Found, Start, Kept, Pattern, Goal) :-
    ( var(Start) -> '$choice'(Start) ; true ),
    Pattern = Kept, call(Goal), !,
    '$kept_problem'(Name, Now), ( same_term(Now, Found) -> true ; '$refuse_change'(Name) ),
    '$keep_problem'(problem(Name), Kept).

'$kept_problem'(Name, Problem) :- ( '$get_ground'(problem(Name), Found) -> Problem = Found ; Problem = none ).

% A problem is lent while a query that is narrowing it waits for a function.
'$own_problem'(none, problem(_, 0, false)).
'$own_problem'(problem(Kept, _, true), problem(Copy, 0, false)) :- !, duplicate_term(Kept, Copy).
'$own_problem'(Problem, Problem) :- Problem = problem(_, _, false).

'$newest_values'(Entries, Values) :-
    (   var(Entries) -> true
    ;   Entries = [Key-Trees|Others], '$newest'(Trees, Value), Values = [Key-[leaf(Value)|_]|Rest], '$newest_values'(Others, Rest)
    ).

'$refuse_change'(Name) :- '$raise'(permission_error(modify, problem, Name), constrain/3).

'$yield_while_narrowing'(Open, Message, Answer) :-
    (   Open = Start-Problems -> '$lend'(Problems, true), '$yield'(Message, Answer, Start), '$lend'(Problems, false)
    ;   '$yield'(Message, Answer)
    ).

'$lend'([], _).
'$lend'([_-Problem|Problems], Lent) :- '$nb_setarg'(3, Problem, Lent), '$lend'(Problems, Lent).


constrained(Name, Term) :-
    '$check'(ground, Name, constrained/2),
    ( '$get'(problem(Name), problem(Kept, _, _)) -> Term = Kept ; '$raise'(existence_error(problem, Name), constrained/2) ).

unconstrain(Name) :- '$check'(ground, Name, unconstrain/1), '$unset'(problem(Name)).
