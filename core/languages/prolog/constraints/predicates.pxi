# The built-in predicates on which library/logic/fd_*.pl are written. There the infinities are `inf` and `sup`.

cdef inline Value bound_from_term(Machine* vm, Value term) noexcept nogil:
    return (BELOW_ALL if term == constraint_atoms.inf else ABOVE_ALL if term == constraint_atoms.sup
            else need_integer(vm, term))

cdef inline Value term_of_bound(Value bound) noexcept nogil:
    return constraint_atoms.inf if bound == BELOW_ALL else constraint_atoms.sup if bound == ABOVE_ALL else bound

cdef bint make_domain(Machine* vm, Value* args) noexcept nogil:
    """'$fd_domain'(Intervals, Domain), from a list of Low-High in the order of their lower bounds."""
    cdef int64_t base = vm.work.count
    cdef Value pair, rest = args[0]
    cdef Interval interval
    for _ in range(need_list(vm, rest)):
        pair, rest = argument(vm, rest, 0), argument(vm, rest, 1)
        if not is_term(pair, atoms.minus, 2):
            type_error(vm, "pair", pair)
        interval = Interval(bound_from_term(vm, argument(vm, pair, 0)), bound_from_term(vm, argument(vm, pair, 1)))
        if interval.low != ABOVE_ALL and interval.high != BELOW_ALL:
            add_interval(vm, base, interval)
    return unify(vm, args[1], end_domain(vm, base))

cdef bint list_intervals(Machine* vm, Value* args) noexcept nogil:
    cdef Value made = NIL, domain = domain_of(vm, args[0])
    cdef Interval interval
    cdef int64_t index
    charge(vm, 2 * interval_count(domain))
    for index in range(interval_count(domain) - 1, -1, -1):
        interval = intervals_in(domain)[index]
        made = cons(vm, term2(vm, atoms.minus, term_of_bound(interval.low), term_of_bound(interval.high)), made)
    return unify(vm, args[1], made)

cdef bint give_bounds(Machine* vm, Value* args) noexcept nogil:
    cdef Interval bounds = bounds_of(vm, args[0])
    return unify(vm, args[1], term_of_bound(bounds.low)) and unify(vm, args[2], term_of_bound(bounds.high))

cdef bint give_size(Machine* vm, Value* args) noexcept nogil:
    return unify(vm, args[1], term_of_bound(domain_size(vm, domain_of(vm, args[0]))))

cdef bint test_constrained(Machine* vm, Value* args) noexcept nogil:
    return is_var(args[0]) and attribute_slot(vm, args[0], VAR_DOMAIN) != NIL

cdef Value live_sources(Machine* vm, Value var) noexcept nogil:
    """Returns the source of each propagator that watches the variable and is not entailed."""
    cdef Value rest, found = NIL
    cdef int event
    for event in range(EVENT_COUNT if is_var(var) else 0):
        rest = watchers_for(vm, attribute_slot(vm, var, VAR_WATCHERS), event)
        while is_pair(rest):
            charge(vm, 2)
            if kind_if_alive(vm, arguments_of(rest)[0]) != NULL:
                found = cons(vm, propagator_part(vm, arguments_of(rest)[0], PROPAGATOR_SOURCE), found)
            rest = arguments_of(rest)[1]
    return found

cdef bint list_sources(Machine* vm, Value* args) noexcept nogil:
    return unify(vm, args[1], live_sources(vm, args[0]))


cdef bint restrict_all(Machine* vm, Value* args) noexcept nogil:
    """'$fd_in'(List, Domain)"""
    cdef Solver solver = new_solver(vm)
    cdef Value item, rest = args[0], domain = args[1] if args[1] == NIL else need_domain(vm, args[1])
    cdef bint is_consistent = True
    for _ in range(need_list(vm, rest)):
        item, rest = argument(vm, rest, 0), argument(vm, rest, 1)
        item = constrained(vm, item) if is_var(item) else need_integer(vm, item)
        is_consistent = is_consistent and narrow_to(&solver, item, domain)
    return reach_fixpoint(&solver, is_consistent)

cdef bint restrict_between(Machine* vm, Value* args) noexcept nogil:
    cdef Solver solver = new_solver(vm)
    cdef Interval interval = Interval(bound_from_term(vm, args[1]), bound_from_term(vm, args[2]))
    return reach_fixpoint(&solver, narrow_between(&solver, args[0], interval))

cdef bint restrict_to_others(Machine* vm, Value* args) noexcept nogil:
    cdef Solver solver = new_solver(vm)
    return reach_fixpoint(&solver, exclude_value(&solver, args[0], need_integer(vm, args[1])))

cdef bint post_given(Machine* vm, Value* args) noexcept nogil:
    """'$fd_post'(Constraint, Event, Watched, Source), where the event is value, bounds or domain."""
    cdef Char initial = symbol_of(symbol_of_term(need_atom(vm, args[1]))).name[0]
    cdef int event = VALUE_EVENT if initial == c'v' else BOUNDS_EVENT if initial == c'b' else DOMAIN_EVENT
    return post_constraint(vm, args[0], args[3], event, args[2])


# How labeling picks its next variable: the first for which the rank is least.
cdef enum:
    LEFTMOST
    FIRST_FAIL
    MOST_CONSTRAINED
    LEAST_LOW
    GREATEST_HIGH

cdef inline Value rank_for(Machine* vm, int strategy, Value var) noexcept nogil:
    if strategy == LEAST_LOW:
        return bounds_of(vm, var).low
    return opposite(vm, bounds_of(vm, var).high) if strategy == GREATEST_HIGH else domain_size(vm, domain_of(vm, var))

cdef bint select_variable(Machine* vm, Value* args) noexcept nogil:
    """'$fd_select'(Strategy, List, Variable, Open), where Open is the list from its first variable on, if it has any."""
    cdef int strategy = integer_of(args[0])
    cdef Value item, rank, best_rank = ABOVE_ALL, rest = args[1]
    while is_pair(rest) and not is_var(argument(vm, rest, 0)):
        charge(vm, 1)
        rest = argument(vm, rest, 1)
    if not is_pair(rest):
        return False
    cdef Value best = argument(vm, rest, 0), open_ = rest
    while is_pair(rest) and strategy != LEFTMOST:
        charge(vm, 3)
        item, rest = argument(vm, rest, 0), argument(vm, rest, 1)
        if not is_var(item):
            continue
        rank = rank_for(vm, strategy, item)
        if is_below(vm, rank, best_rank) or strategy == MOST_CONSTRAINED and is_same_bound(vm, rank, best_rank) and (
            need_list(vm, live_sources(vm, item)) > need_list(vm, live_sources(vm, best))
        ):
            best, best_rank = item, rank
    return unify(vm, args[2], best) and unify(vm, args[3], open_)


cdef void install_constraints(Machine* vm) noexcept nogil:
    global constraint_atoms
    constraint_atoms = ConstraintAtoms(
        lasting_atom(vm, "$propagator"), lasting_atom(vm, "$watchers"), lasting_atom(vm, "$fd_resume"),
        lasting_atom(vm, "linear"), lasting_atom(vm, "+"), lasting_atom(vm, "*"), lasting_atom(vm, "#"),
        lasting_atom(vm, "?"), lasting_atom(vm, "=<"), lasting_atom(vm, "inf"), lasting_atom(vm, "sup"))
    # Snapshots hold their numbers, so a new kind goes last.
    declare_propagator(vm, "linear", 4, propagate_linear, False)
    declare_propagator(vm, "different", 3, propagate_different, False)
    declare_propagator(vm, "times", 3, propagate_product, False)
    declare_propagator(vm, "division", 5, propagate_division, False)
    declare_propagator(vm, "power", 3, propagate_power, False)
    declare_propagator(vm, "absolute", 2, propagate_absolute, False)
    declare_propagator(vm, "extreme", 4, propagate_extreme, False)
    declare_propagator(vm, "ground", 3, propagate_ground, False)
    declare_propagator(vm, "within", 3, propagate_membership, False)
    declare_propagator(vm, "element", 3, propagate_element, False)
    declare_propagator(vm, "table", 2, propagate_table, False)
    declare_propagator(vm, "occurrences", 3, propagate_occurrences, False)
    declare_propagator(vm, "distinct", 1, propagate_distinct, True)
    declare_propagator(vm, "cardinality", 3, propagate_cardinality, True)
    declare_propagator(vm, "connected", 1, propagate_circuit, True)
    declare_propagator(vm, "timetable", 2, propagate_timetable, True)
    builtin(vm, "fd_var", 1, test_constrained, PURE_TEST)
    builtin(vm, "$fd_domain", 2, make_domain, 0)
    builtin(vm, "$fd_intervals", 2, list_intervals, 0)
    builtin(vm, "$fd_bounds", 3, give_bounds, 0)
    builtin(vm, "$fd_size", 2, give_size, 0)
    builtin(vm, "$fd_sources", 2, list_sources, 0)
    builtin(vm, "$fd_in", 2, restrict_all, 0)
    builtin(vm, "$fd_between", 3, restrict_between, 0)
    builtin(vm, "$fd_exclude", 2, restrict_to_others, 0)
    builtin(vm, "$fd_post", 4, post_given, 0)
    builtin(vm, "$fd_sum", 3, flatten_sum, 0)
    builtin(vm, "$fd_linear", 4, post_linear, 0)
    builtin(vm, "$fd_rows", 2, make_rows, 0)
    builtin(vm, "$fd_select", 4, select_variable, 0)
    builtin(vm, "$fd_unified", 3, check_unified, 0)
    builtin(vm, "$fd_resume", 3, resume_propagation, 0)
