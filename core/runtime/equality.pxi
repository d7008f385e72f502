# `eqv?`, `equal?` and the hashes that agree with them. `equal?` ends on cyclic data: once a comparison
# has grown long, it assumes that objects it has already paired are equal.

cdef enum:
    TRUSTING_STEPS = 1 << 12    # before it starts to remember pairings
    HASHED_NODES = 96

# How to hash an object that is equal only to itself.
cdef enum Hashing:
    INTERNAL                    # by its serial, for a hash that no program sees and no snapshot keeps
    LASTING                     # by its identity

cdef struct Hasher:
    int nodes_left
    Hashing hashing
    bint tables_alike           # for an equality that looks inside tables


cdef bint same_bytes(Machine* vm, Value left, Value right, int width) noexcept nogil:
    cdef int64_t size = width * length_of(left)
    if length_of(left) != length_of(right):
        return False
    charge(vm, size >> 6)
    return memcmp(raw_bytes(vm, left, 0, size), raw_bytes(vm, right, 0, size), size) == 0

cdef bint objects_eqv(Machine* vm, Value left, Value right) noexcept nogil:
    cdef Kind kind = kind_of(left)
    if kind != kind_of(right):
        return False
    if kind == FLOAT:
        return slots(left)[1] == slots(right)[1] or isnan(float_of(left)) and isnan(float_of(right))
    if kind == RATIO or kind == COMPLEX:
        return is_eqv(vm, slots(left)[1], slots(right)[1]) and is_eqv(vm, slots(left)[2], slots(right)[2])
    return kind == BIGNUM and same_bytes(vm, left, right, 1)

cdef inline bint is_eqv(Machine* vm, Value left, Value right) noexcept nogil:
    return left == right or is_object(left) and is_object(right) and objects_eqv(vm, left, right)


cdef Value representative(Machine* vm, Value value) noexcept nogil:
    cdef Value parent = map_get(&vm.seen, value), grandparent
    while parent:
        grandparent = map_get(&vm.seen, parent)
        if not grandparent:
            return parent
        map_place(&vm.seen, value)[1] = grandparent
        value, parent = grandparent, map_get(&vm.seen, grandparent)
        vm.fuel -= 4
    return value

cdef bint already_paired(Machine* vm, Value left, Value right) noexcept nogil:
    charge(vm, 12)
    left, right = representative(vm, left), representative(vm, right)
    if left != right:
        map_put(vm, &vm.seen, left, right)
    return left == right

cdef bint match_shallowly(Machine* vm, Value left, Value right) noexcept nogil:
    """Compares two objects of one kind, leaving their parts on `vm.work`."""
    cdef int64_t index
    if is_pair(left):
        push_two(vm, cdr(vm, left), cdr(vm, right))
        push_two(vm, car(vm, left), car(vm, right))
        return True
    if has_kind(left, STRING) or has_kind(left, BYTEVECTOR):
        return same_bytes(vm, left, right, sizeof(Char) if has_kind(left, STRING) else 1)
    if has_kind(left, STRUCTURE):
        if not same_functor(left, right):
            return False
        push_arguments(vm, left, right)
        push_two(vm, arguments_of(left)[0], arguments_of(right)[0])
        return True
    if not has_kind(left, VECTOR):
        return is_eqv(vm, left, right)
    if length_of(left) != length_of(right):
        return False
    charge(vm, length_of(left))
    for index in range(length_of(left) - 1, -1, -1):
        push_two(vm, item_at(vm, left, index), item_at(vm, right, index))
    return True

cdef inline void push_two(Machine* vm, Value left, Value right) noexcept nogil:
    if left != right:
        push(vm, &vm.work, left)
        push(vm, &vm.work, right)

cdef inline void push_arguments(Machine* vm, Value left, Value right) noexcept nogil:
    """Pushes each pair of two terms' arguments but the first on `vm.work`, to be popped from left to right."""
    cdef int64_t index, arity = arity_of(left)
    charge(vm, arity)
    for index in range(arity - 1, 0, -1):
        push_two(vm, arguments_of(left)[index], arguments_of(right)[index])

cdef bint is_equal(Machine* vm, Value left, Value right) noexcept nogil:
    cdef int64_t base = vm.work.count, steps = 0
    cdef bint equal = True
    if left == right or not is_pointer(left & right):
        return left == right
    push_two(vm, left, right)
    while equal and vm.work.count > base:
        right = pop(&vm.work)
        left = pop(&vm.work)
        charge(vm, 2)
        equal = is_pointer(left & right) and kind_of(left) == kind_of(right)
        if equal and (is_compound(left) or has_kind(left, VECTOR)):
            steps += 1 if is_compound(left) else length_of(left)
            if steps > TRUSTING_STEPS and already_paired(vm, left, right):
                continue
        equal = equal and match_shallowly(vm, left, right)
    vm.work.count = base
    if steps > TRUSTING_STEPS:
        clear_map(&vm.seen)
    return equal


cdef uint64_t hash_bytes(Machine* vm, Value sequence, int64_t size) noexcept nogil:
    cdef uint64_t bits = size
    cdef int64_t index
    charge(vm, size >> 4)
    # The last word is padded with zeros.
    for index in range(size + 7 >> 3):
        bits = scramble(bits + item_at(vm, sequence, index))
    return bits

cdef Value hash_in_python(Machine* vm, Value* value, int _) except -1:
    cdef SimilarValue similar = <SimilarValue>host_of(value[0])
    cdef Value data = bytes_from_python(vm, BYTEVECTOR, similar._to_bytes())
    similar.hash = hash_bytes(vm, data, length_of(data)) | 1
    return UNSPECIFIED

cdef uint64_t similar_hash(Machine* vm, Value value) noexcept nogil:
    """Returns a hash of what a snapshot keeps of the value, which is therefore the same after a restore."""
    if not (<SimilarValue>host_of(value)).hash:
        in_python(vm, hash_in_python, &value, 0)
    return (<SimilarValue>host_of(value)).hash

cdef uint64_t eqv_hash(Machine* vm, Value value, Hashing hashing) noexcept nogil:
    if is_symbol(value):
        return symbol_of(value).hash
    if not is_pointer(value):
        return similar_hash(vm, value) if hashing == LASTING and is_similar_value(value) else scramble(value)
    if is_float(value):
        return 0 if isnan(float_of(value)) else scramble(slots(value)[1])
    if has_kind(value, BIGNUM):
        return hash_bytes(vm, value, length_of(value))
    if has_kind(value, RATIO) or has_kind(value, COMPLEX):
        return scramble(eqv_hash(vm, slots(value)[1], hashing) * 31 + eqv_hash(vm, slots(value)[2], hashing))
    return scramble(~(identity_of(vm, value) if hashing == LASTING else serial_of(vm, value)))

cdef uint64_t hash_parts(Machine* vm, Value value, Hasher* hasher) noexcept nogil:
    cdef uint64_t bits = 1
    cdef int64_t index = 0
    hasher.nodes_left -= 1
    vm.fuel -= 1
    if is_pair(value):
        if hasher.nodes_left > 0:
            bits = hash_parts(vm, car(vm, value), hasher)
        return scramble(bits * 31 + hash_parts(vm, cdr(vm, value), hasher)) if hasher.nodes_left > 0 else bits
    if has_kind(value, STRUCTURE):
        while index <= arity_of(value) and hasher.nodes_left > 0:
            bits = scramble(bits * 31 + hash_parts(vm, slots(value)[FUNCTOR + index], hasher))
            index += 1
        return bits
    if has_kind(value, VECTOR):
        while index < length_of(value) and hasher.nodes_left > 0:
            bits = scramble(bits * 31 + hash_parts(vm, item_at(vm, value, index), hasher))
            index += 1
        return bits
    if has_kind(value, STRING) or has_kind(value, BYTEVECTOR):
        return hash_bytes(vm, value, length_of(value) * (sizeof(Char) if has_kind(value, STRING) else 1))
    return bits if hasher.tables_alike and has_kind(value, TABLE) else eqv_hash(vm, value, hasher.hashing)

cdef inline uint64_t equal_hash(Machine* vm, Value value, Hashing hashing) noexcept nogil:
    """Hashes no more than the first HASHED_NODES parts of the value, so it ends on cyclic data."""
    cdef Hasher hasher = Hasher(HASHED_NODES, hashing, False)
    return hash_parts(vm, value, &hasher)
