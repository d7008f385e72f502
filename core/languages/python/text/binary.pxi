# What only bytes and bytearray do: being made of numbers, hexadecimal, translation by a table, and changing in place.

cdef Value bytes_of(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Returns the bytes of bytes or a bytearray, or of a list or a tuple of plain bytes' numbers; and otherwise None."""
    cdef Value source = payload_of(vm, args[0])
    cdef TextSpan span
    cdef int64_t index
    if is_binary(source):
        span = any_span(vm, source)
        return source if span.kind == BYTES else bytes_from_data(vm, span.data, span.length)
    if not has_kind(args[0], LIST) and not has_kind(args[0], TUPLE):
        return NONE
    cdef int64_t size = sequence_size(vm, source)
    cdef Value* numbers = sequence_items(vm, source, 0, size)
    cdef Value made = new_text(vm, BYTES, size, False)
    charge(vm, size >> 2)
    for index in range(size):
        if numbers[index] & ~fixnum(255):
            return NONE
        narrow_data(made)[index] = integer_of(numbers[index])
    return made

cdef Value new_bytearray(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan span = binary_span(vm, args[0])
    return bytearray_from_data(vm, span.data, span.length)

cdef Value hexadecimal_of(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan span = binary_span(vm, args[0])
    cdef int64_t index
    vm.text.count = 0
    make_text_room(vm, 2 * span.length)
    for index in range(span.length):
        put_hexadecimal(vm, span.data[index], 2)
    return finish_text(vm)

cdef Value bytes_translate(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args), table = span if args[1] == NONE else binary_span(vm, args[1])
    cdef TextSpan unwanted = text_span(empty_text) if given(args, count, 2) == ABSENT else binary_span(vm, args[2])
    cdef uint8_t is_unwanted[256]
    cdef int64_t index, size = 0
    if args[1] != NONE and table.length != 256:
        raise_as(vm, VALUE_ERROR, "translation table must be 256 characters long")
    charge(vm, 8 + (span.length + unwanted.length >> 2))
    memset(is_unwanted, 0, 256)
    for index in range(unwanted.length):
        is_unwanted[unwanted.data[index]] = True
    cdef Value made = start_result(vm, span.kind, span.length, False)
    for index in range(span.length):
        if not is_unwanted[span.data[index]]:
            narrow_data(made)[size] = span.data[index] if args[1] == NONE else table.data[span.data[index]]
            size += 1
    return finish_result(vm, span.kind, subtext(vm, made, 0, size))


cdef void splice_bytes(Machine* vm, Value array, int64_t start, int64_t end, const uint8_t* data,
                       int64_t count) noexcept nogil:
    """Replaces a range of a bytearray with data that is not its own."""
    cdef int64_t size = array_size(vm, array), resized = size - (end - start) + count
    cdef Value grown, vector = array_store(vm, array)
    if resized > length_of(vector) or resized < length_of(vector) >> 2:
        grown = make_long(vm, BYTEVECTOR, resized + (resized >> 1) + 8)
        memcpy(items(grown), raw_bytes(vm, vector, 0, start), start)
        memcpy(<char*>items(grown) + start + count, raw_bytes(vm, vector, end, size), size - end)
        memset(<char*>items(grown) + resized, 0, length_of(grown) - resized)
        store(vm, slots(array), ARRAY_STORE, grown)
    elif resized != size and end < size:
        store_bytes(vm, vector, start + count, raw_bytes(vm, vector, end, size), size - end)
    store_bytes(vm, array_store(vm, array), start, data, count)
    if resized != size:
        store(vm, slots(array), ARRAY_SIZE, fixnum(resized))

cdef Value bytearray_append(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value array = receiver_of(vm, args), integer = as_integer(vm, args[1])
    if integer == ABSENT:
        return retry_with_index(vm, args, count, 1)
    cdef uint8_t byte = byte_value(vm, integer)
    splice_bytes(vm, array, array_size(vm, array), array_size(vm, array), &byte, 1)
    return NONE

cdef Value assign_bytearray_slice(Machine* vm, Value array, Value* args, int64_t count) noexcept nogil:
    cdef Slice part
    cdef int64_t index
    if not is_binary(payload_of(vm, args[2])):
        return hand_over(vm, "_assign_bytes", args, count)
    if not resolve_slice(vm, args[1], array_size(vm, array), &part):
        return retry_with_slice(vm, args, count, 1)
    cdef TextSpan new = text_span(bytes_of(vm, args + 2, 1))
    if part.step == 1:
        splice_bytes(vm, array, part.start, part.start + part.count, new.data, new.length)
    elif new.length == 0:
        remove_spaced_bytes(vm, array, &part)
    elif new.length != part.count:
        raise_as(vm, VALUE_ERROR, "attempt to assign bytes of size %d to extended slice of size %d", new.length, part.count)
    else:
        charge(vm, part.count)
        for index in range(part.count):
            store_bytes(vm, array_store(vm, array), part.start + index * part.step, new.data + index, 1)
    return NONE

cdef void remove_spaced_bytes(Machine* vm, Value array, const Slice* part) noexcept nogil:
    if part.count == 0:
        return
    cdef TextSpan span = bytearray_span(vm, array)
    cdef Value kept = new_text(vm, BYTES, span.length - part.count, False)
    cdef int64_t index, at, start = 0, filled = 0
    charge(vm, 2 * part.count)
    for index in range(part.count):
        at = part.start + (index if part.step > 0 else part.count - 1 - index) * part.step
        filled, start = copy_span(kept, filled, &span, start, at), at + 1
    splice_bytes(vm, array, 0, span.length, narrow_data(kept), copy_span(kept, filled, &span, start, span.length))

cdef Value bytearray_setitem(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value array = receiver_of(vm, args), index = as_integer(vm, args[1]), integer = as_integer(vm, args[2])
    if has_kind(args[1], SLICE):
        return assign_bytearray_slice(vm, array, args, count)
    if index == ABSENT:
        return retry_with_text_index(vm, array, args, count)
    if integer == ABSENT:
        return retry_with_index(vm, args, count, 2)
    cdef uint8_t byte = byte_value(vm, integer)
    store_bytes(vm, array_store(vm, array), place_in_text(vm, array, index), &byte, 1)
    return NONE

cdef Value bytearray_delitem(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value array = receiver_of(vm, args), index = as_integer(vm, args[1])
    cdef Slice part
    if has_kind(args[1], SLICE):
        if not resolve_slice(vm, args[1], array_size(vm, array), &part):
            return retry_with_slice(vm, args, count, 1)
    elif index == ABSENT:
        return retry_with_text_index(vm, array, args, count)
    else:
        part.start, part.step, part.count = place_in_text(vm, array, index), 1, 1
    if part.step == 1:
        splice_bytes(vm, array, part.start, part.start + part.count, narrow_data(empty_text), 0)
    else:
        remove_spaced_bytes(vm, array, &part)
    return NONE

cdef Value bytearray_iadd(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value array = receiver_of(vm, args)
    if not is_binary(payload_of(vm, args[1])):
        raise_as(vm, TYPE_ERROR, "can't concat %T to %T", args[1], args[0])
    cdef TextSpan more = text_span(bytes_of(vm, args + 1, 1))
    splice_bytes(vm, array, array_size(vm, array), array_size(vm, array), more.data, more.length)
    return args[0]


cdef void install_binary(Machine* vm) noexcept nogil:
    binary_method(vm, "translate(table, /, delete=)", bytes_translate, 0)
    native_method(vm, BYTEARRAY_CLASS, "append(item, /)", bytearray_append, 0)
    native_method(vm, BYTEARRAY_CLASS, "__setitem__(key, value, /)", bytearray_setitem, 0)
    native_method(vm, BYTEARRAY_CLASS, "__delitem__(key, /)", bytearray_delitem, 0)
    native_method(vm, BYTEARRAY_CLASS, "__iadd__(value, /)", bytearray_iadd, 0)
    native_function(vm, "_bytes_of(source, /)", bytes_of, 0)
    native_function(vm, "_new_bytearray(data, /)", new_bytearray, 0)
    native_function(vm, "_hexadecimal(data, /)", hexadecimal_of, 0)
