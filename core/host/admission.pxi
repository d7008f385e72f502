# One turn at a time. Each Version has at most one holder, and hands itself to those that wait in order.
# The GIL guards all this, so a turn that finds its way free takes no lock.
#
# A turn that a host function starts in that function's own environment does not wait for it, but joins
# it: its parent is the waiting turn, not the environment.

cdef int64_t host_calls = 0
cdef object awaited_call = None     # a context variable, once any turn has awaited a host function
cdef set hosted_waiters = set()     # turns that wait, and so hold up the turns whose host functions began them


cdef inline Turn current_host():
    """The innermost turn whose host function the caller is inside, or None."""
    cdef Turn awaiting, calling = None if hosting_turn == NULL else <Turn>hosting_turn
    if awaited_call is None:
        return calling
    # A task inherits its context, and may outlive the call that it names.
    awaiting, call = awaited_call.get((None, 0))
    if awaiting is not None and awaiting.host_call == call and (calling is None or calling.host_call < awaiting.host_call):
        return awaiting
    return calling

cdef inline Turn host_of_turn(Turn turn):
    """The turn whose host function began this one and has not yet returned, or None."""
    return turn.hosted_by if turn.hosted_by is not None and turn.hosted_by.host_call == turn.hosted_in else None

cdef Version parent_for(Environment environment, Turn host):
    while host is not None:
        if host.environment is environment:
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

cdef bint holds_up(Turn waiter, Turn other):
    while waiter is not None and waiter is not other:
        waiter = host_of_turn(waiter)
    return waiter is not None

cdef bint waits_for_itself(Turn turn, Turn holder, set seen):
    if holds_up(turn, holder):
        return True
    seen.add(holder)
    for waiter in list(hosted_waiters):
        blocker = (<Turn>waiter).parent.holder
        if holds_up(waiter, holder) and blocker not in seen and waits_for_itself(turn, blocker, seen):
            return True
    return False

cdef bint blocks_its_own_thread(Turn turn):
    ahead = [turn.parent.holder, *(turn.parent.waiters or ())]
    return not turn.asynchronous and any([(<Turn>other).thread == turn.thread for other in ahead])

cdef inline bint try_admission(Turn turn) except -1:
    turn.parent = turn.environment if turn.environment.holder is None else parent_for(turn.environment, host_of_turn(turn))
    if turn.parent.holder is None:
        turn.parent.holder = turn
    return turn.parent.holder is turn

cdef int queue_up(Turn turn, wake) except -1:
    """`wake` will be called, on any thread, when it is time to try again."""
    cdef bint is_stuck = blocks_its_own_thread(turn)
    waiters = import_module("collections").deque()
    if turn.parent.waiters is None:
        turn.parent.waiters = waiters
    turn.wake = wake
    turn.parent.waiters.append(turn)
    if turn.hosted_by is not None:
        hosted_waiters.add(turn)
    # Nothing above may have kept the GIL throughout. So it looks only now, when the last to close a circle must see it.
    if is_stuck or turn in hosted_waiters and waits_for_itself(turn, turn.parent.holder, set()):
        raise face.EvalError("this turn would wait for ever: the environment is held by a turn that is waiting for it")
    if turn.parent.holder is None:
        pass_on(turn.parent)
    return 0

cdef int wait_for_admission(Turn turn) except -1:
    while not try_admission(turn):
        lock = allocate_lock()
        lock.acquire()
        queue_up(turn, lock.release)
        lock.acquire()
    return 0

cdef int wake_up(Turn turn) except -1:
    hosted_waiters.discard(turn)
    wake, turn.wake = turn.wake, None
    wake()
    return 0

cdef inline int pass_on(Version version) except -1:
    version.holder = version.waiters.popleft() if version.waiters else None
    if version.holder is None:
        version.waiters = None
        return 0
    return wake_up(version.holder)

cdef inline int leave(Turn turn) except -1:
    if turn.parent.holder is turn:
        pass_on(turn.parent)
    elif turn.wake is not None:
        turn.parent.waiters.remove(turn)
        hosted_waiters.discard(turn)
    return 0

cdef int dismiss_callbacks(Turn host) except -1:
    """When its host function has returned. A turn that had joined it can no longer commit."""
    host.host_call, host.holder = 0, None
    while host.waiters:
        wake_up(host.waiters.popleft())
    return 0
