# Python text to lexemes, one logical line at a time. The line is kept on `vm.work`, so the parser can look as far ahead as
# its end, and never has to go back. An f-string is several lexemes, as in PEP 701.

cdef struct Indentation:
    int64_t column              # with tabs to multiples of 8
    int64_t characters          # with tabs as 1; a program must mean the same either way

cdef struct Quotation:
    int64_t start               # of its prefix
    Char quote
    int quotes
    int flags

cdef enum:
    MAX_SYNTAX_NESTING = 200
    MAX_INDENTATION = 100
    MAX_FIELD_NESTING = 3       # a field, one in its format specification, and one in that one's
    NO_BRACKET = -1

cdef struct PythonReader:
    Machine* vm
    Value origin                # (file . text)
    const Char* text
    int64_t length
    int64_t at
    int64_t base                # where the line's lexemes start on `vm.work`
    int64_t bracket             # the index of the innermost one that is open, or NO_BRACKET
    int brackets
    Quotation* formatted        # the f-string whose field is being scanned, or NULL
    int indented
    Indentation indentation[MAX_INDENTATION]
    # The rest is the parser's.
    Lexeme* next
    int64_t line_end            # of the last lexeme of the line before
    int64_t latest              # the position of the expression that ended last
    int nesting
    int operands                # right operands that are open
    Value captures              # the names that the pattern has bound so far


cdef Value reject(PythonReader* reader, int64_t position, const char* message) noexcept nogil:
    return python_syntax_error(reader.vm, reader.origin, position, message, FALSE)

cdef Value reject_with(PythonReader* reader, int64_t position, const char* message, Value detail) noexcept nogil:
    return python_syntax_error(reader.vm, reader.origin, position, message, detail)

cdef Value reject_naming(PythonReader* reader, int64_t position, const char* message, const char* what) noexcept nogil:
    return reject_with(reader, position, message, intern_ascii(reader.vm, what))

cdef Value reject_layout(PythonReader* reader, int64_t position, const char* message) noexcept nogil:
    """Raises an error whose message names its own class: IndentationError or TabError."""
    start_message(reader.vm, FALSE, message)
    return raise_syntax_message(reader.vm, reader.origin, position)

cdef inline void reject_undecoded_byte(PythonReader* reader, int64_t start, int64_t end) noexcept nogil:
    """Raises a SyntaxError if that part of the text has a byte that is not UTF-8. Only a comment may have one."""
    cdef int64_t at = find_undecoded_byte(reader.text, start, end)
    if unlikely(at >= 0):
        reject(reader, at + 1, NOT_UTF8)

cdef inline Char source_at(PythonReader* reader, int64_t at) noexcept nogil:
    """Returns a character of the text, or 0 past its end. The text itself holds no 0."""
    return reader.text[at] if likely(at < reader.length) else 0

cdef inline int64_t line_break_at(PythonReader* reader, int64_t at) noexcept nogil:
    """Returns the length of the line break that starts at `at`, or 0 if none does."""
    cdef Char code = source_at(reader, at)
    return 1 if code == c'\n' else 1 + (source_at(reader, at + 1) == c'\n') if code == c'\r' else 0

cdef Value line_number_at(PythonReader* reader, int64_t position) noexcept nogil:
    cdef int64_t at, line = 1
    for at in range(position - 1):
        line += line_break_at(reader, at) == 1
    return fixnum(line)

cdef inline bint is_name_character(Char code) noexcept nogil:
    """Says whether a name may go on with the character. Those beyond ASCII are checked once the name is whole."""
    return (code | 32) - c'a' < 26U or code - c'0' < 10U or code == c'_' or code >= 128


cdef inline Lexeme* line_lexemes(PythonReader* reader) noexcept nogil:
    return <Lexeme*>(reader.vm.work.data + reader.base)

cdef inline Lexeme* newest_lexeme(PythonReader* reader) noexcept nogil:
    return <Lexeme*>(reader.vm.work.data + reader.vm.work.count) - 1

cdef inline Lexeme* add_lexeme(PythonReader* reader, Terminal kind, int64_t start, Value value) noexcept nogil:
    """Adds the lexeme that reaches from `start` to where the reader is. It stays in place until the next is added."""
    cdef Machine* vm = reader.vm
    charge(vm, 8)
    if unlikely(vm.work.count + LEXEME_WORDS > vm.work.capacity):
        grow_buffer(vm, &vm.work)
    vm.work.count += LEXEME_WORDS
    cdef Lexeme* lexeme = newest_lexeme(reader)
    lexeme[0] = Lexeme(kind, NO_PRECEDENCE, 0, 0, start + 1, reader.at + 1, value)
    return lexeme

cdef inline Lexeme* add_spelled(PythonReader* reader, Spelling* spelling, int64_t start) noexcept nogil:
    cdef Lexeme* lexeme = add_lexeme(reader, <Terminal>spelling.lexeme.kind, start, spelling.lexeme.value)
    lexeme.precedence, lexeme.detail = spelling.lexeme.precedence, spelling.lexeme.detail
    return lexeme


cdef void lex_continuation(PythonReader* reader) noexcept nogil:
    """Skips a backslash and the line break after it."""
    cdef int64_t line_break = line_break_at(reader, reader.at + 1)
    if not line_break and reader.at + 1 < reader.length:
        reject(reader, reader.at + 2, "unexpected character after line continuation character")
    if reader.at + 1 + line_break == reader.length and not reader.brackets:
        reject(reader, reader.at + 2, "unexpected EOF while parsing")
    reader.at += 1 + line_break

cdef inline void lex_comment(PythonReader* reader) noexcept nogil:
    cdef int64_t at = reader.at
    while source_at(reader, at) not in b"\0\n\r":
        at += 1
    reader.at = at

cdef inline Char lex_blanks(PythonReader* reader) noexcept nogil:
    """Skips what separates lexemes. Returns the next character, or 0 at the end of the logical line."""
    cdef Char code
    while True:
        code = source_at(reader, reader.at)
        if code in b" \t\f" or code in b"\n\r" and reader.brackets:
            reader.at += 1
        elif code == c'#':
            lex_comment(reader)
        elif code == c'\\':
            lex_continuation(reader)
        elif code == 0 and reader.brackets:
            reject_unclosed(reader)
        else:
            return 0 if code in b"\n\r" else code

cdef void reject_unclosed(PythonReader* reader) noexcept nogil:
    cdef int64_t position = line_lexemes(reader)[reader.bracket].position
    reject_with(reader, position, "'%s' was never closed", character(reader.text[position - 1]))

cdef inline Indentation lex_indentation(PythonReader* reader) noexcept nogil:
    """Skips blank lines, and returns the indentation of the next that is not. The end of the text has none."""
    cdef Indentation found = Indentation(0, 0)
    cdef int64_t continued = 0      # the column of the first backslash, which then counts instead
    cdef Char code
    while True:
        code = source_at(reader, reader.at)
        if code in b" \t":
            found = Indentation(found.column + 1 if code == c' ' else (found.column | 7) + 1, found.characters + 1)
            reader.at += 1
        elif code in b"\f\n\r":
            found, continued = Indentation(0, 0), continued if code == c'\f' else 0
            reader.at += 1
        elif code == c'#':
            lex_comment(reader)
        elif code == c'\\':
            continued = continued or found.column
            lex_continuation(reader)
        else:
            return Indentation(0, 0) if code == 0 else Indentation(continued, continued) if continued else found

cdef void change_indentation(PythonReader* reader, Indentation found) noexcept nogil:
    cdef Indentation* level = reader.indentation + reader.indented
    cdef bint consistent = found.characters > level.characters
    if found.column > level.column:
        if reader.indented + 1 == MAX_INDENTATION:
            reject_layout(reader, reader.at + 1, "IndentationError: too many levels of indentation")
        level[1], reader.indented = found, reader.indented + 1
        add_lexeme(reader, INDENT_LEXEME, reader.at, FALSE)
    else:
        while found.column < level.column:
            level, reader.indented = level - 1, reader.indented - 1
            add_lexeme(reader, DEDENT_LEXEME, reader.at, FALSE)
        if found.column != level.column:
            reject_layout(reader, reader.at + 1, "IndentationError: unindent does not match any outer indentation level")
        consistent = found.characters == level.characters
    if not consistent:
        reject_layout(reader, reader.at + 1, "TabError: inconsistent use of tabs and spaces in indentation")


cdef inline void open_nesting(PythonReader* reader) noexcept nogil:
    """Notes that the newest lexeme opens a bracket or a field."""
    cdef Lexeme* opening = newest_lexeme(reader)
    if reader.brackets == MAX_SYNTAX_NESTING:
        reject(reader, opening.position, "too many nested parentheses")
    opening.value = reader.bracket
    reader.bracket, reader.brackets = opening - line_lexemes(reader), reader.brackets + 1

cdef inline void close_nesting(PythonReader* reader) noexcept nogil:
    reader.bracket, reader.brackets = line_lexemes(reader)[reader.bracket].value, reader.brackets - 1

cdef void reject_closing(PythonReader* reader, int64_t position) noexcept nogil:
    cdef Value closing = character(reader.text[position - 1])
    if not reader.brackets:
        reject_with(reader, position, "unmatched '%s'", closing)
    cdef Lexeme* opening = line_lexemes(reader) + reader.bracket
    if opening.kind == FIELD_START:
        reject_with(reader, position, "f-string: unmatched '%s'", closing)
    start_message(reader.vm, FALSE, "SyntaxError: ")
    put_syntax_message(reader.vm, "closing parenthesis '%s' does not match ", closing)
    put_syntax_message(reader.vm, "opening parenthesis '%s'", character(reader.text[opening.position - 1]))
    if line_number_at(reader, opening.position) != line_number_at(reader, position):
        put_syntax_message(reader.vm, " on line %s", line_number_at(reader, opening.position))
    raise_syntax_message(reader.vm, reader.origin, position)

cdef void reject_character(PythonReader* reader, int64_t at) noexcept nogil:
    cdef Char code = reader.text[at]
    cdef char message[48]
    reject_undecoded_byte(reader, at, at + 1)
    snprintf(message, sizeof(message), "invalid character '%%s' (U+%04X)" if Py_UNICODE_ISPRINTABLE(code)
             else "invalid non-printable character U+%04X", code)
    reject_with(reader, at + 1, message, character(code))

cdef inline void lex_sign(PythonReader* reader, Char code) noexcept nogil:
    cdef int64_t start = reader.at, length = 1
    cdef Spelling* spelling = spelling_place(code)
    cdef Spelling* longer
    cdef uint64_t packed = code
    if spelling.packed == 0:
        reject_character(reader, start)
    reader.at += 1
    while length < 3 and source_at(reader, start + length) in b"=*/<>.":
        packed, length = packed << 8 | reader.text[start + length], length + 1
        longer = spelling_place(packed)
        if longer.packed:
            spelling, reader.at = longer, start + length
    cdef int kind = add_spelled(reader, spelling, start).kind
    if OPEN_PARENTHESIS <= kind <= OPEN_BRACE:
        open_nesting(reader)
    elif CLOSE_PARENTHESIS <= kind <= CLOSE_BRACE:
        if not reader.brackets or line_lexemes(reader)[reader.bracket].kind != kind - CLOSE_PARENTHESIS + OPEN_PARENTHESIS:
            reject_closing(reader, start + 1)
        close_nesting(reader)


cdef Value normal_name_step(Machine* vm, Value* written, int _) except -1:
    """Returns the symbol for a name in its normal form, or as a fixnum the index of a character that no name has there."""
    name = string_to_python(vm, written[0])
    if name.isidentifier():
        return symbol_from_python(vm, import_between_forks("unicodedata").normalize("NFKC", name))
    for index, letter in enumerate(name):
        if not ("_" + letter if index else letter).isidentifier():
            return fixnum(index)

cdef Value unicode_name(PythonReader* reader, int64_t start) noexcept nogil:
    cdef int64_t length = reader.at - start
    cdef Value name = make_string(reader.vm, reader.text + start, length)
    # Normalising sorts each run of accents by insertion.
    charge_estimate(reader.vm, 100 + length * (20 + length / 4.0))
    name = in_python(reader.vm, normal_name_step, &name, 0)
    if is_fixnum(name):
        reject_character(reader, start + integer_of(name))
    return name

cdef int quotation_flags(PythonReader* reader, int64_t start) noexcept nogil:
    """Returns the flags for the word from `start` as a string's prefix, or -1 if it is none."""
    cdef int flag, flags = 0
    cdef int64_t at
    cdef Char letter
    for at in range(start, reader.at):
        letter = ascii_lower(reader.text[at])
        if letter not in b"rbf":
            return 0 if letter == c'u' and reader.at == start + 1 else -1
        flag = RAW_QUOTATION if letter == c'r' else BYTES_QUOTATION if letter == c'b' else FORMATTED_QUOTATION
        if flags & flag or flags & ~RAW_QUOTATION and flag != RAW_QUOTATION:
            return -1
        flags |= flag
    return flags

cdef inline void lex_word(PythonReader* reader) noexcept nogil:
    cdef int64_t start = reader.at, at = start
    cdef uint64_t packed = 0
    cdef Char code = reader.text[at], every = 0
    cdef Spelling* spelling
    cdef Lexeme* lexeme
    while is_name_character(code):
        packed, every, at = packed << 8 | code, every | code, at + 1
        code = source_at(reader, at)
    reader.at = at
    if unlikely(every >= 128):
        add_lexeme(reader, NAME_LEXEME, start, unicode_name(reader, start))
    elif code in b"'\"" and quotation_flags(reader, start) >= 0:
        lex_quotation(reader, start, quotation_flags(reader, start))
    else:
        # A free place holds a plain name.
        spelling = spelling_place(packed if at - start <= 8 else 0)
        lexeme = add_spelled(reader, spelling, start)
        if lexeme.kind == NAME_LEXEME:
            lexeme.value = intern(reader.vm, reader.text + start, at - start)


cdef void reject_unterminated(PythonReader* reader, Quotation* quotation) noexcept nogil:
    cdef Quotation* outer = reader.formatted
    cdef bint is_formatted = quotation.flags & FORMATTED_QUOTATION
    if not is_formatted and outer != NULL and outer.quote == quotation.quote and outer.quotes == quotation.quotes:
        reject(reader, quotation.start + 1, "f-string: expecting '}'")
    start_message(reader.vm, FALSE, "SyntaxError: unterminated ")
    put_ascii(reader.vm, "triple-quoted " if quotation.quotes == 3 else "")
    put_ascii(reader.vm, "f-string" if is_formatted else "string")
    put_syntax_message(reader.vm, " literal (detected at line %s)",
                       line_number_at(reader, min(reader.at + 1, reader.length)))
    raise_syntax_message(reader.vm, reader.origin, quotation.start + 1)

cdef inline bint ends_quotation(PythonReader* reader, Quotation* quotation, int64_t at) noexcept nogil:
    return source_at(reader, at) == quotation.quote and (
        quotation.quotes == 1 or source_at(reader, at + 1) == quotation.quote == source_at(reader, at + 2))

cdef int64_t escape_end(PythonReader* reader, Quotation* quotation, int64_t at) noexcept nogil:
    """Returns where scanning goes on after the backslash at `at`."""
    cdef Char letter = source_at(reader, at + 1)
    if letter == 0 or letter in b"{}":
        return at + 1
    if letter == c'N' and source_at(reader, at + 2) == c'{' and not quotation.flags & RAW_QUOTATION:
        # These braces make no field.
        at += 3
        while is_name_character(source_at(reader, at)) or source_at(reader, at) in b" -":
            at += 1
        return at + (source_at(reader, at) == c'}')
    return at + 1 + max(line_break_at(reader, at + 1), 1)

cdef inline int lex_characters(PythonReader* reader, Quotation* quotation) noexcept nogil:
    """
    Moves to where a string's characters stop: its closing quotes, the end of the line or text, or an f-string's brace.
    Returns the flags for those characters.
    """
    cdef int flags = quotation.flags
    cdef int64_t at = reader.at
    cdef Char code
    while True:
        code = source_at(reader, at)
        if code == c'\\':
            at, flags = escape_end(reader, quotation, at), flags | ESCAPED_QUOTATION
        elif (code == 0 or code in b"\n\r" and quotation.quotes == 1 or code in b"{}" and flags & FORMATTED_QUOTATION
              or code == quotation.quote and ends_quotation(reader, quotation, at)):
            reject_undecoded_byte(reader, reader.at, at)
            reader.at = at
            return flags
        else:
            at, flags = at + 1, flags | (ESCAPED_QUOTATION if code == c'\r' else 0)

cdef void lex_quotation(PythonReader* reader, int64_t start, int flags) noexcept nogil:
    """Scans a string whose prefix, from `start`, has been read."""
    cdef Quotation quotation = Quotation(start, reader.text[reader.at], 3, flags)
    if not ends_quotation(reader, &quotation, reader.at):
        quotation.quotes = 1
    reader.at += quotation.quotes
    if flags & FORMATTED_QUOTATION:
        lex_f_string(reader, &quotation)
        return
    cdef int64_t first = reader.at
    flags = lex_characters(reader, &quotation)
    if source_at(reader, reader.at) != quotation.quote:
        reject_unterminated(reader, &quotation)
    reader.at += quotation.quotes
    cdef Lexeme* lexeme = add_lexeme(reader, STRING_LEXEME, start, first)
    lexeme.detail, lexeme.quotes = flags, quotation.quotes

cdef Char lex_middle(PythonReader* reader, Quotation* quotation, bint doubles_braces) noexcept nogil:
    """Scans the literal part of an f-string or of a format specification, and returns the character that ends it."""
    cdef int64_t start
    cdef int flags
    cdef Char code
    cdef bint is_doubled = True
    while is_doubled:
        start = reader.at
        flags = lex_characters(reader, quotation)
        code = source_at(reader, reader.at)
        is_doubled = doubles_braces and code in b"{}" and source_at(reader, reader.at + 1) == code
        reader.at += is_doubled
        if reader.at > start:
            add_lexeme(reader, F_STRING_MIDDLE, start, start).detail = flags
        reader.at += is_doubled
    return code

cdef void lex_f_string(PythonReader* reader, Quotation* quotation) noexcept nogil:
    cdef Quotation* outer = reader.formatted
    add_lexeme(reader, F_STRING_START, quotation.start, FALSE)
    reader.formatted = quotation
    while lex_middle(reader, quotation, True) == c'{':
        lex_field(reader, quotation, 1)
    reader.formatted = outer
    if source_at(reader, reader.at) == c'}':
        reject(reader, reader.at + 1, "f-string: single '}' is not allowed")
    if source_at(reader, reader.at) != quotation.quote:
        reject_unterminated(reader, quotation)
    reader.at += quotation.quotes
    add_lexeme(reader, F_STRING_END, reader.at - quotation.quotes, FALSE)

cdef inline void lex_field_mark(PythonReader* reader, Terminal kind) noexcept nogil:
    reader.at += 1
    add_lexeme(reader, kind, reader.at - 1, FALSE)

cdef void lex_field(PythonReader* reader, Quotation* quotation, int depth) noexcept nogil:
    """Scans a replacement field. The value of its FIELD_START is how many lexemes further its `=` is, or 0."""
    if depth > MAX_FIELD_NESTING:
        reject(reader, reader.at, "f-string: expressions nested too deeply")
    lex_field_mark(reader, FIELD_START)
    open_nesting(reader)
    cdef int64_t opening = reader.bracket, equals = 0
    cdef Char code = lex_blanks(reader)
    while reader.bracket != opening or code not in b":}":
        lex_lexeme(reader, code)
        if reader.bracket == opening and newest_lexeme(reader).kind == EQUALS_SIGN:
            equals = newest_lexeme(reader) - line_lexemes(reader) - opening
        code = lex_blanks(reader)
    if code == c':':
        lex_field_mark(reader, FIELD_COLON)
        while lex_middle(reader, quotation, False) == c'{':
            lex_field(reader, quotation, depth + 1)
        if lex_blanks(reader) != c'}':
            reject(reader, reader.at + 1, "f-string: expecting '}'")
    lex_field_mark(reader, FIELD_END)
    close_nesting(reader)
    line_lexemes(reader)[opening].value = equals


cdef void lex_lexeme(PythonReader* reader, Char code) noexcept nogil:
    """Scans what starts with `code`, the next character."""
    if code - c'0' < 10U or code == c'.' and source_at(reader, reader.at + 1) - c'0' < 10U:
        lex_number(reader)
    elif is_name_character(code):
        lex_word(reader)
    elif code in b"'\"":
        lex_quotation(reader, reader.at, 0)
    else:
        lex_sign(reader, code)

cdef void lex_line(PythonReader* reader) noexcept nogil:
    """Puts the next logical line in the place of this one. It ends with a NEWLINE_LEXEME, or else a LAST_LEXEME."""
    reader.vm.work.count = reader.base
    change_indentation(reader, lex_indentation(reader))
    cdef Char code = source_at(reader, reader.at)
    cdef Terminal ending = NEWLINE_LEXEME if code else LAST_LEXEME
    while code:
        lex_lexeme(reader, code)
        code = lex_blanks(reader)
    add_lexeme(reader, ending, reader.at, FALSE)
    reader.next = line_lexemes(reader)

cdef inline void start_python_reader(PythonReader* reader, Machine* vm, Value origin) noexcept nogil:
    cdef Value text = cdr(vm, origin)
    cdef int64_t at
    reader.vm, reader.origin, reader.base = vm, origin, vm.work.count
    charge(vm, length_of(text))     # for every loop over characters
    reader.text, reader.length = chars_of(vm, text), length_of(text)
    reader.at = source_at(reader, 0) == BYTE_ORDER_MARK
    reader.bracket, reader.formatted, reader.indentation[0] = NO_BRACKET, NULL, Indentation(0, 0)
    reader.brackets = reader.indented = reader.nesting = reader.operands = 0
    reader.line_end = reader.latest = 1
    for at in range(reader.length):
        if unlikely(reader.text[at] == 0):
            reject_undecoded_byte(reader, 0, 1)     # the byte-order mark of UTF-16
            reject(reader, at + 1, "source code string cannot contain null bytes")
