# The two numbers that stand for an object wherever it moves.
#
# Its *serial* is in its header. Commit gives every object one, so serials depend on how the heap came to be, and a
# snapshot does not keep them. They are for the core's own hash tables, and no program sees one.
#
# Its *identity* is what `hash-by-identity` and Prolog's order of variables are made of. An environment counts these
# up as a program first asks for them, and keeps them in a trie by serial, which forks, rolls back and is saved. The trie
# is weak: a major collection drops the entries of objects that nothing else holds.

cdef enum:
    IDENTITY_OWNER = 2
    IDENTITY_NUMBER = 3
    COUNTER_SERIAL = 0          # of the entry that has no owner, and holds the last identity given
    # A record type's number is made from its serial and is part of a base's digest, so this must never change.
    FIRST_SERIAL = 40_880

# The libraries count apart from programs, at the top of a serial's 39 bits, so that they can grow.
cdef int64_t SCHEME_LIBRARY_SERIALS = 0x7FFE000000LL, PROLOG_LIBRARY_SERIALS = 0x7FFF000000LL
cdef int64_t STATIC_SERIALS = 0x7FFE080000LL, PYTHON_LIBRARY_SERIALS = 0x7FFE100000LL
cdef int64_t INNER_BRANCH_SERIAL = SCHEME_LIBRARY_SERIALS - 1


cdef inline bint is_frozen(Value value) noexcept nogil:
    """Says whether the object is part of Python's library, which nothing may write to."""
    return has_flag(value, COMMITTED) and STATIC_SERIALS <= header_serial(cells(value)[0]) < PROLOG_LIBRARY_SERIALS

cdef int64_t serial_of(Machine* vm, Value value) noexcept nogil:
    """Returns the object's serial, giving it one if it has none yet."""
    cdef Value* cell = cells(value)
    if header_serial(cell[0]) == 0 and not cell[0] & COMMITTED:
        vm.roots.serial += 1
        cell[0] = with_serial(cell[0], vm.roots.serial)
    return header_serial(cell[0])

cdef inline int64_t identity_in(Value identities, int64_t serial) noexcept nogil:
    """Returns the identity that the trie has for the serial, or 0 if it has none."""
    cdef Value entry = trie_find(identities, serial)
    return 0 if entry == NIL else integer_of(slots(entry)[IDENTITY_NUMBER])

cdef void set_identity(Machine* vm, int64_t serial, Value owner, int64_t identity) noexcept nogil:
    vm.roots.identities = trie_put(vm, vm.roots.identities, make3(vm, IDENTITY, fixnum(serial), owner, fixnum(identity)))

cdef int64_t identity_of(Machine* vm, Value value) noexcept nogil:
    """Returns the object's identity, giving it the next one if it has none yet."""
    cdef int64_t serial = serial_of(vm, value), identity = identity_in(vm.roots.identities, serial)
    if not identity:
        identity = identity_in(vm.roots.identities, COUNTER_SERIAL) + 1
        # No restore comes before the first turn, so it can use serials, which the digests of stored bases were made with.
        if vm.roots.turn == 1 and serial < SCHEME_LIBRARY_SERIALS:
            identity = max(identity, serial)
        set_identity(vm, COUNTER_SERIAL, FALSE, identity)
        set_identity(vm, serial, value, identity)
    return identity
