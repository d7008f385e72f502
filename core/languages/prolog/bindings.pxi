# Binding variables and assigning slots in a way that backtracking undoes.
#
# A variable's stamp is the query's clock when it was made, and each choice point moves the clock on. So a binding
# goes on the trail only if the stamp is below the threshold, which is that of the newest choice point.
#
# An attributed variable is a LOGIC_VAR with three more values. Each is followed by the stamp of its last assignment, so
# it goes on the trail once for each choice point. Binding such a variable wakes goals, which interrupt the engine.

cdef enum:
    BOUND_EARLIER = 1
    BOUND_VAR = 2               # or the object whose slot was assigned
    BOUND_STAMP = 3
    # Only an assignment has these.
    BOUND_SLOT = 4
    BOUND_OLD = 5

cdef enum:
    VAR_ATTRIBUTES = 2          # a list of Module-Value
    VAR_DOMAIN = 4              # the integers that it may be, or NIL: see constraints/
    VAR_WATCHERS = 6
    ATTRIBUTED_SLOTS = 7

# Bits of the size in a header, which tell the longer object of each kind from the shorter.
cdef enum:
    ATTRIBUTED = 8 << SIZE_SHIFT
    ASSIGNMENT = 2 << SIZE_SHIFT
    NEEDS_CARE = COMMITTED | MATURE | ATTRIBUTED    # a variable with none of these is bound by `bind_new`

cdef int64_t INTERRUPTED = 1LL << 59    # in the machine's alarm, where it asks for a poll but no collection

cdef void* logic_handlers[LOGIC_HANDLERS]
cdef void* waking_handlers[LOGIC_HANDLERS]  # the same one for every instruction


cdef inline bint is_interrupted(Machine* vm) noexcept nogil:
    return vm.prover.handlers[1] != logic_handlers[1]

cdef void interrupt(Machine* vm) noexcept nogil:
    """Makes the engine look at each instruction before it runs it, and stop at its next call, return or failure."""
    vm.alarm |= INTERRUPTED
    if not is_interrupted(vm):
        memcpy(vm.prover.handlers, waking_handlers, sizeof(vm.prover.handlers))

cdef void end_interruption(Machine* vm) noexcept nogil:
    vm.alarm &= ~INTERRUPTED
    vm.prover.woken, vm.prover.keeps_barrier = NIL, False
    memcpy(vm.prover.handlers, logic_handlers, sizeof(vm.prover.handlers))

cdef void wake(Machine* vm, Value goal) noexcept nogil:
    """Has a goal of the library run before the goal that follows the present one."""
    charge(vm, 4)
    vm.prover.woken = cons(vm, goal, vm.prover.woken)
    interrupt(vm)


cdef inline Value attribute_slot(Machine* vm, Value var, int slot) noexcept nogil:
    """Returns a variable's attributes, domain or watchers, which are NIL for a plain one."""
    return load(vm, slots(var), slot) if has_flag(var, ATTRIBUTED) else NIL

cdef inline bint has_attributes(Machine* vm, Value term) noexcept nogil:
    return is_var(term) and (attribute_slot(vm, term, VAR_ATTRIBUTES) != NIL or attribute_slot(vm, term, VAR_DOMAIN) != NIL)

cdef Value new_attributed_var(Machine* vm, Value stamp) noexcept nogil:
    cdef Value* cell = new_object(vm, LOGIC_VAR, ATTRIBUTED_SLOTS)
    cdef int slot
    for slot in range(1, ATTRIBUTED_SLOTS + 1):
        cell[slot] = stamp if slot & 1 else NIL
    return object_at(cell)

cdef inline Value as_attributed(Machine* vm, Value var) noexcept nogil:
    """Returns the variable, or a new one that can have attributes, to which it binds a plain one."""
    cdef Value made = var if has_flag(var, ATTRIBUTED) else new_attributed_var(vm, vm.prover.clock)
    if made != var:
        bind_quietly(vm, var, made)
    return made


cdef inline bint needs_care(Value var, Value term) noexcept nogil:
    return unlikely(slots(var)[0] & NEEDS_CARE) and (is_pointer(term) or slots(var)[0] & (COMMITTED | ATTRIBUTED))

cdef inline void bind_var(Machine* vm, Value var, Value term) noexcept nogil:
    if needs_care(var, term):
        bind_with_care(vm, var, term)
    else:
        bind_new(vm, var, term)

cdef inline void bind_new(Machine* vm, Value var, Value term) noexcept nogil:
    """Binds a plain variable that needs no write barrier."""
    if slots(var)[CONTENT] < vm.prover.threshold:
        vm.prover.trail = make3(vm, BOUND, vm.prover.trail, var, slots(var)[CONTENT])
    slots(var)[CONTENT] = term

cdef inline void bind_quietly(Machine* vm, Value var, Value term) noexcept nogil:
    """Binds any variable, and wakes nothing."""
    cdef Value stamp = load(vm, slots(var), CONTENT)
    if stamp < vm.prover.threshold:
        vm.prover.trail = make3(vm, BOUND, vm.prover.trail, var, stamp)
    store(vm, slots(var), CONTENT, term)

cdef void bind_with_care(Machine* vm, Value var, Value term) noexcept nogil:
    cdef Value parts[3]
    if has_flag(var, ATTRIBUTED):
        if is_var(term) and not has_flag(term, ATTRIBUTED):
            var, term = term, var
        else:
            parts[0], parts[1], parts[2] = attribute_slot(vm, var, VAR_DOMAIN), attribute_slot(vm, var, VAR_WATCHERS), term
            if parts[0] != NIL:
                wake(vm, make_term(vm, atoms.domain_unified, parts, 3))
            wake_attributes(vm, var, term)
    bind_quietly(vm, var, term)

cdef inline void wake_attributes(Machine* vm, Value var, Value term) noexcept nogil:
    if attribute_slot(vm, var, VAR_ATTRIBUTES) != NIL:
        wake(vm, term2(vm, atoms.unified, attribute_slot(vm, var, VAR_ATTRIBUTES), term))


cdef void trail_assignment(Machine* vm, Value target, int64_t slot, Value stamp) noexcept nogil:
    cdef Value* cell = new_object(vm, BOUND, BOUND_OLD)
    cell[BOUND_EARLIER], cell[BOUND_VAR], cell[BOUND_STAMP] = vm.prover.trail, target, stamp
    cell[BOUND_SLOT], cell[BOUND_OLD] = fixnum(slot), load(vm, cells(target), slot)
    vm.prover.trail = object_at(cell)

cdef inline void set_attribute_slot(Machine* vm, Value var, int slot, Value value) noexcept nogil:
    cdef Value stamp = load(vm, slots(var), slot + 1)
    if stamp < vm.prover.threshold:
        trail_assignment(vm, var, slot, stamp)
        store(vm, slots(var), slot + 1, vm.prover.clock)
    store(vm, slots(var), slot, value)

cdef inline bint is_lost_on_backtracking(Machine* vm, Value compound) noexcept nogil:
    """
    Says whether a term is surely newer than the newest choice point. It has no stamp, but the nursery is filled in order.
    Whatever makes a term outlast backtracking calls `note_choice`, after which that term counts as old.
    """
    cdef Value choice = vm.prover.choice
    if choice == NIL or vm.prover.threshold != slots(choice)[CHOICE_STAMP]:     # or one has been put off
        return vm.prover.threshold == FIRST_STAMP
    return vm.since_choice <= cells(compound) < vm.free and not cells(compound) < slots(choice) < vm.free

cdef inline void set_argument(Machine* vm, Value compound, int64_t index, Value value) noexcept nogil:
    if not is_lost_on_backtracking(vm, compound):
        trail_assignment(vm, compound, argument_slot(compound, index), FIRST_STAMP)
    store(vm, cells(compound), argument_slot(compound, index), value)

cdef inline void undo_assignment(Machine* vm, Value* entry) noexcept nogil:
    store(vm, cells(entry[BOUND_VAR]), integer_of(entry[BOUND_SLOT]), entry[BOUND_OLD])
    if is_var(entry[BOUND_VAR]):
        store(vm, slots(entry[BOUND_VAR]), integer_of(entry[BOUND_SLOT]) + 1, entry[BOUND_STAMP])

cdef void undo_entry(Machine* vm, Value* entry) noexcept nogil:
    if entry[0] & ASSIGNMENT:
        undo_assignment(vm, entry)
    else:
        store(vm, slots(entry[BOUND_VAR]), CONTENT, entry[BOUND_STAMP])

cdef inline void unbind_to(Machine* vm, Value mark) noexcept nogil:
    cdef Value entry = vm.prover.trail
    cdef Value* var
    while entry != mark and likely(entry != NIL):
        var = slots(slots(entry)[BOUND_VAR])
        if unlikely(slots(entry)[0] & ASSIGNMENT) or unlikely(var[0] & COMMITTED):
            undo_entry(vm, slots(entry))
        else:
            var[CONTENT] = slots(entry)[BOUND_STAMP]
        entry = slots(entry)[BOUND_EARLIER]
        charge(vm, 1)       # a forged snapshot's trail may be circular
    vm.prover.trail = entry

cdef inline int64_t changed_slot(Value entry) noexcept nogil:
    return integer_of(slots(entry)[BOUND_SLOT]) if has_flag(entry, ASSIGNMENT) else CONTENT

cdef Value take_back(Machine* vm, Value entry, Value mark, Value changes) noexcept nogil:
    """
    Undoes the trail from an entry down to the mark, but leaves it on the trail. Returns `changes` with each entry and its
    new value put in front, oldest first, for `redo`.
    """
    cdef Value value
    while entry != mark and entry != NIL:
        charge(vm, 4)
        value = load(vm, cells(slots(entry)[BOUND_VAR]), changed_slot(entry))
        if not is_stamp(value):
            changes = cons(vm, cons(vm, entry, value), changes)
        undo_entry(vm, slots(entry))
        entry = slots(entry)[BOUND_EARLIER]
    return changes

cdef void redo(Machine* vm, Value changes) noexcept nogil:
    """The list may have come from a snapshot, so its shape is checked."""
    cdef Value change, entry
    for _ in range(need_list(vm, changes)):
        charge(vm, 4)
        change, changes = argument(vm, changes, 0), argument(vm, changes, 1)
        entry = car(vm, change) if is_pair(change) else NIL
        if has_kind(entry, BOUND):
            store(vm, cells(slots(entry)[BOUND_VAR]), changed_slot(entry), cdr(vm, change))

cdef inline Value start_attempt(Machine* vm) noexcept nogil:
    """Makes every binding from here on one that can be undone. Returns the old threshold."""
    cdef Value threshold = vm.prover.threshold
    vm.prover.threshold = vm.prover.clock = next_stamp(vm.prover.clock)
    return threshold

cdef inline void undo_attempt(Machine* vm, Value mark, Value threshold) noexcept nogil:
    """Takes back a trial unification, and whatever it woke."""
    unbind_to(vm, mark)
    vm.prover.threshold, vm.prover.woken = threshold, NIL
