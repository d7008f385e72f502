% Bounds that a program sets on a goal: on its time, on the depth of its proof or on its number of calls.

% The query's value `deadline` is the earliest one, or `inf`.
call_with_time_limit(Seconds, Goal) :-
    Limit is Seconds, get_time(Now), '$deadline'(Outer), Deadline is min(Outer, Now + Limit),
    '$set_query_value'(deadline, Deadline), '$watch_clock', '$in_time'(once(Goal)), '$set_query_value'(deadline, Outer).

'$deadline'(Deadline) :- ( '$query_value'(deadline, Found) -> Deadline = Found ; Deadline is inf ).

% The engine calls this now and then, with what it was about to do.
'$in_time'(Goal) :-
    ( '$deadline'(Deadline), Deadline < inf, get_time(Now), Now >= Deadline -> throw(time_limit_exceeded) ; '$call'(Goal) ).

sleep(Time) :-
    get_time(Now), '$deadline'(Deadline), Seconds is max(0.0, float(min(Time, Deadline - Now))),
    '$scheme'('%sleep', [sleep, Seconds], _), '$in_time'(true).

% The other two run the goal a clause at a time.
% A bound is depth(Most, Deepest) or calls(Most, Made), where the second is a box. A predicate of the library, of the host or
% with a table is one call for each of its solutions, besides the goals that it is given.

call_with_depth_limit(Goal, Most, Result) :-
    '$check'(nonneg, Most, call_with_depth_limit/3), '$box'(1, Deepest),
    (   call_det('bounded call'(depth(Most, Deepest), 1, Goal), Last), '$box_value'(Deepest, Depth),
        ( Last == true -> ! ; ( true ; '$box_set'(Deepest, 1), fail ) ),
        Result = Depth
    ;   '$box_value'(Deepest, Depth), Depth > Most, Result = depth_limit_exceeded
    ).

call_with_inference_limit(Goal, Most, Result) :-
    '$check'(nonneg, Most, call_with_inference_limit/3), '$box'(0, Made),
    '$catch'(call_det('bounded call'(calls(Most, Made), 1, Goal), Last), inference_limit_exceeded,
             Outcome = inference_limit_exceeded),
    ( nonvar(Outcome) -> true ; Last == true -> Outcome = ! ; Outcome = true ),
    ( Outcome == true -> ( true ; '$box_set'(Made, 0), fail ) ; true ),
    Result = Outcome.

'$spend'(depth(Most, Deepest), Depth) :-
    ( '$box_value'(Deepest, Before), Before < Depth -> '$box_set'(Deepest, Depth) ; true ), Depth =< Most.
'$spend'(calls(Most, Made), _) :- '$add_to_box'(Made, 1, Count), ( Count > Most -> throw(inference_limit_exceeded) ; true ).

% The library's predicates call these as a program would, so their name has no $.
'bounded call'(Bound, Depth, Goal) :-
    must_be(callable, Goal), '$choice'(Choice), '$bounded_body'(Bound, Depth, Choice, Goal).
'bounded call'(Bound, Depth, Closure, A) :- 'bounded call'(Bound, Depth, call(Closure, A)).
'bounded call'(Bound, Depth, Closure, A, B) :- 'bounded call'(Bound, Depth, call(Closure, A, B)).
'bounded call'(Bound, Depth, Closure, A, B, C) :- 'bounded call'(Bound, Depth, call(Closure, A, B, C)).

'$bounded_body'(Bound, Depth, Choice, Body) :-
    (   var(Body) -> instantiation_error(Body)
    ;   Body == true -> true
    ;   Body == ! -> '$cut'(Choice)
    ;   Body = (First, Second) -> '$bounded_body'(Bound, Depth, Choice, First), '$bounded_body'(Bound, Depth, Choice, Second)
    ;   Body = (Either ; Else), nonvar(Either), Either = (If -> Then)
    ->  ( 'bounded call'(Bound, Depth, If) -> Branch = Then ; Branch = Else ), '$bounded_body'(Bound, Depth, Choice, Branch)
    ;   Body = (Either ; Else), nonvar(Either), Either = (If *-> Then)
    ->  ( 'bounded call'(Bound, Depth, If) *-> Branch = Then ; Branch = Else ), '$bounded_body'(Bound, Depth, Choice, Branch)
    ;   Body = (Either ; Else) -> ( Branch = Either ; Branch = Else ), '$bounded_body'(Bound, Depth, Choice, Branch)
    ;   ( Body = (_ -> _) ; Body = (_ *-> _) ) -> '$bounded_body'(Bound, Depth, Choice, (Body ; fail))
    ;   must_be(callable, Body), '$bounded_goal'(Body, Bound, Depth)
    ).

'$bounded_goal'(Goal, Bound, Depth) :-
    functor(Goal, Name, Arity),
    (   '$predicate'(Name, Arity, _, _), \+ '$get'(tabled(Name, Arity), _)
    ->  '$spend'(Bound, Depth), Deeper is Depth + 1, '$choice'(Choice), clause(Goal, Body),
        '$bounded_body'(Bound, Deeper, Choice, Body)
    ;   '$called_goal'(Goal, Called) -> 'bounded call'(Bound, Depth, Called)
    ;   (   '$meta_specification'(Goal, Specification)
        ->  '$map_meta_arguments'('$bounded_argument'(Bound, Depth), Goal, Specification, Own)
        ;   Own = Goal
        ),
        '$spend'(Bound, Depth), call_det(Own, Last), ( Last == true -> true ; '$spend'(Bound, Depth) )
    ).

'$called_goal'(Module:Goal, Called) :- '$goal_in'(Module, Goal, [], Called).
'$called_goal'(phrase(Body, Input), phrase(Body, Input, [])).
'$called_goal'(phrase(Body, Input, Rest), Called) :- '$phrase_goal'(Body, Input, Rest, Called).
'$called_goal'(Goal, Called) :-
    Goal =.. [call, Closure|Extra], callable(Closure),
    (   Closure = Module:Inner -> '$goal_in'(Module, Inner, Extra, Called)
    ;   Closure =.. Parts, append(Parts, Extra, AllParts), Called =.. AllParts
    ).
'$called_goal'(Goal, Called) :- Goal =.. [>>, Parameters, Body|Arguments], '$lambda_goal'(Parameters, Body, Arguments, Called).

'$bounded_argument'(Bound, Depth, Kind, Argument, Image) :-
    ( integer(Kind), Kind =< 3 -> Image = 'bounded call'(Bound, Depth, Argument) ; Image = Argument ).
