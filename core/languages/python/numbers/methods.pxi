# The types int, bool and float, and the built-in functions of numbers. builtins/numbers.py has what is rare.

cdef enum:
    REFLECTED_OPERANDS = 64     # added to an Operator, in a native's variant


cdef inline Value number_operand(Machine* vm, Value receiver, Value other) noexcept nogil:
    """Returns the plain number that a method of an int or a float takes another value for, or ABSENT."""
    return payload_of(vm, other) if is_float(receiver) and is_float(payload_of(vm, other)) else as_integer(vm, other)

cdef Value number_binary_method(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value left = receiver_of(vm, args), right = number_operand(vm, left, args[1])
    cdef Operator op = <Operator>(variant(vm) & ~REFLECTED_OPERANDS)
    if variant(vm) & REFLECTED_OPERANDS:
        left, right = right, left
    if not is_given(args, count, 2):
        return number_operation(vm, op, left, right)
    if native_of(vm.callee).owner == FLOAT_CLASS:
        raise_as(vm, TYPE_ERROR, "pow() 3rd argument not allowed unless all arguments are integers")
    if left == ABSENT or right == ABSENT or as_integer(vm, args[2]) == ABSENT:
        return NOT_IMPLEMENTED
    return modular_power(vm, left, right, as_integer(vm, args[2]))

cdef Value bool_binary_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if args[0] != TRUE and args[0] != FALSE:
        receiver_of(vm, args)
    return number_operation(vm, <Operator>variant(vm), args[0], payload_of(vm, args[1]))

cdef Value number_divmod_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value receiver = receiver_of(vm, args), other = number_operand(vm, receiver, args[1])
    if other == ABSENT:
        return NOT_IMPLEMENTED
    return number_divmod(vm, other, receiver) if variant(vm) else number_divmod(vm, receiver, other)

cdef Value number_unary_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return number_unary(vm, <Operator>variant(vm), receiver_of(vm, args))

cdef inline Value number_magnitude(Machine* vm, Value number) noexcept nogil:
    return make_float(vm, fabs(float_of(number))) if is_float(number) else int_magnitude(vm, number)

cdef Value number_abs_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return number_magnitude(vm, receiver_of(vm, args))

cdef Value number_itself(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return receiver_of(vm, args)

cdef Value number_imag(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return make_float(vm, 0) if is_float(receiver_of(vm, args)) else 0

cdef Value number_bool_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(number_order(vm, receiver_of(vm, args), 0) != SAME)

cdef Value number_hash_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return make_integer(vm, number_hash(vm, receiver_of(vm, args)))

cdef Value number_repr_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value number = receiver_of(vm, args)
    vm.text.count = 0
    if is_float(number):
        put_float_repr(vm, float_of(number))
    else:
        put_int(vm, number, 10)
    return finish_text(vm)

cdef Value bool_repr_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return literal(vm, "True") if receiver_of(vm, args) == TRUE else literal(vm, "False")

cdef Value number_float_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef double number = 0
    as_double(vm, receiver_of(vm, args), &number)
    return make_float(vm, number)

cdef Value number_is_integer(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(is_integer(receiver_of(vm, args)))

cdef Value number_as_ratio(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value number = receiver_of(vm, args)
    cdef int exponent
    if not is_float(number):
        return tuple2(vm, number, ONE)
    if isnan(float_of(number)):
        raise_as(vm, VALUE_ERROR, "cannot convert NaN to integer ratio")
    if isinf(float_of(number)):
        raise_as(vm, OVERFLOW_ERROR, "cannot convert Infinity to integer ratio")
    if is_integer(number):
        return tuple2(vm, int_from_double(vm, float_of(number)), ONE)
    cdef int64_t mantissa = split_double(float_of(number), &exponent)
    cdef int zeros = bits_in_word(mantissa & -mantissa) - 1
    return tuple2(vm, fixnum(-(mantissa >> zeros) if float_of(number) < 0 else mantissa >> zeros),
                  int_operation(vm, SHIFT, ONE, fixnum(-exponent - zeros)))

cdef inline Value whole_number(Machine* vm, Rounding rounding, Value number) noexcept nogil:
    if not is_float(number):
        return number
    cdef double real = float_of(number)
    return int_from_double(vm, floor(real) if rounding == DOWNWARD else ceil(real) if rounding == UPWARD
                           else real if rounding == TOWARD_ZERO else nearbyint(real))

cdef Value number_whole_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return whole_number(vm, <Rounding>variant(vm), receiver_of(vm, args))

cdef Value rounded_number(Machine* vm, Value number, Value* args, int64_t count) noexcept nogil:
    """Does `round` for a plain int or float, which stands for the first argument."""
    if not is_given(args, count, 1):
        return whole_number(vm, TO_EVEN, number)
    cdef Value places = as_integer(vm, args[1])
    if places == ABSENT:
        return retry_with_index(vm, args, count, 1)
    if is_float(number):
        return float_rounded(vm, number, integer_of(places) if is_fixnum(places) else integer_sign(places) * UNLIMITED)
    return number if integer_sign(places) >= 0 else hand_over_two(vm, "_round_int", number, places)

cdef Value number_round_method(Machine* vm, Value* args, int64_t count) noexcept nogil:
    return rounded_number(vm, receiver_of(vm, args), args, count)


cdef Value int_denominator(Machine* vm, Value* args, int64_t _) noexcept nogil:
    receiver_of(vm, args)
    return ONE

cdef Value int_bit_length_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return fixnum(int_bit_length(vm, receiver_of(vm, args)))

cdef Value int_bit_count(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value number = int_magnitude(vm, receiver_of(vm, args))
    cdef int64_t index, total = 0
    if is_fixnum(number):
        return fixnum(count_ones(number))
    charge(vm, length_of(number) >> 3)
    for index in range(length_of(number) + 7 >> 3):
        total += count_ones(items(number)[index])
    return fixnum(total)

cdef Value int_to_bytes(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_int_to_bytes(number, length, little)` gives the lowest bytes of the two's complement."""
    cdef Value number = as_integer(vm, args[0])
    cdef int64_t index, length = integer_of(args[1])
    if number == ABSENT or not is_fixnum(args[1]) or length < 0:
        raise_as(vm, OVERFLOW_ERROR, "Python int too large to convert to C ssize_t")
    cdef Value made = new_text(vm, BYTES, length, False)
    charge(vm, length >> 1)
    for index in range(length):
        narrow_data(made)[index if args[2] == TRUE else length - 1 - index] = int_byte(number, index)
    return made

cdef Value bytes_to_long(Machine* vm, Value* args, int _) except -1:
    return integer_from_python(vm, int.from_bytes(host_bytes(args[0]), "little" if args[1] == TRUE else "big"))

cdef Value int_from_bytes(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_int_from_bytes(data, little)` gives a natural number."""
    if not has_kind(args[0], BYTES):
        raise_as(vm, TYPE_ERROR, "cannot convert '%T' object to bytes", args[0])
    cdef int64_t index, length = text_bytes(args[0])
    cdef Signed128 number = 0
    if length > MEDIUM_BYTES:
        charge(vm, 60 + length)
        return in_python(vm, bytes_to_long, args, 0)
    for index in range(length):
        number = number << 8 | narrow_data(args[0])[length - 1 - index if args[1] == TRUE else index]
    return make_medium(vm, number)


cdef inline bint is_numeral_kind(Value value) noexcept nogil:
    return is_text(value) or has_kind(value, BYTES)

cdef Value construct_int(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value value = flattened(vm, given(args, count, 0)), base = given(args, count, 1), number
    if base == ABSENT and is_plain_number(value):
        return whole_number(vm, TOWARD_ZERO, without_bool(value))
    if not is_numeral_kind(value) or base != ABSENT and not (is_fixnum(base) and (base == 0 or 2 <= integer_of(base) <= 36)):
        return hand_over_two(vm, "_int_of", value, base)
    base = fixnum(10) if base == ABSENT else base
    number = int_from_text(vm, value, integer_of(base))
    return number if number != ABSENT else hand_over_two(vm, "_refuse_int", value, base)

cdef Value construct_float(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value value = flattened(vm, given(args, count, 0)), made
    cdef double number = 0
    if value == ABSENT or as_double(vm, value, &number):
        return value if is_float(value) else make_float(vm, number)
    if not is_numeral_kind(value):
        return hand_over(vm, "_float_of", args, 1)
    made = float_spelled_by(vm, value)
    return made if made != ABSENT else hand_over(vm, "_refuse_float", args, 1)


cdef Value abs_builtin(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if is_plain_number(args[0]):
        return number_magnitude(vm, without_bool(args[0]))
    cdef Value method = special(vm, args[0], "__abs__")
    if method == ABSENT:
        raise_as(vm, TYPE_ERROR, "bad operand type for abs(): '%T'", args[0])
    return call_method(vm, method, args, 1)

cdef Value divmod_builtin(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if is_plain_number(args[0]) and is_plain_number(args[1]):
        return number_divmod(vm, args[0], args[1])
    return hand_over(vm, "_divmod_of", args, 2)

cdef Value pow_builtin(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if not is_given(args, count, 2):
        if is_plain_number(args[0]) and is_plain_number(args[1]):
            return number_operation(vm, POWER_OPERATOR, args[0], args[1])
        return hand_over(vm, "_power_of", args, 2)
    if is_exact_integer(args[0]) and is_exact_integer(args[1]) and is_exact_integer(args[2]):
        return modular_power(vm, args[0], args[1], args[2])
    return hand_over(vm, "_power_of", args, 3)

cdef Value round_builtin(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if is_plain_number(args[0]):
        return rounded_number(vm, without_bool(args[0]), args, count)
    cdef Value method = special(vm, args[0], "__round__")
    if method == ABSENT:
        raise_as(vm, TYPE_ERROR, "type %T doesn't define __round__ method", args[0])
    return call_method(vm, method, args, 1 + is_given(args, count, 1))

cdef Value radix_builtin(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value number = as_integer(vm, args[0])
    cdef int radix = variant(vm)
    if number == ABSENT:
        return retry_with_index(vm, args, count, 0)
    vm.text.count = 0
    put_ascii(vm, "-0" if integer_sign(number) < 0 else "0")
    put_char(vm, c'x' if radix == 16 else c'o' if radix == 8 else c'b')
    put_int(vm, int_magnitude(vm, number), radix)
    return finish_text(vm)


cdef void install_number_operator(Machine* vm, Known owner, const char* forward, const char* reflected,
                                  Operator op) noexcept nogil:
    native_method(vm, owner, forward, number_binary_method, op)
    native_method(vm, owner, reflected, number_binary_method, <int>op | REFLECTED_OPERANDS)

cdef void install_number_methods(Machine* vm, Known owner) noexcept nogil:
    """Defines what int and float have in common."""
    install_number_operator(vm, owner, "__add__(value, /)", "__radd__(value, /)", PLUS_OPERATOR)
    install_number_operator(vm, owner, "__sub__(value, /)", "__rsub__(value, /)", MINUS_OPERATOR)
    install_number_operator(vm, owner, "__mul__(value, /)", "__rmul__(value, /)", TIMES_OPERATOR)
    install_number_operator(vm, owner, "__truediv__(value, /)", "__rtruediv__(value, /)", DIVIDE_OPERATOR)
    install_number_operator(vm, owner, "__floordiv__(value, /)", "__rfloordiv__(value, /)", FLOOR_DIVIDE_OPERATOR)
    install_number_operator(vm, owner, "__mod__(value, /)", "__rmod__(value, /)", MODULO_OPERATOR)
    install_number_operator(vm, owner, "__pow__(value, mod=, /)", "__rpow__(value, mod=, /)", POWER_OPERATOR)
    native_method(vm, owner, "__lt__(value, /)", number_binary_method, LESS_OPERATOR)
    native_method(vm, owner, "__le__(value, /)", number_binary_method, AT_MOST_OPERATOR)
    native_method(vm, owner, "__eq__(value, /)", number_binary_method, EQUAL_OPERATOR)
    native_method(vm, owner, "__ne__(value, /)", number_binary_method, UNEQUAL_OPERATOR)
    native_method(vm, owner, "__gt__(value, /)", number_binary_method, MORE_OPERATOR)
    native_method(vm, owner, "__ge__(value, /)", number_binary_method, AT_LEAST_OPERATOR)
    native_method(vm, owner, "__divmod__(value, /)", number_divmod_method, False)
    native_method(vm, owner, "__rdivmod__(value, /)", number_divmod_method, True)
    native_method(vm, owner, "__neg__()", number_unary_method, NEGATIVE_OPERATOR)
    native_method(vm, owner, "__pos__()", number_itself, 0)
    native_method(vm, owner, "__abs__()", number_abs_method, 0)
    native_method(vm, owner, "__bool__()", number_bool_method, 0)
    native_method(vm, owner, "__hash__()", number_hash_method, 0)
    native_method(vm, owner, "__repr__()", number_repr_method, 0)
    native_method(vm, owner, "__float__()", number_float_method, 0)
    native_method(vm, owner, "__int__()", number_whole_method, TOWARD_ZERO)
    native_method(vm, owner, "__trunc__()", number_whole_method, TOWARD_ZERO)
    native_method(vm, owner, "__floor__()", number_whole_method, DOWNWARD)
    native_method(vm, owner, "__ceil__()", number_whole_method, UPWARD)
    native_method(vm, owner, "__round__(ndigits=, /)", number_round_method, 0)
    native_method(vm, owner, "as_integer_ratio()", number_as_ratio, 0)
    native_method(vm, owner, "conjugate()", number_itself, 0)
    native_method(vm, owner, "is_integer()", number_is_integer, 0)
    native_method(vm, owner, "@property real()", number_itself, 0)
    native_method(vm, owner, "@property imag()", number_imag, 0)

cdef void install_numbers(Machine* vm) noexcept nogil:
    install_number_methods(vm, INT_CLASS)
    install_number_operator(vm, INT_CLASS, "__lshift__(value, /)", "__rlshift__(value, /)", LEFT_SHIFT_OPERATOR)
    install_number_operator(vm, INT_CLASS, "__rshift__(value, /)", "__rrshift__(value, /)", RIGHT_SHIFT_OPERATOR)
    install_number_operator(vm, INT_CLASS, "__and__(value, /)", "__rand__(value, /)", AND_OPERATOR)
    install_number_operator(vm, INT_CLASS, "__or__(value, /)", "__ror__(value, /)", OR_OPERATOR)
    install_number_operator(vm, INT_CLASS, "__xor__(value, /)", "__rxor__(value, /)", XOR_OPERATOR)
    native_method(vm, INT_CLASS, "@staticmethod _construct(x=, /, base=)", construct_int, 0)
    native_method(vm, INT_CLASS, "__invert__()", number_unary_method, INVERT_OPERATOR)
    native_method(vm, INT_CLASS, "__index__()", number_itself, 0)
    native_method(vm, INT_CLASS, "bit_length()", int_bit_length_method, 0)
    native_method(vm, INT_CLASS, "bit_count()", int_bit_count, 0)
    native_method(vm, INT_CLASS, "@property numerator()", number_itself, 0)
    native_method(vm, INT_CLASS, "@property denominator()", int_denominator, 0)
    native_function(vm, "_int_to_bytes(number, length, little, /)", int_to_bytes, 0)
    native_function(vm, "_int_from_bytes(data, little, /)", int_from_bytes, 0)

    native_method(vm, BOOL_CLASS, "__repr__()", bool_repr_method, 0)
    native_method(vm, BOOL_CLASS, "__and__(value, /)", bool_binary_method, AND_OPERATOR)
    native_method(vm, BOOL_CLASS, "__rand__(value, /)", bool_binary_method, AND_OPERATOR)
    native_method(vm, BOOL_CLASS, "__or__(value, /)", bool_binary_method, OR_OPERATOR)
    native_method(vm, BOOL_CLASS, "__ror__(value, /)", bool_binary_method, OR_OPERATOR)
    native_method(vm, BOOL_CLASS, "__xor__(value, /)", bool_binary_method, XOR_OPERATOR)
    native_method(vm, BOOL_CLASS, "__rxor__(value, /)", bool_binary_method, XOR_OPERATOR)

    install_number_methods(vm, FLOAT_CLASS)
    native_method(vm, FLOAT_CLASS, "@staticmethod _construct(x=, /)", construct_float, 0)

    native_function(vm, "abs(x, /)", abs_builtin, 0)
    native_function(vm, "divmod(x, y, /)", divmod_builtin, 0)
    native_function(vm, "pow(base, exp, mod=)", pow_builtin, 0)
    native_function(vm, "round(number, ndigits=)", round_builtin, 0)
    native_function(vm, "bin(number, /)", radix_builtin, 2)
    native_function(vm, "oct(number, /)", radix_builtin, 8)
    native_function(vm, "hex(number, /)", radix_builtin, 16)
