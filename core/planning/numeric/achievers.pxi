# How a relaxation reaches comparisons (Scala and others' subgoaling). Each is a target of its own, and a move that
# brings it closer achieves it, by being repeated as often as it takes to close the gap.
#
# Where the gain depends on the state, a positive gain is a further target, which the move needs. Every move that can
# make a comparison true is an achiever of it, so a relaxed dead end is a real one.

cdef enum:
    MAX_REPEATS = 1 << 20
    BLIND_REPEATS = 4           # for a move that gains nothing now, but may later

cdef struct Target:
    int32_t proposition
    int32_t expression
    int32_t strict
    int32_t is_gain             # whether it is a further target, and so is no fact of the state

cdef struct Achiever:
    int32_t target
    int32_t move
    int32_t condition           # that of the move's effects
    int32_t gain                # an expression, or -1 if once is enough
    int32_t need                # a proposition, or -1


@cython.final
@cython.internal
cdef class Achievers:
    cdef Meter meter
    cdef Operators operators
    cdef Fluents fluents
    cdef Expressions expressions
    cdef Ints targets, achievers
    cdef Ints gaps              # by target, a real: how far it is from being met in the state last measured
    cdef Ints shifts            # (move, target) and (move, constant expression) pairs in turn, for each fixed gain or loss
    cdef bint has_losses
    cdef Lists movers           # by fluent, the moves that change it
    cdef dict gains             # the propositions of the further targets, by expression
    cdef const int32_t* state

    def __cinit__(self, Operators operators, Ints conditions):
        """Finds the achievers of the comparisons in `conditions`, and appends a condition for each further target."""
        self.meter, self.operators, self.fluents = operators.meter, operators, operators.fluents
        self.expressions, self.gains = self.fluents.expressions, {}
        self.targets, self.achievers, self.shifts = Ints(self.meter), Ints(self.meter), Ints(self.meter)
        cdef Ints pairs = Ints(self.meter)
        cdef int32_t move, at, proposition, literal, expression, target = 0
        cdef int32_t* row
        for move in range(operators.owners.size):
            for at in range(operators.change_count(move) if operators.preconditions.data[move] != operators.never else 0):
                push_pair(pairs, self.operators.changes_of(move)[at].fluent, move)
        self.movers = grouped(pairs, self.expressions.slots.size)
        for proposition in range(conditions.size):
            literal = conditions.data[proposition]
            if 2 * operators.atoms <= literal < operators.literals:
                row = self.fluents.comparisons.row((literal >> 1) - operators.atoms)
                expression = row[0]
                if literal & 1:
                    expression = self.expressions.combine(DIFFERENCE, self.expressions.constant(0), expression)
                self.add_target(proposition, expression, row[1] ^ (literal & 1), False)
        while target < self.target_count():
            self.find_achievers(target, conditions)
            target += 1
        self.gaps, self.movers, self.gains = Ints(self.meter, 2 * target), None, None

    cdef inline int32_t target_count(self) noexcept:
        return self.targets.size // (sizeof(Target) // sizeof(int32_t))

    cdef inline int32_t count(self) noexcept:
        return self.achievers.size // (sizeof(Achiever) // sizeof(int32_t))

    cdef inline Target* target(self, int32_t number) noexcept:
        return <Target*>self.targets.data + number

    cdef inline Achiever* achiever(self, int32_t number) noexcept:
        return <Achiever*>self.achievers.data + number

    cdef int add_target(self, int32_t proposition, int32_t expression, bint strict, bint is_gain) except -1:
        push_pair(self.targets, proposition, expression)
        return push_pair(self.targets, strict, is_gain)

    cdef int add_achiever(self, int32_t target, int32_t move, int32_t condition, int32_t gain, int32_t need) except -1:
        push_pair(self.achievers, target, move)
        push_pair(self.achievers, condition, gain)
        return self.achievers.push(need)

    cdef int find_achievers(self, int32_t target, Ints conditions) except -1:
        cdef int32_t expression = self.target(target).expression, fluent, move, at
        cdef Ints read = Ints(self.meter)
        cdef Change* changes
        cdef dict form = self.expressions.linear(expression), moves = {}, groups
        self.expressions.list_fluents(expression, read)
        cdef set fluents = set(list_from(read))
        for fluent in sorted(fluents):
            for move in self.movers.first(fluent)[:self.movers.length(fluent)]:
                moves[move] = None
        for move in moves:
            changes, groups = self.operators.changes_of(move), {}
            for at in range(self.operators.change_count(move)):
                if changes[at].fluent in fluents:
                    groups.setdefault(changes[at].condition, []).append(at)
            self.meter.spend(30 + 2 * self.operators.change_count(move))
            for condition, group in groups.items():
                self.consider(target, form, move, condition, group, len(groups) == 1, conditions)
        return 0

    cdef int consider(self, int32_t target, dict form, int32_t move, int32_t condition, list group, bint alone,
                      Ints conditions) except -1:
        """Adds as an achiever the changes of a move that have one condition, unless they can never help."""
        cdef Expressions expressions = self.expressions
        cdef Change* changes = self.operators.changes_of(move)
        cdef int32_t at, fluent, amount, gain, after, expression = self.target(target).expression
        cdef bint assigns = False, defines = False
        cdef dict replacements = {}, summands = {}, net
        cdef list terms = []
        for at in group:
            fluent, amount = changes[at].fluent, changes[at].amount
            if changes[at].assigns:
                assigns, defines = True, defines or self.fluents.starts_undefined(fluent)
                replacements[fluent] = amount
                amount = expressions.combine(DIFFERENCE, amount, expressions.variable(fluent))
            else:
                summands.setdefault(fluent, [expressions.variable(fluent)]).append(amount)
            if form is not None:
                terms.append(expressions.combine(PRODUCT, expressions.constant(form[fluent]), amount))
        if form is None or (assigns and alone):
            for fluent in summands:
                replacements[fluent] = expressions.fold(SUM, summands[fluent])
            after = expressions.substitute(expression, replacements)
            if alone and expressions.is_constant(after) and not isnan(expressions.number(after)):
                if is_met(expressions.number(after), self.target(target).strict):
                    self.add_achiever(target, move, condition, -1, -1)
                return 0
        if form is None:
            return self.add_achiever(target, move, condition, expressions.combine(DIFFERENCE, after, expression), -1)
        if defines:
            return self.add_achiever(target, move, condition, -1, -1)
        gain = expressions.fold(SUM, terms)
        net = None if expressions.is_constant(gain) else expressions.linear(gain)
        if net is not None and not any([factor for key, factor in net.items() if key != CONSTANT_TERM]):
            gain = expressions.constant(net.get(CONSTANT_TERM, 0))
        if expressions.is_constant(gain):
            if condition == self.operators.always:
                push_pair(self.shifts, move, target)
                push_pair(self.shifts, move, gain)
                self.has_losses |= expressions.number(gain) < 0
            return self.add_achiever(target, move, condition, gain, -1) if expressions.number(gain) > 0 else 0
        if self.target(target).is_gain:
            return self.add_achiever(target, move, condition, gain, -1)
        if gain not in self.gains:
            self.gains[gain] = conditions.size
            self.add_target(conditions.size, gain, True, True)
            conditions.push(self.operators.always)
        return self.add_achiever(target, move, condition, gain, self.gains[gain])

    cdef inline bint measure(self, int32_t target, const int32_t* state) noexcept:
        """Notes a target's gap in `state`, which must outlast the calls of `repeats`, and returns whether it is met."""
        cdef double value = self.expressions.value(self.target(target).expression, state)
        (<double*>self.gaps.data)[target], self.state = -value, state
        return is_met(value, self.target(target).strict)

    cdef inline int32_t repeats(self, int32_t number) noexcept:
        """Returns how often an achiever's move must be done to meet its target."""
        cdef Achiever* achiever = self.achiever(number)
        cdef double gap = (<double*>self.gaps.data)[achiever.target]
        if achiever.gain < 0 or isnan(gap):
            return 1
        cdef double gain = self.expressions.value(achiever.gain, self.state)
        if not gain > 0:
            if achiever.need < 0:
                return BLIND_REPEATS
            gain = 1
        gap = gap / gain + (1e-9 if self.target(achiever.target).strict else -1e-9)
        return MAX_REPEATS if gap >= MAX_REPEATS else max(<int32_t>ceil(gap), 1)
