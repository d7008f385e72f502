# Sets of small numbers as bits, lists by key, and a priority queue.

cdef inline int32_t words_for(Py_ssize_t bits) noexcept:
    return bits // 32 + 1

cdef inline bint has_bit(const int32_t* bits, uint32_t index) noexcept:
    return (<uint32_t>bits[index >> 5] >> (index & 31)) & 1

cdef inline void set_bit(int32_t* bits, uint32_t index) noexcept:
    bits[index >> 5] |= <uint32_t>1 << (index & 31)

cdef inline void clear_bit(int32_t* bits, uint32_t index) noexcept:
    bits[index >> 5] &= ~(<uint32_t>1 << (index & 31))

cdef inline void copy_words(int32_t* target, const int32_t* source, Py_ssize_t count) noexcept:
    memcpy(target, source, count * sizeof(int32_t))

cdef inline void clear_words(int32_t* target, Py_ssize_t count) noexcept:
    memset(target, 0, count * sizeof(int32_t))

cdef extern from *:
    int lowest_bit "__builtin_ctz"(uint32_t word) noexcept


cdef int list_bits(const int32_t* bits, int32_t words, Ints found) except -1:
    cdef uint32_t word
    cdef int32_t index
    found.size = 0
    for index in range(words):
        word = bits[index]
        while word:
            found.push(32 * index + lowest_bit(word))
            word &= word - 1
    return 0

cdef Ints ints_from(Meter meter, numbers):
    cdef Ints result = Ints(meter)
    for number in numbers:
        result.push(number)
    return result

cdef list list_from(Ints numbers):
    return [numbers.data[index] for index in range(numbers.size)]

cdef inline int push_pair(Ints pairs, int32_t first, int32_t second) except -1:
    pairs.push(first)
    return pairs.push(second)


@cython.final
@cython.internal
cdef class Lists:
    """A list of integers for each key from 0. The lists are written in key order, or all at once by `grouped`."""

    cdef Ints items
    cdef Ints starts

    def __cinit__(self, Meter meter):
        self.items, self.starts = Ints(meter), Ints(meter, 1)

    cdef inline int end_list(self) except -1:
        return self.starts.push(self.items.size)

    cdef inline int32_t* first(self, int32_t key) noexcept:
        return self.items.data + self.starts.data[key]

    cdef inline int32_t length(self, int32_t key) noexcept:
        return self.starts.data[key + 1] - self.starts.data[key]

    cdef Lists inverse(self, int32_t count):
        """Returns, for each item below `count`, the keys whose lists hold it."""
        cdef Ints pairs = Ints(self.items.meter)
        cdef int32_t key, item
        pairs.reserve(2 * self.items.size)
        for key in range(self.starts.size - 1):
            for item in self.first(key)[:self.length(key)]:
                push_pair(pairs, item, key)
        return grouped(pairs, count)


cdef Lists grouped(Ints pairs, int32_t count):
    """Groups (key, item) pairs into a list for each key below `count`, keeping their order."""
    cdef Lists lists = Lists(pairs.meter)
    cdef Py_ssize_t index
    lists.starts.resize(count + 1, 0)
    lists.items.resize(pairs.size // 2, 0)
    cdef int32_t* starts = lists.starts.data
    for index in range(0, pairs.size, 2):
        starts[pairs.data[index]] += 1
    for index in range(count):
        starts[index + 1] += starts[index]
    for index in range(pairs.size - 2, -1, -2):
        starts[pairs.data[index]] -= 1
        lists.items.data[starts[pairs.data[index]]] = pairs.data[index + 1]
    pairs.meter.spend(pairs.size // 4)
    return lists


@cython.final
@cython.internal
cdef class Heap:
    """A binary heap whose top is the item with the least key. Ties go to the least item."""

    cdef Ints entries           # of two words each

    def __cinit__(self, Meter meter):
        self.entries = Ints(meter)

    cdef inline int32_t top(self) noexcept:
        return <int32_t>(<int64_t*>self.entries.data)[0]

    cdef int push(self, int32_t key, int32_t item) except -1:
        cdef int64_t entry = (<int64_t>key << 32) | item
        cdef Py_ssize_t hole = self.entries.size // 2
        push_pair(self.entries, 0, 0)
        cdef int64_t* entries = <int64_t*>self.entries.data
        while hole and entries[(hole - 1) // 2] > entry:
            entries[hole] = entries[(hole - 1) // 2]
            hole = (hole - 1) // 2
        entries[hole] = entry
        return 0

    cdef void drop(self) noexcept:
        self.entries.size -= 2
        cdef int64_t* entries = <int64_t*>self.entries.data
        cdef Py_ssize_t count = self.entries.size // 2, hole = 0, child = 1
        while child < count:
            if child + 1 < count and entries[child + 1] < entries[child]:
                child += 1
            if entries[count] <= entries[child]:
                break
            entries[hole] = entries[child]
            hole, child = child, 2 * child + 1
        entries[hole] = entries[count]
