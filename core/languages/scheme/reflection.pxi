# What the expander does for code that looks at itself: reifiers, `the-environment`, and a replaced `evaluate`.
#
# All three need the local variables at run time. So the variables in scope at such a place, and only there,
# are put in boxes, and the library gets the scope with those boxes; code compiled later closes over them.

cdef Primitive reifier_info = Primitive(refuse_call, 0, 1LL << 60, 0)

cdef Value refuse_call(Machine* vm, Value* _, int64_t __) noexcept nogil:
    start_message(vm, FALSE, "a reifier can only be called by a global name that was bound to it beforehand")
    return raise_message(vm, PLAIN_ERROR, NIL)


cdef Value environment_form(Machine* vm, Value scope) noexcept nogil:
    cdef Value bindings, variable, variables = NIL, locations = NIL, outer = scope
    while has_kind(outer, SCOPE):
        bindings, outer = slots(outer)[SCOPE_BINDINGS], slots(outer)[SCOPE_PARENT]
        while bindings != NIL:
            variable, bindings = cdr(vm, car(vm, bindings)), cdr(vm, bindings)
            charge(vm, 4)
            if not has_kind(variable, VARIABLE) or is_settled(variable) and not is_boxed(variable):
                continue
            if not is_settled(variable):
                mark_variable(variable, USED_EARLY if variable_is(variable, RECURSIVE) else ASSIGNED)
            variables = cons(vm, variable, variables)
            locations = cons(vm, make1(vm, LOCATION_FORM, variable), locations)
    return library_call(vm, names.local_environment,
                        cons(vm, scope, cons(vm, constant_form(vm, vm.evaluator), cons(vm, variables, locations))))

cdef Value reflective_call(Machine* vm, Value procedure, Value datum, Value scope) noexcept nogil:
    """Calls the procedure on the datum, the environment and the continuation."""
    cdef Value environment = environment_form(vm, scope)
    procedure = constant_form(vm, procedure)
    return library_call(vm, names.reflect, cons(vm, procedure, list2(vm, constant_form(vm, datum), environment)))

cdef inline bint is_reifier(Machine* vm, Value meaning) noexcept nogil:
    return is_symbol(meaning) and is_instance(global_value(vm, meaning), &reifier_info)

cdef Value strip_harmless(Machine* vm, Value form, Value scope) noexcept nogil:
    """Returns the form with a macro's aliases as symbols, but for those that would then mean something else."""
    cdef ListBuilder copy = start_list()
    if has_kind(form, ALIAS) and binding_key(vm, form, scope) != binding_key(vm, bare_name(form), scope):
        return form
    if not is_pair(form) or not is_transcribed(form):
        return strip_aliases(vm, form)
    descend(vm)
    while is_pair(form) and is_transcribed(form):
        charge(vm, 1)
        add_item(vm, &copy, strip_harmless(vm, car(vm, form), scope))
        form = cdr(vm, form)
        transcribed(copy.last)
    end_list(&copy, strip_harmless(vm, form, scope))
    vm.depth -= 1
    return copy.head

cdef Value expand_reifier_call(Machine* vm, Value form, Value name, Value scope) noexcept nogil:
    return reflective_call(vm, data_of(global_value(vm, name))[0], strip_harmless(vm, cdr(vm, form), scope), scope)

cdef inline bint is_handed_back(Machine* vm, Value form) noexcept nogil:
    """Says whether a replaced `evaluate` gets the form. It sees what the program wrote, and not what a macro did."""
    return unlikely(vm.evaluator != FALSE) and not (
        is_transcribed(form) or has_kind(form, ALIAS) or is_pair(form) and is_keyword(car(vm, form)))

cdef Value expand_the_environment(Machine* vm, Value form, Value scope) noexcept nogil:
    operands_of(vm, form, 0, 0)
    return environment_form(vm, scope)

cdef Value expand_current_top_level(Machine* _, Value __, Value scope) noexcept nogil:
    return top_level_of(scope)


cdef Value source_of(Machine* vm, Value closure) noexcept nogil:
    return cons(vm, names.lambda_, strip_aliases(vm, lambda_of(current_version(vm, closure))[LAMBDA_SOURCE]))

cdef Value amend(Machine* vm, Value closure, Value source) noexcept nogil:
    """Returns a closure of the new (formals . body), in the old one's scope and with its variables."""
    cdef Value* old = lambda_of(closure)
    cdef Value form, rest = old[LAMBDA_CAPTURED], bindings = NIL
    cdef int64_t slot
    for slot in range(CLOSURE_SLOTS, size_of(closure_cells(closure))):
        bindings, rest = cons(vm, cons(vm, car(vm, rest), closure_cells(closure)[slot]), bindings), cdr(vm, rest)
    vm.evaluator, vm.included, vm.unread = FALSE, NIL, FALSE
    form = named(expand_lambda(vm, cons(vm, lambda_keyword, source), old[LAMBDA_SCOPE]), old[LAMBDA_NAME])
    if vm.unread != FALSE:
        bad_syntax(vm, "a procedure whose source needs a file cannot be changed:", old[LAMBDA_NAME])
    return close_over(vm, compile_procedure(vm, form, old[LAMBDA_ITSELF]), bindings)

cdef Value close_over(Machine* vm, Value closure, Value bindings) noexcept nogil:
    """Gives newly compiled code its captured variables, from an association list."""
    cdef Value rest = lambda_of(closure)[LAMBDA_CAPTURED], binding
    cdef Value* cell
    cdef int64_t slot
    if rest == NIL:
        return closure
    cell = new_object(vm, CLOSURE, CLOSURE_ENTRY + list_length(vm, rest))
    cell[CLOSURE_ENTRY] = closure_cells(closure)[CLOSURE_ENTRY]
    for slot in range(CLOSURE_SLOTS, size_of(cell)):
        binding = find_pair(vm, car(vm, rest), bindings)
        if binding == FALSE or is_boxed(car(vm, rest)) and not has_kind(cdr(vm, binding), BOX):
            out_of_reach(vm, car(vm, rest))
        cell[slot], rest = cdr(vm, binding), cdr(vm, rest)
    return closure_at(cell)

cdef Value out_of_reach(Machine* vm, Value variable) noexcept nogil:
    return bad_syntax(vm, "a local variable is out of reach:", slots(variable)[VARIABLE_NAME])
