# Greedy best-first search that takes turns among several queues.
#
# Evaluation is lazy: a state's moves wait under the state's own estimates, and a successor is made only when its
# move comes up. So a queue holds states, and each state has a cursor over its moves, the preferred ones first.
# Only repeated states and relaxed dead ends are pruned, so empty queues prove that there is no plan.

cdef enum:
    BY_FF = 0
    BY_FF_PREFERRED = 1
    BY_LANDMARKS = 2
    BY_LANDMARKS_PREFERRED = 3
    BY_NOVELTY = 4
    QUEUE_COUNT = 5
    STATES_BEFORE_H2_CHECK = 5000   # by then the check adds little to what the search has spent
    BOOST = 1000                # turns that the queues of preferred moves gain at each improvement

cdef struct Visit:
    int32_t parent
    int32_t move
    int32_t cursor              # this and the next two are positions in `waiting`
    int32_t preferred_end
    int32_t end


class StateLimitReached(Exception):
    """A search evaluated as many states as it was allowed to."""


cdef inline bint takes_preferred(int32_t queue) noexcept:
    return queue == BY_FF_PREFERRED or queue == BY_LANDMARKS_PREFERRED


@cython.final
@cython.internal
cdef class GreedySearch:
    cdef Operators operators
    cdef Relaxation relaxation
    cdef Meter meter
    cdef Landmarks landmarks    # None until the search has proved to be more than a few steps
    cdef Novelty novelty
    cdef Rows states
    cdef Ints visits            # a Visit by state
    cdef Ints passed            # by state, a set of landmarks
    cdef Ints waiting
    cdef tuple queues
    cdef int64_t[QUEUE_COUNT] turns
    cdef int32_t best_ff, best_landmarks

    def __cinit__(self, Relaxation relaxation, Landmarks landmarks):
        self.relaxation, self.operators, self.landmarks = relaxation, relaxation.operators, landmarks
        self.meter = meter = relaxation.meter
        self.states, self.visits, self.passed, self.waiting = Rows(meter), Ints(meter), Ints(meter), Ints(meter)
        self.novelty = Novelty(meter, self.operators.words)
        self.queues = tuple([Heap(meter) for _ in range(QUEUE_COUNT)])
        self.best_ff = self.best_landmarks = INT32_MAX

    cdef inline Visit* visit(self, int32_t state) noexcept:
        return <Visit*>self.visits.data + state

    cdef Ints run(self, Ints start, int32_t goal, int64_t limit):
        """Returns moves that reach the goal, or None if there are none. Raises StateLimitReached after `limit` states."""
        cdef Ints successor = Ints(self.meter, self.operators.words)
        cdef int32_t state, parent = -1, move = -1
        copy_words(successor.data, start.data, start.size)
        while True:
            state = self.states.count
            if self.states.add(successor.data, successor.size) == state:
                self.visits.resize((state + 1) * (sizeof(Visit) // sizeof(int32_t)), 0)
                self.visit(state).parent, self.visit(state).move = parent, move
                if self.operators.holds(goal, successor.data):
                    return self.path_to(state)
                if state >= limit:
                    raise StateLimitReached()
                if state == STATES_BEFORE_H2_CHECK and is_h2_unreachable(self.operators, start, goal):
                    return None
                self.evaluate(state)
            parent = self.next_parent()
            if parent < 0:
                return None
            move = self.waiting.data[self.visit(parent).cursor]
            self.visit(parent).cursor += 1
            self.operators.apply(move, self.states.row(parent), successor.data)
            self.meter.spend(10 + successor.size // 4 + self.operators.effects.length(move) // 4)

    cdef int32_t next_parent(self) noexcept:
        """Returns the best state that has a move left, from the queue whose turn it is, or -1 if no queue has one."""
        cdef int32_t queue, chosen = -1
        cdef Heap heap
        cdef Visit* visit
        for queue in range(QUEUE_COUNT):
            heap = <Heap>self.queues[queue]
            while heap.entries.size:
                visit = self.visit(heap.top())
                if visit.cursor < (visit.preferred_end if takes_preferred(queue) else visit.end):
                    if chosen < 0 or self.turns[queue] < self.turns[chosen]:
                        chosen = queue
                    break
                heap.drop()
        if chosen < 0:
            return -1
        self.turns[chosen] += 1
        return (<Heap>self.queues[chosen]).top()

    cdef int evaluate(self, int32_t state) except -1:
        cdef int32_t ff = self.relaxation.estimate(self.states.row(state)), left = ff
        cdef Py_ssize_t words
        if state and not state & 255:
            self.meter.budget.status = f"{state:,} states; the best is about {self.best_ff} steps from the goal"
        if ff == DEAD_END:
            return 0
        self.list_moves(state)
        (<Heap>self.queues[BY_FF]).push(ff, state)
        (<Heap>self.queues[BY_FF_PREFERRED]).push(ff, state)
        if self.landmarks is not None:
            words = self.landmarks.words
            self.passed.resize((state + 1) * words, 0)
            left = self.landmarks.advance(self.passed.data + max(self.visit(state).parent, 0) * words,
                                          self.passed.data + state * words)
            (<Heap>self.queues[BY_LANDMARKS]).push(left, state)
            (<Heap>self.queues[BY_LANDMARKS_PREFERRED]).push(left, state)
        (<Heap>self.queues[BY_NOVELTY]).push(self.novelty.rate(self.states.row(state), left) << 28 | left, state)
        if ff < self.best_ff or left < self.best_landmarks:
            self.best_ff, self.best_landmarks = min(self.best_ff, ff), min(self.best_landmarks, left)
            self.turns[BY_FF_PREFERRED] -= BOOST
            self.turns[BY_LANDMARKS_PREFERRED] -= BOOST
        return 0

    cdef int list_moves(self, int32_t state) except -1:
        cdef Ints applicable = self.relaxation.applicable
        cdef Visit* visit = self.visit(state)
        cdef int32_t move
        visit.cursor = self.waiting.size
        for move in applicable.data[:applicable.size]:
            if self.relaxation.is_preferred(move):
                self.waiting.push(move)
        visit.preferred_end = self.waiting.size
        for move in applicable.data[:applicable.size]:
            if not self.relaxation.is_preferred(move):
                self.waiting.push(move)
        visit.end = self.waiting.size
        return 0

    cdef Ints path_to(self, int32_t state):
        cdef Ints backward = Ints(self.meter), moves = Ints(self.meter)
        while state:
            backward.push(self.visit(state).move)
            state = self.visit(state).parent
        while backward.size:
            moves.push(backward.pop())
        return moves
