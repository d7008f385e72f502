% The arithmetic functions that the core lacks: those that have state, and the rarer ones.

'$library_evaluable'(Name, 0) :- memberchk(Name, [random_float, cputime, realtime, max_integer, min_integer]).
'$library_evaluable'(Name, 1) :-
    memberchk(Name, [random, ceil, eval, cot, acot, lsb, popcount, numerator, denominator, rational, rationalize]).
'$library_evaluable'(Name, 2) :- memberchk(Name, [lcm, getbit, rdiv]).
'$library_evaluable'(powm, 3).

'$library_function'(random(Expression), Number) :-
    Limit is Expression, '$check'(positive_integer, Limit, random/1), '$random_below'(Limit, Number).
'$library_function'(random_float, Float) :- random(Float).
'$library_function'(cputime, Seconds) :- '$elapsed'(Seconds).
'$library_function'(realtime, Seconds) :- get_time(Now), Seconds is truncate(Now).
'$library_function'(max_integer, Integer) :- '$flag'(max_integer, Integer).
'$library_function'(min_integer, Integer) :- '$flag'(min_integer, Integer).
'$library_function'(ceil(X), Integer) :- Value is X, Integer is ceiling(Value).
'$library_function'(eval(X), Value) :- Value is X.
'$library_function'(cot(X), Float) :- Angle is X, Float is 1.0 / tan(Angle).
'$library_function'(acot(X), Float) :- Ratio is X, Float is atan(1.0 / Ratio).
'$library_function'(lcm(X, Y), Multiple) :-
    '$typed_value'(integer, X, lcm/2, A), '$typed_value'(integer, Y, lcm/2, B), Multiple is abs(A * B) // max(1, gcd(A, B)).
'$library_function'(lsb(X), Place) :- '$typed_value'(positive_integer, X, lsb/1, A), Place is msb(A /\ -A).
'$library_function'(popcount(X), Count) :- '$typed_value'(nonneg, X, popcount/1, A), '$count_bits'(A, 0, Count).
'$library_function'(getbit(X, Y), Bit) :-
    '$typed_value'(nonneg, X, getbit/2, A), '$typed_value'(nonneg, Y, getbit/2, Place), Bit is A >> Place /\ 1.
'$library_function'(powm(X, Y, Z), Power) :-
    '$typed_value'(integer, X, powm/3, Base), '$typed_value'(nonneg, Y, powm/3, Exponent),
    '$typed_value'(positive_integer, Z, powm/3, Modulus), '$modular_power'(Exponent, Base, Modulus, Power).
'$library_function'(X rdiv Y, Ratio) :-
    '$typed_value'(rational, X, (rdiv)/2, A), '$typed_value'(rational, Y, (rdiv)/2, B),
    ( B =:= 0 -> '$raise'(evaluation_error(zero_divisor), (rdiv)/2) ; '$scheme'(/, [A, B], Ratio) ).
'$library_function'(numerator(X), Integer) :- '$typed_value'(rational, X, numerator/1, A), rational(A, Integer, _).
'$library_function'(denominator(X), Integer) :- '$typed_value'(rational, X, denominator/1, A), rational(A, _, Integer).
'$library_function'(rational(X), Ratio) :- '$typed_value'(number, X, rational/1, A), '$exact'(A, rational/1, Ratio).
'$library_function'(rationalize(X), Ratio) :-
    '$typed_value'(number, X, rationalize/1, A), '$exact'(A, rationalize/1, Exact),
    ( integer(Exact) -> Ratio = Exact ; float(A) -> '$simplest_ratio'(Exact, A, 53, Ratio) ; Ratio = A ).

'$typed_value'(Type, Expression, Caller, Value) :- Value is Expression, '$check'(Type, Value, Caller).

'$count_bits'(Bits, Before, Count) :-
    ( Bits =:= 0 -> Count = Before ; Rest is Bits /\ (Bits - 1), After is Before + 1, '$count_bits'(Rest, After, Count) ).

'$modular_power'(Exponent, Base, Modulus, Power) :-
    (   Exponent =:= 0 -> Power is 1 mod Modulus
    ;   Half is Exponent >> 1, '$modular_power'(Half, Base, Modulus, Root),
        Power is Root * Root * Base ^ (Exponent /\ 1) mod Modulus
    ).

'$exact'(Number, Caller, Exact) :-
    ( abs(Number) < inf -> '$scheme'(exact, [Number], Exact) ; '$raise'(evaluation_error(undefined), Caller) ).

% The tolerance shrinks until the ratio rounds to the same float.
'$simplest_ratio'(Exact, Float, Bits, Ratio) :-
    Tolerance is abs(Exact) * 1r2 ^ Bits, '$scheme'(rationalize, [Exact, Tolerance], Found),
    ( float(Found) =:= Float -> Ratio = Found ; More is Bits + 1, '$simplest_ratio'(Exact, Float, More, Ratio) ).

rational(Term) :- number(Term), \+ float(Term).

rational(Term, Numerator, Denominator) :-
    rational(Term), '$scheme'(numerator, [Term], Numerator), '$scheme'(denominator, [Term], Denominator).
