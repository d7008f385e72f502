% Calling goals with more arguments: over lists, and through lambda expressions.

apply(Closure, Arguments) :-
    '$check'(callable, Closure, apply/2), '$check'(list, Arguments, apply/2),
    Closure =.. Parts, append(Parts, Arguments, AllParts), Goal =.. AllParts,
    call(Goal).

maplist(_, []).
maplist(Goal, [A|As]) :- call(Goal, A), maplist(Goal, As).

maplist(_, [], []).
maplist(Goal, [A|As], [B|Bs]) :- call(Goal, A, B), maplist(Goal, As, Bs).

maplist(_, [], [], []).
maplist(Goal, [A|As], [B|Bs], [C|Cs]) :- call(Goal, A, B, C), maplist(Goal, As, Bs, Cs).

maplist(_, [], [], [], []).
maplist(Goal, [A|As], [B|Bs], [C|Cs], [D|Ds]) :-
    call(Goal, A, B, C, D), maplist(Goal, As, Bs, Cs, Ds).

maplist(_, [], [], [], [], []).
maplist(Goal, [A|As], [B|Bs], [C|Cs], [D|Ds], [E|Es]) :-
    call(Goal, A, B, C, D, E), maplist(Goal, As, Bs, Cs, Ds, Es).

maplist(_, [], [], [], [], [], []).
maplist(Goal, [A|As], [B|Bs], [C|Cs], [D|Ds], [E|Es], [F|Fs]) :-
    call(Goal, A, B, C, D, E, F), maplist(Goal, As, Bs, Cs, Ds, Es, Fs).

foldl(_, [], Result, Result).
foldl(Goal, [A|As], Before, Result) :- call(Goal, A, Before, After), foldl(Goal, As, After, Result).

foldl(_, [], [], Result, Result).
foldl(Goal, [A|As], [B|Bs], Before, Result) :-
    call(Goal, A, B, Before, After), foldl(Goal, As, Bs, After, Result).

foldl(_, [], [], [], Result, Result).
foldl(Goal, [A|As], [B|Bs], [C|Cs], Before, Result) :-
    call(Goal, A, B, C, Before, After), foldl(Goal, As, Bs, Cs, After, Result).

foldl(_, [], [], [], [], Result, Result).
foldl(Goal, [A|As], [B|Bs], [C|Cs], [D|Ds], Before, Result) :-
    call(Goal, A, B, C, D, Before, After), foldl(Goal, As, Bs, Cs, Ds, After, Result).

scanl(_, [], Last, [Last]).
scanl(Goal, [Item|Items], Before, [Before|Rest]) :- call(Goal, Item, Before, After), scanl(Goal, Items, After, Rest).

include(_, [], []).
include(Test, [Item|Items], Kept) :- ( call(Test, Item) -> Kept = [Item|Rest] ; Kept = Rest ), include(Test, Items, Rest).

exclude(_, [], []).
exclude(Test, [Item|Items], Kept) :- ( call(Test, Item) -> Kept = Rest ; Kept = [Item|Rest] ), exclude(Test, Items, Rest).

convlist(_, [], []).
convlist(Goal, [Item|Items], Kept) :-
    ( call(Goal, Item, Result) -> Kept = [Result|Rest] ; Kept = Rest ), convlist(Goal, Items, Rest).

partition(_, [], [], []).
partition(Test, [Item|Items], In, Out) :-
    (   call(Test, Item) -> In = [Item|Rest], partition(Test, Items, Rest, Out)
    ;   Out = [Item|Rest], partition(Test, Items, In, Rest)
    ).

partition(_, [], [], [], []).
partition(Classify, [Item|Items], Less, Equal, More) :-
    call(Classify, Item, Order),
    (   Order == (<) -> Less = [Item|Rest], partition(Classify, Items, Rest, Equal, More)
    ;   Order == (=) -> Equal = [Item|Rest], partition(Classify, Items, Less, Rest, More)
    ;   '$check'(oneof([<, =, >]), Order, partition/5), More = [Item|Rest], partition(Classify, Items, Less, Equal, Rest)
    ).

% A merge sort, which drops an item that compares as = with an earlier one.
predsort(Compare, List, Sorted) :-
    '$check'(list, List, predsort/3), length(List, Length), '$predsort'(Length, Compare, List, _, Result), !,
    Sorted = Result.

'$predsort'(0, _, Rest, Rest, []) :- !.
'$predsort'(1, _, [Item|Rest], Rest, [Item]) :- !.
'$predsort'(Length, Compare, List, Rest, Sorted) :-
    Half is Length >> 1, OtherHalf is Length - Half,
    '$predsort'(Half, Compare, List, Middle, Left), '$predsort'(OtherHalf, Compare, Middle, Rest, Right),
    '$predmerge'(Left, Right, Compare, Sorted).

'$predmerge'([], Right, _, Right) :- !.
'$predmerge'(Left, [], _, Left) :- !.
'$predmerge'([A|As], [B|Bs], Compare, Merged) :-
    call(Compare, Order, A, B), !,
    (   Order == (<) -> Merged = [A|Rest], '$predmerge'(As, [B|Bs], Compare, Rest)
    ;   Order == (>) -> Merged = [B|Rest], '$predmerge'([A|As], Bs, Compare, Rest)
    ;   Order == (=), '$predmerge'([A|As], Bs, Compare, Merged)
    ).

% Goal once for each solution of Generator. Unlike forall/2, it keeps the bindings.
foreach(Generator, Goal) :-
    term_variables(Generator, Own), term_variables(Own-Goal, All), append(Own, Shared, All),
    findall(Shared-Goal, Generator, Instances),
    '$call_instances'(Instances, Shared).

'$call_instances'([], _).
'$call_instances'([Shared-Goal|Instances], Shared) :- call(Goal), '$call_instances'(Instances, Shared).


'>>'(Parameters, Body) :- '$lambda'(Parameters, Body, []).
'>>'(Parameters, Body, A) :- '$lambda'(Parameters, Body, [A]).
'>>'(Parameters, Body, A, B) :- '$lambda'(Parameters, Body, [A, B]).
'>>'(Parameters, Body, A, B, C) :- '$lambda'(Parameters, Body, [A, B, C]).
'>>'(Parameters, Body, A, B, C, D) :- '$lambda'(Parameters, Body, [A, B, C, D]).
'>>'(Parameters, Body, A, B, C, D, E) :- '$lambda'(Parameters, Body, [A, B, C, D, E]).
'>>'(Parameters, Body, A, B, C, D, E, F) :- '$lambda'(Parameters, Body, [A, B, C, D, E, F]).
'>>'(Parameters, Body, A, B, C, D, E, F, G) :- '$lambda'(Parameters, Body, [A, B, C, D, E, F, G]).

% Each call has its own copy of the variables, but for those in Shared/[...].
'$lambda'(Parameters, Body, Arguments) :- '$lambda_goal'(Parameters, Body, Arguments, Goal), call(Goal).

'$lambda_goal'(Parameters, Body, Arguments, Goal) :-
    copy_term_nat(Parameters-Body, Copy-Closure),
    ( nonvar(Parameters), Parameters = Shared/_ -> Copy = Shared/List ; Copy = List ),
    '$check'(list, List, (>>)/2),
    (   append(List, Extra, Arguments) -> ( Extra == [] -> Goal = Closure ; Goal =.. [call, Closure|Extra] )
    ;   length(List, Wanted), length(Arguments, Given), Wanted > Given,
        '$raise'(domain_error(lambda_parameters, Parameters>>Body), (>>)/2)
    ).


call_cleanup(Goal, Cleanup) :- setup_call_cleanup(true, Goal, Cleanup).

setup_call_cleanup(Setup, Goal, Cleanup) :-
    once(Setup),
    '$check'(callable, Cleanup, setup_call_cleanup/3),
    '$box'([], Due),
    '$box_push'(Due, due),
    '$cleanup_point'(Due, Cleanup),
    '$catch'(call_det(Goal, Last), Ball, true),
    (   nonvar(Ball) -> '$clean_up_quietly'([Due-Cleanup]), throw(Ball)
    ;   Last == true -> '$clean_up'([Due-Cleanup]), !
    ;   '$watch_cuts'
    ).

% If a cut or an exception removes this choice point, the engine calls '$clean_up_before' with its arguments.
'$cleanup_point'(_, _).
'$cleanup_point'(Due, Cleanup) :- '$clean_up'([Due-Cleanup]), fail.

'$clean_up_before'(Cleanups, Then) :-
    ( Then = throw(_) -> '$clean_up_quietly'(Cleanups) ; '$clean_up'(Cleanups) ),
    '$call'(Then).

% From last to first, and each at most once. The first exception is thrown when all have run.
'$clean_up'(Cleanups) :- '$run_cleanups'(Cleanups, Ball), ( var(Ball) -> true ; throw(Ball) ).

'$clean_up_quietly'(Cleanups) :- '$run_cleanups'(Cleanups, _).

'$run_cleanups'([], _).
'$run_cleanups'([Due-Cleanup|Earlier], First) :-
    '$run_cleanups'(Earlier, First),
    ( '$box_empty'(Due, [_], []), catch(Cleanup, Ball, true) -> ignore(First = Ball) ; true ).

call_det(Goal, Last) :- '$choice'(Before), call(Goal), '$deterministic'(Before, Last).
