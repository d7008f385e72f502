# Writing at the end of an `io.StringIO` that translates no line endings. The module `io` does the rest.

cdef inline int64_t slot_named(Machine* vm, Value instance, const char* name) noexcept nogil:
    return line_for(vm, instance_class(vm, instance), literal(vm, name)).read_slot

cdef bint append_to_file(Machine* vm, Value file, Value text) noexcept nogil:
    """Says whether it could. Once the file has a `__dict__`, its fields are all ABSENT."""
    cdef int64_t length_slot = slot_named(vm, file, "_length"), position_slot = slot_named(vm, file, "_position")
    cdef Value length = field_at(vm, file, length_slot), parts = field_at(vm, file, slot_named(vm, file, "_parts"))
    cdef Value newline = field_at(vm, file, slot_named(vm, file, "_newline"))
    if not (is_fixnum(length) and field_at(vm, file, position_slot) == length and has_kind(parts, LIST)
            and is_text(newline) and text_length(newline) == 1 and char_at(newline, 0) == c'\n'
            and named_slot(vm, file, "_IOBase__closed") == ABSENT
            and not add_overflows(length, fixnum(text_length(text)), &length)):
        return False
    append_item(vm, parts, text)
    store(vm, slots(file), length_slot, length)
    store(vm, slots(file), position_slot, length)
    vm.fuel -= 4
    return True

cdef Value write_to_file(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if has_kind(args[0], INSTANCE) and is_text(args[1]) and text_length(args[1]) and append_to_file(vm, args[0], args[1]):
        return fixnum(text_length(args[1]))
    return hand_to(vm, library_global(vm, "io:_write_text"), args, count)


cdef void install_io(Machine* vm) noexcept nogil:
    module_native(vm, True, "_io_write(s, /)", write_to_file, 0)
