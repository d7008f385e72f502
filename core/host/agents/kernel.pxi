# The part of strobe/agents/kernel.py that every message passes through: the start of its turn, and the commit.
#
# What a change does, where a message goes and how either is stored are all decided in Python.

cdef extern from "Python.h":
    PyObject* PyList_GET_ITEM(object items, Py_ssize_t index)
    void Py_SET_SIZE(object items, Py_ssize_t size)


cdef inline void drop_last(list items) noexcept:
    """Unlike `pop`, this does not shrink the list's memory, which for a short list costs as much as a small step."""
    cdef PyObject* last
    if items:
        last = PyList_GET_ITEM(items, len(items) - 1)
        Py_SET_SIZE(items, len(items) - 1)
        Py_XDECREF(last)


cdef class KernelCore:
    """strobe/_core.pyi describes its fields. It calls `settle`, `require_fit` and `ring`, which `Kernel` defines."""

    cdef public object agents, epoch, is_unsettled, lock, alarm, journal, steps, version, payer, is_working
    cdef public object erasure
    cdef readonly Audience audience
    cdef object span                # of the turn whose commit is under way
    cdef dict appliers, recorders
    cdef frozenset quiet
    cdef object state, lane_of, follow

    def __init__(self, state, follow, frozenset quiet not None):
        self.state, self.follow, self.lane_of, self.appliers = state, follow, state.lane_of, state.appliers
        self.agents, self.audience, self.quiet = state.agents, <Audience?>state.audience, quiet
        self.epoch, self.steps, self.is_unsettled, self.is_working = 0, [], False, False

    def set_journal(self, journal):
        self.journal, self.recorders = journal, journal.recorders

    def commit(self, Outcome outcome not None):
        """Does all of it, or raises and does none. It is durable after `sync`."""
        cdef SocietyLock lock = <SocietyLock?>self.lock
        lock.acquire()
        try:
            if self.is_unsettled is not False or outcome.epoch != self.epoch:
                self.require_fit(outcome)
            if outcome.turn is not None and outcome.turn.is_overtaken():
                outcome.turn.erasure.censor(outcome.turn, outcome)
            self.commit_fit(outcome)
        finally:
            lock.release()

    cdef int commit_fit(self, Outcome outcome) except -1:
        cdef MessageTurn turn = outcome.turn
        if turn is not None:
            self.span = turn.span
        try:
            self.perform(<list?>outcome.changes + <list?>outcome.sent, outcome.version, outcome.cause, outcome.payer)
        finally:
            self.span = None
        if turn is not None:
            turn.is_concluded = True
            if self.audience.pending:
                turn.hold_back(self.audience.take_pending())
        return 0

    cpdef perform(self, list steps, Turn version=None, cause=None, payer=None):
        """The body of `commit`, for a caller who holds the lock and has settled the state. It uses up the list."""
        self.require_idle()
        steps.reverse()
        cdef bint must_ring = self.alarm is not None and (self.is_unsettled or not self.quiet.issuperset(map(type, steps)))
        self.steps, self.version, self.payer, self.is_working = steps, version, payer, True
        self.audience.cause = cause
        try:
            if version is not None:
                version.publish()
                self.version = None
            while steps:
                self.take_step(steps)
            if must_ring:
                self.ring()
        except BaseException:
            self.is_working = False
            if self.is_unsettled is False:
                self.is_unsettled = True
                try:
                    self.settle()
                except face.StoreError:
                    pass
            raise
        self.is_working = False

    cdef int take_step(self, list steps) except -1:
        """The last step leaves the list only when it is done, or in exchange for those that it gives."""
        step = steps[len(steps) - 1]
        cdef list further = None
        if isinstance(step, Message):
            if (<Message>step).call_of is not None:
                step = call_for(step, (<dict?>self.agents).get((<Message>step).receiver))
            if (<Message>step).protocol is not None:
                further = self.follow(step, self.state)
            if unlikely(self.audience.trace is not None):
                step = with_trace(step, self.audience.trace(step, self.audience.cause, self.span))
            lane = self.lane_of(step)
            step = new_envelope(self.audience.note(step), step, lane, self.payer or (<Message>step).sender or "")
            steps[len(steps) - 1] = self.journal.file(step) if self.recorders else step
        elif isinstance(step, Change):
            if self.recorders:
                self.recorders[type(step)](step)
            applier = self.appliers[type(step)]
            if applier is not None:
                applier(step)
            drop_last(steps)
        else:
            further = step(self.state)
            drop_last(steps)
        if further:
            steps.extend(further[::-1])
        return 0

    cpdef require_idle(self):
        if self.is_working is not False:
            raise face.StrobeError("the society was called during its own commit, by a signal handler or a finalizer")

    def begin_queued(self, Envelope envelope not None, epoch):
        """The turn of a message that the worker has taken. It has no agent if the message is for a Python caller's run."""
        agent = (<dict?>self.agents).get((<Message?>envelope.message).receiver)
        cdef MessageTurn turn = begin_message_turn(self, epoch, agent, envelope.message, True)
        turn.source, turn.number = envelope, envelope.number
        attend_turn(turn)
        return turn

    def begin(self, message, bint asynchronous):
        """The turn of a message that is asked, or None unless it is from someone who may ask and to one agent."""
        if not isinstance(message, Message):
            return None
        cdef Message asked = <Message>message
        agent = (<dict?>self.agents).get(asked.receiver)
        if agent is None or asked.sender is None or is_foreign(asked) and asked.sender in <dict>self.agents:
            return None
        if self.is_unsettled is not False:
            self.settle()
        if asked.call_of is not None:
            asked = call_for(asked, agent)
        cdef MessageTurn turn = begin_message_turn(self, self.epoch, agent, asked, asynchronous)
        if self.audience.is_listening is not False:
            self.audience.note_asked(turn)
            attend_turn(turn)
        return turn

    def commit_reply(self, MessageTurn turn not None, work):
        """
        If the work of an asked turn is an outcome that has nothing for the tables or a store, only a reply to the sender,
        publishes it and returns that reply. Otherwise returns None, and the work is for `commit`.
        """
        if type(work) is not Outcome or not turn.is_started or turn.keeper is not None or turn.resumed is not None:
            return None
        cdef Outcome outcome = <Outcome>work
        if len(<list?>outcome.changes) or len(<list?>outcome.sent) != 1:
            return None
        cdef Message reply = <Message?>(<list>outcome.sent)[0]
        if reply.receiver != turn.partner or reply.protocol is not None:
            return None
        if self.is_unsettled is not False or outcome.epoch != self.epoch or turn.is_overtaken():
            return None
        self.audience.note_reply(reply, turn)
        if outcome.version is not None:
            turn.publish()
        turn.is_concluded = True
        return reply


turn_into_members(KernelCore, "agents epoch is_unsettled lock alarm journal steps version payer is_working", 0)
