# Comparing the descriptions of many values at once, so that what they share is read only once.
#
# A *description* is a body with a root for each value, written without source positions. Its entries are the nodes of a
# graph. Two descriptions are compared through the graph of the *couples* of entries that the same path leads to in each.

# What a couple leads to.
cdef enum:
    UNLIKE = 1                  # entries that differ
    # Two couples with an entry in common are rivals. Values that lead to both share their objects differently.
    AFTER_RIVAL = 2
    BEFORE_RIVAL = 4
    RIVALLED = AFTER_RIVAL | BEFORE_RIVAL

cdef struct Graph:
    Buffer first_out            # for each node, and for one more: the edges from a node are consecutive
    Buffer last_in              # for each node, 1 + the last edge to it, or 0
    Buffer sources              # for each edge
    Buffer targets
    Buffer earlier_in           # 1 + the previous edge to its target, or 0

cdef struct Description:
    Archive* archive            # whose `starts` has the number of each root
    Buffer offsets              # of each entry, and of the end

cdef struct Couples:
    Description* sides[2]
    WordMap* renamed            # from a symbol of the first side to what stands for it in the second, if that is another
    Buffer entries              # two for each couple. Those of the roots come first
    Buffer flags
    WordMap numbers             # from both entries to 1 + the couple's number
    Graph graph


cdef void add_edge(Machine* vm, Graph* graph, int64_t source, int64_t target) noexcept nogil:
    push(vm, &graph.sources, source)
    push(vm, &graph.targets, target)
    push(vm, &graph.earlier_in, graph.last_in.data[target])
    graph.last_in.data[target] = graph.targets.count

cdef void free_graph(Graph* graph) noexcept nogil:
    trim_buffer(&graph.first_out, 0)
    trim_buffer(&graph.last_in, 0)
    trim_buffer(&graph.sources, 0)
    trim_buffer(&graph.targets, 0)
    trim_buffer(&graph.earlier_in, 0)


cdef inline uint64_t next_number(const uint8_t** at) noexcept nogil:
    """Reads from bytes that the writer has just made, so it checks nothing."""
    cdef uint64_t number = 0
    cdef int shift = 0
    while True:
        number, shift = number | <uint64_t>(at[0][0] & 127) << shift, shift + 7
        at[0] += 1
        if at[0][-1] < 128:
            return number

cdef inline const uint8_t* entry_at(Description* description, int64_t number) noexcept nogil:
    return description.archive.data + description.offsets.data[number]

cdef void write_description(Machine* vm, Description* description, Value* values, int64_t count) noexcept nogil:
    cdef Archive* archive = description.archive
    cdef int64_t index, first
    cdef uint64_t tag, size
    for index in range(count):
        push(vm, &archive.starts, archive.objects.count)
        first = start_root(archive, FALSE)
        add_field(archive, values[index])
        finish_root(archive, SAVED_BOX, first)
    cdef const uint8_t* at = archive.data
    for index in range(archive.objects.count):
        charge(vm, 1)
        push(vm, &description.offsets, at - archive.data)
        tag = next_number(&at)
        size = next_number(&at)
        at += size if holds_bytes(tag) else 0
        for _ in range(0 if holds_bytes(tag) else size):
            next_number(&at)
    push(vm, &description.offsets, archive.at)

cdef void link_entries(Machine* vm, Description* description, Graph* graph) noexcept nogil:
    cdef int64_t number, count = description.archive.objects.count
    cdef const uint8_t* at
    cdef uint64_t field, size
    for number in range(count):
        push(vm, &graph.last_in, 0)
    for number in range(count):
        charge(vm, 1)
        at = entry_at(description, number)
        if not holds_fields(next_number(&at)):
            continue
        size = next_number(&at)
        for _ in range(size):
            field = next_number(&at)
            if field & 3 == ENTRY_FIELD:
                add_edge(vm, graph, number, field >> 2)


cdef int64_t couple_of(Machine* vm, Couples* couples, int64_t first, int64_t second) noexcept nogil:
    cdef Value key = first + 1 << 32 | second
    if not map_get(&couples.numbers, key):
        push(vm, &couples.entries, first)
        push(vm, &couples.entries, second)
        push(vm, &couples.flags, 0)
        push(vm, &couples.graph.last_in, 0)
        map_put(vm, &couples.numbers, key, couples.flags.count)
    return map_get(&couples.numbers, key) - 1

cdef inline Value object_of(Couples* couples, int64_t couple, int side) noexcept nogil:
    return couples.sides[side].archive.objects.data[couples.entries.data[2 * couple + side]]

cdef inline bint has_identity(Couples* couples, int64_t couple) noexcept nogil:
    """A frame has none: no program can tell it from a copy, and each delta that reaches one makes a copy."""
    return object_of(couples, couple, 0) != 0

cdef bint are_alike(Machine* vm, Couples* couples, int64_t couple) noexcept nogil:
    """Says whether the entries differ at most in which others they refer to. If so, `vm.work` gets the pairs of those."""
    cdef int64_t first = couples.entries.data[2 * couple], second = couples.entries.data[2 * couple + 1]
    cdef const uint8_t* left = entry_at(couples.sides[0], first)
    cdef const uint8_t* right = entry_at(couples.sides[1], second)
    cdef int64_t size = entry_at(couples.sides[0], first + 1) - left
    cdef Value renamed = map_get(couples.renamed, object_of(couples, couple, 0)) if left[0] == SAVED_SYMBOL else 0
    cdef uint64_t count, ours, theirs
    charge(vm, 1 + (size >> 3))
    if renamed:
        return renamed == object_of(couples, couple, 1)
    if not holds_fields(left[0]):
        return size == entry_at(couples.sides[1], second + 1) - right and memcmp(left, right, size) == 0
    if next_number(&left) != next_number(&right):
        return False
    count = next_number(&left)
    if count != next_number(&right):
        return False
    for _ in range(count):
        ours, theirs = next_number(&left), next_number(&right)
        if ours & 3 == theirs & 3 == ENTRY_FIELD:
            push(vm, &vm.work, ours >> 2)
            push(vm, &vm.work, theirs >> 2)
        elif ours != theirs:
            return False
    return True

cdef void spread_flag(Machine* vm, Couples* couples, int64_t couple, int flag) noexcept nogil:
    """Gives the flag to the couple, and to all that lead to it."""
    cdef int64_t edge
    push(vm, &vm.work, couple)
    while vm.work.count:
        couple = pop(&vm.work)
        edge = 0 if couples.flags.data[couple] & flag else couples.graph.last_in.data[couple]
        couples.flags.data[couple] |= flag
        while edge:
            push(vm, &vm.work, couples.graph.sources.data[edge - 1])
            edge = couples.graph.earlier_in.data[edge - 1]

cdef void flag_rivals(Machine* vm, Couples* couples, int side) noexcept nogil:
    cdef int64_t couple, entry
    for entry in range(couples.sides[side].archive.objects.count):
        push(vm, &vm.code, -1)          # its latest couple
    for couple in range(couples.flags.count):
        charge(vm, 1)
        entry = couples.entries.data[2 * couple + side]
        if not couples.flags.data[couple] & UNLIKE and has_identity(couples, couple):
            if vm.code.data[entry] >= 0:
                spread_flag(vm, couples, vm.code.data[entry], BEFORE_RIVAL)
                spread_flag(vm, couples, couple, AFTER_RIVAL)
            vm.code.data[entry] = couple
    vm.code.count = 0

cdef void find_couples(Machine* vm, Couples* couples) noexcept nogil:
    cdef int64_t index, couple = 0
    for index in range(couples.sides[0].archive.starts.count):
        couple_of(vm, couples, couples.sides[0].archive.starts.data[index], couples.sides[1].archive.starts.data[index])
    while couple < couples.flags.count:
        push(vm, &couples.graph.first_out, couples.graph.targets.count)
        if not are_alike(vm, couples, couple):
            vm.work.count = 0
            push(vm, &vm.code, couple)
        for index in range(0, vm.work.count, 2):
            add_edge(vm, &couples.graph, couple, couple_of(vm, couples, vm.work.data[index], vm.work.data[index + 1]))
        vm.work.count, couple = 0, couple + 1
    push(vm, &couples.graph.first_out, couples.graph.targets.count)
    while vm.code.count:
        spread_flag(vm, couples, pop(&vm.code), UNLIKE)
    flag_rivals(vm, couples, 0)
    flag_rivals(vm, couples, 1)
