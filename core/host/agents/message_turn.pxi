# The compiled part of strobe/agents/turns: the turn of a message with its context, and the outcome that it gives.

cdef enum:
    SHORT_REPLY = 128       # characters, which the queue takes without charging for them

cdef dict IN_PYTHON_ONLY = {"language": "python"}      # the parameters of most replies of a Python agent


@cython.final
cdef class Route:
    """A procedure of the library, the performative of the reply if it gives text, and whether its effects are kept."""

    cdef public object procedure, reply, keeps
    cdef Value name                 # the procedure's, once it has been looked up; the library's names never move
    cdef Value entry                # likewise, what a Python environment has in its place, or FALSE

    def __init__(self, str procedure not None, str reply, bint keeps):
        self.procedure, self.reply, self.keeps = procedure, reply, keeps


class Retired(Exception):
    """The conversation was closed or replaced before the turn was admitted to it."""


@cython.final
@cython.no_gc_clear
cdef class MessageTurn(Turn):
    """The handling of one message or deadline, which may run an environment. strobe/_core.pyi describes its fields."""

    cdef public object kernel, agent, partner, message, key, number, epoch, source, route
    cdef public object changes, sent, writes, question, resumed, undo, receipt, keeper, failure, moment

    cdef public object erasure
    cdef public bint is_in_line, is_unprompted
    cdef readonly bint is_refused, is_concluded
    cdef bint is_logged
    cdef list news                  # see audience.pxi
    cdef object report
    cdef LiveConversations conversations

    def __init__(self):
        raise TypeError("use begin_message_turn")

    @property
    def has_run(self):
        return self.is_started

    @property
    def outlived_conversation(self):
        """Whether its conversation has been closed or replaced since it was admitted."""
        return self.environment is not None and self.environment.is_retired

    @cython.final
    cdef inline bint is_overtaken(self):
        """Whether any partner has been erased since the turn began."""
        return unlikely(self.erasure is not (<KernelCore>self.kernel).erasure)

    def run(self, Route route not None, tuple arguments, Environment environment=None):
        """
        Starts the route's procedure, by default on the performative, the sender and the content, and in the conversation
        that is at hand. Returns the outcome if the turn has ended with nothing to check, False if no conversation is
        at hand, or else what `step` does. An error ends the turn, and is left in `failure`.
        """
        self.route, self.arguments = route, arguments
        try:
            return self.run_in(environment, route)
        except Exception as error:
            self.failure = error

    cdef object run_in(self, Environment environment, Route route):
        if self.is_started:
            raise RuntimeError("the turn has already run")
        if unlikely(self.failure is not None):
            return None
        self.conversations = <LiveConversations?>self.agent.conversations
        if environment is None:
            environment = self.conversations.at_hand(self.key, self.message)
            if environment is None:
                return False
        if unlikely(self.parent is not None and self.parent.holder is self and environment is not self.environment):
            pass_on(self.parent)
            wake_listeners()
        self.environment = environment
        pause = self.step()
        if pause is not None or route.reply is None or self.question is not None:
            return pause
        cdef Value value = self.vm.registers.value
        if self.vm.suspended or not (has_kind(value, STRING) or is_text(value)):
            return None
        if self.source is not None and length_of(value) > SHORT_REPLY:
            return None
        return self.outcome(self.replies_with(self.result()), route.keeps)

    cpdef list replies_with(self, str text):
        """The route's reply with that content, once for each who is to get it."""
        cdef Message message = <Message?>self.message
        cdef dict parameters = IN_PYTHON_ONLY if speaks_python(&self.roots) else None
        if message.parameters is None:
            return [assemble((<Route?>self.route).reply, message.receiver, message.sender, text, parameters)]
        cdef Message reply = message.reply((<Route?>self.route).reply, text)
        if parameters is not None and reply.parameter("language") is None:
            reply.set_parameters({**(reply.parameters or {}), **parameters})
        return copies_of(reply)

    cdef int begin(self) except -1:
        cdef Route route = <Route?>self.route
        cdef Message message
        if unlikely(self.environment.is_retired):
            pass_on(self.parent)
            wake_listeners()
            raise Retired
        if self.is_overtaken():
            self.erasure.require_spared(self)
        self.start(self.parent, None, None)
        self.keeper = None if self.joined else self.environment.keeper
        if speaks_python(&self.roots):
            if route.entry == 0:
                route.entry = python_entry(self.vm, route.procedure)
            if route.entry != FALSE:
                return self.prepare_entry(route.entry)
        if route.name == 0:
            name = twin_of(self.vm, symbol_from_python(self.vm, route.procedure))
            if not symbol_of(name).is_twin:
                raise ValueError(f"the library has no {route.procedure}")
            route.name = name
        if self.arguments is not None:
            return self.prepare_arguments(global_value(self.vm, route.name), self.arguments, False)
        message = <Message?>self.message
        self.vm.frame[ARGUMENTS] = string_from_python(self.vm, <str?>message.performative)
        self.vm.frame[ARGUMENTS + 1] = string_from_python(self.vm, <str?>self.partner)
        self.vm.frame[ARGUMENTS + 2] = string_from_python(self.vm, message.content or "")
        call_instead(self.vm, global_value(self.vm, route.name), 3)
        return 0

    @cython.final
    cdef int prepare_entry(self, Value entry) except -1:
        """Python's entries take the message's language too, which is None if it names none."""
        if self.arguments is not None:
            return self.prepare_arguments(entry, self.arguments, True)
        cdef Message message = <Message?>self.message
        language = message.parameter("language")
        self.vm.frame[ARGUMENTS] = text_from_host(self.vm, message.performative)
        self.vm.frame[ARGUMENTS + 1] = text_from_host(self.vm, self.partner)
        self.vm.frame[ARGUMENTS + 2] = text_from_host(self.vm, message.content or "")
        self.vm.frame[ARGUMENTS + 3] = NONE if language is None else text_from_host(self.vm, lowered(language))
        call_instead(self.vm, entry, 4)
        return 0

    def occupy(self, Environment environment not None):
        """Keeps other turns out of the environment until this one closes. False if it was retired during the wait."""
        self.environment = environment
        wait_for_admission(self)
        if environment.is_retired:
            pass_on(self.parent)
            wake_listeners()
        return not environment.is_retired

    def rewind(self):
        """Undoes the run, so that the turn can run something else. It keeps its environment and its mutexes."""
        if self.is_closed or self.committed:
            raise RuntimeError("the turn has ended")
        self.end_run()
        self.fuel_given, self.fuel = self.fuel_given - max(self.fuel, 0), 0
        self.is_started = self.is_prepared = False
        self.arrival = self.deadline = 0
        self.sponsor = self.dropped = self.adopted = self.changes = self.writes = self.question = None
        wake_listeners()

    cpdef close(self):
        failure, news, report = self.failure, self.news, self.report
        # These can refer back to the turn, which holds its environment.
        self.failure = self.changes = self.news = self.report = self.span = None
        Turn.close(self)
        if unlikely(news is not None or report is not None):
            self.tell(news, report, failure)

    @cython.final
    cdef int hold_back(self, list news) except -1:
        self.news = news if self.news is None else self.news + news
        return 0

    @cython.final
    cdef int tell(self, list news, report, failure) except -1:
        cdef KernelCore kernel = <KernelCore>self.kernel
        if news is not None and self.is_concluded:
            if self.is_overtaken():
                news = self.erasure.spare(news)
            kernel.audience.tell(news)
        if report is not None:
            report(self, failure)
        return 0

    def attend(self):
        """Lets the society's observers know of it, once its message, source and number are set."""
        attend_turn(self)

    def refusal(self, list sent not None):
        """The outcome of a message that is turned away."""
        self.is_refused = True
        return self.outcome(sent, False)

    cpdef Outcome outcome(self, list sent, bint keeps):
        """What sends these messages, and consumes the turn's own. If it `keeps` the turn's effects, it has those too."""
        cdef Outcome outcome = Outcome.__new__(Outcome)
        if keeps:
            self.prepare()
            outcome.version = self
        if self.is_started and not self.is_unprompted:
            self.conversations.touch(self.key)
        outcome.changes = [consumption_of(<Envelope>self.source)] if type(self.source) is Envelope else []
        if keeps and self.changes is not None:
            outcome.changes = <list?>self.changes + <list>outcome.changes
        outcome.sent, outcome.cause, outcome.payer, outcome.epoch = sent, self.number, self.partner, self.epoch
        outcome.turn = self
        return outcome


turn_into_members(Route, "procedure reply keeps", READONLY)
turn_into_members(MessageTurn, "kernel agent partner message key number epoch source route "
                               "changes sent writes question resumed undo receipt keeper failure moment", 0)


cpdef MessageTurn begin_message_turn(kernel, epoch, agent, Message message, bint asynchronous):
    """A turn that holds nothing yet. Whoever makes it closes it."""
    cdef MessageTurn turn = MessageTurn.__new__(MessageTurn)
    turn.kernel, turn.epoch, turn.agent, turn.message, turn.asynchronous = kernel, epoch, agent, message, asynchronous
    turn.erasure = (<KernelCore?>kernel).erasure
    turn.partner = turn.key = None if message is None else message.sender
    return turn


cdef inline int attend_turn(MessageTurn turn) except -1:
    attend = (<KernelCore>turn.kernel).audience.attend
    if unlikely(attend is not None):
        turn.report = attend(turn)
    return 0


def running_turn():
    """The innermost turn of a message whose host function or handler the caller is inside, or None."""
    cdef Turn host = current_host()
    while host is not None and type(host) is not MessageTurn:
        host = host_of_turn(host)
    return host
