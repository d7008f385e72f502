# Python's references to values that are not copied: procedures, ports, promises and the like.
#
# The heap moves, so a handle holds a number, and the environment's exports map that to the value. Exports
# are part of a version: a handle from a turn that was discarded finds nothing. A read from outside any turn
# cannot change the version, so it leaves the value `pending`, for the next turn that seals to adopt.

cdef int64_t handle_count = 0


@cython.final
@cython.internal
@cython.no_gc_clear
cdef class HandleChanges:
    """What an environment's next turn must do to its exports. Most environments have none, and share `no_changes`."""

    cdef dict pending
    cdef list released

cdef HandleChanges no_changes = HandleChanges()

cdef HandleChanges own_changes(Environment environment):
    cdef HandleChanges fresh
    if environment.handles is no_changes:
        fresh = HandleChanges()     # which may collect a handle, and so come here again
        if environment.handles is no_changes:
            environment.handles = fresh
    return environment.handles


@cython.no_gc_clear
cdef class Handle:
    """A guest's value that stays in its environment. It can only be passed back."""

    cdef Environment environment
    cdef int64_t number
    cdef uint64_t identity
    cdef int64_t host_call      # that it is an argument of, or 0
    cdef str description

    def __init__(self):
        raise TypeError("only an environment makes these")

    def __dealloc__(self):
        if self.environment is None:
            return
        if self.environment.handles.pending:
            self.environment.handles.pending.pop(self.number, None)
        if self.may_be_exported():
            own_changes(self.environment).released = self.environment.handles.released or []
            self.environment.handles.released.append(self.number)

    cdef bint may_be_exported(self) noexcept:
        return self.environment.holder is not None or trie_find(self.environment.roots.exports, self.number) != NIL

    cdef bint is_live(self) except -1:
        return self.may_be_exported() or self.number in (self.environment.handles.pending or ())

    def __eq__(self, other):
        if not isinstance(other, Handle):
            return NotImplemented
        cdef Handle that = other
        # The serials of a discarded turn are given out again.
        return self is that or (self.environment is that.environment and self.identity == that.identity
                                and self.is_live() and that.is_live())

    def __hash__(self):
        return hash(self.identity)

    def __repr__(self):
        return self.description

    def __reduce__(self):
        raise TypeError(f"{self.description} cannot leave its environment")


@cython.final
@cython.no_gc_clear
cdef class Procedure(Handle):
    """
    A guest's procedure, or anything else that it can call. Each call is a turn of the environment that it came from, which
    it keeps alive.
    """

    def __call__(self, *arguments, Limits limits=None):
        return run_turn(self.environment, CALL_HANDLE, self, arguments, limits, True, None)

    def call_async(self, *arguments, Limits limits=None):
        """Like a call, in the way of `Environment.eval_async`."""
        return face.run_async(lambda: asynchronous_turn(self.environment, CALL_HANDLE, self, arguments, limits))


cdef bint is_callable_value(Machine* vm, Value value) noexcept:
    return is_procedure(value) or (is_object(value) and has_trait(kind_of(value), OF_PYTHON)
                                   and special(vm, value, "__call__") != ABSENT)

cdef void put_python_handle(Machine* vm, Value value) noexcept:
    cdef bint is_class = has_kind(value, CLASS)
    cdef Value name = (signature_of(value)[SIGNATURE_NAME] if is_function(value) else class_name(vm, value) if is_class
                       else value)
    put_format(vm, "<function %t>" if is_function(value) else "<class '%t'>" if is_class else "<%T object>", &name)

cdef Handle make_handle(Turn turn, Value value):
    global handle_count
    cdef Machine* vm = turn.vm
    cdef Handle handle = Procedure.__new__(Procedure) if is_callable_value(vm, value) else Handle.__new__(Handle)
    cdef Printer printer = Printer(vm, ABBREVIATE, 0)
    handle_count += 1
    handle.environment, handle.number, handle.identity = turn.environment, handle_count, eqv_hash(vm, value, INTERNAL)
    handle.host_call, vm.text.count = turn.host_call, 0
    if is_function(value) or is_object(value) and has_trait(kind_of(value), OF_PYTHON):
        put_python_handle(vm, value)
    else:
        put_opaque(&printer, value)
    handle.description = text_to_python(vm.text.data, vm.text.count)
    if turn.parent is None:
        if turn.environment.handles.pending is None:
            own_changes(turn.environment).pending = {}
        turn.environment.handles.pending[handle.number] = (value, turn.kept)
    else:
        export(vm, handle.number, value)
    return handle

cdef inline void export(Machine* vm, int64_t number, Value value) noexcept nogil:
    vm.roots.exports = trie_put(vm, vm.roots.exports, make2(vm, EXPORT, fixnum(number), value))

cdef Value pending_value(Turn turn, Value value, Segment source) noexcept:
    """Where the turn has a value that was read from that version. UNBOUND if it has compacted it away."""
    cdef int64_t serial = header_serial(cells(value)[0]) if is_pointer(value) else 0
    cdef bint is_fixed = serial == 0 or serial >= SCHEME_LIBRARY_SERIALS
    return value if source is turn.kept or is_fixed else find_by_serial(turn.segment, serial)

cdef Value handle_value(Turn turn, Handle handle) except -1:
    cdef Value value = UNBOUND, leaf = trie_find(turn.vm.roots.exports, handle.number)
    if handle.environment is not turn.environment:
        raise face.EvalError(f"{handle!r} belongs to another environment")
    if leaf != NIL:
        return slots(leaf)[EXPORT_VALUE]
    if handle.number in (turn.environment.handles.pending or ()):
        address, source = turn.environment.handles.pending[handle.number]
        value = pending_value(turn, address, source)
    if value == UNBOUND:
        raise face.EvalError(f"{handle!r} comes from a turn that was discarded")
    return value

cdef int adopt_pending(Turn turn) except -1:
    cdef Value value
    turn.adopted = turn.environment.handles.pending.copy()
    for number, (address, source) in turn.adopted.items():
        if trie_find(turn.vm.roots.exports, number) == NIL:
            value = pending_value(turn, address, source)
            if value != UNBOUND:
                export(turn.vm, number, value)
    return 0

cdef int drop_released(Turn turn) except -1:
    released, turn.environment.handles.released = turn.environment.handles.released, None
    for number in released:
        turn.vm.roots.exports = trie_remove(turn.vm, turn.vm.roots.exports, number)
    turn.note_dropped(released)
    return 0
