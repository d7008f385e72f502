# Hash tables as syntax: `#hash((key . value) ...)`, which a quasiquote or a macro's template may fill in.
#
# In a quasiquote, two keys that are written alike may have different values, and every `,@entries` has the key
# `unquote-splicing`. So a literal keeps all of its entries whose keys hold an unquote, and merges only the rest.

ctypedef bint (*AtomTest)(Machine* vm, Value atom, Value context) noexcept nogil


cdef inline bint is_table_literal(Value form) noexcept nogil:
    return has_kind(form, TABLE) and slots(form)[TABLE_CUSTOM] == FALSE

cdef bint holds_atom(Machine* vm, Value datum, AtomTest test, Value context) noexcept nogil:
    """Says whether anything inside the datum's pairs, vectors and tables passes the test. The datum may be cyclic."""
    cdef int64_t base = vm.work.count
    cdef bint found = False
    push(vm, &vm.work, datum)
    while vm.work.count > base and not found:
        datum = pop(&vm.work)
        charge(vm, 4)
        if not (is_pair(datum) or has_kind(datum, VECTOR) or is_table_literal(datum)):
            found = test(vm, datum, context)
        elif not map_get(&vm.seen, datum):
            map_put(vm, &vm.seen, datum, TRUE)
            if is_pair(datum):
                push(vm, &vm.work, cdr(vm, datum))
            datum = (car(vm, datum) if is_pair(datum) else vector_to_list(vm, datum) if has_kind(datum, VECTOR)
                     else table_items(vm, datum))
            push(vm, &vm.work, datum)
    vm.work.count = base
    clear_map(&vm.seen)
    return found

cdef bint collect_identifier(Machine* vm, Value atom, Value box) noexcept nogil:
    if is_identifier(atom) and not map_get(&vm.seen, atom):
        map_put(vm, &vm.seen, atom, TRUE)
        slots(box)[CONTENT] = cons(vm, atom, slots(box)[CONTENT])
    return False

cdef Value distinct_identifiers(Machine* vm, Value datum) noexcept nogil:
    """Returns a list of the identifiers inside the datum's pairs, vectors and tables."""
    cdef Value box = make1(vm, BOX, NIL)
    holds_atom(vm, datum, collect_identifier, box)
    return slots(box)[CONTENT]

cdef bint is_unquote(Machine* _, Value atom, Value __) noexcept nogil:
    return bare_name(atom) == names.unquote or bare_name(atom) == names.unquote_splicing

cdef void add_literal_entry(Machine* vm, Value table, Value key, Value value) noexcept nogil:
    if find_entry(vm, table, key) == NIL or holds_atom(vm, key, is_unquote, NIL):
        table_append(vm, table, key_hash(vm, table, key), key, value)
    else:
        table_put(vm, table, key, value)

cdef Value table_like(Machine* vm, Value literal, Value entries) noexcept nogil:
    """Returns a literal that compares keys as the given one does, with the entries of an association list."""
    cdef Value entry, table = make_table(vm, slots(literal)[TABLE_BY_IDENTITY] == TRUE)
    while entries != NIL:
        if not is_pair(entries) or not is_pair(car(vm, entries)):
            bad_syntax(vm, "a hash table holds (key . value) pairs, not", car(vm, entries) if is_pair(entries) else entries)
        entry, entries = car(vm, entries), cdr(vm, entries)
        add_literal_entry(vm, table, car(vm, entry), cdr(vm, entry))
    return table
