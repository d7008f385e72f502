# How new the numbers of a state are: whether some fluent goes beyond all that it has been in states with the same
# estimate, or with one of the same facts. A relaxation ignores what is used up, so it sees no progress in saving up.

cdef enum:
    MAX_RANGE_WORDS = 1 << 22   # past this, the table stops growing


@cython.final
@cython.internal
cdef class ValueNovelty:
    cdef Meter meter
    cdef Py_ssize_t first, count    # the place of the first fluent in a state, and the number of fluents
    cdef int32_t atoms
    cdef Rows keys                  # a fact, or the complement of an estimate
    cdef Ints ranges                # by key and fluent, the least and the greatest value
    cdef Ints facts

    def __cinit__(self, Operators operators):
        self.meter, self.first, self.count = operators.meter, operators.fact_words, operators.fluents.stored.size
        self.atoms = operators.atoms
        self.keys, self.ranges, self.facts = Rows(self.meter), Ints(self.meter), Ints(self.meter)

    cdef int extends(self, const int32_t* state, int32_t key) except -1:
        cdef Py_ssize_t at, number = self.keys.find(&key, 1)
        cdef bint is_first = number < 0, found = False
        cdef double value
        self.meter.spend(2 + self.count // 4)
        if is_first:
            if self.ranges.size >= MAX_RANGE_WORDS:
                return False
            number = self.keys.add(&key, 1)
            self.ranges.resize(4 * self.count * self.keys.count, 0)
        cdef double* ranges = <double*>self.ranges.data + 2 * self.count * number
        for at in range(self.count):
            value = read_real(state + self.first + 2 * at)
            if is_first or value < ranges[2 * at]:
                ranges[2 * at], found = value, True
            if is_first or value > ranges[2 * at + 1]:
                ranges[2 * at + 1], found = value, True
        return found

    cdef int is_new_for_estimate(self, const int32_t* state, int32_t estimate) except -1:
        return self.extends(state, ~estimate)

    cdef int is_new_for_a_fact(self, const int32_t* state) except -1:
        cdef int32_t fact, found = False
        list_bits(state, self.first, self.facts)
        for fact in self.facts.data[:self.facts.size]:
            if fact < self.atoms:
                found |= self.extends(state, fact)
        return found
