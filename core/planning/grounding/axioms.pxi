# Ground axioms. A derived fact is a bit of the state like any other, and is worked out again after each move.
#
# Each stratum is a least fixed point, which is found again only if a fact that it reads has changed.

cdef enum:
    NO_LEVEL = -2


@cython.final
@cython.internal
cdef class Axioms:
    cdef Meter meter
    cdef Ints heads, bodies, sizes  # by rule
    cdef Ints levels            # by fact, its stratum, or -1 if it is not derived
    cdef Lists rules            # by stratum
    cdef Lists inputs           # by stratum, the facts below it that it reads
    cdef Lists triggers         # by fact, the rules of its own stratum that read it
    cdef Ints pending
    cdef Ints definitions       # by literal, a condition that holds just when it does, or -1 if it is not derived
    cdef Ints unfounded         # by fact, the definition of its negation with its whole stratum taken to be false

    def __cinit__(self, Meter meter, int32_t facts):
        self.meter, self.heads, self.bodies, self.sizes = meter, Ints(meter), Ints(meter), Ints(meter)
        self.levels, self.pending, self.definitions = Ints(meter, facts, -1), Ints(meter, facts), Ints(meter, 2 * facts, -1)
        self.unfounded = Ints(meter, facts, -1)

    cdef int add(self, int32_t head, int32_t body, int32_t level) except -1:
        self.levels.data[head] = level
        self.heads.push(head)
        return self.bodies.push(body)

    cdef int keep_needed(self, Operators operators, int32_t goal) except -1:
        """Drops the rules for facts on which neither the goal nor any operator depends. Those facts never hold."""
        cdef Ints needed = Ints(self.meter), is_needed = Ints(self.meter, self.levels.size), pairs = Ints(self.meter)
        cdef int32_t rule, fact, condition, kept = 0
        list_facts(operators, goal, needed)
        list_tested_facts(operators, needed)
        for condition in operators.preconditions.data[:operators.preconditions.size]:
            list_facts(operators, condition, needed)
        for rule in range(self.heads.size):
            push_pair(pairs, self.heads.data[rule], rule)
        cdef Lists by_head = grouped(pairs, self.levels.size)
        while needed.size:
            fact = needed.pop()
            for rule in by_head.first(fact)[:0 if is_needed.data[fact] else by_head.length(fact)]:
                list_facts(operators, self.bodies.data[rule], needed)
            is_needed.data[fact] = True
        for rule in range(self.heads.size):
            if is_needed.data[self.heads.data[rule]]:
                self.heads.data[kept], self.bodies.data[kept] = self.heads.data[rule], self.bodies.data[rule]
                kept += 1
        self.heads.size = self.bodies.size = kept
        return 0

    cdef int index(self, Operators operators, int32_t strata) except -1:
        """Prepares for `derive`, once all the rules have been added."""
        cdef Ints rules = Ints(self.meter), inputs = Ints(self.meter), triggers = Ints(self.meter)
        cdef Ints by_head = Ints(self.meter), read = Ints(self.meter), last_read = Ints(self.meter, self.levels.size, -1)
        cdef int32_t rule, fact, level
        for rule in range(self.heads.size):
            push_pair(rules, self.levels.data[self.heads.data[rule]], rule)
            push_pair(by_head, self.heads.data[rule], rule)
        self.rules = grouped(rules, strata)
        self.sizes.resize(self.heads.size, 0)
        for level in range(strata):
            for rule in self.rules.first(level)[:self.rules.length(level)]:
                read.size = 0
                list_facts(operators, self.bodies.data[rule], read)
                self.sizes.data[rule] = 1 + read.size // 4
                for fact in read.data[:read.size]:
                    if self.levels.data[fact] == level:
                        push_pair(triggers, fact, rule)
                    elif last_read.data[fact] != level:
                        last_read.data[fact] = level
                        push_pair(inputs, level, fact)
        self.inputs, self.triggers = grouped(inputs, strata), grouped(triggers, self.levels.size)
        return self.define(operators, grouped(by_head, self.levels.size))

    cdef int define(self, Operators operators, Lists by_head) except -1:
        cdef int32_t fact, rule, opened
        for fact in range(self.levels.size):
            if self.levels.data[fact] >= 0:
                opened = operators.open(OR)
                for rule in by_head.first(fact)[:by_head.length(fact)]:
                    if operators.join(opened, self.bodies.data[rule]):
                        break
                self.definitions.data[2 * fact] = operators.close(opened)
                self.definitions.data[2 * fact + 1] = self.negation(operators, self.definitions.data[2 * fact], NO_LEVEL)
                self.unfounded.data[fact] = self.negation(operators, self.definitions.data[2 * fact], self.levels.data[fact])
        return 0

    cdef int32_t negation(self, Operators operators, int32_t condition, int32_t level) except -1:
        """Negates a body, taking the facts of the stratum `level` to be false."""
        self.meter.spend(2)
        if condition < operators.literals:
            return operators.always if self.levels.data[condition >> 1] == level else condition ^ 1
        cdef int32_t at, opened = operators.open(AND if operators.is_junction(condition, OR) else OR)
        for at in range(operators.part_count(condition)):
            if operators.join(opened, self.negation(operators, operators.parts(condition)[at], level)):
                break
        return operators.close(opened)

    cdef inline bint has_changed(self, int32_t level, const int32_t* before, const int32_t* state) noexcept:
        cdef int32_t fact
        self.meter.unreported += 1 + self.inputs.length(level) // 8
        for fact in self.inputs.first(level)[:self.inputs.length(level)]:
            if has_bit(before, fact) != has_bit(state, fact):
                return True
        return False

    cdef inline void attempt(self, Operators operators, int32_t rule, int32_t* state) noexcept:
        cdef int32_t head = self.heads.data[rule]
        self.meter.unreported += self.sizes.data[rule]
        if not has_bit(state, head) and operators.holds(self.bodies.data[rule], state):
            set_bit(state, head)
            self.pending.data[self.pending.size] = head
            self.pending.size += 1

    cdef void derive(self, Operators operators, const int32_t* before, int32_t* state) noexcept:
        """Corrects the derived facts of `state`, which are still those of `before`. That is NULL for a new state."""
        cdef int32_t level, rule, fact
        for level in range(self.rules.starts.size - 1):
            if before != NULL and not self.has_changed(level, before, state):
                continue
            for rule in self.rules.first(level)[:self.rules.length(level)]:
                clear_bit(state, self.heads.data[rule])
            self.pending.size = 0
            for rule in self.rules.first(level)[:self.rules.length(level)]:
                self.attempt(operators, rule, state)
            while self.pending.size:
                fact = self.pending.pop()
                for rule in self.triggers.first(fact)[:self.triggers.length(fact)]:
                    self.attempt(operators, rule, state)


cdef int list_facts(Operators operators, int32_t condition, Ints found) except -1:
    cdef int32_t part
    if condition < operators.literals:
        return found.push(condition >> 1)
    for part in operators.parts(condition)[:operators.part_count(condition)]:
        list_facts(operators, part, found)
    return operators.meter.spend(operators.part_count(condition))


cdef int list_tested_facts(Operators operators, Ints found) except -1:
    """Appends the facts in the conditions of effects."""
    cdef Ints pairs = operators.effects.items
    cdef Py_ssize_t at
    for at in range(0, pairs.size, 2):
        if not at or pairs.data[at] != pairs.data[at - 2]:
            list_facts(operators, pairs.data[at], found)
    for at in range(operators.changes.items.size // CHANGE_WORDS if operators.changes is not None else 0):
        list_facts(operators, (<Change*>operators.changes.items.data)[at].condition, found)
    return 0
