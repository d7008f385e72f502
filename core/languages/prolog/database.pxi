# Finding a predicate by its name, and changing a program.
#
# A program's relations are in a hash table of the environment, so they fork, roll back and are saved with it. The
# library's are in one table that the process shares. A program sees its own first; the library sees only the library.
#
# The rarer part of the library is *autoloaded*, into a third table, by the first call that finds nothing else. Whatever
# reads that table loads it first, so nothing can tell whether it was loaded before.

cdef enum:
    # Flags of a relation and of a built-in predicate.
    DYNAMIC = 1
    SEALED = 2                  # no program may define it, so the compiler may rely on it
    HIDDEN = 4                  # its name starts with $
    PURE_TEST = 8               # it binds nothing, so a condition that is made of such needs no choice point
    SEES_CHOICES = 16
    SHARES_GROUND = 32          # the copy that it makes has the ground parts of the original
    # Added to an arity.
    IN_LIBRARY = 1 << 12
    MAX_BUILTINS = 256

cdef Value library_relations = FALSE, autoloaded_relations = FALSE
cdef Builtin builtins[MAX_BUILTINS]
cdef int builtin_count = 0
cdef WordMap builtin_numbers    # from `signature` to 1 + the number


cdef inline Value signature(Value symbol, int64_t arity) noexcept nogil:
    return symbol ^ arity << 48

cdef inline Builtin* builtin_for(Value goal) noexcept nogil:
    cdef int64_t number = map_get(&builtin_numbers, signature(symbol_of_term(goal), arity_of(goal)))
    return builtins + number - 1 if number else NULL

cdef Builtin* builtin(Machine* vm, const char* name, int arity, BuiltinFunction function, int flags) noexcept nogil:
    """
    Declares a built-in predicate, as the library loads. Its function gets arguments after `deref`, and says if it
    succeeded.
    """
    global builtin_count
    builtins[builtin_count] = Builtin(function, lasting_atom(vm, name), arity, flags | HIDDEN * (name[0] == c'$'), 0)
    builtin_count += 1
    map_put(vm, &builtin_numbers, signature(builtins[builtin_count - 1].name, arity), builtin_count)
    return builtins + builtin_count - 1

cdef inline int builtin_variant(Machine* vm) noexcept nogil:
    return vm.prover.builtin.variant


cdef inline Value program_relations(Machine* vm) noexcept nogil:
    return standard_value(symbol_of(names.relations).global_id)

cdef inline Value program_settings(Machine* vm) noexcept nogil:
    return standard_value(symbol_of(names.settings).global_id)

cdef inline Value setting(Machine* vm, Value key) noexcept nogil:
    """Returns what '$set' has kept under a key with no variable in it, bound or not, or UNBOUND. Copy it before binding."""
    return table_get(vm, program_settings(vm), key)

cdef inline int relation_flags(Machine* vm, Value relation) noexcept nogil:
    return relation_count(vm, relation, RELATION_FLAGS)

cdef Value relation_in(Machine* vm, Value table, Value name, int64_t arity) noexcept nogil:
    """Returns the table's relation with that name and arity, or FALSE if it has none."""
    cdef Value found = table_get(vm, table, cons(vm, name, fixnum(arity))) if table != FALSE else FALSE
    return found if has_kind(found, RELATION) and slots(found)[RELATION_ARITY] == fixnum(arity) else FALSE

cdef Value visible_in_library(Machine* vm, Value name, int64_t arity) noexcept nogil:
    cdef Value found = relation_in(vm, library_relations, name, arity)
    return FALSE if found == FALSE or relation_flags(vm, found) & HIDDEN else found

cdef Value import_autoloaded(Machine* _, Value* __, int ___) except -1:
    __import__("strobe.logic_library").logic_library.autoload()
    return UNSPECIFIED

cdef Value autoloaded(Machine* vm) noexcept nogil:
    if unlikely(autoloaded_relations == FALSE):
        in_python(vm, import_autoloaded, NULL, 0)
    return autoloaded_relations

cdef inline int64_t cache_place(Value name, int64_t scoped_arity) noexcept nogil:
    return symbol_of(name).hash + scoped_arity + (scoped_arity >> 7) & (RELATION_CACHE - 1)

cdef inline bint is_cached(Machine* vm, CachedRelation* cached, Value name, int64_t scoped_arity) noexcept nogil:
    """A program's entries lapse with the overlay's cache."""
    return cached.signature == signature(name, scoped_arity) and cached.last_epoch >= vm.page_epoch

cdef inline Value find_relation(Machine* vm, Value name, int64_t arity) noexcept nogil:
    """Returns the program's relation of that name, or else the library's if it is not autoloaded, or else FALSE."""
    cdef CachedRelation* cached = vm.prover.relations + cache_place(name, arity)
    if unlikely(not is_cached(vm, cached, name, arity)):
        cache_relation(vm, cached, name, arity)
    return cached.relation

cdef inline void forget_clauses(Machine* vm, Value relation) noexcept nogil:
    """Drops what the cache knows of a program's relation that is about to change."""
    forget_selections(vm.prover.relations + cache_place(slots(relation)[RELATION_NAME],
                                                        integer_of(slots(relation)[RELATION_ARITY])))

cdef Value in_whole_library(Machine* vm, Value name, int64_t arity) noexcept nogil:
    cdef Value found = relation_in(vm, library_relations, name, arity)
    return relation_in(vm, autoloaded(vm), name, arity) if found == FALSE else found

cdef void cache_relation(Machine* vm, CachedRelation* cached, Value name, int64_t scoped_arity) noexcept nogil:
    cdef Value found
    if scoped_arity & IN_LIBRARY:
        found = in_whole_library(vm, name, scoped_arity - IN_LIBRARY)
    else:
        found = relation_in(vm, program_relations(vm), name, scoped_arity)
        found = visible_in_library(vm, name, scoped_arity) if found == FALSE else found
    # A missing one is not cached: nothing would keep its name from being swept and its address used again.
    forget_selections(cached)
    cached.signature, cached.relation = 0 if found == FALSE else signature(name, scoped_arity), found
    cached.last_epoch = UNLIMITED if scoped_arity & IN_LIBRARY else vm.page_epoch
    if found != FALSE:
        prepare_selections(vm, cached)

cdef void cache_callee(Machine* vm, CachedRelation* cached, Value name, int64_t scoped_arity) noexcept nogil:
    """
    A function hides an autoloaded predicate, and may be defined at any time. So that entry has its signature spoilt, which
    brings each call here to ask again.
    """
    cdef Value found, spoilt = ~signature(name, scoped_arity)
    if cached.signature == spoilt and cached.last_epoch >= vm.page_epoch and not names_function(vm, name):
        return
    cache_relation(vm, cached, name, scoped_arity)
    if cached.relation == FALSE and not scoped_arity & IN_LIBRARY and not names_function(vm, name):
        found = relation_in(vm, autoloaded(vm), name, scoped_arity)
        if found != FALSE and not relation_flags(vm, found) & HIDDEN:
            cached.signature, cached.relation = spoilt, found
            prepare_selections(vm, cached)

cdef Value own_relation(Machine* vm, Value name, int64_t arity) noexcept nogil:
    """Returns the program's own relation, or FALSE if it has none. It throws if a program may not define it."""
    cdef Value found = find_relation(vm, name, arity)
    if found == FALSE or not relation_flags(vm, found) & IN_LIBRARY:
        return found
    if relation_flags(vm, found) & SEALED:
        permission_error(vm, "modify", "static_procedure", indicator(vm, name, arity))
    return FALSE

cdef Value add_relation(Machine* vm, Value table, Value name, int64_t arity, int flags) noexcept nogil:
    cdef Value made = make_relation(vm, name, arity, 1)
    slots(made)[RELATION_FLAGS] = fixnum(flags)
    table_put(vm, table, cons(vm, name, fixnum(arity)), made)
    forget_pages(vm)
    return made

cdef Value declared_relation(Machine* vm, Value name, int64_t arity, int flags) noexcept nogil:
    cdef Value found = own_relation(vm, name, arity)
    return add_relation(vm, program_relations(vm), name, arity, flags) if found == FALSE else found


cdef inline Value unqualified(Machine* vm, Value term) noexcept nogil:
    """Returns a clause or a head without any `module:` before it, under the name that the module's predicate has."""
    return in_named_module(vm, term) if unlikely(is_term(term, atoms.colon, 2)) else term

cdef Value in_named_module(Machine* vm, Value term) noexcept nogil:
    cdef Value key[3]
    cdef Value name, head
    while is_term(term, atoms.colon, 2):
        key[0], term = argument(vm, term, 0), argument(vm, term, 1)
        charge(vm, 1)
    if not is_symbol(key[0]):
        return term
    if is_term(term, atoms.neck, 2):
        return term2(vm, atoms.neck, term2(vm, atoms.colon, key[0], argument(vm, term, 0)), argument(vm, term, 1))
    key[1], key[2] = functor_of(need_callable(vm, term)), fixnum(arity_of(term))
    name = setting(vm, make_term(vm, atoms.renamed, key, 3))        # see renaming.pl
    if not is_symbol(name) or not arity_of(term):
        return name if is_symbol(name) else term
    head = new_compound(vm, name, arity_of(term))
    copy_arguments(vm, arguments_of(head), term)
    return head

cdef Value make_clause(Machine* vm, Value term, int flags) noexcept nogil:
    """Returns a clause made from a copy of the term, or only its head if it is a ground fact."""
    cdef Value head = copy_term(vm, unqualified(vm, term), STRIPPING), body = atoms.true
    cdef bint ground = vm.prover.copied_ground
    if not flags & IN_LIBRARY and (not ground or is_term(head, atoms.neck, 2)):
        note_assignment_in(vm, head)
    if is_term(head, atoms.neck, 2):
        head, body = arguments_of(head)[0], arguments_of(head)[1]
    head = need_callable(vm, head if flags & IN_LIBRARY else unqualified(vm, head))
    return head if ground and body == atoms.true else compile_clause(vm, head, as_body(vm, body), flags)

cdef enum:
    AT_FRONT = 2                # with DYNAMIC, a variant of `assert_clause`

cdef bint needs_renaming(Machine* vm, Value clause) noexcept nogil:
    """Says whether a `module:` clause is a rule whose body could call a predicate that renaming.pl has renamed."""
    cdef Value module = argument(vm, clause, 0)
    return (is_symbol(module) and is_term(argument(vm, clause, 1), atoms.neck, 2)
            and setting(vm, term1(vm, atom(vm, "renames"), module)) != UNBOUND)

cdef bint assert_clause(Machine* vm, Value* args) noexcept nogil:
    if unlikely(is_term(args[0], atoms.colon, 2)) and builtin_variant(vm) & DYNAMIC and needs_renaming(vm, args[0]):
        goal = term1(vm, vm.prover.builtin.name, argument(vm, args[0], 1))
        wake(vm, term2(vm, atoms.colon, argument(vm, args[0], 0), goal))
        return True
    cdef Value clause = make_clause(vm, args[0], 0), head = head_of(clause)
    cdef Value relation = declared_relation(vm, symbol_of_term(head), arity_of(head), builtin_variant(vm) & DYNAMIC)
    insert_clause(vm, relation, clause, FIRST_PLACE if builtin_variant(vm) & AT_FRONT else LAST_PLACE_IN_BATCH)
    return True

cdef inline Value named_relation(Machine* vm, Value table, Value* args) noexcept nogil:
    return relation_in(vm, table, symbol_of_term(need_atom(vm, args[0])), need_arity(vm, args[1]))

cdef bint describe_predicate(Machine* vm, Value* args) noexcept nogil:
    cdef Value relation = named_relation(vm, program_relations(vm), args)
    return (relation != FALSE and unify(vm, args[2], fixnum(relation_flags(vm, relation)))
            and unify(vm, args[3], fixnum(clause_count(vm, relation))))

cdef bint describe_library_predicate(Machine* vm, Value* args) noexcept nogil:
    cdef Value relation = in_whole_library(vm, symbol_of_term(need_atom(vm, args[0])), need_arity(vm, args[1]))
    if relation == FALSE or relation_flags(vm, relation) & HIDDEN:
        return False
    return unify(vm, args[2], atoms.true if relation_flags(vm, relation) & SEALED else atoms.false)

cdef enum:
    OF_PROGRAM
    PRELOADED
    AUTOLOADED

cdef bint list_predicates(Machine* vm, Value* args) noexcept nogil:
    cdef ListBuilder found = start_list()
    cdef Value relation, rest = table_items(vm, program_relations(vm) if builtin_variant(vm) == OF_PROGRAM
                                            else autoloaded(vm) if builtin_variant(vm) == AUTOLOADED else library_relations)
    while rest != NIL:
        relation, rest = cdr(vm, car(vm, rest)), cdr(vm, rest)
        if has_kind(relation, RELATION) and not relation_flags(vm, relation) & HIDDEN:
            add_item(vm, &found, indicator(vm, slots(relation)[RELATION_NAME], integer_of(slots(relation)[RELATION_ARITY])))
    return unify(vm, args[0], found.head)

cdef bint declare_predicate(Machine* vm, Value* args) noexcept nogil:
    cdef Value relation = declared_relation(vm, symbol_of_term(need_atom(vm, args[0])), need_arity(vm, args[1]), 0)
    if args[2] == fixnum(DYNAMIC) and not relation_flags(vm, relation) & DYNAMIC:
        add_to_slot(vm, relation, RELATION_FLAGS, DYNAMIC)
    return True

cdef bint abolish_predicate(Machine* vm, Value* args) noexcept nogil:
    if own_relation(vm, symbol_of_term(need_atom(vm, args[0])), need_arity(vm, args[1])) != FALSE:
        table_remove(vm, program_relations(vm), cons(vm, symbol_of_term(args[0]), args[1]))
        forget_pages(vm)
    return True

cdef void start_matching(Machine* vm, Cursor* cursor, Value head) noexcept nogil:
    """Points the cursor at the clauses that may match the head, of which there are none if the program has no such."""
    cdef Value relation = relation_in(vm, program_relations(vm), symbol_of_term(need_callable(vm, head)), arity_of(head))
    cdef Value* arguments = allocate(vm, arity_of(head) + 1)
    cursor.upcoming = 0
    if relation != FALSE:
        copy_arguments(vm, arguments, head)
        start_cursor(vm, cursor, relation, arguments)

cdef bint list_matching_clauses(Machine* vm, Value* args) noexcept nogil:
    """'$matching_clauses'(Head, Clauses) gives a copy of each clause that the index offers for the head, as Head :- Body."""
    cdef ListBuilder found = start_list()
    cdef Cursor cursor
    cdef Value clause, body
    start_matching(vm, &cursor, args[0])
    while cursor.upcoming:
        clause = clause_at(vm, cursor.clauses, take_row(vm, &cursor))
        body = slots(clause)[CLAUSE_BODY] if has_kind(clause, CLAUSE) else atoms.true
        add_item(vm, &found, copy_term(vm, term2(vm, atoms.neck, head_of(clause), body), RENAMING))
    return unify(vm, args[1], found.head)

cdef bint erase_matching_clause(Machine* vm, Value* args) noexcept nogil:
    """'$erase'(Head, Place) removes the clause at that place, from 1, among those that '$matching_clauses' gives."""
    cdef int64_t row, place = 0
    cdef Cursor cursor
    start_matching(vm, &cursor, args[0])
    while cursor.upcoming:
        row, place = take_row(vm, &cursor), place + 1
        if fixnum(place) == args[1]:
            erase_clause(vm, &cursor, row)
            return True
    return False


cdef Value setting_key(Machine* vm, Value term) noexcept nogil:
    term = copy_term(vm, term, STRIPPING)
    return term if vm.prover.copied_ground else instantiation_error(vm)

cdef Value chosen_table(Machine* vm, Value* args) noexcept nogil:
    """Returns the table that a built-in works on: its first argument if its variant says so, or else the settings."""
    if not builtin_variant(vm):
        return program_settings(vm)
    return args[0] if has_kind(args[0], TABLE) else type_error(vm, "table", args[0])

cdef bint read_setting(Machine* vm, Value* args) noexcept nogil:
    cdef Value value = table_get(vm, chosen_table(vm, args), setting_key(vm, args[builtin_variant(vm)]))
    return value != UNBOUND and unify(vm, args[builtin_variant(vm) + 1], copy_term(vm, value, RENAMING))

cdef bint change_setting(Machine* vm, Value* args) noexcept nogil:
    cdef Value value = copy_term(vm, args[builtin_variant(vm) + 1], PERSISTING) if vm.prover.builtin.arity > 1 else UNBOUND
    put_or_remove(vm, chosen_table(vm, args), setting_key(vm, args[builtin_variant(vm)]), value)
    return True

cdef bint first_alike(Machine* vm, Value* args) noexcept nogil:
    """
    '$first_alike'(Table, Term, First) gives a key that is `equal?` for ground terms that are `==`. For a term that holds
    tables, which `equal?` does not look into, that is the first such term noted in Table. It fails unless Term is ground.
    """
    cdef bint is_ground = True
    cdef uint64_t bits = hash_of_tables(vm, args[1], &is_ground)
    cdef Value table = chosen_table(vm, args), term, key, known, rest
    if not bits or not is_ground:
        return is_ground and unify(vm, args[2], args[1])
    term = setting_key(vm, args[1])
    key = cons(vm, FALSE, fixnum(trie_key(bits + contents_hash(vm, term, LASTING))))    # no term has a FALSE
    rest = known = table_get(vm, table, key)
    while is_pair(rest):
        if order_of_contents(vm, car(vm, rest), term, INTERNAL, False) == SAME:
            return unify(vm, args[2], car(vm, rest))
        charge(vm, 1)
        rest = cdr(vm, rest)
    table_put(vm, table, key, cons(vm, term, NIL if known == UNBOUND else known))
    return unify(vm, args[2], term)

cdef bint fresh_table(Machine* vm, Value* args) noexcept nogil:
    return unify(vm, args[0], make_table(vm, False))

cdef bint names_function(Machine* vm, Value name) noexcept nogil:
    """Says whether the host has granted, or the program has defined, a Scheme procedure of that name."""
    return (is_symbol(name) and symbol_of(name).global_id and find_binding(vm, symbol_of(name).global_id) != NIL
            and not symbol_of(name).is_twin and is_procedure(global_value(vm, name)))

cdef bint test_function(Machine* vm, Value* args) noexcept nogil:
    return names_function(vm, args[0])


cdef void install_database(Machine* vm) noexcept nogil:
    builtin(vm, "assertz", 1, assert_clause, SEALED).variant = DYNAMIC
    builtin(vm, "asserta", 1, assert_clause, SEALED).variant = DYNAMIC | AT_FRONT
    builtin(vm, "assert", 1, assert_clause, 0).variant = DYNAMIC
    builtin(vm, "$add", 1, assert_clause, 0)
    builtin(vm, "$predicate", 4, describe_predicate, 0)
    builtin(vm, "$library", 3, describe_library_predicate, 0)
    builtin(vm, "$predicates", 1, list_predicates, 0)
    builtin(vm, "$library_predicates", 1, list_predicates, 0).variant = PRELOADED
    builtin(vm, "$autoloaded_predicates", 1, list_predicates, 0).variant = AUTOLOADED
    builtin(vm, "$matching_clauses", 2, list_matching_clauses, 0)
    builtin(vm, "$erase", 2, erase_matching_clause, 0)
    builtin(vm, "$declare", 3, declare_predicate, 0)
    builtin(vm, "$abolish", 2, abolish_predicate, 0)
    builtin(vm, "$get", 2, read_setting, 0)
    builtin(vm, "$set", 2, change_setting, 0)
    builtin(vm, "$unset", 1, change_setting, 0)
    builtin(vm, "$table", 1, fresh_table, 0)
    builtin(vm, "$first_alike", 3, first_alike, 0).variant = True
    builtin(vm, "$get", 3, read_setting, 0).variant = True
    builtin(vm, "$set", 3, change_setting, 0).variant = True
    builtin(vm, "$function", 1, test_function, PURE_TEST)
