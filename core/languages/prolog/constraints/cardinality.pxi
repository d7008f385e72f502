# The propagators that count how often values occur: all_different/1, all_distinct/1, global_cardinality/2 and circuit/1.

cdef bint propagate_different(Solver* solver, Value* args) noexcept nogil:
    """different(X, Place, List) takes the value of X, which is at that place of the list, from all the others."""
    cdef Value rest = args[2], place = 0
    if is_var(args[0]):
        return True
    while is_pair(rest):
        charge(solver.vm, 3)
        place += ONE
        if place != args[1] and not exclude_value(solver, argument(solver.vm, rest, 0), args[0]):
            return False
        rest = argument(solver.vm, rest, 1)
    return entailed(solver)

cdef bint propagate_occurrences(Solver* solver, Value* args) noexcept nogil:
    """occurrences(Value, List, Count)"""
    cdef Machine* vm = solver.vm
    cdef Value item, rest = args[1], open_ = NIL
    cdef Interval wanted, counts = Interval(0, 0)
    while is_pair(rest):
        charge(vm, 3)
        item, rest = argument(vm, rest, 0), argument(vm, rest, 1)
        if may_be(vm, item, args[0]):
            counts.low, counts.high = counts.low + fixnum(not is_var(item)), counts.high + ONE
            open_ = cons(vm, item, open_) if is_var(item) else open_
    if not narrow_between(solver, args[2], counts):
        return False
    if open_ == NIL:
        return entailed(solver)
    wanted = bounds_of(vm, deref(vm, args[2]))
    while open_ != NIL and (wanted.high == counts.low or wanted.low == counts.high):
        item, open_ = arguments_of(open_)[0], arguments_of(open_)[1]
        if not (exclude_value(solver, item, args[0]) if wanted.high == counts.low
                else narrow_to_value(solver, item, args[0])):
            return False
    return True


# An assignment of variables to values, each of which must be taken between so many times. Both are numbered from 0.
cdef struct Flow:
    Digraph choices               # from each variable to its values
    int64_t value_count
    Value* values
    int64_t* least
    int64_t* most
    int64_t* taken              # how often each value is
    int64_t* chosen             # each variable's value
    int64_t* first_taker        # of each value; the rest are chained
    int64_t* next_taker
    # For the search of an augmenting path.
    int64_t* reached_from
    int64_t* reached_in
    int64_t* queue
    int64_t searches


cdef Flow new_flow(Machine* vm, Value* variables, int64_t count, Value universe) noexcept nogil:
    """Makes a flow in which each value of a small domain may be taken once, and nothing is yet."""
    cdef Flow flow
    cdef Value value, domain, size = domain_size(vm, universe)
    cdef int64_t index, part, node = 0
    cdef int64_t* firsts = filled_array(vm, interval_count(universe), 0)
    flow.value_count = integer_of(size) if is_fixnum(size) and size >= 0 else integer_of(type_error(vm, "size", size))
    flow.values = filled_array(vm, flow.value_count, 0)
    for part in range(interval_count(universe)):
        value, firsts[part] = intervals_in(universe)[part].low, node
        while node < flow.value_count and not is_below(vm, intervals_in(universe)[part].high, value):
            flow.values[node], value, node = value, bound_sum(vm, value, ONE), node + 1
    flow.choices = new_graph(vm, count, &vm.code)
    for index in range(count):
        domain = domain_intersection(vm, domain_of(vm, variables[index]), universe)
        for part in range(interval_count(domain)):
            add_choices(vm, &flow, universe, firsts, intervals_in(domain)[part])
        end_node(&flow.choices, index)
    flow.least, flow.most = filled_array(vm, flow.value_count, 0), filled_array(vm, flow.value_count, 1)
    flow.taken, flow.first_taker = filled_array(vm, flow.value_count, 0), filled_array(vm, flow.value_count, NO_NODE)
    flow.reached_from, flow.reached_in = filled_array(vm, flow.value_count, 0), filled_array(vm, flow.value_count, 0)
    flow.chosen, flow.next_taker = filled_array(vm, count, NO_NODE), filled_array(vm, count, NO_NODE)
    flow.queue, flow.searches = filled_array(vm, count, 0), 0
    return flow

cdef inline void add_choices(Machine* vm, Flow* flow, Value universe, int64_t* firsts, Interval interval) noexcept nogil:
    cdef int64_t part = min(first_reaching(vm, universe, interval.low), interval_count(universe) - 1)
    cdef int64_t node = firsts[part] + integer_of(bound_difference(vm, interval.low, intervals_in(universe)[part].low))
    while 0 <= node < flow.value_count and not is_below(vm, interval.high, flow.values[node]):
        charge(vm, 1)
        push(vm, &vm.code, node)
        node += 1

cdef void reassign(Machine* vm, Flow* flow, int64_t var, int64_t value) noexcept nogil:
    cdef int64_t* link
    if flow.chosen[var] != NO_NODE:
        link = flow.first_taker + flow.chosen[var]
        vm.fuel -= flow.taken[flow.chosen[var]]
        while link[0] != var:
            link = flow.next_taker + link[0]
        link[0] = flow.next_taker[var]
        flow.taken[flow.chosen[var]] -= 1
    flow.chosen[var], flow.next_taker[var], flow.first_taker[value] = value, flow.first_taker[value], var
    flow.taken[value] += 1

cdef bint augment(Machine* vm, Flow* flow, int64_t start, int64_t* capacity) noexcept nogil:
    """Gives a variable a value, moving others along a shortest path to one that has room. No value loses a taker."""
    cdef int64_t edge, var, value, left, done = 0, queued = 1
    flow.queue[0], flow.searches = start, flow.searches + 1
    while done < queued:
        var, done = flow.queue[done], done + 1
        charge(vm, 1 + flow.choices.starts[var + 1] - flow.choices.starts[var])
        for edge in range(flow.choices.starts[var], flow.choices.starts[var + 1]):
            value = flow.choices.edges.data[edge]
            if flow.reached_in[value] == flow.searches:
                continue
            flow.reached_in[value], flow.reached_from[value] = flow.searches, var
            if flow.taken[value] < capacity[value]:
                while value != NO_NODE:
                    left = flow.chosen[flow.reached_from[value]]
                    reassign(vm, flow, flow.reached_from[value], value)
                    value = left
                return True
            left = flow.first_taker[value]
            while left != NO_NODE:
                flow.queue[queued], queued, left = left, queued + 1, flow.next_taker[left]
    return False

cdef bint find_flow(Machine* vm, Flow* flow) noexcept nogil:
    cdef int64_t index, owed = 0
    for index in range(flow.value_count):
        owed += flow.least[index]
    for index in range(flow.choices.count):
        if owed and augment(vm, flow, index, flow.least):
            owed -= 1
    for index in range(flow.choices.count):
        if owed or flow.chosen[index] == NO_NODE and not augment(vm, flow, index, flow.most):
            return False
    return not owed

cdef int64_t* exchanges_in(Machine* vm, Flow* flow) noexcept nogil:
    """
    Returns the components of the values, where an edge moves a variable from one to another. One more node, the last, takes
    from the values that have room and gives to those that can spare a taker.
    """
    cdef Digraph moves = new_graph(vm, flow.value_count + 1, &vm.constants)
    cdef int64_t value, var, edge
    for value in range(flow.value_count):
        var = flow.first_taker[value]
        while var != NO_NODE:
            for edge in range(flow.choices.starts[var], flow.choices.starts[var + 1]):
                push(vm, moves.edges, flow.choices.edges.data[edge])
            var = flow.next_taker[var]
        if flow.taken[value] < flow.most[value]:
            push(vm, moves.edges, flow.value_count)
        end_node(&moves, value)
    for value in range(flow.value_count):
        if flow.taken[value] > flow.least[value]:
            push(vm, moves.edges, value)
    end_node(&moves, flow.value_count)
    cdef int64_t* components = strong_components(vm, &moves)
    moves.edges.count = 0
    return components

cdef bint narrow_by_flow(Solver* solver, Flow* flow, Value* variables, Value others) noexcept nogil:
    """Leaves each variable the values that it has in some flow (Régin), and the others those that some flow leaves free."""
    cdef Machine* vm = solver.vm
    cdef int64_t var, edge, value, dropped, base = vm.work.count
    cdef bint is_consistent = find_flow(vm, flow)
    cdef int64_t* components = exchanges_in(vm, flow) if is_consistent else NULL
    cdef Value free
    for var in range(flow.choices.count if is_consistent else 0):
        dropped = 0
        for edge in range(flow.choices.starts[var], flow.choices.starts[var + 1]):
            value = flow.choices.edges.data[edge]
            if components[value] == components[flow.chosen[var]]:
                add_interval(vm, base, Interval(flow.values[value], flow.values[value]))
            else:
                dropped += 1
        vm.work.count = vm.work.count if dropped else base
        is_consistent &= not dropped or narrow_to(solver, variables[var], end_domain(vm, base))
    flow.choices.edges.count = 0
    for value in range(flow.value_count if is_consistent and others != NIL else 0):
        if flow.taken[value] and components[value] != components[flow.value_count]:
            add_interval(vm, base, Interval(flow.values[value], flow.values[value]))
    free = domain_complement(vm, end_domain(vm, base))
    while is_consistent and others != NIL:
        is_consistent, others = narrow_to(solver, arguments_of(others)[0], free), arguments_of(others)[1]
    return is_consistent

cdef bint propagate_distinct(Solver* solver, Value* args) noexcept nogil:
    """
    distinct(List), beside the constraints of all_different/1, which have taken away the values that are known. A variable
    with more values than there are variables always has one left, so it needs no place in the flow.
    """
    cdef Machine* vm = solver.vm
    cdef int64_t count = 0, length = need_list(vm, args[0])
    cdef Value* variables = filled_array(vm, length, 0)
    cdef Value item, rest = args[0], universe = NIL, others = NIL
    while is_pair(rest):
        item, rest = argument(vm, rest, 0), argument(vm, rest, 1)
        if is_var(item) and is_below(vm, fixnum(length), domain_size(vm, domain_of(vm, item))):
            others = cons(vm, item, others)
        elif is_var(item):
            variables[count], count, universe = item, count + 1, domain_union(vm, universe, domain_of(vm, item))
    if count < 2:
        return others != NIL or entailed(solver)
    cdef Flow flow = new_flow(vm, variables, count, universe)
    return narrow_by_flow(solver, &flow, variables, others)

cdef bint propagate_cardinality(Solver* solver, Value* args) noexcept nogil:
    """cardinality(List, Keys, Counts), where Keys is a domain, beside an `occurrences` constraint for each key."""
    cdef Machine* vm = solver.vm
    cdef int64_t index, count = need_list(vm, args[0])
    cdef Value* variables = filled_array(vm, count, 0)
    cdef Value rest = args[0]
    cdef Interval counts
    for index in range(count):
        variables[index], rest = argument(vm, rest, 0), argument(vm, rest, 1)
    if variables_are_known(variables, count):
        return entailed(solver)
    cdef Flow flow = new_flow(vm, variables, count, need_domain(vm, args[1]))
    rest = args[2]
    for index in range(min(flow.value_count, need_list(vm, rest))):
        counts, rest = bounds_of(vm, argument(vm, rest, 0)), argument(vm, rest, 1)
        flow.least[index] = integer_of(lesser(vm, greater(vm, counts.low, 0), fixnum(count + 1)))
        flow.most[index] = integer_of(lesser(vm, greater(vm, counts.high, 0), fixnum(count)))
    return narrow_by_flow(solver, &flow, variables, NIL)

cdef bint variables_are_known(Value* variables, int64_t count) noexcept nogil:
    cdef int64_t index
    for index in range(count):
        if is_var(variables[index]):
            return False
    return True


cdef bint propagate_circuit(Solver* solver, Value* args) noexcept nogil:
    """connected(Successors): each node can still reach every other."""
    cdef Machine* vm = solver.vm
    cdef Digraph graph = new_graph(vm, need_list(vm, args[0]), &vm.code)
    cdef Interval nodes = Interval(ONE, fixnum(graph.count))
    cdef Value domain, rest = args[0]
    cdef int64_t node, part, other
    cdef bint is_known = True
    for node in range(graph.count):
        is_known &= not is_var(argument(vm, rest, 0))
        domain, rest = domain_within(vm, domain_of(vm, argument(vm, rest, 0)), &nodes, 1), argument(vm, rest, 1)
        for part in range(interval_count(domain)):
            for other in range(integer_of(intervals_in(domain)[part].low), integer_of(intervals_in(domain)[part].high) + 1):
                charge(vm, 1)
                push(vm, graph.edges, other - 1)
        end_node(&graph, node)
    cdef int64_t* components = strong_components(vm, &graph)
    graph.edges.count = 0
    for node in range(graph.count):
        if components[node] != components[0]:
            return False
    return not is_known or entailed(solver)
