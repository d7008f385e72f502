# The core forms that the lowering is made of. A call gets its position from `vm.form_position`.

cdef inline Value operation_form(Unit* unit, Value called, int64_t count) noexcept nogil:
    """Allocates a call. The caller fills its operands."""
    cdef Value form = make_long(unit.vm, CALL_FORM, OPERANDS + count)
    items(form)[CALL_POSITION], items(form)[OPERATOR] = fixnum(unit.vm.form_position), called
    return form

cdef Value invoke(Unit* unit, Value called, Value first=UNBOUND, Value second=UNBOUND, Value third=UNBOUND,
                  Value fourth=UNBOUND) noexcept nogil:
    cdef Value operands[4]
    cdef int64_t count = (first != UNBOUND) + (second != UNBOUND) + (third != UNBOUND) + (fourth != UNBOUND)
    cdef Value form = operation_form(unit, called, count)
    operands[0], operands[1], operands[2], operands[3] = first, second, third, fourth
    copy_words(items(form) + OPERANDS, operands, count)
    return form

cdef Value helper(Unit* unit, const char* name, Value first=UNBOUND, Value second=UNBOUND, Value third=UNBOUND,
                  Value fourth=UNBOUND) noexcept nogil:
    """Returns a call of a built-in. Saved code holds these names, so they are part of the format of snapshots."""
    return invoke(unit, builtin_symbol(unit.vm, name), first, second, third, fourth)

cdef inline Value helper_of_all(Unit* unit, const char* name, Value operands) noexcept nogil:
    return call_form(unit.vm, builtin_symbol(unit.vm, name), operands)

cdef inline Value if_form(Unit* unit, Value test, Value then, Value otherwise) noexcept nogil:
    return then if test == TRUE else otherwise if test == FALSE else make3(unit.vm, IF_FORM, test, then, otherwise)

cdef inline Value both_form(Unit* unit, Value first, Value second) noexcept nogil:
    return first if second == TRUE else if_form(unit, first, second, FALSE)

cdef inline Value same_form(Unit* unit, Value left, Value right) noexcept nogil:
    return invoke(unit, twin_of(unit.vm, names.eq), left, right)

cdef inline Value not_form(Unit* unit, Value test) noexcept nogil:
    return invoke(unit, twin_of(unit.vm, inlined[not_index].name), test)

cdef Value let_form(Unit* unit, Value variable, Value value, Value body) noexcept nogil:
    cdef Value form = make_long(unit.vm, BIND_FORM, 3)
    items(form)[0], items(form)[1], items(form)[2] = variable, value, body
    return form

cdef inline Value then_form(Unit* unit, Value first, Value second) noexcept nogil:
    return second if is_constant(first) else let_form(unit, FALSE, first, second)

cdef inline Value set_form(Unit* unit, Value variable, Value value) noexcept nogil:
    return make3(unit.vm, ASSIGN_FORM, variable, value, 0)

cdef inline Value exit_form(Unit* unit, Value where, Value value) noexcept nogil:
    return make2(unit.vm, EXIT_FORM, where, value)

cdef inline Value try_form(Unit* unit, Value variable, Value body, Value handler) noexcept nogil:
    return make3(unit.vm, TRY_FORM, variable, body, handler)

cdef inline Value procedure_form(Unit* unit, Value name, Value parameters, int64_t arity, Value body) noexcept nogil:
    return named(lambda_form(unit.vm, parameters, arity, body, FALSE, boolean(unit.module != FALSE)), name)

cdef Value repeat_form(Unit* unit, Value label, Value body) noexcept nogil:
    """Returns a loop with no parameters. The label must be IS_LABEL, and `invoke` of it goes round again."""
    return long_from_list(unit.vm, LOOP_FORM, list2(unit.vm, label, procedure_form(unit, FALSE, NIL, 0, body)))

cdef inline void add_effect(Unit* unit, ListBuilder* steps, Value form) noexcept nogil:
    if not is_constant(form):
        add_binding(unit.vm, steps, FALSE, form)

cdef Value copied(Unit* unit, ListBuilder* steps, Value form) noexcept nogil:
    """Evaluates the form as a step, and returns a form for that value which may be used any number of times."""
    if is_constant(form):
        return form
    cdef Value variable = make_variable(unit.vm, FALSE, 0)
    add_binding(unit.vm, steps, variable, form)
    return variable

cdef inline Value kept(Unit* unit, ListBuilder* steps, Value form) noexcept nogil:
    """Like `copied`, where no variable is assigned before the last use."""
    return form if has_kind(form, VARIABLE) and not is_boxed(form) else copied(unit, steps, form)

cdef Value name_text(Unit* unit, Value name) noexcept nogil:
    """Returns a symbol as a text, which is the same object throughout the unit, so that it fills one line of the cache."""
    cdef Value text = map_get(&unit.vm.seen, name)
    if not text:
        text = text_of_symbol(unit.vm, name)
        map_put(unit.vm, &unit.vm.seen, name, text)
    return text

cdef Value shared_text(Unit* unit, Value text) noexcept nogil:
    """Returns one object for equal texts of a unit, as CPython does, if they are as short as names."""
    cdef Value key = fixnum(text_hash(unit.vm, text)) if text_length(text) <= 64 else 0
    cdef Value earlier = map_get(&unit.vm.seen, key) if key else 0
    if earlier and texts_equal(unit.vm, earlier, text):
        return earlier
    if key:
        map_put(unit.vm, &unit.vm.seen, key, text)
    return text
