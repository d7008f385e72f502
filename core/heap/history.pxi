# Giving up the past values of bindings, so that they never make an environment pass its limit on memory.
#
# It works on a segment that a thorough seal has just made, which holds all that the environment is charged for. First it
# marks what the program can reach without history. Then it weighs each past value, newest first, by what only that one
# adds. Dropping values from the oldest on therefore frees what they were found to weigh.

cdef enum:
    SLIGHT_VALUE = 32           # words; values no larger are given up only if the larger ones were not enough

cdef struct Marker:
    Machine* vm
    Value* start
    Value* end
    uint8_t* marks              # a bit for each word
    int64_t inherited_serial

# These are kept in `vm.code`.
cdef struct PastValue:
    Value turn
    Value binding
    int64_t slot
    int64_t words


cdef void note_past_values(Machine* vm, Value binding) noexcept nogil:
    cdef int64_t slot
    if trie_find(vm.roots.layers[vm.layer], integer_of(slots(binding)[KEY])) == binding:
        for slot in range(BINDING_TURN + 1, size_of(slots(binding)), 2):
            push(vm, &vm.code, slots(binding)[slot + 1])
            push(vm, &vm.code, binding)
            push(vm, &vm.code, slot)
            push(vm, &vm.code, 0)

cdef int64_t mark_object(Marker* marker, Value value) noexcept nogil:
    """Marks the object and leaves its parts on `vm.work`. Returns its charge, or 0 if it was already marked."""
    cdef Value* cell = cells(value)
    cdef int64_t slot, end, at = cell - marker.start
    if not marker.start <= cell < marker.end or marker.marks[at >> 3] >> (at & 7) & 1:
        return 0
    marker.marks[at >> 3] |= 1 << (at & 7)
    end = 1 if has_kind(value, IDENTITY) else traced_size(cell, size_of(cell))
    if has_kind(value, BINDING):
        note_past_values(marker.vm, value)
        end = BINDING_TURN
    for slot in range(1, end):
        if not is_immediate(cell[slot]):
            push(marker.vm, &marker.vm.work, cell[slot])
    return size_of(cell) if header_serial(cell[0]) > marker.inherited_serial else 0

cdef int64_t mark_from(Marker* marker, Value value) noexcept nogil:
    """Marks all that the value reaches, and returns the charge for what was not marked before."""
    cdef Machine* vm = marker.vm
    cdef int64_t words = 0, base = vm.work.count
    push(vm, &vm.work, value)
    while vm.work.count > base:
        value = pop(&vm.work)
        if is_pointer(value):
            words += mark_object(marker, code_at(instruction_at(value)) if is_address(value) else value)
        elif may_be_held(value) and not map_get(&vm.seen, value):
            map_put(vm, &vm.seen, value, TRUE)
            words += foreign_size(value)
    return words

cdef Value mark_root(void* marker, Value value) noexcept nogil:
    mark_from(<Marker*>marker, value)
    return value

cdef void cut_history(Machine* vm, PastValue* past) noexcept nogil:
    """Rebinds the name to a copy of its binding that ends before the past value."""
    cdef Value* cell = new_object(vm, BINDING, past.slot - 1)
    memcpy(cell + 1, slots(past.binding) + 1, (past.slot - 1) * sizeof(Value))
    put_binding(vm, object_at(cell))

cdef bint drop_past_values(Marker* marker, int64_t wanted, int64_t spared) noexcept nogil:
    """Drops the oldest values that weigh more than `spared`, to free `wanted` words. Says whether there were any."""
    cdef Machine* vm = marker.vm
    cdef bint dropped = False
    visit_roots(vm, mark_root, marker)
    cdef PastValue* past = <PastValue*>vm.code.data
    cdef int64_t index, count = vm.code.count * sizeof(Value) // sizeof(PastValue)
    if count:
        qsort(past, count, sizeof(PastValue), by_number)
    for index in range(count - 1, -1, -1):
        past[index].words = mark_from(marker, slots(past[index].binding)[past[index].slot])
    for index in range(count):
        if wanted > 0 and past[index].words > spared:
            cut_history(vm, past + index)
            wanted, dropped = wanted - past[index].words - 2, True
    vm.code.count = 0
    clear_map(&vm.seen)
    return dropped


cdef Segment shorten_history(Machine* vm, Segment top, Segment kept, Inheritance* inherited, int64_t wanted, int64_t spared):
    """Drops past values as `drop_past_values` does, and returns the segment that then replaces `top`."""
    cdef bytearray marks = bytearray(top.words // 8 + 1)
    cdef Marker marker = Marker(vm, top.cells, top.cells + top.words, marks, inherited.serial)
    cdef int64_t limit = vm.memory_words
    vm.memory_words = UNLIMITED     # the work areas are not the program's
    cdef bint dropped = drop_past_values(&marker, wanted, spared)
    vm.memory_words = limit
    return seal(vm, top, kept, inherited, True) if dropped else top

cdef Segment fit_history(Machine* vm, Segment top, Inheritance* inherited):
    """Gives up history until the environment is within its limit or has none, and returns the new top segment."""
    # An eighth is left free, so that a turn near the limit does not compact the heap again and again.
    cdef int64_t attempt, wanted, target = vm.memory_words - (vm.memory_words >> 3)
    for attempt in range(3):
        if top.total - inherited.total <= vm.memory_words:
            break
        wanted = top.total - inherited.total - target if attempt < 2 else UNLIMITED
        top = shorten_history(vm, top, None, inherited, wanted, SLIGHT_VALUE if attempt == 0 else -1)
    return top
