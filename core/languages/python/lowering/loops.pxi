# Lowering what iterates or pauses: `for`, comprehensions, `yield` and `await`.

cdef Value running_generator(Unit* unit) noexcept nogil:
    cdef Namespace* owner = unit.scope.owner
    if owner.generator == FALSE:
        owner.generator = new_variable(unit, 0)
    return owner.generator

cdef Value delegation_form(Unit* unit, Value inner) noexcept nogil:
    """Returns a form that passes on all that a generator yields, and what comes back, and then gives its result."""
    cdef ListBuilder steps = start_list()
    cdef Value item = new_variable(unit, MUTABLE), label = new_variable(unit, IS_LABEL), caught = new_variable(unit, 0)
    inner = copied(unit, &steps, inner)
    add_binding(unit.vm, &steps, item, helper(unit, "_resume", inner, NONE))
    cdef Value received = try_form(unit, caught, helper(unit, "_relay", running_generator(unit), item),
                                   helper(unit, "_caught", caught))
    cdef Value again = then_form(unit, set_form(unit, item, helper(unit, "_resume", inner, received)), invoke(unit, label))
    add_effect(unit, &steps,
               repeat_form(unit, label, if_form(unit, not_form(unit, same_form(unit, item, ABSENT)), again, NONE)))
    return bind_form(unit.vm, &steps, helper(unit, "_generator_result", inner))

cdef Value await_form(Unit* unit, Value awaited) noexcept nogil:
    cdef Namespace* owner = unit.scope.owner
    if unit.scope.kind == CLASS_SCOPE or not owner.flags & IS_ASYNC and (
            owner.kind == FUNCTION_SCOPE or owner.kind == MODULE_SCOPE and not unit.may_await):
        refuse_syntax(unit, "'await' outside async function", FALSE)
    owner.flags |= IS_ASYNC     # a module or a generator expression is asynchronous once it awaits
    return delegation_form(unit, helper(unit, "_awaitable", awaited))

cdef Value yield_form(Unit* unit, Value value) noexcept nogil:
    if unit.scope.owner.flags & IS_ASYNC:
        value = helper(unit, "_Yielded", value)
    return helper(unit, "_yield", running_generator(unit), value)

cdef Value lower_pause(Unit* unit, Syntax kind, Value value) noexcept nogil:
    if kind == AWAIT_NODE:
        return await_form(unit, value)
    if unit.scope.kind != FUNCTION_SCOPE:
        refuse_syntax(unit, "'yield' inside a comprehension" if unit.scope.kind == COMPREHENSION_SCOPE
                      else "'yield' outside function", FALSE)
    if kind == YIELD_FROM_NODE and unit.scope.flags & IS_ASYNC:
        refuse_syntax(unit, "'yield from' inside async function", FALSE)
    return yield_form(unit, value) if kind == YIELD_NODE else delegation_form(unit, helper(unit, "_delegate", value))

cdef Value generator_form(Unit* unit, Value signature, Value body) noexcept nogil:
    """Returns the body of a procedure that gives a generator at once. That runs `body`, whose value is then its result."""
    cdef Value generator = running_generator(unit), caught = new_variable(unit, 0)
    body = then_form(unit, helper(unit, "_yield", generator, generator), helper(unit, "_end_generator", generator, body))
    return let_form(unit, generator, helper(unit, "_new_generator", signature),
                    try_form(unit, caught, body, helper(unit, "_generator_failed", generator, caught)))


cdef inline Value iterator_form(Unit* unit, Value iterable, bint is_async) noexcept nogil:
    return helper(unit, "aiter" if is_async else "iter", iterable)

cdef Value advance_form(Unit* unit, ListBuilder* before, ListBuilder* inside, Value iterator, Value target,
                        bint is_async) noexcept nogil:
    """Returns the test of a loop over an iterator, and adds the steps before the loop and at the start of its body."""
    cdef Value awaited, item = new_variable(unit, MUTABLE), test = helper(unit, "_advance_into", iterator, item)
    if is_async:
        awaited = await_form(unit, helper(unit, "_advance_async", iterator))
        test = then_form(unit, set_form(unit, item, awaited), not_form(unit, same_form(unit, item, NONE)))
    assign_to(unit, inside, target, helper(unit, "_getitem", item, 0) if is_async else item)
    cdef Value first = cadr(unit.vm, inside.head)
    if not is_async and has_kind(first, ASSIGN_FORM) and slots(first)[NEW_VALUE] == item:
        unit.loops = cons(unit.vm, cons(unit.vm, test, inside.head), unit.loops)
    add_binding(unit.vm, before, item, NONE)
    return test

cdef void shorten_loops(Unit* unit) noexcept nogil:
    """Lets each loop whose target is a variable that has stayed in its register advance straight into that."""
    cdef Value test, step, variable
    while unit.loops != NIL:
        test, step = car(unit.vm, car(unit.vm, unit.loops)), cdr(unit.vm, car(unit.vm, unit.loops))
        unit.loops, variable = cdr(unit.vm, unit.loops), slots(items(step)[1])[TARGET]
        if not is_boxed(variable):
            items(test)[OPERANDS + 1], items(step)[1] = variable, NONE

cdef Value clause_forms(Unit* unit, Value node, Value clauses, Value iterator, Value made) noexcept nogil:
    """Returns the loops of a comprehension from one clause on. `iterator` is that clause's, or FALSE if it has none yet."""
    cdef Machine* vm = unit.vm
    cdef ListBuilder before = start_list(), inside = start_list()
    if clauses == NIL:
        return item_form(unit, node, made)
    descend(vm)
    cdef Value* fields = fields_of(car(vm, clauses))
    cdef Value label = new_variable(unit, IS_LABEL), conditions = fields[2], tests = NIL, test, body
    if iterator == FALSE:
        iterator = copied(unit, &before, iterator_form(unit, lower_value(unit, fields[1]), fields[3] == TRUE))
    test = advance_form(unit, &before, &inside, iterator, fields[0], fields[3] == TRUE)
    while conditions != NIL:
        tests, conditions = cons(vm, lower_test(unit, car(vm, conditions)), tests), cdr(vm, conditions)
    body = clause_forms(unit, node, cdr(vm, clauses), FALSE, made)
    while tests != NIL:
        body, tests = if_form(unit, car(vm, tests), body, NONE), cdr(vm, tests)
    add_effect(unit, &inside, body)
    vm.depth -= 1
    return bind_form(vm, &before,
                     repeat_form(unit, label, if_form(unit, test, round_form(unit, test, &inside, label), NONE)))

cdef Value round_form(Unit* unit, Value test, ListBuilder* inside, Value label) noexcept nogil:
    """Returns a loop's body. If `advance_form` has noted the loop, the note gets that form in place of its steps."""
    cdef Value note = find_pair(unit.vm, test, unit.loops), form = bind_form(unit.vm, inside, invoke(unit, label))
    if note != FALSE:
        pair_cells(note)[CDR] = form
    return form

cdef Value item_form(Unit* unit, Value node, Value made) noexcept nogil:
    cdef Value item = fields_of(node)[0]
    if syntax_of(node) == DICT_COMPREHENSION_NODE:
        return helper_of_all(unit, "_setitem", cons(unit.vm, made, lower_all(unit, fields_of(item)[0])))
    item = lower_value(unit, item)
    if syntax_of(node) == GENERATOR_NODE:
        return yield_form(unit, item)
    return helper(unit, "_append" if syntax_of(node) == LIST_COMPREHENSION_NODE else "_add_to_set", made, item)

cdef Value lower_comprehension(Unit* unit, Value node) noexcept nogil:
    """A generator expression is a procedure of its first iterator. The others run in their scope's own frame."""
    cdef Machine* vm = unit.vm
    cdef Syntax kind = syntax_of(node)
    cdef Namespace scope
    cdef ListBuilder steps = start_list()
    cdef Value clauses = fields_of(node)[1], rest = clauses, made = FALSE, iterator = new_variable(unit, 0), body, signature
    cdef Value* first = fields_of(car(vm, clauses))
    cdef Value source = iterator_form(unit, lower_value(unit, first[1]), first[3] == TRUE), before = unit.certain
    open_scope(unit, &scope, COMPREHENSION_SCOPE, kind == GENERATOR_NODE)
    while rest != NIL:
        collect_target(unit, fields_of(car(vm, rest))[0], IS_ASSIGNED_HERE)
        rest = cdr(vm, rest)
    if kind != GENERATOR_NODE:
        add_binding(vm, &steps, iterator, source)
        made = copied(unit, &steps, helper(unit, "_list_of" if kind == LIST_COMPREHENSION_NODE
                                           else "_set_of" if kind == SET_COMPREHENSION_NODE else "_dict_of"))
    body = clause_forms(unit, node, clauses, iterator, made)
    body = bind_form(vm, &scope.undeclared, then_form(unit, body, NONE))
    if kind == GENERATOR_NODE:
        rest = intern_ascii(vm, "<genexpr>")
        signature = make_signature(unit, rest, empty_tuple, scope.flags | YIELDS)
        made = invoke(unit, procedure_form(unit, rest, list1(vm, iterator), 1, generator_form(unit, signature, body)),
                      source)
    else:
        add_effect(unit, &steps, body)
    unit.scope = scope.outer
    forget_certainty(unit, before)
    return bind_form(vm, &steps, made)


cdef Value block_form(Unit* unit, Value label, Value body, bint is_used) noexcept nogil:
    return make2(unit.vm, BLOCK_FORM, label, body) if is_used else body

cdef void lower_loop(Unit* unit, ListBuilder* steps, Value node) noexcept nogil:
    """Lowers `while` or `for`."""
    cdef Value* fields = fields_of(node)
    cdef bint is_for = syntax_of(node) == FOR_NODE, is_async = is_for and fields[4] == TRUE
    cdef ListBuilder inside = start_list()
    cdef Enclosing loop = Enclosing(unit.enclosing, new_variable(unit, 0), new_variable(unit, 0), FALSE, 0)
    cdef Value test, body, before, label = new_variable(unit, IS_LABEL)
    if is_for:
        test = copied(unit, steps, iterator_form(unit, lower_value(unit, fields[1]), is_async))
        before = unit.certain
        test = advance_form(unit, steps, &inside, test, fields[0], is_async)
    else:
        test = lower_test(unit, fields[0])
        before = unit.certain
    unit.enclosing = &loop
    body = lower_suite(unit, fields[1 + is_for])
    unit.enclosing = loop.outer
    add_effect(unit, &inside, block_form(unit, loop.again, body, loop.used & 1 << CONTINUES))
    forget_certainty(unit, before)
    body = round_form(unit, test, &inside, label)
    body = repeat_form(unit, label, if_form(unit, test, body, lower_suite(unit, fields[2 + is_for])))
    forget_certainty(unit, before)
    add_effect(unit, steps, block_form(unit, loop.after, body, loop.used & 1 << BREAKS))
