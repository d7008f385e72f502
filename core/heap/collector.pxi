# The copying collector. It sees one turn of one environment, so no pause grows with the number of
# conversations.
#
# A minor collection moves the nursery's survivors to the mature space; a major one compacts both.
# A major one may also be given spans of committed memory to copy out of, folding in the overlay:
# others may be reading those, so their forwarding addresses go in a table at the side.

cdef struct Span:
    Value* start
    Value* end
    uint32_t* copies            # for each word: 1 + the offset of the copy, or 0

cdef struct Copier:
    Machine* vm
    Value* start
    Value* free
    int stays                   # objects with one of these flags are not moved
    Span* spans
    int span_count
    bint moves_large            # only when sealing
    Chunk* unscanned            # the large objects that it has kept, and has yet to look inside
    int64_t kept_words

ctypedef Value (*Visitor)(void* context, Value value) noexcept nogil


cdef void visit_roots(Machine* vm, Visitor visit, void* context) noexcept nogil:
    cdef Value* roots = <Value*>&vm.roots
    cdef Value* registers = <Value*>&vm.registers
    cdef Value* top = stack_top(vm)
    cdef int64_t index, offset = 0
    if vm.argc == AT_INSTRUCTION:
        offset = vm.pc - entry_of(vm.frame[1])
    for index in range(ROOT_VALUES):
        if not is_immediate(roots[index]):
            roots[index] = visit(context, roots[index])
    for index in range(REGISTER_VALUES):
        if not is_immediate(registers[index]):
            registers[index] = visit(context, registers[index])
    for index in range(vm.library_roots.count):
        vm.library_roots.data[index] = visit(context, vm.library_roots.data[index])
    for index in range(top - vm.stack):
        if not is_immediate(vm.stack[index]):
            vm.stack[index] = visit(context, vm.stack[index])
    if vm.argc == AT_INSTRUCTION:
        # The closure may not have been scanned yet, so its code is visited here.
        vm.pc = instruction_at(visit(context, address_value(vm.pc - offset))) + offset


cdef inline Value forward(Copier* copier, Value value) noexcept nogil:
    cdef Value* cell = cells(value)
    cdef Value* copy
    cdef int64_t index, words
    if not is_pointer(value):
        return value
    if unlikely(is_address(value)):
        return forward_address(copier, value)
    if is_pointer(cell[0]):
        return cell[0]
    if cell[0] & copier.stays:
        return forward_committed(copier, value) if copier.span_count else value
    words, copy = size_of(cell), copier.free
    if likely(words <= 16):
        for index in range(2, words):
            copy[index] = cell[index]
    elif is_large(copier.vm, words) and not copier.moves_large:
        return keep_large(copier, value)
    else:
        memcpy(copy + 2, cell + 2, (words - 2) * sizeof(Value))
    copier.free += words
    copy[0], copy[1] = cell[0] | MATURE, cell[1]
    cell[0] = moved(value, cell, copy)
    return cell[0]

cdef Value forward_address(Copier* copier, Value address) noexcept nogil:
    cdef Value code = code_at(instruction_at(address))
    return moved(address, slots(code), slots(forward_root(copier, code)))

cdef Value forward_root(void* copier, Value value) noexcept nogil:
    return forward(<Copier*>copier, value)

cdef inline Span* span_holding(Copier* copier, Value* cell) noexcept nogil:
    cdef int index
    for index in range(copier.span_count):
        if copier.spans[index].start <= cell < copier.spans[index].end:
            return copier.spans + index
    return NULL

cdef Value forward_committed(Copier* copier, Value value) noexcept nogil:
    cdef Value* cell = cells(value)
    cdef Span* span = span_holding(copier, cell)
    cdef Value* copy = copier.free
    cdef Value page
    cdef int64_t words, first = 1
    if span == NULL:
        return value
    if span.copies[cell - span.start]:
        return moved(value, cell, copier.start + span.copies[cell - span.start] - 1)
    span.copies[cell - span.start] = copy - copier.start + 1
    words = size_of(cell)
    copier.free += words
    memcpy(copy, cell, words * sizeof(Value))
    while copy[0] & OVERLAID and first < words:
        page = map_get(&copier.vm.seen, fixnum(page_key(cell + first)))
        if page:
            memcpy(copy + first, slots(page) + PAGE_DATA, min(words - first, PAGE_SLOTS) * sizeof(Value))
        first += PAGE_SLOTS
    copy[0] = copy[0] & ~(COMMITTED | OVERLAID) | MATURE
    return moved(value, cell, copy)

cdef void find_folded_pages(Copier* copier, Value node) noexcept nogil:
    cdef int64_t slot
    # What is older than the spans cannot mention them.
    if node == NIL or has_flag(node, COMMITTED) and span_holding(copier, slots(node)) == NULL:
        return
    if is_branch(node):
        for slot in range(CHILDREN, size_of(slots(node))):
            find_folded_pages(copier, slots(node)[slot])
    elif span_holding(copier, cells(slots(node)[PAGE_OWNER])) != NULL:
        map_put(copier.vm, &copier.vm.seen, slots(node)[KEY], node)

cdef void detach_folded_pages(Copier* copier) noexcept nogil:
    """Moves the pages of the objects that are about to be copied from the overlay to `vm.seen`."""
    cdef Machine* vm = copier.vm
    cdef int64_t index, fuel = vm.fuel
    clear_map(&vm.seen)
    find_folded_pages(copier, vm.roots.overlay)
    for index in range(vm.seen.capacity if vm.seen.count else 0):
        if vm.seen.data[2 * index]:
            vm.roots.overlay = trie_remove(vm, vm.roots.overlay, integer_of(vm.seen.data[2 * index]))
    vm.fuel = fuel


cdef inline Value* forward_slot(Copier* copier, Value* slot, Value* free) noexcept nogil:
    """Returns the new `free`. That is passed apart from the copier so as to stay in a register while pairs are copied."""
    cdef Value value = slot[0], header
    if is_pair(value):
        header = pair_cells(value)[0]
        if is_pointer(header):
            slot[0] = header
            return free
        if likely(not header & copier.stays):
            free[0], free[CAR], free[CDR] = header | MATURE, pair_cells(value)[CAR], pair_cells(value)[CDR]
            slot[0] = pair_cells(value)[0] = pair_at(free)
            return free + 3
    elif not is_pointer(value):
        return free
    copier.free = free
    slot[0] = forward(copier, value)
    return copier.free

cdef inline Value* forward_slots(Copier* copier, Value* cell, Value** free) noexcept nogil:
    """Returns the end of the object."""
    cdef int64_t slot, words
    if header_kind(cell[0]) == PAIR:
        free[0] = forward_slot(copier, cell + CDR, forward_slot(copier, cell + CAR, free[0]))
        return cell + 3
    words = size_of(cell)
    for slot in range(1, traced_size(cell, words)):
        free[0] = forward_slot(copier, cell + slot, free[0])
    return cell + words

cdef void copy_reachable(Copier* copier) noexcept nogil:
    cdef Value* scan = copier.start
    cdef Value* free
    cdef Chunk* large
    forget_globals(copier.vm)
    forget_attributes(copier.vm)
    forget_pages(copier.vm)
    clear_stack_above(copier.vm, stack_top(copier.vm))
    visit_roots(copier.vm, forward_root, copier)
    free = copier.free
    while True:
        while scan < free:
            scan = forward_slots(copier, scan, &free)
        if copier.unscanned == NULL:
            break
        large, copier.unscanned = copier.unscanned, copier.unscanned.unscanned
        forward_slots(copier, large.cells, &free)
    copier.free = free

cdef bint has_survived(Copier* copier, Value value) noexcept nogil:
    """Says whether a major collection, which has finished copying, reached the object."""
    cdef Value* cell = cells(value)
    if not is_pointer(value) or is_pointer(cell[0]):
        return True
    cdef Span* span = span_holding(copier, cell)
    if cell[0] & COMMITTED:
        return span == NULL or span.copies[cell - span.start] != 0
    return is_large(copier.vm, size_of(cell)) and not copier.moves_large and chunk_starting_at(cell).marked_words != 0

cdef Value copy_live_identities(Copier* copier, Value node) noexcept nogil:
    """Copies a trie of identities, leaving out the entries whose owners have not survived."""
    cdef Value children[32]
    cdef Value* cell
    cdef uint32_t rest, bitmap = 0
    cdef int count = 0
    if node == NIL or has_flag(node, COMMITTED) and span_holding(copier, slots(node)) == NULL:
        return node
    if not is_branch(node):
        if not has_survived(copier, slots(node)[IDENTITY_OWNER]):
            return NIL
        node = forward_root(copier, node)
        slots(node)[IDENTITY_OWNER] = forward_root(copier, slots(node)[IDENTITY_OWNER])
        return node
    rest = bitmap_of(node)
    while rest:
        children[count] = copy_live_identities(copier, slots(node)[slot_for(node, rest & -rest)])
        if children[count] != NIL:
            bitmap, count = bitmap | rest & -rest, count + 1
        rest &= rest - 1
    if not count:
        return NIL
    cell, copier.free = copier.free, copier.free + CHILDREN + count
    cell[0], cell[BITMAP] = make_header(BRANCH, CHILDREN + count) | MATURE, fixnum(bitmap)
    memcpy(cell + CHILDREN, children, count * sizeof(Value))
    return object_at(cell)

cdef bint collect_young(Machine* vm) noexcept nogil:
    cdef Chunk* chunk
    cdef Copier copier
    cdef Value* slot
    cdef int64_t index, words = young_words(vm)
    if vm.mature == NULL or words > vm.mature.cells + vm.mature.capacity - vm.mature_free:
        chunk = take_chunk(vm, words)
        if chunk == NULL:
            return False
        chunk.next, vm.mature, vm.mature_free = vm.mature, chunk, chunk.cells
    copier = Copier(vm, vm.mature_free, vm.mature_free, MATURE | COMMITTED, NULL, 0, False, NULL, 0)
    for index in range(vm.remembered.count):
        slot = <Value*>vm.remembered.data[index]
        slot[0] = forward(&copier, slot[0])
    copy_reachable(&copier)
    vm.mature_free = copier.free
    vm.mature_words += copier.free - copier.start + copier.kept_words
    sweep_large(vm, True)
    empty_nursery(vm)
    return True

cdef bint collect_all(Machine* vm, Span* spans, int span_count, bint moves_large) noexcept nogil:
    """Leaves all that it moves in one chunk of mature space. False if the process is out of memory."""
    cdef Copier copier = Copier(vm, NULL, NULL, COMMITTED, spans, span_count, moves_large, NULL, 0)
    cdef int64_t index, words = 0
    cdef Value identities = vm.roots.identities
    cdef Chunk* chunk
    if span_count and vm.roots.overlay != NIL:
        detach_folded_pages(&copier)
    for index in range(span_count):
        words += spans[index].end - spans[index].start
    chunk = take_chunk(vm, words + vm.mature_words + young_words(vm) - (0 if moves_large else vm.large_words))
    if chunk == NULL:
        return False
    copier.start = copier.free = chunk.cells
    unmark_large(vm)
    vm.roots.identities = NIL
    copy_reachable(&copier)
    if unlikely(identities != NIL):
        vm.roots.identities = copy_live_identities(&copier, identities)
    clear_map(&vm.seen)
    empty_nursery(vm)
    empty_mature_space(vm)
    vm.mature, vm.mature_free, vm.mature_words = chunk, copier.free, copier.free - copier.start + copier.kept_words
    sweep_large(vm, not moves_large)
    return True


cdef inline bint may_be_held(Value value) noexcept nogil:
    return is_host(value) or is_symbol(value) and not symbol_of(value).immortal

cdef Value mark_held(void* held, Value value) noexcept nogil:
    if may_be_held(value) and map_get(<WordMap*>held, value):
        map_place(<WordMap*>held, value)[1] = FALSE
    return value

cdef inline Value* mark_held_in(WordMap* held, Value* cell) noexcept nogil:
    """Returns the end of the object."""
    cdef int64_t slot
    for slot in range(1, traced_size(cell, size_of(cell))):
        if unlikely(may_be_held(cell[slot])):
            mark_held(held, cell[slot])
    return cell + size_of(cell)

cdef void sweep_held_with_gil(Machine* vm) noexcept nogil:
    cdef bint had_released = vm.thread_state != NULL
    retake_gil(vm)
    sweep_held(vm)
    if had_released:
        release_gil(vm)

cdef void sweep_held(Machine* vm) noexcept with gil:
    """After a major collection, lets go of the symbols and Python objects that did not survive it."""
    cdef WordMap old = vm.held
    cdef Value* cell = vm.mature.cells
    cdef Chunk* large = vm.large
    cdef jmp_buf* escape = vm.escape
    cdef int64_t index
    visit_roots(vm, mark_held, &old)
    while cell < vm.mature_free:
        cell = mark_held_in(&old, cell)
    while large != NULL:
        mark_held_in(&old, large.cells)
        large = large.next
    vm.held, vm.held_words, vm.escape = WordMap(NULL, 0, 0), 0, NULL
    for index in range(old.capacity):
        if old.data[2 * index + 1] == FALSE:
            hold(vm, old.data[2 * index])
        elif old.data[2 * index]:
            release_foreign(old.data[2 * index])
    vm.escape = escape
    free(old.data)


cdef inline int64_t turn_words(Machine* vm) noexcept nogil:
    return vm.mature_words + vm.held_words + (vm.frame - vm.stack)

cdef void plan_major_collection(Machine* vm, bint is_growing=False) noexcept nogil:
    """Sets the size that brings on the next major collection: a larger one if the last freed little (`is_growing`)."""
    # Near the limit it is overrun by a quarter, or else every minor collection would become a major one.
    cdef int64_t live = turn_words(vm), room = vm.memory_words - vm.committed_words
    cdef int64_t growth = (3 * live if is_growing else max(live, min(3 * live, 16 * NURSERY_WORDS))) + 2 * vm.nursery_words
    vm.next_major = min(live + growth, max(room, live + (vm.memory_words >> 2)))

cdef Status collect(Machine* vm) noexcept nogil:
    cdef int64_t before = vm.mature_words
    cdef bint major = turn_words(vm) + young_words(vm) - vm.nursery_words > vm.next_major
    vm.peak_words = max(vm.peak_words, turn_words(vm) + young_words(vm))
    if not major:
        if not collect_young(vm):
            return OUT_OF_MEMORY
        vm.fuel -= 0 if vm.stressed else vm.mature_words - before + (vm.frame - vm.stack) >> 1
        # Under stress, small heaps get both kinds of collection each time.
        major = turn_words(vm) > vm.next_major or vm.stressed and vm.mature_words < 1000
    if major:
        before = vm.mature_words
        if not collect_all(vm, NULL, 0, False):
            return OUT_OF_MEMORY
        vm.fuel -= 0 if vm.stressed else vm.mature_words >> 1
        # It takes a pass over the heap, so it waits until there is enough to gain.
        if vm.held.count and (vm.held_words > vm.mature_words >> 8 or turn_words(vm) + vm.committed_words > vm.memory_words):
            sweep_held_with_gil(vm)
        if turn_words(vm) > vm.memory_words:
            return OUT_OF_MEMORY
        if turn_words(vm) + vm.committed_words > vm.memory_words:
            return MEMORY_PRESSURE
        plan_major_collection(vm, vm.mature_words > before - (before >> 2))
    return RUNNING
