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
        cdef tuple line = (self.count, cause, self.moment(), message)
        self.log(line[0], message)
        return line

    cdef object note_asked(self, Message message):
        cdef tuple line = self.line_for(message, None)
        for listener in self.listeners:
            listener(line)
        return line[0]

    cpdef note_reply(self, Message reply, MessageTurn turn):
        """For the reply that the caller of an asked turn gets."""
        if self.is_listening is not False:
            turn.hold_back([self.line_for(reply, turn.number)])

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


@cython.final
cdef class TellingLock:
    """Stands for the society's reentrant lock while there are observers, and tells them the news once that is free."""

    cdef readonly object plain, acquire
    cdef object free, is_owned
    cdef Audience audience

    def __init__(self, plain, Audience audience not None):
        self.plain, self.audience = plain, audience
        self.acquire, self.free, self.is_owned = plain.acquire, plain.release, plain._is_owned

    cpdef release(self):
        self.free()
        if self.audience.pending and not self.is_owned():
            self.audience.tell(self.audience.take_pending())

    def __enter__(self):
        return self.acquire()

    def __exit__(self, kind, error, traceback):
        self.release()


turn_into_members(Audience, "cause is_listening attend trace", 0)
