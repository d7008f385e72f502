# The numeric tower: integers, ratios in lowest terms, floats, and complex numbers whose parts are
# both exact or both floats.

cdef enum Rank:
    INTEGER_RANK
    RATIO_RANK
    FLOAT_RANK
    COMPLEX_RANK

cdef enum Rounding:
    DOWNWARD
    UPWARD
    TOWARD_ZERO
    TO_EVEN


cdef inline Rank rank_of(Machine* vm, Value value) noexcept nogil:
    if is_exact_integer(value):
        return INTEGER_RANK
    if is_float(value):
        return FLOAT_RANK
    if not has_kind(value, RATIO) and not has_kind(value, COMPLEX):
        wrong_type(vm, "a number", value)
    return RATIO_RANK if has_kind(value, RATIO) else COMPLEX_RANK

cdef inline Value expect_real(Machine* vm, Value value) noexcept nogil:
    return value if rank_of(vm, value) != COMPLEX_RANK else wrong_type(vm, "a real number", value)

cdef inline Value numerator_of(Value value) noexcept nogil:
    return slots(value)[NUMERATOR] if has_kind(value, RATIO) else value

cdef inline Value denominator_of(Value value) noexcept nogil:
    return slots(value)[DENOMINATOR] if has_kind(value, RATIO) else ONE

cdef inline Value real_part(Value value) noexcept nogil:
    return slots(value)[REAL_PART] if has_kind(value, COMPLEX) else value

cdef inline Value imaginary_part(Value value) noexcept nogil:
    return slots(value)[IMAGINARY_PART] if has_kind(value, COMPLEX) else 0

cdef inline bint is_inexact(Value value) noexcept nogil:
    return is_float(real_part(value))

cdef inline bint is_integer(Value value) noexcept nogil:
    return is_exact_integer(value) or is_float(value) and float_of(value) - floor(float_of(value)) == 0

cdef inline bint fits_double(Value value) noexcept nogil:
    return is_fixnum(value) and -(1LL << 53) <= integer_of(value) <= 1LL << 53


cdef Value make_ratio(Machine* vm, Value numerator, Value denominator) noexcept nogil:
    cdef Value divisor = integer_operation(vm, GCD, numerator, denominator)
    charge(vm, 6)
    if integer_sign(denominator) < 0:
        divisor = integer_operation(vm, SUBTRACT, 0, divisor)
    if divisor != ONE:
        numerator = integer_operation(vm, FLOOR_QUOTIENT, numerator, divisor)
        denominator = integer_operation(vm, FLOOR_QUOTIENT, denominator, divisor)
    return numerator if denominator == ONE else make2(vm, RATIO, numerator, denominator)

cdef Value make_complex(Machine* vm, Value real, Value imaginary) noexcept nogil:
    if imaginary == 0:
        return real
    if is_float(real) or is_float(imaginary):
        real, imaginary = to_inexact(vm, real), to_inexact(vm, imaginary)
    return make2(vm, COMPLEX, real, imaginary)

cdef double to_double(Machine* vm, Value value) noexcept nogil:
    if is_fixnum(value):
        return <double>integer_of(value)
    if is_float(expect_real(vm, value)):
        return float_of(value)
    if fits_double(numerator_of(value)) and fits_double(denominator_of(value)):
        return <double>integer_of(numerator_of(value)) / <double>integer_of(denominator_of(value))
    return float_of(big_operation(vm, DIVIDE, numerator_of(value), denominator_of(value)))

cdef Value to_inexact(Machine* vm, Value value) noexcept nogil:
    if has_kind(value, COMPLEX):
        return make_complex(vm, to_inexact(vm, real_part(value)), imaginary_part(value))
    return value if is_float(value) else make_float(vm, to_double(vm, value))

cdef Value to_exact(Machine* vm, Value value) noexcept nogil:
    cdef Rank rank = rank_of(vm, value)
    cdef int exponent
    cdef Value mantissa
    if rank == COMPLEX_RANK:
        return make_complex(vm, to_exact(vm, real_part(value)), to_exact(vm, imaginary_part(value)))
    if rank != FLOAT_RANK:
        return value
    if not isfinite(float_of(value)):
        wrong_type(vm, "a finite number", value)
    if is_integer(value) and fabs(float_of(value)) < 1e18:
        return fixnum(<int64_t>float_of(value))
    mantissa = fixnum(<int64_t>ldexp(frexp(float_of(value), &exponent), 53))
    if exponent >= 53:
        return integer_operation(vm, SHIFT, mantissa, fixnum(exponent - 53))
    return make_ratio(vm, mantissa, integer_operation(vm, SHIFT, ONE, fixnum(53 - exponent)))


cdef inline Value times(Machine* vm, Value left, Value right) noexcept nogil:
    return arithmetic(vm, MULTIPLY, left, right)

cdef inline double float_arithmetic(Operation operation, double left, double right) noexcept nogil:
    if operation == ADD:
        return left + right
    if operation == SUBTRACT:
        return left - right
    return left * right if operation == MULTIPLY else left / right

cdef Value ratio_arithmetic(Machine* vm, Operation operation, Value left, Value right) noexcept nogil:
    cdef Value top = numerator_of(right), bottom = denominator_of(right)
    if operation == DIVIDE:
        top, bottom = bottom, top
    if operation == ADD or operation == SUBTRACT:
        top = arithmetic(vm, operation, times(vm, numerator_of(left), bottom), times(vm, top, denominator_of(left)))
    else:
        top = times(vm, numerator_of(left), top)
    return make_ratio(vm, top, times(vm, denominator_of(left), bottom))

cdef Value complex_arithmetic(Machine* vm, Operation operation, Value left, Value right) noexcept nogil:
    cdef Value a = real_part(left), b = imaginary_part(left), c = real_part(right), d = imaginary_part(right)
    cdef Value norm
    charge(vm, 10)
    if operation == ADD or operation == SUBTRACT:
        return make_complex(vm, arithmetic(vm, operation, a, c), arithmetic(vm, operation, b, d))
    if d == 0:
        return make_complex(vm, arithmetic(vm, operation, a, c), arithmetic(vm, operation, b, c))
    if operation == MULTIPLY:
        return make_complex(vm, arithmetic(vm, SUBTRACT, times(vm, a, c), times(vm, b, d)),
                            arithmetic(vm, ADD, times(vm, a, d), times(vm, b, c)))
    # Scaled by the larger part, so that the norm cannot overflow.
    norm = c if compare(vm, magnitude_of(vm, c), magnitude_of(vm, d)) == MORE else d
    norm = make_complex(vm, arithmetic(vm, DIVIDE, c, norm), negate(vm, arithmetic(vm, DIVIDE, d, norm)))
    return arithmetic(vm, DIVIDE, times(vm, left, norm), real_part(times(vm, right, norm)))

cdef Value arithmetic(Machine* vm, Operation operation, Value left, Value right) noexcept nogil:
    """Adds, subtracts, multiplies or divides two numbers of any kind."""
    cdef Rank first = rank_of(vm, left), second = rank_of(vm, right)
    cdef Rank rank = first if first > second else second
    vm.fuel -= 1
    if operation == DIVIDE and right == 0:
        fail(vm, "division by zero:", left)
    if rank == INTEGER_RANK and operation != DIVIDE:
        return integer_operation(vm, operation, left, right)
    if rank == FLOAT_RANK:
        return make_float(vm, float_arithmetic(operation, to_double(vm, left), to_double(vm, right)))
    if rank == COMPLEX_RANK:
        return complex_arithmetic(vm, operation, left, right)
    return ratio_arithmetic(vm, operation, left, right)

cdef Value negate(Machine* vm, Value value) noexcept nogil:
    return make_float(vm, -float_of(value)) if is_float(value) else times(vm, value, -ONE)

cdef Value magnitude_of(Machine* vm, Value real) noexcept nogil:
    if is_float(real):
        return make_float(vm, fabs(float_of(real)))
    return negate(vm, real) if integer_sign(numerator_of(real)) < 0 else real


cdef inline int float_order(double left, double right) noexcept nogil:
    return LESS * (left < right) | SAME * (left == right) | MORE * (left > right)

cdef int compare(Machine* vm, Value left, Value right) noexcept nogil:
    """Returns LESS, SAME or MORE for two reals, or 0 if one is a NaN. It is exact, so that comparisons are transitive."""
    if are_fixnums(left, right):
        return order_of(left, right)
    expect_real(vm, left)
    expect_real(vm, right)
    if (is_float(left) or fits_double(left)) and (is_float(right) or fits_double(right)):
        return float_order(to_double(vm, left), to_double(vm, right))
    if is_float(left) and not isfinite(float_of(left)):
        return float_order(float_of(left), 0)
    if is_float(right) and not isfinite(float_of(right)):
        return float_order(0, float_of(right))
    left, right = to_exact(vm, left), to_exact(vm, right)
    if has_kind(left, RATIO) or has_kind(right, RATIO):
        left, right = (times(vm, numerator_of(left), denominator_of(right)),
                       times(vm, numerator_of(right), denominator_of(left)))
    if integer_sign(left) != integer_sign(right):
        return order_of(integer_sign(left), integer_sign(right))
    return order_of(integer_sign(integer_operation(vm, SUBTRACT, left, right)), 0)

cdef bint numbers_equal(Machine* vm, Value left, Value right) noexcept nogil:
    return (compare(vm, real_part(left), real_part(right)) == SAME
            and compare(vm, imaginary_part(left), imaginary_part(right)) == SAME)


cdef Value round_number(Machine* vm, Rounding rounding, Value value) noexcept nogil:
    cdef double number
    cdef Value below
    cdef int order
    if is_float(expect_real(vm, value)):
        number = float_of(value)
        return make_float(vm, floor(number) if rounding == DOWNWARD else ceil(number) if rounding == UPWARD
                          else trunc(number) if rounding == TOWARD_ZERO else nearbyint(number))
    if is_exact_integer(value):
        return value
    below = integer_operation(vm, FLOOR_QUOTIENT, numerator_of(value), denominator_of(value))
    if rounding == TO_EVEN:
        order = compare(vm, times(vm, arithmetic(vm, SUBTRACT, value, below), fixnum(2)), ONE)
        rounding = UPWARD if order == MORE or order == SAME and is_odd(below) else DOWNWARD
    if rounding == UPWARD or rounding == TOWARD_ZERO and integer_sign(below) < 0:
        return integer_operation(vm, ADD, below, ONE)
    return below

cdef Value integral_operation(Machine* vm, Operation operation, Value left, Value right) noexcept nogil:
    """Returns a quotient, a remainder, the GCD or a bitwise combination of two integers, exact or not."""
    cdef Value result
    if not is_integer(left) or not is_integer(right):
        wrong_type(vm, "an integer", right if is_integer(left) else left)
    result = to_exact(vm, right)
    if result == 0 and operation < GCD:
        fail(vm, "division by zero:", left)
    result = integer_operation(vm, operation, to_exact(vm, left), result)
    return to_inexact(vm, result) if is_float(left) or is_float(right) else result

cdef Value exact_power(Machine* vm, Value base, Value exponent) noexcept nogil:
    """Returns an exact real to the power of an exact integer."""
    cdef Value top, bottom
    if integer_sign(exponent) < 0:
        base, exponent = arithmetic(vm, DIVIDE, ONE, base), negate(vm, exponent)
    top, bottom = integer_power(vm, numerator_of(base), exponent), integer_power(vm, denominator_of(base), exponent)
    return top if bottom == ONE else make2(vm, RATIO, top, bottom)
