# Looks for a plan with a better metric than a known one, with a bounded effort. The metric may reward steps, or be any
# function of the last state, so nothing is estimated. If the states are few it sees them all, and the plan is the best.
#
# It starts from the states of the known plan, and takes turns between the oldest way and the best so far.

cdef enum:
    EXTRA_STEPS = 100           # beyond twice the known plan: a metric that rewards a loop has no best plan

cdef struct Way:
    int32_t parent
    int32_t move
    int32_t state
    int32_t steps
    double spent                # on tallies, or NaN once the way has been followed


@cython.final
@cython.internal
cdef class MetricSearch:
    cdef Operators operators
    cdef Fluents fluents
    cdef Meter meter
    cdef Rows states
    cdef Ints ways
    cdef Ints least             # by state, a real: the least that any way has spent to get there
    cdef Ints successor
    cdef Heap promising
    cdef int32_t goal, best
    cdef double best_value

    def __cinit__(self, Operators operators, int32_t goal):
        self.operators, self.fluents, self.meter, self.goal = operators, operators.fluents, operators.meter, goal
        self.states, self.ways, self.least = Rows(self.meter), Ints(self.meter), Ints(self.meter)
        self.successor, self.promising = Ints(self.meter, operators.words), Heap(self.meter)
        self.best, self.best_value = -1, INFINITY

    cdef inline Way* way(self, int32_t number) noexcept:
        return <Way*>self.ways.data + number

    cdef inline int32_t way_count(self) noexcept:
        return self.ways.size // (sizeof(Way) // sizeof(int32_t))

    cdef int32_t arrive(self, int32_t parent, int32_t move, double spent, bint always) except -1:
        """Records a way to `successor`, unless one that is as good is known and `always` is false."""
        cdef int32_t state = self.states.add(self.successor.data, self.successor.size), number = self.way_count()
        self.meter.spend(10 + self.successor.size // 4)
        if 2 * state == self.least.size:
            push_pair(self.least, 0, 0)
        elif not always and not calculate(DIFFERENCE, spent, read_real(self.least.data + 2 * state)) < 0:
            return 0
        write_real(self.least.data + 2 * state, spent)
        self.ways.resize(self.ways.size + sizeof(Way) // sizeof(int32_t), 0)
        self.way(number)[0] = Way(parent, move, state, self.way(parent).steps + 1 if parent >= 0 else 0, spent)
        cdef double value = spent + self.fluents.expressions.value(self.fluents.metric, self.successor.data)
        if not isnan(value):
            self.promising.push(ordinal(value), number)
            if self.operators.holds(self.goal, self.successor.data) and self.is_better(value, number):
                self.best, self.best_value = number, value
        return number

    cdef bint is_better(self, double value, int32_t number) noexcept:
        if self.best < 0:
            return True
        cdef double change = calculate(DIFFERENCE, value, self.best_value)
        return change < 0 or (change == 0 and self.way(number).steps < self.way(self.best).steps)

    cdef int32_t follow(self, int32_t number, int32_t move, bint always) except -1:
        self.fluents.spent = self.way(number).spent
        if not self.operators.apply(move, self.states.row(self.way(number).state), self.successor.data):
            return 0
        return self.arrive(number, move, self.fluents.spent, always)

    cdef Ints run(self, Ints start, Ints plan, int64_t effort):
        """Returns the best plan found, or None."""
        cdef int64_t until = self.meter.total() + effort, turn = 0
        cdef int32_t move, oldest = 0
        cdef Ints backward = Ints(self.meter), moves = Ints(self.meter)
        copy_words(self.successor.data, start.data, start.size)
        cdef int32_t number = self.arrive(-1, -1, 0, True)
        for move in plan.data[:plan.size]:
            number = self.follow(number, move, True)
        while oldest < self.way_count() and self.meter.total() < until:
            turn += 1
            if turn & 1 and self.promising.entries.size:
                number = self.promising.top()
                self.promising.drop()
            else:
                number, oldest = oldest, oldest + 1
            self.meter.spend(5)
            if isnan(self.way(number).spent) or self.way(number).steps >= 2 * plan.size + EXTRA_STEPS:
                continue
            for move in range(self.operators.owners.size):
                if self.operators.holds(self.operators.preconditions.data[move], self.states.row(self.way(number).state)):
                    self.follow(number, move, False)
            self.way(number).spent = NAN
            self.meter.spend(self.operators.owners.size // 2)
        if self.best < 0:
            return None
        number = self.best
        while number:
            backward.push(self.way(number).move)
            number = self.way(number).parent
        while backward.size:
            moves.push(backward.pop())
        return moves
