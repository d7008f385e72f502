% Goals that wait for variables: freeze/2, when/2 and dif/2.
%
% The attribute '$delayed' is a list of Taken-Goal, latest first. Any binding of the variable calls each goal again, and the
% goal itself decides whether to wait on. Taken is bound by the first of a goal's variables to wake it.

'$delay'([], _).
'$delay'([Variable|Variables], Entry) :-
    ( get_attr(Variable, '$delayed', Entries) -> '$skip_taken'(Entries, Earlier) ; Earlier = [] ),
    put_attr(Variable, '$delayed', [Entry|Earlier]),
    '$delay'(Variables, Entry).

'$skip_taken'(Entries, Rest) :- ( Entries = [Taken-_|Earlier], nonvar(Taken) -> '$skip_taken'(Earlier, Rest) ; Rest = Entries ).

'$retry'([]).
'$retry'([Taken-Goal|Earlier]) :- '$retry'(Earlier), ( var(Taken) -> Taken = true, '$try_again'(Goal) ; true ).

% A program can write this attribute too, so its goals are not simply called with the library's rights.
'$try_again'(freeze(Variable, Goal)) :- freeze(Variable, Goal).
'$try_again'(when(Condition, Goal)) :- when(Condition, Goal).
'$try_again'(dif(Left, Right)) :- dif(Left, Right).

% Puts the goals that still matter before Goals, oldest first.
'$delayed_goals'([], Goals, Goals).
'$delayed_goals'([Taken-Goal|Earlier], Later, Goals) :-
    (   ( nonvar(Taken) ; Goal = dif(Left, Right), '?='(Left, Right) ) -> '$delayed_goals'(Earlier, Later, Goals)
    ;   '$delayed_goals'(Earlier, [Goal|Later], Goals)
    ).

freeze(Variable, Goal) :- ( var(Variable) -> '$delay'([Variable], _-freeze(Variable, Goal)) ; call(Goal) ).

frozen(Term, Goal) :- '$residual_goals'(Term, Goals), '$conjunction'(Goals, Goal).

'$conjunction'([], true).
'$conjunction'([Goal|Goals], Conjunction) :-
    ( Goals == [] -> Conjunction = Goal ; Conjunction = (Goal, Rest), '$conjunction'(Goals, Rest) ).

% The terms can become identical only if every binding of their unifier comes true, so one is enough to watch.
dif(Left, Right) :-
    (   unifiable(Left, Right, Unifier)
    ->  Unifier = [Variable = Value|_],
        ( var(Value) -> Watched = [Variable, Value] ; Watched = [Variable] ),
        '$delay'(Watched, _-dif(Left, Right))
    ;   true
    ).

when(Condition, Goal) :-
    '$check_condition'(Condition),
    ( '$unmet'(Condition, Watched, []) -> '$delay'(Watched, _-when(Condition, Goal)) ; call(Goal) ).

'$check_condition'(Condition) :-
    (   var(Condition) -> '$raise'(instantiation_error, when/2)
    ;   ( Condition = (First, Second) ; Condition = (First ; Second) ) -> '$check_condition'(First), '$check_condition'(Second)
    ;   memberchk(Condition, [nonvar(_), ground(_), '?='(_, _)]) -> true
    ;   '$raise'(domain_error(when_condition, Condition), when/2)
    ).

% Succeeds if the condition does not hold yet, and gives variables of which one must be bound before it can.
'$unmet'(nonvar(Term), [Term|Rest], Rest) :- var(Term).
'$unmet'(ground(Term), [Variable|Rest], Rest) :- nonground(Term, Variable).
'$unmet'('?='(Left, Right), Watched, Rest) :- unifiable(Left, Right, [Binding|More]), term_variables([Binding|More], Watched, Rest).
'$unmet'((First, Second), Watched, Rest) :- ( '$unmet'(First, Watched, Rest) -> true ; '$unmet'(Second, Watched, Rest) ).
'$unmet'((First ; Second), Watched, Rest) :- '$unmet'(First, Watched, Middle), '$unmet'(Second, Middle, Rest).
