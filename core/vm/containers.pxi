# The machine's quick ways with tuples, lists, dicts and text. Each gives up wherever more is needed, errors included.

cdef inline int64_t position_in(Value index, int64_t size) noexcept nogil:
    """Returns the item that a fixnum chooses, counting from the end if it is negative, or -1 if there is none."""
    cdef int64_t position = integer_of(index) + (size if index < 0 else 0)
    return position if <uint64_t>position < <uint64_t>size else -1

cdef Value other_item(Machine* vm, Value container, Value key) noexcept nogil:
    cdef int64_t position
    if has_kind(container, DICT) and (is_fixnum(key) or is_text(key)):
        position = find_simple(vm, container, key)
        return ABSENT if position < 0 else entry_part(vm, container, position, DICT_VALUE)
    if is_text(container) and is_fixnum(key) and not is_wide(container):
        position = position_in(key, text_bytes(container))
        return ABSENT if position < 0 else latin_texts[narrow_data(container)[position]]
    if is_rope(container) and is_fixnum(key):
        position = position_in(key, str_size(container))
        return ABSENT if position < 0 else rope_item(vm, container, position)
    return ABSENT

cdef inline Value quick_item(Machine* vm, Value container, Value key) noexcept nogil:
    """Returns the item, or ABSENT."""
    cdef int64_t position
    if likely(is_fixnum(key)):
        if has_kind(container, TUPLE):
            position = position_in(key, length_of(container))
            return items(container)[position] if likely(position >= 0) else ABSENT
        if has_kind(container, LIST):
            position = position_in(key, array_size(vm, container))
            return list_item(vm, container, position) if likely(position >= 0) else ABSENT
    return other_item(vm, container, key)

cdef bint set_simple_key(Machine* vm, Value table, Value key, Value value) noexcept nogil:
    cdef int64_t entry = find_simple(vm, table, key)
    if entry >= 0:
        set_entry_part(vm, table, entry, DICT_VALUE, value)
    elif entry == NO_ENTRY:
        add_entry(vm, table, simple_hash(vm, key), key, value)
    return entry != UNDECIDED

cdef inline bint set_item_quickly(Machine* vm, Value container, Value key, Value value) noexcept nogil:
    cdef int64_t position
    if has_kind(container, LIST) and likely(is_fixnum(key)):
        position = position_in(key, array_size(vm, container))
        if likely(position >= 0):
            set_list_item(vm, container, position, value)
        return position >= 0
    return has_kind(container, DICT) and (is_fixnum(key) or is_text(key)) and set_simple_key(vm, container, key, value)

cdef inline int plain_truth(Machine* vm, Value value) noexcept nogil:
    """Returns 1, 0, or UNDECIDED if the value's class must be asked."""
    if not is_object(value):
        return value != FALSE and value != NONE and value != 0
    cdef Kind kind = kind_of(value)
    if kind in (LIST, TUPLE, DICT, SET, FROZEN_SET, BYTE_ARRAY):    # the first slot of each is its count
        return load(vm, slots(value), LENGTH) != 0
    if kind == TEXT or kind == BYTES:
        return text_bytes(value) != 0
    return float_of(value) != 0 if kind == FLOAT else 1 if kind == ROPE else UNDECIDED
