# Splits lines into fields and joins fields into lines, for the module `csv`.

cdef enum:
    CSV_NONNUMERIC = 2          # the two ways of quoting that matter here
    CSV_UNQUOTED = 3
    CSV_NO_CHAR = -1
    CSV_LINE_END = -2           # comes after the characters of each line

# Where the reader is. Between a record's lines, the module keeps that, whether the field was quoted, and its size.
cdef enum CsvState:
    BEFORE_RECORD
    BEFORE_FIELD
    IN_BARE_FIELD
    IN_CONTINUED_FIELD          # a bare one, which has had an escaped line break
    IN_QUOTES
    AFTER_QUOTE
    AFTER_BARE_ESCAPE
    AFTER_QUOTED_ESCAPE
    AFTER_RECORD

cdef enum:
    CSV_STATE_BITS = 15
    CSV_WAS_QUOTED = 16
    CSV_SIZE_SHIFT = 5

cdef struct CsvDialect:
    int delimiter
    int quote
    int escape
    int64_t quoting
    bint doubles_quotes
    bint skips_spaces
    bint strict
    Value terminator

cdef struct CsvReader:
    CsvDialect dialect
    CsvState state
    bint was_quoted
    int64_t earlier             # characters of the field that were on earlier lines. The rest are in `vm.text`
    Value parts                 # a list of texts, which holds those
    Value fields


cdef inline int csv_char(Value value) noexcept nogil:
    return <int>char_at(value, 0) if is_text(value) and text_length(value) == 1 else CSV_NO_CHAR

cdef CsvDialect csv_dialect(Machine* vm, Value value) noexcept nogil:
    """Reads a tuple with an item for each field of the struct."""
    if not has_kind(value, TUPLE) or length_of(value) != 8:
        raise_as(vm, TYPE_ERROR, "expected the settings of a dialect")
    cdef Value* settings = items(value)
    return CsvDialect(csv_char(settings[0]), csv_char(settings[1]), csv_char(settings[2]), integer_of(settings[3]),
                      settings[4] == TRUE, settings[5] == TRUE, settings[6] == TRUE, plain_text(vm, settings[7]))

cdef Value refuse_csv(Machine* vm, const char* pattern, Value first=0, Value second=0) noexcept nogil:
    """Hands over to the module, which raises its error. The message is a pattern of `put_format`."""
    cdef Value values[2]
    values[0], values[1], vm.text.count = first, second, 0
    put_format(vm, pattern, values)
    values[0] = finish_text(vm)
    return hand_to_module(vm, "csv", "_refuse", values, 1)


cdef void end_csv_field(Machine* vm, CsvReader* reader, int code) noexcept nogil:
    """Adds the field that `code` ends. One that the module must make a float is put in a tuple."""
    cdef Value field = finish_text(vm)
    cdef int64_t index
    charge(vm, 4)
    if reader.earlier:
        vm.text.count = 0
        for index in range(array_size(vm, reader.parts)):
            charge(vm, 2)
            put_text(vm, plain_text(vm, list_item(vm, reader.parts, index)))
        put_text(vm, field)
        field = finish_text(vm)
        store(vm, slots(reader.parts), ARRAY_SIZE, 0)
        store(vm, slots(reader.parts), ARRAY_STORE, empty_store)
    if reader.dialect.quoting == CSV_NONNUMERIC and not reader.was_quoted and text_length(field):
        field = tuple_of(vm, &field, 1)
    append_item(vm, reader.fields, field)
    vm.text.count, reader.earlier, reader.was_quoted = 0, 0, False
    reader.state = BEFORE_RECORD if code == CSV_LINE_END else AFTER_RECORD if code in b"\r\n" else BEFORE_FIELD

cdef inline bint take_csv_char(Machine* vm, CsvReader* reader, int code) noexcept nogil:
    """Returns False if the character cannot come here."""
    cdef CsvDialect* dialect = &reader.dialect
    cdef CsvState state = reader.state
    if likely(state == IN_BARE_FIELD and code > c'\r' and code != dialect.delimiter and code != dialect.escape):
        put_char(vm, code)
        return True
    cdef bint breaks = code == CSV_LINE_END or code in b"\r\n"
    cdef bint quotes = code == dialect.quote and dialect.quoting != CSV_UNQUOTED
    if state == AFTER_RECORD or state == BEFORE_RECORD and breaks:
        reader.state = BEFORE_RECORD if code == CSV_LINE_END else AFTER_RECORD
        return breaks
    if state == IN_QUOTES:
        if code == dialect.escape:
            reader.state = AFTER_QUOTED_ESCAPE
        elif quotes:
            reader.state = AFTER_QUOTE if dialect.doubles_quotes else IN_BARE_FIELD
        elif code != CSV_LINE_END:
            put_char(vm, code)
    elif state == AFTER_BARE_ESCAPE or state == AFTER_QUOTED_ESCAPE:
        put_char(vm, c'\n' if code == CSV_LINE_END else code)
        reader.state = (IN_QUOTES if state == AFTER_QUOTED_ESCAPE else IN_CONTINUED_FIELD if code in b"\r\n"
                        else IN_BARE_FIELD)
    elif state == AFTER_QUOTE and quotes:
        put_char(vm, code)
        reader.state = IN_QUOTES
    elif breaks:
        if state != IN_CONTINUED_FIELD or code != CSV_LINE_END:
            end_csv_field(vm, reader, code)
    elif state <= BEFORE_FIELD and quotes:
        reader.state, reader.was_quoted = IN_QUOTES, True
    elif state != AFTER_QUOTE and code == dialect.escape:
        reader.state = AFTER_BARE_ESCAPE
    elif state <= BEFORE_FIELD and code == c' ' and dialect.skips_spaces:
        reader.state = BEFORE_FIELD
    elif code == dialect.delimiter:
        end_csv_field(vm, reader, code)
    elif state == AFTER_QUOTE and dialect.strict:
        return False
    else:
        put_char(vm, code)
        reader.state = state if state == IN_CONTINUED_FIELD else IN_BARE_FIELD
    return True

cdef Value csv_read(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """
    Adds a line's fields to a list. Gives 0 if that ends the record, and otherwise the state to pass with the next line. A
    line of None is the end of the input, and ends the field that is open.
    """
    cdef int64_t index, state = integer_of(args[1]), limit = UNLIMITED
    read_size(vm, args[5], &limit)
    if not is_fixnum(args[1]) or state < 0 or not has_kind(args[2], LIST) or not has_kind(args[3], LIST):
        raise_as(vm, TYPE_ERROR, "expected the state of a reader")
    cdef CsvReader reader = CsvReader(csv_dialect(vm, args[4]), <CsvState>min(state & CSV_STATE_BITS, <int>AFTER_RECORD),
                                      state & CSV_WAS_QUOTED != 0, state >> CSV_SIZE_SHIFT, args[3], args[2])
    vm.text.count = 0
    if args[0] == NONE:
        end_csv_field(vm, &reader, CSV_LINE_END)
        return 0
    cdef TextSpan line = text_span(plain_text(vm, args[0]))
    charge(vm, 8 + line.length)
    for index in range(line.length + 1):
        if unlikely(not take_csv_char(vm, &reader, <int>span_char(&line, index) if index < line.length else CSV_LINE_END)):
            if reader.state == AFTER_QUOTE:
                return refuse_csv(vm, "'%t' expected after '%t'", items(args[4])[0], items(args[4])[1])
            return refuse_csv(vm, "new-line character seen in unquoted field - "
                                  "do you need to open the file with newline=''?")
        if unlikely(reader.earlier + vm.text.count > limit and vm.text.count):
            return refuse_csv(vm, "field larger than field limit (%d)", limit)
    if vm.text.count:
        append_item(vm, reader.parts, finish_text(vm))
    return fixnum(reader.earlier + vm.text.count << CSV_SIZE_SHIFT | CSV_WAS_QUOTED * reader.was_quoted | reader.state)


cdef inline bint is_csv_special(CsvDialect* dialect, int code) noexcept nogil:
    cdef int64_t index
    for index in range(text_length(dialect.terminator)):
        if <int>char_at(dialect.terminator, index) == code:
            return True
    return code == dialect.delimiter or code == dialect.quote or code == dialect.escape

cdef bint put_csv_field(Machine* vm, CsvDialect* dialect, Value field, bint quoted) noexcept nogil:
    """Returns False if it needs an escape character, and there is none."""
    cdef int64_t index, start = vm.text.count
    cdef int code
    charge(vm, 4 + total_size(text_length(field), 1 + (text_length(dialect.terminator) >> 2)))
    for index in range(text_length(field)):
        code = char_at(field, index)
        if unlikely(is_csv_special(dialect, code)):
            if dialect.quoting == CSV_UNQUOTED or (not dialect.doubles_quotes if code == dialect.quote
                                                   else code == dialect.escape):
                if dialect.escape == CSV_NO_CHAR:
                    return False
                put_char(vm, dialect.escape)
            else:
                quoted = True
                if code == dialect.quote:
                    put_char(vm, code)
        put_char(vm, code)
    if quoted and dialect.quote != CSV_NO_CHAR:
        put_char(vm, dialect.quote)
        memmove(vm.text.data + start + 1, vm.text.data + start, (vm.text.count - 1 - start) * sizeof(Char))
        vm.text.data[start] = dialect.quote
        put_char(vm, dialect.quote)
    return True

cdef Value csv_join(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Gives the line for a list of texts. `quoted` is None, or a list that says of each whether it must be quoted."""
    cdef CsvDialect dialect = csv_dialect(vm, args[2])
    if not has_kind(args[0], LIST) or args[1] != NONE and not (
            has_kind(args[1], LIST) and array_size(vm, args[1]) == array_size(vm, args[0])):
        raise_as(vm, TYPE_ERROR, "expected the fields of a row")
    cdef int64_t index, count = array_size(vm, args[0])
    cdef Value field
    cdef bint alone
    vm.text.count = 0
    for index in range(count):
        field = plain_text(vm, list_item(vm, args[0], index))
        alone = count == 1 and text_length(field) == 0
        if alone and dialect.quoting == CSV_UNQUOTED:
            return refuse_csv(vm, "single empty field record must be quoted")
        if index and dialect.delimiter != CSV_NO_CHAR:
            put_char(vm, dialect.delimiter)
        if not put_csv_field(vm, &dialect, field, alone or args[1] != NONE and list_item(vm, args[1], index) == TRUE):
            return refuse_csv(vm, "need to escape, but no escapechar set")
    put_text(vm, dialect.terminator)
    return finish_text(vm)


cdef void install_csv(Machine* vm) noexcept nogil:
    native_function(vm, "_csv_read(line, state, fields, parts, dialect, limit, /)", csv_read, 0)
    native_function(vm, "_csv_join(texts, quoted, dialect, /)", csv_join, 0)
