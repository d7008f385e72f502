# Raising Python's exceptions from compiled code. Like all that raise, these never return, and need an escape.

cdef void put_format(Machine* vm, const char* pattern, Value* values) noexcept nogil:
    """
    Appends the pattern. Each of these takes a value: `%t` a text or a symbol, `%T` the name of any value's class, `%d` a
    C integer.
    """
    while pattern[0]:
        if pattern[0] != c'%' or pattern[1] not in b"tTd":
            put_char(vm, pattern[0])
            pattern += 1
            continue
        if pattern[1] == c'd':
            put_integer(vm, values[0], 10)
        elif pattern[1] == c'T':
            put_text(vm, class_name(vm, class_of(vm, values[0])))
        elif is_symbol(values[0]):
            put_chars(vm, symbol_of(values[0]).name, symbol_of(values[0]).length)
        elif is_str(values[0]):
            put_text(vm, flattened(vm, values[0]))
        pattern, values = pattern + 2, values + 1

cdef Value make_exception(Machine* vm, Value owner, Value arguments) noexcept nogil:
    cdef Value made = new_instance(vm, owner)
    set_fixed_field(vm, made, literal(vm, "args"), arguments)
    set_fixed_field(vm, made, literal(vm, "__cause__"), NONE)
    set_fixed_field(vm, made, literal(vm, "__context__"), NONE)
    set_fixed_field(vm, made, literal(vm, "__suppress_context__"), FALSE)
    return made

cdef Value raise_with(Machine* vm, Known kind, Value argument) noexcept nogil:
    """Raises an exception with one argument, such as a KeyError's key, or with none if that is ABSENT."""
    return raise_value(vm, make_exception(vm, known[<int>kind], tuple_of(vm, &argument, argument != ABSENT)))

cdef Value raise_as(Machine* vm, Known kind, const char* pattern, Value first=0, Value second=0, Value third=0,
                    Value fourth=0) noexcept nogil:
    """Raises an exception whose message is a pattern of `put_format`."""
    cdef Value values[4]
    values[0], values[1], values[2], values[3], vm.text.count = first, second, third, fourth, 0
    put_format(vm, pattern, values)
    return raise_with(vm, kind, finish_text(vm))

cdef inline bint is_exception(Machine* vm, Value value) noexcept nogil:
    return has_kind(value, INSTANCE) and class_is(instance_class(vm, value), IS_EXCEPTION)
