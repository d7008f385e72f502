# How a predicate has changed since the previous version: its flags, and then edits, each a place and a clause.
#
# While both versions use the same arrays, the edits follow from the new rows and the pages that differ. Otherwise the
# rows of the two are compared, which costs no more than it did to make or move the arrays.

cdef enum:
    # A place of 0 or more removes the clause at that position.
    ADD_AT_FRONT = -1
    ADD_AT_BACK = -2
    REMOVE_FIRST_OCCURRENCE = -3    # of the clause; -4 removes the second, and so on


cdef inline void add_edit(Archive* archive, int64_t place, Value clause) noexcept nogil:
    push(archive.vm, &archive.vm.code, fixnum(place))
    push(archive.vm, &archive.vm.code, clause)

cdef inline void look_through(Machine* vm, Value overlay) noexcept nogil:
    vm.roots.overlay = overlay
    forget_pages(vm)

cdef uint32_t find_occurrence(Machine* vm, Value relation, Value clause, uint32_t last_row, int64_t* skipped) noexcept nogil:
    """
    Returns the first row with the clause that is `last_row` or follows `skipped` others with it, or 0 if there is none.
    Sets `skipped` to how many it follows.
    """
    cdef Value args[MAX_COLUMNS]
    cdef Cursor cursor
    cdef uint32_t row
    cdef int64_t attempt, count
    for attempt in range(2):
        # The index does not find a clause with a string that was changed after it went in.
        if attempt == 0 and plain_columns(relation):
            copy_words(args, arguments_of(head_of(clause)), plain_columns(relation))
            start_cursor(vm, &cursor, relation, args)
        else:
            list_clauses(vm, &cursor, relation)
        count = 0
        while cursor.upcoming:
            row = take_row(vm, &cursor)
            if clause_at(vm, cursor.clauses, row) == clause:
                if row == last_row or count == skipped[0]:
                    skipped[0] = count
                    return row
                count += 1
    return 0


cdef bint push_erased_rows(Archive* archive, Value* state) noexcept nogil:
    """
    Adds to `vm.work` the rows that were live in the previous state and are now erased. Returns False if any of its rows
    has changed in another way, as it may have if the previous version is no ancestor.
    """
    cdef Machine* vm = archive.vm
    cdef int64_t index, at, cell, slot, end = integer_of(state[RELATION_END]), stride = stride_of(state)
    cdef Value owner
    cdef Value* ours
    cdef Value* theirs
    charge(vm, archive.pages.count >> 2)
    for index in range(archive.pages.count):
        owner = slots(archive.pages.data[index])[PAGE_OWNER]
        if owner != state[RELATION_CLAUSES] and owner != state[RELATION_INDEX]:
            continue
        slot = first_slot_of(archive.pages.data[index])
        ours, theirs = present_page(vm, owner, slot), previous_page(archive, owner, slot)
        for at in range(min(size_of(slots(owner)) - slot, PAGE_SLOTS)):
            cell = 2 * (slot + at - ITEMS)      # the stride is even, so a word holds the start of one row at most
            if owner == state[RELATION_CLAUSES]:
                if slot + at - ITEMS < 2 * end and not is_same(archive, ours[at], theirs[at]):
                    return False
            elif stride <= cell < stride * end and cell % stride == ERASED_AT:
                if (<uint32_t*>(theirs + at))[0] and not (<uint32_t*>(ours + at))[0]:
                    return False
                if (<uint32_t*>(ours + at))[0] and not (<uint32_t*>(theirs + at))[0]:
                    push(vm, &vm.work, cell // stride)
    return True

cdef bint edit_by_pages(Archive* archive, Value relation, Value previous) noexcept nogil:
    """Finds the edits if the relation still has the previous version's arrays. Says whether it has."""
    cdef Machine* vm = archive.vm
    cdef Value* theirs = previous_page(archive, previous, 1) - 1
    cdef Value clauses = theirs[RELATION_CLAUSES], index = theirs[RELATION_INDEX], overlay = vm.roots.overlay
    cdef int64_t row, skipped, base = vm.work.count, end = relation_count(vm, relation, RELATION_END)
    if (clauses != load(vm, slots(relation), RELATION_CLAUSES) or index != load(vm, slots(relation), RELATION_INDEX)
            or end < integer_of(theirs[RELATION_END]) or not push_erased_rows(archive, theirs)):
        vm.work.count = base
        return False
    look_through(vm, archive.previous.overlay)
    while vm.work.count > base:
        row, skipped = pop(&vm.work), UNLIMITED
        find_occurrence(vm, previous, clause_at(vm, clauses, row), row, &skipped)
        add_edit(archive, REMOVE_FIRST_OCCURRENCE - skipped, clause_at(vm, clauses, row))
    look_through(vm, overlay)
    for row in range(integer_of(theirs[RELATION_END]), end):
        charge(vm, 1)
        if not index_cell(vm, index, row * stride_of(theirs) + ERASED_AT):
            add_edit(archive, ADD_AT_FRONT if number_at(vm, clauses, row) < 0 else ADD_AT_BACK, clause_at(vm, clauses, row))
    return True


cdef void push_rows(Machine* vm, Value relation) noexcept nogil:
    """Adds the number and the clause of each row to `vm.work`, in order."""
    cdef Cursor cursor
    cdef uint32_t row
    list_clauses(vm, &cursor, relation)
    while cursor.upcoming:
        row = take_row(vm, &cursor)
        push(vm, &vm.work, number_at(vm, cursor.clauses, row))
        push(vm, &vm.work, clause_at(vm, cursor.clauses, row))

cdef void edit_by_rows(Archive* archive, Value relation, Value previous) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value overlay = vm.roots.overlay
    cdef int64_t at, ours, lowest, highest, count, base = vm.work.count
    look_through(vm, archive.previous.overlay)
    push_rows(vm, previous)
    count = vm.work.count
    look_through(vm, overlay)
    push_rows(vm, relation)
    cdef Value* rows = vm.work.data
    # What both have is one run of ours, from `lowest` up to `highest`.
    lowest = highest = ours = count
    for at in range(base, count, 2):
        while lowest == highest and ours < vm.work.count and rows[ours] < rows[at]:
            lowest = highest = ours = ours + 2
        if ours < vm.work.count and rows[ours] == rows[at] and is_same(archive, rows[ours + 1], rows[at + 1]):
            highest = ours = ours + 2
        else:
            add_edit(archive, (at - base) // 2, FALSE)
    for at in range(lowest - 2, count - 2, -2):
        add_edit(archive, ADD_AT_FRONT, rows[at + 1])
    for at in range(highest, vm.work.count, 2):
        add_edit(archive, ADD_AT_BACK, rows[at + 1])
    vm.work.count = base

cdef void write_relation_change(Archive* archive, Value relation, Value previous) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value flags = load(vm, slots(relation), RELATION_FLAGS)
    cdef int64_t index, first
    vm.code.count = 0
    if not edit_by_pages(archive, relation, previous):
        edit_by_rows(archive, relation, previous)
    if vm.code.count or flags != previous_page(archive, previous, 1)[RELATION_FLAGS - 1]:
        first = start_change(archive, relation)
        add_field(archive, flags)
        for index in range(vm.code.count):
            add_field(archive, vm.code.data[index])
        vm.code.count = 0
        finish_root(archive, SAVED_RELATION_CHANGE, first)


cdef void push_removed_rows(Archive* archive, Value relation, Value* edits, int64_t count) noexcept nogil:
    """Adds to `vm.work` the row that each removal means."""
    cdef Machine* vm = archive.vm
    cdef int64_t index, row, place, skipped, position = 0, arity = integer_of(slots(relation)[RELATION_ARITY])
    cdef Cursor cursor
    list_clauses(vm, &cursor, relation)
    for index in range(0, count, 2):
        place, row = integer_of(edits[index]), 0
        if place in (ADD_AT_FRONT, ADD_AT_BACK):
            continue
        if place < 0:
            skipped = REMOVE_FIRST_OCCURRENCE - place
            row = find_occurrence(vm, relation, fitting_clause(archive, edits[index + 1], arity), 0, &skipped)
        while position <= place:
            position, row = position + 1, take_row(vm, &cursor)
            insist(archive, row, "a change is out of range")
        insist(archive, row, "a change removes no clause")
        push(vm, &vm.work, row)

cdef void change_relation(Archive* archive, Value relation, Value flags, Value* edits, int64_t count) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef int64_t index, base = vm.work.count, arity = integer_of(slots(relation)[RELATION_ARITY])
    cdef Cursor cursor
    need_logic_library(vm)
    store(vm, slots(relation), RELATION_FLAGS, flags & fixnum(DYNAMIC))
    push_removed_rows(archive, relation, edits, count)
    list_clauses(vm, &cursor, relation)
    for index in range(base, vm.work.count):
        erase_clause(vm, &cursor, vm.work.data[index])
    vm.work.count = base
    for index in range(0, count, 2):
        if integer_of(edits[index]) in (ADD_AT_FRONT, ADD_AT_BACK):
            insert_clause(vm, relation, fitting_clause(archive, edits[index + 1], arity),
                          FIRST_PLACE if edits[index] == fixnum(ADD_AT_FRONT) else LAST_PLACE)
