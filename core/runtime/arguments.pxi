# Checks on the arguments of primitives. Each `expect` raises an error that names the primitive and the value.

# The types that are not one kind of object.
cdef enum:
    A_NUMBER
    A_REAL
    A_RATIONAL
    AN_INTEGER
    AN_EXACT_INTEGER
    A_PAIR
    A_LIST
    A_SYMBOL
    A_CHARACTER
    A_BOOLEAN
    A_PROCEDURE

cdef struct Range:
    int64_t start
    int64_t end


cdef inline bint has_common_type(Value value, int which) noexcept nogil:
    return (is_number(value) if which == A_NUMBER else is_exact_integer(value) if which == AN_EXACT_INTEGER
            else is_character(value) if which == A_CHARACTER else is_procedure(value))

cdef inline Value expect(Machine* vm, Value value, Kind kind) noexcept nogil:
    return value if likely(has_kind(value, kind)) else wrong_type(vm, kind_names[<int>kind], value)

cdef inline Value expect_pair(Machine* vm, Value value) noexcept nogil:
    return value if likely(is_pair(value)) else wrong_type(vm, "a pair", value)

cdef inline Value expect_symbol(Machine* vm, Value value) noexcept nogil:
    return value if likely(is_symbol(value)) else wrong_type(vm, "a symbol", value)

cdef inline Value expect_procedure(Machine* vm, Value value) noexcept nogil:
    return value if likely(is_procedure(value)) else wrong_type(vm, "a procedure", value)

cdef inline Value expect_exact_integer(Machine* vm, Value value) noexcept nogil:
    return value if likely(is_exact_integer(value)) else wrong_type(vm, "an exact integer", value)

cdef inline Char expect_character(Machine* vm, Value value) noexcept nogil:
    return code_point(value if likely(is_character(value)) else wrong_type(vm, "a character", value))

cdef inline bint is_byte(Value value) noexcept nogil:
    return is_fixnum(value) and 0 <= integer_of(value) <= 255

cdef inline int64_t expect_list(Machine* vm, Value value) noexcept nogil:
    """Returns the length of a proper list, and raises an error if the value is anything else."""
    cdef int64_t count = list_length(vm, value)
    return count if count >= 0 else wrong_type(vm, "a list", value)

cdef int64_t expect_size(Machine* vm, Value value) noexcept nogil:
    if not is_exact_integer(value) or integer_sign(value) < 0:
        wrong_type(vm, "a size", value)
    if not is_fixnum(value) or integer_of(value) >> 3 > vm.memory_words:
        throw(vm, OUT_OF_MEMORY)
    return integer_of(value)

cdef int64_t expect_between(Machine* vm, Value value, int64_t least, int64_t most) noexcept nogil:
    if likely(is_fixnum(value) and least <= integer_of(value) <= most):
        return integer_of(value)
    expect_exact_integer(vm, value)
    start_message(vm, name_of(vm.callee), "expected an index from " if least <= most else "no index is in range")
    if least <= most:
        put_integer(vm, least, 10)
        put_ascii(vm, " to ")
        put_integer(vm, most, 10)
    put_ascii(vm, ", got")
    return raise_message(vm, PLAIN_ERROR, list1(vm, value))

cdef inline Range expect_range(Machine* vm, Value sequence, Value* bounds, int64_t count) noexcept nogil:
    """Returns the part of the sequence that `count` optional arguments, a start and an end, choose."""
    cdef int64_t end = expect_between(vm, bounds[1], 0, length_of(sequence)) if count > 1 else length_of(sequence)
    return Range(expect_between(vm, bounds[0], 0, end) if count > 0 else 0, end)
