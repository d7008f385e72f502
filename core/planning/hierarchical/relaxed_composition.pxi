# The relaxed composition heuristic, which estimates what a network will cost from a state.
# strobe/planning/hierarchical/relaxed_composition.py builds the relaxed problem.
#
# Distances are found once for a state. A task costs what the nearest of its instances does.

cdef enum:
    OUT_OF_REACH = 0x7FFFFFFF


@cython.final
@cython.internal
cdef class CompositionHeuristic:
    cdef object relaxation, encoding
    cdef Meter meter
    cdef Facts facts
    cdef int state              # the one that the distances are from
    cdef int epoch              # how many times that has changed
    cdef list distances
    cdef list numbers           # the relaxation's own, for each atom that can change
    cdef Rows patterns          # tasks with their variables blanked
    cdef list instances         # of each pattern, as places in the distances
    cdef Ints key, costs, epochs
    cdef int goal_cost

    def __init__(self, Meter meter, Facts facts, encoding, relaxation):
        self.meter, self.facts, self.encoding, self.relaxation, self.state = meter, facts, encoding, relaxation, -1
        self.numbers, self.instances, self.patterns = [], [], Rows(meter)
        self.key, self.costs, self.epochs = Ints(meter), Ints(meter), Ints(meter)

    cdef int move_to(self, int state) except -1:
        cdef int atom, rigid = self.facts.rigid
        if state == self.state:
            return 0
        for atom in range(rigid + len(self.numbers), self.facts.atoms.count):
            row = [word for word in self.facts.atoms.row(atom)[:self.facts.atoms.length(atom)]]
            self.numbers.append(self.relaxation.fact(self.encoding.atom(row)))
        true = [number for atom, number in enumerate(self.numbers, rigid) if self.facts.is_true_in(state, atom)]
        self.distances, self.state, self.epoch = self.relaxation.distances(true), state, self.epoch + 1
        self.goal_cost = 0
        for literal in self.relaxation.goals:
            self.goal_cost = add_costs(self.goal_cost, self.nearest([literal]))
        return self.meter.spend(len(self.distances) + len(self.numbers))

    cdef int nearest(self, list literals) except -1:
        cdef int best = OUT_OF_REACH
        self.meter.spend(len(literals))
        for literal in literals:
            if self.distances[literal] is not None:
                best = min(best, <int>self.distances[literal])
        return best

    cdef int task_cost(self, const int32_t* task) except -1:
        cdef int index, pattern
        copy_into(self.key, task, 1)
        for index in range(task[2]):
            self.key.push(max(-1, task[4 + index]))
        pattern = self.patterns.add(self.key.data, self.key.size)
        if pattern == len(self.instances):
            row = [word for word in self.key.data[:self.key.size]]
            self.instances.append(self.relaxation.instances(self.encoding.task(row)))
            self.costs.push(0)
            self.epochs.push(0)
        if self.epochs.data[pattern] != self.epoch:
            self.costs.data[pattern], self.epochs.data[pattern] = self.nearest(self.instances[pattern]), self.epoch
        self.meter.spend(4)
        return self.costs.data[pattern]

    cdef int estimate(self, const int32_t* packed, Rows tails) except -1:
        """Returns the estimated cost of a packed network and the goal, or OUT_OF_REACH."""
        cdef int total = self.goal_cost, left = (<Packed*>packed).tasks, tail = (<Packed*>packed).tail
        cdef const int32_t* task = packed + PACKED_WORDS
        while left or tail:
            if left:
                left -= 1
            else:
                task, tail = tails.row(tail) + 1, tails.row(tail)[0]
            total = add_costs(total, self.task_cost(task))
            task += 4 + task[2] + task[3]
        return total


cdef inline int add_costs(int first, int second) noexcept:
    return OUT_OF_REACH if first == OUT_OF_REACH or second == OUT_OF_REACH else min(first + second, MOST_COST)
