# Ropes: long texts that were made by appending, and share all but their last piece with the text that was appended to.
#
# A rope is a *prefix*, which is a text or another rope, and a *tail*, which is a text. Neither is empty and nothing changes,
# so sealing, forks and deltas need nothing of their own. Each rope also has a *jump* to an earlier prefix, chosen as in
# Myers's random-access stack, which finds any character in a logarithmic number of steps.
#
# To a program a rope is a `str`. To compiled code it is like an instance of a subclass: `is_text` is false of it, and
# `payload_of` gives a flat copy. A turn remembers its latest copies, and forgets them before it is sealed.

cdef enum:
    ROPE_LENGTH = 1             # in characters
    ROPE_PREFIX = 2
    ROPE_TAIL = 3
    ROPE_JUMP = 4
    ROPE_SHAPE = 5              # twice the number of its prefixes, plus 1 if any piece is wide
    ROPE_HASH = 6               # or 0 until it is known
    ROPE_TAIL_BYTES = 384       # up to this size, appending copies the tail and adds no piece
    LONGEST_ROPE = 1 << 30      # characters
    FLAT_COPIES = 4


cdef inline bint is_rope(Value value) noexcept nogil:
    return has_kind(value, ROPE)

cdef inline bint is_str(Value value) noexcept nogil:
    """Says whether the value is a text or a rope. The functions here whose names have `str` take either."""
    return is_text(value) or is_rope(value)

cdef inline int64_t str_size(Value text) noexcept nogil:
    return integer_of(slots(text)[ROPE_LENGTH]) if is_rope(text) else text_length(text)

cdef inline bint is_wide_str(Value text) noexcept nogil:
    return integer_of(slots(text)[ROPE_SHAPE]) & 1 if is_rope(text) else is_wide(text)

cdef inline int64_t prefix_count(Value text) noexcept nogil:
    return integer_of(slots(text)[ROPE_SHAPE]) >> 1 if is_rope(text) else 0

cdef inline Value jump_of(Value text) noexcept nogil:
    return slots(text)[ROPE_JUMP] if is_rope(text) else text

cdef inline Value last_piece(Value text) noexcept nogil:
    return slots(text)[ROPE_TAIL] if is_rope(text) else text


cdef void link_rope(Machine* vm, Value rope) noexcept nogil:
    """Fills in all that follows from a rope's prefix and tail."""
    cdef Value* cell = slots(rope)
    cdef Value prefix = cell[ROPE_PREFIX], jump = jump_of(prefix)
    cdef int64_t length = str_size(prefix) + text_length(cell[ROPE_TAIL]), count = prefix_count(prefix)
    cdef bint wide = is_wide_str(prefix) or is_wide(cell[ROPE_TAIL])
    # Pieces may be shared, so a small rope could stand for a text that there would never be room to read.
    if unlikely(length > LONGEST_ROPE or length << WIDE * wide >> 3 > vm.memory_words):
        throw(vm, OUT_OF_MEMORY)
    cell[ROPE_LENGTH], cell[ROPE_SHAPE], cell[ROPE_HASH] = fixnum(length), fixnum(2 * (count + 1) + wide), 0
    cell[ROPE_JUMP] = jump_of(jump) if count + prefix_count(jump_of(jump)) == 2 * prefix_count(jump) else prefix

cdef Value appended_str(Machine* vm, Value text, Value more) noexcept nogil:
    """Returns a rope of a text or a rope, and then a text. Neither may be empty."""
    if is_rope(text) and text_bytes(last_piece(text)) + text_bytes(more) <= ROPE_TAIL_BYTES:
        text, more = slots(text)[ROPE_PREFIX], joined_texts(vm, last_piece(text), more)
    charge(vm, 4)
    cdef Value* cell = new_object(vm, ROPE, ROPE_HASH)
    cell[ROPE_PREFIX], cell[ROPE_TAIL] = text, more
    link_rope(vm, object_at(cell))
    return object_at(cell)


cdef Value prefix_holding(Machine* vm, Value text, int64_t index) noexcept nogil:
    """Returns the text itself or the prefix of it whose last piece has that character."""
    cdef int64_t steps = 0
    while is_rope(text) and str_size(slots(text)[ROPE_PREFIX]) > index:
        text, steps = slots(text)[ROPE_JUMP if str_size(jump_of(text)) > index else ROPE_PREFIX], steps + 1
    charge(vm, steps)
    return text

cdef TextSpan piece_from(Machine* vm, Value text, int64_t index) noexcept nogil:
    """Returns the span from a character of a text or a rope to the end of the piece that has it."""
    text = prefix_holding(vm, text, index)
    cdef TextSpan span = text_span(last_piece(text))
    cdef int64_t rest = str_size(text) - index
    return TextSpan(span.data + (span.length - rest << WIDE * span.wide), rest, span.wide, TEXT, FALSE)

cdef Value rope_item(Machine* vm, Value rope, int64_t index) noexcept nogil:
    cdef TextSpan span = piece_from(vm, rope, index)
    return text_of_char(vm, span_char(&span, 0))

cdef Value gathered_text(Machine* vm, Value rope, int64_t start, int64_t end) noexcept nogil:
    """Copies at least one character of a rope into a text that is as wide as the whole rope."""
    cdef bint wide = is_wide_str(rope)
    cdef int64_t first, size = sizeof(Value) + (end - start << WIDE * wide)
    cdef TextSpan piece
    cdef Value made = allocate_long(vm, TEXT, size, 1 if wide else 3)
    items(made)[0] = WIDE * wide
    rope = prefix_holding(vm, rope, end - 1)
    while True:
        charge(vm, 1)
        piece = text_span(last_piece(rope))
        first = str_size(rope) - piece.length
        copy_span(made, max(first - start, 0), &piece, max(start - first, 0), end - first)
        if first <= start:
            return made
        rope, end = slots(rope)[ROPE_PREFIX], first

cdef Value rope_part(Machine* vm, Value rope, int64_t start, int64_t end) noexcept nogil:
    """Returns a text of the characters from `start` up to `end`, which must be in range and in order."""
    if end - start <= 1:
        return empty_text if end == start else rope_item(vm, rope, start)
    return narrowest(vm, gathered_text(vm, rope, start, end))


cdef Value flat_copy(Machine* vm, Value rope) noexcept nogil:
    """Returns a text that is equal to the rope. With no escape and no room for it, it notes the limit and gives ''."""
    cdef Value kept[2 * FLAT_COPIES]
    cdef Value copies = vm.registers.flat_copies
    cdef int64_t index, count = 0 if copies == FALSE else length_of(copies)
    cdef int64_t words = long_size(TEXT, str_size(rope) << WIDE * is_wide_str(rope)), used = 2
    for index in range(0, count, 2):
        if items(copies)[index] == rope:
            return items(copies)[index + 1]
    if not within_memory(vm, words):
        reach_limit(vm, OUT_OF_MEMORY)
        return empty_text
    kept[0], kept[1] = rope, gathered_text(vm, rope, 0, str_size(rope))
    for index in range(0, min(count, 2 * FLAT_COPIES - 2), 2):
        words += size_of(slots(items(copies)[index + 1]))
        if words <= vm.memory_words >> 2:       # the program should not run out of memory for copies that it cannot see
            kept[used], kept[used + 1], used = items(copies)[index], items(copies)[index + 1], used + 2
    vm.registers.flat_copies = tuple_of(vm, kept, used)
    return kept[1]

cdef inline Value flattened(Machine* vm, Value value) noexcept nogil:
    """Returns the flat copy of a rope, and any other value as it is."""
    return flat_copy(vm, value) if unlikely(is_rope(value)) else value

cdef Value unflattened(Machine* vm, Value text) noexcept nogil:
    """Returns the rope that the text is a recent copy of, or else the text. It is for a result that may be an argument."""
    cdef Value copies = vm.registers.flat_copies
    cdef int64_t index
    for index in range(0, 0 if copies == FALSE else length_of(copies), 2):
        if items(copies)[index + 1] == text:
            return items(copies)[index]
    return text

cdef int64_t rope_hash(Machine* vm, Value rope) noexcept nogil:
    cdef Value text
    if not slots(rope)[ROPE_HASH]:
        text = flat_copy(vm, rope)
        if text == empty_text:
            return 1
        # Even a committed rope is written to: whichever thread does so writes the same word.
        slots(rope)[ROPE_HASH] = fixnum(text_hash(vm, text))
    return integer_of(slots(rope)[ROPE_HASH])

cdef int str_order(Machine* vm, Value left, Value right) noexcept nogil:
    """Returns LESS, SAME or MORE. It copies nothing, since a sort or a search compares many times between collections."""
    cdef TextSpan first, second
    cdef int64_t index, count, at = 0
    while left != right and at < min(str_size(left), str_size(right)):
        first, second = piece_from(vm, left, at), piece_from(vm, right, at)
        count = min(first.length, second.length)
        charge(vm, 2 + (count >> 6))
        if first.wide != second.wide or memcmp(first.data, second.data, count << WIDE * first.wide):
            index = 0
            while index < count and span_char(&first, index) == span_char(&second, index):
                index += 1
            charge(vm, index >> 2)
            if index < count:
                return order_of(span_char(&first, index), span_char(&second, index))
        at += count
    return order_of(str_size(left), str_size(right))

cdef inline bint strs_equal(Machine* vm, Value left, Value right) noexcept nogil:
    return str_size(left) == str_size(right) and str_order(vm, left, right) == SAME
