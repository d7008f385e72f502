# Ranges, of integers of any size. The library has the rarer methods.

cdef Value range_length(Machine* vm, Value start, Value stop, Value step) noexcept nogil:
    if not is_exact_integer(start) or not is_exact_integer(stop) or not is_exact_integer(step) or step == 0:
        return 0
    if are_fixnums(start | stop, step):
        return make_integer(vm, steps_between(integer_of(start), integer_of(stop), integer_of(step)))
    cdef Value negated = integer_operation(vm, FLOOR_QUOTIENT, integer_operation(vm, SUBTRACT, start, stop), step)
    return integer_operation(vm, SUBTRACT, 0, negated) if integer_sign(negated) < 0 else 0

cdef inline Value length_of_range(Machine* vm, Value* bounds) noexcept nogil:
    return range_length(vm, bounds[RANGE_START], bounds[RANGE_STOP], bounds[RANGE_STEP])

cdef inline Value range_item(Machine* vm, Value* bounds, Value index) noexcept nogil:
    return integer_operation(vm, ADD, bounds[RANGE_START], integer_operation(vm, MULTIPLY, index, bounds[RANGE_STEP]))

cdef inline Value* own_range(Machine* vm, Value* args) noexcept nogil:
    return slots(expect_kind(vm, args[0], RANGE))


cdef Value py_range(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value bounds[3]
    cdef int64_t index
    if not 1 <= count <= 3:
        limit_arguments(vm, "range", count, 1, 3)
    bounds[0], bounds[2] = 0, ONE
    for index in range(count):
        bounds[index + (count == 1)] = as_integer(vm, args[index])
        if bounds[index + (count == 1)] == ABSENT:
            return retry_with_index(vm, args, count, index)
    if bounds[2] == 0:
        raise_as(vm, VALUE_ERROR, "range() arg 3 must not be zero")
    return make3(vm, RANGE, bounds[0], bounds[1], bounds[2])

cdef Value py_range_part(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return own_range(vm, args)[variant(vm)]

cdef Value py_range_length(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return length_of_range(vm, own_range(vm, args))

cdef Value py_range_len(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value length = length_of_range(vm, own_range(vm, args))
    if not is_fixnum(length) and length_of(length) > 8:
        raise_as(vm, OVERFLOW_ERROR, "Python int too large to convert to C ssize_t")
    return length

cdef Value py_range_bool(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(length_of_range(vm, own_range(vm, args)) != 0)

cdef Value py_range_getitem(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value* bounds = own_range(vm, args)
    cdef Value length = length_of_range(vm, bounds), index = as_integer(vm, args[1])
    if has_kind(args[1], SLICE):
        return hand_over(vm, "_slice_range", args, 2)
    if index == ABSENT:
        return retry_subscript(vm, args, count)
    if integer_sign(index) < 0:
        index = integer_operation(vm, ADD, index, length)
    if integer_sign(index) < 0 or quick_order(vm, index, length) != LESS:
        raise_as(vm, INDEX_ERROR, "range object index out of range")
    return range_item(vm, bounds, index)

cdef Value py_range_contains(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value* bounds = own_range(vm, args)
    cdef Value number = without_bool(args[1]), step = bounds[RANGE_STEP]
    if not is_exact_integer(number):
        return hand_over(vm, "_has_item", args, 2)
    cdef int ahead = LESS if integer_sign(step) > 0 else MORE
    if (step == 0 or quick_order(vm, number, bounds[RANGE_START]) == ahead
            or quick_order(vm, number, bounds[RANGE_STOP]) != ahead):
        return FALSE
    return boolean(step == ONE or integer_operation(
        vm, FLOOR_REMAINDER, integer_operation(vm, SUBTRACT, number, bounds[RANGE_START]), step) == 0)

cdef Value py_range_reversed(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value* bounds = own_range(vm, args)
    cdef Value last = range_item(vm, bounds, integer_operation(vm, SUBTRACT, length_of_range(vm, bounds), ONE))
    return make_iterator(vm, RANGE_ITERATOR_CLASS, range_item(vm, bounds, -ONE),
                         integer_operation(vm, SUBTRACT, 0, bounds[RANGE_STEP]), last)

cdef Value retry_subscript(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """For a sequence's subscript that is neither an integer nor a slice: tries its `__index__`, or raises."""
    if special(vm, args[1], "__index__") == ABSENT:
        raise_as(vm, TYPE_ERROR, "%T indices must be integers or slices, not %T", payload_of(vm, args[0]), args[1])
    return retry_with_index(vm, args, count, 1)

cdef void install_ranges(Machine* vm) noexcept nogil:
    native_method(vm, RANGE_CLASS, "@staticmethod _construct(*args)", py_range, 0)
    native_method(vm, RANGE_CLASS, "@property start()", py_range_part, RANGE_START)
    native_method(vm, RANGE_CLASS, "@property stop()", py_range_part, RANGE_STOP)
    native_method(vm, RANGE_CLASS, "@property step()", py_range_part, RANGE_STEP)
    native_method(vm, RANGE_CLASS, "__len__()", py_range_len, 0)
    native_method(vm, RANGE_CLASS, "__bool__()", py_range_bool, 0)
    native_method(vm, RANGE_CLASS, "__getitem__(index, /)", py_range_getitem, 0)
    native_method(vm, RANGE_CLASS, "__contains__(item, /)", py_range_contains, 0)
    native_method(vm, RANGE_CLASS, "__reversed__()", py_range_reversed, 0)
    native_function(vm, "_range_length(range)", py_range_length, 0)
