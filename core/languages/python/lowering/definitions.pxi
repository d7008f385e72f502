# Lowering what defines: functions, classes, annotations and type parameters.

cdef Value qualified_name(Unit* unit, Value name) noexcept nogil:
    cdef Value text = name_text(unit, name)
    if unit.scope.prefix == FALSE or local_is(local_in(unit.scope, name), IS_GLOBAL):
        return text
    return with_suffix(unit, unit.scope.prefix, text)

cdef Value with_suffix(Unit* unit, Value text, Value suffix) noexcept nogil:
    unit.vm.text.count = 0
    put_text(unit.vm, text)
    put_text(unit.vm, suffix)
    return finish_text(unit.vm)

cdef inline Value module_text(Unit* unit) noexcept nogil:
    return literal(unit.vm, "__main__") if unit.module == FALSE else unit.module

cdef Value make_signature(Unit* unit, Value name, Value parameters, int flags) noexcept nogil:
    cdef Value qualified = qualified_name(unit, name)
    cdef Value* cell = new_object(unit.vm, SIGNATURE, SIGNATURE_END)
    cell[SIGNATURE_NAMES], cell[SIGNATURE_POSITIONAL_ONLY], cell[SIGNATURE_POSITIONAL] = parameters, 0, 0
    cell[SIGNATURE_FLAGS] = fixnum(flags)
    cell[SIGNATURE_NAME], cell[SIGNATURE_QUALIFIED_NAME] = name_text(unit, name), qualified
    cell[SIGNATURE_MODULE], cell[SIGNATURE_DOC], cell[SIGNATURE_START], cell[SIGNATURE_END] = module_text(unit), NONE, 0, 0
    return object_at(cell)

cdef Value docstring_of(Machine* vm, Value body) noexcept nogil:
    cdef Value node = fields_of(car(vm, body))[0] if body != NIL and syntax_of(car(vm, body)) == EXPRESSION_NODE else FALSE
    return fields_of(node)[0] if node != FALSE and syntax_of(node) == CONSTANT_NODE and is_text(fields_of(node)[0]) else NONE

cdef Value lower_annotation(Unit* unit, Value node) noexcept nogil:
    cdef Value* fields = fields_of(node)
    cdef int64_t start = node_position(node) - 1, end = integer_of(fields[1]) - 1
    if unit.keeps_annotations:
        return text_from_chars(unit.vm, chars_between(unit.vm, cdr(unit.vm, unit.origin), start, end), end - start)
    if syntax_of(fields[0]) == STARRED_NODE:
        return helper(unit, "_getitem", lower_display(unit, TUPLE_NODE, list1(unit.vm, fields[0])), 0)
    return lower_value(unit, fields[0])


cdef Value parameters_in_order(Machine* vm, Value* fields) noexcept nogil:
    """Returns a list of a PARAMETERS_NODE's parameters, in the order of a signature."""
    cdef ListBuilder found = start_list()
    cdef Value rest
    cdef int group, place
    for place in range(5):
        group = 5 if place == 4 else place ^ place >> 1     # the keyword-only come before `*`
        rest = fields[group] if group not in (2, 5) else NIL if fields[group] == FALSE else list1(vm, fields[group])
        while rest != NIL:
            add_item(vm, &found, car(vm, rest))
            rest = cdr(vm, rest)
    return found.head

cdef Value keyed_forms(Unit* unit, Value parameters, Value nodes, Value returns) noexcept nogil:
    """Returns a form for a dict by the parameters' names, or None if it would be empty: of `nodes`, or if that is FALSE, of
    their annotations."""
    cdef ListBuilder forms = start_list()
    cdef Value node
    while parameters != NIL:
        node = fields_of(car(unit.vm, parameters))[1] if nodes == FALSE else car(unit.vm, nodes)
        if node != FALSE:
            add_item(unit.vm, &forms, name_text(unit, mangled(unit, fields_of(car(unit.vm, parameters))[0])))
            add_item(unit.vm, &forms, lower_value(unit, node))
        parameters, nodes = cdr(unit.vm, parameters), FALSE if nodes == FALSE else cdr(unit.vm, nodes)
    if returns != FALSE:
        add_item(unit.vm, &forms, literal(unit.vm, "return"))
        add_item(unit.vm, &forms, lower_value(unit, returns))
    return NONE if forms.head == NIL else helper_of_all(unit, "_dict_of", forms.head)

cdef Value function_form(Unit* unit, Value name, Value listed, Value body, Value returns, int flags,
                         Value end) noexcept nogil:
    """
    `listed` is a PARAMETERS_NODE, and `body` a list of statements or, for a lambda, an expression. A thunk's `end` is 0.
    """
    cdef Machine* vm = unit.vm
    cdef Value* fields = fields_of(listed)
    cdef Value local, parameters = parameters_in_order(vm, fields), rest = parameters, before
    cdef int64_t index, count = list_length(vm, parameters), position = vm.form_position
    cdef int64_t positional = list_length(vm, fields[0]) + list_length(vm, fields[1])
    cdef Value defaults = tuple_form(unit, lower_all(unit, fields[6]))
    cdef Value by_name = keyed_forms(unit, fields[3], fields[4], FALSE)
    cdef Value annotations = keyed_forms(unit, parameters, FALSE, returns), attributes = new_variable(unit, 0)
    cdef Value signature = make_signature(unit, name, new_tuple(vm, count), 0)
    cdef Value* cell = slots(signature)
    cdef ListBuilder variables = start_list()
    cdef Enclosing* enclosing = unit.enclosing
    cdef Namespace scope
    open_scope(unit, &scope, FUNCTION_SCOPE, True)
    scope.is_annotation = end == 0
    scope.prefix, scope.flags = with_suffix(unit, cell[SIGNATURE_QUALIFIED_NAME], literal(vm, ".<locals>.")), flags
    scope.receiver, unit.enclosing, before = fields_of(car(vm, rest))[0] if positional else FALSE, NULL, unit.certain
    for index in range(count):
        local, rest = note_name(unit, &scope, fields_of(car(vm, rest))[0], IS_ASSIGNED_HERE), cdr(vm, rest)
        items(cell[SIGNATURE_NAMES])[index] = name_text(unit, slots(local)[LOCAL_NAME])
        add_item(vm, &variables, declare_local(unit, local))
    collect_names(unit, body, False)
    rest = scope.ordered.head
    for index in range(count):
        make_certain(unit, car(vm, rest))
        rest = cdr(vm, rest)
    cell[SIGNATURE_POSITIONAL_ONLY], cell[SIGNATURE_POSITIONAL] = fixnum(list_length(vm, fields[0])), fixnum(positional)
    cell[SIGNATURE_FLAGS] = fixnum(scope.flags | TAKES_STAR * (fields[2] != FALSE) | TAKES_STARS * (fields[5] != FALSE))
    cell[SIGNATURE_DOC] = docstring_of(vm, body) if is_pair(body) else NONE
    cell[SIGNATURE_START], cell[SIGNATURE_END] = fixnum(position - 1), end - ONE if end else 0
    body = lower_body(unit, body) if is_pair(body) else lower_result(unit, body)
    body, vm.form_position = bind_form(vm, &scope.undeclared, body), position
    if scope.flags:
        body = generator_form(unit, signature, body)
    unit.scope, unit.enclosing = scope.outer, enclosing
    forget_certainty(unit, before)
    # Its first mention makes `attributes` the first thing captured. No call has the arity of a rest parameter.
    body = procedure_form(unit, name, variables.head, count if count == positional else ~(count - 1),
                          let_form(unit, FALSE, attributes, body))
    if defaults == empty_tuple and by_name == annotations == NONE:
        return let_form(unit, attributes, helper(unit, "_new_function", signature), body)
    return let_form(unit, attributes, helper(unit, "_new_function", signature, defaults, by_name, annotations), body)

cdef Value lower_lambda(Unit* unit, Value node) noexcept nogil:
    cdef Value* fields = fields_of(node)
    return function_form(unit, intern_ascii(unit.vm, "<lambda>"), fields[0], fields[1], FALSE, 0, fields[2])

cdef Value thunk_form(Unit* unit, Value node) noexcept nogil:
    """Returns a form for a function that evaluates the expression, or None if that is FALSE."""
    cdef Value listed = make_node(unit.vm, PARAMETERS_NODE, 0, 7)
    for index in range(7):
        fields_of(listed)[index] = FALSE if index in (2, 5) else NIL
    return NONE if node == FALSE else function_form(unit, intern_ascii(unit.vm, "<lambda>"), listed, node, FALSE, 0, 0)


cdef Value open_type_scope(Unit* unit, Namespace* scope, ListBuilder* steps, Value parameters) noexcept nogil:
    """Opens a scope for type parameters, if there are any, and returns a form for a tuple of them."""
    cdef ListBuilder variables = start_list()
    cdef Value* fields
    cdef Value local
    if parameters != NIL:
        open_scope(unit, scope, COMPREHENSION_SCOPE, False)
        scope.is_annotation = True
    while parameters != NIL:
        fields, parameters = fields_of(car(unit.vm, parameters)), cdr(unit.vm, parameters)
        local = note_name(unit, scope, fields[0], IS_ASSIGNED_HERE)
        add_binding(unit.vm, steps, declare_local(unit, local), ABSENT)
        add_effect(unit, steps, assign_name(unit, fields[0], helper(unit, "_type_parameter", name_text(unit, fields[0]),
                                                                    thunk_form(unit, fields[1]), fields[2])))
        add_item(unit.vm, &variables, slots(local)[LOCAL_VARIABLE])
    return tuple_form(unit, variables.head)

cdef Value class_form(Unit* unit, Value* fields, Value type_parameters) noexcept nogil:
    """The body runs in the frame of its scope, on a namespace that `_prepare_class` makes."""
    cdef Machine* vm = unit.vm
    cdef ListBuilder steps = start_list()
    cdef Namespace scope
    cdef Enclosing* enclosing = unit.enclosing
    cdef int64_t position = vm.form_position
    cdef Value qualified = qualified_name(unit, fields[0]), name = name_text(unit, fields[0])
    cdef Value bases = lower_display(unit, TUPLE_NODE, fields[1]), body
    if type_parameters != empty_tuple:
        bases = helper(unit, "_generic_bases", bases, type_parameters)
    cdef Value heading = tuple_form(unit, cons(vm, module_text(unit), list2(vm, qualified, docstring_of(vm, fields[3]))))
    cdef Value draft = copied(unit, &steps,
                              helper(unit, "_prepare_class", name, bases, lower_keywords(unit, NONE, fields[2]), heading))
    open_scope(unit, &scope, CLASS_SCOPE, False)
    scope.mapping, scope.assigned_names = copied(unit, &steps, helper(unit, "_getitem", draft, 0)), new_list(vm, 0)
    scope.prefix, scope.private_to, unit.enclosing = with_suffix(unit, qualified, literal(vm, ".")), fields[0], NULL
    collect_names(unit, fields[3], False)
    body = lower_suite(unit, fields[3])
    unit.scope, unit.enclosing, vm.form_position = scope.outer, enclosing, position
    if scope.cell != FALSE:
        add_binding(vm, &steps, scope.cell, ABSENT)
    add_effect(unit, &steps, body)
    body = helper(
        unit, "_finish_class", draft, tuple_of(vm, fresh_items(scope.assigned_names), array_size(vm, scope.assigned_names)),
        NONE if scope.cell == FALSE else make1(vm, LOCATION_FORM, scope.cell))
    unit.classes = cons(vm, body, unit.classes)
    return bind_form(vm, &steps, body)

cdef bint is_assigned_by_a_class(Unit* unit, Value text) noexcept nogil:
    cdef Value assigned, rest = unit.classes
    while rest != NIL:
        assigned, rest = items(car(unit.vm, rest))[OPERANDS + 1], cdr(unit.vm, rest)
        if index_of_name(unit.vm, items(assigned), length_of(assigned), text) >= 0:
            return True
    return False

cdef void reserve_outside_names(Unit* unit) noexcept nogil:
    """
    Gives each class a field for the few attributes that no class assigns itself, such as a search's `node.visited`. Without
    one, such an assignment moves all of the instance's attributes to a dict.
    """
    cdef Value names[LOOSE_FIELDS + MOST_RESERVED]
    cdef Value assigned, rest = unit.outside_names
    cdef Value* reserved = names + LOOSE_FIELDS
    cdef int64_t size, count = 0
    while rest != NIL:
        if not is_assigned_by_a_class(unit, car(unit.vm, rest)):
            if count == MOST_RESERVED:
                return
            reserved[count], count = car(unit.vm, rest), count + 1
        rest = cdr(unit.vm, rest)
    rest = unit.classes if count else NIL
    while rest != NIL:
        assigned = items(car(unit.vm, rest))[OPERANDS + 1]
        size = length_of(assigned)
        copy_words(reserved - size, items(assigned), size)
        items(car(unit.vm, rest))[OPERANDS + 1] = tuple_of(unit.vm, reserved - size, min(size + count, LOOSE_FIELDS))
        rest = cdr(unit.vm, rest)

cdef void lower_definition(Unit* unit, ListBuilder* outer_steps, Value node) noexcept nogil:
    """Lowers `def`, `class` or `type`."""
    cdef Machine* vm = unit.vm
    cdef Syntax kind = syntax_of(node)
    cdef Value* fields = fields_of(node)
    cdef Value form, name = fields[0] if is_symbol(fields[0]) else fields_of(fields[0])[0], decorators = NIL
    cdef Value rest = fields[3] if kind == FUNCTION_NODE else fields[4] if kind == CLASS_NODE else NIL
    cdef Value parameters = fields[1 if kind == TYPE_ALIAS_NODE else 5]
    cdef ListBuilder steps = start_list()
    cdef Namespace scope
    cdef Namespace* outer = unit.scope
    while rest != NIL:
        decorators, rest = cons(vm, lower_value(unit, car(vm, rest)), decorators), cdr(vm, rest)
    parameters = kept(unit, &steps, open_type_scope(unit, &scope, &steps, parameters))
    if kind == FUNCTION_NODE:
        form = function_form(unit, name, fields[1], fields[2], fields[4], IS_ASYNC * (fields[6] == TRUE), fields[7])
    elif kind == CLASS_NODE:
        form = class_form(unit, fields, parameters)
    else:
        form = helper(unit, "_type_alias", name_text(unit, name), parameters, thunk_form(unit, fields[2]))
    if parameters != empty_tuple and kind != TYPE_ALIAS_NODE:
        form = helper(unit, "_with_type_parameters", form, parameters)
    form, unit.scope = bind_form(vm, &steps, form), outer
    while decorators != NIL:
        form, decorators = invoke(unit, let_form(unit, FALSE, NONE, car(vm, decorators)), form), cdr(vm, decorators)
    add_effect(unit, outer_steps, assign_name(unit, name, form))

cdef void lower_annotated(Unit* unit, ListBuilder* steps, Value* fields) noexcept nogil:
    """Only a class keeps its annotations, and no other scope evaluates them."""
    cdef Value name
    if fields[2] != FALSE:
        assign_to(unit, steps, fields[0], lower_value(unit, fields[2]))
    if unit.scope.kind == CLASS_SCOPE and syntax_of(fields[0]) == NAME_NODE and fields[3] not in (FALSE, 0):
        name = name_text(unit, mangled(unit, fields_of(fields[0])[0]))
        note_assigned_attribute(unit, unit.scope, name)
        add_effect(unit, steps, helper(unit, "_annotate", unit.scope.mapping, name, lower_value(unit, fields[1])))
