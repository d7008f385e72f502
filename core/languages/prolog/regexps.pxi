# The matching under regexps.pl, on the regular expressions that all the languages share.

cdef bint search_by_regex(Machine* vm, Value* args) noexcept nogil:
    """
    '$regex_search'(Source, String, From, How, Found) gives a list of each group's Start-End, or of `none` for one that took
    no part. It gives `invalid` if Source is no pattern, and fails if there is no match.
    """
    cdef RegexProblem problem
    cdef Value span, found = NIL
    cdef int64_t group
    for group in range(2):
        if not has_kind(args[group], STRING):
            type_error(vm, "string", args[group])
    cdef Regex* regex = find_regex(vm, string_span(vm, args[0]), trie_key(equal_hash(vm, args[0], INTERNAL)), 0, &problem)
    if regex == NULL:
        return unify(vm, args[4], atom(vm, "invalid"))
    cdef TextSpan subject = string_span(vm, args[1])
    cdef int64_t* marks = match_regex(vm, regex, &subject, need_offset(vm, args[2], subject.length),
                                      need_offset(vm, args[3], 7))
    if marks == NULL:
        return False
    charge(vm, 3 * regex.group_count)
    for group in range(regex.group_count - 1, -1, -1):
        span = term2(vm, atoms.minus, fixnum(marks[2 * group]), fixnum(marks[2 * group + 1]))
        found = cons(vm, atom(vm, "none") if marks[2 * group] < 0 else span, found)
    return unify(vm, args[4], found)


cdef void install_regular_expressions(Machine* vm) noexcept nogil:
    builtin(vm, "$regex_search", 5, search_by_regex, 0)
