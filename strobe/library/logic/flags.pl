% Flags. They commit, fork and are saved with the environment.

:- sealed([current_prolog_flag/2, set_prolog_flag/2]).

% The name, the default, and the values that it can be given, of which a read-only flag has none.
'$standard_flag'(bounded, false, []).
'$standard_flag'(max_integer, 9223372036854775807, []).
'$standard_flag'(min_integer, -9223372036854775808, []).
'$standard_flag'(integer_rounding_function, toward_zero, []).
'$standard_flag'(max_arity, 3999, []).
'$standard_flag'(char_conversion, off, [off]).
'$standard_flag'(debug, off, [on, off]).
'$standard_flag'(unknown, error, [error, fail, warning]).
'$standard_flag'(double_quotes, string, [codes, chars, atom, string]).
'$standard_flag'(occurs_check, false, [false]).
'$standard_flag'(optimise, true, [true, false]).
'$standard_flag'(gc, true, [true, false]).
'$standard_flag'(dialect, strobe, []).
'$standard_flag'(argv, [], []).

% Other systems' flags for tuning and for their top levels, which a program may set to no effect.
'$foreign_flag'(Name) :-
    memberchk(Name, [answer_write_options, autoload, encoding, generate_debug_info, last_call_optimisation,
                     optimise_unify, stack_limit, table_space, toplevel_print_anon, verbose, verbose_load, color_term,
                     debug_on_error, debugger_write_options, report_error, singleton_warning, toplevel_print_options,
                     toplevel_prompt, tty_control, verbose_autoload]).

'$flag'(Name, Value) :- ( '$get'(flag(Name), Found) -> true ; '$standard_flag'(Name, Found, _) ), Value = Found.

current_prolog_flag(Name, Value) :-
    (   var(Name) -> ( '$standard_flag'(Name, _, _) ; '$get'(created_flags, Names), member(Name, Names) )
    ;   '$check_flag'(Name, current_prolog_flag/2)
    ),
    '$flag'(Name, Value).

'$check_flag'(Name, Caller) :-
    '$check'(atom, Name, Caller), ( '$flag'(Name, _) -> true ; '$raise'(domain_error(prolog_flag, Name), Caller) ).

set_prolog_flag(Name, Value) :- atom(Name), nonvar(Value), '$foreign_flag'(Name), \+ '$flag'(Name, _), !.
set_prolog_flag(Name, Value) :-
    '$check'(nonvar, Value, set_prolog_flag/2), '$check_flag'(Name, set_prolog_flag/2),
    (   '$standard_flag'(Name, _, []) -> '$raise'(permission_error(modify, flag, Name), set_prolog_flag/2)
    ;   '$standard_flag'(Name, _, Values), \+ memberchk(Value, Values)
    ->  '$raise'(domain_error(flag_value, Name+Value), set_prolog_flag/2)
    ;   '$set'(flag(Name), Value), ( Name == double_quotes, \+ '$query_value'(source, _) -> '$unset'(quotes_for_files) ; true )
    ).

create_prolog_flag(Name, Value, Options) :-
    '$check'(atom, Name, create_prolog_flag/3), '$check'(nonvar, Value, create_prolog_flag/3),
    (   '$flag'(Name, _) -> ( memberchk(keep(true), Options) -> true ; set_prolog_flag(Name, Value) )
    ;   ( '$get'(created_flags, Names) -> true ; Names = [] ),
        '$set'(created_flags, [Name|Names]), '$set'(flag(Name), Value)
    ).
