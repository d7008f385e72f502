# Builds Python's values from JSON, for the module `json`.
#
# For a decoder with hooks it gives a *raw* tree, in which an object is a tuple of "{" and a list of its keys and values, and
# a number or a constant is a tuple of "0", "." or "N" and its text.

cdef enum:
    MAX_JSON_DEPTH = 10_000
    JSON_KEYS = 64

cdef struct JsonDecoder:
    JsonReader reader           # first, so that a builder's function can find the rest
    bint raw
    Value keys[JSON_KEYS]       # recent ones, so that the objects of an array share theirs


cdef inline bint is_raw_json(JsonReader* reader) noexcept nogil:
    return (<JsonDecoder*>reader).raw

cdef inline Value raw_json(Machine* vm, Char mark, Value content) noexcept nogil:
    return tuple2(vm, text_of_char(vm, mark), content)

cdef Value json_subtext(Machine* vm, JsonReader* reader, int64_t start, int64_t end) noexcept nogil:
    return subtext(vm, reader.text.source, start, end)

cdef Value json_unescaped_text(Machine* vm) noexcept nogil:
    return finish_text(vm)

cdef Value shared_json_key(Machine* vm, JsonReader* reader, int64_t start, int64_t end) noexcept nogil:
    cdef int64_t same = 0, size = end - start
    cdef Value* recent = (<JsonDecoder*>reader).keys + (size + 5 * json_char(reader, start) + 11 * json_char(reader, end - 1)
                                                        & JSON_KEYS - 1)
    if recent[0] and text_length(recent[0]) == size:
        while same < size and char_at(recent[0], same) == span_char(&reader.text, start + same):
            same += 1
        if same == size:
            return recent[0]
    recent[0] = subtext(vm, reader.text.source, start, end)
    return recent[0]

cdef Value read_json_number(Machine* vm, JsonReader* reader) noexcept nogil:
    cdef JsonNumber number = scan_json_number(reader)
    cdef int64_t index, small = 0, start = reader.at
    cdef bint is_whole = number.end == number.whole_end
    if number.whole_end == number.digits:
        return refuse_json(reader, JSON_NO_VALUE, start)
    reader.at = number.end
    if is_whole and number.end - number.digits <= 18 and not is_raw_json(reader):
        for index in range(number.digits, number.end):
            small = 10 * small + span_char(&reader.text, index) - c'0'
        return fixnum(-small if number.digits > start else small)
    cdef Value spelled = subtext(vm, reader.text.source, start, number.end)
    if is_raw_json(reader):
        return raw_json(vm, c'0' if is_whole else c'.', spelled)
    return int_from_text(vm, spelled, 10) if is_whole else float_spelled_by(vm, spelled)

cdef Value read_json_atom(Machine* vm, JsonReader* reader, int code) noexcept nogil:
    cdef int64_t start = reader.at
    if code in b"ntf":
        if takes_json_word(reader, "null" if code == c'n' else "true" if code == c't' else "false"):
            return NONE if code == c'n' else boolean(code == c't')
    elif code in b"NI-":
        if takes_json_word(reader, "NaN" if code == c'N' else "Infinity" if code == c'I' else "-Infinity"):
            return (raw_json(vm, c'N', subtext(vm, reader.text.source, start, reader.at)) if is_raw_json(reader)
                    else make_float(vm, NAN if code == c'N' else INFINITY if code == c'I' else -INFINITY))
    return read_json_number(vm, reader)

cdef Value close_json(Machine* vm, JsonReader* reader, Value* parts, int64_t count, bint has_keys) noexcept nogil:
    cdef int64_t index
    if not has_keys or is_raw_json(reader):
        return raw_json(vm, c'{', list_holding(vm, parts, count)) if has_keys else list_holding(vm, parts, count)
    cdef Value table = new_dict(vm, count >> 1)
    for index in range(count >> 1):
        charge(vm, 4)
        put_named(vm, table, parts[2 * index], parts[2 * index + 1])
    return table


cdef Value raise_json_fault(Machine* vm, JsonReader* reader, Value text) noexcept nogil:
    """Hands over to the module, which raises the error in CPython's words and at its position."""
    cdef JsonFault fault = reader.fault
    cdef int64_t at = reader.at, escape = reader.escape_start
    cdef const char* message = (
        "Expecting property name enclosed in double quotes" if fault == JSON_NO_KEY
        else "Expecting ':' delimiter" if fault == JSON_NO_COLON else "Expecting value" if fault == JSON_NO_VALUE
        else "Invalid control character at" if fault == JSON_STRING_OPEN else "Extra data" if fault == JSON_LEFT_OVER
        else "Expecting ',' delimiter")
    cdef Value call[3]
    if fault == JSON_TOO_DEEP:
        raise_as(vm, RECURSION_ERROR, "maximum recursion depth exceeded while decoding a JSON document")
    # CPython takes a code that ends the text to be cut short.
    if fault == JSON_STRING_OPEN and at == reader.text.length and escape and json_char(reader, escape + 1) == c'u':
        if at == escape + 6 or at == escape + 12 and json_char(reader, escape + 6) == c'\\':
            fault, escape = JSON_BAD_CODE, at - 6
    if fault == JSON_BAD_CODE:
        message, at = "Invalid \\uXXXX escape", escape + 1
    elif at == reader.text.length and (fault == JSON_STRING_OPEN or fault == JSON_BAD_ESCAPE):
        message, at = "Unterminated string starting at", reader.string_start
    elif fault == JSON_BAD_ESCAPE:
        message, at = "Invalid \\escape", escape
    call[0], call[1], call[2] = literal(vm, message), text, fixnum(at)
    return hand_to_module(vm, "json", "_refuse", call, 3)

cdef Value json_read(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """
    Gives the value that starts at an index, and where it ends. If the index is None, it gives only the value, which must be
    all of the text but for white space.
    """
    cdef JsonDecoder decoder
    cdef JsonReader* reader = &decoder.reader
    start_json_reader(reader, operand_span(vm, TEXT, args[0], "first argument must be a string, not %T"),
                      JsonBuilder(shared_json_key, json_subtext, json_unescaped_text, read_json_atom, close_json))
    memset(decoder.keys, 0, sizeof(decoder.keys))
    reader.most_depth, reader.refuses_controls, decoder.raw = MAX_JSON_DEPTH, args[2] == TRUE, args[3] == TRUE
    if args[1] != NONE and not read_size(vm, args[1], &reader.at):
        return retry_with_index(vm, args, count, 1)
    if reader.at < 0:
        raise_as(vm, VALUE_ERROR, "idx cannot be negative")
    cdef Value value = read_json(vm, reader, args[1] == NONE, args[1] == NONE)
    if value == UNBOUND:
        return raise_json_fault(vm, reader, args[0])
    return value if args[1] == NONE else tuple2(vm, value, fixnum(reader.at))
