# Sets of characters in regular expressions, and case folding.
#
# A bitmap answers for the characters below 256. For the others there are categories, and sorted ranges, each of which is a
# word with its first character above its last. A set that ignores case holds the folded form of each of its members.

cdef enum:
    DIGIT_CATEGORY
    SPACE_CATEGORY
    WORD_CATEGORY
    CATEGORIES                  # a set has a bit for each, and then a bit for the opposite of each

cdef enum:
    CHAR_SET_WORDS = GUARD_WORDS + 2
    LAST_CASED = 0x1E943
    CASE_VARIANTS = 26
    NO_GAP = -1
    MANY_GAPS = -2

# Its ranges come after it.
cdef struct CharSet:
    RegexGuard guard
    int32_t range_count
    int32_t gap                 # the only character below 256 that it lacks, or NO_GAP or MANY_GAPS
    uint8_t categories
    uint8_t negated
    uint8_t is_unicode
    uint8_t folds

# Small letters that have the same capital as another, each above that other.
cdef uint32_t case_variants[CASE_VARIANTS]
case_variants[:] = [
    0x0131_0069, 0x017F_0073, 0x03B9_0345, 0x03BC_00B5, 0x03C3_03C2, 0x03D0_03B2, 0x03D1_03B8, 0x03D5_03C6, 0x03D6_03C0,
    0x03F0_03BA, 0x03F1_03C1, 0x03F5_03B5, 0x1C80_0432, 0x1C81_0434, 0x1C82_043E, 0x1C83_0441, 0x1C84_0442, 0x1C85_0442,
    0x1C86_044A, 0x1C87_0463, 0x1E9B_1E61, 0x1FBE_0345, 0x1FD3_0390, 0x1FE3_03B0, 0xA64B_1C88U, 0xFB06_FB05U]


cdef Char fold_letter(Char code, bint is_unicode) noexcept nogil:
    """Returns one character for all those that differ only in case."""
    cdef int index = 0
    if code < 128 or not is_unicode:
        return ascii_lower(code)
    code = Py_UNICODE_TOLOWER(code)
    if code > 0x1FE3 and code != 0xA64B and code != 0xFB06:
        return code
    while case_variants[index] >> 16 < code:
        index += 1
    return case_variants[index] & 0xFFFF if case_variants[index] >> 16 == code else code

cdef bint in_category(int category, Char code, bint is_unicode) noexcept nogil:
    if not is_unicode and (code > 127 or category == SPACE_CATEGORY):
        return code < 128 and is_blank(code)
    if category == DIGIT_CATEGORY:
        return Py_UNICODE_TODECIMAL(code) >= 0
    return Py_UNICODE_ISSPACE(code) if category == SPACE_CATEGORY else code == c'_' or Py_UNICODE_ISALNUM(code)

cdef void fill_categories(RegexSpace* space) noexcept nogil:
    cdef int is_unicode, category, code
    for is_unicode in range(2):
        for category in range(<int>CATEGORIES):
            for code in range(256):
                if in_category(category, code, is_unicode):
                    add_narrow(space.categories[is_unicode][category], code)

cdef bint has_wide(const CharSet* chars, Char code) noexcept nogil:
    cdef const int64_t* ranges = <const int64_t*>chars + CHAR_SET_WORDS
    cdef int64_t middle, low = 0, high = chars.range_count
    cdef int category, wanted
    for category in range(<int>CATEGORIES):
        wanted = chars.categories >> category & (1 | 1 << CATEGORIES)
        if wanted and wanted & (1 if in_category(category, code, chars.is_unicode) else 1 << CATEGORIES):
            return not chars.negated
    code = fold_letter(code, chars.is_unicode) if chars.folds else code
    while low < high:
        middle = low + high >> 1
        if code < ranges[middle] >> 32:
            high = middle
        elif code > ranges[middle] & 0xFFFFFFFFLL:
            low = middle + 1
        else:
            return not chars.negated
    return chars.negated

cdef inline bint in_char_set(const CharSet* chars, Char code) noexcept nogil:
    return has_narrow(chars.guard.narrow, code) if likely(code < 256) else chars.guard.wide and has_wide(chars, code)


cdef inline void add_char_range(Machine* vm, RegexSpace* space, Char first, Char last) noexcept nogil:
    push(vm, &space.ranges, <int64_t>first << 32 | last)

cdef void add_folded_ranges(Machine* vm, RegexSpace* space, bint is_unicode) noexcept nogil:
    cdef int64_t index, code, first, last, folded
    for index in range(space.ranges.count):
        first, last = space.ranges.data[index] >> 32, space.ranges.data[index] & 0xFFFFFFFFLL
        for code in range(first, min(last, LAST_CASED if is_unicode else 127) + 1):
            charge(vm, 2)
            folded = fold_letter(code, is_unicode)
            if not first <= folded <= last:
                add_char_range(vm, space, folded, folded)

cdef int by_first_char(const void* left, const void* right) noexcept nogil:
    return order_of((<const int64_t*>left)[0], (<const int64_t*>right)[0]) - SAME

cdef void merge_char_ranges(Machine* vm, Buffer* ranges) noexcept nogil:
    cdef int64_t index, kept = 0, last
    if ranges.count < 2:
        return
    charge(vm, 3 * ranges.count * <int64_t>log2(ranges.count))
    qsort(ranges.data, ranges.count, sizeof(Value), by_first_char)
    for index in range(1, ranges.count):
        last = ranges.data[kept] & 0xFFFFFFFFLL
        if ranges.data[index] >> 32 > last + 1:
            kept += 1
            ranges.data[kept] = ranges.data[index]
        else:
            ranges.data[kept] += max((ranges.data[index] & 0xFFFFFFFFLL) - last, 0)
    ranges.count = kept + 1

cdef void fill_bitmap(RegexSpace* space, CharSet* chars) noexcept nogil:
    cdef uint64_t* bits = chars.guard.narrow
    cdef int64_t index, code
    cdef int word, category
    for index in range(space.ranges.count):
        for code in range(space.ranges.data[index] >> 32, min(space.ranges.data[index] & 0xFFFFFFFFLL, 255) + 1):
            add_narrow(bits, code)
    # In Latin-1, each capital is 32 before its small letter.
    if chars.folds:
        bits[1] |= bits[1] >> 32 & 0x07FFFFFE
        bits[3] |= bits[3] >> 32 & 0x7F7FFFFF if chars.is_unicode else 0
    for word in range(4):
        for category in range(<int>CATEGORIES):
            if chars.categories >> category & 1:
                bits[word] |= space.categories[chars.is_unicode][category][word]
            if chars.categories >> CATEGORIES + category & 1:
                bits[word] |= ~space.categories[chars.is_unicode][category][word]
        if chars.negated:
            bits[word] = ~bits[word]

cdef int only_narrow(const uint64_t* bits, uint64_t inverted) noexcept nogil:
    """Returns the one character in a bitmap or, if `inverted` is all ones, out of it. Else it is NO_GAP or MANY_GAPS."""
    cdef int word, found = NO_GAP
    cdef uint64_t chosen
    for word in range(4):
        chosen = bits[word] ^ inverted
        if chosen & chosen - 1 or chosen and found != NO_GAP:
            return MANY_GAPS
        if chosen:
            found = 64 * word + (lowest_bit(<uint32_t>chosen) if <uint32_t>chosen else 32 + lowest_bit(chosen >> 32))
    return found

cdef int64_t finish_char_set(Machine* vm, RegexSpace* space, int categories, bint negated, int flags) noexcept nogil:
    """Adds to the program a set of the ranges that have been gathered and of the categories. Returns where it is."""
    cdef bint is_unicode = flags & REGEX_UNICODE != 0, folds = flags & REGEX_IGNORECASE != 0
    charge(vm, 20)
    if folds:
        add_folded_ranges(vm, space, is_unicode)
    merge_char_ranges(vm, &space.ranges)
    cdef int64_t count = space.ranges.count, start = reserve_words(vm, &space.code, CHAR_SET_WORDS + count)
    cdef CharSet* chars = <CharSet*>(space.code.data + start)
    chars.range_count, chars.categories, chars.negated = count, categories, negated
    chars.is_unicode, chars.folds = is_unicode, folds
    copy_words(space.code.data + start + CHAR_SET_WORDS, space.ranges.data, count)
    fill_bitmap(space, chars)
    chars.gap = only_narrow(chars.guard.narrow, ~0ULL)
    chars.guard.wide = negated or categories != 0 or count > 0 and (
        folds and is_unicode or space.ranges.data[count - 1] & 0xFFFFFFFFLL > 255)
    space.ranges.count = 0
    return start
