# Splitting, joining, stripping and padding str, bytes and bytearray.

cdef enum:
    LEFT_SIDE = 1
    RIGHT_SIDE = 2


cdef inline void push_part(Machine* vm, const TextSpan* span, int64_t start, int64_t end) noexcept nogil:
    charge(vm, 3)
    if likely(span.kind == TEXT and not span.wide and end - start > 1):
        push(vm, &vm.work, narrow_copy(vm, TEXT, span.data + start, end - start))
    else:
        push(vm, &vm.work, span_part(vm, span, start, end))

cdef Value pop_parts(Machine* vm, int64_t base, bint backward) noexcept nogil:
    """Returns a list of what has been pushed on `vm.work` since it had `base` values."""
    cdef int64_t index, size = vm.work.count - base
    cdef Value made = new_list(vm, size)
    for index in range(size):
        fresh_items(made)[size - 1 - index if backward else index] = vm.work.data[base + index]
    vm.work.count = base
    return made

cdef void push_words(Machine* vm, TextSpan span, int64_t most) noexcept nogil:
    cdef int64_t start, at = 0
    while True:
        while at < span.length and is_space_at(&span, at):
            at += 1
        if at == span.length:
            return
        start, at, most = at, at if most else span.length, most - 1
        while at < span.length and not is_space_at(&span, at):
            at += 1
        push_part(vm, &span, start, at)

cdef void push_words_backward(Machine* vm, TextSpan span, int64_t most) noexcept nogil:
    cdef int64_t end, at = span.length
    while True:
        while at and is_space_at(&span, at - 1):
            at -= 1
        if at == 0:
            return
        end, at, most = at, at if most else 0, most - 1
        while at and not is_space_at(&span, at - 1):
            at -= 1
        push_part(vm, &span, at, end)

cdef void push_fields(Machine* vm, const TextSpan* span, const TextSpan* separator, int64_t most,
                      bint backward) noexcept nogil:
    cdef int64_t at, start = 0, end = span.length
    while most:
        at = find_backward(vm, span, separator, 0, end) if backward else find_forward(vm, span, separator, start, end)
        if at < 0:
            break
        if backward:
            push_part(vm, span, at + separator.length, end)
            end = at
        else:
            push_part(vm, span, start, at)
            start = at + separator.length
        most -= 1
    push_part(vm, span, start, end)

cdef TextSpan separator_span(Machine* vm, Kind kind, Value value, const char* complaint) noexcept nogil:
    cdef TextSpan separator = operand_span(vm, kind, value, complaint)
    if separator.length == 0:
        raise_as(vm, VALUE_ERROR, "empty separator")
    return separator

cdef Value str_split(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TextSpan separator, span = receiver_span(vm, args)
    cdef int64_t most = -1, base = vm.work.count
    cdef bint backward = variant(vm)
    if not read_size(vm, given(args, count, 2), &most):
        return retry_with_index(vm, args, count, 2)
    if is_given(args, count, 1):
        separator = separator_span(vm, span.kind, args[1], "must be str or None, not %T")
        push_fields(vm, &span, &separator, most, backward)
        return pop_parts(vm, base, backward)
    charge(vm, span.length if span.wide else span.length >> 2)
    if backward:
        push_words_backward(vm, span, most)
    else:
        push_words(vm, span, most)
    return pop_parts(vm, base, backward)

cdef Value str_splitlines(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args)
    cdef int64_t start, end, at = 0, base = vm.work.count
    cdef Value keeps_ends = as_integer(vm, args[1]) if is_given(args, count, 1) else 0
    if keeps_ends == ABSENT:
        return hand_over_two(vm, "_split_lines", span.source, args[1])
    charge(vm, 8 * span.length if span.wide else span.length >> 2)
    while at < span.length:
        start = at
        while at < span.length and not traits_at(&span, at) & LINE_BREAK_TRAIT:
            at += 1
        end = at
        at += at + 1 < span.length and span_char(&span, at) == c'\r' and span_char(&span, at + 1) == c'\n'
        at += at < span.length
        push_part(vm, &span, start, at if keeps_ends else end)
    return pop_parts(vm, base, False)

cdef Value str_partition(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args)
    cdef TextSpan separator = separator_span(vm, span.kind, args[1], "must be str, not %T")
    cdef bint backward = variant(vm)
    cdef Value parts[3]
    cdef int64_t after, at = (find_backward(vm, &span, &separator, 0, span.length) if backward
                              else find_forward(vm, &span, &separator, 0, span.length))
    after = at + separator.length
    if at < 0:
        at = after = 0 if backward else span.length
    parts[0], parts[1] = span_part(vm, &span, 0, at), span_part(vm, &span, at, after)
    parts[2] = span_part(vm, &span, after, span.length)
    if after > at and span.kind != BYTE_ARRAY:
        parts[1] = args[1]
    return tuple_of(vm, parts, 3)


cdef Value join_parts(Machine* vm, const TextSpan* separator, Value* parts, int64_t count) noexcept nogil:
    """Joins any values, never into a rope, and raises for one that does not suit the separator's type."""
    cdef int64_t index, filled = 0, size = total_size(max(count - 1, 0), separator.length)
    cdef bint wide = separator.wide and count > 1
    cdef Value part = ABSENT
    cdef TextSpan span
    charge(vm, 2 * count)
    for index in range(count):
        part = operand_for(vm, separator.kind, parts[index])
        if unlikely(part == ABSENT):
            raise_as(vm, TYPE_ERROR, "sequence item %d: expected str instance, %T found" if separator.kind == TEXT
                     else "sequence item %d: expected a bytes-like object, %T found", index, parts[index])
        size = min(size + any_length(vm, part), UNLIMITED)
        wide |= separator.kind == TEXT and is_wide(part)
    if count == 1 and is_text(part):
        return part
    cdef Value made = start_result(vm, separator.kind, size, wide)
    for index in range(count):
        if index and separator.length:
            filled = copy_span(made, filled, separator, 0, separator.length)
        span = text_span(parts[index]) if likely(is_text(parts[index])) else any_span(vm, payload_of(vm, parts[index]))
        filled = copy_span(made, filled, &span, 0, span.length)
    return finish_result(vm, separator.kind, made)

cdef Value str_join(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value receiver = receiver_of(vm, args), parts = quick_list(vm, args[1])
    if parts == ABSENT:
        if special(vm, args[1], "__iter__") == ABSENT and special(vm, args[1], "__getitem__") == ABSENT:
            raise_as(vm, TYPE_ERROR, "can only join an iterable")
        return retry_with_list(vm, args, count, 1)
    cdef TextSpan separator = any_span(vm, receiver)
    cdef int64_t size = sequence_size(vm, parts)
    return unflattened(vm, join_parts(vm, &separator, sequence_items(vm, parts, 0, size), size))

cdef Value concatenate_texts(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TextSpan nothing = text_span(empty_text)
    if count > 1 and is_str(args[0]) and unlikely(is_worth_sharing(vm, args[0])):
        return added_strs(vm, args[0], join_parts(vm, &nothing, args + 1, count - 1))
    return unflattened(vm, join_parts(vm, &nothing, args, count))


cdef inline bint is_stripped(Machine* vm, const TextSpan* span, int64_t at, const TextSpan* chars) noexcept nogil:
    """Says whether a character is among `chars`, or if that is NULL, whether it is a space."""
    cdef int64_t index
    charge(vm, 1 if chars == NULL else 1 + (chars.length >> 2))
    if chars == NULL:
        return is_space_at(span, at)
    for index in range(chars.length):
        if span_char(chars, index) == span_char(span, at):
            return True
    return False

cdef Value str_strip(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TextSpan listed, span = receiver_span(vm, args)
    cdef TextSpan* chars = NULL
    cdef int64_t start = 0, end = span.length
    cdef int sides = variant(vm)
    if is_given(args, count, 1):
        listed = operand_span(vm, span.kind, args[1], "lstrip arg must be None or str" if sides == LEFT_SIDE else
                              "rstrip arg must be None or str" if sides == RIGHT_SIDE else "strip arg must be None or str")
        chars = &listed
    while sides & LEFT_SIDE and start < end and is_stripped(vm, &span, start, chars):
        start += 1
    while sides & RIGHT_SIDE and start < end and is_stripped(vm, &span, end - 1, chars):
        end -= 1
    return span_part(vm, &span, start, end)


cdef Value padded_span(Machine* vm, const TextSpan* span, int64_t before, int64_t width, Char fill) noexcept nogil:
    """Returns the span with `before` of the fill on its left, and enough on its right to make a greater width."""
    cdef Value made = start_result(vm, span.kind, width, span.wide or fill > 255)
    cdef int64_t index
    charge(vm, width >> 3)
    for index in range(before):
        set_result_char(made, index, fill)
    for index in range(copy_span(made, before, span, 0, span.length), width):
        set_result_char(made, index, fill)
    return made

cdef Char fill_character(Machine* vm, Kind kind, Value value) noexcept nogil:
    cdef Value operand = operand_for(vm, kind, value)
    if kind != TEXT and (operand == ABSENT or any_length(vm, operand) != 1):
        raise_as(vm, TYPE_ERROR, "%t() argument 2 must be a byte string of length 1, not %T", native_of(vm.callee).name,
                 value)
    cdef TextSpan fill = operand_span(vm, kind, value, "The fill character must be a unicode character, not %T")
    if fill.length != 1:
        raise_as(vm, TYPE_ERROR, "The fill character must be exactly one character long")
    return span_char(&fill, 0)

cdef Value str_justify(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Its variant is the sides that get the fill."""
    cdef TextSpan span = receiver_span(vm, args)
    cdef int64_t before, width = 0
    if not read_size(vm, args[1], &width):
        return retry_with_index(vm, args, count, 1)
    cdef Char fill = c' ' if given(args, count, 2) == ABSENT else fill_character(vm, span.kind, args[2])
    cdef int64_t spare = width - span.length
    if spare <= 0:
        return span_copy(vm, &span)
    before = spare if variant(vm) == LEFT_SIDE else 0 if variant(vm) == RIGHT_SIDE else spare // 2 + (spare & width & 1)
    return finish_result(vm, span.kind, padded_span(vm, &span, before, width, fill))

cdef Value str_zfill(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args)
    cdef int64_t width = 0
    if not read_size(vm, args[1], &width):
        return retry_with_index(vm, args, count, 1)
    if width <= span.length:
        return span_copy(vm, &span)
    cdef Value made = padded_span(vm, &span, width - span.length, width, c'0')
    if span.length and span_char(&span, 0) in b"+-":
        set_result_char(made, 0, span_char(&span, 0))
        set_result_char(made, width - span.length, c'0')
    return finish_result(vm, span.kind, made)


cdef void install_splitting(Machine* vm) noexcept nogil:
    shared_method(vm, "split(sep=, maxsplit=)", str_split, False)
    shared_method(vm, "rsplit(sep=, maxsplit=)", str_split, True)
    shared_method(vm, "splitlines(keepends=)", str_splitlines, 0)
    shared_method(vm, "partition(sep, /)", str_partition, False)
    shared_method(vm, "rpartition(sep, /)", str_partition, True)
    shared_method(vm, "join(iterable, /)", str_join, 0)
    shared_method(vm, "strip(chars=, /)", str_strip, LEFT_SIDE | RIGHT_SIDE)
    shared_method(vm, "lstrip(chars=, /)", str_strip, LEFT_SIDE)
    shared_method(vm, "rstrip(chars=, /)", str_strip, RIGHT_SIDE)
    shared_method(vm, "center(width, fillchar=, /)", str_justify, LEFT_SIDE | RIGHT_SIDE)
    shared_method(vm, "ljust(width, fillchar=, /)", str_justify, RIGHT_SIDE)
    shared_method(vm, "rjust(width, fillchar=, /)", str_justify, LEFT_SIDE)
    shared_method(vm, "zfill(width, /)", str_zfill, 0)
    native_function(vm, "_concatenate(*texts)", concatenate_texts, 0)
