# Primitives on numbers. Functions with complex results are left to the library.

cdef enum:
    IS_NAN
    IS_INFINITE
    IS_FINITE

cdef enum Transcendental:
    EXPONENTIAL
    LOGARITHM
    SINE
    COSINE
    TANGENT
    ARCSINE
    ARCCOSINE
    ARCTANGENT


cdef Value fold_arithmetic(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Operation operation = <Operation>variant(vm)
    cdef Value result
    cdef int64_t index
    if count == 0:
        return ONE if operation == MULTIPLY else 0
    if count == 1:
        rank_of(vm, args[0])
        if operation == SUBTRACT:
            return negate(vm, args[0])
        return arithmetic(vm, DIVIDE, ONE, args[0]) if operation == DIVIDE else args[0]
    result = args[0]
    for index in range(1, count):
        if not compute(vm, operation, result, args[index], &result):
            result = arithmetic(vm, operation, result, args[index])
    return result

cdef Value fold_integers(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Operation operation = <Operation>variant(vm)
    cdef Value result = -ONE if operation == BITWISE_AND else 0
    cdef int64_t index
    for index in range(count):
        result = integral_operation(vm, operation, result, args[index])
    return result

cdef Value divide_integers(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return integral_operation(vm, <Operation>variant(vm), args[0], args[1])

cdef Value shift_integer(Machine* vm, Value* args, int64_t _) noexcept nogil:
    expect_exact_integer(vm, args[1])
    return integer_operation(vm, SHIFT, args[0], args[1]) if expect_exact_integer(vm, args[0]) != 0 else 0

cdef Value compare_numbers(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef int accepted = variant(vm)
    cdef bint holds = True
    cdef int64_t index
    if count == 2 and is_fixnum(args[0]) and is_fixnum(args[1]):
        return boolean(order_of(integer_of(args[0]), integer_of(args[1])) & accepted != 0)
    rank_of(vm, args[0])
    for index in range(1, count):
        if accepted == SAME:
            holds &= numbers_equal(vm, args[index - 1], args[index])
        else:
            holds &= compare(vm, args[index - 1], args[index]) & accepted != 0
    return boolean(holds)

cdef Value test_sign(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(numbers_equal(vm, args[0], 0) if variant(vm) == SAME else compare(vm, args[0], 0) == variant(vm))

cdef Value test_parity(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if not is_integer(args[0]):
        wrong_type(vm, "an integer", args[0])
    return boolean(is_odd(to_exact(vm, args[0])) == variant(vm))

cdef Value test_exactness(Machine* vm, Value* args, int64_t _) noexcept nogil:
    rank_of(vm, args[0])
    return boolean(is_inexact(args[0]) != variant(vm))

cdef Value test_finiteness(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef double real = 0, imaginary = 0
    if rank_of(vm, args[0]) >= FLOAT_RANK and is_inexact(args[0]):
        real, imaginary = float_of(real_part(args[0])), to_double(vm, imaginary_part(args[0]))
    return boolean(isnan(real) or isnan(imaginary) if variant(vm) == IS_NAN
                   else isinf(real) or isinf(imaginary) if variant(vm) == IS_INFINITE
                   else isfinite(real) and isfinite(imaginary))

cdef Value find_extreme(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value best = args[0]
    cdef bint inexact = False
    cdef int64_t index
    for index in range(count):
        inexact |= is_float(args[index])
        if compare(vm, args[index], best) == variant(vm) or is_float(args[index]) and isnan(float_of(args[index])):
            best = args[index]
    return to_inexact(vm, best) if inexact else best

cdef Value absolute_value(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return magnitude_of(vm, expect_real(vm, args[0]))

cdef Value part_of_ratio(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value exact = to_exact(vm, expect_real(vm, args[0]))
    exact = numerator_of(exact) if variant(vm) == NUMERATOR else denominator_of(exact)
    return to_inexact(vm, exact) if is_float(args[0]) else exact

cdef Value part_of_complex(Machine* vm, Value* args, int64_t _) noexcept nogil:
    rank_of(vm, args[0])
    return real_part(args[0]) if variant(vm) == REAL_PART else imaginary_part(args[0])

cdef Value complex_from_parts(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if variant(vm):
        return make_polar(vm, args[0], args[1])
    return make_complex(vm, expect_real(vm, args[0]), expect_real(vm, args[1]))

cdef Value round_to_integer(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return round_number(vm, <Rounding>variant(vm), args[0])

cdef Value change_exactness(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return to_exact(vm, args[0]) if variant(vm) else to_inexact(vm, args[0])


cdef Value integer_square_root(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if integer_sign(expect_exact_integer(vm, args[0])) < 0:
        wrong_type(vm, "a natural number", args[0])
    return integer_operation(vm, <Operation>variant(vm), args[0], 0)

cdef int64_t excess_bits(Value number) noexcept nogil:
    """Returns an even power of two that brings a real near 1, or 0 if it is within the range of floats."""
    if is_float(number):
        return 0
    cdef int64_t shift = <int64_t>(bits_in(numerator_of(number)) - bits_in(denominator_of(number)))
    return 0 if -1000 < shift < 1000 else shift & ~1

cdef double scaled_down(Machine* vm, Value number, int64_t shift) noexcept nogil:
    return to_double(vm, times(vm, number, exact_power(vm, fixnum(2), fixnum(-shift))) if shift else number)

cdef double logarithm(Machine* vm, Value number) noexcept nogil:
    return log(scaled_down(vm, number, excess_bits(number))) + excess_bits(number) * log(2)

cdef Value square_root(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value root, radicand = args[0]
    cdef bint negative
    cdef int64_t shift
    if rank_of(vm, radicand) == COMPLEX_RANK:
        return delegate(vm, "%complex-sqrt")
    negative = compare(vm, radicand, 0) == LESS
    radicand = negate(vm, radicand) if negative else radicand
    if is_float(radicand):
        root = make_float(vm, sqrt(float_of(radicand)))
    else:
        root = make_ratio(vm, integer_operation(vm, SQUARE_ROOT, numerator_of(radicand), 0),
                          integer_operation(vm, SQUARE_ROOT, denominator_of(radicand), 0))
        if not is_eqv(vm, times(vm, root, root), radicand):
            shift = excess_bits(radicand)
            root = make_float(vm, ldexp(sqrt(scaled_down(vm, radicand, shift)), max(min(shift // 2, 4000), -4000)))
    return make_complex(vm, 0, root) if negative else root

cdef Value raise_to_power(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value base = args[0], exponent = args[1]
    cdef Rank rank = rank_of(vm, base)
    cdef double power
    charge(vm, 4)
    if rank < FLOAT_RANK and rank_of(vm, exponent) == INTEGER_RANK:
        return exact_power(vm, base, exponent)
    if (rank_of(vm, exponent) == COMPLEX_RANK or rank == COMPLEX_RANK
            or to_double(vm, base) < 0 and isfinite(to_double(vm, exponent)) and not is_integer(exponent)):
        return delegate(vm, "%complex-expt")
    if excess_bits(base) and compare(vm, base, 0) == MORE:
        return make_float(vm, exp(logarithm(vm, base) * to_double(vm, exponent)))
    power = pow(to_double(vm, base), to_double(vm, exponent))
    # As a float, a large exponent is always even.
    return make_float(vm, copysign(power, to_double(vm, base)) if is_exact_integer(exponent) and is_odd(exponent) else power)

cdef Value transcend(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Transcendental which = <Transcendental>variant(vm)
    cdef bint real = rank_of(vm, args[0]) != COMPLEX_RANK
    cdef double x = to_double(vm, args[0]) if real else 0
    cdef int64_t shift
    charge(vm, 4)
    if which == ARCTANGENT and count == 2:
        shift = max(excess_bits(expect_real(vm, args[0])), excess_bits(expect_real(vm, args[1])))
        return make_float(vm, atan2(scaled_down(vm, args[0], shift), scaled_down(vm, args[1], shift)))
    if (not real or which == LOGARITHM and (compare(vm, args[0], 0) == LESS or count == 2)
            or which in (ARCSINE, ARCCOSINE) and fabs(x) > 1):
        vm.text.count = 0
        put_ascii(vm, "%complex-")
        put_chars(vm, symbol_of(name_of(vm.callee)).name, symbol_of(name_of(vm.callee)).length)
        return call_instead(vm, library_value(vm, intern(vm, vm.text.data, vm.text.count)), count)
    if which == LOGARITHM:
        return make_float(vm, logarithm(vm, args[0]))
    return make_float(vm, exp(x) if which == EXPONENTIAL else sin(x) if which == SINE else cos(x) if which == COSINE
                      else tan(x) if which == TANGENT else asin(x) if which == ARCSINE
                      else acos(x) if which == ARCCOSINE else atan(x))


cdef inline int radix_argument(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if count > 1 and not (is_fixnum(args[1]) and 2 <= integer_of(args[1]) <= 36):
        wrong_type(vm, "a radix from 2 to 36", args[1])
    return integer_of(args[1]) if count > 1 else 10

cdef Value number_to_string(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef int radix = radix_argument(vm, args, count)
    if rank_of(vm, args[0]) >= FLOAT_RANK and is_inexact(args[0]) and radix != 10:
        wrong_type(vm, "an exact number for a radix other than 10", args[0])
    vm.text.count = 0
    charge(vm, 8)
    put_number(vm, args[0], radix)
    return text_as_string(vm)

cdef Value string_to_number(Machine* vm, Value* args, int64_t count) noexcept nogil:
    charge(vm, 4 + length_of(expect(vm, args[0], STRING)))
    return parse_number(vm, chars_of(vm, args[0]), length_of(args[0]), radix_argument(vm, args, count))


cdef void define_comparisons(Machine* vm, const char* prefix, const char* suffix, PrimitiveFunction function) noexcept nogil:
    cdef const char* signs[7]
    cdef char name[16]
    cdef int accepted
    signs[LESS], signs[SAME], signs[MORE], signs[LESS | SAME], signs[MORE | SAME] = "<", "=", ">", "<=", ">="
    for accepted in range(LESS, (MORE | SAME) + 1):
        if accepted != LESS | MORE:
            snprintf(name, sizeof(name), "%s%s%s", prefix, signs[accepted], suffix)
            define_variant(vm, name, function, 1, UNLIMITED, accepted)

cdef void install_arithmetic(Machine* vm) noexcept nogil:
    define_comparisons(vm, "", "", compare_numbers)
    define_variant(vm, "+", fold_arithmetic, 0, UNLIMITED, ADD)
    define_variant(vm, "-", fold_arithmetic, 1, UNLIMITED, SUBTRACT)
    define_variant(vm, "*", fold_arithmetic, 0, UNLIMITED, MULTIPLY)
    define_variant(vm, "/", fold_arithmetic, 1, UNLIMITED, DIVIDE)
    define_variant(vm, "gcd", fold_integers, 0, UNLIMITED, GCD)
    define_variant(vm, "bitwise-and", fold_integers, 0, UNLIMITED, BITWISE_AND)
    define_variant(vm, "bitwise-or", fold_integers, 0, UNLIMITED, BITWISE_OR)
    define_variant(vm, "bitwise-xor", fold_integers, 0, UNLIMITED, BITWISE_XOR)
    define_variant(vm, "quotient", divide_integers, 2, 2, TRUNCATED_QUOTIENT)
    define_variant(vm, "remainder", divide_integers, 2, 2, TRUNCATED_REMAINDER)
    define_variant(vm, "modulo", divide_integers, 2, 2, FLOOR_REMAINDER)
    define_variant(vm, "truncate-quotient", divide_integers, 2, 2, TRUNCATED_QUOTIENT)
    define_variant(vm, "truncate-remainder", divide_integers, 2, 2, TRUNCATED_REMAINDER)
    define_variant(vm, "floor-quotient", divide_integers, 2, 2, FLOOR_QUOTIENT)
    define_variant(vm, "floor-remainder", divide_integers, 2, 2, FLOOR_REMAINDER)
    define(vm, "arithmetic-shift", shift_integer, 2, 2)
    define_variant(vm, "zero?", test_sign, 1, 1, SAME)
    define_variant(vm, "positive?", test_sign, 1, 1, MORE)
    define_variant(vm, "negative?", test_sign, 1, 1, LESS)
    define_variant(vm, "odd?", test_parity, 1, 1, True)
    define_variant(vm, "even?", test_parity, 1, 1, False)
    define_variant(vm, "exact?", test_exactness, 1, 1, True)
    define_variant(vm, "inexact?", test_exactness, 1, 1, False)
    define_variant(vm, "nan?", test_finiteness, 1, 1, IS_NAN)
    define_variant(vm, "infinite?", test_finiteness, 1, 1, IS_INFINITE)
    define_variant(vm, "finite?", test_finiteness, 1, 1, IS_FINITE)
    define_variant(vm, "max", find_extreme, 1, UNLIMITED, MORE)
    define_variant(vm, "min", find_extreme, 1, UNLIMITED, LESS)
    define(vm, "abs", absolute_value, 1, 1)
    define_variant(vm, "numerator", part_of_ratio, 1, 1, NUMERATOR)
    define_variant(vm, "denominator", part_of_ratio, 1, 1, DENOMINATOR)
    define_variant(vm, "real-part", part_of_complex, 1, 1, REAL_PART)
    define_variant(vm, "imag-part", part_of_complex, 1, 1, IMAGINARY_PART)
    define_variant(vm, "make-rectangular", complex_from_parts, 2, 2, False)
    define_variant(vm, "make-polar", complex_from_parts, 2, 2, True)
    define_variant(vm, "floor", round_to_integer, 1, 1, DOWNWARD)
    define_variant(vm, "ceiling", round_to_integer, 1, 1, UPWARD)
    define_variant(vm, "truncate", round_to_integer, 1, 1, TOWARD_ZERO)
    define_variant(vm, "round", round_to_integer, 1, 1, TO_EVEN)
    define_variant(vm, "exact", change_exactness, 1, 1, True)
    define_variant(vm, "inexact", change_exactness, 1, 1, False)
    define_variant(vm, "%integer-sqrt", integer_square_root, 1, 1, SQUARE_ROOT)
    define_variant(vm, "%root-and-rest", integer_square_root, 1, 1, ROOT_AND_REST)
    define(vm, "sqrt", square_root, 1, 1)
    define(vm, "expt", raise_to_power, 2, 2)
    define_variant(vm, "exp", transcend, 1, 1, EXPONENTIAL)
    define_variant(vm, "log", transcend, 1, 2, LOGARITHM)
    define_variant(vm, "sin", transcend, 1, 1, SINE)
    define_variant(vm, "cos", transcend, 1, 1, COSINE)
    define_variant(vm, "tan", transcend, 1, 1, TANGENT)
    define_variant(vm, "asin", transcend, 1, 1, ARCSINE)
    define_variant(vm, "acos", transcend, 1, 1, ARCCOSINE)
    define_variant(vm, "atan", transcend, 1, 2, ARCTANGENT)
    define(vm, "number->string", number_to_string, 1, 2)
    define(vm, "string->number", string_to_number, 1, 2)
