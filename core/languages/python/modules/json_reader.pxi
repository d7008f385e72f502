# Reads JSON, for the module `json`.
#
# The items of the arrays and objects that are open wait in `vm.work`, each run of them after a word that says where the run
# before it starts, and whether that is an object's. For a decoder with hooks it gives a *raw* tree, in which an object is
# a tuple of "{" and a list of its keys and values, and a number or a constant is a tuple of "0", "." or "N" and its text.

cdef enum:
    MAX_JSON_DEPTH = 10_000
    JSON_KEYS = 64

cdef struct JsonReader:
    TextSpan text
    int64_t at
    bint strict
    bint raw
    const char* problem         # which is at `at`
    Value keys[JSON_KEYS]       # recent ones, so that the objects of an array share theirs


cdef inline int json_char(JsonReader* reader, int64_t at) noexcept nogil:
    return <int>span_char(&reader.text, at) if likely(at < reader.text.length) else -1

cdef inline int skip_json_space(JsonReader* reader) noexcept nogil:
    """Returns the next character that is not white space, or -1."""
    cdef int code = json_char(reader, reader.at)
    while code in b" \n\t\r":
        reader.at += 1
        code = json_char(reader, reader.at)
    return code

cdef Value refuse_json(JsonReader* reader, const char* problem, int64_t position) noexcept nogil:
    reader.problem, reader.at = problem, position
    return ABSENT

cdef bint takes_json_word(JsonReader* reader, const char* word) noexcept nogil:
    cdef int64_t index = 0
    while word[index] and json_char(reader, reader.at + index) == word[index]:
        index += 1
    reader.at += 0 if word[index] else index
    return not word[index]


cdef int json_code_unit(JsonReader* reader, int64_t at) noexcept nogil:
    """Returns the value of four hexadecimal digits, or -1."""
    cdef int index, digit, code = 0
    for index in range(4):
        digit = digit_of(json_char(reader, at + index))
        if digit > 15:
            return -1
        code = code << 4 | digit
    return code

cdef inline int64_t end_of_plain_json(JsonReader* reader, int64_t at) noexcept nogil:
    """Returns where a string next has a quote, a backslash or a control character, or else where the text ends."""
    cdef const uint8_t* narrow = reader.text.data
    cdef const Char* wide = <const Char*>reader.text.data
    cdef int64_t end = reader.text.length
    if reader.text.wide:
        while at < end and wide[at] >= 32 and wide[at] != c'"' and wide[at] != c'\\':
            at += 1
    else:
        while at < end and narrow[at] >= 32 and narrow[at] != c'"' and narrow[at] != c'\\':
            at += 1
    return at

cdef Value read_escaped_json(Machine* vm, JsonReader* reader, int64_t end) noexcept nogil:
    """Reads the string whose quote is at the reader's position, and whose first plain part ends at `end`."""
    cdef int64_t at = reader.at + 1
    cdef int code, low
    vm.text.count = 0
    while True:
        charge(vm, 3)
        put_span(vm, &reader.text, at, end)
        code, at = json_char(reader, end), end + 1
        if code == c'"':
            reader.at = at
            return finish_text(vm)
        if code < 0 or code == c'\\' and at == reader.text.length:
            return refuse_json(reader, "Unterminated string starting at", reader.at)
        if code != c'\\':
            if reader.strict:
                return refuse_json(reader, "Invalid control character at", end)
        elif json_char(reader, at) == c'u':
            code, at = json_code_unit(reader, at + 1), at + 5
            if code < 0 or at == reader.text.length:
                return refuse_json(reader, "Invalid \\uXXXX escape", end + 1)
            if code >> 10 == 0x36 and json_char(reader, at) == c'\\' and json_char(reader, at + 1) == c'u':
                low = json_code_unit(reader, at + 2)
                if low >> 10 == 0x37 and at + 6 < reader.text.length:
                    code, at = 0x10000 + ((code & 0x3FF) << 10 | low & 0x3FF), at + 6
        else:
            code, at = json_char(reader, at), at + 1
            if code not in b'"/\\bfnrt':
                return refuse_json(reader, "Invalid \\escape", end)
            code = code if code in b'"/' else control_escape(code)
        put_char(vm, code)
        end = end_of_plain_json(reader, at)

cdef inline Value read_json_string(Machine* vm, JsonReader* reader) noexcept nogil:
    cdef int64_t start = reader.at + 1, end = end_of_plain_json(reader, start)
    if json_char(reader, end) != c'"':
        return read_escaped_json(vm, reader, end)
    reader.at = end + 1
    return subtext(vm, reader.text.source, start, end)

cdef Value read_json_key(Machine* vm, JsonReader* reader) noexcept nogil:
    """Reads a key and its colon."""
    if skip_json_space(reader) != c'"':
        return refuse_json(reader, "Expecting property name enclosed in double quotes", reader.at)
    cdef int64_t same = 0, start = reader.at + 1, size = end_of_plain_json(reader, start) - start
    cdef Value* recent = reader.keys + (size + 5 * json_char(reader, start) + 11 * json_char(reader, start + size - 1)
                                        & JSON_KEYS - 1)
    cdef Value key = recent[0]
    if key and text_length(key) == size:
        while same < size and char_at(key, same) == span_char(&reader.text, start + same):
            same += 1
    if key and same == size == text_length(key) and json_char(reader, start + size) == c'"':
        reader.at = start + size + 1
    else:
        key = recent[0] = read_json_string(vm, reader)
    if key != ABSENT and skip_json_space(reader) != c':':
        return refuse_json(reader, "Expecting ':' delimiter", reader.at)
    reader.at += key != ABSENT
    return key


cdef inline int64_t end_of_json_digits(JsonReader* reader, int64_t at) noexcept nogil:
    while c'0' <= json_char(reader, at) <= c'9':
        at += 1
    return at

cdef inline Value raw_json(Machine* vm, Char mark, Value content) noexcept nogil:
    return tuple2(vm, text_of_char(vm, mark), content)

cdef Value read_json_number(Machine* vm, JsonReader* reader) noexcept nogil:
    cdef int64_t index, number = 0, start = reader.at, first = start + (json_char(reader, start) == c'-')
    cdef int64_t whole = first + 1 if json_char(reader, first) == c'0' else end_of_json_digits(reader, first), end = whole
    if whole == first:
        return refuse_json(reader, "Expecting value", start)
    if json_char(reader, end) == c'.' and digit_of(json_char(reader, end + 1)) < 10:
        end = end_of_json_digits(reader, end + 1)
    if json_char(reader, end) in b"eE":
        index = end + 1 + (json_char(reader, end + 1) in b"+-")
        end = end_of_json_digits(reader, index) if digit_of(json_char(reader, index)) < 10 else end
    reader.at = end
    if end == whole and end - first <= 18 and not reader.raw:
        for index in range(first, end):
            number = 10 * number + span_char(&reader.text, index) - c'0'
        return fixnum(-number if first > start else number)
    cdef Value spelled = subtext(vm, reader.text.source, start, end)
    if reader.raw:
        return raw_json(vm, c'0' if end == whole else c'.', spelled)
    return int_from_text(vm, spelled, 10) if end == whole else float_spelled_by(vm, spelled)

cdef Value read_json_atom(Machine* vm, JsonReader* reader, int code) noexcept nogil:
    cdef int64_t start = reader.at
    if code in b"ntf":
        if takes_json_word(reader, "null" if code == c'n' else "true" if code == c't' else "false"):
            return NONE if code == c'n' else boolean(code == c't')
    elif code in b"NI-":
        if takes_json_word(reader, "NaN" if code == c'N' else "Infinity" if code == c'I' else "-Infinity"):
            return (raw_json(vm, c'N', subtext(vm, reader.text.source, start, reader.at)) if reader.raw
                    else make_float(vm, NAN if code == c'N' else INFINITY if code == c'I' else -INFINITY))
    return read_json_number(vm, reader)

cdef Value close_json(Machine* vm, JsonReader* reader, Value* parts, int64_t count, bint has_keys) noexcept nogil:
    cdef int64_t index
    if not has_keys or reader.raw:
        return raw_json(vm, c'{', list_holding(vm, parts, count)) if has_keys else list_holding(vm, parts, count)
    cdef Value table = new_dict(vm, count >> 1)
    for index in range(count >> 1):
        charge(vm, 4)
        put_named(vm, table, parts[2 * index], parts[2 * index + 1])
    return table

cdef Value read_json_value(Machine* vm, JsonReader* reader) noexcept nogil:
    """Returns the value that starts exactly at the reader's position, or ABSENT."""
    cdef Buffer* work = &vm.work
    cdef int64_t outer, run = 0, depth = 0, paid = reader.at
    cdef int code = json_char(reader, reader.at)
    cdef bint has_keys = False
    cdef Value value
    while True:
        charge(vm, 4 + (reader.at - paid >> 1))
        paid = reader.at
        if code in b"[{":
            depth += 1
            if depth > MAX_JSON_DEPTH:
                raise_as(vm, RECURSION_ERROR, "maximum recursion depth exceeded while decoding a JSON document")
            push(vm, work, 2 * run + has_keys)
            run, has_keys, reader.at = work.count, code == c'{', reader.at + 1
            code = skip_json_space(reader)
        else:
            value = read_json_string(vm, reader) if code == c'"' else read_json_atom(vm, reader, code)
            if value == ABSENT or depth == 0:
                return value
            push(vm, work, value)
            code = skip_json_space(reader)
        while code == (c'}' if has_keys else c']'):
            value, work.count = close_json(vm, reader, work.data + run, work.count - run, has_keys), run
            outer, depth, reader.at = pop(work), depth - 1, reader.at + 1
            if depth == 0:
                return value
            push(vm, work, value)
            run, has_keys, code = outer >> 1, outer & 1, skip_json_space(reader)
        if work.count > run:
            if code != c',':
                return refuse_json(reader, "Expecting ',' delimiter", reader.at)
            reader.at += 1
        if has_keys:
            value = read_json_key(vm, reader)
            if value == ABSENT:
                return value
            push(vm, work, value)
        code = skip_json_space(reader)

cdef Value json_read(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """
    Gives the value that starts at an index, and where it ends. If the index is None, it gives only the value, which must be
    all of the text but for white space.
    """
    cdef JsonReader reader
    cdef Value call[3]
    cdef int64_t base = vm.work.count, start = 0
    memset(&reader, 0, sizeof(JsonReader))
    reader.text = operand_span(vm, TEXT, args[0], "first argument must be a string, not %T")
    reader.strict, reader.raw = args[2] == TRUE, args[3] == TRUE
    if args[1] == NONE:
        skip_json_space(&reader)
    elif not read_size(vm, args[1], &start):
        return retry_with_index(vm, args, count, 1)
    elif start < 0:
        raise_as(vm, VALUE_ERROR, "idx cannot be negative")
    reader.at += start
    start = reader.at
    charge(vm, 10 + (start >> 2) * (args[1] == NONE))
    cdef Value value = read_json_value(vm, &reader)
    vm.work.count = base
    if value != ABSENT and args[1] == NONE and skip_json_space(&reader) >= 0:
        value = refuse_json(&reader, "Extra data", reader.at)
    # For the last thing that was read, whose end is not known if it was refused.
    charge(vm, max((reader.text.length if value == ABSENT else reader.at) - start, 0) >> 2)
    if value != ABSENT:
        return value if args[1] == NONE else tuple2(vm, value, fixnum(reader.at))
    call[0], call[1], call[2] = literal(vm, reader.problem), args[0], fixnum(reader.at)
    return hand_to_module(vm, "json", "_refuse", call, 3)
