# Keeping a solution as it is now. Backtracking is about to undo the trail, so the parts of the value that it
# would change, and those that lead to them, are copied. The rest keeps its identity.

cdef enum:
    HOLDERS = 1                 # of the note on each object that the value reaches
    COPY = 2


cdef inline bint may_be_copied(Value value) noexcept nogil:
    return is_pointer(value) and (is_pair(value) or is_closure(value) or has_kind(value, TABLE) or has_kind(value, VALUES)
                                  or first_mutable(kind_of(value)) and not has_kind(value, ALIAS))

cdef void note_part_of(Machine* vm, Value holder, Value part) noexcept nogil:
    cdef Value note
    charge(vm, 1)
    if not may_be_copied(part):
        return
    note = map_get(&vm.seen, part)
    if not note:
        note = make2(vm, NOTE, NIL, FALSE)
        map_put(vm, &vm.seen, part, note)
        push(vm, &vm.work, part)
        vm.fuel -= 8
    slots(note)[HOLDERS] = cons(vm, holder, slots(note)[HOLDERS])

cdef void note_holders(Machine* vm, Value value) noexcept nogil:
    cdef int64_t slot
    note_part_of(vm, FALSE, value)
    while vm.work.count:
        value = pop(&vm.work)
        if has_kind(value, TABLE):
            note_part_of(vm, value, load(vm, slots(value), TABLE_CUSTOM))
            note_part_of(vm, value, table_items(vm, value))
        else:
            for slot in range(1, traced_size(cells(value), size_of(cells(value)))):
                note_part_of(vm, value, load(vm, cells(value), slot))

cdef Value shallow_copy(Machine* vm, Value value) noexcept nogil:
    cdef int64_t slot, words = size_of(cells(value))
    cdef Value* cell = allocate(vm, words)
    charge(vm, words)
    cell[0] = make_header(kind_of(value), 0 if is_long_kind(kind_of(value)) else words)
    for slot in range(1, words):
        cell[slot] = load(vm, cells(value), slot)
    return value_at(cell)

cdef inline Value copy_of(Machine* vm, Value value) noexcept nogil:
    cdef Value note = map_get(&vm.seen, value) if is_pointer(value) else 0
    return slots(note)[COPY] if note and slots(note)[COPY] != FALSE else value

cdef Value copy_holders(Machine* vm) noexcept nogil:
    """Copies what is on `vm.work` and all that leads to it. Returns the originals."""
    cdef Value value, note, rest, originals = NIL
    while vm.work.count:
        value = pop(&vm.work)
        note = map_get(&vm.seen, value) if is_pointer(value) else 0
        if note and slots(note)[COPY] == FALSE:
            slots(note)[COPY], rest, originals = shallow_copy(vm, value), slots(note)[HOLDERS], cons(vm, value, originals)
            while rest != NIL:
                push(vm, &vm.work, car(vm, rest))
                rest = cdr(vm, rest)
    return originals

cdef Value preserve(Machine* vm, Value value, int64_t depth) noexcept nogil:
    """Returns the value, or a copy of it that undoing the trail to that depth will not change."""
    cdef Value original, copy, pairs, step = vm.registers.trail, originals, tables = NIL
    cdef int64_t slot
    if not may_be_copied(value) or trail_depth(vm) <= depth:
        return value
    note_holders(vm, value)
    for _ in range(trail_depth(vm) - depth):
        push(vm, &vm.work, slots(step)[TRAIL_TARGET])
        step = slots(step)[TRAIL_EARLIER]
        charge(vm, 2)
    originals = copy_holders(vm)
    while originals != NIL:
        original, originals = car(vm, originals), cdr(vm, originals)
        copy = copy_of(vm, original)
        for slot in range(1, traced_size(cells(copy), size_of(cells(copy)))):
            cells(copy)[slot] = copy_of(vm, cells(copy)[slot])
        if has_kind(copy, TABLE):
            tables = cons(vm, cons(vm, copy, copied_pairs(vm, table_items(vm, original))), tables)
    value = copy_of(vm, value)
    clear_map(&vm.seen)
    # Last, because hashing looks into the keys.
    while tables != NIL:
        copy, pairs, tables = car(vm, car(vm, tables)), cdr(vm, car(vm, tables)), cdr(vm, tables)
        slots(copy)[TABLE_TRIE], slots(copy)[TABLE_COUNT] = NIL, 0
        while pairs != NIL:
            table_put(vm, copy, car(vm, car(vm, pairs)), cdr(vm, car(vm, pairs)))
            pairs = cdr(vm, pairs)
    return value

cdef Value copied_pairs(Machine* vm, Value fresh) noexcept nogil:
    cdef Value rest = fresh
    cdef Value* pair
    while rest != NIL:
        pair, rest = pair_cells(car(vm, rest)), cdr(vm, rest)
        pair[CAR], pair[CDR] = copy_of(vm, pair[CAR]), copy_of(vm, pair[CDR])
    return fresh
