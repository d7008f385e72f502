# Splits lines into fields and joins fields into lines, for the module `csv`.

# Between a record's lines, the module keeps the scanner's state, whether the field was quoted, and its size.
cdef enum:
    CSV_STATE_BITS = 15
    CSV_WAS_QUOTED = 16
    CSV_SIZE_SHIFT = 5

cdef struct CsvReader:
    CsvScanner scanner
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
                      settings[4] == TRUE, settings[5] == TRUE, settings[6] == TRUE, text_span(plain_text(vm, settings[7])))

cdef Value refuse_csv(Machine* vm, const char* pattern, Value first=0, Value second=0) noexcept nogil:
    """Hands over to the module, which raises its error. The message is a pattern of `put_format`."""
    cdef Value values[2]
    values[0], values[1], vm.text.count = first, second, 0
    put_format(vm, pattern, values)
    values[0] = finish_text(vm)
    return hand_to_module(vm, "csv", "_refuse", values, 1)


cdef void end_csv_field(Machine* vm, CsvReader* reader) noexcept nogil:
    """Adds the field that has ended. One that the module must make a float is put in a tuple."""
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
    if reader.scanner.dialect.quoting == CSV_NONNUMERIC and not reader.scanner.was_quoted and text_length(field):
        field = tuple_of(vm, &field, 1)
    append_item(vm, reader.fields, field)
    vm.text.count, reader.earlier, reader.scanner.was_quoted = 0, 0, False

cdef Value csv_read(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """
    Adds a line's fields to a list. Gives 0 if that ends the record, and otherwise the state to pass with the next line. A
    line of None is the end of the input, and ends the field that is open.
    """
    cdef int64_t index, state = integer_of(args[1]), limit = UNLIMITED
    read_size(vm, args[5], &limit)
    if not is_fixnum(args[1]) or state < 0 or not has_kind(args[2], LIST) or not has_kind(args[3], LIST):
        raise_as(vm, TYPE_ERROR, "expected the state of a reader")
    cdef CsvReader reader = CsvReader(
        CsvScanner(csv_dialect(vm, args[4]), <CsvState>min(state & CSV_STATE_BITS, <int>AFTER_RECORD),
                   state & CSV_WAS_QUOTED != 0), state >> CSV_SIZE_SHIFT, args[3], args[2])
    cdef CsvScanner* scanner = &reader.scanner
    cdef CsvEvent event
    vm.text.count = 0
    if args[0] == NONE:
        end_csv_field(vm, &reader)
        return 0
    cdef TextSpan line = text_span(plain_text(vm, args[0]))
    charge(vm, 8 + line.length)
    for index in range(line.length + 1):
        event = take_csv_char(vm, scanner, <int>span_char(&line, index) if index < line.length else CSV_LINE_END)
        if event == CSV_FIELD_ENDED:
            end_csv_field(vm, &reader)
        elif unlikely(event == CSV_REFUSED):
            if scanner.state == AFTER_QUOTE:
                return refuse_csv(vm, "'%t' expected after '%t'", items(args[4])[0], items(args[4])[1])
            return refuse_csv(vm, "new-line character seen in unquoted field - "
                                  "do you need to open the file with newline=''?")
        if unlikely(reader.earlier + vm.text.count > limit and vm.text.count):
            return refuse_csv(vm, "field larger than field limit (%d)", limit)
    if vm.text.count:
        append_item(vm, reader.parts, finish_text(vm))
    return fixnum(reader.earlier + vm.text.count << CSV_SIZE_SHIFT | CSV_WAS_QUOTED * scanner.was_quoted | scanner.state)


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
        if not put_csv_field(vm, &dialect, text_span(field),
                             alone or args[1] != NONE and list_item(vm, args[1], index) == TRUE):
            return refuse_csv(vm, "need to escape, but no escapechar set")
    put_span(vm, &dialect.terminator, 0, dialect.terminator.length)
    return finish_text(vm)


cdef void install_csv(Machine* vm) noexcept nogil:
    native_function(vm, "_csv_read(line, state, fields, parts, dialect, limit, /)", csv_read, 0)
    native_function(vm, "_csv_join(texts, quoted, dialect, /)", csv_join, 0)
