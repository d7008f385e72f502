# Python's operators on plain ints, bools and floats.

cdef Value int_operation(Machine* vm, Operation operation, Value left, Value right) noexcept nogil:
    """Like `integer_operation`, but that medium ints stay out of CPython."""
    if not is_medium(left) or not is_medium(right):
        return big_operation(vm, operation, left, right)
    if are_fixnums(left, right) and operation != MULTIPLY and operation != SHIFT:
        return integer_operation(vm, operation, left, right)
    cdef Signed128 first = medium_of(left), second = medium_of(right), quotient
    vm.fuel -= 2
    if operation == ADD or operation == SUBTRACT:
        return make_medium(vm, first + second if operation == ADD else first - second)
    if operation == MULTIPLY and bits_in_medium(medium_size(first)) + bits_in_medium(medium_size(second)) < 128:
        return make_medium(vm, first * second)
    if operation == FLOOR_QUOTIENT or operation == FLOOR_REMAINDER:
        quotient = first // second
        quotient -= quotient * second != first and (first < 0) != (second < 0)
        return make_medium(vm, quotient if operation == FLOOR_QUOTIENT else first - quotient * second)
    if operation == SHIFT and second <= 0:
        return make_medium(vm, first >> (127 if second < -127 else <int>-second))
    if operation == SHIFT and bits_in_medium(medium_size(first)) + second < 128:
        return make_medium(vm, <Signed128>(<Unsigned128>first << <int>second))
    if operation >= BITWISE_AND:
        return make_medium(vm, first & second if operation == BITWISE_AND else first | second if operation == BITWISE_OR
                           else first ^ second)
    return big_operation(vm, operation, left, right)

cdef Value int_true_quotient(Machine* vm, Value left, Value right) noexcept nogil:
    if right == 0:
        raise_as(vm, ZERO_DIVISION_ERROR, "division by zero")
    if fits_double(left) and fits_double(right):
        return make_float(vm, <double>integer_of(left) / <double>integer_of(right))
    cdef double quotient = float_of(big_operation(vm, DIVIDE, left, int_magnitude(vm, right)))
    if isinf(quotient):
        raise_as(vm, OVERFLOW_ERROR, "integer division result too large for a float")
    return make_float(vm, quotient * integer_sign(right))

cdef Value int_shifted(Machine* vm, Value number, Value places, bint leftward) noexcept nogil:
    if integer_sign(places) < 0:
        raise_as(vm, VALUE_ERROR, "negative shift count")
    if number == 0 or not leftward and not is_fixnum(places):
        return -ONE if integer_sign(number) < 0 else 0
    if not is_fixnum(places):
        raise_as(vm, OVERFLOW_ERROR, "too many digits in integer")
    return int_operation(vm, SHIFT, number, places if leftward else -places)

cdef Value int_power(Machine* vm, Value base, Value exponent) noexcept nogil:
    """The exponent must not be negative."""
    if not are_fixnums(base, exponent) or exponent > fixnum(126) or bits_in(base) * integer_of(exponent) > 126:
        return integer_power(vm, base, exponent)
    cdef Unsigned128 result = 1, square = <Signed128>integer_of(base)
    cdef int64_t rest = integer_of(exponent)
    vm.fuel -= 4
    while rest:
        if rest & 1:
            result *= square
        square *= square
        rest >>= 1
    return make_medium(vm, <Signed128>result)

cdef Value int_binary(Machine* vm, Operator op, Value left, Value right) noexcept nogil:
    if op == PLUS_OPERATOR or op == MINUS_OPERATOR or op == TIMES_OPERATOR:
        return int_operation(vm, ADD if op == PLUS_OPERATOR else SUBTRACT if op == MINUS_OPERATOR else MULTIPLY,
                             left, right)
    if op == DIVIDE_OPERATOR:
        return int_true_quotient(vm, left, right)
    if op == FLOOR_DIVIDE_OPERATOR:
        if right == 0:
            raise_as(vm, ZERO_DIVISION_ERROR, "integer division or modulo by zero")
        return int_operation(vm, FLOOR_QUOTIENT, left, right)
    if op == MODULO_OPERATOR:
        if right == 0:
            raise_as(vm, ZERO_DIVISION_ERROR, "integer modulo by zero")
        return int_operation(vm, FLOOR_REMAINDER, left, right)
    if op == POWER_OPERATOR:
        return int_power(vm, left, right) if integer_sign(right) >= 0 else float_binary(vm, op, left, right)
    if op == LEFT_SHIFT_OPERATOR or op == RIGHT_SHIFT_OPERATOR:
        return int_shifted(vm, left, right, op == LEFT_SHIFT_OPERATOR)
    return int_operation(vm, BITWISE_AND if op == AND_OPERATOR else BITWISE_OR if op == OR_OPERATOR
                         else BITWISE_XOR, left, right)


cdef inline double float_modulo(Machine* vm, double left, double right) noexcept nogil:
    cdef double rest = fmod(left, right)
    vm.fuel -= 4 if fabs(left) < 1e18 * fabs(right) else 500    # it takes a step for each bit of the quotient
    return copysign(0, right) if rest == 0 else rest + right if (rest < 0) != (right < 0) else rest

cdef double float_floor_quotient(Machine* vm, double left, double right) noexcept nogil:
    cdef double rest = fmod(left, right), quotient = (left - rest) / right
    vm.fuel -= 4 if fabs(quotient) < 1e18 else 500
    quotient -= rest != 0 and (rest < 0) != (right < 0)
    return copysign(0, left / right) if quotient == 0 else floor(quotient) + (quotient - floor(quotient) > 0.5)

cdef Value float_power(Machine* vm, double base, double exponent) noexcept nogil:
    cdef double result = pow(base, exponent)
    vm.fuel -= 6
    if likely(isfinite(result)) or not isfinite(base) or not isfinite(exponent):
        return make_float(vm, result)
    if base == 0:
        raise_as(vm, ZERO_DIVISION_ERROR, "0.0 cannot be raised to a negative power")
    if isnan(result):
        return hand_over_two(vm, "_complex_power", make_float(vm, base), make_float(vm, exponent))
    return raise_value(vm, make_exception(vm, known[<int>OVERFLOW_ERROR],
                                          tuple2(vm, fixnum(34), literal(vm, "Numerical result out of range"))))

cdef Value float_binary(Machine* vm, Operator op, Value left, Value right) noexcept nogil:
    cdef double first = 0, second = 0
    as_double(vm, left, &first)
    as_double(vm, right, &second)
    if op == PLUS_OPERATOR or op == MINUS_OPERATOR:
        return make_float(vm, first + second if op == PLUS_OPERATOR else first - second)
    if op == TIMES_OPERATOR:
        return make_float(vm, first * second)
    if op == POWER_OPERATOR:
        return float_power(vm, first, second)
    if second == 0:
        raise_as(vm, ZERO_DIVISION_ERROR, "float division by zero" if op == DIVIDE_OPERATOR
                 else "float modulo" if op == MODULO_OPERATOR else "float floor division by zero")
    return make_float(vm, first / second if op == DIVIDE_OPERATOR else float_modulo(vm, first, second)
                      if op == MODULO_OPERATOR else float_floor_quotient(vm, first, second))


cdef inline bint is_plain_number(Value value) noexcept nogil:
    return is_exact_integer(without_bool(value)) or is_float(value)

cdef inline bint order_satisfies(int order, Operator op) noexcept nogil:
    if op == UNEQUAL_OPERATOR:
        return order != SAME
    return order & (LESS if op == LESS_OPERATOR else LESS | SAME if op == AT_MOST_OPERATOR
                    else SAME if op == EQUAL_OPERATOR else MORE if op == MORE_OPERATOR else MORE | SAME) != 0

cdef Value number_operation(Machine* vm, Operator op, Value left, Value right) noexcept nogil:
    """Operates on or compares plain ints, bools and floats, and may hand over. Anything else gives NOT_IMPLEMENTED."""
    cdef Value first = without_bool(left), second = without_bool(right), result
    if not is_plain_number(first) or not is_plain_number(second):
        return NOT_IMPLEMENTED
    if LESS_OPERATOR <= op <= AT_LEAST_OPERATOR:
        return boolean(order_satisfies(number_order(vm, first, second), op))
    if is_float(first) or is_float(second):
        return float_binary(vm, op, first, second) if op <= POWER_OPERATOR else NOT_IMPLEMENTED
    if op > XOR_OPERATOR:
        return NOT_IMPLEMENTED
    result = int_binary(vm, op, first, second)
    return boolean(result != 0) if op >= AND_OPERATOR and first != left and second != right else result

cdef Value number_unary(Machine* vm, Operator op, Value operand) noexcept nogil:
    """Applies `-`, `+` or `~`. It is NOT_IMPLEMENTED but for a plain int, bool or float."""
    operand = without_bool(operand)
    if not is_plain_number(operand) or op == INVERT_OPERATOR and is_float(operand):
        return NOT_IMPLEMENTED
    if op == POSITIVE_OPERATOR:
        return operand
    if op == INVERT_OPERATOR:
        return int_operation(vm, SUBTRACT, -ONE, operand)
    return make_float(vm, -float_of(operand)) if is_float(operand) else int_negated(vm, operand)

cdef Value number_divmod(Machine* vm, Value left, Value right) noexcept nogil:
    """Returns the quotient and the remainder of two plain numbers."""
    if (is_float(left) or is_float(right)) and number_order(vm, right, 0) == SAME:
        raise_as(vm, ZERO_DIVISION_ERROR, "float divmod()")
    cdef Value quotient = number_operation(vm, FLOOR_DIVIDE_OPERATOR, left, right)
    return tuple2(vm, quotient, number_operation(vm, MODULO_OPERATOR, left, right))

cdef Value modular_power(Machine* vm, Value base, Value exponent, Value modulus) noexcept nogil:
    """Returns `pow` of three plain ints, or hands over."""
    cdef Value operands[3]
    if modulus == 0:
        raise_as(vm, VALUE_ERROR, "pow() 3rd argument cannot be 0")
    if not is_fixnum(modulus) or modulus < 0 or integer_sign(exponent) < 0:
        operands[0], operands[1], operands[2] = base, exponent, modulus
        return hand_over(vm, "_modular_power", operands, 3)
    cdef uint64_t divisor = integer_of(modulus), result = 1 % divisor
    cdef uint64_t square = integer_of(int_operation(vm, FLOOR_REMAINDER, base, modulus))
    cdef int64_t place, length = int_bit_length(vm, exponent)
    charge(vm, 6 * length)
    for place in range(length):
        if int_byte(exponent, place >> 3) >> (place & 7) & 1:
            result = <uint64_t>(<Unsigned128>result * square % divisor)
        square = <uint64_t>(<Unsigned128>square * square % divisor)
    return fixnum(result)
