# The end of a round of a loop.
#
# OP_LOOP jumps back to the head. Where that is a comparison, a shortcut goes before it, which makes the same comparison
# of register `a` with `b`, and jumps by `c` to what follows the head. Whenever it cannot tell, or the machine must poll,
# it leaves all to OP_LOOP. Its flags are:
#
#   OP_REPEAT           the orders that go round again
#   OP_REPEAT_UNTIL     the bits that the register must lack, to be compared with an immediate
#
# OP_REPEAT_ABOVE and OP_REPEAT_BELOW go round while the register is above or below an immediate.

cdef inline bint is_identity_test(int opcode) noexcept nogil:
    return opcodes[opcode].handled_as == OP_EQ_IMMEDIATE

cdef void emit_shortcut(Function* function, int64_t address) noexcept nogil:
    cdef Instruction head = instruction_numbered(function, address)[0]
    cdef int orders = SAME if is_identity_test(head.op) else opcodes[head.op].orders, bound
    cdef bint jumps_when_true = head.flags & JUMP_WHEN_TRUE
    # A guess at which way the loop goes on: by the jump, if that leads past a return or to the other branch of an `if`.
    cdef bint by_jump = head.c != 0 and (instruction_numbered(function, address + head.c - 1).op == OP_RETURN
                                         or jumps_when_true == (head.flags & NEGATED != 0))
    cdef int64_t distance = address + (head.c if by_jump else 1) - here(function)
    if by_jump != jumps_when_true:
        orders ^= LESS | SAME | MORE
    if inlined_at(&head).operands == 2 and opcodes[head.op].operands == IN_REGISTERS:
        emit(function, OP_REPEAT, head.a, head.b, distance).flags = orders
    elif orders == LESS | MORE:
        emit(function, OP_REPEAT_UNTIL, head.a, head.b, distance).flags = 0 if is_identity_test(head.op) else FIXNUM_TAG_BITS
    elif orders != SAME:
        bound = head.b + (0 if not orders & SAME else 1 if orders & LESS else -1)
        if bound == <int16_t>bound:
            emit(function, OP_REPEAT_BELOW if orders & LESS else OP_REPEAT_ABOVE, head.a, bound, distance)

cdef void emit_loop(Function* function, int64_t address) noexcept nogil:
    cdef int64_t length = here(function) - address
    if 0 < length < MAX_REGISTERS and opcodes[instruction_numbered(function, address).op].is_comparison:
        emit_shortcut(function, address)
    emit_wide(function, OP_LOOP, 1 + min(length >> 2, MAX_REGISTERS), here(function) - address)
