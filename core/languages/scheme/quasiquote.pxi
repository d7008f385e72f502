# `quasiquote`, to calls of the library's `cons*`, `append`, `list->vector` and `%list->table`.
# A constant tail stays a constant.

cdef inline bint is_tagged(Machine* vm, Value form, Value scope, Value tag) noexcept nogil:
    return (is_pair(form) and is_pair(cdr(vm, form)) and cddr(vm, form) == NIL
            and means(vm, car(vm, form), scope, tag))

cdef int quasi_nesting(Machine* vm, Value form, Value scope) noexcept nogil:
    if is_tagged(vm, form, scope, names.unquote) or is_tagged(vm, form, scope, names.unquote_splicing):
        return -1
    return is_tagged(vm, form, scope, names.quasiquote)

cdef bint mentions_unquote(Machine* vm, Value template, Value scope) noexcept nogil:
    cdef Value rest = distinct_identifiers(vm, template)
    while rest != NIL and binding_key(vm, car(vm, rest), scope) not in (names.unquote, names.unquote_splicing):
        rest = cdr(vm, rest)
    return rest != NIL

cdef Value expand_quasi_list(Machine* vm, Value template, Value scope, int64_t level) noexcept nogil:
    """Makes one call for each run of items or of splices, so that long lists do not nest."""
    cdef Value item, name, made, operands = NIL, run = FALSE, parts = NIL
    while is_pair(template) and not quasi_nesting(vm, template, scope):
        item, template = car(vm, template), cdr(vm, template)
        if level == 1 and is_tagged(vm, item, scope, names.unquote_splicing):
            parts = cons(vm, cons(vm, names.append, expand(vm, cadr(vm, item), scope)), parts)
        else:
            parts = cons(vm, cons(vm, names.cons_star, expand_quasi(vm, item, scope, level)), parts)
    made = expand_quasi(vm, template, scope, level)
    while parts != NIL:
        name, item, parts = car(vm, car(vm, parts)), cdr(vm, car(vm, parts)), cdr(vm, parts)
        if name == names.cons_star and run == FALSE and is_constant(item) and is_constant(made):
            made = cons(vm, constant_of(item), constant_of(made))
            continue
        if name != run:
            operands, run = list1(vm, made if run == FALSE else library_call(vm, run, operands)), name
        operands = cons(vm, item, operands)
    return made if run == FALSE else library_call(vm, run, operands)

cdef Value expand_quasi(Machine* vm, Value template, Value scope, int64_t level) noexcept nogil:
    cdef int nesting = quasi_nesting(vm, template, scope)
    cdef Value made
    descend(vm)
    if level + nesting == 0:
        if is_tagged(vm, template, scope, names.unquote_splicing):
            bad_syntax(vm, "a splice is outside any list:", template)
        made = expand(vm, cadr(vm, template), scope)
    elif nesting:
        made = expand_quasi_list(vm, cdr(vm, template), scope, level + nesting)
        made = library_call(vm, names.cons_star, list2(vm, constant_form(vm, bare_name(car(vm, template))), made))
    elif is_pair(template):
        made = expand_quasi_list(vm, template, scope, level)
    elif has_kind(template, VECTOR):
        made = expand_quasi_list(vm, vector_to_list(vm, template), scope, level)
        made = library_call(vm, names.list_to_vector, list1(vm, made))
    elif is_table_literal(template) and mentions_unquote(vm, template, scope):
        made = expand_quasi_list(vm, table_items(vm, template), scope, level)
        made = library_call(vm, names.list_to_table, list2(vm, slots(template)[TABLE_BY_IDENTITY], made))
    else:
        made = constant_form(vm, strip_aliases(vm, template))
    vm.depth -= 1
    return made

cdef Value expand_quasiquote(Machine* vm, Value form, Value scope) noexcept nogil:
    return expand_quasi(vm, car(vm, operands_of(vm, form, 1, 1)), scope, 1)
