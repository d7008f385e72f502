# What library/dates.scm needs of the calendar, of texts of dates, and of the operations that are borrowed from CPython.

cdef inline Value* expect_date(Machine* vm, Value value) noexcept nogil:
    return arguments_of(value if is_date(value) else wrong_type(vm, "a date", value))

cdef Value test_date(Machine* _, Value* args, int64_t __) noexcept nogil:
    return boolean(is_date(args[0]))

cdef Value date_from_parts(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%date ordinal micros offset zone) gives #f if those make no date."""
    return make_date(vm, args) if are_date_parts(args) else FALSE

cdef Value date_part(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return expect_date(vm, args[0])[variant(vm)]

cdef Value ordinal_of_day(Machine* _, Value* args, int64_t __) noexcept nogil:
    """(%ordinal year month day) gives #f if there is no such day."""
    cdef int64_t year = integer_of(args[0]), month = integer_of(args[1]), day = integer_of(args[2])
    if is_between(args[0], 1, 9999) and is_between(args[1], 1, 12) and is_fixnum(args[2]) and is_day_of(year, month, day):
        return fixnum(ordinal_of(year, month, day))
    return FALSE

cdef Value date_number(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Gives the number that `strftime` writes for the letter that is its variant. A date with no time is at midnight."""
    cdef Value* parts = expect_date(vm, args[0])
    cdef ShownTime time = ShownTime(integer_of(parts[DATE_ORDINAL]),
                                    0 if parts[DATE_MICROS] == FALSE else integer_of(parts[DATE_MICROS]), NULL, NULL)
    cdef Char letter = variant(vm)
    vm.fuel -= 4
    return fixnum(clock_number(&time, letter) if letter in b"HMSf" else calendar_number(time.ordinal, letter))


cdef Value date_to_iso(Machine* vm, Value* args, int64_t _) noexcept nogil:
    expect_date(vm, args[0])
    vm.text.count = 0
    put_iso_date(vm, args[0])
    return text_as_string(vm)

cdef Value date_from_usual_iso(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value parts[DATE_PARTS]
    return make_date(vm, parts) if scan_iso_date(vm, expect_string_span(vm, args[0]), parts) else FALSE

cdef Value format_date(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%strftime date pattern zone-name) gives #f if the pattern needs the name of the zone, and that is #f."""
    cdef Value* parts = expect_date(vm, args[0])
    cdef TextSpan offset, zone_name, pattern = expect_string_span(vm, args[1])
    cdef ShownTime time = ShownTime(integer_of(parts[DATE_ORDINAL]),
                                    0 if parts[DATE_MICROS] == FALSE else integer_of(parts[DATE_MICROS]), &offset, NULL)
    if args[2] != FALSE:
        zone_name, time.zone_name = expect_string_span(vm, args[2]), &zone_name
    vm.text.count = 0
    reserve_text(vm, 0)
    if parts[DATE_OFFSET] != FALSE:
        put_iso_offset(vm, integer_of(parts[DATE_OFFSET]))
    offset, vm.text.count = string_span(vm, text_as_string(vm)), 0
    return FALSE if put_time(vm, pattern, &time) else text_as_string(vm)

cdef Value parse_date(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%strptime text pattern) gives a date, with a time if the pattern reads one; or a string that says why not."""
    cdef TimeParser parser
    cdef Value parts[DATE_PARTS]
    cdef bint* has = parser.has
    if parse_time(vm, &parser, expect_string_span(vm, args[0]), expect_string_span(vm, args[1]), True):
        parts[DATE_ORDINAL], parts[DATE_MICROS] = fixnum(parser.ordinal), FALSE
        parts[DATE_OFFSET] = fixnum(parser.values[c'z'] // MICROS_IN_SECOND) if has[c'z'] or has[c'Z'] else FALSE
        parts[DATE_ZONE] = FALSE
        if has[c'H'] or has[c'I'] or has[c'M'] or has[c'S'] or has[c'f'] or parts[DATE_OFFSET] != FALSE:
            parts[DATE_MICROS] = fixnum(parser.seconds * MICROS_IN_SECOND + parser.values[c'f'])
        if are_date_parts(parts):
            return make_date(vm, parts)
        refuse_time(&parser, "the day or the offset is out of range")
    vm.text.count = 0
    put_ascii(vm, "the text does not match the format" if parser.fault == TIME_MISMATCH
              else "the text goes on after the format ends" if parser.fault == TIME_LEFT_OVER
              else "the format ends with a stray %" if parser.fault == TIME_STRAY_PERCENT
              else "the format has the unknown directive %")
    if parser.fault == TIME_BAD_DIRECTIVE:
        put_char(vm, parser.detail)
    elif parser.fault == TIME_IMPOSSIBLE:
        vm.text.count = 0
        put_ascii(vm, parser.message)
    return text_as_string(vm)


cdef Value borrowed_for_scheme(Machine* vm, Value value) noexcept nogil:
    cdef ListBuilder made = start_list()
    cdef int64_t index
    if is_text(value):
        vm.text.count = 0
        put_text(vm, value)
        return text_as_string(vm)
    if not has_kind(value, TUPLE):
        return FALSE if value == NONE else value
    for index in range(length_of(value)):
        add_item(vm, &made, borrowed_for_scheme(vm, items(value)[index]))
    return made.head

cdef Value borrow_for_scheme(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """(%borrow operation value ...) takes strings and integers. A tuple comes back as a list, and a refusal as #f."""
    cdef Value result, call = tuple_of(vm, args, count)
    cdef int64_t index
    for index in range(count):
        if has_kind(args[index], STRING):
            items(call)[index] = text_from_chars(vm, chars_of(vm, args[index]), length_of(args[index]))
    result = in_python(vm, run_borrowed, &call, 0)
    return FALSE if is_fixnum(call) else borrowed_for_scheme(vm, result)


cdef void install_scheme_dates(Machine* vm) noexcept nogil:
    define(vm, "date?", test_date, 1, 1)
    define(vm, "%date", date_from_parts, DATE_PARTS, DATE_PARTS)
    define_variant(vm, "%date-ordinal", date_part, 1, 1, DATE_ORDINAL)
    define_variant(vm, "%date-micros", date_part, 1, 1, DATE_MICROS)
    define_variant(vm, "date-zone-offset", date_part, 1, 1, DATE_OFFSET)
    define_variant(vm, "%date-zone", date_part, 1, 1, DATE_ZONE)
    define(vm, "%ordinal", ordinal_of_day, 3, 3)
    define_variant(vm, "date-year", date_number, 1, 1, c'Y')
    define_variant(vm, "date-month", date_number, 1, 1, c'm')
    define_variant(vm, "date-day", date_number, 1, 1, c'd')
    define_variant(vm, "date-hour", date_number, 1, 1, c'H')
    define_variant(vm, "date-minute", date_number, 1, 1, c'M')
    define_variant(vm, "date-second", date_number, 1, 1, c'S')
    define_variant(vm, "date-microsecond", date_number, 1, 1, c'f')
    define_variant(vm, "date-week-day", date_number, 1, 1, c'w')
    define_variant(vm, "date-year-day", date_number, 1, 1, c'j')
    define_variant(vm, "date-week-number", date_number, 1, 1, c'V')
    define(vm, "%date->iso", date_to_iso, 1, 1)
    define(vm, "%iso->date", date_from_usual_iso, 1, 1)
    define(vm, "%strftime", format_date, 3, 3)
    define(vm, "%strptime", parse_date, 2, 2)
    define(vm, "%borrow", borrow_for_scheme, 1, 5)
