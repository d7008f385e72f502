# Ints as text, in both directions.

cdef struct Scan:
    Value text                  # TEXT or BYTES
    int64_t at
    int64_t end


cdef void put_int(Machine* vm, Value integer, int radix) noexcept nogil:
    """Appends a plain int to `vm.text`, with its sign but no prefix."""
    if is_fixnum(integer):
        put_integer(vm, integer_of(integer), radix)
        return
    if integer_sign(integer) < 0:
        put_char(vm, c'-')
    integer = int_magnitude(vm, integer)
    if radix & (radix - 1):
        put_digits(vm, integer, radix, 0)
        return
    cdef int width = lowest_bit(radix), pair
    cdef int64_t place = (int_bit_length(vm, integer) - 1) // width * width
    charge(vm, place // width)
    while place >= 0:
        pair = int_byte(integer, place >> 3) | int_byte(integer, (place >> 3) + 1) << 8
        put_integer(vm, pair >> (place & 7) & (radix - 1), radix)
        place -= width


cdef inline Char numeral_char(Value text, int64_t index) noexcept nogil:
    """Returns a character in lower case, with any script's digits and spaces as those of ASCII."""
    cdef Char code = char_at(text, index)
    if likely(code < 128):
        return c' ' if 9 <= code <= 13 else ascii_lower(code)
    if not is_text(text):
        return c'?'
    cdef int digit = Py_UNICODE_TODECIMAL(code)
    return c'0' + digit if digit >= 0 else c' ' if Py_UNICODE_ISSPACE(code) else c'?'

cdef inline Scan scan_numeral(Machine* vm, Value text) noexcept nogil:
    """Starts to read the text, less the spaces around it."""
    cdef Scan scan = Scan(text, 0, text_length(text))
    charge(vm, 4 + scan.end)
    while scan.at < scan.end and numeral_char(text, scan.at) == c' ':
        scan.at += 1
    while scan.at < scan.end and numeral_char(text, scan.end - 1) == c' ':
        scan.end -= 1
    return scan

cdef inline Char scan_ahead(Scan* scan, int64_t offset) noexcept nogil:
    return numeral_char(scan.text, scan.at + offset) if scan.at + offset < scan.end else 0

cdef inline bint scan_past(Scan* scan, Char code) noexcept nogil:
    if scan_ahead(scan, 0) != code:
        return False
    scan.at += 1
    return True

cdef inline bint scan_minus(Scan* scan) noexcept nogil:
    """Reads any sign, and says whether it is a minus."""
    return not scan_past(scan, c'+') and scan_past(scan, c'-')

cdef int64_t take_digits(Machine* vm, Scan* scan, int radix) noexcept nogil:
    """Appends a run of digits to `vm.text`, less single underscores between them, and returns how many there were."""
    cdef int64_t start = vm.text.count
    cdef Char code = scan_ahead(scan, 0)
    while digit_of(code) < radix:
        put_char(vm, code)
        scan.at += 1
        code = scan_ahead(scan, 0)
        if code == c'_' and digit_of(scan_ahead(scan, 1)) < radix:
            scan.at += 1
            code = scan_ahead(scan, 0)
    return vm.text.count - start

cdef Value scanned_int(Machine* vm, int64_t start, int radix) noexcept nogil:
    """Returns the number that the digits in `vm.text` spell, from `start` on."""
    cdef int64_t index, number = 0
    for index in range(start, vm.text.count):
        if multiply_overflows(number, radix, &number) or number >> 60:
            return digits_value(vm, vm.text.data + start, vm.text.count - start, radix)
        number += digit_of(vm.text.data[index])
    return fixnum(number)

cdef Value int_from_text(Machine* vm, Value text, int base) noexcept nogil:
    """Returns the int that a text or bytes spell, or ABSENT. With base 0, a prefix says the radix."""
    cdef Scan scan = scan_numeral(vm, text)
    cdef bint negative = scan_minus(&scan), from_zero = scan_ahead(&scan, 0) == c'0'
    cdef Char mark = scan_ahead(&scan, 1) if from_zero else 0
    cdef int marked = 16 if mark == c'x' else 8 if mark == c'o' else 2 if mark == c'b' else 0
    if marked and (base == 0 or base == marked):
        base, scan.at = marked, scan.at + 2
        scan_past(&scan, c'_')
    vm.text.count = 0
    if not take_digits(vm, &scan, base or 10) or scan.at < scan.end:
        return ABSENT
    cdef Value number = scanned_int(vm, 0, base or 10)
    if base == 0 and from_zero and number != 0:
        return ABSENT
    return int_negated(vm, number) if negative else number
