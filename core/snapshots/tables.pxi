# Hash tables in a snapshot: their keys and values in order of insertion, or what has changed since the previous version.
#
# The loader hashes the keys again. A key that was changed after it went in is *misplaced*: its entry is under a hash that
# it no longer has. The supplement keeps that hash, so that the entry is neither found nor merged with another.

cdef inline bint is_misplaced(Machine* vm, Value table, Value entry) noexcept nogil:
    cdef Value key = slots(entry)[ENTRY_KEY]
    return is_pointer(key) and fixnum(key_hash(vm, table, key)) != slots(entry)[KEY]

cdef Value take_entries(Machine* vm, int64_t base) noexcept nogil:
    """Takes numbers and entries from `vm.work`, and returns a list of the entries in order of insertion."""
    cdef Value entries = NIL
    sort_entries(vm, base)
    while vm.work.count > base:
        entries = cons(vm, pop(&vm.work), entries)
        pop(&vm.work)
    return entries

cdef void add_entries(Archive* archive, Value table, Value entries, int64_t first_field) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value entry
    archive.has_custom_table |= slots(table)[TABLE_CUSTOM] != FALSE
    while entries != NIL:
        entry, entries = car(vm, entries), cdr(vm, entries)
        if is_misplaced(vm, table, entry):
            push(vm, &archive.hashes, fixnum(archive.written))
            push(vm, &archive.hashes, fixnum(vm.work.count - first_field))
            push(vm, &archive.hashes, slots(entry)[KEY])
        add_field(archive, slots(entry)[ENTRY_KEY])
        add_field(archive, slots(entry)[ENTRY_VALUE])

cdef void add_table(Archive* archive, Value table) noexcept nogil:
    cdef int64_t first = archive.vm.work.count
    charge(archive.vm, table_count(archive.vm, table))
    push_entries(archive.vm, table)
    cdef Value entries = take_entries(archive.vm, first)
    add_field(archive, slots(table)[TABLE_BY_IDENTITY])
    add_field(archive, TRUE if is_transcribed(table) else slots(table)[TABLE_CUSTOM])
    add_entries(archive, table, entries, first)


cdef Value same_insertion(Archive* archive, Value trie, Value entry) noexcept nogil:
    """Returns the entry that the same insertion made in another version of the table, or NIL if it has none."""
    cdef Value found = trie_find(trie, integer_of(slots(entry)[KEY]))
    while found != NIL and (not is_same(archive, slots(found)[ENTRY_KEY], slots(entry)[ENTRY_KEY])
                            or slots(found)[ENTRY_NUMBER] != slots(entry)[ENTRY_NUMBER]):
        found = slots(found)[ENTRY_NEXT]
    return found

cdef inline bint has_same_value(Archive* archive, Value entry, Value other) noexcept nogil:
    return is_same(archive, slots(entry)[ENTRY_VALUE], slots(other)[ENTRY_VALUE])

cdef Value unshared_entries(Archive* archive, Value ours, Value theirs) noexcept nogil:
    """Returns a list that holds every entry of the first trie that the second lacks, and perhaps some that it has."""
    cdef Machine* vm = archive.vm
    cdef int64_t base = vm.work.count
    cdef Value entry, entries = NIL
    push_unshared_leaves(archive, ours, theirs)
    while vm.work.count > base:
        entry = pop(&vm.work)
        while entry != NIL:
            entries, entry = cons(vm, entry, entries), slots(entry)[ENTRY_NEXT]
    return entries

cdef Value first_appended(Archive* archive, Value table, Value entries, Value theirs) noexcept nogil:
    """Returns the lowest number among the entries that the loader cannot find in its table, and so must append."""
    cdef Machine* vm = archive.vm
    cdef Value entry, other, lowest = load(vm, slots(table), TABLE_INSERTIONS)
    while entries != NIL:
        entry, entries = car(vm, entries), cdr(vm, entries)
        other = same_insertion(archive, theirs, entry)
        if other == NIL or not has_same_value(archive, entry, other) and is_misplaced(vm, table, entry):
            lowest = min(lowest, slots(entry)[ENTRY_NUMBER])
    return lowest

cdef void write_table_change(Archive* archive, Value table, Value previous) noexcept nogil:
    """Writes the keys to remove from the previous table, and then the entries to set, in order of insertion."""
    cdef Machine* vm = archive.vm
    cdef Value* before = previous_page(archive, previous, 1) - 1
    cdef Value ours = load(vm, slots(table), TABLE_TRIE), theirs = before[TABLE_TRIE]
    cdef Value entry, other, removals = NIL, rest = unshared_entries(archive, ours, theirs)
    cdef Value appended = first_appended(archive, table, rest, theirs)
    cdef int64_t first = vm.work.count
    # To keep the order, whatever follows an appended entry is removed and appended too, even if it was there before.
    cdef bint reorders = appended < min(before[TABLE_INSERTIONS], load(vm, slots(table), TABLE_INSERTIONS))
    if reorders:
        rest = unshared_entries(archive, ours, NIL)
    while rest != NIL:
        entry, rest = car(vm, rest), cdr(vm, rest)
        other = same_insertion(archive, theirs, entry)
        if slots(entry)[ENTRY_NUMBER] >= appended or not has_same_value(archive, entry, other):
            push(vm, &vm.work, slots(entry)[ENTRY_NUMBER])
            push(vm, &vm.work, entry)
    cdef Value entries = take_entries(vm, first)
    rest = unshared_entries(archive, theirs, NIL if reorders else ours)
    while rest != NIL:
        entry, rest = car(vm, rest), cdr(vm, rest)
        if slots(entry)[ENTRY_NUMBER] >= appended or same_insertion(archive, ours, entry) == NIL:
            removals = cons(vm, cons(vm, slots(entry)[ENTRY_KEY], UNBOUND), removals)
    if removals != NIL or entries != NIL:
        start_change(archive, table)
        add_pairs(archive, removals)
        add_entries(archive, table, entries, first)
        finish_root(archive, SAVED_TABLE_CHANGE, first)


cdef Value entry_holding(Archive* archive, Value table, Value key) noexcept nogil:
    """Returns the entry whose key is this very object, even if it is misplaced; or else the one found for it, or NIL."""
    cdef Machine* vm = archive.vm
    cdef Value rest, found = find_entry(vm, table, key)
    if is_pointer(key) and has_flag(key, COMMITTED) and (found == NIL or slots(found)[ENTRY_KEY] != key):
        rest = unshared_entries(archive, load(vm, slots(table), TABLE_TRIE), NIL)
        while rest != NIL:
            if slots(car(vm, rest))[ENTRY_KEY] == key:
                return car(vm, rest)
            rest = cdr(vm, rest)
    return found

cdef void remove_saved_keys(Archive* archive, Value table, Value* fields, int64_t count) noexcept nogil:
    """Removes the keys that a table's change drops. It runs before the base's objects change, and their hashes with them."""
    cdef Machine* vm = archive.vm
    cdef int64_t index, bits
    cdef Value entry
    for index in range(0, count, 2):
        entry = entry_holding(archive, table, fields[index]) if fields[index + 1] == UNBOUND else NIL
        if entry != NIL:
            bits = integer_of(slots(entry)[KEY])
            add_to_slot(vm, table, TABLE_COUNT, -1)
            set_chain(vm, table, bits, chain_without(vm, chain_for(vm, table, bits), entry))

cdef void put_saved_entries(Archive* archive, Value table, Value* fields, int64_t count) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef int64_t index
    cdef Value saved_hash
    for index in range(0, count, 2):
        saved_hash = map_get(&archive.notes, <Value>(fields + index))
        if fields[index + 1] == UNBOUND:
            continue
        if saved_hash:
            table_append(vm, table, trie_key(integer_of(saved_hash)), fields[index], fields[index + 1])
        elif has_flag(table, COMMITTED):
            table_put(vm, table, fields[index], fields[index + 1])
        else:
            table_append(vm, table, key_hash(vm, table, fields[index]), fields[index], fields[index + 1])
    if count and not archive.has_identities:
        distrust_index(vm, slots(table)[TABLE_CUSTOM])

cdef inline Value buckets_of(Machine* vm, Value index) noexcept nogil:
    return load(vm, slots(index), size_of(slots(index)) - 1) if has_kind(index, RECORD) else FALSE

cdef void distrust_index(Machine* vm, Value index) noexcept nogil:
    """
    Tells library/tables.scm to check a custom table's index when a key is next missed. A snapshot that has such a table
    and no identities is from release 0.1.0, which did not keep the hashes of records and procedures.
    """
    cdef Value buckets = buckets_of(vm, index)
    if has_kind(buckets, TABLE):
        table_put(vm, buckets, END_OF_FILE, TRUE)
