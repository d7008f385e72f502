# The host's dates and decimals as Scheme's dates and exact numbers. This runs with the GIL and no escape.

cdef object date_to_python(Turn turn, Value date):
    cdef Value* parts = arguments_of(date)
    spend(turn, 64 if parts[DATE_ZONE] == FALSE else 400, 0)
    micros = None if parts[DATE_MICROS] == FALSE else integer_to_python(parts[DATE_MICROS])
    offset = None if parts[DATE_OFFSET] == FALSE else integer_to_python(parts[DATE_OFFSET])
    key = None if parts[DATE_ZONE] == FALSE else to_python(turn, parts[DATE_ZONE], 0).name
    dates = import_between_forks("strobe.borrowed.dates")
    try:
        return dates.date_from_parts(integer_of(parts[DATE_ORDINAL]), micros, offset, key)
    except (OverflowError, ValueError) as error:
        raise face.ConversionError(f"this date cannot cross to the host: {error}") from None

cdef Value date_from_python(Turn turn, item) except -1:
    cdef Value parts[DATE_PARTS]
    spend(turn, 64, 0)
    found = import_between_forks("strobe.borrowed.dates").parts_of_date(item)
    if found is None:
        return hold_object(turn.vm, item)
    for index, part in enumerate(found):
        parts[index] = (FALSE if part is None else symbol_from_python(turn.vm, part) if isinstance(part, str)
                        else integer_from_python(turn.vm, part))
    return make_date(turn.vm, parts)

cdef Value decimal_from_python(Turn turn, number, int depth) except -1:
    """Returns the exact number, or a float for an infinity or a NaN."""
    if not number.is_finite():
        return make_float(turn.vm, NAN if number.is_nan() else float(number))
    _, digits, exponent = number.as_tuple()
    cdef double size = len(digits) + abs(exponent)
    if size * log2(10) > crossing().MAX_BITS:
        raise face.ConversionError("this Decimal has too many digits to be an exact number")
    charge_estimate(turn.vm, 200 + size * size / 200)
    check_limits(turn.vm)
    return from_python(turn, import_module("fractions").Fraction(number), depth)
