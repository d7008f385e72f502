# Which pairs of facts can hold together, as far as reasoning about pairs alone can tell (the heuristic h²). It shows
# at once that a goal such as being in two rooms is hopeless, where a search would have to visit every state.
#
# It never rules out a reachable pair: it ignores negations, disjunctions, the conditions of adds, and conditional deletes.

cdef enum:
    MAX_PAIRED_FACTS = 8192


cdef int list_required(Operators operators, int32_t condition, Ints facts) except -1:
    cdef int32_t part
    if operators.is_junction(condition, AND):
        for part in operators.parts(condition)[:operators.part_count(condition)]:
            list_required(operators, part, facts)
    elif condition < operators.literals and not condition & 1:
        facts.push(condition >> 1)
    return 0


@cython.final
@cython.internal
cdef class ReachablePairs:
    cdef Operators operators
    cdef Py_ssize_t words
    cdef Ints partners          # by fact, a set of facts
    cdef Ints reached
    cdef Ints compatible        # what can hold along with the condition that was last allowed
    cdef Ints facts, fresh

    def __cinit__(self, Operators operators, Ints start):
        self.operators, self.words, meter = operators, operators.words, operators.meter
        self.partners, self.reached = Ints(meter, operators.literals // 2 * self.words), Ints(meter, self.words)
        self.compatible, self.facts, self.fresh = Ints(meter, self.words), Ints(meter), Ints(meter)
        cdef int32_t fact, move
        cdef bint grew = True
        copy_words(self.reached.data, start.data, self.words)
        list_bits(start.data, self.words, self.facts)
        for fact in self.facts.data[:self.facts.size]:
            copy_words(self.partners.data + fact * self.words, start.data, self.words)
        while grew:
            grew = False
            for move in range(operators.owners.size):
                if self.allows(operators.preconditions.data[move]):
                    grew |= self.take(move)

    cdef int allows(self, int32_t condition) except -1:
        cdef int32_t fact, at
        self.facts.size = 0
        list_required(self.operators, condition, self.facts)
        self.operators.meter.spend((1 + self.facts.size) * (1 + self.words // 16))
        copy_words(self.compatible.data, self.reached.data, self.words)
        for fact in self.facts.data[:self.facts.size]:
            for at in range(self.words):
                self.compatible.data[at] &= self.partners.data[fact * self.words + at]
        for fact in self.facts.data[:self.facts.size]:
            if not has_bit(self.compatible.data, fact):
                return False
        return True

    cdef int take(self, int32_t move) except -1:
        """Pairs each fact that the move adds with all that can hold after it, and returns whether any pair is new."""
        cdef int32_t* effects = self.operators.effects.first(move)
        cdef int32_t at, word, fact, other, length = self.operators.effects.length(move)
        cdef int32_t* known
        cdef bint grew = False
        self.facts.size = 0
        for at in range(0, length, 2):
            if not effects[at + 1] & 1:
                self.facts.push(effects[at + 1] >> 1)
            elif effects[at] == self.operators.always:
                clear_bit(self.compatible.data, effects[at + 1] >> 1)
        for fact in self.facts.data[:self.facts.size]:
            set_bit(self.compatible.data, fact)
            set_bit(self.reached.data, fact)
        for fact in self.facts.data[:self.facts.size]:
            known = self.partners.data + fact * self.words
            for word in range(self.words):
                if self.compatible.data[word] & ~known[word]:
                    other, grew = self.compatible.data[word] & ~known[word], True
                    known[word] |= other
                    list_bits(&other, 1, self.fresh)
                    for other in self.fresh.data[:self.fresh.size]:
                        set_bit(self.partners.data + (32 * word + other) * self.words, fact)
            self.operators.meter.spend(1 + self.words // 8)
        return grew


cdef int is_h2_unreachable(Operators operators, Ints start, int32_t goal) except -1:
    if not operators.classical or operators.literals > 2 * MAX_PAIRED_FACTS:
        return False
    return not ReachablePairs(operators, start).allows(goal)
