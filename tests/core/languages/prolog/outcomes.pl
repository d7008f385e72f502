% What a case in cases/ may expect of its goal:
%
%   true, Term = Value   one solution, which leaves no choice point
%   Term in Values       these solutions, in this order
%   false
%   error Formal, throws Ball

:- op(1190, xfx, ==>).
:- op(700, xfx, in).
:- op(700, fx, [error, throws]).

mismatch((Goal ==> Expected), Found) :-
    catch(outcome(Expected, Goal, Found), Ball, thrown(Ball, Found)),
    wanted(Expected, Wanted),
    Found \=@= Wanted.

outcome(Term in _, Goal, solutions(All)) :- !, findall(Term, Goal, All).
outcome(Expected, Goal, Found) :-
    ( Expected = (Term = _) -> true ; Term = true ),
    ( call_det(Goal, Last) -> ( Last == true -> Found = only(Term) ; Found = left_choice(Term) ) ; Found = false ).

thrown(Ball, Found) :- ( Ball = error(Formal, _) -> Found = error(Formal) ; Found = throws(Ball) ).

wanted(true, only(true)) :- !.
wanted(_ = Value, only(Value)) :- !.
wanted(_ in Values, solutions(Values)) :- !.
wanted(Other, Other).
