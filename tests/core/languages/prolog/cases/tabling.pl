:- table path/2, fib/2, even/1, odd/1, sum//1, risky/1, unreached/1.
:- table shortest(_, _, min), route(_, _, lattice(shorter/3)).
edge(a, b). edge(b, c). edge(c, a). edge(c, d).
path(X, Y) :- path(X, Z), edge(Z, Y).
path(X, Y) :- edge(X, Y).
fib(0, 0).
fib(1, 1).
fib(N, F) :- N > 1, A is N - 1, B is N - 2, fib(A, G), fib(B, H), F is G + H.
even(0).
even(N) :- odd(M), M < 6, N is M + 1.
odd(N) :- even(M), N is M + 1.
sum(S) --> sum(A), [+, B], { S is A + B }.
sum(N) --> [N].
risky(1) :- throw(oops).
risky(2) :- catch(risky(1), oops, true), catch((risky(1), fail), oops, true).
unreached(X) :- member(X, [a, d, e]), \+ path(a, X).
road(a, b, 5). road(a, c, 1). road(c, b, 1). road(b, a, 1).
shortest(X, Y, D) :- road(X, Y, D).
shortest(X, Y, D) :- shortest(X, Z, E), road(Z, Y, F), D is E + F.
shorter(A, B, C) :- length(A, M), length(B, N), ( M =< N -> C = A ; C = B ).
route(X, Y, [X, Y]) :- edge(X, Y).
route(X, Y, [X|R]) :- edge(X, Z), route(Z, Y, R).

findall(Y, path(a, Y), L), msort(L, S) ==> S = [a, b, c, d].
aggregate_all(count, path(_, _), N) ==> N = 12.
path(a, a) ==> true.
path(d, _) ==> false.
\+ path(d, _), assertz(edge(d, e)), path(d, X) ==> X = e.
fib(200, F) ==> F = 280571172992510140037611932413038677189525.
setof(N, even(N), E), setof(N, odd(N), O) ==> E-O = [0, 2, 4, 6]-[1, 3, 5, 7].
phrase(sum(S), [1, +, 2, +, 3]) ==> S = 6.
risky(1) ==> throws oops.
risky(2) ==> true.
unreached(X) ==> X = e.
setof(Y-D, shortest(a, Y, D), L) ==> L = [a-3, b-2, c-1].
shortest(a, b, 5) ==> false.
route(a, d, R) ==> R = [a, b, c, d].
retractall(path(_, _)), assertz((path(X, Y) :- path(Y, X))), assertz(path(1, 2)), path(2, Z) ==> Z = 1.
predicate_property(path(_, _), tabled), proof(path(a, d), T) ==> T = proof(path(a, d), []).

% Tables between calls
:- table counted/1, flaky/1.
counted(X) :- flag(runs, N, N + 1), member(X, [1, 2]).
flaky(1).
flaky(2) :- flag(tries, N, N + 1), ( N =:= 0 -> throw(oops) ; true ).
forall(between(1, 5, _), counted(_)), counted(2), flag(runs, N, N) ==> N = 2.
\+ \+ counted(_), abolish_all_tables, \+ \+ counted(_), flag(runs, N, N) ==> N = 2.
counted(X), counted(Y), flag(runs, N, N) ==> X-Y-N in [1-1-1, 1-2-1, 2-1-1, 2-2-1].
catch(flaky(_), oops, true), flaky(X) ==> X in [1, 2].
path(a, d), retract(edge(c, d)), \+ path(a, d) ==> true.
path(a, d), retract(edge(c, d)), assertz(edge(c, e)), \+ path(a, d) ==> true.
path(a, d), abolish(edge/2), forall(between(1, 4, N), assertz(edge(N, N))), \+ path(a, d) ==> true.

:- table first_found(+, -).
first_found(key, X) :- member(X, [b, a]).
first_found(key, X) ==> X in [b].
