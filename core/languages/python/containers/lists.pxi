# The methods that change a list. A store's items beyond the list's size are zero, so that they keep nothing alive.

cdef enum:
    LEAST_SHRUNK_STORE = 64


cdef inline void adopt_items(Machine* vm, Value array, Value other) noexcept nogil:
    """Gives a list the store of another, which must not be used again."""
    store(vm, slots(array), ARRAY_STORE, array_store(vm, other))
    store(vm, slots(array), ARRAY_SIZE, fixnum(array_size(vm, other)))

cdef void clear_list(Machine* vm, Value array) noexcept nogil:
    store(vm, slots(array), ARRAY_SIZE, 0)
    store(vm, slots(array), ARRAY_STORE, empty_store)

cdef void write_items(Machine* vm, Value array, int64_t at, Value source, int64_t count) noexcept nogil:
    """Copies the first items of a list or a tuple into a list. If they are one list, the two runs must be apart."""
    cdef Value target = array_store(vm, array), holder = item_holder(vm, source)
    cdef int64_t index
    charge(vm, count >> 1)
    if not has_flag(target, MATURE | COMMITTED) and not has_flag(holder, OVERLAID):
        copy_words(items(target) + at, items(holder), count)
        return
    for index in range(count):
        store(vm, slots(target), ITEMS + at + index, item_at(vm, holder, index))

cdef void splice_list(Machine* vm, Value array, int64_t at, int64_t removed, int64_t added) noexcept nogil:
    """Removes a run of items, and leaves room there for others, which the caller stores."""
    cdef int64_t index, size = array_size(vm, array), new_size = size - removed + added, moved_count = size - at - removed
    cdef Value holder = array_store(vm, array)
    if removed == added:
        return
    if new_size > length_of(holder):
        resize_list(vm, array, max(with_spare_room(new_size), size + (size >> 1) + 4))
    elif moved_count > max(size >> 2, PAGE_SLOTS) and needs_barrier(vm, slots(holder)) and not is_large(vm, size):
        resize_list(vm, array, length_of(holder))       # a young copy needs none, this time or the next
    holder = array_store(vm, array)
    if moved_count:
        move_slots(vm, slots(holder), ITEMS + at + added, ITEMS + at + removed, moved_count)
    for index in range(new_size, size):
        store(vm, slots(holder), ITEMS + index, 0)
    store(vm, slots(array), ARRAY_SIZE, fixnum(new_size))
    if new_size < size and length_of(holder) > max(4 * new_size, LEAST_SHRUNK_STORE):
        resize_list(vm, array, 2 * new_size)

cdef void extend_list(Machine* vm, Value array, Value source) noexcept nogil:
    cdef int64_t size = array_size(vm, array), count = sequence_size(vm, source)
    splice_list(vm, array, size, 0, count)
    write_items(vm, array, size, source, count)

cdef void assign_slice(Machine* vm, Value array, Slice* part, Value source) noexcept nogil:
    cdef int64_t index, count = sequence_size(vm, source)
    if source == array:
        source = copy_sequence(vm, TUPLE, source)
    if part.step == 1:
        splice_list(vm, array, part.start, part.count, count)
        write_items(vm, array, part.start, source, count)
        return
    if count != part.count:
        raise_as(vm, VALUE_ERROR, "attempt to assign sequence of size %d to extended slice of size %d", count, part.count)
    charge(vm, count)
    for index in range(count):
        set_list_item(vm, array, part.start + index * part.step, sequence_item(vm, source, index))

cdef void delete_slice(Machine* vm, Value array, Slice* part) noexcept nogil:
    if part.count == 0:
        return
    cdef int64_t index, gap = part.step if part.step > 0 else -part.step
    cdef int64_t first = min(part.start, part.start + (part.count - 1) * part.step), kept = first
    charge(vm, (part.count - 1) * gap)
    if gap > 1:
        for index in range((part.count - 1) * gap):
            if index % gap:
                set_list_item(vm, array, kept, list_item(vm, array, first + index))
                kept += 1
    splice_list(vm, array, kept, part.count, 0)


cdef Value py_list_of(Machine* vm, Value* args, int64_t count) noexcept nogil:
    return list_holding(vm, args, count)

cdef Value py_list_setitem(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """With no value, it deletes."""
    cdef Value source, index, array = receiver_of(vm, args)
    cdef Slice part
    cdef int64_t at
    if has_kind(args[1], SLICE):
        if not resolve_slice(vm, args[1], array_size(vm, array), &part):
            return retry_with_slice(vm, args, count, 1)
        if count == 2:
            delete_slice(vm, array, &part)
            return NONE
        source = take_items(vm, args[2])
        if source == ABSENT:
            return hand_over(vm, "_assign_slice", args, count)
        assign_slice(vm, array, &part, source)
        return NONE
    index = as_integer(vm, args[1])
    if index == ABSENT:
        return retry_subscript(vm, args, count)
    at = place_index(vm, array, index, "list assignment index out of range")
    if count == 2:
        splice_list(vm, array, at, 1, 0)
    else:
        set_list_item(vm, array, at, args[2])
    return NONE

cdef Value py_list_append(Machine* vm, Value* args, int64_t _) noexcept nogil:
    append_item(vm, receiver_of(vm, args), args[1])
    return NONE

cdef inline Value extend_giving(Machine* vm, Value array, Value iterable, Value result, const char* helper) noexcept nogil:
    cdef Value call[3]
    cdef Value source = array if payload_of(vm, iterable) == array else take_items_for(vm, iterable, array)
    if source == ABSENT:
        call[0], call[1], call[2] = array, iterable, result
        return hand_over(vm, helper, call, 3)
    extend_list(vm, array, source)
    return result

cdef Value py_list_extend(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Its variant says whether it gives the list."""
    return extend_giving(vm, receiver_of(vm, args), args[1], args[0] if variant(vm) else NONE, "_append_each")

cdef Value py_extend_display(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return extend_giving(vm, expect_kind(vm, args[0], LIST), args[1], args[0], "_append_starred")

cdef Value py_list_insert(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value array = receiver_of(vm, args), index = as_integer(vm, args[1])
    if index == ABSENT:
        return retry_with_index(vm, args, count, 1)
    cdef int64_t at = place_bound(word_sized(vm, index, OVERFLOW_ERROR), array_size(vm, array), False)
    splice_list(vm, array, at, 0, 1)
    set_list_item(vm, array, at, args[2])
    return NONE

cdef Value py_list_pop(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value array = receiver_of(vm, args), index = as_integer(vm, args[1]) if count > 1 else -ONE
    if index == ABSENT:
        return retry_with_index(vm, args, count, 1)
    word_sized(vm, index, OVERFLOW_ERROR)
    cdef int64_t at = place_index(vm, array, index, "pop index out of range" if array_size(vm, array)
                                  else "pop from empty list")
    cdef Value item = list_item(vm, array, at)
    splice_list(vm, array, at, 1, 0)
    return item

cdef Value py_list_clear(Machine* vm, Value* args, int64_t _) noexcept nogil:
    clear_list(vm, receiver_of(vm, args))
    return NONE

cdef Value py_list_copy(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return copy_sequence(vm, LIST, receiver_of(vm, args))

cdef Value py_list_reverse(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value item, array = receiver_of(vm, args), holder = array_store(vm, array)
    cdef int64_t index, last = array_size(vm, array) - 1
    charge(vm, last + 1 >> 1)
    for index in range(last + 1 >> 1):
        item = item_at(vm, holder, index)
        store(vm, slots(holder), ITEMS + index, item_at(vm, holder, last - index))
        store(vm, slots(holder), ITEMS + last - index, item)
    return NONE

cdef Value py_list_reversed(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value array = receiver_of(vm, args)
    return py_reversed(vm, &array, 1)

cdef void install_list_type(Machine* vm) noexcept nogil:
    define_sequence_methods(vm, LIST_CLASS)
    mark_unhashable(vm, LIST_CLASS)
    native_method(vm, LIST_CLASS, "@staticmethod _construct(iterable=, /)", py_sequence_of, LIST)
    native_method(vm, LIST_CLASS, "__setitem__(index, value, /)", py_list_setitem, 0)
    native_method(vm, LIST_CLASS, "__delitem__(index, /)", py_list_setitem, 0)
    native_method(vm, LIST_CLASS, "__iadd__(iterable, /)", py_list_extend, True)
    native_method(vm, LIST_CLASS, "__imul__(times, /)", py_sequence_multiply, True)
    native_method(vm, LIST_CLASS, "__reversed__()", py_list_reversed, 0)
    native_method(vm, LIST_CLASS, "append(item, /)", py_list_append, 0)
    native_method(vm, LIST_CLASS, "extend(iterable, /)", py_list_extend, False)
    native_method(vm, LIST_CLASS, "insert(index, item, /)", py_list_insert, 0)
    native_method(vm, LIST_CLASS, "pop(index=, /)", py_list_pop, 0)
    native_method(vm, LIST_CLASS, "remove(item, /)", py_sequence_search, FOR_REMOVAL)
    native_method(vm, LIST_CLASS, "clear()", py_list_clear, 0)
    native_method(vm, LIST_CLASS, "copy()", py_list_copy, 0)
    native_method(vm, LIST_CLASS, "reverse()", py_list_reverse, 0)
    native_function(vm, "_list_of(*items)", py_list_of, 0)
    native_function(vm, "_extend_list(items, iterable, /)", py_extend_display, 0)
