# Segments: the frozen heap. This file alone creates them.
#
# Sealing copies what a turn has made into a segment of exactly that size. A segment never changes
# or moves, and points only into itself and its ancestors, so any number of environments and
# threads can share it. Segments are Python objects, so that Python's cycle collector can see
# through them to the host functions that they hold.
#
# Sealing also merges the newest segments of the chain into the new one, which drops their garbage
# and folds in their overlay. Sizes grow geometrically down the chain, so each word is copied a
# logarithmic number of times, and a large base stays shared.

cdef enum:
    SEGMENT_OVERHEAD = 12       # words
    SMALL_SEGMENT = 160         # one's own segment of this size is merged at every commit
    LONGEST_CHAIN = 48
    FREEZING_SLICE = 1 << 17    # words of a large heap, between which other threads run
    MOST_HEIR_MERGES = 2
    PINNED = 255                # as `heir_merges`, it keeps heirs from merging a segment

cdef uint32_t seal_count = 0


@cython.final
@cython.internal
@cython.no_gc_clear
cdef class Segment:
    cdef Segment parent
    cdef list hosts             # owns the Python objects that the cells mention
    cdef Value* cells
    cdef int64_t words
    cdef int64_t total          # the charge for it and its ancestors, in words
    cdef int64_t own            # for it alone, and not for the subenvironments that it holds
    cdef int64_t serial         # the last that was given out when it was sealed
    cdef uint32_t counted       # the latest seal that has charged for it
    cdef uint8_t depth
    cdef uint8_t heir_merges    # how many of its heirs have merged it
    cdef uint8_t holds_symbols, is_chunk

    def __dealloc__(self):
        cdef Value* cell = self.cells
        cdef int64_t slot, words
        while self.holds_symbols and cell < self.cells + self.words:
            words = size_of(cell)
            for slot in range(1, traced_size(cell, words)):
                if is_symbol(cell[slot]):
                    release_symbol(symbol_of(cell[slot]))
            cell += words
        if self.is_chunk:
            free(chunk_starting_at(self.cells))
        else:
            PyMem_Free(self.cells)


# What an environment inherited from the one that it was forked from, and so is not charged for.
cdef struct Inheritance:
    int64_t total
    int64_t serial

cdef struct Relocation:
    Value* start
    Value* end
    Value* destination


cdef Value relocate(void* context, Value value) noexcept nogil:
    cdef Relocation* move = <Relocation*>context
    if is_pointer(value) and move.start <= cells(value) < move.end:
        return moved(value, move.start, move.destination)
    return value

cdef int64_t adopt_foreign(Segment segment, Value value, uint32_t seal_number) except -1:
    """Makes the segment an owner of a symbol or Python object, and returns the charge for it."""
    cdef Symbol* symbol = symbol_of(value)
    if is_host(value):
        if segment.hosts is None:
            segment.hosts = []
        segment.hosts.append(<object>host_of(value))
        return own_size(value)
    if symbol.immortal:
        return 0
    retain_symbol(symbol)
    if symbol.last_seal == seal_number:
        return 0
    symbol.last_seal = seal_number
    return symbol_size(symbol.length)

cdef int take_mature_space(Machine* vm, Segment segment) except -1:
    """Gives the segment the mature space's words: the chunk itself, cut to size, if it is large, or else a copy."""
    cdef int64_t size = vm.mature_words * sizeof(Value)
    cdef bint is_chunk = vm.mature_words > CHUNK_WORDS
    cdef void* memory = realloc(vm.mature, sizeof(Chunk) + size) if is_chunk else PyMem_Malloc(size)
    if memory == NULL:
        raise limit_error(vm, OUT_OF_MEMORY)
    if is_chunk:
        segment.cells, segment.is_chunk, vm.mature = (<Chunk*>memory).cells, True, NULL
    else:
        segment.cells = <Value*>memcpy(memory, vm.mature.cells, size)
    return 0

cdef void number_inner_branches(Value node) noexcept nogil:
    """Keeps the shape of the overlay's trie, which depends on addresses, from changing the serials of later objects."""
    cdef int64_t slot
    cdef Value child
    for slot in range(CHILDREN, size_of(slots(node)) if is_branch(node) and not has_flag(node, COMMITTED) else 0):
        child = slots(node)[slot]
        if is_branch(child) and not has_flag(child, COMMITTED):
            slots(child)[0] = with_serial(slots(child)[0], header_serial(slots(child)[0]) or INNER_BRANCH_SERIAL)
            number_inner_branches(child)

cdef Segment freeze(Machine* vm, Segment segment, Segment parent, Inheritance* inherited):
    """Moves the mature space, which `collect_all` has just compacted, into the segment."""
    global seal_count
    cdef Relocation move = Relocation(&vm.mature.cells[0], vm.mature_free, NULL)
    cdef int64_t slot, words, cost, total = SEGMENT_OVERHEAD, inherited_words = 0, pause_at = CHUNK_WORDS
    if vm.roots.overlay != NIL:
        number_inner_branches(vm.roots.overlay)
    take_mature_space(vm, segment)
    cdef Value* cell = segment.cells
    move.destination = cell
    seal_count += 1
    cdef uint32_t seal_number = seal_count
    while segment.words < vm.mature_words:
        if segment.words > pause_at:    # only in a heap so large that its collection has released the GIL too
            pause_at += FREEZING_SLICE
            with nogil:
                pass
        cost = words = size_of(cell)
        if vm.ending and header_kind(cell[0]) == CONDITION:
            cell[CONDITION_CAUSE] = FALSE       # a Python exception keeps any amount of memory alive
        for slot in range(1, traced_size(cell, words)):
            if is_pointer(cell[slot]):
                cell[slot] = relocate(&move, cell[slot])
            elif not is_immediate(cell[slot]):
                cost += adopt_foreign(segment, cell[slot], seal_number)
                segment.holds_symbols = True
        if header_serial(cell[0]) == 0:
            vm.roots.serial += 1
            cell[0] = with_serial(cell[0], vm.roots.serial)
        elif header_serial(cell[0]) <= inherited.serial:
            inherited_words += cost
        cell[0] = cell[0] & ~MATURE | COMMITTED
        total += cost
        segment.words += words
        cell += words
    visit_roots(vm, relocate, &move)
    empty_mature_space(vm)
    segment.parent, segment.serial, segment.own, segment.total = parent, vm.roots.serial, total, total
    if segment.hosts is not None:
        segment.total += weigh_subenvironments(vm, segment.hosts, parent, inherited.serial)
    if parent is not None:
        segment.total += parent.total
        segment.depth = parent.depth + 1
        inherited.total = min(inherited.total, parent.total) + inherited_words
    inherited.total = min(inherited.total, segment.total)
    return segment


cdef Value find_by_serial(Segment segment, int64_t serial) noexcept:
    """Returns the object with that serial in a chain of segments, or UNBOUND. It scans them, so it is for rare cases."""
    cdef Value* cell
    while segment is not None and serial <= segment.serial:
        cell = segment.cells
        while cell < segment.cells + segment.words:
            if header_serial(cell[0]) == serial:
                return value_at(cell)
            cell += size_of(cell)
        segment = segment.parent
    return UNBOUND


cdef Segment common_ancestor(Segment first, Segment second):
    """Returns the newest segment that is in both chains, or None if there is none."""
    while first is not second and first is not None and second is not None:
        if first.depth >= second.depth:
            first = first.parent
        else:
            second = second.parent
    return first if first is second else None


cdef int merge_down_to(Machine* vm, Segment top, Segment floor) except -1:
    """Compacts the turn's heap, together with the segments above `floor`."""
    cdef Span spans[LONGEST_CHAIN + 8]
    cdef uint32_t few_copies[SMALL_SEGMENT]
    cdef uint32_t* copies = few_copies
    cdef Segment segment = top
    cdef int64_t words = 0
    cdef int count = 0
    cdef bint collected
    while segment is not floor:
        words, segment = words + segment.words, segment.parent
    if words > SMALL_SEGMENT:
        copies = <uint32_t*>calloc(words, sizeof(uint32_t))
        if copies == NULL:
            raise limit_error(vm, OUT_OF_MEMORY)
    else:
        memset(copies, 0, words * sizeof(uint32_t))
    words = 0
    while top is not floor:
        spans[count] = Span(top.cells, top.cells + top.words, copies + words)
        count, words, top = count + 1, words + top.words, top.parent
    if words + vm.mature_words > CHUNK_WORDS:
        with nogil:
            collected = collect_all(vm, spans, count, True)
    else:
        collected = collect_all(vm, spans, count, True)
    if copies != few_copies:
        free(copies)
    if not collected:
        raise limit_error(vm, OUT_OF_MEMORY)
    return 0

cdef bint worth_merging(Segment segment, int64_t words_above, int64_t serial, Inheritance* inherited) noexcept:
    if segment.total > inherited.total:
        # The second test frees what has died in a large segment, once as much again has been sealed.
        return segment.words <= 2 * words_above or segment.words <= 3 * (serial - segment.serial)
    # An heir that forks at every turn must merge what it inherits, or it would never free anything.
    # The bar rises for its siblings, lest each of them make a copy of their common base.
    if segment.heir_merges == PINNED or segment.words << segment.heir_merges > words_above:
        return False
    segment.heir_merges = min(segment.heir_merges + 1, MOST_HEIR_MERGES)
    return True

cdef Segment seal(Machine* vm, Segment top, Segment kept, Inheritance* inherited, bint thorough):
    """
    Commits the turn's heap as a new segment, and returns it. `kept` and its ancestors are left as they
    are. A thorough seal merges all that the environment is charged for, to learn what is live.
    """
    # Made first: allocating it can run finalizers, which may seal other turns.
    cdef Segment segment = Segment.__new__(Segment)
    cdef Segment floor = top, merged
    # What is slight beside the turn's own heap is merged at once, since a second pass would copy that heap again.
    cdef int64_t words, slight = max(vm.mature_words, vm.large_words) >> 4
    vm.registers.flat_copies = FALSE
    while floor is not kept and floor.total > inherited.total:
        if not thorough and floor.words > slight and (floor is not top or floor.words > SMALL_SEGMENT):
            break
        floor = floor.parent
    merge_down_to(vm, top, floor)
    merged, words = floor, vm.mature_words
    while floor is not kept and (
        floor.depth >= LONGEST_CHAIN or worth_merging(floor, words, vm.roots.serial, inherited)
    ):
        words, floor = words + floor.words, floor.parent
    if floor is not merged:
        merge_down_to(vm, merged, floor)
    return freeze(vm, segment, floor, inherited)
