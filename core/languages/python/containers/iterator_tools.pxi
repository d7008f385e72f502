# The iterators of `itertools` that are quick. Their slots, which a snapshot may have filled with anything, are:
#
#   class           source, None at the end     extra                               position
#   chain           a tuple of containers       an iterator over the present one    the index of the next
#   islice          a quick iterator            the items to skip << 16 | the step  the items left to read
#   product         a tuple of tuples           a list of the next row's indices
#   combinations    a tuple                     the same
#   permutations    a list, next row first      a list of each place's partner      the length of a row
#
# An `islice` that skips nothing may have a generator as its source instead, and is then not quick.

cdef enum:
    MOST_SKIPPED = 256          # by one step of a quick `islice`, since what it skips is not collected meanwhile


cdef bint open_next_link(Machine* vm, Value chain) noexcept nogil:
    """Moves a chain on to its next container, or else ends it and returns false."""
    cdef Value links = iterator_slot(vm, chain, ITERATOR_SOURCE)
    cdef int64_t at = iterator_position(vm, chain)
    cdef bint has_next = has_kind(links, TUPLE) and 0 <= at < length_of(links)
    charge(vm, 4)
    store(vm, slots(chain), ITERATOR_EXTRA, iterator_or_none(vm, items(links)[at]) if has_next else NONE)
    if has_next:
        store(vm, slots(chain), ITERATOR_POSITION, fixnum(at + 1))
    else:
        end_iterator(vm, chain)
    return has_next

cdef inline Value iterator_or_none(Machine* vm, Value container) noexcept nogil:
    cdef Value iterator = quick_iterator(vm, container)
    return iterator if is_container_iterator(iterator) else NONE

cdef Value step_chain(Machine* vm, Value chain) noexcept nogil:
    cdef Value item, present
    while True:
        present = iterator_slot(vm, chain, ITERATOR_EXTRA)
        item = step_quickly(vm, present) if is_container_iterator(present) else ABSENT
        if item != ABSENT or not open_next_link(vm, chain):
            return item

cdef Value step_islice(Machine* vm, Value islice) noexcept nogil:
    cdef Value source = iterator_slot(vm, islice, ITERATOR_SOURCE), extra = iterator_slot(vm, islice, ITERATOR_EXTRA)
    if source == NONE or not is_fixnum(extra):
        return ABSENT
    cdef int64_t left = iterator_position(vm, islice), step = integer_of(extra) & 0xFFFF
    cdef int64_t reads = (integer_of(extra) >> 16 & 0xFFFF) + 1
    cdef Value item = ABSENT
    charge(vm, reads)
    for _ in range(min(reads, left)):
        item = step_quickly(vm, source)
        if item == ABSENT:
            break
    if item == ABSENT or reads > left:
        return end_iterator(vm, islice)
    store(vm, slots(islice), ITERATOR_POSITION, fixnum(left - reads))
    store(vm, slots(islice), ITERATOR_EXTRA, fixnum((step - 1 & 0xFFFF) << 16 | step))
    return item

cdef inline int64_t index_at(Machine* vm, Value holder, int64_t place) noexcept nogil:
    """Returns an item of a list's store, or -1 if it is no fixnum."""
    cdef Value index = item_at(vm, holder, place)
    return integer_of(index) if is_fixnum(index) else -1

cdef inline Value pooled_item(Value pool, int64_t index) noexcept nogil:
    return items(pool)[index] if <uint64_t>index < <uint64_t>length_of(pool) else NONE

cdef Value step_product(Machine* vm, Value product) noexcept nogil:
    cdef Value pools = iterator_slot(vm, product, ITERATOR_SOURCE), indices = iterator_slot(vm, product, ITERATOR_EXTRA)
    if not has_kind(pools, TUPLE) or not has_kind(indices, LIST) or array_size(vm, indices) != length_of(pools):
        return ABSENT
    cdef int64_t place, index
    cdef bint carries = True
    charge(vm, 2 + length_of(pools))
    cdef Value pool, holder = array_store(vm, indices), row = new_tuple(vm, length_of(pools))
    for place in range(length_of(pools) - 1, -1, -1):
        pool = items(pools)[place] if has_kind(items(pools)[place], TUPLE) else empty_tuple
        index = index_at(vm, holder, place)
        items(row)[place] = pooled_item(pool, index)
        if carries:
            carries = index + 1 >= length_of(pool)
            store(vm, slots(holder), ITEMS + place, 0 if carries else fixnum(index + 1))
    if carries:
        end_iterator(vm, product)
    return row

cdef Value step_combinations(Machine* vm, Value choices, int gap) noexcept nogil:
    """Each index is at least `gap` more than the one before."""
    cdef Value pool = iterator_slot(vm, choices, ITERATOR_SOURCE), indices = iterator_slot(vm, choices, ITERATOR_EXTRA)
    if not has_kind(pool, TUPLE) or not has_kind(indices, LIST):
        return ABSENT
    cdef int64_t place, later, index, size = array_size(vm, indices)
    charge(vm, 2 + size)
    cdef Value holder = array_store(vm, indices), row = new_tuple(vm, size)
    for place in range(size):
        items(row)[place] = pooled_item(pool, index_at(vm, holder, place))
    for place in range(size - 1, -1, -1):
        index = index_at(vm, holder, place) + 1
        if index + (size - 1 - place) * gap < length_of(pool):
            for later in range(place, size):
                store(vm, slots(holder), ITEMS + later, fixnum(index + (later - place) * gap))
            return row
    end_iterator(vm, choices)
    return row

cdef Value step_permutations(Machine* vm, Value orders) noexcept nogil:
    """
    Each place takes the items from it onward in turn, by swaps. When it has had them all, they are one step out of order,
    which moving the place's item to the end puts right.
    """
    cdef Value pool = iterator_slot(vm, orders, ITERATOR_SOURCE), partners = iterator_slot(vm, orders, ITERATOR_EXTRA)
    if not has_kind(pool, LIST) or not has_kind(partners, LIST):
        return ABSENT
    cdef int64_t place, partner, size = array_size(vm, pool), length = iterator_position(vm, orders)
    if not 0 <= length <= size:
        return ABSENT
    charge(vm, 3 + (length >> 1))
    cdef Value item, holder = array_store(vm, pool), row = tuple_of(vm, sequence_items(vm, pool, 0, length), length)
    for place in range(min(array_size(vm, partners), length) - 1, -1, -1):
        item, partner = item_at(vm, holder, place), index_at(vm, array_store(vm, partners), place) + 1
        if 0 <= partner < size:
            set_list_item(vm, partners, place, fixnum(partner))
            store(vm, slots(holder), ITEMS + place, item_at(vm, holder, partner))
            store(vm, slots(holder), ITEMS + partner, item)
            return row
        charge(vm, 1)
        move_slots(vm, slots(holder), ITEMS + place, ITEMS + place + 1, size - 1 - place)
        store(vm, slots(holder), ITEMS + size - 1, item)
        set_list_item(vm, partners, place, fixnum(place))
    end_iterator(vm, orders)
    return row

cdef inline Value step_tool(Machine* vm, Value iterator) noexcept nogil:
    cdef Known which = iterator_class(iterator)
    if which == CHAIN_CLASS:
        return step_chain(vm, iterator)
    if which == ISLICE_CLASS:
        return step_islice(vm, iterator)
    if which == PRODUCT_CLASS:
        return step_product(vm, iterator)
    if which == PERMUTATIONS_CLASS:
        return step_permutations(vm, iterator)
    return step_combinations(vm, iterator, which == COMBINATIONS_CLASS)


cdef int64_t copy_run(Machine* vm, Value made, Value iterator, int64_t most) noexcept nogil:
    """Appends at once up to so many items of an iterator over a list or a tuple, and returns how many. Others give none."""
    if not has_kind(iterator, ITERATOR) or iterator_class(iterator) > TUPLE_ITERATOR_CLASS:
        return 0
    cdef Value source = iterator_slot(vm, iterator, ITERATOR_SOURCE)
    cdef int64_t at = iterator_position(vm, iterator), size = array_size(vm, made)
    cdef int64_t count = min(sequence_size(vm, source) - at, most) if is_sequence(source) and at >= 0 else 0
    if count <= 0:
        return 0
    charge(vm, count >> 1)
    splice_list(vm, made, size, 0, count)
    copy_words(fresh_items(made) + size, sequence_items(vm, source, at, at + count), count)
    store(vm, slots(iterator), ITERATOR_POSITION, fixnum(at + count))
    return count

cdef inline void copy_next_run(Machine* vm, Value made, Value iterator) noexcept nogil:
    """Appends to a new list those of a quick iterator's next items that lie side by side in a list or a tuple."""
    cdef int64_t left
    if iterator_class(iterator) == CHAIN_CLASS:
        copy_run(vm, made, iterator_slot(vm, iterator, ITERATOR_EXTRA), UNLIMITED)
    elif iterator_class(iterator) == ISLICE_CLASS and iterator_slot(vm, iterator, ITERATOR_EXTRA) == ONE:
        left = iterator_position(vm, iterator)
        left -= copy_run(vm, made, iterator_slot(vm, iterator, ITERATOR_SOURCE), left)
        store(vm, slots(iterator), ITERATOR_POSITION, fixnum(left))


cdef Value py_chain(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Known part
    cdef int64_t index
    charge(vm, count)
    for index in range(count):
        if not (indexed_size(vm, args[index]) >= 0 or has_kind(args[index], RANGE) or has_kind(args[index], DICT)
                or is_any_set(args[index]) or viewed_dict(vm, args[index], &part) != ABSENT):
            return NONE
    return make_iterator(vm, CHAIN_CLASS, tuple_of(vm, args, count), NONE, 0)

cdef Value py_islice(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value start = args[1], stop = fixnum(UNLIMITED) if args[2] == NONE else args[2], step = args[3]
    cdef bint can_read = start == 0 and step == ONE if has_kind(args[0], GENERATOR) else is_quick(vm, args[0], 1)
    if not (can_read and are_fixnums(start | step, stop)
            and 0 <= start <= fixnum(MOST_SKIPPED) and 0 < step <= fixnum(MOST_SKIPPED)):
        return NONE
    return make_iterator(vm, ISLICE_CLASS, args[0], start << 16 | step, stop)

cdef void install_iterator_tools(Machine* vm) noexcept nogil:
    cdef int number
    for number in range(<int>CHAIN_CLASS, <int>REPLACEMENTS_CLASS + 1):
        native_method(vm, <Known>number, "__iter__()", py_iterator_itself, 0)
        native_method(vm, <Known>number, "__next__()", py_next_item, 0)
        put_named(vm, slots(known[number])[CLASS_DICT], literal(vm, "__module__"), literal(vm, "itertools"))
    # These two give None if the library must make the iterator.
    native_function(vm, "_quick_chain(*iterables)", py_chain, 0)
    native_function(vm, "_quick_islice(iterator, start, stop, step, /)", py_islice, 0)
    native_function(vm, "_new_product(pools, indices)", py_make_iterator, PRODUCT_CLASS)
    native_function(vm, "_new_permutations(pool, partners, length)", py_make_iterator, PERMUTATIONS_CLASS)
    native_function(vm, "_new_combinations(pool, indices)", py_make_iterator, COMBINATIONS_CLASS)
    native_function(vm, "_new_replacements(pool, indices)", py_make_iterator, REPLACEMENTS_CLASS)
