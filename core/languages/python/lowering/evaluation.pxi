# Running text, the environment's globals as a program sees them, and modules.

# Runs a module of the library if it has not been, and returns it, or FALSE if there is none. Its argument is its name.
cdef PythonStep load_library_module
cdef Value evaluate_python_primitive


cdef Value string_of_text(Machine* vm, Value text) noexcept nogil:
    vm.text.count = 0
    put_text(vm, text)
    return text_as_string(vm)

cdef inline Value source_string(Machine* vm, Value source) noexcept nogil:
    return source if has_kind(source, STRING) else string_of_text(vm, expect_kind(vm, source, TEXT))

cdef Value run_text(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """`_evaluate(file, string, module=)` runs a text in the environment's globals, or as a module of the library."""
    cdef Value module = expect_kind(vm, args[2], TEXT) if count > 2 and is_loading(vm) else FALSE
    cdef Value closure = compile_python(vm, cons(vm, args[0], source_string(vm, args[1])), module, False, False, False, True)
    cdef Value call[2]
    call[0] = call[1] = NONE
    return hand_to(vm, closure, call, 2)

cdef Value compile_text(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_compile(text, file, is_expression, has_globals, has_locals)` gives what `compile_python` does."""
    cdef Value file = string_of_text(vm, expect_kind(vm, args[1], TEXT))
    return compile_python(vm, cons(vm, file, string_of_text(vm, expect_kind(vm, args[0], TEXT))), FALSE, args[2] == TRUE,
                          args[3] == TRUE, args[4] == TRUE, False)


cdef Value access_global(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """
    `_global(name, value=)` gives the program's own value of a global, or ABSENT; and then sets it, or for ABSENT unbinds it.
    """
    cdef Value name = symbol_of_text(vm, attribute_name(vm, args[0]))
    cdef Value value = global_value(vm, name), default = python_value(symbol_of(name).global_id)
    if count > 1 and (args[1] != ABSENT or value != default):
        set_global(vm, name, default if args[1] == ABSENT else args[1])
    return ABSENT if value == default or value == UNBOUND else value

cdef Value get_builtin(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value value = python_value(global_id(vm, symbol_of_text(vm, attribute_name(vm, args[0]))))
    if value == UNBOUND and is_loading(vm):
        return global_or_absent(vm, builtin_name(vm, args[0]))
    return ABSENT if value == UNBOUND else value

cdef Value list_globals(Machine* vm, Value* _, int64_t __) noexcept nogil:
    """Gives the names that the program has bound, in the order of their spelling."""
    cdef int64_t index, first = vm.work.count
    cdef Value name, found = new_list(vm, 0)
    for index in range(vm.layer + 1):
        push_leaves(vm, vm.roots.layers[index])
    charge(vm, 16 * (vm.work.count - first))
    for index in range(first, vm.work.count):
        vm.work.data[index] = slots(vm.work.data[index])[BINDING_NAME]
        charge(vm, symbol_of(vm.work.data[index]).length)      # each comparison of the sort may read it all
    if vm.work.count > first:
        qsort(vm.work.data + first, vm.work.count - first, sizeof(Value), by_name)
    for index in range(first, vm.work.count):
        name = vm.work.data[index]
        if not symbol_of(name).is_twin and (index == first or name != vm.work.data[index - 1]):
            if global_value(vm, name) not in (UNBOUND, python_value(symbol_of(name).global_id)):
                append_item(vm, found, text_of_symbol(vm, name))
    vm.work.count = first
    return found

cdef Value name_in(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if has_kind(args[0], DICT):
        return get_name(vm, args[0], attribute_name(vm, args[1]))
    return hand_over(vm, "_name_in_mapping", args, count)

cdef Value bound_locals(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Takes names and values in turn, and gives a dict of those that are not ABSENT."""
    cdef Value table = new_dict(vm, 0)
    cdef int64_t index
    for index in range(1, count, 2):
        if args[index] != ABSENT:
            put_named(vm, table, attribute_name(vm, args[index - 1]), args[index])
    return table


cdef Value find_module(Machine* vm, Value name) noexcept nogil:
    """Returns the library's module of that name, loading it if need be, or FALSE."""
    vm.text.count = 0
    put_text(vm, name)
    put_char(vm, c':')
    cdef Value symbol = twin_of(vm, intern(vm, vm.text.data, vm.text.count))
    cdef Value module = python_value(symbol_of(symbol).global_id) if symbol_of(symbol).is_twin else UNBOUND
    if vm.globals_capacity < global_count:      # another turn may have loaded it since this one began
        grow_global_cache(vm)
    return module if module != UNBOUND else in_python(vm, load_library_module, &name, 0)

cdef Value import_module_named(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_find_module(name)` gives None for one that is missing, or is private and asked for by a program."""
    cdef Value name = attribute_name(vm, args[0])
    charge(vm, 20)
    if text_spells(name, "builtins") or is_private_name(name) and not is_library_text(name) and not is_loading(vm):
        return NONE
    name = find_module(vm, name)
    return NONE if name == FALSE else name

cdef Value scheme_procedure(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_granted(name)` gives the present value of a name in Scheme's library, such as what the host has granted."""
    return bound_value(vm, twin_of(vm, symbol_of_text(vm, attribute_name(vm, args[0]))))

cdef Value rebound_output(Machine* vm, Value* _, int64_t __) noexcept nogil:
    """Gives what the program has put in `sys.stdout`, or None."""
    cdef Value name = module_global(vm, literal(vm, "sys"), literal(vm, "stdout"))
    cdef Value value = UNBOUND if name == FALSE else global_value(vm, name)
    return NONE if value == UNBOUND or value == python_value(symbol_of(name).global_id) else value


cdef void install_python_evaluation(Machine* vm) noexcept nogil:
    global evaluate_python_primitive
    evaluate_python_primitive = native_function(vm, "_evaluate(file, string, module=, /)", run_text, 0)
    native_function(vm, "_compile(text, file, is_expression, has_globals, has_locals, /)", compile_text, 0)
    native_function(vm, "_global(name, value=, /)", access_global, 0)
    native_function(vm, "_builtin(name, /)", get_builtin, 0)
    native_function(vm, "_global_names()", list_globals, 0)
    native_function(vm, "_name_in(mapping, name, /)", name_in, 0)
    native_function(vm, "_bound_locals(*args)", bound_locals, 0)
    native_function(vm, "_find_module(name, /)", import_module_named, 0)
    native_function(vm, "_granted(name, /)", scheme_procedure, 0)
    native_function(vm, "_rebound_output()", rebound_output, 0)
