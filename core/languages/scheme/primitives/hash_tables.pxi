# Primitives on hash tables. The public ones leave a table with an equivalence of its own to the library,
# which then uses the private ones.

cdef inline bint is_custom(Machine* vm, Value table) noexcept nogil:
    return slots(expect(vm, table, TABLE))[TABLE_CUSTOM] != FALSE and variant(vm)

cdef Value new_table(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value table = make_table(vm, args[0] != FALSE)
    slots(table)[TABLE_CUSTOM] = args[1]
    return table

cdef Value list_to_table(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%list->table by-eqv? entries) makes the value of a quasiquoted table, as the reader would have from its text."""
    cdef Value entry, rest = args[1], table = make_table(vm, args[0] != FALSE)
    for _ in range(expect_list(vm, rest)):
        entry, rest = car(vm, rest), cdr(vm, rest)
        if not is_pair(entry):
            start_message(vm, names.quasiquote, "a hash table holds (key . value) pairs, not")
            raise_message(vm, PLAIN_ERROR, list1(vm, entry))
        add_literal_entry(vm, table, car(vm, entry), cdr(vm, entry))
    return table

cdef Value table_field(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return load(vm, slots(expect(vm, args[0], TABLE)), variant(vm))

cdef Value table_to_list(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return table_items(vm, expect(vm, args[0], TABLE))

cdef Value table_ref(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value value
    if is_custom(vm, args[0]):
        return delegate(vm, "%custom-table-ref")
    value = table_get(vm, args[0], args[1])
    return args[2] if value == UNBOUND else value

cdef Value table_change(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if is_custom(vm, args[0]):
        return delegate(vm, "%custom-table-set!" if count == 3 else "%custom-table-delete!")
    assign_entry(vm, args[0], args[1], args[2] if count == 3 else UNBOUND)
    return UNSPECIFIED


cdef void install_hash_tables(Machine* vm) noexcept nogil:
    define(vm, "%make-table", new_table, 2, 2)
    define(vm, "%list->table", list_to_table, 2, 2)
    define_variant(vm, "hash-table-size", table_field, 1, 1, TABLE_COUNT)
    define_variant(vm, "%table-by-eqv?", table_field, 1, 1, TABLE_BY_IDENTITY)
    define_variant(vm, "%table-custom", table_field, 1, 1, TABLE_CUSTOM)
    define(vm, "hash-table->alist", table_to_list, 1, 1)
    define_variant(vm, "hash-table-ref/default", table_ref, 3, 3, True)
    define_variant(vm, "hash-table-set!", table_change, 3, 3, True)
    define_variant(vm, "hash-table-delete!", table_change, 2, 2, True)
    define_variant(vm, "%table-ref", table_ref, 3, 3, False)
    define_variant(vm, "%table-set!", table_change, 3, 3, False)
    define_variant(vm, "%table-delete!", table_change, 2, 2, False)
