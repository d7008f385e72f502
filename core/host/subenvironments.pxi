# The environments that a program forks for itself. Each is a whole version, isolated like a host's fork.
#
# A Subenvironment never changes: evaluating in one makes the next, which the library stores in the heap. So they
# commit, roll back and fork with their owner. They run on its fuel, and it is charged for the segments that
# they keep alive and it does not.

@cython.final
@cython.internal
@cython.no_gc_clear
cdef class Subenvironment(Environment):
    cdef int64_t words


cdef PyTypeObject* subenvironment_type = <PyTypeObject*>Subenvironment

cdef inline bint is_subenvironment(Value host) noexcept nogil:
    return host_of(host).ob_type == subenvironment_type

cdef inline int64_t host_size(Value host) noexcept nogil:
    """Returns the words that a turn is charged for holding the Python object."""
    return (<Subenvironment>host_of(host)).words if is_subenvironment(host) else own_size(host)


cdef Subenvironment copy_as_subenvironment(Version original, int layer):
    cdef Subenvironment child = Subenvironment.__new__(Subenvironment)
    child.roots, child.segment, child.inherited, child.layer = original.roots, original.segment, original.inherited, layer
    child.words = HOST_OBJECT_WORDS
    child.roots.exports = child.roots.parked = NIL
    return child

cdef int64_t weigh_subenvironments(Machine* vm, list hosts, Segment shared, int64_t inherited_serial) except -1:
    """Returns the words that the subenvironments among `hosts` keep alive, beyond `shared` and what was inherited."""
    global seal_count
    cdef list children = [host for host in hosts if type(host) is Subenvironment]
    cdef Segment segment = shared
    cdef int64_t words = 0
    seal_count += 1
    while children and segment is not None:
        segment.counted, segment = seal_count, segment.parent
    while children:
        segment = (<Subenvironment>children.pop()).segment
        while segment is not None and segment.counted != seal_count and segment.serial > inherited_serial:
            children += [host for host in segment.hosts or () if type(host) is Subenvironment]
            segment.counted, words, segment = seal_count, words + segment.own, segment.parent
            vm.fuel_reserve -= 20
    return words

cdef Subenvironment weighed(Subenvironment child, Segment shared, Machine* vm):
    child.words = HOST_OBJECT_WORDS + weigh_subenvironments(vm, [child], shared, child.inherited.serial)
    return child

cdef int bound_history(Subenvironment child, int64_t words_before, Segment shared, Machine* vm) except -1:
    """Shortens the history of a subenvironment that has grown past half of its owner's limit, to leave the owner room."""
    cdef int64_t step = (vm.memory_words >> 4) + 1
    cdef Segment floor
    # Only at each step of its growth, so that one with that much live data is not compacted at every call.
    if child.words > 8 * step and child.words // step > words_before // step:
        floor = common_ancestor(child.segment, shared)
        child.segment = seal(vm, child.segment, floor, &child.inherited, True)
        child.segment = shorten_history(vm, child.segment, floor, &child.inherited,
                                        weighed(child, shared, vm).words - 7 * step, SLIGHT_VALUE)
        child.roots = vm.roots
        weighed(child, shared, vm)
    return 0


def _fork_running_turn():
    cdef Turn owner = current_host()
    owner.park()
    return copy_as_subenvironment(owner, owner.environment.layer)


def _call_in_subenvironment(Subenvironment original not None, name, list arguments not None):
    """Returns the next version, and the value of the library's procedure."""
    cdef Turn owner = current_host()
    cdef Subenvironment child = copy_as_subenvironment(original, original.layer)
    cdef Turn turn = new_turn(child, None)
    cdef int64_t handles
    try:
        wait_for_admission(turn)
        turn.start(child, None, owner)
        turn.prepare_call(CALL_LIBRARY, name, tuple(arguments))
        turn.advance()
        handles, result = handle_count, turn.result()
        if handle_count > handles or turn.vm.suspended:
            raise face.EvalError("the value is not plain data, so it cannot leave its environment")
        turn.commit()
        bound_history(weighed(child, owner.segment, turn.vm), original.words, owner.segment, turn.vm)
        return [child, result]
    finally:
        turn.close()


def _planning_host(*arguments):
    __import__("strobe.planning.scheme")
    return modules["strobe.planning.scheme"].call(*arguments)


cdef int install_host_procedures(Machine* vm) except -1:
    for name, function in (("%fork-running-turn", _fork_running_turn), ("%call-in-guest", _call_in_subenvironment),
                           ("%logic-host", _logic_host), ("%planning-host", _planning_host),
                           ("%calls", _operate_on_calls), ("%calls-for-python", _operate_on_calls_for_python)):
        procedure = host_procedure(vm, function, False)
        slots(procedure)[PRIMITIVE_NAME] = FALSE
        set_global(vm, twin_of(vm, symbol_from_python(vm, name)), procedure)
    define(vm, "%python-entry", find_python_entry, 1, 1)
    return 0
