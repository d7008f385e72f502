% Language models, the sandbox and embedders. Each predicate calls a function that the host must have granted.

prompt(Text, Reply) :- '$granted'(prompt, [Text], Reply, prompt/2).
prompt(Model, Text, Reply) :- '$granted'(prompt, [Model, Text], Reply, prompt/3).

extract_code(Reply, Code) :- '$granted'('extract-code', [Reply], Code, extract_code/2).
extract_code(Reply, Language, Code) :- '$granted'('extract-code', [Reply, Language], Code, extract_code/3).

run_python(Code, Variable, Value) :- '$granted'('run-python', [Code, Variable], Value, run_python/3).

% Outcome is ok(Value) or error(Message).
try_python(Code, Variable, Outcome) :-
    '$granted'('try-python', [Code, Variable], Parts, try_python/3),
    Outcome =.. Parts.

% One text, or a list of them in one batch.
embed(Text, Embedded) :- '$granted'(embed, [Text], Embedded, embed/2).

'$granted'(Name, Arguments, Result, Predicate) :-
    (   \+ '$function'(Name) -> '$raise'(existence_error(grant, Name), Predicate)
    ;   \+ ground(Arguments) -> '$raise'(instantiation_error, Predicate)
    ;   '$call_function'(Name, Arguments, Result)
    ).

% Generate, run, correct. Failed code and unusable replies are tried again. A fault of the model's server is thrown.

generate_and_run(Task, Attempts, Value) :-
    '$check'(nonvar, Task, generate_and_run/3),
    '$check'(positive_integer, Attempts, generate_and_run/3),
    format(string(Request),
           "~w~n~nAnswer with one block of Python that leaves the answer in the variable `result`. \c
            Use no files, input, generators or packages.", [Task]),
    '$attempt'(Request, Request, Attempts, Value).

'$attempt'(Request, Prompt, Attempts, Value) :-
    '$catch'(prompt(Prompt, Reply), Error, true),
    (   var(Error) -> extract_code(Reply, Code), try_python(Code, result, Outcome)
    ;   '$unusable_reply'(Error, Reason) -> Outcome = unusable(Reason)
    ;   throw(Error)
    ),
    '$correct'(Outcome, Request, Code, Attempts, Value).

% A host function's exception reaches Prolog only as its message. strobe/llm/model.py writes this one.
'$unusable_reply'(error(host_error(Message), _), Reason) :-
    split_string(Message, " ", "", [_, "the", "model", "at", _, "gave", "no", "usable", "reply:"|Words]),
    atomic_list_concat(Words, ' ', Reason).

'$correct'(ok(Value), _, _, _, Value).
'$correct'(error(Message), Request, Code, Attempts, Value) :-
    format(string(Prompt), "~w~n~nThis code failed:~n```python~n~w~n```~n~w~n~nCorrect it.", [Request, Code, Message]),
    '$attempt_again'(Message, Request, Prompt, Attempts, Value).
'$correct'(unusable(Reason), Request, _, Attempts, Value) :-
    format(string(Message), "the reply could not be used: ~w", [Reason]),
    format(string(Prompt), "~w~n~nLast time ~w~n~nAnswer with short code, and nothing else.", [Request, Message]),
    '$attempt_again'(Message, Request, Prompt, Attempts, Value).

'$attempt_again'(Message, Request, Prompt, Attempts, Value) :-
    (   Attempts > 1 -> Left is Attempts - 1, '$attempt'(Request, Prompt, Left, Value)
    ;   throw(error(resource_error(attempts), context(generate_and_run/3, Message)))
    ).
