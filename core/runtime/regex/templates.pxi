# Templates, which say what replaces a match of a regular expression.
#
# A template is read into the machine's `pieces`. Each is a character, or the complement of a group's number.

cdef int64_t take_template_group(RegexReader* reader, Regex* regex) noexcept nogil:
    if not takes_token(reader, c'<'):
        return refuse_regex(reader, "missing <", reader.at)
    cdef int64_t start = reader.at, end = take_regex_name(reader, c'>'), group = group_number_in(reader, start, end)
    if group >= regex.group_count:
        return refuse_regex(reader, "invalid group reference {1}", start, 0, 0, group)
    if group >= 0:
        return group
    check_group_name(reader, start, end)
    return (find_regex_group(reader.vm, &regex.source, regex.groups, regex.group_count, &reader.source, start, end)
            or refuse_regex_as(reader, REGEX_UNKNOWN_NAME, "unknown group name {0!r}", start, end))

cdef int64_t take_template_escape(RegexReader* reader, Regex* regex, Char letter) noexcept nogil:
    cdef int64_t code, start = reader.at - 2
    if letter == c'g':
        return ~take_template_group(reader, regex)
    if digit_of(letter) < 10:
        code = take_numbered_escape(reader, letter)
        if -code >= regex.group_count:
            return refuse_regex(reader, "invalid group reference {1}", start + 1, 0, 0, -code)
        return code if code >= 0 else ~(-code)
    if control_escape(letter) >= 0:
        return control_escape(letter)
    if digit_of(letter) < 36:
        return refuse_since(reader, "bad escape {0}", start)
    push(reader.vm, &reader.space.pieces, c'\\')
    return letter

cdef bint read_template(Machine* vm, Regex* regex, TextSpan template, RegexProblem* problem) noexcept nogil:
    """Returns False if there is a problem. It may overwrite `vm.text`."""
    cdef RegexReader reader = start_regex_reader(vm, regex_space(vm), template, regex.flags, problem)
    cdef int token = take_regex_token(&reader)
    reader.space.pieces.count = 0
    while token != NO_MORE_TOKENS:
        push(vm, &reader.space.pieces,
             token if token < BACKSLASHED else take_template_escape(&reader, regex, token ^ BACKSLASHED))
        token = take_regex_token(&reader)
    return problem.fault == REGEX_SOUND

cdef void put_template(Machine* vm, TextSpan* subject, const int64_t* marks) noexcept nogil:
    """Appends the template that was read last, for a match whose groups start and end at `marks`."""
    cdef Buffer* pieces = &regex_space(vm).pieces
    cdef int64_t index, piece
    charge(vm, pieces.count)
    for index in range(pieces.count):
        piece = pieces.data[index]
        if piece >= 0:
            put_char(vm, piece)
        elif marks[2 * ~piece] >= 0:
            put_span(vm, subject, marks[2 * ~piece], marks[2 * ~piece + 1])

cdef int64_t put_replaced(Machine* vm, Regex* regex, TextSpan* subject, const int64_t* marks, int64_t most) noexcept nogil:
    """
    Fills `vm.text` with the subject, with the template that was read last in place of at most so many matches. `marks` is
    the first of them, or NULL. Returns how many there were.
    """
    cdef int64_t done = 0, replaced = 0
    vm.text.count = 0
    while marks != NULL:
        put_span(vm, subject, done, marks[0])
        put_template(vm, subject, marks)
        done, replaced = marks[1], replaced + 1
        marks = match_after(vm, regex, subject, marks) if replaced < most else NULL
    put_span(vm, subject, done, subject.length)
    return replaced
