# Generators and coroutines, where the machine's own instructions are not enough: see vm/generators.pxi.

cdef Value new_generator(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return make3(vm, GENERATOR, expect_kind(vm, args[0], SIGNATURE), FALSE, ABSENT)

cdef Value yield_value(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_yield(generator, value)` pauses its caller, and gives the value to that frame's own caller."""
    cdef Value generator = expect_kind(vm, args[0], GENERATOR), value = args[1]
    if unlikely(vm.frame == vm.stack):
        if vm.registers.below == NIL:
            raise_as(vm, RUNTIME_ERROR, "'yield' outside function")
        vm.frame = refill(vm, 0)
    cdef Value* frame = caller_frame(vm.frame)
    pause_generator(vm, generator, frame, vm.frame - frame)
    vm.frame, vm.argc = frame, 0
    return value

cdef inline Value* reinstate_generator(Machine* vm, Value generator, Value paused) noexcept nogil:
    """Puts its frame in the place of the present call, and leaves the machine at its `_yield`. Returns the frame."""
    cdef Value* saved = paused_words(paused)
    cdef int64_t top = paused_top(paused)
    cdef Prologue* prologue = prologue_of(entry_of(saved[CALLEE]))
    if load(vm, slots(generator), GENERATOR_RESULT) == TRUE:
        raise_as(vm, VALUE_ERROR, "%T already executing", generator)
    if vm.argc == AT_INSTRUCTION:
        open_frame_above(vm)
    vm.argc = 0
    if unlikely(vm.frame + prologue.frame_size > vm.stack_limit):
        make_room(vm, prologue.frame_size)
    cdef Value* frame = vm.frame
    copy_frame(frame, saved, top)
    store(vm, slots(generator), GENERATOR_RESULT, TRUE)
    vm.frame, vm.fuel = frame + top, vm.fuel - prologue.cost
    return frame

cdef Value resume_generator(Machine* vm, Value generator, Value sent) noexcept nogil:
    """Returns ABSENT if the generator has ended, and otherwise a signal."""
    cdef Value state = load(vm, slots(generator), GENERATOR_STATE)
    if unlikely(not has_kind(state, PAUSED_FRAME)):
        if load(vm, slots(generator), GENERATOR_RESULT) != NONE:    # it is given only once
            store(vm, slots(generator), GENERATOR_RESULT, NONE)
        return ABSENT
    if unlikely(sent != NONE and load(vm, slots(generator), GENERATOR_RESULT) == ABSENT):
        raise_as(vm, TYPE_ERROR, "can't send non-None value to a just-started %T", generator)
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
    if has_kind(state, PAUSED_FRAME):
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

cdef Value generator_result(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return load(vm, slots(expect_kind(vm, args[0], GENERATOR)), GENERATOR_RESULT)

cdef Value generator_state(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Gives True while it runs, None while it is paused, and False after its end."""
    cdef bint runs = generator_result(vm, args, count) == TRUE
    return FALSE if not is_object(load(vm, slots(args[0]), GENERATOR_STATE)) else TRUE if runs else NONE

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
    global yield_symbol, relay_symbol
    native_function(vm, "_new_generator(signature, /)", new_generator, 0)
    native_function(vm, "_yield(generator, value, /)", yield_value, 0)
    native_function(vm, "_relay(generator, value, /)", yield_value, 0)
    yield_symbol, relay_symbol = builtin_symbol(vm, "_yield"), builtin_symbol(vm, "_relay")
    inline_native(vm, "_resume(generator, sent)", resume_with, 0, COMPUTES, OP_SEND, 0)
    native_function(vm, "_caught(exception, /)", wrap_caught, 0)
    native_function(vm, "_throw(generator, exception, /)", throw_into, False)
    native_function(vm, "_raise_in(generator, exception, /)", throw_into, True)
    native_function(vm, "_end_generator(generator, result, /)", end_generator, 0)
    native_function(vm, "_generator_result(generator, /)", generator_result, 0)
    native_function(vm, "_generator_state(generator, /)", generator_state, 0)
    native_function(vm, "_delegate(iterable, /)", delegate_to, GENERATOR_CLASS)
    native_function(vm, "_awaitable(value, /)", delegate_to, COROUTINE_CLASS)
