# Python values that unify by similarity, such as embedded text, and how a call finds the clauses that have one.
#
# A hash cannot index them, so a relation hands each to a similarity index: a persistent Python value that forks share.

cdef Value extend_similarity_index(Machine* vm, Value* args, int row) except -1:
    try:
        return hold_object(vm, (<object>host_of(args[0]))._indexed(<object>host_of(args[1]) if args[1] else None, row))
    except Exception as error:
        return host_failure(vm, error, "indexing a Python object")

cdef void index_similar_value(Machine* vm, Value relation, int64_t column, Value item, int64_t row) noexcept nogil:
    cdef Value indexes = load(vm, slots(relation), RELATION_SPECIAL)
    cdef Value args[2]
    if indexes == FALSE:
        indexes = make_long(vm, VECTOR, plain_columns(relation))
        memset(items(indexes), 0, length_of(indexes) * sizeof(Value))
        store(vm, slots(relation), RELATION_SPECIAL, indexes)
    args[0], args[1] = item, item_at(vm, indexes, column - 1)
    store(vm, slots(indexes), ITEMS + column - 1, ask_host(vm, extend_similarity_index, args, row))

cdef Value search_similarity_index(Machine* vm, Value* args, int end) except -1:
    """Leaves the rows on `vm.work`."""
    try:
        for row in (<object>host_of(args[0]))._search(<object>host_of(args[1])):
            if 0 < row < end:
                push(vm, &vm.work, row)
    except Exception as error:
        return host_failure(vm, error, "searching for a Python object")
    return UNSPECIFIED

cdef void select_rows(Machine* vm, Cursor* cursor, int64_t base) noexcept nogil:
    """Takes numbers and clauses from `vm.work`, and points the cursor at arrays that hold only those."""
    cdef Value relation = cursor.relation
    cdef int64_t index, arity = integer_of(slots(relation)[RELATION_ARITY])
    cdef Value selection = make_relation(vm, slots(relation)[RELATION_NAME], arity, (vm.work.count - base) // 2)
    for index in range(base, vm.work.count, 2):
        add_row(vm, selection, vm.work.data[index + 1], vm.work.data[index], LAST_PLACE)
    vm.work.count = base
    list_clauses(vm, cursor, selection)
    cursor.relation = relation

cdef void narrow_by_similarity(Machine* vm, Cursor* cursor, Value* args) noexcept nogil:
    """Restricts a cursor that has just been started to the rows that the relation's similarity index gives."""
    cdef Value indexes = load(vm, slots(cursor.relation), RELATION_SPECIAL)
    cdef int64_t index, row, found, column = 0, base = vm.work.count
    cdef Value wanted[2]
    wanted[0] = wanted[1] = 0
    while not (is_similar_value(wanted[0]) and wanted[1]):
        if column == length_of(indexes):
            return
        wanted[0], wanted[1], column = deref(vm, args[column]), item_at(vm, indexes, column), column + 1
    charge(vm, row_cost(wanted[0]) * cursor.end)
    ask_host(vm, search_similarity_index, wanted, cursor.end)
    row = index_cell(vm, cursor.index, bucket_cell(cursor.clauses, cursor.stride, column, 0))
    while row:
        push(vm, &vm.work, row)
        row = index_cell(vm, cursor.index, row * cursor.stride + 2 * column + 1)
    found = vm.work.count
    for index in range(base, found):
        row = vm.work.data[index]
        if not index_cell(vm, cursor.index, row * cursor.stride + ERASED_AT):
            push(vm, &vm.work, number_at(vm, cursor.clauses, row))
            push(vm, &vm.work, clause_at(vm, cursor.clauses, row))
    charge(vm, 16 * (found - base))
    if vm.work.count > found:
        qsort(vm.work.data + found, (vm.work.count - found) // 2, 2 * sizeof(Value), by_number)
    select_rows(vm, cursor, found)
    vm.work.count = base
