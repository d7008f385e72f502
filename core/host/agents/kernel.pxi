# The part of strobe/agents/kernel.py that every message passes through: its number, and the start of an asked turn.

@cython.final
cdef class Numbering:
    """Numbers a society's messages, and adds each to the transcript's `lines` if there are any. It needs no lock."""

    cdef public object lines
    cdef object moment, log
    cdef int64_t count

    def __init__(self, lines, moment, log):
        self.lines, self.moment, self.log = lines, moment, log

    cpdef note(self, Message message, cause):
        self.count += 1
        number = self.count
        if self.lines is not None:
            self.lines.append((number, cause, self.moment(), message))
        return number

    cpdef note_asked(self, Message message, cause):
        """For a message that passes the queue by, which only a transcript needs a number for."""
        if self.lines is None:
            return None
        number = self.note(message, cause)
        self.log(number, message)
        return number


cdef class KernelCore:
    cdef public object agents, epoch, is_unsettled, numbering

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
        cdef MessageTurn turn = begin_message_turn(self, self.epoch, agent, asked, asynchronous)
        turn.number = (<Numbering?>self.numbering).note_asked(asked, None)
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
        if reply.receiver != turn.partner or reply.parameter("protocol") is not None:
            return None
        if self.is_unsettled is not False or outcome.epoch != self.epoch:
            return None
        (<Numbering?>self.numbering).note_asked(reply, turn.number)
        if outcome.version is not None:
            turn.publish()
        return reply


turn_into_members(Numbering, "lines", READONLY)
turn_into_members(KernelCore, "agents epoch is_unsettled numbering", 0)
