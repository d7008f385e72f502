% Attributed variables: what runs when one is bound, and their attributes as goals.

% The engine calls this with the goals that bindings have woken, and the goal that it was about to call.
'$run_woken'([], Then) :- '$call'(Then).
'$run_woken'([Goal|Goals], Then) :- '$call'(Goal), '$run_woken'(Goals, Then).

'$unified'([], _).
'$unified'([Module-Attribute|Attributes], Value) :-
    (   Module == '$delayed' -> '$retry'(Attribute)
    ;   call(Module:attr_unify_hook(Attribute, Value))
    ),
    '$unified'(Attributes, Value).

get_attrs(Variable, Attributes) :- '$attributes'(Variable, Pairs), Pairs \== [], '$attribute_chain'(Pairs, Attributes).

put_attrs(Variable, Attributes) :- '$attribute_chain'(Pairs, Attributes), !, del_attrs(Variable), '$put_attributes'(Pairs, Variable).

del_attrs(Variable) :- ( '$attributes'(Variable, [Module-_|_]) -> del_attr(Variable, Module), del_attrs(Variable) ; true ).

'$attribute_chain'([], []).
'$attribute_chain'([Module-Value|Pairs], att(Module, Value, Rest)) :- '$attribute_chain'(Pairs, Rest).

'$put_attributes'([], _).
'$put_attributes'([Module-Value|Pairs], Variable) :- put_attr(Variable, Module, Value), '$put_attributes'(Pairs, Variable).

% The term itself, or a copy if binding its variables could wake a goal.
'$without_attributes'(Term, Plain) :-
    term_variables(Term, Variables), ( '$any_attributed'(Variables) -> copy_term_nat(Term, Plain) ; Plain = Term ).

'$any_attributed'([Variable|Variables]) :- ( attvar(Variable) -> true ; '$any_attributed'(Variables) ).


% A hook may bind or take away attributes as it describes them, which the findall undoes.
copy_term(Term, Copy, Goals) :-
    (   term_attvars(Term, []) -> Goals = [], copy_term(Term, Copy)
    ;   '$findall'(Plain, ( '$residual_goals'(Term, Found), copy_term_nat(Term-Found, Plain) ), [Copy-Goals])
    ).

% The goals that would give a term's variables their attributes and constraints again.
'$residual_goals'(Term, Goals) :-
    term_attvars(Term, Variables),
    '$variables_goals'(Variables, All),
    list_to_set(All, Constraints),
    term_variables(Term-Constraints, Named),
    '$fd_domain_goals'(Named, Goals, Constraints).

'$variables_goals'([], []).
'$variables_goals'([Variable|Variables], Goals) :-
    ( fd_var(Variable) -> '$fd_sources'(Variable, Sources), '$fd_qualified'(Sources, Goals, Middle) ; Goals = Middle ),
    ( '$attributes'(Variable, Pairs) -> '$attributes_goals'(Pairs, Variable, Middle, Rest) ; Middle = Rest ),
    '$variables_goals'(Variables, Rest).

'$attributes_goals'([], _, Goals, Goals).
'$attributes_goals'([Module-Value|Pairs], Variable, Goals, Rest) :-
    (   Module == '$delayed' -> '$delayed_goals'(Value, Middle, Goals)
    ;   current_predicate(Module:attribute_goals/3), call(Module:attribute_goals(Variable, Goals, Middle)) -> true
    ;   Goals = [put_attr(Variable, Module, Value)|Middle]
    ),
    '$attributes_goals'(Pairs, Variable, Middle, Rest).
