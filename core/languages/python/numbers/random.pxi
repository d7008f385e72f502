# The generators of the module `random`.
#
# A seeded `Random` is a Mersenne Twister, as in CPython. Its `_state` is bytes, with 624 little-endian words, which
# are replaced when `_position` has passed them all; so a draw writes only a fixnum. One whose `_state` is None is not
# seeded, and is never written to. It draws from the machine's xoshiro256++, which the operating system seeds in each turn.

cdef enum:
    TWISTER_WORDS = 624
    TWISTER_MIDDLE = 397
    MOST_ENTROPY = 256          # bytes that the operating system gives at once


cdef void fill_with_entropy(Machine* vm, void* target, int64_t size) noexcept nogil:
    charge(vm, 300)
    if getentropy(target, size) != 0:
        raise_as(vm, RUNTIME_ERROR, "the operating system gives no entropy")

cdef inline uint64_t rotated_left(uint64_t word, int places) noexcept nogil:
    return word << places | word >> 64 - places

cdef uint32_t unseeded_word(Machine* vm) noexcept nogil:
    cdef uint64_t* state = vm.entropy
    if unlikely(not vm.has_entropy):
        fill_with_entropy(vm, state, sizeof(vm.entropy))
        vm.has_entropy = True
    cdef uint64_t result = rotated_left(state[0] + state[3], 23) + state[0], shifted = state[1] << 17
    state[2] ^= state[0]
    state[3] ^= state[1]
    state[1] ^= state[2]
    state[0] ^= state[3]
    state[2] ^= shifted
    state[3] = rotated_left(state[3], 45)
    return result >> 32


cdef inline uint32_t twister_word(Value state, int index) noexcept nogil:
    cdef const uint8_t* at = narrow_data(state) + 4 * index
    return at[0] | at[1] << 8 | at[2] << 16 | <uint32_t>at[3] << 24

cdef Value twister_state(Machine* vm, uint32_t* words) noexcept nogil:
    cdef Value state = new_text(vm, BYTES, 4 * TWISTER_WORDS, False)
    cdef int index
    for index in range(4 * TWISTER_WORDS):
        narrow_data(state)[index] = words[index >> 2] >> 8 * (index & 3) & 0xFF
    return state

cdef Value twisted(Machine* vm, Value state) noexcept nogil:
    cdef uint32_t words[TWISTER_WORDS]
    cdef uint32_t joined
    cdef int index
    charge(vm, TWISTER_WORDS)
    for index in range(<int>TWISTER_WORDS):
        words[index] = twister_word(state, index)
    for index in range(<int>TWISTER_WORDS):
        joined = words[index] & 0x80000000U | words[(index + 1) % TWISTER_WORDS] & 0x7FFFFFFFU
        words[index] = words[(index + TWISTER_MIDDLE) % TWISTER_WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DFU
    return twister_state(vm, words)

cdef uint32_t random_word(Machine* vm, Value generator) noexcept nogil:
    cdef Value state = named_slot(vm, generator, "_state")
    if state == NONE or state == ABSENT:
        return unseeded_word(vm)
    cdef Value position = named_slot(vm, generator, "_position")
    if not has_kind(state, BYTES) or text_bytes(state) != 4 * TWISTER_WORDS or not is_fixnum(position) or position < 0:
        raise_as(vm, VALUE_ERROR, "invalid state")
    if position >= fixnum(TWISTER_WORDS):
        state, position = twisted(vm, state), 0
        set_fixed_field(vm, generator, literal(vm, "_state"), state)
    set_fixed_field(vm, generator, literal(vm, "_position"), position + ONE)
    cdef uint32_t word = twister_word(state, integer_of(position))
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680U
    word ^= word << 15 & 0xEFC60000U
    return word ^ word >> 18

cdef Value random_seeded(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_random_seeded(n)` gives the state for a natural number, whose words of 32 bits are the key."""
    cdef uint32_t words[TWISTER_WORDS]
    cdef uint32_t previous
    cdef int64_t step, part, at = 1
    cdef Value key = args[0]
    if not is_exact_integer(key):
        raise_as(vm, TYPE_ERROR, "a seed must be an int")
    cdef int64_t length = max((int_bit_length(vm, key) + 31) // 32, 1), keyed = max(length, <int64_t>TWISTER_WORDS)
    charge(vm, 4 * keyed)
    words[0] = 19650218
    for step in range(1, <int64_t>TWISTER_WORDS):
        words[step] = 1812433253U * (words[step - 1] ^ words[step - 1] >> 30) + step
    for step in range(keyed + TWISTER_WORDS - 1):
        previous, part = words[at - 1] ^ words[at - 1] >> 30, step % length
        if step < keyed:
            words[at] = (words[at] ^ previous * 1664525U) + part + (
                int_byte(key, 4 * part) | int_byte(key, 4 * part + 1) << 8 | int_byte(key, 4 * part + 2) << 16
                | <uint32_t>int_byte(key, 4 * part + 3) << 24)
        else:
            words[at] = (words[at] ^ previous * 1566083941U) - at
        at += 1
        if at == TWISTER_WORDS:
            words[0], at = words[TWISTER_WORDS - 1], 1
    words[0] = 0x80000000U
    return twister_state(vm, words)


cdef Value random_fraction(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value generator = args[0] if count else library_global(vm, "random:_generator")
    cdef uint64_t high = random_word(vm, generator) >> 5
    vm.fuel -= 4
    return make_float(vm, (high << 26 | random_word(vm, generator) >> 6) / 9007199254740992.0)

cdef Value draw_bits(Machine* vm, Value generator, int64_t count) noexcept nogil:
    cdef Value parts[2]
    cdef int64_t index
    cdef uint64_t word = 0
    charge(vm, 2 + (count >> 3))
    if count <= 32:
        return fixnum(random_word(vm, generator) >> 32 - count) if count else 0
    if count <= 64:
        word = random_word(vm, generator)
        return make_medium(vm, word | <uint64_t>(random_word(vm, generator) >> 64 - count) << 32)
    parts[0], parts[1] = new_text(vm, BYTES, (count + 7) // 8, False), TRUE
    for index in range(text_bytes(parts[0])):
        word = word >> 8 if index & 3 else random_word(vm, generator) >> max(32 - (count - 8 * index), 0)
        narrow_data(parts[0])[index] = word & 0xFF
    return int_from_bytes(vm, parts, 2)

cdef Value random_bits(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value bits = as_integer(vm, args[1])
    if bits == ABSENT:
        return retry_with_index(vm, args, count, 1)
    if integer_sign(bits) < 0:
        raise_as(vm, VALUE_ERROR, "number of bits must be non-negative")
    if not is_fixnum(bits) or integer_of(bits) >> 31:
        raise_as(vm, OVERFLOW_ERROR, "Python int too large to convert to C int")
    return draw_bits(vm, args[0], integer_of(bits))

cdef Value random_below(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value drawn, bound = as_integer(vm, args[1])
    if bound == ABSENT or integer_sign(bound) <= 0:
        raise_as(vm, VALUE_ERROR, "empty range for randrange()")
    while True:
        drawn = draw_bits(vm, args[0], int_bit_length(vm, bound))
        if number_order(vm, drawn, bound) == LESS:
            return drawn

cdef Value random_entropy(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_random_entropy(size)` gives bytes straight from the operating system."""
    cdef int64_t start, size = integer_of(args[0])
    if not is_fixnum(args[0]) or size < 0:
        raise_as(vm, VALUE_ERROR, "negative argument not allowed")
    cdef Value made = new_text(vm, BYTES, size, False)
    for start in range(0, size, 256):
        fill_with_entropy(vm, narrow_data(made) + start, min(size - start, <int64_t>MOST_ENTROPY))
    return made


cdef void install_random(Machine* vm) noexcept nogil:
    module_native(vm, False, "_random_random()", random_fraction, 0)
    module_native(vm, False, "_random_seeded(key, /)", random_seeded, 0)
    module_native(vm, False, "_random_entropy(size, /)", random_entropy, 0)
    module_native(vm, True, "_twister_random()", random_fraction, 0)
    module_native(vm, True, "_twister_getrandbits(k, /)", random_bits, 0)
    module_native(vm, True, "_twister_below(n, /)", random_below, 0)
