# Changing a term's arguments: setarg/3 and its kin.
#
# A query shares the ground terms of its program, and copies none. One that may change terms cannot do that, so it gets
# a fresh copy of each, as `vm.prover.assigns` tells the engine. That is so from the start of a query or a directive if
# it, or any clause that the program ever had, names a predicate that changes terms or one that loads a file.

cdef enum:
    RECENT_ASSIGNMENTS = 8

# The variants of `change_argument`.
cdef enum:
    UNDOABLY = 1
    WITH_COPY = 2


cdef inline Value instance_of(Machine* vm, Value constant) noexcept nogil:
    """Returns the term that a query gets for a ground term of its program."""
    return fresh_instance(vm, constant) if unlikely(vm.prover.assigns) else constant

cdef Value fresh_instance(Machine* vm, Value constant) noexcept nogil:
    return copy_term(vm, constant, STRIPPING) if is_compound(constant) else constant

cdef bint names_assignment(Machine* vm, Value term) noexcept nogil:
    """Says whether a term, which must have no cycle, names a predicate that changes terms or may load one that does."""
    cdef int64_t index, base = vm.work.count
    cdef Value name
    push(vm, &vm.work, term)
    while vm.work.count > base:
        term = deref(vm, pop(&vm.work))
        name = slots(term)[FUNCTOR] if has_kind(term, STRUCTURE) else term
        if (name in (atoms.setarg, atoms.nb_setarg, atoms.nb_linkarg)
                or name in (atoms.consult, atoms.ensure_loaded) and arity_of(term) == 1):
            vm.work.count = base
            return True
        charge(vm, arity_of(term))
        for index in range(arity_of(term)):
            push(vm, &vm.work, argument(vm, term, index))
    return False

cdef inline void note_assignment_in(Machine* vm, Value clause) noexcept nogil:
    if names_assignment(vm, clause) and setting(vm, atoms.setarg) == UNBOUND:
        table_put(vm, program_settings(vm), atoms.setarg, atoms.true)

cdef bint prepare_goal(Machine* vm, Value* args) noexcept nogil:
    vm.prover.assigns = vm.prover.assigns or setting(vm, atoms.setarg) != UNBOUND or names_assignment(vm, args[0])
    return True

cdef bint test_assigns(Machine* vm, Value* _) noexcept nogil:
    return vm.prover.assigns


cdef inline Value newest_mark(Machine* vm) noexcept nogil:
    return NIL if vm.prover.choice == NIL else slots(vm.prover.choice)[CHOICE_TRAIL]

cdef bint is_soon_undone(Machine* vm, Value entry, Value compound, Value slot) noexcept nogil:
    """Says whether the trail, from an entry down, would undo the assignment anyway, as in a loop that keeps a counter."""
    for _ in range(RECENT_ASSIGNMENTS):
        if entry == newest_mark(vm) or entry == NIL:
            break
        if has_flag(entry, ASSIGNMENT) and slots(entry)[BOUND_VAR] == compound and slots(entry)[BOUND_SLOT] == slot:
            return True
        entry = slots(entry)[BOUND_EARLIER]
    return False

cdef void drop_needless_assignments(Machine* vm) noexcept nogil:
    """After a cut, takes from the top of the trail the assignments that only the choice points that have gone needed."""
    cdef Value* entry
    while vm.prover.trail != newest_mark(vm) and vm.prover.trail != NIL:
        entry = slots(vm.prover.trail)
        charge(vm, 2)
        if entry[BOUND_STAMP] < vm.prover.threshold and (is_var(entry[BOUND_VAR]) or not (
            is_lost_on_backtracking(vm, entry[BOUND_VAR])
            or is_soon_undone(vm, entry[BOUND_EARLIER], entry[BOUND_VAR], entry[BOUND_SLOT])
        )):
            return
        vm.prover.trail = entry[BOUND_EARLIER]

cdef bint change_argument(Machine* vm, Value* args) noexcept nogil:
    cdef int how = builtin_variant(vm)
    cdef Value value = args[2]
    if not vm.prover.assigns and not vm.prover.builtin.flags & HIDDEN:
        permission_error(vm, "change", "term", args[1])
    if not has_argument(vm, args[1], args[0]):
        return False
    cdef int64_t index = integer_of(args[0]) - 1
    if how == WITH_COPY and is_pointer(value):
        value = copy_term(vm, value, PERSISTING)
    elif how != UNDOABLY and is_pointer(value):
        note_choice(vm)
    if how == UNDOABLY and not is_soon_undone(vm, vm.prover.trail, args[1], fixnum(argument_slot(args[1], index))):
        set_argument(vm, args[1], index, value)
    else:
        store(vm, cells(args[1]), argument_slot(args[1], index), value)
    return True

cdef bint test_same_term(Machine* vm, Value* args) noexcept nogil:
    return args[0] == args[1] or not is_compound(args[0]) and term_order(vm, args[0], args[1], INTERNAL) == SAME


cdef void install_assignment(Machine* vm) noexcept nogil:
    builtin(vm, "setarg", 3, change_argument, SEES_CHOICES).variant = UNDOABLY
    builtin(vm, "nb_setarg", 3, change_argument, 0).variant = WITH_COPY
    builtin(vm, "nb_linkarg", 3, change_argument, 0)
    # For the library, on terms that it has built at run time.
    builtin(vm, "$setarg", 3, change_argument, SEES_CHOICES).variant = UNDOABLY
    builtin(vm, "$nb_setarg", 3, change_argument, 0).variant = WITH_COPY
    builtin(vm, "same_term", 2, test_same_term, PURE_TEST)
    builtin(vm, "$prepare_goal", 1, prepare_goal, 0)
    builtin(vm, "$assigns", 0, test_assigns, 0)
