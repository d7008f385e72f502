# What library/regexps.scm needs of the regular expressions. Each takes the name to blame and a pattern's source first.

cdef Value refuse_regexp(Machine* vm, Value who, Value source, RegexProblem* problem) noexcept nogil:
    cdef TextSpan span = string_span(vm, source)
    cdef const char* at = problem.message
    cdef bint quotes
    start_message(vm, who, "")
    while at[0]:
        if at[0] == c'{' and at[1] == c'0':
            quotes = at[2] == c'!'
            put_ascii(vm, "'" if quotes else "")
            put_span(vm, &span, problem.excerpt_start, min(problem.excerpt_end, problem.excerpt_start + ABBREVIATED_LENGTH))
            put_ascii(vm, "'" if quotes else "")
            at = strchr(at, c'}')
        elif at[0] == c'{' and at[1] in b"12":
            put_integer(vm, problem.numbers[at[1] - c'1'], 10)
            at += 2
        else:
            at += at[0] in b"{}" and at[1] == at[0]
            put_char(vm, at[0])
        at += 1
    if problem.position >= 0:
        put_ascii(vm, " at position ")
        put_integer(vm, problem.position, 10)
    put_ascii(vm, " in")
    return raise_message(vm, PLAIN_ERROR, list1(vm, source))

cdef Regex* expect_regexp(Machine* vm, Value* args) noexcept nogil:
    cdef TextSpan source = expect_string_span(vm, args[1])
    cdef RegexProblem problem
    cdef Regex* regex = find_regex(vm, source, trie_key(equal_hash(vm, args[1], INTERNAL)), 0, &problem)
    if regex == NULL:
        refuse_regexp(vm, args[0], args[1], &problem)
    return regex

cdef Value regexp_names(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%regexp-names who source) gives a list of the name of each group, or #f, starting with the whole match."""
    cdef Regex* regex = expect_regexp(vm, args)
    cdef ListBuilder made = start_list()
    cdef int64_t group
    charge(vm, 8 * regex.group_count)
    add_item(vm, &made, FALSE)
    for group in range(1, regex.group_count):
        vm.text.count = 0
        put_span(vm, &regex.source, regex.groups[group].name_start, regex.groups[group].name_end)
        add_item(vm, &made, text_as_string(vm) if vm.text.count else FALSE)
    return made.head

cdef Value regexp_search(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%regexp-search who source text start end how) gives #f, or a list of each group's (start . end) or #f."""
    cdef Regex* regex = expect_regexp(vm, args)
    cdef TextSpan subject = expect_string_span(vm, args[2])
    cdef Range part = expect_range(vm, args[2], args + 3, 2)
    cdef Value found = NIL
    cdef int64_t group
    subject.length = part.end
    cdef int64_t* marks = match_regex(vm, regex, &subject, part.start, expect_between(vm, args[5], 0, 7))
    if marks == NULL:
        return FALSE
    charge(vm, 3 * regex.group_count)
    for group in range(regex.group_count - 1, -1, -1):
        found = cons(vm, FALSE if marks[2 * group] < 0 else cons(vm, fixnum(marks[2 * group]), fixnum(marks[2 * group + 1])),
                     found)
    return found

cdef void take_zero_for_match(Machine* vm, TextSpan* template) noexcept nogil:
    """Makes \\0 in the template just read stand for the whole match, as in other Schemes, unless it holds a real NUL."""
    cdef Buffer* pieces = &regex_space(vm).pieces
    cdef int64_t index
    for index in range(template.length):
        if span_char(template, index) == 0:
            return
    for index in range(pieces.count):
        pieces.data[index] = pieces.data[index] or ~0

cdef Value regexp_substitute(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%regexp-substitute who source text template most) replaces so many matches, or all of them if `most` is #f."""
    cdef Regex* regex = expect_regexp(vm, args)
    cdef TextSpan subject = expect_string_span(vm, args[2]), template = expect_string_span(vm, args[3])
    cdef int64_t most = integer_of(args[4]) if is_fixnum(args[4]) else UNLIMITED
    cdef RegexProblem problem
    if not read_template(vm, regex, template, &problem):
        refuse_regexp(vm, args[0], args[3], &problem)
    take_zero_for_match(vm, &template)
    put_replaced(vm, regex, &subject, match_regex(vm, regex, &subject, 0, 0) if most > 0 else NULL, most)
    return text_as_string(vm)


cdef void install_regexps(Machine* vm) noexcept nogil:
    define(vm, "%regexp-names", regexp_names, 2, 2)
    define(vm, "%regexp-search", regexp_search, 6, 6)
    define(vm, "%regexp-substitute", regexp_substitute, 5, 5)
