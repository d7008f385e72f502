# Heaps of items that need no guest code to compare. Each operation finds an item's place before it moves anything, so
# that it can still leave the whole job to the module `heapq`.

cdef int64_t place_below(Machine* vm, Value holder, int64_t size, int64_t top, Value item) noexcept nogil:
    """Returns where an item belongs in the subtree at `top`, whose root is vacant, or UNDECIDED."""
    cdef int64_t place = top, child = 2 * top + 1
    cdef int order
    while child < size:
        vm.fuel -= 2
        if child + 1 < size:
            order = quick_order(vm, item_at(vm, holder, child), item_at(vm, holder, child + 1))
            if order == UNDECIDED:
                return UNDECIDED
            child += order != LESS
        place, child = child, 2 * child + 1
    while place > top:
        order = quick_order(vm, item, item_at(vm, holder, place))
        if order != LESS:
            return UNDECIDED if order == UNDECIDED else place
        place = place - 1 >> 1
    return place

cdef inline void lift_path(Machine* vm, Value holder, int64_t top, int64_t place, Value item) noexcept nogil:
    """Puts an item at `place`, and moves those from there to `top` up a level."""
    cdef Value displaced
    while place > top:
        displaced = item_at(vm, holder, place)
        store(vm, slots(holder), ITEMS + place, item)
        item, place = displaced, place - 1 >> 1
    store(vm, slots(holder), ITEMS + top, item)

cdef Value heap_sink(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value heap = args[0]
    cdef int64_t place = UNDECIDED, top = integer_of(args[1])
    if has_kind(heap, LIST) and is_fixnum(args[1]) and 0 <= top < array_size(vm, heap):
        place = place_below(vm, array_store(vm, heap), array_size(vm, heap), top, args[2])
    if place == UNDECIDED:
        return hand_to(vm, library_global(vm, "heapq:_sink"), args, count)
    lift_path(vm, array_store(vm, heap), top, place, args[2])
    return NONE

cdef Value heap_pop(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value last = NONE, heap = args[0]
    cdef int64_t place = UNDECIDED, size = array_size(vm, heap) - 1 if has_kind(heap, LIST) else -1
    if size >= 0:
        last = list_item(vm, heap, size)
        place = place_below(vm, array_store(vm, heap), size, 0, last)
    if place == UNDECIDED:
        return hand_to(vm, library_global(vm, "heapq:_pop"), args, count)
    cdef Value smallest = list_item(vm, heap, 0)
    lift_path(vm, array_store(vm, heap), 0, place, last)
    splice_list(vm, heap, size, 1, 0)
    return smallest

cdef Value heap_push(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value heap = args[0]
    cdef int order = LESS if has_kind(heap, LIST) else UNDECIDED
    cdef int64_t vacant = array_size(vm, heap) if order == LESS else 0, place = vacant
    while place > 0 and order == LESS:
        vm.fuel -= 2
        order = quick_order(vm, args[1], list_item(vm, heap, place - 1 >> 1))
        place = place - 1 >> 1 if order == LESS else place
    if order == UNDECIDED:
        return hand_to(vm, library_global(vm, "heapq:_push"), args, count)
    append_item(vm, heap, args[1])
    while vacant > place:
        set_list_item(vm, heap, vacant, list_item(vm, heap, vacant - 1 >> 1))
        vacant = vacant - 1 >> 1
    set_list_item(vm, heap, place, args[1])
    return NONE


cdef void install_heapq(Machine* vm) noexcept nogil:
    module_native(vm, False, "_heapq_heappush(heap, item, /)", heap_push, 0)
    module_native(vm, False, "_heapq_heappop(heap, /)", heap_pop, 0)
    module_native(vm, False, "_heapq_sink(heap, top, item, /)", heap_sink, 0)
