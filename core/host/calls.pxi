# A turn's calls of host functions. Most simply return. Others run in parallel, or wait for approval: strobe/calls.py
# keeps those for the turn, and the guest's library schedules its own tasks around them.

cdef enum:
    HOST_CALL_COST = 100
    HOST_FAILURE_COST = 500
    BYTES_A_CALL = 1024     # about what the host holds for a coroutine and its task

cdef object call_watcher = None     # a context variable, once anything has watched: see `watch_calls`
cdef Value parallel_task = 0        # the library's parameter of that name, once it has been looked up


cdef inline bint is_internal_grant(Value name) noexcept:
    """Says whether the name is that of the library's or an adapter's own host function."""
    if not is_symbol(name):
        return False
    return symbol_of(name).name[0] == c'%' or symbol_of(name).name[0] == c'_' == symbol_of(name).name[1]

cdef inline bint answers_python(Machine* vm) noexcept:
    """Says whether the host function that is being called gives Python's values. The library's own give Scheme's."""
    cdef Value callee = vm.frame[CALLEE], name = name_of(callee)
    if not speaks_python(&vm.roots) or is_symbol(name) and symbol_of(name).name[0] == c'%':
        return False
    return data_of(callee)[IS_GRANTED] != NIL

cdef Value twin_value(Machine* vm, str name) except -1:
    return global_value(vm, twin_of(vm, symbol_from_python(vm, name)))

cdef bint is_in_parallel_map(Turn turn) except -1:
    global parallel_task
    if parallel_task == 0:
        parallel_task = twin_value(turn.vm, "%parallel-task")
    return not turn.joined and parameter_value(turn.vm, parallel_task) != FALSE

cdef inline Value present_callee(Turn turn) noexcept:
    """Returns the host function that the turn is calling or, once it has been parked, was."""
    return parked_registers(turn.roots.parked).value if turn.vm == NULL else turn.vm.registers.value

cdef inline Value name_in_errors(Value callee) noexcept:
    return name_of(callee) if is_instance(callee, &host_info) else callee

cdef object calls_of(Turn turn):
    cdef Keeper keeper
    if turn.calls is None:
        keeper = None if turn.environment is None else turn.environment.keeper
        turn.calls = import_between_forks("strobe.calls").Calls(turn, None if keeper is None else keeper.pool)
    return turn.calls


cdef object call_host(Turn turn):
    """Makes the call that the machine has stopped at. Returns None, or an awaitable for which the turn has been parked."""
    global hosting_turn, host_calls
    cdef Machine* vm = turn.vm
    cdef void* outer = hosting_turn
    cdef int64_t index
    cdef bint failed = False
    cdef bint in_parallel = unlikely(vm.registers.parameters != NIL) and is_in_parallel_map(turn)
    cdef dict keywords = None
    turn.copied_words, vm.registers.value = 0, vm.frame[CALLEE]
    turn.answers_python = answers_python(vm)
    function = <object>host_of(data_of(vm.frame[CALLEE])[HOST_FUNCTION])
    if unlikely(call_watcher is not None or turn.span is not None):
        function = call_watched(turn, function)
    vm.fuel -= HOST_CALL_COST
    host_calls += 1
    turn.host_call = host_calls
    if turn.environment.handles.released:
        drop_released(turn)
    if vm.argc and unlikely(has_kind(vm.frame[CALLEE + vm.argc], VALUES)):
        if has_kind(slots(vm.frame[CALLEE + vm.argc])[CONTENT], DICT):
            keywords, vm.argc = to_python(turn, slots(vm.frame[CALLEE + vm.argc])[CONTENT], 0), vm.argc - 1
    arguments = PyTuple_New(vm.argc)
    for index in range(vm.argc):
        argument = to_python(turn, vm.frame[ARGUMENTS + index], 0)
        Py_INCREF(argument)
        PyTuple_SET_ITEM(arguments, index, argument)
    check_limits(vm)
    hosting_turn, turn.arguments_of_call, turn.keywords_of_call = <void*>turn, arguments, keywords
    try:
        result = PyObject_Call(function, arguments, NULL if keywords is None else <void*>keywords)
        # Strobe's own awaitables can also be waited for in place.
        if is_awaitable(result) and not turn.asynchronous and hasattr(result, "wait_in_place"):
            result = result.wait_in_place(turn.deadline - monotonic() if turn.deadline else None)
    except Exception as error:
        result, failed = error, True
    finally:
        hosting_turn = outer
    if not failed and is_awaitable(result):
        if may_defer(turn, result, in_parallel):
            defer_call(turn, result)
            return None
        if turn.asynchronous:
            turn.park()
            return result
        getattr(result, "close", bool)()
        advice = ("a forked environment cannot do that" if type(turn.environment) is Subenvironment
                  else "use eval_async or ask_async")
        result, failed = face.EvalError(f"this host function must be awaited: {advice}"), True
    return_from_host(turn, result, failed)
    return None

cdef inline int end_host_call(Turn turn) except -1:
    """Readies the machine to go on after a host function, unless a limit has been passed meanwhile."""
    dismiss_callbacks(turn)
    wake_listeners()
    turn.arguments_of_call = turn.keywords_of_call = None
    if turn.vm == NULL:
        if turn.pool is not None:
            turn.fit_pool(SLIGHT_SCRATCH, LEAST_SCRATCH)
        turn.unpark()
    if turn.deadline and monotonic() > turn.deadline:
        raise limit_error(turn.vm, OUT_OF_TIME)
    if fuel_left(turn.vm) < 0:
        raise limit_error(turn.vm, OUT_OF_FUEL)
    turn.copied_words = 0
    return 0

cdef int return_from_host(Turn turn, result, bint failed) except -1:
    cdef Value message, name
    if failed and isinstance(result, face.LimitError):
        dismiss_callbacks(turn)
        wake_listeners()
        raise result
    if failed and await_approval(turn, result):
        return 0
    end_host_call(turn)
    cdef Machine* vm = turn.vm
    if not failed:
        call_with_one(vm, values_primitive, from_host(turn, result, turn.answers_python))
        return 0
    charge(vm, HOST_FAILURE_COST)
    # What Python's exceptions say is not for guests. Strobe's own messages are.
    text = result.message if isinstance(result, face.StrobeError) else "the host function failed"
    name = name_in_errors(vm.registers.value)
    if is_symbol(name) and not is_internal_grant(name):
        text = f"{name_to_python(name)}: {text}"
    message = string_from_python(vm, text)
    message = make_condition(vm, PLAIN_ERROR, message, NIL, current_place(vm))
    slots(message)[CONDITION_CAUSE] = hold_object(vm, result)
    call_with_one(vm, raise_primitive, message)
    return 0


cdef object call_watched(Turn turn, function):
    """Returns the function, or one that calls it through the watcher of the present context and the turn's span."""
    cdef Value callee = turn.vm.frame[CALLEE]
    watcher, watched = None if call_watcher is None else get_value(call_watcher), function
    if watcher is not None and watcher.environment is None:
        watcher.environment = turn.environment
    if watcher is None and turn.span is None or is_internal_grant(name_of(callee)):
        return function
    name = name_to_python(name_of(callee)) if data_of(callee)[IS_GRANTED] == TRUE else None
    # The turns of other environments, which this one may cause, are not for its caller to see.
    if watcher is not None and watcher.environment is turn.environment and name is not None:
        watched = watcher.watched(name, function)
    if turn.span is not None and data_of(callee)[IS_GRANTED] != NIL:
        watched = turn.span.watched(name or getattr(function, "__name__", "function"), watched)
    return watched

cdef bint may_defer(Turn turn, awaitable, bint in_parallel) except -1:
    """Strobe's own awaitables, which can be waited for in place, are not a Python guest's to await."""
    if hasattr(awaitable, "wait_in_place"):
        return in_parallel and getattr(awaitable, "may_overlap", False)
    return in_parallel or turn.answers_python

cdef int hand_to_library(Turn turn, bint is_deferred, name, detail) except -1:
    """Ends the host call with a call of the library on the name, the detail, and all that it needs to call again."""
    cdef bint for_python = turn.answers_python
    arguments, keywords = turn.arguments_of_call, turn.keywords_of_call
    end_host_call(turn)
    cdef Machine* vm = turn.vm
    cdef Value callee = vm.registers.value
    cdef Place place
    vm.frame[ARGUMENTS], vm.frame[ARGUMENTS + 1] = from_host(turn, name, for_python), from_host(turn, detail, for_python)
    vm.frame[ARGUMENTS + 2], vm.frame[ARGUMENTS + 3] = callee, from_host(turn, list(arguments), for_python)
    if for_python:
        vm.frame[ARGUMENTS + 4] = guest_from_host(turn, keywords or {}, 0)
        call_instead(vm, builtin_value(vm, "_ToolCall") if is_deferred else builtin_value(vm, "_call_if_approved"), 5)
    elif is_deferred:
        call_instead(vm, twin_value(vm, "%join-call"), 4)
    else:
        place = current_place(vm)       # which a tail call leaves in no frame
        vm.frame[ARGUMENTS + 4] = cons(vm, place.procedure, cons(vm, place.origin, place.position))
        call_instead(vm, twin_value(vm, "%call-if-approved"), 5)
    return 0

cdef str name_of_call(Turn turn):
    cdef Value name = name_in_errors(present_callee(turn))
    return name_to_python(name) if is_symbol(name) else "a host function"

cdef int defer_call(Turn turn, awaitable) except -1:
    """As in CPython, nothing runs until the guest awaits it. An adapter's awaitable names the `tool` that it stands for."""
    cdef int64_t turn_number = turn.roots.turn if turn.vm == NULL else turn.vm.roots.turn
    # A guest may keep a number past its turn, where it must not name another call.
    cdef int64_t first = (turn_number << 32) + (<int64_t>turn.depth << 26)
    name = name_of_call(turn)
    size = BYTES_A_CALL + turn.copied_words * sizeof(Value)
    number = calls_of(turn).add(name, awaitable, first, size, turn.budget.memory_words * sizeof(Value))
    return hand_to_library(turn, True, getattr(awaitable, "tool", name), number)

cdef bint await_approval(Turn turn, error) except -1:
    """Has the guest wait for a decision, if that is what the error asks for and the call can be made again."""
    cdef Value callee = present_callee(turn)
    if not (isinstance(error, face.ApprovalRequired) and is_instance(callee, &host_info)
            and data_of(callee)[IS_GRANTED] == TRUE):
        return False
    hand_to_library(turn, False, error.tool, error.request)
    return True


def _operate_on_calls(str operation not None, *arguments):
    """`%calls`, which calls the method of that name of the turn's `Calls`."""
    cdef Turn turn = current_host()
    calls = calls_of(turn)
    if operation not in calls.OPERATIONS:
        raise face.EvalError(f"there is no operation {operation[:40]!r} on calls")
    if operation == "take":
        turn.vm.registers.value = symbol_from_python(turn.vm, calls.name_of(*arguments))
    elif operation == "wait":
        # The tasks keep the number of the wait that started them, so all waits have one number.
        turn.host_call = turn.waits = turn.waits or turn.host_call
    return getattr(calls, operation)(*arguments)


def _operate_on_calls_for_python(*arguments):
    current_host().answers_python = True
    return _operate_on_calls(*arguments)


def current_call():
    """The `Calls` of the turn whose host function the caller is inside, and that function's name; or None."""
    cdef Turn turn = current_host()
    return None if turn is None else (calls_of(turn), name_of_call(turn) if turn.host_call else None)


def watch_calls(variable):
    """Names the context variable whose value, unless it is None, is told of each call of a granted function."""
    global call_watcher
    call_watcher = variable
