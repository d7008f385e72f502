# The part of an agent's table of conversations that every turn reads. strobe/agents/state/conversations.py has the rest.

# The performatives that only ask, and so are answered from the latest that another process has stored.
QUESTIONS = frozenset({"request", "query-ref", "query-if"})


cdef class LiveConversations:
    cdef public dict live           # each environment, by its key
    cdef public dict resident       # some of those that a store keeps instead, which are checked as their turns commit
    cdef public dict used           # the timestamp of each one's last use, or None if nothing depends on that
    cdef public double next_sweep   # none has to be dropped before this timestamp
    cdef object timestamp

    def __init__(self, timestamp):
        self.live, self.resident, self.next_sweep, self.timestamp = {}, {}, -INFINITY, timestamp

    @cython.final
    cdef inline Environment at_hand(self, key, Message message):
        """The conversation's environment, or None if the table lacks it or must be swept first."""
        if self.used is not None and <double>self.timestamp() > self.next_sweep:
            return None
        if not self.resident:
            return self.live.get(key)
        return None if message is None or message.performative in QUESTIONS else self.resident.get(key)

    cpdef touch(self, key):
        """Counts now as a use of the conversation, if it is in the table. It needs no lock."""
        if self.used is not None:
            now = self.timestamp()
            if key in self.used:
                self.used[key] = now
