# Binary search among items that need no guest code to compare. The module `bisect` does the rest.

cdef int64_t search_sorted(Machine* vm, Value sequence, Value item, int64_t low, int64_t high, bint is_right) noexcept nogil:
    """Returns the item's place, before any equal to it or else after them, or UNDECIDED."""
    cdef int64_t middle
    cdef Value other
    cdef int order
    while low < high:
        vm.fuel -= 2
        middle = low + high >> 1
        other = sequence_item(vm, sequence, middle)
        order = quick_order(vm, item, other) if is_right else quick_order(vm, other, item)
        if order == UNDECIDED:
            return UNDECIDED
        if (order == LESS) == is_right:
            high = middle
        else:
            low = middle + 1
    return low

cdef Value bisect_sequence(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Its variant says whether it is `bisect_right`."""
    cdef Value call[5]
    cdef bint is_right = variant(vm)
    cdef int64_t place = UNDECIDED
    cdef Value size = fixnum(sequence_size(vm, args[0]) if is_sequence(args[0]) else -1)
    cdef Value low = 0 if given(args, count, 2) == ABSENT else args[2], high = args[3] if is_given(args, count, 3) else size
    if are_fixnums(low, high) and 0 <= low and 0 <= high <= size and not is_given(args, count, 4):
        place = search_sorted(vm, args[0], args[1], integer_of(low), integer_of(high), is_right)
    if place != UNDECIDED:
        return fixnum(place)
    call[0], call[1], call[2] = args[0], args[1], low
    call[3], call[4] = args[3] if is_given(args, count, 3) else NONE, args[4] if is_given(args, count, 4) else NONE
    return hand_to(vm, library_global(vm, "bisect:_search_right" if is_right else "bisect:_search_left"), call, 5)


cdef void install_bisect(Machine* vm) noexcept nogil:
    module_native(vm, False, "_bisect_bisect_left(a, x, lo=, hi=, *, key=)", bisect_sequence, False)
    module_native(vm, False, "_bisect_bisect_right(a, x, lo=, hi=, *, key=)", bisect_sequence, True)
