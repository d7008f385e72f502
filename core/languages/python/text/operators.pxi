# The operators of str, bytes and bytearray, and the conversions to and from text and characters.

cdef enum:
    SHORTEST_ROPE = 1024        # characters
    STRESSED_ROPE = 16


cdef Value str_length(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value receiver = unflattened_receiver(vm, args)
    return fixnum(str_size(receiver) if is_rope(receiver) else any_length(vm, receiver))

cdef Value str_hash(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value receiver = unflattened_receiver(vm, args)
    return fixnum(rope_hash(vm, receiver) if is_rope(receiver) else text_hash(vm, receiver))

cdef int binary_order(Machine* vm, Value left, Value right) noexcept nogil:
    cdef TextSpan first = any_span(vm, left), second = any_span(vm, right)
    cdef int64_t common = min(first.length, second.length)
    charge(vm, common >> 6)
    cdef int difference = memcmp(first.data, second.data, common)
    return order_of(difference, 0) if difference else order_of(first.length, second.length)

cdef Value compare_texts(Machine* vm, Value left, Value right, int orders) noexcept nogil:
    if orders == SAME or orders == LESS | MORE:
        return boolean(texts_equal(vm, left, right) == (orders == SAME))
    return boolean(text_order(vm, left, right) & orders)

cdef Value compare_ropes(Machine* vm, Value left, Value right, int orders) noexcept nogil:
    right = right if is_rope(right) else operand_for(vm, TEXT, right)
    if right == ABSENT or not is_str(left):
        return NOT_IMPLEMENTED
    if orders == SAME or orders == LESS | MORE:
        return boolean(strs_equal(vm, left, right) == (orders == SAME))
    return boolean(str_order(vm, left, right) & orders)

cdef Value str_compare(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Its variant is the orders for which it is true."""
    cdef Value left = unflattened_receiver(vm, args)
    cdef int orders = variant(vm)
    if unlikely(is_rope(left) or is_rope(args[1])):
        return compare_ropes(vm, left, args[1], orders)
    cdef Value right = operand_for(vm, kind_of(left), args[1])
    if right == ABSENT:
        return NOT_IMPLEMENTED
    return compare_texts(vm, left, right, orders) if is_text(left) else boolean(binary_order(vm, left, right) & orders)

cdef inline bint is_worth_sharing(Machine* vm, Value text) noexcept nogil:
    """Says whether to append to a text or a rope without copying it. Under stress short ones are too, to test ropes."""
    return str_size(text) >= (STRESSED_ROPE if vm.stressed else SHORTEST_ROPE) and not is_loading(vm)

cdef inline Value added_strs(Machine* vm, Value left, Value right) noexcept nogil:
    """Joins a text or a rope, and a text."""
    if text_bytes(right) == 0 or str_size(left) == 0:
        return unflattened(vm, right) if text_bytes(right) else left
    if unlikely(is_worth_sharing(vm, left)) and text_length(right) < str_size(left) <= LONGEST_ROPE // 2:
        return appended_str(vm, left, right)
    return joined_texts(vm, flattened(vm, left), right)

cdef Value str_add(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value operand = operand_for(vm, TEXT, args[1])
    cdef Value receiver = unflattened_receiver(vm, args)
    return NOT_IMPLEMENTED if operand == ABSENT else added_strs(vm, receiver, operand)

cdef Value binary_add(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan right, left = receiver_span(vm, args)
    cdef Value made, operand = operand_for(vm, left.kind, args[1])
    if operand == ABSENT:
        return NOT_IMPLEMENTED
    right = any_span(vm, operand)
    made = start_result(vm, left.kind, left.length + right.length, False)
    copy_span(made, copy_span(made, 0, &left, 0, left.length), &right, 0, right.length)
    return finish_result(vm, left.kind, made)

cdef Value str_multiply(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args)
    cdef Value copies = as_integer(vm, args[1])
    if copies == ABSENT:
        return NOT_IMPLEMENTED if special(vm, args[1], "__index__") == ABSENT else retry_with_index(vm, args, count, 1)
    if not is_fixnum(copies) and length_of(copies) > sizeof(int64_t):
        raise_as(vm, OVERFLOW_ERROR, "cannot fit 'int' into an index-sized integer")
    cdef int64_t length = total_size(max(clamped_size(copies), 0), span.length)
    if length <= span.length:
        return span_part(vm, &span, 0, length)
    cdef Value made = start_result(vm, span.kind, length, span.wide)
    cdef int64_t filled = copy_span(made, 0, &span, 0, span.length)
    cdef TextSpan so_far = text_span(made)
    while filled < length:
        filled = copy_span(made, filled, &so_far, 0, min(filled, length - filled))
    return finish_result(vm, span.kind, made)


cdef inline uint8_t bytearray_item(Machine* vm, Value array, int64_t index) noexcept nogil:
    cdef Value word = item_at(vm, array_store(vm, array), index >> 3)
    return (<uint8_t*>&word)[index & 7]

cdef int64_t place_in_text(Machine* vm, Value receiver, Value integer) noexcept nogil:
    """Returns the place that an index names, or raises."""
    cdef int64_t length = any_length(vm, receiver), index = clamped_size(integer)
    if not -length <= index < length:
        raise_as(vm, INDEX_ERROR,
                 "cannot fit 'int' into an index-sized integer" if not is_fixnum(integer) and length_of(integer) > 8
                 else "string index out of range" if is_text(receiver)
                 else "index out of range" if has_kind(receiver, BYTES) else "bytearray index out of range")
    return index + length if index < 0 else index

cdef Value retry_with_text_index(Machine* vm, Value receiver, Value* args, int64_t count) noexcept nogil:
    if special(vm, args[1], "__index__") == ABSENT:
        raise_as(vm, TYPE_ERROR, "string indices must be integers, not '%T'" if is_text(receiver)
                 else "byte indices must be integers or slices, not %T" if has_kind(receiver, BYTES)
                 else "bytearray indices must be integers or slices, not %T", args[1])
    return retry_with_index(vm, args, count, 1)

cdef Value sliced_text(Machine* vm, Value receiver, const Slice* part) noexcept nogil:
    cdef int64_t index, start = part.start if part.count else 0
    cdef const char* data
    if part.step == 1 and has_kind(receiver, BYTE_ARRAY):
        data = raw_bytes(vm, array_store(vm, receiver), start, start + part.count)
        return bytearray_from_data(vm, <const uint8_t*>data, part.count)
    if part.step == 1:
        return subtext(vm, receiver, start, start + part.count)
    cdef TextSpan span = any_span(vm, receiver)
    cdef Value made = start_result(vm, span.kind, part.count, span.wide)
    charge(vm, part.count >> 2)
    for index in range(part.count):
        set_result_char(made, index, span_char(&span, start + index * part.step))
    return finish_result(vm, span.kind, narrowest(vm, made))

cdef Value sliced_rope(Machine* vm, Value rope, const Slice* part) noexcept nogil:
    if part.step != 1:
        return sliced_text(vm, flat_copy(vm, rope), part)
    return rope if part.count == str_size(rope) else rope_part(vm, rope, part.start, part.start + part.count)

cdef Value str_getitem(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value receiver = unflattened_receiver(vm, args), integer = as_integer(vm, args[1])
    cdef Slice part
    if unlikely(is_rope(receiver)):
        if has_kind(args[1], SLICE) and resolve_slice(vm, args[1], str_size(receiver), &part):
            return sliced_rope(vm, receiver, &part)
        if is_fixnum(integer) and position_in(integer, str_size(receiver)) >= 0:
            return rope_item(vm, receiver, position_in(integer, str_size(receiver)))
        receiver = flat_copy(vm, receiver)
    if has_kind(args[1], SLICE):
        if not resolve_slice(vm, args[1], any_length(vm, receiver), &part):
            return retry_with_slice(vm, args, count, 1)
        return sliced_text(vm, receiver, &part)
    if integer == ABSENT:
        return retry_with_text_index(vm, receiver, args, count)
    cdef int64_t index = place_in_text(vm, receiver, integer)
    if is_text(receiver):
        return text_of_char(vm, char_at(receiver, index))
    return fixnum(narrow_data(receiver)[index] if has_kind(receiver, BYTES) else bytearray_item(vm, receiver, index))


cdef Value str_repr(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args)
    vm.text.count = 0
    if span.kind == BYTE_ARRAY:
        put_format(vm, "%T(", args)
        put_text_literal(vm, bytes_from_data(vm, span.data, span.length), True)
        put_char(vm, c')')
    else:
        put_text_literal(vm, span.source, False)
    return finish_text(vm)

cdef Value str_itself(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return unflattened_receiver(vm, args)

cdef Value construct_str(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value value = given(args, count, 0)
    if value == ABSENT:
        return empty_text
    if given(args, count, 1) != ABSENT or given(args, count, 2) != ABSENT:
        if is_text(payload_of(vm, value)):
            raise_as(vm, TYPE_ERROR, "decoding str is not supported")
        if not is_binary(payload_of(vm, value)):
            raise_as(vm, TYPE_ERROR, "decoding to str: need a bytes-like object, %T found", value)
        return transcode_span(vm, binary_span(vm, value), given(args, count, 1), given(args, count, 2), "str")
    return text_by_str(vm, args)

cdef Value builtin_chr(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value code = as_integer(vm, args[0])
    if code == ABSENT:
        return retry_with_index(vm, args, count, 0)
    if not -0x80000000LL <= clamped_size(code) < 0x80000000LL:
        raise_as(vm, OVERFLOW_ERROR, "Python int too large to convert to C int")
    if not 0 <= integer_of(code) < 0x110000:
        raise_as(vm, VALUE_ERROR, "chr() arg not in range(0x110000)")
    return text_of_char(vm, integer_of(code))

cdef Value builtin_ord(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value value = payload_of(vm, args[0])
    if not is_text(value) and not is_binary(value):
        raise_as(vm, TYPE_ERROR, "ord() expected string of length 1, but %T found", args[0])
    cdef TextSpan span = any_span(vm, value)
    if span.length != 1:
        raise_as(vm, TYPE_ERROR, "ord() expected a character, but string of length %d found", span.length)
    return fixnum(span_char(&span, 0))

cdef Value str_translate(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value change, text = receiver_of(vm, args), table = args[1]
    cdef int64_t index, entry
    if not has_kind(table, DICT):
        return hand_over_two(vm, "_translate", text, table)
    charge(vm, 3 * text_length(text))
    vm.text.count = 0
    for index in range(text_length(text)):
        change = fixnum(char_at(text, index))
        entry = find_simple(vm, table, change)
        if entry != NO_ENTRY:
            change = ABSENT if entry == UNDECIDED else entry_part(vm, table, entry, DICT_VALUE)
        if is_fixnum(change) and 0 <= integer_of(change) < 0x110000:
            put_char(vm, integer_of(change))
        elif is_text(change):
            put_text(vm, change)
        elif change != NONE:
            return hand_over_two(vm, "_translate", text, table)
    return finish_text(vm)


cdef void install_text_operators(Machine* vm) noexcept nogil:
    shared_method(vm, "__len__()", str_length, 0)
    shared_method(vm, "__eq__(value, /)", str_compare, SAME)
    shared_method(vm, "__ne__(value, /)", str_compare, LESS | MORE)
    shared_method(vm, "__lt__(value, /)", str_compare, LESS)
    shared_method(vm, "__le__(value, /)", str_compare, LESS | SAME)
    shared_method(vm, "__gt__(value, /)", str_compare, MORE)
    shared_method(vm, "__ge__(value, /)", str_compare, MORE | SAME)
    native_method(vm, STR_CLASS, "__add__(value, /)", str_add, 0)
    binary_method(vm, "__add__(value, /)", binary_add, 0)
    shared_method(vm, "__mul__(value, /)", str_multiply, 0)
    shared_method(vm, "__rmul__(value, /)", str_multiply, 0)
    shared_method(vm, "__getitem__(key, /)", str_getitem, 0)
    shared_method(vm, "__repr__()", str_repr, 0)
    binary_method(vm, "__str__()", str_repr, 0)
    native_method(vm, STR_CLASS, "__hash__()", str_hash, 0)
    native_method(vm, BYTES_CLASS, "__hash__()", str_hash, 0)
    native_method(vm, STR_CLASS, "__str__()", str_itself, 0)
    native_method(vm, BYTES_CLASS, "__bytes__()", str_itself, 0)
    native_method(vm, STR_CLASS, "translate(table, /)", str_translate, 0)
    native_method(vm, STR_CLASS, "@staticmethod _construct(object=, encoding=, errors=)", construct_str, 0)
    native_function(vm, "chr(i, /)", builtin_chr, 0)
    native_function(vm, "ord(c, /)", builtin_ord, 0)
