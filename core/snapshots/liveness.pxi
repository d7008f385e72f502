# Which variables a frame still needs: those that the forms after its call mention. A snapshot leaves out the rest,
# which may be large, or Python objects that the computation has finished with.
#
# `vm.seen` takes each form to the form that it is part of, and each variable to one of these.

cdef enum:
    NEEDED = 1
    BOUND_AGAIN = 2             # before any use of it


cdef inline bint has_subforms(Value form) noexcept nogil:
    """Says whether the form has parts that run in the same frame. A loop's lambda has, but not one that makes a closure."""
    if has_kind(form, LAMBDA_FORM):
        return slots(form)[LAMBDA_CODE] == FALSE
    return is_form_node(form) and not is_constant(form)

cdef inline bint writes_register(Value form) noexcept nogil:
    """Says whether the form assigns a variable that has no box, which takes nothing of what the variable holds."""
    return has_kind(form, ASSIGN_FORM) and has_kind(slots(form)[TARGET], VARIABLE) and not is_boxed(slots(form)[TARGET])

cdef void push_subforms(Machine* vm, Value form, int64_t first_slot) noexcept nogil:
    cdef int64_t slot
    if has_kind(form, LAMBDA_FORM):
        push(vm, &vm.work, slots(form)[LAMBDA_BODY])
        return
    charge(vm, size_of(slots(form)))
    for slot in range(first_slot, size_of(slots(form))):
        push(vm, &vm.work, slots(form)[slot])

cdef void note_parents(Machine* vm, Value form) noexcept nogil:
    cdef int64_t index, first, base = vm.work.count
    push(vm, &vm.work, form)
    while vm.work.count > base:
        form = pop(&vm.work)
        if has_subforms(form):
            first = vm.work.count
            push_subforms(vm, form, 1)
            for index in range(first, vm.work.count):
                if has_subforms(vm.work.data[index]):
                    map_put(vm, &vm.seen, vm.work.data[index], form)

cdef inline void note_fate(Machine* vm, Value form, int fate) noexcept nogil:
    """Notes whether a variable is needed or is bound again, unless that has been noted already."""
    if has_kind(form, VARIABLE) and not map_get(&vm.seen, form):
        map_put(vm, &vm.seen, form, fate)

cdef void note_mentions(Machine* vm, int64_t base) noexcept nogil:
    """Takes the forms above `base` from `vm.work`, and notes the fate of each variable that they mention."""
    cdef Value form, rest
    cdef int64_t index
    while vm.work.count > base:
        form = pop(&vm.work)
        note_fate(vm, form, NEEDED)
        for index in range(0, length_of(form) - 1 if has_kind(form, BIND_FORM) else 0, 2):
            note_fate(vm, items(form)[index], BOUND_AGAIN)
        if has_kind(form, LAMBDA_FORM):
            rest = slots(form)[LAMBDA_PARAMETERS if has_subforms(form) else LAMBDA_CAPTURED]
            while rest != NIL:
                note_fate(vm, car(vm, rest), BOUND_AGAIN if has_subforms(form) else NEEDED)
                rest = cdr(vm, rest)
        if has_subforms(form):
            push_subforms(vm, form, NEW_VALUE if writes_register(form) else 1)

cdef void push_what_follows(Machine* vm, Value form, Value part) noexcept nogil:
    """Pushes on `vm.work` what the form may go on to once that part of it has a value."""
    cdef Value* cell = slots(form)
    cdef int64_t slot = NEW_VALUE if writes_register(form) else 1
    if has_kind(form, LAMBDA_FORM):
        push(vm, &vm.work, form)        # another round of the loop
    elif not (has_kind(form, IF_FORM) and cell[TEST] != part or has_kind(form, LOOP_FORM) and has_kind(part, LAMBDA_FORM)):
        while cell[slot] != part:
            # A variable that is an earlier operand may be read late, and a definition has yet to fill its box. A try's
            # variable comes first too, and is needed throughout the handler as the exception that is being handled.
            if has_kind(form, BIND_FORM):
                if cell[slot + 1] == part:
                    note_fate(vm, cell[slot], NEEDED)
            elif has_kind(cell[slot], VARIABLE) or has_kind(cell[slot], LAMBDA_FORM) and has_subforms(cell[slot]):
                push(vm, &vm.work, cell[slot])
            slot += 1
        push_subforms(vm, form, slot + 1)

cdef void drop_dead_variables(Machine* vm, Value meanings, Value body, Value call) noexcept nogil:
    cdef int64_t register, base = vm.work.count
    cdef Value form, part = call
    note_parents(vm, body)
    while map_get(&vm.seen, part):
        form = map_get(&vm.seen, part)
        push_what_follows(vm, form, part)
        note_mentions(vm, base)
        part = form
    for register in range(length_of(meanings)):
        form = FALSE if items(meanings)[register] == FALSE else slots(items(meanings)[register])[MEANING_FORM]
        if has_kind(form, VARIABLE) and map_get(&vm.seen, form) != NEEDED:
            items(meanings)[register] = FALSE
    clear_map(&vm.seen)
