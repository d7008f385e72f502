# Errors that a guest can catch. Raising one jumps to `run_protected`, which calls the current handler,
# so none of these functions returns, and none may be called where there is no escape.

cdef enum ErrorKind:
    PLAIN_ERROR
    READ_ERROR
    FILE_ERROR
    UNBOUND_ERROR
    LOGIC_ERROR                 # from Prolog: the message says it all, and the one irritant is the ball
    LOGIC_READ_ERROR

cdef struct Place:
    Value origin
    Value position
    Value procedure             # a name, or FALSE


cdef inline Place* place_of(Value condition) noexcept nogil:
    return <Place*>(slots(condition) + CONDITION_PLACE)

cdef bint is_error_of(Value value, ErrorKind kind) noexcept nogil:
    cdef Value own = slots(value)[CONDITION_KIND] if has_kind(value, CONDITION) else FALSE
    return own == fixnum(kind) or own == fixnum(LOGIC_READ_ERROR) and kind in (READ_ERROR, LOGIC_ERROR)

cdef Value test_error_kind(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(is_error_of(args[0], <ErrorKind>variant(vm)))

cdef inline Place form_place(Machine* vm) noexcept nogil:
    return Place(vm.registers.origin, fixnum(vm.form_position), FALSE)

cdef Value make_condition(Machine* vm, ErrorKind kind, Value message, Value irritants, Place place) noexcept nogil:
    cdef Value* cell = new_object(vm, CONDITION, CONDITION_PLACE + 2)
    cell[CONDITION_KIND], cell[CONDITION_MESSAGE] = fixnum(kind), message
    cell[CONDITION_IRRITANTS], cell[CONDITION_CAUSE] = irritants, FALSE
    place_of(object_at(cell))[0] = place
    return object_at(cell)

cdef Value raise_value(Machine* vm, Value value) noexcept nogil:
    charge(vm, 10)
    vm.registers.value = value
    throw(vm, RAISED)
    return UNSPECIFIED

cdef void start_message(Machine* vm, Value name, const char* text) noexcept nogil:
    vm.text.count = 0
    if is_symbol(name):
        put_chars(vm, symbol_of(name).name, symbol_of(name).length)
        put_ascii(vm, ": ")
    put_ascii(vm, text)

cdef Value raise_message(Machine* vm, ErrorKind kind, Value irritants) noexcept nogil:
    return raise_value(vm, make_condition(vm, kind, text_as_string(vm), irritants, current_place(vm)))

cdef Value fail_with(Machine* vm, const char* text, Value irritants) noexcept nogil:
    """Raises an error in the name of the running primitive."""
    start_message(vm, name_of(vm.callee), text)
    return raise_message(vm, PLAIN_ERROR, irritants)

cdef Value fail(Machine* vm, const char* text, Value irritant) noexcept nogil:
    return fail_with(vm, text, list1(vm, irritant))

cdef Value wrong_type(Machine* vm, const char* expected, Value given) noexcept nogil:
    start_message(vm, name_of(vm.callee), "expected ")
    put_ascii(vm, expected)
    put_ascii(vm, ", got")
    return raise_message(vm, PLAIN_ERROR, list1(vm, given))

cdef Value unbound_variable(Machine* vm, Value name) noexcept nogil:
    name = written_name(vm, name)
    start_message(vm, FALSE, "unbound variable:")
    return raise_message(vm, UNBOUND_ERROR, list1(vm, name))

cdef Value wrong_count(Machine* vm, Value procedure, int64_t least, int64_t most) noexcept nogil:
    """Raises the error for a wrong number of arguments in the call at which the machine has stopped."""
    start_message(vm, name_of(procedure), "expected " if is_symbol(name_of(procedure)) else "lambda: expected ")
    if most == UNLIMITED:
        put_ascii(vm, "at least ")
    put_integer(vm, least, 10)
    if least < most < UNLIMITED:
        put_ascii(vm, " to ")
        put_integer(vm, most, 10)
    put_ascii(vm, " argument, got " if least == 1 and (most == 1 or most == UNLIMITED) else " arguments, got ")
    put_integer(vm, vm.argc, 10)
    if vm.argc:
        put_char(vm, c':')
    return raise_message(vm, PLAIN_ERROR, list_of(vm, vm.frame + ARGUMENTS, vm.argc, NIL))
