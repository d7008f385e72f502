% CLP(FD): arithmetic constraints and their connectives, taken apart into the propagators of core/languages/prolog/constraints.
%
% Source is always the goal that the program posted, which a propagator keeps for the residual goals. A truth is 0, 1, or a
% variable that will be one of them.

% Programs also use these for plain arithmetic, which needs no propagator.
#=(Left, Right) :- '$fd_known'(Right, Y), ( var(Left) -> X = Left ; '$fd_known'(Left, X) ), !, X = Y.
#=(Left, Right) :- var(Right), '$fd_known'(Left, X), !, Right = X.
#=(Left, Right) :- '$fd_compare'(=, Left - Right, 1, #=(Left, Right)).
#=<(Left, Right) :- ( '$fd_known'(Left, Right, X, Y) -> X =< Y ; '$fd_compare'(=<, Left - Right, 1, #=<(Left, Right)) ).
#>=(Left, Right) :- ( '$fd_known'(Left, Right, X, Y) -> X >= Y ; '$fd_compare'(=<, Right - Left, 1, #>=(Left, Right)) ).
#<(Left, Right) :- ( '$fd_known'(Left, Right, X, Y) -> X < Y ; '$fd_compare'(=<, Left - Right + 1, 1, #<(Left, Right)) ).
#>(Left, Right) :- ( '$fd_known'(Left, Right, X, Y) -> X > Y ; '$fd_compare'(=<, Right - Left + 1, 1, #>(Left, Right)) ).

#\=(Left, Right) :- '$fd_known'(Left, Right, X, Y), !, X =\= Y.
% A magnitude that is not a constant rules out two values, which needs no variable for the magnitude.
#\=(Left, Right) :-
    Source = #\=(Left, Right),
    (   ( Magnitude-Other = Left-Right ; Magnitude-Other = Right-Left ), nonvar(Magnitude), Magnitude = abs(Inner), ground(Other)
    ->  '$fd_value'(Other, Constant, required, Source, _, _),
        (   Constant < 0 -> '$fd_value'(Inner, _, required, Source, _, _)
        ;   '$fd_compare'(\=, Inner - Constant, 1, Source), '$fd_compare'(\=, Inner + Constant, 1, Source)
        )
    ;   '$fd_compare'(\=, Left - Right, 1, Source)
    ).

#\(Formula) :- '$fd_holds'(#\(Formula)).
#/\(Left, Right) :- '$fd_holds'(#/\(Left, Right)).
#\(Left, Right) :- '$fd_holds'(#\(Left, Right)).
#==>(Left, Right) :- '$fd_holds'(#==>(Left, Right)).
#<==(Left, Right) :- '$fd_holds'(#<==(Left, Right)).
#<==>(Left, Right) :- '$fd_holds'(#<==>(Left, Right)).

% Alternatives for one variable are a domain, so that it can be labeled.
#\/(Left, Right) :-
    Formula = #\/(Left, Right),
    ( '$fd_as_range'(Formula, Variable, Range) -> in(Variable, Range) ; '$fd_holds'(Formula) ).

'$fd_as_range'(Formula, Variable, Range) :-
    nonvar(Formula),
    (   Formula = #\/(Left, Right)
    ->  '$fd_as_range'(Left, Variable, First), '$fd_as_range'(Right, Other, Second), Other == Variable, Range = First \/ Second
    ;   Formula = in(Variable, Range) -> var(Variable), ground(Range)
    ;   '$fd_relation'(Formula, _, _), Formula =.. [Relation, Left, Right],
        (   var(Left), integer(Right) -> Variable = Left, Plain =.. [Relation, Value, Right]
        ;   integer(Left), var(Right), Variable = Right, Plain =.. [Relation, Left, Value]
        ),
        '$fd_holds'(Plain), fd_dom(Value, Range)
    ).

sum(Variables, Relation, Expression) :-
    '$fd_integers'(Variables, sum/3),
    same_length(Variables, Ones), maplist(=(1), Ones),
    '$fd_weighted'(Ones, Variables, Relation, Expression, sum(Variables, Relation, Expression)).

scalar_product(Factors, Variables, Relation, Expression) :-
    '$check'(list(integer), Factors, scalar_product/4), '$fd_integers'(Variables, scalar_product/4),
    '$fd_weighted'(Factors, Variables, Relation, Expression, scalar_product(Factors, Variables, Relation, Expression)).

'$fd_weighted'(Factors, Variables, Relation, Expression, Source) :-
    '$fd_need_relation'(Relation, scalar_product_relation),
    '$fd_products'(Factors, Variables, 0, Sum), Formula =.. [Relation, Sum, Expression], '$fd_holds'(Formula, Source).

'$fd_products'([], [], Sum, Sum).
'$fd_products'([Factor|Factors], [Variable|Variables], Before, Sum) :-
    '$fd_products'(Factors, Variables, Before + Factor * Variable, Sum).

'$fd_need_relation'(Relation, Domain) :-
    (   var(Relation) -> instantiation_error(Relation)
    ;   atom(Relation), functor(Formula, Relation, 2), '$fd_relation'(Formula, _, _) -> true
    ;   domain_error(Domain, Relation)
    ).


% Formulas

'$fd_holds'(Formula) :- '$fd_reify'(Formula, 1, Formula).
'$fd_holds'(Formula, Source) :- '$fd_reify'(Formula, 1, Source).

'$fd_truth'(Formula, Truth, Source) :- '$fd_between'(Truth, 0, 1), '$fd_reify'(Formula, Truth, Source).

'$fd_reify'(Formula, Truth, Source) :-
    (   ( var(Formula) ; Formula == 0 ; Formula == 1 ) -> Formula = Truth
    ;   '$fd_relation'(Formula, Relation, Difference) -> '$fd_compare'(Relation, Difference, Truth, Source)
    ;   '$fd_connective'(Formula, Truth, Source, Goal) -> '$call'(Goal)
    ;   domain_error(clpfd_reifiable_expression, Formula)
    ).

'$fd_relation'(#=(Left, Right), =, Left - Right).
'$fd_relation'(#\=(Left, Right), \=, Left - Right).
'$fd_relation'(#=<(Left, Right), =<, Left - Right).
'$fd_relation'(#>=(Left, Right), =<, Right - Left).
'$fd_relation'(#<(Left, Right), =<, Left - Right + 1).
'$fd_relation'(#>(Left, Right), =<, Right - Left + 1).

'$fd_connective'(#(Variable), Truth, _, Variable = Truth).
'$fd_connective'(?(Variable), Truth, _, Variable = Truth).
'$fd_connective'(in(Variable, Range), Truth, Source, '$fd_within'(Variable, Range, Truth, Source)).
'$fd_connective'(in_set(Variable, Set), Truth, Source, '$fd_within'(Variable, Set, Truth, Source)).
'$fd_connective'(tuples_in(Tuples, Rows), Truth, Source, '$fd_tuples_truth'(Tuples, Rows, Truth, Source)).
'$fd_connective'(#\(Formula), Truth, Source, '$fd_link'(\=, Formula, 1, Truth, Source)).
'$fd_connective'(#\(Left, Right), Truth, Source, '$fd_link'(\=, Left, Right, Truth, Source)).
'$fd_connective'(#<==>(Left, Right), Truth, Source, '$fd_link'(=, Left, Right, Truth, Source)).
'$fd_connective'(#==>(Left, Right), Truth, Source, '$fd_link'(=<, Left, Right, Truth, Source)).
'$fd_connective'(#<==(Left, Right), Truth, Source, '$fd_link'(=<, Right, Left, Truth, Source)).
'$fd_connective'(#/\(Left, Right), Truth, Source, '$fd_junction'(#/\, [Left, Right], Truth, Source)).
'$fd_connective'(#\/(Left, Right), Truth, Source, '$fd_junction'(#\/, [Left, Right], Truth, Source)).

'$fd_within'(Variable, Range, Truth, Source) :-
    '$fd_range'(Range, Domain), '$fd_post'(within(Variable, Domain, Truth), domain, [Variable, Truth], Source).

'$fd_link'(Relation, Left, Right, Truth, Source) :-
    ( Relation-Truth == (=)-1 -> First = Second ; true ),
    '$fd_truth'(Right, Second, Source), '$fd_truth'(Left, First, Source),
    '$fd_linear'(Relation, Truth, [1, First, -1, Second], Source).

% A run of one connective is one count of the formulas that hold.
'$fd_junction'(Connective, Formulas, Truth, Source) :-
    ( Connective-Truth == (#/\)-1 -> Each = 1 ; true ),
    '$fd_operands'(Formulas, Connective, Each, Source, Terms, 0, Count),
    ( Connective == (#/\) -> Least = Count ; Least = 1 ),
    '$fd_linear'(=<, Truth, [1, Least|Terms], Source).

'$fd_operands'([], _, _, _, [], Count, Count).
'$fd_operands'([Formula|Formulas], Connective, Each, Source, Terms, Before, Count) :-
    (   nonvar(Formula), Formula =.. [Connective, Left, Right]
    ->  '$fd_operands'([Left, Right|Formulas], Connective, Each, Source, Terms, Before, Count)
    ;   ( var(Each) -> true ; Truth = Each ),
        '$fd_truth'(Formula, Truth, Source), Terms = [-1, Truth|Others], Next is Before + 1,
        '$fd_operands'(Formulas, Connective, Each, Source, Others, Next, Count)
    ).

% A comparison is false where an expression has no value, as at a division by 0.
'$fd_compare'(Relation, Difference, Truth, Source) :-
    '$fd_sum'(Difference, Terms, Parts),
    ( Truth == 1 -> Mode = required ; Mode = optional ),
    '$fd_parts'(Parts, Mode, Source, Conditions, []),
    (   Conditions == [] -> '$fd_linear'(Relation, Truth, Terms, Source)
    ;   '$fd_between'(Inner, 0, 1), '$fd_linear'(Relation, Inner, Terms, Source),
        '$fd_junction'(#/\, [Inner|Conditions], Truth, Source)
    ).


% Expressions. Where a value is `optional`, each condition for there to be one adds its truth to a list, and a harmless operand
% stands in when it is false.

% Gives the value of an expression of integers and the commonest functions, and fails for any other.
'$fd_known'(Expression, Value) :-
    ( integer(Expression) -> Value = Expression ; compound(Expression), '$fd_calculate'(Expression, Value) ).

'$fd_known'(Left, Right, X, Y) :-
    ( integer(Right) -> Y = Right ; compound(Right), '$fd_calculate'(Right, Y) ),
    ( integer(Left) -> X = Left ; compound(Left), '$fd_calculate'(Left, X) ).

'$fd_calculate'(Left + Right, Value) :- '$fd_known'(Left, Right, X, Y), Value is X + Y.
'$fd_calculate'(Left - Right, Value) :- '$fd_known'(Left, Right, X, Y), Value is X - Y.
'$fd_calculate'(Left * Right, Value) :- '$fd_known'(Left, Right, X, Y), Value is X * Y.
'$fd_calculate'(Left // Right, Value) :- '$fd_known'(Left, Right, X, Y), Y =\= 0, Value is X // Y.
'$fd_calculate'(Left div Right, Value) :- '$fd_known'(Left, Right, X, Y), Y =\= 0, Value is X div Y.
'$fd_calculate'(Left mod Right, Value) :- '$fd_known'(Left, Right, X, Y), Y =\= 0, Value is X mod Y.
'$fd_calculate'(Left rem Right, Value) :- '$fd_known'(Left, Right, X, Y), Y =\= 0, Value is X rem Y.
'$fd_calculate'(Left ^ Right, Value) :- '$fd_known'(Left, Right, X, Y), Y >= 0, Value is X ^ Y.
'$fd_calculate'(min(Left, Right), Value) :- '$fd_known'(Left, Right, X, Y), Value is min(X, Y).
'$fd_calculate'(max(Left, Right), Value) :- '$fd_known'(Left, Right, X, Y), Value is max(X, Y).
'$fd_calculate'(abs(Inner), Value) :- '$fd_known'(Inner, X), Value is abs(X).
'$fd_calculate'(-Inner, Value) :- '$fd_known'(Inner, X), Value is -X.

'$fd_value'(Expression, Value, Mode, Source, Conditions, Rest) :-
    (   ( var(Expression) ; integer(Expression) ) -> Value = Expression, Conditions = Rest
    ;   '$fd_sum'(Expression, Terms, Parts), '$fd_parts'(Parts, Mode, Source, Conditions, Rest),
        '$fd_linear'(=, 1, [-1, Value|Terms], Source)
    ).

'$fd_value'(Expression, Value, Source) :- '$fd_value'(Expression, Value, required, Source, _, _).

'$fd_parts'([], _, _, Conditions, Conditions).
'$fd_parts'([Value-Part|Parts], Mode, Source, Conditions, Rest) :-
    (   '$fd_function'(Part, Left, Right, Function) -> true
    ;   domain_error(clpfd_expression, Part)
    ),
    '$fd_value'(Left, X, Mode, Source, Conditions, AfterLeft),
    '$fd_value'(Right, Y, Mode, Source, AfterLeft, AfterRight),
    '$fd_defined'(Function, X, Y, Mode, Source, SafeX, SafeY, Truth),
    ( Truth == 1 -> Later = AfterRight ; AfterRight = [Truth|Later] ),
    '$fd_apply'(Function, SafeX, SafeY, Value, Source),
    '$fd_parts'(Parts, Mode, Source, Later, Rest).

'$fd_function'(X * Y, X, Y, times).
'$fd_function'(X ^ Y, X, Y, power).
'$fd_function'(X // Y, X, Y, division(1, quotient)).
'$fd_function'(X rem Y, X, Y, division(1, remainder)).
'$fd_function'(X div Y, X, Y, division(0, quotient)).
'$fd_function'(X mod Y, X, Y, division(0, remainder)).
'$fd_function'(X / Y, X, Y, exact_division).
'$fd_function'(X rdiv Y, X, Y, exact_division).
'$fd_function'(max(X, Y), X, Y, extreme(1)).
'$fd_function'(min(X, Y), X, Y, extreme(-1)).
'$fd_function'(sign(X), min(X, 1), -1, extreme(1)).
'$fd_function'(abs(X), X, 0, absolute).
'$fd_function'(\ X, -1 - X, 1, times).
'$fd_function'(X /\ Y, X, Y, bits(/\)).
'$fd_function'(X \/ Y, X, Y, bits(\/)).
'$fd_function'(X xor Y, X, Y, bits(xor)).
'$fd_function'(X << Y, X, Y, bits(<<)).
'$fd_function'(X >> Y, X, Y, bits(>>)).
'$fd_function'(msb(X), X, 1, of_bits(msb)).
'$fd_function'(lsb(X), X, 1, of_bits(lsb)).
'$fd_function'(popcount(X), X, 0, of_bits(popcount)).

% A function of_bits has the least operand that it takes for its second.
'$fd_defined'(Function, X, Y, Mode, Source, SafeX, SafeY, Truth) :-
    (   Function = division(_, _) -> '$fd_condition'(Mode, #\=(Y, 0), Truth, Source), Safe = X - (Y + 1 - Truth)
    ;   Function == exact_division -> '$fd_condition'(Mode, #=(X rem Y, 0), Truth, Source), Safe = X * Truth - (Y * Truth + 1 - Truth)
    ;   Function = of_bits(_) -> '$fd_condition'(Mode, #>=(X, Y), Truth, Source), Safe = max(X, Y) - Y
    ;   Function-Mode == power-optional
    ->  '$fd_condition'(Mode, #\/(#>=(Y, 0), in(X, -1 \/ 1)), Truth, Source), Safe = X - Y * Truth
    ;   Truth = 1
    ),
    (   Truth == 1 -> SafeX = X, SafeY = Y
    ;   Safe = Left - Right, '$fd_value'(Left, SafeX, Source), '$fd_value'(Right, SafeY, Source)
    ).

'$fd_condition'(Mode, Formula, Truth, Source) :- ( Mode == required -> Truth = 1 ; true ), '$fd_truth'(Formula, Truth, Source).

'$fd_apply'(times, X, Y, Z, Source) :-
    (   integer(X) -> '$fd_linear'(=, 1, [X, Y, -1, Z], Source)
    ;   integer(Y) -> '$fd_linear'(=, 1, [Y, X, -1, Z], Source)
    ;   X == Y -> '$fd_apply'(power, X, 2, Z, Source)
    ;   '$fd_post'(times(X, Y, Z), bounds, [X, Y, Z], Source)
    ).
'$fd_apply'(power, X, Y, Z, Source) :- '$fd_post'(power(X, Y, Z), bounds, [X, Y, Z], Source).
'$fd_apply'(absolute, X, _, Z, Source) :- '$fd_post'(absolute(X, Z), domain, [X, Z], Source).
'$fd_apply'(extreme(Sign), X, Y, Z, Source) :- '$fd_post'(extreme(Sign, X, Y, Z), bounds, [X, Y, Z], Source).
'$fd_apply'(exact_division, X, Y, Z, Source) :- '$fd_exclude'(Y, 0), '$fd_apply'(times, Y, Z, X, Source).
'$fd_apply'(division(Truncates, Wanted), X, Y, Z, Source) :-
    ( Wanted == quotient -> Z = Quotient ; Z = Remainder ),
    '$fd_exclude'(Y, 0),
    '$fd_post'(division(Truncates, X, Y, Quotient, Remainder), bounds, [X, Y, Quotient, Remainder], Source),
    '$fd_compare'(=, Quotient * Y + Remainder - X, 1, Source).
'$fd_apply'(bits(Name), X, Y, Z, Source) :-
    Function =.. [Name, X, Y], '$fd_post'(ground(X, Y, '$fd_evaluate'(Function, Z)), value, [X, Y, Z], Source).
'$fd_apply'(of_bits(Name), X, _, Z, Source) :-
    Function =.. [Name, X], '$fd_between'(Z, 0, sup), '$fd_post'(ground(X, 0, '$fd_evaluate'(Function, Z)), value, [X, Z], Source).

'$fd_evaluate'(Function, Value) :- Value is Function.


zcompare(Order, Left, Right) :-
    '$check_if_bound'(oneof([<, =, >]), Order, zcompare/3),
    Source = zcompare(Order, Left, Right),
    (   integer(Left), integer(Right) -> compare(Order, Left, Right)
    ;   '$fd_integers'([Left, Right], zcompare/3),
        (   nonvar(Order) -> '$fd_order'(Order, Left, Right, Formula), '$fd_holds'(Formula, Source)
        ;   '$fd_watch_orders'([<, =, >], Source), ( var(Order) -> freeze(Order, Source) ; true )
        )
    ).

'$fd_order'(<, Left, Right, #<(Left, Right)).
'$fd_order'(=, Left, Right, #=(Left, Right)).
'$fd_order'(>, Left, Right, #>(Left, Right)).

'$fd_watch_orders'([], _).
'$fd_watch_orders'([Each|Others], Source) :-
    Source = zcompare(Order, Left, Right), '$fd_order'(Each, Left, Right, Formula), '$fd_truth'(Formula, Truth, Source),
    '$fd_post'(ground(Truth, 0, '$fd_order_if'(Truth, Each, Order)), value, [Truth], Source), '$fd_watch_orders'(Others, Source).

'$fd_order_if'(0, _, _).
'$fd_order_if'(1, Order, Order).
