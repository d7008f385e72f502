# The propagators of constraints that list what is allowed: membership of a domain, element/3 and tuples_in/2.

cdef bint propagate_membership(Solver* solver, Value* args) noexcept nogil:
    """within(X, Domain, Truth)"""
    cdef Machine* vm = solver.vm
    cdef Value own = domain_of(vm, args[0]), domain = args[1] if args[1] == NIL else need_domain(vm, args[1]), common
    if not is_var(args[2]):
        return entailed(solver) and narrow_to(solver, args[0], domain if args[2] else domain_complement(vm, domain))
    common = domain_intersection(vm, own, domain)
    if common != NIL and common != own:
        return True
    return entailed(solver) and narrow_to_value(solver, args[2], fixnum(common == own))


cdef bint propagate_element(Solver* solver, Value* args) noexcept nogil:
    """element(Index, List, Value)"""
    cdef Machine* vm = solver.vm
    cdef Value item, common, indexes = domain_of(vm, args[0]), wanted = domain_of(vm, args[2]), rest = args[1]
    cdef Value index = 0, places = NIL, values = NIL, of_variables = NIL
    while is_pair(rest):
        charge(vm, 4)
        item, rest, index = argument(vm, rest, 0), argument(vm, rest, 1), index + ONE
        if index == args[0]:
            return entailed(solver) and (narrow_to_value(solver, item, args[2]) if not is_var(args[2])
                                         else narrow_to_value(solver, args[2], item) if not is_var(item)
                                         else unify(vm, item, args[2]))
        if not domain_has(vm, indexes, index):
            continue
        if is_var(item):
            common = domain_intersection(vm, domain_of(vm, item), wanted)
            if common != NIL:
                places, of_variables = cons(vm, index, places), domain_union(vm, of_variables, common)
        elif domain_has(vm, wanted, item):
            places, values = cons(vm, index, places), cons(vm, item, values)
    return (narrow_to(solver, args[0], domain_of_values(vm, places))
            and narrow_to(solver, args[2], domain_union(vm, of_variables, domain_of_values(vm, values))))


cdef bint make_rows(Machine* vm, Value* args) noexcept nogil:
    """'$fd_rows'(Lists, Rows) makes a vector of vectors of integers, which no copy of a constraint needs to look into."""
    cdef int64_t row, column
    cdef Value rest = args[0], cells_left, rows = make_long(vm, VECTOR, need_list(vm, rest))
    for row in range(length_of(rows)):
        cells_left, rest = argument(vm, rest, 0), argument(vm, rest, 1)
        items(rows)[row] = make_long(vm, VECTOR, need_list(vm, cells_left))
        for column in range(length_of(items(rows)[row])):
            items(items(rows)[row])[column] = need_integer(vm, argument(vm, cells_left, 0))
            cells_left = argument(vm, cells_left, 1)
    return unify(vm, args[1], rows)

cdef bint allows_row(Machine* vm, Value tuple_, int64_t width, Value row) noexcept nogil:
    cdef int64_t column
    charge(vm, 2 * width + 1)
    if not has_kind(row, VECTOR) or length_of(row) != width:
        return False
    for column in range(width):
        if not may_be(vm, argument(vm, tuple_, 0), items(row)[column]):
            return False
        tuple_ = argument(vm, tuple_, 1)
    return True

cdef bint propagate_table(Solver* solver, Value* args) noexcept nogil:
    """table(Tuple, Rows), by simple tabular reduction: the rows that can no longer match are dropped from the constraint."""
    cdef Machine* vm = solver.vm
    cdef Value values, rest = args[0], rows = args[1] if has_kind(args[1], VECTOR) else type_error(vm, "table", args[1])
    cdef int64_t row, column, width = need_list(vm, rest), base = vm.work.count
    for row in range(length_of(rows)):
        if allows_row(vm, rest, width, items(rows)[row]):
            push(vm, &vm.work, items(rows)[row])
    if vm.work.count == base:
        return False
    if vm.work.count - base < length_of(rows):
        rows = make_long(vm, VECTOR, vm.work.count - base)
        copy_words(items(rows), vm.work.data + base, length_of(rows))
        set_argument(vm, propagator_part(vm, solver.running, PROPAGATOR_CONSTRAINT), 1, rows)
    vm.work.count = base
    for column in range(width):
        values = NIL
        for row in range(length_of(rows) if is_var(argument(vm, rest, 0)) or length_of(rows) == 1 else 0):
            values = cons(vm, items(items(rows)[row])[column], values)
        if values != NIL and not narrow_to(solver, argument(vm, rest, 0), domain_of_values(vm, values)):
            return False
        rest = argument(vm, rest, 1)
    return length_of(rows) > 1 or entailed(solver)
