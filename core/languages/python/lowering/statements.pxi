# Lowering statements, and whole texts. A statement adds steps to a BIND_FORM.

cdef Value lower_if(Unit* unit, Value node) noexcept nogil:
    """A chain of `elif` is lowered by a loop, so that it may be of any length."""
    cdef Machine* vm = unit.vm
    cdef Value test, body, before, leaves, branches = NIL, rest = list1(vm, node)
    cdef Value* branch
    while rest != NIL and cdr(vm, rest) == NIL and syntax_of(car(vm, rest)) == IF_NODE:
        node = car(vm, rest)
        test = lower_test(unit, fields_of(node)[0])
        before = unit.certain
        body = lower_suite(unit, fields_of(node)[1])
        leaves, rest = boolean(unit.is_unreachable), fields_of(node)[2]
        branch = new_object(vm, NOTE, 5)
        branch[1], branch[2], branch[3], branch[4], branch[5] = test, body, before, forget_certainty(unit, before), leaves
        branches = cons(vm, object_at(branch), branches)
    body = lower_suite(unit, rest)
    while branches != NIL:
        branch, branches = slots(car(vm, branches)), cdr(vm, branches)
        join_branches(unit, branch[3], branch[4], branch[5] == TRUE)
        body = if_form(unit, branch[1], branch[2], body)
    return body

cdef void lower_import(Unit* unit, ListBuilder* steps, Value aliases) noexcept nogil:
    cdef Value* fields
    cdef Value module, name
    while aliases != NIL:
        fields, aliases = fields_of(car(unit.vm, aliases)), cdr(unit.vm, aliases)
        module, name = helper(unit, "_import", name_text(unit, fields[0])), fields[1]
        if name == FALSE:
            name = first_part(unit.vm, fields[0])
            module = module if name == fields[0] else then_form(unit, module, helper(unit, "_import", name_text(unit, name)))
        add_effect(unit, steps, assign_name(unit, name, module))

cdef void lower_import_from(Unit* unit, ListBuilder* steps, Value* fields) noexcept nogil:
    cdef Value name = empty_text if fields[0] == FALSE or fields[2] not in (0, FALSE) else name_text(unit, fields[0])
    cdef Value module = copied(unit, steps, helper(unit, "_import", name)), aliases = fields[1]
    cdef bint is_future = text_spells(name, "__future__")
    while aliases != NIL:
        fields, aliases = fields_of(car(unit.vm, aliases)), cdr(unit.vm, aliases)
        unit.keeps_annotations |= is_future and is_spelt(fields[0], "annotations")
        if not is_spelt(fields[0], "*"):
            add_effect(unit, steps, assign_name(unit, fields[0] if fields[1] == FALSE else fields[1],
                                                helper(unit, "_import_from", module, name_text(unit, fields[0]))))
        elif unit.scope.kind == MODULE_SCOPE and unit.module == FALSE:
            add_effect(unit, steps, helper(unit, "_import_all", module, locals_form(unit)))
        else:
            refuse_syntax(unit, "import * only allowed at module level", FALSE)

cdef Value lower_raise(Unit* unit, Value* fields) noexcept nogil:
    cdef Value error = FALSE if fields[0] == FALSE else lower_value(unit, fields[0])
    error = helper(unit, "_raise_again") if fields[0] == FALSE else helper(
        unit, "_raise", error, UNBOUND if fields[1] == FALSE else lower_value(unit, fields[1]))
    unit.is_unreachable = True
    return error

cdef Value lower_assert(Unit* unit, Value* fields) noexcept nogil:
    cdef Value test = lower_test(unit, fields[0]), before = unit.certain
    cdef Value error = helper(unit, "AssertionError", UNBOUND if fields[1] == FALSE else lower_value(unit, fields[1]))
    forget_certainty(unit, before)
    return if_form(unit, not_form(unit, test), helper(unit, "_raise", error), NONE)

cdef void check_nonlocal(Unit* unit, Value rest) noexcept nogil:
    cdef Namespace* scope
    while rest != NIL:
        if find_local(unit, mangled(unit, car(unit.vm, rest)), &scope) == NIL:
            refuse_syntax(unit, "no binding for nonlocal '%s' found", car(unit.vm, rest))
        rest = cdr(unit.vm, rest)

cdef Value lower_statement(Unit* unit, ListBuilder* steps, Value node) noexcept nogil:
    """Returns a form for its last step, which may be a constant."""
    cdef Syntax kind = syntax_of(node)
    cdef Value* fields = fields_of(node)
    unit.vm.form_position = node_position(node)
    if kind == EXPRESSION_NODE:
        return lower_value(unit, fields[0])
    if kind == IF_NODE:
        return lower_if(unit, node)
    if kind == RETURN_NODE:
        return lower_return(unit, fields[0])
    if kind == BREAK_NODE or kind == CONTINUE_NODE:
        return jump_form(unit, BREAKS if kind == BREAK_NODE else CONTINUES, NONE)
    if kind == RAISE_NODE:
        return lower_raise(unit, fields)
    if kind == ASSERT_NODE:
        return lower_assert(unit, fields)
    if kind == TRY_NODE:
        return lower_try(unit, fields)
    if kind == WITH_NODE:
        return lower_with(unit, fields[0], fields)
    if kind == ASSIGN_NODE:
        lower_assignment(unit, steps, fields[0], fields[1])
    elif kind == AUGMENTED_NODE:
        lower_augmented(unit, steps, fields)
    elif kind == ANNOTATED_NODE:
        lower_annotated(unit, steps, fields)
    elif kind == FOR_NODE or kind == WHILE_NODE:
        lower_loop(unit, steps, node)
    elif kind in (FUNCTION_NODE, CLASS_NODE, TYPE_ALIAS_NODE):
        lower_definition(unit, steps, node)
    elif kind == DELETE_NODE:
        delete_targets(unit, steps, fields[0])
    elif kind == MATCH_NODE:
        lower_match(unit, steps, fields)
    elif kind == IMPORT_NODE:
        lower_import(unit, steps, fields[0])
    elif kind == IMPORT_FROM_NODE:
        lower_import_from(unit, steps, fields)
    elif kind == NONLOCAL_NODE:
        check_nonlocal(unit, fields[0])
    return NONE

cdef Value scoped_statement(Unit* unit, Value node) noexcept nogil:
    """Returns one form for a statement, so that its temporary variables end with it."""
    cdef ListBuilder steps = start_list()
    cdef Value last = lower_statement(unit, &steps, node)
    return bind_form(unit.vm, &steps, last)

cdef Value lower_suite(Unit* unit, Value statements) noexcept nogil:
    """Returns a form whose value means nothing."""
    cdef ListBuilder steps = start_list()
    cdef Value last = NONE
    cdef int64_t position = unit.vm.form_position
    descend(unit.vm)
    while statements != NIL:
        add_effect(unit, &steps, last)
        last, statements = scoped_statement(unit, car(unit.vm, statements)), cdr(unit.vm, statements)
    unit.vm.depth, unit.vm.form_position = unit.vm.depth - 1, position
    return bind_form(unit.vm, &steps, last)


cdef Value first_assignment(Unit* unit, Value node) noexcept nogil:
    """Returns the leaf of the variable that a statement just assigns, if that has not been met before; or else NIL."""
    cdef Value local, targets = fields_of(node)[0] if syntax_of(node) == ASSIGN_NODE else NIL
    if targets == NIL or cdr(unit.vm, targets) != NIL or syntax_of(car(unit.vm, targets)) != NAME_NODE:
        return NIL
    local = local_in(unit.scope, mangled(unit, fields_of(car(unit.vm, targets))[0]))
    return NIL if local_is(local, IS_GLOBAL | IS_NONLOCAL) or slots(local)[LOCAL_VARIABLE] != FALSE else local

cdef Value lower_body(Unit* unit, Value statements) noexcept nogil:
    """Lowers a function's own statements. Each variable is bound just before the first of them to mention it."""
    cdef Machine* vm = unit.vm
    cdef ListBuilder steps = start_list()
    cdef Value form, local, variable, node
    while statements != NIL:
        node, statements, variable = car(vm, statements), cdr(vm, statements), FALSE
        local = first_assignment(unit, node)
        form = scoped_statement(unit, node) if local == NIL else lower_value(unit, fields_of(node)[1])
        if local != NIL and slots(local)[LOCAL_VARIABLE] == FALSE:
            variable = declare_local(unit, local)
            make_certain(unit, local)
        elif local != NIL:
            form = assign_name(unit, fields_of(car(vm, fields_of(node)[0]))[0], form)
        if unit.scope.undeclared.head != NIL:
            end_list(&steps, unit.scope.undeclared.head)
            steps.last, unit.scope.undeclared = unit.scope.undeclared.last, start_list()
        add_binding(vm, &steps, variable, form)
    return bind_form(vm, &steps, NONE)

cdef Value lower_module(Unit* unit, Value statements) noexcept nogil:
    """Returns a form that gives the value of the last statement, if that is an expression."""
    cdef ListBuilder steps = start_list()
    cdef Value result = NONE, node, signature
    if unit.module != FALSE:        # only a module of the library needs to know its own names
        collect_names(unit, statements, False)
    while statements != NIL:
        node, statements = car(unit.vm, statements), cdr(unit.vm, statements)
        if syntax_of(node) == NONLOCAL_NODE:
            collect_declaration(unit, node, IS_NONLOCAL)
        if statements == NIL and syntax_of(node) == EXPRESSION_NODE:
            result = exit_form(unit, FALSE, lower_value(unit, fields_of(node)[0]))
        else:
            add_effect(unit, &steps, scoped_statement(unit, node))
    if not unit.scope.flags & IS_ASYNC:
        return bind_form(unit.vm, &steps, result)
    node = intern_ascii(unit.vm, "<module>")
    signature = make_signature(unit, node, empty_tuple, IS_ASYNC)
    result = NONE if result == NONE else slots(result)[EXIT_VALUE]
    result = generator_form(unit, signature, bind_form(unit.vm, &steps, result))
    return helper(unit, "_run_main", invoke(unit, procedure_form(unit, FALSE, NIL, 0, result)))

cdef Value compile_python(Machine* vm, Value origin, Value module, bint is_expression, bint has_globals,
                          bint has_locals, bint may_await) noexcept nogil:
    """
    Returns a closure that runs a text: `origin` is its file and its string. Its two arguments are the mappings of its
    globals and locals, which it uses only if it has them. `module` is the name of a module of the library, or FALSE.
    """
    cdef Unit unit = Unit(vm, origin, module, FALSE, NULL, NULL, NULL, NIL, NIL, NIL, NIL, NIL, may_await, False, False)
    cdef Namespace scope
    cdef Value tree = parse_python(vm, origin, is_expression)
    cdef Value parameters = list2(vm, new_variable(&unit, 0), new_variable(&unit, 0)), outer_origin = vm.registers.origin
    open_scope(&unit, &scope, MODULE_SCOPE, True)
    unit.top, unit.globals = &scope, car(vm, parameters) if has_globals else FALSE
    scope.mapping, vm.form_position = cadr(vm, parameters) if has_locals else FALSE, 1
    tree = procedure_form(&unit, FALSE, parameters, 2, lower_module(&unit, fields_of(tree)[0]))
    shorten_loops(&unit)
    if unit.classes != NIL and module == FALSE:
        reserve_outside_names(&unit)
    clear_map(&vm.seen)
    vm.registers.origin = origin if module == FALSE else TRUE
    tree = compile_procedure(vm, tree, FALSE)
    vm.registers.origin, vm.form_position = outer_origin, 0
    return tree
