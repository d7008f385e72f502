% CLP(FD): the search for values.

indomain(Variable) :- label([Variable]).

label(Variables) :- labeling([], Variables).

labeling(Options, Variables) :-
    '$check'(list(nonvar), Options, labeling/2), '$check'(list, Variables, labeling/2),
    '$fd_need_finite'(Variables),
    Search = search(Selection, Order, Branching),
    '$fd_options'(Options, Options, Search, Costs),
    ignore(Selection = 0), ignore(Order = up), ignore(Branching = step),
    '$fd_optimise'(Costs, Variables, Search).

% Takes away each value that propagation alone refutes, until there is none.
contracting(Variables) :-
    '$check'(list, Variables, contracting/1), '$fd_need_finite'(Variables),
    '$fd_contract'(Variables, Narrowed), ( Narrowed == true -> contracting(Variables) ; true ).

'$fd_contract'([], _).
'$fd_contract'([Variable|Variables], Narrowed) :-
    fd_dom(Variable, Before), '$findall'(Variable, indomain(Variable), Values), list_to_fdset(Values, After), in(Variable, After),
    ( Before == After -> true ; Narrowed = true ), '$fd_contract'(Variables, Narrowed).

'$fd_need_finite'([]).
'$fd_need_finite'([Variable|Variables]) :-
    '$fd_size'(Variable, Size),
    (   Size == sup
    ->  throw(error(instantiation_error, context(labeling/2, 'a variable has no finite domain: give it one with in/2')))
    ;   '$fd_need_finite'(Variables)
    ).

% Each cost is a variable to make as small as it can be.
'$fd_options'([], _, _, []).
'$fd_options'([Option|Options], All, Search, Costs) :-
    (   '$fd_option'(Option, Place, Value)
    ->  arg(Place, Search, Chosen), Costs = Others,
        (   var(Chosen) -> Chosen = Value
        ;   Chosen == Value -> '$raise'(domain_error(nonrepeating_labeling_options, All), labeling/2)
        ;   '$raise'(domain_error(consistent_labeling_options, All), labeling/2)
        )
    ;   ( Option = min(Expression) ; Option = max(Negated), Expression = -Negated )
    ->  '$fd_value'(Expression, Cost, #=(Cost, Expression)), Costs = [Cost|Others]
    ;   '$raise'(domain_error(labeling_option, Option), labeling/2)
    ),
    '$fd_options'(Options, All, Search, Others).

% The selections are numbered as '$fd_select' has them.
'$fd_option'(leftmost, 1, 0).
'$fd_option'(ff, 1, 1).
'$fd_option'(ffc, 1, 2).
'$fd_option'(min, 1, 3).
'$fd_option'(max, 1, 4).
'$fd_option'(up, 2, up).
'$fd_option'(down, 2, down).
'$fd_option'(step, 3, step).
'$fd_option'(enum, 3, enum).
'$fd_option'(bisect, 3, bisect).

% Branch and bound finds the least cost. The solutions with that cost come first, and then those with the next.
'$fd_optimise'([], Variables, Search) :- '$fd_search'(Variables, Search, none).
'$fd_optimise'([Cost|Costs], Variables, Search) :-
    '$box'(sup, Limit),
    \+ ( '$fd_search'(Variables, Search, Cost-Limit), '$fd_improve'(Cost, Limit), fail ),
    '$box_value'(Limit, Below), integer(Below), Least is Below + 1,
    (   Cost = Least, '$fd_optimise'(Costs, Variables, Search)
    ;   Next is Least + 1, '$fd_between'(Cost, Next, sup), '$fd_optimise'([Cost|Costs], Variables, Search)
    ).

'$fd_improve'(Cost, Limit) :-
    (   integer(Cost) -> Below is Cost - 1, '$box_set'(Limit, Below)
    ;   throw(error(instantiation_error, context(labeling/2, 'the variables that are labeled do not decide what is optimised')))
    ).

'$fd_search'(Variables, Search, Bound) :-
    ( Bound == none -> true ; Bound = Cost-Limit, '$box_value'(Limit, Most), '$fd_between'(Cost, inf, Most) ),
    Search = search(Selection, Order, Branching),
    (   '$fd_select'(Selection, Variables, Variable, Open)
    ->  '$fd_branch'(Branching, Order, Variable), '$fd_search'(Open, Search, Bound)
    ;   true
    ).

'$fd_branch'(step, Order, Variable) :-
    '$fd_end'(Order, Variable, Value), ( Variable = Value ; '$fd_exclude'(Variable, Value) ).
'$fd_branch'(enum, Order, Variable) :-
    '$fd_end'(Order, Variable, Value), ( Variable = Value ; '$fd_exclude'(Variable, Value), '$fd_branch'(enum, Order, Variable) ).
'$fd_branch'(bisect, Order, Variable) :-
    '$fd_bounds'(Variable, Low, High), Middle is min((Low + High) // 2, High - 1), Above is Middle + 1,
    (   Order == up -> ( '$fd_between'(Variable, Low, Middle) ; '$fd_between'(Variable, Above, High) )
    ;   ( '$fd_between'(Variable, Above, High) ; '$fd_between'(Variable, Low, Middle) )
    ).

'$fd_end'(up, Variable, Low) :- '$fd_bounds'(Variable, Low, _).
'$fd_end'(down, Variable, High) :- '$fd_bounds'(Variable, _, High).
