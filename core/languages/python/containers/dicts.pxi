# The methods of a dict and its views. Its layout is in runtime/dicts.pxi.

cdef void copy_entries(Machine* vm, Value table, Value source) noexcept nogil:
    """Gives a dict the entries of another, in place of its own."""
    cdef int slot
    for slot in range(DICT_COUNT, DICT_INDEX + 1):
        store(vm, slots(table), slot, load(vm, slots(source), slot))
    cdef Value index = load(vm, slots(source), DICT_INDEX)
    if index == FALSE or 3 * DICT_ENTRY_WORDS * dict_count(vm, source) < length_of(dict_entries(vm, source)):
        resize_dict(vm, table, 0)
    else:
        store(vm, slots(table), DICT_ENTRIES, copy_of_store(vm, dict_entries(vm, source)))
        store(vm, slots(table), DICT_INDEX, copy_of_store(vm, index))

cdef bint merge_entries(Machine* vm, Value table, Value source) noexcept nogil:
    cdef int64_t entry
    if dict_used(vm, table) == 0 and table != source:
        copy_entries(vm, table, source)
        return True
    for entry in range(0 if table == source else dict_used(vm, source)):
        charge(vm, 4)
        if entry_part(vm, source, entry, DICT_KEY) != ABSENT and not put_hashed(
                vm, table, entry_part(vm, source, entry, DICT_KEY), entry_part(vm, source, entry, DICT_HASH),
                entry_part(vm, source, entry, DICT_VALUE)):
            return False
    return True

cdef bint merge_pairs(Machine* vm, Value table, Value pairs) noexcept nogil:
    cdef int64_t index
    cdef Value pair
    for index in range(sequence_size(vm, pairs)):
        charge(vm, 4)
        pair = sequence_item(vm, pairs, index)
        if (not is_sequence(pair) or sequence_size(vm, pair) != 2
                or not put_key(vm, table, sequence_item(vm, pair, 0), sequence_item(vm, pair, 1))):
            return False
    return True

cdef Value update_giving(Machine* vm, Value table, Value source, Value result) noexcept nogil:
    """Does what `update` does. If guest code is needed part of the way, the library starts again, to the same effect."""
    cdef Value call[3]
    cdef Value plain = inherited_value(vm, source, "__iter__")
    if has_kind(plain, DICT):
        if merge_entries(vm, table, plain):
            return result
    elif not has_kind(source, INSTANCE) or class_is(instance_class(vm, source), IS_BUILT_IN):
        plain = take_keys(vm, source, table)
        if plain != ABSENT and merge_pairs(vm, table, plain):
            return result
    else:
        plain = ABSENT
    call[0], call[1], call[2] = table, source if plain == ABSENT else plain, result
    return hand_over(vm, "_update_from", call, 3)

cdef inline bint fill_small_dict(Machine* vm, Value table, Value* pairs, int64_t count) noexcept nogil:
    """Gives a new dict its entries at once, if each of the few keys has a hash of its own."""
    cdef Value entries = new_store(vm, DICT_ENTRY_WORDS * count)
    cdef Value* entry = items(entries)
    cdef int64_t index, other, bits
    for index in range(count):
        if not quick_hash(vm, pairs[2 * index], &bits):
            return False
        entry[DICT_HASH], entry[DICT_KEY], entry[DICT_VALUE] = dict_hash(bits), pairs[2 * index], pairs[2 * index + 1]
        for other in range(index):
            if items(entries)[DICT_ENTRY_WORDS * other + DICT_HASH] == entry[DICT_HASH]:
                return False
        entry += DICT_ENTRY_WORDS
    slots(table)[DICT_COUNT], slots(table)[DICT_USED], slots(table)[DICT_ENTRIES] = fixnum(count), fixnum(count), entries
    return True


cdef Value py_dict_of(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value table = new_dict(vm, 0)
    cdef int64_t index
    if count >> 1 <= SMALL_DICT and fill_small_dict(vm, table, args, count >> 1):
        return table
    resize_dict(vm, table, count >> 1)
    for index in range(count >> 1):
        charge(vm, 4)
        if not put_key(vm, table, args[2 * index], args[2 * index + 1]):
            return hand_over(vm, "_dict_of_any", args, count)
    return table

cdef Value py_dict(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value table = new_dict(vm, 0)
    limit_arguments(vm, "dict", count, 0, 1)
    return update_giving(vm, table, args[0], table) if count else table

cdef Value py_dict_update(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Its variant says whether it gives the dict."""
    cdef Value table = receiver_of(vm, args)
    limit_arguments(vm, "update", count - 1, 0, 1)
    return update_giving(vm, table, args[1], args[0] if variant(vm) else NONE) if count > 1 else NONE

cdef Value py_merge_display(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if not has_kind(payload_of(vm, args[1]), DICT):
        return hand_over(vm, "_merge_mapping", args, 2)
    return update_giving(vm, expect_kind(vm, args[0], DICT), args[1], args[0])

cdef Value py_count_key(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Adds 1 to the count of a key, in one search. Gives False, with nothing changed, if that needs guest code."""
    cdef Value table = expect_kind(vm, payload_of(vm, args[0]), DICT), tally
    cdef int64_t bits
    if not hash_of_key(vm, args[1], &bits):
        return FALSE
    cdef int64_t entry = find_hashed(vm, table, args[1], dict_hash(bits), 0)
    if entry == NO_ENTRY:
        add_entry(vm, table, dict_hash(bits), given_key(args[1]), ONE)
        return TRUE
    tally = ABSENT if entry == UNDECIDED else entry_part(vm, table, entry, DICT_VALUE)
    if is_fixnum(tally):
        set_entry_part(vm, table, entry, DICT_VALUE, make_integer(vm, integer_of(tally) + 1))
    return boolean(is_fixnum(tally))

cdef Value py_dict_copy(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value table = new_dict(vm, 0)
    copy_entries(vm, table, receiver_of(vm, args))
    return table

cdef Value py_dict_union(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Its variant says whether it is the reflected one."""
    cdef Value own = receiver_of(vm, args), other = payload_of(vm, args[1])
    if not has_kind(other, DICT):
        return NOT_IMPLEMENTED
    cdef Value table = new_dict(vm, 0)
    copy_entries(vm, table, other if variant(vm) else own)
    return update_giving(vm, table, args[0] if variant(vm) else args[1], table)

cdef Value py_dict_getitem(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value call[2]
    cdef Value table = receiver_of(vm, args)
    cdef int64_t entry = find_key(vm, table, args[1])
    if entry >= 0:
        return entry_part(vm, table, entry, DICT_VALUE)
    if entry == UNDECIDED:
        return retry_with_key(vm, table, args, count)
    cdef Value method = ABSENT if table == args[0] else special(vm, args[0], "__missing__")
    call[0], call[1] = args[0], given_key(args[1])
    return raise_with(vm, KEY_ERROR, call[1]) if method == ABSENT else hand_to_method(vm, method, call, 2)

cdef Value py_dict_setitem(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value table = receiver_of(vm, args)
    return NONE if put_key(vm, table, args[1], args[2]) else retry_with_key(vm, table, args, count)

cdef Value py_dict_contains(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value table = receiver_of(vm, args)
    cdef int64_t entry = find_key(vm, table, args[1])
    return retry_with_key(vm, table, args, count) if entry == UNDECIDED else boolean(entry >= 0)

cdef Value py_dict_get(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value table = receiver_of(vm, args)
    cdef int64_t entry = find_key(vm, table, args[1])
    if entry >= 0:
        return entry_part(vm, table, entry, DICT_VALUE)
    return retry_with_key(vm, table, args, count) if entry == UNDECIDED else args[2] if count > 2 else NONE

cdef Value py_dict_setdefault(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value table = receiver_of(vm, args), value = args[2] if count > 2 else NONE
    cdef int64_t bits = 0, entry = UNDECIDED
    if hash_of_key(vm, args[1], &bits):
        entry = find_hashed(vm, table, args[1], dict_hash(bits), 0)
    if entry == NO_ENTRY:
        add_entry(vm, table, dict_hash(bits), given_key(args[1]), value)
        return value
    return retry_with_key(vm, table, args, count) if entry == UNDECIDED else entry_part(vm, table, entry, DICT_VALUE)

cdef Value py_dict_pop(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Its variant says whether it gives the value."""
    cdef Value table = receiver_of(vm, args)
    cdef int64_t entry = NO_ENTRY if variant(vm) and not dict_used(vm, table) else find_key(vm, table, args[1])
    if entry == UNDECIDED:
        return retry_with_key(vm, table, args, count)
    if entry == NO_ENTRY:
        return args[2] if count > 2 else raise_with(vm, KEY_ERROR, given_key(args[1]))
    cdef Value value = entry_part(vm, table, entry, DICT_VALUE)
    remove_entry(vm, table, entry)
    return value if variant(vm) else NONE

cdef Value py_dict_popitem(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value table = receiver_of(vm, args)
    cdef int64_t entry = dict_used(vm, table) - 1
    if entry < 0 or entry_part(vm, table, entry, DICT_KEY) == ABSENT:
        raise_as(vm, KEY_ERROR, "popitem(): dictionary is empty")
    cdef Value pair = entry_as(vm, dict_entries(vm, table), entry, ITEM_ITERATOR_CLASS)
    remove_entry(vm, table, entry)
    return pair

cdef Value py_dict_clear(Machine* vm, Value* args, int64_t _) noexcept nogil:
    copy_entries(vm, receiver_of(vm, args), new_dict(vm, 0))
    return NONE

cdef Value py_dict_compare(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value left = receiver_of(vm, args), right = payload_of(vm, args[1])
    if not has_kind(right, DICT):
        return NOT_IMPLEMENTED
    cdef int outcome = dicts_equal(vm, left, right, 0)
    if outcome == UNDECIDED:
        return hand_over_comparison(vm, "_compare_dicts", left, right, variant(vm))
    return boolean(outcome == (variant(vm) == SAME))

cdef Value py_dict_reversed(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return iterate_dict(vm, receiver_of(vm, args), KEY_ITERATOR_CLASS, True)

cdef Value py_dict_view(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value table = receiver_of(vm, args), view = new_instance(vm, known[variant(vm)])
    slots(view)[VIEW_DICT] = table
    return view

cdef Value py_view_iterate(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Its variant says whether it goes backward."""
    cdef Known part = KEY_ITERATOR_CLASS
    cdef Value table = expect_kind(vm, viewed_dict(vm, receiver_of(vm, args), &part), DICT)
    return iterate_dict(vm, table, part, variant(vm))

cdef Value py_view_size(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Known part
    return fixnum(dict_count(vm, expect_kind(vm, viewed_dict(vm, receiver_of(vm, args), &part), DICT)))

cdef void install_dicts(Machine* vm) noexcept nogil:
    cdef int view
    mark_unhashable(vm, DICT_CLASS)
    define_equality(vm, DICT_CLASS, py_dict_compare)
    native_method(vm, DICT_CLASS, "@staticmethod _construct(*args, **_dict_with_keywords)", py_dict, 0)
    native_method(vm, DICT_CLASS, "__len__()", py_size, 0)
    native_method(vm, DICT_CLASS, "__repr__()", py_container_repr, 0)
    native_method(vm, DICT_CLASS, "__getitem__(key, /)", py_dict_getitem, 0)
    native_method(vm, DICT_CLASS, "__setitem__(key, value, /)", py_dict_setitem, 0)
    native_method(vm, DICT_CLASS, "__delitem__(key, /)", py_dict_pop, False)
    native_method(vm, DICT_CLASS, "__contains__(key, /)", py_dict_contains, 0)
    native_method(vm, DICT_CLASS, "__reversed__()", py_dict_reversed, 0)
    native_method(vm, DICT_CLASS, "__or__(other, /)", py_dict_union, False)
    native_method(vm, DICT_CLASS, "__ror__(other, /)", py_dict_union, True)
    native_method(vm, DICT_CLASS, "__ior__(other, /)", py_dict_update, True)
    native_method(vm, DICT_CLASS, "update(*args, **_update_with_keywords)", py_dict_update, False)
    native_method(vm, DICT_CLASS, "get(key, default=, /)", py_dict_get, 0)
    native_method(vm, DICT_CLASS, "setdefault(key, default=, /)", py_dict_setdefault, 0)
    native_method(vm, DICT_CLASS, "pop(key, default=, /)", py_dict_pop, True)
    native_method(vm, DICT_CLASS, "popitem()", py_dict_popitem, 0)
    native_method(vm, DICT_CLASS, "clear()", py_dict_clear, 0)
    native_method(vm, DICT_CLASS, "copy()", py_dict_copy, 0)
    native_method(vm, DICT_CLASS, "keys()", py_dict_view, KEYS_VIEW_CLASS)
    native_method(vm, DICT_CLASS, "values()", py_dict_view, VALUES_VIEW_CLASS)
    native_method(vm, DICT_CLASS, "items()", py_dict_view, ITEMS_VIEW_CLASS)
    for view in range(<int>KEYS_VIEW_CLASS, <int>ITEMS_VIEW_CLASS + 1):
        native_method(vm, <Known>view, "__iter__()", py_view_iterate, False)
        native_method(vm, <Known>view, "__reversed__()", py_view_iterate, True)
        native_method(vm, <Known>view, "__len__()", py_view_size, 0)
    native_function(vm, "_dict_of(*pairs)", py_dict_of, 0)
    native_function(vm, "_count_key(table, key, /)", py_count_key, 0)
    native_function(vm, "_merge_dict(table, mapping, /)", py_merge_display, 0)
