# The syntax of CSV, in the dialects of Python's `csv`: a scanner that takes one character at a time, and quoting.

cdef enum:
    CSV_NONNUMERIC = 2          # the two ways of quoting that matter here
    CSV_UNQUOTED = 3
    CSV_NO_CHAR = -1
    CSV_LINE_END = -2           # comes after the characters of each line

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

cdef enum CsvEvent:
    CSV_TAKEN
    CSV_FIELD_ENDED
    CSV_REFUSED                 # the character cannot come here

cdef struct CsvDialect:
    int delimiter
    int quote
    int escape
    int64_t quoting
    bint doubles_quotes
    bint skips_spaces
    bint strict
    TextSpan terminator

cdef struct CsvScanner:
    CsvDialect dialect
    CsvState state
    bint was_quoted


cdef inline CsvEvent end_of_csv_field(CsvScanner* scanner, int code) noexcept nogil:
    scanner.state = BEFORE_RECORD if code == CSV_LINE_END else AFTER_RECORD if code in b"\r\n" else BEFORE_FIELD
    return CSV_FIELD_ENDED

cdef inline CsvEvent take_csv_char(Machine* vm, CsvScanner* scanner, int code) noexcept nogil:
    """Adds any character of a field to `vm.text`. When a field ends, the caller takes it and clears `was_quoted`."""
    cdef CsvDialect* dialect = &scanner.dialect
    cdef CsvState state = scanner.state
    if likely(state == IN_BARE_FIELD and code > c'\r' and code != dialect.delimiter and code != dialect.escape):
        put_char(vm, code)
        return CSV_TAKEN
    cdef bint breaks = code == CSV_LINE_END or code in b"\r\n"
    cdef bint quotes = code == dialect.quote and dialect.quoting != CSV_UNQUOTED
    if state == AFTER_RECORD or state == BEFORE_RECORD and breaks:
        scanner.state = BEFORE_RECORD if code == CSV_LINE_END else AFTER_RECORD
        return CSV_TAKEN if breaks else CSV_REFUSED
    if state == IN_QUOTES:
        if code == dialect.escape:
            scanner.state = AFTER_QUOTED_ESCAPE
        elif quotes:
            scanner.state = AFTER_QUOTE if dialect.doubles_quotes else IN_BARE_FIELD
        elif code != CSV_LINE_END:
            put_char(vm, code)
    elif state == AFTER_BARE_ESCAPE or state == AFTER_QUOTED_ESCAPE:
        put_char(vm, c'\n' if code == CSV_LINE_END else code)
        scanner.state = (IN_QUOTES if state == AFTER_QUOTED_ESCAPE else IN_CONTINUED_FIELD if code in b"\r\n"
                         else IN_BARE_FIELD)
    elif state == AFTER_QUOTE and quotes:
        put_char(vm, code)
        scanner.state = IN_QUOTES
    elif breaks:
        if state != IN_CONTINUED_FIELD or code != CSV_LINE_END:
            return end_of_csv_field(scanner, code)
    elif state <= BEFORE_FIELD and quotes:
        scanner.state, scanner.was_quoted = IN_QUOTES, True
    elif state != AFTER_QUOTE and code == dialect.escape:
        scanner.state = AFTER_BARE_ESCAPE
    elif state <= BEFORE_FIELD and code == c' ' and dialect.skips_spaces:
        scanner.state = BEFORE_FIELD
    elif code == dialect.delimiter:
        return end_of_csv_field(scanner, code)
    elif state == AFTER_QUOTE and dialect.strict:
        return CSV_REFUSED
    else:
        put_char(vm, code)
        scanner.state = state if state == IN_CONTINUED_FIELD else IN_BARE_FIELD
    return CSV_TAKEN


cdef inline bint is_csv_special(CsvDialect* dialect, int code) noexcept nogil:
    cdef int64_t index
    for index in range(dialect.terminator.length):
        if <int>span_char(&dialect.terminator, index) == code:
            return True
    return code == dialect.delimiter or code == dialect.quote or code == dialect.escape

cdef bint put_csv_field(Machine* vm, CsvDialect* dialect, TextSpan field, bint quoted) noexcept nogil:
    """Returns False if it needs an escape character, and there is none."""
    cdef int64_t index, start = vm.text.count
    cdef int code
    charge_estimate(vm, 4 + <double>field.length * (1 + (dialect.terminator.length >> 2)))
    for index in range(field.length):
        code = span_char(&field, index)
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
