# Numbers as text, in both directions. Long integers are halved until the pieces are fixnums, so the
# work is charged like any other arithmetic.

cdef enum:
    FIXNUM_DIGITS = 11          # in any radix up to 36
    EXACT_DIGITS = 15           # so many fit a double,
    EXACT_POWER = 22            # and so does this power of ten

cdef struct Numeral:
    const Char* at
    const Char* end
    int radix
    Char exactness              # 'e', 'i' or 0


cdef inline Char ascii_lower(Char code) noexcept nogil:
    return code + 32 if c'A' <= code <= c'Z' else code

cdef inline int digit_of(Char code) noexcept nogil:
    """Returns the value of a digit in any radix up to 36, or 36 if it is no digit."""
    code = ascii_lower(code)
    return code - c'0' if c'0' <= code <= c'9' else code - c'a' + 10 if c'a' <= code <= c'z' else 36

cdef inline Char next_letter(Numeral* numeral) noexcept nogil:
    return ascii_lower(numeral.at[0]) if numeral.at < numeral.end else 0

cdef bint accept(Numeral* numeral, const char* word) noexcept nogil:
    cdef Numeral ahead = numeral[0]
    while word[0]:
        if next_letter(&ahead) != <Char>word[0]:
            return False
        ahead.at, word = ahead.at + 1, word + 1
    numeral.at = ahead.at
    return True

cdef inline int64_t skip_digits(Numeral* numeral) noexcept nogil:
    cdef const Char* start = numeral.at
    while digit_of(next_letter(numeral)) < numeral.radix:
        numeral.at += 1
    return numeral.at - start

cdef Value digits_value(Machine* vm, const Char* digits, int64_t count, int radix) noexcept nogil:
    cdef int64_t index, number = 0, low = count // 2
    cdef Value high
    if count <= FIXNUM_DIGITS:
        for index in range(count):
            number = number * radix + digit_of(digits[index])
        return fixnum(number)
    high = times(vm, integer_power(vm, fixnum(radix), fixnum(low)), digits_value(vm, digits, count - low, radix))
    return arithmetic(vm, ADD, high, digits_value(vm, digits + count - low, low, radix))

cdef Value float_from_text(Machine* vm, Value* _, int __) except -1:
    return make_float(vm, float(text_to_python(vm.text.data, vm.text.count)))

cdef Value scaled_digits(Machine* vm, int64_t power) noexcept nogil:
    """Returns the float nearest to the decimal digits in `vm.text` times that power of ten."""
    cdef int64_t index
    cdef double number = 0, scale = 1
    if vm.text.count <= EXACT_DIGITS and -EXACT_POWER <= power <= EXACT_POWER:
        # Both operands are exact, so the one operation on them rounds correctly.
        for index in range(vm.text.count):
            number = 10 * number + digit_of(vm.text.data[index])
        for index in range(max(power, -power)):
            scale *= 10
        return make_float(vm, number / scale if power < 0 else number * scale)
    put_char(vm, c'e')
    put_integer(vm, power, 10)
    charge(vm, 30 + vm.text.count)
    return in_python(vm, float_from_text, NULL, 0)

cdef Value parse_decimal(Machine* vm, Numeral* numeral, const Char* start) noexcept nogil:
    """Returns the decimal that began at `start` and whose whole part has been read, or FALSE if it is malformed."""
    cdef int64_t count, places = 0, whole = numeral.at - start
    cdef Value exponent = 0
    cdef bint negative
    if accept(numeral, "."):
        places = skip_digits(numeral)
    if whole + places == 0:
        return FALSE
    vm.text.count = 0
    put_chars(vm, start, whole)
    put_chars(vm, numeral.at - places, places)
    if next_letter(numeral) in b"esfdl":
        numeral.at += 1
        negative = not accept(numeral, "+") and accept(numeral, "-")
        count = skip_digits(numeral)
        if count == 0:
            return FALSE
        exponent = times(vm, digits_value(vm, numeral.at - count, count, 10), -ONE if negative else ONE)
    exponent = arithmetic(vm, SUBTRACT, exponent, fixnum(places))
    if numeral.exactness == c'e':
        return times(vm, digits_value(vm, vm.text.data, vm.text.count, 10), exact_power(vm, fixnum(10), exponent))
    put_char(vm, c'e')
    put_integer(vm, integer_of(exponent) if is_fixnum(exponent) else integer_sign(exponent) * UNLIMITED, 10)
    charge(vm, 30 + vm.text.count)
    return in_python(vm, float_from_text, NULL, 0)

cdef Value parse_unsigned(Machine* vm, Numeral* numeral) noexcept nogil:
    cdef const Char* start = numeral.at
    cdef int64_t count = skip_digits(numeral)
    cdef Value number, denominator
    if numeral.radix == 10 and next_letter(numeral) in b".esfdl":
        return parse_decimal(vm, numeral, start)
    if count == 0:
        return FALSE
    number = digits_value(vm, start, count, numeral.radix)
    if next_letter(numeral) == c'/':
        numeral.at = start = numeral.at + 1
        denominator = digits_value(vm, start, skip_digits(numeral), numeral.radix)
        if denominator == 0:
            return FALSE
        number = make_ratio(vm, number, denominator)
    return to_inexact(vm, number) if numeral.exactness == c'i' else number

cdef Value parse_real(Machine* vm, Numeral* numeral) noexcept nogil:
    """Takes the sign of "+i" for a one."""
    cdef Char sign = next_letter(numeral)
    cdef Value number
    if sign != c'+' and sign != c'-':
        return parse_unsigned(vm, numeral)
    numeral.at += 1
    if numeral.exactness != c'e' and accept(numeral, "nan.0"):
        return make_float(vm, NAN)
    if numeral.exactness != c'e' and accept(numeral, "inf.0"):
        number = make_float(vm, INFINITY)
    elif next_letter(numeral) == c'i' and numeral.at + 1 == numeral.end and numeral.radix <= 18:
        number = make_float(vm, 1) if numeral.exactness == c'i' else ONE
    else:
        number = parse_unsigned(vm, numeral)
    return negate(vm, number) if sign == c'-' and number != FALSE else number

cdef Value parse_number(Machine* vm, const Char* codes, int64_t count, int radix) noexcept nogil:
    """Returns the number that the text spells, or FALSE if it is none. The text must not be in `vm.text`."""
    cdef Numeral numeral = Numeral(codes, codes + count, 0, 0)
    cdef Value first, second
    cdef Char mark
    cdef bint signed_first
    while next_letter(&numeral) == c'#' and numeral.at + 1 < numeral.end:
        mark, numeral.at = ascii_lower(numeral.at[1]), numeral.at + 2
        if mark in b"ei" and not numeral.exactness:
            numeral.exactness = mark
        elif mark in b"bodx" and not numeral.radix:
            numeral.radix = 2 if mark == c'b' else 8 if mark == c'o' else 10 if mark == c'd' else 16
        else:
            return FALSE
    numeral.radix = numeral.radix or radix
    signed_first = next_letter(&numeral) in b"+-"
    first = parse_real(vm, &numeral)
    if first == FALSE or numeral.at == numeral.end:
        return first
    if signed_first and numeral.at + 1 == numeral.end and accept(&numeral, "i"):
        return make_complex(vm, 0, first)
    if accept(&numeral, "@"):
        second = parse_real(vm, &numeral)
        return make_polar(vm, first, second) if second != FALSE and numeral.at == numeral.end else FALSE
    second = parse_real(vm, &numeral) if next_letter(&numeral) in b"+-" else FALSE
    if second != FALSE and accept(&numeral, "i") and numeral.at == numeral.end:
        return make_complex(vm, first, second)
    return FALSE

cdef Value make_polar(Machine* vm, Value magnitude, Value angle) noexcept nogil:
    cdef double length = to_double(vm, magnitude), radians = to_double(vm, angle)
    if angle == 0:
        return magnitude
    return make_complex(vm, make_float(vm, length * cos(radians)), make_float(vm, length * sin(radians)))


cdef void put_digits(Machine* vm, Value number, int radix, int64_t width) noexcept nogil:
    """Appends a natural number to `vm.text`, padded with zeros to `width`."""
    cdef int64_t low, rest = integer_of(number)
    cdef Value scale
    if is_fixnum(number):
        while width > 1 and rest >= radix:
            width, rest = width - 1, rest // radix
        for low in range(width - 1):
            put_char(vm, c'0')
        put_integer(vm, integer_of(number), radix)
        return
    low = <int64_t>(bits_in(number) / log2(radix) / 2)
    scale = integer_power(vm, fixnum(radix), fixnum(low))
    put_digits(vm, integer_operation(vm, FLOOR_QUOTIENT, number, scale), radix, width - low)
    put_digits(vm, integer_operation(vm, FLOOR_REMAINDER, number, scale), radix, low)

cdef Value float_to_text(Machine* vm, Value* number, int _) except -1:
    mantissa, marker, exponent = repr(float_of(number[0])).partition("e")
    if marker and 0 < int(exponent) < 21:
        sign, digits = mantissa[:mantissa.startswith("-")], mantissa.lstrip("-").replace(".", "")
        mantissa = sign + digits.ljust(int(exponent) + 1, "0") + ".0"
    elif marker:
        mantissa = f"{mantissa}{'' if '.' in mantissa else '.0'}e{int(exponent):+}"
    put_ascii(vm, mantissa.encode())
    return UNSPECIFIED

cdef void put_number(Machine* vm, Value number, int radix) noexcept nogil:
    """Appends any number to `vm.text`. Floats are written in decimal, whatever the radix."""
    cdef Value imaginary = imaginary_part(number)
    if is_fixnum(number):
        put_integer(vm, integer_of(number), radix)
    elif is_float(number) and not isfinite(float_of(number)):
        put_ascii(vm, "+inf.0" if float_of(number) > 0 else "-inf.0" if float_of(number) < 0 else "+nan.0")
    elif is_float(number):
        charge(vm, 100)
        in_python(vm, float_to_text, &number, 0)
    elif has_kind(number, RATIO):
        put_number(vm, numerator_of(number), radix)
        put_char(vm, c'/')
        put_number(vm, denominator_of(number), radix)
    elif has_kind(number, BIGNUM):
        put_ascii(vm, "-" if integer_sign(number) < 0 else "")
        put_digits(vm, magnitude_of(vm, number), radix, 0)
    else:
        if real_part(number) != 0:
            put_number(vm, real_part(number), radix)
        if (isfinite(float_of(imaginary)) and not signbit(float_of(imaginary)) if is_float(imaginary)
                else integer_sign(numerator_of(imaginary)) > 0):
            put_char(vm, c'+')
        if imaginary == -ONE:
            put_char(vm, c'-')
        elif imaginary != ONE:
            put_number(vm, imaginary, radix)
        put_char(vm, c'i')
