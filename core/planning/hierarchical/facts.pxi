# Ground atoms, numbered as the search meets them, and states as sets of those numbers.
#
# Atoms that no action changes are numbered first, and are true without taking a bit in any state.

@cython.final
@cython.internal
cdef class Facts:
    cdef Meter meter
    cdef Rows atoms, states
    cdef int rigid
    cdef Rows headings          # of the lists: a predicate, a place and an object
    cdef list lists
    cdef Ints nothing
    cdef Ints bits, changed     # the current state, and the one being made from it

    def __init__(self, Meter meter, list rigid, list fluent):
        """Numbers the initial atoms, and makes the fluent ones state 0."""
        cdef FixedRow atom
        self.meter, self.lists = meter, []
        self.atoms, self.states, self.headings = Rows(meter), Rows(meter), Rows(meter)
        self.nothing, self.bits, self.changed = Ints(meter), Ints(meter), Ints(meter)
        for atom in rigid:
            self.number(atom.data, atom.size)
        self.rigid = self.atoms.count
        for atom in fluent:
            self.change(self.number(atom.data, atom.size), True)
        self.commit()

    cdef int number(self, const int32_t* atom, int length) except -1:
        cdef int known = self.atoms.count, number = self.atoms.add(atom, length), place, heading
        cdef int32_t[3] key
        if number == known:
            self.meter.spend(8 * length)
            for place in range(length):
                key[:] = [atom[0], place, atom[place] if place else 0]
                heading = self.headings.add(key, 3)
                if heading == len(self.lists):
                    self.lists.append(Ints(self.meter))
                (<Ints>self.lists[heading]).push(number)
        return number

    cdef inline Ints listed(self, int predicate, int place, int value):
        """Returns the atoms met so far, true or not, that have `value` at `place`. Place 0 lists all of the predicate's."""
        cdef int32_t[3] key = [predicate, place, value]
        cdef int heading = self.headings.find(key, 3)
        return self.nothing if heading < 0 else <Ints>self.lists[heading]

    cdef inline bint is_true(self, int atom) noexcept:
        return atom >= 0 and (atom < self.rigid or has_bit(self.bits.data, self.bits.size, atom - self.rigid))

    cdef inline bint is_true_in(self, int state, int atom) noexcept:
        return atom < self.rigid or has_bit(self.states.row(state), self.states.length(state), atom - self.rigid)

    cdef inline int load(self, int state) except -1:
        return copy_into(self.bits, self.states.row(state), self.states.length(state))

    cdef inline int change(self, int atom, bint value) except -1:
        cdef int bit = atom - self.rigid
        if self.changed.size <= bit >> 5:
            self.changed.resize((bit >> 5) + 1, 0)
        if value:
            self.changed.data[bit >> 5] |= 1U << (bit & 31)
        else:
            self.changed.data[bit >> 5] &= ~(1U << (bit & 31))
        return 0

    cdef int commit(self) except -1:
        while self.changed.size and self.changed.data[self.changed.size - 1] == 0:
            self.changed.size -= 1
        return self.states.add(self.changed.data, self.changed.size)


cdef inline bint has_bit(const int32_t* words, int count, int bit) noexcept:
    return bit >> 5 < count and words[bit >> 5] >> (bit & 31) & 1
