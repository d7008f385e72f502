# Growing arrays and a table of rows, which the planners' loops are built on. Each counts its bytes against a
# `Budget` before it takes them, and gives them back when it is dropped.

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

cdef enum:
    FUEL_BETWEEN_REPORTS = 20_000


@cython.final
@cython.no_gc
@cython.internal
cdef class Meter:
    """Gathers small charges, so that a tight loop seldom calls its budget. It also lets Ctrl-C through."""

    cdef object budget
    cdef int64_t reported, unreported
    cdef int64_t freed

    def __cinit__(self, budget):
        self.budget = budget

    def __dealloc__(self):
        self.budget.release(self.freed)

    cdef inline int spend(self, int64_t fuel) except -1:
        self.unreported += fuel
        return self.report() if self.unreported >= FUEL_BETWEEN_REPORTS else 0

    cdef inline int64_t total(self) noexcept:
        return self.reported + self.unreported

    cdef int report(self) except -1:
        cdef int64_t fuel = self.unreported
        self.reported, self.unreported = self.reported + fuel, 0
        PyErr_CheckSignals()
        self.budget.spend(fuel)
        return 0

    cdef int hold(self, int64_t size) except -1:
        if self.freed:
            self.budget.release(self.freed)
            self.freed = 0
        self.budget.hold(size)
        return 0


@cython.final
@cython.no_gc
@cython.internal
cdef class Ints:
    """A growing array of 32-bit integers. `data` moves when the array grows."""

    cdef int32_t* data
    cdef Py_ssize_t size
    cdef Py_ssize_t capacity
    cdef Meter meter

    def __cinit__(self, Meter meter, Py_ssize_t size=0, int32_t value=0):
        self.meter = meter
        self.reserve(size or 1)
        self.resize(size, value)

    def __dealloc__(self):
        PyMem_Free(self.data)
        self.meter.freed += self.capacity * sizeof(int32_t)

    cdef int reserve(self, Py_ssize_t wanted) except -1:
        if wanted <= self.capacity:
            return 0
        if wanted > INT32_MAX:      # positions are stored as elements
            raise MemoryError()
        cdef Py_ssize_t capacity = max(wanted, self.capacity + self.capacity // 2, 16)
        self.meter.hold((capacity - self.capacity) * sizeof(int32_t))
        cdef int32_t* data = <int32_t*>PyMem_Realloc(self.data, capacity * sizeof(int32_t))
        if data == NULL:
            raise MemoryError()
        self.data, self.capacity = data, capacity
        return 0

    cdef int resize(self, Py_ssize_t size, int32_t value) except -1:
        """Sets the size, and fills any new elements with `value`."""
        self.reserve(size)
        cdef Py_ssize_t index
        for index in range(self.size, size):
            self.data[index] = value
        self.size = size
        return 0

    cdef inline int push(self, int32_t value) except -1:
        if self.size == self.capacity:
            self.reserve(self.size + 1)
        self.data[self.size] = value
        self.size += 1
        return 0

    cdef inline int32_t pop(self) noexcept:
        self.size -= 1
        return self.data[self.size]

    cdef int extend(self, const int32_t* values, Py_ssize_t count) except -1:
        """Appends `count` values, which must not lie in this array."""
        self.reserve(self.size + count)
        memcpy(self.data + self.size, values, count * sizeof(int32_t))
        self.size += count
        return 0


cdef inline uint32_t hash_row(const int32_t* row, Py_ssize_t length) noexcept:
    cdef uint64_t mixed = length
    cdef Py_ssize_t index
    for index in range(length):
        mixed = (mixed ^ <uint32_t>row[index]) * 0x9E3779B97F4A7C15ULL
        mixed ^= mixed >> 29
    return mixed >> 32


@cython.final
@cython.no_gc
@cython.internal
cdef class Rows:
    """Numbers rows of integers from 0, giving equal rows the same number."""

    cdef Ints words
    cdef Ints starts
    cdef Ints slots             # open addressing: a row's number or -1, then its hash
    cdef int32_t count

    def __cinit__(self, Meter meter):
        self.words = Ints(meter)
        self.starts = Ints(meter, 1)
        self.slots = Ints(meter, 64, -1)

    cdef inline int32_t* row(self, int32_t number) noexcept:
        """Returns the row's words. The pointer is valid until the next row is added."""
        return self.words.data + self.starts.data[number]

    cdef inline int32_t length(self, int32_t number) noexcept:
        return self.starts.data[number + 1] - self.starts.data[number]

    cdef inline int32_t* slot(self, const int32_t* row, Py_ssize_t length, uint32_t hashed) noexcept:
        cdef size_t mask = self.slots.size - 1
        cdef size_t index = (<size_t>hashed * 2) & mask
        cdef int32_t* slot = self.slots.data + index
        while slot[0] >= 0 and not (<uint32_t>slot[1] == hashed and self.length(slot[0]) == length
                                    and memcmp(self.row(slot[0]), row, length * sizeof(int32_t)) == 0):
            index = (index + 2) & mask
            slot = self.slots.data + index
        return slot

    cdef inline int32_t find(self, const int32_t* row, Py_ssize_t length) noexcept:
        """Returns the row's number, or -1 if the table does not hold it."""
        return self.slot(row, length, hash_row(row, length))[0]

    cdef int32_t add(self, const int32_t* row, Py_ssize_t length) except -1:
        """Returns the row's number, adding the row if it is new. `row` must not lie in this table."""
        if 4 * <Py_ssize_t>self.count >= self.slots.size:
            self.grow()
        cdef uint32_t hashed = hash_row(row, length)
        cdef int32_t* slot = self.slot(row, length, hashed)
        if slot[0] < 0:
            self.words.extend(row, length)
            self.starts.push(self.words.size)
            slot[0], slot[1] = self.count, <int32_t>hashed
            self.count += 1
        return slot[0]

    cdef int grow(self) except -1:
        cdef Ints larger = Ints(self.slots.meter, 2 * self.slots.size, -1)
        cdef size_t mask = larger.size - 1
        cdef size_t index
        cdef Py_ssize_t old
        for old in range(0, self.slots.size, 2):
            if self.slots.data[old] >= 0:
                index = (<size_t><uint32_t>self.slots.data[old + 1] * 2) & mask
                while larger.data[index] >= 0:
                    index = (index + 2) & mask
                larger.data[index], larger.data[index + 1] = self.slots.data[old], self.slots.data[old + 1]
        self.slots = larger
        return 0
