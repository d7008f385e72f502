# Decimals of everyday size: reading them, and the operations whose results are exact. The module `decimal` does the rest.

cdef enum:
    QUICK_EXPONENT = 400        # so a result is well inside the limits of any context that has `_quick_digits`
    QUICK_DIGITS = 36

# A Decimal's `__slots__`, in order.
cdef enum:
    DECIMAL_COEFFICIENT = INSTANCE_FIELDS
    DECIMAL_EXPONENT = INSTANCE_FIELDS + 1
    DECIMAL_SIGN = INSTANCE_FIELDS + 2

cdef struct SmallDecimal:
    bint negative
    Signed128 coefficient
    int64_t exponent


cdef inline Signed128 power_of_ten(int exponent) noexcept nogil:
    return <Signed128>word_power(10, exponent >> 1) * word_power(10, exponent + 1 >> 1)

cdef inline bint fits_digits(Signed128 number, int count) noexcept nogil:
    return number >> 3 * count == 0 or number < power_of_ten(count)

cdef inline bint read_decimal(Machine* vm, Value owner, Value value, SmallDecimal* number) noexcept nogil:
    """Reads a fixnum, or a finite decimal of everyday size, and says whether the value is one."""
    if is_fixnum(value):
        number[0] = SmallDecimal(value < 0, medium_size(integer_of(value)), 0)
        return True
    if not has_kind(value, INSTANCE) or instance_class(vm, value) != owner:
        return False
    cdef Value coefficient = field_at(vm, value, DECIMAL_COEFFICIENT), exponent = field_at(vm, value, DECIMAL_EXPONENT)
    if not is_exact_integer(coefficient) or not is_medium(coefficient) or not is_fixnum(exponent):
        return False
    number[0] = SmallDecimal(field_at(vm, value, DECIMAL_SIGN) != 0, medium_of(coefficient), integer_of(exponent))
    return number.coefficient >= 0 and -QUICK_EXPONENT <= number.exponent <= QUICK_EXPONENT

cdef Value make_decimal(Machine* vm, Value owner, bint negative, Value coefficient, int64_t exponent) noexcept nogil:
    cdef Value* cell = new_object(vm, INSTANCE, DECIMAL_SIGN)
    cell[INSTANCE_CLASS], cell[INSTANCE_EXTRA], cell[DECIMAL_SIGN] = owner, 0, fixnum(negative)
    cell[DECIMAL_COEFFICIENT], cell[DECIMAL_EXPONENT] = coefficient, fixnum(exponent)
    vm.fuel -= 6
    return object_at(cell)

cdef bint lower_exponent(SmallDecimal* number, int64_t exponent) noexcept nogil:
    """Gives the number no more than that exponent, by adding zeros, and says whether there was room."""
    cdef int64_t zeros = number.exponent - exponent
    if zeros > 0:
        if bits_in_medium(number.coefficient) + zeros * 10 // 3 >= 120:
            return False
        number.coefficient, number.exponent = number.coefficient * power_of_ten(zeros), exponent
    return True

cdef inline bint align_decimals(SmallDecimal* left, SmallDecimal* right) noexcept nogil:
    return lower_exponent(left, right.exponent) and lower_exponent(right, left.exponent)

cdef inline Signed128 signed_coefficient(SmallDecimal* number) noexcept nogil:
    return -number.coefficient if number.negative else number.coefficient

cdef bint combine_decimals(Operator op, SmallDecimal* left, SmallDecimal* right) noexcept nogil:
    """Leaves the exact sum, difference or product in `left`, and says whether there was room."""
    if op == TIMES_OPERATOR:
        if bits_in_medium(left.coefficient) + bits_in_medium(right.coefficient) > 126:
            return False
        left[0] = SmallDecimal(left.negative != right.negative, left.coefficient * right.coefficient,
                               left.exponent + right.exponent)
        return True
    if not align_decimals(left, right):
        return False
    right.negative ^= op == MINUS_OPERATOR
    cdef Signed128 total = signed_coefficient(left) + signed_coefficient(right)
    left.negative, left.coefficient = total < 0 or left.negative and right.negative, medium_size(total)
    return True

cdef inline Value decimal_class(Machine* vm) noexcept nogil:
    cdef Value owner = library_global(vm, "decimal:Decimal")
    if unlikely(not is_plain_class(owner)):
        raise_as(vm, TYPE_ERROR, "Decimal is not the library's class")
    return owner

cdef bint is_decimal_operand(Machine* vm, Value owner, Value value) noexcept nogil:
    return is_subclass(vm, class_of(vm, value), owner) or as_integer(vm, value) != ABSENT

cdef bint is_comparable_to_decimal(Machine* vm, Value owner, Operator op, Value value) noexcept nogil:
    """A Fraction and a complex are known by their slots."""
    return (is_decimal_operand(vm, owner, value) or is_float(payload_of(vm, value))
            or named_slot(vm, value, "_denominator") != ABSENT
            or op == EQUAL_OPERATOR and named_slot(vm, value, "_imag") != ABSENT)

cdef Value decimal_operator(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Operator op = <Operator>(variant(vm) & ~REFLECTED_OPERANDS)
    cdef bint reflected = variant(vm) & REFLECTED_OPERANDS != 0
    cdef Value owner = decimal_class(vm), digits
    cdef Value call[3]
    cdef SmallDecimal left, right
    call[1], call[2] = args[reflected], args[not reflected]
    if read_decimal(vm, owner, call[1], &left) and read_decimal(vm, owner, call[2], &right):
        digits = named_slot(vm, library_global(vm, "decimal:_context"), "_quick_digits")
        if (is_fixnum(digits) and digits > 0 and combine_decimals(op, &left, &right)
                and fits_digits(left.coefficient, min(integer_of(digits), <int64_t>QUICK_DIGITS))):
            return make_decimal(vm, owner, left.negative, make_medium(vm, left.coefficient), left.exponent)
    if not is_decimal_operand(vm, owner, args[1]):
        return NOT_IMPLEMENTED
    call[0] = literal(vm, "add" if op == PLUS_OPERATOR else "subtract" if op == MINUS_OPERATOR else "multiply")
    return hand_to(vm, library_global(vm, "decimal:_operate"), call, 3)

cdef Value decimal_comparison(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Operator op = <Operator>variant(vm)
    cdef Value owner = decimal_class(vm)
    cdef Value call[3]
    cdef SmallDecimal left, right
    cdef Signed128 difference
    if (read_decimal(vm, owner, args[0], &left) and read_decimal(vm, owner, args[1], &right)
            and align_decimals(&left, &right)):
        difference = signed_coefficient(&left) - signed_coefficient(&right)
        return boolean(order_satisfies(LESS if difference < 0 else MORE if difference else SAME, op))
    if not is_comparable_to_decimal(vm, owner, op, args[1]):
        return NOT_IMPLEMENTED
    # The answers for less, equal and more.
    call[0], call[1], call[2] = args[0], args[1], new_tuple(vm, 3)
    items(call[2])[0], items(call[2])[1] = boolean(order_satisfies(LESS, op)), boolean(order_satisfies(SAME, op))
    items(call[2])[2] = boolean(order_satisfies(MORE, op))
    return hand_to(vm, library_global(vm, "decimal:_compare"), call, 3)

cdef Value construct_decimal(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value owner = decimal_class(vm), value = given(args, count, 1)
    cdef Value call[3]
    cdef Scan scan
    cdef int64_t exponent
    cdef bint negative, plain = args[0] == owner and not is_given(args, count, 2)
    if plain and is_exact_integer(value):
        return make_decimal(vm, owner, integer_sign(value) < 0, int_magnitude(vm, value), 0)
    if plain and is_text(value):
        scan = scan_numeral(vm, value)
        negative = scan_minus(&scan)
        if scan_decimal(vm, &scan, &exponent) and -QUICK_EXPONENT <= exponent <= QUICK_EXPONENT:
            return make_decimal(vm, owner, negative, scanned_int(vm, 0, 10), exponent)
    call[0], call[1], call[2] = args[0], 0 if value == ABSENT else value, args[2] if is_given(args, count, 2) else NONE
    return hand_to(vm, library_global(vm, "decimal:_new_decimal"), call, 3)

cdef Value decimal_text(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Writes those of up to QUICK_DIGITS digits that need no exponent."""
    cdef SmallDecimal number
    cdef Value call[2]
    if (not is_fixnum(args[0]) and read_decimal(vm, decimal_class(vm), args[0], &number)
            and -QUICK_DIGITS <= number.exponent <= 0 and fits_digits(number.coefficient, QUICK_DIGITS)
            and (number.exponent >= -6 or number.coefficient >= power_of_ten(-6 - number.exponent))):
        return positional_text(vm, &number)
    call[0], call[1] = args[0], library_global(vm, "decimal:_context")
    return hand_to(vm, library_global(vm, "decimal:_text"), call, 2)

cdef inline Value positional_text(Machine* vm, SmallDecimal* number) noexcept nogil:
    cdef uint8_t chars[QUICK_DIGITS + 3]
    cdef int64_t at = sizeof(chars), place = number.exponent
    cdef Unsigned128 rest = number.coefficient, following
    while rest or place <= 0:
        if place == 0 and number.exponent:
            at -= 1
            chars[at] = c'.'
        following = rest // 10 if rest >> 64 else <uint64_t>rest // 10
        at, place = at - 1, place + 1
        chars[at], rest = c'0' + <uint8_t>(rest - 10 * following), following
    if number.negative:
        at -= 1
        chars[at] = c'-'
    vm.fuel -= 4 + sizeof(chars) - at
    return text_from_latin(vm, chars + at, sizeof(chars) - at)

cdef bint raise_flag(Machine* vm, Value context, Value signal) noexcept nogil:
    """Sets a signal's flag and returns true, unless the signal is trapped or the context is shared."""
    cdef Value traps = payload_of(vm, named_slot(vm, context, "_traps"))
    cdef Value flags = payload_of(vm, named_slot(vm, context, "_flags"))
    if is_frozen(context) or not has_kind(traps, DICT) or not has_kind(flags, DICT) or not has_kind(signal, CLASS):
        return False
    cdef Value bits = dict_hash(identity_hash(vm, signal))
    cdef int64_t entry = find_hashed(vm, traps, signal, bits, 0)
    return entry >= 0 and entry_part(vm, traps, entry, DICT_VALUE) == FALSE and put_hashed(vm, flags, signal, bits, TRUE)

cdef bint round_to_exponent(Machine* vm, Value context, SmallDecimal* number, int64_t exponent, Value rounding,
                            int digits) noexcept nogil:
    """Does the common roundings, with their flags, and says whether it could."""
    cdef bint to_even = texts_equal(vm, rounding, literal(vm, "ROUND_HALF_EVEN"))
    cdef bint to_nearest = to_even or texts_equal(vm, rounding, literal(vm, "ROUND_HALF_UP"))
    if not to_nearest and not texts_equal(vm, rounding, literal(vm, "ROUND_DOWN")):
        return False
    if exponent <= number.exponent:
        return lower_exponent(number, exponent) and fits_digits(number.coefficient, digits)
    if exponent - number.exponent > 18 or number.coefficient >> 63 or number.coefficient == 0:
        return False
    cdef uint64_t unit = word_power(10, exponent - number.exponent), whole = <uint64_t>number.coefficient
    cdef uint64_t kept = whole // unit, rest = whole - kept * unit
    number.coefficient = kept + (to_nearest and 2 * rest + (kept & 1 if to_even else 1) > unit)
    return (fits_digits(number.coefficient, digits) and raise_flag(vm, context, library_global(vm, "decimal:Rounded"))
            and (rest == 0 or raise_flag(vm, context, library_global(vm, "decimal:Inexact"))))

cdef Value decimal_quantize(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value owner = decimal_class(vm), context = library_global(vm, "decimal:_context")
    cdef Value digits = named_slot(vm, context, "_quick_digits")
    cdef Value rounding = args[2] if is_given(args, count, 2) else named_slot(vm, context, "_rounding")
    cdef Value call[4]
    cdef SmallDecimal number, model
    if (not is_given(args, count, 3) and is_fixnum(digits) and digits > 0 and is_text(rounding)
            and read_decimal(vm, owner, args[0], &number) and read_decimal(vm, owner, args[1], &model)
            and round_to_exponent(vm, context, &number, model.exponent, rounding,
                                  min(integer_of(digits), <int64_t>QUICK_DIGITS))):
        vm.fuel -= 12
        return make_decimal(vm, owner, number.negative, make_medium(vm, number.coefficient), model.exponent)
    call[0], call[1] = args[0], args[1]
    call[2], call[3] = args[2] if is_given(args, count, 2) else NONE, args[3] if is_given(args, count, 3) else NONE
    return hand_to(vm, library_global(vm, "decimal:_quantize_as_asked"), call, 4)


cdef void install_decimals(Machine* vm) noexcept nogil:
    module_native(vm, True, "_decimal___str__()", decimal_text, 0)
    module_native(vm, True, "_decimal_quantize(exp, rounding=, context=)", decimal_quantize, 0)
    module_native(vm, False, "_decimal___new__(cls, /, value=, context=)", construct_decimal, 0)
    module_native(vm, True, "_decimal___add__(value, /)", decimal_operator, PLUS_OPERATOR)
    module_native(vm, True, "_decimal___radd__(value, /)", decimal_operator, <int>PLUS_OPERATOR | REFLECTED_OPERANDS)
    module_native(vm, True, "_decimal___sub__(value, /)", decimal_operator, MINUS_OPERATOR)
    module_native(vm, True, "_decimal___rsub__(value, /)", decimal_operator, <int>MINUS_OPERATOR | REFLECTED_OPERANDS)
    module_native(vm, True, "_decimal___mul__(value, /)", decimal_operator, TIMES_OPERATOR)
    module_native(vm, True, "_decimal___rmul__(value, /)", decimal_operator, <int>TIMES_OPERATOR | REFLECTED_OPERANDS)
    module_native(vm, True, "_decimal___lt__(value, /)", decimal_comparison, LESS_OPERATOR)
    module_native(vm, True, "_decimal___le__(value, /)", decimal_comparison, AT_MOST_OPERATOR)
    module_native(vm, True, "_decimal___eq__(value, /)", decimal_comparison, EQUAL_OPERATOR)
    module_native(vm, True, "_decimal___gt__(value, /)", decimal_comparison, MORE_OPERATOR)
    module_native(vm, True, "_decimal___ge__(value, /)", decimal_comparison, AT_LEAST_OPERATOR)
