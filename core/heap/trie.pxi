# The persistent map behind globals, the overlay, exports and hash tables: a hash array mapped trie.
#
# A trie is NIL, a leaf or a BRANCH. A leaf is any object whose first slot is its key, a fixnum of up
# to 60 bits. Branches that this turn made are changed in place; committed ones are copied, so they
# are never overlaid and can be read without the barrier.

cdef enum:
    KEY = 1
    BITMAP = 1
    CHILDREN = 2
    BRANCH_BITS = 5


cdef inline int count_bits(uint32_t bits) noexcept nogil:
    bits -= bits >> 1 & 0x55555555U
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U)
    return <uint32_t>((bits + (bits >> 4) & 0x0F0F0F0FU) * 0x01010101U) >> 24

cdef inline int64_t trie_key(uint64_t bits) noexcept nogil:
    return bits & 0x0FFFFFFFFFFFFFFFULL

cdef inline bint is_branch(Value node) noexcept nogil:
    return has_kind(node, BRANCH)

cdef inline uint32_t bitmap_of(Value branch) noexcept nogil:
    return <uint32_t>integer_of(slots(branch)[BITMAP])

cdef inline uint32_t bit_for(int64_t key, int shift) noexcept nogil:
    return 1U << (key >> shift & 31)

cdef inline int slot_for(Value branch, uint32_t bit) noexcept nogil:
    return CHILDREN + count_bits(bitmap_of(branch) & (bit - 1))


cdef inline Value trie_find(Value node, int64_t key) noexcept nogil:
    """Returns the leaf with that key, or NIL if there is none."""
    cdef int shift = 0
    cdef uint32_t bit
    while is_branch(node):
        bit = bit_for(key, shift)
        if not bitmap_of(node) & bit:
            return NIL
        node = slots(node)[slot_for(node, bit)]
        shift += BRANCH_BITS
    return node if node != NIL and slots(node)[KEY] == fixnum(key) else NIL

cdef Value with_child(Machine* vm, Value branch, uint32_t bit, Value child) noexcept nogil:
    """Returns the branch with one child added, replaced or, if `child` is NIL, removed."""
    cdef uint32_t bitmap = bitmap_of(branch)
    cdef int slot = slot_for(branch, bit), had = bitmap & bit != 0, has = child != NIL
    cdef int64_t after = size_of(slots(branch)) - slot - had
    cdef Value* cell
    if had and slots(branch)[slot] == child:
        return branch
    if had and has and not has_flag(branch, COMMITTED):
        store_own(vm, slots(branch), slot, child)
        return branch
    if not has and bitmap == bit:
        return NIL
    cell = new_object(vm, BRANCH, slot + has + after - 1)
    cell[BITMAP] = fixnum(bitmap | bit if has else bitmap & ~bit)
    memcpy(cell + CHILDREN, slots(branch) + CHILDREN, (slot - CHILDREN) * sizeof(Value))
    memcpy(cell + slot + has, slots(branch) + slot + had, after * sizeof(Value))
    if has:
        cell[slot] = child
    return object_at(cell)

cdef Value trie_update(Machine* vm, Value node, int64_t key, Value leaf, int shift) noexcept nogil:
    cdef uint32_t bit = bit_for(key, shift)
    cdef Value child = NIL
    vm.fuel -= 6
    if not is_branch(node):
        if node == NIL or slots(node)[KEY] == fixnum(key):
            return leaf
        if leaf == NIL:
            return node
        node = make2(vm, BRANCH, fixnum(bit_for(integer_of(slots(node)[KEY]), shift)), node)
    if bitmap_of(node) & bit:
        child = slots(node)[slot_for(node, bit)]
    elif leaf == NIL:
        return node
    return with_child(vm, node, bit, trie_update(vm, child, key, leaf, shift + BRANCH_BITS))

cdef inline Value trie_put(Machine* vm, Value trie, Value leaf) noexcept nogil:
    return trie_update(vm, trie, integer_of(slots(leaf)[KEY]), leaf, 0)

cdef inline Value trie_remove(Machine* vm, Value trie, int64_t key) noexcept nogil:
    return trie_update(vm, trie, key, NIL, 0)

cdef void push_leaves(Machine* vm, Value node) noexcept nogil:
    """Adds every leaf to `vm.work`."""
    cdef int64_t slot
    if is_branch(node):
        for slot in range(CHILDREN, size_of(slots(node))):
            push_leaves(vm, slots(node)[slot])
    elif node != NIL:
        push(vm, &vm.work, node)
