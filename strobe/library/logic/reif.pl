% Conditions that give their truth, true or false, as a last argument, and so need no cut: Neumerkel and Kral's if_/3.

if_(Condition, Then, Else) :-
    call(Condition, Truth),
    ( Truth == true -> call(Then) ; '$check'(boolean, Truth, if_/3), call(Else) ).

=(Left, Right, Truth) :-
    (   Left == Right -> Truth = true
    ;   Left \= Right -> Truth = false
    ;   Truth == true -> Left = Right
    ;   ( Truth = true, Left = Right ; Truth = false, dif(Left, Right) )
    ).

dif(Left, Right, Truth) :- =(Left, Right, Same), ( Same == true -> Truth = false ; Truth = true ).

','(First, Second, Truth) :- if_(First, call(Second, Truth), Truth = false).
;(First, Second, Truth) :- if_(First, Truth = true, call(Second, Truth)).

cond_t(Condition, Then, Truth) :- if_(Condition, ( Then, Truth = true ), Truth = false).

'$truth'(Test, Item, Truth) :- call(Test, Item, Truth), '$check'(boolean, Truth, if_/3).

tfilter(Test, Items, Kept) :- tpartition(Test, Items, Kept, _).

tpartition(_, [], [], []).
tpartition(Test, [Item|Items], In, Out) :-
    '$truth'(Test, Item, Truth),
    (   Truth == true -> In = [Item|Rest], tpartition(Test, Items, Rest, Out)
    ;   Out = [Item|Rest], tpartition(Test, Items, In, Rest)
    ).

memberd_t(Item, List, Truth) :- tmember_t(=(Item), List, Truth).

tmember(Test, [Item|Items]) :- '$truth'(Test, Item, Truth), ( Truth == true -> true ; tmember(Test, Items) ).

tmember_t(_, [], false).
tmember_t(Test, [Item|Items], Found) :-
    '$truth'(Test, Item, Truth), ( Truth == true -> Found = true ; tmember_t(Test, Items, Found) ).
