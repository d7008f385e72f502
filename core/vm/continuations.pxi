# Continuations as values. One holds the frames that were moved to the heap, and the machine's registers.

cdef enum:
    # The data of a continuation: the machine's registers from `below` to `parameters`, and its barrier.
    SAVED_REGISTERS = 5
    SAVED_BELOW = 0
    SAVED_BELOW_TOP = 1
    SAVED_WINDS = 2
    SAVED_BARRIER = 5
    # The variants of `call/cc` and of a continuation, by which the dispatch loop knows them. No other primitive has these.
    CAPTURES = ON_ONE_RECORD - 1
    RESUMES = ON_ONE_RECORD - 2

cdef Primitive continuation_info = Primitive(resume_continuation, 0, 1LL << 60, RESUMES)


cdef inline Value gather_values(Machine* vm, Value* args, int64_t count) noexcept nogil:
    return args[0] if count == 1 else make1(vm, VALUES, list_of(vm, args, count, NIL))

cdef inline Value new_continuation(Machine* vm) noexcept nogil:
    """Returns the continuation that is beneath the stack."""
    cdef Value made = make_primitive(vm, &continuation_info, FALSE, SAVED_BARRIER + 1)
    copy_registers(data_of(made), &vm.registers.below)
    data_of(made)[SAVED_BARRIER] = vm.registers.barrier
    return made

cdef Value capture_continuation(Machine* vm) noexcept nogil:
    spill(vm)
    return new_continuation(vm)

cdef inline void copy_registers(Value* target, Value* source) noexcept nogil:
    """Copies word by word, since a wider load would stall on the stores just made to them."""
    target[0], target[1], target[2], target[3], target[4] = source[0], source[1], source[2], source[3], source[4]

cdef Value call_with_continuation(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value receiver = expect_procedure(vm, args[0])
    return call_with_one(vm, receiver, capture_continuation(vm))

cdef inline bint reinstate(Machine* vm, Value continuation) noexcept nogil:
    """Puts the continuation beneath an empty stack. Returns False, with nothing done, if there is winding to do first."""
    if unlikely(data_of(continuation)[SAVED_BARRIER] != vm.registers.barrier):
        start_message(vm, FALSE, "a continuation cannot cross a call from Python")
        raise_message(vm, PLAIN_ERROR, NIL)
    if unlikely(data_of(continuation)[SAVED_WINDS] != vm.registers.winds):
        return False
    copy_registers(&vm.registers.below, data_of(continuation))
    vm.frame, vm.argc = vm.stack, 0
    return True

cdef Value wind_toward(Machine* vm, Value continuation, Value procedure, Value argument) noexcept nogil:
    cdef Value* args = vm.frame + ARGUMENTS
    args[0], args[1], args[2], args[3] = continuation, data_of(continuation)[SAVED_WINDS], procedure, argument
    return call_instead(vm, library_value(vm, names.rewind), 4)

cdef Value resume_continuation(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value result = gather_values(vm, args, count)
    if not reinstate(vm, vm.callee):
        return wind_toward(vm, vm.callee, values_primitive, result)
    if vm.registers.below != NIL:
        vm.frame = refill(vm, 0)    # a generator would only capture more frames again
    return result


# The dispatch loop's quick ways to call `call/cc` and a continuation. `r` is the call's frame, and has one argument.

cdef inline void run_capture(Machine* vm, Value** r) noexcept nogil:
    """Turns a call of `call/cc` into a call of its receiver, at the bottom of the stack."""
    cdef Value receiver = r[0][ARGUMENTS]
    cdef int64_t cost = CALL_COST + move_to_heap(vm, r[0])
    cdef Value made = new_continuation(vm)
    r[0] = vm.stack
    r[0][CALLEE], r[0][ARGUMENTS], vm.fuel = receiver, made, vm.fuel - cost

cdef inline bint run_resumption(Machine* vm, Value continuation, Value** r, Instruction** pc) noexcept nogil:
    """Returns to the continuation's first frame. It does nothing, and returns False, unless that waits for a plain call."""
    cdef Value* data = data_of(continuation)
    if unlikely(data[SAVED_BELOW] == NIL):
        return False
    cdef Value value = r[0][ARGUMENTS], address = items(data[SAVED_BELOW])[FRAMES_WORDS + integer_of(data[SAVED_BELOW_TOP])]
    if unlikely(address == resume_address) or unlikely(not reinstate(vm, continuation)):
        return False
    vm.fuel -= CALL_COST
    refill(vm, 0)[RETURN_ADDRESS] = value
    r[0], pc[0] = vm.stack, instruction_at(address)
    return True
