# Dicts: entries in the order in which they came, and an open-addressed index of them once there are more than a few.
#
# An entry is three items of a vector: a hash of 30 bits, a key and a value. A removed one keeps its hash, and its key
# is ABSENT. The index is a bytevector of 32-bit cells, each 0, VACATED, or 1 plus the number of an entry.
# If the first entry is a removed one, its value is how many at the front are, so that a dict can serve as a queue.
# Nothing here trusts that number or the index, so a forged one gives wrong answers at worst.
# Snapshots leave out the cells that `occupy_cell` would give, so its paths must never change.

cdef enum:
    DICT_COUNT = 1
    DICT_USED = 2               # entries, removed ones included; the vector has room for at least these
    DICT_ENTRIES = 3
    DICT_INDEX = 4              # FALSE while it is small
    # In an entry.
    DICT_HASH = 0
    DICT_KEY = 1
    DICT_VALUE = 2
    DICT_ENTRY_WORDS = 3
    SMALL_DICT = 8
    VACATED = 0x7FFFFFFF        # a cell of the index whose entry was removed
    MOST_VACATED = 12           # along one path, before the index is made afresh
    # Instead of an entry's number.
    NO_ENTRY = -1
    UNDECIDED = -2              # the keys must be compared in some other way

# Goes through the entries that have one hash.
cdef struct Probe:
    Value entries
    Value index
    Value hash
    int64_t used
    uint64_t at
    uint64_t perturbation
    int64_t steps


cdef inline Value dict_hash(int64_t bits) noexcept nogil:
    """Returns what an entry keeps of a key's hash."""
    return fixnum((bits ^ bits >> 30 ^ bits >> 60) & 0x3FFFFFFF)

cdef inline int64_t fixnum_hash(Value number) noexcept nogil:
    """Returns CPython's hash of the integer: its remainder by 2 ** 61 - 1, and never -1."""
    cdef int64_t bits = integer_of(number)
    if likely(0 <= bits < (1LL << 61) - 1):
        return bits
    bits %= (1LL << 61) - 1
    return -2 if bits == -1 else bits

cdef inline Value new_dict(Machine* vm, int64_t capacity) noexcept nogil:
    cdef Value* cell = new_object(vm, DICT, DICT_INDEX)
    cell[DICT_COUNT], cell[DICT_USED], cell[DICT_ENTRIES], cell[DICT_INDEX] = 0, 0, empty_store, FALSE
    if capacity:
        resize_dict(vm, object_at(cell), capacity)
    return object_at(cell)

cdef inline int64_t dict_count(Machine* vm, Value table) noexcept nogil:
    return integer_of(load(vm, slots(table), DICT_COUNT))

cdef inline int64_t dict_used(Machine* vm, Value table) noexcept nogil:
    return integer_of(load(vm, slots(table), DICT_USED))

cdef inline Value dict_entries(Machine* vm, Value table) noexcept nogil:
    return load(vm, slots(table), DICT_ENTRIES)

cdef inline Value entry_part(Machine* vm, Value table, int64_t entry, int part) noexcept nogil:
    """Returns the hash, the key or the value of an entry below `dict_used`."""
    return item_at(vm, dict_entries(vm, table), DICT_ENTRY_WORDS * entry + part)

cdef inline void set_entry_part(Machine* vm, Value table, int64_t entry, int part, Value value) noexcept nogil:
    store(vm, slots(dict_entries(vm, table)), ITEMS + DICT_ENTRY_WORDS * entry + part, value)


cdef inline uint32_t index_cell_at(Machine* vm, Value index, uint64_t at) noexcept nogil:
    cdef Value word = item_at(vm, index, at >> 1)
    return (<uint32_t*>&word)[at & 1]

cdef inline uint64_t index_mask(Value index) noexcept nogil:
    """The loader sees to it that an index has at least 8 bytes."""
    return (length_of(index) >> 2) - 1

cdef inline Probe start_probe(Machine* vm, Value table, Value bits) noexcept nogil:
    cdef Value index = load(vm, slots(table), DICT_INDEX)
    return Probe(dict_entries(vm, table), index, bits, dict_used(vm, table),
                 0 if index == FALSE else integer_of(bits), integer_of(bits), 0)

cdef inline void move_probe(Machine* vm, Probe* probe) noexcept nogil:
    probe.perturbation >>= 5
    probe.at = 5 * probe.at + probe.perturbation + 1
    probe.steps += 1
    vm.fuel -= 1

cdef inline int64_t next_candidate(Machine* vm, Probe* probe) noexcept nogil:
    """Returns the number of the next entry that has the hash, whose key may be ABSENT, or else NO_ENTRY."""
    cdef int64_t entry
    if probe.index == FALSE:
        while <int64_t>probe.at < probe.used:
            probe.at += 1
            if item_at(vm, probe.entries, DICT_ENTRY_WORDS * (probe.at - 1)) == probe.hash:
                return probe.at - 1
        return NO_ENTRY
    while probe.steps < length_of(probe.index):
        entry = <int64_t>index_cell_at(vm, probe.index, probe.at & index_mask(probe.index)) - 1
        if entry < 0:
            break
        move_probe(vm, probe)
        if entry < probe.used and item_at(vm, probe.entries, DICT_ENTRY_WORDS * entry) == probe.hash:
            return entry
    return NO_ENTRY

cdef inline Value simple_hash(Machine* vm, Value key) noexcept nogil:
    """Returns what an entry keeps of the hash of a fixnum or a text."""
    return dict_hash(fixnum_hash(key) if is_fixnum(key) else text_hash(vm, key))

cdef int64_t find_simple(Machine* vm, Value table, Value key) noexcept nogil:
    """Returns the entry of a fixnum or a text, or NO_ENTRY; or UNDECIDED if a key of another type has the same hash."""
    cdef Probe probe = start_probe(vm, table, simple_hash(vm, key))
    cdef int64_t entry
    cdef Value other
    while True:
        entry = next_candidate(vm, &probe)
        if entry < 0:
            return entry
        other = item_at(vm, probe.entries, DICT_ENTRY_WORDS * entry + DICT_KEY)
        if other == key or is_text(other) and not is_fixnum(key) and texts_equal(vm, other, key):
            return entry
        if not is_fixnum(other) and not is_text(other) and other != ABSENT:
            return UNDECIDED


cdef inline Probe probe_index(Value index, Value bits) noexcept nogil:
    return Probe(0, index, bits, 0, integer_of(bits), integer_of(bits), 0)

cdef inline void write_index_cell(Machine* vm, Value index, uint64_t at, uint32_t cell) noexcept nogil:
    if has_flag(index, COMMITTED):
        store_bytes(vm, index, 4 * (at & index_mask(index)), &cell, 4)
    else:
        (<uint32_t*>items(index))[at & index_mask(index)] = cell

cdef int64_t occupy_cell(Machine* vm, Value index, Value bits, int64_t entry) noexcept nogil:
    """Gives an entry the first free cell along the path of its hash. Returns how many cells of that path are vacated."""
    cdef Probe probe = probe_index(index, bits)
    cdef int64_t vacated = 0
    cdef uint64_t first = 0
    cdef uint32_t cell
    while probe.steps < length_of(index):
        cell = index_cell_at(vm, index, probe.at & index_mask(index))
        if cell == 0:
            break
        if cell == VACATED:
            first, vacated = first if vacated else probe.at, vacated + 1
        move_probe(vm, &probe)
    write_index_cell(vm, index, first if vacated else probe.at, entry + 1)
    return vacated

cdef void vacate_cell(Machine* vm, Value index, Value bits, int64_t entry) noexcept nogil:
    cdef Probe probe = probe_index(index, bits)
    while probe.steps < length_of(index) and index_cell_at(vm, index, probe.at & index_mask(index)) != entry + 1:
        move_probe(vm, &probe)
    write_index_cell(vm, index, probe.at, VACATED)

cdef void resize_dict(Machine* vm, Value table, int64_t capacity) noexcept nogil:
    """Gives the dict room for so many entries, or for those that it has, and drops the removed ones."""
    cdef int64_t entry, count = 0, size = 16, used = dict_used(vm, table)
    cdef Value* old = <Value*>raw_bytes(vm, dict_entries(vm, table), 0, used * DICT_ENTRY_WORDS * sizeof(Value))
    for entry in range(used):
        count += old[DICT_ENTRY_WORDS * entry + DICT_KEY] != ABSENT
    capacity, count = with_spare_room(max(capacity, count)), 0
    cdef Value index = FALSE, entries = new_store(vm, DICT_ENTRY_WORDS * capacity)
    memset(items(entries), 0, length_of(entries) * sizeof(Value))
    if capacity > SMALL_DICT:
        while 2 * size < 3 * capacity:
            size *= 2
        index = make_long(vm, BYTEVECTOR, 4 * size)
        memset(items(index), 0, 4 * size)
    charge(vm, used)
    for entry in range(used):
        if old[DICT_KEY] != ABSENT:
            copy_words(items(entries) + DICT_ENTRY_WORDS * count, old, DICT_ENTRY_WORDS)
            count += 1
            if index != FALSE:
                occupy_cell(vm, index, old[DICT_HASH], count - 1)
        old += DICT_ENTRY_WORDS
    store(vm, slots(table), DICT_COUNT, fixnum(count))
    store(vm, slots(table), DICT_USED, fixnum(count))
    store(vm, slots(table), DICT_ENTRIES, entries)
    store(vm, slots(table), DICT_INDEX, index)

cdef void add_entry(Machine* vm, Value table, Value bits, Value key, Value value) noexcept nogil:
    """Adds a key that the dict does not have. `bits` is from `dict_hash`."""
    cdef int64_t entry = dict_used(vm, table)
    if DICT_ENTRY_WORDS * (entry + 1) > length_of(dict_entries(vm, table)):
        resize_dict(vm, table, max(2 * min(dict_count(vm, table), entry), 4))
        if DICT_ENTRY_WORDS * (dict_used(vm, table) + 1) > length_of(dict_entries(vm, table)):
            resize_dict(vm, table, 2 * entry)       # its count was forged
        entry = dict_used(vm, table)
    cdef Value* entries = slots(dict_entries(vm, table))
    cdef Value index = load(vm, slots(table), DICT_INDEX)
    store(vm, entries, ITEMS + DICT_ENTRY_WORDS * entry + DICT_HASH, bits)
    store(vm, entries, ITEMS + DICT_ENTRY_WORDS * entry + DICT_KEY, key)
    store(vm, entries, ITEMS + DICT_ENTRY_WORDS * entry + DICT_VALUE, value)
    store(vm, slots(table), DICT_USED, fixnum(entry + 1))
    store(vm, slots(table), DICT_COUNT, fixnum(dict_count(vm, table) + 1))
    # Removing the last entry gives its room back but not its cell, so the index can fill while the entries do not.
    if index != FALSE and unlikely(occupy_cell(vm, index, bits, entry) > MOST_VACATED):
        resize_dict(vm, table, 2 * min(dict_count(vm, table), entry + 1))

cdef inline int64_t first_entry(Machine* vm, Value table) noexcept nogil:
    """Returns the number of the first entry that has not been removed."""
    if dict_used(vm, table) == 0 or entry_part(vm, table, 0, DICT_KEY) != ABSENT:
        return 0
    cdef Value removed = entry_part(vm, table, 0, DICT_VALUE)
    return integer_of(removed) if is_fixnum(removed) and 0 <= integer_of(removed) < dict_used(vm, table) else 0

cdef void remove_entry(Machine* vm, Value table, int64_t entry) noexcept nogil:
    cdef int64_t used = dict_used(vm, table), first = first_entry(vm, table)
    cdef Value index = load(vm, slots(table), DICT_INDEX)
    set_entry_part(vm, table, entry, DICT_KEY, ABSENT)
    set_entry_part(vm, table, entry, DICT_VALUE, 0)
    if entry == first:
        while first < used and entry_part(vm, table, first, DICT_KEY) == ABSENT:
            first += 1
        set_entry_part(vm, table, 0, DICT_VALUE, fixnum(first))
    store(vm, slots(table), DICT_COUNT, fixnum(dict_count(vm, table) - 1))
    if index != FALSE:
        vacate_cell(vm, index, entry_part(vm, table, entry, DICT_HASH), entry)
    # The last entry is never a removed one.
    while used and entry_part(vm, table, used - 1, DICT_KEY) == ABSENT:
        used -= 1
        store(vm, slots(table), DICT_USED, fixnum(used))


cdef int64_t find_name(Machine* vm, Value table, Value name) noexcept nogil:
    """Returns the entry of a text, or NO_ENTRY. It passes over keys of other types, so it suits a namespace."""
    cdef Probe probe = start_probe(vm, table, simple_hash(vm, name))
    cdef int64_t entry = next_candidate(vm, &probe)
    cdef Value other
    while entry >= 0:
        other = item_at(vm, probe.entries, DICT_ENTRY_WORDS * entry + DICT_KEY)
        if texts_equal(vm, other, name) if likely(is_text(other)) else is_rope(other) and strs_equal(vm, other, name):
            break
        entry = next_candidate(vm, &probe)
    return entry

cdef inline Value get_name(Machine* vm, Value table, Value name) noexcept nogil:
    """Returns the value for a text, or ABSENT."""
    cdef int64_t entry = find_name(vm, table, name)
    return ABSENT if entry < 0 else entry_part(vm, table, entry, DICT_VALUE)

cdef void put_named(Machine* vm, Value table, Value name, Value value) noexcept nogil:
    cdef int64_t entry = find_name(vm, table, name)
    if entry < 0:
        add_entry(vm, table, simple_hash(vm, name), name, value)
    else:
        set_entry_part(vm, table, entry, DICT_VALUE, value)
