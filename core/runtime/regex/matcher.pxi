# Runs a regular expression's program, by backtracking.
#
# The stack holds frames of three words. A choice is the instruction that made it, a position, and for a run the position at
# which it must stop. Any other frame undoes a change to two registers: it has the complement of their numbers, and their
# old values. So when an attempt fails, the registers are as they were before it.

cdef enum:
    REGEX_FRAME = 3
    REGEX_BATCH = 1024          # of fuel, that the matcher uses between charges

# How to match. Without the first two, it is a search.
cdef enum:
    AT_START_ONLY = 1
    TO_THE_END = 2
    NOT_EMPTY_AT_START = 4      # since the match before was empty, and ended there

ctypedef fused CodeUnit:
    uint8_t
    uint32_t


cdef inline void push_regex_frame(Machine* vm, Buffer* stack, int64_t tag, int64_t first, int64_t second) noexcept nogil:
    if unlikely(stack.count + REGEX_FRAME > stack.capacity):
        grow_buffer(vm, stack)
    cdef int64_t* frame = stack.data + stack.count
    stack.count += REGEX_FRAME
    frame[0], frame[1], frame[2] = tag, first, second

cdef inline void set_regex_registers(Machine* vm, Buffer* stack, int64_t* registers, int64_t one, int64_t first,
                                     int64_t other, int64_t second) noexcept nogil:
    push_regex_frame(vm, stack, ~(one << 32 | other), registers[one], registers[other])
    registers[one], registers[other] = first, second

cdef int64_t cut_regex_choices(Buffer* stack, int64_t depth) noexcept nogil:
    """Drops the choices above a depth, and keeps what undoes. Returns how many frames it looked at."""
    cdef int64_t index = depth, count = stack.count
    stack.count = depth
    while index < count:
        if stack.data[index] < 0:
            copy_words(stack.data + stack.count, stack.data + index, REGEX_FRAME)
            stack.count += REGEX_FRAME
        index += REGEX_FRAME
    return (count - depth) // REGEX_FRAME

cdef inline bint has_matched(const int64_t* registers, int64_t group) noexcept nogil:
    return 0 <= registers[2 * group] <= registers[2 * group + 1]


cdef inline bint guard_admits(const void* guard, const CodeUnit* text, int64_t at, int64_t end) noexcept nogil:
    if unlikely(at == end):
        return (<const RegexGuard*>guard).end != 0
    if CodeUnit is uint32_t:
        if text[at] > 255:
            return (<const RegexGuard*>guard).wide != 0
    return has_narrow((<const RegexGuard*>guard).narrow, text[at])

cdef inline int64_t find_narrow(const uint8_t* text, int code, int64_t at, int64_t end) noexcept nogil:
    """Returns where the character next is, or `end`."""
    cdef const uint8_t* found = <const uint8_t*>memchr(text + at, code, end - at)
    return end if found == NULL else found - text

cdef inline int64_t end_of_run(const CharSet* chars, const CodeUnit* text, int64_t at, int64_t end) noexcept nogil:
    if CodeUnit is uint8_t:
        if chars.gap != MANY_GAPS:
            return end if chars.gap == NO_GAP else find_narrow(text, chars.gap, at, end)
    while at < end and in_char_set(chars, text[at]):
        at += 1
    return at

cdef inline int64_t scan_cost(const CharSet* chars, const CodeUnit* _, int64_t count) noexcept nogil:
    """Returns the fuel for testing so many characters."""
    if CodeUnit is uint8_t:
        return count >> 2 if chars.gap == MANY_GAPS else count >> 6 if chars.gap != NO_GAP else 0
    else:
        return count * (3 if chars.categories or chars.folds else 1)

cdef inline bint at_word_boundary(const CharSet* word, const CodeUnit* text, int64_t at, int64_t end) noexcept nogil:
    return (at > 0 and in_char_set(word, text[at - 1])) != (at < end and in_char_set(word, text[at]))

cdef int64_t common_length(const CodeUnit* left, const CodeUnit* right, int64_t count, int flags) noexcept nogil:
    cdef int64_t index
    for index in range(count):
        if left[index] != right[index] and not (flags & REGEX_IGNORECASE and (
                Py_UNICODE_TOLOWER(left[index]) == Py_UNICODE_TOLOWER(right[index]) if flags & REGEX_UNICODE
                else ascii_lower(left[index]) == ascii_lower(right[index]))):
            return index
    return count


cdef int64_t attempt_match(Machine* vm, Regex* regex, const CodeUnit* text, int64_t at, int64_t end,
                           int64_t least_end) noexcept nogil:
    """Returns the end of the first match that starts at `at` and reaches `least_end`, or -1."""
    cdef Buffer* stack = &(<RegexSpace*>vm.regex_space).stack
    cdef int64_t* registers = (<RegexSpace*>vm.regex_space).registers.data
    cdef const int64_t* code = regex.code
    cdef const int64_t* op = code + regex.entry
    cdef const int64_t* frame
    cdef const CharSet* chars
    cdef int64_t bound = 0, reached, count, register, used = 0, last_closed = 2 * regex.group_count
    cdef bint passes, resumed = False
    cdef RegexOpcode opcode
    stack.count = 0
    while True:
        used += 1
        if unlikely(used > REGEX_BATCH):
            charge(vm, used)
            used = 0
        # Each instruction goes on to another, or else falls to the end of the loop, which backtracks.
        opcode = <RegexOpcode>op[0]
        if opcode == RX_CHAR:
            if at < end and text[at] == op[1]:
                at, op = at + 1, op + 2
                continue
        elif opcode == RX_SET:
            if at < end and in_char_set(<const CharSet*>(code + op[1]), text[at]):
                at, op = at + 1, op + 2
                continue
        elif opcode == RX_POSSESSIVE_RUN:
            chars, bound = <const CharSet*>(code + op[1]), at
            at = end_of_run(chars, text, at, min(end, at + op[RX_MOST]))
            used += 1 + scan_cost(chars, text, at - bound)
            if at - bound >= op[RX_LEAST]:
                op += RX_RUN_WORDS
                continue
        elif opcode == RX_GREEDY_RUN:
            if not resumed:
                chars, bound = <const CharSet*>(code + op[1]), at
                at = end_of_run(chars, text, at, min(end, at + op[RX_MOST]))
                used += 1 + scan_cost(chars, text, at - bound)
                bound += op[RX_LEAST]
            resumed, reached = False, at
            while at >= bound and not guard_admits(op + RX_RUN_GUARD, text, at, end):
                at -= 1
            used += reached - at >> 2
            if at > bound:
                push_regex_frame(vm, stack, op - code, at - 1, bound)
            if at >= bound:
                op += RX_RUN_WORDS
                continue
        elif opcode == RX_LAZY_RUN:
            # The run must reach `count` before what follows is tried.
            chars, reached, count = <const CharSet*>(code + op[1]), at, at + (1 if resumed else op[RX_LEAST])
            bound, resumed = bound if resumed else min(end, at + op[RX_MOST]), False
            passes = True
            while passes and (at < count or not guard_admits(op + RX_RUN_GUARD, text, at, end)):
                passes = at < bound and in_char_set(chars, text[at])
                at += 1
            used += 1 + (at - reached >> 1) + scan_cost(chars, text, at - reached)
            if passes:
                push_regex_frame(vm, stack, op - code, at, bound)
                op += RX_RUN_WORDS
                continue
        elif opcode == RX_FORK:
            passes = guard_admits(op + RX_TARGET_GUARD, text, at, end)
            if guard_admits(op + RX_NEXT_GUARD, text, at, end):
                if passes:
                    push_regex_frame(vm, stack, op - code, at, 0)
                op += RX_FORK_WORDS
                continue
            if passes:
                op = code + op[1]
                continue
        elif opcode == RX_JUMP:
            op = code + op[1]
            continue
        elif opcode == RX_OPEN:
            set_regex_registers(vm, stack, registers, 2 * op[1], at, 2 * op[1], at)
            op += 2
            continue
        elif opcode == RX_CLOSE:
            set_regex_registers(vm, stack, registers, 2 * op[1] + 1, at, last_closed, op[1])
            op += 2
            continue
        elif opcode == RX_RESET:
            set_regex_registers(vm, stack, registers, op[1], 0, op[1] + 1, -1)
            op += 2
            continue
        elif opcode == RX_GREEDY_LOOP or opcode == RX_LAZY_LOOP:
            register, count, used = op[1], registers[op[1]], used + 1
            if count < op[RX_LEAST]:
                set_regex_registers(vm, stack, registers, register, count + 1, register + 1, -1)
                op += RX_LOOP_WORDS
                continue
            # A round that took nothing is the last.
            passes = count < op[RX_MOST] and at != registers[register + 1]
            if passes and not resumed:
                push_regex_frame(vm, stack, op - code, at, 0)
            if passes and resumed == (opcode == RX_LAZY_LOOP):
                set_regex_registers(vm, stack, registers, register, count + 1, register + 1, at)
                op += RX_LOOP_WORDS
            else:
                op = code + op[RX_LOOP_EXIT]
            resumed = False
            continue
        elif opcode == RX_FENCE:
            registers[op[1]], registers[op[1] + 1] = stack.count, at
            op += 2
            continue
        elif opcode == RX_CUT:
            used += cut_regex_choices(stack, registers[op[1]])
            op += 2
            continue
        elif opcode == RX_REWIND:
            at, op = registers[op[1] + 1], op + 2
            continue
        elif opcode == RX_BACK:
            if at >= op[1]:
                at, op = at - op[1], op + 2
                continue
        elif opcode == RX_REFERENCE:
            count = registers[2 * op[1] + 1] - registers[2 * op[1]]
            if has_matched(registers, op[1]) and count <= end - at:
                reached = common_length(text + registers[2 * op[1]], text + at, count, op[2])
                used += 2 * reached if op[2] & REGEX_IGNORECASE else reached >> 2
                if reached == count:
                    at, op = at + count, op + 3
                    continue
        elif opcode == RX_IF_GROUP:
            op = op + 3 if has_matched(registers, op[1]) else code + op[2]
            continue
        elif opcode == RX_TEXT_START or opcode == RX_LINE_START:
            if at == 0 or opcode == RX_LINE_START and text[at - 1] == c'\n':
                op += 1
                continue
        elif opcode == RX_TEXT_END or opcode == RX_LINE_END or opcode == RX_LAST_LINE_END:
            if at == end or text[at] == c'\n' and (opcode == RX_LINE_END or opcode == RX_LAST_LINE_END and at + 1 == end):
                op += 1
                continue
        elif opcode == RX_BOUNDARY or opcode == RX_NO_BOUNDARY:
            used += 1
            if end and at_word_boundary(<const CharSet*>(code + op[1]), text, at, end) == (opcode == RX_BOUNDARY):
                op += 2
                continue
        elif opcode == RX_ACCEPT:
            if at >= least_end:
                charge(vm, used)
                return at

        while True:
            if stack.count == 0:
                charge(vm, used)
                return -1
            stack.count -= REGEX_FRAME
            frame, used = stack.data + stack.count, used + 1
            if frame[0] >= 0:
                break
            registers[~frame[0] >> 32], registers[~frame[0] & 0xFFFFFFFFLL] = frame[1], frame[2]
        op, at, bound = code + frame[0], frame[1], frame[2]
        resumed = op[0] != RX_FORK
        op = op if resumed else code + op[1]


cdef inline int64_t next_likely_start(Machine* vm, Regex* regex, const CodeUnit* text, int64_t start, int64_t last,
                                      int64_t end) noexcept nogil:
    """Returns the first position from `start` on whose character can begin a match. It is beyond `last` if none can."""
    cdef const int64_t* op = regex.code + regex.lead
    cdef int64_t at = start
    if CodeUnit is uint8_t:
        # The program's shortest match is at least its literal prefix, so this reads nothing past the end.
        if op[0] == RX_CHAR and op[1] < 256:
            at = find_narrow(text, op[1], at, last + 1)
            while at <= last and op[2] == RX_CHAR and text[at + 1] != op[3]:
                charge(vm, 2)
                at = find_narrow(text, op[1], at + 1, last + 1)
            charge(vm, at - start >> 6)
            return at
    while at <= last and not guard_admits(&regex.first, text, at, end):
        at += 1
    charge(vm, at - start >> 2)
    return at

cdef bint search_units(Machine* vm, Regex* regex, const CodeUnit* text, int64_t start, int64_t end, int how) noexcept nogil:
    cdef int64_t* registers = (<RegexSpace*>vm.regex_space).registers.data
    cdef const int64_t* lead = regex.code + regex.lead
    cdef int64_t reached, last = end - regex.shortest
    cdef int64_t least_end = max(end if how & TO_THE_END else 0, start + 1 if how & NOT_EMPTY_AT_START else 0)
    # If a pattern that begins with a run fails at one place, it would fail in the same ways from further along that run.
    cdef bint skips_runs = (RX_GREEDY_RUN <= lead[0] <= RX_POSSESSIVE_RUN and lead[RX_MOST] == UNLIMITED
                            and not regex.has_references and not how & AT_START_ONLY)
    if how & AT_START_ONLY or lead[0] == RX_TEXT_START:
        last = min(last, start)
    while start <= last:
        start = next_likely_start(vm, regex, text, start, last, end)
        if start > last:
            break
        reached = attempt_match(vm, regex, text, start, end, least_end)
        if reached >= 0:
            registers[0], registers[1] = start, reached
            return True
        reached = start
        if skips_runs:
            reached = end_of_run(<const CharSet*>(regex.code + lead[1]), text, start, end)
            charge(vm, scan_cost(<const CharSet*>(regex.code + lead[1]), text, reached - start))
        charge(vm, 2)
        start = reached + 1
    return False

cdef int64_t* match_regex(Machine* vm, Regex* regex, TextSpan* subject, int64_t start, int how) noexcept nogil:
    """
    Returns the first match from `start` on, or NULL. That is the start and the end of each group, or -1 for both, and then
    the group that closed last, or -1. It is good until the next call.
    """
    cdef Buffer* registers = &regex_space(vm).registers
    cdef int64_t group
    charge(vm, 4 + (regex.registers >> 2))
    while unlikely(registers.capacity < regex.registers):
        grow_buffer(vm, registers)
    memset(registers.data, 0xFF, regex.registers * sizeof(Value))
    if not (search_units(vm, regex, <const uint32_t*>subject.data, start, subject.length, how) if subject.wide
            else search_units(vm, regex, subject.data, start, subject.length, how)):
        return NULL
    for group in range(1, regex.group_count):
        if not has_matched(registers.data, group):
            registers.data[2 * group] = registers.data[2 * group + 1] = -1
    return registers.data

cdef inline int64_t* match_after(Machine* vm, Regex* regex, TextSpan* subject, const int64_t* marks) noexcept nogil:
    return match_regex(vm, regex, subject, marks[1], NOT_EMPTY_AT_START if marks[0] == marks[1] else 0)
