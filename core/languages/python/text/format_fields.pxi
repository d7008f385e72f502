# The templates of `str.format`. Fields that name plain data by number or keyword are filled here, and the library fills
# a template that has any other.

# Some literal text, and the field that follows it if there is one. All but the conversion are places in the template.
cdef struct TemplateField:
    int64_t literal_end
    int64_t name_start          # or -1 if there is no field
    int64_t name_end
    int64_t conversion          # a character, or -1
    int64_t spec_start
    int64_t spec_end
    bint is_nested              # whether the spec has fields of its own

cdef struct TemplateArguments:
    Value* values
    int64_t count
    Value keywords
    int64_t automatic           # how many fields have had no name, or -1 once one has had a number


cdef int64_t read_field_spec(Machine* vm, const TextSpan* span, int64_t at, TemplateField* field) noexcept nogil:
    cdef int64_t depth = 1
    field.spec_start = at
    while depth:
        charge(vm, 1)
        if at == span.length:
            raise_as(vm, VALUE_ERROR, "unmatched '{' in format spec")
        depth += (span_char(span, at) == c'{') - (span_char(span, at) == c'}')
        field.is_nested |= depth > 1
        at += 1
    field.spec_end = at - 1
    return at

cdef int64_t read_field_name(Machine* vm, const TextSpan* span, int64_t at) noexcept nogil:
    """Returns the place of the `!`, `:` or `}` that ends the name."""
    cdef bint in_brackets = False
    cdef Char code
    while at < span.length:
        charge(vm, 1)
        code = span_char(span, at)
        if not in_brackets and code in b"!:}":
            return at
        if not in_brackets and code == c'{':
            raise_as(vm, VALUE_ERROR, "unexpected '{' in field name")
        in_brackets, at = code != c']' if in_brackets else code == c'[', at + 1
    return raise_as(vm, VALUE_ERROR, "expected '}' before end of string")

cdef int64_t read_template_field(Machine* vm, const TextSpan* span, int64_t at, TemplateField* field) noexcept nogil:
    """Reads from `at` to the end of the next field, or past a doubled brace, and returns where it stopped."""
    cdef int64_t start = at
    while at < span.length and span_char(span, at) not in b"{}":
        at += 1
    charge(vm, 4 + (at - start >> 2))
    field[0] = TemplateField(at, -1, -1, -1, 0, 0, False)
    if at == span.length:
        return at
    cdef Char brace = span_char(span, at)
    if char_or_end(span, at + 1) == brace:
        field.literal_end = at + 1
        return at + 2
    if brace == c'}' or at + 1 == span.length:
        raise_as(vm, VALUE_ERROR, "Single '%t' encountered in format string", latin_texts[brace])
    field.name_start = at + 1
    field.name_end = at = read_field_name(vm, span, at + 1)
    if skip_char(span, &at, c'!'):
        if at == span.length:
            raise_as(vm, VALUE_ERROR, "end of string while looking for conversion specifier")
        field.conversion, at = span_char(span, at), at + 1
        if at < span.length and span_char(span, at) not in b":}":
            raise_as(vm, VALUE_ERROR, "expected ':' after conversion specifier")
    skip_char(span, &at, c':')
    return read_field_spec(vm, span, at, field)

cdef Value next_template_field(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Returns the literal text, name, spec and conversion, as `string.Formatter.parse` does, and where the rest starts."""
    cdef Value parts[5]
    cdef Value template = plain_text(vm, args[0])
    cdef TextSpan span = text_span(template)
    cdef TemplateField field
    cdef int64_t start = integer_of(args[1]) if is_index_in_span(args[1], &span) else span.length
    cdef int64_t end = read_template_field(vm, &span, start, &field)
    charge(vm, 10)
    parts[0], parts[1], parts[2] = subtext(vm, template, start, field.literal_end), NONE, NONE
    if field.name_start >= 0:
        parts[1] = subtext(vm, template, field.name_start, field.name_end)
        parts[2] = subtext(vm, template, field.spec_start, field.spec_end)
    parts[3], parts[4] = NONE if field.conversion < 0 else text_of_char(vm, field.conversion), fixnum(end)
    return tuple_of(vm, parts, 5)

cdef inline bint is_index_in_span(Value index, const TextSpan* span) noexcept nogil:
    return is_fixnum(index) and 0 <= integer_of(index) < span.length


cdef Value field_argument(Machine* vm, const TextSpan* span, const TemplateField* field,
                          TemplateArguments* source) noexcept nogil:
    """Returns the argument that a simple name stands for, or ABSENT."""
    cdef int64_t entry, at = field.name_start
    cdef int64_t number = read_decimal_count(vm, span, &at, "Too many decimal digits in format string")
    if field.name_start == field.name_end:
        source.automatic += 1
        return source.values[source.automatic - 1] if 0 < source.automatic <= source.count else ABSENT
    if at == field.name_end:
        if source.automatic > 0 or number >= source.count:
            return ABSENT
        source.automatic = -1
        return source.values[number]
    for at in range(field.name_start, field.name_end):
        if span_char(span, at) in b".[" or span_char(span, at) > 127:
            return ABSENT
    if not has_kind(source.keywords, DICT):
        return ABSENT
    entry = find_simple(vm, source.keywords, subtext(vm, span.source, field.name_start, field.name_end))
    return ABSENT if entry < 0 else entry_part(vm, source.keywords, entry, DICT_VALUE)

cdef Value take_text_from(Machine* vm, int64_t start) noexcept nogil:
    """Removes the end of `vm.text`, and returns it."""
    cdef Value text = text_from_chars(vm, vm.text.data + start, vm.text.count - start)
    vm.text.count = start
    return text

cdef Value converted_text(Machine* vm, Value value, bint as_repr) noexcept nogil:
    """Returns the str or the repr of plain data, or ABSENT. It leaves `vm.text` as it was."""
    cdef int64_t start = vm.text.count
    value = flattened(vm, value)
    return value if is_text(value) and not as_repr else take_text_from(vm, start) if put_repr(vm, value) else ABSENT

cdef Value fill_plain_fields(Machine* vm, Value template, TemplateArguments* source, bint is_spec) noexcept nogil:
    """Returns the filled template, or ABSENT if the library must fill it. It writes after what `vm.text` holds."""
    cdef TextSpan span = text_span(template)
    cdef TemplateField field
    cdef int64_t start, at = 0, output_start = vm.text.count
    cdef Value value, spec
    while at < span.length:
        start, at = at, read_template_field(vm, &span, at, &field)
        put_subtext(vm, template, start, field.literal_end)
        if field.name_start < 0:
            continue
        value, spec = field_argument(vm, &span, &field, source), subtext(vm, template, field.spec_start, field.spec_end)
        if field.conversion >= 0:
            value = converted_text(vm, value, field.conversion == c'r') if field.conversion in b"rs" else ABSENT
        if field.is_nested:
            spec = ABSENT if is_spec or value == ABSENT else fill_plain_fields(vm, spec, source, True)
        if spec == ABSENT or not put_formatted(vm, value, spec):
            return ABSENT
    return take_text_from(vm, output_start)

cdef Value str_format(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TemplateArguments source = TemplateArguments(args + 1, count - 1, NONE, 0)
    cdef Value template = receiver_of(vm, args)
    vm.text.count = 0
    cdef Value filled = fill_plain_fields(vm, template, &source, False)
    return filled if filled != ABSENT else hand_over_two(vm, "_fill_fields", template, tuple_of(vm, args + 1, count - 1))

cdef Value format_template(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Takes a template, a tuple of arguments or None, and a mapping."""
    cdef Value values = args[1] if has_kind(args[1], TUPLE) else empty_tuple
    cdef TemplateArguments source = TemplateArguments(items(values), length_of(values), args[2], 0)
    vm.text.count = 0
    cdef Value filled = fill_plain_fields(vm, plain_text(vm, args[0]), &source, False)
    return filled if filled != ABSENT else hand_over(vm, "_fill_fields", args, count)


cdef void install_format_fields(Machine* vm) noexcept nogil:
    native_method(vm, STR_CLASS, "format(*args, **_format_with_keywords)", str_format, 0)
    native_function(vm, "_fill_template(template, args, keywords, /)", format_template, 0)
    native_function(vm, "_next_field(template, start, /)", next_template_field, 0)
