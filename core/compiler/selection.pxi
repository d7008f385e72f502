# The last step in assembling a procedure: giving each instruction the most particular handler that fits it.
# Only opcodes change, so every index, jump and register stays as it was emitted.

cdef inline int with_its_sense(Instruction* instruction) noexcept nogil:
    """Returns the instruction's opcode, or the inverse for a test that has one and jumps when it is true."""
    cdef int inverse = opcodes[instruction.op].inverse
    return inverse if inverse and instruction.flags & JUMP_WHEN_TRUE else instruction.op

cdef inline bint can_fuse(Instruction* first, Opcode* fused, Instruction* end) noexcept nogil:
    """Says whether the rest of a superinstruction fits, given that its second instruction does."""
    cdef Instruction* last = first + (2 if fused.third else 1)
    if last >= end or fused.third and last.op != fused.third:
        return False
    # A test must jump just past the others, and a return or a shortcut must take what was just computed.
    if is_inlined(first.op) and inlined_at(first).shape == TESTS:
        return first + first.c == last + 1 and (not fused.third or last.a == last[-1].a)
    return not (last.op == OP_RETURN or OP_REPEAT <= last.op <= OP_REPEAT_UNTIL) or last.a == last[-1].a

cdef inline int best_opcode(Instruction* instruction, Instruction* end) noexcept nogil:
    cdef int plain = with_its_sense(instruction), fused = opcodes[plain].next_fused
    cdef int second = opcodes[with_its_sense(instruction + 1)].handled_as if fused and instruction + 1 < end else 0
    while fused and not (opcodes[fused].second == second and can_fuse(instruction, opcodes + fused, end)):
        fused = opcodes[fused].next_fused
    return fused or plain

cdef void select_opcodes(Instruction* instruction, Instruction* end) noexcept nogil:
    cdef int count
    while instruction < end:
        if instruction.op in (OP_CALL, OP_CALL_GLOBAL, OP_TAIL_CALL, OP_TAIL_CALL_GLOBAL, OP_YIELD):
            instruction += CALL_WORDS
        elif instruction.op == OP_CLOSURE:
            count = instruction[1].a
            instruction.op = OP_CLOSURE + (count if count <= 3 else 0)
            instruction += 2 + count
        else:
            instruction.op = best_opcode(instruction, end)
            instruction += 1
