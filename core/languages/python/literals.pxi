# The values of Python's numbers, and the characters that its strings stand for.

cdef enum:
    MAX_LITERAL_DIGITS = 4300   # of a decimal integer, as in CPython


cdef int64_t lex_digits(PythonReader* reader, int radix) noexcept nogil:
    """Appends digits to `vm.text`, without the single underscores between them, and returns how many there were."""
    cdef int64_t before = reader.vm.text.count
    while digit_of(source_at(reader, reader.at)) < radix:
        put_char(reader.vm, reader.text[reader.at])
        reader.at += 1
        reader.at += source_at(reader, reader.at) == c'_' and digit_of(source_at(reader, reader.at + 1)) < radix
    return reader.vm.text.count - before

cdef bint keyword_follows(PythonReader* reader) noexcept nogil:
    """Says whether the next word is one of those that may touch a number, as in `1if x else 2`."""
    cdef int64_t at = reader.at
    cdef uint64_t packed = 0
    while at < reader.at + 5 and is_name_character(source_at(reader, at)):
        packed, at = packed << 8 | min(reader.text[at], 128), at + 1
    cdef Lexeme* word = &spelling_place(packed).lexeme
    return word.precedence != NO_PRECEDENCE or word.kind in (IF_WORD, ELSE_WORD, FOR_WORD)

cdef inline void end_number(PythonReader* reader, const char* what) noexcept nogil:
    cdef Char code = source_at(reader, reader.at)
    if unlikely(code < 128 and is_name_character(code)) and not keyword_follows(reader):
        reject_naming(reader, reader.at, "invalid %s literal", what)

cdef Value prefixed_integer(PythonReader* reader, Char letter) noexcept nogil:
    cdef int radix = 16 if letter == c'x' else 8 if letter == c'o' else 2
    cdef const char* what = "hexadecimal" if letter == c'x' else "octal" if letter == c'o' else "binary"
    reader.at += 2 + (source_at(reader, reader.at + 2) == c'_')
    cdef int64_t count = lex_digits(reader, radix)
    cdef Char code = source_at(reader, reader.at)
    if digit_of(code) < 10:
        reject_with(reader, reader.at + 1, "invalid digit '%s' in octal literal" if radix == 8
                    else "invalid digit '%s' in binary literal", character(code))
    if count == 0:
        reject_naming(reader, reader.at, "invalid %s literal", what)
    end_number(reader, what)
    return digits_value(reader.vm, reader.vm.text.data, count, radix)

cdef inline Value decimal_integer(PythonReader* reader, int64_t start) noexcept nogil:
    """Returns the integer whose digits are in `vm.text`."""
    cdef Text* digits = &reader.vm.text
    cdef int64_t index
    if digits.data[0] == c'0':
        for index in range(digits.count):
            if digits.data[index] != c'0':
                reject(reader, start + 1, "leading zeros in decimal integer literals are not permitted; "
                       "use an 0o prefix for octal integers")
        return fixnum(0)
    if digits.count > MAX_LITERAL_DIGITS:
        reject_with(reader, start + 1, "Exceeds the limit (4300 digits) for integer string conversion: value has %s digits",
                    fixnum(digits.count))
    return digits_value(reader.vm, digits.data, digits.count, 10)

cdef inline bint at_float_exponent(PythonReader* reader) noexcept nogil:
    return source_at(reader, reader.at) in b"eE" and digit_of(
        source_at(reader, reader.at + 1 + (source_at(reader, reader.at + 1) in b"+-"))) < 10

cdef int64_t lex_exponent(PythonReader* reader) noexcept nogil:
    """Scans an exponent, and leaves `vm.text` as it was. One that is far beyond any float's is cut down."""
    cdef Text* digits = &reader.vm.text
    cdef int64_t index, exponent = 0, before = digits.count
    cdef Char sign = reader.text[reader.at + 1]
    reader.at += 1 + (sign in b"+-")
    lex_digits(reader, 10)
    for index in range(before, digits.count):
        exponent = min(10 * exponent + digit_of(digits.data[index]), 1LL << 50)
    digits.count = before
    return -exponent if sign == c'-' else exponent

cdef void lex_number(PythonReader* reader) noexcept nogil:
    cdef int64_t start = reader.at, exponent = 0
    cdef Char letter = ascii_lower(source_at(reader, start + 1))
    cdef bint is_imaginary
    reader.vm.text.count = 0
    if reader.text[start] == c'0' and letter in b"xob":
        add_lexeme(reader, NUMBER_LEXEME, start, prefixed_integer(reader, letter))
        return
    lex_digits(reader, 10)
    if source_at(reader, reader.at) not in b".jJ" and not at_float_exponent(reader):
        end_number(reader, "decimal")
        add_lexeme(reader, NUMBER_LEXEME, start, decimal_integer(reader, start))
        return
    if source_at(reader, reader.at) == c'.':
        reader.at += 1
        exponent = -lex_digits(reader, 10)
    if at_float_exponent(reader):
        exponent += lex_exponent(reader)
    is_imaginary = source_at(reader, reader.at) in b"jJ"
    reader.at += is_imaginary
    end_number(reader, "imaginary" if is_imaginary else "decimal")
    add_lexeme(reader, IMAGINARY_LEXEME if is_imaginary else NUMBER_LEXEME, start, scaled_digits(reader.vm, exponent))


cdef void reject_escape(PythonReader* reader, Lexeme* string, int64_t start, int64_t end, const char* why) noexcept nogil:
    """Raises the error for the escape from `start` up to `end`."""
    cdef Machine* vm = reader.vm
    if string.detail & BYTES_QUOTATION:
        reject_with(reader, string.position, "(value error) invalid \\x escape at position %s", fixnum(start - string.value))
    start_message(vm, FALSE, "SyntaxError: (unicode error) 'unicodeescape' codec can't decode bytes in position ")
    put_integer(vm, start - string.value, 10)
    put_syntax_message(vm, "-%s: ", fixnum(end - 1 - string.value))
    put_ascii(vm, why)
    raise_syntax_message(vm, reader.origin, string.position)

cdef int64_t put_hexadecimal_escape(PythonReader* reader, Lexeme* string, int64_t start) noexcept nogil:
    cdef Char letter = reader.text[start + 1]
    cdef int64_t at, code = 0, end = start + (4 if letter == c'x' else 6 if letter == c'u' else 10)
    for at in range(start + 2, end):
        if digit_of(reader.text[at]) >= 16:     # as a quote or a brace is, so this stays within the string
            reject_escape(reader, string, start, at, "truncated \\xXX escape" if letter == c'x' else
                          "truncated \\uXXXX escape" if letter == c'u' else "truncated \\UXXXXXXXX escape")
        code = 16 * code + digit_of(reader.text[at])
    if code > 0x10FFFF:
        reject_escape(reader, string, start, end, "illegal Unicode character")
    put_char(reader.vm, code)
    return end

cdef int64_t put_named_escape(PythonReader* reader, Lexeme* string, int64_t start, int64_t end) noexcept nogil:
    cdef int64_t at = start + 2
    cdef Value found
    while reader.text[start + 2] == c'{' and at < end and reader.text[at] != c'}':
        at += 1
    if at == end or at <= start + 3:
        reject_escape(reader, string, start, at, "malformed \\N character escape")
    found = make_string(reader.vm, reader.text + start + 3, at - start - 3)
    charge(reader.vm, 200)
    found = in_python(reader.vm, named_character_step, &found, 0)
    if found == FALSE:
        reject_escape(reader, string, start, at + 1, "unknown Unicode character name")
    put_char(reader.vm, code_point(found))
    return at + 1

cdef int64_t put_python_escape(PythonReader* reader, Lexeme* string, int64_t start, int64_t end) noexcept nogil:
    """Appends what the escape at `start` stands for to `vm.text`, and returns where the escape ends."""
    cdef const char* letters = "abtnvfr"        # for the codes from 7 on
    cdef bint is_bytes = string.detail & BYTES_QUOTATION
    cdef int64_t at = start + 1
    cdef Char code = 0, letter = reader.text[at]
    if letter in b"\n\r":
        return at + line_break_at(reader, at)
    if letter == c'x' or letter in b"uU" and not is_bytes:
        return put_hexadecimal_escape(reader, string, start)
    if letter == c'N' and not is_bytes:
        return put_named_escape(reader, string, start, end)
    if digit_of(letter) < 8:
        while at < start + 4 and digit_of(reader.text[at]) < 8:
            code, at = 8 * code + digit_of(reader.text[at]), at + 1
    elif letter in b"abtnvfr":
        code, at = 7 + (strchr(letters, letter) - letters), at + 1
    elif letter in b"\\'\"":
        code, at = letter, at + 1
    else:
        code = c'\\'
    put_char(reader.vm, code)
    return at

cdef inline int64_t put_source_character(PythonReader* reader, int64_t at) noexcept nogil:
    """Appends a character of the text to `vm.text`, any line break as a line feed, and returns where the next starts."""
    cdef int64_t line_break = line_break_at(reader, at)
    put_char(reader.vm, c'\n' if line_break else reader.text[at])
    return at + max(line_break, 1)

cdef inline int64_t quoted_length(Lexeme* string) noexcept nogil:
    return string.end - 1 - string.quotes - string.value

cdef void put_python_string(PythonReader* reader, Lexeme* string) noexcept nogil:
    """Appends the characters of a STRING_LEXEME or an F_STRING_MIDDLE to `vm.text`."""
    cdef int64_t at = string.value, end = at + quoted_length(string)
    if not string.detail & (ESCAPED_QUOTATION | BYTES_QUOTATION):
        put_chars(reader.vm, reader.text + at, end - at)
        return
    while at < end:
        if reader.text[at] >= 128 and string.detail & BYTES_QUOTATION:
            reject(reader, string.position, "bytes can only contain ASCII literal characters")
        if reader.text[at] == c'\\' and not string.detail & RAW_QUOTATION:
            at = put_python_escape(reader, string, at, end)
        else:
            at = put_source_character(reader, at)

cdef void put_field_source(PythonReader* reader, Lexeme* field) noexcept nogil:
    """Appends what a field such as `{x = }` shows before its value: its own text, but for comments."""
    cdef Lexeme* lexeme = field + 1
    cdef int64_t at = field.position, end = field[field.value + 1].position - 1
    cdef bint in_comment = False
    charge(reader.vm, end - at)
    while at < end:
        while at + 1 >= lexeme.end:
            lexeme += 1
        in_comment = not line_break_at(reader, at) and (in_comment or reader.text[at] == c'#' and at + 1 < lexeme.position)
        at = at + 1 if in_comment else put_source_character(reader, at)

cdef Value gathered_bytes(Machine* vm) noexcept nogil:
    """Returns the low bytes of the characters in `vm.text`, which it overwrites."""
    cdef int64_t index
    for index in range(vm.text.count):
        (<uint8_t*>vm.text.data)[index] = <uint8_t>vm.text.data[index]
    return bytes_from_data(vm, <uint8_t*>vm.text.data, vm.text.count)
