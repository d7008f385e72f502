# The continuation: a stack of frames that belongs to the machine, on top of FRAMES objects in the heap.
#
# A frame starts with its return address, and the call before that address says where the caller's frame
# starts. Capturing a continuation, or overflowing, moves the stack to the heap and leaves it empty; a
# return from an empty stack copies a few frames back. So each frame is moved once, however often it is
# captured, and depth is bounded by memory alone.
#
# Every word of the stack is always a valid value, dead or alive: what lies above the top is cleared at
# each collection. `stack_limit` is the turn's high-water mark, so that there is little to clear.

cdef enum:
    SPILL_WORDS = 1 << 15
    STACK_WORDS = 2 * SPILL_WORDS
    FIRST_LIMIT = 64
    SLACK = 32                  # past the limit, for primitives that rewrite their frame
    UNDERFLOW_WORDS = 24
    # Among the items of FRAMES.
    FRAMES_BELOW = 0
    FRAMES_BELOW_TOP = 1
    FRAMES_WORDS = 2
    # Beneath a frame that was opened in the middle of an instruction.
    SAVED_SIZE = -1
    SAVED_INDEX = -2            # doubled; plus 1 if the value will be that of a `not` around the instruction
    SAVED_RELAY = -3            # the generator of the frame beneath, if that only passes on what is yielded; or else 0
    OPENING_WORDS = 3

# What the machine leaves to Python, once that is loaded.
cdef struct PythonHooks:
    Value (*call)(Machine* vm) noexcept nogil       # a call that needs more than entering, with the result of a primitive
    bint (*unwind)(Machine* vm) noexcept nogil      # finds where to go on after a raise; false if the turn has failed
    void (*check_depth)(Machine* vm) noexcept nogil     # after the stack has overflowed to the heap

cdef PythonHooks python_hooks
cdef Value underflow_address, resume_address


cdef Value make_stub(Machine* vm, int opcode) noexcept nogil:
    """Returns a return address that leads to one instruction, after a call that leaves the frame where it is."""
    cdef int64_t offset = CODE_LAMBDA + PROLOGUE_WORDS
    cdef Value* cell = immortal_object(vm, CODE, offset + CALL_WORDS)
    cdef Instruction* entry = <Instruction*>(cell + offset)
    cell[CODE_TRACED], prologue_of(entry).offset = fixnum(CODE_LAMBDA), offset
    site_of(entry).distance, entry[CALL_WORDS].op = CALL_WORDS, opcode
    return address_value(entry + CALL_WORDS)

cdef void make_stubs(Machine* vm) noexcept nogil:
    global underflow_address, resume_address
    underflow_address, resume_address = make_stub(vm, OP_UNDERFLOW), make_stub(vm, OP_RESUME)


cdef inline Value* stack_top(Machine* vm) noexcept nogil:
    if vm.argc == AT_INSTRUCTION:
        return vm.frame + prologue_of(entry_of(vm.frame[CALLEE])).frame_size
    return vm.frame + ARGUMENTS + vm.argc

cdef inline void clear_stack_above(Machine* vm, Value* top) noexcept nogil:
    memset(top, 0, (vm.stack_limit + SLACK - top) * sizeof(Value))

cdef inline void set_stack_limit(Machine* vm, Value* limit) noexcept nogil:
    vm.stack_limit = limit
    vm.entry_limit = NULL if is_redefined(vm, AMENDMENTS) else limit

cdef inline void empty_stack(Machine* vm) noexcept nogil:
    clear_stack_above(vm, vm.stack)
    set_stack_limit(vm, vm.stack + FIRST_LIMIT)
    vm.stack[RETURN_ADDRESS] = underflow_address
    vm.frame, vm.argc = vm.stack, 0

cdef inline Value* caller_frame(Value* frame) noexcept nogil:
    if unlikely(frame[RETURN_ADDRESS] == resume_address):
        return frame - integer_of(frame[SAVED_SIZE])
    return frame - instruction_at(frame[RETURN_ADDRESS])[-CALL_WORDS].a

cdef inline Instruction* caller_entry(Value* frame) noexcept nogil:
    """Returns the start of the caller's code. A return address leads there in fewer loads than the caller's closure does."""
    if unlikely(frame[RETURN_ADDRESS] == resume_address):
        return entry_of(caller_frame(frame)[CALLEE])
    return entry_before(instruction_at(frame[RETURN_ADDRESS]))

cdef void open_frame_above(Machine* vm) noexcept nogil:
    """Starts a call from the instruction at which the machine has stopped. It returns to OP_RESUME."""
    cdef Value* frame = stack_top(vm) + OPENING_WORDS
    frame[SAVED_INDEX] = fixnum(2 * (vm.pc - entry_of(vm.frame[CALLEE])) + (vm.pc.flags & NEGATED != 0))
    frame[SAVED_SIZE], frame[SAVED_RELAY] = fixnum(frame - vm.frame), 0
    frame[RETURN_ADDRESS] = vm.registers.site = resume_address
    vm.frame, vm.argc = frame, 0


cdef inline void copy_frame(Value* target, Value* source, int64_t top) noexcept nogil:
    """Copies words 1 to `top`, of which there are at least two. A wider load would stall on the stores just made to them."""
    while top > 2:
        target[top], target[top - 1] = source[top], source[top - 1]
        top -= 2
    target[1], target[2] = source[1], source[2]

cdef inline void copy_frames(Value* target, Value* source, int64_t top) noexcept nogil:
    if likely(top <= UNDERFLOW_WORDS):
        copy_frame(target, source, top)
    else:
        memcpy(target + 1, source + 1, top * sizeof(Value))

cdef inline int64_t move_to_heap(Machine* vm, Value* frame) noexcept nogil:
    """Moves all that is beneath the frame to the heap, but not the frame itself. Returns the cost."""
    cdef Value* stack = vm.stack
    cdef int64_t top = frame - stack
    if top == 0:
        return 0
    cdef Value frames = object_at(allocate(vm, ITEMS + FRAMES_WORDS + top + 1))
    slots(frames)[0], slots(frames)[LENGTH] = make_header(FRAMES, 0), fixnum(FRAMES_WORDS + top + 1)
    items(frames)[FRAMES_BELOW], items(frames)[FRAMES_BELOW_TOP] = vm.registers.below, vm.registers.below_top
    items(frames)[FRAMES_WORDS] = underflow_address
    copy_frames(items(frames) + FRAMES_WORDS, stack, top)
    vm.registers.below, vm.registers.below_top = frames, fixnum(top)
    return top >> 1

cdef void spill(Machine* vm) noexcept nogil:
    """Moves all that is beneath the frame of the current call to the heap, and that frame to the bottom of the stack."""
    cdef int64_t cost = move_to_heap(vm, vm.frame)
    copy_words(vm.stack + CALLEE, vm.frame + CALLEE, 1 + vm.argc)
    vm.frame, vm.fuel = vm.stack, vm.fuel - cost

cdef inline void raise_stack_limit(Machine* vm, Value* needed) noexcept nogil:
    if unlikely(needed > vm.stack_limit):
        set_stack_limit(vm, vm.stack + max(needed - vm.stack, min(2 * (vm.stack_limit - vm.stack), SPILL_WORDS)))

cdef void make_room(Machine* vm, int64_t words) noexcept nogil:
    """Makes room on the stack for the frame of the current call, which may move."""
    cdef Value* stack
    if vm.frame + words <= vm.stack_limit:
        return
    if vm.frame - vm.stack + words > SPILL_WORDS:
        spill(vm)
        if speaks_python(&vm.roots):
            python_hooks.check_depth(vm)
    if words + SLACK > vm.stack_capacity:
        if not within_memory(vm, words):
            throw(vm, OUT_OF_MEMORY)
        stack = <Value*>calloc(words + SLACK, sizeof(Value))
        if stack == NULL:
            throw(vm, OUT_OF_MEMORY)
        memcpy(stack, vm.stack, (ARGUMENTS + vm.argc) * sizeof(Value))
        free(vm.stack)
        vm.frame = vm.stack_limit = vm.stack = stack
        vm.stack_capacity = words + SLACK
    raise_stack_limit(vm, vm.frame + words)

cdef inline Value* refill(Machine* vm, int64_t words) noexcept nogil:
    """Copies one frame, or as many as fit in `words`, back to the empty stack. Returns the frame above them."""
    cdef Value frames = vm.registers.below
    cdef Value* base = items(frames) + FRAMES_WORDS
    cdef Value* top = base + integer_of(vm.registers.below_top)
    cdef Value* frame = top
    cdef Value* reach = top
    cdef Value* stack = vm.stack
    cdef Prologue* prologue
    cdef int64_t cost = 0       # a continuation may run this code any number of times
    while True:
        prologue, frame = prologue_of(caller_entry(frame)), caller_frame(frame)
        if frame + prologue.frame_size > reach:
            reach = frame + prologue.frame_size
        cost += prologue.cost
        if not words or frame == base or top - caller_frame(frame) > words:
            break
    raise_stack_limit(vm, stack + (reach - frame))
    copy_frames(stack, frame, top - frame)
    stack[RETURN_ADDRESS] = underflow_address
    if frame == base:
        vm.registers.below, vm.registers.below_top = items(frames)[FRAMES_BELOW], items(frames)[FRAMES_BELOW_TOP]
    else:
        vm.registers.below_top = fixnum(frame - base)
    vm.fuel -= cost
    return stack + (top - frame)


# Goes down the continuation, from where the machine has stopped.
cdef struct Walk:
    Value* frame
    Value* base
    Value below
    Value below_top
    Place place
    Value* callee               # the frame that it has just left
    int64_t index               # of the instruction at which the frame waits, or -1

cdef Place place_in(Instruction* entry, int64_t index) noexcept nogil:
    """Returns the source place of the instruction with this index, in the code that starts at `entry`."""
    cdef Value* code = slots(code_at(entry))
    cdef Value* form = slots(code[CODE_LAMBDA])
    cdef Value* end = <Value*>counts_of(object_at(code))
    cdef Value* low = end - (<TableCounts*>end).positions
    cdef Value* first = low
    cdef Value* middle
    while low < end:
        middle = low + (end - low) // 2
        if middle[0] >> POSITION_BITS <= index:
            low = middle + 1
        else:
            end = middle
    return Place(code[CODE_ORIGIN], fixnum(low[-1] & (1LL << POSITION_BITS) - 1) if low > first else form[LAMBDA_POSITION],
                 form[LAMBDA_NAME])

cdef inline Place place_before(Value address) noexcept nogil:
    cdef Instruction* entry = entry_before(instruction_at(address))
    return place_in(entry, instruction_at(address) - CALL_WORDS - entry)

cdef Walk start_walk(Machine* vm) noexcept nogil:
    cdef Walk walk = Walk(vm.frame, vm.stack, vm.registers.below, vm.registers.below_top, Place(TRUE, 0, FALSE), NULL, -1)
    cdef Value site = vm.registers.site
    if vm.argc == AT_INSTRUCTION:
        walk.index = vm.pc - entry_of(vm.frame[CALLEE])
        walk.place = place_in(entry_of(vm.frame[CALLEE]), walk.index)
    elif is_address(site) and site != vm.frame[RETURN_ADDRESS] and site != resume_address:
        walk.place = place_before(site)     # of a tail call
    return walk

cdef bint step_out(Walk* walk) noexcept nogil:
    """Moves the walk to the caller's frame. Returns False at the bottom of the continuation."""
    while walk.frame == walk.base:
        if walk.below == NIL:
            return False
        walk.base = items(walk.below) + FRAMES_WORDS
        walk.frame = walk.base + integer_of(walk.below_top)
        walk.below, walk.below_top = items(walk.below)[FRAMES_BELOW], items(walk.below)[FRAMES_BELOW_TOP]
    walk.callee, walk.frame = walk.frame, caller_frame(walk.frame)
    cdef Instruction* entry = entry_of(walk.frame[CALLEE])
    if walk.callee[RETURN_ADDRESS] == resume_address:
        walk.index = integer_of(walk.callee[SAVED_INDEX]) >> 1
    else:
        walk.index = instruction_at(walk.callee[RETURN_ADDRESS]) - CALL_WORDS - entry
    walk.place = place_in(entry, walk.index)
    return True

cdef Place current_place(Machine* vm) noexcept nogil:
    """Returns the innermost place in the continuation that is in the program and not in the library."""
    cdef Walk walk = start_walk(vm)
    for _ in range(64):
        if walk.place.origin != TRUE:
            return walk.place
        if not step_out(&walk):
            break
    return form_place(vm)
