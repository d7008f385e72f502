# The built-in predicates on attributed variables. library/logic/attributes.pl has the goals that binding one wakes.

cdef Value attribute_cell(Machine* vm, Value var, Value module) noexcept nogil:
    """Returns the cell of the variable's list of attributes that holds the module's, or NIL if none does."""
    cdef Value rest = attribute_slot(vm, var, VAR_ATTRIBUTES)
    while is_pair(rest):
        charge(vm, 1)
        if is_term(argument(vm, rest, 0), atoms.minus, 2) and argument(vm, argument(vm, rest, 0), 0) == module:
            return rest
        rest = argument(vm, rest, 1)
    return NIL

cdef bint read_var_attribute(Machine* vm, Value* args) noexcept nogil:
    cdef Value found = attribute_cell(vm, args[0], need_atom(vm, args[1])) if is_var(args[0]) else NIL
    return found != NIL and unify(vm, args[2], argument(vm, argument(vm, found, 0), 1))

cdef bint change_var_attribute(Machine* vm, Value* args) noexcept nogil:
    """Is put_attr/3 and del_attr/2. An attribute keeps its place among the others, which is the order of their hooks."""
    cdef bint puts = vm.prover.builtin.arity == 3
    if puts and not is_var(args[0]):
        throw_error(vm, term1(vm, atom(vm, "uninstantiation_error"), args[0]))
    cdef Value rest, found = attribute_cell(vm, args[0], need_atom(vm, args[1])) if is_var(args[0]) else NIL
    cdef ListBuilder made = start_list()
    if not puts and found == NIL:
        return True
    rest = attribute_slot(vm, args[0], VAR_ATTRIBUTES)
    while is_pair(rest) and rest != found:
        add_item(vm, &made, argument(vm, rest, 0))
        rest = argument(vm, rest, 1)
    if puts:
        add_item(vm, &made, term2(vm, atoms.minus, args[1], args[2]))
    rest = end_list(&made, NIL if found == NIL else argument(vm, found, 1))
    set_attribute_slot(vm, as_attributed(vm, args[0]), VAR_ATTRIBUTES, rest)
    return True

cdef bint list_attributes(Machine* vm, Value* args) noexcept nogil:
    return is_var(args[0]) and unify(vm, args[1], attribute_slot(vm, args[0], VAR_ATTRIBUTES))

cdef bint test_attributed(Machine* vm, Value* args) noexcept nogil:
    return has_attributes(vm, args[0])

cdef bint list_attributed_variables(Machine* vm, Value* args) noexcept nogil:
    """Finds those in the term, and in turn those in their attributes and constraints."""
    cdef ListBuilder found = start_list()
    cdef int64_t index, base = vm.work.count
    cdef Value term
    push(vm, &vm.work, args[0])
    while vm.work.count > base:
        term = deref(vm, pop(&vm.work))
        if (is_compound(term) or has_attributes(vm, term)) and not map_get(&vm.seen, term):
            charge(vm, 8 + arity_of(term))
            map_put(vm, &vm.seen, term, TRUE)
            for index in range(arity_of(term) - 1, -1, -1):
                push(vm, &vm.work, argument(vm, term, index))
            if is_var(term):
                add_item(vm, &found, term)
                push_both(vm, attribute_slot(vm, term, VAR_WATCHERS), attribute_slot(vm, term, VAR_ATTRIBUTES))
    clear_map(&vm.seen)
    return unify(vm, args[1], found.head)

cdef bint find_unifier(Machine* vm, Value* args) noexcept nogil:
    """Gives the bindings that would make two terms equal, as Variable = Value, the last first. It wakes nothing."""
    cdef Value var, entry, mark = vm.prover.trail, threshold = start_attempt(vm)
    cdef ListBuilder found = start_list()
    cdef bint unified = unify(vm, args[0], args[1])
    entry = vm.prover.trail
    while unified and entry != mark:
        var, entry = slots(entry)[BOUND_VAR], slots(entry)[BOUND_EARLIER]
        add_item(vm, &found, term2(vm, atoms.equals, var, load(vm, slots(var), CONTENT)))
    undo_attempt(vm, mark, threshold)
    return unified and unify(vm, args[2], found.head)

cdef bint find_variable(Machine* vm, Value* args) noexcept nogil:
    cdef Value found = variables_in(vm, args[0], True)
    return found != NIL and unify(vm, args[1], arguments_of(found)[0])


cdef void install_attributed_variables(Machine* vm) noexcept nogil:
    builtin(vm, "get_attr", 3, read_var_attribute, 0)
    builtin(vm, "put_attr", 3, change_var_attribute, 0)
    builtin(vm, "del_attr", 2, change_var_attribute, 0)
    builtin(vm, "$attributes", 2, list_attributes, 0)
    builtin(vm, "attvar", 1, test_attributed, PURE_TEST)
    builtin(vm, "term_attvars", 2, list_attributed_variables, 0)
    builtin(vm, "unifiable", 3, find_unifier, 0)
    builtin(vm, "nonground", 2, find_variable, 0)
