# How new a state is among those with the same estimate: whether it is the first to have some fact, or some pair.
# Trying novel states first gets a greedy search off the plateaus on which its heuristics say nothing.

cdef enum:
    NEW_FACT = 0
    NEW_PAIR = 1
    NOTHING_NEW = 2
    MAX_NOVELTY_BYTES = 256 << 20


@cython.final
@cython.internal
cdef class Novelty:
    cdef Meter meter
    cdef int32_t words
    cdef Py_ssize_t room        # in words; past it, the table stops growing
    cdef Rows keys              # (estimate, fact)
    cdef Ints companions        # by key, the facts that have been seen with it
    cdef Ints facts

    def __cinit__(self, Meter meter, int32_t words):
        self.meter, self.words = meter, words
        self.keys, self.companions, self.facts = Rows(meter), Ints(meter), Ints(meter)
        self.room = min(<object>MAX_NOVELTY_BYTES, (meter.budget.memory or 1 << 60) // 4) // sizeof(int32_t)

    cdef int32_t rate(self, const int32_t* state, int32_t estimate) except -1:
        cdef int32_t[2] key
        cdef int32_t fact, number, at, unseen = 0, rating = NOTHING_NEW
        cdef int32_t* seen
        list_bits(state, self.words, self.facts)
        key[0] = estimate
        for fact in self.facts.data[:self.facts.size]:
            key[1] = fact
            number = self.keys.find(key, 2)
            if number >= 0:
                seen = self.companions.data + <Py_ssize_t>number * self.words
                for at in range(self.words):
                    unseen |= state[at] & ~seen[at]
                    seen[at] |= state[at]
            elif self.companions.size < self.room:
                self.keys.add(key, 2)
                self.companions.extend(state, self.words)
                rating = NEW_FACT
        self.meter.spend(self.facts.size * (1 + self.words // 32))
        return min(rating, NEW_PAIR) if unseen else rating
