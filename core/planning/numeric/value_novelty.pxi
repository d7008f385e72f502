# How new the numbers of a state are among those with the same estimate: whether some fluent goes beyond all that it has
# been. A relaxation ignores what is used up, so it sees no progress in saving up; this does.

@cython.final
@cython.internal
cdef class ValueNovelty:
    cdef Meter meter
    cdef Py_ssize_t first, count    # the place of the first fluent in a state, and the number of fluents
    cdef Rows estimates
    cdef Ints ranges                # by estimate and fluent, the least and the greatest value

    def __cinit__(self, Operators operators):
        self.meter, self.first, self.count = operators.meter, operators.fact_words, operators.fluents.stored.size
        self.estimates, self.ranges = Rows(self.meter), Ints(self.meter)

    cdef int is_new(self, const int32_t* state, int32_t estimate) except -1:
        cdef Py_ssize_t at, number = self.estimates.add(&estimate, 1)
        cdef bint is_first = self.ranges.size == 4 * self.count * number, found = False
        cdef double value
        self.ranges.resize(4 * self.count * self.estimates.count, 0)
        cdef double* ranges = <double*>self.ranges.data + 2 * self.count * number
        for at in range(self.count):
            value = read_real(state + self.first + 2 * at)
            if is_first or value < ranges[2 * at]:
                ranges[2 * at], found = value, True
            if is_first or value > ranges[2 * at + 1]:
                ranges[2 * at + 1], found = value, True
        self.meter.spend(2 + self.count // 2)
        return found
