:- use_module(library(clpfd)).
factorial(0, 1).
factorial(N, F) :- N #> 0, M #= N - 1, F #= N * G, factorial(M, G).
residuals(Term, Copy-Goals) :- copy_term(Term, Copy, Qualified), maplist(arg(2), Qualified, Goals).
stairs(Vs, N) :- automaton(Vs, _, Vs, [source(low), sink(low), sink(high)],
    [arc(low, 0, low), arc(low, 1, high, [C + 1]), arc(high, 1, high), arc(high, 0, low)], [C], [0], [N]).

X #= 1 + 2 ==> X = 3.
3 #= X + 2 ==> X = 1.
X #= Y, X == Y, fd_var(X) ==> true.
X #= 2 ^ 100 + 1 ==> X = 1267650600228229401496703205377.
X * 1267650600228229401496703205377 #= 2535301200456458802993406410754 ==> X = 2.
once(factorial(25, F)) ==> F = 15511210043330985984000000.
factorial(N, 15511210043330985984000000) ==> N in [25].
factorial(_, 3) ==> false.
2 * _ #= 2 * _ + 1 ==> false.
X #\= Y, X = Y ==> false.
X #< Y, X = Y ==> false.
X + Y #= 10, X = Y ==> X = 5.
X #> Y, Y #> X, X #> 0, fd_sup(X, Sup) ==> Sup = sup.
X #> X * X, X #> 1, fd_var(X) ==> true.
X #> 1, X = a ==> error type_error(integer, a).
X #> 1, X = 2.0 ==> error type_error(integer, 2.0).
X #< Y, f(X, Y) = f(1, a) ==> error type_error(integer, a).
_ #= a ==> error domain_error(clpfd_expression, a).
_ #= 1.0 + 1 ==> error domain_error(clpfd_expression, 1.0).
X #= #(Y) + ?(Y), Y = 2 ==> X = 4.
_ #= 1 // 0 ==> false.
_ #= 2 ^ -1 ==> false.
X #= 6 / 2 ==> X = 3.
_ #= 7 rdiv 2 ==> false.
X #= (Y /\ 6) + popcount(Y) + msb(Y) + (1 << Y), Y = 5 ==> X = 40.
X #> 3, X \= 1, \+ X \= 5 ==> true.
freeze(X, Y = woken), X #> 1, X #< 3 ==> Y = woken.
X in 1..3, dif(X, 2), label([X]) ==> X in [1, 3].

X in 1..3 \/ 7 \/ 4 \/ 10..sup, fd_dom(X, D) ==> D = 1..4 \/ 7 \/ 10..sup.
X in 5..9 \/ inf..0, X #\= 7, fd_dom(X, D), fd_inf(X, I), fd_sup(X, S), fd_size(X, N) ==> [D, I, S, N] = [inf..0 \/ 5..6 \/ 8..9, inf, 9, sup].
fd_dom(3, D), fd_dom(_, E) ==> D-E = (3..3)-(inf..sup).
X in 1..5, Y in 4..9, X = Y, fd_dom(X, D) ==> D = 4..5.
X in 1..3 \/ 7, Y #= X + 2, fd_dom(Y, D) ==> D = 3..5 \/ 9.
X * X #= 144, fd_dom(X, D) ==> D = -12 \/ 12.
X * Y #= 12, X #> 0, fd_dom(Y, D) ==> D = 1..12.
2 ^ X #= 1024, Y ^ 3 #= -27 ==> X-Y = 10- -3.
X in 1..9, abs(X - 5) #> 2, fd_dom(X, D) ==> D = 1..2 \/ 8..9.
X in 1..9, abs(X - 5) #\= 1 + 1, fd_dom(X, D) ==> D = 1..2 \/ 4..6 \/ 8..9.
X in 0..10, X // 3 #= 1, fd_dom(X, D) ==> D = 3..5.
X in 0..10, X mod 3 #= 1, fd_dom(X, D) ==> D = 1..10.
X #= max(3, _), fd_dom(X, D) ==> D = 3..sup.
list_to_fdset([5, 1, 2], S), X in_set S, fd_set(X, T), fdset_to_list(T, L) ==> L = [1, 2, 5].
_ in 3..1 ==> false.
_ in a ==> error domain_error(clpfd_domain, a).
_ in 1.._ ==> error instantiation_error.
[a] ins 1..2 ==> error type_error(integer, a).

B #<==> X #= X ==> B = 1.
X in 1..3, Y in 4..6, B #<==> X #= Y, C #<==> X #< Y ==> B-C = 0-1.
B #<==> X in 1..3, X #> 5 ==> B = 0.
X #= 1 #\/ X #= 5, X #> 1 ==> X = 5.
B #<==> _ // Y #= 1, Y = 0 ==> B = 0.
#\ X in inf..0, fd_dom(X, D) ==> D = 1..sup.
2 #\/ _ ==> error domain_error(clpfd_reifiable_expression, 2).
zcompare(O, 1, X), X in 2..4 ==> O = (<).
zcompare(O, X, 3), O = (>), fd_inf(X, I) ==> I = 4.

[X, Y] ins 1..2, Z in 1..3, all_different([X, Y, Z]), var(Z), all_distinct([X, Y, Z]) ==> Z = 3.
[X, Y] ins 1..2, all_distinct([X, Y, Z]), fd_dom(Z, D) ==> D = inf..0 \/ 3..sup.
length(Vs, 4), Vs ins 1..3, all_distinct(Vs) ==> false.
all_different([a]) ==> error type_error(integer, a).
all_different(_) ==> error instantiation_error.
sum([X, Y], #=, 4), scalar_product([2, -1], [X, Y], #=, 2), X in 0..9, label([X]) ==> X-Y in [2-2].
sum([_], foo, _) ==> error domain_error(scalar_product_relation, foo).
element(I, [10, 20, 30], V), V #> 10, fd_dom(I, D), fd_dom(V, E) ==> D-E = (2..3)-(20 \/ 30).
tuples_in([[X, Y]], [[1, 2], [1, 5], [4, 0]]), X #< 4, fd_dom(Y, D) ==> X-D = 1-(2 \/ 5).
tuples_in([[_]], [[a]]) ==> error type_error(integer, a).
[X, Y] ins 1..2, global_cardinality([X, Y, Z], [1-1, 2-1, 3-1]) ==> Z = 3.
Vs = [A, B, C, D], global_cardinality(Vs, [0-A, 1-B, 2-C, 3-D]), label(Vs) ==> Vs in [[1, 2, 1, 0], [2, 0, 2, 0]].
global_cardinality([X, Y], [2-1, 1-1], [cost(C, [[1, 5], [7, 2]])]), labeling([min(C)], [X, Y]) ==> [X, Y, C] in [[2, 1, 3], [1, 2, 12]].
global_cardinality([_], [1-1, 1-0]) ==> error domain_error(gcc_unique_key_pairs, [1-1, 1-0]).
length(Vs, 3), circuit(Vs), label(Vs) ==> Vs in [[2, 3, 1], [3, 1, 2]].
length(Vs, 3), Vs ins 1..3, chain(Vs, #>) ==> Vs = [3, 2, 1].
serialized([2, S], [3, 2]), S in 0..9, fd_dom(S, D) ==> D = 0 \/ 5..9.
length(Vs, 3), stairs(Vs, 2), label(Vs) ==> Vs in [[1, 0, 1]].
transpose([[1, 2], [3, 4], [5, 6]], T) ==> T = [[1, 3, 5], [2, 4, 6]].
transpose([[1], []], _) ==> false.
transpose([_, [1]], _) ==> error instantiation_error.
transpose([a], _) ==> error type_error(list, a).

X in 1..3, Y in 1..2, labeling([ff, down], [X, Y]) ==> X-Y in [3-2, 2-2, 1-2, 3-1, 2-1, 1-1].
[X, Y] ins 1..2, labeling([max(X + Y), min(Y)], [X, Y]) ==> X-Y in [2-2, 2-1, 1-2, 1-1].
X in -2..1, labeling([bisect, down], [X]) ==> X in [1, 0, -1, -2].
label([_]) ==> error instantiation_error.
label([a]) ==> error type_error(integer, a).
X in 1..2, labeling([min(_)], [X]) ==> error instantiation_error.
labeling([foo], []) ==> error domain_error(labeling_option, foo).
labeling([ff, ff], []) ==> error domain_error(nonrepeating_labeling_options, [ff, ff]).
labeling([ff, min], []) ==> error domain_error(consistent_labeling_options, [ff, min]).

X #> 3, residuals(X, R) ==> R = V-[V in 4..sup].
[X, Y] ins 1..5, X * Y #> X + 4, residuals(X-Y, R) ==> R = (A-B)-[A in 2..5, B in 2..5, A * B #> A + 4].
X #< Y, X = 1, residuals(Y, R) ==> R = V-[V in 2..sup].
[X, Y] ins 1..3, X #< Y, copy_term(X-Y, A-B), B = 2, var(X) ==> A = 1.
findall(X-Y, ( X #= Y + 1, member(Y, [_]) ), [A-B]), B = 1 ==> A = 2.
constrain(p, X-Y, [X, Y] ins 1..3), constrain(p, A-B, A #< B), \+ constrain(p, C-_, C #> 2), constrained(p, P-Q), label([P, Q]) ==> P-Q in [1-2, 1-3, 2-3].
constrain(p, _, true), unconstrain(p), constrained(p, _) ==> error existence_error(problem, p).

X #= 1 #\/ 5 #= X #\/ X in 7..8, indomain(X) ==> X in [1, 5, 7, 8].
X #< 3 #\/ X #>= 6, fd_dom(X, D) ==> D = inf..2 \/ 6..sup.
X #= 1 #\/ Y #= 5, X = 2 ==> Y = 5.
zcompare(O, X, Y), X = Y ==> O = (=).
zcompare(=, X, Y), X == Y ==> true.
zcompare(O, X, Y), [X, Y] ins 1..2, label([X, Y]) ==> O in [=, <, >, =].
[X, Y] ins 0..9, X + Y #= 10, X - Y #= 2, contracting([X, Y]) ==> X-Y = 6-4.
[X, Y, Z] ins 1..2, all_different([X, Y, Z]), contracting([X]) ==> false.

empty_fdset(E), fdset_size(E, N), fdset_add_element(E, 3, S), fdset_singleton(S, V) ==> N-V = 0-3.
is_fdset(1..3 \/ 5), \+ is_fdset(_), \+ is_fdset(a), \+ empty_fdset(1..1), empty_interval(2, 1), \+ empty_interval(inf, 1) ==> true.
fdset_min(2..3 \/ 7..sup, L), fdset_max(2..3 \/ 7..sup, H), fdset_size(2..3 \/ 7, N) ==> [L, H, N] = [2, sup, 3].
fdset_member(X, 1..2 \/ 5) ==> X in [1, 2, 5].
fdset_parts(1..2 \/ 5 \/ 7..9, L, H, R), fdset_parts(S, L, H, R) ==> [L, H, R, S] = [1, 2, 5 \/ 7..9, 1..2 \/ 5 \/ 7..9].
fdset_parts(_, 1, 4, 5..6) ==> false.
fdset_interval(S, 1, 3), fdset_interval(S, L, H), \+ fdset_interval(1 \/ 3, _, _) ==> L-H = 1-3.
fdset_union(1..2, 3..4, A), fdset_union([7, 1..2], B), fdset_intersection(1..5, 4..9, C) ==> [A, B, C] = [1..4, 1..2 \/ 7, 4..5].
fdset_subtract(1..5, 2..4, A), fdset_complement(0..sup, B), fdset_del_element(1..3, 3, C) ==> [A, B, C] = [1 \/ 5, inf.. -1, 1..2].
fdset_disjoint(1..2, 3..4), fdset_intersect(1..3, 3..4), fdset_subset(2..3, 1..4), fdset_eq(1 \/ 2, 1..2) ==> true.
( fdset_disjoint(1..3, 3..4) ; fdset_subset(0..3, 1..4) ; fdset_eq(1..3, 1..2) ) ==> false.
