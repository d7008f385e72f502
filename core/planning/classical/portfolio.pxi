# The searches for one goal. Where moves use up numbers there are two, which take turns and get equal fuel: replenishment
# solves at once some problems that are hopeless without it, and misleads the search on others.

cdef enum:
    STATES_PER_TURN = 100


@cython.final
cdef class Portfolio:
    cdef GreedySearch plain, replenishing   # the second is None if there is only one
    cdef int64_t lead                       # how much more fuel the first has had

    def __cinit__(self, Relaxation relaxation, Landmarks landmarks, Ints start, int32_t goal, Timeline timeline=None):
        self.plain = GreedySearch(relaxation, landmarks, start, goal, timeline)
        if timeline is None and self.plain.value_novelty is not None and relaxation.achievers.has_losses:
            self.replenishing = GreedySearch(relaxation, landmarks, start, goal)
            self.replenishing.replenishment = Replenishment(relaxation)

    cdef Ints run(self, int64_t limit):
        """Does what GreedySearch.run does. The limit is on the states of both searches together."""
        cdef GreedySearch search
        cdef Meter meter = self.plain.meter
        cdef int64_t before, left
        if self.replenishing is None:
            return self.plain.run(limit)
        while True:
            left = limit - self.plain.states.count - self.replenishing.states.count
            search, before = self.plain if self.lead <= 0 else self.replenishing, meter.total()
            try:
                return search.run(search.states.count + min(left, STATES_PER_TURN))
            except StateLimitReached:
                self.lead += (meter.total() - before) * (1 if search is self.plain else -1)
                if left <= STATES_PER_TURN:
                    raise

    def resume(self, int64_t limit):
        """Returns operators that reach the goal, or None. After StateLimitReached it can be called again."""
        cdef Ints moves = self.run(limit)
        return None if moves is None else [self.plain.operators.owners.data[move] for move in list_from(moves)]
