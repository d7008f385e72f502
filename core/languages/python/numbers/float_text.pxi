# Floats and their decimal digits: `repr`, `float(text)` and `round`.
#
# A power of ten is a power of five and a shift. Up to 5 ** 27 that fits a word, so its product with a mantissa is exact
# in 128 bits. That covers the floats of everyday size, and CPython does the others.

cdef enum:
    MAX_FIVES = 27
    WORD_DIGITS = 19


cdef inline uint64_t word_power(uint64_t base, int exponent) noexcept nogil:
    cdef uint64_t result = 1
    while exponent:
        result *= base if exponent & 1 else 1
        base, exponent = base * base, exponent >> 1
    return result

cdef double decimal_to_double(uint64_t digits, int exponent) noexcept nogil:
    """Returns the float nearest to `digits * 10 ** exponent`, where the exponent is within MAX_FIVES of zero."""
    cdef uint64_t fives = word_power(5, -exponent if exponent < 0 else exponent)
    if exponent >= 0 or digits == 0:
        return ldexp(<double>(<Unsigned128>digits * fives), exponent)
    if (digits | fives) >> 53 == 0:
        return <double>digits / (<double>fives * <double>(1 << -exponent))
    cdef int shift = 128 - bits_in_word(digits)
    cdef Unsigned128 top = <Unsigned128>digits << shift
    # The lowest bit is far below those that are kept, and stands for the remainder.
    return ldexp(<double>(top // fives | (top % fives != 0)), exponent - shift)


cdef uint64_t shortest_digits(double number, int* scale) noexcept nogil:
    """
    Returns the fewest digits that, times 10 ** `scale`, read back as the positive float, and of those the nearest. It is 0
    if the float is too large or small for this method.
    """
    cdef int exponent
    cdef uint64_t mantissa = split_double(number, &exponent), unit = 1
    # So many places make it 18 or 19 digits long. 1233 / 4096 is the logarithm of 2.
    cdef int places = 17 - ((exponent + 52) * 1233 >> 12), shift = 2 - exponent - places
    if places > MAX_FIVES or shift < 0 or places < 0:
        return 0
    cdef Unsigned128 fives = word_power(5, places), fraction = (<Unsigned128>1 << shift) - 1
    cdef Unsigned128 middle = 4 * mantissa * fives
    cdef Unsigned128 below = middle - (fives if mantissa == 1ULL << 52 else 2 * fives), above = middle + 2 * fives
    # What lies halfway to a neighbour reads back as the one whose mantissa is even.
    cdef uint64_t least = <uint64_t>((below + fraction + (mantissa & 1)) >> shift)
    cdef uint64_t most = <uint64_t>((above - (mantissa & 1)) >> shift)
    scale[0] = -places
    while (least + 9) // 10 <= most // 10:
        least, most, unit, scale[0] = (least + 9) // 10, most // 10, unit * 10, scale[0] + 1
    cdef uint64_t digits = <uint64_t>(middle >> shift) // unit, rest = <uint64_t>(middle >> shift) % unit
    digits += 2 * rest > unit or 2 * rest == unit and (middle & fraction != 0 or digits & 1 != 0)
    return min(max(digits, least), most)

cdef Value put_host_float_repr(Machine* vm, Value* number, int _) except -1:
    put_ascii(vm, repr((<double*>number)[0]).encode())
    return NONE

cdef void put_float_repr(Machine* vm, double number) noexcept nogil:
    cdef char spelled[WORD_DIGITS + 1]
    cdef int index, count = 0, scale = 0
    if signbit(number) and not isnan(number):
        put_char(vm, c'-')
    number = fabs(number)
    if number == 0 or not isfinite(number):
        put_ascii(vm, "0.0" if number == 0 else "inf" if number > 0 else "nan")
        return
    cdef uint64_t digits = shortest_digits(number, &scale)
    charge(vm, 20 if digits else 300)
    if digits == 0:
        in_python(vm, put_host_float_repr, <Value*>&number, 0)
        return
    while digits:
        spelled[count], digits = c'0' + digits % 10, digits // 10
        count += 1
    cdef int leading = count + scale - 1
    cdef bint scientific = not -4 <= leading < 16
    cdef int units = count - 1 if scientific else -scale
    for index in range(max(count - 1, units), min(0, units - (not scientific)) - 1, -1):
        if index == units - 1:
            put_char(vm, c'.')
        put_char(vm, spelled[index] if 0 <= index < count else c'0')
    if scientific:
        put_ascii(vm, "e-" if leading < 0 else "e+")
        put_digits(vm, fixnum(-leading if leading < 0 else leading), 10, 2)


cdef bint scan_word(Scan* scan, const char* word) noexcept nogil:
    """Says whether the word, in either case, is all that is left."""
    cdef int64_t index = 0
    while word[index] and scan_ahead(scan, index) == <Char>word[index]:
        index += 1
    return word[index] == 0 and scan.at + index == scan.end

cdef bint scan_decimal(Machine* vm, Scan* scan, int64_t* exponent) noexcept nogil:
    """Reads the rest as a decimal, whose value is the digits left in `vm.text` times 10 ** `exponent`."""
    cdef int64_t count
    cdef bint negative
    cdef Value written
    vm.text.count = 0
    take_digits(vm, scan, 10)
    exponent[0] = -take_digits(vm, scan, 10) if scan_past(scan, c'.') else 0
    count = vm.text.count
    if scan_past(scan, c'e'):
        negative = scan_minus(scan)
        if not take_digits(vm, scan, 10):
            return False
        written = scanned_int(vm, count, 10)
        exponent[0] += (integer_of(written) if is_fixnum(written) else UNLIMITED) * (-1 if negative else 1)
        vm.text.count = count
    return count > 0 and scan.at == scan.end

cdef double scanned_double(Machine* vm, int64_t exponent) noexcept nogil:
    cdef int64_t index, start = 0
    cdef uint64_t digits = 0
    while start < vm.text.count and vm.text.data[start] == c'0':
        start += 1
    if vm.text.count - start <= WORD_DIGITS and -MAX_FIVES <= exponent <= MAX_FIVES:
        for index in range(start, vm.text.count):
            digits = digits * 10 + (vm.text.data[index] - c'0')
        return decimal_to_double(digits, exponent)
    put_char(vm, c'e')
    put_integer(vm, exponent, 10)
    charge(vm, 100 + vm.text.count)
    return float_of(in_python(vm, float_from_text, NULL, 0))

cdef Value float_spelled_by(Machine* vm, Value text) noexcept nogil:
    """Returns the float that a text or bytes spell, or ABSENT."""
    cdef Scan scan = scan_numeral(vm, text)
    cdef bint negative = scan_minus(&scan)
    cdef int64_t exponent
    cdef double number
    if scan_word(&scan, "inf") or scan_word(&scan, "infinity"):
        number = INFINITY
    elif scan_word(&scan, "nan"):
        number = NAN
    elif scan_decimal(vm, &scan, &exponent):
        number = scanned_double(vm, exponent)
    else:
        return ABSENT
    return make_float(vm, -number if negative else number)


cdef Value round_in_python(Machine* vm, Value* number, int places) except -1:
    cdef object host_number = float_of(number[0])
    try:
        return make_float(vm, host_number.__round__(places))
    except OverflowError:
        return ABSENT

cdef Value float_rounded(Machine* vm, Value value, int64_t places) noexcept nogil:
    """Rounds a float's exact value to so many decimal places, half to even."""
    cdef int exponent
    cdef Unsigned128 scaled = split_double(float_of(value), &exponent)
    cdef int64_t shift = -exponent - places
    if not isfinite(float_of(value)) or places >= 0 and shift <= 0:
        return value
    if not 0 <= places <= MAX_FIVES:
        charge(vm, 1000)
        value = in_python(vm, round_in_python, &value, max(places, -400))
        return value if value != ABSENT else raise_as(vm, OVERFLOW_ERROR, "rounded value too large to represent")
    scaled *= word_power(5, places)
    shift = min(shift, 120)
    scaled = (scaled + (<Unsigned128>1 << shift - 1) - 1 + (scaled >> shift & 1)) >> shift
    charge(vm, 6)
    if scaled >> 64:        # more digits than tell floats apart
        return value
    return make_float(vm, copysign(decimal_to_double(<uint64_t>scaled, -places), float_of(value)))
