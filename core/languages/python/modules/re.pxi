# The natives of the module `re`. Each takes a pattern's source and flags first, and finds its program by them.
#
# A match is a tuple of marks: the start and the end of each group, then the group that closed last, `pos` and `endpos`.

cdef Value refuse_pattern(Machine* vm, Value source, RegexProblem* problem) noexcept nogil:
    """Hands over to the module, which raises the problem as an exception."""
    cdef Value call[7]
    call[0], call[1], call[2] = fixnum(problem.fault), literal(vm, problem.message), source
    call[3], call[4] = fixnum(problem.position), subtext(vm, source, problem.excerpt_start, problem.excerpt_end)
    call[5], call[6] = fixnum(problem.numbers[0]), fixnum(problem.numbers[1])
    return hand_to_module(vm, "re", "_refuse", call, 7)

cdef Regex* regex_argument(Machine* vm, Value* args, Value* refusal) noexcept nogil:
    """Returns the program for the first two arguments; or else NULL, and the native must return the refusal."""
    cdef Value source = payload_of(vm, args[0]), flags = as_integer(vm, args[1])
    cdef RegexProblem problem
    if not is_text(source) and not has_kind(source, BYTES):
        raise_as(vm, TYPE_ERROR, "first argument must be string or compiled pattern")
    if not is_fixnum(flags):
        raise_as(vm, TYPE_ERROR, "flags must be an integer, not '%T'", args[1])
    if integer_of(flags) & ~REGEX_FLAGS:
        raise_as(vm, VALUE_ERROR, "the only flags are ASCII, IGNORECASE, LOCALE, MULTILINE, DOTALL, UNICODE and VERBOSE")
    cdef Regex* regex = find_regex(vm, text_span(source), text_hash(vm, source),
                                   integer_of(flags) | (0 if is_text(source) else REGEX_BYTES), &problem)
    if unlikely(regex == NULL):
        refusal[0] = refuse_pattern(vm, source, &problem)
    return regex

cdef TextSpan any_subject(Machine* vm, Value value) noexcept nogil:
    if not is_text(payload_of(vm, value)) and not is_binary(payload_of(vm, value)):
        raise_as(vm, TYPE_ERROR, "expected string or bytes-like object, got '%T'", value)
    return any_span(vm, payload_of(vm, value))

cdef TextSpan subject_for(Machine* vm, Regex* regex, Value value) noexcept nogil:
    cdef TextSpan subject = any_subject(vm, value)
    if (subject.kind == TEXT) != (regex.source.kind == TEXT):
        raise_as(vm, TYPE_ERROR, "cannot use a bytes pattern on a string-like object" if subject.kind == TEXT
                 else "cannot use a string pattern on a bytes-like object")
    return subject

cdef int64_t first_non_integer(Machine* vm, Value* args, int64_t start, int64_t end) noexcept nogil:
    """Returns the first of those arguments that needs its `__index__`, or 0."""
    while start < end and as_integer(vm, args[start]) != ABSENT:
        start += 1
    return start if start < end else 0

cdef inline int64_t bounded_integer(Machine* vm, Value value, int64_t least, int64_t most) noexcept nogil:
    return max(least, min(clamped_size(as_integer(vm, value)), most))

cdef Value matched_part(Machine* vm, TextSpan* subject, int64_t start, int64_t end) noexcept nogil:
    # A bytearray may have shrunk since it was matched.
    end = max(0, min(end, subject.length))
    start = max(0, min(start, end))
    if subject.kind == BYTE_ARRAY:
        return bytes_from_data(vm, subject.data + start, end - start)
    return subtext(vm, subject.source, start, end)

cdef inline Value group_or(Machine* vm, TextSpan* subject, int64_t* marks, int64_t group, Value default) noexcept nogil:
    return default if marks[2 * group] < 0 else matched_part(vm, subject, marks[2 * group], marks[2 * group + 1])


cdef Value regex_summary(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Gives the flags, with those that the pattern sets, and the number of groups."""
    cdef Value refusal
    cdef Regex* regex = regex_argument(vm, args, &refusal)
    return refusal if regex == NULL else tuple2(vm, fixnum(regex.flags & REGEX_FLAGS), fixnum(regex.group_count - 1))

cdef Value regex_names(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Gives a dict of the number of each group that has a name."""
    cdef Value refusal, names = new_dict(vm, 0)
    cdef Regex* regex = regex_argument(vm, args, &refusal)
    cdef int64_t group
    if regex == NULL:
        return refusal
    charge(vm, 8 * regex.group_count)
    for group in range(1, regex.group_count):
        vm.text.count = 0
        put_span(vm, &regex.source, regex.groups[group].name_start, regex.groups[group].name_end)
        if vm.text.count:
            put_named(vm, names, finish_text(vm), fixnum(group))
    return names

cdef Value regex_group_number(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Gives the number of the group that has a name, or None."""
    cdef Value refusal
    cdef Regex* regex = regex_argument(vm, args, &refusal)
    if regex == NULL:
        return refusal
    cdef TextSpan name = text_span(plain_text(vm, args[2]))
    return fixnum(find_regex_group(vm, &regex.source, regex.groups, regex.group_count, &name, 0, name.length)) or NONE

cdef Value regex_match(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Gives the marks of the first match from `start` on, or None."""
    cdef int64_t index = first_non_integer(vm, args, 3, 7)
    if index:
        return retry_with_index(vm, args, count, index)
    cdef Value made
    cdef Regex* regex = regex_argument(vm, args, &made)
    if regex == NULL:
        return made
    cdef TextSpan subject = subject_for(vm, regex, args[2])
    cdef int64_t first = bounded_integer(vm, args[3], 0, subject.length)
    cdef int64_t start = bounded_integer(vm, args[5], 0, subject.length)
    subject.length = bounded_integer(vm, args[4], 0, subject.length)
    cdef int64_t* marks = match_regex(vm, regex, &subject, start, bounded_integer(vm, args[6], 0, 7))
    if marks == NULL:
        return NONE
    count = 2 * regex.group_count + 1
    made = new_tuple(vm, count + 2)
    for index in range(count):
        items(made)[index] = fixnum(marks[index])
    items(made)[count], items(made)[count + 1] = fixnum(first), fixnum(subject.length)
    return made

cdef int64_t groups_marked(Machine* vm, Value marks) noexcept nogil:
    if not has_kind(marks, TUPLE) or length_of(marks) < 5:
        raise_as(vm, TYPE_ERROR, "expected the marks of a match")
    return length_of(marks) - 3 >> 1

cdef inline Value marked_group(Machine* vm, TextSpan* subject, Value marks, int64_t group, Value default) noexcept nogil:
    cdef Value* pair = items(marks) + 2 * group
    return default if pair[0] < 0 or not are_fixnums(pair[0], pair[1]) else matched_part(
        vm, subject, integer_of(pair[0]), integer_of(pair[1]))

cdef Value regex_group(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan subject = any_subject(vm, args[0])
    if not is_fixnum(args[2]) or not 0 <= integer_of(args[2]) < groups_marked(vm, args[1]):
        raise_as(vm, INDEX_ERROR, "no such group")
    return marked_group(vm, &subject, args[1], integer_of(args[2]), args[3])

cdef Value regex_groups(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan subject = any_subject(vm, args[0])
    cdef int64_t index
    cdef Value made = new_tuple(vm, groups_marked(vm, args[1]) - 1)
    charge(vm, 3 * length_of(made))
    for index in range(length_of(made)):
        items(made)[index] = marked_group(vm, &subject, args[1], index + 1, args[2])
    return made

cdef Value regex_findall(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef int64_t group = first_non_integer(vm, args, 3, 5)
    if group:
        return retry_with_index(vm, args, count, group)
    cdef Value item, found = new_list(vm, 0)
    cdef Regex* regex = regex_argument(vm, args, &item)
    if regex == NULL:
        return item
    cdef TextSpan subject = subject_for(vm, regex, args[2])
    cdef int64_t start = bounded_integer(vm, args[3], 0, subject.length)
    cdef Value nothing = matched_part(vm, &subject, 0, 0)
    subject.length = bounded_integer(vm, args[4], 0, subject.length)
    cdef int64_t* marks = match_regex(vm, regex, &subject, start, 0)
    while marks != NULL:
        charge(vm, 3 * regex.group_count)
        if regex.group_count <= 2:
            item = group_or(vm, &subject, marks, regex.group_count - 1, nothing)
        else:
            item = new_tuple(vm, regex.group_count - 1)
            for group in range(1, regex.group_count):
                items(item)[group - 1] = group_or(vm, &subject, marks, group, nothing)
        append_item(vm, found, item)
        marks = match_after(vm, regex, &subject, marks)
    return found

cdef Value regex_split(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if first_non_integer(vm, args, 3, 4):
        return retry_with_index(vm, args, count, 3)
    cdef Value refusal, parts = new_list(vm, 0)
    cdef Regex* regex = regex_argument(vm, args, &refusal)
    if regex == NULL:
        return refusal
    cdef TextSpan subject = subject_for(vm, regex, args[2])
    cdef int64_t group, done = 0, remaining = bounded_integer(vm, args[3], -1, UNLIMITED) or UNLIMITED
    cdef int64_t* marks = match_regex(vm, regex, &subject, 0, 0) if remaining > 0 else NULL
    while marks != NULL:
        charge(vm, 3 * regex.group_count)
        append_item(vm, parts, matched_part(vm, &subject, done, marks[0]))
        for group in range(1, regex.group_count):
            append_item(vm, parts, group_or(vm, &subject, marks, group, NONE))
        done, remaining = marks[1], remaining - 1
        marks = match_after(vm, regex, &subject, marks) if remaining else NULL
    append_item(vm, parts, matched_part(vm, &subject, done, subject.length))
    return parts


cdef bint template_argument(Machine* vm, Regex* regex, Value value, Value* refusal) noexcept nogil:
    """Reads a template. If this returns False, the native must return the refusal."""
    cdef RegexProblem problem
    cdef Value template = operand_for(vm, regex.source.kind, value)
    if template == ABSENT:
        raise_as(vm, TYPE_ERROR, "expected str instance, %T found" if regex.source.kind == TEXT
                 else "expected a bytes-like object, %T found", value)
    cdef TextSpan span = any_span(vm, template)
    if read_template(vm, regex, span, &problem):
        return True
    refusal[0] = refuse_pattern(vm, matched_part(vm, &span, 0, span.length), &problem)
    return False

cdef Value finish_replacement(Machine* vm, TextSpan* subject) noexcept nogil:
    cdef Value made = finish_text(vm)
    return made if subject.kind == TEXT else bytes_from_data(vm, narrow_data(made), text_length(made))

cdef Value regex_substitute(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Gives the subject with a template in place of each match, and the number of those."""
    if first_non_integer(vm, args, 4, 5):
        return retry_with_index(vm, args, count, 4)
    cdef Value refusal
    cdef Regex* regex = regex_argument(vm, args, &refusal)
    if regex == NULL:
        return refusal
    cdef TextSpan subject = subject_for(vm, regex, args[2])
    if not template_argument(vm, regex, args[3], &refusal):
        return refusal
    cdef int64_t most = bounded_integer(vm, args[4], -1, UNLIMITED) or UNLIMITED
    cdef int64_t* marks = match_regex(vm, regex, &subject, 0, 0) if most > 0 else NULL
    if marks == NULL:
        return tuple2(vm, matched_part(vm, &subject, 0, subject.length), 0)
    cdef int64_t replaced = put_replaced(vm, regex, &subject, marks, most)
    return tuple2(vm, finish_replacement(vm, &subject), fixnum(replaced))

cdef Value regex_expand(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value refusal, mark
    cdef Regex* regex = regex_argument(vm, args, &refusal)
    if regex == NULL or not template_argument(vm, regex, args[4], &refusal):
        return refusal
    cdef TextSpan subject = subject_for(vm, regex, args[2])
    cdef Buffer* marks = &regex_space(vm).registers
    cdef int64_t index
    if groups_marked(vm, args[3]) != regex.group_count:
        raise_as(vm, TYPE_ERROR, "expected the marks of a match")
    marks.count = vm.text.count = 0
    reserve_words(vm, marks, 2 * regex.group_count)
    for index in range(marks.count):
        mark = items(args[3])[index] if is_fixnum(items(args[3])[index]) else 0
        marks.data[index] = max(marks.data[index - 1] if index & 1 else -1, min(integer_of(mark), subject.length))
    put_template(vm, &subject, marks.data)
    return finish_replacement(vm, &subject)

cdef Value regex_escape(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan subject = any_subject(vm, args[0])
    cdef int64_t index
    charge(vm, subject.length)
    vm.text.count = 0
    for index in range(subject.length):
        if span_char(&subject, index) in b"()[]{}?*+-|^$\\.&~# \t\n\r\v\f":
            put_char(vm, c'\\')
        put_char(vm, span_char(&subject, index))
    return finish_replacement(vm, &subject)


cdef void install_re(Machine* vm) noexcept nogil:
    native_function(vm, "_regex_summary(source, flags, /)", regex_summary, 0)
    native_function(vm, "_regex_names(source, flags, /)", regex_names, 0)
    native_function(vm, "_regex_group_number(source, flags, name, /)", regex_group_number, 0)
    native_function(vm, "_regex_match(source, flags, string, pos, endpos, start, how, /)", regex_match, 0)
    native_function(vm, "_regex_group(string, marks, group, default, /)", regex_group, 0)
    native_function(vm, "_regex_groups(string, marks, default, /)", regex_groups, 0)
    native_function(vm, "_regex_findall(source, flags, string, pos, endpos, /)", regex_findall, 0)
    native_function(vm, "_regex_split(source, flags, string, maxsplit, /)", regex_split, 0)
    native_function(vm, "_regex_substitute(source, flags, string, template, count, /)", regex_substitute, 0)
    native_function(vm, "_regex_expand(source, flags, string, marks, template, /)", regex_expand, 0)
    native_function(vm, "_regex_escape(pattern, /)", regex_escape, 0)
