# Prolog's library: the built-in predicates and the clauses of strobe/library/logic. It is made when a query or a
# snapshot first needs it, in an environment of its own that lasts as long as the process, and never changes.

cdef Primitive library_file_info = Primitive(read_library_file, 1, 1, 0)


cdef Value library_relation(Machine* vm, Value table, Value name, int64_t arity) noexcept nogil:
    cdef Value found = relation_in(vm, table, name, arity)
    if found == FALSE:
        return add_relation(vm, table, name, arity, IN_LIBRARY | HIDDEN * (symbol_of(name).name[0] == c'$'))
    if is_fixnum(slots(found)[RELATION_SPECIAL]):
        permission_error(vm, "modify", "static_procedure", indicator(vm, name, arity))
    return found

cdef void seal_relations(Machine* vm, Value table, Value rest) noexcept nogil:
    cdef Value* named
    cdef Value relation
    while is_pair(rest):
        named, rest = arguments_of(argument(vm, rest, 0)), argument(vm, rest, 1)
        relation = library_relation(vm, table, symbol_of_term(named[0]), integer_of(named[1]))
        store(vm, slots(relation), RELATION_FLAGS, slots(relation)[RELATION_FLAGS] | fixnum(SEALED))

cdef Value read_library_file(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value head, table = global_value(vm, names.relations)
    cdef int64_t at = 0
    vm.prover.clock, vm.prover.threshold, vm.prover.builtin = FIRST_STAMP, FIRST_STAMP, NULL
    cdef Value term = read_clause(vm, args[0], &at)
    while term != UNBOUND:
        if is_term(term, atoms.neck, 1):
            seal_relations(vm, table, argument(vm, argument(vm, term, 0), 0))
        else:
            term = make_clause(vm, term, IN_LIBRARY)
            head = head_of(term)
            insert_clause(vm, library_relation(vm, table, symbol_of_term(head), arity_of(head)), term, LAST_PLACE)
        term = read_clause(vm, args[0], &at)
    return UNSPECIFIED

cdef void install_logic(Machine* vm) noexcept:
    cdef Value relation, table = make_table(vm, False)
    cdef int number
    if builtin_count == 0:
        intern_atoms(vm)
        install_engine(vm)
        install_choices(vm)
        install_database(vm)
        install_functions(vm)
        install_builtins(vm)
        install_attributed_variables(vm)
        install_assignment(vm)
        install_problems(vm)
        install_determinism(vm)
        install_constraints(vm)
        install_syntax(vm)
        install_nearest(vm)
        install_regular_expressions(vm)
    for number in range(builtin_count):
        relation = add_relation(vm, table, builtins[number].name, builtins[number].arity,
                                IN_LIBRARY | builtins[number].flags & (SEALED | HIDDEN))
        slots(relation)[RELATION_SPECIAL] = fixnum(number)
    set_global(vm, names.relations, table)


def _logic_host(*arguments):
    __import__("strobe.logic.host")
    return modules["strobe.logic.host"].prepare(*arguments)


cdef Value load_clauses(list files, bint is_autoloaded) except -1:
    """Returns the table of the files' relations. Each file is a (name, text)."""
    cdef Environment environment = Environment(no_limits)
    cdef Turn turn = new_turn(environment, None)
    environment.roots.serial = PROLOG_LIBRARY_SERIALS + (is_autoloaded << 23)
    try:
        wait_for_admission(turn)
        turn.start(environment, None, None)
        if is_autoloaded:
            set_global(turn.vm, names.relations, make_table(turn.vm, False))
        else:
            install_logic(turn.vm)
        for name, text in files:
            call_with_one(turn.vm, make_primitive(turn.vm, &library_file_info, FALSE, 0), string_from_python(turn.vm, text))
            try:
                turn.advance()
            except face.StrobeError as error:
                raise ImportError(f"Strobe's library is damaged: {name}: {error}") from None
        turn.commit()
        Py_INCREF(environment)
        return global_value(turn.vm, names.relations)
    finally:
        turn.close()


def load_logic_library(list files):
    global library_relations
    if library_relations == FALSE:
        library_relations = load_clauses(files, False)


def autoload_logic_library(list files):
    """It takes no lock, which `os.fork` could leave held. Of threads that load at once, the first to finish counts."""
    global autoloaded_relations
    cdef Value loaded = load_clauses(files, True)
    if autoloaded_relations == FALSE:
        autoloaded_relations = loaded
