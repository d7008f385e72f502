# `sum`, `min`, `max`, `any` and `all` of plain values in a container. The library does the rest.

cdef inline Value held_items(Machine* vm, Value iterable) noexcept nogil:
    """Like `quick_list`, but that a range, which may be longer than memory allows, is left to a loop."""
    return ABSENT if has_kind(payload_of(vm, iterable), RANGE) else quick_list(vm, iterable)

cdef Value sum_of_numbers(Machine* vm, Value values, Value total) noexcept nogil:
    """Adds fixnums, bools and floats, the last with Neumaier's compensation. Returns ABSENT for anything else."""
    cdef Value item, holder = item_holder(vm, values)
    cdef int64_t index = 0, count = sequence_size(vm, values)
    cdef double number, rounded, following, error = 0
    charge(vm, count)
    while index < count and is_fixnum(total):
        item, index = without_bool(item_at(vm, holder, index)), index + 1
        if is_float(item):
            total = make_float(vm, <double>integer_of(total) + float_of(item))
        elif not is_fixnum(item) or add_overflows(total, item, &total):
            return ABSENT
    if not is_float(total):
        return total if is_fixnum(total) else ABSENT
    rounded = float_of(total)
    for index in range(index, count):
        item = without_bool(item_at(vm, holder, index))
        if is_fixnum(item):
            rounded += <double>integer_of(item)
        elif is_float(item):
            number = float_of(item)
            following = rounded + number
            error += (rounded - following) + number if fabs(rounded) >= fabs(number) else (number - following) + rounded
            rounded = following
        else:
            return ABSENT
    return make_float(vm, rounded + error if error != 0 and isfinite(error) else rounded)

cdef Value py_sum(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value start = 0 if given(args, count, 1) == ABSENT else args[1], values = held_items(vm, args[0])
    cdef Value plain = payload_of(vm, start)
    if is_text(plain):
        raise_as(vm, TYPE_ERROR, "sum() can't sum strings [use ''.join(seq) instead]")
    if has_kind(plain, BYTES) or has_kind(plain, BYTE_ARRAY):
        raise_as(vm, TYPE_ERROR, "sum() can't sum %T [use b''.join(seq) instead]", plain)
    cdef Value total = ABSENT if values == ABSENT else sum_of_numbers(vm, values, start)
    return hand_over_two(vm, "_sum", args[0], start) if total == ABSENT else total

cdef inline Value extreme_of(Machine* vm, Value* values, int64_t count, int wanted) noexcept nogil:
    """Returns the first of the least or the greatest values, or ABSENT if there are none or guest code must compare."""
    cdef Value best = values[0] if count else ABSENT
    cdef int64_t index
    cdef int order
    charge(vm, count)
    for index in range(1, count):
        order = quick_order(vm, values[index], best)
        if order == UNDECIDED:
            return ABSENT
        best = values[index] if order == wanted else best
    return best

cdef Value py_extreme(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Is `min` or `max`, as its variant's order says."""
    cdef Value best = ABSENT, values
    cdef int64_t size
    if count != 1:
        best = extreme_of(vm, args, count, variant(vm))
    else:
        values = held_items(vm, args[0])
        if values != ABSENT:
            size = sequence_size(vm, values)
            best = extreme_of(vm, sequence_items(vm, values, 0, size), size, variant(vm))
    return hand_over(vm, "_min" if variant(vm) == LESS else "_max", args, count) if best == ABSENT else best

cdef Value py_quantify(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Is `any` or `all`. Its variant is the truth that settles it."""
    cdef int64_t index
    cdef int truth = UNDECIDED
    if is_sequence(args[0]):
        truth = not variant(vm)
        for index in range(sequence_size(vm, args[0])):
            charge(vm, 1)
            truth = truth_of(vm, sequence_item(vm, args[0], index))
            if truth == UNDECIDED or truth == variant(vm):
                break
    return hand_over(vm, "_any" if variant(vm) else "_all", args, count) if truth == UNDECIDED else boolean(truth)

cdef void install_reductions(Machine* vm) noexcept nogil:
    native_function(vm, "sum(iterable, /, start=)", py_sum, 0)
    native_function(vm, "min(*args, **_min)", py_extreme, LESS)
    native_function(vm, "max(*args, **_max)", py_extreme, MORE)
    native_function(vm, "any(iterable, /)", py_quantify, True)
    native_function(vm, "all(iterable, /)", py_quantify, False)
