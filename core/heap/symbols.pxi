# Symbols and global ids: the two tables that all environments share.
#
# A symbol is counted once for each reference from a segment, a machine's cache or a turn's `held`
# set. A count may rise from zero only under the lock, so symbols that nobody holds can be swept
# whenever the table has doubled; their global ids are then used again.

cdef enum:
    CACHED_NAME_LENGTH = 48
    HOST_OBJECT_WORDS = 16      # what holding a Python object is taken to cost
    LEAST_SWEEP_WORDS = 1 << 16
    FREE_CHAIN = 16             # a longer one is made of names that were chosen to collide

cdef PyThread_type_lock symbol_lock = PyThread_allocate_lock()
cdef Symbol** buckets = NULL
cdef int64_t bucket_count = 0, symbol_words = 0, next_sweep = 0
cdef bint loading_library = True

# Indexed by global id: the symbol's value, or as a fixnum the next free id.
cdef Value* global_names = NULL
cdef int64_t global_count = 1, global_capacity = 0, free_global = 0


cdef inline int64_t symbol_size(int64_t length) noexcept nogil:
    return (sizeof(Symbol) + length * sizeof(Char)) // sizeof(Value) + 1

cdef inline uint64_t hash_chars(const Char* codes, int64_t count) noexcept nogil:
    cdef uint64_t bits = 0xCBF29CE484222325ULL
    cdef int64_t index
    for index in range(count):
        bits = (bits ^ codes[index]) * 0x100000001B3ULL
    return scramble(bits)

cdef inline bint is_named(Symbol* symbol, const Char* name, int64_t length, uint64_t bits) noexcept nogil:
    return symbol.hash == bits and symbol.length == length and memcmp(symbol.name, name, length * sizeof(Char)) == 0

cdef inline void retain_symbol(Symbol* symbol) noexcept nogil:
    if not symbol.immortal:
        atomic_add(&symbol.references, 1)

cdef inline void release_symbol(Symbol* symbol) noexcept nogil:
    if not symbol.immortal:
        atomic_add(&symbol.references, -1)


cdef Symbol* new_symbol(const Char* name, int64_t length, uint64_t bits) noexcept nogil:
    cdef Symbol* symbol = <Symbol*>calloc(symbol_size(length), sizeof(Value))
    if symbol != NULL:
        symbol.hash, symbol.length, symbol.immortal = bits, length, loading_library
        memcpy(symbol.name, name, length * sizeof(Char))
    return symbol

cdef bint sweep_symbols() noexcept nogil:
    global buckets, bucket_count, symbol_words, next_sweep, free_global
    cdef Symbol** fresh
    cdef Symbol* symbol
    cdef Symbol* following
    cdef int64_t index, count = 4096
    while count * 4 < symbol_words:
        count *= 2
    fresh = <Symbol**>calloc(count, sizeof(Symbol*))
    if fresh == NULL:
        return False
    for index in range(bucket_count):
        following = buckets[index]
        while following != NULL:
            symbol, following = following, following.next
            if symbol.immortal or atomic_add(&symbol.references, 0):
                symbol.next = fresh[symbol.hash & (count - 1)]
                fresh[symbol.hash & (count - 1)] = symbol
                continue
            if symbol.global_id:
                global_names[symbol.global_id] = fixnum(free_global)
                free_global = symbol.global_id
            symbol_words -= symbol_size(symbol.length)
            free(symbol)
    free(buckets)
    buckets, bucket_count, next_sweep = fresh, count, max(2 * symbol_words, LEAST_SWEEP_WORDS)
    return True

cdef Symbol* find_or_add_symbol(Machine* vm, const Char* name, int64_t length, uint64_t bits) noexcept nogil:
    """Returns a counted reference to the named symbol, or NULL if memory ran out. The caller holds the lock."""
    global symbol_words
    cdef Symbol* symbol
    cdef int64_t passed = 0
    if symbol_words >= next_sweep and not sweep_symbols():
        return NULL
    symbol = buckets[bits & (bucket_count - 1)]
    while symbol != NULL and not is_named(symbol, name, length, bits):
        symbol, passed = symbol.next, passed + 1
    if unlikely(passed > FREE_CHAIN):
        vm.fuel -= passed * (4 + (length >> 6))
    if symbol == NULL:
        symbol = new_symbol(name, length, bits)
        if symbol == NULL:
            return NULL
        symbol.next = buckets[bits & (bucket_count - 1)]
        buckets[bits & (bucket_count - 1)] = symbol
        symbol_words += symbol_size(length)
    retain_symbol(symbol)
    return symbol

cdef Value intern(Machine* vm, const Char* name, int64_t length) noexcept nogil:
    cdef uint64_t bits = hash_chars(name, length)
    cdef Symbol** cached = vm.symbols + (bits >> 32 & (SYMBOL_CACHE - 1))
    cdef Symbol* symbol = cached[0]
    if likely(symbol != NULL and is_named(symbol, name, length, bits)):
        return symbol_value(symbol)
    # All that can throw comes before the reference is taken.
    if symbol != NULL and not symbol.immortal:
        if hold(vm, symbol_value(symbol)):
            retain_symbol(symbol)
    allocate(vm, symbol_size(length))
    vm.fuel -= 60
    if 4 * vm.held.count >= 3 * vm.held.capacity:
        grow_map(vm, &vm.held)
    PyThread_acquire_lock(symbol_lock, WAIT_LOCK)
    symbol = find_or_add_symbol(vm, name, length, bits)
    PyThread_release_lock(symbol_lock)
    if symbol == NULL:
        throw(vm, OUT_OF_MEMORY)
    if length <= CACHED_NAME_LENGTH:
        if cached[0] != NULL:
            release_symbol(cached[0])
        cached[0] = symbol
    elif not hold(vm, symbol_value(symbol)):
        release_symbol(symbol)
    return symbol_value(symbol)

cdef Value intern_ascii(Machine* vm, const char* name) noexcept nogil:
    vm.text.count = 0
    put_ascii(vm, name)
    return intern(vm, vm.text.data, vm.text.count)

cdef Value twin_of(Machine* vm, Value name) noexcept nogil:
    """Returns the symbol that a free identifier means inside the standard library."""
    cdef Symbol* symbol = symbol_of(name)
    return make_twin(vm, name) if loading_library else name if symbol.twin == NULL else symbol_value(symbol.twin)

cdef Value make_twin(Machine* vm, Value name) noexcept nogil:
    """Returns the name's twin, making one if need be. Both then last for good, so only a library may ask."""
    cdef Symbol* symbol = symbol_of(name)
    cdef Symbol* twin = symbol.twin
    if twin == NULL:
        twin = new_symbol(symbol.name, symbol.length, symbol.hash)
        if twin == NULL:
            throw(vm, OUT_OF_MEMORY)
        twin.is_twin, twin.twin, twin.immortal, symbol.immortal = True, symbol, True, True
        publish_word(<int64_t*>&symbol.twin, <int64_t>twin)
    return symbol_value(twin)

cdef inline Value public_name(Value name) noexcept nogil:
    return symbol_value(symbol_of(name).twin) if symbol_of(name).is_twin else name


cdef bint assign_global_id(Symbol* symbol) noexcept nogil:
    global global_names, global_count, global_capacity, free_global
    cdef void* grown
    if symbol.global_id:
        return True
    if free_global:
        symbol.global_id = free_global
        free_global = integer_of(global_names[free_global])
    else:
        if global_count >= global_capacity:
            grown = realloc(global_names, 2 * global_count * sizeof(Value))
            if grown == NULL:
                return False
            global_names, global_capacity = <Value*>grown, 2 * global_count
        symbol.global_id = global_count
        global_count += 1
    global_names[symbol.global_id] = symbol_value(symbol)
    return True

cdef inline uint32_t global_id(Machine* vm, Value name) noexcept nogil:
    cdef Symbol* symbol = symbol_of(name)
    cdef bint assigned
    if unlikely(symbol.global_id == 0):
        PyThread_acquire_lock(symbol_lock, WAIT_LOCK)
        assigned = assign_global_id(symbol)
        PyThread_release_lock(symbol_lock)
        if not assigned:
            throw(vm, OUT_OF_MEMORY)
    if unlikely(symbol.global_id >= vm.globals_capacity):
        grow_global_cache(vm)
    return symbol.global_id

cdef Value global_name(uint32_t identifier) noexcept nogil:
    PyThread_acquire_lock(symbol_lock, WAIT_LOCK)
    cdef Value name = global_names[identifier]
    PyThread_release_lock(symbol_lock)
    return name


cdef inline int64_t own_size(Value host) noexcept nogil:
    return HOST_OBJECT_WORDS + (<SimilarValue>host_of(host))._words if is_similar_value(host) else HOST_OBJECT_WORDS

cdef inline int64_t foreign_size(Value value) noexcept nogil:
    return symbol_size(symbol_of(value).length) if is_symbol(value) else host_size(value)

cdef bint hold(Machine* vm, Value value) noexcept nogil:
    """Enters a symbol or Python object in `held`. If it is new there, the caller gives it a reference."""
    if map_get(&vm.held, value):
        return False
    map_put(vm, &vm.held, value, TRUE)
    vm.held_words += foreign_size(value)
    if vm.held_words > vm.next_major:
        request_collection(vm)
    return True

cdef inline void release_foreign(Value value) noexcept:
    if is_symbol(value):
        release_symbol(symbol_of(value))
    else:
        Py_XDECREF(host_of(value))

cdef void release_held(Machine* vm) noexcept:
    cdef int64_t index
    if vm.held.count:
        for index in range(vm.held.capacity):
            if vm.held.data[2 * index]:
                release_foreign(vm.held.data[2 * index])
        clear_map(&vm.held)
        vm.held_words = 0
