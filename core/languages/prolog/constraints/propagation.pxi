# Narrowing the domains of variables, and running the propagators that watch them until none narrows anything more.
#
# All of its state is terms, which fork, backtrack, copy and are saved as any others are. A propagator is
# '$propagator'(Kind, Entailed, Source, Constraint), where Source is the goal that a program posted. A variable's watchers
# are '$watchers'(OfValue, OfBounds, OfDomain), lists of the propagators to run when that changes. During a run, `vm.seen`
# says which are in a queue.

cdef enum:
    PROPAGATOR_KIND = 0         # among its arguments
    PROPAGATOR_ENTAILED = 1     # a variable until then, whose stamp keeps a new propagator off the trail
    PROPAGATOR_SOURCE = 2
    PROPAGATOR_CONSTRAINT = 3
    PROPAGATOR_PARTS = 4

# Each event is also those after it.
cdef enum:
    VALUE_EVENT
    BOUNDS_EVENT
    DOMAIN_EVENT
    EVENT_COUNT

cdef enum:
    MAX_PROPAGATOR_KINDS = 24
    MAX_CONSTRAINT_ARITY = 5
    # An infinite domain can narrow for ever, as under X #< Y, Y #< X, X #> 0. A run follows only so many such steps,
    # and few, or a recursion that counts with N #> 0, N #= M + 1 would take quadratic time.
    PATIENCE = 100

cdef struct Solver:
    Machine* vm
    ListBuilder queues[2]       # of cheap propagators, and of the costly ones that wait until those are done
    int64_t patience
    Value running

ctypedef bint (*Propagate)(Solver* solver, Value* args) noexcept nogil

cdef struct PropagatorKind:
    Propagate propagate         # gets the constraint's arguments after `deref`, and says whether it may still hold
    Value name
    int arity
    bint is_costly

cdef struct ConstraintAtoms:
    Value propagator, watchers, resume, linear, plus, times, number_sign, question_mark, at_most, inf, sup

cdef PropagatorKind propagator_kinds[MAX_PROPAGATOR_KINDS]
cdef int propagator_kind_count = 0
cdef ConstraintAtoms constraint_atoms


cdef void declare_propagator(Machine* vm, const char* name, int arity, Propagate propagate, bint is_costly) noexcept nogil:
    global propagator_kind_count
    propagator_kinds[propagator_kind_count] = PropagatorKind(propagate, lasting_atom(vm, name), arity, is_costly)
    propagator_kind_count += 1

cdef inline Value propagator_part(Machine* vm, Value propagator, int part) noexcept nogil:
    return load(vm, slots(propagator), FUNCTOR + 1 + part)

cdef inline Value entailment_of(Machine* vm, Value propagator) noexcept nogil:
    return deref(vm, propagator_part(vm, propagator, PROPAGATOR_ENTAILED))

cdef inline PropagatorKind* kind_if_alive(Machine* vm, Value propagator) noexcept nogil:
    """Returns the propagator's kind, or NULL if its constraint is entailed."""
    if unlikely(not is_term(propagator, constraint_atoms.propagator, PROPAGATOR_PARTS)):
        type_error(vm, "propagator", propagator)
    cdef uint64_t kind = integer_of(propagator_part(vm, propagator, PROPAGATOR_KIND))
    if not is_var(entailment_of(vm, propagator)) or kind >= <uint64_t>propagator_kind_count:
        return NULL
    return propagator_kinds + kind

cdef inline bint entailed(Solver* solver) noexcept nogil:
    """Notes that the running propagator's constraint now holds whatever its variables become. Returns True."""
    cdef Value entailment = entailment_of(solver.vm, solver.running)
    if is_var(entailment):
        bind_quietly(solver.vm, entailment, ONE)
    return True


cdef inline Value watchers_for(Machine* vm, Value watchers, int event) noexcept nogil:
    return arguments_of(watchers)[event] if is_term(watchers, constraint_atoms.watchers, EVENT_COUNT) else NIL

cdef Value constrained(Machine* vm, Value var) noexcept nogil:
    """Makes sure that a variable can only become an integer, and returns the variable that then stands for it."""
    var = as_attributed(vm, var)
    if attribute_slot(vm, var, VAR_DOMAIN) == NIL:
        set_attribute_slot(vm, var, VAR_DOMAIN, domain_of(vm, var))
    return var

cdef void add_watcher(Machine* vm, Value var, int event, Value propagator) noexcept nogil:
    cdef Value lists[EVENT_COUNT]
    cdef int index
    var = constrained(vm, var)
    for index in range(EVENT_COUNT):
        lists[index] = watchers_for(vm, attribute_slot(vm, var, VAR_WATCHERS), index)
    # A loop that constrains one variable again and again would otherwise keep every constraint that it has settled.
    while is_pair(lists[event]) and kind_if_alive(vm, arguments_of(lists[event])[0]) == NULL:
        charge(vm, 1)
        lists[event] = arguments_of(lists[event])[1]
    lists[event] = cons(vm, propagator, lists[event])
    charge(vm, 6)
    set_attribute_slot(vm, var, VAR_WATCHERS, make_term(vm, constraint_atoms.watchers, lists, EVENT_COUNT))

cdef inline void schedule(Solver* solver, Value propagator, bint may_be_queued) noexcept nogil:
    cdef Machine* vm = solver.vm
    cdef PropagatorKind* kind = kind_if_alive(vm, propagator)
    if kind == NULL:
        return
    if may_be_queued:
        if map_get(&vm.seen, propagator):
            return
        map_put(vm, &vm.seen, propagator, TRUE)
    add_item(vm, solver.queues + kind.is_costly, propagator)

cdef void schedule_watchers(Solver* solver, Value watchers, int first_event) noexcept nogil:
    cdef Value rest
    cdef int event
    for event in range(first_event, EVENT_COUNT):
        rest = watchers_for(solver.vm, watchers, event)
        while is_pair(rest):
            charge(solver.vm, 2)
            # A variable gets its value only once, so what waits for that is not queued often.
            schedule(solver, arguments_of(rest)[0], event != VALUE_EVENT)
            rest = arguments_of(rest)[1]


cdef bint has_patience(Solver* solver, Interval old, Interval new) noexcept nogil:
    if is_unbounded(old.low) + is_unbounded(old.high) > is_unbounded(new.low) + is_unbounded(new.high):
        return True
    # Bounds that are squared again and again soon fill the memory.
    cdef Value bound = new.high if is_unbounded(new.low) else new.low
    solver.patience -= 1 + (length_of(bound) if has_kind(bound, BIGNUM) else 0)
    return solver.patience > 0

cdef bint replace_domain(Solver* solver, Value var, Value old, Value domain) noexcept nogil:
    """Gives a variable a part of its old domain, and says whether that has anything in it."""
    cdef Machine* vm = solver.vm
    if domain == old or domain == NIL:
        return domain == old
    cdef Interval before = extent_of(old), after = extent_of(domain)
    cdef Value watchers = attribute_slot(vm, var, VAR_WATCHERS)
    if is_same_bound(vm, after.low, after.high):
        wake_attributes(vm, var, need_integer(vm, after.low))
        bind_quietly(vm, var, after.low)
        schedule_watchers(solver, watchers, VALUE_EVENT)
        return True
    set_attribute_slot(vm, as_attributed(vm, var), VAR_DOMAIN, domain)
    if likely(is_finite_domain(domain)) or has_patience(solver, before, after):
        schedule_watchers(solver, watchers,
                          DOMAIN_EVENT if before.low == after.low and before.high == after.high else BOUNDS_EVENT)
    return True

# These narrow what a variable or an integer may be, and say whether anything is left. They `deref` it themselves, since
# an earlier step may have bound it.
cdef bint narrow_within(Solver* solver, Value term, Interval* intervals, int64_t count) noexcept nogil:
    term = deref(solver.vm, term)
    cdef Value old = domain_of(solver.vm, term), domain = domain_within(solver.vm, old, intervals, count)
    return replace_domain(solver, term, old, domain)

cdef inline bint narrow_to(Solver* solver, Value term, Value domain) noexcept nogil:
    return domain != NIL and narrow_within(solver, term, intervals_in(domain), interval_count(domain))

cdef inline bint narrow_between(Solver* solver, Value term, Interval interval) noexcept nogil:
    cdef Interval own = bounds_of(solver.vm, deref(solver.vm, term))
    if not is_below(solver.vm, own.low, interval.low) and not is_below(solver.vm, interval.high, own.high):
        return True
    return narrow_within(solver, term, &interval, 1)

cdef inline bint narrow_to_value(Solver* solver, Value term, Value value) noexcept nogil:
    return narrow_between(solver, term, Interval(value, value))

cdef bint narrow_outside(Solver* solver, Value term, Interval gap) noexcept nogil:
    """Takes away a finite interval, which must not be empty."""
    cdef Interval sides[2]
    sides[0] = Interval(BELOW_ALL, bound_difference(solver.vm, gap.low, ONE))
    sides[1] = Interval(bound_sum(solver.vm, gap.high, ONE), ABOVE_ALL)
    return narrow_within(solver, term, sides, 2)

cdef inline bint exclude_value(Solver* solver, Value term, Value value) noexcept nogil:
    return not may_be(solver.vm, deref(solver.vm, term), value) or narrow_outside(solver, term, Interval(value, value))


cdef inline Solver new_solver(Machine* vm) noexcept nogil:
    cdef Solver solver
    solver.vm, solver.patience, solver.running = vm, PATIENCE, NIL
    solver.queues[0] = solver.queues[1] = start_list()
    return solver

cdef inline bint run_propagator(Solver* solver, Value propagator) noexcept nogil:
    cdef Machine* vm = solver.vm
    cdef Value args[MAX_CONSTRAINT_ARITY]
    cdef PropagatorKind* kind = kind_if_alive(vm, propagator)
    cdef Value constraint = propagator_part(vm, propagator, PROPAGATOR_CONSTRAINT)
    cdef int index
    if kind == NULL:
        return True
    if unlikely(not is_term(constraint, kind.name, kind.arity)):
        type_error(vm, "constraint", constraint)
    for index in range(kind.arity):
        args[index] = argument(vm, constraint, index)
    charge(vm, 10)
    solver.running = propagator
    return kind.propagate(solver, args)

cdef inline void note_dequeued(Machine* vm, Value propagator) noexcept nogil:
    if vm.seen.count:
        map_place(&vm.seen, propagator)[1] = 0

cdef bint reach_fixpoint(Solver* solver, bint is_consistent) noexcept nogil:
    """
    Runs the queued propagators if the step that queued them left the domains consistent, and says whether they still are.
    If the machine must poll first, it wakes a goal that goes on from here.
    """
    cdef Machine* vm = solver.vm
    cdef ListBuilder* queue
    cdef Value propagator
    while is_consistent and (solver.queues[0].head != NIL or solver.queues[1].head != NIL):
        queue = solver.queues + (solver.queues[0].head == NIL)
        propagator, queue.head = arguments_of(queue.head)[0], arguments_of(queue.head)[1]
        queue.last = NIL if queue.head == NIL else queue.last
        note_dequeued(vm, propagator)
        is_consistent = run_propagator(solver, propagator)
        if unlikely(vm.fuel < vm.alarm & ~INTERRUPTED) and is_consistent:
            put_off_propagation(solver)
            break
    clear_map(&vm.seen, 256)
    return is_consistent

cdef void put_off_propagation(Solver* solver) noexcept nogil:
    # The goals that were woken wait too, so that when they run does not depend on when the machine polls.
    cdef Machine* vm = solver.vm
    cdef Value parts[3]
    parts[0], parts[1] = end_list(solver.queues, solver.queues[1].head), fixnum(max(solver.patience, 0))
    parts[2], vm.prover.woken = vm.prover.woken, NIL
    wake(vm, make_term(vm, constraint_atoms.resume, parts, 3))

cdef bint resume_propagation(Machine* vm, Value* args) noexcept nogil:
    """'$fd_resume'(Queued, Patience, Woken)"""
    cdef Solver solver = new_solver(vm)
    cdef Value rest = args[0]
    solver.patience = min(integer_of(args[1]), PATIENCE)
    while is_pair(rest):
        charge(vm, 1)
        schedule(&solver, arguments_of(rest)[0], True)
        rest = arguments_of(rest)[1]
    if need_list(vm, args[2]):
        vm.prover.woken = args[2]
        interrupt(vm)
    return reach_fixpoint(&solver, True)


cdef bint post_constraint(Machine* vm, Value constraint, Value source, int event, Value watched) noexcept nogil:
    """Propagates a constraint. Unless that settles it, it is run again at each event of a variable in the watched list."""
    cdef Solver solver = new_solver(vm)
    cdef Value propagator
    cdef Value parts[PROPAGATOR_PARTS]
    cdef int kind = 0
    while not is_term(constraint, propagator_kinds[kind].name, propagator_kinds[kind].arity):
        kind += 1
        if kind == propagator_kind_count:
            type_error(vm, "constraint", constraint)
    parts[0], parts[1], parts[2], parts[3] = fixnum(kind), new_var(vm), source, constraint
    propagator = make_term(vm, constraint_atoms.propagator, parts, PROPAGATOR_PARTS)
    if not propagator_kinds[kind].is_costly and not run_propagator(&solver, propagator):
        return reach_fixpoint(&solver, False)
    while is_pair(watched) and kind_if_alive(vm, propagator) != NULL:
        charge(vm, 1)
        if is_var(argument(vm, watched, 0)):
            add_watcher(vm, argument(vm, watched, 0), event, propagator)
        watched = argument(vm, watched, 1)
    schedule(&solver, propagator, True)
    return reach_fixpoint(&solver, True)

cdef bint check_unified(Machine* vm, Value* args) noexcept nogil:
    """'$fd_unified'(Domain, Watchers, Value), which runs when a variable with those is bound to the value."""
    cdef Solver solver = new_solver(vm)
    cdef Value rest
    cdef int event
    for event in range(EVENT_COUNT if is_var(args[2]) else 0):
        args[2], rest = constrained(vm, args[2]), watchers_for(vm, args[1], event)
        while is_pair(rest):
            charge(vm, 1)
            if kind_if_alive(vm, arguments_of(rest)[0]) != NULL:
                add_watcher(vm, args[2], event, arguments_of(rest)[0])
            rest = arguments_of(rest)[1]
    if is_var(args[2]):
        schedule_watchers(&solver, args[1], VALUE_EVENT)
        return reach_fixpoint(&solver, narrow_to(&solver, args[2], need_domain(vm, args[0])))
    if not domain_has(vm, need_domain(vm, args[0]), need_integer(vm, args[2])):
        return False
    schedule_watchers(&solver, args[1], VALUE_EVENT)
    return reach_fixpoint(&solver, True)
