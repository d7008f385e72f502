# One view of str, bytes and bytearray, so that the methods on which they agree are written once.

cdef enum:
    SPACE_TRAIT = 1
    LETTER_TRAIT = 2
    DECIMAL_TRAIT = 4
    DIGIT_TRAIT = 8
    NUMERAL_TRAIT = 16
    LOWER_TRAIT = 32
    UPPER_TRAIT = 64
    TITLE_TRAIT = 128
    PRINTABLE_TRAIT = 256
    LINE_BREAK_TRAIT = 512
    ASCII_TRAIT = 1024
    CASED_TRAITS = LOWER_TRAIT | UPPER_TRAIT | TITLE_TRAIT

cdef uint16_t latin_traits[256]
cdef uint16_t byte_traits[256]


cdef int unicode_traits(Char code) noexcept nogil:
    """These of CPython's functions only read its tables, so they need no GIL."""
    return (SPACE_TRAIT * (Py_UNICODE_ISSPACE(code) != 0) | LETTER_TRAIT * Py_UNICODE_ISALPHA(code)
            | DECIMAL_TRAIT * (Py_UNICODE_TODECIMAL(code) >= 0) | DIGIT_TRAIT * Py_UNICODE_ISDIGIT(code)
            | NUMERAL_TRAIT * Py_UNICODE_ISNUMERIC(code) | LOWER_TRAIT * Py_UNICODE_ISLOWER(code)
            | UPPER_TRAIT * Py_UNICODE_ISUPPER(code) | TITLE_TRAIT * Py_UNICODE_ISTITLE(code)
            | PRINTABLE_TRAIT * Py_UNICODE_ISPRINTABLE(code) | LINE_BREAK_TRAIT * Py_UNICODE_ISLINEBREAK(code)
            | ASCII_TRAIT * (code < 128))

cdef void tabulate_traits() noexcept nogil:
    cdef int code
    for code in range(256):
        latin_traits[code] = unicode_traits(code)
        byte_traits[code] = latin_traits[code] if code < 128 else 0
        if code != c'\n' and code != c'\r':
            byte_traits[code] &= ~LINE_BREAK_TRAIT
        if 0x1C <= code <= 0x1F:
            byte_traits[code] &= ~SPACE_TRAIT


cdef inline bint is_binary(Value value) noexcept nogil:
    return has_kind(value, BYTES) or has_kind(value, BYTE_ARRAY)

cdef TextSpan bytearray_span(Machine* vm, Value array) noexcept nogil:
    cdef int64_t size = array_size(vm, array)
    return TextSpan(<const uint8_t*>raw_bytes(vm, array_store(vm, array), 0, size), size, False, BYTE_ARRAY, array)

cdef inline TextSpan any_span(Machine* vm, Value value) noexcept nogil:
    return bytearray_span(vm, value) if unlikely(kind_of(value) == BYTE_ARRAY) else text_span(value)

cdef inline int64_t any_length(Machine* vm, Value value) noexcept nogil:
    return array_size(vm, value) if unlikely(kind_of(value) == BYTE_ARRAY) else text_length(value)

cdef TextSpan receiver_span(Machine* vm, Value* args) noexcept nogil:
    return any_span(vm, receiver_of(vm, args))

cdef inline int traits_at(const TextSpan* span, int64_t index) noexcept nogil:
    cdef Char code = span_char(span, index)
    if unlikely(code > 255):
        return unicode_traits(code)
    return latin_traits[code] if span.kind == TEXT else byte_traits[code]

cdef inline bint is_space_at(const TextSpan* span, int64_t index) noexcept nogil:
    cdef Char code = span_char(span, index)
    if likely(32 < code < 0x85):
        return False
    return Py_UNICODE_ISSPACE(code) if span.wide else traits_at(span, index) & SPACE_TRAIT


cdef inline Value unflattened_receiver(Machine* vm, Value* args) noexcept nogil:
    """Is `receiver_of`, for a method that takes a rope as it is."""
    return args[0] if unlikely(is_rope(args[0])) and native_of(vm.callee).owner == STR_CLASS else receiver_of(vm, args)

cdef inline Value operand_for(Machine* vm, Kind kind, Value value) noexcept nogil:
    """Returns the plain value if it is text and `kind` is TEXT, or if both are binary; and otherwise ABSENT."""
    if likely(has_kind(value, kind)):
        return value
    value = payload_of(vm, value)
    return value if (is_text(value) if kind == TEXT else is_binary(value)) else ABSENT

cdef TextSpan binary_span(Machine* vm, Value value) noexcept nogil:
    """Returns the span of an argument that must be bytes or a bytearray."""
    if not is_binary(payload_of(vm, value)):
        raise_as(vm, TYPE_ERROR, "a bytes-like object is required, not '%T'", value)
    return any_span(vm, payload_of(vm, value))

cdef TextSpan operand_span(Machine* vm, Kind kind, Value value, const char* complaint) noexcept nogil:
    """Returns the span of an argument that must suit `kind`. The complaint is for text, and has one `%T`."""
    if kind != TEXT:
        return binary_span(vm, value)
    if likely(is_text(value)):
        return text_span(value)
    if not is_text(payload_of(vm, value)):
        raise_as(vm, TYPE_ERROR, complaint, value)
    return text_span(payload_of(vm, value))

cdef inline Value plain_text(Machine* vm, Value value) noexcept nogil:
    """Returns the text of an argument that must be a str."""
    return value if likely(is_text(value)) else operand_span(vm, TEXT, value, "must be str, not %T").source

cdef inline int64_t clamped_size(Value integer) noexcept nogil:
    """Returns an exact integer, or for one too large to be any size, a number that is also too large."""
    return max(-UNLIMITED, min(clamped_integer(integer), UNLIMITED))

cdef bint read_size(Machine* vm, Value value, int64_t* size) noexcept nogil:
    """Reads a width or a count, unless it is ABSENT. Returns false if it needs `__index__`."""
    cdef Value integer = as_integer(vm, value)
    if integer == ABSENT:
        return value == ABSENT
    if not is_fixnum(integer) and length_of(integer) > sizeof(int64_t):
        raise_as(vm, OVERFLOW_ERROR, "Python int too large to convert to C ssize_t")
    size[0] = clamped_size(integer)
    return True

cdef inline int64_t total_size(int64_t count, int64_t each) noexcept nogil:
    cdef int64_t product
    return UNLIMITED if multiply_overflows(count, each, &product) else min(product, UNLIMITED)


cdef Value bytearray_from_data(Machine* vm, const uint8_t* data, int64_t count) noexcept nogil:
    cdef Value vector = make_long(vm, BYTEVECTOR, count)
    memcpy(items(vector), data, count)
    return make2(vm, BYTE_ARRAY, fixnum(count), vector)

cdef Value span_part(Machine* vm, const TextSpan* span, int64_t start, int64_t end) noexcept nogil:
    """Returns part of a span as a value of its type."""
    if unlikely(span.kind == BYTE_ARRAY):
        return bytearray_from_data(vm, span.data + start, end - start)
    return unflattened(vm, span.source) if end - start == span.length else subtext(vm, span.source, start, end)

cdef inline Value span_copy(Machine* vm, const TextSpan* span) noexcept nogil:
    return span_part(vm, span, 0, span.length)

cdef Value start_result(Machine* vm, Kind kind, int64_t length, bint wide) noexcept nogil:
    """Allocates what the caller fills, and then passes to `finish_result` with the same kind."""
    return new_text(vm, TEXT if kind == TEXT else BYTES, length, wide)

cdef inline Value finish_result(Machine* vm, Kind kind, Value made) noexcept nogil:
    return bytearray_from_data(vm, narrow_data(made), text_bytes(made)) if unlikely(kind == BYTE_ARRAY) else made

cdef inline void set_result_char(Value made, int64_t index, Char code) noexcept nogil:
    if is_wide(made):
        wide_data(made)[index] = code
    else:
        narrow_data(made)[index] = code

cdef void make_text_room(Machine* vm, int64_t more) noexcept nogil:
    """Reserves room in `vm.text` for a count that a guest chose, and charges for filling it."""
    if more >> 3 > vm.memory_words:
        throw(vm, OUT_OF_MEMORY)
    charge(vm, more >> 2)
    reserve_text(vm, more)

cdef void put_repeated(Machine* vm, Char code, int64_t count) noexcept nogil:
    cdef int64_t index
    if count > 0:
        make_text_room(vm, count)
        for index in range(count):
            vm.text.data[vm.text.count + index] = code
        vm.text.count += count

cdef void shared_method(Machine* vm, const char* signature, PrimitiveFunction function, int which) noexcept nogil:
    native_method(vm, STR_CLASS, signature, function, which)
    binary_method(vm, signature, function, which)

cdef void binary_method(Machine* vm, const char* signature, PrimitiveFunction function, int which) noexcept nogil:
    native_method(vm, BYTES_CLASS, signature, function, which)
    native_method(vm, BYTEARRAY_CLASS, signature, function, which)
