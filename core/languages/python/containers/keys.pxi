# Hashing, and finding a key in a dict.
#
# Numbers, tuples and frozen sets have CPython's hashes, so sets of them have its order. Snapshots hold hashes, so none
# of these rules may change.
#
# When a key's `__hash__` or `__eq__` is guest code, a native calls `retry_with_key`. The library then searches the table,
# and calls the native again with a *located key*, which holds the outcome. So each operation is written once, here in C.

cdef enum:
    MAX_NESTING = 100           # of containers that are hashed or compared on the C stack
    # Of a located key, which is a NOTE.
    LOCATED_HASH = 1
    LOCATED_KEY = 2
    LOCATED_MATCH = 3           # the table's own key that is equal to it, or ABSENT

cdef Value object_hash


cdef inline Value inherited_value(Machine* vm, Value value, const char* name) noexcept nogil:
    """Returns the built-in value in an instance whose class inherits that member from its type, or else the value."""
    if likely(not has_kind(value, INSTANCE)):
        return flattened(vm, value)
    vm.fuel -= 1
    cdef Value owner = instance_class(vm, value), base = slots(owner)[CLASS_PAYLOAD]
    if base == fixnum(OBJECT_CLASS) or class_member(vm, owner, name) != class_member(vm, known[integer_of(base)], name):
        return value
    return payload_of(vm, value)

cdef inline Value expect_kind(Machine* vm, Value value, Kind kind) noexcept nogil:
    if unlikely(not has_kind(value, kind)):
        if kind == TEXT and is_rope(value):
            return flat_copy(vm, value)
        raise_as(vm, TYPE_ERROR, "an argument cannot be a '%T'", value)
    return value

cdef void limit_arguments(Machine* vm, const char* name, int64_t count, int64_t least, int64_t most) noexcept nogil:
    """Raises a TypeError unless the count is in that range. The name must be a string literal."""
    cdef int64_t bound = least if count < least else most
    if not least <= count <= most:
        raise_as(vm, TYPE_ERROR, "%t expected %t%d argument, got %d" if bound == 1 else "%t expected %t%d arguments, got %d",
                 literal(vm, name), literal(vm, "at least " if count < least else "at most "), bound, count)


cdef int64_t identity_hash(Machine* vm, Value value) noexcept nogil:
    """Returns what `object.__hash__` does. The library's objects are the same in all environments, and have no identity."""
    cdef bint is_shared = not is_pointer(value) or is_frozen(value) or is_loading(vm)
    if has_kind(value, CLASS) and (is_shared or load(vm, slots(value), CLASS_HASH) >= 0):
        return integer_of(load(vm, slots(value), CLASS_HASH))
    if is_shared and is_function(value):
        return text_hash(vm, signature_of(value)[SIGNATURE_QUALIFIED_NAME])
    if is_native(value):
        return text_hash(vm, native_of(value).name)
    if value == NONE:
        return 0xFCA86420LL
    if is_shared:
        return integer_of(slots(class_of(vm, value))[CLASS_HASH])
    vm.fuel -= 4
    return identity_of(vm, value)

cdef inline uint64_t mix_item_hash(uint64_t mixed, int64_t bits) noexcept nogil:
    """Does a round of xxHash."""
    mixed += <uint64_t>bits * 14029467366897019727ULL
    return (mixed << 31 | mixed >> 33) * 11400714785074694791ULL

cdef bint hash_of_tuple(Machine* vm, Value values, bint are_hashes, int64_t* bits, int depth) noexcept nogil:
    cdef uint64_t mixed = 2870177450012600261ULL
    cdef int64_t index, count = length_of(values)
    charge(vm, count)
    for index in range(count):
        if are_hashes:
            bits[0] = bits_of_hash(items(values)[index])
        elif not hash_within(vm, items(values)[index], bits, depth + 1):
            return False
        mixed = mix_item_hash(mixed, bits[0])
    bits[0] = <int64_t>(mixed + (count ^ 2870177450012600261ULL ^ 3527539))
    if bits[0] == -1:
        bits[0] = 1546275796
    return True

cdef bint hash_of_other(Machine* vm, Value value, int64_t* bits, int depth) noexcept nogil:
    if is_rope(value):
        bits[0] = rope_hash(vm, value)
        return True
    value = inherited_value(vm, value, "__hash__")
    if has_kind(value, TUPLE):
        return depth < MAX_NESTING and hash_of_tuple(vm, value, False, bits, depth)
    if is_text(value) or has_kind(value, BYTES):
        bits[0] = text_hash(vm, value)
    elif is_plain_number(value):
        bits[0] = number_hash(vm, value)
    elif has_kind(value, FROZEN_SET):
        bits[0] = hash_of_set(vm, value)
    elif value == NONE or special(vm, value, "__hash__") == object_hash:
        bits[0] = identity_hash(vm, value)
    else:
        return False
    return True

cdef inline bint hash_within(Machine* vm, Value value, int64_t* bits, int depth) noexcept nogil:
    if is_fixnum(value):
        bits[0] = fixnum_hash(value)
    elif is_text(value):
        bits[0] = text_hash(vm, value)
    else:
        return hash_of_other(vm, value, bits, depth)
    return True

cdef inline bint quick_hash(Machine* vm, Value value, int64_t* bits) noexcept nogil:
    """Finds the value's hash. Returns false if that takes guest code, or if it has none."""
    return hash_within(vm, value, bits, 0)

cdef inline Value hash_as_integer(Machine* vm, int64_t bits) noexcept nogil:
    if unlikely(<uint64_t>bits == 1ULL << 63):      # the one number that takes nine bytes
        return integer_operation(vm, MULTIPLY, fixnum(bits >> 3), fixnum(8))
    return make_integer(vm, bits)

cdef inline int64_t bits_of_hash(Value number) noexcept nogil:
    """Undoes `hash_as_integer`."""
    return items(number)[0] if has_kind(number, BIGNUM) and length_of(number) else integer_of(number) * is_fixnum(number)


cdef inline bint is_located(Value key) noexcept nogil:
    return is_object(key) and has_shape(key, NOTE, LOCATED_MATCH + 1)

cdef inline Value given_key(Value key) noexcept nogil:
    """Returns the key that the program gave, whether or not it has been located since."""
    return slots(key)[LOCATED_KEY] if unlikely(is_located(key)) else key

cdef inline bint hash_of_key(Machine* vm, Value key, int64_t* bits) noexcept nogil:
    if unlikely(is_located(key)):
        bits[0] = bits_of_hash(slots(key)[LOCATED_HASH])
        return True
    return quick_hash(vm, key, bits)

cdef inline int matches_key(Machine* vm, Value held, Value key, int depth) noexcept nogil:
    """Compares a table's key with one that has the same hash. Returns 1, 0 or UNDECIDED."""
    if unlikely(is_located(key)):
        return held == slots(key)[LOCATED_MATCH]
    return equal_within(vm, held, key, depth)

cdef int64_t find_hashed(Machine* vm, Value table, Value key, Value bits, int depth) noexcept nogil:
    """Like `find_key`, given what an entry keeps of the key's hash."""
    cdef Probe probe = start_probe(vm, table, bits)
    cdef int64_t entry = next_candidate(vm, &probe)
    cdef Value held
    cdef int outcome
    while entry >= 0:
        held = item_at(vm, probe.entries, DICT_ENTRY_WORDS * entry + DICT_KEY)
        outcome = held != ABSENT and matches_key(vm, held, key, depth)
        if outcome:
            return entry if outcome > 0 else UNDECIDED
        entry = next_candidate(vm, &probe)
    return entry

cdef inline int64_t find_key(Machine* vm, Value table, Value key) noexcept nogil:
    """Returns the number of the key's entry in a dict, NO_ENTRY, or UNDECIDED if guest code must search."""
    cdef int64_t bits
    return find_hashed(vm, table, key, dict_hash(bits), 0) if hash_of_key(vm, key, &bits) else UNDECIDED

cdef inline bint put_hashed(Machine* vm, Value table, Value key, Value bits, Value value) noexcept nogil:
    cdef int64_t entry = find_hashed(vm, table, key, bits, 0)
    if entry >= 0:
        set_entry_part(vm, table, entry, DICT_VALUE, value)
    elif entry == NO_ENTRY:
        add_entry(vm, table, bits, given_key(key), value)
    return entry != UNDECIDED

cdef bint put_key(Machine* vm, Value table, Value key, Value value) noexcept nogil:
    """Assigns to a key of a dict. Returns false, with nothing changed, if guest code must search."""
    cdef int64_t bits
    return hash_of_key(vm, key, &bits) and put_hashed(vm, table, key, dict_hash(bits), value)

cdef Value retry_with_key(Machine* vm, Value table, Value* args, int64_t count) noexcept nogil:
    """Calls a native of two or three arguments again, with its second located in the dict or the set."""
    cdef Value call[5]
    call[0], call[1], call[2], call[3], call[4] = vm.callee, table, args[0], args[1], given(args, count, 2)
    return hand_over(vm, "_retry_with_key", call, 5)


cdef Value keys_with_hash(Machine* vm, Value table, int64_t bits) noexcept nogil:
    if is_any_set(table):
        return members_with_hash(vm, table, bits)
    cdef Value held, found = new_list(vm, 0)
    cdef Probe probe = start_probe(vm, expect_kind(vm, table, DICT), dict_hash(bits))
    cdef int64_t entry = next_candidate(vm, &probe)
    while entry >= 0:
        held, entry = entry_part(vm, table, entry, DICT_KEY), next_candidate(vm, &probe)
        if held != ABSENT:
            append_item(vm, found, held)
    return found

cdef Value py_keys_with_hash(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return keys_with_hash(vm, args[0], bits_of_hash(args[1]))

cdef Value py_located_key(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Returns ABSENT if the comparisons changed which keys of the table have the hash."""
    cdef int64_t count = array_size(vm, expect_kind(vm, args[2], LIST))
    cdef Value now = keys_with_hash(vm, args[0], bits_of_hash(args[1])) if count else args[2]
    if count and (array_size(vm, now) != count
                  or memcmp(fresh_items(now), sequence_items(vm, args[2], 0, count), count * sizeof(Value))):
        return ABSENT
    return make3(vm, NOTE, args[1], args[3], args[4])

cdef Value py_hash(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef int64_t bits
    if quick_hash(vm, args[0], &bits):
        return hash_as_integer(vm, bits)
    cdef Value method = special(vm, args[0], "__hash__")
    if method == NONE or method == ABSENT:
        raise_as(vm, TYPE_ERROR, "unhashable type: '%T'", args[0])
    return hand_over_two(vm, "_hash_by_call" if is_ordinary_function(method) else "_hash_by_member", method, args[0])

cdef Value py_object_hash(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return hash_as_integer(vm, identity_hash(vm, args[0]))

cdef Value py_tuple_hash(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value values = receiver_of(vm, args)
    cdef int64_t bits
    return hash_as_integer(vm, bits) if quick_hash(vm, values, &bits) else hand_over(vm, "_hash_items", &values, 1)

cdef Value py_combine_hashes(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef int64_t bits = 0
    hash_of_tuple(vm, expect_kind(vm, args[0], TUPLE), True, &bits, 0)
    return hash_as_integer(vm, bits)

cdef void mark_unhashable(Machine* vm, Known owner) noexcept nogil:
    put_named(vm, slots(known[<int>owner])[CLASS_DICT], literal(vm, "__hash__"), NONE)
    forget_attributes(vm)

cdef void install_keys(Machine* vm) noexcept nogil:
    global object_hash
    object_hash = native_method(vm, OBJECT_CLASS, "__hash__()", py_object_hash, 0)
    native_method(vm, TUPLE_CLASS, "__hash__()", py_tuple_hash, 0)
    native_function(vm, "hash(value, /)", py_hash, 0)
    native_function(vm, "_combine_hashes(hashes)", py_combine_hashes, 0)
    native_function(vm, "_keys_with_hash(table, hash)", py_keys_with_hash, 0)
    native_function(vm, "_located_key(table, hash, compared, key, match)", py_located_key, 0)
