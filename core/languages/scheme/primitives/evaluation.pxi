# Primitives that evaluate: each compiles one top-level form to a procedure and calls that instead. If more
# forms follow, the procedure ends by calling the primitive again, so a form sees the macros before it.

cdef Value evaluate_text_primitive, evaluate_forms_primitive, continue_text_primitive, global_primitive


cdef Value run_form(Machine* vm, Value form, Value scope, Value boxes, Value afterwards) noexcept nogil:
    vm.evaluator = library_value(vm, names.evaluator) if top_level_of(expect_scope(vm, scope)) == FALSE else FALSE
    return compile_and_run(vm, form, scope, boxes, afterwards, is_handed_back(vm, form), NIL)

cdef Value evaluate_outermost(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """(%evaluate-outermost form scope boxes evaluator [included]) hands the subforms, but not the form, to the evaluator."""
    vm.evaluator = args[3]
    return compile_and_run(vm, args[0], expect_scope(vm, args[1]), args[2], FALSE, False, args[4] if count > 4 else NIL)

cdef Value compile_and_run(Machine* vm, Value form, Value scope, Value boxes, Value afterwards,
                           bint hand_back, Value included) noexcept nogil:
    """Compiles a top-level form and calls it. `afterwards` is a core form that then gives the result, or FALSE."""
    cdef Value later = NIL, written = form, closure
    cdef int64_t position
    note_position(vm, form)
    position = vm.form_position
    vm.included, vm.unread = included, FALSE
    form = expand(vm, form, scope) if hand_back else expand_top_level(vm, form, scope, &later)
    if unlikely(vm.unread != FALSE):
        vm.form_position = position
        form = cons(vm, written, cons(vm, scope, list2(vm, boxes, vm.evaluator)))
        form = cons(vm, cdr(vm, vm.unread), list2(vm, constant_form(vm, included), constant_form(vm, form)))
        form = library_call(vm, car(vm, vm.unread), form)
    elif later != NIL:
        later = cons(vm, later, cons(vm, scope, list2(vm, constant_form(vm, boxes), positions_of(vm, later))))
        form = bind_one(vm, FALSE, form, call_form(vm, evaluate_forms_primitive, later))
    if afterwards != FALSE:
        form = bind_one(vm, FALSE, form, afterwards)
    closure = compile_procedure(vm, lambda_form(vm, NIL, 0, form, FALSE, scope), FALSE)
    vm.form_position = position
    return call_instead(vm, close_over(vm, closure, boxes), 0)

cdef Value positions_of(Machine* vm, Value forms) noexcept nogil:
    """Returns a list of the forms' positions, which they themselves lose if a pause commits them."""
    cdef ListBuilder positions = start_list()
    while forms != NIL:
        add_item(vm, &positions, fixnum(position_of(car(vm, forms)) if is_pair(car(vm, forms)) else 0))
        forms = cdr(vm, forms)
    return end_list(&positions, NIL)

cdef Value evaluate_forms(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """(%evaluate-forms forms scope boxes [positions]) evaluates each form in turn, and gives the last value."""
    cdef Value afterwards = FALSE, positions = NIL
    if count > 3 and is_pair(args[3]):
        vm.form_position = expect_between(vm, car(vm, args[3]), 0, (1LL << POSITION_BITS) - 1) or vm.form_position
        positions = cdr(vm, args[3])
    if is_pair(cdr(vm, expect_pair(vm, args[0]))):
        afterwards = cons(vm, args[1], list2(vm, constant_form(vm, args[2]), constant_form(vm, positions)))
        afterwards = call_form(vm, vm.callee, cons(vm, cdr(vm, args[0]), afterwards))
    return run_form(vm, car(vm, args[0]), args[1], args[2], afterwards)

cdef Value run_next_form(Reader* reader, bint check_the_rest) noexcept nogil:
    cdef Machine* vm = reader.vm
    cdef Value form, afterwards = FALSE
    cdef Reader ahead
    skip_blanks(reader)
    vm.registers.origin, vm.form_position = TRUE if loading_library else reader.origin, reader.at + 1
    form = read_datum(reader)
    if form == UNBOUND:
        return UNSPECIFIED
    ahead = reader[0]
    if skip_blanks(&ahead) and (ahead.text[ahead.at] != c'#' and not check_the_rest or read_and_drop(&ahead)):
        while check_the_rest and read_and_drop(&ahead):
            pass
        afterwards = cons(vm, reader.origin, list2(vm, fixnum(reader.at), boolean(reader.folds_case)))
        afterwards = call_form(vm, continue_text_primitive, afterwards)
    return run_form(vm, form, boolean(loading_library), NIL, afterwards)

cdef bint read_and_drop(Reader* reader) noexcept nogil:
    """Reads a datum and says whether there was one. Its memory is taken back, so checking a long text takes little."""
    cdef Machine* vm = reader.vm
    cdef Chunk* chunk = vm.young
    cdef Value* mark = vm.free
    cdef Value* limit = vm.limit
    cdef Value form = read_datum(reader), name = name_defined_by(vm, form)
    if vm.young == chunk:
        vm.free, vm.limit = mark, limit
    if is_symbol(name):
        note_rebinding(vm, name)
        if is_extension(vm, name):
            set_global(vm, name, UNBOUND)
    return form != UNBOUND

cdef Value name_defined_by(Machine* vm, Value form) noexcept nogil:
    if not is_pair(form) or car(vm, form) != names.define or not is_pair(cdr(vm, form)):
        return FALSE
    return car(vm, cadr(vm, form)) if is_pair(cadr(vm, form)) else cadr(vm, form)

cdef bint is_extension(Machine* vm, Value name) noexcept nogil:
    """Says whether the name is a keyword beyond R7RS, such as `assert`, which a program may define below its first use."""
    return (symbol_of(name).twin != NULL and is_keyword(global_value(vm, name))
            and global_value(vm, name) == library_value(vm, name)
            and is_among(vm, name, library_value(vm, names.extensions)))

cdef Value evaluate_text(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%evaluate-text file text) runs nothing unless the whole text can be read."""
    cdef Reader reader = start_reading(vm, cons(vm, args[0], expect(vm, args[1], STRING)), 0, True)
    return run_next_form(&reader, not loading_library)

cdef Value continue_text(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef int64_t length = length_of(expect(vm, cdr(vm, expect_pair(vm, args[0])), STRING))
    cdef Reader reader = start_reading(vm, args[0], expect_between(vm, args[1], 0, length), True)
    reader.folds_case = args[2] != FALSE
    return run_next_form(&reader, False)

cdef Value exchange_place(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """(%source-place [place]) gives the (origin . position) of what is being evaluated, and may set another."""
    cdef Value old = cons(vm, vm.registers.origin, fixnum(vm.form_position))
    if count:
        vm.form_position = expect_between(vm, cdr(vm, expect_pair(vm, args[0])), 0, (1LL << POSITION_BITS) - 1)
        vm.registers.origin = car(vm, args[0])
    return old


cdef void install_evaluation(Machine* vm) noexcept nogil:
    global evaluate_text_primitive, evaluate_forms_primitive, continue_text_primitive
    evaluate_text_primitive = define(vm, "%evaluate-text", evaluate_text, 2, 2)
    evaluate_forms_primitive = define(vm, "%evaluate-forms", evaluate_forms, 3, 4)
    continue_text_primitive = define(vm, "%continue-text", continue_text, 3, 3)
    define(vm, "%source-place", exchange_place, 0, 1)
    define(vm, "%evaluate-outermost", evaluate_outermost, 4, 5)
