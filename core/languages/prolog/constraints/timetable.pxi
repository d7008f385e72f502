# The propagator of cumulative/2, by time-tabling: a task's compulsory part is when it runs wherever it starts, and no other
# task may overlap a time at which those parts leave too little of the resource.

# What is certain of a task(Start, Duration, End, Demand).
cdef struct Activity:
    Value start
    Value duration
    Value demand
    Interval compulsory         # from its latest start, up to but not including its earliest end


cdef Activity task_in(Machine* vm, Value term) noexcept nogil:
    if not has_kind(term, STRUCTURE) or arity_of(term) != 4:
        type_error(vm, "task", term)
    charge(vm, 6)
    cdef Value start = argument(vm, term, 0)
    return Activity(start, bounds_of(vm, argument(vm, term, 1)).low, bounds_of(vm, argument(vm, term, 3)).low,
                    Interval(bounds_of(vm, start).high, bounds_of(vm, argument(vm, term, 2)).low))

cdef bint keep_clear_of_peaks(Solver* solver, Activity* task, Value changes, Value limit) noexcept nogil:
    """Takes from a task's start the times at which it would overlap a peak of the profile, a sorted list of Time-Change."""
    cdef Machine* vm = solver.vm
    cdef Value used = 0, others, since, until
    cdef Value* change
    cdef bint is_own
    while is_pair(changes) and is_pair(arguments_of(changes)[1]):
        charge(vm, 3)
        change, changes = arguments_of(arguments_of(changes)[0]), arguments_of(changes)[1]
        since, used = change[0], bound_sum(vm, used, change[1])
        until = arguments_of(arguments_of(changes)[0])[0]
        is_own = not is_below(vm, since, task.compulsory.low) and not is_below(vm, task.compulsory.high, until)
        others = bound_difference(vm, used, task.demand) if is_own else used
        if is_below(vm, since, until) and is_below(vm, limit, bound_sum(vm, others, task.demand)):
            since = bound_sum(vm, bound_difference(vm, since, task.duration), ONE)
            if not narrow_outside(solver, task.start, Interval(since, bound_difference(vm, until, ONE))):
                return False
    return True

cdef bint propagate_timetable(Solver* solver, Value* args) noexcept nogil:
    """timetable(Tasks, Limit), where each Start + Duration = End is posted beside it, and no demand is negative."""
    cdef Machine* vm = solver.vm
    cdef int64_t index, count = need_list(vm, args[0])
    cdef Activity* tasks = <Activity*>filled_array(vm, count * sizeof(Activity) // sizeof(Value), 0)
    cdef Value rest = args[0], changes = NIL, limit = need_integer(vm, args[1])
    for index in range(count):
        tasks[index], rest = task_in(vm, argument(vm, rest, 0)), argument(vm, rest, 1)
        if is_below(vm, tasks[index].compulsory.low, tasks[index].compulsory.high):
            changes = cons(vm, term2(vm, atoms.minus, tasks[index].compulsory.low, tasks[index].demand), changes)
            changes = cons(vm, term2(vm, atoms.minus, tasks[index].compulsory.high, opposite(vm, tasks[index].demand)),
                           changes)
    changes = sorted_list(vm, changes, -1, LESS | SAME)
    for index in range(count):
        if is_below(vm, 0, tasks[index].duration) and (
            is_below(vm, limit, tasks[index].demand) or not keep_clear_of_peaks(solver, tasks + index, changes, limit)
        ):
            return False
    return variables_in(vm, args[0], True) != NIL or entailed(solver)
