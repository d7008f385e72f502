# Hash tables: a trie of entries, keyed by hash, so that one insertion into an inherited table copies a
# path. Entries with one hash are chained. Each is numbered, and tables are listed in that order.

cdef enum:
    TABLE_TRIE = 1
    TABLE_COUNT = 2
    TABLE_INSERTIONS = 3
    TABLE_BY_IDENTITY = 4       # whether keys are compared by eqv? rather than equal?
    TABLE_CUSTOM = 5            # the library's state for any other equivalence, or FALSE
    ENTRY_KEY = 2
    ENTRY_VALUE = 3
    ENTRY_NUMBER = 4
    ENTRY_NEXT = 5


cdef Value make_table(Machine* vm, bint by_identity) noexcept nogil:
    cdef Value* cell = new_object(vm, TABLE, TABLE_CUSTOM)
    cell[TABLE_TRIE], cell[TABLE_COUNT], cell[TABLE_INSERTIONS] = NIL, 0, 0
    cell[TABLE_BY_IDENTITY], cell[TABLE_CUSTOM] = boolean(by_identity), FALSE
    return object_at(cell)

cdef inline int64_t table_count(Machine* vm, Value table) noexcept nogil:
    return integer_of(load(vm, slots(table), TABLE_COUNT))

cdef inline void add_to_slot(Machine* vm, Value table, int slot, int64_t amount) noexcept nogil:
    store(vm, slots(table), slot, load(vm, slots(table), slot) + fixnum(amount))

cdef inline int64_t key_hash(Machine* vm, Value table, Value key) noexcept nogil:
    cdef bint by_identity = slots(table)[TABLE_BY_IDENTITY] == TRUE
    return trie_key(eqv_hash(vm, key, INTERNAL) if by_identity else equal_hash(vm, key, INTERNAL))

cdef Value find_in_chain(Machine* vm, Value table, Value entry, Value key) noexcept nogil:
    cdef bint by_identity = slots(table)[TABLE_BY_IDENTITY] == TRUE
    while entry != NIL:
        if is_eqv(vm, slots(entry)[ENTRY_KEY], key) if by_identity else is_equal(vm, slots(entry)[ENTRY_KEY], key):
            break
        charge(vm, 2)
        entry = slots(entry)[ENTRY_NEXT]
    return entry

cdef inline Value chain_for(Machine* vm, Value table, int64_t bits) noexcept nogil:
    vm.fuel -= 4 if table_count(vm, table) < 1 << 14 else 24
    return trie_find(load(vm, slots(table), TABLE_TRIE), bits)

cdef inline Value find_entry(Machine* vm, Value table, Value key) noexcept nogil:
    """Returns the table's entry for `key`, or NIL if there is none."""
    return find_in_chain(vm, table, chain_for(vm, table, key_hash(vm, table, key)), key)

cdef Value table_get(Machine* vm, Value table, Value key) noexcept nogil:
    """Returns the table's value for `key`, or UNBOUND if there is none."""
    cdef Value entry = find_entry(vm, table, key)
    return UNBOUND if entry == NIL else slots(entry)[ENTRY_VALUE]

cdef Value make_entry(Machine* vm, int64_t bits, Value key, Value value, Value number, Value following) noexcept nogil:
    cdef Value* cell = new_object(vm, ENTRY, ENTRY_NEXT)
    cell[KEY], cell[ENTRY_KEY], cell[ENTRY_VALUE] = fixnum(bits), key, value
    cell[ENTRY_NUMBER], cell[ENTRY_NEXT] = number, following
    return object_at(cell)

cdef Value chain_without(Machine* vm, Value chain, Value entry) noexcept nogil:
    cdef Value rest = slots(entry)[ENTRY_NEXT]
    cdef Value* kept
    while chain != entry:
        kept = slots(chain)
        rest = make_entry(vm, integer_of(kept[KEY]), kept[ENTRY_KEY], kept[ENTRY_VALUE], kept[ENTRY_NUMBER], rest)
        chain = kept[ENTRY_NEXT]
    return rest

cdef void set_chain(Machine* vm, Value table, int64_t bits, Value chain) noexcept nogil:
    cdef Value old = load(vm, slots(table), TABLE_TRIE)
    cdef Value trie = trie_update(vm, old, bits, chain, 0)
    if trie != old:
        store(vm, slots(table), TABLE_TRIE, trie)

cdef void table_put(Machine* vm, Value table, Value key, Value value) noexcept nogil:
    cdef int64_t bits = key_hash(vm, table, key)
    cdef Value chain = chain_for(vm, table, bits)
    cdef Value entry = find_in_chain(vm, table, chain, key), number
    if entry == NIL:
        number = load(vm, slots(table), TABLE_INSERTIONS)
        add_to_slot(vm, table, TABLE_INSERTIONS, 1)
        add_to_slot(vm, table, TABLE_COUNT, 1)
    elif has_flag(entry, COMMITTED):
        key, number, chain = slots(entry)[ENTRY_KEY], slots(entry)[ENTRY_NUMBER], chain_without(vm, chain, entry)
    else:
        store_own(vm, slots(entry), ENTRY_VALUE, value)
        return
    set_chain(vm, table, bits, make_entry(vm, bits, key, value, number, chain))

cdef void table_append(Machine* vm, Value table, int64_t bits, Value key, Value value) noexcept nogil:
    """Adds an entry under the given hash, without looking for another that has the key."""
    cdef Value number = load(vm, slots(table), TABLE_INSERTIONS)
    add_to_slot(vm, table, TABLE_INSERTIONS, 1)
    add_to_slot(vm, table, TABLE_COUNT, 1)
    set_chain(vm, table, bits, make_entry(vm, bits, key, value, number, chain_for(vm, table, bits)))

cdef void table_remove(Machine* vm, Value table, Value key) noexcept nogil:
    cdef int64_t bits = key_hash(vm, table, key)
    cdef Value chain = chain_for(vm, table, bits)
    cdef Value entry = find_in_chain(vm, table, chain, key)
    if entry != NIL:
        add_to_slot(vm, table, TABLE_COUNT, -1)
        set_chain(vm, table, bits, chain_without(vm, chain, entry))


cdef void push_entries(Machine* vm, Value table) noexcept nogil:
    """Adds the number and the entry of each item to `vm.work`, in no order."""
    cdef int64_t index, base = vm.work.count, end
    cdef Value entry
    push_leaves(vm, load(vm, slots(table), TABLE_TRIE))
    end = vm.work.count
    for index in range(base, end):
        entry = vm.work.data[index]
        while entry != NIL:
            push(vm, &vm.work, slots(entry)[ENTRY_NUMBER])
            push(vm, &vm.work, entry)
            entry = slots(entry)[ENTRY_NEXT]
    if end > base:
        memmove(vm.work.data + base, vm.work.data + end, (vm.work.count - end) * sizeof(Value))
    vm.work.count -= end - base

cdef void sort_entries(Machine* vm, int64_t base) noexcept nogil:
    """Sorts the numbers and entries on `vm.work`, from `base` up, into the order of insertion."""
    cdef int64_t count = (vm.work.count - base) // 2
    if count:
        charge_estimate(vm, count * (4 + 1.5 * log2(count)))
        qsort(vm.work.data + base, count, 2 * sizeof(Value), by_number)

cdef Value table_items(Machine* vm, Value table) noexcept nogil:
    """Returns the keys and values as a fresh association list, in order of insertion."""
    cdef int64_t base = vm.work.count
    cdef Value entry, pairs = NIL
    push_entries(vm, table)
    sort_entries(vm, base)
    while vm.work.count > base:
        entry = pop(&vm.work)
        pop(&vm.work)
        pairs = cons(vm, cons(vm, slots(entry)[ENTRY_KEY], slots(entry)[ENTRY_VALUE]), pairs)
    return pairs
