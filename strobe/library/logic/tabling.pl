% Tabling, by linear evaluation: the oldest of a group of calls that depend on each other runs them all again until none
% finds a new answer. A query keeps its tables between outermost tabled calls, unless a clause or the turn has changed.
%
% A tabled predicate gets a first clause that answers from the table. To reach its other clauses, the evaluator sets
% `bypass`, on which that clause fails once. The hash table Tables holds:
%
%   call(Key)           the number of a call; older calls have lower numbers
%   status(Id)          running, paused(Round), complete or abandoned
%   answer(Id, Place)   found(Answer), or replaced by a better one; size(Id) counts them and place(Id, Key) finds one
%   oldest              the oldest incomplete call that the running one has used, or none
%   pending, below(Id)  the stack of incomplete calls

table(Specs) :- '$declare_tables'(Specs).

'$declare_tables'(Specs) :- '$listed'(Specs, Items, []), \+ ( member(Item, Items), \+ '$declare_table'(Item) ).

'$declare_table'(Spec) :-
    '$check'(compound, Spec, (table)/1),
    (   memberchk(Spec, [_/_, _//_, _:_, as(_, _)]) -> '$indicated'(Spec, Name, Arity, (table)/1), Modes = plain
    ;   Spec =.. [Name|Written], length(Written, Arity), '$table_modes'(Written, Modes)
    ),
    '$claim'(Name, Arity), '$this_module'(Module), ( '$get'(renamed(Module, Name, Arity), Own) -> true ; Own = Name ),
    '$declare'(Own, Arity, 0), '$set'(tabled(Own, Arity), Modes), '$keep_tabled'(Own, Arity).

'$table_modes'([], []).
'$table_modes'([Written|More], [Mode|Modes]) :-
    (   ( var(Written) ; Written == index ; Written == (+) ) -> Mode = index
    ;   memberchk(Written, [min, max, first]) -> Mode = Written
    ;   Written == (-) -> Mode = first
    ;   memberchk(Written, [lattice(Name/3), lattice(Name)]), atom(Name) -> Mode = lattice(Name)
    ;   '$raise'(domain_error(tabling_mode, Written), (table)/1)
    ),
    '$table_modes'(More, Modes).

'$keep_tabled'(Name, Arity) :-
    (   '$get'(tabled(Name, Arity), _), functor(Head, Name, Arity), \+ ( clause(Head, Body), '$is_table_entry'(Body) )
    ->  asserta((Head :- 'table of'(Head, Table), !, 'table answer'(Table, Head)))
    ;   true
    ).

'$is_table_entry'(Body) :- subsumes_term(('table of'(_, _), _), Body).

abolish_all_tables :- flag('$abolished', Times, Times + 1), '$query_table'(Kept), '$set'(Kept, tables, none).

'table of'(Goal, Tables-Id) :-
    (   '$query_value'(tables, Tables)
    ->  ( '$get'(Tables, bypass, true) -> '$set'(Tables, bypass, false), fail ; '$table_for'(Goal, Tables, Id) )
    ;   '$outermost_table'(Goal, Tables, Id)
    ).

% The tables are taken out meanwhile, so an exception leaves no unfinished one behind.
'$outermost_table'(Goal, Tables, Id) :-
    '$query_table'(Kept), '$program_version'(Version),
    ( '$get'(counter('$abolished'), Times) -> true ; Times = 0 ),
    (   '$get'(Kept, tables, Version-Times-Tables) -> true
    ;   '$table'(Tables),
        '$set'(Tables, oldest, none), '$set'(Tables, pending, 0), '$set'(Tables, round, first), '$set'(Tables, changes, 0)
    ),
    '$set'(Kept, tables, none),
    '$findall'(Found, ( '$set_query_value'(tables, Tables), '$table_for'(Goal, Tables, Found) ), [Id|_]),
    '$set'(Kept, tables, Version-Times-Tables).

% Answers that are added meanwhile are seen too, which saves most rounds.
'table answer'(Tables-Id, Goal) :- '$answers_from'(1, Tables, Id, Goal).

'$answers_from'(Place, Tables, Id, Goal) :-
    '$get'(Tables, answer(Id, Place), Entry),
    (   '$get'(Tables, size(Id), Place), '$get'(Tables, status(Id), complete) -> Entry = found(Goal)
    ;   ( Entry = found(Goal) ; Next is Place + 1, '$answers_from'(Next, Tables, Id, Goal) )
    ).

'$increment'(Tables, Key, Count) :- ( '$get'(Tables, Key, Last) -> Count is Last + 1 ; Count = 1 ), '$set'(Tables, Key, Count).

% A table serves every variant of its call, so the caller's constraints apply only as it takes the answers.
'$table_for'(Goal, Tables, Id) :-
    functor(Goal, Name, Arity), '$get'(tabled(Name, Arity), Modes),
    '$without_attributes'(Goal, Plain), '$without_aggregates'(Modes, Plain, Call), '$variant_key'(Tables, Call, Key),
    (   '$get'(Tables, call(Key), Id), '$get'(Tables, status(Id), Status), Status \== abandoned
    ->  '$revisit'(Status, Call, Modes, Tables, Id)
    ;   '$increment'(Tables, calls, Id), '$set'(Tables, call(Key), Id),
        '$get'(Tables, pending, Below), '$set'(Tables, below(Id), Below), '$set'(Tables, pending, Id),
        '$get'(Tables, oldest, Oldest), '$get'(Tables, round, Round),
        '$catch'('$lead'(1, Call, Modes, Tables, Id), Ball, true),
        '$set'(Tables, round, Round),
        ( '$get'(Tables, status(Id), complete) -> '$set'(Tables, oldest, Oldest) ; '$depend_on'(Oldest, Tables) ),
        '$pass_on'(Ball, Tables, Id)
    ).

'$revisit'(complete, _, _, _, _).
'$revisit'(running, _, _, Tables, Id) :- '$depend_on'(Id, Tables).
'$revisit'(paused(Round), Call, Modes, Tables, Id) :-
    '$depend_on'(Id, Tables),
    (   '$get'(Tables, round, Round) -> true
    ;   '$catch'('$run_clauses'(Call, Modes, Tables, Id), Ball, true), '$pass_on'(Ball, Tables, Id)
    ).

'$pass_on'(Ball, Tables, Id) :- ( var(Ball) -> true ; '$set'(Tables, status(Id), paused(never)), throw(Ball) ).

% Every number is before `none` in the standard order.
'$depend_on'(Id, Tables) :- ( '$get'(Tables, oldest, Oldest), Id @< Oldest -> '$set'(Tables, oldest, Id) ; true ).

'$lead'(Pass, Call, Modes, Tables, Id) :-
    '$set'(Tables, oldest, none), '$get'(Tables, changes, Changes),
    '$run_clauses'(Call, Modes, Tables, Id),
    '$get'(Tables, oldest, Oldest),
    (   Oldest @< Id -> true
    ;   ( Oldest == none ; '$get'(Tables, changes, Changes) ) -> '$complete_down_to'(Id, Tables)
    ;   Next is Pass + 1, '$set'(Tables, round, Id-Next), '$lead'(Next, Call, Modes, Tables, Id)
    ).

% A call that the last round did not reach may lack answers.
'$complete_down_to'(Id, Tables) :-
    '$get'(Tables, pending, Top), '$get'(Tables, below(Top), Below), '$set'(Tables, pending, Below),
    '$get'(Tables, round, Round),
    ( '$get'(Tables, status(Top), paused(Round)) -> Status = complete ; Status = abandoned ),
    '$set'(Tables, status(Top), Status),
    ( Top == Id -> true ; '$complete_down_to'(Id, Tables) ).

'$run_clauses'(Call, Modes, Tables, Id) :-
    '$set'(Tables, status(Id), running), '$set'(Tables, bypass, true),
    \+ ( call(Call), '$record_answer'(Modes, Call, Tables, Id), fail ),
    '$get'(Tables, round, Round), '$set'(Tables, status(Id), paused(Round)).

'$record_answer'(Modes, Answer, Tables, Id) :-
    '$without_aggregates'(Modes, Answer, Indexed), '$variant_key'(Tables, Indexed, Key),
    (   '$get'(Tables, place(Id, Key), Earlier)
    ->  Modes \== plain, '$get'(Tables, answer(Id, Earlier), found(Old)),
        Old =.. [Name|Olds], Answer =.. [Name|News], '$combined'(Modes, Olds, News, Bests), Best =.. [Name|Bests],
        Best \=@= Old, '$set'(Tables, answer(Id, Earlier), replaced)
    ;   Best = Answer
    ),
    '$increment'(Tables, size(Id), Place), '$increment'(Tables, changes, _),
    '$set'(Tables, place(Id, Key), Place), '$set'(Tables, answer(Id, Place), found(Best)).

'$without_aggregates'(plain, Goal, Goal).
'$without_aggregates'([Mode|Modes], Goal, Call) :-
    Goal =.. [Name|Arguments], '$indexed_only'([Mode|Modes], Arguments, Kept), Call =.. [Name|Kept].

'$indexed_only'([], [], []).
'$indexed_only'([Mode|Modes], [Argument|Arguments], [Kept|Rest]) :-
    ( Mode == index -> Kept = Argument ; true ), '$indexed_only'(Modes, Arguments, Rest).

'$combined'([], [], [], []).
'$combined'([Mode|Modes], [Old|Olds], [New|News], [Best|Bests]) :-
    (   Mode = lattice(Join) -> once(call(Join, Old, New, Best))
    ;   ( Mode == min, New @< Old ; Mode == max, New @> Old ) -> Best = New
    ;   Best = Old
    ),
    '$combined'(Modes, Olds, News, Bests).
