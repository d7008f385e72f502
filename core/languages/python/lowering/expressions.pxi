# Lowering expressions: for their value, or as a test, which gives TRUE or FALSE.

cdef enum:
    DISPLAY_PIECE = 128         # items that one call takes, so that a long display needs few registers


cdef Value lower_all(Unit* unit, Value nodes) noexcept nogil:
    cdef ListBuilder forms = start_list()
    while nodes != NIL:
        add_item(unit.vm, &forms, lower_value(unit, car(unit.vm, nodes)))
        nodes = cdr(unit.vm, nodes)
    return forms.head

cdef inline Value lower_or_none(Unit* unit, Value node) noexcept nogil:
    return NONE if node == FALSE else lower_value(unit, node)

cdef bint are_constants(Machine* vm, Value forms) noexcept nogil:
    while forms != NIL and is_constant(car(vm, forms)):
        forms = cdr(vm, forms)
    return forms == NIL

cdef Value tuple_form(Unit* unit, Value forms) noexcept nogil:
    if are_constants(unit.vm, forms):
        return empty_tuple if forms == NIL else long_from_list(unit.vm, TUPLE, forms)
    return helper_of_all(unit, "_pair" if list_length(unit.vm, forms) == 2 else "_tuple_of", forms)

cdef Value take_plain_items(Unit* unit, Value* nodes, int64_t most) noexcept nogil:
    """Lowers the nodes of a list up to the first starred one, and moves `nodes` past them."""
    cdef ListBuilder forms = start_list()
    while nodes[0] != NIL and most and syntax_of(car(unit.vm, nodes[0])) != STARRED_NODE:
        add_item(unit.vm, &forms, lower_value(unit, car(unit.vm, nodes[0])))
        nodes[0], most = cdr(unit.vm, nodes[0]), most - 1
    return forms.head

cdef Value lower_display(Unit* unit, Syntax kind, Value nodes) noexcept nogil:
    """Lowers a tuple, a list or a set."""
    cdef ListBuilder steps = start_list()
    cdef Value made, more, forms = take_plain_items(unit, &nodes, DISPLAY_PIECE)
    if nodes == NIL and kind == TUPLE_NODE:
        return tuple_form(unit, forms)
    if nodes == NIL and kind == SET_NODE and list_length(unit.vm, forms) > 2 and are_constants(unit.vm, forms):
        return helper(unit, "_constant_set", tuple_form(unit, forms))
    made = helper_of_all(unit, "_set_of" if kind == SET_NODE else "_list_of", forms)
    made = made if nodes == NIL else copied(unit, &steps, made)
    while nodes != NIL:
        if syntax_of(car(unit.vm, nodes)) == STARRED_NODE:
            more, nodes = lower_value(unit, fields_of(car(unit.vm, nodes))[0]), cdr(unit.vm, nodes)
        else:
            more = tuple_form(unit, take_plain_items(unit, &nodes, DISPLAY_PIECE))
        add_effect(unit, &steps, helper(unit, "_update_set" if kind == SET_NODE else "_extend_list", made, more))
    return bind_form(unit.vm, &steps, helper(unit, "_list_to_tuple", made) if kind == TUPLE_NODE else made)

cdef Value lower_dict(Unit* unit, Value keys, Value values) noexcept nogil:
    cdef Machine* vm = unit.vm
    cdef ListBuilder forms, steps = start_list()
    cdef Value more, made = FALSE
    cdef int64_t count
    while keys != NIL or made == FALSE:
        forms, count = start_list(), 0
        while keys != NIL and car(vm, keys) != FALSE and count < DISPLAY_PIECE:
            add_item(vm, &forms, lower_value(unit, car(vm, keys)))
            add_item(vm, &forms, lower_value(unit, car(vm, values)))
            keys, values, count = cdr(vm, keys), cdr(vm, values), count + 2
        more = helper_of_all(unit, "_dict_of", forms.head)
        if made == FALSE:
            made = more if keys == NIL else copied(unit, &steps, more)
            continue
        if not count:
            more, keys, values = lower_value(unit, car(vm, values)), cdr(vm, keys), cdr(vm, values)
        add_effect(unit, &steps, helper(unit, "_merge_dict", made, more))
    return bind_form(vm, &steps, made)

cdef Value lower_formatted(Unit* unit, Value* fields) noexcept nogil:
    cdef Value value = lower_value(unit, fields[0])
    cdef int64_t conversion = integer_of(fields[1]) if is_fixnum(fields[1]) else 0
    if conversion in (c'r', c's', c'a'):
        value = helper(unit, "repr" if conversion == c'r' else "_str" if conversion == c's' else "ascii", value)
    return helper(unit, "_format_value", value, empty_text if fields[2] == FALSE else lower_value(unit, fields[2]))

cdef Value lower_joined(Unit* unit, Value parts) noexcept nogil:
    cdef Value joined = NIL
    while parts != NIL:
        joined = take_plain_items(unit, &parts, DISPLAY_PIECE) if joined == NIL else cons(
            unit.vm, helper_of_all(unit, "_concatenate", joined), take_plain_items(unit, &parts, DISPLAY_PIECE))
    if joined == NIL or cdr(unit.vm, joined) == NIL:
        return empty_text if joined == NIL else car(unit.vm, joined)
    return helper_of_all(unit, "_concatenate", joined)


cdef Value truth_form(Unit* unit, Value form) noexcept nogil:
    cdef int truth = plain_truth(unit.vm, form) if is_constant(form) else UNDECIDED
    return helper(unit, "_truth", form) if truth == UNDECIDED else boolean(truth)

cdef Value comparison_form(Unit* unit, Operator sign, Value left, Value right, bint as_test) noexcept nogil:
    if sign < IS_OPERATOR:
        return invoke(unit, other_operator_symbols[<int>sign] if as_test else operator_symbols[<int>sign], left, right)
    cdef Value test = same_form(unit, left, right) if sign <= IS_NOT_OPERATOR else helper(unit, "_in", left, right)
    return not_form(unit, test) if sign in (IS_NOT_OPERATOR, NOT_IN_OPERATOR) else test

cdef Value short_circuit(Unit* unit, Value first, Value rest, bint is_and, bint as_test) noexcept nogil:
    if as_test:
        return both_form(unit, first, rest) if is_and else make2(unit.vm, OR_FORM, first, rest)
    cdef ListBuilder steps = start_list()
    first = kept(unit, &steps, first)
    return bind_form(unit.vm, &steps,
                     if_form(unit, truth_form(unit, first), rest if is_and else first, first if is_and else rest))

cdef Value lower_logical(Unit* unit, Value nodes, bint is_and, bint as_test) noexcept nogil:
    cdef Value rest, before, node = car(unit.vm, nodes)
    cdef Value first = lower_test(unit, node) if as_test else lower_value(unit, node)
    if cdr(unit.vm, nodes) == NIL:
        return first
    descend(unit.vm)
    before = unit.certain
    rest = lower_logical(unit, cdr(unit.vm, nodes), is_and, as_test)
    forget_certainty(unit, before)
    unit.vm.depth -= 1
    return short_circuit(unit, first, rest, is_and, as_test)

cdef Value lower_comparison(Unit* unit, Value left, Value operators, Value nodes, bint as_test) noexcept nogil:
    cdef Machine* vm = unit.vm
    cdef Operator sign = <Operator>integer_of(car(vm, operators))
    cdef ListBuilder steps = start_list()
    cdef Value rest, before, right = car(vm, nodes)
    if sign >= IN_OPERATOR and syntax_of(right) == LIST_NODE and cdr(vm, nodes) == NIL:
        items(right)[0] = fixnum(TUPLE_NODE)        # which need not be made each time
    right = lower_value(unit, right)
    if cdr(vm, nodes) == NIL:
        return comparison_form(unit, sign, left, right, as_test)
    descend(vm)
    left = kept(unit, &steps, left)
    right, before = kept(unit, &steps, right), unit.certain
    rest = lower_comparison(unit, right, cdr(vm, operators), cdr(vm, nodes), as_test)
    forget_certainty(unit, before)
    vm.depth -= 1
    return bind_form(vm, &steps, short_circuit(unit, comparison_form(unit, sign, left, right, as_test), rest, True, as_test))

cdef Value lower_test(Unit* unit, Value node) noexcept nogil:
    cdef Syntax kind = syntax_of(node)
    cdef Value* fields = fields_of(node)
    cdef Value form
    cdef int64_t position = unit.vm.form_position
    descend(unit.vm)
    unit.vm.form_position = node_position(node)
    if kind == AND_NODE or kind == OR_NODE:
        form = lower_logical(unit, fields[0], kind == AND_NODE, True)
    elif kind == NOT_NODE:
        form = not_form(unit, lower_test(unit, fields[0]))
    elif kind == COMPARE_NODE:
        form = lower_comparison(unit, lower_value(unit, fields[0]), fields[1], fields[2], True)
    else:
        form = truth_form(unit, lower_value(unit, node))
    unit.vm.depth, unit.vm.form_position = unit.vm.depth - 1, position
    return form

cdef Value lower_conditional(Unit* unit, Value* fields) noexcept nogil:
    cdef Value test = lower_test(unit, fields[0]), before = unit.certain, then = lower_value(unit, fields[1])
    forget_certainty(unit, before)
    cdef Value otherwise = lower_value(unit, fields[2])
    forget_certainty(unit, before)
    return if_form(unit, test, then, otherwise)

cdef Value lower_unary(Unit* unit, Operator sign, Value operand) noexcept nogil:
    if sign == NEGATIVE_OPERATOR and (is_exact_integer(operand) or is_float(operand)):
        return negate(unit.vm, operand)
    return invoke(unit, operator_symbols[<int>sign], operand)


cdef Value locals_form(Unit* unit) noexcept nogil:
    """Returns a form for what `locals()` gives, which is None if that is the environment's globals."""
    cdef Namespace* scope = unit.scope
    cdef Namespace* found
    cdef ListBuilder pairs = start_list()
    cdef Value local, rest, name
    if scope.kind in (MODULE_SCOPE, CLASS_SCOPE):
        return scope.mapping if scope.mapping != FALSE else NONE if unit.globals == FALSE else unit.globals
    while scope.kind in (FUNCTION_SCOPE, COMPREHENSION_SCOPE) and scope.owner == unit.scope.owner:
        rest = scope.ordered.head
        while rest != NIL:
            name, rest = slots(car(unit.vm, rest))[LOCAL_NAME], cdr(unit.vm, rest)
            local = find_local(unit, name, &found)
            charge(unit.vm, 8)
            if local != NIL:
                add_item(unit.vm, &pairs, name_text(unit, name))
                add_item(unit.vm, &pairs, slots(local)[LOCAL_VARIABLE])
        scope = scope.outer
    return helper_of_all(unit, "_bound_locals", pairs.head)

cdef Value implicit_arguments(Unit* unit, Value name, int64_t count) noexcept nogil:
    """For a call that looks at its caller's scope, returns the forms that tell it of that. For any other, returns NIL."""
    cdef Namespace* scope
    cdef bint is_super = is_spelt(name, "super") and count == 0 and unit.scope.owner.receiver != FALSE
    if not (is_super or count == 0 and (is_spelt(name, "locals") or is_spelt(name, "vars") or is_spelt(name, "dir")
                                        or is_spelt(name, "globals"))
            or count == 1 and (is_spelt(name, "eval") or is_spelt(name, "exec"))):
        return NIL
    if not is_super:
        return list2(unit.vm, NONE if unit.globals == FALSE else unit.globals,
                     NONE if is_spelt(name, "globals") else locals_form(unit))
    if class_cell(unit) == FALSE or find_local(unit, name, &scope) != NIL:
        return NIL
    return list2(unit.vm, checked_form(unit, class_cell(unit), intern_ascii(unit.vm, "__class__"), True),
                 read_name(unit, unit.scope.owner.receiver))

cdef Value lower_keywords(Unit* unit, Value function, Value keywords) noexcept nogil:
    """Returns a form for a dict of a call's keywords, or None if it has none."""
    cdef Value* fields
    cdef Value more, merged = NONE
    while keywords != NIL:
        fields, keywords = fields_of(car(unit.vm, keywords)), cdr(unit.vm, keywords)
        more = lower_value(unit, fields[1])
        more = more if fields[0] == FALSE else helper(unit, "_dict_of", name_text(unit, fields[0]), more)
        # `_apply` takes None for no keywords, so a `**` of it is left for `_merge_keywords` to refuse.
        merged = more if merged == NONE and more != NONE else helper(unit, "_merge_keywords", function, merged, more)
    return merged

cdef bint has_stars(Unit* unit, Value arguments, Value keywords) noexcept nogil:
    while keywords != NIL and fields_of(car(unit.vm, keywords))[0] != FALSE:
        keywords = cdr(unit.vm, keywords)
    return keywords != NIL or starred_position(unit, arguments) >= 0 or list_length(unit.vm, arguments) > DISPLAY_PIECE

cdef Value lower_spread_call(Unit* unit, Value* fields) noexcept nogil:
    cdef ListBuilder steps = start_list()
    cdef Value arguments = fields[1], function = kept(unit, &steps, lower_value(unit, fields[0]))
    if arguments != NIL and cdr(unit.vm, arguments) == NIL and starred_position(unit, arguments) == 0:
        arguments = lower_value(unit, fields_of(car(unit.vm, arguments))[0])
    else:
        arguments = lower_display(unit, LIST_NODE, arguments)
    return bind_form(unit.vm, &steps, helper(unit, "_apply", function, arguments, lower_keywords(unit, function, fields[2])))

cdef bint may_run_code(Unit* unit, Value forms) noexcept nogil:
    """Says whether any of the operands is more than a name, a constant or an operator."""
    cdef Value form
    while forms != NIL:
        form, forms = car(unit.vm, forms), cdr(unit.vm, forms)
        if is_form_node(unlocated(form)) and inlined_call(unit.vm, form) == NULL:
            return True
    return False

cdef Value lower_call(Unit* unit, Value* fields) noexcept nogil:
    cdef Machine* vm = unit.vm
    cdef ListBuilder steps = start_list(), operands = start_list(), keyword_names = start_list()
    cdef Value function, receiver, implicit = NIL, rest = fields[1], keywords = fields[2]
    if has_stars(unit, rest, keywords):
        return lower_spread_call(unit, fields)
    if syntax_of(fields[0]) == ATTRIBUTE_NODE:
        receiver = kept(unit, &steps, lower_value(unit, fields_of(fields[0])[0]))
        function = helper(unit, "_method_of", receiver, attribute_text(unit, fields[0], False))
        add_item(vm, &operands, receiver)
    else:
        function = lower_value(unit, fields[0])
    if syntax_of(fields[0]) == NAME_NODE and keywords == NIL:
        implicit = implicit_arguments(unit, fields_of(fields[0])[0], list_length(vm, rest))
    if implicit != NIL and is_spelt(fields_of(fields[0])[0], "super"):
        return call_form(vm, function, implicit)
    if implicit != NIL:
        return helper(unit, "_call_in_scope", function, car(vm, implicit), cadr(vm, implicit),
                      tuple_form(unit, lower_all(unit, rest)))
    while rest != NIL:
        add_item(vm, &operands, lower_value(unit, car(vm, rest)))
        rest = cdr(vm, rest)
    while keywords != NIL:
        add_item(vm, &keyword_names, name_text(unit, fields_of(car(vm, keywords))[0]))
        add_item(vm, &operands, lower_value(unit, fields_of(car(vm, keywords))[1]))
        keywords = cdr(vm, keywords)
    if keyword_names.head != NIL:
        add_item(vm, &operands, tuple_form(unit, keyword_names.head))
        return bind_form(vm, &steps, helper_of_all(unit, "_call_with_keywords", cons(vm, function, operands.head)))
    function = unlocated(function)      # the call has the same place
    if unit.module != FALSE and function == builtin_symbol(vm, "type") and list_length(vm, operands.head) == 1:
        function = builtin_symbol(vm, "_class_of")      # nothing can rebind the library's `type`
    # The compiler reads a global after the operands, and would take a name such as `remainder` for Scheme's.
    if (is_symbol(function) and unit.module == FALSE
            and (symbol_of(function).inline_index or may_run_code(unit, operands.head))):
        function = let_form(unit, FALSE, NONE, function)
    return bind_form(vm, &steps, call_form(vm, function, operands.head))


cdef Value lower_value(Unit* unit, Value node) noexcept nogil:
    cdef Syntax kind = syntax_of(node)
    cdef Value* fields = fields_of(node)
    cdef Value form
    cdef int64_t position = unit.vm.form_position
    if kind == CONSTANT_NODE:
        return shared_text(unit, fields[0]) if is_text(fields[0]) else fields[0]
    descend(unit.vm)
    unit.vm.form_position = node_position(node)
    if kind == NAME_NODE:
        form = located(unit, read_name(unit, fields[0]))
    elif kind == CALL_NODE:
        form = lower_call(unit, fields)
    elif kind == ATTRIBUTE_NODE:
        form = helper(unit, "_attribute", lower_value(unit, fields[0]), attribute_text(unit, node, False))
    elif kind == SUBSCRIPT_NODE or kind == BINARY_NODE:
        form = lower_value(unit, fields[0])
        form = (helper(unit, "_getitem", form, lower_value(unit, fields[1])) if kind == SUBSCRIPT_NODE
                else invoke(unit, operator_symbols[integer_of(fields[1])], form, lower_value(unit, fields[2])))
    elif kind == COMPARE_NODE:
        form = lower_comparison(unit, lower_value(unit, fields[0]), fields[1], fields[2], False)
    elif kind == AND_NODE or kind == OR_NODE:
        form = lower_logical(unit, fields[0], kind == AND_NODE, False)
    elif kind == NOT_NODE:
        form = lower_test(unit, node)
    elif kind == UNARY_NODE:
        form = lower_unary(unit, <Operator>integer_of(fields[0]), lower_value(unit, fields[1]))
    elif kind == CONDITIONAL_NODE:
        form = lower_conditional(unit, fields)
    elif kind in (TUPLE_NODE, LIST_NODE, SET_NODE):
        form = lower_display(unit, kind, fields[0])
    else:
        form = lower_rare_value(unit, node)
    unit.vm.depth, unit.vm.form_position = unit.vm.depth - 1, position
    return form

cdef Value lower_slice(Unit* unit, Value* fields) noexcept nogil:
    cdef Value start = lower_or_none(unit, fields[0]), stop = lower_or_none(unit, fields[1])
    cdef Value step = lower_or_none(unit, fields[2])
    if is_immediate(start) and is_immediate(stop) and is_immediate(step):
        return make3(unit.vm, SLICE, start, stop, step)
    return helper(unit, "_slice", start, stop, step)

cdef Value lower_rare_value(Unit* unit, Value node) noexcept nogil:
    cdef Syntax kind = syntax_of(node)
    cdef Value* fields = fields_of(node)
    if kind == DICT_NODE:
        return lower_dict(unit, fields[0], fields[1])
    if kind == JOINED_NODE:
        return lower_joined(unit, fields[0])
    if kind == FORMATTED_NODE:
        return lower_formatted(unit, fields)
    if kind == SLICE_NODE:
        return lower_slice(unit, fields)
    if kind == NAMED_NODE:
        return lower_named(unit, fields)
    if kind == LAMBDA_NODE:
        return lower_lambda(unit, node)
    if kind == IMAGINARY_NODE:
        return helper(unit, "complex", make_float(unit.vm, 0), fields[0])
    if kind == ANNOTATION_NODE:
        return lower_annotation(unit, node)
    if kind in (AWAIT_NODE, YIELD_NODE, YIELD_FROM_NODE):
        return lower_pause(unit, kind, lower_or_none(unit, fields[0]))
    if kind == STARRED_NODE:
        refuse_syntax(unit, "can't use starred expression here", FALSE)
    return lower_comprehension(unit, node)
