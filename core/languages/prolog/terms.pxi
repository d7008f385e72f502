# Prolog's terms, and the errors that its built-in predicates throw.
#
# An atom is a symbol or the empty list, a list cell is a pair, and any other compound term is a STRUCTURE. A variable
# is a LOGIC_VAR, which holds its value or else a stamp of its age. Every other value is atomic. Terms are copied into
# and out of a query. setarg/3 can change one inside it, so read a query's terms by `argument` or after `up_to_date`.

cdef struct Atoms:
    Value comma, semicolon, arrow, soft_arrow, negation, cut, true, fail, false, call, neck, equals, is_
    Value less, more, minus, value, bar, colon, list_cell, arg, given_arg, nonvar, cleanup_point, renamed
    Value unified, domain_unified, run_woken, setarg, nb_setarg, nb_linkarg, consult, ensure_loaded, taken_back

cdef Atoms atoms


cdef inline Value deref(Machine* vm, Value term) noexcept nogil:
    cdef Value bound
    if not has_kind(term, LOGIC_VAR):
        return term
    bound = slots(term)[CONTENT]
    if likely(not slots(term)[0] & OVERLAID):
        if is_stamp(bound):
            return term
        if likely(not has_kind(bound, LOGIC_VAR)):
            return bound
    return follow_chain(vm, term)

cdef Value follow_chain(Machine* vm, Value term) noexcept nogil:
    cdef Value bound
    while is_plain(term, LOGIC_VAR, OVERLAID) and vm.fuel > 0:
        bound = slots(term)[CONTENT]
        if is_stamp(bound):
            return term
        term, vm.fuel = bound, vm.fuel - 1
    return follow_with_care(vm, term) if is_var(term) else term

cdef Value follow_with_care(Machine* vm, Value term) noexcept nogil:
    while has_kind(term, LOGIC_VAR) and not is_stamp(load(vm, slots(term), CONTENT)):
        term = load(vm, slots(term), CONTENT)
        charge(vm, 1)
    return term

cdef inline Value new_var(Machine* vm) noexcept nogil:
    return make1(vm, LOGIC_VAR, vm.prover.clock)

cdef inline bint is_free_var(Value term, int flags) noexcept nogil:
    """Says whether a term is itself an unbound variable with none of the flags, which include OVERLAID or COMMITTED."""
    return is_plain(term, LOGIC_VAR, flags) and is_stamp(slots(term)[CONTENT])

# These take a term that has been through `deref`.
cdef inline bint is_var(Value term) noexcept nogil:
    return has_kind(term, LOGIC_VAR)

cdef inline bint is_atom(Value term) noexcept nogil:
    return is_symbol(term) or term == NIL

cdef inline bint is_callable(Value term) noexcept nogil:
    return is_atom(term) or is_compound(term)

cdef inline int64_t argument_slot(Value compound, int64_t index) noexcept nogil:
    return index + (CAR if is_pair(compound) else FUNCTOR + 1)

cdef inline Value argument(Machine* vm, Value compound, int64_t index) noexcept nogil:
    return deref(vm, load(vm, cells(compound), argument_slot(compound, index)))

cdef inline Value up_to_date(Machine* vm, Value compound) noexcept nogil:
    """Returns a term to read with `arguments_of`: this one, or a copy of its cells if it was changed after its commit."""
    return copy_of_cells(vm, compound) if unlikely(has_flag(compound, OVERLAID)) else compound

cdef Value copy_of_cells(Machine* vm, Value compound) noexcept nogil:
    cdef int64_t slot, words = size_of(cells(compound))
    cdef Value* cell = new_object(vm, kind_of(compound), words - 1)
    vm.fuel -= words
    for slot in range(1, words):
        cell[slot] = load(vm, cells(compound), slot)
    return moved(compound, cells(compound), cell)

cdef inline void push_both(Machine* vm, Value first, Value second) noexcept nogil:
    push(vm, &vm.work, first)
    push(vm, &vm.work, second)

cdef inline void copy_arguments(Machine* vm, Value* target, Value callable) noexcept nogil:
    if is_pointer(callable):
        copy_words(target, arguments_of(up_to_date(vm, callable)), arity_of(callable))

cdef inline Value symbol_of_term(Value term) noexcept nogil:
    """Returns the name of an atom or a compound term, as a symbol even if it is []."""
    return term if is_symbol(term) else names.nil if term == NIL else names.dot if is_pair(term) else slots(term)[FUNCTOR]

cdef inline Value atom_of(Value symbol) noexcept nogil:
    return NIL if symbol == names.nil else symbol

cdef inline Value functor_of(Value term) noexcept nogil:
    return atom_of(symbol_of_term(term))


cdef inline Value make_atom(Machine* vm, const Char* codes, int64_t count) noexcept nogil:
    return atom_of(intern(vm, codes, count))

cdef inline Value atom(Machine* vm, const char* name) noexcept nogil:
    """Returns the atom with that name. It overwrites `vm.text`."""
    return intern_ascii(vm, name)

cdef Value lasting_atom(Machine* vm, const char* name) noexcept nogil:
    """Returns the atom with that name, and keeps it from ever being swept, for the core's own tables."""
    cdef Value made = intern_ascii(vm, name)
    symbol_of(made).immortal = True
    return made

cdef inline Value new_compound(Machine* vm, Value name, int64_t arity) noexcept nogil:
    """Allocates a compound term. The caller fills the arguments, of which there is at least one."""
    cdef Value* cell
    if unlikely(arity > MAX_ARITY):
        representation_error(vm, "max_arity")
    if arity == 2 and name in (names.dot, atoms.list_cell):
        return cons(vm, NIL, NIL)
    cell = new_object(vm, STRUCTURE, FUNCTOR + arity)
    cell[FUNCTOR] = symbol_of_term(name)
    return object_at(cell)

cdef Value make_term(Machine* vm, Value name, Value* args, int64_t arity) noexcept nogil:
    cdef Value made = new_compound(vm, name, arity) if arity else atom_of(name)
    if arity:
        copy_words(arguments_of(made), args, arity)
    return made

cdef Value term1(Machine* vm, Value name, Value first) noexcept nogil:
    return make_term(vm, name, &first, 1)

cdef Value term2(Machine* vm, Value name, Value first, Value second) noexcept nogil:
    cdef Value made = new_compound(vm, name, 2)
    arguments_of(made)[0], arguments_of(made)[1] = first, second
    return made

cdef Value indicator(Machine* vm, Value name, int64_t arity) noexcept nogil:
    return term2(vm, atom(vm, "/"), atom_of(name), fixnum(arity))

cdef Value skip_list(Machine* vm, Value rest, int64_t* count) noexcept nogil:
    """Counts a list's cells and returns what ends it, which is a pair only if the list is cyclic."""
    cdef Value landmark = deref(vm, rest)
    count[0], rest = 0, landmark
    while is_pair(rest):
        count[0], rest = count[0] + 1, argument(vm, rest, 1)
        if rest == landmark:
            break
        if count[0] & (count[0] - 1) == 0:
            landmark = rest
    charge(vm, count[0] >> 1)
    return rest

cdef void intern_atoms(Machine* vm) noexcept nogil:
    atoms.comma, atoms.semicolon, atoms.cut = lasting_atom(vm, ","), lasting_atom(vm, ";"), lasting_atom(vm, "!")
    atoms.arrow, atoms.soft_arrow = lasting_atom(vm, "->"), lasting_atom(vm, "*->")
    atoms.negation, atoms.call, atoms.neck = lasting_atom(vm, "\\+"), lasting_atom(vm, "call"), lasting_atom(vm, ":-")
    atoms.true, atoms.fail, atoms.false = lasting_atom(vm, "true"), lasting_atom(vm, "fail"), lasting_atom(vm, "false")
    atoms.equals, atoms.is_ = lasting_atom(vm, "="), lasting_atom(vm, "is")
    atoms.less, atoms.more, atoms.minus = lasting_atom(vm, "<"), lasting_atom(vm, ">"), lasting_atom(vm, "-")
    atoms.value, atoms.bar, atoms.colon = lasting_atom(vm, "$value"), lasting_atom(vm, "|"), lasting_atom(vm, ":")
    atoms.renamed = lasting_atom(vm, "renamed")
    atoms.list_cell = lasting_atom(vm, "[|]")       # SWI-Prolog's name for '.'/2
    atoms.arg, atoms.given_arg, atoms.nonvar = lasting_atom(vm, "arg"), lasting_atom(vm, "$arg"), lasting_atom(vm, "nonvar")
    atoms.cleanup_point, atoms.run_woken = lasting_atom(vm, "$cleanup_point"), lasting_atom(vm, "$run_woken")
    atoms.unified, atoms.domain_unified = lasting_atom(vm, "$unified"), lasting_atom(vm, "$fd_unified")
    atoms.setarg, atoms.nb_setarg = lasting_atom(vm, "setarg"), lasting_atom(vm, "nb_setarg")
    atoms.nb_linkarg, atoms.consult = lasting_atom(vm, "nb_linkarg"), lasting_atom(vm, "consult")
    atoms.ensure_loaded, atoms.taken_back = lasting_atom(vm, "ensure_loaded"), lasting_atom(vm, "$taken_back")


# None of the rest returns.
cdef Value throw_error(Machine* vm, Value formal) noexcept nogil:
    cdef Builtin* running = vm.prover.builtin
    cdef Value context = new_var(vm)
    if running != NULL and not running.flags & HIDDEN:
        context = term2(vm, atom(vm, "context"), indicator(vm, running.name, running.arity), context)
    return raise_value(vm, term2(vm, atom(vm, "error"), formal, context))

cdef Value instantiation_error(Machine* vm) noexcept nogil:
    return throw_error(vm, atom(vm, "instantiation_error"))

cdef Value type_error(Machine* vm, const char* expected, Value culprit) noexcept nogil:
    """Throws a type error, or an instantiation error if the culprit is a variable."""
    if is_var(culprit):
        instantiation_error(vm)
    return throw_error(vm, term2(vm, atom(vm, "type_error"), atom(vm, expected), culprit))

cdef Value domain_error(Machine* vm, const char* domain, Value culprit) noexcept nogil:
    return throw_error(vm, term2(vm, atom(vm, "domain_error"), atom(vm, domain), culprit))

cdef Value representation_error(Machine* vm, const char* limit) noexcept nogil:
    return throw_error(vm, term1(vm, atom(vm, "representation_error"), atom(vm, limit)))

cdef Value permission_error(Machine* vm, const char* action, const char* kind, Value culprit) noexcept nogil:
    cdef Value parts[3]
    parts[0], parts[1], parts[2] = atom(vm, action), atom(vm, kind), culprit
    return throw_error(vm, make_term(vm, atom(vm, "permission_error"), parts, 3))

cdef inline Value need_atom(Machine* vm, Value term) noexcept nogil:
    return term if is_atom(term) else type_error(vm, "atom", term)

cdef inline Value need_integer(Machine* vm, Value term) noexcept nogil:
    return term if is_exact_integer(term) else type_error(vm, "integer", term)

cdef inline Value need_callable(Machine* vm, Value term) noexcept nogil:
    return term if is_callable(term) else type_error(vm, "callable", term)

cdef int64_t need_arity(Machine* vm, Value term) noexcept nogil:
    if integer_sign(need_integer(vm, term)) < 0:
        domain_error(vm, "not_less_than_zero", term)
    if not is_fixnum(term) or integer_of(term) > MAX_ARITY:
        representation_error(vm, "max_arity")
    return integer_of(term)

cdef int64_t need_list(Machine* vm, Value term) noexcept nogil:
    """Returns the length of a proper list, and throws if the term is anything else."""
    cdef int64_t count
    cdef Value end = skip_list(vm, term, &count)
    if is_pair(end):
        representation_error(vm, "acyclic_term")
    if end != NIL:
        type_error(vm, "list", end if is_var(end) else term)
    return count

cdef void need_partial_list(Machine* vm, Value term) noexcept nogil:
    cdef int64_t count
    if not is_var(skip_list(vm, term, &count)):
        need_list(vm, term)
