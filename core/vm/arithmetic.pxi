# The machine's quick ways with fixnums and floats. Each gives up, with nothing done, wherever more is needed.

cdef enum:
    NO_ORDER = 8                # beside LESS, SAME and MORE: one of the two is a NaN


cdef inline bint compute_fixnums(Operation operation, Value x, Value y, Value* target) noexcept nogil:
    cdef Value result
    if unlikely(add_overflows(x, y, &result) if operation == ADD
                else subtract_overflows(x, y, &result) if operation == SUBTRACT
                else operation == DIVIDE or multiply_overflows(x, integer_of(y), &result)):
        return False
    target[0] = result
    return True

cdef inline bint are_floats(Value x, Value y) noexcept nogil:
    return likely(is_float(x)) and likely(is_float(y))

cdef inline bint box_float(Machine* vm, double number, Value* target) noexcept nogil:
    if unlikely(not has_room(vm, 2)):
        return False
    target[0] = fill_float(bump(vm, 2), number)
    return True

cdef inline bint compute_floats(Machine* vm, Operation operation, Value x, double y, Value* target) noexcept nogil:
    if is_fixnum(x):
        return box_float(vm, float_arithmetic(operation, integer_of(x), y), target)
    return likely(is_float(x)) and box_float(vm, float_arithmetic(operation, float_of(x), y), target)

cdef inline bint compute(Machine* vm, Operation operation, Value x, Value y, Value* target) noexcept nogil:
    if likely(are_fixnums(x, y)):
        return compute_fixnums(operation, x, y, target)
    if are_floats(x, y):
        return box_float(vm, float_arithmetic(operation, float_of(x), float_of(y)), target)
    if is_fixnum(y):
        return operation != DIVIDE and compute_floats(vm, operation, x, integer_of(y), target)
    return is_float(y) and compute_floats(vm, operation, x, float_of(y), target)

cdef inline bint compute_run(Machine* vm, Operation operation, Value* run, int64_t count, Value* target) noexcept nogil:
    """Folds two or more operands from the left."""
    cdef int64_t index
    target[0] = run[0]
    for index in range(1, count):
        if unlikely(not compute(vm, operation, target[0], run[index], target)):
            return False
    return True

cdef inline bint divide_as_floats(Machine* vm, Value x, Value y, Value* target) noexcept nogil:
    if is_float(y):
        return float_of(y) != 0 and compute_floats(vm, DIVIDE, x, float_of(y), target)
    return (y != 0 and fits_double(y) and (fits_double(x) or is_float(x))
            and compute_floats(vm, DIVIDE, x, integer_of(y), target))

cdef inline bint compute_immediate(Machine* vm, Operation operation, Value x, Value y, Value* target) noexcept nogil:
    if likely(is_fixnum(x)):
        return compute_fixnums(operation, x, y, target)
    return compute_floats(vm, operation, x, integer_of(y), target)

cdef inline Value shift_left(Value x, Value y) noexcept nogil:
    return <Value>(<uint64_t>x << integer_of(y))

cdef inline bint floats_jump(Instruction* test, double x, double y) noexcept nogil:
    """Says whether a comparison of those floats jumps."""
    cdef int outcomes = opcodes[test.op].orders
    if outcomes == LESS | MORE:
        outcomes |= NO_ORDER
    if not test.flags & JUMP_WHEN_TRUE:
        outcomes = ~outcomes
    if x < y:
        return outcomes & LESS
    return outcomes & MORE if x > y else outcomes & SAME if x == y else outcomes & NO_ORDER
