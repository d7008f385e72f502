# The calendar and the texts of dates, for the modules `datetime` and `time`. A day is its ordinal, from 1.

cdef int64_t ordinal_argument(Machine* vm, Value ordinal) noexcept nogil:
    if not is_between(ordinal, 1, LAST_ORDINAL):
        raise_as(vm, OVERFLOW_ERROR, "date value out of range")
    return integer_of(ordinal)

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
    cdef CivilDate date = civil_date(ordinal_argument(vm, args[0]))
    cdef Value made = new_tuple(vm, 3)
    items(made)[0], items(made)[1], items(made)[2] = fixnum(date.year), fixnum(date.month), fixnum(date.day)
    return made

cdef Value date_text(Machine* vm, Value* args, int64_t _) noexcept nogil:
    vm.text.count = 0
    put_iso_day(vm, ordinal_argument(vm, args[0]))
    return finish_text(vm)


cdef Value date_from_iso(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value parts[DATE_PARTS]
    if not (is_text(args[1]) and text_length(args[1]) == DATE_LENGTH and scan_iso_date(vm, text_span(args[1]), parts)
            and args[0] == library_global(vm, "datetime:date") and is_plain_class(args[0])):
        return hand_to(vm, library_global(vm, "datetime:_date_from_text"), args, 2)
    cdef Value made = new_instance(vm, args[0])
    set_fixed_field(vm, made, literal(vm, "_days"), parts[DATE_ORDINAL])
    return made

cdef Value date_scan(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_date_scan(text)` gives a usual datetime's ordinal, and its time and offset in microseconds; or else None."""
    cdef Value parts[DATE_PARTS]
    if not is_text(args[0]) or not scan_iso_date(vm, text_span(args[0]), parts):
        return NONE
    parts[DATE_MICROS] = 0 if parts[DATE_MICROS] == FALSE else parts[DATE_MICROS]
    parts[DATE_OFFSET] = NONE if parts[DATE_OFFSET] == FALSE else fixnum(integer_of(parts[DATE_OFFSET]) * MICROS_IN_SECOND)
    return tuple_of(vm, parts, 3)


cdef Value date_format(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """
    Gives the text for a pattern. If that needs the offset or the zone's name, and that argument is None, it gives 0 or 1.
    """
    cdef TextSpan offset, zone_name, pattern = operand_span(vm, TEXT, args[0], "strftime() argument 1 must be str, not %T")
    cdef ShownTime time = ShownTime(ordinal_argument(vm, args[1]), integer_of(args[2]), NULL, NULL)
    if not is_time_of_day(args[2]):
        raise_as(vm, VALUE_ERROR, "expected the microseconds of a day")
    if args[3] != NONE:
        offset, time.offset = text_span(plain_text(vm, args[3])), &offset
    if args[4] != NONE:
        zone_name, time.zone_name = text_span(plain_text(vm, args[4])), &zone_name
    vm.text.count = 0
    cdef Char lacking = put_time(vm, pattern, &time)
    return fixnum(lacking == c'Z') if lacking else finish_text(vm)

cdef Value raise_time_fault(Machine* vm, TimeParser* parser, Value text, Value pattern) noexcept nogil:
    if parser.fault == TIME_BAD_DIRECTIVE:
        raise_as(vm, VALUE_ERROR, "'%t' is a bad directive in format '%t'", text_of_char(vm, parser.detail), pattern)
    if parser.fault == TIME_LEFT_OVER:
        raise_as(vm, VALUE_ERROR, "unconverted data remains: %t", subtext(vm, text, parser.detail, text_length(text)))
    if parser.fault == TIME_STRAY_PERCENT:
        raise_as(vm, VALUE_ERROR, "stray %t in format '%t'", text_of_char(vm, c'%'), pattern)
    return raise_with(vm, VALUE_ERROR, text_from_latin(vm, <const uint8_t*>parser.message, strlen(parser.message)))

cdef Value date_parse(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """
    Gives the ordinal, the seconds and microseconds of the day, any offset in microseconds, and any zone; or else None if
    the text does not match the pattern.
    """
    cdef TextSpan text = operand_span(vm, TEXT, args[0], "strptime() argument 1 must be str, not %T")
    cdef TextSpan pattern = operand_span(vm, TEXT, args[1], "strptime() argument 2 must be str, not %T")
    cdef TimeParser parser
    cdef Value parts[5]
    if not parse_time(vm, &parser, text, pattern, False):
        return NONE if parser.fault == TIME_MISMATCH else raise_time_fault(vm, &parser, text.source, pattern.source)
    parts[0], parts[1], parts[2] = fixnum(parser.ordinal), fixnum(parser.seconds), fixnum(parser.values[c'f'])
    parts[3] = fixnum(parser.values[c'z']) if parser.has[c'z'] else NONE
    parts[4] = literal(vm, "GMT" if parser.values[c'Z'] else "UTC") if parser.has[c'Z'] else NONE
    return tuple_of(vm, parts, 5)


cdef void install_dates(Machine* vm) noexcept nogil:
    module_native(vm, False, "_date_ordinal(year, month, day, /)", date_ordinal, 0)
    module_native(vm, False, "_date_civil(ordinal, /)", date_civil, 0)
    module_native(vm, False, "_date_text(ordinal, /)", date_text, 0)
    module_native(vm, False, "_date_scan(text, /)", date_scan, 0)
    module_native(vm, False, "_date_fromisoformat(cls, text, /)", date_from_iso, 0)
    module_native(vm, False, "_date_format(pattern, ordinal, micros, offset, zone, /)", date_format, 0)
    module_native(vm, False, "_date_parse(text, pattern, /)", date_parse, 0)
