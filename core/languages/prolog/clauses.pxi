# The clauses of one predicate, here called a relation, and the indexes on its arguments.
#
# A clause is a CLAUSE, or only its head if it is a ground fact. Each has a row, and rows are chained: all of them in
# order, and, once there are many, those whose argument falls in one bucket, for each argument. Indexes are kept up at
# every change, so a call writes nothing and forks share them; a fork's changes go to the overlay, a page at a time.
# Only within one run of a proof may the newest rows of one relation wait to go into their buckets, until those are read:
# a batch of them need not wait for memory one by one.
#
# Each argument has a column of plain keys. One that mostly holds ground compound terms gets a column of deep keys too.
#
# Rows are only added and marked as erased, until the relation moves to new arrays. So a cursor, which holds the
# arrays and their counts, goes on seeing the clauses that there were at its call: the logical update view.

cdef enum:
    RELATION_NAME = 1
    RELATION_ARITY = 2
    RELATION_FLAGS = 3
    RELATION_SPECIAL = 4        # FALSE, the number of a built-in predicate, or a similarity index for each column
    RELATION_CLAUSES = 5        # a vector: for each row its clause, and a number that gives its place in the order
    RELATION_INDEX = 6          # a bytevector of 32-bit cells: the rows, and then each column's buckets
    RELATION_COLUMNS = 7        # those worth looking at, best first, from 1, four bits each
    RELATION_END = 8            # the first free row
    RELATION_ERASED = 9
    RELATION_SORTED = 10        # the rows before this one are in order
    RELATION_WASTE = 11         # steps over erased rows
    RELATION_MASK = 12          # while there are few rows and they are in order, a bit for each live one; or 0
    RELATION_DEEP = 13          # the argument of each deep column, from 1, four bits each
    RELATION_STRIDE = 14        # the cells in a row
    RELATION_EXTENT = 15        # the largest magnitude of a number

cdef enum:
    CLAUSE_HEAD = 1
    CLAUSE_BODY = 2
    CLAUSE_FLAGS = 3
    CLAUSE_CODE = 4

cdef enum:
    # The cells of a row. Row 0 holds the ends of the chain of all rows, and the number 0 ends a chain.
    ERASED_AT = 0
    NEXT_ROW = 1
    # Each column then has a key, which is 0 if the argument may match anything, and the next row in its bucket.
    FIRST_ROW = 0
    LAST_ROW = 1
    MAX_COLUMNS = 15
    FEW_ROWS = 16               # up to which there are no buckets, and a call can mask the rows that match
    ROWS_AHEAD = 16             # whose buckets a batch asks the processor for
    MAX_CELLS = 1 << 30
    SAMPLED_ROWS = 16           # to choose deep columns

# Where a new row goes.
cdef enum:
    LAST_PLACE = 0
    FIRST_PLACE = 1
    LAST_PLACE_IN_BATCH = 2

cdef struct Cursor:
    Value relation
    Value clauses
    Value index
    uint32_t upcoming           # the next row that may match, or 0; or, if there is no link cell, a mask of them all
    uint32_t row                # where to look after that
    uint32_t other              # in the chain of rows with the key 0
    uint32_t end
    uint32_t erased
    uint32_t key                # 0 for any
    uint32_t key_cell
    uint32_t link_cell
    uint32_t stride
    uint32_t waste


cdef inline Value* relation_state(Machine* vm, Value relation) noexcept nogil:
    """Returns the relation's slots as this environment sees them, good until the next write to it."""
    if unlikely(has_flag(relation, OVERLAID)):
        return page_at(vm, slots(relation) + 1).data - 1
    return slots(relation)

cdef inline int64_t relation_count(Machine* vm, Value relation, int slot) noexcept nogil:
    return integer_of(load(vm, slots(relation), slot))

cdef inline int64_t clause_count(Machine* vm, Value relation) noexcept nogil:
    return relation_count(vm, relation, RELATION_END) - 1 - relation_count(vm, relation, RELATION_ERASED)

cdef inline int64_t plain_columns(Value relation) noexcept nogil:
    return min(integer_of(slots(relation)[RELATION_ARITY]), MAX_COLUMNS)

cdef inline int64_t stride_of(Value* state) noexcept nogil:
    return integer_of(state[RELATION_STRIDE])

cdef inline uint32_t key_in_column(Machine* vm, Value relation, int64_t column, Value* args, bint in_call) noexcept nogil:
    cdef int64_t deep = column - plain_columns(relation) - 1
    if unlikely(deep >= 0):
        return deep_key_of(vm, args[(relation_count(vm, relation, RELATION_DEEP) >> 4 * deep & 15) - 1], in_call)
    if in_call:
        args[column - 1] = deref(vm, args[column - 1])
    return key_of(vm, args[column - 1])

cdef inline int64_t capacity_of(Value clauses) noexcept nogil:
    return length_of(clauses) >> 1

cdef inline Value head_of(Value clause) noexcept nogil:
    return slots(clause)[CLAUSE_HEAD] if has_kind(clause, CLAUSE) else clause

cdef inline uint32_t index_cell(Machine* vm, Value index, int64_t at) noexcept nogil:
    if unlikely(has_flag(index, OVERLAID)):
        return overlaid_cell(vm, index, at)
    return (<uint32_t*>items(index))[at]

cdef uint32_t overlaid_cell(Machine* vm, Value index, int64_t at) noexcept nogil:
    cdef Value word = item_at(vm, index, at >> 1)
    return (<uint32_t*>&word)[at & 1]

cdef inline void set_index_cell(Machine* vm, Value index, int64_t at, uint32_t value) noexcept nogil:
    if unlikely(has_flag(index, COMMITTED)):
        store_bytes(vm, index, at * sizeof(uint32_t), &value, sizeof(uint32_t))
    else:
        (<uint32_t*>items(index))[at] = value

cdef inline int64_t bucket_cell(Value clauses, int64_t stride, int64_t column, uint32_t key) noexcept nogil:
    cdef uint32_t capacity = capacity_of(clauses)
    # An odd modulus keeps consecutive integers in neighbouring buckets, and spreads the multiples of a power of two.
    return capacity * (stride + 2 * (column - 1)) + 2 * (1 + (key >> 1) % (capacity - 1) if key else 0)


cdef inline void start_masked(Cursor* cursor, Value relation, Value clauses, uint32_t rows) noexcept nogil:
    cursor.relation, cursor.clauses, cursor.upcoming, cursor.link_cell, cursor.waste = relation, clauses, rows, 0, 0

cdef void start_cursor(Machine* vm, Cursor* cursor, Value relation, Value* args) noexcept nogil:
    """Points the cursor at the clauses that may match the arguments, or at every clause if `args` is NULL."""
    if args != NULL:
        settle(vm, relation)
    cdef Value* state = relation_state(vm, relation)
    cdef uint64_t columns = 0 if args == NULL else integer_of(state[RELATION_COLUMNS])
    cdef uint32_t column = 0, key = 0
    cursor.relation, cursor.clauses, cursor.index = relation, state[RELATION_CLAUSES], state[RELATION_INDEX]
    cursor.end, cursor.erased = integer_of(state[RELATION_END]), integer_of(state[RELATION_ERASED])
    while columns and not key:
        column, columns = columns & 15, columns >> 4
        key = key_in_column(vm, relation, column, args, True)
    cursor.key, cursor.key_cell, cursor.stride, cursor.waste = key, 2 * column, stride_of(state), 0
    if key and capacity_of(cursor.clauses) > FEW_ROWS:
        cursor.link_cell = cursor.key_cell + 1
        cursor.row = index_cell(vm, cursor.index, bucket_cell(cursor.clauses, cursor.stride, column, key))
        cursor.other = index_cell(vm, cursor.index, bucket_cell(cursor.clauses, cursor.stride, column, 0))
    else:
        cursor.link_cell, cursor.row, cursor.other = NEXT_ROW, index_cell(vm, cursor.index, FIRST_ROW), 0
    look_ahead(vm, cursor)

cdef inline Value number_at(Machine* vm, Value clauses, int64_t row) noexcept nogil:
    return item_at(vm, clauses, 2 * row + 1)

cdef inline Value clause_at(Machine* vm, Value clauses, int64_t row) noexcept nogil:
    return item_at(vm, clauses, 2 * row)

cdef void look_ahead(Machine* vm, Cursor* cursor) noexcept nogil:
    cdef uint32_t row = cursor.row, following, key
    while True:
        if unlikely(cursor.other) and (
            not row or number_at(vm, cursor.clauses, cursor.other) < number_at(vm, cursor.clauses, row)
        ):
            row, cursor.other = cursor.other, row
        if not row:
            cursor.upcoming = cursor.row = 0
            return
        following = index_cell(vm, cursor.index, row * cursor.stride + cursor.link_cell)
        following = following if following < cursor.end else 0
        key = index_cell(vm, cursor.index, row * cursor.stride + cursor.key_cell)
        if unlikely(cursor.erased) and index_cell(vm, cursor.index, row * cursor.stride + ERASED_AT) - 1U < cursor.erased:
            cursor.waste += 1
        elif key == cursor.key or not key or not cursor.key:
            cursor.upcoming, cursor.row = row, following
            return
        row = following
        vm.fuel -= 1

cdef inline uint32_t next_row(Machine* vm, Cursor* cursor) noexcept nogil:
    cdef uint32_t row = cursor.upcoming
    if not cursor.link_cell:
        cursor.upcoming = row & (row - 1)
        return lowest_bit(row) if row else 0
    look_ahead(vm, cursor)
    return row

cdef inline void list_clauses(Machine* vm, Cursor* cursor, Value relation) noexcept nogil:
    start_cursor(vm, cursor, relation, NULL)

cdef uint32_t take_row(Machine* vm, Cursor* cursor) noexcept nogil:
    """Returns the cursor's next row, or 0 at its end. It is `next_row` out of line, for where speed matters less."""
    charge(vm, 1)
    return next_row(vm, cursor)


cdef int64_t choose_deep_columns(Machine* vm, Cursor* cursor) noexcept nogil:
    cdef int64_t column, sample, ground, count = 0, deep = 0, plain = plain_columns(cursor.relation)
    cdef Value term
    for column in range(plain if cursor.end > 1 else 0):
        ground = 0
        for sample in range(SAMPLED_ROWS):
            term = head_of(clause_at(vm, cursor.clauses, 1 + sample * (cursor.end - 1) // SAMPLED_ROWS))
            term = arguments_of(term)[column]
            ground += arity_of(term) > 0 and deep_key_of(vm, term, False) != 0
        if 2 * ground > SAMPLED_ROWS and plain + count < MAX_COLUMNS:
            deep, count = deep | (column + 1) << 4 * count, count + 1
    return deep

cdef void give_arrays(Machine* vm, Value relation, int64_t rows, int64_t deep) noexcept nogil:
    """Empties the relation, giving it new arrays with room for at least so many rows."""
    cdef int64_t capacity = 2, columns = plain_columns(relation), cell_count
    cdef Value clauses, index
    while capacity <= rows:
        capacity *= 2
    while deep >> 4 * (columns - plain_columns(relation)):
        columns += 1
    cell_count = capacity * (2 + 2 * columns + (2 * columns if capacity > FEW_ROWS else 0))
    if cell_count > MAX_CELLS:
        pass_limit(vm, "a predicate has too many clauses")
    clauses, index = make_long(vm, VECTOR, 2 * capacity), make_long(vm, BYTEVECTOR, cell_count * sizeof(uint32_t))
    memset(items(clauses), 0, length_of(clauses) * sizeof(Value))
    memset(items(index), 0, length_of(index))
    store(vm, slots(relation), RELATION_SPECIAL, FALSE)
    store(vm, slots(relation), RELATION_CLAUSES, clauses)
    store(vm, slots(relation), RELATION_INDEX, index)
    for slot in range(<int>RELATION_COLUMNS, RELATION_DEEP):
        store(vm, slots(relation), slot, ONE if slot == RELATION_END else 0)
    store(vm, slots(relation), RELATION_DEEP, fixnum(deep))
    store(vm, slots(relation), RELATION_STRIDE, fixnum(2 + 2 * columns))

cdef Value make_relation(Machine* vm, Value name, int64_t arity, int64_t rows) noexcept nogil:
    cdef Value* cell = new_object(vm, RELATION, RELATION_EXTENT)
    cell[RELATION_NAME], cell[RELATION_ARITY], cell[RELATION_FLAGS], cell[RELATION_EXTENT] = name, fixnum(arity), 0, 0
    give_arrays(vm, object_at(cell), rows, 0)
    return object_at(cell)

cdef inline void link_row(Machine* vm, Value index, int64_t ends, int64_t stride, int64_t link, uint32_t row,
                          bint at_front) noexcept nogil:
    cdef uint32_t first = index_cell(vm, index, ends + FIRST_ROW)
    cdef int64_t after_last = index_cell(vm, index, ends + LAST_ROW) * stride + link
    if at_front and first:
        set_index_cell(vm, index, row * stride + link, first)
        set_index_cell(vm, index, ends + FIRST_ROW, row)
    else:
        # With no branch on what the bucket holds, the processor need not wait for it to come from memory.
        set_index_cell(vm, index, ends + FIRST_ROW + (after_last - ends - FIRST_ROW & -<int64_t>(first != 0)), row)
        set_index_cell(vm, index, ends + LAST_ROW, row)

cdef void fill_buckets(Machine* vm, Value relation, int64_t first, bint at_front) noexcept nogil:
    """Links the rows from `first` on into the buckets of each column."""
    cdef Value* state = relation_state(vm, relation)
    cdef Value clauses = state[RELATION_CLAUSES], index = state[RELATION_INDEX]
    cdef int64_t row, column, stride = stride_of(state), end = integer_of(state[RELATION_END])
    cdef int64_t ends[ROWS_AHEAD]
    for column in range(1, stride >> 1):
        for row in range(first, end):
            if row >= first + ROWS_AHEAD:
                link_row(vm, index, ends[row % ROWS_AHEAD], stride, 2 * column + 1, row - ROWS_AHEAD, at_front)
            ends[row % ROWS_AHEAD] = bucket_cell(clauses, stride, column, index_cell(vm, index, row * stride + 2 * column))
            prefetch(<uint32_t*>items(index) + ends[row % ROWS_AHEAD])
        for row in range(max(first, end - ROWS_AHEAD), end):
            link_row(vm, index, ends[row % ROWS_AHEAD], stride, 2 * column + 1, row, at_front)

cdef void end_batch(Machine* vm) noexcept nogil:
    cdef Value relation = vm.prover.batched
    if relation:
        vm.prover.batched = 0
        fill_buckets(vm, relation, vm.prover.batch_start, False)

cdef inline void settle(Machine* vm, Value relation) noexcept nogil:
    if unlikely(vm.prover.batched == relation):
        end_batch(vm)

cdef void note_column(Machine* vm, Value relation, int64_t column) noexcept nogil:
    cdef uint64_t columns = relation_count(vm, relation, RELATION_COLUMNS)
    cdef int shift = 0
    while columns >> shift and <int64_t>(columns >> shift & 15) != column:
        shift += 4
    if not columns >> shift:
        store(vm, slots(relation), RELATION_COLUMNS, fixnum(columns | <uint64_t>column << shift))

cdef void add_row(Machine* vm, Value relation, Value clause, Value number, int place) noexcept nogil:
    """Adds a clause to arrays that have room for it. It leaves the similarity indexes alone."""
    if place != LAST_PLACE_IN_BATCH:
        settle(vm, relation)
    cdef Value* state = relation_state(vm, relation)
    cdef Value mask, clauses = state[RELATION_CLAUSES], index = state[RELATION_INDEX]
    cdef int64_t column, row = integer_of(state[RELATION_END]), stride = stride_of(state)
    cdef uint32_t key
    charge(vm, 2 * stride)
    store(vm, slots(clauses), ITEMS + 2 * row, clause)
    store(vm, slots(clauses), ITEMS + 2 * row + 1, number)
    store(vm, slots(relation), RELATION_END, fixnum(row + 1))
    link_row(vm, index, 0, stride, NEXT_ROW, row, place == FIRST_PLACE)
    for column in range(1, stride >> 1):
        key = key_in_column(vm, relation, column, arguments_of(head_of(clause)), False)
        set_index_cell(vm, index, row * stride + 2 * column, key)
        if key:
            note_column(vm, relation, column)
    if capacity_of(clauses) <= FEW_ROWS:
        mask = load(vm, slots(relation), RELATION_MASK)
        mask = mask | fixnum(1 << row) if row == 1 or mask and place != FIRST_PLACE else 0
        store(vm, slots(relation), RELATION_MASK, mask)
    elif place != LAST_PLACE_IN_BATCH:
        fill_buckets(vm, relation, row, place == FIRST_PLACE)
    elif vm.prover.batched != relation:
        end_batch(vm)
        vm.prover.batched, vm.prover.batch_start = relation, row

cdef void index_similar_rows(Machine* vm, Value relation, int64_t first) noexcept nogil:
    cdef Value item
    cdef Value* state = relation_state(vm, relation)
    cdef Value clauses = state[RELATION_CLAUSES], index = state[RELATION_INDEX]
    cdef int64_t row, column, stride = stride_of(state)
    for row in range(first, integer_of(state[RELATION_END]) if capacity_of(clauses) > FEW_ROWS else 0):
        for column in range(1, stride >> 1):
            if unlikely(index_cell(vm, index, row * stride + 2 * column) == SIMILAR_KEY):
                item = arguments_of(head_of(clause_at(vm, clauses, row)))[column - 1]
                index_similar_value(vm, relation, column, item, row)

cdef double selectivity(Value* state, int64_t column) noexcept nogil:
    """Returns the number of rows, over those that a look-up in the column meets. The relation's arrays must be new."""
    cdef int64_t bucket, filled = 0, unkeyed = 0, stride = stride_of(state), rows = integer_of(state[RELATION_END]) - 1
    cdef uint32_t* index = <uint32_t*>items(state[RELATION_INDEX])
    cdef uint32_t* buckets = index + bucket_cell(state[RELATION_CLAUSES], stride, column, 0)
    cdef uint32_t row = buckets[FIRST_ROW]
    for bucket in range(1, capacity_of(state[RELATION_CLAUSES])):
        filled += buckets[2 * bucket + FIRST_ROW] != 0
    while row:
        row, unkeyed = index[row * stride + 2 * column + 1], unkeyed + 1
    return rows / (<double>(rows - unkeyed) / filled + unkeyed) if filled else 0

cdef void rank_columns(Machine* vm, Value relation) noexcept nogil:
    """Orders the columns by selectivity. An earlier one wins unless a later one is half as selective again."""
    cdef Value* state = relation_state(vm, relation)
    cdef double worth[MAX_COLUMNS + 1]
    cdef int64_t column, best, stride = stride_of(state)
    for column in range(1, stride >> 1):
        worth[column] = selectivity(state, column)
    store(vm, slots(relation), RELATION_COLUMNS, 0)
    while True:
        best, worth[0] = 0, 0
        for column in range(1, stride >> 1):
            best = column if 2 * worth[column] > 3 * worth[best] else best
        if not best:
            return
        note_column(vm, relation, best)
        worth[best] = 0

cdef void copy_rows(Machine* vm, Cursor* old, Value relation) noexcept nogil:
    """Copies the cursor's remaining rows into the relation's arrays, which are new and so need no barrier."""
    cdef Value* clauses = items(load(vm, slots(relation), RELATION_CLAUSES))
    cdef uint32_t* index = <uint32_t*>items(load(vm, slots(relation), RELATION_INDEX))
    cdef int64_t source, column, row = 0, plain = plain_columns(relation)
    cdef int64_t stride = relation_count(vm, relation, RELATION_STRIDE)
    while old.upcoming:
        charge(vm, 2 * stride)
        index[row * stride + NEXT_ROW if row else FIRST_ROW] = row + 1
        source, row = next_row(vm, old), row + 1
        clauses[2 * row], clauses[2 * row + 1] = clause_at(vm, old.clauses, source), number_at(vm, old.clauses, source)
        for column in range(1, stride >> 1):
            index[row * stride + 2 * column] = (
                index_cell(vm, old.index, source * old.stride + 2 * column) if column <= plain
                else key_in_column(vm, relation, column, arguments_of(head_of(clauses[2 * row])), False)
            )
    index[LAST_ROW] = row
    store(vm, slots(relation), RELATION_END, fixnum(row + 1))

cdef void rebuild_relation(Machine* vm, Value relation, int64_t rows) noexcept nogil:
    cdef Cursor old
    cdef int64_t row
    if vm.prover.batched == relation:
        vm.prover.batched = 0       # no cursor on the old arrays looks in the buckets for these rows
    forget_clauses(vm, relation)
    list_clauses(vm, &old, relation)
    give_arrays(vm, relation, rows, choose_deep_columns(vm, &old) if rows >= FEW_ROWS else 0)
    if capacity_of(load(vm, slots(relation), RELATION_CLAUSES)) > FEW_ROWS:
        copy_rows(vm, &old, relation)
        fill_buckets(vm, relation, 1, False)
        rank_columns(vm, relation)
    while old.upcoming:
        row = next_row(vm, &old)
        add_row(vm, relation, clause_at(vm, old.clauses, row), number_at(vm, old.clauses, row), LAST_PLACE)
    store(vm, slots(relation), RELATION_SORTED, load(vm, slots(relation), RELATION_END))
    index_similar_rows(vm, relation, 1)

cdef void insert_clause(Machine* vm, Value relation, Value clause, int place) noexcept nogil:
    cdef Value* state = relation_state(vm, relation)
    cdef Value clauses = state[RELATION_CLAUSES], number = state[RELATION_EXTENT] + ONE
    cdef int64_t capacity = capacity_of(clauses)
    # Arrays that are not yet committed grow early. That leaves room for forks, which would each have to copy them.
    if integer_of(state[RELATION_END]) >= (capacity if has_flag(clauses, COMMITTED) else capacity - (capacity >> 5)):
        rebuild_relation(vm, relation, 3 * clause_count(vm, relation) // 2 + 2)
    store(vm, slots(relation), RELATION_EXTENT, number)
    forget_clauses(vm, relation)
    add_row(vm, relation, clause, -number if place == FIRST_PLACE else number, place)
    index_similar_rows(vm, relation, relation_count(vm, relation, RELATION_END) - 1)


cdef inline void drop_erased_heads(Machine* vm, Value index, int64_t ends, int64_t stride, int64_t link) noexcept nogil:
    cdef uint32_t row = index_cell(vm, index, ends + FIRST_ROW)
    while row and index_cell(vm, index, row * stride + ERASED_AT):
        row = index_cell(vm, index, row * stride + link)
        set_index_cell(vm, index, ends + FIRST_ROW, row)

cdef void erase_row(Machine* vm, Value relation, int64_t row) noexcept nogil:
    settle(vm, relation)
    cdef Value* state = relation_state(vm, relation)
    cdef Value clauses = state[RELATION_CLAUSES], index = state[RELATION_INDEX]
    cdef int64_t column, ends, stride = stride_of(state)
    if not row or index_cell(vm, index, row * stride + ERASED_AT):
        return
    charge(vm, 2 * stride)
    forget_clauses(vm, relation)
    add_to_slot(vm, relation, RELATION_ERASED, 1)
    if load(vm, slots(relation), RELATION_MASK):
        add_to_slot(vm, relation, RELATION_MASK, -(1 << row))
    set_index_cell(vm, index, row * stride + ERASED_AT, relation_count(vm, relation, RELATION_ERASED))
    drop_erased_heads(vm, index, 0, stride, NEXT_ROW)
    for column in range(1, stride >> 1 if capacity_of(clauses) > FEW_ROWS else 0):
        ends = bucket_cell(clauses, stride, column, index_cell(vm, index, row * stride + 2 * column))
        drop_erased_heads(vm, index, ends, stride, 2 * column + 1)

cdef int64_t present_row(Machine* vm, Value relation, Value clause, Value number) noexcept nogil:
    """Returns the present row of a clause from older arrays, or 0. `number` is FALSE if it came from a snapshot."""
    cdef Value clauses = load(vm, slots(relation), RELATION_CLAUSES), index = load(vm, slots(relation), RELATION_INDEX)
    cdef int64_t row, low = 1, in_order = 0 if number == FALSE else relation_count(vm, relation, RELATION_SORTED)
    cdef int64_t high = in_order
    while low < high:
        row = (low + high) >> 1
        if number_at(vm, clauses, row) == number:
            return row
        low, high = (row + 1, high) if number_at(vm, clauses, row) < number else (low, row)
    for row in range(max(in_order, 1), relation_count(vm, relation, RELATION_END)):
        charge(vm, 1)
        if (number_at(vm, clauses, row) == number or number == FALSE and clause_at(vm, clauses, row) == clause
                and not index_cell(vm, index, row * relation_count(vm, relation, RELATION_STRIDE) + ERASED_AT)):
            return row
    return 0

cdef void erase_clause(Machine* vm, Cursor* cursor, int64_t row) noexcept nogil:
    cdef Value relation = cursor.relation
    cdef int64_t rows = relation_count(vm, relation, RELATION_END)
    if cursor.clauses != load(vm, slots(relation), RELATION_CLAUSES):
        row = present_row(vm, relation, clause_at(vm, cursor.clauses, row), number_at(vm, cursor.clauses, row))
    elif cursor.waste:
        add_to_slot(vm, relation, RELATION_WASTE, cursor.waste)
        cursor.waste = 0
    erase_row(vm, relation, row)
    if (4 * clause_count(vm, relation) < rows and (rows > FEW_ROWS or clause_count(vm, relation) == 0)
            or relation_count(vm, relation, RELATION_WASTE) > 16 * rows):
        rebuild_relation(vm, relation, 3 * clause_count(vm, relation) // 2 + 2)
