# Tuples, lists that grow, and the iterators that the machine steps by itself.
#
# A tuple's items never change, so `items` reads them. A list is a size and a vector with at least that many items.

cdef enum:
    ARRAY_SIZE = 1              # of a LIST, whose store is a VECTOR, or a BYTE_ARRAY, whose store is a BYTEVECTOR
    ARRAY_STORE = 2
    # Of a RANGE, all exact integers, and of a SLICE.
    RANGE_START = 1
    RANGE_STOP = 2
    RANGE_STEP = 3
    # An iterator's class is one of `Known`, and gives the meaning of its other slots. For a list or a tuple they are the
    # sequence, which becomes None at its end, nothing, and an index. For a range they are its stop, step and next value.
    ITERATOR_CLASS = 1
    ITERATOR_SOURCE = 2
    ITERATOR_EXTRA = 3
    ITERATOR_POSITION = 4

cdef Value empty_tuple, empty_store


cdef inline Value new_tuple(Machine* vm, int64_t count) noexcept nogil:
    """Allocates a tuple. The caller fills it."""
    return make_long(vm, TUPLE, count) if count else empty_tuple

cdef inline Value tuple_of(Machine* vm, Value* values, int64_t count) noexcept nogil:
    cdef Value made = new_tuple(vm, count)
    copy_words(items(made), values, count)
    return made

cdef inline Value tuple2(Machine* vm, Value first, Value second) noexcept nogil:
    cdef Value* cell = allocate(vm, ITEMS + 2)
    cell[0], cell[LENGTH], cell[ITEMS], cell[ITEMS + 1] = make_header(TUPLE, 0), fixnum(2), first, second
    return object_at(cell)


cdef inline int64_t array_size(Machine* vm, Value array) noexcept nogil:
    return integer_of(load(vm, slots(array), ARRAY_SIZE))

cdef inline Value array_store(Machine* vm, Value array) noexcept nogil:
    return load(vm, slots(array), ARRAY_STORE)

cdef inline Value list_item(Machine* vm, Value array, int64_t index) noexcept nogil:
    return item_at(vm, array_store(vm, array), index)

cdef inline void set_list_item(Machine* vm, Value array, int64_t index, Value value) noexcept nogil:
    store(vm, slots(array_store(vm, array)), ITEMS + index, value)

cdef inline Value new_store(Machine* vm, int64_t capacity) noexcept nogil:
    """Allocates a vector. The caller fills it."""
    if unlikely(<uint64_t>capacity > <uint64_t>vm.memory_words):
        throw(vm, OUT_OF_MEMORY)
    return make_long(vm, VECTOR, capacity) if capacity else empty_store

cdef inline int64_t with_spare_room(int64_t count) noexcept nogil:
    """Returns a container's capacity. If a large one were full, each fork that added to it would copy it."""
    return count if likely(count < 256) else count + (count >> 5)

cdef inline Value new_list(Machine* vm, int64_t size) noexcept nogil:
    """Allocates a list. The caller fills `fresh_items`."""
    cdef Value held = new_store(vm, with_spare_room(size))
    if unlikely(length_of(held) > size):
        memset(items(held) + size, 0, (length_of(held) - size) * sizeof(Value))
    return make2(vm, LIST, fixnum(size), held)

cdef inline Value* fresh_items(Value array) noexcept nogil:
    """Returns the items of a list that was made since the last poll, which may be written with no barrier."""
    return items(slots(array)[ARRAY_STORE])

cdef inline Value list_holding(Machine* vm, Value* values, int64_t count) noexcept nogil:
    cdef Value made = new_list(vm, count)
    copy_words(fresh_items(made), values, count)
    return made

cdef inline int64_t sequence_size(Machine* vm, Value sequence) noexcept nogil:
    """Returns the size of a list or a tuple."""
    return integer_of(load(vm, slots(sequence), LENGTH))

cdef inline Value sequence_item(Machine* vm, Value sequence, int64_t index) noexcept nogil:
    return items(sequence)[index] if kind_of(sequence) == TUPLE else list_item(vm, sequence, index)

cdef inline Value* sequence_items(Machine* vm, Value sequence, int64_t start, int64_t end) noexcept nogil:
    """Returns items `start` to `end` of a list or a tuple, to be read before the next write to it or collection."""
    if kind_of(sequence) == TUPLE:
        return items(sequence) + start
    return <Value*>raw_bytes(vm, array_store(vm, sequence), start * sizeof(Value), end * sizeof(Value))

cdef void resize_list(Machine* vm, Value array, int64_t capacity) noexcept nogil:
    """Gives the list a new store, whose capacity must be at least its size."""
    cdef int64_t size = array_size(vm, array)
    cdef Value grown = new_store(vm, capacity)
    copy_words(items(grown), sequence_items(vm, array, 0, size), size)
    memset(items(grown) + size, 0, (capacity - size) * sizeof(Value))
    store(vm, slots(array), ARRAY_STORE, grown)

cdef inline void append_item(Machine* vm, Value array, Value value) noexcept nogil:
    cdef int64_t size = array_size(vm, array)
    if unlikely(size == length_of(array_store(vm, array))):
        resize_list(vm, array, size + (size >> 1) + 4)
    set_list_item(vm, array, size, value)
    store(vm, slots(array), ARRAY_SIZE, fixnum(size + 1))


cdef inline Value make_iterator(Machine* vm, Known known_class, Value source, Value extra, Value position) noexcept nogil:
    cdef Value* cell = new_object(vm, ITERATOR, ITERATOR_POSITION)
    cell[ITERATOR_CLASS], cell[ITERATOR_SOURCE] = fixnum(known_class), source
    cell[ITERATOR_EXTRA], cell[ITERATOR_POSITION] = extra, position
    return object_at(cell)

cdef Value step_inner_in_place(Machine* vm, Value* cell) noexcept nogil:
    """Does `step_in_place` for a `chain`, or an `islice` that skips nothing, amid a list, a tuple or a range."""
    cdef bint is_slice = cell[ITERATOR_CLASS] == fixnum(ISLICE_CLASS)
    cdef Value inner = cell[ITERATOR_SOURCE] if is_slice else cell[ITERATOR_EXTRA]
    if not (cell[ITERATOR_EXTRA] == ONE and cell[ITERATOR_POSITION] > 0 if is_slice
            else cell[ITERATOR_CLASS] == fixnum(CHAIN_CLASS)):
        return UNBOUND
    if not has_kind(inner, ITERATOR) or slots(inner)[ITERATOR_CLASS] > fixnum(RANGE_ITERATOR_CLASS):
        return UNBOUND
    cdef Value item = step_in_place(vm, inner)
    if item == ABSENT or item == UNBOUND:
        return UNBOUND
    cell[ITERATOR_POSITION] -= ONE * is_slice
    return item

cdef inline Value step_in_place(Machine* vm, Value iterator) noexcept nogil:
    """
    Returns the next item of a list, in either direction, a tuple, a range of fixnums or a narrow text, or ABSENT at its
    end. For most other iterators, and any that is committed, it does nothing and returns UNBOUND.
    """
    if not is_plain(iterator, ITERATOR, COMMITTED):
        return UNBOUND
    cdef Value* cell = slots(iterator)
    cdef Value source = cell[ITERATOR_SOURCE], at = cell[ITERATOR_POSITION], step = cell[ITERATOR_EXTRA], following
    if cell[ITERATOR_CLASS] == fixnum(RANGE_ITERATOR_CLASS):
        if not are_fixnums(source | step, at) or add_overflows(at, step, &following):
            return UNBOUND
        if at >= source if step > 0 else at <= source:
            return ABSENT
        cell[ITERATOR_POSITION] = following
        return at
    if not is_fixnum(at):
        return UNBOUND
    if cell[ITERATOR_CLASS] > fixnum(TUPLE_ITERATOR_CLASS):
        if cell[ITERATOR_CLASS] >= fixnum(CHAIN_CLASS):
            return step_inner_in_place(vm, cell)
        if (cell[ITERATOR_CLASS] == fixnum(REVERSED_LIST_CLASS) and has_kind(source, LIST)
                and <uint64_t>integer_of(at) < <uint64_t>array_size(vm, source)):
            cell[ITERATOR_POSITION] = at - ONE
            return list_item(vm, source, integer_of(at))
        if (cell[ITERATOR_CLASS] != fixnum(STR_ITERATOR_CLASS) or not is_text(source) or is_wide(source)
                or <uint64_t>integer_of(at) >= <uint64_t>text_bytes(source)):
            return UNBOUND
        cell[ITERATOR_POSITION] = at + ONE
        return latin_texts[narrow_data(source)[integer_of(at)]]
    if not has_kind(source, LIST) and not has_kind(source, TUPLE):
        return ABSENT
    if <uint64_t>integer_of(at) >= <uint64_t>sequence_size(vm, source):
        cell[ITERATOR_SOURCE] = NONE
        return ABSENT
    cell[ITERATOR_POSITION] = at + ONE
    return sequence_item(vm, source, integer_of(at))
