# Identifiers, and what they mean where.
#
# An identifier is a symbol or an ALIAS: a name that a macro's template introduced, with the scope in
# which the macro was defined. Each expansion makes its own aliases, which is what keeps macros hygienic.
# A scope is a chain of SCOPE objects that ends in a top level: FALSE for a program's, TRUE for the standard
# library's, whose names are twins, or for any other library a pair: a prefix for the globals that it defines,
# and a table of those that it imports.

cdef enum:
    SCOPE_PARENT = 1
    SCOPE_BINDINGS = 2          # from identifiers to variables and macros


cdef inline bint is_identifier(Value value) noexcept nogil:
    return is_symbol(value) or has_kind(value, ALIAS)

cdef inline bint is_scope(Value value) noexcept nogil:
    return value == FALSE or value == TRUE or is_pair(value) or has_kind(value, SCOPE)

cdef inline Value expect_scope(Machine* vm, Value value) noexcept nogil:
    return value if is_scope(value) else wrong_type(vm, "a scope", value)

cdef inline Value make_scope(Machine* vm, Value parent) noexcept nogil:
    return make2(vm, SCOPE, parent, NIL)

cdef Value bad_syntax(Machine* vm, const char* text, Value form) noexcept nogil:
    cdef Value irritants = list1(vm, strip_aliases(vm, form))
    start_message(vm, FALSE, text)
    return raise_value(vm, make_condition(vm, PLAIN_ERROR, text_as_string(vm), irritants, form_place(vm)))

cdef Value bind(Machine* vm, Value scope, Value identifier, Value meaning) noexcept nogil:
    if not is_identifier(identifier):
        bad_syntax(vm, "expected a name to bind, got", identifier)
    if find_pair(vm, identifier, slots(scope)[SCOPE_BINDINGS]) != FALSE:
        bad_syntax(vm, "a name is bound twice:", identifier)
    slots(scope)[SCOPE_BINDINGS] = cons(vm, cons(vm, identifier, meaning), slots(scope)[SCOPE_BINDINGS])
    return meaning

cdef inline Value bind_variable(Machine* vm, Value scope, Value identifier, int flags) noexcept nogil:
    return bind(vm, scope, identifier, make_variable(vm, bare_name(identifier), flags))

cdef inline Value top_level_of(Value scope) noexcept nogil:
    while has_kind(scope, SCOPE):
        scope = slots(scope)[SCOPE_PARENT]
    return scope

cdef inline Value imports_of(Machine* vm, Value library) noexcept nogil:
    return expect(vm, cdr(vm, library), TABLE)

cdef Value name_in_library(Machine* vm, Value name, Value library) noexcept nogil:
    cdef Value imported = table_get(vm, imports_of(vm, library), name)
    if is_symbol(imported):
        return imported
    vm.text.count = 0
    put_value(vm, car(vm, library), DISPLAY)
    put_value(vm, name, DISPLAY)
    return intern(vm, vm.text.data, vm.text.count)

cdef Value resolve(Machine* vm, Value identifier, Value scope) noexcept nogil:
    """Returns what an identifier refers to in the scope: a local variable, a local macro, or the name of a global."""
    cdef Value binding
    while True:
        while has_kind(scope, SCOPE):
            binding = find_pair(vm, identifier, slots(scope)[SCOPE_BINDINGS])
            if binding != FALSE:
                return cdr(vm, binding)
            scope = slots(scope)[SCOPE_PARENT]
            vm.fuel -= 1
        if is_symbol(identifier):
            if likely(scope == FALSE):
                return identifier
            return twin_of(vm, identifier) if scope == TRUE else name_in_library(vm, identifier, scope)
        if load(vm, slots(identifier), ALIAS_GLOBAL) != FALSE:
            return load(vm, slots(identifier), ALIAS_GLOBAL)
        identifier, scope = slots(identifier)[ALIAS_NAME], slots(identifier)[ALIAS_SCOPE]
        charge(vm, 1)

cdef inline Value meaning_of(Machine* vm, Value identifier, Value scope) noexcept nogil:
    """Returns what `resolve` does, except that for a global keyword it gives the keyword and not its name."""
    cdef Value meaning = resolve(vm, identifier, scope), value
    if is_symbol(meaning):
        value = global_value(vm, meaning)
        if is_keyword(value):
            return value
    return meaning

cdef Value imported_name(Machine* vm, Value name) noexcept nogil:
    """Returns the library's global that `import` has linked or copied a global from, or else the global itself."""
    if symbol_of(name).is_twin or find_binding(vm, symbol_of(name).global_id) == NIL:
        return name
    cdef Value original = library_entry(vm, names.renamed_imports, name)
    if is_symbol(original) and global_value(vm, original) == global_value(vm, name):
        return original
    return original_name(vm, name)

cdef inline Value binding_key(Machine* vm, Value identifier, Value scope) noexcept nogil:
    """
    Returns a value that is the same for two identifiers if they mean the same, as `else` and a macro's literals must.
    It is the name itself for one that is standard, even if the program has redefined it, and for one that is unbound.
    """
    cdef Value meaning = resolve(vm, identifier, scope)
    if not is_symbol(meaning):
        return meaning
    meaning = imported_name(vm, meaning)
    if symbol_of(meaning).is_twin or standard_value(symbol_of(meaning).global_id) != UNBOUND:
        return public_name(meaning)
    if find_binding(vm, symbol_of(meaning).global_id) == NIL or global_value(vm, meaning) == UNBOUND:
        return written_name(vm, meaning)
    return fixnum(symbol_of(meaning).global_id)

cdef inline bint means(Machine* vm, Value form, Value scope, Value name) noexcept nogil:
    return is_identifier(form) and binding_key(vm, form, scope) == name


cdef inline bint is_transcribed(Value form) noexcept nogil:
    return is_pointer(form) and has_flag(form, TRANSCRIBED)

cdef inline Value transcribed(Value fresh) noexcept nogil:
    cells(fresh)[0] |= TRANSCRIBED
    return fresh

cdef Value transcribed_entries(Machine* vm, Value table) noexcept nogil:
    """Returns the table's association list, with every pair marked as one that may hold aliases."""
    cdef Value entries = table_items(vm, table), rest = entries
    while rest != NIL:
        transcribed(car(vm, transcribed(rest)))
        rest = cdr(vm, rest)
    return entries

cdef inline Value strip_aliases(Machine* vm, Value form) noexcept nogil:
    """Returns the form as plain data. Only what a macro built is copied, so cycles that were read are kept."""
    return strip_transcribed(vm, form) if is_transcribed(form) else bare_name(form)

cdef Value strip_transcribed(Machine* vm, Value form) noexcept nogil:
    cdef ListBuilder copy = start_list()
    if has_kind(form, VECTOR):
        return long_from_list(vm, VECTOR, strip_list(vm, vector_to_list(vm, form)))
    if has_kind(form, TABLE):
        return table_like(vm, form, strip_list(vm, transcribed_entries(vm, form)))
    descend(vm)
    while is_pair(form) and is_transcribed(form):
        charge(vm, 1)
        add_item(vm, &copy, strip_aliases(vm, car(vm, form)))
        form = cdr(vm, form)
    end_list(&copy, strip_aliases(vm, form))
    vm.depth -= 1
    return copy.head

cdef Value strip_list(Machine* vm, Value forms) noexcept nogil:
    cdef ListBuilder copy = start_list()
    descend(vm)
    while forms != NIL:
        add_item(vm, &copy, strip_aliases(vm, car(vm, forms)))
        forms = cdr(vm, forms)
    vm.depth -= 1
    return copy.head
