# One turn at a time. A resource has at most one holder, and goes to the turns that have claimed it in their order.
# The GIL guards all of this, so a turn that finds its way free takes no lock.
#
# A turn that a host function starts in that function's own environment does not wait for it, but joins
# it: its parent is the waiting turn, not the environment.

cdef double SECONDS_BETWEEN_CHECKS = 0.05   # of a blocked thread, for a deadlock that has formed around it

cdef int64_t host_calls = 0
cdef int process_number = 0         # one more in each child of os.fork
cdef object awaited_call = None     # a context variable with the number of a call, once any has been awaited
cdef dict awaiting_turns = {}       # by the number of the call that each awaits
cdef dict waiting_lines = {}        # by a resource's address, a deque of the claims on it, if there are any
cdef list unwoken = []              # the listeners of claims that have ended


@cython.final
@cython.no_gc_clear
cdef class Mutex(Resource):
    """A lock that a turn takes with `Turn.hold`, and keeps until it closes."""

    cdef str complaint              # for a turn that would wait for it for ever
    cdef object __weakref__

    def __init__(self, str complaint not None):
        self.complaint = complaint

    @property
    def is_held(self):
        return self.holder is not None


@cython.final
@cython.no_gc_clear
cdef class Claim:
    """A turn's place in the line for an environment or a mutex. It can be awaited, or waited for in place."""

    cdef Turn turn
    cdef Resource resource          # None once the claim has been granted or withdrawn
    cdef double deadline, seconds   # 0 for no limit
    cdef object listener
    cdef int64_t behind             # the holder's host call when that was last looked at
    cdef double behind_since

    def __init__(self):
        raise TypeError("only a turn makes these")

    def listen(self, listener):
        """Calls `listener` when the wait is over, on any thread. It may be called twice."""
        self.listener = listener
        if self.resource is None:
            listener()

    def seconds_left(self):
        return self.deadline - monotonic() if self.deadline else None

    def seconds_to_sleep(self):
        """How long a waiter may sleep before it calls `require_patience` again. None if the wait is over."""
        if self.resource is None or 0 < self.deadline <= monotonic():
            return None
        return self.deadline - monotonic() if self.deadline else face.patience() / 10

    cpdef withdraw(self):
        """Leaves the line, if it is still in it."""
        if self.resource is not None:
            leave_line(self)
            self.resource = self.listener = None

    cpdef require(self):
        """Ends the wait, and raises OutOfTime if the claim has not been granted."""
        if self.resource is not None:
            self.withdraw()
            raise face.OutOfTime(f"out of time: the turn spent its {self.seconds:g} seconds waiting for another")

    cpdef require_patience(self):
        """
        For whoever waits, to call now and then. Raises OutOfTime after long behind one call of a host function, which
        may be waiting for the caller in a way that cannot be seen.
        """
        if self.resource is None or self.deadline:
            return
        if self.resource.holder.host_call != self.behind:
            self.behind, self.behind_since = self.resource.holder.host_call, monotonic()
        elif self.behind and monotonic() - self.behind_since > face.patience():
            raise face.OutOfTime(f"out of time: waited {face.patience():g} seconds for another turn's host function")

    def __await__(self):
        return face.await_claim(self).__await__()

    cpdef wait_in_place(self, seconds=None):
        """Blocks the thread. `seconds` is not needed, since a claim knows its turn's deadline."""
        thread, woken = PyThread_get_thread_ident(), import_module("queue").SimpleQueue()
        outer, blocked_threads[thread] = blocked_threads.get(thread), self
        try:
            self.listen(import_module("functools").partial(woken.put, None))
            while self.resource is not None and not 0 < self.deadline < monotonic():
                refuse_deadlock(self)
                self.require_patience()
                try:
                    woken.get(timeout=SECONDS_BETWEEN_CHECKS)
                except modules["queue"].Empty:
                    pass
            self.require()
        finally:
            if outer is None:
                blocked_threads.pop(thread, None)
            else:
                blocked_threads[thread] = outer
            self.withdraw()


cdef inline object claims_on(Resource resource):
    """The claims on the resource, first come first, or None. Few resources have any, so none has a field for them."""
    return waiting_lines.get(<size_t><void*>resource) if unlikely(len(waiting_lines)) else None

cdef Claim leave_line(Claim claim):
    line = claims_on(claim.resource)
    line.remove(claim)
    if not line:
        del waiting_lines[<size_t><void*>claim.resource]
    return claim


cdef inline Turn current_host():
    """The innermost turn whose host function the caller is inside, or None."""
    cdef Turn awaiting, calling = None if hosting_turn == NULL else <Turn>hosting_turn
    if not awaiting_turns:
        return calling
    # A task inherits its context, and may outlive the call that it names.
    awaiting = awaiting_turns.get(get_value(awaited_call, 0))
    return awaiting if awaiting is not None and (calling is None or calling.host_call < awaiting.host_call) else calling

cdef inline bint is_in_task_of(Turn host) except -1:
    """Says whether the caller, whose innermost host this is, is inside one of the calls that it runs in parallel."""
    return (host.waits != 0 and hosting_turn != <void*>host and awaited_call is not None
            and get_value(awaited_call, 0) == host.waits)

cdef inline Turn host_of_turn(Turn turn):
    """The turn whose host function began this one and has not yet returned, or None."""
    cdef Turn host = turn.hosted_by
    return host if host is not None and turn.hosted_in and turn.hosted_in in (host.host_call, host.waits) else None

cdef Version parent_for(Environment environment, Turn host):
    """The version that a turn begun inside `host` starts from: the turn that it joins, or else the environment."""
    while host is not None:
        if host.environment is environment and host.process == process_number:
            return host
        host = host_of_turn(host)
    return environment

cdef void join_open_call(Turn turn, int64_t host_call) noexcept:
    """A procedure that a host function was given belongs to that call, on whichever thread it is called."""
    cdef Turn holder = turn.environment.holder
    while holder is not None and holder.host_call != host_call:
        holder = holder.holder
    if host_call and holder is not None:
        turn.hosted_by, turn.hosted_in = holder, host_call


cdef inline bint try_admission(Turn turn) except -1:
    turn.parent = turn.environment if turn.environment.holder is None else parent_for(turn.environment, host_of_turn(turn))
    if unlikely(turn.parent is not turn.environment) and not (<Turn>turn.parent).host_call:
        turn.parent = None
        raise face.EvalError("a call that runs beside others can use its environment only from its own task")
    if turn.parent.holder is None:
        turn.parent.holder = turn
    return turn.parent.holder is turn

cdef Claim claim_admission(Turn turn):
    """For a turn that `try_admission` has turned away. Its seconds start to count now."""
    cdef Budget budget = turn.environment.limits.budget
    if turn.limits is not None and turn.limits is not free_of_charge:
        turn.limits.override(&budget)
    turn.arrival = turn.arrival or monotonic()
    return make_claim(turn, turn.parent, turn.arrival + budget.seconds if budget.seconds else 0, budget.seconds)

cdef inline int wait_for_admission(Turn turn) except -1:
    while not try_admission(turn):
        claim_admission(turn).wait_in_place()
    return 0

cdef Claim make_claim(Turn turn, Resource resource, double deadline, double seconds):
    """Joins the line. Raises EvalError if the turn would wait for ever."""
    cdef Claim claim = Claim.__new__(Claim)
    cdef Turn held_up = turn
    line = import_module("collections").deque()
    claim.turn, claim.deadline, claim.seconds = turn, deadline, seconds
    while held_up is not None:
        held_up.claims = [*[other for other in held_up.claims or () if (<Claim>other).resource is not None], claim]
        if held_up.deadline and not 0 < claim.deadline < held_up.deadline:
            claim.deadline, claim.seconds = held_up.deadline, held_up.budget.seconds
        held_up = host_of_turn(held_up)
    # The code above may have let other threads run, so the holder is looked at only now.
    claim.resource = resource
    waiting_lines.setdefault(<size_t><void*>resource, line).append(claim)
    while claim.resource is not None and (resource.holder is None or resource.holder.process != process_number):
        pass_on(resource)
    if claim.resource is not None and may_be_waited_for(turn):
        refuse_deadlock(claim)
    wake_listeners()
    return claim

cdef int end_claim(Claim claim) except -1:
    if claim.listener is not None and claim.turn.process == process_number:
        unwoken.append(claim.listener)
    claim.resource = claim.listener = None
    return 0

cdef int pass_on(Resource resource) except -1:
    """Gives the resource to the first in line, if there is one. The caller then calls `wake_listeners`."""
    cdef Claim claim
    line = claims_on(resource)
    if line is None:
        resource.holder = None
        return 0
    claim = leave_line(line[0])
    resource.holder = claim.turn
    end_claim(claim)
    if type(resource) is Mutex:
        claim.turn.mutexes += (resource,)
        for claim in resource.holder.claims:    # several tasks of one turn may have asked for it
            if claim.resource is resource and claim.turn is resource.holder:
                end_claim(leave_line(claim))
    return 0

cdef inline int wake_listeners() except -1:
    """Listeners are Python code, which Ctrl-C can interrupt. A turn that was not woken would hold its resource for ever."""
    while unwoken:
        listener = unwoken.pop(0)
        try:
            listener()
        except BaseException:
            for listener in [listener, *unwoken]:
                listener()
            unwoken.clear()
            raise
    return 0

cdef int withdraw_claims(Turn turn) except -1:
    cdef Claim claim
    for claim in turn.claims:
        if claim.turn is turn:
            claim.withdraw()
    turn.claims = None
    return 0

cdef inline int leave(Turn turn) except -1:
    """Gives up the turn's environment and its mutexes."""
    cdef Resource mutex
    if turn.parent is not None and turn.parent.holder is turn:
        pass_on(turn.parent)
    if unlikely(len(turn.mutexes)):
        for mutex in turn.mutexes:
            if mutex.holder is turn:
                pass_on(mutex)
        turn.mutexes = ()
    return 0

cdef inline int dismiss_callbacks(Turn host) except -1:
    """Its host function has returned. A turn that had joined it can no longer commit, and those in line go elsewhere."""
    if host.marked_call == host.host_call != host.waits:
        awaiting_turns.pop(host.host_call, None)
    host.host_call, host.holder = 0, None
    while unlikely(claims_on(host) is not None):
        end_claim(leave_line(claims_on(host)[0]))
    return 0


def before_fork():
    PyThread_acquire_lock(symbol_lock, WAIT_LOCK)


def after_fork_in_parent():
    PyThread_release_lock(symbol_lock)


def after_fork_in_child():
    """Only the turns on the stack of the forking thread go on. The others lose what they hold to whoever claims it."""
    global process_number
    cdef Turn turn = None if hosting_turn == NULL else <Turn>hosting_turn
    PyThread_release_lock(symbol_lock)
    process_number += 1
    blocked_threads.clear()
    while turn is not None:
        turn.process, turn = process_number, host_of_turn(turn)
