# Ints and floats as C sees them: conversion, order and hash.
#
# An int of up to 15 bytes is "medium": it is worked on in 128 bits, with no call of CPython.

cdef enum:
    MEDIUM_BYTES = 15
    HASH_BITS = 61
    INFINITY_HASH = 314159

cdef uint64_t HASH_MODULUS = (1ULL << 61) - 1


cdef inline Value without_bool(Value value) noexcept nogil:
    return ONE if value == TRUE else 0 if value == FALSE else value

cdef inline const uint8_t* bignum_bytes(Value big) noexcept nogil:
    return <const uint8_t*>items(big)

cdef inline bint is_medium(Value integer) noexcept nogil:
    return is_fixnum(integer) or length_of(integer) <= MEDIUM_BYTES

cdef inline int bits_in_word(uint64_t word) noexcept nogil:
    return 64 - count_leading_zeros(word) if word else 0

cdef inline int bits_in_medium(Unsigned128 size) noexcept nogil:
    return 64 + bits_in_word(<uint64_t>(size >> 64)) if size >> 64 else bits_in_word(<uint64_t>size)

cdef inline Unsigned128 medium_size(Signed128 number) noexcept nogil:
    return -number if number < 0 else number

cdef inline Signed128 medium_of(Value integer) noexcept nogil:
    if is_fixnum(integer):
        return integer_of(integer)
    cdef int spare = 128 - 8 * length_of(integer)
    cdef Unsigned128 bits = little_endian(items(integer)[0])
    if spare < 64:
        bits |= <Unsigned128>little_endian(items(integer)[1]) << 64
    return <Signed128>(bits << spare) >> spare

cdef Value make_medium(Machine* vm, Signed128 number) noexcept nogil:
    """Returns the int for a number whose magnitude is below 2 ** 127."""
    if <int64_t>number == number and fits_fixnum(<int64_t>number):
        return fixnum(<int64_t>number)
    cdef int size = bits_in_medium(medium_size(number)) // 8 + 1
    cdef Unsigned128 bits = <Unsigned128>number << 128 - 8 * size >> 128 - 8 * size
    cdef Value big = make_long(vm, BIGNUM, size)
    items(big)[0] = little_endian(<uint64_t>bits)
    if size > 8:
        items(big)[1] = little_endian(<uint64_t>(bits >> 64))
    return big

cdef Value int_negated(Machine* vm, Value integer) noexcept nogil:
    return make_medium(vm, -medium_of(integer)) if is_medium(integer) else big_operation(vm, SUBTRACT, 0, integer)

cdef inline Value int_magnitude(Machine* vm, Value integer) noexcept nogil:
    return int_negated(vm, integer) if integer_sign(integer) < 0 else integer

cdef int64_t int_bit_length(Machine* vm, Value integer) noexcept nogil:
    if is_medium(integer):
        return bits_in_medium(medium_size(medium_of(integer)))
    integer = int_magnitude(vm, integer)
    return 8 * (length_of(integer) - 1) + bits_in_word(bignum_bytes(integer)[length_of(integer) - 1])

cdef inline uint8_t int_byte(Value integer, int64_t index) noexcept nogil:
    """Returns a byte of the int's two's complement, which goes on for ever."""
    if is_fixnum(integer):
        return integer_of(integer) >> 8 * min(index, 7) & 0xFF
    return bignum_bytes(integer)[index] if index < length_of(integer) else 0xFF * (integer_sign(integer) < 0)


cdef double big_to_double(Machine* vm, Value big) noexcept nogil:
    cdef double number = <double>medium_of(big) if is_medium(big) else to_double(vm, big)
    if isinf(number):
        raise_as(vm, OVERFLOW_ERROR, "int too large to convert to float")
    return number

cdef inline bint as_double(Machine* vm, Value value, double* number) noexcept nogil:
    """Reads a plain int, bool or float, and says whether the value is one. An int that is too large raises."""
    if is_float(value):
        number[0] = float_of(value)
    elif is_fixnum(without_bool(value)):
        number[0] = <double>integer_of(without_bool(value))
    elif has_kind(value, BIGNUM):
        number[0] = big_to_double(vm, value)
    else:
        return False
    return True

cdef Value int_from_double(Machine* vm, double number) noexcept nogil:
    """Returns the whole part of a float."""
    if likely(fabs(number) < 1e18):
        return fixnum(<int64_t>number)
    if isnan(number):
        raise_as(vm, VALUE_ERROR, "cannot convert float NaN to integer")
    if isinf(number):
        raise_as(vm, OVERFLOW_ERROR, "cannot convert float infinity to integer")
    return make_medium(vm, <Signed128>number) if fabs(number) < 1e38 else to_exact(vm, make_float(vm, number))

cdef inline uint64_t split_double(double number, int* exponent) noexcept nogil:
    """Returns the 53 bits that, times 2 ** `exponent`, are the magnitude of a finite float."""
    cdef uint64_t bits
    memcpy(&bits, &number, sizeof(double))
    cdef int biased = bits >> 52 & 0x7FF
    exponent[0] = max(biased, 1) - 1075
    return bits & ((1ULL << 52) - 1) | <uint64_t>(biased != 0) << 52


cdef int bignum_order(Machine* vm, Value left, Value right) noexcept nogil:
    """Orders two ints, of which one at least is a BIGNUM."""
    cdef int sign = integer_sign(left)
    cdef int64_t index = 0 if is_fixnum(left) else length_of(left), other = 0 if is_fixnum(right) else length_of(right)
    if sign != integer_sign(right):
        return order_of(sign, integer_sign(right))
    if index != other:
        return order_of(sign * index, sign * other)
    charge(vm, index >> 3)
    index -= 1
    while index and bignum_bytes(left)[index] == bignum_bytes(right)[index]:
        index -= 1
    return order_of(bignum_bytes(left)[index], bignum_bytes(right)[index])

cdef int number_order(Machine* vm, Value left, Value right) noexcept nogil:
    """Returns LESS, SAME or MORE for plain ints, bools and floats, or 0 if one is a NaN."""
    left, right = without_bool(left), without_bool(right)
    if are_fixnums(left, right):
        return order_of(left, right)
    if is_float(left) and is_float(right):
        return float_order(float_of(left), float_of(right))
    return compare(vm, left, right) if is_float(left) or is_float(right) else bignum_order(vm, left, right)


cdef inline uint64_t hash_shifted(uint64_t residue, int places) noexcept nogil:
    """Multiplies by a power of two, modulo 2 ** 61 - 1, which is a rotation."""
    return residue << places & HASH_MODULUS | residue >> HASH_BITS - places

cdef uint64_t bignum_residue(Machine* vm, Value big) noexcept nogil:
    """Returns the magnitude modulo 2 ** 61 - 1."""
    cdef uint8_t flip = 0xFF * (integer_sign(big) < 0)
    cdef uint64_t residue = 0
    cdef int64_t index
    charge(vm, length_of(big) >> 1)
    for index in range(length_of(big) - 1, -1, -1):
        residue = hash_shifted(residue, 8) + (bignum_bytes(big)[index] ^ flip)
        residue -= HASH_MODULUS if residue >= HASH_MODULUS else 0
    return (residue + (flip & 1)) % HASH_MODULUS

cdef int64_t number_hash(Machine* vm, Value value) noexcept nogil:
    """Returns CPython's hash of a plain int, bool or float. A NaN is equal only to itself, and has its identity."""
    cdef int64_t bits
    cdef int exponent
    value = without_bool(value)
    if is_fixnum(value):
        bits = integer_of(value) % <int64_t>HASH_MODULUS
    elif not is_float(value):
        bits = integer_sign(value) * <int64_t>bignum_residue(vm, value)
    elif isnan(float_of(value)):
        vm.fuel -= 4
        return 0 if is_frozen(value) or is_loading(vm) else identity_of(vm, value)
    else:
        bits = split_double(float_of(value), &exponent)
        bits = INFINITY_HASH if isinf(float_of(value)) else hash_shifted(bits, floor_remainder(exponent, HASH_BITS))
        bits = -bits if float_of(value) < 0 else bits
    return -2 if bits == -1 else bits
