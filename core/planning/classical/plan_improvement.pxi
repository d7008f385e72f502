# Improves the plan that a greedy search found, with a bounded effort: first by leaving steps out, and then by taking
# the cheapest way through the states around it. For a small problem those are all the states, and the plan is optimal.

cdef enum:
    ELIMINATION_EFFORT = 3_000_000
    NEIGHBOURHOOD_EFFORT = 400_000
    EDGE_EFFORT = 15

cdef struct Edge:
    int32_t source
    int32_t target
    int32_t move


cdef Ints eliminate_actions(Operators operators, Ints start, Ints plan, int32_t goal):
    """Greedy action elimination: drops each step, and those that depend on it, if the goal is still reached."""
    cdef Meter meter = operators.meter
    cdef int32_t words = operators.words, move
    cdef Ints before = Ints(meter, words), state = Ints(meter, words), after = Ints(meter, words), rest = Ints(meter)
    cdef Py_ssize_t at = 0
    cdef int64_t effort = 0, work
    copy_words(before.data, start.data, words)
    while at < plan.size and effort < ELIMINATION_EFFORT:
        copy_words(state.data, before.data, words)
        rest.size = work = 0
        for move in plan.data[at + 1:plan.size]:
            work += 1
            if (operators.holds(operators.preconditions.data[move], state.data)
                    and operators.apply(move, state.data, after.data)):
                state, after = after, state
                rest.push(move)
                work += 1 + (words + 4 * operators.effects.length(move)) // 32
        meter.spend(work)
        effort += work
        if operators.holds(goal, state.data):
            plan.size = at
            plan.extend(rest.data, rest.size)
        else:
            operators.apply(plan.data[at], before.data, after.data)
            before, after = after, before
            at += 1
    return plan


@cython.final
@cython.internal
cdef class Neighbourhood:
    cdef Operators operators
    cdef Meter meter
    cdef Rows states
    cdef Ints edges             # of three words each
    cdef Ints successor

    def __cinit__(self, Relaxation relaxation, Ints start, Ints plan):
        self.operators, self.meter = relaxation.operators, relaxation.meter
        self.states, self.edges, self.successor = Rows(self.meter), Ints(self.meter), Ints(self.meter, start.size)
        cdef int32_t rule, move, state = self.states.add(start.data, start.size)
        cdef int64_t effort = 0, work
        for move in plan.data[:plan.size]:
            state = self.follow(state, move)
        state = 0
        while state < self.states.count and effort < NEIGHBOURHOOD_EFFORT:
            work = 1 + relaxation.move_rules // 2
            for rule in range(relaxation.move_rules):
                move = relaxation.moves.data[rule]
                if (self.operators.holds(self.operators.preconditions.data[move], self.states.row(state))
                        and not relaxation.is_forbidden(rule)):
                    self.follow(state, move)
                    work += EDGE_EFFORT + start.size // 4 + self.operators.effects.length(move) // 4
            self.meter.spend(work)
            effort += work
            state += 1

    cdef int32_t follow(self, int32_t state, int32_t move) except -1:
        self.operators.apply(move, self.states.row(state), self.successor.data)
        cdef int32_t target = self.states.add(self.successor.data, self.successor.size)
        push_pair(self.edges, state, target)
        self.edges.push(move)
        return target

    cdef Ints cheapest(self, int32_t goal, cost_of):
        """Returns the cheapest plan among these states. Bellman-Ford takes few rounds, as the plan's edges come first."""
        cdef Ints storage = Ints(self.meter, 2 * (self.states.count + self.operators.owners.size))
        cdef double* distances = <double*>storage.data
        cdef double* costs = distances + self.states.count
        cdef Ints arrivals = Ints(self.meter, self.states.count, -1), backward = Ints(self.meter), plan = Ints(self.meter)
        cdef Edge* edges = <Edge*>self.edges.data
        cdef int32_t at, move, state, best = -1, count = self.edges.size // 3
        cdef bint improved = True
        for at in range(count):
            move = edges[at].move
            if not costs[move]:
                # Of two ways that cost the same, the shorter wins.
                costs[move] = 1e-6 + (1 if cost_of is None else cost_of(self.operators.owners.data[move]))
        for state in range(1, self.states.count):
            distances[state] = INFINITY
        while improved:
            improved = False
            for at in range(count):
                if distances[edges[at].source] + costs[edges[at].move] < distances[edges[at].target]:
                    distances[edges[at].target] = distances[edges[at].source] + costs[edges[at].move]
                    arrivals.data[edges[at].target], improved = at, True
            self.meter.spend(count // 4)
        for state in range(self.states.count):
            if (best < 0 or distances[state] < distances[best]) and self.operators.holds(goal, self.states.row(state)):
                best = state
        while arrivals.data[best] >= 0:
            backward.push(edges[arrivals.data[best]].move)
            best = edges[arrivals.data[best]].source
        while backward.size:
            plan.push(backward.pop())
        return plan
