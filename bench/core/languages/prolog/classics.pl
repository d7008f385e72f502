% The classic Prolog benchmarks, for Strobe and SWI-Prolog alike. `answer(Name, Answer)` solves one once.

answer(reverse, First) :- upto(1, 30, List), naive_reverse(List, [First|_]).
answer(queens, Count) :- upto(1, 8, Rows), findall(Board, queens(Rows, [], Board), Boards), length(Boards, Count).
answer(zebra, Owner) :- findall(Who, zebra(Who), [Owner]).
answer(tak, Value) :- tak(18, 12, 6, Value).
answer(derivatives, Size) :-
    derive((x + 1) * ((x ^ 2 + 2) * (x ^ 3 + 3)), x, _),
    derive(x / x / x / x / x / x / x / x / x / x, x, _),
    derive(x * x * x * x * x * x * x * x * x * x, x, _),
    derive(log(log(log(log(log(log(log(log(log(log(x)))))))))), x, Derivative),
    functor(Derivative, _, Size).
answer(quicksort, Least) :-
    quicksort([61, 7, 88, 23, 45, 96, 12, 70, 34, 59, 3, 81, 27, 50, 99, 16, 66, 38, 74, 9, 92, 20, 55, 42, 84, 31, 63, 5,
               77, 48, 14, 90, 36, 68, 25, 53, 97, 18, 79, 40, 57, 11, 86, 29, 72, 46, 94, 22, 64, 33], [Least|_], []).
answer(crypt, Digits) :- findall(Found, crypt(Found), [Digits]).

repeated(Name, Times, Answer) :-
    (   between(2, Times, _), answer(Name, _), fail
    ;   answer(Name, Answer)
    ), !.

upto(High, High, [High]) :- !.
upto(Low, High, [Low|Rest]) :- Next is Low + 1, upto(Next, High, Rest).

naive_reverse([], []).
naive_reverse([First|Rest], Reversed) :- naive_reverse(Rest, Front), join(Front, [First], Reversed).

join([], List, List).
join([First|Rest], List, [First|Joined]) :- join(Rest, List, Joined).

queens([], Board, Board).
queens(Free, Placed, Board) :- pick(Row, Free, Others), safe(Placed, Row, 1), queens(Others, [Row|Placed], Board).

pick(Item, [Item|Rest], Rest).
pick(Item, [Other|Rest], [Other|Left]) :- pick(Item, Rest, Left).

safe([], _, _).
safe([Other|Rest], Row, Distance) :-
    Row =\= Other + Distance, Row =\= Other - Distance, Further is Distance + 1, safe(Rest, Row, Further).

% A house is house(Colour, Nation, Pet, Drink, Smoke).
zebra(Owner) :-
    Street = [_, _, _, _, _],
    on(house(red, english, _, _, _), Street),
    on(house(_, spanish, dog, _, _), Street),
    on(house(green, _, _, coffee, _), Street),
    on(house(_, ukrainian, _, tea, _), Street),
    left_of(house(ivory, _, _, _, _), house(green, _, _, _, _), Street),
    on(house(_, _, snails, _, old_gold), Street),
    on(house(yellow, _, _, _, kools), Street),
    Street = [house(_, norwegian, _, _, _), _, house(_, _, _, milk, _), _, _],
    beside(house(_, _, _, _, chesterfield), house(_, _, fox, _, _), Street),
    beside(house(_, _, _, _, kools), house(_, _, horse, _, _), Street),
    on(house(_, _, _, juice, lucky_strike), Street),
    on(house(_, japanese, _, _, parliament), Street),
    beside(house(_, norwegian, _, _, _), house(blue, _, _, _, _), Street),
    on(house(_, Owner, zebra, _, _), Street),
    on(house(_, _, _, water, _), Street).

on(House, [House|_]).
on(House, [_|Rest]) :- on(House, Rest).

left_of(Left, Right, [Left, Right|_]).
left_of(Left, Right, [_|Rest]) :- left_of(Left, Right, Rest).

beside(One, Other, Street) :- left_of(One, Other, Street).
beside(One, Other, Street) :- left_of(Other, One, Street).

tak(X, Y, Z, Value) :- X =< Y, Value = Z.
tak(X, Y, Z, Value) :-
    X > Y, X1 is X - 1, tak(X1, Y, Z, A), Y1 is Y - 1, tak(Y1, Z, X, B), Z1 is Z - 1, tak(Z1, X, Y, C), tak(A, B, C, Value).

derive(F + G, X, DF + DG) :- !, derive(F, X, DF), derive(G, X, DG).
derive(F - G, X, DF - DG) :- !, derive(F, X, DF), derive(G, X, DG).
derive(F * G, X, DF * G + F * DG) :- !, derive(F, X, DF), derive(G, X, DG).
derive(F / G, X, (DF * G - F * DG) / G ^ 2) :- !, derive(F, X, DF), derive(G, X, DG).
derive(F ^ N, X, DF * N * F ^ Lower) :- !, integer(N), Lower is N - 1, derive(F, X, DF).
derive(exp(F), X, exp(F) * DF) :- !, derive(F, X, DF).
derive(log(F), X, DF / F) :- !, derive(F, X, DF).
derive(X, X, 1) :- !.
derive(_, _, 0).

quicksort([], Sorted, Sorted).
quicksort([Pivot|Rest], Sorted, Tail) :-
    split(Rest, Pivot, Small, Large), quicksort(Large, Upper, Tail), quicksort(Small, Sorted, [Pivot|Upper]).

split([], _, [], []).
split([Item|Rest], Pivot, [Item|Small], Large) :- Item =< Pivot, !, split(Rest, Pivot, Small, Large).
split([Item|Rest], Pivot, Small, [Item|Large]) :- split(Rest, Pivot, Small, Large).

% Odd and even digits, lowest first: OEE times EE has the partial products EOEE and EOE, and the total OOEE.
crypt([A, B, C, D, E]) :-
    odd(A), even(B), even(C), even(E),
    scale([C, B, A], E, 0, [I, H, G, F]), leading_even(F), odd(G), even(H), even(I),
    leading_even(D),
    scale([C, B, A], D, 0, [L, K, J]), leading_even(J), odd(K), even(L),
    add([I, H, G, F], [0, L, K, J], 0, [P, O, N, M]), odd(M), odd(N), even(O), even(P).

scale([], _, 0, []) :- !.
scale([], _, Carry, [Carry]).
scale([Digit|Digits], By, Carry, [Low|Rest]) :-
    Product is Digit * By + Carry, Low is Product mod 10, High is Product // 10, scale(Digits, By, High, Rest).

add([], [], 0, []).
add([X|Xs], [Y|Ys], Carry, [Low|Rest]) :- Sum is X + Y + Carry, Low is Sum mod 10, High is Sum // 10, add(Xs, Ys, High, Rest).

odd(1). odd(3). odd(5). odd(7). odd(9).
even(0). even(2). even(4). even(6). even(8).
leading_even(2). leading_even(4). leading_even(6). leading_even(8).

% Facts whose arguments are each scattered, looked up in another order than they were added.
:- dynamic(link/2).

assert_links(Count, Count) :-
    (   between(1, Count, N), From is N * 7919 mod 15485863, To is N * 104729 mod 32452843, assertz(link(From, To)), fail
    ;   true
    ).

find_links(Argument, Count, Sum) :- find_links(Count, Count, Argument, 0, Sum).

find_links(0, _, _, Sum, Sum) :- !.
find_links(Left, Count, Argument, Before, Sum) :-
    N is Left * 7 mod Count + 1,
    (   Argument =:= 1 -> From is N * 7919 mod 15485863, link(From, Found)
    ;   To is N * 104729 mod 32452843, link(Found, To)
    ), !,
    After is Before + Found, Next is Left - 1, find_links(Next, Count, Argument, After, Sum).
