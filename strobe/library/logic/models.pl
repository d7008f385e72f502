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

% Ranked retrieval. Open is the goal with a variable in place of its embedding, and Kept is the goal without that argument.
nearest(Count, Qualified, Score) :-
    '$check'(nonneg, Count, nearest/3),
    '$unqualified'(Qualified, Goal), '$check'(callable, Goal, nearest/3),
    Goal =.. [Name|Arguments],
    (   nth1(Position, Arguments, Query, Kept), '$is_embedding'(Query) -> true
    ;   throw(error(domain_error(goal_with_an_embedding, Goal), context(nearest/3, 'one of its arguments must be an embedding')))
    ),
    Count > 0,
    nth1(Position, Opened, Stored, Kept), Open =.. [Name|Opened],
    '$ranked'(Count, Count, search(Open, Position, Stored, Query), Kept, Ranked),
    length(Ranked, Found), Taken is min(Count, Found), length(Best, Taken), append(Best, _, Ranked),
    member(Score-Kept, Best).

% The index looks only at the arguments' keys. If too few of its Wanted facts then unify, it is asked for more.
'$ranked'(Count, Wanted, Search, Kept, Ranked) :-
    Search = search(Open, Position, Stored, Query),
    (   Wanted < 1 << 30, '$nearest_facts'(Wanted, Open, Position, Query, Facts, Floor) -> Source = among(Open, Facts)
    ;   Source = call(Open), Floor = -2
    ),
    '$findall'(Score-Kept, ( '$solution_from'(Source), '$similarity'(Stored, Query, Score) ), Scored),
    sort(1, @>=, Scored, Sorted),
    (   ( Floor =:= -2 ; nth1(Count, Sorted, Last-_), Last >= Floor ) -> Ranked = Sorted
    ;   More is 8 * Wanted, '$ranked'(Count, More, Search, Kept, Ranked)
    ).

'$solution_from'(among(Fact, Facts)) :- member(Fact, Facts).
'$solution_from'(call(Goal)) :- call(Goal).

% What Knowledge.nearest gives.
'$scored_answers'(Count, Goal, Shown) :-
    '$findall'([Score|Rows],
               ( nearest(Count, Goal, Score), '$solution'(Shown, Solution), '$binding_rows'(Solution, Rows) ), All),
    '$give'(All).

'$binding_rows'([], []).
'$binding_rows'([[Name|Value]|Shown], [[Name, Value]|Rows]) :- '$binding_rows'(Shown, Rows).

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
