# Calls and polls, off the fast path. Each function here starts and ends with the machine stopped.
#
# A procedure is a closure or a PRIMITIVE: a C function, a name, and any data. Continuations, parameters,
# record procedures and host functions are all primitives. A primitive never calls a procedure; it rewrites
# its frame into that call and returns CALL_AGAIN, so nothing recurses on the C stack.

cdef enum:
    PRIMITIVE_INFO = 1          # an aligned pointer, which the collector takes for a fixnum
    PRIMITIVE_NAME = 2
    PRIMITIVE_DATA = 3

cdef Value values_primitive, apply_primitive, raise_primitive


cdef inline Primitive* primitive_of(Value primitive) noexcept nogil:
    return <Primitive*>slots(primitive)[PRIMITIVE_INFO]

cdef inline bint is_instance(Value value, Primitive* info) noexcept nogil:
    return has_kind(value, PRIMITIVE) and primitive_of(value) == info

cdef inline Value* data_of(Value primitive) noexcept nogil:
    return slots(primitive) + PRIMITIVE_DATA

cdef inline int variant(Machine* vm) noexcept nogil:
    return primitive_of(vm.callee).variant

cdef inline Value make_primitive(Machine* vm, Primitive* info, Value name, int64_t data_count) noexcept nogil:
    """The caller fills the data."""
    cdef Value* cell = new_object(vm, PRIMITIVE, PRIMITIVE_NAME + data_count)
    cell[PRIMITIVE_INFO], cell[PRIMITIVE_NAME] = <Value>info, name
    return object_at(cell)

cdef Value* immortal_object(Machine* vm, Kind kind, int64_t count) noexcept nogil:
    """Zeroed, and outside any segment. Only for start-up."""
    cdef Value* cell = <Value*>memset(resize(vm, NULL, (count + 1) * sizeof(Value)), 0, (count + 1) * sizeof(Value))
    vm.roots.serial += 1
    cell[0] = with_serial(make_header(kind, count + 1), vm.roots.serial) | COMMITTED
    return cell

cdef Value define_variant(Machine* vm, const char* name, PrimitiveFunction function, int64_t least, int64_t most,
                          int which) noexcept nogil:
    cdef Primitive* info = <Primitive*>resize(vm, NULL, sizeof(Primitive))
    cdef Value* cell = immortal_object(vm, PRIMITIVE, PRIMITIVE_NAME)
    info[0] = Primitive(function, least, most, which)
    cell[PRIMITIVE_INFO], cell[PRIMITIVE_NAME] = <Value>info, intern_ascii(vm, name)
    set_global(vm, twin_of(vm, cell[PRIMITIVE_NAME]), object_at(cell))
    return object_at(cell)

cdef Value define(Machine* vm, const char* name, PrimitiveFunction function, int64_t least, int64_t most) noexcept nogil:
    return define_variant(vm, name, function, least, most, 0)


cdef inline Value call_instead(Machine* vm, Value procedure, int64_t count) noexcept nogil:
    vm.frame[CALLEE], vm.argc = procedure, count
    return CALL_AGAIN

cdef inline Value call_with_one(Machine* vm, Value procedure, Value argument) noexcept nogil:
    vm.frame[ARGUMENTS] = argument
    return call_instead(vm, procedure, 1)

cdef Value delegate(Machine* vm, const char* name) noexcept nogil:
    """Leaves this call to a procedure of the library."""
    return call_instead(vm, library_value(vm, intern_ascii(vm, name)), vm.argc)

cdef Value bound_value(Machine* vm, Value name) noexcept nogil:
    cdef Value value = global_value(vm, name)
    return unbound_variable(vm, name) if value == UNBOUND else value

cdef Value fetch_bound(Machine* vm, uint32_t identifier) noexcept nogil:
    cdef Value value = fetch_global(vm, identifier)
    return unbound_variable(vm, global_name(identifier)) if value == UNBOUND else value


cdef inline bint must_poll(Machine* vm) noexcept nogil:
    return vm.fuel < vm.alarm

cdef Status poll(Machine* vm) noexcept nogil:
    """The only place where the heap moves."""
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
        start_message(vm, FALSE, "not a procedure:")
        raise_message(vm, PLAIN_ERROR, list1(vm, callee))
    info, vm.callee = primitive_of(callee), callee
    if unlikely(count < info.least or count > info.most):
        wrong_count(vm, callee, info.least, info.most)
    vm.fuel -= 2 + (count >> 1)
    return info.function(vm, vm.frame + ARGUMENTS, count)

cdef void call_handler(Machine* vm) noexcept nogil:
    """After a raise. The handler may not return, so the frame of a primitive that raised can be used again."""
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
    if status == RUNNING:
        status = dispatch_loop(vm, OP_START, NULL)
    vm.escape = NULL
    retake_gil(vm)
    return <Status>status
