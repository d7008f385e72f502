# `sum`, `min`, `max`, `any` and `all` of plain values in a container. The library does the rest.

# A sum of plain numbers so far. Floats are added with Neumaier's compensation.
cdef struct RunningSum:
    Value exact                 # the total, or ABSENT while that is a float
    double rounded
    double error                # what rounding has lost


cdef inline RunningSum start_sum(Value total, double error) noexcept nogil:
    return RunningSum(ABSENT, float_of(total), error) if is_float(total) else RunningSum(total, 0, 0)

cdef inline bint add_to_sum(RunningSum* total, Value item) noexcept nogil:
    """Adds a fixnum, a bool or a float. Returns false, with nothing changed, if it cannot."""
    cdef Value exact
    cdef double number, before = total.rounded
    item = without_bool(item)
    if is_fixnum(total.exact) and is_fixnum(item) and not add_overflows(total.exact, item, &exact):
        total.exact = exact
    elif is_fixnum(total.exact) and is_float(item):
        total.rounded, total.exact = <double>integer_of(total.exact) + float_of(item), ABSENT
    elif total.exact == ABSENT and is_fixnum(item):
        total.rounded += <double>integer_of(item)
    elif total.exact == ABSENT and is_float(item):
        number = float_of(item)
        total.rounded += number
        total.error += ((before - total.rounded) + number if fabs(before) >= fabs(number)
                        else (number - total.rounded) + before)
    else:
        return False
    return True

cdef inline int64_t add_leading_items(Machine* vm, RunningSum* total, Value sequence) noexcept nogil:
    """Returns how many it could add."""
    cdef Value holder = item_holder(vm, sequence)
    cdef int64_t index = 0, count = sequence_size(vm, sequence)
    charge(vm, count >> 1)
    while index < count and add_to_sum(total, item_at(vm, holder, index)):
        index += 1
    return index

cdef inline Value finish_sum(Machine* vm, RunningSum* total) noexcept nogil:
    if total.exact != ABSENT:
        return total.exact
    return make_float(vm, total.rounded + total.error if total.error != 0 and isfinite(total.error) else total.rounded)

cdef Value py_sum(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value call[3]
    cdef Value start = 0 if given(args, count, 1) == ABSENT else args[1], plain = payload_of(vm, start)
    if is_text(plain):
        raise_as(vm, TYPE_ERROR, "sum() can't sum strings [use ''.join(seq) instead]")
    if has_kind(plain, BYTES) or has_kind(plain, BYTE_ARRAY):
        raise_as(vm, TYPE_ERROR, "sum() can't sum %T [use b''.join(seq) instead]", plain)
    cdef Value item, iterator = quick_iterator(vm, args[0])
    if not is_quick(vm, iterator, 0):
        return hand_over_two(vm, "_sum", args[0], start)
    cdef RunningSum total = start_sum(start, 0)
    if is_sequence(args[0]):
        slots(iterator)[ITERATOR_POSITION] = fixnum(add_leading_items(vm, &total, args[0]))
    item = step_quickly(vm, iterator)
    while item != ABSENT and add_to_sum(&total, item):
        charge(vm, 2)
        item = step_quickly(vm, iterator)
    call[0], call[1], call[2] = iterator, finish_sum(vm, &total), item
    return call[1] if item == ABSENT else hand_over(vm, "_sum_from", call, 3)

cdef Value py_add_to_sum(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """
    Adds a number to a list of a total and its error, and gives ABSENT. For any other item, or for none, it gives the
    corrected total instead.
    """
    if array_size(vm, expect_kind(vm, args[0], LIST)) != 2:
        raise_as(vm, VALUE_ERROR, "a running sum has two parts")
    cdef Value error = list_item(vm, args[0], 1)
    cdef RunningSum total = start_sum(list_item(vm, args[0], 0), float_of(error) if is_float(error) else 0)
    if count == 1 or not add_to_sum(&total, args[1]):
        set_list_item(vm, args[0], 1, 0)
        return finish_sum(vm, &total)
    if total.exact == ABSENT:
        total.exact = make_float(vm, total.rounded)
        set_list_item(vm, args[0], 1, make_float(vm, total.error))
    set_list_item(vm, args[0], 0, total.exact)
    return ABSENT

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
    elif not has_kind(args[0], RANGE):      # which may be longer than memory allows
        values = quick_list(vm, args[0])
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
    native_function(vm, "_add_to_sum(running, item=, /)", py_add_to_sum, 0)
    native_function(vm, "min(*args, **_min)", py_extreme, LESS)
    native_function(vm, "max(*args, **_max)", py_extreme, MORE)
    native_function(vm, "any(iterable, /)", py_quantify, True)
    native_function(vm, "all(iterable, /)", py_quantify, False)
