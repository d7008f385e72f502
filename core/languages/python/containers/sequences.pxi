# Tuples, and the methods that lists share with them.

cdef enum Search:
    FOR_PRESENCE
    FOR_INDEX
    FOR_COUNT
    FOR_REMOVAL


cdef inline Value item_holder(Machine* vm, Value sequence) noexcept nogil:
    """Returns the object that `item_at` reads a list's or a tuple's items from."""
    return sequence if kind_of(sequence) == TUPLE else array_store(vm, sequence)

cdef inline Value new_sequence(Machine* vm, Kind kind, int64_t count, Value** values) noexcept nogil:
    """Allocates a list or a tuple, and gives the place of its items, which the caller fills."""
    if unlikely(count > vm.memory_words):
        throw(vm, OUT_OF_MEMORY)
    cdef Value made = new_tuple(vm, count) if kind == TUPLE else new_list(vm, count)
    values[0] = items(made) if kind == TUPLE else fresh_items(made)
    return made

cdef Value copy_sequence(Machine* vm, Kind kind, Value sequence) noexcept nogil:
    """Returns a list or a tuple with the items of either."""
    cdef Value* values
    cdef int64_t count = sequence_size(vm, sequence)
    if kind == TUPLE and kind_of(sequence) == TUPLE:
        return sequence
    cdef Value made = new_sequence(vm, kind, count, &values)
    copy_words(values, sequence_items(vm, sequence, 0, count), count)
    return made

cdef Value slice_sequence(Machine* vm, Value sequence, Slice* part) noexcept nogil:
    cdef Value* values
    cdef int64_t index
    if part.step == 1 and part.count == sequence_size(vm, sequence):
        return copy_sequence(vm, kind_of(sequence), sequence)
    cdef Value made = new_sequence(vm, kind_of(sequence), part.count, &values), holder = item_holder(vm, sequence)
    if part.step == 1 and not has_flag(holder, OVERLAID):
        copy_words(values, items(holder) + part.start, part.count)
    else:
        for index in range(part.count):
            values[index] = item_at(vm, holder, part.start + index * part.step)
    return made

cdef Value repeat_sequence(Machine* vm, Value sequence, int64_t times) noexcept nogil:
    cdef Value* values
    cdef int64_t index, total, count = sequence_size(vm, sequence)
    if times == 1:
        return copy_sequence(vm, kind_of(sequence), sequence)
    if multiply_overflows(count, max(times, 0), &total):
        throw(vm, OUT_OF_MEMORY)
    cdef Value made = new_sequence(vm, kind_of(sequence), total, &values)
    index = min(count, total)
    copy_words(values, sequence_items(vm, sequence, 0, index), index)
    while index < total:
        copy_words(values + index, values, min(index, total - index))
        index *= 2
    return made

cdef inline int64_t word_sized(Machine* vm, Value number, Known error) noexcept nogil:
    """Returns an exact integer as an index or a count. Raises if it has more than 64 bits."""
    if unlikely(not is_fixnum(number) and length_of(number) > 8):
        raise_as(vm, error, "cannot fit 'int' into an index-sized integer")
    return clamped_integer(number)

cdef inline int64_t place_index(Machine* vm, Value sequence, Value number, const char* complaint) noexcept nogil:
    """Returns the place that an index, perhaps from the end, stands for. `%T` in the complaint is the sequence's type."""
    cdef int64_t index = word_sized(vm, number, INDEX_ERROR), count = sequence_size(vm, sequence)
    index += count if index < 0 else 0
    if unlikely(not 0 <= index < count):
        raise_as(vm, INDEX_ERROR, complaint, sequence)
    return index


cdef Value py_size(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """The first slot of every container is its count."""
    return load(vm, slots(receiver_of(vm, args)), LENGTH)

cdef Value py_sequence_getitem(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value sequence = receiver_of(vm, args)
    cdef Slice part
    if has_kind(args[1], SLICE):
        if not resolve_slice(vm, args[1], sequence_size(vm, sequence), &part):
            return retry_with_slice(vm, args, count, 1)
        return slice_sequence(vm, sequence, &part)
    cdef Value index = as_integer(vm, args[1])
    if index == ABSENT:
        return retry_subscript(vm, args, count)
    return sequence_item(vm, sequence, place_index(vm, sequence, index, "%T index out of range"))

cdef Value py_sequence_add(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value left = receiver_of(vm, args), right = payload_of(vm, args[1])
    cdef Value* values
    if not has_kind(right, kind_of(left)):
        return NOT_IMPLEMENTED
    cdef int64_t left_count = sequence_size(vm, left), right_count = sequence_size(vm, right)
    cdef Value made = new_sequence(vm, kind_of(left), left_count + right_count, &values)
    copy_words(values, sequence_items(vm, left, 0, left_count), left_count)
    copy_words(values + left_count, sequence_items(vm, right, 0, right_count), right_count)
    return made

cdef Value py_sequence_multiply(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Its variant says whether it changes a list in place."""
    cdef Value sequence = receiver_of(vm, args), times = as_integer(vm, args[1])
    if times == ABSENT:
        return NOT_IMPLEMENTED if special(vm, args[1], "__index__") == ABSENT else retry_with_index(vm, args, count, 1)
    cdef Value made = repeat_sequence(vm, sequence, word_sized(vm, times, OVERFLOW_ERROR))
    if not variant(vm):
        return made
    adopt_items(vm, sequence, made)
    return args[0]

cdef Value py_sequence_compare(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value left = receiver_of(vm, args), right = payload_of(vm, args[1])
    cdef int outcome, wanted = variant(vm)
    if not has_kind(right, kind_of(left)):
        return NOT_IMPLEMENTED
    if wanted == SAME or wanted == DIFFERENT:
        outcome = sequences_equal(vm, left, right, 0)
        outcome = outcome if outcome == UNDECIDED else SAME if outcome else DIFFERENT
    else:
        outcome = sequence_order(vm, left, right, 0)
    if outcome == UNDECIDED:
        return hand_over_comparison(vm, "_compare_sequences", left, right, wanted)
    return boolean(outcome & wanted)

cdef Value py_sequence_search(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value sequence = receiver_of(vm, args), wanted = args[1], holder = item_holder(vm, sequence)
    cdef int64_t index, found = 0, size = sequence_size(vm, sequence), start = 0, stop = size
    cdef Search purpose = <Search>variant(vm)
    cdef int outcome = 0
    cdef Value call[4]
    for index in range(2, count):
        if args[index] == NONE or not read_bound(vm, args[index], &start if index == 2 else &stop):
            if special(vm, args[index], "__index__") == ABSENT:
                raise_as(vm, TYPE_ERROR, "slice indices must be integers or have an __index__ method")
            return retry_with_index(vm, args, count, index)
    index, stop = place_bound(start, size, False), place_bound(stop, size, False)
    call[0], call[1], call[2], call[3] = sequence, wanted, fixnum(index), fixnum(stop)
    while index < stop:
        charge(vm, index & 1)
        outcome = quick_equal(vm, item_at(vm, holder, index), wanted)
        if outcome == UNDECIDED or outcome and purpose != FOR_COUNT:
            break
        index, found = index + 1, found + outcome
    if outcome == UNDECIDED:
        if purpose == FOR_INDEX:
            return hand_over(vm, "_index_of_item", call, 4)
        return hand_over(vm, "_has_item" if purpose == FOR_PRESENCE else "_count_item" if purpose == FOR_COUNT
                         else "_remove_item", call, 2)
    if purpose == FOR_PRESENCE or purpose == FOR_COUNT:
        return fixnum(found) if purpose == FOR_COUNT else boolean(outcome)
    if not outcome:
        return hand_over(vm, "_refuse_index" if purpose == FOR_INDEX else "_refuse_removal", call, 2)
    if purpose == FOR_INDEX:
        return fixnum(index)
    splice_list(vm, sequence, index, 1, 0)
    return NONE

cdef Value py_container_repr(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value container = receiver_of(vm, args)
    vm.text.count = 0
    return finish_text(vm) if put_repr(vm, container) else hand_over(vm, "_repr_of_container", &container, 1)

cdef Value py_sequence_of(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Is `list` or `tuple`, as its variant's kind says."""
    cdef Value source = take_items(vm, args[0]) if count else empty_tuple
    if source == ABSENT:
        return gather_items(vm, args[0]) if variant(vm) == LIST else hand_over(vm, "_tuple_from", args, 1)
    if variant(vm) == LIST and count and source != payload_of(vm, args[0]):
        return source
    return copy_sequence(vm, <Kind>variant(vm), source)

cdef Value py_tuple_of(Machine* vm, Value* args, int64_t count) noexcept nogil:
    return tuple_of(vm, args, count)

cdef void define_sequence_methods(Machine* vm, Known owner) noexcept nogil:
    native_method(vm, owner, "__len__()", py_size, 0)
    native_method(vm, owner, "__getitem__(index, /)", py_sequence_getitem, 0)
    native_method(vm, owner, "__add__(other, /)", py_sequence_add, 0)
    native_method(vm, owner, "__mul__(times, /)", py_sequence_multiply, False)
    native_method(vm, owner, "__rmul__(times, /)", py_sequence_multiply, False)
    native_method(vm, owner, "__contains__(item, /)", py_sequence_search, FOR_PRESENCE)
    native_method(vm, owner, "index(item, start=, stop=, /)", py_sequence_search, FOR_INDEX)
    native_method(vm, owner, "count(item, /)", py_sequence_search, FOR_COUNT)
    native_method(vm, owner, "__repr__()", py_container_repr, 0)
    define_equality(vm, owner, py_sequence_compare)
    define_order(vm, owner, py_sequence_compare)

cdef void install_tuples(Machine* vm) noexcept nogil:
    define_sequence_methods(vm, TUPLE_CLASS)
    native_method(vm, TUPLE_CLASS, "@staticmethod _construct(iterable=, /)", py_sequence_of, TUPLE)
    native_function(vm, "_tuple_of(*items)", py_tuple_of, 0)
    native_function(vm, "_list_to_tuple(items, /)", py_sequence_of, TUPLE)
