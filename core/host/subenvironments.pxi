# The environments that a guest forks for itself. Each is a whole version, isolated like a host's fork.
#
# A Guest never changes: evaluating in one makes the next, which the library stores in the heap. So they
# commit, roll back and fork with their owner. They run on its fuel, and it is charged for the segments that
# they keep alive and it does not.

@cython.final
@cython.internal
@cython.no_gc_clear
cdef class Guest(Environment):
    cdef int64_t words


cdef PyTypeObject* guest_type = <PyTypeObject*>Guest

cdef inline bint is_guest(Value host) noexcept nogil:
    return host_of(host).ob_type == guest_type

cdef inline int64_t host_size(Value host) noexcept nogil:
    """Returns the words that a turn is charged for holding the Python object."""
    return (<Guest>host_of(host)).words if is_guest(host) else own_size(host)


cdef Guest copy_as_guest(Version original, int layer):
    cdef Guest guest = Guest.__new__(Guest)
    guest.roots, guest.segment, guest.inherited, guest.layer = original.roots, original.segment, original.inherited, layer
    guest.words = HOST_OBJECT_WORDS
    guest.roots.exports = guest.roots.parked = NIL
    return guest

cdef int64_t weigh_guests(Machine* vm, list hosts, Segment shared, int64_t inherited_serial) except -1:
    """The words that the guests among them keep alive, beyond that chain of segments and what was inherited."""
    global seal_count
    cdef list guests = [host for host in hosts if type(host) is Guest]
    cdef Segment segment = shared
    cdef int64_t words = 0
    seal_count += 1
    while guests and segment is not None:
        segment.counted, segment = seal_count, segment.parent
    while guests:
        segment = (<Guest>guests.pop()).segment
        while segment is not None and segment.counted != seal_count and segment.serial > inherited_serial:
            guests += [host for host in segment.hosts or () if type(host) is Guest]
            segment.counted, words, segment = seal_count, words + segment.own, segment.parent
            vm.fuel_reserve -= 20
    return words

cdef Guest weighed(Guest guest, Segment shared, Machine* vm):
    guest.words = HOST_OBJECT_WORDS + weigh_guests(vm, [guest], shared, guest.inherited.serial)
    return guest

cdef int bound_history(Guest guest, int64_t words_before, Segment shared, Machine* vm) except -1:
    """Shortens the history of a new guest that has grown past half of its owner's limit, which it must leave room in."""
    cdef int64_t step = (vm.memory_words >> 4) + 1
    cdef Segment floor
    # Only at each step of its growth, so that a guest with that much live data is not compacted at every call.
    if guest.words > 8 * step and guest.words // step > words_before // step:
        floor = common_ancestor(guest.segment, shared)
        guest.segment = seal(vm, guest.segment, floor, &guest.inherited, True)
        guest.segment = shorten_history(vm, guest.segment, floor, &guest.inherited,
                                        weighed(guest, shared, vm).words - 7 * step, SLIGHT_VALUE)
        guest.roots = vm.roots
        weighed(guest, shared, vm)
    return 0


def _fork_running_turn():
    cdef Turn owner = current_host()
    owner.park()
    return copy_as_guest(owner, owner.environment.layer)


def _call_in_guest(Guest original not None, name, list arguments not None):
    """Returns the next version, and the value of the library's procedure."""
    cdef Turn owner = current_host()
    cdef Guest guest = copy_as_guest(original, original.layer)
    cdef Turn turn = new_turn(guest, None)
    cdef int64_t handles
    try:
        wait_for_admission(turn)
        turn.start(guest, None, owner)
        turn.prepare_call(CALL_LIBRARY, name, tuple(arguments))
        turn.advance()
        handles, result = handle_count, turn.result()
        if handle_count > handles or turn.vm.suspended:
            raise face.EvalError("the value is not plain data, so it cannot leave its environment")
        turn.commit()
        bound_history(weighed(guest, owner.segment, turn.vm), original.words, owner.segment, turn.vm)
        return [guest, result]
    finally:
        turn.close()


def _planning_host(*arguments):
    __import__("strobe.planning.scheme")
    return modules["strobe.planning.scheme"].call(*arguments)


cdef int install_guests(Machine* vm) except -1:
    for name, function in (("%fork-running-turn", _fork_running_turn), ("%call-in-guest", _call_in_guest),
                           ("%logic-host", _logic_host), ("%planning-host", _planning_host)):
        procedure = host_procedure(vm, function)
        slots(procedure)[PRIMITIVE_NAME] = FALSE
        set_global(vm, twin_of(vm, symbol_from_python(vm, name)), procedure)
    return 0
