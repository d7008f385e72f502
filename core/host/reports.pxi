# From a turn that has failed to the exception that Python sees. `strobe.errors` does the wording.

cdef enum:
    BACKTRACE_FRAMES = 64
    BACKTRACE_SEARCH = 10_000


cdef int add_frame(Machine* vm, list frames, dict sources, Place place) except -1:
    """(procedure, file, text, offset), unless the place is in the library or in no text."""
    cdef Value file
    if not is_pair(place.origin) or not has_kind(cdr(vm, place.origin), STRING) or place.position <= 0:
        return 0
    if place.origin not in sources:
        file = car(vm, place.origin)
        sources[place.origin] = (string_to_python(vm, file) if has_kind(file, STRING) else None,
                                 string_to_python(vm, cdr(vm, place.origin)))
    frames.append((name_to_python(place.procedure) if is_symbol(place.procedure) else None, *sources[place.origin],
                   integer_of(place.position) - 1))
    return 0

cdef list backtrace(Machine* vm, Value raised):
    cdef Walk walk = start_walk(vm)
    cdef list frames = []
    cdef dict sources = {}
    for _ in range(BACKTRACE_SEARCH):
        add_frame(vm, frames, sources, walk.place)
        if len(frames) == BACKTRACE_FRAMES or not step_out(&walk):
            break
    if len(frames) < BACKTRACE_FRAMES and (not frames or frames[-1][0] is not None):
        add_frame(vm, frames, sources, form_place(vm))
    if not has_kind(raised, CONDITION):
        return frames
    cdef list first = []
    add_frame(vm, first, sources, place_of(raised)[0])
    if first and first[0] in frames:
        return frames[frames.index(first[0]):]
    # An error found while reading or expanding a form takes the place of that form.
    return first + [frame for frame in frames if not first or frame[0] is not None or frame[2] is not first[0][2]]

cdef str describe(Machine* vm, Value raised):
    cdef Value rest = list1(vm, raised), message
    cdef int shown = 0
    start_message(vm, FALSE, "uncaught exception:")
    if has_kind(raised, CONDITION):
        vm.text.count, message, rest = 0, slots(raised)[CONDITION_MESSAGE], slots(raised)[CONDITION_IRRITANTS]
        if has_kind(message, STRING):
            put_chars(vm, chars_between(vm, message, 0, min(length_of(message), 2000)), min(length_of(message), 2000))
        else:
            put_value(vm, message, ABBREVIATE)
    if is_error_of(raised, LOGIC_ERROR):
        rest = NIL
    while is_pair(rest) and shown < 10:
        put_char(vm, c' ')
        put_value(vm, car(vm, rest), ABBREVIATE)
        rest, shown = cdr(vm, rest), shown + 1
    put_ascii(vm, " ..." if is_pair(rest) else "")
    return text_to_python(vm.text.data, vm.text.count)

cdef list traceback_frames(Machine* vm, Value rest):
    """Returns the frames of an exception's traceback, innermost first. A program could have put anything there."""
    cdef list frames = []
    cdef dict sources = {}
    cdef Value entry
    for _ in range(min(max(list_length(vm, rest), 0), BACKTRACE_SEARCH)):
        entry, rest = car(vm, rest), cdr(vm, rest)
        if has_kind(entry, TUPLE) and length_of(entry) == 3 and is_fixnum(items(entry)[1]):
            add_frame(vm, frames, sources, (<Place*>items(entry))[0])
    return frames[::-1]

cdef object python_error(Turn turn, Value report):
    """The report is a tuple with a tuple for each exception of a chain, the last raised first: see `_traceback.py`."""
    cdef Machine* vm = turn.vm
    cdef Value part, condition
    cdef list chain = []
    cause = None
    for index in range(length_of(report) if has_kind(report, TUPLE) else 0):
        part = items(report)[index]
        if has_kind(part, TUPLE) and length_of(part) == 5 and all([is_str(items(part)[slot]) for slot in range(3)]):
            texts = [host_text(flattened(vm, items(part)[slot])) for slot in range(3)]
            chain.append((*texts, traceback_frames(vm, items(part)[3])))
            condition = items(part)[4]
            if cause is None and has_kind(condition, CONDITION) and is_host(slots(condition)[CONDITION_CAUSE]):
                cause = <object>host_of(slots(condition)[CONDITION_CAUSE])
    error = face.EvalError(chain[0][0] if chain else "an exception was not caught")
    error.note_exceptions(chain, turn.environment)
    error.__cause__ = cause
    return error

cdef object uncaught_error(Turn turn):
    cdef Machine* vm = turn.vm
    cdef Value irritants, raised = vm.registers.value
    cdef Value kind = slots(raised)[CONDITION_KIND] if has_kind(raised, CONDITION) else FALSE
    if speaks_python(&vm.roots) and has_kind(raised, VALUES):
        return python_error(turn, slots(raised)[CONTENT])
    if may_show_unfinished(turn, raised):
        return face.EvalError("the snapshot is invalid: it holds a procedure or a clause that cannot be compiled")
    error = (face.ReadError if is_error_of(raised, READ_ERROR) else face.EvalError)(describe(vm, raised))
    error.locate(backtrace(vm, raised))
    if kind == fixnum(UNBOUND_ERROR):
        irritants = slots(raised)[CONDITION_IRRITANTS]
        if is_pair(irritants) and is_symbol(car(vm, irritants)):
            error.note_unbound(name_to_python(car(vm, irritants)), turn.environment)
    elif is_error_of(raised, LOGIC_ERROR):
        try:
            turn.copied_words = 0
            error.term, = to_python(turn, slots(raised)[CONDITION_IRRITANTS], 0)
        except (face.StrobeError, TypeError, ValueError):
            pass
    if kind != FALSE and is_host(slots(raised)[CONDITION_CAUSE]):
        error.__cause__ = <object>host_of(slots(raised)[CONDITION_CAUSE])
    return error

cdef object limit_error(Machine* vm, Status status):
    cdef Turn turn = <Turn>vm.turn
    cdef list frames = []
    if status == PYTHON_ERROR:
        return turn.error
    if status == OUT_OF_FUEL:
        error = face.OutOfFuel(f"out of fuel: the turn may use {turn.budget.fuel:,}")
    elif status == OUT_OF_MEMORY and turn.pool is not None and turn.budget.memory_words < turn.own_limit:
        error = out_of_total_memory(turn.pool)
    elif status == OUT_OF_MEMORY:
        error = face.OutOfMemory("out of memory" if vm.memory_words > 1LL << 50 else
                                 f"out of memory: the environment may hold {vm.memory_words * sizeof(Value):,} bytes")
    elif status == OUT_OF_TIME:
        error = face.OutOfTime(f"out of time: the turn may take {turn.budget.seconds:g} seconds")
    else:
        error = face.LimitError(vm.limit_passed.decode())
    # The machine can stop anywhere for a limit, so only the top-level form is known.
    add_frame(vm, frames, {}, form_place(vm))
    error.locate(frames)
    return error
