# Growable work areas. They belong to the machine, so a non-local exit leaks nothing, and each is
# held to the turn's memory limit. They are not roots: nothing collects while one is in use.

cdef enum:
    SCRATCH_KEPT = 4096         # larger areas are freed when the turn ends
    SCRATCH_UNCHARGED = 1 << 17


cdef void* resize(Machine* vm, void* data, int64_t size) noexcept nogil:
    # Areas double, so one that is twice the limit in size holds more than the limit.
    if size >> 4 > max(vm.memory_words, SCRATCH_UNCHARGED):
        reach_limit(vm, OUT_OF_MEMORY)
    data = realloc(data, size)
    if data == NULL:
        throw(vm, OUT_OF_MEMORY)
    return data


cdef void grow_buffer(Machine* vm, Buffer* buffer) noexcept nogil:
    cdef int64_t capacity = max(2 * buffer.capacity, 64)
    buffer.data = <Value*>resize(vm, buffer.data, capacity * sizeof(Value))
    buffer.capacity = capacity

cdef inline void push(Machine* vm, Buffer* buffer, Value value) noexcept nogil:
    if unlikely(buffer.count == buffer.capacity):
        grow_buffer(vm, buffer)
    buffer.data[buffer.count] = value
    buffer.count += 1

cdef inline Value pop(Buffer* buffer) noexcept nogil:
    buffer.count -= 1
    return buffer.data[buffer.count]

cdef inline void trim_buffer(Buffer* buffer, int64_t kept) noexcept nogil:
    buffer.count = 0
    if unlikely(buffer.capacity > kept):
        free(buffer.data)
        buffer.data, buffer.capacity = NULL, 0


cdef void reserve_text(Machine* vm, int64_t more) noexcept nogil:
    cdef int64_t capacity = max(2 * vm.text.capacity, vm.text.count + more, 256)
    if vm.text.count + more > vm.text.capacity or vm.text.data == NULL:
        vm.text.data = <Char*>resize(vm, vm.text.data, capacity * sizeof(Char))
        vm.text.capacity = capacity

cdef inline void put_char(Machine* vm, Char code) noexcept nogil:
    if unlikely(vm.text.count == vm.text.capacity):
        reserve_text(vm, 1)
    vm.text.data[vm.text.count] = code
    vm.text.count += 1

cdef void put_chars(Machine* vm, const Char* codes, int64_t count) noexcept nogil:
    charge(vm, count >> 3)
    reserve_text(vm, count)
    memcpy(vm.text.data + vm.text.count, codes, count * sizeof(Char))
    vm.text.count += count

cdef void put_ascii(Machine* vm, const char* text) noexcept nogil:
    while text[0]:
        put_char(vm, text[0])
        text += 1

cdef void put_integer(Machine* vm, int64_t number, int radix) noexcept nogil:
    cdef const char* alphabet = "0123456789abcdefghijklmnopqrstuvwxyz"
    cdef char digits[64]
    cdef int64_t rest
    cdef int count = 0
    if number < 0:
        put_char(vm, c'-')
        number = -number
    while number or not count:
        rest = number // 10 if radix == 10 else number // radix     # dividing by a constant is several times faster
        digits[count], number = alphabet[number - rest * radix], rest
        count += 1
    while count:
        count -= 1
        put_char(vm, digits[count])

cdef inline void trim_text(Text* text, int64_t kept) noexcept nogil:
    text.count = 0
    if unlikely(text.capacity > kept):
        free(text.data)
        text.data, text.capacity = NULL, 0

cdef bint spells(const Char* codes, int64_t count, const char* text) noexcept nogil:
    cdef int64_t index
    for index in range(count):
        if text[index] == 0 or codes[index] != <Char>text[index]:
            return False
    return text[count] == 0


cdef inline uint64_t scramble(uint64_t bits) noexcept nogil:
    """Mixes a word, one to one, so that every bit of it affects the low bits."""
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL
    return bits ^ bits >> 29

cdef inline Value* map_place(WordMap* words, Value key) noexcept nogil:
    cdef uint64_t index = scramble(key) & (words.capacity - 1)
    while words.data[2 * index] != key and words.data[2 * index] != 0:
        index = index + 1 & (words.capacity - 1)
    return words.data + 2 * index

cdef inline Value map_get(WordMap* words, Value key) noexcept nogil:
    """Returns the word stored for the key, or 0 if there is none."""
    return map_place(words, key)[1] if words.count else 0

cdef void map_put(Machine* vm, WordMap* words, Value key, Value value) noexcept nogil:
    cdef Value* place
    if 4 * words.count >= 3 * words.capacity:
        grow_map(vm, words)
    place = map_place(words, key)
    words.count += place[0] == 0
    place[0], place[1] = key, value

cdef void grow_map(Machine* vm, WordMap* words) noexcept nogil:
    cdef WordMap old = words[0]
    cdef int64_t index, capacity = max(2 * old.capacity, 16)
    words.data = <Value*>resize(vm, NULL, 2 * capacity * sizeof(Value))
    words.capacity = capacity
    memset(words.data, 0, 2 * capacity * sizeof(Value))
    for index in range(old.capacity):
        if old.data[2 * index]:
            memcpy(map_place(words, old.data[2 * index]), old.data + 2 * index, 2 * sizeof(Value))
    free(old.data)

cdef inline void clear_map(WordMap* words, int64_t kept=64) noexcept nogil:
    if words.capacity > kept:
        free(words.data)
        words.data, words.capacity = NULL, 0
    elif words.count:
        memset(words.data, 0, 2 * words.capacity * sizeof(Value))
    words.count = 0


cdef void abandon_scratch(Machine* vm) noexcept nogil:
    """Empties the work areas that a non-local exit may have left in use."""
    vm.depth = vm.work.count = vm.code.count = vm.constants.count = vm.positions.count = 0
    clear_map(&vm.seen)

cdef void trim_scratch(Machine* vm, int64_t kept) noexcept nogil:
    trim_buffer(&vm.work, kept)
    trim_buffer(&vm.code, kept)
    trim_buffer(&vm.constants, kept)
    trim_buffer(&vm.positions, kept)
    trim_buffer(&vm.remembered, kept)
    trim_buffer(&vm.cached_ids, kept)
    trim_buffer(&vm.cached_lines, kept)
    trim_text(&vm.text, kept)
    clear_map(&vm.seen, min(kept, 64))
    clear_map(&vm.held, min(kept, 64))
