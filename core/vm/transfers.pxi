# The quick ways of jumping, calling and returning. One that fails returns False, and leaves `r` and `pc` alone.
#
# Every operand is loaded through `pc`, so the machine is as fast as `pc` becomes known. A constant step takes a cycle, and
# one that is loaded takes six or more. So where a target is likely to be the one before, it is guessed: the processor runs
# on with the guess while a branch, which it predicts, checks it.

# Where the machine last went. The dispatch loop keeps these in registers. A guess is used only if it equals the real target,
# so it need not be cleared when a collection moves or frees the code.
cdef struct Guesses:
    Instruction* entry          # on a call
    Instruction* head           # at the end of a loop

cdef inline Instruction* guessed(Instruction* target, Instruction** last) noexcept nogil:
    cdef Instruction* guess = last[0]
    if likely(opaquely_equal(target, guess)):
        return guess
    keep_branch()
    last[0] = target
    return target


cdef inline Instruction* go_on_if(Instruction* pc, bint truth) noexcept nogil:
    """Returns the next instruction if the test holds, and otherwise the target of its jump."""
    if truth:
        return pc + 1
    keep_branch()
    return pc + pc.c

cdef inline Instruction* branch(Instruction* pc, bint truth) noexcept nogil:
    """Ends a test that has no inverse opcode, and so must read the sense of its jump from its flags."""
    return go_on_if(pc, (truth != 0) != pc.flags & JUMP_WHEN_TRUE)


cdef inline bint run_loop(Machine* vm, Guesses* last, Instruction** pc) noexcept nogil:
    """Always jumps to the head of the loop. Returns False if the machine must poll there."""
    vm.fuel -= pc[0].a
    pc[0] = guessed(pc[0] - wide(pc[0]), &last.head)
    return not must_poll(vm)

cdef inline bint go_round(Machine* vm, Guesses* last, Instruction** pc) noexcept nogil:
    """Takes a shortcut's jump, at the cost of the OP_LOOP that follows it. Fails if the machine would then have to poll."""
    cdef Instruction* shortcut = pc[0]
    cdef int64_t fuel = vm.fuel - shortcut[1].a
    if unlikely(fuel < vm.alarm):
        return False
    vm.fuel, pc[0] = fuel, guessed(shortcut + shortcut.c, &last.head)
    return True

# The four shortcuts of compiler/loops.pxi. `x` is the value of register `a`, which a superinstruction need not load again.
cdef inline bint run_repeat(Machine* vm, Guesses* last, Value* r, Instruction** pc, Value x) noexcept nogil:
    cdef Value y = r[pc[0].b]
    return (likely(are_fixnums(x, y)) and likely(pc[0].flags & (LESS if x < y else MORE if x > y else SAME))
            and go_round(vm, last, pc))

cdef inline bint run_repeat_above(Machine* vm, Guesses* last, Instruction** pc, Value x) noexcept nogil:
    return likely(is_fixnum(x)) and likely(x > pc[0].b) and go_round(vm, last, pc)

cdef inline bint run_repeat_below(Machine* vm, Guesses* last, Instruction** pc, Value x) noexcept nogil:
    return likely(is_fixnum(x)) and likely(x < pc[0].b) and go_round(vm, last, pc)

cdef inline bint run_repeat_until(Machine* vm, Guesses* last, Instruction** pc, Value x) noexcept nogil:
    return likely(not x & pc[0].flags) and likely(x != pc[0].b) and go_round(vm, last, pc)


cdef inline bint enter(Machine* vm, Guesses* last, Value* frame, Instruction** pc, Value callee,
                       int64_t count) noexcept nogil:
    """Goes to the start of a closure that takes so many arguments, if it has room and the machine need not poll."""
    if unlikely(not is_closure(callee)):
        return False
    cdef Instruction* entry = entry_of(callee)
    cdef Prologue* prologue = prologue_of(entry)
    if unlikely(prologue.arity != count) or unlikely(frame + prologue.frame_size > vm.entry_limit):
        return False
    vm.fuel -= prologue.cost
    if unlikely(must_poll(vm)):
        return False
    pc[0] = guessed(entry, &last.entry)
    return True

cdef inline bint run_call(Machine* vm, Guesses* last, Value** r, Instruction** pc) noexcept nogil:
    cdef Instruction* call = pc[0]
    cdef Value* frame = r[0] + call.a
    frame[RETURN_ADDRESS] = address_value(call + CALL_WORDS)
    if unlikely(not enter(vm, last, frame, pc, frame[CALLEE], call.b)):
        return False
    r[0] = frame
    return True

cdef inline bint run_tail_call(Machine* vm, Guesses* last, Value* r, Instruction** pc) noexcept nogil:
    cdef Value callee = r[pc[0].a]
    r[CALLEE] = callee
    return enter(vm, last, r, pc, callee, pc[0].b)

cdef inline bint enter_global(Machine* vm, Guesses* last, Value* frame, Instruction** pc, bint is_tail) noexcept nogil:
    """Does as `enter` does, for a closure that has been called by this global's name before."""
    cdef Instruction* call = pc[0]
    cdef CachedGlobal* cached = vm.globals + site_of(call).global_id
    if unlikely(cached.arity != call.b) or unlikely(frame + cached.frame_size > vm.entry_limit):
        return False
    cdef int64_t fuel = vm.fuel - cached.cost
    if unlikely(fuel < vm.alarm):
        return False
    vm.fuel, frame[CALLEE] = fuel, cached.value
    if not is_tail:
        frame[RETURN_ADDRESS] = address_value(call + CALL_WORDS)
    pc[0] = guessed(cached.entry, &last.entry)
    return True

cdef inline bint run_call_global(Machine* vm, Guesses* last, Value** r, Instruction** pc) noexcept nogil:
    cdef Value* frame = r[0] + pc[0].a
    if unlikely(not enter_global(vm, last, frame, pc, False)):
        return False
    r[0] = frame
    return True

cdef inline bint run_tail_call_global(Machine* vm, Guesses* last, Value* r, Instruction** pc) noexcept nogil:
    return enter_global(vm, last, r, pc, True)

cdef inline Value global_callee(Machine* vm, Value* r, Instruction* call) noexcept nogil:
    """Returns what the call's global holds. If that is a closure, the next call can enter it from the cache."""
    cdef Value callee = vm.globals[site_of(call).global_id].value
    if unlikely(callee == UNBOUND):
        callee = fetch_bound(stop_at(vm, r, call), site_of(call).global_id)
    if unlikely(is_closure(callee)):
        cache_entry(vm.globals + site_of(call).global_id)
    return callee

cdef inline void cache_entry(CachedGlobal* cached) noexcept nogil:
    cdef Prologue* prologue
    if cached.value != UNBOUND:     # an imported name is never cached
        cached.entry = entry_of(cached.value)
        prologue = prologue_of(cached.entry)
        cached.arity, cached.frame_size, cached.cost = prologue.arity, prologue.frame_size, prologue.cost


cdef inline void return_value(Value** r, Instruction** pc, Value value) noexcept nogil:
    pc[0] = instruction_at(r[0][RETURN_ADDRESS])
    r[0][RETURN_ADDRESS] = value
    r[0] -= pc[0][-CALL_WORDS].a

cdef inline void return_if(Value** r, Instruction** pc, bint truth) noexcept nogil:
    """Ends a test that jumps over a return."""
    if truth:
        return_value(r, pc, r[0][pc[0][1].a])
    else:
        pc[0] += 2

cdef inline void return_immediate_if(Value** r, Instruction** pc, bint truth) noexcept nogil:
    """Ends a test that jumps over the return of an immediate."""
    if truth:
        return_value(r, pc, wide(pc[0] + 1))
    else:
        pc[0] += 3
