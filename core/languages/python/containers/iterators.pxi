# The built-in iterators. Their slots, which a snapshot may have filled with anything, are:
#
#   class                   source, None at the end     extra                   position
#   list, tuple, str...     the sequence                                        the next index
#   reversed                the sequence                                        the next index
#   range                   the stop                    the step                the next value
#   dict's                  the dict                    its count, inverted     the items left << 32 | the entries before
#                                                       to go backward          the iterator
#   set                     the set                     its count               the items left << 32 | the next cell
#   enumerate               an iterator                                         the next number
#   zip                     a tuple of iterators        whether it is strict
#   map                     a tuple of iterators        the function
#   filter                  an iterator                 the function
#   iterator                a generator
#
# An iterator is *quick* if a step of it needs no guest code. The others hand each step over to the library.
# iterator_tools.pxi has those of `itertools`.

cdef enum:
    MAX_QUICK_NESTING = 4
    VIEW_DICT = INSTANCE_FIELDS


cdef inline Value iterator_slot(Machine* vm, Value iterator, int slot) noexcept nogil:
    return load(vm, slots(iterator), slot)

cdef inline Known iterator_class(Value iterator) noexcept nogil:
    return <Known>integer_of(slots(iterator)[ITERATOR_CLASS])

cdef inline bint is_container_iterator(Value value) noexcept nogil:
    return has_kind(value, ITERATOR) and iterator_class(value) <= SET_ITERATOR_CLASS

cdef inline int64_t iterator_position(Machine* vm, Value iterator) noexcept nogil:
    cdef Value position = iterator_slot(vm, iterator, ITERATOR_POSITION)
    return integer_of(position) if is_fixnum(position) else -1

cdef inline Value end_iterator(Machine* vm, Value iterator) noexcept nogil:
    if iterator_slot(vm, iterator, ITERATOR_SOURCE) != NONE:
        store(vm, slots(iterator), ITERATOR_SOURCE, NONE)
    return ABSENT

cdef inline int64_t indexed_size(Machine* vm, Value value) noexcept nogil:
    """Returns the length of a list, a tuple, a text, bytes or a bytearray, and -1 for anything else."""
    if is_sequence(value) or has_kind(value, BYTE_ARRAY):
        return sequence_size(vm, value)
    return text_length(value) if is_text(value) or has_kind(value, BYTES) else -1

cdef inline Value indexed_item(Machine* vm, Value value, int64_t index) noexcept nogil:
    cdef Value word
    if is_text(value):
        return text_of_char(vm, char_at(value, index))
    if has_kind(value, BYTES):
        return fixnum(narrow_data(value)[index])
    if has_kind(value, BYTE_ARRAY):
        word = item_at(vm, array_store(vm, value), index >> 3)
        return fixnum((<uint8_t*>&word)[index & 7])
    return sequence_item(vm, value, index)

cdef inline Value entry_as(Machine* vm, Value entries, int64_t entry, Known part) noexcept nogil:
    """Returns what an iterator of that class gives for an entry of a dict."""
    if part == ITEM_ITERATOR_CLASS:
        return tuple2(vm, item_at(vm, entries, DICT_ENTRY_WORDS * entry + DICT_KEY),
                      item_at(vm, entries, DICT_ENTRY_WORDS * entry + DICT_VALUE))
    return item_at(vm, entries, DICT_ENTRY_WORDS * entry + (DICT_KEY if part == KEY_ITERATOR_CLASS else DICT_VALUE))

cdef inline Value viewed_dict(Machine* vm, Value value, Known* part) noexcept nogil:
    """Returns the dict of a view, and sets `part` to the class of its iterators. Returns ABSENT for any other value."""
    cdef int offset
    if has_kind(value, INSTANCE):
        for offset in range(3):
            if instance_class(vm, value) == known[<int>KEYS_VIEW_CLASS + offset]:
                part[0], value = <Known>(<int>KEY_ITERATOR_CLASS + offset), field_at(vm, value, VIEW_DICT)
                return value if has_kind(value, DICT) else ABSENT
    return ABSENT


cdef inline Value iterate_dict(Machine* vm, Value table, Known part, bint backward) noexcept nogil:
    cdef int64_t count = dict_count(vm, table)
    return make_iterator(vm, part, table, fixnum(~count if backward else count),
                         fixnum(<uint64_t>count << 32 | (dict_used(vm, table) if backward else first_entry(vm, table))))

cdef Value quick_iterator(Machine* vm, Value iterable) noexcept nogil:
    """Returns what `iter` does for a value of a built-in type, or ABSENT if guest code is needed or it is not iterable."""
    cdef Known part = KEY_ITERATOR_CLASS
    iterable = inherited_value(vm, iterable, "__iter__")
    if not is_object(iterable):
        return ABSENT
    cdef Kind kind = kind_of(iterable)
    cdef Value* cell = slots(iterable)
    if kind == LIST or kind == TUPLE:
        return make_iterator(vm, LIST_ITERATOR_CLASS if kind == LIST else TUPLE_ITERATOR_CLASS, iterable, 0, 0)
    if kind == RANGE:
        return make_iterator(vm, RANGE_ITERATOR_CLASS, cell[RANGE_STOP], cell[RANGE_STEP], cell[RANGE_START])
    if kind == ITERATOR:
        return iterable
    if kind == TEXT or kind == BYTES or kind == BYTE_ARRAY:
        part = STR_ITERATOR_CLASS if kind == TEXT else BYTES_ITERATOR_CLASS if kind == BYTES else BYTEARRAY_ITERATOR_CLASS
        return make_iterator(vm, part, iterable, 0, 0)
    if kind == SET or kind == FROZEN_SET:
        return make_iterator(vm, SET_ITERATOR_CLASS, iterable, fixnum(set_count(vm, iterable)),
                             fixnum(set_count(vm, iterable) << 32))
    if kind != DICT:
        iterable = viewed_dict(vm, iterable, &part)
    return ABSENT if iterable == ABSENT else iterate_dict(vm, iterable, part, False)


cdef inline Value step_indexed(Machine* vm, Value iterator, int step) noexcept nogil:
    cdef Value source = iterator_slot(vm, iterator, ITERATOR_SOURCE)
    cdef int64_t at = iterator_position(vm, iterator)
    if not 0 <= at < indexed_size(vm, source):
        return end_iterator(vm, iterator)
    store(vm, slots(iterator), ITERATOR_POSITION, fixnum(at + step))
    return indexed_item(vm, source, at)

cdef Value step_range(Machine* vm, Value iterator) noexcept nogil:
    cdef Value stop = iterator_slot(vm, iterator, ITERATOR_SOURCE), step = iterator_slot(vm, iterator, ITERATOR_EXTRA)
    cdef Value at = iterator_slot(vm, iterator, ITERATOR_POSITION)
    if (not is_exact_integer(stop) or not is_exact_integer(step) or not is_exact_integer(at)
            or quick_order(vm, at, stop) != (LESS if integer_sign(step) > 0 else MORE)):
        return ABSENT
    store(vm, slots(iterator), ITERATOR_POSITION, integer_operation(vm, ADD, at, step))
    return at

cdef Value fail_iterator(Machine* vm, Value iterator, const char* message) noexcept nogil:
    """Raises the error for a change of size, and sees to it that later steps do too."""
    store(vm, slots(iterator), ITERATOR_EXTRA, FALSE)
    return raise_as(vm, RUNTIME_ERROR, message)

cdef Value step_dict(Machine* vm, Value iterator) noexcept nogil:
    cdef Value table = iterator_slot(vm, iterator, ITERATOR_SOURCE), extra = iterator_slot(vm, iterator, ITERATOR_EXTRA)
    if not has_kind(table, DICT):
        return ABSENT
    cdef int64_t position = iterator_position(vm, iterator), used = dict_used(vm, table), count = dict_count(vm, table)
    cdef bint backward = extra < 0
    if extra != fixnum(~count if backward else count):
        fail_iterator(vm, iterator, "dictionary changed size during iteration")
    cdef int64_t entry = (position & 0xFFFFFFFFLL) - backward
    cdef Value entries = dict_entries(vm, table)
    while 0 <= entry < used and item_at(vm, entries, DICT_ENTRY_WORDS * entry + DICT_KEY) == ABSENT:
        entry += -1 if backward else 1
        vm.fuel -= entry & 1
    if not 0 <= entry < used:
        return end_iterator(vm, iterator)
    if position >> 32 == 0:
        end_iterator(vm, iterator)
        raise_as(vm, RUNTIME_ERROR, "dictionary keys changed during iteration")
    store(vm, slots(iterator), ITERATOR_POSITION, fixnum(<uint64_t>((position >> 32) - 1) << 32 | entry + 1 - backward))
    return entry_as(vm, entries, entry, iterator_class(iterator))

cdef Value step_set(Machine* vm, Value iterator) noexcept nogil:
    cdef Value table = iterator_slot(vm, iterator, ITERATOR_SOURCE)
    if not is_any_set(table):
        return ABSENT
    if iterator_slot(vm, iterator, ITERATOR_EXTRA) != fixnum(set_count(vm, table)):
        fail_iterator(vm, iterator, "Set changed size during iteration")
    cdef Value keys = set_keys(vm, table)
    cdef int64_t position = iterator_position(vm, iterator), at = next_member(vm, keys, position & 0xFFFFFFFFLL)
    if at >= length_of(keys):
        return end_iterator(vm, iterator)
    store(vm, slots(iterator), ITERATOR_POSITION, fixnum(<uint64_t>((position >> 32) - 1) << 32 | at + 1))
    return item_at(vm, keys, at)

cdef inline Value number_item(Machine* vm, Value iterator, Value item) noexcept nogil:
    """Returns an enumeration's next pair, given its source's item, or ABSENT."""
    cdef Value number = iterator_slot(vm, iterator, ITERATOR_POSITION), following
    if item == ABSENT or not is_exact_integer(number):
        return ABSENT
    if unlikely(not is_fixnum(number) or add_overflows(number, ONE, &following)):
        following = integer_operation(vm, ADD, number, ONE)
    store(vm, slots(iterator), ITERATOR_POSITION, following)
    return tuple2(vm, number, item)

cdef Value fail_zip(Machine* vm, int64_t index, const char* comparison) noexcept nogil:
    return raise_as(vm, VALUE_ERROR, "zip() argument %d is %t than argument 1" if index == 1
                    else "zip() argument %d is %t than arguments 1-%d", index + 1, literal(vm, comparison), index)

cdef Value step_zip(Machine* vm, Value iterator) noexcept nogil:
    cdef Value sources = iterator_slot(vm, iterator, ITERATOR_SOURCE)
    cdef int64_t index = 0, count = length_of(sources)
    cdef Value made = new_tuple(vm, count)
    while index < count:
        items(made)[index] = step_quickly(vm, items(sources)[index])
        if items(made)[index] == ABSENT:
            break
        index += 1
    if index == count:
        return made if count else ABSENT
    if iterator_slot(vm, iterator, ITERATOR_EXTRA) == TRUE:
        if index:
            fail_zip(vm, index, "shorter")
        for index in range(1, count):
            if step_quickly(vm, items(sources)[index]) != ABSENT:
                fail_zip(vm, index, "longer")
    return ABSENT

cdef bint has_quick_sources(Machine* vm, Value iterator, int depth) noexcept nogil:
    cdef Value source = iterator_slot(vm, iterator, ITERATOR_SOURCE)
    cdef Known which = iterator_class(iterator)
    cdef int64_t index
    if which == REVERSED_CLASS:
        return source == NONE or indexed_size(vm, source) >= 0
    if which >= CHAIN_CLASS and (which != ISLICE_CLASS or source == NONE):
        return True
    if depth == MAX_QUICK_NESTING:
        return False
    if which != ZIP_CLASS or not has_kind(source, TUPLE):
        return (which == ENUMERATE_CLASS or which == ISLICE_CLASS) and is_quick(vm, source, depth + 1)
    charge(vm, length_of(source))
    for index in range(length_of(source)):
        if not is_quick(vm, items(source)[index], depth + 1):
            return False
    return True

cdef inline bint is_quick(Machine* vm, Value iterator, int depth) noexcept nogil:
    return has_kind(iterator, ITERATOR) and (iterator_class(iterator) <= SET_ITERATOR_CLASS
                                             or has_quick_sources(vm, iterator, depth))

cdef Value step_by_class(Machine* vm, Value iterator) noexcept nogil:
    cdef Known which = iterator_class(iterator)
    vm.fuel -= 1
    if which == ENUMERATE_CLASS:
        return number_item(vm, iterator, step_quickly(vm, iterator_slot(vm, iterator, ITERATOR_SOURCE)))
    if which == ZIP_CLASS:
        return step_zip(vm, iterator)
    if which >= CHAIN_CLASS:
        return step_tool(vm, iterator)
    if which == KEY_ITERATOR_CLASS or which == VALUE_ITERATOR_CLASS or which == ITEM_ITERATOR_CLASS:
        return step_dict(vm, iterator)
    if which == SET_ITERATOR_CLASS:
        return step_set(vm, iterator)
    if which == RANGE_ITERATOR_CLASS:
        return step_range(vm, iterator)
    return step_indexed(vm, iterator, -1 if which == REVERSED_LIST_CLASS or which == REVERSED_CLASS else 1)

cdef inline Value step_quickly(Machine* vm, Value iterator) noexcept nogil:
    """Returns the next item of a quick iterator, or ABSENT."""
    cdef Value item = step_in_place(vm, iterator)
    return step_by_class(vm, iterator) if item == UNBOUND else item

cdef inline Value step_iterator(Machine* vm, Value iterator) noexcept nogil:
    """Returns the next item of an ITERATOR, or ABSENT at its end, or a signal, after a hand-over that gives either."""
    cdef Value first, second, pair = iterator_slot(vm, iterator, ITERATOR_SOURCE)
    if iterator_class(iterator) > ISLICE_CLASS:
        return step_tool(vm, iterator)
    # Most zips are of two containers.
    if not (iterator_class(iterator) == ZIP_CLASS and has_kind(pair, TUPLE) and length_of(pair) == 2
            and is_container_iterator(items(pair)[0]) and is_container_iterator(items(pair)[1])
            and iterator_slot(vm, iterator, ITERATOR_EXTRA) != TRUE):
        return step_any_iterator(vm, iterator)
    vm.fuel -= 2
    first = step_quickly(vm, items(pair)[0])
    second = ABSENT if first == ABSENT else step_quickly(vm, items(pair)[1])
    return ABSENT if second == ABSENT else tuple2(vm, first, second)

cdef Value step_any_iterator(Machine* vm, Value iterator) noexcept nogil:
    if is_quick(vm, iterator, 0):
        return step_quickly(vm, iterator)
    cdef Value source = iterator_slot(vm, iterator, ITERATOR_SOURCE), extra = iterator_slot(vm, iterator, ITERATOR_EXTRA)
    cdef Known which = iterator_class(iterator)
    cdef int64_t at
    if which == MAP_CLASS:
        if not has_kind(source, TUPLE) or length_of(source) != 1:
            return hand_over_two(vm, "_step_map_of_many", extra, source)
        if not is_quick(vm, items(source)[0], 0):
            return hand_over_two(vm, "_step_map", extra, items(source)[0])
        source = step_quickly(vm, items(source)[0])
        return ABSENT if source == ABSENT else hand_over_two(vm, "_map_item", extra, source)
    if which == FILTER_CLASS:
        return hand_over_two(vm, "_step_filter", extra, source)
    if which == ENUMERATE_CLASS:
        return hand_over_two(vm, "_step_enumerate", iterator, source)
    if which == ZIP_CLASS:
        if has_kind(source, TUPLE) and length_of(source) == 2 and extra != TRUE:
            return hand_over(vm, "_step_zip_of_two", items(source), 2)
        return hand_over_two(vm, "_step_zip", source, extra)
    if which == ISLICE_CLASS:
        if iterator_position(vm, iterator) <= 0:
            return end_iterator(vm, iterator)
        store(vm, slots(iterator), ITERATOR_POSITION, fixnum(iterator_position(vm, iterator) - 1))
    if which != REVERSED_CLASS:
        return resume_generator(vm, source, NONE) if has_kind(source, GENERATOR) else ABSENT
    at = iterator_position(vm, iterator)
    if at < 0:
        return end_iterator(vm, iterator)
    store(vm, slots(iterator), ITERATOR_POSITION, fixnum(at - 1))
    return hand_over_two(vm, "_item_or_end", source, fixnum(at))


cdef Value list_of_entries(Machine* vm, Value table, Known part) noexcept nogil:
    cdef int64_t entry, count = 0, used = dict_used(vm, table)
    cdef Value entries = dict_entries(vm, table), made = new_list(vm, used)
    charge(vm, used)
    for entry in range(used):
        fresh_items(made)[entry] = 0
        if item_at(vm, entries, DICT_ENTRY_WORDS * entry + DICT_KEY) != ABSENT:
            fresh_items(made)[count] = entry_as(vm, entries, entry, part)
            count += 1
    slots(made)[ARRAY_SIZE] = fixnum(count)
    return made

cdef Value list_of_range(Machine* vm, Value* bounds) noexcept nogil:
    cdef Value start = bounds[RANGE_START], step = bounds[RANGE_STEP]
    if not are_fixnums(start | step, bounds[RANGE_STOP]) or step == 0:
        return ABSENT
    cdef int64_t index, count = steps_between(integer_of(start), integer_of(bounds[RANGE_STOP]), integer_of(step))
    cdef Value made = new_list(vm, count)
    cdef Value* values = fresh_items(made)
    for index in range(count):
        values[index] = <uint64_t>start + <uint64_t>index * step
    return made

cdef Value drain_iterator(Machine* vm, Value iterator, int64_t expected) noexcept nogil:
    """Returns a list of the rest of a quick iterator's items."""
    cdef Value made = new_list(vm, 0), item = step_quickly(vm, iterator)
    if expected > 0:
        resize_list(vm, made, with_spare_room(expected))
    while item != ABSENT:
        charge(vm, 2)
        append_item(vm, made, item)
        copy_next_run(vm, made, iterator)
        item = step_quickly(vm, iterator)
    return made

cdef Value list_of_other(Machine* vm, Value iterable) noexcept nogil:
    cdef Known part = KEY_ITERATOR_CLASS
    iterable = inherited_value(vm, iterable, "__iter__")
    if is_sequence(iterable):
        return iterable
    if has_kind(iterable, RANGE):
        return list_of_range(vm, slots(iterable))
    cdef int64_t count = set_count(vm, iterable) if is_any_set(iterable) else indexed_size(vm, iterable)
    if count >= 0:
        return drain_iterator(vm, quick_iterator(vm, iterable), count)
    if not has_kind(iterable, DICT):
        iterable = viewed_dict(vm, iterable, &part)
    return ABSENT if iterable == ABSENT else list_of_entries(vm, iterable, part)

cdef inline Value quick_list(Machine* vm, Value iterable) noexcept nogil:
    """
    Returns a list or a tuple of the items, which may be the value itself, or ABSENT if guest code is needed. It changes
    nothing, so for an iterator it returns ABSENT.
    """
    return iterable if is_sequence(iterable) else list_of_other(vm, iterable)

cdef Value gather_items(Machine* vm, Value iterable) noexcept nogil:
    """Hands over the making of a list of the items. A map of one built-in iterator or generator becomes one loop."""
    cdef Value sources = iterator_slot(vm, iterable, ITERATOR_SOURCE) if has_kind(iterable, ITERATOR) else NONE
    if (has_kind(sources, TUPLE) and length_of(sources) == 1 and iterator_class(iterable) == MAP_CLASS
            and not has_kind(items(sources)[0], INSTANCE)):
        return hand_over_two(vm, "_list_mapped", iterator_slot(vm, iterable, ITERATOR_EXTRA), items(sources)[0])
    return hand_over(vm, "_list_from", &iterable, 1)

cdef inline Value take_items(Machine* vm, Value iterable) noexcept nogil:
    """Like `quick_list`, but it also uses up a quick iterator."""
    return drain_iterator(vm, iterable, 0) if is_quick(vm, iterable, 0) else quick_list(vm, iterable)

cdef bint reads_container(Machine* vm, Value source, Value container, int depth) noexcept nogil:
    """Says whether a quick iterator, or a source of one, takes its items from the container."""
    cdef Known part
    cdef int64_t index
    charge(vm, 1)
    if not has_kind(source, ITERATOR) or depth > MAX_QUICK_NESTING + 1:
        return source == container or viewed_dict(vm, source, &part) == container
    part, source = iterator_class(source), iterator_slot(vm, source, ITERATOR_SOURCE)
    if part != ZIP_CLASS and part != CHAIN_CLASS or not has_kind(source, TUPLE):
        return reads_container(vm, source, container, depth + 1)
    for index in range(length_of(source)):
        if reads_container(vm, items(source)[index], container, depth + 1):
            return True
    return False

cdef inline Value take_items_for(Machine* vm, Value iterable, Value target) noexcept nogil:
    """Like `take_items`, but leaves alone an iterator over the target, whose steps must see each item that is added."""
    if has_kind(iterable, ITERATOR) and reads_container(vm, iterable, target, 0):
        return ABSENT
    return take_items(vm, iterable)

cdef inline Value take_keys(Machine* vm, Value iterable, Value table) noexcept nogil:
    """Like `take_items_for`, but also leaves alone an iterator that may give far more items than the table will keep."""
    if has_kind(iterable, ITERATOR) and iterator_class(iterable) > CHAIN_CLASS:
        return ABSENT
    return take_items_for(vm, iterable, table)


cdef Value py_iterate(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return expect_kind(vm, quick_iterator(vm, receiver_of(vm, args)), ITERATOR)

cdef Value py_iterator_itself(Machine* vm, Value* args, int64_t _) noexcept nogil:
    receiver_of(vm, args)
    return args[0]

cdef Value py_next_item(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value iterator = expect_kind(vm, receiver_of(vm, args), ITERATOR)
    if not is_quick(vm, iterator, 0):
        return hand_over(vm, "_next_or_stop", &iterator, 1)
    cdef Value item = step_quickly(vm, iterator)
    return raise_with(vm, STOP_ITERATION, ABSENT) if item == ABSENT else item

cdef Value py_next(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if not is_quick(vm, args[0], 0):
        return hand_over_two(vm, "_next_yielded" if class_of(vm, args[0]) == known[<int>GENERATOR_CLASS] else "_next",
                             args[0], given(args, count, 1))
    cdef Value item = step_quickly(vm, args[0])
    return item if item != ABSENT else args[1] if count > 1 else raise_with(vm, STOP_ITERATION, ABSENT)

cdef Value py_length_hint(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value iterator = expect_kind(vm, receiver_of(vm, args), ITERATOR)
    cdef Value source = iterator_slot(vm, iterator, ITERATOR_SOURCE)
    cdef Known which = iterator_class(iterator)
    cdef int64_t at = iterator_position(vm, iterator), size = indexed_size(vm, source)
    if which == RANGE_ITERATOR_CLASS:
        return range_length(vm, iterator_slot(vm, iterator, ITERATOR_POSITION), source,
                            iterator_slot(vm, iterator, ITERATOR_EXTRA))
    if source == NONE or at < 0:
        return 0
    if which == REVERSED_LIST_CLASS or which == REVERSED_CLASS:
        return 0 if 0 <= size <= at else make_integer(vm, at + 1)
    return fixnum(at >> 32 if which >= KEY_ITERATOR_CLASS else max(size - at, 0))

cdef inline Value source_iterator(Machine* vm, Value iterable) noexcept nogil:
    return iterable if has_kind(iterable, GENERATOR) else quick_iterator(vm, iterable)

cdef Value source_iterators(Machine* vm, Value* iterables, int64_t count) noexcept nogil:
    """Returns a tuple with an iterator for each, or ABSENT if guest code is needed."""
    cdef Value made = new_tuple(vm, count)
    cdef int64_t index
    for index in range(count):
        items(made)[index] = source_iterator(vm, iterables[index])
        if items(made)[index] == ABSENT:
            return ABSENT
    return made

cdef Value py_enumerate(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value start = 0 if given(args, count, 1) == ABSENT else as_integer(vm, args[1])
    if start == ABSENT:
        return retry_with_index(vm, args, count, 1)
    cdef Value source = source_iterator(vm, args[0])
    if source == ABSENT:
        return hand_over_two(vm, "_enumerate", args[0], start)
    return make_iterator(vm, ENUMERATE_CLASS, source, 0, start)

cdef Value py_zip(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value sources = source_iterators(vm, args, count)
    return hand_over(vm, "_zip", args, count) if sources == ABSENT else make_iterator(vm, ZIP_CLASS, sources, FALSE, 0)

cdef Value py_map(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if count < 2:
        raise_as(vm, TYPE_ERROR, "map() must have at least two arguments.")
    cdef Value sources = source_iterators(vm, args + 1, count - 1)
    return hand_over(vm, "_map", args, count) if sources == ABSENT else make_iterator(vm, MAP_CLASS, sources, args[0], 0)

cdef Value py_filter(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value source = source_iterator(vm, args[1])
    return hand_over(vm, "_filter", args, 2) if source == ABSENT else make_iterator(vm, FILTER_CLASS, source, args[0], 0)

cdef Value py_reversed(Machine* vm, Value* args, int64_t _) noexcept nogil:
    args[0] = flattened(vm, args[0])
    cdef int64_t size = indexed_size(vm, args[0])
    if size >= 0:
        return make_iterator(vm, REVERSED_LIST_CLASS if has_kind(args[0], LIST) else REVERSED_CLASS, args[0], 0,
                             fixnum(size - 1))
    cdef Value method = special(vm, args[0], "__reversed__")
    if method == NONE or method == ABSENT and special(vm, args[0], "__getitem__") == ABSENT:
        raise_as(vm, TYPE_ERROR, "'%T' object is not reversible", args[0])
    return hand_over(vm, "_reversed", args, 1) if method == ABSENT else call_method(vm, method, args, 1)

cdef Value py_make_iterator(Machine* vm, Value* args, int64_t count) noexcept nogil:
    return make_iterator(vm, <Known>variant(vm), args[0], args[1] if count > 1 else 0, args[2] if count > 2 else 0)

cdef Value py_number_item(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return number_item(vm, expect_kind(vm, args[0], ITERATOR), args[1])

cdef Value py_fail_zip(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return fail_zip(vm, integer_of(args[0]) * is_fixnum(args[0]), "longer" if args[1] == TRUE else "shorter")

cdef void install_iterators(Machine* vm) noexcept nogil:
    cdef int number
    for number in range(<int>LIST_ITERATOR_CLASS, <int>OTHER_ITERATOR_CLASS + 1):
        native_method(vm, <Known>number, "__iter__()", py_iterator_itself, 0)
        native_method(vm, <Known>number, "__next__()", py_next_item, 0)
        if number <= SET_ITERATOR_CLASS or number == REVERSED_CLASS:
            native_method(vm, <Known>number, "__length_hint__()", py_length_hint, 0)
    for number in range(<int>STR_CLASS, <int>RANGE_CLASS + 1):
        native_method(vm, <Known>number, "__iter__()", py_iterate, 0)
    native_method(vm, ENUMERATE_CLASS, "@staticmethod _construct(iterable, start=)", py_enumerate, 0)
    native_method(vm, ZIP_CLASS, "@staticmethod _construct(*args, **_zip)", py_zip, 0)
    native_method(vm, MAP_CLASS, "@staticmethod _construct(*args)", py_map, 0)
    native_method(vm, FILTER_CLASS, "@staticmethod _construct(function, iterable, /)", py_filter, 0)
    native_method(vm, REVERSED_CLASS, "@staticmethod _construct(sequence, /)", py_reversed, 0)
    native_function(vm, "next(iterator, default=, /)", py_next, 0)
    native_function(vm, "_new_enumerate(source, extra, start)", py_make_iterator, ENUMERATE_CLASS)
    native_function(vm, "_new_zip(sources, strict)", py_make_iterator, ZIP_CLASS)
    native_function(vm, "_new_map(sources, function)", py_make_iterator, MAP_CLASS)
    native_function(vm, "_new_filter(source, function)", py_make_iterator, FILTER_CLASS)
    native_function(vm, "_new_reversed(sequence, extra, index)", py_make_iterator, REVERSED_CLASS)
    native_function(vm, "_new_iterator(generator)", py_make_iterator, OTHER_ITERATOR_CLASS)
    native_function(vm, "_number_item(enumeration, item)", py_number_item, 0)
    native_function(vm, "_fail_zip(index, is_longer)", py_fail_zip, 0)
