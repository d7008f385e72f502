# Floats as text with a given precision, correctly rounded, and without the GIL.

cdef enum:
    EXACT_PLACES = 1100         # after so many, the digits of any double are zeros
    QUICK_PLACES = 15

# The number 0.digits times 10 ** point. Digits before the first and after the last are zeros.
cdef struct RoundedDigits:
    int64_t count
    int64_t point
    char digits[EXACT_PLACES + 340]


cdef void round_with_snprintf(Machine* vm, double magnitude, bint scientific, int64_t places,
                              RoundedDigits* number) noexcept nogil:
    cdef const char* at = number.digits
    places = min(places, EXACT_PLACES)
    charge(vm, 60 + 4 * places + (0 if 1e-20 < magnitude < 1e20 else 600))
    snprintf(number.digits, sizeof(number.digits), "%.*e" if scientific else "%.*f", <int>places, magnitude)
    number.count = 0
    while at[0] and at[0] != c'e':
        if c'0' <= at[0] <= c'9':       # the decimal point is the locale's
            number.digits[number.count] = at[0]
            number.count += 1
        at += 1
    number.point = atoi(at + 1) + 1 if scientific else number.count - places

cdef void round_to_places(Machine* vm, double magnitude, int64_t places, RoundedDigits* number) noexcept nogil:
    cdef int64_t index, rest, scale = 1
    for index in range(min(places, QUICK_PLACES)):
        scale *= 10
    cdef double scaled = magnitude * scale
    cdef int64_t whole = <int64_t>scaled if scaled < 1e15 else -1
    # Halves are doubles here, so rounding the product cannot have taken it across one. It may have taken it onto one.
    if places > QUICK_PLACES or whole < 0 or scaled == whole + 0.5:
        round_with_snprintf(vm, magnitude, False, places, number)
        return
    whole += scaled > whole + 0.5
    rest, number.count = whole, 0
    while rest:
        rest, number.count = rest // 10, number.count + 1
    for index in range(number.count - 1, -1, -1):
        number.digits[index], whole = c'0' + whole % 10, whole // 10
    number.point = number.count - places

cdef void put_positional(Machine* vm, const RoundedDigits* number, int64_t point, int64_t places,
                         bint keeps_point) noexcept nogil:
    """Appends the digits with the point after `point` of them, and then so many places."""
    cdef int64_t index
    make_text_room(vm, max(point, 1) + 1 + places)
    for index in range(min(point - 1, 0), point + places):
        if index == point:
            put_char(vm, c'.')
        put_char(vm, number.digits[index] if 0 <= index < number.count else c'0')
    if keeps_point and not places:
        put_char(vm, c'.')

cdef void put_scientific(Machine* vm, const RoundedDigits* number, int64_t places, bint keeps_point) noexcept nogil:
    put_positional(vm, number, 1, places, keeps_point)
    put_ascii(vm, "e+" if number.point > 0 else "e-")
    put_ascii(vm, "0" if -9 < number.point < 11 else "")
    put_integer(vm, number.point - 1 if number.point > 0 else 1 - number.point, 10)

cdef void put_general(Machine* vm, double magnitude, int64_t precision, bint alternate, bint like_repr) noexcept nogil:
    """Appends so many significant digits. With `like_repr`, a whole number that has no exponent ends in `.0`."""
    cdef RoundedDigits number
    round_with_snprintf(vm, magnitude, True, precision - 1, &number)
    while number.count > 1 and number.digits[number.count - 1] == c'0':
        number.count -= 1
    cdef int64_t shown = precision if alternate else number.count
    if -4 < number.point <= precision - like_repr:
        put_positional(vm, &number, number.point, max(shown - number.point, <int64_t>like_repr), alternate)
    else:
        put_scientific(vm, &number, shown - 1, alternate)

cdef void put_rounded(Machine* vm, double magnitude, Char style, int64_t precision, bint alternate) noexcept nogil:
    """Appends a finite number that has no sign. The style is `e`, `f`, `g`, or 0 for the one that is like a repr."""
    cdef RoundedDigits number
    if style == c'f':
        round_to_places(vm, magnitude, precision, &number)
        put_positional(vm, &number, number.point, precision, alternate)
    elif style == c'e':
        round_with_snprintf(vm, magnitude, True, precision, &number)
        put_scientific(vm, &number, precision, alternate)
    else:
        put_general(vm, magnitude, max(precision, 1), alternate, style == 0)
