# The generator behind random sources: Blackman and Vigna's xoshiro128**. A state is a vector of four 32-bit integers.

cdef enum:
    GENERATOR_WORDS = 4


cdef inline uint32_t rotated_word(uint32_t word, int places) noexcept nogil:
    return word << places | word >> 32 - places

cdef inline uint32_t step_generator(uint32_t* state) noexcept nogil:
    cdef uint32_t result = rotated_word(state[1] * 5U, 7) * 9U, shifted = state[1] << 9
    state[2] ^= state[0]
    state[3] ^= state[1]
    state[1] ^= state[2]
    state[0] ^= state[3]
    state[2] ^= shifted
    state[3] = rotated_word(state[3], 11)
    return result

cdef Value draw_from_state(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%random-bits! state) gives 52 random bits. `amb` does not undo a draw, or a retry would make the same one."""
    cdef uint32_t state[GENERATOR_WORDS]
    cdef int index
    if length_of(expect(vm, args[0], VECTOR)) != GENERATOR_WORDS:
        wrong_type(vm, "a random state", args[0])
    for index in range(<int>GENERATOR_WORDS):
        state[index] = expect_between(vm, item_at(vm, args[0], index), 0, (1LL << 32) - 1)
    cdef int64_t bits = step_generator(state)
    bits = bits << 20 | step_generator(state) >> 12
    for index in range(<int>GENERATOR_WORDS):
        store(vm, slots(args[0]), ITEMS + index, fixnum(state[index]))
    return fixnum(bits)

cdef Value draw_entropy(Machine* vm, Value* _, int64_t __) noexcept nogil:
    """(%entropy) gives 32 bits from the operating system, or #f if it has none."""
    cdef uint32_t word
    charge(vm, 300)
    return fixnum(word) if getentropy(&word, sizeof(word)) == 0 else FALSE


cdef void install_random_sources(Machine* vm) noexcept nogil:
    define(vm, "%random-bits!", draw_from_state, 1, 1)
    define(vm, "%entropy", draw_entropy, 0, 0)
