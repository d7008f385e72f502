# A turn as steps, for an event loop or a scheduler to drive: see `strobe.waiting`.

@cython.final
cdef class Steps:
    cdef Turn turn
    cdef Task task
    cdef object subject
    cdef tuple arguments
    cdef Limits limits

    def admit(self, wake):
        """Starts the turn and returns True, or arranges for `wake` to be called when it is time to try again."""
        if not try_admission(self.turn):
            queue_up(self.turn, wake)
            return False
        self.turn.start(self.turn.parent, self.limits, None)
        self.turn.prepare_call(self.task, self.subject, self.arguments)
        return True

    def advance(self):
        """None at the end, `...` after a time slice, or the awaitable that a host function returned."""
        return self.turn.advance()

    def mark_context(self):
        """Lets code in the current context call back into this turn. Returns the token that ends that."""
        global awaited_call
        if awaited_call is None:
            awaited_call = import_module("contextvars").ContextVar("awaited_call")
        return awaited_call.set((self.turn, self.turn.host_call))

    def seconds_left(self):
        return self.turn.deadline - monotonic() if self.turn.deadline else None

    def answer(self, result, bint failed):
        self.turn.return_from_host(result, failed)

    def result(self):
        return self.turn.result()

    def commit(self):
        self.turn.commit()

    def close(self):
        turn, self.turn = self.turn, None
        if turn is not None:
            turn.close()


cdef Steps in_steps(Environment environment, Task task, subject, tuple arguments, Limits limits, context):
    cdef Steps steps = Steps.__new__(Steps)
    steps.turn = new_turn(environment, context)
    steps.turn.asynchronous = True
    steps.task, steps.subject, steps.arguments, steps.limits = task, subject, arguments, limits
    return steps
