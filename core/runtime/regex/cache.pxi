# The programs of the regular expressions that a machine has run lately, found by their source and flags.
#
# Fuel must not tell what other turns have left here. So each time the machine is lent is an epoch, and the first use of a
# program in an epoch is charged as its compilation was. Programs of this epoch are the last to be dropped, so which of them
# are kept depends only on what has been done in it.

cdef enum:
    LARGE_REGEX_WORDS = 2048    # a larger program does not outlast its epoch


cdef RegexSpace* regex_space(Machine* vm) noexcept nogil:
    if unlikely(vm.regex_space == NULL):
        vm.regex_space = memset(resize(vm, NULL, sizeof(RegexSpace)), 0, sizeof(RegexSpace))
        fill_categories(<RegexSpace*>vm.regex_space)
    vm.used_regexes = True
    return <RegexSpace*>vm.regex_space

cdef void drop_regexes(RegexSpace* space, int64_t kept_words) noexcept nogil:
    """Frees the programs that are larger than that, and begins an epoch."""
    cdef int index
    if space.holds_large or kept_words < LARGE_REGEX_WORDS:
        for index in range(<int>REGEX_CACHE):
            if space.cached[index] != NULL and space.cached[index].words > kept_words:
                free(space.cached[index])
                space.cached[index] = NULL
    space.holds_large, space.paid_words = False, 0
    space.epoch += 1

cdef void trim_regexes(Machine* vm, bint for_good) noexcept nogil:
    """Frees what is large when the machine goes back to the pool, or all of it when the machine is destroyed."""
    cdef RegexSpace* space = <RegexSpace*>vm.regex_space
    cdef int64_t kept = 0 if for_good else SCRATCH_KEPT
    if space == NULL:
        return
    drop_regexes(space, 0 if for_good else LARGE_REGEX_WORDS)
    trim_buffer(&space.nodes, kept)
    trim_buffer(&space.groups, kept)
    trim_buffer(&space.ranges, kept)
    trim_buffer(&space.code, kept)
    trim_buffer(&space.pieces, kept)
    trim_buffer(&space.registers, kept)
    trim_buffer(&space.stack, kept)
    vm.used_regexes = False
    if for_good:
        free(space)


cdef inline bint is_regex_of(Regex* regex, TextSpan* source, int64_t source_hash, int flags) noexcept nogil:
    return (regex != NULL and regex.source_hash == source_hash and regex.given_flags == flags
            and regex.source.length == source.length and regex.source.wide == source.wide
            and memcmp(regex.source.data, source.data, span_bytes(source)) == 0)

cdef Regex* find_regex(Machine* vm, TextSpan source, int64_t source_hash, int flags, RegexProblem* problem) noexcept nogil:
    """Returns a pattern's program, which is good until the next call; or else NULL, with the problem."""
    cdef RegexSpace* space = regex_space(vm)
    cdef Regex** ways = space.cached + (scramble(source_hash + flags) & (REGEX_CACHE // REGEX_WAYS - 1)) * REGEX_WAYS
    cdef Regex* regex
    cdef int64_t before
    cdef int way = 0
    charge(vm, 4 + (span_bytes(&source) >> 6))
    if unlikely(space.paid_words > max(vm.memory_words >> 1, SCRATCH_UNCHARGED)):
        drop_regexes(space, 0)
    while way < REGEX_WAYS and not is_regex_of(ways[way], &source, source_hash, flags):
        way += 1
    if unlikely(way == REGEX_WAYS):
        before = fuel_left(vm)
        regex = compile_regex(vm, space, source, flags, problem)
        if regex == NULL:
            return NULL
        regex.source_hash, regex.cost, regex.paid_in = source_hash, before - fuel_left(vm), space.epoch
        space.paid_words += regex.words
        space.holds_large |= regex.words > LARGE_REGEX_WORDS
        way -= 1
        free(ways[way])
        ways[way] = regex
    regex = ways[way]
    if unlikely(regex.paid_in != space.epoch):
        charge(vm, regex.cost)
        regex.paid_in = space.epoch
        space.paid_words += regex.words
    while way:
        ways[way], way = ways[way - 1], way - 1
    ways[0] = regex
    return regex
