# Pausing and resuming a generator. To yield is to copy one frame to the heap and return from it; to resume is to copy it
# back, in the place of the call that resumes it. That call gives what is yielded next, or ABSENT at the generator's end.

cdef Value yield_symbol = 0     # a call of this global is compiled as OP_YIELD


cdef inline void copy_frame(Value* target, Value* source, int64_t top) noexcept nogil:
    """Copies words 1 to `top`, of which there are at least two. A wider load would stall on the stores just made to them."""
    while top > 2:
        target[top], target[top - 1] = source[top], source[top - 1]
        top -= 2
    target[1], target[2] = source[1], source[2]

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

cdef inline Value* resume_above(Machine* vm, Value* r, Instruction* pc, Value generator, Value sent) noexcept nogil:
    """
    For an instruction that resumes a generator which is paused and is not committed: puts its frame above this one, and
    returns the word there that holds its `_yield`'s return address. In any other case it does nothing, and returns NULL.
    """
    if not is_plain(generator, GENERATOR, COMMITTED):
        return NULL
    cdef Value paused = slots(generator)[GENERATOR_STATE], result = slots(generator)[GENERATOR_RESULT]
    if result != NONE and (result != ABSENT or sent != NONE) or not is_object(paused):
        return NULL
    cdef Instruction* entry = entry_of(r[CALLEE])
    cdef Value* saved = paused_words(paused)
    cdef Prologue* prologue = prologue_of(entry_of(saved[CALLEE]))
    cdef int64_t top = paused_top(paused), size = prologue_of(entry).frame_size - SAVED_INDEX
    cdef Value* frame = r + size
    if unlikely(frame + prologue.frame_size > vm.stack_limit or saved[top] == resume_address or must_poll(vm)):
        return NULL
    frame[SAVED_INDEX], frame[SAVED_SIZE], frame[RETURN_ADDRESS] = fixnum(2 * (pc - entry)), fixnum(size), resume_address
    copy_frame(frame, saved, top)
    slots(generator)[GENERATOR_RESULT] = TRUE
    vm.fuel -= prologue.cost
    return frame + top
