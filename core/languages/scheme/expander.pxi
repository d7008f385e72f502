# Scheme's syntax to core forms: expressions, bodies and the top level, with the primitive special forms.
#
# A keyword is a MACRO, or a SPECIAL that names a function here. Global keywords are the values of
# global bindings, so they fork, roll back and are shadowed like any other.

ctypedef Value (*Expander)(Machine* vm, Value form, Value scope) noexcept nogil

cdef enum:
    SPECIAL_INDEX = 1
    MAX_SPECIALS = 48
    LONGEST_CALL = 4_000
    SYNTAX_SEARCH = 48          # forms that `looks_like_syntax` looks at before it gives up

cdef Expander expanders[MAX_SPECIALS]
cdef int special_count = 0
cdef Value lambda_keyword


cdef Value define_special(Machine* vm, const char* name, Expander expander) noexcept nogil:
    global special_count
    cdef Value* cell = immortal_object(vm, SPECIAL, SPECIAL_INDEX)
    cell[SPECIAL_INDEX], expanders[special_count] = fixnum(special_count), expander
    special_count += 1
    set_global(vm, twin_of(vm, intern_ascii(vm, name)), object_at(cell))
    return object_at(cell)

cdef inline Expander expander_of(Value special) noexcept nogil:
    return expanders[integer_of(slots(special)[SPECIAL_INDEX])]

cdef inline bint is_special(Value meaning, Expander expander) noexcept nogil:
    return has_kind(meaning, SPECIAL) and expander_of(meaning) == expander

cdef Value malformed(Machine* vm, Value form) noexcept nogil:
    return bad_syntax(vm, "bad syntax:", form)

cdef Value expect_forms(Machine* vm, Value forms, int64_t least, int64_t most, Value whole) noexcept nogil:
    if not least <= list_length(vm, forms) <= most:
        malformed(vm, whole)
    return forms

cdef inline Value operands_of(Machine* vm, Value form, int64_t least, int64_t most) noexcept nogil:
    return expect_forms(vm, cdr(vm, form), least, most, form)

cdef inline void note_position(Machine* vm, Value form) noexcept nogil:
    if is_pair(form) and position_of(form):
        vm.form_position = position_of(form)


cdef inline Value operator_meaning(Machine* vm, Value form, Value scope) noexcept nogil:
    """Returns what the form's operator means, or FALSE unless it is a list that starts with an identifier or a keyword."""
    cdef Value called = car(vm, form) if is_pair(form) else FALSE
    if is_identifier(called):
        return meaning_of(vm, called, scope)
    return called if is_keyword(called) else FALSE

cdef Value expand_head(Machine* vm, Value* form, Value scope) noexcept nogil:
    """Applies macros until the form is no macro's use, and returns what its operator then means."""
    cdef Value meaning
    while True:
        note_position(vm, form[0])
        meaning = operator_meaning(vm, form[0], scope)
        if has_kind(meaning, MACRO):
            form[0] = apply_macro(vm, meaning, form[0], scope)
        elif is_special(meaning, choose_by_feature):
            form[0] = choose_by_feature(vm, form[0], scope)
        else:
            return meaning

cdef Value choose_by_feature(Machine* vm, Value form, Value _) noexcept nogil:
    """(%if-feature requirement then otherwise), for `cond-expand`. Like a macro, it gives syntax."""
    cdef Value operands = operands_of(vm, form, 3, 3), feature = strip_aliases(vm, car(vm, operands)), present = TRUE
    if library_entry(vm, names.features, feature) == UNBOUND:
        present = has_library_file(vm, feature)
    return UNSPECIFIED if present == UNBOUND else cadr(vm, operands if present != FALSE else cdr(vm, operands))

cdef Value has_library_file(Machine* vm, Value feature) noexcept nogil:
    """Says whether the feature is the (library name) of a file. If that is not yet known, it asks and returns UNBOUND."""
    cdef Value rest = vm.included
    if not is_pair(feature) or loading_library or library_value(vm, names.host_read_file) == FALSE:
        return FALSE
    while is_pair(rest):
        charge(vm, 1)
        if is_equal(vm, car(vm, expect_pair(vm, car(vm, rest))), feature):
            return boolean(cdr(vm, car(vm, rest)) != FALSE)
        rest = cdr(vm, rest)
    ask_for_file(vm, names.look_and_retry, feature)
    return UNBOUND

cdef void ask_for_file(Machine* vm, Value procedure, Value question) noexcept nogil:
    """The expander cannot reach files. This expansion is dropped: the library's procedure answers, and starts another."""
    if vm.unread == FALSE:
        vm.unread = cons(vm, procedure, question)

cdef Value use_variable(Value variable) noexcept nogil:
    if not is_settled(variable):
        slots(variable)[VARIABLE_USES] += ONE
        mark_variable(variable, USED_EARLY if variable_is(variable, UNREADY) else 0)
    return variable

cdef Value expand_identifier(Machine* vm, Value identifier, Value scope) noexcept nogil:
    cdef Value meaning = meaning_of(vm, identifier, scope)
    if is_keyword(meaning):
        bad_syntax(vm, "a keyword is used as a variable:", identifier)
    if is_symbol(meaning):
        return meaning
    return out_of_reach(vm, meaning) if variable_is(meaning, IS_LABEL) else use_variable(meaning)

cdef Value expand_each(Machine* vm, Value forms, Value scope) noexcept nogil:
    cdef ListBuilder expanded = start_list()
    while forms != NIL:
        add_item(vm, &expanded, expand(vm, car(vm, forms), scope))
        forms = cdr(vm, forms)
    return expanded.head

cdef Value spread_call(Machine* vm, Value parts) noexcept nogil:
    """Returns the form of a call with more operands than a frame should hold: they are gathered in runs, and applied."""
    cdef ListBuilder run, runs = start_list()
    cdef Value rest = cdr(vm, parts)
    while rest != NIL:
        run = start_list()
        for _ in range(LONGEST_CALL):
            if rest != NIL:
                add_item(vm, &run, car(vm, rest))
                rest = cdr(vm, rest)
        add_item(vm, &run, NIL)
        add_item(vm, &runs, library_call(vm, names.cons_star, run.head))
    return call_form(vm, apply_primitive, list2(vm, car(vm, parts), library_call(vm, names.append, runs.head)))

cdef Value expand_call(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef int64_t index, count = list_length(vm, form)
    cdef Value call
    if count < 0:
        malformed(vm, form)
    if count > LONGEST_CALL:
        return spread_call(vm, expand_each(vm, form, scope))
    call = make_long(vm, CALL_FORM, OPERATOR + count)
    items(call)[CALL_POSITION] = fixnum(vm.form_position)
    for index in range(OPERATOR, OPERATOR + count):
        items(call)[index], form = expand(vm, car(vm, form), scope), cdr(vm, form)
    return call

cdef inline bint is_unbound(Machine* vm, Value meaning) noexcept nogil:
    return is_symbol(meaning) and global_value(vm, meaning) == UNBOUND

cdef bint looks_like_syntax(Machine* vm, Value form, int* budget) noexcept nogil:
    """Says whether a core form reads an unbound name or calls what a call returns, as bindings and clauses seem to."""
    cdef int64_t slot, first = ITEMS + OPERANDS if has_kind(form, CALL_FORM) else 1
    if not has_kind(form, CALL_FORM) and not has_kind(form, IF_FORM) and not has_kind(form, OR_FORM):
        return is_unbound(vm, form)
    for slot in range(first, size_of(slots(form))):
        budget[0] -= 1
        if budget[0] < 0:
            return False
        if looks_like_syntax(vm, slots(form)[slot], budget):
            return True
    return has_kind(form, CALL_FORM) and has_kind(items(form)[OPERATOR], CALL_FORM)

cdef Value expand_unbound_call(Machine* vm, Value form, Value name, Value scope) noexcept nogil:
    """Expands a call of an unbound global. If that may be a misspelt keyword, it must fail before its operands run."""
    cdef Value call, operand, irritants, rest = operands_of(vm, form, 0, UNLIMITED)
    cdef int budget = SYNTAX_SEARCH
    cdef bint is_doubtful = not has_kind(scope, SCOPE)
    while rest != NIL:
        operand, rest = car(vm, rest), cdr(vm, rest)
        is_doubtful |= operand == NIL
        if is_special(operator_meaning(vm, operand, scope), expand_define):
            irritants = list1(vm, written_name(vm, name))
            start_message(vm, FALSE, "unbound variable:")
            raise_value(vm, make_condition(vm, UNBOUND_ERROR, text_as_string(vm), irritants, form_place(vm)))
    call = expand_call(vm, form, scope)
    return bind_one(vm, FALSE, name, call) if is_doubtful or looks_like_syntax(vm, call, &budget) else call

cdef Value expand_resolved(Machine* vm, Value form, Value meaning, Value scope) noexcept nogil:
    """Expands a form that has been through `expand_head`, given what its operator means."""
    if has_kind(meaning, SPECIAL):
        return expander_of(meaning)(vm, form, scope)
    if is_pair(form):
        if unlikely(is_unbound(vm, meaning)) and not loading_library:
            return expand_unbound_call(vm, form, meaning, scope)
        return expand_reifier_call(vm, form, meaning, scope) if is_reifier(vm, meaning) else expand_call(vm, form, scope)
    if is_identifier(form):
        return expand_identifier(vm, form, scope)
    return constant_form(vm, strip_aliases(vm, form))

cdef Value expand(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef int64_t position = vm.form_position
    cdef Value meaning
    if is_handed_back(vm, form):
        return reflective_call(vm, vm.evaluator, form, scope)
    descend(vm)
    meaning = expand_head(vm, &form, scope)
    form = expand_resolved(vm, form, meaning, scope)
    vm.depth -= 1
    vm.form_position = position
    return form


cdef Value expand_quote(Machine* vm, Value form, Value _) noexcept nogil:
    return constant_form(vm, strip_aliases(vm, car(vm, operands_of(vm, form, 1, 1))))

cdef Value expand_if(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value parts = expand_each(vm, operands_of(vm, form, 2, 3), scope)
    cdef Value otherwise = UNSPECIFIED if cddr(vm, parts) == NIL else car(vm, cddr(vm, parts))
    return make3(vm, IF_FORM, car(vm, parts), cadr(vm, parts), otherwise)

cdef Value expand_set(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value operands = operands_of(vm, form, 2, 2), target
    if not is_identifier(car(vm, operands)):
        malformed(vm, form)
    target = expand_identifier(vm, car(vm, operands), scope)
    if target == names.evaluate:
        return library_call(vm, names.replace_evaluate, list1(vm, expand(vm, cadr(vm, operands), scope)))
    if is_symbol(target):
        if symbol_of(target).is_twin and not loading_library and symbol_of(target).name[0] != c'%':
            bad_syntax(vm, "an imported variable cannot be assigned:", car(vm, operands))
    elif not is_settled(target):
        mark_variable(target, ASSIGNED)
    elif not is_boxed(target):
        out_of_reach(vm, target)
    return make3(vm, ASSIGN_FORM, target, expand(vm, cadr(vm, operands), scope), fixnum(vm.form_position))

cdef Value expand_begin(Machine* vm, Value form, Value scope) noexcept nogil:
    return expand_sequence(vm, operands_of(vm, form, 0, UNLIMITED), scope)

cdef Value expand_sequence(Machine* vm, Value forms, Value scope) noexcept nogil:
    cdef ListBuilder steps = start_list()
    cdef Value rest = expand_each(vm, forms, scope)
    if rest == NIL:
        return UNSPECIFIED
    while cdr(vm, rest) != NIL:
        add_binding(vm, &steps, FALSE, car(vm, rest))
        rest = cdr(vm, rest)
    return bind_form(vm, &steps, car(vm, rest))

cdef Value included_forms(Machine* vm, Value form) noexcept nogil:
    """Returns the forms of the file in (%include-or name fold-case? otherwise), or asks for them and returns none."""
    cdef Value operands = operands_of(vm, form, 3, 3), file = find_pair(vm, car(vm, operands), vm.included)
    if file != FALSE:
        return expect_forms(vm, cdr(vm, file), 0, UNLIMITED, form)
    ask_for_file(vm, names.read_and_retry, cons(vm, strip_aliases(vm, car(vm, operands)), cadr(vm, operands)))
    return NIL

cdef Value expand_include(Machine* vm, Value form, Value scope) noexcept nogil:
    """At top level this is the form's `otherwise`, which evaluates the file as a text of its own."""
    if not has_kind(scope, SCOPE):
        return expand(vm, car(vm, cddr(vm, operands_of(vm, form, 3, 3))), scope)
    return expand_sequence(vm, included_forms(vm, form), scope)

cdef Value expand_lambda(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value source = operands_of(vm, form, 2, UNLIMITED)
    cdef Value formals = car(vm, source), inner = make_scope(vm, scope)
    cdef ListBuilder parameters = start_list()
    cdef int64_t arity = 0
    while is_pair(formals):
        charge(vm, 1)
        add_item(vm, &parameters, bind_variable(vm, inner, car(vm, formals), 0))
        formals, arity = cdr(vm, formals), arity + 1
    if formals != NIL:
        add_item(vm, &parameters, bind_variable(vm, inner, formals, 0))
        arity = ~arity
    return lambda_form(vm, parameters.head, arity, expand_body(vm, cdr(vm, source), inner), source, scope)

cdef Value expand_define(Machine* vm, Value form, Value _) noexcept nogil:
    return bad_syntax(vm, "a definition is out of place:", form)

cdef Value expand_define_syntax(Machine* vm, Value form, Value _) noexcept nogil:
    return bad_syntax(vm, "a macro's definition is out of place:", form)

cdef Value expand_syntax_error(Machine* vm, Value form, Value _) noexcept nogil:
    cdef Value parts = strip_list(vm, operands_of(vm, form, 1, UNLIMITED))
    return raise_value(vm, make_condition(vm, PLAIN_ERROR, car(vm, parts), cdr(vm, parts), form_place(vm)))


cdef inline Value copied_cons(Machine* vm, Value first, Value rest, Value original) noexcept nogil:
    return transcribed(cons(vm, first, rest)) if is_transcribed(original) else cons(vm, first, rest)

cdef Value parse_definition(Machine* vm, Value form) noexcept nogil:
    """Returns the (identifier . expression) of a `define`, with a lambda for a procedure's."""
    cdef Value operands = operands_of(vm, form, 1, UNLIMITED)
    cdef Value target = car(vm, operands), body = cdr(vm, operands)
    while is_pair(target):
        charge(vm, 1)
        if body == NIL:
            malformed(vm, form)
        body = list1(vm, cons(vm, lambda_keyword, copied_cons(vm, cdr(vm, target), body, form)))
        set_position(car(vm, body), position_of(form))
        target = car(vm, target)
    if not is_identifier(target) or body != NIL and cdr(vm, body) != NIL:
        malformed(vm, form)
    return cons(vm, target, UNSPECIFIED if body == NIL else car(vm, body))

cdef Value parse_macro_definition(Machine* vm, Value form, Value scope) noexcept nogil:
    """Returns the (identifier . macro) of a `define-syntax`."""
    cdef Value operands = operands_of(vm, form, 2, 2)
    if not is_identifier(car(vm, operands)):
        malformed(vm, form)
    return cons(vm, car(vm, operands), make_macro(vm, cadr(vm, operands), scope))

cdef inline bint defines_lambda(Machine* vm, Value entry, Value scope) noexcept nogil:
    return car(vm, entry) != FALSE and is_special(operator_meaning(vm, cdr(vm, entry), scope), expand_lambda)

cdef inline void make_ready(Value variable) noexcept nogil:
    slots(variable)[VARIABLE_FLAGS] &= ~fixnum(UNREADY)

cdef void expand_definitions(Machine* vm, Value entries, Value scope, ListBuilder* steps) noexcept nogil:
    """Adds a step for each (variable or FALSE . expression). Neighbouring lambdas may use each other unchecked."""
    cdef Value rest, variable, value
    while entries != NIL:
        rest, variable = entries, car(vm, car(vm, entries))
        while rest != NIL and defines_lambda(vm, car(vm, rest), scope) and variable_is(car(vm, car(vm, rest)), UNREADY):
            make_ready(car(vm, car(vm, rest)))
            rest = cdr(vm, rest)
        value = expand(vm, cdr(vm, car(vm, entries)), scope)
        if variable != FALSE:
            make_ready(variable)
            named(value, slots(variable)[VARIABLE_NAME])
        add_binding(vm, steps, variable, value)
        entries = cdr(vm, entries)

cdef Value expand_body(Machine* vm, Value forms, Value outer) noexcept nogil:
    """Expands a proper list of definitions and expressions, which may come in any order."""
    cdef ListBuilder entries = start_list(), steps = start_list()
    cdef Value written, form, meaning, scope = outer, later = NIL, last = UNBOUND
    cdef int64_t position = vm.form_position
    while (forms != NIL or later != NIL) and vm.unread == FALSE:
        if forms == NIL:
            forms, later = car(vm, later), cdr(vm, later)
            continue
        written = form = car(vm, forms)
        forms = cdr(vm, forms)
        charge(vm, 2)
        meaning = expand_head(vm, &form, scope)
        if is_special(meaning, expand_begin):
            forms, later = operands_of(vm, form, 0, UNLIMITED), cons(vm, forms, later)
            continue
        if is_special(meaning, expand_include):
            forms, later = included_forms(vm, form), cons(vm, forms, later)
            continue
        if last != UNBOUND:
            add_item(vm, &entries, cons(vm, FALSE, last))
        last = UNBOUND
        if scope == outer and (is_special(meaning, expand_define) or is_special(meaning, expand_define_syntax)):
            scope = make_scope(vm, outer)
        if is_special(meaning, expand_define):
            form = parse_definition(vm, form)
            add_item(vm, &entries, cons(vm, bind_variable(vm, scope, car(vm, form), RECURSIVE | UNREADY), cdr(vm, form)))
        elif is_special(meaning, expand_define_syntax):
            form = parse_macro_definition(vm, form, scope)
            bind(vm, scope, car(vm, form), cdr(vm, form))
        else:
            last = written if is_handed_back(vm, written) else form
    if unlikely(vm.unread != FALSE):
        return UNSPECIFIED              # since the definitions may need macros that depend on the file
    vm.form_position = position
    expand_definitions(vm, entries.head, scope, &steps)
    return bind_form(vm, &steps, UNSPECIFIED if last == UNBOUND else expand(vm, last, scope))


cdef Value global_to_define(Machine* vm, Value identifier, Value scope) noexcept nogil:
    scope = top_level_of(scope)
    if has_kind(identifier, ALIAS) and not loading_library:
        return hidden_global(vm, identifier)
    if is_pair(scope):
        assign_entry(vm, imports_of(vm, scope), bare_name(identifier), UNBOUND)
    return resolve(vm, bare_name(identifier), scope)

cdef Value hidden_global(Machine* vm, Value alias) noexcept nogil:
    """Returns the global for a name that a macro introduces and defines, which belongs to that one expansion."""
    cdef Value number = library_value(vm, names.hidden_count)
    if load(vm, slots(alias), ALIAS_GLOBAL) == FALSE:
        set_global(vm, twin_of(vm, names.hidden_count), arithmetic(vm, ADD, number, ONE))
        start_message(vm, FALSE, "(macro ")
        put_value(vm, number, DISPLAY)
        put_ascii(vm, ") ")
        put_value(vm, bare_name(alias), DISPLAY)
        store(vm, slots(alias), ALIAS_GLOBAL, intern(vm, vm.text.data, vm.text.count))
    return load(vm, slots(alias), ALIAS_GLOBAL)

cdef inline bint is_standard_definer(Machine* vm, Value macro) noexcept nogil:
    return (macro == library_value(vm, intern_ascii(vm, "define-record-type"))
            or macro == library_value(vm, intern_ascii(vm, "define-values")))

cdef void foresee_definitions(Machine* vm, Value form, Value scope, bint in_definer) noexcept nogil:
    """
    Makes the hidden globals that a form will define, so that the forms before it in a `begin` can use them. It expands
    only the standard definers, since those forms may yet change a program's macros.
    """
    cdef Value meaning = operator_meaning(vm, form, scope) if is_transcribed(form) else FALSE
    cdef int64_t position = vm.form_position
    descend(vm)
    charge(vm, 1)
    if has_kind(meaning, MACRO) and (in_definer or is_standard_definer(vm, meaning)):
        meaning, in_definer = expand_head(vm, &form, scope), True
    if is_special(meaning, expand_begin):
        form = operands_of(vm, form, 0, UNLIMITED)
        while form != NIL:
            foresee_definitions(vm, car(vm, form), scope, in_definer)
            form = cdr(vm, form)
    elif is_special(meaning, expand_define):
        form = car(vm, parse_definition(vm, form))
        if has_kind(form, ALIAS):
            global_to_define(vm, form, scope)
    vm.depth -= 1
    vm.form_position = position

cdef Value expand_global_definition(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value parts = parse_definition(vm, form)
    cdef Value name = global_to_define(vm, car(vm, parts), scope)
    note_rebinding(vm, name)
    if is_keyword(global_value(vm, name)):
        set_global(vm, name, UNBOUND)       # so that the new value can mention itself
    return make2(vm, DEFINE_FORM, name, named(expand(vm, cdr(vm, parts), scope), bare_name(car(vm, parts))))

cdef Value expand_top_level(Machine* vm, Value form, Value scope, Value* later) noexcept nogil:
    """
    Expands a top-level form. Of a `begin` it expands only the first, which may define a macro, and puts the rest before
    `later`.
    """
    cdef Value meaning = expand_head(vm, &form, scope), rest
    cdef ListBuilder spliced
    while is_special(meaning, expand_begin) and operands_of(vm, form, 0, UNLIMITED) != NIL:
        form, rest, spliced = cadr(vm, form), cddr(vm, form), start_list()
        while rest != NIL:
            foresee_definitions(vm, car(vm, rest), scope, False)
            add_item(vm, &spliced, car(vm, rest))
            rest = cdr(vm, rest)
        later[0] = end_list(&spliced, later[0])
        charge(vm, 4)
        if is_handed_back(vm, form):
            return expand(vm, form, scope)
        meaning = expand_head(vm, &form, scope)
    if is_special(meaning, expand_define):
        return expand_global_definition(vm, form, scope)
    if is_special(meaning, expand_define_syntax):
        form = parse_macro_definition(vm, form, scope)
        return make2(vm, DEFINE_FORM, global_to_define(vm, car(vm, form), scope), cdr(vm, form))
    return expand_resolved(vm, form, meaning, scope)
