# Choosing the clauses that a call may match, from the machine's caches.
#
# A relation's entry names its best column, and a *selection* says which rows may match one key in one column. A relation
# of few rows has a bit for each, so selections for several columns combine. For a larger one that does not change, a
# selection only says that no row matches, or that one clause does. Any other call needs a cursor.

cdef enum:
    UNSELECTED = 1              # as a mask of rows, of which the first is never a clause
    MOST_SELECTED_ROWS = SELECTION_CACHE // 4


cdef inline bint has_mask(Value* state) noexcept nogil:
    """Says whether the relation has a bit for each row. If so, those rows can be read without the overlay, for good."""
    return state[RELATION_MASK] != 0 and not has_flag(state[RELATION_INDEX], OVERLAID)

cdef inline Value masked_clause(Value clauses, uint32_t rows) noexcept nogil:
    """Returns the clause in the first of the rows."""
    return items(clauses)[2 * <int64_t>lowest_bit(rows)]

cdef inline bint are_several(uint32_t rows) noexcept nogil:
    return rows & (rows - 1) != 0

cdef inline Value code_of_clause(Value clause) noexcept nogil:
    return slots(clause)[CLAUSE_CODE] if has_kind(clause, CLAUSE) else 0

cdef inline Value only_code(Value clauses, uint32_t rows) noexcept nogil:
    return code_of_clause(masked_clause(clauses, rows)) if rows and not are_several(rows) else 0

cdef inline uint32_t masked_key(Value* state, uint32_t rows, uint64_t column) noexcept nogil:
    """Returns the key in the first of the rows."""
    return (<uint32_t*>items(state[RELATION_INDEX]))[lowest_bit(rows) * stride_of(state) + 2 * column]

cdef uint32_t rows_with_key(Value* state, uint64_t column, uint32_t key) noexcept nogil:
    cdef uint32_t rows = integer_of(state[RELATION_MASK]), rest = rows if key else 0
    while rest:
        if masked_key(state, rest, column) not in (key, 0):
            rows -= rest & -rest
        rest &= rest - 1
    return rows

cdef uint64_t telling_columns(Value* state, uint32_t rows) noexcept nogil:
    """Returns the columns after the best in which the rows do not all have the same key."""
    cdef uint64_t found = 0, columns = integer_of(state[RELATION_COLUMNS]) >> 4
    cdef uint32_t rest
    cdef int shift = 0
    while columns and are_several(rows):
        rest = rows
        while rest and masked_key(state, rest, columns & 15) == masked_key(state, rows, columns & 15):
            rest &= rest - 1
        if rest:
            found, shift = found | (columns & 15) << shift, shift + 4
        columns >>= 4
    return found


cdef inline void forget_selections(CachedRelation* cached) noexcept nogil:
    cached.code = cached.column = 0
    cached.rows = UNSELECTED

cdef void prepare_selections(Machine* vm, CachedRelation* cached) noexcept nogil:
    """Fills in the rest of an entry that has a relation and no selections."""
    cdef Value* state = relation_state(vm, cached.relation)
    cdef int64_t column = integer_of(state[RELATION_COLUMNS]) & 15
    cdef uint32_t rows
    vm.prover.last_version += MAX_COLUMNS + 1
    cached.version, cached.clauses = vm.prover.last_version, state[RELATION_CLAUSES]
    cached.arity, cached.pair_code, cached.pair_rows = integer_of(state[RELATION_ARITY]), 0, 0
    if has_mask(state):
        cached.rows, cached.column = integer_of(state[RELATION_MASK]), column
        cached.code = only_code(cached.clauses, cached.rows)
        if column and not cached.code:
            rows = rows_with_key(state, column, PAIR_KEY)
            cached.pair_code, cached.pair_rows = only_code(cached.clauses, rows), 0 if telling_columns(state, rows) else rows
    elif (state[RELATION_SPECIAL] == FALSE and not state[RELATION_FLAGS] & fixnum(DYNAMIC)
          and integer_of(state[RELATION_END]) <= MOST_SELECTED_ROWS and column <= plain_columns(cached.relation)):
        cached.column = column

cdef void fill_selection(Machine* vm, Selection* selection, CachedRelation* cached, uint64_t column, uint32_t key,
                         Value* args) noexcept nogil:
    cdef Value* state = relation_state(vm, cached.relation)
    cdef Cursor cursor
    cdef uint32_t row
    selection[0] = Selection(cached.version + column, key, UNSELECTED, 0, 0)
    vm.fuel -= 2
    if cached.rows != UNSELECTED:
        selection.rows = rows_with_key(state, column, key)
        selection.code = only_code(cached.clauses, selection.rows)
        selection.columns = telling_columns(state, selection.rows) if column == cached.column else 0
    elif key:
        start_cursor(vm, &cursor, cached.relation, args)
        row = next_row(vm, &cursor)
        if not row:
            selection.rows = 0
        elif not cursor.upcoming:
            selection.code = code_of_clause(clause_at(vm, cursor.clauses, row))

cdef inline Selection* selection_for(Machine* vm, CachedRelation* cached, uint64_t column, uint32_t key,
                                     Value* args) noexcept nogil:
    cdef int64_t version = cached.version + column
    cdef Selection* selection = vm.prover.selections + ((key >> 1) + 5 * version & (SELECTION_CACHE - 1))
    if unlikely(selection.version != version or selection.key != key):
        fill_selection(vm, selection, cached, column, key, args)
    return selection

cdef inline uint32_t narrowed_rows(Machine* vm, CachedRelation* cached, Selection* selection, Value* args) noexcept nogil:
    """Selects by the other columns too. Most often their arguments are for results, and say nothing."""
    cdef uint64_t columns = selection.columns
    while columns:
        if not is_free_var(args[(columns & 15) - 1], OVERLAID):
            return rows_by_columns(vm, cached, selection.rows, columns, args)
        columns >>= 4
    return selection.rows

cdef uint32_t rows_by_columns(Machine* vm, CachedRelation* cached, uint32_t rows, uint64_t columns,
                              Value* args) noexcept nogil:
    """Selects by one column after another while more than one row is left."""
    cdef uint32_t key
    while columns and are_several(rows):
        key = key_of(vm, deref(vm, args[(columns & 15) - 1]))
        if key:
            rows &= selection_for(vm, cached, columns & 15, key, NULL).rows
        columns >>= 4
    return rows

cdef uint32_t rows_after_change(Machine* vm, CachedRelation* cached, Value* args) noexcept nogil:
    """Selects from a relation that has a mask, and whose entry has forgotten its selections."""
    prepare_selections(vm, cached)
    return rows_by_columns(vm, cached, cached.rows, relation_count(vm, cached.relation, RELATION_COLUMNS), args)
