# Reading dates and times by a pattern, as Python's `strptime` does in the C locale.
#
# The pattern becomes *steps* in `vm.text`: characters in lower case, a space for any run of spaces, and directives. As in
# "%m%d", a number may have to give a digit back, so each directive's readings are tried from the longest.

cdef enum:
    TIME_DIRECTIVE = 1 << 24
    MOST_TIME_READINGS = 8

cdef enum TimeFault:
    TIME_SOUND
    TIME_BAD_DIRECTIVE          # `detail` is its letter
    TIME_STRAY_PERCENT
    TIME_MISMATCH
    TIME_LEFT_OVER              # `detail` is where
    TIME_IMPOSSIBLE             # `message` says why

cdef struct TimeReading:
    int64_t end
    int64_t value

cdef struct TimeParser:
    TextSpan text
    bint has[128]               # by the directive's letter
    int64_t values[128]         # a word's is its place in its list, and an offset's is in microseconds
    int64_t ordinal             # which may be a few days outside the calendar
    int64_t seconds
    TimeFault fault
    int64_t detail
    char message[160]


cdef void put_time_steps(Machine* vm, TimeParser* parser, TextSpan pattern, bint any_shorthand) noexcept nogil:
    cdef int64_t at = 0
    cdef Char code, letter
    charge(vm, 2 * pattern.length)
    while at < pattern.length and parser.fault == TIME_SOUND:
        code, at = span_char(&pattern, at), at + 1
        if Py_UNICODE_ISSPACE(code):
            if vm.text.count == 0 or vm.text.data[vm.text.count - 1] != c' ':
                put_char(vm, c' ')
        elif code != c'%':
            put_char(vm, Py_UNICODE_TOLOWER(code))
        elif at == pattern.length:
            parser.fault = TIME_STRAY_PERCENT
        else:
            letter, at = span_char(&pattern, at), at + 1
            if letter in b"cxX" or any_shorthand and time_shorthand(letter)[0]:
                put_time_steps(vm, parser, ascii_span(time_shorthand(letter)), True)
            elif letter == c'%':
                put_char(vm, letter)
            elif letter in b"YGymdjwuUWVHIMSfAaBbpZz" or any_shorthand and letter == c'e':
                put_char(vm, TIME_DIRECTIVE | (c'd' if letter == c'e' else letter))
            else:
                parser.fault, parser.detail = TIME_BAD_DIRECTIVE, letter


cdef inline Char time_char(TimeParser* parser, int64_t at) noexcept nogil:
    return span_char(&parser.text, at) if at < parser.text.length else <Char>TIME_DIRECTIVE

cdef int64_t time_digits(TimeParser* parser, int64_t at, int count) noexcept nogil:
    """Returns the value of so many digits of any script, or -1."""
    cdef int64_t index, number = 0
    for index in range(at, at + count):
        if index >= parser.text.length or Py_UNICODE_TODECIMAL(time_char(parser, index)) < 0:
            return -1
        number = 10 * number + Py_UNICODE_TODECIMAL(time_char(parser, index))
    return number

# Each of the next three fills in the ways to read a directive from a place, the shortest first, and returns their count.

cdef int number_readings(TimeParser* parser, Char letter, int64_t at, TimeReading* found) noexcept nogil:
    cdef int width, count = 0, fewest = 4 if letter in b"YG" else 2 if letter == c'y' else 1
    cdef int most = 4 if letter in b"YG" else 6 if letter == c'f' else 3 if letter == c'j' else 1 if letter in b"wu" else 2
    cdef int64_t number, greatest = (
        12 if letter in b"mI" else 31 if letter == c'd' else 366 if letter == c'j' else 6 if letter == c'w'
        else 7 if letter == c'u' else 53 if letter in b"UWV" else 23 if letter == c'H' else 59 if letter == c'M'
        else 61 if letter == c'S' else 999_999)
    if letter == c'd' and time_char(parser, at) == c' ':    # which stands for a zero
        at, most = at + 1, 1
    for width in range(fewest, most + 1):
        number = time_digits(parser, at, width)
        if (1 if letter in b"mdjuI" else 0) <= number <= greatest:
            for _ in range(most - width if letter == c'f' else 0):
                number *= 10
            found[count] = TimeReading(at + width, number)
            count += 1
    return count

cdef int word_readings(TimeParser* parser, Char letter, int64_t at, TimeReading* found) noexcept nogil:
    cdef const char* word
    cdef int place, size, same
    for place in range(7 if letter in b"Aa" else 12 if letter in b"Bb" else 2):
        if letter in b"AaBb":
            word = DAY_NAMES[place] if letter in b"Aa" else MONTH_NAMES[place]
        else:
            word = ("pm" if place else "am") if letter == c'p' else ("gmt" if place else "utc")
        size, same = 3 if letter in b"ab" else <int>strlen(word), 0
        while same < size and ascii_lower(time_char(parser, at + same)) == ascii_lower(word[same]):
            same += 1
        if same == size:
            found[0] = TimeReading(at + size, place)
            return 1
    return 0

cdef int offset_readings(TimeParser* parser, int64_t at, TimeReading* found) noexcept nogil:
    cdef int index, count, colon = time_char(parser, at + 3) == c':'
    cdef int64_t number, sign = -1 if time_char(parser, at) == c'-' else 1, seconds = time_digits(parser, at + 1, 2) * 3600
    if time_char(parser, at) == c'Z':
        found[0] = TimeReading(at + 1, 0)
        return 1
    if time_char(parser, at) not in b"+-" or seconds < 0:
        return 0
    at += 3
    for index in range(2):
        number = time_digits(parser, at + colon, 2)
        if colon and time_char(parser, at) != c':' or not 0 <= number <= 59:
            return index
        seconds, at = seconds + number * (1 if index else 60), at + colon + 2
        found[index] = TimeReading(at, sign * seconds * MICROS_IN_SECOND)
    count = 2 + (number_readings(parser, c'f', at + 1, found + 2) if time_char(parser, at) == c'.' else 0)
    for index in range(2, count):
        found[index].value = found[1].value + sign * found[index].value
    return count

cdef bint has_time_field(TimeParser* parser, Char letter) noexcept nogil:
    """Says whether that directive has been noted, or another that gives the same field."""
    cdef const char* rivals = ("Yy" if letter in b"Yy" else "mBb" if letter in b"mBb" else "HI" if letter in b"HI"
                               else "Aawu" if letter in b"Aawu" else "UW" if letter in b"UW" else "")
    while rivals[0] and not parser.has[<int>rivals[0]]:
        rivals += 1
    return parser.has[letter] or rivals[0] != 0

cdef bint match_time(Machine* vm, TimeParser* parser, int64_t step, int64_t at) noexcept nogil:
    """Says whether the steps from that one on can be read, and notes the last value for each field."""
    cdef TimeReading readings[MOST_TIME_READINGS]
    cdef int64_t start
    cdef Char letter
    cdef int count
    while step < vm.text.count and vm.text.data[step] < TIME_DIRECTIVE:
        start, letter = at, vm.text.data[step]
        while letter == c' ' and at < parser.text.length and Py_UNICODE_ISSPACE(time_char(parser, at)):
            at += 1
        at += at < parser.text.length and Py_UNICODE_TOLOWER(time_char(parser, at)) == letter
        charge(vm, 1 + at - start)
        if at == start:
            return False
        step += 1
    if step == vm.text.count:
        parser.detail = at
        return True
    letter = vm.text.data[step] - TIME_DIRECTIVE
    count = (offset_readings(parser, at, readings) if letter == c'z' else word_readings(parser, letter, at, readings)
             if letter in b"AaBbpZ" else number_readings(parser, letter, at, readings))
    charge(vm, 12)
    descend(vm)
    while count and not match_time(vm, parser, step + 1, readings[count - 1].end):
        count -= 1
    vm.depth -= 1
    if count and not has_time_field(parser, letter):
        parser.has[letter], parser.values[letter] = True, readings[count - 1].value
    return count > 0


cdef int64_t refuse_time(TimeParser* parser, const char* message) noexcept nogil:
    snprintf(parser.message, sizeof(parser.message), "%s", message)
    parser.fault = TIME_IMPOSSIBLE
    return 0

cdef int64_t ordinal_by_iso_week(TimeParser* parser, int64_t weekday) noexcept nogil:
    cdef bint* has = parser.has
    if has[c'G'] and has[c'j']:
        return refuse_time(parser, "Day of the year directive '%j' is not compatible with ISO year directive '%G'. "
                                   "Use '%Y' instead.")
    if not has[c'G'] and weekday >= 0 and (has[c'Y'] or has[c'y']):
        return refuse_time(parser, "ISO week directive '%V' is incompatible with the year directive '%Y'. "
                                   "Use the ISO year '%G' instead.")
    if not has[c'G']:
        return refuse_time(parser, "ISO week directive '%V' must be used with the ISO year directive '%G' "
                                   "and a weekday directive ('%A', '%a', '%w', or '%u').")
    if not has[c'V'] or weekday < 0:
        return refuse_time(parser, "ISO year directive '%G' must be used with the ISO week directive '%V' "
                                   "and a weekday directive ('%A', '%a', '%w', or '%u').")
    if parser.values[c'G'] == 0:
        return refuse_time(parser, "Year is out of range: 0")
    cdef int64_t week = parser.values[c'V'], fourth = ordinal_of(parser.values[c'G'], 1, 4)
    cdef int64_t monday = fourth - days_since_monday(fourth) + 7 * (week - 1)
    if week == 0 or civil_date(monday + 3).year != parser.values[c'G']:
        return refuse_time(parser, "Invalid week: 53" if week else "Invalid week: 0")
    return monday + weekday

cdef int64_t ordinal_read(TimeParser* parser) noexcept nogil:
    cdef bint* has = parser.has
    cdef int64_t* values = parser.values
    cdef int64_t year = values[c'y'] + (2000 if values[c'y'] < 69 else 1900) if has[c'y'] else (
        values[c'Y'] if has[c'Y'] else 1900)
    cdef int64_t weekday = (values[c'u'] - 1 if has[c'u'] else (values[c'w'] + 6) % 7 if has[c'w']
                            else values[c'A'] if has[c'A'] else values[c'a'] if has[c'a'] else -1)
    cdef int64_t month = values[c'm'] or 1 + (values[c'B'] if has[c'B'] else values[c'b']), day = values[c'd'] or 1
    cdef int64_t first = ordinal_of(year, 1, 1), from_sunday = has[c'U'], week = values[c'U' if has[c'U'] else c'W']
    cdef int64_t into_week = (days_since_monday(first) + from_sunday) % 7
    if has[c'G'] or has[c'V']:
        return ordinal_by_iso_week(parser, weekday)
    if year == 0:
        return refuse_time(parser, "year 0 is out of range")
    if has[c'j']:
        return first + values[c'j'] - 1
    if weekday >= 0 and (has[c'U'] or has[c'W']):
        return first + (7 * (week - 1) + (7 - into_week) % 7 if week else -into_week) + (weekday + from_sunday) % 7
    return ordinal_of(year, month, day) if is_day_of(year, month, day) else refuse_time(
        parser, "day is out of range for month")

cdef bint parse_time(Machine* vm, TimeParser* parser, TextSpan text, TextSpan pattern, bint any_shorthand) noexcept nogil:
    """Returns False if there is a fault. With `any_shorthand` it also takes %F and its kin, which Python refuses."""
    memset(parser, 0, sizeof(TimeParser))
    parser.text, vm.text.count = text, 0
    charge(vm, 30)
    put_time_steps(vm, parser, pattern, any_shorthand)
    if parser.fault != TIME_SOUND:
        return False
    if not match_time(vm, parser, 0, 0):
        parser.fault = TIME_MISMATCH
    elif parser.detail < text.length:
        parser.fault = TIME_LEFT_OVER
    elif parser.values[c'S'] > 59:
        refuse_time(parser, "second must be in 0..59")
    else:
        parser.ordinal = ordinal_read(parser)
    cdef int64_t hour = parser.values[c'I'] % 12 + 12 * parser.values[c'p'] if parser.has[c'I'] else parser.values[c'H']
    parser.seconds = (hour * 60 + parser.values[c'M']) * 60 + parser.values[c'S']
    return parser.fault == TIME_SOUND
