# Allocation in the nursery, and the constructors.
#
# Allocating never collects. When the nursery is full it overflows and raises the machine's alarm,
# and the machine collects at its next poll. So the reader, the expander, the compiler and the
# primitives can keep values in C variables. What they allocate between two polls is held to the
# memory limit.

cdef enum:
    NURSERY_WORDS = 1 << 19
    LEAST_NURSERY_WORDS = 1 << 11
    CHUNK_WORDS = 2 * NURSERY_WORDS     # pages that are never touched cost nothing
    SPARE_WORDS = 3 * CHUNK_WORDS       # that an idle machine keeps
    POISONED_BYTES = 1 << 16            # at the start of a spare, which is all that most turns use

cdef bint stressing = False     # collect after every allocation, and wipe what was freed


cdef Chunk* take_spare(Machine* vm, int64_t words) noexcept nogil:
    """Takes the smallest spare chunk that has room, or else the largest. Returns NULL if there is no spare."""
    cdef Chunk** best = &vm.spare
    cdef Chunk** link = &vm.spare
    cdef Chunk* chunk
    while link[0] != NULL and not words <= best[0].capacity == CHUNK_WORDS:
        if words <= link[0].capacity < best[0].capacity or best[0].capacity < min(words, link[0].capacity):
            best = link
        link = &link[0].next
    chunk = best[0]
    if chunk != NULL:
        unpoison(chunk.cells, POISONED_BYTES)
        best[0] = chunk.next
        vm.spare_words -= chunk.capacity
    return chunk

cdef Chunk* take_chunk(Machine* vm, int64_t words) noexcept nogil:
    """Returns a chunk with room for so many words, or NULL if the process is out of memory."""
    cdef Chunk* spare = take_spare(vm, words)
    cdef Chunk* chunk = spare
    if spare == NULL or spare.capacity < words:
        words = max(words + (words >> 2), vm.chunk_words)   # so that it will do for the next of about this size
        chunk = <Chunk*>realloc(spare, sizeof(Chunk) + words * sizeof(Value)) if words < 1LL << 40 else NULL
        if chunk == NULL:
            free(spare)
            return NULL
        chunk.capacity = words
        if words >= CHUNK_WORDS and words + vm.mature_words + vm.young_retired > CHUNK_WORDS + NURSERY_WORDS:
            prefer_huge_pages(chunk, sizeof(Chunk) + words * sizeof(Value))
    chunk.next = NULL
    return chunk

cdef void give_back_chunks(Machine* vm, Chunk* chunk) noexcept nogil:
    """
    Makes a list of chunks spare. The system takes longer to clear new pages than a turn to fill them, so a large turn
    keeps more spares.
    """
    cdef Chunk* following
    while chunk != NULL:
        following, chunk.next, vm.spare = chunk.next, vm.spare, chunk
        vm.spare_words += chunk.capacity
        poison(chunk.cells, POISONED_BYTES)
        chunk = following
    free_spares(vm, max(SPARE_WORDS, min(4 * vm.next_major, vm.memory_words >> 1)))

cdef inline void free_spares(Machine* vm, int64_t kept) noexcept nogil:
    cdef Chunk* chunk
    while unlikely(vm.spare_words > kept):
        chunk, vm.spare = vm.spare, vm.spare.next
        vm.spare_words -= chunk.capacity
        free(chunk)

cdef inline int64_t young_words(Machine* vm) noexcept nogil:
    return vm.young_retired + (vm.free - vm.young.cells)

cdef inline void note_choice(Machine* vm) noexcept nogil:
    vm.since_choice = vm.free
    vm.trail_epoch += 1

cdef void empty_nursery(Machine* vm) noexcept nogil:
    cdef Chunk* overflow
    if unlikely(vm.stressed):
        unpoison(vm.young.cells, (vm.free - vm.young.cells) * sizeof(Value))
        memset(vm.young.cells, 0xDB, (vm.free - vm.young.cells) * sizeof(Value))
    if REDZONE_WORDS:
        poison(vm.young.cells, (vm.free - vm.young.cells) * sizeof(Value))
    while vm.young.next != NULL:
        overflow, vm.young = vm.young, vm.young.next
        overflow.next = NULL
        if REDZONE_WORDS:
            unpoison(overflow.cells, overflow.capacity * sizeof(Value))
        give_back_chunks(vm, overflow)
    vm.young_retired = vm.remembered.count = vm.alarm = 0
    vm.free = vm.young.cells
    note_choice(vm)
    vm.limit = vm.free + (0 if vm.stressed else vm.nursery_words)

cdef void empty_mature_space(Machine* vm) noexcept nogil:
    if vm.mature != NULL:
        if unlikely(vm.stressed):
            memset(vm.mature.cells, 0xDB, (vm.mature_free - vm.mature.cells) * sizeof(Value))
        give_back_chunks(vm, vm.mature)
    vm.mature, vm.mature_words = NULL, 0

cdef inline void request_collection(Machine* vm) noexcept nogil:
    vm.alarm = UNLIMITED

cdef inline bint within_memory(Machine* vm, int64_t words) noexcept nogil:
    return words <= vm.memory_words and young_words(vm) + words <= vm.memory_words + vm.nursery_words

cdef bint extend_nursery(Machine* vm, int64_t words) noexcept nogil:
    cdef Chunk* chunk = vm.young
    if words > chunk.cells + chunk.capacity - vm.free:
        chunk = take_chunk(vm, words)
        if chunk == NULL:
            return False
        vm.young_retired = young_words(vm)
        chunk.next, vm.young = vm.young, chunk
        vm.since_choice = vm.free = chunk.cells
    words += 0 if vm.stressed else vm.nursery_words
    vm.limit = vm.free + min(words, chunk.cells + chunk.capacity - vm.free)
    request_collection(vm)
    return True

cdef Value* allocate_past_limit(Machine* vm, int64_t words) noexcept nogil:
    if not within_memory(vm, words):
        reach_limit(vm, OUT_OF_MEMORY)
    if is_large(vm, words):
        return allocate_large(vm, words)
    if not extend_nursery(vm, words + REDZONE_WORDS):
        throw(vm, OUT_OF_MEMORY)
    return bump(vm, words)

cdef inline bint has_room(Machine* vm, int64_t words) noexcept nogil:
    return words + REDZONE_WORDS <= vm.limit - vm.free

cdef inline Value* bump(Machine* vm, int64_t words) noexcept nogil:
    cdef Value* cell = vm.free
    vm.free = cell + words + REDZONE_WORDS
    if REDZONE_WORDS:
        unpoison(cell, words * sizeof(Value))
        poison(cell + words, REDZONE_WORDS * sizeof(Value))
    return cell

cdef inline Value* allocate(Machine* vm, int64_t words) noexcept nogil:
    return bump(vm, words) if likely(has_room(vm, words)) else allocate_past_limit(vm, words)


cdef inline Value* new_object(Machine* vm, Kind kind, int64_t count) noexcept nogil:
    """Allocates an object that is not long. The caller fills slots 1 to `count`."""
    cdef Value* cell = allocate(vm, count + 1)
    cell[0] = make_header(kind, count + 1)
    return cell

cdef inline Value make1(Machine* vm, Kind kind, Value first) noexcept nogil:
    cdef Value* cell = new_object(vm, kind, 1)
    cell[1] = first
    return object_at(cell)

cdef inline Value make2(Machine* vm, Kind kind, Value first, Value second) noexcept nogil:
    cdef Value* cell = new_object(vm, kind, 2)
    cell[1], cell[2] = first, second
    return object_at(cell)

cdef inline Value make3(Machine* vm, Kind kind, Value first, Value second, Value third) noexcept nogil:
    cdef Value* cell = new_object(vm, kind, 3)
    cell[1], cell[2], cell[3] = first, second, third
    return object_at(cell)

cdef inline Value make_long(Machine* vm, Kind kind, int64_t length) noexcept nogil:
    """Allocates a long object. The caller fills the items, and is charged here for doing so."""
    return allocate_long(vm, kind, length, 1)

cdef inline Value allocate_long(Machine* vm, Kind kind, int64_t length, int discount) noexcept nogil:
    """Allocates a long object, and charges a unit for every 2 ** `discount` words."""
    cdef int64_t words = long_size(kind, length)
    cdef Value* cell = allocate(vm, words)
    charge(vm, words >> discount)
    cell[words - 1] = 0
    cell[0], cell[LENGTH] = make_header(kind, 0), fixnum(length)
    return object_at(cell)

cdef inline Value fill_pair(Value* cell, Value first, Value rest) noexcept nogil:
    cell[0] = make_header(PAIR, 3)
    cell[CAR] = first
    cell[CDR] = rest
    return pair_at(cell)

cdef inline Value cons(Machine* vm, Value first, Value rest) noexcept nogil:
    return fill_pair(allocate(vm, 3), first, rest)

cdef inline Value list1(Machine* vm, Value first) noexcept nogil:
    return cons(vm, first, NIL)

cdef inline Value list2(Machine* vm, Value first, Value second) noexcept nogil:
    return cons(vm, first, cons(vm, second, NIL))

cdef inline Value fill_float(Value* cell, double number) noexcept nogil:
    cell[0] = make_header(FLOAT, 2)
    (<double*>cell)[1] = number
    return object_at(cell)

cdef inline Value make_float(Machine* vm, double number) noexcept nogil:
    return fill_float(allocate(vm, 2), number)

cdef Value make_string(Machine* vm, const Char* codes, int64_t count) noexcept nogil:
    cdef Value string = make_long(vm, STRING, count)
    if count:
        memcpy(items(string), codes, count * sizeof(Char))
    return string

cdef inline Value text_as_string(Machine* vm) noexcept nogil:
    return make_string(vm, vm.text.data, vm.text.count)

cdef Value list_of(Machine* vm, Value* values, int64_t count, Value tail) noexcept nogil:
    charge(vm, count)
    while count:
        count -= 1
        tail = cons(vm, values[count], tail)
    return tail


# Builds a list from its front.
cdef struct ListBuilder:
    Value head
    Value last

cdef inline ListBuilder start_list() noexcept nogil:
    return ListBuilder(NIL, NIL)

cdef inline Value end_list(ListBuilder* builder, Value tail) noexcept nogil:
    if builder.last == NIL:
        builder.head = tail
    else:
        pair_cells(builder.last)[CDR] = tail
    return builder.head

cdef inline void add_item(Machine* vm, ListBuilder* builder, Value item) noexcept nogil:
    cdef Value pair = cons(vm, item, NIL)
    end_list(builder, pair)
    builder.last = pair
