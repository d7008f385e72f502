# Data to text, appended to `vm.text`. What is still to be written waits on `vm.work`.
#
# Most data is small, so the printer starts without looking for cycles. If the text grows long, it
# finds them and starts again.

cdef enum Style:
    DISPLAY
    WRITE
    WRITE_SHARED
    WRITE_SIMPLE
    WRITE_SOURCE                # like WRITE, with each procedure's source in its place
    ABBREVIATE                  # like WRITE, but short and quick whatever the value

cdef enum:
    HOPEFUL_STEPS = 2_000
    ABBREVIATED_LENGTH = 200

# What `vm.seen` says of an object. Once its label has been written, it holds FIRST_LABEL plus that.
cdef enum:
    ENTERED = 1
    FINISHED_WITH = 2
    NEEDS_LABEL = 3
    FIRST_LABEL = 4

# Tasks, each below its operand.
cdef enum:
    PRINT_VALUE
    PRINT_REST
    PRINT_CHARACTER

cdef struct Printer:
    Machine* vm
    Style style
    int64_t labels


cdef void put_escaped(Machine* vm, const Char* codes, int64_t count, Char quote) noexcept nogil:
    cdef int64_t index
    cdef Char code
    charge(vm, count >> 1)
    put_char(vm, quote)
    for index in range(count):
        code = codes[index]
        if code == quote or code == c'\\':
            put_char(vm, c'\\')
            put_char(vm, code)
        elif code in b"\a\b\t\n\r":
            put_char(vm, c'\\')
            put_char(vm, ESCAPE_LETTERS[min(code - 7, 4)])
        elif code < 32 or 127 <= code < 160 or is_undecoded_byte(code):
            put_ascii(vm, "\\x")
            put_integer(vm, code, 16)
            put_char(vm, c';')
        else:
            put_char(vm, code)
    put_char(vm, quote)

cdef bint needs_bars(const Char* name, int64_t length) noexcept nogil:
    cdef Numeral numeral = Numeral(name, name + length, 10, 0)
    cdef int64_t index
    for index in range(length):
        if is_delimiter(name[index]) or name[index] in b"\\`," or not Py_UNICODE_ISPRINTABLE(name[index]):
            return True
    if length == 0 or name[0] == c'#' or spells(name, length, "."):
        return True
    # Whatever starts like a number.
    if accept(&numeral, "+") or accept(&numeral, "-"):
        if accept(&numeral, "inf.") or accept(&numeral, "nan.") or length == 2 and accept(&numeral, "i"):
            return True
    accept(&numeral, ".")
    return skip_digits(&numeral) > 0

cdef void put_character(Machine* vm, Char code) noexcept nogil:
    cdef int index
    put_ascii(vm, "#\\")
    for index in range(NAMED_CHARACTERS):
        if named_characters[index] == code:
            put_ascii(vm, character_names[index])
            return
    if Py_UNICODE_ISPRINTABLE(code):
        put_char(vm, code)
    else:
        put_char(vm, c'x')
        put_integer(vm, code, 16)

cdef inline int64_t shown_length(Printer* printer, int64_t length) noexcept nogil:
    return min(length, ABBREVIATED_LENGTH) if printer.style == ABBREVIATE else length

cdef void put_name(Printer* printer, Value name, int skipped) noexcept nogil:
    put_chars(printer.vm, symbol_of(name).name + skipped, shown_length(printer, symbol_of(name).length - skipped))

cdef void put_bytevector(Printer* printer, Value value) noexcept nogil:
    cdef int64_t index, count = shown_length(printer, length_of(value))
    cdef const uint8_t* data = <const uint8_t*>raw_bytes(printer.vm, value, 0, count)
    charge(printer.vm, 2 * count)
    put_ascii(printer.vm, "#u8(")
    for index in range(count):
        put_ascii(printer.vm, " " if index else "")
        put_integer(printer.vm, data[index], 10)
    put_char(printer.vm, c')')

cdef bint is_long_number(Value value) noexcept nogil:
    if has_kind(value, RATIO) or has_kind(value, COMPLEX):
        return is_long_number(slots(value)[1]) or is_long_number(slots(value)[2])
    return has_kind(value, BIGNUM) and length_of(value) > ABBREVIATED_LENGTH

cdef void put_opaque(Printer* printer, Value value) noexcept nogil:
    cdef Machine* vm = printer.vm
    cdef Value name = FALSE
    put_ascii(vm, "#<")
    if has_kind(value, RECORD):
        put_name(printer, slots(slots(value)[RECORD_OF])[TYPE_NAME], 1)
    elif is_procedure(value):
        put_ascii(vm, "procedure")
        name = name_of(value)
    elif has_kind(value, RECORD_TYPE):
        put_ascii(vm, "record-type")
        name = slots(value)[TYPE_NAME]
    else:
        put_ascii(vm, "eof" if value == END_OF_FILE else "python-object" if is_host(value)
                  else "error" if has_kind(value, CONDITION)
                  else "long number" if is_number(value) else "syntax" if is_keyword(value) else "object")
    if name != FALSE:
        put_char(vm, c' ')
        put_name(printer, name, 0)
    put_char(vm, c'>')

cdef void put_date(Printer* printer, Value date) noexcept nogil:
    cdef Machine* vm = printer.vm
    cdef Value zone = arguments_of(date)[DATE_ZONE]
    if printer.style == DISPLAY:
        put_iso_date(vm, date)
        return
    put_ascii(vm, '#date"')
    put_iso_date(vm, date)
    if zone != FALSE:
        put_char(vm, c'[')
        put_name(printer, zone, 0)
        put_char(vm, c']')
    put_char(vm, c'"')

cdef void put_atom(Printer* printer, Value value) noexcept nogil:
    cdef Machine* vm = printer.vm
    cdef int64_t count
    value = bare_name(value)
    if is_symbol(value):
        count = shown_length(printer, symbol_of(value).length)
        if printer.style != DISPLAY and needs_bars(symbol_of(value).name, count):
            put_escaped(vm, symbol_of(value).name, count, c'|')
        else:
            put_name(printer, value, 0)
    elif is_number(value) and not (printer.style == ABBREVIATE and is_long_number(value)):
        put_number(vm, value, 10)
    elif has_kind(value, STRING):
        count = shown_length(printer, length_of(value))
        if printer.style == DISPLAY:
            put_chars(vm, chars_of(vm, value), count)
        else:
            put_escaped(vm, chars_between(vm, value, 0, count), count, c'"')
    elif is_character(value) and printer.style == DISPLAY:
        put_char(vm, code_point(value))
    elif is_character(value):
        put_character(vm, code_point(value))
    elif has_kind(value, BYTEVECTOR):
        put_bytevector(printer, value)
    elif is_date(value):
        put_date(printer, value)
    elif value == TRUE or value == FALSE or value == NIL or value == UNSPECIFIED:
        put_ascii(vm, "#t" if value == TRUE else "#f" if value == FALSE else "()" if value == NIL else "#!unspecified")
    else:
        put_opaque(printer, value)


cdef inline bint has_parts(Printer* printer, Value value) noexcept nogil:
    if is_date(value):
        return False
    return (is_compound(value) or has_kind(value, VECTOR) or has_kind(value, TABLE) or has_kind(value, CONDITION)
            or has_kind(value, VALUES) or is_open_record(value) or is_closure(value) and printer.style == WRITE_SOURCE)

cdef Value parts_of(Printer* printer, Value value) noexcept nogil:
    """Returns a list of the parts of a value that has some and is no pair."""
    cdef Machine* vm = printer.vm
    cdef ListBuilder parts = start_list()
    cdef int64_t index
    if is_closure(value):
        return source_of(vm, value)
    if has_kind(value, TABLE):
        return table_items(vm, value)
    if has_kind(value, CONDITION):
        return cons(vm, slots(value)[CONDITION_MESSAGE], slots(value)[CONDITION_IRRITANTS])
    if has_kind(value, VALUES):
        return slots(value)[CONTENT]
    if has_kind(value, STRUCTURE):
        return list_of(vm, slots(value) + FUNCTOR + is_named_variable(value), arity_of(value) + is_plain_term(value), NIL)
    for index in range(ITEMS, ITEMS + shown_length(printer, size_of(slots(value)) - ITEMS)):
        add_item(vm, &parts, load(vm, slots(value), index))
    return parts.head

cdef inline void plan(Machine* vm, int task, Value operand) noexcept nogil:
    push(vm, &vm.work, task)
    push(vm, &vm.work, operand)

cdef void find_labels(Printer* printer, Value value) noexcept nogil:
    """Marks what lies on a cycle or, for WRITE_SHARED, is reached twice."""
    cdef Machine* vm = printer.vm
    cdef int64_t base = vm.work.count
    cdef Value state
    plan(vm, ENTERED, value)
    while vm.work.count > base:
        value = pop(&vm.work)
        if pop(&vm.work) == FINISHED_WITH:
            if map_get(&vm.seen, value) == ENTERED:
                map_put(vm, &vm.seen, value, FINISHED_WITH)
        elif has_parts(printer, value):
            charge(vm, 16)
            state = map_get(&vm.seen, value)
            if state == ENTERED or state and printer.style == WRITE_SHARED:
                map_put(vm, &vm.seen, value, NEEDS_LABEL)
            elif state == 0:
                map_put(vm, &vm.seen, value, ENTERED)
                plan(vm, FINISHED_WITH, value)
                plan(vm, ENTERED, cdr(vm, value) if is_pair(value) else parts_of(printer, value))
                if is_pair(value):
                    plan(vm, ENTERED, car(vm, value))

cdef bint put_label(Printer* printer, Value value) noexcept nogil:
    """Writes the value's datum label, if it needs one, and says whether the label stands in for the value."""
    cdef Machine* vm = printer.vm
    cdef Value state = map_get(&vm.seen, value)
    if state < NEEDS_LABEL:
        return False
    if state == NEEDS_LABEL:
        map_put(vm, &vm.seen, value, FIRST_LABEL + printer.labels)
        printer.labels += 1
    put_char(vm, c'#')
    put_integer(vm, map_get(&vm.seen, value) - FIRST_LABEL, 10)
    put_char(vm, c'=' if state == NEEDS_LABEL else c'#')
    return state != NEEDS_LABEL

cdef void open_parts(Printer* printer, Value value) noexcept nogil:
    cdef Machine* vm = printer.vm
    cdef Value parts = value if is_pair(value) else parts_of(printer, value)
    if kind_of(value) in (RECORD, CONDITION, VALUES, STRUCTURE):
        put_ascii(vm, "#<error" if has_kind(value, CONDITION) else "#<values" if has_kind(value, VALUES)
                  else "#<logic-variable" if is_named_variable(value) else "#<term" if is_plain_term(value) else "#<")
        if has_kind(value, RECORD):
            put_name(printer, slots(slots(value)[RECORD_OF])[TYPE_NAME], 0)
        plan(vm, PRINT_CHARACTER, c'>')
        plan(vm, PRINT_REST, parts)
        return
    put_ascii(vm, "#(" if has_kind(value, VECTOR) else "#hash(" if has_kind(value, TABLE) else "(")
    plan(vm, PRINT_CHARACTER, c')')
    if parts != NIL:
        plan(vm, PRINT_REST, cdr(vm, parts))
        plan(vm, PRINT_VALUE, car(vm, parts))

cdef bint put_within(Printer* printer, Value value, int64_t steps) noexcept nogil:
    """Prints the value in at most so many steps, and says whether they were enough."""
    cdef Machine* vm = printer.vm
    cdef int64_t task, base = vm.work.count
    plan(vm, PRINT_VALUE, value)
    while vm.work.count > base and steps > 0:
        value = pop(&vm.work)
        task = pop(&vm.work)
        steps -= 1
        charge(vm, 3)
        if task == PRINT_CHARACTER:
            put_char(vm, value)
        elif task == PRINT_VALUE and not has_parts(printer, value):
            put_atom(printer, value)
        elif task == PRINT_VALUE:
            if not put_label(printer, value):
                steps -= length_of(value) >> 4 if has_kind(value, VECTOR) and printer.style != ABBREVIATE else 0
                open_parts(printer, value)
        elif is_pair(value) and map_get(&vm.seen, value) < NEEDS_LABEL:
            put_char(vm, c' ')
            plan(vm, PRINT_REST, cdr(vm, value))
            plan(vm, PRINT_VALUE, car(vm, value))
        elif value != NIL:
            put_ascii(vm, " . ")
            plan(vm, PRINT_VALUE, value)
        if has_kind(value, TABLE) and task == PRINT_VALUE and table_count(vm, value) > HOPEFUL_STEPS:
            steps -= HOPEFUL_STEPS
    steps, vm.work.count = vm.work.count - base, base
    return steps == 0

cdef void put_value(Machine* vm, Value value, Style style) noexcept nogil:
    cdef Printer printer = Printer(vm, style, 0)
    cdef int64_t start = vm.text.count
    if style == ABBREVIATE:
        if not put_within(&printer, value, ABBREVIATED_LENGTH) or vm.text.count > start + ABBREVIATED_LENGTH:
            vm.text.count = min(vm.text.count, start + ABBREVIATED_LENGTH)
            put_ascii(vm, "...")
    elif style == WRITE_SHARED or not put_within(&printer, value, UNLIMITED if style == WRITE_SIMPLE else HOPEFUL_STEPS):
        vm.text.count = start
        find_labels(&printer, value)
        put_within(&printer, value, UNLIMITED)
        clear_map(&vm.seen)
