# Generators and coroutines. To yield is to copy one frame to the heap and return from it; to resume is to copy it back, in
# the place of the call that resumes it. That call gives what is yielded next, or ABSENT once the generator has ended.

cdef Value new_generator(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return make3(vm, GENERATOR, expect_kind(vm, args[0], SIGNATURE), TRUE, ABSENT)

cdef Value yield_value(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_yield(generator, value)` pauses its caller, and gives the value to that frame's own caller."""
    cdef Value generator = expect_kind(vm, args[0], GENERATOR), value = args[1]
    if unlikely(vm.frame == vm.stack):
        if vm.registers.below == NIL:
            raise_as(vm, RUNTIME_ERROR, "'yield' outside function")
        vm.frame = refill(vm, 0)
    cdef Value* frame = caller_frame(vm.frame)
    cdef int64_t top = vm.frame - frame
    cdef Value* cell = allocate(vm, ITEMS + FRAMES_WORDS + top + 1)
    cell[0], cell[LENGTH] = make_header(FRAMES, 0), fixnum(FRAMES_WORDS + top + 1)
    cell[ITEMS + FRAMES_BELOW], cell[ITEMS + FRAMES_BELOW_TOP], cell[ITEMS + FRAMES_WORDS] = NIL, 0, underflow_address
    copy_words(cell + ITEMS + FRAMES_WORDS + 1, frame + 1, top)
    store(vm, slots(generator), GENERATOR_STATE, make1(vm, PAUSED_FRAME, object_at(cell)))
    vm.frame, vm.argc, vm.fuel = frame, 0, vm.fuel - (top >> 2)
    return value

cdef inline Value* reinstate_generator(Machine* vm, Value generator, Value paused) noexcept nogil:
    """Puts its frame in the place of the present call, and leaves the machine at its `_yield`. Returns the frame."""
    cdef Value* saved = items(slots(paused)[CONTENT]) + FRAMES_WORDS
    cdef int64_t top = length_of(slots(paused)[CONTENT]) - FRAMES_WORDS - 1
    cdef Prologue* prologue = prologue_of(entry_of(saved[CALLEE]))
    if vm.argc == AT_INSTRUCTION:
        open_frame_above(vm)
    vm.argc = 0
    if unlikely(vm.frame + prologue.frame_size > vm.stack_limit):
        make_room(vm, prologue.frame_size)
    cdef Value* frame = vm.frame
    copy_words(frame + 1, saved + 1, top)
    store(vm, slots(generator), GENERATOR_STATE, TRUE)
    vm.frame, vm.fuel = frame + top, vm.fuel - prologue.cost
    return frame

cdef void refuse_running(Machine* vm, Value generator) noexcept nogil:
    raise_as(vm, VALUE_ERROR, "%T already executing", generator)

cdef Value resume_generator(Machine* vm, Value generator, Value sent) noexcept nogil:
    """Returns ABSENT if the generator has ended, and otherwise a signal."""
    cdef Value state = load(vm, slots(generator), GENERATOR_STATE)
    if unlikely(not has_kind(state, PAUSED_FRAME)):
        if state == TRUE:
            refuse_running(vm, generator)
        if load(vm, slots(generator), GENERATOR_RESULT) != NONE:    # it is given only once
            store(vm, slots(generator), GENERATOR_RESULT, NONE)
        return ABSENT
    if unlikely(load(vm, slots(generator), GENERATOR_RESULT) == ABSENT):
        if sent != NONE:
            raise_as(vm, TYPE_ERROR, "can't send non-None value to a just-started %T", generator)
        store(vm, slots(generator), GENERATOR_RESULT, NONE)
    cdef Value* frame = reinstate_generator(vm, generator, state)
    if unlikely(vm.frame[RETURN_ADDRESS] == resume_address or must_poll(vm)):
        return call_with_one(vm, values_primitive, sent)
    vm.pc = instruction_at(vm.frame[RETURN_ADDRESS])
    vm.frame[RETURN_ADDRESS], vm.frame, vm.argc = sent, frame, AT_INSTRUCTION
    return CALL_AGAIN

cdef Value resume_with(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_resume(generator, sent)`. What `_caught` has wrapped is thrown into it instead."""
    if has_kind(args[1], VALUES):
        return hand_over_two(vm, "_forward_exception", args[0], slots(args[1])[CONTENT])
    return resume_generator(vm, expect_kind(vm, args[0], GENERATOR), args[1])

cdef Value wrap_caught(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return make1(vm, VALUES, args[0])

cdef Value throw_into(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """What is thrown takes its context only from the generator's own frame, and so is raised in a box. The variant, for
    `close`, raises as usual."""
    cdef Value generator = expect_kind(vm, args[0], GENERATOR), error = args[1]
    cdef Value state = load(vm, slots(generator), GENERATOR_STATE)
    if state == TRUE:
        refuse_running(vm, generator)
    if has_kind(state, PAUSED_FRAME):
        store(vm, slots(generator), GENERATOR_RESULT, NONE)
        reinstate_generator(vm, generator, state)
        vm.frame[CALLEE] = raise_primitive
    if not is_exception(vm, error) or variant(vm):
        return raise_exception(vm, &error, 1)
    return raise_value(vm, make1(vm, BOX, error))

cdef Value end_generator(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_end_generator(generator, result)` gives ABSENT, for the generator to return."""
    store(vm, slots(expect_kind(vm, args[0], GENERATOR)), GENERATOR_STATE, FALSE)
    store(vm, slots(args[0]), GENERATOR_RESULT, args[1])
    return ABSENT

cdef Value generator_slot(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Gives its result, or its state, which is None while it is paused."""
    cdef Value value = load(vm, slots(expect_kind(vm, args[0], GENERATOR)), variant(vm))
    return NONE if has_kind(value, PAUSED_FRAME) else value

cdef inline bint makes_generator(Value value) noexcept nogil:
    return is_function(value) and signature_of(value)[SIGNATURE_FLAGS] & fixnum(YIELDS | IS_ASYNC) == fixnum(YIELDS)

cdef Value delegate_to(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Gives a generator for `yield from` or, as a variant, for `await`."""
    if has_kind(args[0], GENERATOR) and class_of_other(args[0]) == known[variant(vm)]:
        if variant(vm) == GENERATOR_CLASS or load(vm, slots(args[0]), GENERATOR_RESULT) == ABSENT:
            return args[0]
    cdef Value method = special(vm, args[0], "__iter__") if variant(vm) == GENERATOR_CLASS else ABSENT
    if makes_generator(method):
        return hand_to(vm, method, args, count)
    return hand_over(vm, "_delegating" if variant(vm) == GENERATOR_CLASS else "_awaiting", args, count)


cdef void install_generators(Machine* vm) noexcept nogil:
    native_function(vm, "_new_generator(signature, /)", new_generator, 0)
    native_function(vm, "_yield(generator, value, /)", yield_value, 0)
    native_function(vm, "_resume(generator, sent, /)", resume_with, 0)
    native_function(vm, "_caught(exception, /)", wrap_caught, 0)
    native_function(vm, "_throw(generator, exception, /)", throw_into, False)
    native_function(vm, "_raise_in(generator, exception, /)", throw_into, True)
    native_function(vm, "_end_generator(generator, result, /)", end_generator, 0)
    native_function(vm, "_generator_result(generator, /)", generator_slot, GENERATOR_RESULT)
    native_function(vm, "_generator_state(generator, /)", generator_slot, GENERATOR_STATE)
    native_function(vm, "_delegate(iterable, /)", delegate_to, GENERATOR_CLASS)
    native_function(vm, "_awaitable(value, /)", delegate_to, COROUTINE_CLASS)
