# Scheme's values from and to JSON, for library/json.scm. Both directions take any depth.

cdef Value json_substring(Machine* vm, JsonReader* reader, int64_t start, int64_t end) noexcept nogil:
    return make_string(vm, <const Char*>reader.text.data + start, end - start)

cdef Value json_unescaped_string(Machine* vm) noexcept nogil:
    return text_as_string(vm)

cdef Value read_scheme_json_number(Machine* vm, JsonReader* reader) noexcept nogil:
    cdef JsonNumber number = scan_json_number(reader)
    cdef const Char* codes = <const Char*>reader.text.data
    cdef int after = json_char(reader, number.end)
    cdef int64_t places = max(number.fraction_end - number.whole_end - 1, 0)
    cdef Value made
    if number.whole_end == number.digits:
        return refuse_json(reader, JSON_NO_VALUE if number.digits == reader.at else JSON_NO_DIGIT, number.digits)
    if c'0' <= after <= c'9':
        return refuse_json(reader, JSON_LEADING_ZERO, number.end)
    if after == c'.' and number.end == number.whole_end:
        return refuse_json(reader, JSON_NO_DIGIT, number.end + 1)
    if after in b"eE" and number.end == number.fraction_end:
        return refuse_json(reader, JSON_NO_DIGIT, number.end + 1 + (json_char(reader, number.end + 1) in b"+-"))
    if places and number.end == number.fraction_end:
        vm.text.count = 0
        put_span(vm, &reader.text, number.digits, number.whole_end)
        put_span(vm, &reader.text, number.end - places, number.end)
        made = scaled_digits(vm, -places)
    else:
        made = parse_number(vm, codes + number.digits, number.end - number.digits, 10)
    made, reader.at = negate(vm, made) if number.digits > reader.at else made, number.end
    return made

cdef Value read_scheme_json_atom(Machine* vm, JsonReader* reader, int code) noexcept nogil:
    if code not in b"ntf":
        return read_scheme_json_number(vm, reader)
    cdef const char* word = "null" if code == c'n' else "true" if code == c't' else "false"
    if takes_json_word(reader, word):
        return UNSPECIFIED if code == c'n' else boolean(code == c't')
    return refuse_json(reader, JSON_NO_NULL if code == c'n' else JSON_NO_TRUE if code == c't' else JSON_NO_FALSE,
                       reader.at + json_word_length(reader, word))

cdef Value close_scheme_json(Machine* vm, JsonReader* _, Value* parts, int64_t count, bint has_keys) noexcept nogil:
    if not has_keys:
        return list_of(vm, parts, count, NIL)
    # Comparing two keys may move `vm.work`, so the parts are found by their index.
    cdef int64_t index, first = parts - vm.work.data
    cdef Value table = make_table(vm, False)
    for index in range(first, first + count, 2):
        charge(vm, 4)
        table_put(vm, table, vm.work.data[index], vm.work.data[index + 1])
    return table

cdef const char* json_expectation(JsonFault fault) noexcept nogil:
    return ("a string" if fault == JSON_NO_KEY else "a colon" if fault == JSON_NO_COLON
            else "a comma or ]" if fault == JSON_ARRAY_OPEN else "a comma or }" if fault == JSON_OBJECT_OPEN
            else "a closing quote" if fault == JSON_STRING_OPEN else "an escape letter" if fault == JSON_BAD_ESCAPE
            else "a hexadecimal digit" if fault == JSON_BAD_CODE
            else "both halves of a surrogate pair" if fault == JSON_HALF_PAIR else "a digit" if fault == JSON_NO_DIGIT
            else "no digit after a leading zero" if fault == JSON_LEADING_ZERO else "null" if fault == JSON_NO_NULL
            else "true" if fault == JSON_NO_TRUE else "false" if fault == JSON_NO_FALSE
            else "nothing more" if fault == JSON_LEFT_OVER else "a value")

cdef Value parse_json(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """
    (%parse-json text start whole?) gives a list of where it stopped, what it expected there or else #f, and the value.
    """
    cdef JsonReader reader
    cdef Value expected = FALSE
    start_json_reader(&reader, expect_string_span(vm, args[0]),
                      JsonBuilder(json_substring, json_substring, json_unescaped_string, read_scheme_json_atom,
                                  close_scheme_json))
    reader.at, reader.most_depth = expect_between(vm, args[1], 0, length_of(args[0])), UNLIMITED
    reader.refuses_controls = reader.refuses_surrogates = reader.skips_byte_order_marks = True
    cdef Value value = read_json(vm, &reader, True, args[2] != FALSE)
    if value == UNBOUND:
        start_message(vm, FALSE, json_expectation(reader.fault))
        expected, value = text_as_string(vm), FALSE
    return cons(vm, fixnum(reader.at), list2(vm, expected, value))


# An array or an object that is being written.
cdef struct OpenJson:
    Value rest                  # its items, or its entries as pairs
    Value landmark              # the container at the last depth that was a power of two. A cycle comes back to one
    int64_t closer

cdef Value refuse_for_json(Machine* vm, Value who, const char* expected, Value given) noexcept nogil:
    start_message(vm, who, expected)
    return raise_message(vm, PLAIN_ERROR, list1(vm, given))

cdef bint put_json_name(Machine* vm, Value name) noexcept nogil:
    """Appends a string, a symbol or a date in quotes. Returns False for anything else."""
    if is_symbol(name):
        put_json_string(vm, chars_span(symbol_of(name).name, symbol_of(name).length), False)
    elif has_kind(name, STRING):
        put_json_string(vm, string_span(vm, name), False)
    elif is_date(name):
        put_char(vm, c'"')
        put_iso_date(vm, name)
        put_char(vm, c'"')
    else:
        return False
    return True

cdef bint put_json_atom(Machine* vm, Value value) noexcept nogil:
    """Returns False if the value is a container, or one that JSON cannot hold."""
    if has_kind(value, RATIO):
        value = to_inexact(vm, value)
    if is_exact_integer(value) or is_float(value) and isfinite(float_of(value)):
        put_number(vm, value, 10)
    elif value == UNSPECIFIED or value == TRUE or value == FALSE:
        put_ascii(vm, "null" if value == UNSPECIFIED else "true" if value == TRUE else "false")
    else:
        return put_json_name(vm, value)
    return True

cdef inline OpenJson* innermost_json(Machine* vm) noexcept nogil:
    return <OpenJson*>(vm.work.data + vm.work.count) - 1

cdef void open_json(Machine* vm, Value who, Value container, int64_t depth) noexcept nogil:
    """Starts a container that is inside so many others."""
    cdef Value rest = container, landmark = innermost_json(vm).landmark if depth else UNBOUND
    if has_kind(container, TABLE):
        rest = table_items(vm, container)
    elif has_kind(container, VECTOR):
        rest = vector_to_list(vm, container)
    elif list_length(vm, container) < 0:
        refuse_for_json(vm, who, "expected a value that JSON can hold, got", container)
    if container == landmark:
        refuse_for_json(vm, who, "expected a value with no cycle, got", container)
    put_char(vm, c'{' if has_kind(container, TABLE) else c'[')
    push(vm, &vm.work, rest)
    push(vm, &vm.work, container if depth & (depth + 1) == 0 else landmark)
    push(vm, &vm.work, c'}' if has_kind(container, TABLE) else c']')

cdef Value json_text(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%json-text who value)"""
    cdef Value value = args[1]
    cdef int64_t depth = 0
    cdef OpenJson* container
    cdef bint is_first
    vm.text.count = 0
    while True:
        charge(vm, 6)
        is_first = not put_json_atom(vm, value)
        if is_first:
            open_json(vm, args[0], value, depth)
            depth += 1
        while depth and innermost_json(vm).rest == NIL:
            put_char(vm, innermost_json(vm).closer)
            vm.work.count -= sizeof(OpenJson) // sizeof(Value)
            depth, is_first = depth - 1, False
        if depth == 0:
            return text_as_string(vm)
        if not is_first:
            put_char(vm, c',')
        container = innermost_json(vm)
        value = car(vm, container.rest)
        container.rest = cdr(vm, container.rest)
        if container.closer == c'}':
            if not put_json_name(vm, car(vm, value)):
                refuse_for_json(vm, args[0], "expected a string or a symbol as a key, got", car(vm, value))
            put_char(vm, c':')
            value = cdr(vm, value)


cdef void install_scheme_json(Machine* vm) noexcept nogil:
    define(vm, "%parse-json", parse_json, 3, 3)
    define(vm, "%json-text", json_text, 2, 2)
