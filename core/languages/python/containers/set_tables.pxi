# The hash table of a set or a frozen set. It probes, grows and merges as CPython's does, and so has the same order.
#
# What the loader must check, of an object with five slots:
#
#   - SET_COUNT and SET_FILL are fixnums, with 0 <= count <= fill <= the length of SET_KEYS.
#   - SET_KEYS is a VECTOR whose length is 0, or a power of two from 8 up.
#   - Unless that is 0, SET_HASHES is a BYTEVECTOR with 8 bytes for each key.
#
# Nothing else is trusted. Every search is bounded, so wrong counts or hashes give wrong answers at worst.

cdef enum:
    SET_COUNT = 1
    SET_FILL = 2                # cells that hold a key, or once did
    SET_KEYS = 3                # each a key, ABSENT if it never held one, or REMOVED
    SET_HASHES = 4
    SET_NOTE = 5                # of a set, where `pop` looks next; of a frozen set, its hash; or FALSE
    REMOVED = END_OF_FILE
    LEAST_SET_CELLS = 8
    LINEAR_PROBES = 9

# Goes through the cells in which a hash may be: runs of neighbours, between pseudo-random jumps.
cdef struct SetProbe:
    uint64_t mask
    uint64_t perturbation
    uint64_t start
    uint64_t at
    uint64_t last
    int64_t jumps_left


cdef inline bint is_any_set(Value value) noexcept nogil:
    return has_kind(value, SET) or has_kind(value, FROZEN_SET)

cdef inline Value new_set(Machine* vm, Kind kind) noexcept nogil:
    cdef Value* cell = new_object(vm, kind, SET_NOTE)
    cell[SET_COUNT], cell[SET_FILL], cell[SET_KEYS], cell[SET_HASHES], cell[SET_NOTE] = 0, 0, empty_store, FALSE, FALSE
    return object_at(cell)

cdef inline int64_t set_count(Machine* vm, Value table) noexcept nogil:
    return integer_of(load(vm, slots(table), SET_COUNT))

cdef inline int64_t set_fill(Machine* vm, Value table) noexcept nogil:
    return integer_of(load(vm, slots(table), SET_FILL))

cdef inline Value set_keys(Machine* vm, Value table) noexcept nogil:
    return load(vm, slots(table), SET_KEYS)

cdef inline int64_t set_mask(Machine* vm, Value table) noexcept nogil:
    """A set has no cells until it needs them, and counts as having the fewest."""
    return max(length_of(set_keys(vm, table)), LEAST_SET_CELLS) - 1

cdef inline int64_t member_hash(Machine* vm, Value table, int64_t at) noexcept nogil:
    return item_at(vm, load(vm, slots(table), SET_HASHES), at)

cdef inline bint is_member(Value key) noexcept nogil:
    return key != ABSENT and key != REMOVED

cdef inline int64_t next_member(Machine* vm, Value keys, int64_t at) noexcept nogil:
    """Returns the first cell from `at` on that holds a key, or else one that is past the last."""
    cdef int64_t start = at
    while at < length_of(keys) and not is_member(item_at(vm, keys, at)):
        at += 1
    charge(vm, 1 + (at - start >> 2))
    return at

cdef inline void set_counts(Machine* vm, Value table, int64_t count, int64_t fill) noexcept nogil:
    store(vm, slots(table), SET_COUNT, fixnum(count))
    store(vm, slots(table), SET_FILL, fixnum(fill))

cdef void set_cells(Machine* vm, Value table, Value keys, Value hashes, int64_t count, int64_t fill) noexcept nogil:
    store(vm, slots(table), SET_KEYS, keys)
    store(vm, slots(table), SET_HASHES, hashes)
    set_counts(vm, table, count, fill)

cdef inline void clear_set(Machine* vm, Value table) noexcept nogil:
    set_cells(vm, table, empty_store, FALSE, 0, 0)


cdef inline void begin_run(SetProbe* probe, uint64_t start) noexcept nogil:
    probe.start = probe.at = start & probe.mask
    probe.last = probe.at + LINEAR_PROBES if probe.at + LINEAR_PROBES <= probe.mask else probe.at

cdef inline SetProbe start_set_probe(Value keys, int64_t bits) noexcept nogil:
    """There must be cells. The jumps reach all of them, once the 13 that use up the hash are over."""
    cdef SetProbe probe
    probe.mask, probe.perturbation, probe.jumps_left = length_of(keys) - 1, bits, length_of(keys) + 13
    begin_run(&probe, bits)
    return probe

cdef inline bint move_set_probe(Machine* vm, SetProbe* probe) noexcept nogil:
    """Returns false once it has been to every cell."""
    if probe.at < probe.last:
        probe.at += 1
        return True
    charge(vm, 2)
    probe.perturbation >>= 5
    probe.jumps_left -= 1
    begin_run(probe, 5 * probe.start + 1 + probe.perturbation)
    return probe.jumps_left > 0

cdef inline int64_t search_set(Machine* vm, Value table, Value key, int64_t bits, int64_t* vacancy,
                               int depth) noexcept nogil:
    """Returns the key's cell, UNDECIDED or NO_ENTRY. With the last, `vacancy` is where it belongs, or -1 if nowhere."""
    cdef Value held, keys = set_keys(vm, table)
    cdef int outcome
    vacancy[0] = -1
    if length_of(keys) == 0:
        return NO_ENTRY
    cdef SetProbe probe = start_set_probe(keys, bits)
    while True:
        held = item_at(vm, keys, probe.at)
        if held == ABSENT:
            if vacancy[0] < 0:
                vacancy[0] = probe.at
            return NO_ENTRY
        if held == REMOVED:
            vacancy[0] = probe.at
        elif held == key:
            return probe.at
        elif not are_fixnums(held, key) and member_hash(vm, table, probe.at) == bits:
            outcome = matches_key(vm, held, key, depth)
            if outcome:
                return <int64_t>probe.at if outcome > 0 else UNDECIDED
        if not move_set_probe(vm, &probe):
            return NO_ENTRY

cdef int64_t find_in_set(Machine* vm, Value table, Value key, int64_t bits, int depth) noexcept nogil:
    cdef int64_t vacancy
    return search_set(vm, table, key, bits, &vacancy, depth)

cdef Value members_with_hash(Machine* vm, Value table, int64_t bits) noexcept nogil:
    """Returns a list of them, in which one may be more than once."""
    cdef Value keys = set_keys(vm, table), found = new_list(vm, 0)
    cdef SetProbe probe = start_set_probe(keys, bits)
    while length_of(keys) and item_at(vm, keys, probe.at) != ABSENT:
        if item_at(vm, keys, probe.at) != REMOVED and member_hash(vm, table, probe.at) == bits:
            append_item(vm, found, item_at(vm, keys, probe.at))
        if not move_set_probe(vm, &probe):
            break
    return found

cdef int includes_members(Machine* vm, Value table, Value other, int depth) noexcept nogil:
    """Says whether a set has all the members of another: 1, 0 or UNDECIDED."""
    cdef Value keys = set_keys(vm, other)
    cdef int64_t found, at = next_member(vm, keys, 0)
    while at < length_of(keys):
        found = find_in_set(vm, table, item_at(vm, keys, at), member_hash(vm, other, at), depth)
        if found < 0:
            return 0 if found == NO_ENTRY else UNDECIDED
        at = next_member(vm, keys, at + 1)
    return 1


cdef void refill_set(Machine* vm, Value table, int64_t size, Value source) noexcept nogil:
    """Gives a set so many new cells, holding the members of a set, which may be itself."""
    cdef Value old = set_keys(vm, source), keys = new_store(vm, size), hashes = make_long(vm, BYTEVECTOR, 8 * size)
    cdef int64_t at, bits, count = 0
    cdef SetProbe probe
    for at in range(size):
        items(keys)[at], items(hashes)[at] = ABSENT, 0
    at = next_member(vm, old, 0)
    while at < length_of(old) and count < size:
        bits = member_hash(vm, source, at)
        probe = start_set_probe(keys, bits)
        while items(keys)[probe.at] != ABSENT:
            move_set_probe(vm, &probe)
        items(keys)[probe.at], items(hashes)[probe.at] = item_at(vm, old, at), bits
        at, count = next_member(vm, old, at + 1), count + 1
    set_cells(vm, table, keys, hashes, count, count)

cdef inline int64_t cells_above(int64_t least) noexcept nogil:
    cdef int64_t size = LEAST_SET_CELLS
    while size <= least:
        size *= 2
    return size

cdef void regrow_set(Machine* vm, Value table) noexcept nogil:
    cdef int64_t count = set_count(vm, table)
    refill_set(vm, table, cells_above(count * (2 if count > 50_000 else 4)), table)

cdef inline int64_t cells_for_more(Machine* vm, Value table, int64_t more) noexcept nogil:
    """Returns how many cells a set should get before so many keys are merged into it, or 0 if it has enough."""
    if 5 * (set_fill(vm, table) + more) < 3 * set_mask(vm, table):
        return 0
    return cells_above(2 * (set_count(vm, table) + more))

cdef void reserve_members(Machine* vm, Value table, int64_t more) noexcept nogil:
    cdef int64_t size = cells_for_more(vm, table, more)
    if size:
        refill_set(vm, table, size, table)

cdef Value copy_of_store(Machine* vm, Value original) noexcept nogil:
    """Copies a VECTOR, or a BYTEVECTOR."""
    cdef Value made = make_long(vm, kind_of(original), length_of(original))
    cdef int64_t size = length_of(original) * item_width(kind_of(original))
    memcpy(items(made), raw_bytes(vm, original, 0, size), size)
    return made

cdef void copy_members(Machine* vm, Value table, Value source) noexcept nogil:
    """Fills a set that has no keys with those of another, which takes no comparisons."""
    cdef int64_t count = set_count(vm, source), size = cells_for_more(vm, table, count) or set_mask(vm, table) + 1
    if size == length_of(set_keys(vm, source)) and count == set_fill(vm, source):
        set_cells(vm, table, copy_of_store(vm, set_keys(vm, source)),
                  copy_of_store(vm, load(vm, slots(source), SET_HASHES)), count, count)
    elif count:
        refill_set(vm, table, size, source)

cdef bint add_to_set(Machine* vm, Value table, Value key, int64_t bits) noexcept nogil:
    """Adds a key unless the set has it. Returns false, with nothing changed, if guest code must search."""
    if length_of(set_keys(vm, table)) == 0:
        refill_set(vm, table, LEAST_SET_CELLS, table)
    cdef int64_t at, found = search_set(vm, table, key, bits, &at, 0)
    if found != NO_ENTRY:
        return found >= 0
    if at < 0:      # every cell is taken, so its counts were forged
        refill_set(vm, table, 2 * length_of(set_keys(vm, table)), table)
        return add_to_set(vm, table, key, bits)
    cdef Value keys = set_keys(vm, table), hashes = load(vm, slots(table), SET_HASHES)
    cdef bint is_fresh = item_at(vm, keys, at) == ABSENT
    cdef int64_t fill = min(set_fill(vm, table) + is_fresh, length_of(keys))
    store(vm, slots(keys), ITEMS + at, given_key(key))
    if has_flag(hashes, COMMITTED):
        store_bytes(vm, hashes, 8 * at, &bits, 8)
    else:
        items(hashes)[at] = bits
    set_counts(vm, table, min(set_count(vm, table) + 1, fill), fill)
    if is_fresh and 5 * fill >= 3 * (length_of(keys) - 1):
        regrow_set(vm, table)
    return True

cdef inline void remove_member(Machine* vm, Value table, int64_t at) noexcept nogil:
    store(vm, slots(set_keys(vm, table)), ITEMS + at, REMOVED)
    store(vm, slots(table), SET_COUNT, fixnum(max(set_count(vm, table) - 1, 0)))


cdef int64_t hash_of_set(Machine* vm, Value table) noexcept nogil:
    cdef Value keys = set_keys(vm, table), noted = load(vm, slots(table), SET_NOTE)
    if noted != FALSE:
        return bits_of_hash(noted)
    cdef uint64_t bits, mixed = (set_count(vm, table) + 1) * 1927868237ULL
    cdef int64_t at = next_member(vm, keys, 0)
    while at < length_of(keys):
        bits = member_hash(vm, table, at)
        mixed ^= (bits ^ 89869747ULL ^ bits << 16) * 3644798167ULL
        at = next_member(vm, keys, at + 1)
    mixed = (mixed ^ mixed >> 11 ^ mixed >> 25) * 69069 + 907133923
    if <int64_t>mixed == -1:
        mixed = 590923713
    if not has_flag(table, COMMITTED):
        store(vm, slots(table), SET_NOTE, hash_as_integer(vm, mixed))
    return mixed
