# Primitives that vectors, strings and bytevectors share. Each one's variant is the kind.

cdef inline Value expect_array(Machine* vm, Value value) noexcept nogil:
    return expect(vm, value, <Kind>variant(vm))

cdef inline const char* array_bytes(Machine* vm, Value array, int64_t start, int64_t end) noexcept nogil:
    return raw_bytes(vm, array, start * item_width(kind_of(array)), end * item_width(kind_of(array)))

cdef inline Value unpack_item(Kind kind, const void* data, int64_t index) noexcept nogil:
    if kind == VECTOR:
        return (<Value*>data)[index]
    return character((<Char*>data)[index]) if kind == STRING else fixnum((<uint8_t*>data)[index])

cdef inline void pack_item(Machine* vm, Kind kind, void* data, int64_t index, Value item) noexcept nogil:
    if kind == VECTOR:
        (<Value*>data)[index] = item
    elif kind == STRING:
        (<Char*>data)[index] = expect_character(vm, item)
    else:
        (<uint8_t*>data)[index] = integer_of(item if is_byte(item) else wrong_type(vm, "a byte", item))

cdef inline void assign_item(Machine* vm, Value array, int64_t index, Value item) noexcept nogil:
    cdef Kind kind = kind_of(array)
    cdef Value packed
    if kind == VECTOR:
        assign(vm, array, ITEMS + index, item)
    else:
        pack_item(vm, kind, &packed, 0, item)
        assign_bytes(vm, array, index * item_width(kind), &packed, item_width(kind))


cdef Value make_array(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Kind kind = <Kind>variant(vm)
    cdef Value made = make_long(vm, kind, expect_size(vm, args[0]))
    cdef Value item = args[1] if count > 1 else character(32) if kind == STRING else 0
    cdef int64_t index, filled = min(length_of(made), 16), width = item_width(kind)
    for index in range(filled):
        pack_item(vm, kind, items(made), index, item)
    while filled < length_of(made):
        count = min(filled, length_of(made) - filled, 1024)
        memcpy(<char*>items(made) + filled * width, items(made), count * width)
        filled += count
    return made

cdef Value gather_array(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value made = make_long(vm, <Kind>variant(vm), count)
    cdef int64_t index
    for index in range(count):
        pack_item(vm, kind_of(made), items(made), index, args[index])
    return made

cdef Value list_to_array(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value rest = args[0], made = make_long(vm, <Kind>variant(vm), expect_list(vm, args[0]))
    cdef int64_t index
    for index in range(length_of(made)):
        pack_item(vm, kind_of(made), items(made), index, car(vm, rest))
        rest = cdr(vm, rest)
    return made

cdef Value array_to_list(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Range part = expect_range(vm, expect_array(vm, args[0]), args + 1, count - 1)
    cdef const char* data = array_bytes(vm, args[0], part.start, part.end)
    cdef Value made = NIL
    cdef int64_t index
    charge(vm, part.end - part.start)
    for index in range(part.end - part.start - 1, -1, -1):
        made = cons(vm, unpack_item(kind_of(args[0]), data, index), made)
    return made

cdef Value measure_array(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return slots(expect_array(vm, args[0]))[LENGTH]

cdef Value array_ref(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef int64_t index = expect_between(vm, args[1], 0, length_of(expect_array(vm, args[0])) - 1)
    return unpack_item(kind_of(args[0]), array_bytes(vm, args[0], index, index + 1), 0)

cdef Value array_set(Machine* vm, Value* args, int64_t _) noexcept nogil:
    assign_item(vm, args[0], expect_between(vm, args[1], 0, length_of(expect_array(vm, args[0])) - 1), args[2])
    return UNSPECIFIED

cdef Value fill_array(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Range part = expect_range(vm, expect_array(vm, args[0]), args + 2, count - 2)
    cdef int64_t index
    charge(vm, part.end - part.start)
    for index in range(part.start, part.end):
        assign_item(vm, args[0], index, args[1])
    return UNSPECIFIED

cdef Value copy_array(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Range part = expect_range(vm, expect_array(vm, args[0]), args + 1, count - 1)
    cdef Value made = make_long(vm, kind_of(args[0]), part.end - part.start)
    memcpy(items(made), array_bytes(vm, args[0], part.start, part.end), length_of(made) * item_width(kind_of(made)))
    return made

cdef Value copy_into_array(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value target = expect_array(vm, args[0])
    cdef Range part = expect_range(vm, expect_array(vm, args[2]), args + 3, count - 3)
    cdef int64_t index, size = part.end - part.start, at = expect_between(vm, args[1], 0, length_of(target) - size)
    cdef const char* data = array_bytes(vm, args[2], part.start, part.end)
    cdef int width = item_width(kind_of(target))
    if not has_kind(target, VECTOR):
        assign_bytes(vm, target, at * width, data, size * width)
        return UNSPECIFIED
    charge(vm, size)
    for index in range(size):
        if at > part.start:     # from the end, in case the ranges overlap
            index = size - 1 - index
        assign(vm, target, ITEMS + at + index, (<Value*>data)[index])
    return UNSPECIFIED

cdef Value append_arrays(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef int64_t index, size = 0
    cdef int width = item_width(<Kind>variant(vm))
    cdef Value made
    for index in range(count):
        size += length_of(expect_array(vm, args[index]))
    made, size = make_long(vm, <Kind>variant(vm), size), 0
    for index in range(count):
        memcpy(<char*>items(made) + size, array_bytes(vm, args[index], 0, length_of(args[index])),
               length_of(args[index]) * width)
        size += length_of(args[index]) * width
    return made


cdef void define_for(Machine* vm, Kind kind, const char* pattern, PrimitiveFunction function, int64_t least,
                     int64_t most) noexcept nogil:
    cdef char name[32]
    cdef const char* word = "vector" if kind == VECTOR else "string" if kind == STRING else "bytevector"
    snprintf(name, sizeof(name), pattern, word)
    define_variant(vm, name, function, least, most, kind)

cdef void define_array(Machine* vm, Kind kind) noexcept nogil:
    define_for(vm, kind, "make-%s", make_array, 1, 2)
    define_for(vm, kind, "%s", gather_array, 0, UNLIMITED)
    define_for(vm, kind, "list->%s", list_to_array, 1, 1)
    define_for(vm, kind, "%s->list", array_to_list, 1, 3)
    define_for(vm, kind, "%s-length", measure_array, 1, 1)
    define_for(vm, kind, "%s-u8-ref" if kind == BYTEVECTOR else "%s-ref", array_ref, 2, 2)
    define_for(vm, kind, "%s-u8-set!" if kind == BYTEVECTOR else "%s-set!", array_set, 3, 3)
    define_for(vm, kind, "%s-fill!", fill_array, 2, 4)
    define_for(vm, kind, "%s-copy", copy_array, 1, 3)
    define_for(vm, kind, "%s-copy!", copy_into_array, 3, 5)
    define_for(vm, kind, "%s-append", append_arrays, 0, UNLIMITED)

cdef void install_arrays(Machine* vm) noexcept nogil:
    define_array(vm, VECTOR)
    define_array(vm, STRING)
    define_array(vm, BYTEVECTOR)
    define_variant(vm, "substring", copy_array, 2, 3, STRING)
