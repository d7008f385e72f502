# Python's library: the built-ins and the modules of strobe/library/python. Each is run once, when it is first needed, in
# an environment of its own that lasts as long as the process. Its globals then become those of every Python environment.
#
# `strobe.python_library` finds the files. What has loaded is recorded here, where Ctrl-C cannot come between two steps.

cdef Environment python_root = None     # what a new Python environment is a copy of
cdef list python_builtins = []          # the names that programs know them by
cdef dict python_entries = {}           # see `python_entry`
cdef set loaded_modules = set()
cdef list loading_modules = []
cdef int64_t python_serial = PYTHON_LIBRARY_SERIALS
cdef Machine* loading_machine = NULL    # of the innermost module that is loading


cdef object python_library():
    return import_between_forks("strobe.python_library")

cdef Value load_module_step(Machine* vm, Value* name, int _) except -1:
    if not python_library().load(host_text(name[0])):
        return FALSE
    grow_global_cache(vm)
    return python_value(global_id(vm, module_global(vm, name[0], empty_text)))

cdef Value shown_names(Turn turn, Value module_name, list bindings) except -1:
    """Returns a tuple of the names that programs see of a module."""
    cdef Value name, made = new_list(turn.vm, 0)
    prefix = host_text(module_name) + ":"
    for text in sorted([name_to_python(slots(binding)[BINDING_NAME]) for binding in bindings]):
        if text.startswith(prefix):
            name = text_from_host(turn.vm, text[len(prefix):])
            if not is_private_name(name):
                append_item(turn.vm, made, name)
    return tuple_of(turn.vm, fresh_items(made), array_size(turn.vm, made))

cdef list own_bindings(Machine* vm):
    vm.work.count = 0
    push_leaves(vm, vm.roots.layers[0])
    bindings = [vm.work.data[index] for index in range(vm.work.count)]
    vm.work.count = 0
    return bindings

cdef int publish_module(Machine* vm, str module) except -1:
    """Shares the module's globals, and last of all the module itself. The built-ins also get their plain names."""
    cdef Value name, value, itself = 0
    for binding in own_bindings(vm):
        name, value = slots(binding)[BINDING_NAME], slots(binding)[BINDING_VALUE]
        owner, _, text = name_to_python(name).partition(":")
        if owner == module and not text:
            itself = name
        elif owner == module:
            share_python_global(vm, name, value)
            if module == "builtins" and not is_private_name(text_from_host(vm, text)) and not is_unnamed_class(value):
                share_python_global(vm, symbol_from_python(vm, text), value)
                python_builtins.append(text)
    share_python_global(vm, itself, global_value(vm, itself))
    return 0

cdef int mark_built_in_functions(Machine* vm, Value module_name, Value listed) except -1:
    """Makes those of the named globals that are the module's own functions behave as if they were compiled."""
    cdef Value function
    cdef int64_t index
    for index in range(sequence_size(vm, listed) if is_sequence(listed) else 0):
        function = global_value(vm, module_global(vm, module_name, sequence_item(vm, listed, index)))
        if is_function(function) and not is_frozen(function):
            signature_of(function)[SIGNATURE_FLAGS] |= fixnum(AS_BUILT_IN)
    return 0

cdef int run_module(Turn turn, str module, list files) except -1:
    cdef Machine* vm = turn.vm
    for file, text in files:
        vm.frame[ARGUMENTS], vm.frame[ARGUMENTS + 1] = FALSE, string_from_python(vm, text)
        vm.frame[ARGUMENTS + 2] = text_from_host(vm, module)
        call_instead(vm, evaluate_python_primitive, 3)
        try:
            turn.advance()
        except (face.EvalError, face.ReadError, face.LimitError) as error:
            raise ImportError(f"Strobe's library is damaged: {file}: {error}") from None
    cdef Value name = text_from_host(vm, module), shown = shown_names(turn, name, own_bindings(vm))
    mark_built_in_functions(vm, name, shown if module == "builtins"
                            else global_value(vm, module_global(vm, name, literal(vm, "_BUILT_IN_FUNCTIONS"))))
    set_global(vm, module_global(vm, name, empty_text), make2(vm, MODULE, name, shown))
    return 0


def load_python_module(str module not None, read_files):
    """Loads a module unless it has been. `read_files(module)` gives a list of (name, text). The first must be `builtins`."""
    if module in loaded_modules:
        return
    with loading_lock:
        if module in loading_modules:
            raise ImportError(f"Strobe's library is damaged: {' imports '.join([*loading_modules, module])}")
        if module not in loaded_modules:
            loading_modules.append(module)
            try:
                make_module(module, read_files(module))
            finally:
                loading_modules.pop()


cdef object make_module(str module, list files):
    global python_serial, loading_machine, load_library_module, python_root
    cdef Environment environment = Environment(no_limits)
    cdef Turn turn = new_turn(environment, None)
    cdef Machine* outer = loading_machine
    environment.roots.serial = python_serial if outer == NULL else outer.roots.serial
    environment.roots.redefined, load_library_module, turn.hosted_by = 1ULL << IN_PYTHON, load_module_step, None
    try:
        wait_for_admission(turn)
        turn.start(environment, None, None)
        loading_machine, turn.vm.stressed = turn.vm, False
        if module == "builtins":
            turn.vm.uninterruptible = True      # the built-ins cannot be installed twice
            share_python_global(turn.vm, names.python, UNBOUND)
            turn.vm.library_roots.data, turn.vm.library_roots.count = known, KNOWN_CLASSES
            install_python(turn.vm)
            install_python_host(turn.vm)
        run_module(turn, module, files)
        turn.commit()
        Py_INCREF(environment)
        unnamed_modules[module] = environment
        publish_module(turn.vm, module)
        interruption = turn.error
    finally:
        loading_machine, python_serial = outer, python_serial if turn.vm == NULL else turn.vm.roots.serial
        if outer != NULL:
            outer.roots.serial = python_serial
        turn.close()
    if module == "builtins":
        environment = Environment()
        environment.roots.redefined = 1ULL << IN_PYTHON
        grant(environment, "%python", True)     # which tells a snapshot's loader the language
        python_root = environment
    loaded_modules.add(module)
    if interruption is not None:
        raise interruption


cdef int start_python(Environment environment) except -1:
    """Makes a blank environment one of Python."""
    if python_root is None:
        python_library().load("builtins")
    environment.roots, environment.segment = python_root.roots, python_root.segment
    environment.roots.turn, environment.inherited = 0, Inheritance(python_root.segment.total, python_root.roots.serial)
    return 0

cdef Value python_entry(Machine* vm, str name) except -1:
    """
    Returns what a Python environment has in place of a procedure of Scheme's library, or FALSE. For `%a-b` that is the
    function `a_b` of the module `_entries`, and for `%a->b` it is `a_to_b`.
    """
    cdef Value symbol
    if name not in python_entries:
        python_library().load("_entries")
        symbol = text_from_host(vm, name.lstrip("%").rstrip("!").replace("->", "_to_").replace("-", "_"))
        symbol = module_global(vm, literal(vm, "_entries"), symbol)
        symbol = UNBOUND if symbol == FALSE else python_value(symbol_of(symbol).global_id)
        python_entries[name] = FALSE if symbol == UNBOUND else symbol
    return python_entries[name]

cdef Value python_entry_step(Machine* vm, Value* name, int _) except -1:
    return python_entry(vm, name_to_python(name[0]))

cdef Value find_python_entry(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%python-entry symbol) gives that function of `_entries`, or #f, as it always does in an environment of Scheme."""
    charge(vm, 20)
    return in_python(vm, python_entry_step, args, 0) if speaks_python(&vm.roots) and is_symbol(args[0]) else FALSE
