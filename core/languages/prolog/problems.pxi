# What lets library/logic/problems.pl narrow a kept term in place, so that a turn costs only what it changes.
#
# The term is kept as problem(Term, Age, Lent). Its variables may come from any query, but no stamp of theirs is above
# Age. A query that moves its clock past that, and then makes a choice point, trails all that it does to them. Its new
# variables are also the younger, so they are bound to the problem's, and no chain of bindings grows from turn to turn.

cdef int64_t OLDEST_AGE = 1LL << 49


cdef bint advance_clock(Machine* vm, Value* args) noexcept nogil:
    if not is_fixnum(args[0]) or not 0 <= integer_of(args[0]) < OLDEST_AGE:
        domain_error(vm, "age", args[0])
    vm.prover.clock = max(vm.prover.clock, next_stamp(stamp_of(integer_of(args[0]))))
    return True

cdef bint keep_problem(Machine* vm, Value* args) noexcept nogil:
    """'$keep_problem'(Key, Term) keeps the term itself, and all the bindings since the newest choice point."""
    cdef Value parts[3]
    parts[0], parts[1], parts[2] = args[1], fixnum(age_of(vm.prover.clock)), atoms.false
    table_put(vm, program_settings(vm), setting_key(vm, args[0]), make_term(vm, atom(vm, "problem"), parts, 3))
    vm.prover.trail = newest_mark(vm)
    note_choice(vm)
    return True

cdef bint swap_assigning(Machine* vm, Value* args) noexcept nogil:
    cdef Value old = atoms.true if vm.prover.assigns else atoms.false
    vm.prover.assigns = args[1] == atoms.true
    return unify(vm, args[0], old)


# A query that yields may never go on, while its turn commits. So '$yield'(Message, Answer, Choice) undoes all that has
# changed since the choice point, and the answer does it again.

cdef Value take_back_changes(Machine* vm, Value choice, Value answer) noexcept nogil:
    """Returns the answer, wrapped with the changes."""
    cdef Value mark = slots(choice)[CHOICE_TRAIL] if has_kind(choice, CHOICE) else vm.prover.trail
    return term2(vm, atoms.taken_back, answer, take_back(vm, vm.prover.trail, mark, NIL))

cdef Value redo_changes(Machine* vm, Value wrapped) noexcept nogil:
    """Returns the answer that `take_back_changes` wrapped."""
    redo(vm, argument(vm, wrapped, 1))
    return argument(vm, wrapped, 0)


cdef void install_problems(Machine* vm) noexcept nogil:
    builtin(vm, "$advance_clock", 1, advance_clock, 0)
    builtin(vm, "$keep_problem", 2, keep_problem, SEES_CHOICES)
    builtin(vm, "$assigns", 2, swap_assigning, 0)
