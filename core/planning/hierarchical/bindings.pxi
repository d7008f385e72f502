# Sorted variables, unification and undoing it.

@cython.final
@cython.internal
cdef class Bindings:
    cdef Ints values            # an unbound variable holds itself
    cdef Ints sorts
    cdef Ints trail             # pairs of a variable and the sort that it had
    cdef list members
    cdef Ints contains          # a row of flags for each sort
    cdef dict numbers, meets
    cdef Py_ssize_t objects

    def __init__(self, Meter meter, objects, sorts):
        self.values, self.sorts, self.trail, self.contains = Ints(meter), Ints(meter), Ints(meter), Ints(meter)
        self.objects, self.members, self.numbers, self.meets = objects, [], {}, {}
        for members in sorts:
            self.sort_of(members)

    cdef int sort_of(self, tuple members) except -1:
        cdef Py_ssize_t start = self.contains.size, member
        if members not in self.numbers:
            self.numbers[members] = len(self.members)
            self.members.append(FixedRow(members))
            self.contains.resize(start + self.objects, False)
            for member in members:
                self.contains.data[start + member] = True
        return self.numbers[members]

    cdef inline bint has(self, int sort, int member) noexcept:
        return self.contains.data[sort * self.objects + member]

    cdef inline FixedRow range_of(self, int variable):
        return <FixedRow>self.members[self.sorts.data[variable]]

    cdef int meet(self, int first, int second) except -1:
        if first == second:
            return first
        cdef FixedRow members = <FixedRow>self.members[first]
        if (first, second) not in self.meets:
            common = [member for member in members.data[:members.size] if self.has(second, member)]
            self.meets[first, second] = self.sort_of(tuple(common))
        return self.meets[first, second]

    cdef int declare(self, int first, const int32_t* sorts, int count) except -1:
        """Makes `count` unbound variables, numbered from `first`."""
        cdef int index
        if self.values.size < first + count:
            self.values.resize(first + count, 0)
            self.sorts.resize(first + count, 0)
        for index in range(count):
            self.values.data[first + index] = ~(first + index)
            self.sorts.data[first + index] = sorts[index]
        return 0

    cdef inline int resolve(self, int term) noexcept:
        while ANY < term < 0 and self.values.data[~term] != term:
            term = self.values.data[~term]
        return term

    cdef inline int note(self, int variable) except -1:
        self.trail.push(variable)
        return self.trail.push(self.sorts.data[variable])

    cdef int unify(self, int first, int second) except -1:
        """Unifies two terms, and returns whether that succeeded. A failure may leave changes to undo."""
        first, second = self.resolve(first), self.resolve(second)
        if first == second or first == ANY:
            return True
        if first >= 0:
            if second >= 0:
                return False
            first, second = second, first
        if second >= 0:
            if not self.has(self.sorts.data[~first], second):
                return False
        else:
            self.note(~second)
            self.sorts.data[~second] = self.meet(self.sorts.data[~first], self.sorts.data[~second])
            if self.range_of(~second).size == 0:
                return False
        self.note(~first)
        self.values.data[~first] = second
        return True

    cdef inline int unify_all(self, const int32_t* first, const int32_t* second, int count) except -1:
        cdef int index
        for index in range(count):
            if not self.unify(first[index], second[index]):
                return False
        return True

    cdef inline void undo(self, Py_ssize_t mark) noexcept:
        cdef int sort, variable
        while self.trail.size > mark:
            sort = self.trail.pop()
            variable = self.trail.pop()
            self.values.data[variable], self.sorts.data[variable] = ~variable, sort
