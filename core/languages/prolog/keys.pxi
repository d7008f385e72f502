# The keys by which clauses are indexed. Terms that unify have the same key, or one has 0.
#
# A plain key looks at a term's name and arity. A deep key looks inside too, and is 0 if it finds a variable there.

cdef enum:
    # The rest are odd.
    PAIR_KEY = 2
    SIMILAR_KEY = 4
    OPAQUE_KEY = 6
    DEEP_KEY_NODES = 200        # after which a deep key looks no further


cdef inline uint32_t key_of(Machine* vm, Value term) noexcept nogil:
    if is_pair(term):
        return PAIR_KEY
    if has_kind(term, STRUCTURE):
        return <uint32_t>(symbol_of(slots(term)[FUNCTOR]).hash + 2 * short_size(slots(term))) | 1
    if is_var(term):
        return 0
    if is_symbol(term):
        return <uint32_t>symbol_of(term).hash | 1
    return <uint32_t>(term >> 1 ^ term >> 32) | 1 if is_immediate(term) else key_of_other(vm, term)

cdef uint32_t key_of_other(Machine* vm, Value term) noexcept nogil:
    if is_host(term):
        return SIMILAR_KEY if is_similar_value(term) else 0
    return <uint32_t>equal_hash(vm, term, INTERNAL) | 1 if has_kind(term, STRING) or is_number(term) else OPAQUE_KEY


cdef bint mix_keys(Machine* vm, Value term, bint in_call, uint64_t* mixed, int* nodes) noexcept nogil:
    """Mixes the keys of the term's parts into `mixed`, in prefix order. Says whether each part has a key."""
    cdef int64_t index
    cdef uint32_t key
    term = deref(vm, term) if in_call else term
    key = key_of(vm, term)
    if key == 0 or key == SIMILAR_KEY:
        return False
    mixed[0], nodes[0] = (mixed[0] ^ mixed[0] >> 29 ^ key) * 0x9E3779B97F4A7C15ULL, nodes[0] - 1
    for index in range(arity_of(term)):
        if nodes[0] == 0:
            break
        if not mix_keys(vm, argument(vm, term, index) if in_call else arguments_of(term)[index], in_call, mixed, nodes):
            return False
    return True

cdef uint32_t deep_key_of(Machine* vm, Value term, bint in_call) noexcept nogil:
    cdef uint64_t mixed = 0
    cdef int nodes = DEEP_KEY_NODES
    cdef bint has_key = mix_keys(vm, term, in_call, &mixed, &nodes)
    vm.fuel -= DEEP_KEY_NODES - nodes
    return mixed >> 32 | 1 if has_key else 0
