# Lowering what reads, assigns or deletes: names, attributes, items and unpacking.

cdef Value global_symbol(Unit* unit, Value name) noexcept nogil:
    if unit.module == FALSE:
        return name
    cdef bint is_own = local_in(unit.top, name) != NIL or local_is(local_in(unit.scope, name), IS_GLOBAL)
    return module_global(unit.vm, unit.module if is_own else literal(unit.vm, "builtins"), name_text(unit, name))

cdef Value read_global_name(Unit* unit, Value name) noexcept nogil:
    if unit.globals != FALSE:
        return helper(unit, "_global_in", unit.globals, name_text(unit, name))
    if unit.module != FALSE and is_spelt(name, "__name__"):
        return unit.module
    return ABSENT if unit.module != FALSE and is_spelt(name, "_absent") else global_symbol(unit, name)

cdef inline Value located(Unit* unit, Value form) noexcept nogil:
    """Gives a program's reading of a global the present position, for its NameError. Other forms have their own."""
    return invoke(unit, located_symbol, form) if is_symbol(form) and unit.module == FALSE else form

cdef Value class_cell(Unit* unit) noexcept nogil:
    """Returns the variable for the class whose method is being lowered, or FALSE outside one."""
    cdef Namespace* scope = unit.scope.outer
    while scope != NULL and scope.kind != CLASS_SCOPE:
        scope = scope.outer
    if scope != NULL and scope.cell == FALSE:
        scope.cell = new_variable(unit, ASSIGNED)
    return FALSE if scope == NULL else scope.cell

cdef Value checked_form(Unit* unit, Value variable, Value name, bint is_free) noexcept nogil:
    cdef Value refusal = helper(unit, "_unbound_free" if is_free else "_unbound_local", name_text(unit, name))
    return let_form(unit, FALSE, if_form(unit, same_form(unit, variable, ABSENT), refusal, NONE), variable)

cdef Value name_in_form(Unit* unit, Namespace* scope, Value name, Value otherwise) noexcept nogil:
    """Returns a form that looks in the scope's mapping, and evaluates `otherwise` if the name is not there."""
    cdef Value found = new_variable(unit, 0)
    return let_form(unit, found, helper(unit, "_name_in", scope.mapping, name_text(unit, name)),
                    if_form(unit, same_form(unit, found, ABSENT), otherwise, found))

cdef Value read_name(Unit* unit, Value name) noexcept nogil:
    name = mangled(unit, name)
    cdef Namespace* scope = class_of_annotation(unit, name)
    cdef Value variable, local = find_local(unit, name, &scope) if scope == NULL else NIL
    cdef bint is_free
    if local != NIL:
        variable = slots(local)[LOCAL_VARIABLE]
        is_free = scope.owner != unit.scope.owner
        if not local_is(local, IS_CERTAIN):
            variable = checked_form(unit, variable, name, is_free)
        elif local_is(local, IS_ASSIGNED_INSIDE) or is_free and scope.owner.flags | unit.scope.owner.flags:
            # An operand that is a variable is read late. By then `:=` may have assigned it, or its function during a pause.
            variable = let_form(unit, FALSE, NONE, variable)
        return name_in_form(unit, unit.scope, name, variable) if unit.scope.kind == CLASS_SCOPE else variable
    if is_spelt(name, "__class__") and class_cell(unit) != FALSE:
        return checked_form(unit, class_cell(unit), name, True)
    if unit.scope.kind == CLASS_SCOPE and scope != NULL:
        scope = unit.scope      # its namespace may have names that its body does not assign
    if scope == NULL or scope.mapping == FALSE:
        return read_global_name(unit, name)
    return name_in_form(unit, scope, name, read_global_name(unit, name))

cdef Value assign_name(Unit* unit, Value name, Value value) noexcept nogil:
    """With UNBOUND as the value, it deletes the name."""
    cdef Namespace* scope
    name = mangled(unit, name)
    cdef Value mapping = unit.globals, local = find_local(unit, name, &scope)
    if is_spelt(name, "__debug__"):
        refuse_syntax(unit, "cannot assign to __debug__", FALSE)
    if local != NIL:
        mark_local(local, IS_REASSIGNED)
        if value != UNBOUND and scope.owner == unit.scope.owner:
            make_certain(unit, local)
        return set_form(unit, slots(local)[LOCAL_VARIABLE], ABSENT if value == UNBOUND else value)
    if local_is(local_in(unit.scope, name), IS_NONLOCAL):
        refuse_syntax(unit, "no binding for nonlocal '%s' found", name)
    if scope != NULL and scope.mapping != FALSE:
        mapping = scope.mapping
    if mapping == FALSE and value == UNBOUND and unit.module != FALSE:
        return make2(unit.vm, DEFINE_FORM, global_symbol(unit, name), NONE)
    if value == UNBOUND:
        return helper(unit, "_forget_name", NONE if mapping == FALSE else mapping, name_text(unit, name))
    if mapping == FALSE:
        return make2(unit.vm, DEFINE_FORM, global_symbol(unit, name), value)
    return helper(unit, "_setitem", mapping, name_text(unit, name), value)


cdef void note_assigned_attribute(Unit* unit, Namespace* scope, Value text) noexcept nogil:
    """Tells the innermost class from `scope` outward that its instances are likely to have the attribute."""
    while scope != NULL and scope.kind != CLASS_SCOPE:
        scope = scope.outer
    if scope != NULL and array_size(unit.vm, scope.assigned_names) < LOOSE_FIELDS:
        if index_of_name(unit.vm, fresh_items(scope.assigned_names), array_size(unit.vm, scope.assigned_names), text) < 0:
            append_item(unit.vm, scope.assigned_names, text)

cdef void note_outside_name(Unit* unit, Value text) noexcept nogil:
    cdef Value rest = unit.outside_names
    for _ in range(MOST_OUTSIDE_NAMES):
        if rest == NIL:
            unit.outside_names = cons(unit.vm, text, unit.outside_names)
        if rest == NIL or texts_equal(unit.vm, car(unit.vm, rest), text):
            return
        rest = cdr(unit.vm, rest)

cdef Value attribute_text(Unit* unit, Value node, bint is_assigned) noexcept nogil:
    cdef Value owner = fields_of(node)[0], text = name_text(unit, mangled(unit, fields_of(node)[1]))
    if is_assigned and syntax_of(owner) == NAME_NODE and (fields_of(owner)[0] == unit.scope.owner.receiver
                                                          or is_spelt(fields_of(owner)[0], "self")):
        note_assigned_attribute(unit, unit.scope, text)
    elif is_assigned:
        note_outside_name(unit, text)
    return text

cdef int64_t starred_position(Unit* unit, Value rest) noexcept nogil:
    """Returns where the first starred node of a list is, or -1."""
    cdef int64_t index = 0
    while rest != NIL and syntax_of(car(unit.vm, rest)) != STARRED_NODE:
        rest, index = cdr(unit.vm, rest), index + 1
    return -1 if rest == NIL else index

cdef void unpack_into(Unit* unit, ListBuilder* steps, Value targets, Value value) noexcept nogil:
    cdef Machine* vm = unit.vm
    cdef int64_t index, count = list_length(vm, targets), star = starred_position(unit, targets)
    cdef ListBuilder parts = start_list()
    cdef Value rest = targets, item
    cdef bint only_names = True
    while rest != NIL:
        only_names, rest = only_names and syntax_of(car(vm, rest)) == NAME_NODE, cdr(vm, rest)
    value = copied(unit, steps, helper(unit, "_unpack", value, fixnum(count)) if star < 0
                   else helper(unit, "_unpack_starred", value, fixnum(star), fixnum(count - star - 1)))
    for index in range(count):      # any other target could change the list, so then all its items are taken first
        item = helper(unit, "_getitem", value, fixnum(index))
        add_item(vm, &parts, item if only_names else copied(unit, steps, item))
    assign_each(unit, steps, targets, parts.head)

cdef void assign_each(Unit* unit, ListBuilder* steps, Value targets, Value values) noexcept nogil:
    while targets != NIL:
        assign_to(unit, steps, car(unit.vm, targets), car(unit.vm, values))
        targets, values = cdr(unit.vm, targets), cdr(unit.vm, values)

cdef void assign_to(Unit* unit, ListBuilder* steps, Value target, Value value) noexcept nogil:
    """Adds the steps that evaluate a form and assign it to a target."""
    cdef Syntax kind = syntax_of(target)
    cdef Value* fields = fields_of(target)
    cdef Value owner, key
    unit.vm.form_position = node_position(target)
    if kind == NAME_NODE:
        add_effect(unit, steps, assign_name(unit, fields[0], value))
    elif kind == STARRED_NODE:
        assign_to(unit, steps, fields[0], value)
    elif kind == TUPLE_NODE or kind == LIST_NODE:
        unpack_into(unit, steps, fields[0], value)
    else:
        value, owner = kept(unit, steps, value), lower_value(unit, fields[0])
        key = attribute_text(unit, target, True) if kind == ATTRIBUTE_NODE else lower_value(unit, fields[1])
        add_effect(unit, steps, helper(unit, "_set_attribute", owner, value, key) if kind == ATTRIBUTE_NODE
                   else helper(unit, "_setitem", owner, key, value))

cdef void delete_targets(Unit* unit, ListBuilder* steps, Value targets) noexcept nogil:
    cdef Value* fields
    cdef Value target, owner
    cdef Namespace* scope
    while targets != NIL:
        target, targets = car(unit.vm, targets), cdr(unit.vm, targets)
        fields, unit.vm.form_position = fields_of(target), node_position(target)
        if syntax_of(target) == NAME_NODE:
            if find_local(unit, mangled(unit, fields[0]), &scope) != NIL:
                add_effect(unit, steps, read_name(unit, fields[0]))
            add_effect(unit, steps, assign_name(unit, fields[0], UNBOUND))
        elif syntax_of(target) in (TUPLE_NODE, LIST_NODE):
            delete_targets(unit, steps, fields[0])
        else:
            owner = lower_value(unit, fields[0])
            add_effect(unit, steps, helper(unit, "delattr", owner, attribute_text(unit, target, False))
                       if syntax_of(target) == ATTRIBUTE_NODE
                       else helper(unit, "_delitem", owner, lower_value(unit, fields[1])))

cdef void lower_assignment(Unit* unit, ListBuilder* steps, Value targets, Value node) noexcept nogil:
    cdef Machine* vm = unit.vm
    cdef Value value, first = car(vm, targets), rest = fields_of(node)[0]
    cdef ListBuilder parts = start_list()
    if (cdr(vm, targets) == NIL and syntax_of(first) == syntax_of(node) == TUPLE_NODE
            and list_length(vm, fields_of(first)[0]) == list_length(vm, rest)
            and starred_position(unit, fields_of(first)[0]) < 0 and starred_position(unit, rest) < 0):
        while rest != NIL:
            add_item(vm, &parts, copied(unit, steps, lower_value(unit, car(vm, rest))))
            rest = cdr(vm, rest)
        assign_each(unit, steps, fields_of(first)[0], parts.head)
        return
    value = lower_value(unit, node)
    value = value if cdr(vm, targets) == NIL else copied(unit, steps, value)
    while targets != NIL:
        assign_to(unit, steps, car(vm, targets), value)
        targets = cdr(vm, targets)

cdef void lower_augmented(Unit* unit, ListBuilder* steps, Value* fields) noexcept nogil:
    cdef Value target = fields[0], operation = other_operator_symbols[integer_of(fields[1])], owner, key, old
    cdef bint is_attribute = syntax_of(target) == ATTRIBUTE_NODE
    if syntax_of(target) == NAME_NODE:
        old = read_name(unit, fields_of(target)[0])
        assign_to(unit, steps, target, invoke(unit, operation, old, lower_value(unit, fields[2])))
        return
    owner = kept(unit, steps, lower_value(unit, fields_of(target)[0]))
    key = attribute_text(unit, target, True) if is_attribute else kept(unit, steps, lower_value(unit, fields_of(target)[1]))
    old = helper(unit, "_attribute" if is_attribute else "_getitem", owner, key)
    old = invoke(unit, operation, old, lower_value(unit, fields[2]))
    add_effect(unit, steps, helper(unit, "_set_attribute", owner, old, key) if is_attribute
               else helper(unit, "_setitem", owner, key, old))

cdef Value lower_named(Unit* unit, Value* fields) noexcept nogil:
    """Lowers `name := value`."""
    cdef ListBuilder steps = start_list()
    cdef Namespace* scope
    cdef Value value = copied(unit, &steps, lower_value(unit, fields[1])), name = fields_of(fields[0])[0]
    cdef Value local = find_local(unit, mangled(unit, name), &scope)
    if local != NIL and scope.kind == COMPREHENSION_SCOPE:
        refuse_syntax(unit, "assignment expression cannot rebind comprehension iteration variable '%s'", name)
    if unit.scope.kind == COMPREHENSION_SCOPE and unit.scope.outer.kind == CLASS_SCOPE:
        refuse_syntax(unit, "assignment expression within a comprehension cannot be used in a class body", FALSE)
    add_effect(unit, &steps, assign_name(unit, name, value))
    return bind_form(unit.vm, &steps, value)
