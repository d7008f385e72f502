# From a regular expression's tree to its program.

cdef int64_t emit_regex(RegexReader* reader, int64_t opcode, int64_t first=0, int64_t second=0,
                        int64_t third=0) noexcept nogil:
    """Adds an instruction with as many of the operands as it has, and returns where it is."""
    cdef int words = regex_instruction_words(opcode)
    cdef int64_t pc = reserve_words(reader.vm, &reader.space.code, words)
    cdef int64_t start[4]
    start[0], start[1], start[2], start[3] = opcode, first, second, third
    copy_words(reader.space.code.data + pc, start, min(words, 4))
    return pc

cdef inline void aim_regex_here(RegexReader* reader, int64_t operand) noexcept nogil:
    """Makes the next instruction the target that is held at `operand`."""
    reader.space.code.data[operand] = reader.space.code.count

cdef inline int64_t two_regex_registers(RegexReader* reader) noexcept nogil:
    reader.registers += 2
    return reader.registers - 2

cdef int64_t emit_fence(RegexReader* reader) noexcept nogil:
    cdef int64_t register = two_regex_registers(reader)
    emit_regex(reader, RX_FENCE, register)
    return register

cdef int64_t emit_optional(RegexReader* reader, bint lazy) noexcept nogil:
    """Begins something that may be skipped. Returns the operand that must be aimed at its end."""
    cdef int64_t jump, fork = emit_regex(reader, RX_FORK)
    if not lazy:
        return fork + 1
    jump = emit_regex(reader, RX_JUMP)
    aim_regex_here(reader, fork + 1)
    return jump + 1

cdef void emit_round(RegexReader* reader, RegexNode* repeat) noexcept nogil:
    # As in Python, a possessive repeat does not go back into a round even to make up its least count.
    cdef int64_t fence = emit_fence(reader) if repeat.third == RX_POSSESSIVE_RUN else 0
    emit_regex_node(reader, repeat.child)
    if fence:
        emit_regex(reader, RX_CUT, fence)

cdef void emit_regex_loop(RegexReader* reader, RegexNode* repeat) noexcept nogil:
    cdef int64_t way_out, register, least = repeat.first, most = repeat.second, head = reader.space.code.count
    cdef bint lazy = repeat.third == RX_LAZY_RUN
    if least == 0 and most == 1:
        way_out = emit_optional(reader, lazy)
        emit_round(reader, repeat)
    elif least <= 1 and most == UNLIMITED and regex_node(reader, repeat.child).shortest:
        way_out = emit_optional(reader, lazy) if least == 0 else 0
        emit_round(reader, repeat)
        way_out = way_out or emit_optional(reader, lazy)
        emit_regex(reader, RX_JUMP, head)
    else:
        register = two_regex_registers(reader)
        emit_regex(reader, RX_RESET, register)
        head = emit_regex(reader, RX_LAZY_LOOP if lazy else RX_GREEDY_LOOP, register, least, most)
        emit_round(reader, repeat)
        emit_regex(reader, RX_JUMP, head)
        way_out = head + RX_LOOP_EXIT
    aim_regex_here(reader, way_out)

cdef void emit_regex_repeat(RegexReader* reader, RegexNode* repeat) noexcept nogil:
    cdef RegexNode* item = regex_node(reader, repeat.child)
    if item.kind == RN_SINGLE:
        emit_regex(reader, repeat.third, item.second, repeat.first, repeat.second)
        return
    cdef int64_t fence = emit_fence(reader) if repeat.third == RX_POSSESSIVE_RUN else 0
    emit_regex_loop(reader, repeat)
    if fence:
        emit_regex(reader, RX_CUT, fence)

cdef void emit_regex_choice(RegexReader* reader, int64_t branch) noexcept nogil:
    cdef int64_t fork, earlier, jumps = 0   # each waits for its target, and holds the one before it meanwhile
    while regex_node(reader, branch).sibling:
        fork = emit_regex(reader, RX_FORK)
        emit_regex_node(reader, branch)
        jumps, branch = emit_regex(reader, RX_JUMP, jumps) + 1, regex_node(reader, branch).sibling
        aim_regex_here(reader, fork + 1)
    emit_regex_node(reader, branch)
    while jumps:
        earlier = reader.space.code.data[jumps]
        aim_regex_here(reader, jumps)
        jumps = earlier

cdef void emit_lookaround(RegexReader* reader, int64_t child, bint behind, bint negated) noexcept nogil:
    cdef RegexNode* body = regex_node(reader, child)
    cdef int64_t fence = emit_fence(reader), way_out = emit_optional(reader, False) if negated else 0
    if behind:
        if body.shortest > MOST_REPEATS + 1LL:
            refuse_regex(reader, "looks too much behind", -1)
        if body.shortest != body.longest:
            refuse_regex(reader, "look-behind requires fixed-width pattern", -1)
        emit_regex(reader, RX_BACK, body.shortest)
    emit_regex_node(reader, child)
    emit_regex(reader, RX_CUT, fence)
    emit_regex(reader, RX_FAIL if negated else RX_REWIND, fence)
    if negated:
        aim_regex_here(reader, way_out)

cdef void emit_regex_node(RegexReader* reader, int64_t index) noexcept nogil:
    cdef RegexNode* node = regex_node(reader, index)
    cdef int64_t test, jump, fence, child = node.child
    if node.kind == RN_SINGLE or node.kind == RN_ANCHOR:
        emit_regex(reader, node.first, node.second)
    elif node.kind == RN_SEQUENCE:
        while child:
            emit_regex_node(reader, child)
            child = regex_node(reader, child).sibling
    elif node.kind == RN_CHOICE:
        emit_regex_choice(reader, child)
    elif node.kind == RN_REPEAT:
        emit_regex_repeat(reader, node)
    elif node.kind == RN_GROUP:
        emit_regex(reader, RX_OPEN, node.first)
        emit_regex_node(reader, child)
        emit_regex(reader, RX_CLOSE, node.first)
    elif node.kind == RN_ATOMIC:
        fence = emit_fence(reader)
        emit_regex_node(reader, child)
        emit_regex(reader, RX_CUT, fence)
    elif node.kind == RN_LOOKAROUND:
        emit_lookaround(reader, child, node.first, node.second)
    elif node.kind == RN_REFERENCE:
        emit_regex(reader, RX_REFERENCE, node.first, node.second)
    else:
        test = emit_regex(reader, RX_IF_GROUP, node.first)
        emit_regex_node(reader, child)
        jump = emit_regex(reader, RX_JUMP)
        aim_regex_here(reader, test + 2)
        emit_regex_node(reader, regex_node(reader, child).sibling)
        aim_regex_here(reader, jump + 1)


cdef Regex* compile_regex(Machine* vm, RegexSpace* space, TextSpan source, int flags, RegexProblem* problem) noexcept nogil:
    """Returns a program for the caller to free, or else NULL, with the problem."""
    cdef RegexReader reader = start_regex_reader(vm, space, source, flags, problem)
    cdef int64_t tree = parse_regex(&reader)
    cdef Regex made
    if problem.fault == REGEX_SOUND:
        made.entry, reader.registers = space.code.count, 2 * groups_read(&reader) + 1
        emit_regex_node(&reader, tree)
        emit_regex(&reader, RX_ACCEPT)
    if problem.fault != REGEX_SOUND:
        return NULL
    add_guards(vm, space, made.entry)
    fill_guard(vm, space.code.data, made.entry, 0, &made.first)
    made.lead = made.entry
    while space.code.data[made.lead] == RX_OPEN:
        made.lead += 2
    made.source, made.given_flags, made.flags, made.group_count = source, flags, reader.flags, groups_read(&reader)
    made.registers, made.shortest = reader.registers, regex_node(&reader, tree).shortest
    made.has_references = reader.has_references
    made.words = (sizeof(Regex) + span_bytes(&source) + 7 >> 3) + space.code.count + space.groups.count
    charge(vm, 50 + (made.words >> 2))
    # Nothing after this can throw, so the block cannot be lost.
    cdef Regex* regex = <Regex*>resize(vm, NULL, made.words * sizeof(Value))
    made.code = <int64_t*>memcpy(regex + 1, space.code.data, space.code.count * sizeof(Value))
    made.groups = <RegexGroup*>memcpy(made.code + space.code.count, space.groups.data, space.groups.count * sizeof(Value))
    made.source.data = <uint8_t*>memcpy(made.groups + made.group_count, source.data, span_bytes(&source))
    made.source.source = NONE   # which may move
    regex[0] = made
    return regex
