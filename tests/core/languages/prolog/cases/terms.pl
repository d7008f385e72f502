functor(f(a, b), N, A) ==> N/A = f/2.
functor(T, f, 2) ==> T = f(_, _).
functor(T, 1.5, 0) ==> T = 1.5.
functor([a], N, A) ==> N/A = '.'/2.
functor(T, '.', 2) ==> T = [_|_].
functor(_, f(a), 1) ==> error type_error(atomic, f(a)).
functor(_, f, _) ==> error instantiation_error.
current_prolog_flag(max_arity, N), functor(T, f, N), arg(N, T, _) ==> true.
current_prolog_flag(max_arity, N), M is N + 1, functor(_, f, M) ==> error representation_error(max_arity).
arg(2, f(a, b), X) ==> X = b.
arg(3, f(a, b), _) ==> false.
arg(1, a, _) ==> error type_error(compound, a).
f(a, X) =.. L ==> X-L = Y-[f, a, Y].
T =.. [f, 1], U =.. [1], V =.. ['.', a, []] ==> [T, U, V] = [f(1), 1, [a]].
_ =.. [f|_] ==> error instantiation_error.
_ =.. [] ==> error domain_error(non_empty_list, []).
_ =.. [1, 2] ==> error type_error(atom, 1).
compound_name_arguments(f(1), N, A), compound_name_arity(T, g, 2) ==> [N, A, T] = [f, [1], g(_, _)].
compound_name_arguments(a, _, _) ==> error type_error(compound, a).
copy_term(f(X, Y, X), T) ==> T-X-Y = f(A, _, A)-_-_.
term_variables(f(X, g(Y, X), Z), L) ==> [X, Y, Z]-L = [A, B, C]-[A, B, C].
term_variables(f(X), L, T) ==> X-T-L = A-B-[A|B].
sub_term(X, f(a, g(b))) ==> X in [f(a, g(b)), a, g(b), b].

atom([]), atomic("s"), \+ atom("s"), callable(a), callable([a]), \+ callable(1), compound([a]) ==> true.
is_list([a]), \+ is_list([a|_]), ground(f(a)), \+ ground(f(_)) ==> true.

f(X, b) = f(a, Y) ==> X-Y = a-b.
1 = 1.0 ==> false.
"ab" = "ab", 100000000000000000000 = 100000000000000000000, 1.5 = 1.5 ==> true.
f(X, a) \= f(b, b) ==> X = _.
unify_with_occurs_check(X, f(X)) ==> false.
unify_with_occurs_check(f(X, Y), f(Y, g(X))) ==> false.
subsumes_term(f(_), f(a)) ==> true.
subsumes_term(f(a), f(_)) ==> false.
subsumes_term(f(X, X), f(_, _)) ==> false.
subsumes_term(f(X, Y), f(Z, Z)) ==> [X, Y, Z] = [_, _, _].
subsumes_term(X, f(X)) ==> false.
f(X, Y) =@= f(Y, X) ==> true.
f(X, X) =@= f(X, _) ==> false.
f(_) \=@= f(a) ==> true.
acyclic_term(f(X, X, [a])) ==> true.
X = f(a, Y), Y = [X], acyclic_term(X) ==> false.

msort([f(a), "s", b, 2, 1.0, 1, _, g(a, a), a, [a], z(a)], L) ==> L = [_, 1.0, 1, 2, "s", a, b, f(a), z(a), [a], g(a, a)].
compare(O, 1, 2), compare(P, b, a), compare(Q, f(X), f(X)) ==> [O, P, Q] = [<, >, =].
compare(less, 1, 2) ==> error domain_error(order, less).
length(L, 50), msort(L, S), numlist(1, 50000, _), msort(L, T), S == T, sort(L, U), length(U, N) ==> N = 50.
sort([c, a, b, a], L) ==> L = [a, b, c].
sort([a|_], _) ==> error instantiation_error.
sort(a, _) ==> error type_error(list, a).
sort(0, @>=, [1, 3, 2, 3], L) ==> L = [3, 3, 2, 1].
sort(1, @<, [f(2, a), f(1, b), f(2, c)], L) ==> L = [f(1, b), f(2, a)].
keysort([b-1, a-2, b-0, a-1], L) ==> L = [a-2, a-1, b-1, b-0].
keysort([a], _) ==> error type_error(pair, a).
length([a, b], N) ==> N = 2.
length(L, 2) ==> L = [_, _].
limit(2, length([a|T], N)) ==> T-N in [[]-1, [_]-2].
length(_, -1) ==> error domain_error(not_less_than_zero, -1).
length([a|b], _) ==> error type_error(list, [a|b]).

must_be(positive_integer, 1), must_be(list(atom), [a]), must_be(between(1, 3), 2), must_be(boolean, true) ==> true.
must_be(integer, _) ==> error instantiation_error.
must_be(integer, a) ==> error type_error(integer, a).
must_be(positive_integer, 0) ==> error type_error(positive_integer, 0).
must_be(nonneg, a) ==> error type_error(integer, a).
must_be(list, [a|_]) ==> error instantiation_error.
must_be(list(integer), [1, a]) ==> error type_error(integer, a).
must_be(oneof([a]), b) ==> error domain_error(oneof([a]), b).
must_be(between(1, 3), 4) ==> error domain_error(between(1, 3), 4).
must_be(var, a) ==> error uninstantiation_error(a).
must_be(colour, a) ==> error existence_error(type, colour).
is_of_type(chars, [a, bc]) ==> false.
assertion(X = 1) ==> X = _.
assertion(1 > 2) ==> error assertion_failed(1 > 2).

% Parts of terms
genarg(N, f(a, b), X) ==> N-X in [1-a, 2-b].
mapargs(succ, f(1, 2), X) ==> X = f(2, 3).
mapsubterms([a, b]>>true, f(a, [a, _], 1), X) ==> X = f(b, [b, _], 1).
occurrences_of_term(f(_), g(f(1), f(f(2))), N) ==> N = 3.
occurrences_of_var(X, f(X, _, [X]), N), free_of_var(X, f(_)) ==> N = 2.
X = f(X), cyclic_term(X), \+ cyclic_term(f(_)) ==> true.
X = f(X, a), ground(X) ==> true.
X = f(X, A, B, A), \+ ground(X), term_variables(X, [C, D]), C-D == A-B ==> true.
X = X + 1, _ is X ==> error representation_error(acyclic_term).
X = 1 + X, X > 0 ==> error representation_error(acyclic_term).
X = X + 1, call((_ is 2 * X, true)) ==> error representation_error(acyclic_term).
is_of_type(proper_list, [a]), \+ is_of_type(proper_list, [a|_]) ==> true.
arg(N, f(a, b, a), a) ==> N in [1, 3].
msort([A, B, C], L), L == [A, B, C] ==> true.
X = '[|]'(a, []), Y =.. ['[|]', b, X] ==> Y = [b, a].

place(N, Term, X) :- arg(N, Term, X), X \== skip, !.
place(none, _, _).
waking(N, Y) :- freeze(X, member(Y, [1, 2])), arg(N, f(a), X), Y > 0.

place(N, f(skip, b, c), X) ==> N-X in [2-b].
place(1, f(skip), _) ==> false.
waking(1, Y) ==> Y in [1, 2].
waking(N, Y) ==> N-Y in [1-1, 1-2].
