# Telling a program whether a goal has left a choice point, for call_det/2 and so for the timing of cleanups.
#
# Which clauses the engine rules out at a call depends on the shape of the index, and a restore or another fork's write can
# change that. So the answer comes from the clauses themselves, by a test that rules out all that any index could.

cdef bint may_match(Machine* vm, Value pattern, Value term, int* nodes) noexcept nogil:
    """Compares the keys of a head's argument and a call's, part by part, as far as a deep key looks."""
    cdef int64_t index
    term = deref(vm, term)
    cdef uint32_t own_key = key_of(vm, pattern), key = key_of(vm, term)
    charge(vm, 1)
    nodes[0] -= 1
    if key != own_key:
        return not key or not own_key
    for index in range(min(arity_of(pattern), arity_of(term))):
        if nodes[0] > 0 and not may_match(vm, arguments_of(pattern)[index], argument(vm, term, index), nodes):
            return False
    return True

cdef bint is_candidate(Machine* vm, Attempt* attempt, Value clause, Value* args) noexcept nogil:
    cdef Value head = head_of(clause), code = code_of_clause(clause) if attempt.purpose == RUN_CLAUSE else 0
    cdef int64_t index
    cdef int nodes
    for index in range(arity_of(head)):
        nodes = DEEP_KEY_NODES
        if not may_match(vm, arguments_of(head)[index], args[index], &nodes):
            return False
    return not (code and (has_false_guard(vm, code, args) or needs_ball(code)))

cdef inline bint needs_ball(Value code) noexcept nogil:
    """Says whether this is the code of a recovery, which fails unless a throw has led to it."""
    cdef Value* first = items(code) + CODE_START
    return opcode_at(first) == L_BUILTIN and builtins[field_a(first)].function == take_ball

cdef bint has_alternative(Machine* vm, Value choice) noexcept nogil:
    """Says whether a clause of the choice point may succeed. Its arguments must be bound just as they were at the call."""
    cdef Attempt attempt
    cdef Value clause
    load_attempt(slots(choice), &attempt)
    while attempt.cursor.upcoming:
        clause = clause_at(vm, attempt.cursor.clauses, take_row(vm, &attempt.cursor))
        if is_candidate(vm, &attempt, clause, slots(choice) + CHOICE_ARGUMENTS):
            return True
    return False

cdef bint report_determinism(Machine* vm, Value* args) noexcept nogil:
    """
    '$deterministic'(Choice, Last) drops the newest choice points while they have no alternative. Last is `true` if that
    leaves none newer than Choice.
    """
    cdef Value choice = vm.prover.choice, entry = vm.prover.trail, changes = NIL
    while choice != args[0] and choice != NIL and has_clauses(choice):
        changes = take_back(vm, entry, slots(choice)[CHOICE_TRAIL], changes)
        if has_alternative(vm, choice):
            break
        choice, entry = slots(choice)[CHOICE_EARLIER], slots(choice)[CHOICE_TRAIL]
    redo(vm, changes)
    cut_to(vm, choice)
    return unify(vm, args[1], atoms.true if choice == args[0] else atoms.false)


cdef void install_determinism(Machine* vm) noexcept nogil:
    builtin(vm, "$deterministic", 2, report_determinism, SEES_CHOICES)
