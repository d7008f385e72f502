# The tokens, names and escapes of regular expressions and their templates.
#
# A token is a character, or a backslash and a character. After the first problem there are no more tokens, so every loop
# ends by itself and nothing else need check.

cdef enum:
    NO_MORE_TOKENS = -1
    BACKSLASHED = 1 << 24
    MOST_REPEATS = 0xFFFFFFFE

cdef struct RegexReader:
    Machine* vm
    RegexSpace* space
    RegexProblem* problem
    TextSpan source
    int64_t at
    int flags                   # of the whole pattern
    int depth
    int64_t groups_before       # the outermost lookbehind that is open, or -1 if none is
    int64_t registers
    bint has_references


cdef RegexReader start_regex_reader(Machine* vm, RegexSpace* space, TextSpan source, int flags,
                                    RegexProblem* problem) noexcept nogil:
    cdef RegexReader reader = RegexReader(vm, space, problem, source, 0, flags, 0, -1, 0, False)
    problem.fault = REGEX_SOUND
    check_last_backslash(&reader)
    return reader

cdef int64_t refuse_regex(RegexReader* reader, const char* message, int64_t position, int64_t start=0, int64_t end=0,
                          int64_t first=0, int64_t second=0) noexcept nogil:
    """Notes a mistake of syntax, unless there is already a problem, and returns 0. `start` and `end` give the excerpt."""
    cdef RegexProblem* problem = reader.problem
    if problem.fault == REGEX_SOUND:
        problem.fault, problem.message, problem.position = REGEX_MALFORMED, message, position
        problem.excerpt_start, problem.excerpt_end, problem.numbers[0], problem.numbers[1] = start, end, first, second
    return 0

cdef inline int64_t refuse_since(RegexReader* reader, const char* message, int64_t start) noexcept nogil:
    """Refuses what has been read from `start` on."""
    return refuse_regex(reader, message, start, start, reader.at)

cdef int64_t refuse_regex_as(RegexReader* reader, RegexFault fault, const char* message, int64_t start=0,
                             int64_t end=0) noexcept nogil:
    if reader.problem.fault == REGEX_SOUND:
        refuse_regex(reader, message, -1, start, end)
        reader.problem.fault = fault
    return 0


cdef inline void check_last_backslash(RegexReader* reader) noexcept nogil:
    if unlikely(reader.at == reader.source.length - 1 and span_char(&reader.source, reader.at) == c'\\'):
        refuse_regex(reader, "bad escape (end of pattern)", reader.at)

cdef int next_regex_token(RegexReader* reader) noexcept nogil:
    if reader.at == reader.source.length or reader.problem.fault != REGEX_SOUND:
        return NO_MORE_TOKENS
    cdef Char code = span_char(&reader.source, reader.at)
    return BACKSLASHED | span_char(&reader.source, reader.at + 1) if code == c'\\' else code

cdef int take_regex_token(RegexReader* reader) noexcept nogil:
    cdef int token = next_regex_token(reader)
    if token != NO_MORE_TOKENS:
        charge(reader.vm, 2)
        reader.at += 2 if token >= BACKSLASHED else 1
        check_last_backslash(reader)
    return token

cdef bint takes_token(RegexReader* reader, int token) noexcept nogil:
    if next_regex_token(reader) != token:
        return False
    take_regex_token(reader)
    return True

cdef int64_t take_regex_digits(RegexReader* reader, int radix, int64_t most, int64_t number) noexcept nogil:
    """Appends at most so many digits to a number, which stops growing when it is larger than any count may be."""
    while most and digit_of(next_regex_token(reader)) < radix:
        number, most = min(number * radix + digit_of(take_regex_token(reader)), 1LL << 56), most - 1
    return number


cdef int64_t take_regex_name(RegexReader* reader, int closer, bint of_character=False) noexcept nogil:
    """Reads a name and what closes it. Returns where the name ends."""
    cdef int64_t start = reader.at, end = start
    cdef int token = take_regex_token(reader)
    while token != closer and token != NO_MORE_TOKENS:
        end, token = reader.at, take_regex_token(reader)
    if end == start:
        refuse_regex(reader, "missing character name" if of_character else "missing group name", start)
    elif token != closer:
        refuse_regex(reader, "missing }}, unterminated name" if of_character else "missing >, unterminated name"
                     if closer == c'>' else "missing ), unterminated name", start)
    return end

cdef Value identifier_step(Machine* vm, Value* name, int _) except -1:
    return boolean(string_to_python(vm, name[0]).isidentifier())

cdef Value ask_about_name(RegexReader* reader, PythonStep step, int64_t start, int64_t end) noexcept nogil:
    charge(reader.vm, 100 + end - start)
    reader.vm.text.count = 0
    put_span(reader.vm, &reader.source, start, end)
    cdef Value name = text_as_string(reader.vm)
    return in_python(reader.vm, step, &name, 0)

cdef void check_group_name(RegexReader* reader, int64_t start, int64_t end) noexcept nogil:
    cdef bint valid = True, is_ascii = True
    cdef int64_t index
    cdef Char code
    for index in range(start, end):
        code = span_char(&reader.source, index)
        is_ascii &= code < 128
        valid &= code == c'_' or 10 * (index == start) <= digit_of(code) < 36
    if not is_ascii and not reader.flags & REGEX_BYTES:
        valid = ask_about_name(reader, identifier_step, start, end) == TRUE
    if not valid:
        refuse_regex(reader, "bad character in group name {0!r}", start, start, end)

cdef int64_t group_number_in(RegexReader* reader, int64_t start, int64_t end) noexcept nogil:
    """Returns the number that a name spells, or -1 if it is not all digits."""
    cdef int64_t index, number = 0
    for index in range(start, end):
        if digit_of(span_char(&reader.source, index)) > 9:
            return -1
        number = min(10 * number + digit_of(span_char(&reader.source, index)), 1LL << 56)
    return number

cdef int64_t find_regex_group(Machine* vm, TextSpan* pattern, RegexGroup* groups, int64_t count, TextSpan* text,
                              int64_t start, int64_t end) noexcept nogil:
    """Returns the group of a pattern whose name is that part of the text, or 0 if there is none."""
    cdef int64_t group, same
    for group in range(1, count if end > start else 0):
        same = 0
        if groups[group].name_end - groups[group].name_start == end - start:
            while (same < end - start
                   and span_char(pattern, groups[group].name_start + same) == span_char(text, start + same)):
                same += 1
        charge(vm, 1 + (same >> 1))
        if same == end - start:
            return group
    return 0


cdef inline int control_escape(Char letter) noexcept nogil:
    """Returns the character that a backslash and the letter stand for in both patterns and templates, or -1."""
    cdef const char* letters = "abtnvfr"        # for the codes from 7 on
    if letter in b"abtnvfr":
        return 7 + (strchr(letters, letter) - letters)
    return c'\\' if letter == c'\\' else -1

cdef int64_t take_octal_escape(RegexReader* reader, int64_t start, int64_t number) noexcept nogil:
    """Reads the rest of the octal escape that began at `start`, whose digits so far make `number`."""
    number = take_regex_digits(reader, 8, start + 4 - reader.at, number)
    return number if number < 256 else refuse_since(reader, "octal escape value {0} outside of range 0-0o377", start)

cdef int64_t take_numbered_escape(RegexReader* reader, Char digit) noexcept nogil:
    """Reads the rest of an escape that began with a digit. Returns a character, or the number of a group, negated."""
    cdef int64_t start = reader.at - 2
    if digit == c'0':
        return take_octal_escape(reader, start, 0)
    cdef int64_t number = take_regex_digits(reader, 10, 1, digit_of(digit))
    if 10 <= number < 80 and number % 10 < 8 and digit_of(next_regex_token(reader)) < 8:
        return take_octal_escape(reader, start, 8 * (number // 10) + number % 10)
    return -number

cdef int64_t take_named_character(RegexReader* reader) noexcept nogil:
    cdef int64_t start = reader.at - 2
    if not takes_token(reader, c'{'):
        return refuse_regex(reader, "missing {{", reader.at)
    cdef int64_t end = take_regex_name(reader, c'}', True)
    cdef Value found = ask_about_name(reader, named_character_step, start + 3, end)
    if found == FALSE:
        return refuse_regex(reader, "undefined character name {0!r}", start, start + 3, end)
    return code_point(found)

cdef int64_t take_character_escape(RegexReader* reader, Char letter) noexcept nogil:
    """Reads the rest of an escape that stands for one character in a pattern, and returns that."""
    cdef int64_t code, start = reader.at - 2
    cdef bint is_str = not reader.flags & REGEX_BYTES
    cdef int digits = 2 if letter == c'x' else 4 * is_str if letter == c'u' else 8 * is_str if letter == c'U' else 0
    if digits:
        code = take_regex_digits(reader, 16, digits, 0)
        if reader.at < start + 2 + digits:
            return refuse_since(reader, "incomplete escape {0}", start)
        return code if code <= 0x10FFFF else refuse_since(reader, "bad escape {0}", start)
    if letter == c'N' and is_str:
        return take_named_character(reader)
    if digit_of(letter) < 8:
        return take_octal_escape(reader, start, digit_of(letter))
    if control_escape(letter) >= 0:
        return control_escape(letter)
    return letter if digit_of(letter) == 36 else refuse_since(reader, "bad escape {0}", start)
