# Finding, counting and replacing in str, bytes and bytearray. A search is charged for the comparisons that it makes.

cdef enum:
    FROM_RIGHT = 1
    MUST_FIND = 2
    COUNTING = 4


cdef bint matches_at(Machine* vm, const TextSpan* span, int64_t at, const TextSpan* sought) noexcept nogil:
    """Says whether `sought`, which must fit there, is at that place."""
    cdef int64_t index = 0
    if sought.length and span_char(span, at + sought.length - 1) != span_char(sought, sought.length - 1):
        return False
    while index < sought.length - 1 and span_char(span, at + index) == span_char(sought, index):
        index += 1
    charge(vm, index >> 2)
    return index >= sought.length - 1

cdef int64_t find_forward(Machine* vm, const TextSpan* span, const TextSpan* sought, int64_t start,
                          int64_t end) noexcept nogil:
    """Returns the first place of `sought` between `start` and `end`, or -1."""
    cdef int64_t at, stop = end - sought.length + 1
    cdef const uint8_t* hit
    if start >= stop or sought.wide > span.wide:
        return -1
    if sought.length == 0:
        return start
    cdef Char first = span_char(sought, 0)
    while start < stop:
        if span.wide:
            at = start
            while at < stop and span_char(span, at) != first:
                at += 1
        else:
            hit = <const uint8_t*>memchr(span.data + start, first, stop - start)
            at = stop if hit == NULL else hit - span.data
        charge(vm, 2 + (at - start >> (3 if span.wide else 6)))
        if at < stop and matches_at(vm, span, at, sought):
            return at
        start = at + 1
    return -1

cdef int64_t find_backward(Machine* vm, const TextSpan* span, const TextSpan* sought, int64_t start,
                           int64_t end) noexcept nogil:
    """Returns the last place of `sought` between `start` and `end`, or -1."""
    cdef int64_t at = end - sought.length
    while at >= start and not matches_at(vm, span, at, sought):
        at -= 1
    charge(vm, end - sought.length - at >> 1)
    return at if at >= start else -1

cdef int64_t count_matches(Machine* vm, const TextSpan* span, const TextSpan* sought, int64_t start, int64_t end,
                           int64_t most) noexcept nogil:
    cdef int64_t at, found = 0
    if sought.length == 0:
        return min(max(end - start + 1, 0), most)
    cdef Char code = span_char(sought, 0)
    if sought.length == 1 and most >= end - start:
        charge(vm, max(end - start, 0) >> 3)
        for at in range(start, end):
            found += span_char(span, at) == code
        return found
    while found < most:
        at = find_forward(vm, span, sought, start, end)
        if at < 0:
            break
        found, start = found + 1, at + sought.length
    return found


cdef int read_search_bounds(Machine* vm, Value* args, int64_t count, int64_t length, int64_t* bounds) noexcept nogil:
    """Reads `start` and `end`, which are arguments 2 and 3. Returns the number of one that needs `__index__`, or 0."""
    cdef int which
    cdef Value integer
    cdef int64_t bound
    bounds[0], bounds[1] = 0, length
    for which in range(2, count):
        if not is_given(args, count, which):
            continue
        integer = as_integer(vm, args[which])
        if integer == ABSENT:
            if special(vm, args[which], "__index__") == ABSENT:
                raise_as(vm, TYPE_ERROR, "slice indices must be integers or None or have an __index__ method")
            return which
        bound = clamped_size(integer)
        bounds[which - 2] = max(bound + length, 0) if bound < 0 else bound
    bounds[1] = min(bounds[1], length)
    return 0

cdef uint8_t byte_value(Machine* vm, Value integer) noexcept nogil:
    if not is_fixnum(integer) or not 0 <= integer_of(integer) < 256:
        raise_as(vm, VALUE_ERROR, "byte must be in range(0, 256)")
    return integer_of(integer)

cdef bint read_sought(Machine* vm, Kind kind, Value value, TextSpan* sought, const char* complaint) noexcept nogil:
    """Reads what is searched for, which in bytes may be a number. Returns false if it needs `__index__`."""
    cdef Value operand = operand_for(vm, kind, value)
    if operand == ABSENT and kind != TEXT and as_integer(vm, value) != ABSENT:
        operand = latin_texts[byte_value(vm, as_integer(vm, value))]
    if operand != ABSENT:
        sought[0] = any_span(vm, operand)
    elif kind == TEXT or special(vm, value, "__index__") == ABSENT:
        raise_as(vm, TYPE_ERROR, complaint, value)
    return operand != ABSENT

cdef Value str_find(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TextSpan sought, span = receiver_span(vm, args)
    cdef int64_t bounds[2]
    cdef int64_t at
    cdef int how = variant(vm), unread = read_search_bounds(vm, args, count, span.length, bounds)
    if unread or not read_sought(vm, span.kind, args[1], &sought, "must be str, not %T" if span.kind == TEXT
                                 else "argument should be integer or bytes-like object, not '%T'"):
        return retry_with_index(vm, args, count, unread or 1)
    if how == COUNTING:
        return fixnum(count_matches(vm, &span, &sought, bounds[0], bounds[1], UNLIMITED))
    if how & FROM_RIGHT:
        at = find_backward(vm, &span, &sought, bounds[0], bounds[1]) if bounds[0] + sought.length <= bounds[1] else -1
    else:
        at = find_forward(vm, &span, &sought, bounds[0], bounds[1])
    if at < 0 and how & MUST_FIND:
        raise_as(vm, VALUE_ERROR, "substring not found" if span.kind == TEXT else "subsection not found")
    return fixnum(at)

cdef Value str_contains(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TextSpan sought, span = receiver_span(vm, args)
    if not read_sought(vm, span.kind, args[1], &sought, "'in <string>' requires string as left operand, not %T"
                       if span.kind == TEXT else "a bytes-like object is required, not '%T'"):
        return retry_with_index(vm, args, count, 1)
    return boolean(find_forward(vm, &span, &sought, 0, span.length) >= 0)

cdef bint has_affix(Machine* vm, const TextSpan* span, const TextSpan* affix, int64_t start, int64_t end,
                    bint at_end) noexcept nogil:
    return start + affix.length <= end and matches_at(vm, span, end - affix.length if at_end else start, affix)

cdef bint rope_has_affix(Machine* vm, Value rope, Value affix, int64_t start, int64_t end, bint at_end) noexcept nogil:
    cdef int64_t length = text_length(affix), at = end - length if at_end else start
    return start + length <= end and texts_equal(vm, rope_part(vm, rope, at, at + length), affix)

cdef Value str_startswith(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value receiver = unflattened_receiver(vm, args), choices = payload_of(vm, args[1])
    cdef TextSpan affix, span = (TextSpan(NULL, str_size(receiver), False, TEXT, receiver) if unlikely(is_rope(receiver))
                                 else any_span(vm, receiver))
    cdef int64_t bounds[2]
    cdef int64_t index
    cdef int unread = read_search_bounds(vm, args, count, span.length, bounds)
    cdef bint at_end = variant(vm), is_tuple = has_kind(choices, TUPLE)
    if unread:
        return retry_with_index(vm, args, count, unread)
    if not is_tuple and operand_for(vm, span.kind, choices) == ABSENT:
        raise_as(vm, TYPE_ERROR, "%t first arg must be str or a tuple of str, not %T" if span.kind == TEXT
                 else "%t first arg must be bytes or a tuple of bytes, not %T", native_of(vm.callee).name, args[1])
    for index in range(length_of(choices) if is_tuple else 1):
        charge(vm, 2)
        affix = operand_span(vm, span.kind, items(choices)[index] if is_tuple else choices,
                             "tuple for endswith must only contain str, not %T" if at_end
                             else "tuple for startswith must only contain str, not %T")
        if (rope_has_affix(vm, receiver, affix.source, bounds[0], bounds[1], at_end) if unlikely(is_rope(receiver))
                else has_affix(vm, &span, &affix, bounds[0], bounds[1], at_end)):
            return TRUE
    return FALSE

cdef Value str_removeprefix(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef bint at_end = variant(vm)
    cdef TextSpan span = receiver_span(vm, args)
    cdef TextSpan affix = operand_span(vm, span.kind, args[1], "removesuffix() argument must be str, not %T" if at_end
                                       else "removeprefix() argument must be str, not %T")
    cdef int64_t cut = affix.length if has_affix(vm, &span, &affix, 0, span.length, at_end) else 0
    return span_part(vm, &span, 0, span.length - cut) if at_end else span_part(vm, &span, cut, span.length)

cdef Value str_replace(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args)
    cdef TextSpan old = operand_span(vm, span.kind, args[1], "replace() argument 1 must be str, not %T")
    cdef TextSpan new = operand_span(vm, span.kind, args[2], "replace() argument 2 must be str, not %T")
    cdef int64_t index, at, most = -1, start = 0, filled = 0
    if not read_size(vm, given(args, count, 3), &most):
        return retry_with_index(vm, args, count, 3)
    most = count_matches(vm, &span, &old, 0, span.length, UNLIMITED if most < 0 else most)
    if most == 0:
        return span_copy(vm, &span)
    cdef Value made = start_result(vm, span.kind, span.length - most * old.length + total_size(most, new.length),
                                   span.wide or new.wide)
    charge(vm, 2 * most)
    for index in range(most):
        at = find_forward(vm, &span, &old, start, span.length) if old.length else index
        filled = copy_span(made, copy_span(made, filled, &span, start, at), &new, 0, new.length)
        start = at + old.length
    copy_span(made, filled, &span, start, span.length)
    return narrowest(vm, made) if old.wide else finish_result(vm, span.kind, made)


cdef void install_searching(Machine* vm) noexcept nogil:
    shared_method(vm, "find(sub, start=, end=, /)", str_find, 0)
    shared_method(vm, "rfind(sub, start=, end=, /)", str_find, FROM_RIGHT)
    shared_method(vm, "index(sub, start=, end=, /)", str_find, MUST_FIND)
    shared_method(vm, "rindex(sub, start=, end=, /)", str_find, MUST_FIND | FROM_RIGHT)
    shared_method(vm, "count(sub, start=, end=, /)", str_find, COUNTING)
    shared_method(vm, "__contains__(key, /)", str_contains, 0)
    shared_method(vm, "startswith(prefix, start=, end=, /)", str_startswith, False)
    shared_method(vm, "endswith(suffix, start=, end=, /)", str_startswith, True)
    shared_method(vm, "removeprefix(prefix, /)", str_removeprefix, False)
    shared_method(vm, "removesuffix(suffix, /)", str_removeprefix, True)
    shared_method(vm, "replace(old, new, count=, /)", str_replace, 0)
