# What the engine's instructions do with their operands. Each takes the address of an operand, or of the instruction.

cdef inline Value operand(Machine* vm, Value* r, Value* word) noexcept nogil:
    cdef Value made
    if likely(is_register_operand(word[0])):
        return r[field_a(word)]
    if is_fresh_operand(word[0]):
        made = new_var(vm)
        r[field_a(word)] = made
        return made
    return instance_of(vm, word[0])

cdef inline Value value_operand(Machine* vm, Value* r, Value* word) noexcept nogil:
    return deref(vm, operand(vm, r, word))

cdef inline Value plain_operand(Value* r, Value* word) noexcept nogil:
    """Returns what a register holds, or else the word itself, which is enough to tell a fixnum."""
    return r[field_a(word)] if likely(is_register_operand(word[0])) else word[0]

cdef inline void gather_four(Value* target, Value* r, Value* word) noexcept nogil:
    target[0] = (<Value*>(<char*>r + quarter(word, 0)))[0]
    target[1] = (<Value*>(<char*>r + quarter(word, 1)))[0]
    target[2] = (<Value*>(<char*>r + quarter(word, 2)))[0]
    target[3] = (<Value*>(<char*>r + quarter(word, 3)))[0]

cdef inline Value* gather_arguments(Value* target, Value* r, Value* pc) noexcept nogil:
    """Copies a call's arguments, and up to four words more. Returns the end of the instruction."""
    cdef int64_t count = field_a(pc)
    gather_four(target, r, pc + 2)
    pc += 3
    while unlikely(count > 4):
        gather_four(target + 4, r, pc)
        target, pc, count = target + 4, pc + 1, count - 4
    return pc

cdef inline bint match_operand(Machine* vm, Value* r, Value* word, Value term) noexcept nogil:
    if likely(is_fresh_operand(word[0])):
        r[field_a(word)] = term
        return True
    cdef Value own = r[field_a(word)] if is_register_operand(word[0]) else instance_of(vm, word[0])
    return own == term or unify(vm, term, own)

cdef inline bint match_simple(Machine* vm, Value term, Value constant) noexcept nogil:
    """Unifies a term with an atom or a fixnum."""
    term = deref(vm, term)
    if not is_var(term):
        return term == constant
    bind_var(vm, term, constant)
    return True

cdef inline Value make_pair_from(Machine* vm, Value* r, Value* pc) noexcept nogil:
    cdef Value* cell = new_object(vm, PAIR, CDR)
    cell[CAR] = operand(vm, r, pc + 1)
    cell[CDR] = operand(vm, r, pc + 2)
    return pair_at(cell)

cdef inline Value make_structure_from(Machine* vm, Value* r, Value* pc) noexcept nogil:
    cdef int64_t slot = FUNCTOR
    cdef Value* cell = new_object(vm, STRUCTURE, FUNCTOR + field_b(pc))
    cell[FUNCTOR] = pc[FUNCTOR]
    while True:
        slot += 1
        cell[slot] = operand(vm, r, pc + slot)
        if slot > field_b(pc):
            return object_at(cell)

cdef void bind_to_shape(Machine* vm, Value var, Value* r, Value* pc) noexcept nogil:
    """Binds any variable to the term that the instruction would match."""
    bind_var(vm, var, make_structure_from(vm, r, pc) if opcode_at(pc) == L_MATCH_STRUCTURE else make_pair_from(vm, r, pc))


cdef inline Value follow_once(Value term) noexcept nogil:
    """Returns what the term holds if it is a variable made in this turn, which may be its stamp, and otherwise the term."""
    return slots(term)[CONTENT] if is_plain(term, LOGIC_VAR, COMMITTED) else term

cdef inline bint read_fixnums(Value* r, Value* pc, Value* left, Value* right) noexcept nogil:
    """Reads the instruction's two operands, and says whether both are fixnums. If not, they must be read again."""
    left[0], right[0] = plain_operand(r, pc + 1), plain_operand(r, pc + 2)
    if likely(are_fixnums(left[0], right[0])):
        return True
    left[0], right[0] = follow_once(left[0]), follow_once(right[0])
    return likely(are_fixnums(left[0], right[0]))

cdef inline Value compute_term(Machine* vm, Operation operation, Value* r, Value* pc) noexcept nogil:
    cdef Value result, left, right
    if read_fixnums(r, pc, &left, &right) and likely(compute_fixnums(operation, left, right, &result)):
        return result
    return calculate_operands(vm, r, pc)

cdef Value calculate_operands(Machine* vm, Value* r, Value* pc) noexcept nogil:
    cdef Value left = value_operand(vm, r, pc + 1)
    return calculate(vm, field_b(pc), left, value_operand(vm, r, pc + 2))

cdef inline bint accepts_operands(Machine* vm, Value* r, Value* pc) noexcept nogil:
    cdef Value left, right
    if read_fixnums(r, pc, &left, &right):
        return field_a(pc) >> (<int>(left >= right) + <int>(left > right)) & LESS     # with no branch to mispredict
    return compare_operands(vm, r, pc) & field_a(pc) != 0

cdef int compare_operands(Machine* vm, Value* r, Value* pc) noexcept nogil:
    cdef Value left = value_operand(vm, r, pc + 1)
    return compare_values(vm, left, value_operand(vm, r, pc + 2))
