# Fuel, the clock, Ctrl-C and the non-local exit that ends a run.
#
# A unit of fuel is about four instructions, or a few nanoseconds of a primitive's work. It is
# handed out in slices. The first is short and keeps the GIL; the later ones release it.
#
# `throw` jumps straight to `run_protected`, so no Python reference may be live in between. Code that
# holds such references runs with no escape: there a limit is noted in `vm.deferred`, the work
# goes on, and the caller checks.

cdef enum:
    FIRST_SLICE = 20_000
    LATER_SLICE = 2_000_000
    MAX_DEPTH = 2_000           # of recursion on the C stack, in forms or in converted values

cdef int64_t UNLIMITED = 1LL << 60


cdef void throw(Machine* vm, Status status) noexcept nogil:
    if vm.escape == NULL:
        Py_FatalError("strobe: the process is out of memory")
    long_jump(vm.escape[0], status)

cdef void reach_limit(Machine* vm, Status status) noexcept nogil:
    if vm.escape != NULL:
        throw(vm, status)
    if vm.deferred == RUNNING:
        vm.deferred = status

cdef void pass_limit(Machine* vm, const char* which) noexcept nogil:
    vm.limit_passed = which
    reach_limit(vm, PAST_LIMIT)


cdef inline void charge(Machine* vm, int64_t units) noexcept nogil:
    vm.fuel -= units
    if unlikely(vm.fuel < 0):
        refuel(vm)

cdef inline void charge_estimate(Machine* vm, double units) noexcept nogil:
    charge(vm, <int64_t>units if units < 1e15 else 1_000_000_000_000_000)

cdef inline int64_t fuel_left(Machine* vm) noexcept nogil:
    return vm.fuel + vm.fuel_reserve

cdef inline void set_fuel(Machine* vm, int64_t total, int64_t slice_size) noexcept nogil:
    vm.fuel = min(total, slice_size)
    vm.fuel_reserve = total - vm.fuel

cdef void refuel(Machine* vm) noexcept nogil:
    cdef Status status
    if fuel_left(vm) < 0:
        reach_limit(vm, OUT_OF_FUEL)
        return
    # A deadline wants frequent looks at the clock, and so does a thread that keeps the GIL.
    set_fuel(vm, fuel_left(vm), LATER_SLICE if vm.escape != NULL and not vm.deadline and not vm.yields
             else 10 * FIRST_SLICE)
    retake_gil(vm)
    status = check_interrupts(vm)
    if vm.yields:
        vm.slice_ended = True
        request_collection(vm)      # for the poll that comes with it
    if status != RUNNING:
        reach_limit(vm, status)
    elif vm.escape != NULL:
        release_gil(vm)

cdef inline void release_gil(Machine* vm) noexcept nogil:
    if vm.thread_state == NULL:
        vm.thread_state = PyEval_SaveThread()

cdef inline void retake_gil(Machine* vm) noexcept nogil:
    """Call it before a function `with gil` too. That alone would crash a daemon thread once Python has exited."""
    if vm.thread_state != NULL:
        PyEval_RestoreThread(vm.thread_state)
        vm.thread_state = NULL

cdef double seconds_left(Machine* vm) noexcept nogil:
    retake_gil(vm)
    with gil:
        return vm.deadline - monotonic()

cdef Status check_interrupts(Machine* vm) noexcept with gil:
    try:
        PyErr_CheckSignals()
        return OUT_OF_TIME if vm.deadline and monotonic() > vm.deadline else RUNNING
    except BaseException as error:
        keep_error(vm, error)
        return RUNNING if vm.uninterruptible else PYTHON_ERROR


cdef inline void descend(Machine* vm) noexcept nogil:
    """Counts a level of recursion on the C stack, and ends the turn past MAX_DEPTH. `vm.depth -= 1` closes it."""
    vm.depth += 1
    if unlikely(vm.depth > MAX_DEPTH):
        pass_limit(vm, "the program is nested more than 2,000 deep")
    charge(vm, 4)


ctypedef Value (*PythonStep)(Machine* vm, Value* args, int variant) except -1
ctypedef Value (*StepRunner)(Machine* vm, PythonStep step, Value* args, int variant) noexcept nogil

cdef Value in_python(Machine* vm, PythonStep step, Value* args, int variant) noexcept nogil:
    """Runs a step that needs the GIL and Python objects, and throws only once it has let go of both."""
    cdef jmp_buf* escape = vm.escape
    cdef Value result
    if vm.thread_state != NULL:
        # Such steps come in runs, and beside a busy thread each wait for the GIL is 5 ms. So keep it for a short slice.
        retake_gil(vm)
        if not vm.yields:
            set_fuel(vm, fuel_left(vm), min(vm.fuel, FIRST_SLICE))
    vm.escape = NULL
    result = (<StepRunner><void*>run_step)(vm, step, args, variant)
    vm.escape = escape
    if vm.deferred != RUNNING and escape != NULL:
        throw(vm, vm.deferred)
    return result

cdef Value run_step(Machine* vm, PythonStep step, Value* args, int variant) noexcept:
    # CPython's own arithmetic runs the handlers of signals, so a step of a turn that must go on is tried again.
    for _ in range(10 if vm.uninterruptible else 1):
        try:
            return step(vm, args, variant)
        except MemoryError:
            vm.deferred = OUT_OF_MEMORY
            return 0
        except BaseException as error:
            keep_error(vm, error)
    vm.deferred = PYTHON_ERROR
    return 0
