# The nodes that wait to be expanded, and the orders in which a search can take them.

cpdef enum Order:
    SHORTEST                    # the fewest steps, those to come counting double
    GREEDY                      # the least left to do
    DEEPEST                     # the newest
    NOVEL                       # those that made an atom true for the first time since the last progress
    FAITHFUL                    # the fewest detours, then the newest

cdef struct Node:
    int parent                  # -1 at the start, and where a call opens
    int place                   # of the task in the parent's network
    int op                      # an operator's number, or RESUMED
    int detail                  # where the step's values are, or the answer that resumed it
    int steps, cost, roots, unmet
    int detours                 # from the written order of tasks, and from advice
    int stale
    int choice, allowance       # how far its own expansion has come

cdef struct Entry:
    int first, second, third, node

cdef enum:
    NODE_WORDS = 12
    ENTRY_WORDS = 4
    RESUMED = -1


cdef inline bint precedes(Entry* one, Entry* other) noexcept:
    if one.first != other.first:
        return one.first < other.first
    if one.second != other.second:
        return one.second < other.second
    return one.third < other.third if one.third != other.third else one.node < other.node


@cython.final
@cython.internal
cdef class OpenList:
    cdef Order order
    cdef bint by_roots          # whether a root task that has left the network is being finished, and so is progress
    cdef Ints heap
    cdef int turn
    cdef dict seen

    def __init__(self, Meter meter, Order order, bint by_roots):
        self.order, self.by_roots, self.heap, self.seen = order, by_roots, Ints(meter), {}

    cdef Entry rank(self, Node* node, int number, bint again) noexcept:
        cdef int detours = node.detours + (node.choice > 0), left = node.cost + node.unmet
        cdef int roots = node.roots if self.by_roots else 0
        if self.order == SHORTEST:
            return Entry(node.steps + 2 * left + detours, left, again, number)
        if self.order == GREEDY:
            return Entry(roots, left + (0 if self.by_roots else detours), again, number)
        if self.order == NOVEL:
            return Entry(node.stale, roots + node.unmet, node.cost + detours, number)
        return Entry(detours if self.order == FAITHFUL else 0, -self.turn, INT32_MAX if again else left, number)

    cdef int push(self, Node* node, int number, bint again) except -1:
        cdef Entry entry = self.rank(node, number, again)
        cdef Py_ssize_t hole = self.heap.size // ENTRY_WORDS
        self.heap.extend(<int32_t*>&entry, ENTRY_WORDS)
        cdef Entry* entries = <Entry*>self.heap.data
        while hole and precedes(&entry, &entries[(hole - 1) // 2]):
            entries[hole] = entries[(hole - 1) // 2]
            hole = (hole - 1) // 2
        entries[hole] = entry
        return 0

    cdef int pop(self) noexcept:
        self.heap.size -= ENTRY_WORDS
        self.turn += 1
        cdef Entry* entries = <Entry*>self.heap.data
        cdef Py_ssize_t last = self.heap.size // ENTRY_WORDS, hole = 0, child = 1
        cdef int best = entries[0].node
        while child < last:
            child += child + 1 < last and precedes(&entries[child + 1], &entries[child])
            if not precedes(&entries[child], &entries[last]):
                break
            entries[hole] = entries[child]
            hole, child = child, 2 * child + 1
        entries[hole] = entries[last]
        return best

    cdef int is_novel(self, Node* node, const int32_t* state, int length) except -1:
        cdef int index, fresh = 0
        progress = <int64_t>node.unmet << 32 | node.roots
        if progress not in self.seen:
            self.seen[progress] = Ints(self.heap.meter)
        cdef Ints seen = self.seen[progress]
        seen.resize(max(seen.size, length), 0)
        for index in range(length):
            fresh |= state[index] & ~seen.data[index]
            seen.data[index] |= state[index]
        return fresh != 0
