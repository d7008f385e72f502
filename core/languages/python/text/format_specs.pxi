# The mini-language of format specs, for str, int and float. A value is appended to `vm.text`, and then padded in place.

cdef struct FormatSpec:
    Char fill
    Char align                  # this and the next three are 0 if the spec has none
    Char sign
    Char grouping
    Char style
    bint coerces_zero
    bint alternate
    int64_t width
    int64_t precision           # or -1


cdef inline Char char_or_end(const TextSpan* span, int64_t at) noexcept nogil:
    """Returns a character, or past the end of the span a number that is none."""
    return span_char(span, at) if at < span.length else 0x110000

cdef inline bint skip_char(const TextSpan* span, int64_t* at, Char code) noexcept nogil:
    cdef bint is_there = char_or_end(span, at[0]) == code
    at[0] += is_there
    return is_there

cdef int64_t read_decimal_count(Machine* vm, const TextSpan* span, int64_t* at, const char* complaint,
                                Char last_digit=0x10FFFF) noexcept nogil:
    """Reads a width, a precision or an index, in any digits up to `last_digit`. Returns -1 if there are none."""
    cdef int64_t digit, number = -1
    cdef Char code
    while True:
        code = char_or_end(span, at[0])
        digit = Py_UNICODE_TODECIMAL(code) if 127 < code <= last_digit else -1
        if c'0' <= code <= c'9':
            digit = code - c'0'
        if digit < 0:
            break
        if multiply_overflows(max(number, 0), 10, &number) or add_overflows(number, digit, &number):
            raise_as(vm, VALUE_ERROR, complaint)
        charge(vm, 1)
        at[0] += 1
    return min(number, UNLIMITED)

cdef Value style_name(Machine* vm, Char style) noexcept nogil:
    vm.text.count = 0
    if 32 < style < 128:
        put_char(vm, style)
    else:
        put_ascii(vm, "\\x")
        put_integer(vm, style, 16)
    return finish_text(vm)

cdef void check_grouping(Machine* vm, const FormatSpec* spec) noexcept nogil:
    if spec.style and spec.style not in b"deEfFgG%" and (spec.grouping == c',' or spec.style not in b"boxX"):
        raise_as(vm, VALUE_ERROR, "Cannot specify '%t' with '%t'.", latin_texts[spec.grouping], style_name(vm, spec.style))

cdef FormatSpec read_format_spec(Machine* vm, Value text, Value value, bint is_numeric) noexcept nogil:
    cdef TextSpan span = text_span(text)
    cdef FormatSpec spec = FormatSpec(c' ', 0, 0, 0, 0 if is_numeric else c's', False, False, 0, -1)
    cdef int64_t at = 0
    cdef bint has_fill = char_or_end(&span, 1) in b"<>=^"
    charge(vm, 6)
    if has_fill:
        spec.fill, at = span_char(&span, 0), 1
    if char_or_end(&span, at) in b"<>=^":
        spec.align, at = span_char(&span, at), at + 1
    if char_or_end(&span, at) in b"+- ":
        spec.sign, at = span_char(&span, at), at + 1
    spec.coerces_zero = skip_char(&span, &at, c'z')
    spec.alternate = skip_char(&span, &at, c'#')
    if not has_fill and skip_char(&span, &at, c'0'):
        spec.fill, spec.align = c'0', spec.align if spec.align or not is_numeric else c'='
    spec.width = read_decimal_count(vm, &span, &at, "Too many decimal digits in format string")
    if char_or_end(&span, at) in b",_":
        spec.grouping, at = span_char(&span, at), at + 1
        if char_or_end(&span, at) in b",_" and span_char(&span, at) != spec.grouping:
            raise_as(vm, VALUE_ERROR, "Cannot specify both ',' and '_'.")
    if skip_char(&span, &at, c'.'):
        spec.precision = read_decimal_count(vm, &span, &at, "Too many decimal digits in format string")
        if spec.precision < 0:
            raise_as(vm, VALUE_ERROR, "Format specifier missing precision")
    if at + 1 < span.length or char_or_end(&span, at) == 0:
        raise_as(vm, VALUE_ERROR, "Invalid format specifier '%t' for object of type '%T'", text, value)
    if at < span.length:
        spec.style = span_char(&span, at)
    if spec.grouping:
        check_grouping(vm, &spec)
    return spec


cdef void insert_repeated(Machine* vm, int64_t at, Char code, int64_t count) noexcept nogil:
    cdef int64_t index, following = vm.text.count - at
    if count > 0:
        make_text_room(vm, count)
        memmove(vm.text.data + at + count, vm.text.data + at, following * sizeof(Char))
        for index in range(at, at + count):
            vm.text.data[index] = code
        vm.text.count += count

cdef void pad_field(Machine* vm, int64_t start, int64_t digits_start, const FormatSpec* spec, Char usual) noexcept nogil:
    """Pads what has been appended since `start`. `usual` is the alignment for a spec that has none."""
    cdef int64_t spare = spec.width - (vm.text.count - start)
    cdef Char align = spec.align or usual
    cdef int64_t before = 0 if align == c'<' else spare // 2 if align == c'^' else spare
    if spare > 0:
        insert_repeated(vm, digits_start if align == c'=' else start, spec.fill, before)
        put_repeated(vm, spec.fill, spare - before)

cdef void group_digits(Machine* vm, int64_t start, int64_t digits_start, int64_t digits, int64_t size,
                       const FormatSpec* spec) noexcept nogil:
    """Separates the digits of a number's whole part into groups, and pads them with zeros if the spec does."""
    cdef int64_t index, room = spec.width - (vm.text.count - start - digits), shown = digits
    if spec.fill == c'0' and spec.align == c'=' and room > 0:
        shown = max(digits, room - (room - 1) // (size + 1))
    cdef int64_t added = shown + (shown - 1) // size - digits
    insert_repeated(vm, digits_start, c'0', added)
    cdef Char* target = vm.text.data + digits_start
    cdef const Char* source = target + added - (shown - digits)
    cdef int64_t until_separator = (shown - 1) % size + 1
    for index in range(shown):
        if until_separator == 0:
            target[0], target, until_separator = spec.grouping, target + 1, size
        target[0] = source[index] if index >= shown - digits else c'0'
        target, until_separator = target + 1, until_separator - 1

cdef void upper_case_from(Machine* vm, int64_t start) noexcept nogil:
    cdef int64_t index
    for index in range(start, vm.text.count):
        if c'a' <= vm.text.data[index] <= c'z':
            vm.text.data[index] -= CASE_BIT

cdef inline void put_sign(Machine* vm, bint is_negative, const FormatSpec* spec) noexcept nogil:
    if is_negative or spec.sign in b"+ ":
        put_char(vm, c'-' if is_negative else spec.sign)

cdef void put_aligned_text(Machine* vm, Value text, const FormatSpec* spec) noexcept nogil:
    cdef int64_t start = vm.text.count
    put_subtext(vm, text, 0, text_length(text) if spec.precision < 0 else min(spec.precision, text_length(text)))
    pad_field(vm, start, start, spec, c'<')

cdef void put_aligned_int(Machine* vm, Value integer, const FormatSpec* spec) noexcept nogil:
    """The precision, which only `%` gives, is the fewest digits."""
    cdef int radix = 2 if spec.style == c'b' else 8 if spec.style == c'o' else 16 if spec.style in b"xX" else 10
    cdef int64_t start = vm.text.count
    put_sign(vm, integer_sign(integer) < 0, spec)
    if spec.alternate and radix != 10:
        put_char(vm, c'0')
        put_char(vm, spec.style)
    cdef int64_t digits_start = vm.text.count
    put_int(vm, negate(vm, integer) if integer_sign(integer) < 0 else integer, radix)
    insert_repeated(vm, digits_start, c'0', spec.precision - (vm.text.count - digits_start))
    if spec.style == c'X':
        upper_case_from(vm, digits_start)
    if spec.grouping:
        group_digits(vm, start, digits_start, vm.text.count - digits_start, 3 if radix == 10 else 4, spec)
    pad_field(vm, start, digits_start, spec, c'>')

cdef int64_t end_of_digits(Machine* vm, int64_t at) noexcept nogil:
    while at < vm.text.count and c'0' <= vm.text.data[at] <= c'9':
        at += 1
    return at

cdef bint is_written_zero(Machine* vm, int64_t at) noexcept nogil:
    while at < vm.text.count and vm.text.data[at] in b"0.":
        at += 1
    return at == vm.text.count or vm.text.data[at] == c'e'

cdef void put_magnitude(Machine* vm, double magnitude, const FormatSpec* spec) noexcept nogil:
    cdef Char style = c'f' if spec.style == c'%' else c'g' if spec.style == c'n' else ascii_lower(spec.style)
    cdef int64_t at = vm.text.count
    if spec.precision > 0x7FFFFFFF:
        raise_as(vm, VALUE_ERROR, "precision too big")
    if not isfinite(magnitude):
        put_ascii(vm, "nan" if isnan(magnitude) else "inf")
    elif style or spec.precision >= 0:
        put_rounded(vm, magnitude, style, 6 if spec.precision < 0 else spec.precision, spec.alternate)
    else:
        put_float_repr(vm, magnitude)
        at = end_of_digits(vm, at)
        insert_repeated(vm, at, c'.', spec.alternate and vm.text.data[at] != c'.')

cdef void put_aligned_float(Machine* vm, double number, const FormatSpec* spec) noexcept nogil:
    cdef int64_t start = vm.text.count
    cdef bint is_negative = signbit(number) and not isnan(number)
    put_sign(vm, is_negative, spec)
    cdef int64_t digits_start = vm.text.count
    number = fabs(number) * 100 if spec.style == c'%' else fabs(number)
    put_magnitude(vm, number, spec)
    if is_negative and spec.coerces_zero and is_written_zero(vm, digits_start):
        vm.text.count = start
        put_aligned_float(vm, 0.0, spec)
        return
    if spec.style in b"EFG":
        upper_case_from(vm, digits_start)
    if spec.style == c'%':
        put_char(vm, c'%')
    if spec.grouping and isfinite(number):
        group_digits(vm, start, digits_start, end_of_digits(vm, digits_start) - digits_start, 3, spec)
    pad_field(vm, start, digits_start, spec, c'>')

cdef void put_aligned_character(Machine* vm, Value integer, const FormatSpec* spec) noexcept nogil:
    cdef int64_t start = vm.text.count
    if not 0 <= clamped_size(integer) < 0x110000:
        raise_as(vm, OVERFLOW_ERROR, "%c arg not in range(0x110000)")
    put_char(vm, integer_of(integer))
    pad_field(vm, start, start, spec, c'>')


cdef void check_text_spec(Machine* vm, const FormatSpec* spec) noexcept nogil:
    if spec.sign or spec.coerces_zero or spec.alternate or spec.align == c'=':
        raise_as(vm, VALUE_ERROR, "%t not allowed in string format specifier", literal(
            vm, "Space" if spec.sign == c' ' else "Sign" if spec.sign else "Negative zero coercion (z)" if spec.coerces_zero
            else "Alternate form (#)" if spec.alternate else "'=' alignment"))

cdef void check_int_spec(Machine* vm, const FormatSpec* spec) noexcept nogil:
    if spec.precision >= 0 or spec.coerces_zero:
        raise_as(vm, VALUE_ERROR, "%t not allowed in integer format specifier",
                 literal(vm, "Precision" if spec.precision >= 0 else "Negative zero coercion (z)"))
    if spec.style == c'c' and (spec.sign or spec.alternate):
        raise_as(vm, VALUE_ERROR, "%t not allowed with integer format specifier 'c'",
                 literal(vm, "Sign" if spec.sign else "Alternate form (#)"))

cdef void put_by_spec(Machine* vm, Value plain, Value value, Value text) noexcept nogil:
    """Appends a text, an exact integer or a float. `value` is what held it, whose class a complaint names."""
    cdef FormatSpec spec = read_format_spec(vm, text, value, not is_text(plain))
    cdef double number
    if is_text(plain) and spec.style == c's':
        check_text_spec(vm, &spec)
        put_aligned_text(vm, plain, &spec)
    elif is_exact_integer(plain) and (spec.style == 0 or spec.style in b"bcdnoxX"):
        check_int_spec(vm, &spec)
        if spec.style == c'c':
            put_aligned_character(vm, plain, &spec)
        else:
            put_aligned_int(vm, plain, &spec)
    elif (spec.style == 0 or spec.style in b"eEfFgGn%") and as_double(vm, plain, &number):
        put_aligned_float(vm, number, &spec)
    else:
        raise_as(vm, VALUE_ERROR, "Unknown format code '%t' for object of type '%T'", style_name(vm, spec.style), value)

cdef bint put_formatted(Machine* vm, Value value, Value spec) noexcept nogil:
    """Appends what `format` gives, or returns false if that needs guest code."""
    if text_bytes(spec) == 0:
        return put_str(vm, value)
    value = flattened(vm, value)
    if not is_text(value) and not is_exact_integer(value) and not is_float(value):
        return False
    put_by_spec(vm, value, value, spec)
    return True

cdef Value builtin_format(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value spec = empty_text if given(args, count, 1) == ABSENT else args[1]
    if unlikely(not is_text(spec)):
        spec = operand_span(vm, TEXT, spec, "format() argument 2 must be str, not %T").source
    if is_str(args[0]) and text_bytes(spec) == 0:
        return args[0]
    vm.text.count = 0
    return finish_text(vm) if put_formatted(vm, args[0], spec) else hand_over_two(vm, "_format_object", args[0], spec)

cdef Value format_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Serves as `__format__` of object, str, int and float."""
    cdef bint takes_specs = variant(vm)
    cdef Value plain = receiver_of(vm, args) if takes_specs else args[0]
    cdef Value spec = operand_span(vm, TEXT, args[1], "__format__() argument must be str, not %T").source
    if text_bytes(spec) == 0:
        return hand_over(vm, "_str", args, 1)
    if not takes_specs:
        raise_as(vm, TYPE_ERROR, "unsupported format string passed to %T.__format__", args[0])
    vm.text.count = 0
    put_by_spec(vm, plain, args[0], spec)
    return finish_text(vm)


cdef void install_format_specs(Machine* vm) noexcept nogil:
    native_method(vm, OBJECT_CLASS, "__format__(format_spec, /)", format_method, False)
    native_method(vm, STR_CLASS, "__format__(format_spec, /)", format_method, True)
    native_method(vm, INT_CLASS, "__format__(format_spec, /)", format_method, True)
    native_method(vm, FLOAT_CLASS, "__format__(format_spec, /)", format_method, True)
    native_function(vm, "format(value, format_spec=, /)", builtin_format, 0)
    native_function(vm, "_format_value(value, spec, /)", builtin_format, 0)
