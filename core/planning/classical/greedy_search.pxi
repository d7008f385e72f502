# Greedy best-first search that takes turns among several queues.
#
# Evaluation is lazy: a state's moves wait under the state's own estimates, and a successor is made only when its
# move comes up. So a queue holds states, and each state has a cursor over its moves, the preferred ones first.
# Only repeated or dominated states and relaxed dead ends are pruned, so empty queues prove that there is no plan.
# With numbers, a preferred move that the relaxed plan repeats is also tried as one stride of that many steps.
# With a timeline, a state is dropped if its path cannot be timed, and comes up again if a new path is earlier.

cdef enum:
    BY_FF = 0
    BY_FF_PREFERRED = 1
    BY_LANDMARKS = 2
    BY_LANDMARKS_PREFERRED = 3
    BY_NOVELTY = 4
    BY_SUM = 5                  # this and those after it only where there are numbers or a timeline
    BY_SUM_PREFERRED = 6
    BY_NEW_VALUES = 7
    BY_NEW_PAIRED_VALUES = 8
    BY_DISTANCE = 9
    BY_TIME = 10
    BY_TIME_PREFERRED = 11
    BY_REPLENISHED = 12
    BY_REPLENISHED_PREFERRED = 13
    QUEUE_COUNT = 14
    STATES_BEFORE_H2_CHECK = 5000   # by then the check adds little to what the search has spent
    MAX_STRIDE = 1000
    BOOST = 1000                # turns that the queues of preferred moves gain at each improvement
    NUMERIC_BOOST = 200         # less, as an estimate that counts repeats improves in many small steps
    GREED_OVER_TIME = 2         # a step still to do weighs as much as this many that have lengthened the plan

cdef struct Visit:
    int32_t parent
    int32_t move
    int32_t repeats
    int32_t cursor              # this and the next two are positions in `waiting`
    int32_t preferred_end
    int32_t end


class StateLimitReached(Exception):
    """A search evaluated as many states as it was allowed to."""


cdef inline bint takes_preferred(int32_t queue) noexcept:
    return queue in (BY_FF_PREFERRED, BY_LANDMARKS_PREFERRED, BY_SUM_PREFERRED, BY_TIME_PREFERRED,
                     BY_REPLENISHED_PREFERRED)


@cython.final
@cython.internal
cdef class GreedySearch:
    cdef Operators operators
    cdef Relaxation relaxation
    cdef Meter meter
    cdef Landmarks landmarks    # None until the search has proved to be more than a few steps
    cdef Novelty novelty
    cdef ValueNovelty value_novelty  # None if states hold no numbers
    cdef Replenishment replenishment  # None if the search does without that estimate
    cdef Dominance dominance    # None if no state can dominate another
    cdef Timeline timeline      # None if any sequence will do
    cdef Rows states
    cdef Ints visits            # a Visit by state
    cdef Ints passed            # by state, a set of landmarks
    cdef Ints waiting           # moves; one that is to be repeated comes after the negated number of times
    cdef Ints successor, previous, path
    cdef int32_t goal
    cdef tuple queues
    cdef int64_t[QUEUE_COUNT] turns
    cdef int32_t best_ff, best_landmarks, best_replenished

    def __cinit__(self, Relaxation relaxation, Landmarks landmarks, Ints start, int32_t goal, Timeline timeline=None):
        self.relaxation, self.operators, self.landmarks = relaxation, relaxation.operators, landmarks
        self.meter = meter = relaxation.meter
        self.states, self.visits, self.passed, self.waiting = Rows(meter), Ints(meter), Ints(meter), Ints(meter)
        self.novelty = Novelty(meter, self.operators.fact_words)
        if self.operators.words > self.operators.fact_words:
            self.value_novelty = ValueNovelty(self.operators)
            if timeline is None:
                self.dominance = Dominance(self.operators)
                if not self.dominance.ordered.size:
                    self.dominance = None
        self.queues = tuple([Heap(meter) for _ in range(BY_SUM if self.operators.fluents is None else QUEUE_COUNT)])
        # A timeline tells the ways to one state apart by a last word.
        self.timeline, self.successor, self.goal = timeline, Ints(meter, start.size + (timeline is not None)), goal
        self.previous, self.path = Ints(meter, start.size), Ints(meter)
        copy_words(self.successor.data, start.data, start.size)
        self.best_ff = self.best_landmarks = self.best_replenished = INT32_MAX

    cdef inline Visit* visit(self, int32_t state) noexcept:
        return <Visit*>self.visits.data + state

    cdef Ints run(self, int64_t limit):
        """
        Returns moves that reach the goal, or None if there are none.

        Raises StateLimitReached once it has evaluated `limit` states in all, and can then be run again.
        """
        cdef Ints successor = self.successor
        cdef int32_t state, parent = -1, move = -1, repeats = 1
        cdef bint is_open = not self.states.count
        while True:
            state = self.states.count
            if is_open and self.states.add(successor.data, successor.size) == state:
                self.visits.resize((state + 1) * (sizeof(Visit) // sizeof(int32_t)), 0)
                self.visit(state).parent, self.visit(state).move, self.visit(state).repeats = parent, move, repeats
                if self.operators.holds(self.goal, successor.data):
                    return self.path_to(state)
                if state == STATES_BEFORE_H2_CHECK and self.is_hopeless():
                    return None
                if self.dominance is None or not self.dominance.is_dominated(self.states, state):
                    self.evaluate(state)
                if state >= limit:
                    raise StateLimitReached()
            parent = self.next_parent()
            if parent < 0:
                return None
            move, repeats = self.take(parent), 1
            if move < 0:
                repeats, move = -move, self.take(parent)
            is_open = self.operators.apply(move, self.states.row(parent), successor.data)
            self.meter.spend(10 + successor.size // 4 + self.operators.effects.length(move) // 4)
            if is_open and repeats > 1:
                repeats = self.repeat(move, repeats)
            if is_open and self.timeline is not None:
                is_open = self.is_timely(parent, move)

    cdef int is_hopeless(self) except -1:
        copy_words(self.previous.data, self.states.row(0), self.previous.size)
        return is_h2_unreachable(self.operators, self.previous, self.goal)

    cdef inline int32_t take(self, int32_t state) noexcept:
        self.visit(state).cursor += 1
        return self.waiting.data[self.visit(state).cursor - 1]

    cdef int32_t repeat(self, int32_t move, int32_t most) except -1:
        """Goes on with a move that has led to `successor`, and returns how often it could be done, up to `most`."""
        cdef int32_t done = 1
        while done < most and self.operators.holds(self.operators.preconditions.data[move], self.successor.data):
            copy_words(self.previous.data, self.successor.data, self.previous.size)
            self.meter.spend(5 + self.previous.size // 4 + self.operators.effects.length(move) // 4)
            if not self.operators.apply(move, self.previous.data, self.successor.data):
                break
            done += 1
        return done

    cdef int is_timely(self, int32_t parent, int32_t move) except -1:
        """Returns whether the timeline admits the way to `successor`, and if so writes that state's last word."""
        cdef int32_t state = parent
        self.path.size = 0
        push_pair(self.path, move, parent)
        while state:
            push_pair(self.path, self.visit(state).move, self.visit(state).parent)
            state = self.visit(state).parent
        self.timeline.clear()
        while self.path.size:
            state = self.path.pop()
            if not self.timeline.push(self.path.pop(), self.states.row(state)):
                return False
        self.successor.data[self.operators.words] = self.timeline.admit(self.successor.data)
        return self.successor.data[self.operators.words] >= 0

    cdef int32_t next_parent(self) noexcept:
        """Returns the best state that has a move left, from the queue whose turn it is, or -1 if no queue has one."""
        cdef int32_t queue, chosen = -1
        cdef Heap heap
        cdef Visit* visit
        for queue in range(len(self.queues)):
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
        cdef int32_t ff = self.relaxation.estimate(self.states.row(state), self.replenishment is not None)
        cdef int32_t queue, key, left = ff
        cdef Py_ssize_t words
        if state and not state & 255:
            self.meter.budget.status = f"{state:,} states; the best is about {self.best_ff} steps from the goal"
        if ff == DEAD_END:
            return 0
        if self.value_novelty is not None:
            self.queue_by_values(state, ff)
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
        if self.timeline is not None:
            key = ordinal(GREED_OVER_TIME * ff + self.timeline.length_in_steps())
            (<Heap>self.queues[BY_TIME]).push(key, state)
            (<Heap>self.queues[BY_TIME_PREFERRED]).push(key, state)
        if ff < self.best_ff or left < self.best_landmarks:
            self.best_ff, self.best_landmarks = min(self.best_ff, ff), min(self.best_landmarks, left)
            for queue in range(len(self.queues)):
                self.turns[queue] -= takes_preferred(queue) * (BOOST if self.value_novelty is None else NUMERIC_BOOST)
        return 0

    cdef int queue_by_values(self, int32_t state, int32_t ff) except -1:
        cdef int32_t total = self.relaxation.additive_cost()
        cdef int32_t is_old = not self.value_novelty.is_new_for_estimate(self.states.row(state), ff)
        (<Heap>self.queues[BY_SUM]).push(total, state)
        (<Heap>self.queues[BY_SUM_PREFERRED]).push(total, state)
        (<Heap>self.queues[BY_NEW_VALUES]).push(is_old << 28 | ff, state)
        if self.value_novelty.is_new_for_a_fact(self.states.row(state)):
            (<Heap>self.queues[BY_NEW_PAIRED_VALUES]).push(0, state)
        (<Heap>self.queues[BY_DISTANCE]).push(ordinal(self.relaxation.goal_distance()), state)
        if self.replenishment is not None:
            total = self.replenishment.extend(self.states.row(state), ff)
            (<Heap>self.queues[BY_REPLENISHED]).push(total, state)
            (<Heap>self.queues[BY_REPLENISHED_PREFERRED]).push(total, state)
            if total < self.best_replenished:
                self.best_replenished = total
                self.turns[BY_REPLENISHED_PREFERRED] -= NUMERIC_BOOST
        return 0

    cdef int list_moves(self, int32_t state) except -1:
        cdef Ints applicable = self.relaxation.applicable
        cdef Visit* visit = self.visit(state)
        cdef int32_t move
        visit.cursor = self.waiting.size
        for move in applicable.data[:applicable.size]:
            if self.relaxation.is_preferred(move):
                if self.value_novelty is not None and self.timeline is None and self.relaxation.strides.data[move] > 1:
                    push_pair(self.waiting, -min(self.relaxation.strides.data[move], MAX_STRIDE), move)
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
            backward.resize(backward.size + self.visit(state).repeats, self.visit(state).move)
            state = self.visit(state).parent
        while backward.size:
            moves.push(backward.pop())
        return moves
