% The process and the clock, where the host has granted them, and messages to the standard error.

:- sealed([halt/0, halt/1]).

halt :- halt(0).
halt(Status) :- '$check'(integer, Status, halt/1), '$scheme'(exit, [Status], _).

% For :- initialization(main, main), in a program that defines main/1.
main :-
    (   '$predicate'(main, 1, _, _) -> '$flag'(argv, Arguments), call(main, Arguments)
    ;   '$raise'(existence_error(procedure, main/0), main/0)
    ).

get_time(Seconds) :- '$scheme'('current-second', [], Seconds).

% By the clock, since the environment first asked: a conversation has no processor time of its own.
'$elapsed'(Seconds) :-
    get_time(Now),
    ( '$get'(first_time, First) -> Seconds is Now - First ; '$set'(first_time, Now), Seconds = 0.0 ).

statistics(Key, Value) :-
    '$check'(oneof([cputime, process_cputime, runtime, walltime]), Key, statistics/2),
    '$elapsed'(Seconds),
    (   memberchk(Key, [runtime, walltime])
    ->  Total is truncate(Seconds * 1000), flag('$statistics'(Key), Last, Total), Since is Total - Last, Value = [Total, Since]
    ;   Value = Seconds
    ).

time(Goal) :-
    get_time(Start), '$box'(Start, Resumed),
    (   call_det(Goal, Last), '$report_time'(Resumed),
        ( Last == true -> ! ; ( true ; get_time(Now), '$box_set'(Resumed, Now), fail ) )
    ;   '$report_time'(Resumed), fail
    ).

'$report_time'(Box) :- get_time(Now), '$box_value'(Box, Start), Seconds is Now - Start, format(user_error, "% ~3f seconds~n", [Seconds]).

print_message(Kind, Message) :-
    '$check'(nonvar, Message, print_message/2),
    (   Kind == silent -> true
    ;   Message = format(Format, Arguments) -> format(user_error, "~w: ~@~n", [Kind, format(Format, Arguments)])
    ;   ( Message = error(_, _) -> '$error_message'(Message, Text) ; '$term_text'(Message, true, Text) ),
        format(user_error, "~w: ~w~n", [Kind, Text])
    ).

% An environment has a standard error only if the host has granted one.
'$tell_user'(Format, Arguments) :-
    '$catch'(format(user_error, Format, Arguments), error(host_error(_), _), format(user_output, Format, Arguments)).

debug(Topic) :- '$set'(debugging(Topic), true).
nodebug(Topic) :- '$unset'(debugging(Topic)).
debugging(Topic) :- ground(Topic), '$get'(debugging(Topic), true).
debug(Topic, Format, Arguments) :- ( debugging(Topic) -> print_message(Topic, format(Format, Arguments)) ; true ).

% There are no warnings about style, and the collector needs no prompting.
style_check(_).
garbage_collect.
