# The Gregorian calendar, the usual ISO 8601 texts, and dates as data. A day is its ordinal, from 1.
#
# Years here start in March, which puts the leap day last and gives the months a regular pattern: 153 days to five.
#
# A date of Scheme's is a structure whose name no program can spell, so it is compared, hashed, unified and saved by value.

cdef enum:
    LAST_ORDINAL = 3_652_059
    EPOCH_ORDINAL = 719_163
    DAYS_BEFORE_ORDINALS = 305  # from the March before the year 1
    DAYS_IN_400_YEARS = 146_097
    DATE_LENGTH = 10
    LONGEST_ZONE_NAME = 96
    SECONDS_IN_DAY = 86_400
    MICROS_IN_SECOND = 1_000_000

# The arguments of a date. Each is FALSE unless the one before it is there.
cdef enum:
    DATE_ORDINAL
    DATE_MICROS                 # since midnight, by its own clock
    DATE_OFFSET                 # from UTC, in seconds
    DATE_ZONE                   # a symbol, which names a zone of the IANA database
    DATE_PARTS

cdef struct CivilDate:
    int year
    int month
    int day

cdef struct IsoScan:
    TextSpan text
    int64_t at


cdef inline int64_t ordinal_of(int64_t year, int64_t month, int64_t day) noexcept nogil:
    year, month = year - (month < 3), (month + 9) % 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + day - 1 - DAYS_BEFORE_ORDINALS

cdef inline bint is_day_of(int64_t year, int64_t month, int64_t day) noexcept nogil:
    return day >= 1 and (day <= 28 or day <= ordinal_of(year + month // 12, month % 12 + 1, 1) - ordinal_of(year, month, 1))

cdef CivilDate civil_date(int64_t ordinal) noexcept nogil:
    cdef int quarters = 4 * (ordinal + DAYS_BEFORE_ORDINALS) + 3
    cdef int in_century = quarters % DAYS_IN_400_YEARS | 3, in_year = in_century % 1461 // 4
    cdef int month = (5 * in_year + 2) // 153
    return CivilDate(quarters // DAYS_IN_400_YEARS * 100 + in_century // 1461 + (month >= 10), (month + 2) % 12 + 1,
                     in_year - (153 * month + 2) // 5 + 1)

cdef inline int64_t days_since_monday(int64_t ordinal) noexcept nogil:
    return (ordinal + 6) % 7

cdef inline int64_t days_into_year(int64_t ordinal) noexcept nogil:
    return ordinal - ordinal_of(civil_date(ordinal).year, 1, 1)


cdef inline bint is_between(Value value, int64_t least, int64_t most) noexcept nogil:
    return is_fixnum(value) and least <= integer_of(value) <= most

cdef inline bint is_time_of_day(Value micros) noexcept nogil:
    return is_between(micros, 0, <int64_t>SECONDS_IN_DAY * MICROS_IN_SECOND - 1)

cdef bint is_zone_name(Value name) noexcept nogil:
    """Says whether the value is a symbol that could name a zone, and so needs no escapes when it is written."""
    cdef int64_t index
    if not is_symbol(name) or not 0 < symbol_of(name).length <= LONGEST_ZONE_NAME:
        return False
    for index in range(symbol_of(name).length):
        if digit_of(symbol_of(name).name[index]) == 36 and symbol_of(name).name[index] not in b"/_+-":
            return False
    return True

cdef bint are_date_parts(const Value* parts) noexcept nogil:
    return (is_between(parts[DATE_ORDINAL], 1, LAST_ORDINAL)
            and (parts[DATE_MICROS] == FALSE or is_time_of_day(parts[DATE_MICROS]))
            and (parts[DATE_OFFSET] == FALSE
                 or parts[DATE_MICROS] != FALSE and is_between(parts[DATE_OFFSET], 1 - SECONDS_IN_DAY, SECONDS_IN_DAY - 1))
            and (parts[DATE_ZONE] == FALSE or parts[DATE_OFFSET] != FALSE and is_zone_name(parts[DATE_ZONE])))

cdef inline bint is_date(Value value) noexcept nogil:
    """Checks the parts too, since Prolog or a snapshot can put anything under the name."""
    return is_term(value, names.date, DATE_PARTS) and are_date_parts(arguments_of(value))

cdef Value make_date(Machine* vm, const Value* parts) noexcept nogil:
    cdef Value* cell = new_object(vm, STRUCTURE, FUNCTOR + DATE_PARTS)
    cell[FUNCTOR] = names.date
    memcpy(cell + FUNCTOR + 1, parts, DATE_PARTS * sizeof(Value))
    return object_at(cell)


cdef inline void put_iso_field(Machine* vm, Char separator, int64_t number, int width) noexcept nogil:
    put_char(vm, separator)
    put_digits(vm, fixnum(number), 10, width)

cdef void put_iso_day(Machine* vm, int64_t ordinal) noexcept nogil:
    cdef CivilDate date = civil_date(ordinal)
    put_digits(vm, fixnum(date.year), 10, 4)
    put_iso_field(vm, c'-', date.month, 2)
    put_iso_field(vm, c'-', date.day, 2)

cdef void put_iso_offset(Machine* vm, int64_t seconds) noexcept nogil:
    cdef int64_t size = max(seconds, -seconds)
    put_iso_field(vm, c'-' if seconds < 0 else c'+', size // 3600, 2)
    put_iso_field(vm, c':', size // 60 % 60, 2)
    if size % 60:
        put_iso_field(vm, c':', size % 60, 2)

cdef void put_iso_date(Machine* vm, Value date) noexcept nogil:
    """Appends a date with any time and offset that it has, but not the name of its zone."""
    cdef Value* parts = arguments_of(date)
    cdef int64_t micros = integer_of(parts[DATE_MICROS]), seconds = micros // MICROS_IN_SECOND
    charge(vm, 16)
    put_iso_day(vm, integer_of(parts[DATE_ORDINAL]))
    if parts[DATE_MICROS] == FALSE:
        return
    put_iso_field(vm, c'T', seconds // 3600, 2)
    put_iso_field(vm, c':', seconds // 60 % 60, 2)
    put_iso_field(vm, c':', seconds % 60, 2)
    if micros % MICROS_IN_SECOND:
        put_iso_field(vm, c'.', micros % MICROS_IN_SECOND, 6)
    if parts[DATE_OFFSET] != FALSE:
        put_iso_offset(vm, integer_of(parts[DATE_OFFSET]))


cdef inline Char scan_mark(IsoScan* scan) noexcept nogil:
    return span_char(&scan.text, scan.at) if scan.at < scan.text.length else 0

cdef int64_t scan_field(IsoScan* scan, Char separator, int width, int64_t most) noexcept nogil:
    """Reads any separator and so many digits. If they are not there, the scan goes past its end."""
    cdef int64_t number = 0, start = scan.at + (separator != 0)
    cdef bint found = separator == 0 or scan_mark(scan) == separator
    scan.at = start
    while found and scan.at < start + width:
        found = c'0' <= scan_mark(scan) <= c'9'
        number, scan.at = 10 * number + scan_mark(scan) - c'0', scan.at + 1
    if found and number <= most:
        return number
    scan.at = scan.text.length + 1
    return 0

cdef int64_t scan_clock(IsoScan* scan) noexcept nogil:
    """Reads a mark, then HH:MM and any :SS, and returns the seconds."""
    cdef int64_t seconds = scan_field(scan, scan_mark(scan), 2, 23) * 3600
    seconds += scan_field(scan, c':', 2, 59) * 60
    return seconds + scan_field(scan, c':', 2, 59) if scan_mark(scan) == c':' else seconds

cdef bint scan_iso_date(Machine* vm, TextSpan text, Value* parts) noexcept nogil:
    """Fills the parts of a date, if all the text is YYYY-MM-DD and then perhaps a time and an offset with their colons."""
    cdef IsoScan scan = IsoScan(text, 0)
    cdef int64_t year = scan_field(&scan, 0, 4, 9999), month = scan_field(&scan, c'-', 2, 12)
    cdef int64_t day = scan_field(&scan, c'-', 2, 31), micros
    cdef Char mark = scan_mark(&scan)
    vm.fuel -= 6
    parts[DATE_ORDINAL] = fixnum(ordinal_of(year, month, day))
    parts[DATE_MICROS] = parts[DATE_OFFSET] = parts[DATE_ZONE] = FALSE
    if mark == c'T' or mark == c' ':
        vm.fuel -= 6
        micros = scan_clock(&scan) * MICROS_IN_SECOND
        if scan_mark(&scan) == c'.' and scan.at == DATE_LENGTH + 9:
            micros += scan_field(&scan, c'.', 3, 999) * 1000
            micros += scan_field(&scan, 0, 3, 999) if c'0' <= scan_mark(&scan) <= c'9' else 0
        parts[DATE_MICROS], mark = fixnum(micros), scan_mark(&scan)
        if mark == c'Z':
            parts[DATE_OFFSET], scan.at = 0, scan.at + 1
        elif mark == c'+' or mark == c'-':
            parts[DATE_OFFSET] = fixnum(scan_clock(&scan) * (1 if mark == c'+' else -1))
    return year != 0 and month != 0 and is_day_of(year, month, day) and scan.at == text.length
