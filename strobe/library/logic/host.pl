% What a proof calls outside Prolog: the Scheme library, and the program's functions, granted or written in Scheme.
% logic.scm makes the calls.

'$scheme'(Name, Arguments, Result) :-
    (   '$query_value'(narrowing, Open) -> '$yield_while_narrowing'(Open, [call, Name|Arguments], [Outcome|Value])
    ;   '$yield'([call, Name|Arguments], [Outcome|Value])
    ),
    ( Outcome == value -> Result = Value ; throw(Value) ).

scheme_call(Procedure, Arguments, Result) :-
    '$check'(nonvar, Procedure, scheme_call/3),
    '$check'(list, Arguments, scheme_call/3),
    '$scheme'('%call-procedure', [Procedure, Arguments], Result).

% Each result of a function in turn: a generator has many. Role is goal or value.
'$function_result'(Role, Name, Arguments, Result) :-
    term_variables(Arguments, Variables),
    '$scheme'('%call-function', [Role, Name, Arguments, Variables], Step),
    '$step_result'(Step, Variables, Result).

'$step_result'([Values, Value, Next], Variables, Result) :-
    (   Next == false -> Variables = Values, Result = Value
    ;   (   Variables = Values, Result = Value
        ;   '$scheme'(apply, [Next, []], Step), '$step_result'(Step, Variables, Result)
        )
    ).

'$call_function'(Name, Arguments, Result) :- '$function_result'(value, Name, Arguments, Result).

% The engine calls this for a goal that has no predicate, if a function has its name.
'$host_goal'(Goal) :-
    Goal =.. [Name|Arguments],
    '$function_result'(goal, Name, Arguments, Result),
    ( Result == true -> true ; Result \== false, Result = Arguments ).

% For a function whose name the library has taken.
host_call(Goal) :-
    '$check'(callable, Goal, host_call/1),
    functor(Goal, Name, Arity),
    ( '$function'(Name) -> '$host_goal'(Goal) ; '$raise'(existence_error(function, Name/Arity), host_call/1) ).

% Arithmetic. What is neither the core's nor a function is left for the core to complain of.

'$reduce'(Expression, Reduced) :-
    (   \+ callable(Expression) -> Reduced = Expression
    ;   Expression =.. [Name|Arguments],
        functor(Expression, Name, Arity),
        (   '$evaluable'(Name, Arity) -> '$reduce_each'(Arguments, Operands), Reduced =.. [Name|Operands]
        ;   '$get'(arithmetic_function(Name, Arity), true) -> '$program_function'(Name, Arguments, Reduced)
        ;   '$library_function'(Expression, Value) -> Reduced = Value
        ;   '$function'(Name)
        ->  '$function_arguments'(Arguments, Values),
            '$function_result'(value, Name, Values, Value),
            Reduced = '$value'(Value)
        ;   Reduced = Expression
        )
    ).

'$reduce_each'([], []).
'$reduce_each'([Expression|Expressions], [Reduced|Rest]) :-
    '$reduce'(Expression, Reduced),
    '$reduce_each'(Expressions, Rest).

% A function takes data too, such as paris, e or a-1, so only an argument that is plainly an expression is evaluated.
'$function_arguments'([], []).
'$function_arguments'([Argument|Arguments], [Value|Values]) :-
    ( compound(Argument), '$is_expression'(Argument) -> Value is Argument ; Value = Argument ),
    '$function_arguments'(Arguments, Values).

'$is_expression'(Term) :-
    (   number(Term) -> true
    ;   callable(Term),
        Term \= [_|_],
        functor(Term, Name, Arity),
        (   ( '$evaluable'(Name, Arity) ; '$library_evaluable'(Name, Arity) )
        ->  ( '$joins_text'(Term) -> true ; Term =.. [_|Operands], '$are_expressions'(Operands) )
        ;   '$function'(Name)
        )
    ).

'$are_expressions'([]).
'$are_expressions'([Term|Terms]) :- '$is_expression'(Term), '$are_expressions'(Terms).

'$joins_text'(Term) :-
    (   string(Term) -> true
    ;   nonvar(Term), Term = Left + Right, ( '$joins_text'(Left) -> true ; '$joins_text'(Right) )
    ).
