value(Expression, Value) :- Value is Expression.
half(X, Y) :- Y is X // 2.
next(X, Y) :- Y is X + 1.
square(X, Y) :- Y is X * X.

X is 7 // 2, Y is -7 // 2, Z is -7 div 2 ==> [X, Y, Z] = [3, -3, -4].
X is -7 mod 2, Y is 7 mod -2, Z is -7 rem 2 ==> [X, Y, Z] = [1, -1, -1].
X is 7 / 2, Y is 4 / 2.0 ==> [X, Y] = [3.5, 2.0].
X is 2 ^ 100 ==> X = 1267650600228229401496703205376.
X is 2.0 ^ 3, Y is 2 ** -1.0, Z is 0 ^ 0 ==> [X, Y, Z] = [8.0, 0.5, 1].
X is -1 ^ -3, Y is 1 ^ -2 ==> [X, Y] = [-1, 1].
_ is 2 ^ -1 ==> error type_error(float, 2).
X is 1 << 70, Y is X >> 69, Z is -5 >> 1 ==> [Y, Z] = [2, -3].
X is 12 /\ 10, Y is 12 \/ 10, Z is xor(12, 10), W is \ 5 ==> [X, Y, Z, W] = [8, 14, 6, -6].
X is (1 << 80) /\ ((1 << 81) - 1) - (1 << 80) ==> X = 0.
X is truncate(-2.5), Y is floor(-2.5), Z is ceiling(-2.5), W is round(2.5) ==> [X, Y, Z, W] = [-2, -3, -2, 3].
X is truncate(1.0e20), Y is integer(2.5) ==> [X, Y] = [100000000000000000000, 3].
X is float_integer_part(-2.5), Y is float_fractional_part(-2.5) ==> [X, Y] = [-2.0, -0.5].
X is sign(-3), Y is sign(2.5), Z is abs(-3), W is - (3) ==> [X, Y, Z, W] = [-1, 1.0, 3, -3].
X is min(1, 2.0), Y is max(1, 2.0), Z is gcd(12, -18), W is msb(1000) ==> [X, Y, Z, W] = [1, 2.0, 6, 9].
X is sqrt(4), Y is exp(0), Z is log(1), W is cos(0) ==> [X, Y, Z, W] = [2.0, 1.0, 0.0, 1.0].
atan2(1, 1) =:= pi / 4, atan(1, 1) =:= atan(1) ==> true.
X is "a" ==> X = "a".
X is [3] + 1 ==> X = 4.
value(1 + 2 * 3, X) ==> X = 7.
half(-7, X) ==> X = -3.
next(1 + 1, X) ==> X = 3.
next(0.5, X) ==> X = 1.5.
square(4294967296, X) ==> X = 18446744073709551616.
member(B, [59, 60, 61, 62, 63, 64]), X is 2 ^ B - 1, next(X, Y), Z is Y - 2 ^ B ==> Z in [0, 0, 0, 0, 0, 0].
member(B, [59, 60, 61, 62, 63, 64]), X is -(2 ^ B), Z is X // -1 + abs(X) + -X - 3 * 2 ^ B ==> Z in [0, 0, 0, 0, 0, 0].
3 is 3.0 ==> false.
1 =:= 1.0, 1 < 1.5, 2 ^ 70 > 1.0e20, 2 =\= 3, 2 >= 2, 2 =< 2 ==> true.

_ is _ + 1 ==> error instantiation_error.
next(_, _) ==> error instantiation_error.
next(foo, _) ==> error type_error(evaluable, foo/0).
value(foo(1, 2), _) ==> error type_error(evaluable, foo/2).
1 < a ==> error type_error(evaluable, a/0).
half(1.0, _) ==> error type_error(integer, 1.0).
_ is 1 mod 2.0 ==> error type_error(integer, 2.0).
_ is 1.0 << 2 ==> error type_error(integer, 1.0).
_ is 1 / 0 ==> error evaluation_error(zero_divisor).
_ is 1 / 0.0 ==> error evaluation_error(zero_divisor).
_ is 1 // 0 ==> error evaluation_error(zero_divisor).
_ is 1 mod 0 ==> error evaluation_error(zero_divisor).
_ is sqrt(-1) ==> error evaluation_error(undefined).
_ is log(-1) ==> error evaluation_error(undefined).
_ is acos(2) ==> error evaluation_error(undefined).
_ is 1.0e308 * 10 ==> error evaluation_error(float_overflow).
_ is float(10 ^ 400) ==> error evaluation_error(float_overflow).

succ(3, X), succ(Y, 3) ==> X-Y = 4-2.
succ(_, 0) ==> false.
succ(3, 5) ==> false.
succ(_, _) ==> error instantiation_error.
succ(a, _) ==> error type_error(integer, a).
succ(-1, _) ==> error domain_error(not_less_than_zero, -1).
plus(1, 2, X), plus(1, Y, 3), plus(Z, 2, 3) ==> [X, Y, Z] = [3, 2, 1].
plus(1, _, _) ==> error instantiation_error.
divmod(-7, 2, Q, R) ==> Q-R = -4-1.

set_random(seed(7)), random(X), set_random(seed(7)), random(X), random(Y), X \== Y, X > 0, X < 1 ==> true.
set_random(seed(1)), random(X), set_random(seed(2)), random(X) ==> false.
setof(X, N^(between(1, 200, N), random_between(-1, 2, X)), L) ==> L = [-1, 0, 1, 2].
setof(X, N^(between(1, 200, N), X is random(1 + 2)), L) ==> L = [0, 1, 2].
setof(X, N^(between(1, 200, N), random_member(X, [a, b, c])), L) ==> L = [a, b, c].
aggregate_all(sum(X), (between(1, 4000, _), X is random_float), S), abs(S / 4000 - 0.5) < 0.02 ==> true.
X is random(10 ^ 30), X > 10 ^ 25, X < 10 ^ 30 ==> true.
numlist(1, 20, L), random_permutation(L, P), P \== L, msort(P, L) ==> true.
random_member(_, []) ==> false.
random_between(2, 1, _) ==> false.

% The library's functions
X is lcm(-4, 2 * 3) + lcm(0, 0) ==> X = 12.
X is popcount(2 ** 100 - 1), Y is lsb(12), Z is getbit(5, 2) ==> [X, Y, Z] = [100, 2, 1].
X is powm(3, 1000, 1007), X =:= 3 ** 1000 mod 1007 ==> true.
X is 1 rdiv 3 + 1 rdiv 6, N is numerator(X), D is denominator(X) ==> [X, N, D] = [1r2, 1, 2].
X is rationalize(0.1), Y is rational(0.375) ==> X-Y = 1r10-3r8.
abs(sinh(asinh(2)) - 2) + abs(erf(1) + erfc(1) - 1) + abs(lgamma(5) - log(24)) + abs(cot(acot(2)) - 2) < 1.0e-12 ==> true.
_ is 1 rdiv 0 ==> error evaluation_error(zero_divisor).
_ is lcm(1.0, 2) ==> error type_error(integer, 1.0).
_ is rational(nan) ==> error evaluation_error(undefined).
