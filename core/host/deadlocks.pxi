# Deadlock detection, on the graph of which claim waits for which.
#
# A claim waits for the holder of its resource and for the turns ahead of it in line. A turn waits for its own
# claims, for those of the turns that its host function began, and for the claim on which a thread that it needs is
# blocked. No Python code runs during a search, so it sees the graph as it is at one moment.

cdef extern from "Python.h":
    bint PyGC_Disable()
    bint PyGC_Enable()

cdef str ENDLESS_WAIT = "this turn would wait for ever: the environment is held by a turn that is waiting for it"
cdef dict blocked_threads = {}      # the claim that each is blocked on, by thread


cdef inline bint may_be_waited_for(Turn turn) except -1:
    """False if nothing depends on the turn, so that a new claim of its own cannot close a circle."""
    return turn.hosted_by is not None or len(turn.mutexes) or turn.is_started and claims_on(turn.parent) is not None

cdef bint is_hosted_by(Turn turn, Turn host):
    """True too if they are the same turn."""
    while turn is not None and turn is not host:
        turn = host_of_turn(turn)
    return turn is not None

cdef tuple threads_needed_by(Turn turn):
    return turn.thread, 0 if turn.runner is None else turn.runner.thread

cdef list claims_holding_up(Turn turn):
    cdef Claim claim
    cdef list found = [claim for claim in turn.claims or () if claim.resource is not None and is_hosted_by(claim.turn, turn)]
    for thread in threads_needed_by(turn) if blocked_threads else ():
        claim = blocked_threads.get(thread)
        if claim is not None and claim.resource is not None:
            found.append(claim)
    return found

cdef list turns_ahead_of(Claim claim):
    cdef list ahead = [claim.resource.holder]
    for other in claims_on(claim.resource) or ():
        if other is claim:
            break
        if (<Claim>other).turn is not claim.turn:
            ahead.append((<Claim>other).turn)
    return ahead

cdef set turns_waited_for(list claims):
    """Every turn that must go on before all of these claims are granted."""
    cdef set found = set(), visited = set(claims)
    cdef Claim claim, other
    cdef Turn turn
    while claims:
        claim = claims.pop()
        for turn in turns_ahead_of(claim):
            if turn not in found:
                found.add(turn)
                for other in claims_holding_up(turn):
                    # One that stands ahead in the same line adds nobody.
                    if other not in visited and (other.resource is not claim.resource or other.turn is not turn):
                        visited.add(other)
                        claims.append(other)
    return found

cdef int refuse_deadlock(Claim claim) except -1:
    """Withdraws the claim and raises EvalError, if it holds up a turn that it waits for."""
    cdef Resource resource = claim.resource
    cdef bint is_collecting = PyGC_Disable()    # a finalizer would be Python code
    try:
        for turn in turns_waited_for([claim]):
            if claim in claims_holding_up(turn):
                claim.withdraw()
                raise face.EvalError((<Mutex>resource).complaint if type(resource) is Mutex else ENDLESS_WAIT)
    finally:
        if is_collecting:
            PyGC_Enable()
    return 0


def depends_on(Turn turn not None, set threads not None):
    """Whether the turn cannot end until one of those threads goes on."""
    cdef Turn needed
    for needed in [turn, *turns_waited_for(claims_holding_up(turn))]:
        if needed.thread in threads:
            return True
    return False


def holders_awaited_by(Turn turn not None):
    """The turns that hold what this one is in line for, itself or through a turn that its host function began."""
    cdef Claim claim
    return [claim.resource.holder for claim in claims_holding_up(turn) if claim.resource.holder is not None]


def enclosing_turns():
    """Every turn whose host function the caller is inside, the innermost first."""
    cdef list found = []
    cdef Turn host = current_host()
    while host is not None:
        found.append(host)
        host = host_of_turn(host)
    return found
