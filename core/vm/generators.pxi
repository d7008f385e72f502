# Pausing and resuming a generator. To yield is to copy one frame to the heap and return from it; to resume is to copy it
# back, in the place of the call that resumes it. That call gives what is yielded next, or ABSENT at the generator's end.
#
# A generator that delegates to another *relays*: it yields what that one does, and sends on what it is sent. Its frame is
# on the stack while the other runs, for tracebacks, handlers and snapshots. But it runs no instruction for that, and so
# need not be saved again.

# Calls of these globals are compiled as OP_YIELD. The second promises that its caller relays.
cdef Value yield_symbol = 0, relay_symbol = 0


cdef Value new_paused_frame(Machine* vm, Value generator, int64_t top) noexcept nogil:
    """Gives the generator a place for its frame, which the caller fills."""
    cdef Value* cell = allocate(vm, 2 + ITEMS + FRAMES_WORDS + top + 1)
    cdef Value* frames = cell + 2
    cell[0], cell[CONTENT] = make_header(PAUSED_FRAME, 2), object_at(frames)
    frames[0], frames[LENGTH] = make_header(FRAMES, 0), fixnum(FRAMES_WORDS + top + 1)
    frames[ITEMS + FRAMES_BELOW], frames[ITEMS + FRAMES_BELOW_TOP], frames[ITEMS + FRAMES_WORDS] = NIL, 0, underflow_address
    store(vm, slots(generator), GENERATOR_STATE, object_at(cell))
    if load(vm, slots(generator), GENERATOR_RESULT) == TRUE:
        store(vm, slots(generator), GENERATOR_RESULT, NONE)
    return object_at(cell)

cdef inline void pause_generator(Machine* vm, Value generator, Value* frame, int64_t top) noexcept nogil:
    """Saves a frame that waits for a call at `top`, whose return address must be there."""
    cdef Value paused = slots(generator)[GENERATOR_STATE]
    # Only the generator has its last frame, so one that is still young, and of this size, can be written over.
    if likely(is_young(paused) and slots(generator)[GENERATOR_RESULT] == TRUE and paused_top(paused) == top):
        slots(generator)[GENERATOR_RESULT] = NONE
    else:
        paused = new_paused_frame(vm, generator, top)
    copy_frame(paused_words(paused), frame, top)
    vm.fuel -= top >> 2

cdef inline Value* paused_words(Value paused) noexcept nogil:
    return items(slots(paused)[CONTENT]) + FRAMES_WORDS

cdef inline int64_t paused_top(Value paused) noexcept nogil:
    return length_of(slots(paused)[CONTENT]) - FRAMES_WORDS - 1

cdef Value* resume_above(Machine* vm, Value* r, Instruction* pc, Value generator, Value sent) noexcept nogil:
    """
    For an instruction that resumes a generator which is paused and is not committed: puts its frame above this one, and
    so on for each generator that it relays. Returns the last frame, which has been sent the value and goes on at `vm.pc`.
    In any other case it does nothing, and returns NULL.
    """
    cdef Instruction* entry = entry_of(r[CALLEE])
    cdef Instruction* call
    cdef Prologue* prologue
    cdef Value* saved
    cdef Value* frame
    cdef Value* resumed = NULL
    cdef Value paused, result, relay = 0
    cdef int64_t top, size
    while likely(is_plain(generator, GENERATOR, COMMITTED)):
        paused, result = slots(generator)[GENERATOR_STATE], slots(generator)[GENERATOR_RESULT]
        if unlikely(result != NONE) and (result != ABSENT or sent != NONE) or unlikely(not is_object(paused)):
            break
        saved, top, size = paused_words(paused), paused_top(paused), prologue_of(entry).frame_size + OPENING_WORDS
        prologue, frame = prologue_of(entry_of(saved[CALLEE])), r + size
        if unlikely(frame + prologue.frame_size > vm.stack_limit or saved[top] == resume_address or must_poll(vm)):
            break
        frame[SAVED_RELAY], frame[SAVED_INDEX], frame[SAVED_SIZE] = relay, fixnum(2 * (pc - entry)), fixnum(size)
        frame[RETURN_ADDRESS], resumed, call = resume_address, frame, instruction_at(saved[top]) - CALL_WORDS
        copy_frame(frame, saved, top)
        frame[top], vm.pc = sent, call + CALL_WORDS
        slots(generator)[GENERATOR_RESULT] = TRUE
        vm.fuel -= prologue.cost
        if likely(call.c == 0):
            break
        # This frame relays. It now waits at its OP_SEND, whose operands are the inner generator and the value sent.
        r, pc, entry, relay = frame, call + call.c, entry_of(saved[CALLEE]), generator
        generator, r[pc.c] = saved[pc.b], sent
    return resumed

cdef inline Value* pause_relays(Value* frame) noexcept nogil:
    """Pauses the generators that relay what the frame has yielded. Returns the last frame that gives the value on."""
    while frame[RETURN_ADDRESS] == resume_address and is_plain(frame[SAVED_RELAY], GENERATOR, COMMITTED):
        slots(frame[SAVED_RELAY])[GENERATOR_RESULT] = NONE
        frame -= integer_of(frame[SAVED_SIZE])
    return frame
