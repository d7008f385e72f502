# Which objects need not be written, because the base or an earlier delta has an entry for them.
#
# The base's objects never move, and are known by address. A conversation's own move whenever sealing merges their
# segment, so a chain of deltas knows them by serial. That is sound only between a version and its descendants: two forks
# give the same serials to different objects.

cdef enum:
    BLOCK_SERIALS = 16          # consecutive serials share a block, since a turn's objects have such serials


cdef inline uint32_t* block_for(ChainIndex* numbering, int64_t serial) noexcept nogil:
    """Returns the numbers of the block that holds the serial, or NULL if there is none yet."""
    cdef int64_t end = map_get(&numbering.places, fixnum(serial // BLOCK_SERIALS + 1))
    return <uint32_t*>(numbering.blocks.data + end) - BLOCK_SERIALS if end else NULL

cdef inline Value numbering_key(Value value) noexcept nogil:
    """Returns what a chain knows the value by: its serial, the symbol or Python object itself, or 0 for nothing."""
    if value == 0 or is_never_numbered(value):
        return 0
    return fixnum(header_serial(cells(value)[0])) if is_pointer(value) else 0 if is_immediate(value) else value

cdef int64_t number_in_chain(ChainIndex* numbering, Value value) noexcept nogil:
    """Returns 1 plus the number of the value's entry among those of the chain, or 0 if there is none."""
    if not is_pointer(value):
        return map_get(&numbering.places, value)
    cdef int64_t serial = header_serial(cells(value)[0])
    cdef uint32_t* block = block_for(numbering, serial)
    return 0 if block == NULL else block[serial % BLOCK_SERIALS]

cdef void set_number(Machine* vm, ChainIndex* numbering, Value key, int64_t number) noexcept nogil:
    """Gives the key that number, from 1, or with 0 takes its number away."""
    cdef int64_t serial = integer_of(key)
    if not is_fixnum(key):
        map_put(vm, &numbering.places, key, number)
        return
    if block_for(numbering, serial) == NULL:
        for _ in range(BLOCK_SERIALS * sizeof(uint32_t) // sizeof(Value)):
            push(vm, &numbering.blocks, 0)
        map_put(vm, &numbering.places, fixnum(serial // BLOCK_SERIALS + 1), numbering.blocks.count)
    block_for(numbering, serial)[serial % BLOCK_SERIALS] = number


cdef int64_t number_in_base(Base* base, Value value) noexcept nogil:
    """Returns 1 plus the number of the base's entry for the value, or 0 if there is none."""
    cdef int64_t number = map_get(&base.numbers, value)
    if number or not is_instance(value, &host_info):
        return number
    # Sealing may have copied a host function of the base's. Saved by name, the copy would need a grant of its own.
    number = map_get(&base.numbers, fixnum(header_serial(slots(value)[0])))
    return number if number and is_same_grant(base.objects[number - 1], value) else 0

cdef inline bint is_same_grant(Value first, Value second) noexcept nogil:
    return name_of(first) == name_of(second) and data_of(first)[HOST_FUNCTION] == data_of(second)[HOST_FUNCTION]

cdef inline int64_t known_number(Archive* archive, Value value) noexcept nogil:
    """Returns 1 plus the number of the value's entry in the base or, counting on, in the chain; or 0 if it has none."""
    cdef int64_t number = number_in_base(archive.base, value)
    if number or archive.chain == NULL:
        return number or map_get(&archive.replaced, value)
    number = number_in_chain(archive.chain, value)
    return archive.base.count + number if number else 0

cdef inline bint is_same(Archive* archive, Value ours, Value theirs) noexcept nogil:
    """Says whether a value of the version that is being saved is one of the previous version's, wherever it has moved."""
    if ours == theirs or archive.chain == NULL or not is_pointer(ours & theirs):
        return ours == theirs
    cdef int64_t serial = header_serial(cells(ours)[0])
    return serial == header_serial(cells(theirs)[0]) and serial != INNER_BRANCH_SERIAL

cdef bint is_within(Buffer* spans, Value value) noexcept nogil:
    """Says whether the object lies in one of the spans, each of which is a start and an end."""
    cdef int64_t index
    for index in range(0, spans.count, 2):
        if spans.data[index] <= value < spans.data[index + 1]:
            return True
    return False

cdef bint is_inherited(Archive* archive, Value value) noexcept nogil:
    """Says whether the loader will already have an object that stands for this one."""
    if number_in_base(archive.base, value):
        return not is_within(&archive.only_theirs, value)
    return known_number(archive, value) != 0
