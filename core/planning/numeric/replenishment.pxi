# A second estimate, which adds to a relaxed plan the moves that replace what it uses up.
#
# A relaxed plan may pour ten times from one load. So for each comparison that it relies on, the fixed gains and losses of
# all its moves are summed, and a shortfall is made up by the cheapest achiever, whose own needs then join the plan.

cdef enum:
    MAX_ROUNDS = 8


@cython.final
@cython.internal
cdef class Replenishment:
    cdef Relaxation relaxation
    cdef Achievers achievers
    cdef Ints targets           # by proposition, or -1
    cdef Lists suppliers        # by target, its achievers
    cdef Lists shifts           # by move, (target, constant expression) pairs
    cdef Ints balances          # by target, a real: its expression's value after the moves that have been counted
    cdef Ints spares            # by target, a real: the greatest loss by one move, which may come after it is last needed
    cdef Ints counted           # by move, the repeats that the balances include
    cdef Ints moves             # those that have been counted

    def __cinit__(self, Relaxation relaxation):
        cdef Meter meter = relaxation.meter
        cdef Achievers achievers = relaxation.achievers
        cdef Ints pairs = Ints(meter)
        cdef int32_t number, count = achievers.target_count()
        self.relaxation, self.achievers, self.targets = relaxation, achievers, Ints(meter, relaxation.conditions.size, -1)
        for number in range(count):
            self.targets.data[achievers.target(number).proposition] = number
        for number in range(achievers.count()):
            push_pair(pairs, achievers.achiever(number).target, number)
        self.suppliers, self.shifts = grouped(pairs, count), grouped(achievers.shifts, relaxation.weights.size)
        self.balances, self.spares = Ints(meter, 2 * count), Ints(meter, 2 * count)
        self.counted, self.moves = Ints(meter, relaxation.weights.size), Ints(meter)

    cdef int32_t extend(self, const int32_t* state, int32_t length) except -1:
        """Extends the relaxed plan of `length` that has just been found for `state`, and returns its new length."""
        cdef Relaxation relaxation = self.relaxation
        cdef int32_t target, at, known, done = 0
        cdef int64_t total = length
        for target in range(self.achievers.target_count()):
            self.achievers.measure(target, state)
            (<double*>self.balances.data)[target] = -(<double*>self.achievers.gaps.data)[target]
        clear_words(self.spares.data, self.spares.size)
        while self.moves.size:
            self.counted.data[self.moves.pop()] = 0
        for _ in range(MAX_ROUNDS):
            known, length = relaxation.used.size, total
            for at in range(done, known):
                self.count(relaxation.supporters.data[relaxation.used.data[at]])
            for at in range(known):
                target = self.targets.data[relaxation.used.data[at]]
                if target >= 0:
                    total += self.replenish(target)
            relaxation.meter.spend(known // 2)
            total, done = min(total + relaxation.support(known), MAX_ESTIMATE), known
            if total == length:
                break
        return total

    cdef int count(self, int32_t rule) except -1:
        """Brings the balances up to date with the repeats of a rule's move."""
        cdef Relaxation relaxation = self.relaxation
        cdef int32_t at, target, move = -1 if rule < 0 else relaxation.moves.data[rule]
        if move < 0 or self.counted.data[move] == relaxation.repeats.data[move]:
            return 0
        cdef int32_t* shifts = self.shifts.first(move)
        cdef double shift
        for at in range(0, self.shifts.length(move), 2):
            target, shift = shifts[at], self.achievers.expressions.number(shifts[at + 1])
            (<double*>self.balances.data)[target] += shift * (relaxation.repeats.data[move] - self.counted.data[move])
            if -shift > (<double*>self.spares.data)[target] and not self.is_goal(target):
                (<double*>self.spares.data)[target] = -shift
        if not self.counted.data[move]:
            self.moves.push(move)
        self.counted.data[move] = relaxation.repeats.data[move]
        return relaxation.meter.spend(2 + self.shifts.length(move) // 2)

    cdef int32_t replenish(self, int32_t target) except -1:
        """Makes up any shortfall of a target that the plan's moves use up, and returns how many steps that adds."""
        cdef Relaxation relaxation = self.relaxation
        cdef double spare = (<double*>self.spares.data)[target], shortfall = -(<double*>self.balances.data)[target] - spare
        if not shortfall > 1e-9 or not (spare or self.is_goal(target)):
            return 0
        cdef int32_t number, rule, repeats, best = -1, fewest = 0
        cdef int64_t cost, least = INT32_MAX
        (<double*>self.achievers.gaps.data)[target] = shortfall
        for number in self.suppliers.first(target)[:self.suppliers.length(target)]:
            rule = relaxation.first_achiever + number
            if relaxation.has_fired(rule):
                repeats = self.achievers.repeats(number)
                cost = repeats
                if not self.counted.data[relaxation.moves.data[rule]]:
                    cost += (<Progress*>relaxation.progress.data)[rule].cost
                if cost < least:
                    least, best, fewest = cost, rule, repeats
        relaxation.meter.spend(self.suppliers.length(target))
        if best >= 0:
            relaxation.add_repeats(best, fewest)
            self.count(best)
        (<double*>self.balances.data)[target] = max((<double*>self.balances.data)[target], -spare)
        return fewest

    cdef inline bint is_goal(self, int32_t target) noexcept:
        return self.relaxation.is_goal.data[self.achievers.target(target).proposition]
