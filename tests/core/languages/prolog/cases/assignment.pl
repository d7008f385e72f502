counter(count(0)).
nested([cell(0), cell(0)]).
built(C) :- C = count(0).
in_head(C, count(0)) :- nonvar(C).
bump(C) :- arg(1, C, N), M is N + 1, nb_setarg(1, C, M).
solutions(Goal, N) :- C = count(0), ( Goal, bump(C), fail ; C = count(N) ).

T = f(a, b), setarg(2, T, c) ==> T = f(a, c).
T = f(a), ( setarg(1, T, b), setarg(1, T, c), fail ; true ) ==> T = f(a).
T = f(0), member(X, [1, 2]), arg(1, T, Old), setarg(1, T, X) ==> Old-T in [0-f(1), 0-f(2)].
T = f(0), setarg(1, T, 1), ( setarg(1, T, 2), fail ; true ) ==> T = f(1).
T = f(a), T = f(Old), setarg(1, T, b) ==> Old = a.
T = f(a), U = g(T, T), setarg(1, T, b) ==> U = g(f(b), f(b)).
L = [a, b], setarg(2, L, [c]) ==> L = [a, c].
T = f(a), setarg(1, T, X), X = 1 ==> T = f(1).
T = f(a), ( nb_setarg(1, T, g(X)), X = 1, fail ; true ) ==> T = f(g(_)).
T = f(a), ( nb_setarg(1, T, g(_)), arg(1, T, g(1)), fail ; true ) ==> T = f(g(_)).
T = f(a), U = g(b), nb_linkarg(1, T, U), arg(1, T, V), same_term(U, V), \+ same_term(U, g(b)) ==> true.
setarg(2, f(a), b) ==> false.
setarg(1, a, b) ==> error type_error(compound, a).
setarg(_, f(a), b) ==> error instantiation_error.

% The program's own terms never change.
counter(A), counter(B), bump(A), counter(C) ==> [A, B, C] = [count(1), count(0), count(0)].
nested([A, B]), bump(A), nested(Again) ==> [A, B|Again] = [cell(1), cell(0), cell(0), cell(0)].
built(A), bump(A), built(B) ==> A-B = count(1)-count(0).
in_head(a, A), bump(A), in_head(a, B) ==> A-B = count(1)-count(0).
clause(counter(A), true), bump(A), counter(B) ==> B = count(0).
solutions(member(_, [a, b, c]), N), solutions(true, M) ==> N-M = 3-1.
C = count(0), assertz(kept(C)), bump(C), kept(K) ==> K = count(0).

C = count(0), G = (bump(C), bump(C)), G, G ==> C = count(4).
C = count(0), maplist([_]>>bump(C), [a, b]) ==> C = count(2).
C = count(0), duplicate_term(C, D), bump(D) ==> C = count(0).
C = count(0), copy_term(f(_, C), f(_, D)), bump(D) ==> C = count(1).
functor(A, array, 2), nb_setval(a, A), nb_getval(a, B), nb_setarg(1, B, x), nb_getval(a, C) ==> C = array(x, _).
( nb_setval(k, f(a)), nb_getval(k, T), setarg(1, T, b), fail ; nb_getval(k, X) ) ==> X = f(a).
T = f(a), ( nb_setarg(1, T, g(a)), arg(1, T, U), setarg(1, U, b), fail ; true ) ==> T = f(g(a)).
T = f(a), ( functor(U, g, 1), nb_setarg(1, U, a), nb_linkarg(1, T, U), setarg(1, U, b), fail ; true ) ==> T = f(g(a)).
T = f(0), ( ( setarg(1, T, 1) -> true ), ( setarg(1, T, 2) -> true ), fail ; true ) ==> T = f(0).
T = f(0), setarg(1, T, 1), ( ( setarg(1, T, 2) -> true ), fail ; true ) ==> T = f(1).
