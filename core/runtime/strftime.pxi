# Writing dates and times by a pattern, as the GNU C library does in the C locale.

cdef const char* DAY_NAMES[7]
cdef const char* MONTH_NAMES[12]
DAY_NAMES[:] = [b"Monday", b"Tuesday", b"Wednesday", b"Thursday", b"Friday", b"Saturday", b"Sunday"]
MONTH_NAMES[:] = [b"January", b"February", b"March", b"April", b"May", b"June", b"July", b"August", b"September",
                  b"October", b"November", b"December"]

cdef struct ShownTime:
    int64_t ordinal
    int64_t micros
    const TextSpan* offset      # as +HH:MM. This and the next are NULL if the caller has not yet worked them out
    const TextSpan* zone_name


cdef inline TextSpan ascii_span(const char* text) noexcept nogil:
    return TextSpan(<const uint8_t*>text, strlen(text), False, TEXT, FALSE)

cdef const char* time_shorthand(Char letter) noexcept nogil:
    """Returns the pattern that a directive is short for, or an empty one."""
    return ("%a %b %e %H:%M:%S %Y" if letter == c'c' else "%m/%d/%y" if letter in b"xD" else "%H:%M:%S" if letter in b"XT"
            else "%Y-%m-%d" if letter == c'F' else "%H:%M" if letter == c'R' else "%I:%M:%S %p" if letter == c'r' else "")

cdef int64_t calendar_number(int64_t ordinal, Char letter) noexcept nogil:
    cdef int64_t weekday = days_since_monday(ordinal)
    if letter in b"VGg":        # an ISO week belongs to the year of its Thursday
        ordinal += 3 - weekday
    cdef CivilDate date = civil_date(ordinal)
    cdef int64_t days = days_into_year(ordinal)
    return (date.year if letter in b"YG" else date.year // 100 if letter == c'C' else date.year % 100 if letter in b"yg"
            else date.month if letter == c'm' else date.day if letter in b"de" else days + 1 if letter == c'j'
            else ordinal % 7 if letter == c'w' else weekday + 1 if letter == c'u' else days // 7 + 1 if letter == c'V'
            else (days + 7 - (weekday if letter == c'W' else ordinal % 7)) // 7)

cdef int64_t clock_number(ShownTime* time, Char letter) noexcept nogil:
    cdef int64_t seconds = time.micros // MICROS_IN_SECOND
    return (seconds // 3600 if letter in b"Hk" else (seconds // 3600 + 11) % 12 + 1 if letter in b"Il"
            else seconds // 60 % 60 if letter == c'M' else seconds % 60 if letter == c'S'
            else time.micros % MICROS_IN_SECOND if letter == c'f'
            else (time.ordinal - EPOCH_ORDINAL) * SECONDS_IN_DAY + seconds)

cdef void put_time_number(Machine* vm, int64_t number, Char letter, Char flag) noexcept nogil:
    cdef int width = 1 if flag == c'-' or letter in b"YCGwus" else 3 if letter == c'j' else 6 if letter == c'f' else 2
    cdef Char fill = c' ' if flag == c'_' or flag != c'0' and letter in b"ekl" else c'0'
    cdef int64_t scale = 1
    for _ in range(width - 1):
        scale *= 10
        if number < scale:
            put_char(vm, fill)
    put_integer(vm, number, 10)

cdef void put_time_word(Machine* vm, ShownTime* time, Char letter, bint in_capitals) noexcept nogil:
    cdef bint is_morning = time.micros // MICROS_IN_SECOND < SECONDS_IN_DAY // 2
    cdef const char* word = "\n" if letter == c'n' else "\t" if letter == c't' else "am" if is_morning else "pm"
    cdef int index
    if letter in b"AaBbh":
        word = DAY_NAMES[days_since_monday(time.ordinal)] if letter in b"Aa" else MONTH_NAMES[
            civil_date(time.ordinal).month - 1]
    for index in range(3 if letter in b"abh" else <int>strlen(word)):
        put_char(vm, word[index] - 32 * (word[index] >= c'a' and (in_capitals or letter == c'p')))

cdef Char put_time(Machine* vm, TextSpan pattern, ShownTime* time) noexcept nogil:
    """Appends the pattern with its directives filled in. Returns 0, or else the `z` or `Z` whose text it lacks."""
    cdef int64_t index, start, at = 0
    cdef Char flag, letter
    cdef const TextSpan* zone_field
    charge(vm, pattern.length)
    while at < pattern.length:
        start, at = at, at + 1
        if span_char(&pattern, start) != c'%':
            put_char(vm, span_char(&pattern, start))
            continue
        charge(vm, 12)
        flag = span_char(&pattern, at) if at < pattern.length and span_char(&pattern, at) in b"-_0^#:EO" else 0
        at += flag != 0
        letter = span_char(&pattern, at) if at < pattern.length else 0
        at = min(at + 1, pattern.length)
        if flag == c':' and letter != c'z':
            letter = 0
        if letter in b"YCymdejwuUWVGg":
            put_time_number(vm, calendar_number(time.ordinal, letter), letter, flag)
        elif letter in b"HkIlMSfs":
            put_time_number(vm, clock_number(time, letter), letter, flag)
        elif letter in b"AaBbhpPnt":
            put_time_word(vm, time, letter, flag in b"^#")
        elif letter in b"zZ":
            zone_field = time.offset if letter == c'z' else time.zone_name
            if zone_field == NULL:
                return letter
            charge(vm, zone_field.length)
            for index in range(zone_field.length):
                if span_char(zone_field, index) != c':' or flag == c':' or letter == c'Z':
                    put_char(vm, span_char(zone_field, index))
        elif time_shorthand(letter)[0]:
            put_time(vm, ascii_span(time_shorthand(letter)), time)
        else:
            put_span(vm, &pattern, at - 1 if letter == c'%' else start, at)
    return 0
