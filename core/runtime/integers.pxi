# Exact integers of any size.
#
# What does not fit a fixnum is a BIGNUM: the fewest little-endian two's-complement bytes that
# CPython's rule gives, so equal numbers have equal bytes. CPython does the arithmetic, after its
# time and the size of its result have been charged.

cdef enum Operation:
    ADD
    SUBTRACT
    MULTIPLY
    DIVIDE
    FLOOR_QUOTIENT
    FLOOR_REMAINDER
    TRUNCATED_QUOTIENT
    TRUNCATED_REMAINDER
    GCD
    SQUARE_ROOT
    ROOT_AND_REST               # as a pair
    POWER
    SHIFT
    BITWISE_AND
    BITWISE_OR
    BITWISE_XOR

cdef enum:
    ONE = 4                     # the fixnum
    SHORT_RADICAND = 1_000      # bits


cdef inline Value make_integer(Machine* vm, int64_t number) noexcept nogil:
    """Returns a fixnum or a bignum for a number whose magnitude is at most 2 ** 62."""
    cdef Value big
    cdef int index
    if likely(fits_fixnum(number)):
        return fixnum(number)
    big = make_long(vm, BIGNUM, 8)
    for index in range(8):
        (<uint8_t*>items(big))[index] = number >> 8 * index & 0xFF
    return big

cdef inline int integer_sign(Value value) noexcept nogil:
    if is_fixnum(value):
        return (value > 0) - (value < 0)
    return -1 if (<uint8_t*>items(value))[length_of(value) - 1] & 0x80 else 1

cdef inline bint is_odd(Value value) noexcept nogil:
    return (integer_of(value) if is_fixnum(value) else (<uint8_t*>items(value))[0]) & 1

cdef double bits_in(Value value) noexcept nogil:
    """Returns an upper bound on the binary logarithm of an exact integer's magnitude."""
    return log2(max(fabs(<double>integer_of(value)), 1.0)) if is_fixnum(value) else 8.0 * length_of(value)

cdef inline double digits_in(Value value) noexcept nogil:
    """Returns about how many digits of 30 bits CPython gives an exact integer."""
    return 2.0 if is_fixnum(value) else length_of(value) * (8.0 / 30)

cdef object integer_to_python(Value value):
    if is_fixnum(value):
        return integer_of(value)
    return long_from_bytes(<uint8_t*>items(value), length_of(value))

cdef Value integer_from_python(Machine* vm, number) except -1:
    cdef int overflow
    cdef int64_t small = PyLong_AsLongLongAndOverflow(number, &overflow)
    if not overflow and fits_fixnum(small):
        return fixnum(small)
    number = PyNumber_Index(number)     # the parts of a Fraction may be NumPy's
    cdef Value big = make_long_if_room(vm, BIGNUM, bits_in_long(number) // 8 + 1)
    long_to_bytes(number, <uint64_t*>items(big), length_of(big))
    return big


cdef tuple root_and_rest(number):
    """Returns an integer square root and its remainder by Zimmermann's method, which need not square the long root."""
    if bits_in_long(number) < SHORT_RADICAND:
        root = import_module("math").isqrt(number)
        return root, number - root * root
    quarter = (bits_in_long(number) - 1) // 4
    cdef object shift = quarter, mask = (<object>1 << shift) - 1
    upper = number >> shift
    root, rest = root_and_rest(upper >> shift)
    step, rest = divmod(rest << shift | upper & mask, root + root)
    root, rest = (root << shift) + step, (rest << shift | number & mask) - step * step
    return (root, rest) if rest >= 0 else (root - 1, rest + root + root - 1)

cdef object compute_in_python(Operation operation, left, right):
    if operation == ADD:
        return left + right
    if operation == SUBTRACT:
        return left - right
    if operation == MULTIPLY:
        return left * right
    if operation == FLOOR_QUOTIENT:
        return left // right
    if operation == FLOOR_REMAINDER:
        return left % right
    if operation == TRUNCATED_QUOTIENT:
        return left // right if (left < 0) == (right < 0) else -(-left // right)
    if operation == TRUNCATED_REMAINDER:
        return left % right if (left < 0) == (right < 0) else -(-left % right)
    if operation == GCD:
        return import_module("math").gcd(left, right)
    if operation == POWER:
        return left ** right
    if operation == SQUARE_ROOT:
        return import_module("math").isqrt(left)
    if operation == SHIFT:
        return left << right if right >= 0 else left >> -right
    if operation == BITWISE_AND:
        return left & right
    if operation == BITWISE_OR:
        return left | right
    if operation == BITWISE_XOR:
        return left ^ right
    try:
        return left / right
    except OverflowError:
        return INFINITY if left > 0 else -INFINITY

cdef Value big_step(Machine* vm, Value* args, int operation) except -1:
    left = integer_to_python(args[0])
    if operation == ROOT_AND_REST:
        root, rest = root_and_rest(left)
        return cons(vm, integer_from_python(vm, root), integer_from_python(vm, rest))
    # CPython squares in half the time, if it is given one object twice.
    result = compute_in_python(<Operation>operation, left, left if args[1] == args[0] else integer_to_python(args[1]))
    return make_float(vm, result) if operation == DIVIDE else integer_from_python(vm, result)

cdef Value big_operation(Machine* vm, Operation operation, Value left, Value right) noexcept nogil:
    """Has CPython operate on two integers, charging first. DIVIDE gives the nearest float, and needs a positive divisor."""
    cdef Value operands[2]
    # CPython works on digits of 30 bits, multiplies by Karatsuba's method and divides by the schoolbook's.
    cdef double first = digits_in(left), second = digits_in(right)
    cdef double result = max(first, second), steps = 0
    if operation == MULTIPLY:
        result, steps = first + second, 8 * result * (pow(min(first, second), 0.585) if min(first, second) > 16 else 5)
    elif FLOOR_QUOTIENT <= operation <= TRUNCATED_REMAINDER:
        steps = 2 * max(first - second, 1.0) * second
    elif GCD <= operation <= ROOT_AND_REST:
        steps = 2 * result * (min(first, second) if operation == GCD else first)
    elif operation == POWER or operation == SHIFT:
        result = <double>integer_of(right) if is_fixnum(right) else integer_sign(right) * 1e30
        result = bits_in(left) / 30 * result if operation == POWER else max(first + result / 30, 0.0)
        steps = 5 * pow(result, 1.585) if operation == POWER else 0
    if result / 2 > vm.memory_words:
        throw(vm, OUT_OF_MEMORY)
    # CPython cannot be stopped for the clock. A step takes it about a nanosecond.
    if vm.deadline and steps > 1e7 and seconds_left(vm) < steps * 1e-9:
        reach_limit(vm, OUT_OF_TIME)
    charge_estimate(vm, 40 + 2 * (first + second + result) + steps / 5)
    operands[0], operands[1] = left, right
    return in_python(vm, big_step, operands, operation)


cdef inline int64_t floor_remainder(int64_t left, int64_t right) noexcept nogil:
    cdef int64_t remainder = left % right
    return remainder + right if remainder and remainder ^ right < 0 else remainder

cdef Value integer_operation(Machine* vm, Operation operation, Value left, Value right) noexcept nogil:
    """Operates on two exact integers. A divisor must not be zero, nor an exponent or a radicand negative."""
    cdef int64_t first = integer_of(left), second = integer_of(right), result = 1
    if not are_fixnums(left, right):
        return big_operation(vm, operation, left, right)
    if operation == ADD:
        return make_integer(vm, first + second)
    if operation == SUBTRACT:
        return make_integer(vm, first - second)
    if operation == MULTIPLY and not multiply_overflows(left, second, &result):
        return result
    if operation == FLOOR_QUOTIENT:
        return make_integer(vm, (first - floor_remainder(first, second)) // second)
    if operation == FLOOR_REMAINDER:
        return fixnum(floor_remainder(first, second))
    if operation == TRUNCATED_QUOTIENT:
        return make_integer(vm, first // second)
    if operation == TRUNCATED_REMAINDER:
        return fixnum(first % second)
    if operation == GCD:
        while second:
            first, second = second, first % second
            vm.fuel -= 1
        return make_integer(vm, -first if first < 0 else first)
    if operation == POWER and bits_in(left) * second < 60:
        while second:
            result *= first if second & 1 else 1
            second >>= 1
            first *= first if second else 1
            vm.fuel -= 1
        return fixnum(result)
    if operation == SQUARE_ROOT and first < 1LL << 52:
        return fixnum(<int64_t>sqrt(first))
    if operation == ROOT_AND_REST and first < 1LL << 52:
        result = <int64_t>sqrt(first)
        return cons(vm, fixnum(result), fixnum(first - result * result))
    if operation == SHIFT and (second <= 0 or bits_in(left) + second < 60):
        return fixnum(first >> min(-second, 63) if second <= 0 else first * (1LL << second))
    if operation >= BITWISE_AND:
        return left & right if operation == BITWISE_AND else left | right if operation == BITWISE_OR else left ^ right
    return big_operation(vm, operation, left, right)

cdef Value integer_power(Machine* vm, Value base, Value exponent) noexcept nogil:
    # These three bases are the only ones whose powers stay small.
    if exponent and (base == 0 or base == ONE or base == -ONE):
        exponent = fixnum(2 - is_odd(exponent))
    return integer_operation(vm, POWER, base, exponent)
