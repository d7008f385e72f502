% All predicates share one name space. Where modules keep two of one name apart, the private one is renamed: see renaming.pl.
%
% The query's value `module` is Name-Exports while a module or a unit of tests loads. The settings are:
%
%   private(Name, Arity)         the module that defined the predicate and does not export it
%   module(Module)               the module whose names it sees besides its own, which for most is `user`
%   defines(Module, Name, Arity) true if the module's text has clauses of it
%   renamed(Module, Name, Arity) the new name; renames(Module) is true if there are any

'$begin_module'(Module, Exports) :-
    must_be(atom, Module), must_be(list(nonvar), Exports),
    \+ ( member(op(Priority, Kind, Names), Exports), \+ op(Priority, Kind, Names) ),
    '$findall'(Name/Arity, ( member(Export, Exports), Export \= op(_, _, _), '$indicated'(Export, Name, Arity, module/2) ), Public),
    '$enter_module'(Module, Public, user).

'$enter_module'(Module, Public, Parent) :-
    '$set'(has_modules, true), '$set'(module(Module), Parent), '$set_query_value'(module, Module-Public).

'$this_module'(Module) :- ( '$query_value'(module, Found-_) -> Module = Found ; Module = user ).

'$leave_module' :- ( '$query_value'(module, _-_) -> '$set_query_value'(module, none) ; true ).

'$visit_module'(Module) :- ( atom(Module) -> '$set_query_value'(module, Module-_) ; true ).

'$add_clause'(Clause) :-
    (   \+ '$get'(has_modules, true) -> '$add'(Clause)
    ;   '$this_module'(Module), '$get'(unit_of(Module), Unit), '$add_test'(Clause, Unit) -> true
    ;   '$claim_clause'(Clause), '$add_here'(Clause)
    ).

'$add_here'(Clause) :- '$this_module'(Module), ( '$renames'(Module) -> '$add_renamed'(Clause, Module) ; '$add'(Clause) ).

'$call_here'(Goal) :- '$this_module'(Module), Module:Goal.

'$in_this_module'(Goal, Own) :- '$this_module'(Module), ( Module == user -> Own = Goal ; Own = Module:Goal ).

'$renames'(Module) :-
    atom(Module), ( '$get'(renames(Module), true) -> true ; '$get'(module(Module), Parent), '$get'(renames(Parent), true) ).

Module:Goal :- ( '$renames'(Module) -> '$call_renamed'(Module, Goal, []) ; call(Goal) ).
':'(Module, Goal, A) :- '$call_in'(Module, Goal, [A]).
':'(Module, Goal, A, B) :- '$call_in'(Module, Goal, [A, B]).
':'(Module, Goal, A, B, C) :- '$call_in'(Module, Goal, [A, B, C]).
':'(Module, Goal, A, B, C, D) :- '$call_in'(Module, Goal, [A, B, C, D]).
':'(Module, Goal, A, B, C, D, E) :- '$call_in'(Module, Goal, [A, B, C, D, E]).
':'(Module, Goal, A, B, C, D, E, F) :- '$call_in'(Module, Goal, [A, B, C, D, E, F]).
':'(Module, Goal, A, B, C, D, E, F, G) :- '$call_in'(Module, Goal, [A, B, C, D, E, F, G]).

'$call_in'(Module, Closure, Extra) :-
    ( '$renames'(Module) -> '$call_renamed'(Module, Closure, Extra) ; Goal =.. [call, Closure|Extra], call(Goal) ).

'$declare_meta'(Heads) :-
    '$listed'(Heads, Items, []),
    \+ ( member(Item, Items), '$unqualified'(Item, Head), must_be(callable, Head), functor(Head, Name, Arity),
         \+ '$set'(meta(Name, Arity), Head) ).

% A head that names its module, such as user:portray(X), means to reach across.
'$claim_clause'(Clause) :-
    (   '$get'(has_modules, true), ( Clause = (Head :- _) -> true ; Head = Clause ), '$unqualified'(Head, Plain),
        callable(Plain)
    ->  functor(Plain, Name, Arity),
        ( Head = _:_ -> '$this_module'(Module), '$set'(defines(Module, Name, Arity), true) ; '$claim'(Name, Arity) )
    ;   true
    ).

'$claim_all'(Predicates, Caller) :-
    '$listed'(Predicates, Items, []),
    \+ ( member(Item, Items), Item \= _:_, '$indicated'(Item, Name, Arity, Caller), \+ '$claim'(Name, Arity) ).

'$claim'(Name, Arity) :-
    ( '$query_value'(module, Module-Public) -> true ; Module = user ),
    (   ( '$get'(private(Name, Arity), Module) ; '$get'(renamed(Module, Name, Arity), _) ) -> true
    ;   ( Module == user ; memberchk(Name/Arity, Public) ; '$get'(multifile(Name, Arity), true) )
    ->  ( '$get'(private(Name, Arity), Owner) -> '$make_way'(Owner, Name, Arity) ; true )
    ;   '$is_taken'(Module, Name, Arity) -> '$rename'(Module, Name, Arity)
    ;   '$set'(private(Name, Arity), Module)
    ),
    ( Module == user -> true ; '$set'(defines(Module, Name, Arity), true) ).

% The module that is consulted itself may replace a predicate of the library, for the queries that follow too.
'$is_taken'(Module, Name, Arity) :-
    (   '$predicate'(Name, Arity, _, _) -> true
    ;   ( '$query_value'(source, _) ; '$get'(unit_of(Module), _) ) -> '$library'(Name, Arity, false)
    ).

'$share_all'(Predicates) :-
    '$listed'(Predicates, Items, []),
    \+ ( member(Item, Items), '$indicated'(Item, Name, Arity, (multifile)/1),
         '$unset'(private(Name, Arity)), \+ '$set'(multifile(Name, Arity), true) ).

'$clash'(Indicator, Module) :-
    format(atom(Remark), "module ~q keeps it private, and an earlier release loaded it, so rename one of the two", [Module]),
    throw(error(permission_error(merge, procedure, Indicator), context(_, Remark))).
