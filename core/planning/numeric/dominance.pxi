# Prunes a state that differs from a known one only in having less of what never hurts, such as fuel.
#
# More of a fluent is never worse if it helps every comparison that reads it, and no effect or axiom depends on it. Any
# plan from the poorer state then works from the richer. The same goes for fluents of which less is never worse.

cdef enum:
    HELPS = 1                   # what more of a fluent does to the comparisons
    HINDERS = 2
    MAX_RIVALS = 32             # the states that one is compared with, the newest first


@cython.final
@cython.internal
cdef class Dominance:
    cdef Meter meter
    cdef Operators operators
    cdef Ints ordered           # (slot, 1 if more is better or else -1) pairs
    cdef Ints mask              # the bits of a state that must be equal
    cdef Ints key
    cdef Rows keys
    cdef Ints heads, nexts      # by key, and then by state, a list of the states that none has been seen to dominate

    def __cinit__(self, Operators operators):
        self.meter, self.operators = operators.meter, operators
        self.ordered, self.mask = Ints(self.meter), Ints(self.meter, operators.words, -1)
        self.key, self.keys = Ints(self.meter, operators.words), Rows(self.meter)
        self.heads, self.nexts = Ints(self.meter), Ints(self.meter)
        cdef Fluents fluents = operators.fluents
        cdef Ints effects = self.find_effects(operators if operators.events is None else operators.events)
        cdef int32_t fact, fluent, slot
        for fact in range(operators.atoms, operators.literals // 2):
            clear_bit(self.mask.data, fact)
        for fluent in fluents.stored.data[:fluents.stored.size]:
            if effects.data[fluent] != HELPS | HINDERS and not fluents.starts_undefined(fluent):
                slot = fluents.expressions.slots.data[fluent]
                push_pair(self.ordered, slot, -1 if effects.data[fluent] == HINDERS else 1)
                clear_words(self.mask.data + slot, 2)

    cdef Ints find_effects(self, Operators operators):
        """Returns, by fluent, HELPS or HINDERS, or both if no order of its values is safe."""
        cdef Fluents fluents = operators.fluents
        cdef Ints effects = Ints(self.meter, fluents.expressions.slots.size)
        cdef Ints tested = Ints(self.meter), read = Ints(self.meter)
        cdef Ints is_tested = Ints(self.meter, operators.literals // 2)
        cdef Change* changes = <Change*>operators.changes.items.data
        cdef int32_t at, fact, fluent, expression
        cdef dict form
        list_tested_facts(operators, tested)
        for at in range(operators.changes.items.size // CHANGE_WORDS):
            fluents.expressions.list_fluents(changes[at].amount, read)
        for at in range(operators.axioms.bodies.size if operators.axioms is not None else 0):
            list_facts(operators, operators.axioms.bodies.data[at], tested)
        for fact in tested.data[:tested.size]:
            is_tested.data[fact] = True
        for at in range(fluents.comparisons.count):
            expression = fluents.comparisons.row(at)[0]
            form = None if is_tested.data[operators.atoms + at] else fluents.expressions.linear(expression)
            if form is None:
                fluents.expressions.list_fluents(expression, read)
                continue
            for fluent, factor in form.items():
                if fluent != CONSTANT_TERM:
                    effects.data[fluent] |= HELPS if factor > 0 else HINDERS if factor < 0 else HELPS | HINDERS
        for fluent in read.data[:read.size]:
            effects.data[fluent] = HELPS | HINDERS
        return effects

    cdef inline bint is_as_good(self, const int32_t* state, const int32_t* other) noexcept:
        cdef int32_t* ordered = self.ordered.data
        cdef Py_ssize_t at
        for at in range(0, self.ordered.size, 2):
            if (read_real(state + ordered[at]) - read_real(other + ordered[at])) * ordered[at + 1] < 0:
                return False
        return True

    cdef int is_dominated(self, Rows states, int32_t state) except -1:
        """Returns whether an earlier one of `states` is as good. If none is, this one becomes a rival for later ones."""
        cdef int32_t* row = states.row(state)
        cdef int32_t at, rivals = 0
        for at in range(self.key.size):
            self.key.data[at] = row[at] & self.mask.data[at]
        cdef int32_t key = self.keys.add(self.key.data, self.key.size)
        self.heads.resize(self.keys.count, -1)
        self.nexts.resize(state + 1, -1)
        cdef int32_t* link = self.heads.data + key
        while link[0] >= 0 and rivals < MAX_RIVALS:
            rivals += 1
            self.meter.unreported += 2 + self.ordered.size // 8
            if self.is_as_good(states.row(link[0]), row):
                return True
            if self.is_as_good(row, states.row(link[0])):
                link[0] = self.nexts.data[link[0]]
            else:
                link = self.nexts.data + link[0]
        self.nexts.data[state], self.heads.data[key] = self.heads.data[key], state
        return False
