# The environment as Python sees it, and start-up. `strobe.Environment` adds what needs no speed.

cdef object face                    # the classes of values and errors, which are defined in Python
cdef Environment standard = None    # owns the standard library's heap, for good


@cython.no_gc_clear
cdef class Environment(Version):
    # Every conversation is one of these, so it is kept small: even a `cdef` method would add a pointer to each.
    cdef readonly Limits limits
    cdef HandleChanges handles
    cdef uint64_t last_usage        # see usage.pxi
    cdef Catalogue catalogue        # of this version, if it has been a base
    cdef Keeper keeper
    cdef object origin              # see branches.pxi
    cdef uint32_t revision
    cdef uint8_t layer, is_retired, is_conversation
    cdef object __weakref__

    def __cinit__(self):
        self.roots.overlay = self.roots.exports = self.roots.identities = self.roots.parked = NIL
        for index in range(LAYERS):
            self.roots.layers[index] = NIL
        self.limits, self.handles = default_limits, no_changes
        self.roots.serial = self.inherited.serial = FIRST_SERIAL

    def __dealloc__(self):
        charge_pool(self, -charged_words(self))

    def __init__(self, Limits limits=None, language="scheme"):
        self.limits = default_limits.overridden(limits)
        if language == "python":
            start_python(self)
        elif language != "scheme":
            raise ValueError(f"language must be 'scheme' or 'python', not {language!r}")

    @property
    def language(self):
        """The guest language: "scheme" or "python"."""
        return "python" if speaks_python(&self.roots) else "scheme"

    @property
    def usage(self):
        """The bytes of `memory` that count against its limit, and the `fuel` and the `seconds` of its last turn."""
        fuel, seconds = unpacked_usage(self.last_usage)
        return import_between_forks("strobe.usage").Usage(max(charged_words(self), 0) * sizeof(Value), fuel, seconds)

    def eval(self, source, *, Limits limits=None, file=None):
        """Evaluates any number of forms as one turn, and returns the last value. `file` is for error reports."""
        return run_turn(self, EVALUATE, None, source_arguments(source, file), limits, True, None)

    def call(self, name, *arguments, Limits limits=None):
        """Calls the named procedure as one turn. The arguments are data, and are never parsed."""
        return run_turn(self, CALL_GLOBAL, name, arguments, limits, True, None)

    def fork(self, *, Limits limits=None):
        """A copy as of the last commit, made in constant time. Neither side sees the other's later writes."""
        return fork_as(self, type(self), self.limits.overridden(limits))

    def __getitem__(self, name):
        return read_binding(self, READ_GLOBAL, name)

    def __setitem__(self, name, value):
        run_turn(self, BIND_GLOBAL, name, (value,), free_of_charge, True, None)

    def __delitem__(self, name):
        run_turn(self, UNBIND_GLOBAL, name, (), free_of_charge, True, None)

    def __contains__(self, name):
        return read_binding(self, IS_BOUND, name)

    def __iter__(self):
        return iter(self.names())

    def history(self, name):
        """The last 8 values that turns committed to the name, oldest first."""
        return read_binding(self, READ_HISTORY, name)

    def names(self):
        """Every global name that is bound, the standard ones included, sorted."""
        return read_binding(self, READ_NAMES, None)


cdef inline Environment blank(kind):
    return Subenvironment.__new__(Subenvironment) if kind is Subenvironment else Environment.__new__(kind)

cdef Environment fork_as(Environment parent, kind, Limits limits):
    cdef Environment child = blank(kind)
    child.limits, child.catalogue = limits, parent.catalogue
    child.roots, child.segment, child.layer = parent.roots, parent.segment, parent.layer
    child.origin, child.revision = parent if parent.is_conversation else parent.origin, parent.revision
    child.roots.exports = NIL
    child.inherited = Inheritance(0 if parent.segment is None else parent.segment.total, parent.roots.serial)
    if parent.roots.layers[parent.layer] != NIL and parent.layer < LAYERS - 1:
        child.layer += 1
    return child

cdef Environment copy_version(Version version, Environment owner):
    cdef Environment copy = blank(type(owner))
    copy.roots, copy.segment, copy.inherited = version.roots, version.segment, version.inherited
    copy.layer, copy.limits = owner.layer, owner.limits
    return copy

cdef inline tuple source_arguments(source, file):
    if not isinstance(source, str):
        raise TypeError(f"source must be a string, not {type(source).__name__}")
    return (False if file is None else str(file), source)

cdef list bound_names(Machine* vm):
    cdef int64_t index, count
    cdef Value name
    cdef set found = set(python_builtins if speaks_python(&vm.roots) else ())
    vm.work.count, vm.memory_words = 0, UNLIMITED
    push_leaves(vm, standard.roots.layers[0])
    for index in range(vm.layer + 1):
        push_leaves(vm, vm.roots.layers[index])
    count, vm.work.count = vm.work.count, 0
    for index in range(count):
        name = public_name(slots(vm.work.data[index])[BINDING_NAME])
        if global_value(vm, name) != UNBOUND and written_name(vm, name) == name:
            found.add(name_to_python(name))
    return sorted(found)

cdef object read_binding(Environment environment, Task task, name):
    """From the last commit, without waiting; but a host function sees the turn that called it."""
    cdef Turn turn
    if environment.holder is not None and parent_for(environment, current_host()) is not environment:
        return run_turn(environment, task, name, (), free_of_charge, True, None)
    turn = new_turn(environment, None)
    try:
        turn.start(environment, free_of_charge, None)
        return access_binding(turn, task, name, ())
    finally:
        turn.close()

cdef object access_binding(Turn turn, Task task, name, tuple arguments):
    cdef Machine* vm = turn.vm
    cdef Value symbol, value
    if task == READ_NAMES:
        return bound_names(vm)
    symbol = symbol_from_python(vm, name)
    if task == READ_HISTORY:
        return [entry[0] for entry in to_python(turn, history_of(vm, symbol), 0)]
    if task == IS_BOUND:
        return global_value(vm, symbol) != UNBOUND
    if task == READ_GLOBAL or task == UNBIND_GLOBAL:
        value = global_value(vm, symbol)
        if value == UNBOUND:
            raise KeyError(name)
        if task == READ_GLOBAL:
            return to_python(turn, value, 0)
    value = python_value(symbol_of(symbol).global_id) if speaks_python(&vm.roots) else UNBOUND
    if task != UNBIND_GLOBAL:
        value = from_host(turn, arguments[0], task == BIND_GLOBAL and speaks_python(&vm.roots))
    if is_instance(value, &host_info) and not has_flag(value, COMMITTED):
        slots(value)[PRIMITIVE_NAME], data_of(value)[IS_GRANTED] = symbol, TRUE
    assign_global(vm, twin_of(vm, symbol) if task == BIND_LIBRARY else symbol, value)
    check_limits(vm)
    return None


def call_library(Environment environment not None, name, *arguments, bint keep=True, Limits limits=None, finish=None):
    """Calls a private procedure of the library as one turn. `finish(result)` runs before the commit, and may raise."""
    return run_turn(environment, CALL_LIBRARY, name, arguments, limits, keep, finish)


def grant(Environment environment not None, name, value):
    """Rebinds one of the library's private names."""
    run_turn(environment, BIND_LIBRARY, name, (value,), free_of_charge, True, None)


def begin_eval(Environment environment not None, source, file, Limits limits):
    """An asynchronous turn that evaluates the source. The caller drives it and closes it."""
    return asynchronous_turn(environment, EVALUATE, None, source_arguments(source, file), limits)


def begin_call(Environment environment not None, name, tuple arguments not None, Limits limits):
    """An asynchronous turn that calls a global procedure. The caller drives it and closes it."""
    return asynchronous_turn(environment, CALL_GLOBAL, name, arguments, limits)


def begin_library_call(Environment environment not None, name, tuple arguments not None, Limits limits):
    """An asynchronous turn that calls a private procedure of the library. The caller drives it and closes it."""
    return asynchronous_turn(environment, CALL_LIBRARY, name, arguments, limits)


def set_stress(bint enabled):
    """For tests: collect at every allocation, and wipe what was freed."""
    global stressing
    stressing = enabled


def initialise(classes, list library):
    """Builds the standard library from its files, each a (name, text). Once, before anything else."""
    global face, standard
    cdef Environment environment = Environment(no_limits)
    cdef Turn turn = new_turn(environment, None)
    cdef Machine* vm
    if standard is not None:
        return
    face, environment.roots.serial = classes, SCHEME_LIBRARY_SERIALS
    clocks = read_both_clocks()
    find_handlers()
    try:
        wait_for_admission(turn)
        turn.start(environment, None, None)
        vm = turn.vm
        vm.limit = vm.young.cells + vm.young.capacity       # a collection would only copy what the commit copies again
        make_stubs(vm)
        empty_stack(vm)
        install_everything(vm)
        install_host_procedures(vm)
        for name, text in library:
            turn.prepare_call(EVALUATE, None, (name, text))
            try:
                turn.advance()
            except face.StrobeError as error:
                raise ImportError(f"Strobe's library is damaged: {name}: {error}") from None
        turn.commit()
        publish_standard_library(vm)
    finally:
        turn.close()
    measure_tick(clocks)
    standard = environment
    Py_INCREF(standard)


cdef void install_everything(Machine* vm) noexcept:
    intern_names(vm)
    install_special_forms(vm)
    install_predicates(vm)
    install_arithmetic(vm)
    install_lists(vm)
    install_arrays(vm)
    install_text(vm)
    install_hash_tables(vm)
    install_records(vm)
    install_control(vm)
    install_ports(vm)
    install_regexps(vm)
    install_scheme_dates(vm)
    install_scheme_json(vm)
    install_scheme_csv(vm)
    install_random_sources(vm)
    install_evaluation(vm)
    install_reflective(vm)
    install_queries(vm)
    install_inlining(vm)
