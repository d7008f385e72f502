# Text, bytes and opaque objects, from the heap to Python and back. All of this runs with the GIL and no escape.

cdef inline str text_to_python(const Char* codes, int64_t count):
    return PyUnicode_FromKindAndData(sizeof(Char), codes, count)

cdef inline str string_to_python(Machine* vm, Value string):
    return text_to_python(chars_of(vm, string), length_of(string))

cdef inline str name_to_python(Value symbol):
    return text_to_python(symbol_of(symbol).name, symbol_of(symbol).length)

cdef inline int check_limits(Machine* vm) except -1:
    if unlikely(vm.deferred != RUNNING):
        raise limit_error(vm, vm.deferred)
    return 0

cdef inline Value make_long_if_room(Machine* vm, Kind kind, int64_t length) except -1:
    if not within_memory(vm, long_size(kind, length)):
        raise limit_error(vm, OUT_OF_MEMORY)
    return make_long(vm, kind, length)

cdef Value string_from_python(Machine* vm, text) except -1:
    cdef Value string = make_long_if_room(vm, STRING, PyUnicode_GET_LENGTH(text))
    cdef const uint8_t* narrow = <const uint8_t*>PyUnicode_DATA(text)
    cdef Char* codes = <Char*>items(string)
    cdef int64_t index, length = length_of(string)
    if PyUnicode_KIND(text) == 1:   # as nearly all are; for a short one the call below costs more than the copy
        for index in range(length):
            codes[index] = narrow[index]
    else:
        PyUnicode_AsUCS4(text, codes, length, False)
    return string

cdef Value symbol_from_python(Machine* vm, name) except -1:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a string, not {name!r}")
    cdef Value string = string_from_python(vm, name)
    return intern(vm, <Char*>items(string), length_of(string))

cdef Value bytes_from_python(Machine* vm, Kind kind, bytes data) except -1:
    cdef Value made = make_long_if_room(vm, kind, len(data))
    memcpy(items(made), <const char*>data, len(data))
    return made

cdef Value hold_object(Machine* vm, item) noexcept:
    cdef Value value = host_value(<PyObject*>item)
    if hold(vm, value):
        Py_INCREF(item)
    return value
