# Regular expressions: what the parser, the compiler and the matcher share.
#
# The syntax and the order in which alternatives are tried are those of Python's `re`. A pattern goes `parser` → `compiler`
# → `guards`, and its program waits in the machine's `cache` for the `matcher`. Programs are never on the heap or saved.

cdef enum:
    REGEX_IGNORECASE = 2
    REGEX_LOCALE = 4            # the C locale, so the same as REGEX_ASCII
    REGEX_MULTILINE = 8
    REGEX_DOTALL = 16
    REGEX_UNICODE = 32
    REGEX_VERBOSE = 64
    REGEX_ASCII = 256
    REGEX_ALPHABETS = REGEX_LOCALE | REGEX_UNICODE | REGEX_ASCII
    REGEX_FLAGS = REGEX_ALPHABETS | REGEX_IGNORECASE | REGEX_MULTILINE | REGEX_DOTALL | REGEX_VERBOSE
    REGEX_BYTES = 512           # the pattern and its subjects are bytes

cdef enum:
    REGEX_WAYS = 4
    REGEX_CACHE = 64 * REGEX_WAYS
    GUARD_WORDS = 5

# A program is words: its sets, and then instructions. A set or a target is an index into those words.
cdef enum RegexOpcode:
    RX_ACCEPT
    RX_FAIL
    RX_CHAR                     # character
    RX_SET                      # set
    RX_GREEDY_RUN               # set, least, most, guard of what follows
    RX_LAZY_RUN
    RX_POSSESSIVE_RUN
    RX_FORK                     # target to go back to, guard of what follows, guard of the target
    RX_JUMP                     # target
    RX_OPEN                     # group
    RX_CLOSE
    RX_RESET                    # register. It holds a loop's count, and the next one where its latest round began
    RX_GREEDY_LOOP              # register, least, most, target after the loop
    RX_LAZY_LOOP
    RX_FENCE                    # register. It notes the stack's depth, and in the next one the position
    RX_CUT                      # register. Drops the choices made since that fence
    RX_REWIND                   # register. Goes back to the position of that fence
    RX_BACK                     # count of characters
    RX_REFERENCE                # group, flags
    RX_IF_GROUP                 # group, target if it has not matched
    RX_TEXT_START
    RX_TEXT_END
    RX_LINE_START
    RX_LINE_END
    RX_LAST_LINE_END
    RX_BOUNDARY                 # set of the characters of words
    RX_NO_BOUNDARY

# Where the operands are, and the sizes of the longer instructions.
cdef enum:
    RX_LEAST = 2
    RX_MOST = 3
    RX_RUN_GUARD = 4
    RX_RUN_WORDS = RX_RUN_GUARD + GUARD_WORDS
    RX_NEXT_GUARD = 2
    RX_TARGET_GUARD = RX_NEXT_GUARD + GUARD_WORDS
    RX_FORK_WORDS = RX_TARGET_GUARD + GUARD_WORDS
    RX_LOOP_EXIT = 4
    RX_LOOP_WORDS = 5

cdef enum RegexFault:
    REGEX_SOUND
    REGEX_MALFORMED
    REGEX_BAD_FLAGS
    REGEX_TOO_LARGE
    REGEX_TOO_DEEP
    REGEX_UNKNOWN_NAME

# What may come next in the subject, if some part of a program is to match there.
cdef struct RegexGuard:
    uint64_t narrow[4]          # a bit for each character below 256
    uint32_t wide               # whether any above them may
    uint32_t end

# Why a pattern or a template was refused.
cdef struct RegexProblem:
    RegexFault fault
    const char* message         # {0} in it stands for the excerpt, {0!r} for that in quotes, and {1} and {2} for the numbers
    int64_t position            # or -1
    int64_t excerpt_start
    int64_t excerpt_end
    int64_t numbers[2]

cdef struct RegexGroup:
    int64_t name_start          # in the pattern; the two are equal if it has no name
    int64_t name_end
    int64_t node                # while compiling; -1 until the group is closed

# One block of memory, which also holds what this points to.
cdef struct Regex:
    TextSpan source
    int64_t source_hash
    int given_flags
    int flags                   # with those that the pattern sets
    int64_t group_count         # with the whole match, which is group 0
    RegexGroup* groups
    int64_t registers           # the start and end of each group, the group that closed last, and those of loops and fences
    int64_t* code
    int64_t entry
    int64_t shortest            # no match has fewer characters
    RegexGuard first
    int64_t lead                # the first instruction that does not open a group
    bint has_references
    int64_t words               # of the block
    int64_t cost                # of compiling it, in fuel
    int64_t paid_in             # the cache's epoch when that was last charged

# A machine's programs and work areas.
cdef struct RegexSpace:
    Regex* cached[REGEX_CACHE]
    int64_t epoch
    int64_t paid_words          # of the programs that have been used in this epoch
    bint holds_large
    uint64_t categories[2][3][4]    # in ASCII and in Unicode, which characters below 256 are digits, spaces and of words
    Buffer nodes
    Buffer groups
    Buffer ranges
    Buffer code
    Buffer pieces               # of a template
    Buffer registers
    Buffer stack


cdef inline int64_t span_bytes(TextSpan* span) noexcept nogil:
    return span.length * sizeof(Char) if span.wide else span.length

cdef int64_t reserve_words(Machine* vm, Buffer* buffer, int64_t count) noexcept nogil:
    """Adds so many zeros to a buffer, and returns the index of the first."""
    charge(vm, 1 + (count >> 2))
    while buffer.count + count > buffer.capacity:
        grow_buffer(vm, buffer)
    memset(buffer.data + buffer.count, 0, count * sizeof(Value))
    buffer.count += count
    return buffer.count - count

cdef inline bint has_narrow(const uint64_t* bits, Char code) noexcept nogil:
    return bits[code >> 6] >> (code & 63) & 1

cdef inline void add_narrow(uint64_t* bits, Char code) noexcept nogil:
    bits[code >> 6] |= 1ULL << (code & 63)

cdef inline int regex_instruction_words(int64_t opcode) noexcept nogil:
    if RX_GREEDY_RUN <= opcode <= RX_POSSESSIVE_RUN:
        return RX_RUN_WORDS
    if opcode == RX_FORK:
        return RX_FORK_WORDS
    if opcode == RX_GREEDY_LOOP or opcode == RX_LAZY_LOOP:
        return RX_LOOP_WORDS
    if opcode == RX_REFERENCE or opcode == RX_IF_GROUP:
        return 3
    return 1 if opcode <= RX_FAIL or RX_TEXT_START <= opcode <= RX_LAST_LINE_END else 2
