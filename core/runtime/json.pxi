# The syntax of JSON. A language gives the reader a builder, which makes its own values, and words the faults itself.
#
# The items of the arrays and objects that are open wait in `vm.work`, each run of them after a word that says where the run
# before it starts, and whether that is an object's. A function that meets a fault notes it, and returns UNBOUND.

cdef enum JsonFault:
    JSON_NO_VALUE
    JSON_NO_KEY
    JSON_NO_COLON
    JSON_ARRAY_OPEN
    JSON_OBJECT_OPEN
    JSON_STRING_OPEN
    JSON_BAD_ESCAPE
    JSON_BAD_CODE
    JSON_HALF_PAIR
    JSON_LEFT_OVER
    JSON_TOO_DEEP
    # For a builder that tells these from JSON_NO_VALUE.
    JSON_NO_DIGIT
    JSON_LEADING_ZERO
    JSON_NO_NULL
    JSON_NO_TRUE
    JSON_NO_FALSE

cdef struct JsonReader

ctypedef Value (*JsonExcerpt)(Machine* vm, JsonReader* reader, int64_t start, int64_t end) noexcept nogil

cdef struct JsonBuilder:
    JsonExcerpt key             # these two are for strings with no escape
    JsonExcerpt string
    Value (*unescaped)(Machine* vm) noexcept nogil      # makes a string of `vm.text`
    Value (*atom)(Machine* vm, JsonReader* reader, int code) noexcept nogil     # reads a number or a word
    Value (*container)(Machine* vm, JsonReader* reader, Value* parts, int64_t count, bint has_keys) noexcept nogil

cdef struct JsonReader:
    TextSpan text
    JsonBuilder builder
    int64_t at
    int64_t most_depth
    bint refuses_controls
    bint refuses_surrogates     # that are not in a pair
    bint skips_byte_order_marks
    JsonFault fault             # which is at `at`
    int64_t string_start        # of the latest string that had an escape or a fault
    int64_t escape_start

# Where the parts of a number start or end. It has no digits if the first two are equal.
cdef struct JsonNumber:
    int64_t digits
    int64_t whole_end
    int64_t fraction_end
    int64_t end


cdef inline void start_json_reader(JsonReader* reader, TextSpan text, JsonBuilder builder) noexcept nogil:
    memset(reader, 0, sizeof(JsonReader))
    reader.text, reader.builder = text, builder

cdef inline int json_char(JsonReader* reader, int64_t at) noexcept nogil:
    return <int>span_char(&reader.text, at) if likely(at < reader.text.length) else -1

cdef inline int skip_json_space(JsonReader* reader) noexcept nogil:
    """Returns the next character that is not white space, or -1."""
    cdef int code = json_char(reader, reader.at)
    while code in b" \n\t\r" or code == BYTE_ORDER_MARK and reader.skips_byte_order_marks:
        reader.at += 1
        code = json_char(reader, reader.at)
    return code

cdef Value refuse_json(JsonReader* reader, JsonFault fault, int64_t position) noexcept nogil:
    reader.fault, reader.at = fault, position
    return UNBOUND

cdef inline int64_t json_word_length(JsonReader* reader, const char* word) noexcept nogil:
    """Returns how much of the word comes next."""
    cdef int64_t index = 0
    while word[index] and json_char(reader, reader.at + index) == word[index]:
        index += 1
    return index

cdef bint takes_json_word(JsonReader* reader, const char* word) noexcept nogil:
    cdef int64_t length = json_word_length(reader, word)
    reader.at += 0 if word[length] else length
    return not word[length]

cdef inline int64_t end_of_json_digits(JsonReader* reader, int64_t at) noexcept nogil:
    while c'0' <= json_char(reader, at) <= c'9':
        at += 1
    return at

cdef inline JsonNumber scan_json_number(JsonReader* reader) noexcept nogil:
    """Finds the longest number that starts at the reader's position."""
    cdef int64_t digits = reader.at + (json_char(reader, reader.at) == c'-'), exponent
    cdef int64_t end = digits + 1 if json_char(reader, digits) == c'0' else end_of_json_digits(reader, digits)
    cdef JsonNumber number = JsonNumber(digits, end, end, end)
    if end > digits and json_char(reader, end) == c'.' and digit_of(json_char(reader, end + 1)) < 10:
        end = number.fraction_end = number.end = end_of_json_digits(reader, end + 1)
    if end > digits and json_char(reader, end) in b"eE":
        exponent = end + 1 + (json_char(reader, end + 1) in b"+-")
        if digit_of(json_char(reader, exponent)) < 10:
            number.end = end_of_json_digits(reader, exponent)
    return number


cdef int take_json_code_unit(JsonReader* reader) noexcept nogil:
    """Reads four hexadecimal digits. Returns their value, or else -1 and stops at the fault."""
    cdef int code = 0
    for _ in range(4):
        if digit_of(json_char(reader, reader.at)) > 15:
            return -1
        code, reader.at = code << 4 | digit_of(json_char(reader, reader.at)), reader.at + 1
    return code

cdef Value read_json_code(JsonReader* reader) noexcept nogil:
    """Reads what follows a backslash and a `u`, with any second half of a pair, and returns the code as a fixnum."""
    cdef int low = 0, code = take_json_code_unit(reader)
    cdef int64_t end = reader.at
    if code >> 10 == 0x36 and json_char(reader, end) == c'\\':
        reader.at += 1
        low = take_json_code_unit(reader) if takes_json_word(reader, "u") else 0
        if low >> 10 == 0x37:
            return fixnum(0x10000 + ((code & 0x3FF) << 10 | low & 0x3FF))
    if code < 0 or reader.refuses_surrogates and not is_scalar_value(code):
        return refuse_json(reader, JSON_BAD_CODE if code < 0 or low < 0 else JSON_HALF_PAIR, reader.at)
    reader.at = end
    return fixnum(code)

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
    cdef int code
    cdef Value escaped
    reader.string_start, reader.at, vm.text.count = reader.at, reader.at + 1, 0
    while True:
        charge(vm, 3)
        put_span(vm, &reader.text, reader.at, end)
        code, reader.at = json_char(reader, end), end + 1
        if code == c'"':
            return reader.builder.unescaped(vm)
        if code < 0 or code != c'\\' and reader.refuses_controls:
            return refuse_json(reader, JSON_STRING_OPEN, end)
        if code == c'\\':
            code, reader.escape_start, reader.at = json_char(reader, end + 1), end, end + 2
            if code not in b'"/\\bfnrtu':
                return refuse_json(reader, JSON_BAD_ESCAPE, end + 1)
            escaped = read_json_code(reader) if code == c'u' else fixnum(code if code in b'"/' else control_escape(code))
            if escaped == UNBOUND:
                return escaped
            code = integer_of(escaped)
        put_char(vm, code)
        end = end_of_plain_json(reader, reader.at)

cdef inline Value read_json_string(Machine* vm, JsonReader* reader, JsonExcerpt excerpt) noexcept nogil:
    cdef int64_t start = reader.at + 1, end = end_of_plain_json(reader, start)
    if json_char(reader, end) != c'"':
        return read_escaped_json(vm, reader, end)
    reader.at = end + 1
    return excerpt(vm, reader, start, end)

cdef inline Value read_json_key(Machine* vm, JsonReader* reader) noexcept nogil:
    """Reads a key and its colon."""
    if skip_json_space(reader) != c'"':
        return refuse_json(reader, JSON_NO_KEY, reader.at)
    cdef Value key = read_json_string(vm, reader, reader.builder.key)
    if key != UNBOUND and skip_json_space(reader) != c':':
        return refuse_json(reader, JSON_NO_COLON, reader.at)
    reader.at += key != UNBOUND
    return key


cdef Value read_json_value(Machine* vm, JsonReader* reader) noexcept nogil:
    """Returns the value that starts exactly at the reader's position."""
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
            if depth > reader.most_depth:
                return refuse_json(reader, JSON_TOO_DEEP, reader.at)
            push(vm, work, 2 * run + has_keys)
            run, has_keys, reader.at = work.count, code == c'{', reader.at + 1
            code = skip_json_space(reader)
        else:
            value = (read_json_string(vm, reader, reader.builder.string) if code == c'"'
                     else reader.builder.atom(vm, reader, code))
            if value == UNBOUND or depth == 0:
                return value
            push(vm, work, value)
            code = skip_json_space(reader)
        while code == (c'}' if has_keys else c']'):
            value, work.count = reader.builder.container(vm, reader, work.data + run, work.count - run, has_keys), run
            outer, depth, reader.at = pop(work), depth - 1, reader.at + 1
            if depth == 0:
                return value
            push(vm, work, value)
            run, has_keys, code = outer >> 1, outer & 1, skip_json_space(reader)
        if work.count > run:
            if code != c',':
                return refuse_json(reader, JSON_OBJECT_OPEN if has_keys else JSON_ARRAY_OPEN, reader.at)
            reader.at += 1
        if has_keys:
            value = read_json_key(vm, reader)
            if value == UNBOUND:
                return value
            push(vm, work, value)
        code = skip_json_space(reader)

cdef Value read_json(Machine* vm, JsonReader* reader, bint after_space, bint to_the_end) noexcept nogil:
    """Returns the next value. White space may come first only `after_space`; `to_the_end`, only white space may follow."""
    cdef int64_t base = vm.work.count, start = reader.at
    if after_space:
        skip_json_space(reader)
    cdef Value value = read_json_value(vm, reader)
    vm.work.count = base
    if value != UNBOUND and to_the_end and skip_json_space(reader) >= 0:
        value = refuse_json(reader, JSON_LEFT_OVER, reader.at)
    # For white space and the last thing that was read, whose end is not known if it was refused.
    charge(vm, 10 + (max((reader.text.length if value == UNBOUND else reader.at) - start, 0) >> 2))
    return value


cdef Char* write_json_escape(Char* codes, Char code) noexcept nogil:
    """Writes up to 12 characters, and returns their end."""
    cdef const char* alphabet = "0123456789abcdef"
    cdef int place
    if code > 0xFFFF:
        codes, code = write_json_escape(codes, 0xD800 | code - 0x10000 >> 10), 0xDC00 | code & 0x3FF
    codes[0] = c'\\'
    if code in b'"\\\b\t\n\f\r':
        codes[1] = code if code > 13 else (<const char*>"btn?fr")[code - 8]
        return codes + 2
    codes[1] = c'u'
    for place in range(4):
        codes[2 + place] = alphabet[code >> 12 - 4 * place & 15]
    return codes + 6

cdef void put_json_string(Machine* vm, TextSpan span, bint is_ascii) noexcept nogil:
    cdef Char code, plain = 126 - 32 if is_ascii else 0x10FFFF
    cdef int64_t index
    charge(vm, 1 + (span.length >> 1))
    reserve_text(vm, span.length + 2)
    cdef Char* codes = vm.text.data + vm.text.count + 1
    codes[-1] = c'"'
    for index in range(span.length):
        code = span_char(&span, index)
        if likely(code - 32 <= plain and code != c'"' and code != c'\\'):
            codes[0], codes = code, codes + 1
        else:
            vm.text.count = codes - vm.text.data
            charge(vm, 3)
            reserve_text(vm, span.length - index + 12)
            codes = write_json_escape(vm.text.data + vm.text.count, code)
    codes[0] = c'"'
    vm.text.count = codes + 1 - vm.text.data
