# The one way to the fixed table of CPython's operations in strobe/borrowed/table.py. A call is a tuple.

cdef enum:
    MOST_BORROWED_FUEL = 200_000_000    # CPython cannot be interrupted, so no fuel buys more than this at once
    MOST_BORROWED_DEPTH = 3


cdef object lent_to_host(Machine* vm, Value value, int depth):
    value = flattened(vm, value)
    charge(vm, 4 + (size_of(cells(value)) if is_pointer(value) else 0))
    check_limits(vm)
    if value == NONE:
        return None
    if is_exact_integer(value):
        return integer_to_python(value)
    if is_text(value):
        return host_text(value)
    if not has_kind(value, TUPLE) or depth > MOST_BORROWED_DEPTH:
        raise TypeError("only None, ints, texts and tuples of them can be operated on")
    return tuple([lent_to_host(vm, items(value)[index], depth + 1) for index in range(length_of(value))])

cdef Value borrowed_from_host(Machine* vm, value) except -1:
    cdef Value made
    cdef int64_t index
    if value is None or isinstance(value, bool):
        return NONE if value is None else boolean(value)
    if isinstance(value, int):
        return integer_from_python(vm, value)
    if isinstance(value, str):
        return text_from_host(vm, value)
    made = new_tuple(vm, len(value))
    memset(items(made), 0, len(value) * sizeof(Value))
    for index in range(len(value)):
        items(made)[index] = borrowed_from_host(vm, value[index])
    return made

cdef Value run_borrowed(Machine* vm, Value* call, int _) except -1:
    """Returns the result; or the message of a refusal, with its `Known` class in place of the call."""
    cdef double fuel
    borrowed_table = import_between_forks("strobe.borrowed.table")
    try:
        values = lent_to_host(vm, call[0], 0)
        fuel = borrowed_table.cost(*values)
        charge_estimate(vm, fuel)
        if not fuel <= MOST_BORROWED_FUEL:
            pass_limit(vm, "an operation on decimals has too many digits: lower the precision")
        if vm.deadline and fuel > 1e6 and seconds_left(vm) < fuel * 1e-9:
            reach_limit(vm, OUT_OF_TIME)
        return NONE if vm.deferred != RUNNING else borrowed_from_host(vm, borrowed_table.run(*values))
    except borrowed_table.REFUSALS as error:
        call[0] = fixnum(OVERFLOW_ERROR if isinstance(error, OverflowError) else TYPE_ERROR
                         if isinstance(error, TypeError) else VALUE_ERROR)
        # A KeyError shows its key, which could be too large for CPython to write.
        return text_from_host(vm, "a name is not known" if isinstance(error, KeyError) else str(error))
