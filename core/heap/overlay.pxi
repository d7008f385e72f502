# Reading and writing the slots that guests can change.
#
# Committed objects never change. A write to one goes to a copy of the page (up to 16 slots) that
# holds the slot, and the environment's overlay maps the page's address to that copy. Forks and
# aborted turns therefore need no undoing. The OVERLAID bit tells readers to look: setting it is the
# only write to shared memory, it is atomic, and it is never cleared.

cdef enum:
    PAGE_SLOTS = 16
    PAGE_OWNER = 2
    REMEMBERED_LIMIT = 1 << 16


cdef inline int64_t first_of_page(int64_t slot) noexcept nogil:
    return (slot - 1 & ~(PAGE_SLOTS - 1)) + 1

cdef inline int64_t page_key(Value* original) noexcept nogil:
    # Folding the address onto itself keeps keys distinct, and pages 16 words apart in different branches.
    cdef uint64_t word = <uint64_t>original >> 3
    return word ^ word >> 4

cdef Value* page_address(uint64_t key) noexcept nogil:
    cdef uint64_t word = 0
    while key:
        word, key = word ^ key, key >> 4
    return <Value*>(word << 3)

cdef inline void forget_pages(Machine* vm) noexcept nogil:
    vm.page_epoch += 1

cdef inline CachedPage* page_at(Machine* vm, Value* original) noexcept nogil:
    cdef CachedPage* cached = vm.pages + (page_key(original) & (PAGE_CACHE - 1))
    if unlikely(cached.original != original or cached.epoch != vm.page_epoch):
        find_page(vm, cached, original)
    return cached

cdef void find_page(Machine* vm, CachedPage* cached, Value* original) noexcept nogil:
    cdef Value page = trie_find(vm.roots.overlay, page_key(original))
    vm.fuel -= 8
    cached.original, cached.epoch = original, vm.page_epoch
    cached.data = original if page == NIL else slots(page) + PAGE_DATA
    cached.page = 0 if page == NIL or has_flag(page, COMMITTED) else page

cdef inline bint has_pages(Machine* vm, Value* sequence) noexcept nogil:
    """Says whether this environment has written to a committed string or bytevector, which leaves a page at its header."""
    return trie_find(vm.roots.overlay, page_key(sequence)) != NIL

cdef void copy_page(Machine* vm, CachedPage* cached, Value* owner, int64_t first) noexcept nogil:
    cdef int64_t count = min(size_of(owner) - first, PAGE_SLOTS)
    if unlikely(is_frozen(object_at(owner))):     # a snapshot could not name it
        pass_limit(vm, "an object of the standard library cannot be changed: change a copy of it")
    cdef Value* page = new_object(vm, RAW_PAGE if is_raw(owner[0]) else PAGE, PAGE_DATA - 1 + count)
    page[KEY] = fixnum(page_key(cached.original))
    page[PAGE_OWNER] = value_at(owner)
    memcpy(page + PAGE_DATA, cached.data, count * sizeof(Value))
    vm.roots.overlay = trie_put(vm, vm.roots.overlay, object_at(page))
    cached.data, cached.page = page + PAGE_DATA, object_at(page)
    if is_raw(owner[0]) and not has_pages(vm, owner):
        vm.roots.overlay = trie_put(vm, vm.roots.overlay, make2(vm, PAGE, fixnum(page_key(owner)), value_at(owner)))
    if not owner[0] & OVERLAID:
        atomic_or(owner, OVERLAID)

cdef inline Value* writable_page(Machine* vm, Value* owner, int64_t first) noexcept nogil:
    cdef CachedPage* cached = page_at(vm, owner + first)
    if unlikely(cached.page == 0):
        copy_page(vm, cached, owner, first)
    return slots(cached.page)


cdef Value load_overlaid(Machine* vm, Value* cell, int64_t slot) noexcept nogil:
    cdef int64_t first = first_of_page(slot)
    return page_at(vm, cell + first).data[slot - first]

cdef inline Value load(Machine* vm, Value* cell, int64_t slot) noexcept nogil:
    if unlikely(cell[0] & OVERLAID):
        return load_overlaid(vm, cell, slot)
    return cell[slot]

cdef inline Value car(Machine* vm, Value pair) noexcept nogil:
    return load(vm, pair_cells(pair), CAR)

cdef inline Value cdr(Machine* vm, Value pair) noexcept nogil:
    return load(vm, pair_cells(pair), CDR)

cdef inline Value item_at(Machine* vm, Value vector, int64_t index) noexcept nogil:
    return load(vm, slots(vector), ITEMS + index)


cdef inline bint is_young(Value value) noexcept nogil:
    return is_pointer(value) and not has_flag(value, MATURE | COMMITTED)

cdef inline void store_own(Machine* vm, Value* cell, int64_t slot, Value value) noexcept nogil:
    """Writes to an object that this turn made."""
    # A slot that already holds a young value has been remembered.
    if cell[0] & MATURE and is_young(value) and not is_young(cell[slot]):
        push(vm, &vm.remembered, <Value>(cell + slot))
        if unlikely(vm.remembered.count > REMEMBERED_LIMIT):
            request_collection(vm)
    cell[slot] = value

cdef void store_old(Machine* vm, Value* cell, int64_t slot, Value value) noexcept nogil:
    cdef int64_t first
    if cell[0] & COMMITTED:
        first = first_of_page(slot)
        cell, slot = writable_page(vm, cell, first), PAGE_DATA + slot - first
    store_own(vm, cell, slot, value)

cdef inline void store(Machine* vm, Value* cell, int64_t slot, Value value) noexcept nogil:
    if unlikely(cell[0] & (COMMITTED | MATURE * is_pointer(value))):
        store_old(vm, cell, slot, value)
    else:
        cell[slot] = value

cdef inline bint needs_barrier(Machine* vm, Value* cell) noexcept nogil:
    """Says whether moving values within the object takes more than a copy: it is committed, or may hold young ones."""
    return cell[0] & COMMITTED or cell[0] & MATURE and vm.remembered.count

cdef void move_slots(Machine* vm, Value* cell, int64_t target, int64_t source, int64_t count) noexcept nogil:
    """Copies a run of an object's slots to another place in it, which may overlap."""
    cdef int64_t index, slot
    if not needs_barrier(vm, cell):
        charge(vm, count >> 4)
        memmove(cell + target, cell + source, count * sizeof(Value))
        return
    charge(vm, count)
    for index in range(count):
        slot = index if target < source else count - 1 - index
        store(vm, cell, target + slot, load(vm, cell, source + slot))


cdef const char* raw_bytes(Machine* vm, Value sequence, int64_t start, int64_t end) noexcept nogil:
    """Returns bytes `start` to `end` of a vector, string or bytevector, good until the next write or collection."""
    cdef Value* copy
    cdef int64_t word, first = start >> 3, count = (end + 7 >> 3) - first
    cdef bint raw = is_raw(slots(sequence)[0])
    if likely(not has_flag(sequence, OVERLAID)) or raw and count > PAGE_SLOTS and not has_pages(vm, slots(sequence)):
        return <const char*>items(sequence) + start
    if vm.flattened.original == slots(sequence) and vm.flattened.epoch == vm.page_epoch:
        return <const char*>vm.flattened.data + start
    copy = allocate(vm, count)
    charge(vm, count)
    for word in range(count):
        copy[word] = load_overlaid(vm, slots(sequence), ITEMS + first + word)
    # A loop of searches or reads asks for the whole text each time.
    if raw and ITEMS + count == size_of(slots(sequence)) and count > PAGE_SLOTS:
        vm.flattened = CachedPage(slots(sequence), vm.page_epoch, copy, 0)
    return <const char*>copy + (start & 7)

cdef inline const Char* chars_between(Machine* vm, Value string, int64_t start, int64_t end) noexcept nogil:
    return <const Char*>raw_bytes(vm, string, start * sizeof(Char), end * sizeof(Char))

cdef inline const Char* chars_of(Machine* vm, Value string) noexcept nogil:
    return chars_between(vm, string, 0, length_of(string))

cdef void store_bytes(Machine* vm, Value sequence, int64_t start, const void* source, int64_t count) noexcept nogil:
    cdef int64_t first, offset, step
    charge(vm, count >> 4)
    if not has_flag(sequence, COMMITTED):
        memmove(<char*>items(sequence) + start, source, count)
        return
    vm.flattened.original = NULL
    while count:
        first = first_of_page(ITEMS + (start >> 3))
        offset = start + (ITEMS - first) * 8
        step = min(count, PAGE_SLOTS * 8 - offset)
        memcpy(<char*>(writable_page(vm, slots(sequence), first) + PAGE_DATA) + offset, source, step)
        start, count, source = start + step, count - step, <const char*>source + step
