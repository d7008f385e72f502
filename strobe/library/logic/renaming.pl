% A private predicate whose name is wanted elsewhere becomes 'module:name', and its module's clauses are rewritten to call
% that. What they will only know when they run becomes Module:Goal. modules.pl lists the settings.

'$make_way'(Owner, Name, Arity) :- ( '$get'(module(Owner), _) -> '$rename'(Owner, Name, Arity) ; '$clash'(Name/Arity, Owner) ).

'$rename'(Module, Name, Arity) :-
    atomic_list_concat([Module, :, Name], New),
    '$set'(renamed(Module, Name, Arity), New), '$set'(renames(Module), true), '$set'(defines(Module, New, Arity), true),
    ( '$get'(private(Name, Arity), Module) -> '$move_predicate'(Name, Arity, New) ; true ),
    '$predicates'(All),
    \+ ( '$sees'(Viewer, Module), member(Other/Count, All), '$get'(defines(Viewer, Other, Count), true),
         \+ '$get'(renamed(Viewer, Other, Count), _), \+ '$rewrite_predicate'(Viewer, Other, Count) ).

'$sees'(Module, Module).
'$sees'(Inner, Module) :-
    '$get'(units, Units), member(Unit, Units), '$get'(unit(Unit), unit(Inner, _)), '$get'(module(Inner), Module).

'$move_predicate'(Name, Arity, New) :-
    '$clauses_of'(Name, Arity, Clauses),
    ( '$predicate'(Name, Arity, Flags, _) -> Dynamic is Flags /\ 1, '$declare'(New, Arity, Dynamic) ; true ),
    ( '$get'(tabled(Name, Arity), Modes) -> '$set'(tabled(New, Arity), Modes), '$keep_tabled'(New, Arity) ; true ),
    abolish(Name/Arity),
    \+ ( member((Head :- Body), Clauses), Head =.. [_|Arguments], Moved =.. [New|Arguments], \+ '$add'((Moved :- Body)) ).

'$clauses_of'(Name, Arity, Clauses) :-
    functor(Head, Name, Arity), '$findall'((Head :- Body), ( clause(Head, Body), \+ '$is_table_entry'(Body) ), Clauses).

'$rewrite_predicate'(Module, Name, Arity) :-
    '$clauses_of'(Name, Arity, Clauses),
    '$findall'((Head :- New), ( member((Head :- Body), Clauses), '$renamed_body'(Module, Head, Body, New) ), Rewritten),
    (   Rewritten =@= Clauses -> true
    ;   functor(Any, Name, Arity), retractall(Any), \+ ( member(Clause, Rewritten), \+ '$add'(Clause) )
    ).

'$add_renamed'(Clause, Module) :-
    ( Clause = (Head :- Body) -> true ; Head = Clause, Body = true ),
    '$renamed_head'(Module, Head, Own), '$renamed_body'(Module, Head, Body, New), '$add'((Own :- New)).

% The goals that a declared meta-predicate is given belong to its caller's module.
'$renamed_body'(Module, Head, Body, New) :-
    (   callable(Head), functor(Head, Name, Arity), '$get'(meta(Name, Arity), Specification)
    ->  Head =.. [_|Arguments], Specification =.. [_|Kinds], '$received_goals'(Kinds, Arguments, Received)
    ;   Received = []
    ),
    '$renamed_argument'(Module-Received, 0, Body, New).

'$received_goals'([], [], []).
'$received_goals'([Kind|Kinds], [Argument|Arguments], Received) :-
    ( ( integer(Kind) ; memberchk(Kind, [^, //, :]) ) -> Received = [Argument|Rest] ; Received = Rest ),
    '$received_goals'(Kinds, Arguments, Rest).

'$name_in'(Module, Name, Arity, Own) :-
    (   '$get'(renamed(Module, Name, Arity), New) -> Own = New
    ;   \+ '$get'(private(Name, Arity), Module), '$get'(module(Module), Parent), '$get'(renamed(Parent, Name, Arity), New)
    ->  Own = New
    ;   Own = Name
    ).

'$renamed_head'(Module, Head, Own) :-
    (   \+ callable(Head) -> Own = Head
    ;   Head = Other:Inner -> ( atom(Other) -> '$renamed_head'(Other, Inner, Own) ; Own = Head )
    ;   Head =.. [Name|Arguments], length(Arguments, Arity), '$name_in'(Module, Name, Arity, New), Own =.. [New|Arguments]
    ).

% Rewriting an argument again changes nothing but what has been renamed since.
'$renamed_argument'(Context, Kind, Term, New) :-
    Context = Module-Received,
    (   var(Term), member(Given, Received), Given == Term -> New = Term
    ;   Kind == (:) -> '$renamed_clause'(Module, Term, New)
    ;   ( subsumes_term(_:_, Term) ; Kind == (//), subsumes_term(call(_:phrase(_)), Term) ) -> New = Term
    ;   Kind == (//) -> New = call(Module:phrase(Term))
    ;   ( Kind > 0 ; var(Term) ) -> New = Module:Term
    ;   '$renamed_goal'(Context, Term, New)
    ).

'$renamed_goal'(Context, Goal, New) :-
    Context = Module-_, '$renamed_head'(Module, Goal, Own),
    (   compound(Goal), Own =.. [>>, Parameters, Body|Extra]
    ->  '$renamed_argument'(Context, 1, Body, Closure), New =.. [>>, Parameters, Closure|Extra]
    ;   (   '$meta_specification'(Own, Specification) -> true
        ;   Own \== Goal, functor(Goal, Name, Arity), '$get'(meta(Name, Arity), Specification)
        )
    ->  (   arg(1, Specification, :), arg(1, Own, Clause), '$is_unfinished'(Clause) -> New = Module:Goal
        ;   '$map_meta_arguments'('$renamed_argument'(Context), Own, Specification, New)
        )
    ;   New = Own
    ).

'$is_unfinished'(Clause) :- ( var(Clause) -> true ; ( Clause = (Head :- _) ; Clause = Head/_ ), var(Head) ).

'$renamed_clause'(Module, Term, New) :-
    (   \+ callable(Term) -> New = Term
    ;   Term = Other:Inner, atom(Other) -> '$renamed_clause'(Other, Inner, Own), New = Other:Own
    ;   Term = (Head :- Body)
    ->  '$renamed_head'(Module, Head, Own), ( var(Body) -> Goal = Body ; '$renamed_body'(Module, Head, Body, Goal) ),
        New = (Own :- Goal)
    ;   Term =.. [Joint, First, Second], memberchk(Joint, [',', '.'])
    ->  '$renamed_clause'(Module, First, A), '$renamed_clause'(Module, Second, B), New =.. [Joint, A, B]
    ;   Term = Name/Arity, atom(Name), integer(Arity) -> '$name_in'(Module, Name, Arity, Own), New = Own/Arity
    ;   Term = Name//Shown, integer(Shown) -> Arity is Shown + 2, '$renamed_clause'(Module, Name/Arity, New)
    ;   '$renamed_head'(Module, Term, New)
    ).

'$call_renamed'(Module, Closure, Extra) :- '$goal_in'(Module, Closure, Extra, Goal), call(Goal).

% What a closure with more arguments means in a module, as a goal of the shared name space.
'$goal_in'(Module, Closure, Extra, Own) :-
    (   ( \+ callable(Closure) ; \+ '$renames'(Module) ) -> ( Extra == [] -> Own = Closure ; Own =.. [call, Closure|Extra] )
    ;   Closure = Other:Inner -> '$goal_in'(Other, Inner, Extra, Own)
    ;   Closure =.. Parts, append(Parts, Extra, AllParts), Written =.. AllParts,
        ( Written = phrase(Body, Input, Rest) -> '$phrase_goal'(Body, Input, Rest, Goal) ; Goal = Written ),
        '$renamed_goal'(Module-[], Goal, New), ( New == Module:Goal -> Own = Goal ; Own = New )
    ).
