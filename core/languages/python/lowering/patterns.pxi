# Lowering `match`. A pattern becomes a test, which assigns its names only once all of it has matched.

cdef Value capture_form(Unit* unit, Value name, Value value) noexcept nogil:
    if name == FALSE:
        return TRUE
    cdef Value capture = find_pair(unit.vm, name, unit.captures)    # an earlier alternative may have it
    if capture == FALSE:
        capture = cons(unit.vm, name, new_variable(unit, MUTABLE))
        unit.captures = cons(unit.vm, capture, unit.captures)
    return then_form(unit, set_form(unit, cdr(unit.vm, capture), value), TRUE)

cdef Value parts_form(Unit* unit, Value parts, Value patterns, Value afterwards) noexcept nogil:
    """Returns a test that `parts` gives a sequence and not None, whose items fit the patterns in order."""
    cdef Machine* vm = unit.vm
    cdef Value part, tests = NIL, sequence = new_variable(unit, 0), test = TRUE
    cdef int64_t index = 0
    while patterns != NIL or afterwards != NIL:
        if patterns == NIL:
            patterns, afterwards = afterwards, NIL
        part = new_variable(unit, 0)
        tests = cons(vm, let_form(unit, part, helper(unit, "_getitem", sequence, fixnum(index)),
                                  lower_pattern(unit, car(vm, patterns), part)), tests)
        patterns, index = cdr(vm, patterns), index + 1
    while tests != NIL:
        test, tests = both_form(unit, car(vm, tests), test), cdr(vm, tests)
    return let_form(unit, sequence, parts, both_form(unit, not_form(unit, same_form(unit, sequence, NONE)), test))

cdef Value lower_sequence_pattern(Unit* unit, Value patterns, Value subject) noexcept nogil:
    cdef int64_t count = 0, star = -1
    cdef Value rest = patterns, is_kept = FALSE
    while rest != NIL:
        if syntax_of(car(unit.vm, rest)) == STAR_PATTERN:
            star, is_kept = count, boolean(fields_of(car(unit.vm, rest))[0] != FALSE)
        count, rest = count + 1, cdr(unit.vm, rest)
    return parts_form(unit, helper(unit, "_match_sequence", subject, fixnum(count), fixnum(star), is_kept), patterns, NIL)

cdef Value lower_mapping_pattern(Unit* unit, Value* fields, Value subject) noexcept nogil:
    cdef Value rest = NIL, keys = tuple_form(unit, lower_all(unit, fields[0]))
    if fields[2] != FALSE:
        rest = list1(unit.vm, make_node(unit.vm, STAR_PATTERN, unit.vm.form_position, 1))
        fields_of(car(unit.vm, rest))[0] = fields[2]
    return parts_form(unit, helper(unit, "_match_mapping", subject, keys, boolean(rest != NIL)), fields[1], rest)

cdef Value lower_class_pattern(Unit* unit, Value* fields, Value subject) noexcept nogil:
    cdef ListBuilder texts = start_list()
    cdef Value rest = fields[2]
    while rest != NIL:
        add_item(unit.vm, &texts, name_text(unit, car(unit.vm, rest)))
        rest = cdr(unit.vm, rest)
    rest = helper(unit, "_match_class", subject, lower_value(unit, fields[0]), fixnum(list_length(unit.vm, fields[1])),
                  tuple_form(unit, texts.head))
    return parts_form(unit, rest, fields[1], fields[3])

cdef Value lower_alternatives(Unit* unit, Value patterns, Value subject) noexcept nogil:
    cdef Value tests = NIL, test = FALSE
    while patterns != NIL:
        tests, patterns = cons(unit.vm, lower_pattern(unit, car(unit.vm, patterns), subject), tests), cdr(unit.vm, patterns)
    while tests != NIL:
        test = car(unit.vm, tests) if test == FALSE else make2(unit.vm, OR_FORM, car(unit.vm, tests), test)
        tests = cdr(unit.vm, tests)
    return test

cdef Value lower_pattern(Unit* unit, Value node, Value subject) noexcept nogil:
    cdef Syntax kind = syntax_of(node)
    cdef Value* fields = fields_of(node)
    cdef Value test
    descend(unit.vm)
    unit.vm.form_position = node_position(node)
    if kind == VALUE_PATTERN or kind == SINGLETON_PATTERN:
        test = comparison_form(unit, EQUAL_OPERATOR if kind == VALUE_PATTERN else IS_OPERATOR, subject,
                               lower_value(unit, fields[0]), True)
    elif kind == STAR_PATTERN:
        test = capture_form(unit, fields[0], subject)
    elif kind == AS_PATTERN:
        test = TRUE if fields[0] == FALSE else lower_pattern(unit, fields[0], subject)
        test = both_form(unit, test, capture_form(unit, fields[1], subject))
    elif kind == OR_PATTERN:
        test = lower_alternatives(unit, fields[0], subject)
    elif kind == SEQUENCE_PATTERN:
        test = lower_sequence_pattern(unit, fields[0], subject)
    else:
        test = lower_mapping_pattern(unit, fields, subject) if kind == MAPPING_PATTERN else lower_class_pattern(
            unit, fields, subject)
    unit.vm.depth -= 1
    return test

cdef Value lower_whole_pattern(Unit* unit, Value node, Value subject) noexcept nogil:
    cdef Machine* vm = unit.vm
    cdef ListBuilder variables = start_list(), assignments = start_list()
    cdef Value capture, test = lower_pattern(unit, node, subject), in_order = NIL
    while unit.captures != NIL:
        in_order, unit.captures = cons(vm, car(vm, unit.captures), in_order), cdr(vm, unit.captures)
    while in_order != NIL:
        capture, in_order = car(vm, in_order), cdr(vm, in_order)
        add_binding(vm, &variables, cdr(vm, capture), NONE)
        add_effect(unit, &assignments, assign_name(unit, car(vm, capture), cdr(vm, capture)))
    return bind_form(vm, &variables, both_form(unit, test, bind_form(vm, &assignments, TRUE)))

cdef void lower_match(Unit* unit, ListBuilder* steps, Value* fields) noexcept nogil:
    cdef Machine* vm = unit.vm
    cdef Value subject = copied(unit, steps, lower_value(unit, fields[0])), rest = fields[1], before = unit.certain
    cdef Value test, cases = NIL, form = NONE
    while rest != NIL:
        fields, rest = fields_of(car(vm, rest)), cdr(vm, rest)
        test = lower_whole_pattern(unit, fields[0], subject)
        test = both_form(unit, test, TRUE if fields[1] == FALSE else lower_test(unit, fields[1]))
        cases = cons(vm, cons(vm, test, lower_suite(unit, fields[2])), cases)
        forget_certainty(unit, before)
    while cases != NIL:
        form, cases = if_form(unit, car(vm, car(vm, cases)), cdr(vm, car(vm, cases)), form), cdr(vm, cases)
    add_effect(unit, steps, form)
