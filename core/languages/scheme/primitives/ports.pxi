# One character to or from a port, when there is nothing to do but to move it. The library has the ports, in ports.scm,
# and takes every other case.

cdef enum:
    PORT_KIND = RECORD_FIELDS
    PORT_IS_OPEN
    PORT_BUFFER
    PORT_POSITION


cdef inline Value* open_port(Machine* vm, Value* given, int64_t count, Value kind, Value parameter) noexcept nogil:
    """
    Returns the slots of the port that was given, or else of the current one; or NULL unless it is open and of that kind.
    """
    cdef Value port = given[0] if count else parameter_value(vm, global_value(vm, parameter))
    if not has_kind(port, RECORD) or slots(port)[RECORD_OF] != global_value(vm, names.port):
        return NULL
    if size_of(slots(port)) <= PORT_POSITION or load(vm, slots(port), PORT_KIND) != kind:
        return NULL
    return slots(port) if load(vm, slots(port), PORT_IS_OPEN) == TRUE else NULL

cdef Value take_character(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Is `read-char` if its variant is true, and otherwise `peek-char`."""
    cdef Value* port = open_port(vm, args, count, names.textual_input, names.current_input_port)
    cdef Value text = FALSE if port == NULL else load(vm, port, PORT_BUFFER)
    if not has_kind(text, STRING) or not is_index_of(load(vm, port, PORT_POSITION), text):
        return delegate(vm, "%read-any-char" if variant(vm) else "%peek-any-char")
    cdef int64_t at = integer_of(load(vm, port, PORT_POSITION))
    if variant(vm):
        assign(vm, object_at(port), PORT_POSITION, fixnum(at + 1))
    return character(chars_between(vm, text, at, at + 1)[0])

cdef Value give_character(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value* port = open_port(vm, args + 1, count - 1, names.textual_output, names.current_output_port)
    cdef Value buffer = FALSE if port == NULL or not is_character(args[0]) else load(vm, port, PORT_BUFFER)
    cdef Char code = code_point(args[0])
    if has_kind(buffer, STRING) and is_index_of(load(vm, port, PORT_POSITION), buffer):
        assign_item(vm, buffer, integer_of(load(vm, port, PORT_POSITION)), args[0])
        assign(vm, object_at(port), PORT_POSITION, load(vm, port, PORT_POSITION) + ONE)
    elif not add_to_output(vm, buffer, &code, 1):
        return delegate(vm, "%write-any-char")
    return UNSPECIFIED

cdef Value buffer_string(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%spool! buffer string) adds to an output buffer. It gives #f, and does nothing, if it cannot."""
    return boolean(has_kind(args[1], STRING) and add_to_output(vm, args[0], chars_of(vm, args[1]), length_of(args[1])))


cdef void install_ports(Machine* vm) noexcept nogil:
    define_variant(vm, "read-char", take_character, 0, 1, True)
    define_variant(vm, "peek-char", take_character, 0, 1, False)
    define(vm, "write-char", give_character, 1, 2)
    define(vm, "%spool!", buffer_string, 2, 2)
