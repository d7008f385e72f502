size([], N) => N = 0.
size([_|Items], N) => size(Items, M), N is M + 1.

same(X, X, Answer) => Answer = yes.
same(_, _, Answer) => Answer = no.

sign(X, Sign), X < 0 => Sign = negative.
sign(0, Sign) => Sign = zero.

either(f(g(X)), Y) => ( Y = X ; Y = other ).
either(_, Y) => Y = unreached.

size([a, b], N) ==> N = 2.
size([a], 2) ==> false.
size(_, 0) ==> error existence_error(matching_rule, size(_, 0)).
same(A, A, X) ==> X = yes.
same(A, B, X), A \== B ==> X = no.
sign(-1, X) ==> X = negative.
sign(0, X) ==> X = zero.
sign(1, x) ==> error existence_error(matching_rule, sign(1, x)).
either(f(g(1)), Y) ==> Y in [1, other].
either(f(_), Y) ==> Y = unreached.
numlist(1, 100000, L), size(L, N) ==> N = 100000.
