# Lowering what leaves early or cleans up: `return`, `break`, `continue`, `try` and `with`.
#
# A `finally` is the handler of a try whose body always exits to it. The try's variable says why: it is an exception, or
# a Jump as a fixnum. So the clean-up is lowered once.

cdef enum Jump:
    FALLS_THROUGH
    RETURNS
    BREAKS
    CONTINUES


cdef Value jump_form(Unit* unit, Jump jump, Value value) noexcept nogil:
    cdef Enclosing* around = unit.enclosing
    while around != NULL and jump == RETURNS and around.again != FALSE:
        around = around.outer
    if around != NULL and around.after == FALSE:
        refuse_syntax(unit, "'break', 'continue' and 'return' cannot appear in an except* block", FALSE)
    unit.is_unreachable = True
    if around == NULL and jump == RETURNS:
        return exit_form(unit, FALSE, helper(unit, "_end_generator", running_generator(unit), value)
                         if unit.scope.owner.flags else value)
    if around == NULL:
        refuse_syntax(unit, "'break' outside loop" if jump == BREAKS else "'continue' not properly in loop", FALSE)
    around.used |= 1 << jump
    if around.again != FALSE:
        return exit_form(unit, around.after if jump == BREAKS else around.again, NONE)
    return then_form(unit, set_form(unit, around.result, value) if jump == RETURNS else NONE,
                     exit_form(unit, around.after, fixnum(jump)))

cdef Value lower_result(Unit* unit, Value node) noexcept nogil:
    """Returns a form that returns the value of an expression."""
    if syntax_of(node) != CONDITIONAL_NODE:
        return jump_form(unit, RETURNS, lower_value(unit, node))
    descend(unit.vm)
    cdef Value test = lower_test(unit, fields_of(node)[0]), before = unit.certain
    cdef Value then = lower_result(unit, fields_of(node)[1])
    forget_certainty(unit, before)
    cdef Value otherwise = lower_result(unit, fields_of(node)[2])
    unit.vm.depth -= 1
    return if_form(unit, test, then, otherwise)

cdef Value lower_return(Unit* unit, Value node) noexcept nogil:
    if unit.scope.kind != FUNCTION_SCOPE:
        refuse_syntax(unit, "'return' outside function", FALSE)
    if node != FALSE and unit.scope.flags == YIELDS | IS_ASYNC:
        refuse_syntax(unit, "'return' with value in async generator", FALSE)
    return jump_form(unit, RETURNS, NONE) if node == FALSE else lower_result(unit, node)


cdef inline void enter_protected(Unit* unit, Enclosing* protected) noexcept nogil:
    protected[0] = Enclosing(unit.enclosing, new_variable(unit, 0), FALSE, new_variable(unit, MUTABLE), 0)
    unit.enclosing = protected

cdef Value protected_form(Unit* unit, Enclosing* protected, Value body, Value clean_up, Value if_raised) noexcept nogil:
    """Returns a try that runs `clean_up` however `body` ends, and then goes on that way, or else to `if_raised`."""
    cdef Value onward = if_form(unit, same_form(unit, protected.after, fixnum(FALLS_THROUGH)), NONE, if_raised)
    cdef bint is_unreachable = unit.is_unreachable
    cdef int jump
    for jump in range(<int>RETURNS, <int>CONTINUES + 1):
        if protected.used >> jump & 1:
            onward = if_form(unit, same_form(unit, protected.after, fixnum(jump)),
                             jump_form(unit, <Jump>jump, protected.result), onward)
    unit.is_unreachable = is_unreachable
    body = try_form(unit, protected.after, then_form(unit, body, exit_form(unit, protected.after, fixnum(FALLS_THROUGH))),
                    then_form(unit, clean_up, onward))
    return let_form(unit, protected.result, NONE, body) if protected.used >> RETURNS & 1 else body

cdef Value lower_clause(Unit* unit, Value* fields, Value caught) noexcept nogil:
    """Lowers the body of an `except`, which ends by unbinding its name."""
    cdef Enclosing protected
    if fields[1] == FALSE:
        return lower_suite(unit, fields[2])
    cdef Value binding = assign_name(unit, fields[1], caught)
    enter_protected(unit, &protected)
    cdef Value body = lower_suite(unit, fields[2]), clean_up = assign_name(unit, fields[1], NONE)
    unit.enclosing, clean_up = protected.outer, then_form(unit, clean_up, assign_name(unit, fields[1], UNBOUND))
    return then_form(unit, binding,
                     protected_form(unit, &protected, body, clean_up, helper(unit, "_raise", protected.after)))

cdef Value lower_clauses(Unit* unit, Value handlers, Value caught) noexcept nogil:
    if handlers == NIL:
        unit.is_unreachable = True
        return helper(unit, "_raise", caught)
    descend(unit.vm)
    unit.vm.form_position = node_position(car(unit.vm, handlers))
    cdef Value* fields = fields_of(car(unit.vm, handlers))
    cdef Value test = TRUE if fields[0] == FALSE else helper(unit, "_matches", caught, lower_value(unit, fields[0]))
    cdef Value before = unit.certain, body = lower_clause(unit, fields, caught)
    cdef bint leaves = unit.is_unreachable
    cdef Value assigned = forget_certainty(unit, before), others = lower_clauses(unit, cdr(unit.vm, handlers), caught)
    join_branches(unit, before, assigned, leaves)
    unit.vm.depth -= 1
    return if_form(unit, test, body, others)

cdef Value lower_group_clauses(Unit* unit, Value handlers, Value caught) noexcept nogil:
    """Lowers `except*`."""
    cdef ListBuilder steps = start_list()
    cdef Value part, raised, body, group = copied(unit, &steps, helper(unit, "_ExceptStar", caught)), before = unit.certain
    cdef Enclosing barrier = Enclosing(unit.enclosing, FALSE, FALSE, FALSE, 0)
    cdef Value* fields
    unit.enclosing = &barrier
    while handlers != NIL:
        fields, handlers = fields_of(car(unit.vm, handlers)), cdr(unit.vm, handlers)
        part, raised = new_variable(unit, 0), new_variable(unit, 0)
        body = helper(unit, "_attribute", group, literal(unit.vm, "match"))
        body = copied(unit, &steps, invoke(unit, body, lower_value(unit, fields[0])))
        # The part is entered into a handler, so that it is the exception being handled.
        add_effect(unit, &steps, if_form(unit, not_form(unit, same_form(unit, body, NONE)), try_form(
            unit, raised, try_form(unit, part, exit_form(unit, part, body), lower_clause(unit, fields, part)),
            invoke(unit, helper(unit, "_attribute", group, literal(unit.vm, "raised")), raised)), NONE))
        forget_certainty(unit, before)
    unit.enclosing = barrier.outer
    return bind_form(unit.vm, &steps, invoke(unit, helper(unit, "_attribute", group, literal(unit.vm, "finish"))))

cdef Value lower_except(Unit* unit, Value* fields) noexcept nogil:
    cdef Value before = unit.certain, body = lower_suite(unit, fields[0])
    if fields[1] == NIL:
        return body
    cdef Value otherwise = lower_suite(unit, fields[2]), caught = new_variable(unit, 0), done = new_variable(unit, 0)
    cdef bint leaves = unit.is_unreachable
    cdef Value assigned = forget_certainty(unit, before)
    cdef Value handler = lower_group_clauses(unit, fields[1], caught) if fields[4] == TRUE else lower_clauses(
        unit, fields[1], caught)
    join_branches(unit, before, assigned, leaves)
    if fields[2] == NIL:
        return try_form(unit, caught, body, handler)
    body = try_form(unit, caught, body, then_form(unit, handler, exit_form(unit, done, NONE)))
    return block_form(unit, done, then_form(unit, body, otherwise), True)

cdef Value lower_try(Unit* unit, Value* fields) noexcept nogil:
    cdef Enclosing protected
    if fields[3] == NIL:
        return lower_except(unit, fields)
    enter_protected(unit, &protected)
    cdef Value before = unit.certain, body = lower_except(unit, fields)
    cdef Value assigned = forget_certainty(unit, before)
    unit.enclosing = protected.outer
    body = protected_form(unit, &protected, body, lower_suite(unit, fields[3]), helper(unit, "_raise", protected.after))
    while assigned != NIL:
        make_certain(unit, car(unit.vm, assigned))
        assigned = cdr(unit.vm, assigned)
    return body

cdef Value lower_with(Unit* unit, Value managers, Value* fields) noexcept nogil:
    cdef Machine* vm = unit.vm
    cdef ListBuilder steps = start_list(), inside = start_list()
    cdef Enclosing protected
    cdef bint is_async = fields[2] == TRUE
    cdef int64_t position = vm.form_position
    if managers == NIL:
        return lower_suite(unit, fields[1])
    descend(vm)
    cdef Value* item = fields_of(car(vm, managers))
    cdef Value methods = copied(unit, &steps,
                                helper(unit, "_context_methods", lower_value(unit, item[0]), boolean(is_async)))
    cdef Value before, value = invoke(unit, helper(unit, "_getitem", methods, 0))
    value = copied(unit, &steps, await_form(unit, value) if is_async else value)
    enter_protected(unit, &protected)
    if item[1] != FALSE and syntax_of(item[1]) == NAME_NODE:
        assign_to(unit, &steps, item[1], value)
    before = unit.certain
    if item[1] != FALSE and syntax_of(item[1]) != NAME_NODE:
        assign_to(unit, &inside, item[1], value)
    value = bind_form(vm, &inside, lower_with(unit, cdr(vm, managers), fields))
    unit.enclosing, vm.form_position, vm.depth = protected.outer, position, vm.depth - 1
    forget_certainty(unit, before)      # the manager may swallow an exception
    cdef Value answer = new_variable(unit, MUTABLE), leaving = helper(unit, "_leave_context", methods, protected.after)
    add_binding(vm, &steps, answer, NONE)
    leaving = set_form(unit, answer, await_form(unit, leaving) if is_async else leaving)
    return bind_form(vm, &steps, protected_form(unit, &protected, value, leaving, if_form(
        unit, truth_form(unit, answer), NONE, helper(unit, "_raise", protected.after))))
