# The Gregorian calendar, and the usual ISO 8601 texts, for the module `datetime`. A day is its ordinal, from 1.
#
# Years here start in March, which puts the leap day last and gives the months a regular pattern: 153 days to five.

cdef enum:
    LAST_ORDINAL = 3_652_059
    DAYS_BEFORE_ORDINALS = 305  # from the March before the year 1
    DAYS_IN_400_YEARS = 146_097
    DATE_LENGTH = 10

cdef struct CivilDate:
    int year
    int month
    int day


cdef inline int64_t ordinal_of(int64_t year, int64_t month, int64_t day) noexcept nogil:
    year, month = year - (month < 3), (month + 9) % 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + day - 1 - DAYS_BEFORE_ORDINALS

cdef inline bint is_day_of(int64_t year, int64_t month, int64_t day) noexcept nogil:
    return day >= 1 and (day <= 28 or day <= ordinal_of(year + month // 12, month % 12 + 1, 1) - ordinal_of(year, month, 1))

cdef CivilDate civil_date(Machine* vm, Value ordinal) noexcept nogil:
    if not is_fixnum(ordinal) or not 1 <= integer_of(ordinal) <= LAST_ORDINAL:
        raise_as(vm, OVERFLOW_ERROR, "date value out of range")
    cdef int quarters = 4 * (integer_of(ordinal) + DAYS_BEFORE_ORDINALS) + 3
    cdef int in_century = quarters % DAYS_IN_400_YEARS | 3, in_year = in_century % 1461 // 4
    cdef int month = (5 * in_year + 2) // 153
    return CivilDate(quarters // DAYS_IN_400_YEARS * 100 + in_century // 1461 + (month >= 10), (month + 2) % 12 + 1,
                     in_year - (153 * month + 2) // 5 + 1)

cdef Value date_ordinal(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef int64_t parts[3]
    cdef int index
    for index in range(3):
        if as_integer(vm, args[index]) == ABSENT:
            return retry_with_index(vm, args, count, index)
        if not is_fixnum(as_integer(vm, args[index])):
            raise_as(vm, OVERFLOW_ERROR, "Python int too large to convert to C long")
        parts[index] = integer_of(as_integer(vm, args[index]))
    if not 1 <= parts[0] <= 9999:
        raise_as(vm, VALUE_ERROR, "year %d is out of range", parts[0])
    if not 1 <= parts[1] <= 12:
        raise_as(vm, VALUE_ERROR, "month must be in 1..12")
    if not is_day_of(parts[0], parts[1], parts[2]):
        raise_as(vm, VALUE_ERROR, "day is out of range for month")
    return fixnum(ordinal_of(parts[0], parts[1], parts[2]))

cdef Value date_civil(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef CivilDate date = civil_date(vm, args[0])
    cdef Value made = new_tuple(vm, 3)
    items(made)[0], items(made)[1], items(made)[2] = fixnum(date.year), fixnum(date.month), fixnum(date.day)
    return made

cdef Value date_text(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef CivilDate date = civil_date(vm, args[0])
    vm.text.count = 0
    put_digits(vm, fixnum(date.year), 10, 4)
    put_char(vm, c'-')
    put_digits(vm, fixnum(date.month), 10, 2)
    put_char(vm, c'-')
    put_digits(vm, fixnum(date.day), 10, 2)
    return finish_text(vm)


cdef int64_t scan_field(Scan* scan, Char separator, int width, int64_t most) noexcept nogil:
    """Reads any separator and so many digits. If they are not there, the scan goes past its end."""
    cdef int64_t number = 0, start = scan.at + (separator != 0)
    cdef bint found = start + width <= scan.end and (separator == 0 or char_at(scan.text, scan.at) == separator)
    scan.at = start
    while found and scan.at < start + width:
        found = c'0' <= char_at(scan.text, scan.at) <= c'9'
        number, scan.at = 10 * number + char_at(scan.text, scan.at) - c'0', scan.at + 1
    if found and number <= most:
        return number
    scan.at = scan.end + 1
    return 0

cdef inline Char scan_mark(Scan* scan) noexcept nogil:
    return char_at(scan.text, scan.at) if scan.at < scan.end else 0

cdef int64_t scan_date(Scan* scan) noexcept nogil:
    """Reads YYYY-MM-DD, and returns its ordinal or 0."""
    cdef int64_t year = scan_field(scan, 0, 4, 9999), month = scan_field(scan, c'-', 2, 12)
    cdef int64_t day = scan_field(scan, c'-', 2, 31)
    return ordinal_of(year, month, day) if year and month and is_day_of(year, month, day) else 0

cdef Value date_from_iso(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Scan scan = Scan(args[1], 0, DATE_LENGTH)
    cdef int64_t ordinal = scan_date(&scan) if is_text(args[1]) and text_length(args[1]) == DATE_LENGTH else 0
    if not ordinal or args[0] != library_global(vm, "datetime:date") or not is_plain_class(args[0]):
        return hand_to(vm, library_global(vm, "datetime:_date_from_text"), args, 2)
    cdef Value made = new_instance(vm, args[0])
    set_fixed_field(vm, made, literal(vm, "_days"), fixnum(ordinal))
    vm.fuel -= 6
    return made

cdef Value date_scan(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_date_scan(text)` gives a usual datetime's ordinal, and its time and offset in microseconds; or else None."""
    if not is_text(args[0]):
        return NONE
    cdef Scan scan = Scan(args[0], 0, text_length(args[0]))
    cdef int64_t ordinal = scan_date(&scan), micros = 0, minutes
    cdef Value offset = NONE, made
    cdef Char mark = scan_mark(&scan)
    vm.fuel -= 12
    if mark == c'T' or mark == c' ':
        micros = scan_field(&scan, mark, 2, 23) * 60 * 60_000_000
        micros += scan_field(&scan, c':', 2, 59) * 60_000_000
        if scan_mark(&scan) == c':':
            micros += scan_field(&scan, c':', 2, 59) * 1_000_000
            if scan_mark(&scan) == c'.':
                micros += scan_field(&scan, c'.', 3, 999) * 1000
                micros += scan_field(&scan, 0, 3, 999) if c'0' <= scan_mark(&scan) <= c'9' else 0
        mark = scan_mark(&scan)
        if mark == c'Z':
            offset, scan.at = 0, scan.at + 1
        elif mark == c'+' or mark == c'-':
            minutes = scan_field(&scan, mark, 2, 23) * 60
            minutes += scan_field(&scan, c':', 2, 59)
            offset = fixnum(minutes * (60_000_000 if mark == c'+' else -60_000_000))
    if not ordinal or scan.at != scan.end:
        return NONE
    made = new_tuple(vm, 3)
    items(made)[0], items(made)[1], items(made)[2] = fixnum(ordinal), fixnum(micros), offset
    return made


cdef void install_dates(Machine* vm) noexcept nogil:
    module_native(vm, False, "_date_ordinal(year, month, day, /)", date_ordinal, 0)
    module_native(vm, False, "_date_civil(ordinal, /)", date_civil, 0)
    module_native(vm, False, "_date_text(ordinal, /)", date_text, 0)
    module_native(vm, False, "_date_scan(text, /)", date_scan, 0)
    module_native(vm, False, "_date_fromisoformat(cls, text, /)", date_from_iso, 0)
