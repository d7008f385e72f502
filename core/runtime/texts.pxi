# Immutable text and bytes, which keep their hash.
#
# Both are long objects of bytes. The first 8 are a word that holds the hash, once it is known, and says whether the text is
# wide. Text is wide, with 4 bytes to a character, only if some character needs more than one; so equal texts have equal
# bytes. Bytes are never wide, so the functions here serve both.

cdef enum:
    WIDE = 2                    # in that word; also the logarithm of a wide character's size
    TEXT_HASH_SHIFT = 3

# The characters or bytes of a value. Those of a bytearray are good until it is next written to.
cdef struct TextSpan:
    const uint8_t* data
    int64_t length
    bint wide
    Kind kind                   # TEXT, BYTES or BYTE_ARRAY
    Value source

cdef Value empty_text
cdef Value latin_texts[256]


cdef inline bint is_text(Value value) noexcept nogil:
    return has_kind(value, TEXT)

cdef inline bint is_wide(Value text) noexcept nogil:
    return items(text)[0] & WIDE != 0

cdef inline int64_t text_bytes(Value text) noexcept nogil:
    return length_of(text) - sizeof(Value)

cdef inline int64_t text_length(Value text) noexcept nogil:
    return text_bytes(text) >> (items(text)[0] & WIDE)

cdef inline uint8_t* narrow_data(Value text) noexcept nogil:
    return <uint8_t*>(items(text) + 1)

cdef inline Char* wide_data(Value text) noexcept nogil:
    return <Char*>(items(text) + 1)

cdef inline Char char_at(Value text, int64_t index) noexcept nogil:
    return wide_data(text)[index] if is_wide(text) else narrow_data(text)[index]

cdef inline TextSpan text_span(Value text) noexcept nogil:
    """Returns the span of TEXT or BYTES."""
    return TextSpan(narrow_data(text), text_length(text), is_wide(text), kind_of(text), text)

cdef inline TextSpan chars_span(const Char* codes, int64_t count) noexcept nogil:
    return TextSpan(<const uint8_t*>codes, count, True, TEXT, FALSE)

cdef inline TextSpan string_span(Machine* vm, Value string) noexcept nogil:
    """Returns the span of a string of Scheme's, which is good until the next write or collection, and has no source."""
    return chars_span(chars_of(vm, string), length_of(string))

cdef inline TextSpan expect_string_span(Machine* vm, Value value) noexcept nogil:
    return string_span(vm, expect(vm, value, STRING))

cdef inline Char span_char(const TextSpan* span, int64_t index) noexcept nogil:
    return (<const Char*>span.data)[index] if span.wide else span.data[index]


cdef inline Value new_text(Machine* vm, Kind kind, int64_t length, bint wide) noexcept nogil:
    """Allocates TEXT or BYTES. The caller fills it, and makes it wide only if some character will be above 255."""
    if unlikely(<uint64_t>length >> 3 > <uint64_t>vm.memory_words):
        throw(vm, OUT_OF_MEMORY)
    cdef Value text = make_long(vm, kind, sizeof(Value) + (length << WIDE * wide))
    items(text)[0] = WIDE * wide
    return text

cdef inline Value narrowest(Machine* vm, Value made) noexcept nogil:
    """Returns a result that was allocated wide, and may have no wide character, in its proper width."""
    return text_from_chars(vm, wide_data(made), text_length(made)) if is_wide(made) else made

cdef int64_t copy_span(Value made, int64_t at, const TextSpan* span, int64_t start, int64_t end) noexcept nogil:
    """Copies into a result that is at least as wide as the span, and returns where the next part goes."""
    cdef int64_t index, count = end - start
    cdef int shift = WIDE * span.wide
    cdef Char* codes = wide_data(made) + at
    if is_wide(made) == span.wide:
        memcpy(narrow_data(made) + (at << shift), span.data + (start << shift), count << shift)
    else:
        for index in range(count):
            codes[index] = span.data[start + index]
    return at + count

cdef Value joined_texts(Machine* vm, Value left, Value right) noexcept nogil:
    """Joins two texts. Of one width, they take two plain copies, which cost less than other ways of filling a text."""
    cdef Value text
    cdef TextSpan first, second
    if unlikely(is_wide(left) != is_wide(right)):
        first, second = text_span(left), text_span(right)
        text = new_text(vm, TEXT, first.length + second.length, True)
        copy_span(text, copy_span(text, 0, &first, 0, first.length), &second, 0, second.length)
        return text
    text = allocate_long(vm, TEXT, sizeof(Value) + text_bytes(left) + text_bytes(right), 3)
    items(text)[0] = items(left)[0] & WIDE
    memcpy(narrow_data(text), narrow_data(left), text_bytes(left))
    memcpy(narrow_data(text) + text_bytes(left), narrow_data(right), text_bytes(right))
    return text

cdef Value text_from_chars(Machine* vm, const Char* codes, int64_t count) noexcept nogil:
    cdef Char bits = 0
    cdef int64_t index
    for index in range(count):
        bits |= codes[index]
    if count <= 1 and bits < 256 and empty_text:
        return latin_texts[bits] if count else empty_text
    cdef Value text = new_text(vm, TEXT, count, bits > 255)
    cdef uint8_t* narrow = narrow_data(text)
    charge(vm, count >> 3)
    if bits > 255:
        memcpy(narrow, codes, count * sizeof(Char))
    else:
        for index in range(count):
            narrow[index] = codes[index]
    return text

cdef inline Value narrow_copy(Machine* vm, Kind kind, const uint8_t* data, int64_t count) noexcept nogil:
    cdef Value made = new_text(vm, kind, count, False)
    if count:
        memcpy(narrow_data(made), data, count)
    return made

cdef Value text_from_latin(Machine* vm, const uint8_t* data, int64_t count) noexcept nogil:
    if count <= 1 and empty_text:
        return latin_texts[data[0]] if count else empty_text
    return narrow_copy(vm, TEXT, data, count)

cdef Value bytes_from_data(Machine* vm, const uint8_t* data, int64_t count) noexcept nogil:
    return narrow_copy(vm, BYTES, data, count)

cdef inline Value text_of_char(Machine* vm, Char code) noexcept nogil:
    return latin_texts[code] if code < 256 else text_from_chars(vm, &code, 1)

cdef inline Value text_of_symbol(Machine* vm, Value symbol) noexcept nogil:
    return text_from_chars(vm, symbol_of(symbol).name, symbol_of(symbol).length)

cdef inline Value finish_text(Machine* vm) noexcept nogil:
    """Returns what `vm.text` holds."""
    return text_from_chars(vm, vm.text.data, vm.text.count)

cdef Value subtext(Machine* vm, Value text, int64_t start, int64_t end) noexcept nogil:
    """Returns the characters, or the bytes, from `start` up to `end`, which must be in range and in order."""
    if end - start == text_length(text):
        return text
    if is_wide(text):
        return text_from_chars(vm, wide_data(text) + start, end - start)
    if is_text(text):
        return text_from_latin(vm, narrow_data(text) + start, end - start)
    return bytes_from_data(vm, narrow_data(text) + start, end - start)

cdef void put_span(Machine* vm, const TextSpan* span, int64_t start, int64_t end) noexcept nogil:
    cdef int64_t index
    cdef const uint8_t* narrow = span.data + start
    if span.wide:
        put_chars(vm, <const Char*>span.data + start, end - start)
        return
    charge(vm, end - start >> 3)
    reserve_text(vm, end - start)
    cdef Char* codes = vm.text.data + vm.text.count
    for index in range(end - start):
        codes[index] = narrow[index]
    vm.text.count += end - start

cdef inline void put_subtext(Machine* vm, Value text, int64_t start, int64_t end) noexcept nogil:
    cdef TextSpan span = text_span(text)
    put_span(vm, &span, start, end)

cdef inline void put_text(Machine* vm, Value text) noexcept nogil:
    put_subtext(vm, text, 0, text_length(text))

cdef Value symbol_of_text(Machine* vm, Value text) noexcept nogil:
    vm.text.count = 0
    put_text(vm, text)
    return intern(vm, vm.text.data, vm.text.count)


cdef int64_t compute_text_hash(Machine* vm, Value text) noexcept nogil:
    """Snapshots hold these hashes, so this must never change."""
    cdef const uint8_t* data = narrow_data(text)
    cdef int64_t index, count = text_length(text)
    cdef uint64_t bits = 0xCBF29CE484222325ULL
    vm.fuel -= count >> 2
    if is_wide(text):
        bits = hash_chars(wide_data(text), count)
    else:
        for index in range(count):
            bits = (bits ^ data[index]) * 0x100000001B3ULL
        bits = scramble(bits)
    bits = bits >> 4 or 1
    # Even a committed text is written to: whichever thread does so writes the same word.
    items(text)[0] = bits << TEXT_HASH_SHIFT | items(text)[0] & WIDE
    return bits

cdef inline int64_t text_hash(Machine* vm, Value text) noexcept nogil:
    """Returns a positive number of up to 60 bits."""
    return items(text)[0] >> TEXT_HASH_SHIFT or compute_text_hash(vm, text)

cdef inline bint texts_equal(Machine* vm, Value left, Value right) noexcept nogil:
    cdef int64_t size = text_bytes(left)
    if left == right or size != text_bytes(right) or is_wide(left) != is_wide(right):
        return left == right
    if size <= 8:       # what follows the last character in its word is zero
        return size == 0 or items(left)[1] == items(right)[1]
    vm.fuel -= size >> 6
    return memcmp(narrow_data(left), narrow_data(right), size) == 0

cdef int text_order(Machine* vm, Value left, Value right) noexcept nogil:
    """Returns LESS, SAME or MORE."""
    cdef int64_t index = 0, common = min(text_length(left), text_length(right))
    while index < common and char_at(left, index) == char_at(right, index):
        index += 1
    charge(vm, index >> 2)
    if index < common:
        return order_of(char_at(left, index), char_at(right, index))
    return order_of(text_length(left), text_length(right))

cdef bint text_spells(Value text, const char* ascii) noexcept nogil:
    cdef int64_t size = strlen(ascii)
    return not is_wide(text) and text_bytes(text) == size and memcmp(narrow_data(text), ascii, size) == 0


cdef inline str host_text(Value text):
    return PyUnicode_FromKindAndData(sizeof(Char) if is_wide(text) else 1, narrow_data(text), text_length(text))

cdef inline bytes host_bytes(Value data):
    return (<char*>narrow_data(data))[:text_bytes(data)]

cdef Value text_from_host(Machine* vm, text) except -1:
    """Like the others that take a Python object, it runs with the GIL and no escape."""
    cdef int64_t length = PyUnicode_GET_LENGTH(text)
    cdef bint wide = PyUnicode_KIND(text) != 1
    if not within_memory(vm, long_size(TEXT, length << WIDE * wide)):
        raise limit_error(vm, OUT_OF_MEMORY)
    if not wide:
        return text_from_latin(vm, <const uint8_t*>PyUnicode_DATA(text), length)
    cdef Value made = new_text(vm, TEXT, length, True)
    PyUnicode_AsUCS4(text, wide_data(made), length, False)
    return made

cdef Value bytes_from_host(Machine* vm, bytes data) except -1:
    if not within_memory(vm, long_size(BYTES, len(data))):
        raise limit_error(vm, OUT_OF_MEMORY)
    return bytes_from_data(vm, <const uint8_t*><const char*>data, len(data))
