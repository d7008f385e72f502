# Rows of strings from and to CSV, in the dialect of RFC 4180, for library/csv.scm.

cdef inline CsvDialect usual_csv(Machine* vm, Value delimiter) noexcept nogil:
    return CsvDialect(expect_character(vm, delimiter), c'"', CSV_NO_CHAR, 0, True, False, False, ascii_span("\r\n"))

cdef Value parse_csv(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """
    (%parse-csv text start delimiter skip-spaces?) gives the rows that are not blank, or else the index of a field whose
    quote is never closed.
    """
    cdef TextSpan text = expect_string_span(vm, args[0])
    cdef CsvScanner scanner = CsvScanner(usual_csv(vm, args[2]), BEFORE_RECORD, False)
    cdef int64_t at, field_start = expect_between(vm, args[1], 0, text.length)
    cdef ListBuilder rows = start_list(), fields = start_list()
    cdef int code
    scanner.dialect.skips_spaces, vm.text.count = args[3] != FALSE, 0
    reserve_text(vm, 0)
    for at in range(field_start, text.length + 1):
        charge(vm, 1)
        code = <int>span_char(&text, at) if at < text.length else CSV_LINE_END
        if take_csv_char(vm, &scanner, code) == CSV_FIELD_ENDED:
            charge(vm, 4)
            add_item(vm, &fields, text_as_string(vm))
            vm.text.count, field_start = 0, at + 1
        if scanner.state == AFTER_RECORD or scanner.state == BEFORE_RECORD:
            if fields.head != NIL:
                add_item(vm, &rows, fields.head)
            fields, field_start, scanner.state = start_list(), at + 1, BEFORE_RECORD
    return fixnum(field_start) if scanner.state == IN_QUOTES else rows.head

cdef Value join_csv(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%csv-line strings delimiter quote-all?) gives a row's text, with its line end."""
    cdef CsvDialect dialect = usual_csv(vm, args[1])
    cdef int64_t index, count = expect_list(vm, args[0])
    cdef Value rest = args[0]
    cdef TextSpan field
    vm.text.count = 0
    for index in range(count):
        field, rest = expect_string_span(vm, car(vm, rest)), cdr(vm, rest)
        if index:
            put_char(vm, dialect.delimiter)
        put_csv_field(vm, &dialect, field, args[2] != FALSE or count == 1 and field.length == 0)
    put_span(vm, &dialect.terminator, 0, dialect.terminator.length)
    return text_as_string(vm)

cdef Value decode_step(Machine* vm, Value* data, int _) except -1:
    cdef bytes saved = raw_bytes(vm, data[0], 0, length_of(data[0]))[:length_of(data[0])]
    for encoding in ["utf-16"] if saved[:2] in (b"\xff\xfe", b"\xfe\xff") else ["utf-8", "cp1252"]:
        try:
            return string_from_python(vm, saved.decode(encoding))
        except UnicodeError:
            pass
    return FALSE

cdef Value decode_saved_text(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%decode-text bytevector) reads the encodings that spreadsheets save in, and gives #f for any other."""
    charge(vm, 100 + length_of(expect(vm, args[0], BYTEVECTOR)))
    return in_python(vm, decode_step, args, 0)


cdef void install_scheme_csv(Machine* vm) noexcept nogil:
    define(vm, "%parse-csv", parse_csv, 4, 4)
    define(vm, "%csv-line", join_csv, 3, 3)
    define(vm, "%decode-text", decode_saved_text, 1, 1)
