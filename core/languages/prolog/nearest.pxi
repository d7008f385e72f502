# Ranked retrieval: which facts may be the nearest to a similar value. `nearest/3`, in the library, scores and sorts them.

cdef enum:
    ROWS_FOR_A_SCORE = 128      # the index scans so many in the time that it takes to score one fact

cdef double NO_FLOOR = -2.0     # below every score


cdef bint push_eligible_rows(Machine* vm, Cursor* cursor, Value* args, int64_t column) noexcept nogil:
    """
    Pushes each of the cursor's rows that has a similar value in the column, and keys that agree with the arguments.
    Returns false if it meets a clause that could give any value there.
    """
    cdef uint32_t keys[MAX_COLUMNS + 1]
    cdef int64_t bound[MAX_COLUMNS]
    cdef int64_t other, row, at, count = 0
    cdef uint32_t key
    for other in range(1, cursor.stride >> 1):
        keys[other] = key_in_column(vm, cursor.relation, other, args, True)
        if keys[other]:
            bound[count], count = other, count + 1
    while cursor.upcoming:
        row, at = next_row(vm, cursor), 0
        while at < count and index_cell(vm, cursor.index, row * cursor.stride + 2 * bound[at]) in (0, keys[bound[at]]):
            at += 1
        key = index_cell(vm, cursor.index, row * cursor.stride + 2 * column)
        charge(vm, 1)
        if at == count and key == 0:
            return False
        if at == count and key == SIMILAR_KEY:
            push(vm, &vm.work, row)
    return True

cdef Value keep_likely_rows(Machine* vm, Value* args, int end) except -1:
    """
    Given a query, an index, a count and where the eligible rows start on `vm.work`, leaves there only the rows that may
    be among so many nearest. Returns a score that the others are below.
    """
    cdef int64_t index, base = integer_of(args[3])
    cdef bytearray eligible = bytearray(end)
    cdef char* marks = eligible
    for index in range(base, vm.work.count):
        marks[vm.work.data[index]] = True
    vm.work.count = base
    try:
        rows, floor = (<object>host_of(args[0]))._nearest(<object>host_of(args[1]), integer_of(args[2]), eligible)
        for row in rows:
            push(vm, &vm.work, row)
    except Exception as error:
        return host_failure(vm, error, "searching for a Python object")
    return make_float(vm, floor)

cdef Value take_facts(Machine* vm, Cursor* cursor, int64_t base) noexcept nogil:
    """Takes rows from `vm.work`, and returns their facts in clause order, or FALSE unless all are ground facts."""
    cdef int64_t index, found = vm.work.count
    cdef Value facts = NIL
    charge(vm, 16 * (found - base))
    for index in range(base, found):
        push(vm, &vm.work, number_at(vm, cursor.clauses, vm.work.data[index]))
        push(vm, &vm.work, clause_at(vm, cursor.clauses, vm.work.data[index]))
    if found > base:
        qsort(vm.work.data + found, found - base, 2 * sizeof(Value), by_number)
    while vm.work.count > found and facts != FALSE:
        facts = FALSE if has_kind(vm.work.data[vm.work.count - 1], CLAUSE) else cons(vm, pop(&vm.work), facts)
        vm.work.count -= 1
    vm.work.count = base
    return facts

cdef bint find_nearest_facts(Machine* vm, Value* args) noexcept nogil:
    """
    '$nearest_facts'(Count, Goal, Position, Query, Facts, Floor) gives Facts, which may match Goal, and of which at least
    Count score Floor or more at that position. Every other fact that matches scores less. It fails if the index cannot
    tell, as when a rule might give a solution.
    """
    cdef Value goal = need_callable(vm, args[1]), floor = make_float(vm, NO_FLOOR), facts
    cdef Value relation = relation_in(vm, program_relations(vm), symbol_of_term(goal), arity_of(goal))
    cdef Value indexes = FALSE if relation == FALSE else load(vm, slots(relation), RELATION_SPECIAL)
    cdef int64_t column = need_offset(vm, args[2], UNLIMITED), count = need_offset(vm, args[0], UNLIMITED)
    cdef int64_t base = vm.work.count
    cdef Value given[MAX_COLUMNS]
    cdef Value question[4]
    cdef Cursor cursor
    if not (has_kind(indexes, VECTOR) and count and 1 <= column <= length_of(indexes) and is_similar_value(args[3])):
        return False
    # A copy, since looking for keys writes to the arguments.
    memcpy(given, arguments_of(up_to_date(vm, goal)), plain_columns(relation) * sizeof(Value))
    start_cursor(vm, &cursor, relation, given)
    if not push_eligible_rows(vm, &cursor, given, column):
        vm.work.count = base
        return False
    if vm.work.count - base > max(count, cursor.end // ROWS_FOR_A_SCORE):
        question[0], question[1], question[2], question[3] = args[3], item_at(vm, indexes, column - 1), args[0], fixnum(base)
        charge(vm, row_cost(args[3]) * cursor.end)
        floor = ask_host(vm, keep_likely_rows, question, cursor.end)
    facts = take_facts(vm, &cursor, base)
    return facts != FALSE and unify(vm, args[4], facts) and unify(vm, args[5], floor)


cdef Value score_in_host(Machine* vm, Value* pair, int _) except -1:
    try:
        return make_float(vm, (<object>host_of(pair[0])).similarity(<object>host_of(pair[1])))
    except Exception as error:
        return host_failure(vm, error, "comparing two Python objects")

cdef bint score_similarity(Machine* vm, Value* args) noexcept nogil:
    """'$similarity'(Left, Right, Score) fails unless both are similar values."""
    if not (is_similar_value(args[0]) and is_similar_value(args[1])):
        return False
    charge(vm, 8 * row_cost(args[0]))
    return unify(vm, args[2], ask_host(vm, score_in_host, args, 0))

cdef bint test_similar_value(Machine* _, Value* args) noexcept nogil:
    return is_similar_value(args[0])


cdef void install_nearest(Machine* vm) noexcept nogil:
    builtin(vm, "$nearest_facts", 6, find_nearest_facts, 0)
    builtin(vm, "$similarity", 3, score_similarity, 0)
    builtin(vm, "$is_embedding", 1, test_similar_value, PURE_TEST)
