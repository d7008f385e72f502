# The ends of a `collections.deque`. Its items are those of a list from the head on, and the cells before that hold None.

cdef enum:
    LEAST_GAP = 8               # the least room that is made before the first item, and that is worth giving back
    # A deque's `__slots__`, counted from the first.
    DEQUE_CELLS = 0
    DEQUE_CHANGES = 1
    DEQUE_HEAD = 2
    DEQUE_MAXLEN = 3

cdef struct Deque:
    Value* instance
    int64_t first_slot
    Value cells
    int64_t head
    int64_t size
    Value changes
    Value maxlen


cdef inline Deque read_deque(Machine* vm, Value value) noexcept nogil:
    cdef Deque deque
    cdef Value head
    if likely(has_kind(value, INSTANCE)):
        deque.instance = slots(value)
        deque.first_slot = line_for(vm, instance_class(vm, value), literal(vm, "_deque__cells")).slot
        if likely(deque.first_slot + DEQUE_MAXLEN < short_size(deque.instance)):
            deque.cells = load(vm, deque.instance, deque.first_slot + DEQUE_CELLS)
            deque.changes = load(vm, deque.instance, deque.first_slot + DEQUE_CHANGES)
            deque.maxlen = load(vm, deque.instance, deque.first_slot + DEQUE_MAXLEN)
            head = load(vm, deque.instance, deque.first_slot + DEQUE_HEAD)
            if likely(has_kind(deque.cells, LIST) and are_fixnums(head, deque.changes)):
                deque.head, deque.size = integer_of(head), array_size(vm, deque.cells) - integer_of(head)
                if likely(deque.head >= 0 and deque.size >= 0):
                    return deque
    raise_as(vm, TYPE_ERROR, "descriptor '%t' for 'collections.deque' objects doesn't apply to a '%T' object",
             native_of(vm.callee).name, value)
    return deque

cdef inline void write_deque(Machine* vm, Deque* deque) noexcept nogil:
    """Stores the head, and counts a change."""
    store(vm, deque.instance, deque.first_slot + DEQUE_HEAD, fixnum(deque.head))
    store(vm, deque.instance, deque.first_slot + DEQUE_CHANGES, <uint64_t>deque.changes + ONE)
    vm.fuel -= 3

cdef inline bint is_overfull(Deque* deque) noexcept nogil:
    return is_fixnum(deque.maxlen) and deque.size > max(integer_of(deque.maxlen), 0)

cdef inline void close_gap(Machine* vm, Deque* deque) noexcept nogil:
    if unlikely(deque.head > 2 * (deque.size + LEAST_GAP)):
        splice_list(vm, deque.cells, 0, deque.head, 0)
        deque.head = 0

cdef inline Value take_leftmost(Machine* vm, Deque* deque) noexcept nogil:
    cdef Value item = list_item(vm, deque.cells, deque.head)
    set_list_item(vm, deque.cells, deque.head, NONE)
    deque.head, deque.size = deque.head + 1, deque.size - 1
    close_gap(vm, deque)
    return item

cdef inline Value take_rightmost(Machine* vm, Deque* deque) noexcept nogil:
    deque.size -= 1
    cdef Value item = list_item(vm, deque.cells, deque.head + deque.size)
    splice_list(vm, deque.cells, deque.head + deque.size, 1, 0)
    close_gap(vm, deque)
    return item


cdef Value deque_append(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Deque deque = read_deque(vm, args[0])
    append_item(vm, deque.cells, args[1])
    deque.size += 1
    if is_overfull(&deque):
        take_leftmost(vm, &deque)
    write_deque(vm, &deque)
    return NONE

cdef Value deque_append_left(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Deque deque = read_deque(vm, args[0])
    cdef int64_t index
    if deque.head == 0:
        deque.head = (deque.size >> 1) + LEAST_GAP
        charge(vm, deque.head >> 1)
        splice_list(vm, deque.cells, 0, 0, deque.head)
        for index in range(deque.head):
            set_list_item(vm, deque.cells, index, NONE)
    deque.head, deque.size = deque.head - 1, deque.size + 1
    set_list_item(vm, deque.cells, deque.head, args[1])
    if is_overfull(&deque):
        take_rightmost(vm, &deque)
    write_deque(vm, &deque)
    return NONE

cdef Value deque_pop(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Its variant says whether it takes from the left."""
    cdef Deque deque = read_deque(vm, args[0])
    if deque.size == 0:
        raise_as(vm, INDEX_ERROR, "pop from an empty deque")
    cdef Value item = take_leftmost(vm, &deque) if variant(vm) else take_rightmost(vm, &deque)
    write_deque(vm, &deque)
    return item

cdef Value deque_length(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return fixnum(read_deque(vm, args[0]).size)

cdef Value deque_item(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Deque deque = read_deque(vm, args[0])
    cdef int64_t index = integer_of(args[1]) + deque.size * (args[1] < 0)
    if is_fixnum(args[1]) and 0 <= index < deque.size:
        return list_item(vm, deque.cells, deque.head + index)
    return hand_to(vm, library_global(vm, "_deque:_item_at"), args, count)


cdef void install_deques(Machine* vm) noexcept nogil:
    module_native(vm, True, "_deque_append(item, /)", deque_append, 0)
    module_native(vm, True, "_deque_appendleft(item, /)", deque_append_left, 0)
    module_native(vm, True, "_deque_pop()", deque_pop, False)
    module_native(vm, True, "_deque_popleft()", deque_pop, True)
    module_native(vm, True, "_deque___len__()", deque_length, 0)
    module_native(vm, True, "_deque___getitem__(index, /)", deque_item, 0)
