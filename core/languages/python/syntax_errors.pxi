# Raising Python's syntax errors. Each is a READ_ERROR whose message starts with the name of its class in CPython.

cdef void put_syntax_message(Machine* vm, const char* message, Value detail) noexcept nogil:
    """Appends the message to `vm.text`, with a symbol, a character or a fixnum put for "%s" unless `detail` is FALSE."""
    while message[0]:
        if message[0] != c'%' or message[1] != c's' or detail == FALSE:
            put_char(vm, message[0])
            message += 1
            continue
        if is_symbol(detail):
            put_chars(vm, symbol_of(detail).name, symbol_of(detail).length)
        elif is_character(detail):
            put_char(vm, code_point(detail))
        else:
            put_integer(vm, integer_of(detail), 10)
        message += 2

cdef Value raise_syntax_message(Machine* vm, Value origin, int64_t position) noexcept nogil:
    """Raises the message that is in `vm.text`."""
    cdef Place place = Place(origin, fixnum(position), FALSE)
    return raise_value(vm, make_condition(vm, READ_ERROR, text_as_string(vm), NIL, place))

cdef Value python_syntax_error(Machine* vm, Value origin, int64_t position, const char* message, Value name) noexcept nogil:
    """Raises a SyntaxError at a node's position. The symbol `name` is put for "%s" in the message, unless it is FALSE."""
    start_message(vm, FALSE, "SyntaxError: ")
    put_syntax_message(vm, message, name)
    return raise_syntax_message(vm, origin, position)
