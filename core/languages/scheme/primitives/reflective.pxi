# Primitives behind reflection, libraries, choice and `suspend`. The library gives each its public form.

cdef Value read_global(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return bound_value(vm, expect_symbol(vm, args[0]))

cdef Value test_global(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(global_value(vm, expect_symbol(vm, args[0])) != UNBOUND)

cdef Value define_global(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%define-global! name value) binds a global. Backtracking undoes it, even for one of the library's."""
    cdef Value name = expect_symbol(vm, args[0])
    if is_trailing(vm):
        remember(vm, name, FALSE, global_value(vm, name))
    set_global(vm, name, args[1])
    return UNSPECIFIED

cdef Value import_global(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """
    (%import-global! name original [assigned?]) links the name to a library's global. For speed it copies a keyword
    instead, or a procedure that the library never assigns.
    """
    cdef Value value = global_value(vm, expect_symbol(vm, args[1]))
    if public_name(args[1]) != expect_symbol(vm, args[0]) or value != global_value(vm, args[0]):
        if not is_procedure(value) and not is_keyword(value) or count > 2 and args[2] != FALSE:
            value = make3(vm, ALIAS, args[1], FALSE, FALSE)
        assign_global(vm, args[0], value)
    return UNSPECIFIED

cdef Value resolve_name(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return resolve(vm, expect_symbol(vm, args[0]), expect_scope(vm, args[1]))

cdef Value global_history(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return history_of(vm, expect_symbol(vm, args[0]))

cdef Value inherit_global(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%inherit-global! name) gives the name the value that it has in the environment that this one was forked from."""
    cdef Value binding = NIL
    cdef int layer
    for layer in range(vm.layer - 1, -1, -1):
        if binding == NIL:
            binding = trie_find(vm.roots.layers[layer], global_id(vm, expect_symbol(vm, args[0])))
    if binding != NIL:
        assign_global(vm, args[0], slots(binding)[BINDING_VALUE])
    return UNSPECIFIED

cdef Value turn_number(Machine* vm, Value* _, int64_t __) noexcept nogil:
    return fixnum(vm.roots.turn)


cdef Value procedure_source(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if not is_closure(args[0]):
        wrong_type(vm, "a procedure that has source", args[0])
    return source_of(vm, args[0])

cdef Value test_own_procedure(Machine* _, Value* args, int64_t __) noexcept nogil:
    """(%own-procedure? x) says whether it is a closure of the program's, not of the library's."""
    return boolean(is_closure(args[0]) and top_level_of(lambda_of(args[0])[LAMBDA_SCOPE]) != TRUE)

cdef Value amend_procedure(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value table = expect(vm, library_value(vm, names.amendments), TABLE)
    if not is_closure(args[0]):
        wrong_type(vm, "a closure", args[0])
    assign_entry(vm, table, args[0], amend(vm, current_version(vm, args[0]), args[1]))
    note_amendments(vm)
    return UNSPECIFIED

cdef Value make_reifier(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value made = make_primitive(vm, &reifier_info, FALSE, 1)
    data_of(made)[0] = args[0]
    return made


cdef Value mark_trail(Machine* vm, Value* _, int64_t __) noexcept nogil:
    """Starts the trail if it is off, and returns its depth."""
    if not is_trailing(vm):
        vm.registers.trail = NIL
    note_choice(vm)
    return fixnum(trail_depth(vm))

cdef Value unwind_trail(Machine* vm, Value* args, int64_t _) noexcept nogil:
    undo_to(vm, integer_of(args[0]))
    return UNSPECIFIED

cdef Value drop_trail(Machine* vm, Value* _, int64_t __) noexcept nogil:
    vm.registers.trail = FALSE
    return UNSPECIFIED

cdef Value push_for_good(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%push-for-good! pair value depth) adds to the list in the car, where backtracking to that depth leaves it."""
    cdef Value kept = preserve(vm, args[1], max(integer_of(args[2]), 0))
    store(vm, pair_cells(args[0]), CAR, cons(vm, kept, car(vm, expect_pair(vm, args[0]))))
    return UNSPECIFIED

cdef Value end_suspended(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """(%end-suspended value) ends the turn as suspended. With no argument, it only checks that it could."""
    if vm.registers.barrier != 0:
        start_message(vm, FALSE, "suspend: a call from a host function cannot be suspended")
        raise_message(vm, PLAIN_ERROR, NIL)
    if count == 0:
        return UNSPECIFIED
    vm.registers.below, vm.registers.answer, vm.suspended = NIL, FALSE, True
    vm.frame, vm.argc = vm.stack, 0
    return args[0]


cdef void install_reflective(Machine* vm) noexcept nogil:
    global global_primitive
    global_primitive = define(vm, "%global", read_global, 1, 1)
    define_special(vm, "the-environment", expand_the_environment)
    define_special(vm, "%top-level", expand_current_top_level)
    define(vm, "%bound?", test_global, 1, 1)
    define(vm, "%define-global!", define_global, 2, 2)
    define(vm, "%import-global!", import_global, 2, 3)
    define(vm, "%resolve", resolve_name, 2, 2)
    define(vm, "%history", global_history, 1, 1)
    define(vm, "%inherit-global!", inherit_global, 1, 1)
    define(vm, "%turn", turn_number, 0, 0)
    define(vm, "procedure-source", procedure_source, 1, 1)
    define(vm, "%own-procedure?", test_own_procedure, 1, 1)
    define(vm, "%amend!", amend_procedure, 2, 2)
    define(vm, "%make-reifier", make_reifier, 1, 1)
    define(vm, "%mark-trail!", mark_trail, 0, 0)
    define(vm, "%undo-to!", unwind_trail, 1, 1)
    define(vm, "%drop-trail!", drop_trail, 0, 0)
    define(vm, "%push-for-good!", push_for_good, 3, 3)
    define(vm, "%end-suspended", end_suspended, 0, 1)
