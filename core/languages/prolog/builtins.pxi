# The built-in predicates that test, take apart, copy and sort terms, and the boxes that outlast backtracking.

# The types of terms, as bits.
cdef enum:
    IS_VAR = 1
    IS_ATOM = 2
    IS_INTEGER = 4
    IS_FLOAT = 8
    IS_RATIO = 16
    IS_STRING = 32
    IS_OPAQUE = 64
    IS_COMPOUND = 128
    IS_NUMBER = IS_INTEGER | IS_FLOAT | IS_RATIO
    IS_ATOMIC = IS_ATOM | IS_NUMBER | IS_STRING | IS_OPAQUE
    IS_NONVAR = IS_ATOMIC | IS_COMPOUND
    IS_CALLABLE = IS_ATOM | IS_COMPOUND


cdef inline int term_type(Value term) noexcept nogil:
    if is_object(term):
        return IS_COMPOUND if has_kind(term, STRUCTURE) else IS_VAR if is_var(term) else type_of_constant(term)
    return IS_INTEGER if is_fixnum(term) else IS_COMPOUND if is_pair(term) else IS_ATOM if is_atom(term) else IS_OPAQUE

cdef int type_of_constant(Value term) noexcept nogil:
    return (IS_INTEGER if is_exact_integer(term) else IS_FLOAT if is_float(term) else IS_RATIO if is_real(term)
            else IS_STRING if has_kind(term, STRING) else IS_OPAQUE)

cdef bint test_term(Machine* vm, Value* args) noexcept nogil:
    return term_type(args[0]) & builtin_variant(vm) != 0

cdef bint test_list(Machine* vm, Value* args) noexcept nogil:
    cdef int64_t count
    return skip_list(vm, args[0], &count) == NIL

cdef bint skip_cells(Machine* vm, Value* args) noexcept nogil:
    cdef int64_t count
    cdef Value end = skip_list(vm, args[0], &count)
    return unify(vm, args[1], fixnum(count)) and unify(vm, args[2], end)

cdef Value variables_in(Machine* vm, Value term, bint only_first) noexcept nogil:
    """
    Returns a list of the term's variables. A long walk starts to remember where it has been, so it ends on a cyclic term
    too.
    """
    cdef ListBuilder found = start_list()
    cdef int64_t index, base = vm.work.count, steps = 0
    push(vm, &vm.work, term)
    while vm.work.count > base:
        term = deref(vm, pop(&vm.work))
        steps += arity_of(term)
        if is_var(term) and only_first:
            add_item(vm, &found, term)
            break
        if is_var(term) or unlikely(steps > TRUSTING_TERMS) and is_compound(term):
            if map_get(&vm.seen, term):
                continue
            map_put(vm, &vm.seen, term, TRUE)
        if is_var(term):
            add_item(vm, &found, term)
        charge(vm, arity_of(term))
        for index in range(arity_of(term) - 1, -1, -1):
            push(vm, &vm.work, argument(vm, term, index))
    vm.work.count = base
    if vm.seen.count:
        clear_map(&vm.seen)
    return found.head

cdef bint test_ground(Machine* vm, Value* args) noexcept nogil:
    return variables_in(vm, args[0], True) == NIL

cdef void need_acyclic(Machine* vm, Value term) noexcept nogil:
    if not test_acyclic(vm, &term):
        representation_error(vm, "acyclic_term")

cdef enum:
    BEING_WALKED = 1
    WALKED

cdef bint test_acyclic(Machine* vm, Value* args) noexcept nogil:
    """Succeeds if the term has no cycle. `vm.work` holds terms to enter and, each under an UNBOUND, terms to leave."""
    cdef int64_t index, base = vm.work.count
    cdef Value term = NIL
    push(vm, &vm.work, args[0])
    while vm.work.count > base and map_get(&vm.seen, term) != BEING_WALKED:
        term = deref(vm, pop(&vm.work))
        if term == UNBOUND:
            map_put(vm, &vm.seen, pop(&vm.work), WALKED)
        elif is_compound(term) and not map_get(&vm.seen, term):
            charge(vm, 12 + arity_of(term))
            map_put(vm, &vm.seen, term, BEING_WALKED)
            push_two(vm, term, UNBOUND)
            for index in range(arity_of(term)):
                push(vm, &vm.work, argument(vm, term, index))
            term = NIL
    index, vm.work.count = vm.work.count, base
    clear_map(&vm.seen)
    return index == base

cdef bint test_order(Machine* vm, Value* args) noexcept nogil:
    cdef int accepted = builtin_variant(vm)
    if args[0] == args[1] or accepted in (SAME, LESS | MORE) and is_atom(args[0]):
        return (SAME if args[0] == args[1] else LESS) & accepted != 0
    return term_order(vm, args[0], args[1], INTERNAL if accepted in (SAME, LESS | MORE) else LASTING) & accepted != 0

cdef bint unify_arguments(Machine* vm, Value* args) noexcept nogil:
    return unify_terms(vm, args[0], args[1], True) if builtin_variant(vm) else unify(vm, args[0], args[1])

cdef bint do_not_unify(Machine* vm, Value* args) noexcept nogil:
    cdef Value mark = vm.prover.trail, threshold = start_attempt(vm)
    cdef bint unified = unify(vm, args[0], args[1]), depends_on_goals = unified and vm.prover.woken != NIL
    undo_attempt(vm, mark, threshold)
    if depends_on_goals:
        wake(vm, term1(vm, atoms.negation, term2(vm, atoms.equals, args[0], args[1])))
    return depends_on_goals or not unified

cdef bint compare_terms(Machine* vm, Value* args) noexcept nogil:
    cdef int order = term_order(vm, args[1], args[2], LASTING)
    if not is_var(args[0]) and need_atom(vm, args[0]) not in (atoms.less, atoms.equals, atoms.more):
        domain_error(vm, "order", args[0])
    return unify(vm, args[0], atoms.less if order == LESS else atoms.equals if order == SAME else atoms.more)


cdef Value need_functor(Machine* vm, Value name, int64_t arity) noexcept nogil:
    if is_compound(name) or is_var(name):
        type_error(vm, "atomic", name)
    return need_atom(vm, name) if arity else name

cdef bint relate_functor(Machine* vm, Value* args) noexcept nogil:
    cdef int64_t index, arity = arity_of(args[0])
    cdef Value made
    if not is_var(args[0]):
        return unify(vm, args[1], functor_of(args[0]) if arity else args[0]) and unify(vm, args[2], fixnum(arity))
    arity = need_arity(vm, args[1] if is_var(args[1]) else args[2])
    made = need_functor(vm, args[1], arity)
    made = new_compound(vm, made, arity) if arity else made
    charge(vm, arity)
    for index in range(arity):
        arguments_of(made)[index] = new_var(vm)
    return unify(vm, args[0], made)

cdef inline bint has_argument(Machine* vm, Value term, Value place) noexcept nogil:
    need_integer(vm, place)
    if not is_compound(term):
        type_error(vm, "compound", term)
    if integer_sign(place) < 0:
        domain_error(vm, "not_less_than_zero", place)
    return is_fixnum(place) and 1 <= integer_of(place) <= arity_of(term)

cdef bint relate_argument(Machine* vm, Value* args) noexcept nogil:
    return has_argument(vm, args[1], args[0]) and unify(vm, args[2], argument(vm, args[1], integer_of(args[0]) - 1))

cdef bint relate_parts(Machine* vm, Value* args) noexcept nogil:
    cdef int64_t index, arity = arity_of(args[0])
    cdef Value made, rest = args[1]
    if not is_var(args[0]):
        need_partial_list(vm, rest)
        made = list_of(vm, arguments_of(up_to_date(vm, args[0])), arity, NIL) if arity else NIL
        return unify(vm, rest, cons(vm, functor_of(args[0]) if arity else args[0], made))
    arity = need_list(vm, rest) - 1
    if arity < 0:
        domain_error(vm, "non_empty_list", rest)
    made = argument(vm, rest, 0)
    made = new_compound(vm, need_atom(vm, made), arity) if arity else need_functor(vm, made, 0)
    for index in range(arity):
        rest = argument(vm, rest, 1)
        arguments_of(made)[index] = argument(vm, rest, 0)
    return unify(vm, args[0], made)

cdef bint relate_copy(Machine* vm, Value* args) noexcept nogil:
    cdef Value copy = copy_term(vm, args[0], <Copying>builtin_variant(vm))
    # Only a change to a term can tell whether its copy shares parts with it.
    if vm.prover.assigns and is_compound(copy) and vm.prover.builtin.flags & SHARES_GROUND:
        copy = share_ground_parts(vm, args[0], copy)
    return unify(vm, args[1], copy)

cdef bint list_variables(Machine* vm, Value* args) noexcept nogil:
    need_partial_list(vm, args[1])
    return unify(vm, args[1], variables_in(vm, args[0], False))


# Sorting works on keys and items in turn.
cdef void merge_runs(Machine* vm, Value* source, Value* target, int64_t middle, int64_t end, int wrong) noexcept nogil:
    cdef int64_t at, left = 0, right = middle
    charge(vm, end)
    for at in range(0, end, 2):
        if left == middle or right < end and term_order(vm, source[left], source[right], LASTING) == wrong:
            target[at], target[at + 1], right = source[right], source[right + 1], right + 2
        else:
            target[at], target[at + 1], left = source[left], source[left + 1], left + 2

cdef Value sort_key(Machine* vm, Value item, int64_t position) noexcept nogil:
    """Returns what an item is sorted by: itself for position 0, the key of a pair for -1, or else that argument."""
    if position < 0 and not is_term(item, atoms.minus, 2):
        type_error(vm, "pair", item)
    if position > 0 and arity_of(item) < position:
        type_error(vm, "compound", item)
    return argument(vm, item, max(position - 1, 0)) if position else item

cdef Value sorted_list(Machine* vm, Value rest, int64_t position, int accepted) noexcept nogil:
    """Returns the list in standard order, by a stable sort. `accepted` is the orders that neighbours may be in."""
    cdef int64_t at, run = 2, words = 2 * need_list(vm, rest)
    cdef ListBuilder made = start_list()
    cdef Value* source = allocate(vm, 2 * words)
    cdef Value* target = source + words
    for at in range(0, words, 2):
        source[at + 1], rest = argument(vm, rest, 0), argument(vm, rest, 1)
        source[at] = sort_key(vm, source[at + 1], position)
    while run < words:
        at = 0
        while at < words:
            merge_runs(vm, source + at, target + at, min(run, words - at), min(2 * run, words - at),
                       MORE if accepted & LESS else LESS)
            at += 2 * run
        source, target, run = target, source, 2 * run
    for at in range(0, words, 2):
        if accepted & SAME or at == 0 or term_order(vm, source[at - 2], source[at], INTERNAL) != SAME:
            add_item(vm, &made, source[at + 1])
    return made.head

cdef bint sort_terms(Machine* vm, Value* args) noexcept nogil:
    cdef int orders = builtin_variant(vm)
    need_list(vm, args[0])
    need_partial_list(vm, args[1])
    return unify(vm, args[1], sorted_list(vm, args[0], 0 if orders else -1, orders or LESS | SAME))

cdef bint sort_on_key(Machine* vm, Value* args) noexcept nogil:
    cdef int64_t position = need_arity(vm, args[0])
    cdef Builtin* order = builtin_for(term2(vm, need_atom(vm, args[1]), NIL, NIL))
    if order == NULL or order.function != test_order or order.variant in (SAME, LESS | MORE):
        domain_error(vm, "order", args[1])
    return unify(vm, args[3], sorted_list(vm, args[2], position, order.variant))


cdef inline Value* need_box(Machine* vm, Value box) noexcept nogil:
    if not has_kind(box, BOX) or load(vm, slots(box), CONTENT) == UNBOUND:
        type_error(vm, "box", box)
    return slots(box)

cdef bint make_box(Machine* vm, Value* args) noexcept nogil:
    return unify(vm, args[1], make1(vm, BOX, copy_term(vm, args[0], RENAMING)))

cdef bint read_box(Machine* vm, Value* args) noexcept nogil:
    return unify(vm, args[1], copy_term(vm, load(vm, need_box(vm, args[0]), CONTENT), RENAMING))

cdef bint write_box(Machine* vm, Value* args) noexcept nogil:
    cdef Value value = copy_term(vm, args[1], RENAMING)
    cdef Value* box = need_box(vm, args[0])
    store(vm, box, CONTENT, cons(vm, value, load(vm, box, CONTENT)) if builtin_variant(vm) else value)
    return True

cdef bint empty_box(Machine* vm, Value* args) noexcept nogil:
    """Empties a box into a list of what was pushed, in order and before a tail. The terms are handed over, not copied."""
    cdef Value made = args[2], rest = load(vm, need_box(vm, args[0]), CONTENT)
    store(vm, slots(args[0]), CONTENT, NIL)
    while is_pair(rest):
        made, rest = cons(vm, arguments_of(rest)[0], made), arguments_of(rest)[1]
        charge(vm, 1)
    return unify(vm, args[1], made)

cdef bint share_setting(Machine* vm, Value* args) noexcept nogil:
    """Gets a setting as '$get' does, but with no copy: for a value that is ground, or that is to be changed in place."""
    cdef Value value = setting(vm, setting_key(vm, args[0]))
    return value != UNBOUND and unify(vm, args[1], value)

cdef bint keep_in_query(Machine* vm, Value* args) noexcept nogil:
    """Puts an entry before the query's own values, where backtracking leaves it: see globals.pl."""
    vm.prover.own_variable = cons(vm, copy_term(vm, args[0], RENAMING), vm.prover.own_variable)
    return True

cdef bint program_version(Machine* vm, Value* args) noexcept nogil:
    """Gives Turn-Changes, where Changes grows during the turn with each clause that is added or retracted."""
    cdef Value relation, rest = table_items(vm, program_relations(vm))
    cdef uint64_t changes = 0
    while rest != NIL:
        relation, rest = cdr(vm, car(vm, rest)), cdr(vm, rest)
        if has_kind(relation, RELATION):
            changes += 2 * relation_count(vm, relation, RELATION_EXTENT) - clause_count(vm, relation)
    return unify(vm, args[0], term2(vm, atoms.minus, fixnum(vm.roots.turn), fixnum(changes)))

cdef bint check_partial_list(Machine* vm, Value* args) noexcept nogil:
    need_partial_list(vm, args[0])
    return True


cdef inline void test(Machine* vm, const char* name, int arity, BuiltinFunction function, int which) noexcept nogil:
    builtin(vm, name, arity, function, SEALED | PURE_TEST).variant = which

cdef void install_builtins(Machine* vm) noexcept nogil:
    test(vm, "var", 1, test_term, IS_VAR)
    test(vm, "nonvar", 1, test_term, IS_NONVAR)
    test(vm, "atom", 1, test_term, IS_ATOM)
    test(vm, "number", 1, test_term, IS_NUMBER)
    test(vm, "integer", 1, test_term, IS_INTEGER)
    test(vm, "float", 1, test_term, IS_FLOAT)
    test(vm, "atomic", 1, test_term, IS_ATOMIC)
    test(vm, "compound", 1, test_term, IS_COMPOUND)
    test(vm, "callable", 1, test_term, IS_CALLABLE)
    test(vm, "ground", 1, test_ground, 0)
    test(vm, "acyclic_term", 1, test_acyclic, 0)
    test(vm, "==", 2, test_order, SAME)
    test(vm, "\\==", 2, test_order, LESS | MORE)
    test(vm, "@<", 2, test_order, LESS)
    test(vm, "@>", 2, test_order, MORE)
    test(vm, "@=<", 2, test_order, LESS | SAME)
    test(vm, "@>=", 2, test_order, MORE | SAME)
    builtin(vm, "string", 1, test_term, PURE_TEST).variant = IS_STRING
    builtin(vm, "is_list", 1, test_list, PURE_TEST)
    builtin(vm, "=", 2, unify_arguments, SEALED)
    builtin(vm, "\\=", 2, do_not_unify, SEALED)
    builtin(vm, "unify_with_occurs_check", 2, unify_arguments, SEALED).variant = True
    builtin(vm, "compare", 3, compare_terms, SEALED)
    builtin(vm, "functor", 3, relate_functor, SEALED)
    builtin(vm, "$arg", 3, relate_argument, SEALED)
    builtin(vm, "=..", 2, relate_parts, SEALED)
    builtin(vm, "copy_term", 2, relate_copy, SEALED | SHARES_GROUND).variant = RENAMING
    builtin(vm, "copy_term_nat", 2, relate_copy, SHARES_GROUND).variant = STRIPPING
    builtin(vm, "duplicate_term", 2, relate_copy, 0).variant = RENAMING
    builtin(vm, "term_variables", 2, list_variables, SEALED)
    builtin(vm, "sort", 2, sort_terms, SEALED).variant = LESS
    builtin(vm, "msort", 2, sort_terms, 0).variant = LESS | SAME
    builtin(vm, "keysort", 2, sort_terms, SEALED)
    builtin(vm, "sort", 4, sort_on_key, 0)
    builtin(vm, "$skip_list", 3, skip_cells, 0)
    builtin(vm, "$need_partial_list", 1, check_partial_list, 0)
    builtin(vm, "$get_ground", 2, share_setting, 0)
    builtin(vm, "$keep_in_query", 1, keep_in_query, 0)
    builtin(vm, "$program_version", 1, program_version, 0)
    builtin(vm, "$box", 2, make_box, 0)
    builtin(vm, "$box_value", 2, read_box, 0)
    builtin(vm, "$box_set", 2, write_box, 0)
    builtin(vm, "$box_push", 2, write_box, 0).variant = True
    builtin(vm, "$box_empty", 3, empty_box, 0)
