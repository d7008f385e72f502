# The instructions on data that superinstructions share. A `run_` function does the instruction at `pc` and moves `pc` on.
# Where the quick way does not apply, it returns False, and leaves `pc` at the instruction that is still to be done.

cdef inline Machine* stop_at(Machine* vm, Value* r, Instruction* pc) noexcept nogil:
    vm.frame, vm.pc, vm.argc = r, pc, AT_INSTRUCTION
    return vm

cdef inline bint finish_with(Value* r, Instruction** pc, Value result) noexcept nogil:
    r[pc[0].a] = result
    pc[0] += 1
    return True


cdef inline void run_move(Value* r, Instruction** pc) noexcept nogil:
    finish_with(r, pc, r[pc[0].b])

cdef inline void run_move_two(Value* r, Instruction** pc) noexcept nogil:
    cdef Instruction* move = pc[0]
    cdef Value* target = r + move.a
    cdef int64_t second = move.c
    target[0] = r[move.b]
    target[1], pc[0] = r[second], move + 1

cdef inline void run_constant(Value* r, Instruction** pc) noexcept nogil:
    finish_with(r, pc, constant_at(pc[0]))

cdef inline void run_global(Machine* vm, Value* r, Instruction** pc) noexcept nogil:
    cdef Value value = vm.globals[wide(pc[0])].value
    finish_with(r, pc, value if likely(value != UNBOUND) else fetch_bound(stop_at(vm, r, pc[0]), wide(pc[0])))

cdef inline void run_captured(Value* r, Instruction** pc) noexcept nogil:
    finish_with(r, pc, closure_cells(r[CALLEE])[pc[0].b])

cdef inline void run_closure(Machine* vm, Value* r, Instruction** pc, int64_t count) noexcept nogil:
    cdef Value* cell = new_object(vm, CLOSURE, CLOSURE_ENTRY + count)
    cdef Instruction* source = pc[0] + 2
    cdef int64_t index
    cell[CLOSURE_ENTRY] = constant_at(pc[0])
    for index in range(count):
        cell[CLOSURE_SLOTS + index] = r[source.a] if source.a else closure_cells(r[CALLEE])[source.b]
        source += 1
    r[pc[0].a], pc[0] = closure_at(cell), source

cdef void used_too_early(Machine* vm, Value name) noexcept nogil:
    start_message(vm, FALSE, "a variable is used before its definition:")
    raise_message(vm, PLAIN_ERROR, list1(vm, name))


cdef inline bint run_arithmetic(Machine* vm, Operation operation, Value* r, Instruction** pc) noexcept nogil:
    cdef Value result
    return likely(compute(vm, operation, r[pc[0].b], r[pc[0].c], &result)) and finish_with(r, pc, result)

cdef inline bint run_two(Machine* vm, Operation first, Operation second, Value* r, Instruction** pc) noexcept nogil:
    """Runs two operations. A float that only passes between them is not boxed, and its register keeps its old value."""
    cdef Instruction* later = pc[0] + 1
    cdef Value x = r[pc[0].b], y = r[pc[0].c], other
    cdef bint is_left
    cdef double number
    if likely(are_fixnums(x, y)) or not later.flags & CONSUMES or not are_floats(x, y):
        return run_arithmetic(vm, first, r, pc) and run_arithmetic(vm, second, r, pc)
    is_left = later.b == pc[0].a
    other = r[later.c if is_left else later.b]
    if unlikely(not is_float(other)):
        return run_arithmetic(vm, first, r, pc) and run_arithmetic(vm, second, r, pc)
    number = float_arithmetic(first, float_of(x), float_of(y))
    number = (float_arithmetic(second, number, float_of(other)) if is_left or second != SUBTRACT
              else float_of(other) - number)
    if unlikely(not box_float(vm, number, r + later.a)):
        return False
    pc[0] = later + 1
    return True

cdef inline bint run_immediate(Machine* vm, Operation operation, Value* r, Instruction** pc) noexcept nogil:
    cdef Value result
    return likely(compute_immediate(vm, operation, r[pc[0].b], pc[0].c, &result)) and finish_with(r, pc, result)

cdef inline void run_cons(Machine* vm, Value* r, Instruction** pc) noexcept nogil:
    finish_with(r, pc, cons(vm, r[pc[0].b], r[pc[0].c]))

cdef inline bint run_part(Machine* vm, int64_t slot, Value* r, Instruction** pc) noexcept nogil:
    """Runs a `car` or a `cdr`."""
    return likely(is_pair(r[pc[0].b])) and finish_with(r, pc, load(vm, pair_cells(r[pc[0].b]), slot))

cdef inline bint has_item(Value vector, Value index) noexcept nogil:
    return likely(has_kind(vector, VECTOR)) and likely(is_index_of(index, vector))

cdef inline bint run_vector_ref(Machine* vm, Value* r, Instruction** pc) noexcept nogil:
    cdef Value vector = r[pc[0].b], index = r[pc[0].c]
    return has_item(vector, index) and finish_with(r, pc, item_at(vm, vector, integer_of(index)))

cdef inline bint can_write_in_place(Machine* vm, Value sequence, Kind kind, Value index) noexcept nogil:
    return is_plain(sequence, kind, COMMITTED) and is_index_of(index, sequence) and not is_trailing(vm)
