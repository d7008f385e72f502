% Blocks of tests, from begin_tests to end_tests, as in SWI-Prolog's library(plunit). Each unit is a module. The settings are:
%
%   units               their names, last first
%   unit(Unit)          unit(Module, Options); unit_of(Module) is the way back
%   test(Unit, Place)   test(Name, Options, Body); tests(Unit) counts them

'$begin_unit'(Unit, Given) :-
    must_be(atom, Unit), '$test_options'(Given, Options), atom_concat(plunit_, Unit, Module), '$this_module'(Outer),
    ( '$get'(units, Units) -> true ; Units = [] ),
    ( memberchk(Unit, Units) -> true ; '$set'(units, [Unit|Units]) ),
    '$set'(unit(Unit), unit(Module, Options)), '$set'(unit_of(Module), Unit), '$set'(tests(Unit), 0),
    ( '$query_value'(module, Around) -> true ; Around = none ),
    '$set_query_value'(around(Unit), Around), '$enter_module'(Module, [], Outer).

'$end_unit'(Unit) :-
    (   '$this_module'(Module), '$get'(unit_of(Module), Open), Open == Unit
    ->  '$query_value'(around(Unit), Around), '$set_query_value'(module, Around)
    ;   existence_error(open_test_unit, Unit)
    ).

% Fails if the clause is no test.
'$add_test'(Clause, Unit) :-
    ( Clause = (Head :- Body) -> nonvar(Head) ; Head = Clause, Body = true ),
    ( Head = test(Name) -> Given = [] ; Head = test(Name, Given) ),
    '$test_options'(Given, Options), '$get'(tests(Unit), Before), Place is Before + 1,
    '$prepare_goal'(Clause), ( '$assigns' -> '$set'(setarg, true) ; true ),       % as adding a clause does: see assignment.pxi
    '$set'(tests(Unit), Place), '$set'(test(Unit, Place), test(Name, Options, Body)).

'$test_options'(Given, Options) :- ( is_list(Given) -> List = Given ; List = [Given] ), '$each_test_option'(List, Options).

'$each_test_option'([], []).
'$each_test_option'([Given|More], [Option|Options]) :-
    must_be(nonvar, Given),
    (   memberchk(Given-Option, [true-true(true), false-fail, error(Formal)-throws(error(Formal, _)),
                                 error(Formal, Context)-throws(error(Formal, Context)), exception(Ball)-throws(Ball)])
    ->  true
    ;   memberchk(Given, [_ = _, _ == _, _ =:= _, _ =@= _]) -> Option = true(Given)
    ;   memberchk(Given, [true(_), all(_), set(_), fail, throws(_), nondet, setup(_), cleanup(_), forall(_), condition(_),
                          blocked(_), fixme(_), sto(_), timeout(_)])
    ->  Option = Given
    ;   domain_error(test_option, Given)
    ),
    '$each_test_option'(More, Options).

% Loads the .plt file beside each file that has been loaded.
load_test_files(_) :-
    \+ ( '$get'(sources, Paths), member(Path, Paths), file_name_extension(Base, _, Path),
         file_name_extension(Base, plt, Tests), exists_file(Tests), \+ ensure_loaded(Tests) ).

% The options choose how to report, and there is one way.
set_test_options(Options) :- '$check'(list, Options, set_test_options/1).


run_tests :- ( '$get'(units, Reversed) -> reverse(Reversed, Units) ; Units = [] ), run_tests(Units).

run_tests(Selection) :-
    '$listed'(Selection, Items, []),
    '$findall'(Outcome, ( member(Item, Items), '$unit_outcome'(Item, Outcome) ), Outcomes),
    msort(Outcomes, Sorted), clumped(Sorted, Counts),
    '$findall'(Part, ( member(Kind-Count, Counts), format(atom(Part), "~d ~w", [Count, Kind]) ), Parts),
    ( Parts == [] -> Summary = 'none to run' ; atomic_list_concat(Parts, ', ', Summary) ),
    '$tell_user'("% tests: ~w~n", [Summary]),
    \+ memberchk(failed, Outcomes).

% Gives passed, failed, blocked or fixme for each run of a test.
'$unit_outcome'(Item, Outcome) :-
    '$check'(nonvar, Item, run_tests/1),
    ( Item = Unit:Wanted -> '$listed'(Wanted, Names, []) ; Unit = Item, Names = [_] ),
    ( atom(Unit), '$get'(unit(Unit), unit(Module, Options)) -> true ; '$raise'(existence_error(unit_test, Unit), run_tests/1) ),
    '$prepared_outcome'(Unit, Module, Options, '$chosen_outcome'(Unit, Module, Names), Outcome).

'$chosen_outcome'(Unit, Module, Names, Outcome) :-
    '$get'(tests(Unit), Count), between(1, Count, Place), '$get'(test(Unit, Place), test(Name, Options, Body)),
    \+ \+ memberchk(Name, Names),
    ( memberchk(forall(Generator), Options), \+ memberchk(blocked(_), Options) -> true ; Generator = true ),
    '$catch'(Module:Generator, Ball, true),
    (   nonvar(Ball) -> '$test_failed'(Unit:Name, threw(Ball), Outcome)
    ;   '$prepared_outcome'(Unit:Name, Module, Options, '$test_outcome'(Unit:Name, Module, Options, Body), Outcome)
    ).

% A unit and a test both run between their setup and their cleanup, if their condition holds.
'$prepared_outcome'(Label, Module, Options, Run, Outcome) :-
    (   memberchk(blocked(Reason), Options) -> '$tell_user'("% ~q is blocked: ~w~n", [Label, Reason]), Outcome = blocked
    ;   '$option_result'(condition(_), Options, Module, Condition), Condition \== failed,
        ( Condition == true -> '$option_result'(setup(_), Options, Module, Setup) ; Setup = Condition ),
        (   Setup == true
        ->  '$box'([], Found),
            (   '$call'(Run, Each), '$box_push'(Found, Each), fail
            ;   '$option_result'(cleanup(_), Options, Module, Cleanup), Cleanup = threw(_),
                '$test_failed'(Label, in(cleanup, Cleanup), Each), '$box_push'(Found, Each), fail
            ;   '$box_empty'(Found, Outcomes, []), member(Outcome, Outcomes)
            )
        ;   '$test_failed'(Label, in(setup, Setup), Outcome)
        )
    ).

'$option_result'(Option, Options, Module, Result) :-
    ( memberchk(Option, Options) -> arg(1, Option, Goal), '$goal_result'(Module:Goal, Result) ; Result = true ).

'$goal_result'(Goal, Result) :-
    ( '$catch'(call(Goal), Ball, true) -> ( var(Ball) -> Result = true ; Result = threw(Ball) ) ; Result = failed ).

% The cleanup sees the bindings of the setup, and none of the body's.
'$test_outcome'(Label, Module, Options, Body, Outcome) :-
    (   memberchk(fixme(_), Options) -> ( '$test_fault'(Module, Options, Body, _) -> true ; true ), Outcome = fixme
    ;   '$test_fault'(Module, Options, Body, Fault) -> '$test_failed'(Label, Fault, Outcome)
    ;   Outcome = passed
    ).

% Fails if the test passes.
'$test_fault'(Module, Options, Body, Fault) :-
    (   ( memberchk(all(Check), Options) -> Arrange = (=) ; memberchk(set(Check), Options), Arrange = sort )
    ->  Check =.. [Comparison, Template, Wanted], '$goal_result'(findall(Template, Module:Body, Found), Result),
        ( Result == true -> '$call'(Arrange, Found, Left), '$call'(Arrange, Wanted, Right) ; true ),
        Comparing =.. [Comparison, Left, Right], Checks = [true(Comparing)]
    ;   '$goal_result'(Module:Body, Result), Checks = Options
    ),
    (   memberchk(throws(Expected), Options)
    ->  \+ ( Result = threw(Ball), subsumes_term(Expected, Ball) ), Fault = instead(Result, threw(Expected))
    ;   memberchk(fail, Options) -> Result \== failed, Fault = instead(Result, failed)
    ;   Result \== true -> Fault = Result
    ;   '$failed_check'(Checks, Module, Fault)
    ).

'$failed_check'([Option|Options], Module, Fault) :-
    ( Option = true(Check) -> '$goal_result'(Module:Check, Result) ; Result = true ),
    ( Result == true -> '$failed_check'(Options, Module, Fault) ; Result == failed -> Fault = wrong(Check) ; Fault = Result ).

'$test_failed'(Label, Fault, failed) :- '$fault_text'(Fault, Text), '$tell_user'("error: test ~q: ~w~n", [Label, Text]).

'$fault_text'(true, "succeeded").
'$fault_text'(failed, "failed").
'$fault_text'(threw(Ball), Text) :- format(string(Text), "threw ~W", [Ball, [quoted(true), max_depth(20)]]).
'$fault_text'(wrong(Check), Text) :- format(string(Text), "wrong answer: ~W", [Check, [quoted(true), max_depth(50)]]).
'$fault_text'(in(Part, Result), Text) :- '$fault_text'(Result, Inner), format(string(Text), "its ~w ~w", [Part, Inner]).
'$fault_text'(instead(Result, Wanted), Text) :-
    '$fault_text'(Result, Found), ( Wanted = threw(Ball) -> Expected = Ball ; Expected = failure ),
    format(string(Text), "~w, where ~q was expected", [Found, Expected]).
