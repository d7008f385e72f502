# The stores of Python's containers. Each is an entry of its own, so that a later change to one item is saved as that. It
# is loaded exactly as it was, spare room included, but what the loader can work out is not written:
#
#   SAVED_STORE         a vector, without the zeros at its end
#   SAVED_DICT_ENTRIES  the same, with #t for the hash of each key that is a text or a small integer
#   SAVED_LOOKUP        a dict's index or a set's hashes: only the cells of 32 bits that do not follow from its keys
#   SAVED_RESIZED       a store that has replaced one which the loader has: only the items in which it differs

cdef enum:
    SPARSEST_STORE = 16         # at least one item in so many is written
    ROOM_PER_BYTE = 2 * SPARSEST_STORE      # so that a few forged bytes cannot ask for any amount of memory
    MOST_GROWTH = 4             # of a store that is saved as a resized one
    ROOM_PER_WORD = 2 * MOST_GROWTH         # that the loader already has. Half is for the look-ups


cdef inline bint is_container(Value value) noexcept nogil:
    return is_object(value) and kind_of(value) in (LIST, BYTE_ARRAY, DICT, SET, FROZEN_SET)

cdef inline int store_slot(Value container) noexcept nogil:
    """Returns the slot of the store that holds the items. A dict or a set has its look-up, or FALSE, in the next."""
    return <int>DICT_ENTRIES if has_kind(container, DICT) else <int>SET_KEYS if is_any_set(container) else <int>ARRAY_STORE

cdef void predict_lookup(Machine* vm, Value container, Value lookup) noexcept nogil:
    """Fills a new bytevector with what a dict's or a set's look-up would be, as far as its keys tell."""
    cdef Value key, keys = load(vm, slots(container), store_slot(container))
    cdef int64_t at
    memset(items(lookup), 0, length_of(lookup))
    for at in range(dict_used(vm, container) if has_kind(container, DICT) else 0):
        charge(vm, 1)
        occupy_cell(vm, lookup, entry_part(vm, container, at, DICT_HASH), at)
    for at in range(0 if has_kind(container, DICT) else min(length_of(keys), length_of(lookup) >> 3)):
        key = item_at(vm, keys, at)
        items(lookup)[at] = fixnum_hash(key) if is_fixnum(key) else text_hash(vm, key) if is_text(key) else 0


cdef void note_stores(Archive* archive, Value container, Value* before) noexcept nogil:
    """Notes whose stores these are. `before` is the container's slots in the previous version, or NULL if it is new."""
    cdef Machine* vm = archive.vm
    cdef int slot = store_slot(container)
    cdef Value held = load(vm, slots(container), slot)
    map_put(vm, &archive.owners, held, container)
    if before != NULL and known_number(archive, before[slot]):
        map_put(vm, &archive.outgrown, held, before[slot])
    if slot != ARRAY_STORE and is_pointer(load(vm, slots(container), slot + 1)):
        map_put(vm, &archive.owners, load(vm, slots(container), slot + 1), container)

cdef inline Value previous_item(Archive* archive, Value vector, int64_t index) noexcept nogil:
    """Returns an item of a store as the previous version has it, or 0 if that is past its end."""
    cdef int64_t per_word = sizeof(Value) // item_width(kind_of(vector))
    cdef int64_t first = first_of_page(ITEMS + index // per_word)
    if index >= length_of(vector):
        return 0
    return unpack_item(kind_of(vector), previous_page(archive, vector, first), index - (first - ITEMS) * per_word)

cdef bint add_resized(Archive* archive, Value vector, const char* data) noexcept nogil:
    """Adds the fields of a SAVED_RESIZED, unless the store has too little in common with the earlier one."""
    cdef Machine* vm = archive.vm
    cdef Value earlier = map_get(&archive.outgrown, vector)
    cdef int64_t index, differing = 0, length = length_of(vector)
    cdef Kind kind = kind_of(vector)
    if not earlier or length > MOST_GROWTH * length_of(earlier):
        return False
    for index in range(length):
        differing += not is_same(archive, unpack_item(kind, <Value*>data, index), previous_item(archive, earlier, index))
    if 4 * differing >= min(length, length_of(earlier)):
        return False
    add_field(archive, fixnum(length))
    add_field(archive, earlier)
    for index in range(length):
        if not is_same(archive, unpack_item(kind, <Value*>data, index), previous_item(archive, earlier, index)):
            add_field(archive, fixnum(index))
            add_field(archive, unpack_item(kind, <Value*>data, index))
    return True

cdef void add_lookup(Archive* archive, Value container, const uint32_t* actual, int64_t length) noexcept nogil:
    cdef Value predicted = make_long(archive.vm, BYTEVECTOR, length)
    cdef int64_t index
    predict_lookup(archive.vm, container, predicted)
    add_field(archive, fixnum(length))
    add_field(archive, container)
    for index in range(length >> 2):
        if actual[index] != (<uint32_t*>items(predicted))[index]:
            add_field(archive, fixnum(index))
            add_field(archive, fixnum(actual[index]))

cdef inline bint has_simple_hash(Value key) noexcept nogil:
    return is_fixnum(key) or is_text(key)

cdef int add_items(Archive* archive, Value* values, int64_t length, bint are_entries) noexcept nogil:
    """Returns the tag."""
    cdef int64_t index, end = length, width = DICT_ENTRY_WORDS if are_entries else 1
    while end and values[end - 1] == 0 and SPARSEST_STORE * (end - 1) >= length:
        end -= 1
    add_field(archive, fixnum(length))
    for index in range(end + (width - end % width) % width):
        if (are_entries and index % width == DICT_HASH and has_simple_hash(values[index + DICT_KEY])
                and values[index] == simple_hash(archive.vm, values[index + DICT_KEY])):
            add_field(archive, TRUE)
        else:
            add_field(archive, values[index])
    return SAVED_DICT_ENTRIES if are_entries else SAVED_STORE

cdef void write_store(Archive* archive, Value vector) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value container = map_get(&archive.owners, vector)
    cdef int64_t first = vm.work.count, length = length_of(vector)
    cdef const char* data = raw_bytes(vm, vector, 0, length * item_width(kind_of(vector)))
    cdef bint are_entries = has_kind(container, DICT) and length > 0 and length % DICT_ENTRY_WORDS == 0
    charge(vm, length >> 2)
    if add_resized(archive, vector, data):
        write_fields(archive, SAVED_RESIZED, first)
    elif has_kind(vector, VECTOR):
        write_fields(archive, add_items(archive, <Value*>data, length, are_entries), first)
    elif has_kind(container, BYTE_ARRAY):
        write_bytes(archive, SAVED_BYTEVECTOR, data, length)
    else:
        add_lookup(archive, container, <const uint32_t*>data, length)
        write_fields(archive, SAVED_LOOKUP, first)


cdef Value empty_store_for(Archive* archive, int tag, Value* fields) noexcept nogil:
    """Returns a store of zeros, or a resized copy of an earlier one, from an entry's fields as they are stored."""
    cdef Machine* vm = archive.vm
    cdef int64_t kept, length = integer_of(field_value(archive, fields[0], c'n'))
    cdef Value made, earlier = FALSE
    cdef Kind kind = layouts[tag].kind
    if tag == SAVED_RESIZED:
        earlier = field_value(archive, fields[1], c'v') if fields[1] & 3 == BASE_FIELD else FALSE
        insist(archive, has_kind(earlier, VECTOR) or has_kind(earlier, BYTEVECTOR), "a store is a copy of none")
        kind = kind_of(earlier)
    insist(archive, 0 <= length < 1LL << 40 and length * item_width(kind) >> 3 <= archive.room, "a store is too large")
    if length == 0 and kind == VECTOR:
        return empty_store
    made, archive.room = make_long(vm, kind, length), archive.room - (length * item_width(kind) >> 3)
    memset(items(made), 0, length * item_width(kind))
    if earlier != FALSE:
        kept = min(length, length_of(earlier)) * item_width(kind)
        memcpy(items(made), raw_bytes(vm, earlier, 0, kept), kept)
    return made

cdef void fill_store(Archive* archive, int tag, Value made, Value* fields, int64_t count) noexcept nogil:
    cdef Value* values = items(made)
    cdef int64_t index
    if tag == SAVED_RESIZED:
        for index in range(2, count, 2):
            apply_change(archive, made, integer_of(fields[index]), fields[index + 1])
    elif tag != SAVED_LOOKUP:
        insist(archive, count - 1 <= length_of(made), "a store has more items than room")
        copy_words(values, fields + 1, count - 1)
        while tag == SAVED_DICT_ENTRIES and values < items(made) + count - 1:
            if values[DICT_HASH] == TRUE and has_simple_hash(values[DICT_KEY]):
                values[DICT_HASH] = simple_hash(archive.vm, values[DICT_KEY])
            values += DICT_ENTRY_WORDS

cdef void fill_lookup(Archive* archive, Value made, Value* fields, int64_t count) noexcept nogil:
    """It runs once every change has been made, since the container's keys may be among them."""
    cdef Value container = fields[1]
    cdef int64_t index
    insist(archive, (has_kind(container, DICT) or is_any_set(container))
           and load(archive.vm, slots(container), store_slot(container) + 1) == made, "a look-up belongs to no container")
    check_python_object(archive, container)
    predict_lookup(archive.vm, container, made)
    for index in range(2, count, 2):
        insist(archive, 0 <= integer_of(fields[index]) < length_of(made) >> 2, "a change is out of range")
        (<uint32_t*>items(made))[integer_of(fields[index])] = <uint32_t>integer_of(fields[index + 1])
