# Slices, and what one selects of a sequence.

cdef struct Slice:
    int64_t start
    int64_t stop
    int64_t step
    int64_t count


cdef inline int64_t clamped_integer(Value number) noexcept nogil:
    """Returns an exact integer, or for a big one a number of the same sign that is beyond any length."""
    return integer_of(number) if is_fixnum(number) else integer_sign(number) * (1LL << 61)

cdef inline bint read_bound(Machine* vm, Value bound, int64_t* number) noexcept nogil:
    """Leaves the number as it is for None. Returns false if the bound is not an integer."""
    if bound != NONE:
        bound = as_integer(vm, bound)
        if bound == ABSENT:
            return False
        number[0] = clamped_integer(bound)
    return True

cdef inline int64_t place_bound(int64_t bound, int64_t length, bint backward) noexcept nogil:
    return max(bound + length, -<int64_t>backward) if bound < 0 else min(bound, length - backward)

cdef bint resolve_slice(Machine* vm, Value bounds, int64_t length, Slice* out) noexcept nogil:
    """Finds what a SLICE selects of so many items. Returns false if a bound needs `__index__`: see `retry_with_slice`."""
    cdef int64_t start, stop, step = 1
    if not read_bound(vm, slots(bounds)[RANGE_STEP], &step):
        return False
    if step == 0:
        raise_as(vm, VALUE_ERROR, "slice step cannot be zero")
    start, stop = 0 if step > 0 else length, length if step > 0 else -length - 1
    if not read_bound(vm, slots(bounds)[RANGE_START], &start) or not read_bound(vm, slots(bounds)[RANGE_STOP], &stop):
        return False
    start, stop = place_bound(start, length, step < 0), place_bound(stop, length, step < 0)
    out[0] = Slice(start, stop, step, steps_between(start, stop, step))
    return True

cdef inline int64_t steps_between(int64_t start, int64_t stop, int64_t step) noexcept nogil:
    """Returns the length of a range of fixnums, whose step is not zero."""
    cdef int64_t distance = stop - start if step > 0 else start - stop
    if distance <= 0 or step == 1 or step == -1:
        return max(distance, 0)
    return (distance - 1) // (step if step > 0 else -step) + 1

cdef Value retry_with_slice(Machine* vm, Value* args, int64_t count, int64_t which) noexcept nogil:
    """For an argument that `resolve_slice` refused: calls the native again with a slice of integers, or raises."""
    cdef Value call[3]
    call[0], call[1], call[2] = vm.callee, fixnum(which), list_holding(vm, args, count)
    return hand_over(vm, "_retry_with_slice", call, 3)


cdef Value py_slice(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if count != 3:
        limit_arguments(vm, "slice", count, 1, 3)
    if count == 1:
        return make3(vm, SLICE, NONE, args[0], NONE)
    return make3(vm, SLICE, args[0], args[1], args[2] if count == 3 else NONE)

cdef Value py_slice_part(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return slots(expect_kind(vm, args[0], SLICE))[variant(vm)]

cdef void install_slices(Machine* vm) noexcept nogil:
    native_function(vm, "_slice(start, stop, step)", py_slice, 0)
    native_method(vm, SLICE_CLASS, "@staticmethod _construct(*args)", py_slice, 0)
    native_method(vm, SLICE_CLASS, "@property start()", py_slice_part, RANGE_START)
    native_method(vm, SLICE_CLASS, "@property stop()", py_slice_part, RANGE_STOP)
    native_method(vm, SLICE_CLASS, "@property step()", py_slice_part, RANGE_STEP)
