# The symbols that the core itself mentions. Those that start with % are procedures of the library.

cdef struct Names:
    Value quote, quasiquote, unquote, unquote_splicing
    Value ellipsis, underscore, arrow, otherwise, lambda_, define
    Value eq, eqv, cons_star, append, list_to_vector, list_to_table
    Value signal, rewind, negated
    Value evaluate, evaluator, replace_evaluate, reflect, local_environment, amendments, features, hidden_count, extensions
    Value renamed_imports, read_and_retry, look_and_retry, host_read_file, python
    Value nil, dot, logic_variable, relations, settings
    Value textual_input, textual_output, port, current_input_port, current_output_port, date, regexp

cdef Names names


cdef void intern_names(Machine* vm) noexcept nogil:
    names.quote = intern_ascii(vm, "quote")
    names.quasiquote = intern_ascii(vm, "quasiquote")
    names.unquote = intern_ascii(vm, "unquote")
    names.unquote_splicing = intern_ascii(vm, "unquote-splicing")
    names.ellipsis = intern_ascii(vm, "...")
    names.underscore = intern_ascii(vm, "_")
    names.arrow = intern_ascii(vm, "=>")
    names.otherwise = intern_ascii(vm, "else")
    names.lambda_ = intern_ascii(vm, "lambda")
    names.eq = intern_ascii(vm, "eq?")
    names.eqv = intern_ascii(vm, "eqv?")
    names.cons_star = intern_ascii(vm, "cons*")
    names.append = intern_ascii(vm, "append")
    names.list_to_vector = intern_ascii(vm, "list->vector")
    names.list_to_table = intern_ascii(vm, "%list->table")
    names.signal = intern_ascii(vm, "%signal")
    names.rewind = intern_ascii(vm, "%rewind")
    names.negated = intern_ascii(vm, "%negated")
    names.evaluate = intern_ascii(vm, "evaluate")
    names.evaluator = intern_ascii(vm, "%evaluator")
    names.replace_evaluate = intern_ascii(vm, "%replace-evaluate!")
    names.read_and_retry = intern_ascii(vm, "%read-and-retry")
    names.look_and_retry = intern_ascii(vm, "%look-and-retry")
    names.host_read_file = intern_ascii(vm, "%host-read-file")
    names.reflect = intern_ascii(vm, "%reflect")
    names.local_environment = intern_ascii(vm, "%local-environment")
    names.amendments = intern_ascii(vm, "%amendments")
    names.features = intern_ascii(vm, "%features")
    names.renamed_imports = intern_ascii(vm, "%renamed-imports")
    names.hidden_count = intern_ascii(vm, "%hidden-count")
    names.define = intern_ascii(vm, "define")
    names.extensions = intern_ascii(vm, "%extensions")
    names.nil = intern_ascii(vm, "[]")
    names.dot = intern_ascii(vm, ".")
    names.textual_input = intern_ascii(vm, "textual-input")
    names.textual_output = intern_ascii(vm, "textual-output")
    # Twins, which no program can spell.
    names.python = twin_of(vm, intern_ascii(vm, "%python"))
    names.port = twin_of(vm, intern_ascii(vm, "%port"))
    names.current_input_port = twin_of(vm, intern_ascii(vm, "current-input-port"))
    names.current_output_port = twin_of(vm, intern_ascii(vm, "current-output-port"))
    names.logic_variable = twin_of(vm, intern_ascii(vm, "logic-variable"))
    names.date = twin_of(vm, intern_ascii(vm, "date"))
    names.regexp = twin_of(vm, intern_ascii(vm, "%regexp"))
    names.relations = twin_of(vm, intern_ascii(vm, "%relations"))
    names.settings = twin_of(vm, intern_ascii(vm, "%logic-settings"))

cdef Value written_name(Machine* vm, Value name) noexcept nogil:
    """Returns a global's name as the program wrote it: without the "(library) " or "(macro) " that hides it."""
    cdef Symbol* symbol = symbol_of(name)
    cdef int64_t index
    if symbol.name[0] != c'(':
        return public_name(name)
    vm.fuel -= symbol.length >> 1
    for index in range(symbol.length - 1):
        if symbol.name[index] == c')' and symbol.name[index + 1] == c' ':
            return intern(vm, symbol.name + index + 2, symbol.length - index - 2)
    return name
