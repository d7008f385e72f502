# The part of strobe/agents/observers.py that every message passes through: its number, and when observers hear of it.
#
# They hear nothing while the society's lock is held, or while the turn that sent a message still has its conversation.
# Until then *news* waits: a message as a line of the transcript, and anything else as a function to call.

@cython.final
cdef class Audience:
    """Numbers a society's messages, and passes on the news. strobe/_core.pyi describes its fields."""

    cdef public object cause, is_listening, attend, trace
    cdef public list pending
    cdef public tuple listeners
    cdef object moment, log
    cdef int64_t count

    def __init__(self, moment, log):
        self.moment, self.log, self.pending, self.listeners, self.is_listening = moment, log, [], (), False

    cpdef note(self, Message message):
        """Under the lock, for a message of the commit that is under way."""
        self.count += 1
        number = self.count
        if self.listeners:
            self.pending.append((number, self.cause, self.moment(), message))
        return number

    cdef tuple line_for(self, Message message, cause):
        """For a message that passes the queue by, which only observers need a number for."""
        self.count += 1
        return self.count, cause, self.moment(), message

    cdef int note_asked(self, MessageTurn turn) except -1:
        cdef tuple line = self.line_for(turn.message, None)
        turn.number, turn.is_logged = line[0], self.log(line[0], turn.message)
        for listener in self.listeners:
            listener(line)
        return 0

    cpdef note_reply(self, Message reply, MessageTurn turn):
        """For the reply that the caller of an asked turn gets. It is logged if its question was."""
        cdef tuple line
        if self.is_listening is not False:
            line = self.line_for(reply, turn.number)
            if turn.is_logged:
                self.log(line[0], reply)
            turn.hold_back([line])

    cdef list take_pending(self):
        cdef list news = self.pending
        self.pending = []
        return news

    cdef int tell(self, list news) except -1:
        # The transcript listens first and runs no Python, so no erasure can come between a commit and its lines.
        for listener in self.listeners:
            for item in news:
                if type(item) is tuple:
                    listener(item)
        for item in news:
            if type(item) is not tuple:
                item()
        return 0


turn_into_members(Audience, "cause is_listening attend trace", 0)
