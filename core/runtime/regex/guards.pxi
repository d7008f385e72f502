# Works out which characters can come next at each choice of a regular expression's program. The matcher then neither tries
# nor remembers an alternative that would fail at once, so most patterns need no stack at all.

cdef enum:
    GUARD_EFFORT = 64           # instructions looked at for one guard, after which anything may come


cdef inline void widen_guard(RegexGuard* guard, const RegexGuard* other) noexcept nogil:
    cdef int word
    for word in range(4):
        guard.narrow[word] |= other.narrow[word]
    guard.wide |= other.wide
    guard.end |= other.end

cdef bint guards_overlap(const RegexGuard* left, const RegexGuard* right) noexcept nogil:
    cdef int word
    for word in range(4):
        if left.narrow[word] & right.narrow[word]:
            return True
    return left.wide and right.wide

cdef bint gather_guard(int64_t* code, int64_t pc, int64_t guarded, RegexGuard* guard, int* effort) noexcept nogil:
    """
    Adds what the program can take first from `pc` on, and returns False if that is unknown. The instructions after `guarded`
    have their guards already.
    """
    cdef int64_t opcode
    while effort[0] > 0:
        effort[0] -= 1
        opcode = code[pc]
        if opcode == RX_CHAR:
            if code[pc + 1] < 256:
                add_narrow(guard.narrow, code[pc + 1])
            guard.wide |= code[pc + 1] >= 256
            return True
        if RX_SET <= opcode <= RX_POSSESSIVE_RUN:
            widen_guard(guard, <RegexGuard*>(code + code[pc + 1]))
            if opcode == RX_SET or code[pc + RX_LEAST]:
                return True
        elif opcode == RX_FORK and pc > guarded:
            widen_guard(guard, <RegexGuard*>(code + pc + RX_NEXT_GUARD))
            widen_guard(guard, <RegexGuard*>(code + pc + RX_TARGET_GUARD))
            return True
        elif opcode == RX_FORK:
            if not gather_guard(code, code[pc + 1], guarded, guard, effort):
                return False
        elif opcode == RX_RESET and code[pc + 2 + RX_LEAST]:    # the loop's body comes at least once
            pc += RX_LOOP_WORDS
        elif opcode == RX_GREEDY_LOOP or opcode == RX_LAZY_LOOP:
            if not gather_guard(code, code[pc + RX_LOOP_EXIT], guarded, guard, effort):
                return False
        elif opcode in (RX_TEXT_END, RX_LINE_END, RX_LAST_LINE_END):
            add_narrow(guard.narrow, c'\n')
            guard.end = True
            return True
        # To fail before a cut is not the same as to fail after it.
        elif opcode in (RX_ACCEPT, RX_FAIL, RX_CUT, RX_REWIND, RX_BACK, RX_REFERENCE, RX_IF_GROUP):
            return False
        pc = code[pc + 1] if opcode == RX_JUMP else pc + regex_instruction_words(opcode)
    return False

cdef void fill_guard(Machine* vm, int64_t* code, int64_t pc, int64_t guarded, void* guard) noexcept nogil:
    cdef int effort = GUARD_EFFORT
    memset(guard, 0, sizeof(RegexGuard))
    if not gather_guard(code, pc, guarded, <RegexGuard*>guard, &effort):
        memset(guard, 0xFF, sizeof(RegexGuard))
    charge(vm, 2 * (GUARD_EFFORT - effort))

cdef void add_guards(Machine* vm, RegexSpace* space, int64_t entry) noexcept nogil:
    """Goes from the last instruction to the first, so that a long choice uses the guards of its later alternatives."""
    cdef int64_t* code = space.code.data
    cdef int64_t pc = entry
    space.stack.count = 0
    while pc < space.code.count:
        if RX_GREEDY_RUN <= code[pc] <= RX_FORK:
            push(vm, &space.stack, pc)
        pc += regex_instruction_words(code[pc])
    while space.stack.count:
        pc = pop(&space.stack)
        if code[pc] == RX_FORK:
            fill_guard(vm, code, pc + RX_FORK_WORDS, pc, code + pc + RX_NEXT_GUARD)
            fill_guard(vm, code, code[pc + 1], pc, code + pc + RX_TARGET_GUARD)
            continue
        fill_guard(vm, code, pc + RX_RUN_WORDS, pc, code + pc + RX_RUN_GUARD)
        # If what follows a run cannot start with one of its characters, only its whole length can succeed.
        if code[pc + RX_LEAST] == code[pc + RX_MOST] or not guards_overlap(<RegexGuard*>(code + code[pc + 1]),
                                                                           <RegexGuard*>(code + pc + RX_RUN_GUARD)):
            code[pc] = RX_POSSESSIVE_RUN
