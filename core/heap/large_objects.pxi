# Objects that are larger than a nursery. Each has a chunk of its own, and stays there until the turn is sealed.
# The nursery never has room for one, so its size is enough to tell it.

cdef inline bint is_large(Machine* vm, int64_t words) noexcept nogil:
    return words > (1024 if vm.stressed else NURSERY_WORDS)

cdef Value* allocate_large(Machine* vm, int64_t words) noexcept nogil:
    cdef Chunk* chunk = take_chunk(vm, words)
    if chunk == NULL:
        throw(vm, OUT_OF_MEMORY)
    chunk.marked_words, chunk.next, vm.large = 0, vm.large, chunk
    vm.young_retired += words
    vm.large_words += words
    request_collection(vm)
    return chunk.cells

cdef Value keep_large(Copier* copier, Value value) noexcept nogil:
    cdef Chunk* chunk = chunk_starting_at(cells(value))
    if not chunk.marked_words:
        chunk.cells[0] |= MATURE
        chunk.marked_words = size_of(chunk.cells)
        chunk.unscanned, copier.unscanned = copier.unscanned, chunk
        copier.kept_words += chunk.marked_words
    return value

cdef inline Chunk* chunk_starting_at(Value* cell) noexcept nogil:
    return <Chunk*>(cell + 1) - 1

cdef void unmark_large(Machine* vm) noexcept nogil:
    cdef Chunk* chunk = vm.large
    while chunk != NULL:
        chunk.marked_words, chunk = 0, chunk.next

cdef void sweep_large(Machine* vm, bint keeps_marked) noexcept nogil:
    cdef Chunk** link = &vm.large
    cdef Chunk* chunk
    vm.large_words = 0
    while link[0] != NULL:
        chunk = link[0]
        if keeps_marked and chunk.marked_words:
            vm.large_words += chunk.marked_words
            link = &chunk.next
        else:
            link[0], chunk.next = chunk.next, NULL
            give_back_chunks(vm, chunk)
