# Copying terms, within a query and into and out of one. A cyclic term has no copy, but attributes may be any graph.

cdef enum Copying:
    RENAMING                    # with attributes
    PERSISTING                  # likewise, for a copy that backtracking leaves, and whose variables so count as old
    STRIPPING                   # without attributes, like the rest
    IMPORTING                   # from Scheme, where pairs and strings can change and a variable is only a name
    EXPORTING

cdef struct Copy:
    Copying how
    Value unfinished            # a list of the variables whose attributes are still to be copied


cdef Value copy_variable(Machine* vm, Value key, Copy* copy) noexcept nogil:
    cdef Value stamp = FIRST_STAMP if copy.how == PERSISTING else vm.prover.clock, made = map_get(&vm.seen, key)
    if made:
        return made
    if copy.how == EXPORTING:
        start_message(vm, FALSE, "_")
        put_integer(vm, vm.seen.count, 10)
        made = term1(vm, names.logic_variable, intern(vm, vm.text.data, vm.text.count))
    elif copy.how < STRIPPING and has_attributes(vm, key):
        made, copy.unfinished = new_attributed_var(vm, stamp), cons(vm, key, copy.unfinished)
    else:
        made = make1(vm, LOGIC_VAR, stamp)
    if key != names.underscore:
        map_put(vm, &vm.seen, key, made)
    return made

cdef inline Value copy_leaf(Machine* vm, Value term, Copy* copy) noexcept nogil:
    if is_var(term):
        return copy_variable(vm, term, copy)
    if copy.how < IMPORTING:
        return term
    if has_kind(term, STRING):
        return make_string(vm, chars_of(vm, term), length_of(term))
    if copy.how == EXPORTING:
        return term
    if is_named_variable(term):
        return copy_variable(vm, arguments_of(term)[0] or ONE, copy)
    if is_date(term):           # whose parts that are #f must stay so
        return make_date(vm, arguments_of(term))
    return atoms.true if term == TRUE else atoms.false if term == FALSE else atom_of(term)

cdef inline Value copy_node(Machine* vm, Value compound, bint every_part) noexcept nogil:
    """Copies a compound term's own cells, and leaves on `vm.work` the address of each argument that needs copying."""
    cdef int64_t slot, words = size_of(cells(compound))
    charge(vm, words)
    cdef Value* cell = new_object(vm, kind_of(compound), words - 1)
    for slot in range(words - 1, 0, -1):
        cell[slot] = load(vm, cells(compound), slot)
        if is_pointer(cell[slot]) or every_part and slot >= argument_slot(compound, 0):
            push(vm, &vm.work, <Value>(cell + slot))
    return moved(compound, cells(compound), cell)

cdef void copy_attributes(Machine* vm, Copy* copy) noexcept nogil:
    """Keeps what the attributes share, since one constraint or waiting goal is known to several variables."""
    cdef int64_t slot, base = vm.work.count
    cdef Value var, term
    cdef Value* target
    while copy.unfinished != NIL:
        var, copy.unfinished = arguments_of(copy.unfinished)[0], arguments_of(copy.unfinished)[1]
        for slot in range(VAR_ATTRIBUTES, ATTRIBUTED_SLOTS, 2):
            target = slots(map_get(&vm.seen, var)) + slot
            target[0] = attribute_slot(vm, var, slot)
            push(vm, &vm.work, <Value>target)
        while vm.work.count > base:
            target = <Value*>pop(&vm.work)
            term = deref(vm, target[0])
            charge(vm, 6)
            if is_compound(term) and not map_get(&vm.seen, term):
                map_put(vm, &vm.seen, term, copy_node(vm, term, False))
            target[0] = map_get(&vm.seen, term) if is_compound(term) else copy_leaf(vm, term, copy)

cdef Value refuse_cyclic_value(Machine* _, Value* __, int ___) except -1:
    raise face.ConversionError("a term that contains itself cannot go into or out of a query")

cdef Value copy_term(Machine* vm, Value term, Copying how) noexcept nogil:
    """Sets `vm.prover.copied_ground`. A cycle shows when a landmark, moved ever less often, is met inside itself."""
    cdef int64_t base = vm.work.count, steps = 0, landmark_depth = 0
    cdef Value result, landmark = NIL
    cdef Value* target = &result
    cdef Copy copy = Copy(how, NIL)
    while True:
        term = deref(vm, term)
        if is_compound(term) and not (how == IMPORTING and (is_named_variable(term) or is_date(term))):
            steps += 1
            if landmark == NIL or not steps & (steps - 1):
                landmark, landmark_depth = term, vm.work.count
            elif unlikely(term == landmark) and how < IMPORTING:
                representation_error(vm, "acyclic_term")
            elif unlikely(term == landmark):
                in_python(vm, refuse_cyclic_value, NULL, 0)
            target[0] = copy_node(vm, term, how == IMPORTING)
        else:
            target[0] = copy_leaf(vm, term, &copy)
        if vm.work.count == base:
            break
        target = <Value*>pop(&vm.work)
        term = target[0]
        if vm.work.count < landmark_depth:
            landmark = NIL
    vm.prover.copied_ground = vm.seen.count == 0
    if vm.seen.count:
        copy_attributes(vm, &copy)
        clear_map(&vm.seen)
    if how == PERSISTING:
        note_choice(vm)
    return result


cdef struct Ancestor:
    Value original
    Value copy
    int64_t done                # how many of its arguments
    int64_t is_ground

cdef Value share_ground_parts(Machine* vm, Value original, Value copy) noexcept nogil:
    """Returns a fresh copy of a compound term with the original's own ground parts put back in it."""
    cdef int64_t base = vm.work.count
    cdef Ancestor* top
    cdef Value part
    push_both(vm, original, copy)
    push_both(vm, 0, True)
    while True:
        charge(vm, 1)
        top = <Ancestor*>(vm.work.data + vm.work.count) - 1
        if top.done < arity_of(top.original):
            part, top.done = argument(vm, top.original, top.done), top.done + 1
            top.is_ground &= not is_var(part)
            if is_compound(part):
                push_both(vm, part, arguments_of(top.copy)[top.done - 1])
                push_both(vm, 0, True)
            continue
        part = top.original if top.is_ground else top.copy
        vm.work.count -= sizeof(Ancestor) // sizeof(Value)
        if vm.work.count == base:
            return part
        arguments_of(top[-1].copy)[top[-1].done - 1] = part
        top[-1].is_ground &= top.is_ground
