# The derived forms that nearly every program uses. As macros they would be slower to expand, and long
# chains of clauses would nest; here each goes straight to core forms. The rest are in the library.

# A chain of conditionals, built from its front. `hole` is where the next link goes.
cdef struct Chain:
    Value head
    Value* hole

cdef inline void start_chain(Chain* chain) noexcept nogil:
    chain.head, chain.hole = UNSPECIFIED, &chain.head

cdef inline void add_link(Chain* chain, Value form, int slot) noexcept nogil:
    chain.hole[0] = form
    chain.hole = slots(form) + slot


cdef Value bindings_of(Machine* vm, Value bindings, int64_t longest, Value form) noexcept nogil:
    cdef Value rest = expect_forms(vm, bindings, 0, UNLIMITED, form)
    while rest != NIL:
        expect_forms(vm, car(vm, rest), 2, longest, form)
        rest = cdr(vm, rest)
    return bindings

cdef Value expand_lets(Machine* vm, Value form, Value scope, bint in_turn) noexcept nogil:
    cdef Value operands = operands_of(vm, form, 2, UNLIMITED)
    cdef Value name, value, rest = bindings_of(vm, car(vm, operands), 2, form), inner = make_scope(vm, scope)
    cdef ListBuilder steps = start_list()
    while rest != NIL:
        name, value = car(vm, car(vm, rest)), expand(vm, cadr(vm, car(vm, rest)), scope)
        if in_turn:
            scope = inner = make_scope(vm, scope)
        add_binding(vm, &steps, bind_variable(vm, inner, name, 0), named(value, bare_name(name)))
        rest = cdr(vm, rest)
    return bind_form(vm, &steps, expand_body(vm, cdr(vm, operands), inner))

cdef Value expand_named_let(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value operands = operands_of(vm, form, 3, UNLIMITED)
    cdef Value rest = bindings_of(vm, cadr(vm, operands), 2, form), inner = make_scope(vm, scope)
    cdef Value label = bind_variable(vm, inner, car(vm, operands), RECURSIVE)
    cdef ListBuilder formals = start_list(), first_values = start_list()
    while rest != NIL:
        add_item(vm, &formals, car(vm, car(vm, rest)))
        transcribed(formals.last)
        add_item(vm, &first_values, expand(vm, cadr(vm, car(vm, rest)), scope))
        rest = cdr(vm, rest)
    form = cons(vm, lambda_keyword, transcribed(cons(vm, formals.head, cddr(vm, operands))))
    return loop_form(vm, label, expand_lambda(vm, form, inner), first_values.head)

cdef Value expand_let(Machine* vm, Value form, Value scope) noexcept nogil:
    if is_pair(cdr(vm, form)) and is_identifier(cadr(vm, form)):
        return expand_named_let(vm, form, scope)
    return expand_lets(vm, form, scope, False)

cdef Value expand_let_star(Machine* vm, Value form, Value scope) noexcept nogil:
    return expand_lets(vm, form, scope, True)

cdef Value expand_letrec(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value operands = operands_of(vm, form, 2, UNLIMITED)
    cdef Value variable, rest = bindings_of(vm, car(vm, operands), 2, form), inner = make_scope(vm, scope)
    cdef ListBuilder entries = start_list(), steps = start_list()
    while rest != NIL:
        variable = bind_variable(vm, inner, car(vm, car(vm, rest)), RECURSIVE | UNREADY)
        add_item(vm, &entries, cons(vm, variable, cadr(vm, car(vm, rest))))
        rest = cdr(vm, rest)
    expand_definitions(vm, entries.head, inner, &steps)
    return bind_form(vm, &steps, expand_body(vm, cdr(vm, operands), inner))

cdef Value expand_local_macros(Machine* vm, Value form, Value scope, bint recursive) noexcept nogil:
    cdef Value operands = operands_of(vm, form, 2, UNLIMITED)
    cdef Value rest = bindings_of(vm, car(vm, operands), 2, form), inner = make_scope(vm, scope)
    while rest != NIL:
        bind(vm, inner, car(vm, car(vm, rest)), make_macro(vm, cadr(vm, car(vm, rest)), inner if recursive else scope))
        rest = cdr(vm, rest)
    return expand_body(vm, cdr(vm, operands), inner)

cdef Value expand_let_syntax(Machine* vm, Value form, Value scope) noexcept nogil:
    return expand_local_macros(vm, form, scope, False)

cdef Value expand_letrec_syntax(Machine* vm, Value form, Value scope) noexcept nogil:
    return expand_local_macros(vm, form, scope, True)

cdef Value expand_do(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value operands = operands_of(vm, form, 2, UNLIMITED)
    cdef Value bindings = bindings_of(vm, car(vm, operands), 3, form), inner = make_scope(vm, scope)
    cdef Value ending = expect_forms(vm, cadr(vm, operands), 1, UNLIMITED, form)
    cdef Value step, body, rest = bindings, label = make_variable(vm, FALSE, RECURSIVE)
    cdef ListBuilder variables = start_list(), first_values = start_list(), steps = start_list()
    while rest != NIL:
        add_item(vm, &first_values, expand(vm, cadr(vm, car(vm, rest)), scope))
        add_item(vm, &variables, bind_variable(vm, inner, car(vm, car(vm, rest)), 0))
        rest = cdr(vm, rest)
    while bindings != NIL:
        step = car(vm, bindings) if cddr(vm, car(vm, bindings)) == NIL else cddr(vm, car(vm, bindings))
        add_item(vm, &steps, expand(vm, car(vm, step), inner))
        bindings = cdr(vm, bindings)
    body = bind_one(vm, FALSE, expand_body(vm, cddr(vm, operands), inner), call_form(vm, use_variable(label), steps.head))
    body = make3(vm, IF_FORM, expand(vm, car(vm, ending), inner), expand_body(vm, cdr(vm, ending), inner), body)
    body = lambda_form(vm, variables.head, list_length(vm, steps.head), body, FALSE, scope)
    return loop_form(vm, label, body, first_values.head)


cdef Value expand_connective(Machine* vm, Value form, Value scope, Value if_empty) noexcept nogil:
    cdef Value rest = expand_each(vm, operands_of(vm, form, 0, UNLIMITED), scope)
    cdef Chain chain
    if rest == NIL:
        return if_empty
    start_chain(&chain)
    while cdr(vm, rest) != NIL:
        if if_empty == TRUE:
            add_link(&chain, make3(vm, IF_FORM, car(vm, rest), FALSE, FALSE), THEN)
        else:
            add_link(&chain, make2(vm, OR_FORM, car(vm, rest), FALSE), OR_OTHERWISE)
        rest = cdr(vm, rest)
    chain.hole[0] = car(vm, rest)
    return chain.head

cdef Value expand_and(Machine* vm, Value form, Value scope) noexcept nogil:
    return expand_connective(vm, form, scope, TRUE)

cdef Value expand_or(Machine* vm, Value form, Value scope) noexcept nogil:
    return expand_connective(vm, form, scope, FALSE)

cdef Value expand_when(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value test = expand(vm, car(vm, operands_of(vm, form, 2, UNLIMITED)), scope)
    return make3(vm, IF_FORM, test, expand_body(vm, cddr(vm, form), scope), UNSPECIFIED)

cdef Value expand_unless(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value* when = slots(expand_when(vm, form, scope))
    return make3(vm, IF_FORM, when[TEST], when[OTHERWISE], when[THEN])

cdef inline bint has_arrow(Machine* vm, Value clause, Value scope) noexcept nogil:
    return cdr(vm, clause) != NIL and means(vm, cadr(vm, clause), scope, names.arrow)

cdef Value expand_consequent(Machine* vm, Value clause, Value scope, Value subject) noexcept nogil:
    if has_arrow(vm, clause, scope):
        return call_form(vm, expand(vm, cadr(vm, operands_of(vm, clause, 2, 2)), scope), list1(vm, subject))
    return expand_body(vm, cdr(vm, clause), scope)

cdef bint is_else_clause(Machine* vm, Value clauses, Value scope) noexcept nogil:
    if not means(vm, car(vm, car(vm, clauses)), scope, names.otherwise):
        return False
    if cdr(vm, clauses) != NIL:
        bad_syntax(vm, "a clause follows else:", cadr(vm, clauses))
    return True

cdef Value expand_cond(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value clause, test, variable, clauses = operands_of(vm, form, 0, UNLIMITED)
    cdef Chain chain
    start_chain(&chain)
    while clauses != NIL:
        clause = expect_forms(vm, car(vm, clauses), 1, UNLIMITED, form)
        if is_else_clause(vm, clauses, scope):
            chain.hole[0] = expand_body(vm, operands_of(vm, clause, 1, UNLIMITED), scope)
            break
        test, clauses = expand(vm, car(vm, clause), scope), cdr(vm, clauses)
        if has_arrow(vm, clause, scope):
            variable = make_variable(vm, FALSE, 0)
            add_link(&chain, bind_one(vm, variable, test, UNSPECIFIED), ITEMS + 2)
            test = variable
        if cdr(vm, clause) == NIL:
            add_link(&chain, make2(vm, OR_FORM, test, UNSPECIFIED), OR_OTHERWISE)
        else:
            add_link(&chain, make3(vm, IF_FORM, test, expand_consequent(vm, clause, scope, test), UNSPECIFIED), OTHERWISE)
    return chain.head

cdef Value membership_test(Machine* vm, Value key, Value data) noexcept nogil:
    cdef Value datum, test
    cdef Chain chain
    start_chain(&chain)
    chain.head = FALSE
    while data != NIL:
        datum, data = car(vm, data), cdr(vm, data)
        test = library_call(vm, names.eqv if is_pointer(datum) else names.eq, list2(vm, key, constant_form(vm, datum)))
        add_link(&chain, make2(vm, OR_FORM, test, FALSE), OR_OTHERWISE)
    return chain.head

cdef Value expand_case(Machine* vm, Value form, Value scope) noexcept nogil:
    cdef Value clause, test, key = make_variable(vm, FALSE, 0), clauses = cdr(vm, operands_of(vm, form, 1, UNLIMITED))
    cdef Chain chain
    start_chain(&chain)
    add_link(&chain, bind_one(vm, key, expand(vm, cadr(vm, form), scope), UNSPECIFIED), ITEMS + 2)
    while clauses != NIL:
        clause = expect_forms(vm, car(vm, clauses), 2, UNLIMITED, form)
        if is_else_clause(vm, clauses, scope):
            chain.hole[0] = expand_consequent(vm, clause, scope, key)
            break
        test = membership_test(vm, key, strip_list(vm, expect_forms(vm, car(vm, clause), 0, UNLIMITED, form)))
        add_link(&chain, make3(vm, IF_FORM, test, expand_consequent(vm, clause, scope, key), UNSPECIFIED), OTHERWISE)
        clauses = cdr(vm, clauses)
    return chain.head


cdef void install_special_forms(Machine* vm) noexcept nogil:
    global lambda_keyword
    lambda_keyword = define_special(vm, "lambda", expand_lambda)
    define_special(vm, "quote", expand_quote)
    define_special(vm, "quasiquote", expand_quasiquote)
    define_special(vm, "if", expand_if)
    define_special(vm, "set!", expand_set)
    define_special(vm, "begin", expand_begin)
    define_special(vm, "define", expand_define)
    define_special(vm, "define-syntax", expand_define_syntax)
    define_special(vm, "let-syntax", expand_let_syntax)
    define_special(vm, "letrec-syntax", expand_letrec_syntax)
    define_special(vm, "syntax-rules", expand_syntax_rules)
    define_special(vm, "syntax-error", expand_syntax_error)
    define_special(vm, "%if-feature", choose_by_feature)
    define_special(vm, "%include-or", expand_include)
    define_special(vm, "let", expand_let)
    define_special(vm, "let*", expand_let_star)
    define_special(vm, "letrec", expand_letrec)
    define_special(vm, "letrec*", expand_letrec)
    define_special(vm, "do", expand_do)
    define_special(vm, "and", expand_and)
    define_special(vm, "or", expand_or)
    define_special(vm, "when", expand_when)
    define_special(vm, "unless", expand_unless)
    define_special(vm, "cond", expand_cond)
    define_special(vm, "case", expand_case)
