# What an asynchronous host function gives a Python guest. As in CPython, nothing runs until the guest awaits it.

cdef inline bint answers_python(Machine* vm) noexcept:
    """Says whether the host function that is being called gives Python's values. The library's own give Scheme's."""
    cdef Value callee = vm.frame[CALLEE], name = name_of(callee)
    if not speaks_python(&vm.roots) or is_symbol(name) and symbol_of(name).name[0] == c'%':
        return False
    return is_native(callee) or data_of(callee)[IS_GRANTED] != NIL

cdef object defer_awaitable(Turn turn, awaitable):
    """Ends the host call, whose value is to be a `_ToolCall`."""
    cdef Machine* vm = turn.vm
    name = name_to_python(vm.registers.value) if is_symbol(vm.registers.value) else "a host function"
    turn.unawaited = turn.unawaited or []
    turn.unawaited.append((name, awaitable))
    charge(vm, len(turn.unawaited) >> 2)
    turn.return_from_host(None, False)
    vm = turn.vm
    vm.frame[ARGUMENTS], vm.frame[ARGUMENTS + 1] = text_from_host(vm, name), hold_object(vm, awaitable)
    call_instead(vm, builtin_value(vm, "_ToolCall"), 2)

cdef object take_awaitable(Turn turn):
    """For a call of `_await_tool`: returns its awaitable, and makes the host function's name that of the present call."""
    cdef Machine* vm = turn.vm
    cdef Value wanted = vm.frame[ARGUMENTS] if vm.argc == 1 else NONE
    for index, (name, awaitable) in enumerate(turn.unawaited or ()):
        if host_value(<PyObject*>awaitable) == wanted:
            del turn.unawaited[index]
            vm.registers.value, vm.argc = symbol_from_python(vm, name), 0
            return awaitable
    raise face.EvalError("RuntimeError: a tool's result can be awaited only once, and only in the turn that called it")

cdef object refuse_unawaited(Turn turn):
    if turn.unawaited:
        name = turn.unawaited[0][0]
        raise face.EvalError(f"RuntimeError: {name}() is asynchronous and was never awaited, so it did not run")

cdef int close_unawaited(Turn turn) except -1:
    unawaited, turn.unawaited = turn.unawaited, None
    for _, awaitable in unawaited:
        getattr(awaitable, "close", bool)()
    return 0
