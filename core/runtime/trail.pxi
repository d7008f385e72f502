# The trail: how backtracking undoes assignments. It is off until a search makes its first choice, and it
# ends with the turn, so nothing committed is ever undone. Every write that a guest asks for comes through here.
#
# Two kinds of write need no entry: those to an object newer than the latest choice, and repeated ones.

cdef enum:
    TRAIL_EARLIER = 1
    TRAIL_DEPTH = 2
    TRAIL_TARGET = 3            # a global's name, a table, a string or bytevector, or any other object
    TRAIL_KEY = 4
    TRAIL_OLD = 5               # for a table, the entry's value and number as a pair, or NIL


cdef inline bint is_trailing(Machine* vm) noexcept nogil:
    return unlikely(vm.registers.trail != FALSE)

cdef inline int64_t trail_depth(Machine* vm) noexcept nogil:
    return integer_of(slots(vm.registers.trail)[TRAIL_DEPTH]) if is_pointer(vm.registers.trail) else 0

cdef bint needs_undoing(Machine* vm, Value target, Value key) noexcept nogil:
    cdef Trailed* recent = vm.trailed + (scramble(target + 31 * key) & (TRAIL_CACHE - 1))
    if is_pointer(target) and vm.since_choice <= cells(target) < vm.free:
        return False
    if recent.target == target and recent.key == key and recent.epoch == vm.trail_epoch:
        return False
    recent[0] = Trailed(target, key, vm.trail_epoch)
    return True

cdef void remember(Machine* vm, Value target, Value key, Value old) noexcept nogil:
    cdef Value* cell = new_object(vm, TRAIL, TRAIL_OLD)
    cell[TRAIL_EARLIER], cell[TRAIL_DEPTH] = vm.registers.trail, fixnum(trail_depth(vm) + 1)
    cell[TRAIL_TARGET], cell[TRAIL_KEY], cell[TRAIL_OLD] = target, key, old
    vm.registers.trail = object_at(cell)
    vm.fuel -= 2

cdef inline void assign(Machine* vm, Value target, int64_t slot, Value value) noexcept nogil:
    if is_trailing(vm) and needs_undoing(vm, target, slot):
        remember(vm, target, fixnum(slot), load(vm, cells(target), slot))
    store(vm, cells(target), slot, value)

cdef inline void assign_global(Machine* vm, Value name, Value value) noexcept nogil:
    # The library's own globals are left alone: the search is among them.
    if is_trailing(vm) and not symbol_of(name).is_twin and needs_undoing(vm, name, 0):
        remember(vm, name, FALSE, global_value(vm, name))
    set_global(vm, name, value)

cdef inline void assign_bytes(Machine* vm, Value target, int64_t start, const void* source, int64_t count) noexcept nogil:
    cdef Value old
    if is_trailing(vm) and needs_undoing(vm, target, start + count * (8 * size_of(cells(target)))):
        old = make_long(vm, BYTEVECTOR, count)
        memcpy(items(old), raw_bytes(vm, target, start, start + count), count)
        remember(vm, target, fixnum(start), old)
    store_bytes(vm, target, start, source, count)

cdef inline void put_or_remove(Machine* vm, Value table, Value key, Value value) noexcept nogil:
    if value == UNBOUND:
        table_remove(vm, table, key)
    else:
        table_put(vm, table, key, value)

cdef inline void assign_entry(Machine* vm, Value table, Value key, Value value) noexcept nogil:
    """Sets the key's value, or removes the key if `value` is UNBOUND, in a way that backtracking can undo."""
    cdef Value entry
    if is_trailing(vm) and needs_undoing(vm, table, key):
        entry = find_entry(vm, table, key)
        if entry == NIL:
            remember(vm, table, key, NIL)
        else:
            remember(vm, table, slots(entry)[ENTRY_KEY], cons(vm, slots(entry)[ENTRY_VALUE], slots(entry)[ENTRY_NUMBER]))
    put_or_remove(vm, table, key, value)

cdef void restore_entry(Machine* vm, Value table, Value key, Value old) noexcept nogil:
    """Undoes a change to a table's entry, which gets back its old place in the order."""
    cdef int64_t bits = key_hash(vm, table, key)
    table_remove(vm, table, key)
    if old != NIL:
        add_to_slot(vm, table, TABLE_COUNT, 1)
        set_chain(vm, table, bits, make_entry(vm, bits, key, car(vm, old), cdr(vm, old), chain_for(vm, table, bits)))

cdef void undo_to(Machine* vm, int64_t depth) noexcept nogil:
    cdef Value target, key, old
    cdef Value* step
    note_choice(vm)
    while trail_depth(vm) > max(depth, 0):
        charge(vm, 2)
        step = slots(vm.registers.trail)
        target, key, old, vm.registers.trail = step[TRAIL_TARGET], step[TRAIL_KEY], step[TRAIL_OLD], step[TRAIL_EARLIER]
        if is_symbol(target):
            set_global(vm, target, old)
        elif has_kind(target, TABLE):
            restore_entry(vm, target, key, old)
        elif is_raw(cells(target)[0]):
            store_bytes(vm, target, integer_of(key), items(old), length_of(old))
        else:
            store(vm, cells(target), integer_of(key), old)
