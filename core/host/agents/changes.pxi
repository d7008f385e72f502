# The values of strobe/agents/changes.py that are made for every message.

@cython.no_gc
cdef class Change:
    """One way in which a society's state can change."""


@cython.final
@cython.no_gc
cdef class Envelope(Change):
    """Queues a message, and is then its place in the queue. strobe/_core.pyi describes its fields."""

    cdef public object number, message, lane, payer, size, record, is_admitted, is_taken, is_stalled

    def __init__(self):
        raise TypeError("use new_envelope")


cpdef Envelope new_envelope(number, Message message, lane, payer):
    cdef Envelope envelope = Envelope.__new__(Envelope)
    envelope.number, envelope.message, envelope.lane, envelope.payer = number, message, lane, payer
    envelope.size = message_size(message)
    envelope.is_admitted = envelope.is_taken = envelope.is_stalled = False
    return envelope


@cython.final
@cython.no_gc
cdef class Consume(Change):
    """Takes a message that has had its turn out of the queue."""

    cdef public object envelope

    def __init__(self):
        raise TypeError("only a turn's outcome makes these")


cdef inline Consume consumption_of(Envelope envelope):
    cdef Consume change = Consume.__new__(Consume)
    change.envelope = envelope
    return change


@cython.final
@cython.no_gc
@cython.freelist(16)
cdef class Outcome:
    """What one commit does: it publishes `version`, makes the `changes`, and posts the messages that were `sent`."""

    cdef public object version      # a prepared turn, or None
    cdef public object changes, sent
    cdef public object cause        # the number of the message that led to it, or None
    cdef public object payer        # the partner who is charged for what it leaves in the society, or None
    cdef public object epoch        # of the society when the work began
    cdef MessageTurn turn           # whose outcome it is, if any's

    def __init__(self, changes=None, sent=None, *, epoch, version=None, cause=None, payer=None):
        self.changes, self.sent = [] if changes is None else changes, [] if sent is None else sent
        self.version, self.cause, self.payer, self.epoch = version, cause, payer, epoch

    def take_reply(self, receiver):
        """Removes the first message to `receiver` from those sent, and returns it. None if there is none."""
        cdef list sent = self.sent
        for index in range(len(sent)):
            name = (<Message?>sent[index]).receiver
            if name is receiver or name == receiver:
                return sent.pop(index)
        return None


turn_into_members(Envelope, "number message lane payer size record is_admitted is_taken is_stalled", 0)
turn_into_members(Consume, "envelope", READONLY)
turn_into_members(Outcome, "version changes sent cause payer epoch", 0)
