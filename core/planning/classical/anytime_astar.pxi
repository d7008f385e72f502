# Anytime A*: looks for plans that weigh less than a known one by weighted A*, and restarts less greedily after each.
#
# Evaluation is lazy: a state is estimated only when it leaves the queue. Its key is the weight of its path plus its
# parent's estimate, less the move's own weight if that was part of the estimate.

cdef enum:
    MAX_WEIGHT = 1000

cdef struct Arrival:
    int32_t parent              # another arrival, or -1
    int32_t move
    int32_t weight              # of the whole way here
    int32_t state               # -1 until it comes up


@cython.final
@cython.internal
cdef class WeightedAStar:
    cdef Relaxation relaxation
    cdef Operators operators
    cdef Meter meter
    cdef Rows states
    cdef Ints lightest          # by state, the least weight with which it has come up
    cdef Ints arrivals
    cdef Heap everything, preferred
    cdef int64_t bound

    def __cinit__(self, Relaxation relaxation, int64_t bound):
        self.relaxation, self.operators, self.bound = relaxation, relaxation.operators, min(bound, MAX_ESTIMATE)
        self.meter = meter = relaxation.meter
        self.states, self.lightest, self.arrivals = Rows(meter), Ints(meter), Ints(meter)
        self.everything, self.preferred = Heap(meter), Heap(meter)

    cdef inline Arrival* arrival(self, int32_t number) noexcept:
        return <Arrival*>self.arrivals.data + number

    cdef int32_t add_arrival(self, int32_t parent, int32_t move, int32_t weight) except -1:
        push_pair(self.arrivals, parent, move)
        push_pair(self.arrivals, weight, -1)
        return self.arrivals.size // 4 - 1

    cdef list run(self, Ints start, int32_t goal, int32_t greed, int64_t until):
        """
        Returns a plan that weighs less than the bound, and lowers the bound to its weight. Returns None if it finds none.
        """
        cdef Ints successor = Ints(self.meter, start.size)
        cdef Arrival* arrival
        cdef Heap heap
        cdef int32_t number, estimate, best = INT32_MAX
        cdef int64_t credit = 0
        self.everything.push(0, self.add_arrival(-1, -1, 0))
        copy_words(successor.data, start.data, start.size)
        while self.everything.entries.size and self.meter.total() < until:
            heap = self.preferred if credit > 0 and self.preferred.entries.size else self.everything
            credit += -1 if heap is self.preferred else 1
            number = heap.top()
            heap.drop()
            arrival = self.arrival(number)
            self.meter.spend(15 + successor.size // 4)
            if arrival.state >= 0:
                continue
            if arrival.parent >= 0:
                self.operators.apply(arrival.move, self.states.row(self.arrival(arrival.parent).state), successor.data)
            arrival.state = self.states.add(successor.data, successor.size)
            self.lightest.resize(self.states.count, INT32_MAX)
            if arrival.weight >= self.lightest.data[arrival.state]:
                continue
            self.lightest.data[arrival.state] = arrival.weight
            if self.operators.holds(goal, successor.data):
                self.bound = arrival.weight
                return self.path_to(number)
            estimate = self.relaxation.estimate(successor.data)
            if estimate != DEAD_END:
                self.expand(number, min(estimate, MAX_ESTIMATE), greed)
                if estimate < best:
                    best, credit = estimate, credit + BOOST
        return None

    cdef int expand(self, int32_t parent, int32_t estimate, int32_t greed) except -1:
        cdef Relaxation relaxation = self.relaxation
        cdef int32_t move, weight, number, before = self.arrival(parent).weight
        for move in relaxation.applicable.data[:relaxation.applicable.size]:
            weight = relaxation.weights.data[move]
            if before + weight >= self.bound:
                continue
            number = self.add_arrival(parent, move, before + weight)
            if relaxation.is_preferred(move):
                self.preferred.push(before + weight + greed * (estimate - weight), number)
                self.everything.push(before + weight + greed * (estimate - weight), number)
            else:
                self.everything.push(before + weight + greed * estimate, number)
        return self.meter.spend(3 * relaxation.applicable.size)

    cdef list path_to(self, int32_t number):
        cdef list backward = []
        while number:
            backward.append(self.arrival(number).move)
            number = self.arrival(number).parent
        return backward[::-1]


cdef list anytime_astar(Relaxation relaxation, Ints start, int32_t goal, int64_t bound, int64_t effort):
    cdef int64_t until = relaxation.meter.total() + effort
    cdef list found = []
    cdef WeightedAStar search
    for greed in (5, 3, 2, 1):
        search = WeightedAStar(relaxation, bound)
        moves = search.run(start, goal, greed, until)
        if moves is None:
            break
        found.append(moves)
        bound = search.bound
    return found
