# Calls and polls, off the fast path. Each function here starts and ends with the machine stopped.

cdef enum:
    CALL_COST = 2               # of a primitive, before its arguments and its work


cdef Value bound_value(Machine* vm, Value name) noexcept nogil:
    cdef Value value = global_value(vm, name)
    return unbound_variable(vm, name) if value == UNBOUND else value

cdef Value fetch_bound(Machine* vm, uint32_t identifier) noexcept nogil:
    cdef Value value = fetch_global(vm, identifier)
    return unbound_variable(vm, global_name(identifier)) if value == UNBOUND else value


cdef inline Value current_version(Machine* vm, Value closure) noexcept nogil:
    """Returns the closure that `constrain!` has put in this one's place, or itself."""
    cdef Value version
    if not is_redefined(vm, AMENDMENTS) or is_unmarked(closure):
        return closure
    version = library_entry(vm, names.amendments, closure)
    return version if is_closure(version) else closure

cdef void note_amendments(Machine* vm) noexcept nogil:
    cdef Value table = library_value(vm, names.amendments)
    if has_kind(table, TABLE) and table_count(vm, table):
        vm.roots.redefined |= 1ULL << AMENDMENTS
        update_dispatch(vm)


cdef inline bint must_poll(Machine* vm) noexcept nogil:
    return vm.fuel < vm.alarm

cdef Status poll(Machine* vm) noexcept nogil:
    """Collects, refuels and ends a time slice, as each is due. It is the only place where the heap moves."""
    cdef Status status = collect(vm) if vm.alarm else RUNNING
    charge(vm, 0)
    if status == RUNNING and vm.slice_ended:
        vm.slice_ended, vm.is_long = False, True
        return SLICE_ENDED
    return status

cdef inline void enter_closure(Machine* vm) noexcept nogil:
    """Readies the frame of the current call for the closure's first instruction."""
    vm.frame[CALLEE] = current_version(vm, vm.frame[CALLEE])
    cdef Prologue* prologue = prologue_of(entry_of(vm.frame[CALLEE]))
    cdef int64_t required = prologue.arity if prologue.arity >= 0 else ~prologue.arity
    if vm.argc < required or vm.argc > required and prologue.arity >= 0:
        wrong_count(vm, vm.frame[CALLEE], required, required if prologue.arity >= 0 else UNLIMITED)
    if vm.frame + prologue.frame_size > vm.stack_limit:
        make_room(vm, prologue.frame_size)
    if prologue.arity < 0:
        args = vm.frame + ARGUMENTS + required
        args[0] = NIL if vm.argc == required else list_of(vm, args, vm.argc - required, NIL)
    vm.fuel -= prologue.cost + 1

cdef inline Value call_primitive(Machine* vm, Value callee, int64_t count) noexcept nogil:
    cdef Primitive* info
    if unlikely(not has_kind(callee, PRIMITIVE)):
        if speaks_python(&vm.roots) or is_closure(callee):
            return python_hooks.call(vm)
        start_message(vm, FALSE, "not a procedure:")
        raise_message(vm, PLAIN_ERROR, list1(vm, callee))
    info, vm.callee = primitive_of(callee), callee
    if unlikely(count < info.least) or unlikely(count > info.most):
        return python_hooks.call(vm) if speaks_python(&vm.roots) else wrong_count(vm, callee, info.least, info.most)
    vm.fuel -= CALL_COST + (count >> 1)
    return info.function(vm, vm.frame + ARGUMENTS, count)

cdef void call_handler(Machine* vm) noexcept nogil:
    """Calls the current handler on what was raised. It never returns there, so a primitive's frame can be used again."""
    if vm.argc == AT_INSTRUCTION:
        open_frame_above(vm)
    call_with_one(vm, library_value(vm, names.signal), vm.registers.value)

cdef Status run_protected(Machine* vm) noexcept nogil:
    """Runs until the turn ends or the driver is needed. It is entered and left with the GIL."""
    cdef jmp_buf escape
    cdef int status
    if unlikely(vm.is_long):
        vm.is_long, vm.thread_state = False, PyEval_SaveThread()
    vm.escape = &escape
    status = catch_jump(escape)
    if status != RUNNING:
        abandon_scratch(vm)
    if status == RAISED and vm.registers.handlers != NIL:
        call_handler(vm)
        status = RUNNING
    elif status == RAISED and speaks_python(&vm.roots) and python_hooks.unwind(vm):
        status = RUNNING
    if status == RUNNING:
        status = dispatch_loop(vm, OP_START, NULL)
    vm.escape = NULL
    retake_gil(vm)
    return <Status>status
