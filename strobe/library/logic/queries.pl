% The queries that Scheme, Python and an agent's partners put to a program. logic.scm starts them, and hears them yield.

% Reading is the dialect of a goal that is text, or Name = Variable for each use of a variable in a term, last first.
% A small query's time is mostly that of its first call of each predicate, so this spells out '$catch' and calls few.
'$query'(Mode, Reading, Source, Bindings) :- '$choice'(Choice), '$pose'(Mode, Reading, Source, Bindings), '$leave'(Choice).
'$query'(_, Reading, Source, _) :-
    '$caught'(Ball),
    % If the goal's own text is at fault, reading it again says where.
    ( '$instance_of'(Ball, error(syntax_error(_), _)) -> '$guarded'('$query_goal'(Reading, Source, _, _)) ; true ),
    '$uncaught'(Ball).

'$guarded'(Goal) :- '$catch'(Goal, Ball, '$uncaught'(Ball)).

'$pose'(Mode, Reading, Source, Bindings) :-
    ( string(Source) -> '$read_goal'(Source, Reading, Goal, Names) ; '$query_goal'(Reading, Source, Goal, Names) ),
    '$prepare_goal'(Goal),
    ( Bindings == [] -> Others = Names ; '$bind_variables'(Bindings, Names, Others) ),
    % A query that changes terms shares the values of global variables, so its bindings must not outlast it.
    (   Mode == holds -> \+ \+ call(Goal)
    ;   '$shown'(Others, Shown),
        (   Mode == first, '$assigns' -> '$answer'(once, Goal, Shown)
        ;   Mode == first -> call(Goal), !, '$solution'(Shown, Solution), '$yield'([answer|Solution], _)
        ;   Mode == each -> call(Goal), '$solution'(Shown, Solution), '$yield'([answer|Solution], _), fail
        ;   '$answer'(Mode, Goal, Shown)
        )
    ).

'$query_goal'(Reading, Source, Goal, Names) :-
    (   string(Source)
    ->  '$catch'('$read_goal'(Source, Reading, Goal, Names), error(syntax_error(Message), at(Offset)),
                 throw('$located'(error(syntax_error(Message), at(Offset)), false, Source, Offset)))
    ;   Goal = Source,
        '$first_uses'(Reading, [], Names)
    ).

'$first_uses'([], Names, Names).
'$first_uses'([Name = Variable|Earlier], Later, Names) :-
    ( '$take_variable'(Later, Name, _, Others) -> true ; Others = Later ),
    '$first_uses'(Earlier, [Name = Variable|Others], Names).

'$take_variable'([Entry|Entries], Name, Variable, Others) :-
    (   Entry = (Name = Found) -> Variable = Found, Others = Entries
    ;   Others = [Entry|Rest], '$take_variable'(Entries, Name, Variable, Rest)
    ).

'$bind_variables'([], Names, Names).
'$bind_variables'([[Name|Value]|Bindings], Names, Others) :-
    (   atom(Name), '$take_variable'(Names, Name, Value, Rest) -> '$bind_variables'(Bindings, Rest, Others)
    ;   throw(error(existence_error(goal_variable, Name), _))
    ).

% An association list, without the names that start with an underscore: in the standard order, those before '`'.
'$shown'([], []).
'$shown'([Name = Value|Names], Shown) :-
    ( Name @>= '_', Name @< '`' -> Shown = Rest ; Shown = [[Name|Value]|Rest] ),
    '$shown'(Names, Rest).

% A solution that holds only if some constraints do says which.
'$solution'(Shown, Solution) :-
    (   nonground(Shown, _), copy_term(Shown, Plain, [Goal|Goals]) -> append(Plain, [['_residuals', Goal|Goals]], Solution)
    ;   Solution = Shown
    ).

'$answer'(once, Goal, Shown) :- '$findall'(Solution, ( once(Goal), '$solution'(Shown, Solution) ), [First]), '$give'(First).
'$answer'(all, Goal, Shown) :- '$findall'(Solution, '$solved'(Goal, Shown, Solution), All), '$give'(All).
'$answer'(written, Goal, Shown) :- '$solved'(Goal, Shown, Solution), !, '$written'(Solution, Texts), '$give'(Texts).
'$answer'(nearest(Count), Goal, Shown) :- '$scored_answers'(Count, Goal, Shown).
'$answer'(proof, Goal, _) :- '$proof'(Goal, Tree), !, '$proof_steps'([Tree], 0, Steps, []), '$give'(Steps).

'$solved'(Goal, Shown, Solution) :- call(Goal), '$solution'(Shown, Solution).

'$give'(Answer) :- '$yield'([answer|Answer], _).

% A solution as lines of text. One that has residual goals ends with those, and calls its variables by the query's names.
'$written'(Solution, Lines) :-
    (   append(Shown, [['_residuals'|Goals]], Solution)
    ->  '$name_unbound'(Shown, [], Names, Bound), '$written_goals'(Goals, Names, Last), '$written'(Bound, Names, Lines, Last)
    ;   '$written'(Solution, [], Lines, [])
    ).

'$written'([], _, Lines, Lines).
'$written'([[Name|Value]|Shown], Names, [Line|Lines], Last) :-
    '$written_with'(Value, [quoted(true), numbervars(true), priority(699), variable_names(Names)], write_term/2, Text),
    '$join'([Name, Text], " = ", string, Line), '$written'(Shown, Names, Lines, Last).

'$name_unbound'([], Names, Names, []).
'$name_unbound'([[Name|Value]|Shown], Earlier, Names, Bound) :-
    (   var(Value), \+ ( member(_ = Named, Earlier), Named == Value ) -> '$name_unbound'(Shown, [Name = Value|Earlier], Names, Bound)
    ;   Bound = [[Name|Value]|Others], '$name_unbound'(Shown, Earlier, Names, Others)
    ).

'$written_goals'([], _, []).
'$written_goals'([Goal|Goals], Names, [Line|Lines]) :-
    ( subsumes_term(clpfd:_, Goal) -> Goal = _:Plain ; Plain = Goal ),
    '$written_with'(Plain, [quoted(true), numbervars(true), priority(999), variable_names(Names)], write_term/2, Line),
    '$written_goals'(Goals, Names, Lines).

% For `strobe inspect`. Unlike listing/1, it calls no portray/1 of the program's.
'$clause_texts'(Name, Arity, Texts) :- functor(Head, Name, Arity), '$findall'(Text, '$clause_text'(Head, Text), Texts).

'$clause_text'(Head, Text) :-
    clause(Head, Body), \+ '$is_table_entry'(Body),
    ( Body == true -> Clause = Head ; Clause = (Head :- Body) ),
    numbervars(Clause, 0, _),
    '$written_with'(Clause, [quoted(true), numbervars(true), fullstop(true)], write_term/2, Text).

% In prefix order with their depths, since a tree can be deeper than a value that Python may be given.
'$proof_steps'([], _, Steps, Steps).
'$proof_steps'([proof(Goal, Premises)|Trees], Depth, [[Depth, Goal, Text]|Steps], Rest) :-
    '$term_text'(Goal, true, Text),
    Deeper is Depth + 1,
    '$proof_steps'(Premises, Deeper, Steps, Later),
    '$proof_steps'(Trees, Depth, Later, Rest).

% Facts in bulk

'$add_facts'([], _) :- '$give'(0).
'$add_facts'([Row|Rows], Name) :- Fact =.. [Name|Row], assertz((Fact :- true)), '$add_facts'(Rows, Name).

'$retract_facts'(Rows, Name) :-
    '$findall'(gone, '$retract_one'(Rows, Name), Gone),
    length(Gone, Count),
    '$give'(Count).

'$retract_one'([Row|_], Name) :- Fact =.. [Name|Row], retract((Fact :- true)).
'$retract_one'([_|Rows], Name) :- '$retract_one'(Rows, Name).

% The content of an agent's reply

'$reply'(assertion, Text) :- '$consult'(Text, false, auto), '$give'("true").
'$reply'('query-if', Text) :-
    '$query_goal'(auto, Text, Goal, _), '$prepare_goal'(Goal),
    ( call(Goal) -> '$give'("true") ; '$give'("false") ).
'$reply'('query-ref', Text) :-
    '$query_goal'(auto, Text, Goal, _), '$prepare_goal'(Goal),
    '$findall'(Instance, '$instance'(Goal, Instance), Instances),
    '$term_text'(Instances, true, Content),
    '$give'(Content).

'$instance'(Goal, Instance) :-
    call(Goal), copy_term(Goal, Plain, Residuals),
    ( Residuals == [] -> Instance = Plain ; '$conjunction'(Residuals, Body), Instance = (Plain :- Body) ).

% Errors. What Scheme raised goes back as the same object, unless it is an error that needs its directive's place.

'$uncaught'(Ball) :-
    (   Ball = '$located'(Error, File, Text, Offset), string(Text), integer(Offset)
    ->  '$leave_with'(Error, [File, Text, Offset])
    ;   '$leave_with'(Ball, [])
    ).

'$leave_with'(Ball, Where) :-
    (   '$instance_of'(Ball, error(host_error(_), Raised)), nonvar(Raised),
        \+ ( Where \== [], '$scheme'('error-object?', [Raised], true) )
    ->  '$yield'([error, host, "", Raised, Where], _)
    ;   % A directive's own syntax error, as from atom_to_term/3, is at an offset in some other text.
        ( Where = [_, _, Offset], subsumes_term(error(syntax_error(_), at(Offset)), Ball) -> Kind = syntax ; Kind = other ),
        '$error_message'(Ball, Message),
        '$yield'([error, Kind, Message, Ball, Where], _)
    ).

'$instance_of'(Ball, error(Formal, Context)) :- Ball = error(Given, Context), nonvar(Given), Given = Formal.
