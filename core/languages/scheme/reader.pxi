# Text to data. The reader keeps what is open on `vm.work`, so nesting costs no C stack.
# Beyond R7RS it reads square brackets, `#hash((key . value) ...)` and `#!unspecified`.

cdef struct Reader:
    Machine* vm
    Value origin                # (file . text)
    const Char* text
    int64_t length
    int64_t at
    bint folds_case
    bint marks_positions
    Value labels                # a trie from a datum label to its box
    bint has_placeholders
    int64_t datum_comments      # that are open

cdef enum Opening:
    IN_LIST
    AFTER_DOT
    AFTER_TAIL
    IN_VECTOR
    IN_BYTEVECTOR
    IN_TABLE
    AFTER_PREFIX
    AFTER_LABEL
    IN_DATUM_COMMENT

cdef struct Open:
    int64_t kind
    int64_t start
    ListBuilder contents
    Value detail                # the closing bracket, the prefix's symbol or the label's box

cdef enum:
    OPEN_WORDS = 5
    LONGEST_HEADER = 500        # of a script, in characters
    LABEL_BOX = 2               # of a leaf in the trie of datum labels


cdef Reader start_reading(Machine* vm, Value origin, int64_t at, bint marks_positions) noexcept nogil:
    cdef Value text = cdr(vm, origin)
    return Reader(vm, origin, chars_of(vm, text), length_of(text), at, False, marks_positions, NIL, False, 0)

cdef Value unreadable(Reader* reader, int64_t at, const char* problem) noexcept nogil:
    cdef Machine* vm = reader.vm
    cdef Place place = Place(reader.origin, fixnum(at + 1), FALSE)
    start_message(vm, FALSE, problem)
    return raise_value(vm, make_condition(vm, READ_ERROR, text_as_string(vm), NIL, place))

cdef void check_decoded(Reader* reader, int64_t start) noexcept nogil:
    """Refuses a byte that is not UTF-8 in what has been read since `start`, unless `#;` has made that a comment."""
    cdef int64_t at = find_undecoded_byte(reader.text, start, min(reader.at, reader.length))
    if unlikely(at >= 0) and not reader.datum_comments:
        unreadable(reader, at, NOT_UTF8)

cdef inline Char peek(Reader* reader, int ahead) noexcept nogil:
    return reader.text[reader.at + ahead] if reader.at + ahead < reader.length else 0

cdef void skip_block_comment(Reader* reader) noexcept nogil:
    cdef int64_t start = reader.at, depth = 0
    while depth or reader.at == start:
        if reader.at >= reader.length:
            unreadable(reader, start, "this comment is never closed")
        if peek(reader, 0) == c'#' and peek(reader, 1) == c'|':
            depth, reader.at = depth + 1, reader.at + 1
        elif peek(reader, 0) == c'|' and peek(reader, 1) == c'#':
            depth, reader.at = depth - 1, reader.at + 1
        reader.at += 1

cdef void skip_script_header(Reader* reader) noexcept nogil:
    """Moves to the last line of a `#!` comment that starts the text. As in Guile, one that starts with `!#` may end it."""
    cdef int64_t at
    for at in range(reader.at, min(reader.length - 2, LONGEST_HEADER)):
        if reader.text[at] in b"\r\n" and spells(reader.text + at + 1, 2, "!#"):
            reader.at = at + 1
            return

cdef bint skip_blanks(Reader* reader) noexcept nogil:
    """Skips white space and comments, and says whether any text is left."""
    cdef int64_t start = reader.at
    cdef Char code
    while reader.at < reader.length:
        code = reader.text[reader.at]
        if is_blank(code):
            reader.at += 1
        elif code == c';' or code == c'#' and peek(reader, 1) == c'!' and peek(reader, 2) in b"/ ":
            if code == c'#' and reader.at == (reader.text[0] == BYTE_ORDER_MARK):
                skip_script_header(reader)
            while reader.at < reader.length and reader.text[reader.at] not in b"\r\n":
                reader.at += 1
        elif code == c'#' and peek(reader, 1) == c'|':
            skip_block_comment(reader)
        else:
            break
    reader.vm.fuel -= reader.at - start >> 2
    return reader.at < reader.length

cdef inline int64_t skip_token(Reader* reader) noexcept nogil:
    cdef int64_t start = reader.at, at = start
    cdef Char every = 0
    while at < reader.length and not is_delimiter(reader.text[at]):
        every, at = every | reader.text[at], at + 1
    reader.at = at
    if unlikely(every >= 128):
        check_decoded(reader, start)
    reader.vm.fuel -= reader.at - start >> 1
    return reader.at - start

cdef void put_folded(Machine* vm, const Char* codes, int64_t count) noexcept nogil:
    cdef int64_t index
    vm.text.count = 0
    for index in range(count):
        put_char(vm, Py_UNICODE_TOLOWER(codes[index]))

cdef inline bint text_is(Machine* vm, const char* word) noexcept nogil:
    return spells(vm.text.data, vm.text.count, word)

cdef int64_t hexadecimal_character(const Char* codes, int64_t count) noexcept nogil:
    """Returns the character code that the hexadecimal digits spell, or -1 if they spell none."""
    cdef int64_t index, code = 0
    for index in range(count):
        if digit_of(codes[index]) >= 16 or code > 0x10FFFF:
            return -1
        code = 16 * code + digit_of(codes[index])
    return code if count and (is_scalar_value(code) or is_undecoded_byte(code)) else -1


cdef bint skip_line_end(Reader* reader) noexcept nogil:
    cdef int64_t start = reader.at
    reader.at += peek(reader, 0) == c'\r'
    reader.at += peek(reader, 0) == c'\n'
    return reader.at > start

cdef void skip_indentation(Reader* reader) noexcept nogil:
    while peek(reader, 0) in b" \t":
        reader.at += 1

cdef void read_escape(Reader* reader) noexcept nogil:
    cdef int64_t code, start = reader.at
    cdef Char letter = peek(reader, 1)
    reader.at += 2
    if letter in b"\"\\|'":
        put_char(reader.vm, letter)
    elif letter in b"abtnr":
        put_char(reader.vm, named_characters[strchr(ESCAPE_LETTERS, letter) - ESCAPE_LETTERS])
    elif letter in b"xX":
        while digit_of(peek(reader, 0)) < 16:
            reader.at += 1
        code = hexadecimal_character(reader.text + start + 2, reader.at - start - 2)
        if code < 0 or peek(reader, 0) != c';':
            unreadable(reader, start, "a \\x escape needs a character's code in hexadecimal, then a semicolon")
        put_char(reader.vm, code)
        reader.at += 1
    else:
        reader.at -= 1
        skip_indentation(reader)
        if not skip_line_end(reader):
            reader.at += 1
            check_decoded(reader, start)
            unreadable(reader, start, "unknown escape")
        skip_indentation(reader)

cdef void read_quoted(Reader* reader) noexcept nogil:
    """Leaves the characters of a string or a |symbol| in `vm.text`."""
    cdef int64_t start = reader.at
    cdef Char quote = reader.text[start]
    reader.at += 1
    reader.vm.text.count = 0
    reserve_text(reader.vm, 0)
    while peek(reader, 0) != quote:
        if reader.at >= reader.length:
            unreadable(reader, start, "this string is never closed" if quote == c'"' else "this | is never closed")
        if peek(reader, 0) == c'\\':
            read_escape(reader)
        elif skip_line_end(reader):
            put_char(reader.vm, c'\n')
        else:
            put_char(reader.vm, reader.text[reader.at])
            reader.at += 1
    reader.at += 1
    charge(reader.vm, reader.at - start >> 1)
    check_decoded(reader, start)

cdef Value read_character(Reader* reader) noexcept nogil:
    cdef int64_t index, count, start = reader.at
    cdef const Char* name = reader.text + start + 2
    reader.at += 3
    if reader.at > reader.length:
        unreadable(reader, start, "a character must follow #\\")
    check_decoded(reader, start)
    count = 1 + (0 if is_delimiter(name[0]) else skip_token(reader))
    if count == 1:
        return character(name[0])
    if name[0] in b"xX" and hexadecimal_character(name + 1, count - 1) >= 0:
        return character(hexadecimal_character(name + 1, count - 1))
    put_folded(reader.vm, name, count)
    for index in range(NAMED_CHARACTERS):
        if text_is(reader.vm, character_names[index]):
            return character(named_characters[index])
    return unreadable(reader, start, "unknown character name")

cdef Value read_word(Reader* reader) noexcept nogil:
    cdef Machine* vm = reader.vm
    cdef const Char* word = reader.text + reader.at
    cdef int64_t count = skip_token(reader)
    cdef Value number
    if c'0' <= word[0] <= c'9' or count > 1 and word[0] in b"+-.":
        number = parse_number(vm, word, count, 10)
        if number != FALSE:
            return number
    if reader.folds_case:
        put_folded(vm, word, count)
        word = vm.text.data
    return intern(vm, word, count)


cdef inline Open* innermost(Machine* vm) noexcept nogil:
    return <Open*>(vm.work.data + vm.work.count) - 1

cdef inline Value open_datum(Reader* reader, Opening kind, int64_t start, Value detail) noexcept nogil:
    cdef Machine* vm = reader.vm
    if vm.work.count + OPEN_WORDS > vm.work.capacity:
        grow_buffer(vm, &vm.work)
    vm.work.count += OPEN_WORDS
    innermost(vm)[0] = Open(kind, start, start_list(), detail)
    return UNBOUND

cdef Value read_label(Reader* reader) noexcept nogil:
    cdef Machine* vm = reader.vm
    cdef int64_t number = 0, start = reader.at
    cdef Value label
    reader.at += 1
    while digit_of(peek(reader, 0)) < 10 and number < 1 << 30:
        number, reader.at = 10 * number + digit_of(peek(reader, 0)), reader.at + 1
    reader.at += 1
    if peek(reader, -1) == c'=':
        label = make1(vm, BOX, UNBOUND)
        reader.labels = trie_put(vm, reader.labels, make2(vm, NOTE, fixnum(number), label))
        return open_datum(reader, AFTER_LABEL, start, label)
    label = trie_find(reader.labels, number)
    if peek(reader, -1) != c'#' or label == NIL:
        unreadable(reader, start, "unknown datum label")
    label = slots(label)[LABEL_BOX]
    if slots(label)[CONTENT] != UNBOUND:
        return slots(label)[CONTENT]
    reader.has_placeholders = True
    return label

cdef Value read_date(Reader* reader, int64_t start) noexcept nogil:
    """Reads the string after #date: the usual form of ISO 8601, and then any zone's name in brackets."""
    cdef Machine* vm = reader.vm
    cdef Value parts[DATE_PARTS]
    cdef int64_t end = 0
    read_quoted(reader)
    while end < vm.text.count and vm.text.data[end] != c'[':
        end += 1
    if scan_iso_date(vm, chars_span(vm.text.data, end), parts):
        if end < vm.text.count:
            parts[DATE_ZONE] = (intern(vm, vm.text.data + end + 1, vm.text.count - end - 2)
                                if vm.text.data[vm.text.count - 1] == c']' else TRUE)
        if are_date_parts(parts):
            return make_date(vm, parts)
    return unreadable(reader, start, 'a date is written like #date"2024-03-01" or #date"2024-03-01T09:30:00+01:00"')

cdef Value read_regexp(Reader* reader, int64_t start) noexcept nogil:
    """Reads the string after #px or #rx. The pattern is checked when it is used."""
    cdef Machine* vm = reader.vm
    cdef Value record_type = global_value(vm, names.regexp)
    if not has_kind(record_type, RECORD_TYPE) or field_count(record_type) != 1:
        unreadable(reader, start, "unknown syntax after #")
    read_quoted(reader)
    return make2(vm, RECORD, record_type, text_as_string(vm))

cdef Value read_sharp(Reader* reader) noexcept nogil:
    cdef Machine* vm = reader.vm
    cdef int64_t count, start = reader.at
    cdef Value number
    if peek(reader, 1) == c'\\':
        return read_character(reader)
    if digit_of(peek(reader, 1)) < 10:
        return read_label(reader)
    if peek(reader, 1) == c';':
        reader.at += 2
        reader.datum_comments += 1
        return open_datum(reader, IN_DATUM_COMMENT, start, FALSE)
    count = skip_token(reader)
    put_folded(vm, reader.text + start, count)
    if peek(reader, 0) == c'(' and (count == 1 or text_is(vm, "#u8") or text_is(vm, "#hash")):
        reader.at += 1
        return open_datum(reader, IN_VECTOR if count == 1 else IN_BYTEVECTOR if count == 3 else IN_TABLE, start, c')')
    if peek(reader, 0) == c'"' and (text_is(vm, "#date") or text_is(vm, "#px") or text_is(vm, "#rx")):
        return read_date(reader, start) if count == 5 else read_regexp(reader, start)
    if text_is(vm, "#t") or text_is(vm, "#true") or text_is(vm, "#f") or text_is(vm, "#false"):
        return boolean(vm.text.data[1] == c't')
    if text_is(vm, "#!unspecified"):
        return UNSPECIFIED
    if text_is(vm, "#!fold-case") or text_is(vm, "#!no-fold-case"):
        reader.folds_case = vm.text.data[2] == c'f'
        return UNBOUND
    if count > 1 and vm.text.data[1] == c'<':
        return unreadable(reader, start, "the text is not plain data: #<...> stands for a value with no readable form")
    number = parse_number(vm, reader.text + start, count, 10)
    return number if number != FALSE else unreadable(reader, start, "unknown syntax after #")

cdef Value finish_sequence(Reader* reader, Open* closed) noexcept nogil:
    cdef Machine* vm = reader.vm
    cdef Value item, made, rest = closed.contents.head
    cdef int64_t index = 0
    if closed.kind == IN_VECTOR:
        return long_from_list(vm, VECTOR, rest)
    made = make_table(vm, False) if closed.kind == IN_TABLE else make_long(vm, BYTEVECTOR, list_length(vm, rest))
    while rest != NIL:
        item, rest = car(vm, rest), cdr(vm, rest)
        if closed.kind == IN_TABLE and is_pair(item):
            add_literal_entry(vm, made, car(vm, item), cdr(vm, item))
        elif closed.kind == IN_BYTEVECTOR and is_byte(item):
            (<uint8_t*>items(made))[index], index = integer_of(item), index + 1
        else:
            unreadable(reader, closed.start, "a hash table holds (key . value) pairs" if closed.kind == IN_TABLE
                       else "a bytevector holds integers from 0 to 255")
    return made

cdef Value close_datum(Reader* reader, int64_t base) noexcept nogil:
    cdef Machine* vm = reader.vm
    cdef Open closed
    if vm.work.count == base:
        unreadable(reader, reader.at, "this parenthesis closes nothing")
    closed = innermost(vm)[0]
    if closed.kind == AFTER_DOT or closed.kind >= AFTER_PREFIX:
        unreadable(reader, reader.at, "a datum is missing before this parenthesis")
    if closed.detail != reader.text[reader.at]:
        unreadable(reader, reader.at, "this bracket does not match the one that it closes")
    reader.at += 1
    vm.work.count -= OPEN_WORDS
    if closed.kind >= IN_VECTOR:
        return finish_sequence(reader, &closed)
    if reader.marks_positions and closed.contents.head != NIL:
        set_position(closed.contents.head, closed.start + 1)
    return closed.contents.head

cdef Value read_token(Reader* reader, int64_t base) noexcept nogil:
    """Reads one token. Returns the datum that it completes, or UNBOUND if it completes none."""
    cdef Machine* vm = reader.vm
    cdef int64_t start = reader.at
    cdef Char code = reader.text[start]
    if code == c'(' or code == c'[':
        reader.at += 1
        return open_datum(reader, IN_LIST, start, c')' if code == c'(' else c']')
    if code == c')' or code == c']':
        return close_datum(reader, base)
    if code == c',' and peek(reader, 1) == c'@':
        reader.at += 2
        return open_datum(reader, AFTER_PREFIX, start, names.unquote_splicing)
    if code in b"'`,":
        reader.at += 1
        return open_datum(reader, AFTER_PREFIX, start,
                          names.quote if code == c"'" else names.quasiquote if code == c'`' else names.unquote)
    if code == c'"' or code == c'|':
        read_quoted(reader)
        return text_as_string(vm) if code == c'"' else intern(vm, vm.text.data, vm.text.count)
    if code == c'#':
        return read_sharp(reader)
    if code == c'.' and (start + 1 == reader.length or is_delimiter(peek(reader, 1))):
        if vm.work.count == base or innermost(vm).kind != IN_LIST or innermost(vm).contents.head == NIL:
            unreadable(reader, start, "a dot is out of place")
        innermost(vm).kind, reader.at = AFTER_DOT, start + 1
        return UNBOUND
    return read_word(reader)

cdef Value deliver(Reader* reader, Value datum) noexcept nogil:
    """Gives a datum to what is innermost. Returns the datum that this completes, or UNBOUND."""
    cdef Machine* vm = reader.vm
    cdef Open* inner = innermost(vm)
    if inner.kind == AFTER_TAIL:
        unreadable(reader, inner.start, "this list has more than one datum after its dot")
    if inner.kind == AFTER_DOT:
        end_list(&inner.contents, datum)
        inner.kind = AFTER_TAIL
        return UNBOUND
    if inner.kind < AFTER_PREFIX:
        add_item(vm, &inner.contents, datum)
        return UNBOUND
    vm.work.count -= OPEN_WORDS
    if inner.kind == AFTER_LABEL:
        if has_kind(datum, BOX):
            unreadable(reader, inner.start, "a datum label stands for itself")
        slots(inner.detail)[CONTENT] = datum
        return datum
    reader.datum_comments -= inner.kind == IN_DATUM_COMMENT
    return list2(vm, inner.detail, datum) if inner.kind == AFTER_PREFIX else UNBOUND

cdef void fill_placeholders(Machine* vm, Value datum) noexcept nogil:
    """Closes the cycles that datum labels asked for."""
    cdef int64_t slot, base = vm.work.count
    cdef Value* cell
    push(vm, &vm.work, datum)
    while vm.work.count > base:
        datum = pop(&vm.work)
        charge(vm, 4)
        if is_pointer(datum) and not map_get(&vm.seen, datum):
            map_put(vm, &vm.seen, datum, TRUE)
            cell = cells(datum)
            for slot in range(1, traced_size(cell, size_of(cell))):
                if has_kind(cell[slot], BOX):
                    cell[slot] = slots(cell[slot])[CONTENT]
                push(vm, &vm.work, cell[slot])
    clear_map(&vm.seen)

cdef Value read_datum(Reader* reader) noexcept nogil:
    """Returns the next datum, or UNBOUND at the end of the text."""
    cdef Machine* vm = reader.vm
    cdef int64_t base = vm.work.count
    cdef Value datum = UNBOUND
    reader.labels, reader.has_placeholders = NIL, False
    while datum == UNBOUND and skip_blanks(reader):
        charge(vm, 4)
        datum = read_token(reader, base)
        while datum != UNBOUND and vm.work.count > base:
            datum = deliver(reader, datum)
    if vm.work.count > base:
        unreadable(reader, innermost(vm).start, "the text ends where a datum should follow"
                   if innermost(vm).kind >= AFTER_PREFIX else "this parenthesis is never closed")
    if reader.has_placeholders:
        fill_placeholders(vm, datum)
    return datum
