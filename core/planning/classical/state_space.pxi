# The Python face of the search: one ground task, which can be searched many times, from any state to any goal.

cdef enum:
    MAX_FOCUSED_BUILDS = 2
    QUICK_SEARCH = 30           # states, within which finding landmarks would cost more than it saves


@cython.final
cdef class StateSpace:
    """
    The states of a ground task. The agent chooses each operator's outcome.

    A state is given as the facts that hold, with the initial values, or as what `after` has returned.
    """

    cdef Operators operators
    cdef Meter meter
    cdef int32_t goal
    cdef Ints wanted
    cdef Relaxation relaxation
    cdef int32_t builds
    cdef bint restricted        # whether the relaxation has operators forbidden

    def __cinit__(self, task, budget, Operators packed=None):
        self.operators = packed if packed is not None else getattr(task.operators, "packed", None)
        if self.operators is None or self.operators.atoms != len(task.facts):
            self.operators = Operators(Meter(budget), len(task.facts))
            for operator in task.operators:
                self.operators.add(operator)
        self.meter = self.operators.meter
        self.goal = self.operators.pack(task.goal)
        self.wanted = ints_from(self.meter, [self.goal])

    cdef Ints state_from(self, facts):
        cdef Ints state = Ints(self.meter, self.operators.words)
        if type(facts) is Ints and (<Ints>facts).size == state.size:
            copy_words(state.data, (<Ints>facts).data, state.size)
            return state
        for fact in facts:
            set_bit(state.data, self.operators.literal(fact, False) >> 1)
        self.operators.complete(state.data)
        return state

    cdef Ints moves_from(self, operators):
        cdef Ints moves = Ints(self.meter)
        for operator in operators:
            self.operators.check(operator)
            moves.push(self.operators.first_moves.data[<int32_t>operator])
        return moves

    cdef Ints marks_from(self, operators):
        cdef Ints marks = Ints(self.meter, len(self.operators))
        for operator in operators or ():
            self.operators.check(operator)
            marks.data[<int32_t>operator] = True
        return marks

    cdef int32_t goal_from(self, goal) except -1:
        return self.goal if goal is None else self.operators.pack(goal)

    cdef int aim(self, int32_t goal, forbidden) except -1:
        if self.relaxation is None or not self.relaxation.covers(goal):
            self.wanted.push(goal)
            if self.builds == MAX_FOCUSED_BUILDS:   # the goals keep changing, so prepare for any
                for literal in range(self.operators.literals):
                    self.wanted.push(literal)
            self.relaxation = None
            self.relaxation, self.restricted = Relaxation(self.operators, self.wanted), False
            self.builds += 1
        if forbidden or self.restricted:
            self.relaxation.forbid(self.marks_from(forbidden))
            self.restricted = bool(forbidden)
        return self.relaxation.aim(goal)

    def search(self, state, goal=None, forbidden=None, limit=None, bint landmarks=True):
        """
        Returns (operator, outcome) pairs that reach the goal, or None if there are none.

        Raises StateLimitReached after `limit` states.
        """
        cdef Ints moves, start = self.state_from(state)
        cdef int32_t move, target = self.goal_from(goal)
        cdef int64_t most = INT32_MAX if limit is None else limit
        self.aim(target, forbidden)
        cdef int32_t estimate = self.relaxation.estimate(start.data)
        if estimate == DEAD_END:
            return None
        cdef int64_t quick = min(most, QUICK_SEARCH if estimate < QUICK_SEARCH else 0) if landmarks else most
        try:
            moves = GreedySearch(self.relaxation, None, start, target).run(quick)
        except StateLimitReached:
            if most <= quick:
                raise
            moves = Portfolio(self.relaxation, Landmarks(self.relaxation, start), start, target).run(most)
        if moves is None:
            return None
        owners, firsts = self.operators.owners, self.operators.first_moves
        return [(owners.data[move], move - firsts.data[owners.data[move]]) for move in moves.data[:moves.size]]

    def begin_search(self, state, Timeline timeline, bint landmarks):
        """
        Returns a search for the goal that goes on a part at a time, or None if the relaxation shows that there is no plan.

        The space must not be searched in any other way until that search is done with.
        """
        cdef Ints start = self.state_from(state)
        self.meter.budget.status = "searching"
        self.aim(self.goal, None)
        if self.relaxation.estimate(start.data) == DEAD_END:
            return None
        found = Landmarks(self.relaxation, start) if landmarks else None
        return Portfolio(self.relaxation, found, start, self.goal, timeline)

    def prices(self, state):
        """Returns, for each operator, roughly what it would add to the metric in `state`."""
        cdef Ints start = self.state_from(state)
        self.meter.hold(32 * self.operators.owners.size)
        self.meter.spend(5 * self.operators.owners.size)
        cdef Fluents fluents = self.operators.fluents
        return [fluents.price_of(self.operators, move, start.data) for move in range(self.operators.owners.size)]

    def optimise(self, state, plan, int64_t effort):
        """Returns the plan with the least metric that `effort` units of fuel find, starting from the valid `plan`."""
        cdef Ints moves = MetricSearch(self.operators, self.goal).run(self.state_from(state), self.moves_from(plan), effort)
        return list(plan) if moves is None else [self.operators.owners.data[move] for move in list_from(moves)]

    def cheaper(self, state, plan, goal, forbidden, weights, int64_t effort):
        """Returns the plans that `effort` units of fuel find, each of which weighs less than `plan` and the one before."""
        cdef int32_t move, target = self.goal_from(goal)
        if len(weights) != len(self.operators) or not 1 <= min(weights) <= max(weights) <= MAX_WEIGHT:
            raise ValueError(f"each operator needs a weight from 1 to {MAX_WEIGHT}")
        cdef Ints marks = self.marks_from(forbidden), start = self.state_from(state)
        cdef Relaxation relaxation = Relaxation(self.operators, ints_from(self.meter, [target]))
        relaxation.weigh(ints_from(self.meter, weights))
        relaxation.forbid(marks)
        relaxation.aim(target)
        found = anytime_astar(relaxation, start, target, sum([weights[operator] for operator in plan]), effort)
        return [[self.operators.owners.data[move] for move in moves] for moves in found]

    def rules_out(self, state):
        """Returns whether the goal needs two facts that can never hold together. A long search checks this by itself."""
        return bool(is_h2_unreachable(self.operators, self.state_from(state), self.goal))

    def estimate(self, state):
        """Returns the length of a relaxed plan from `state`, or None if there is none."""
        cdef Ints start = self.state_from(state)
        self.aim(self.goal, None)
        cdef int32_t estimate = self.relaxation.estimate(start.data)
        return None if estimate == DEAD_END else estimate

    def distances(self, state):
        """Returns the additive estimate of each literal from `state`, with None for one that is unreachable."""
        cdef Ints start = self.state_from(state)
        cdef int32_t literal, opened = self.operators.open(AND)
        for literal in range(self.operators.literals):
            self.operators.pending.push(literal)
        self.aim(self.operators.close(opened), None)
        self.relaxation.explore(start.data, True)
        costs = [self.relaxation.cost_of(literal) for literal in range(self.operators.literals)]
        return [None if cost == UNREACHED else cost for cost in costs]

    def achievers(self):
        """Returns, for each literal, the operators that can make it true."""
        cdef list found = [{} for _ in range(self.operators.literals)]
        cdef int32_t move, at
        self.meter.hold(8 * self.operators.effects.items.size + 100 * <int64_t>self.operators.literals)
        for move in range(self.operators.owners.size):
            for at in range(1, self.operators.effects.length(move), 2):
                found[self.operators.effects.first(move)[at]][self.operators.owners.data[move]] = None
                self.meter.spend(5)
        return [list(operators) for operators in found]

    cdef list walk(self, Ints now, Ints moves):
        cdef Ints after = Ints(self.meter, now.size)
        cdef int32_t move
        cdef list done = []
        for move in moves.data[:moves.size]:
            if (self.operators.holds(self.operators.preconditions.data[move], now.data)
                    and self.operators.apply(move, now.data, after.data)):
                copy_words(now.data, after.data, now.size)
                done.append(self.operators.owners.data[move])
            self.meter.spend(5 + now.size // 8)
        return done

    def attempt(self, state, plan):
        """Applies in turn those operators of `plan` that are applicable. Returns them, and the state that they leave."""
        cdef Ints now = self.state_from(state), facts = Ints(self.meter)
        done = self.walk(now, self.moves_from(plan))
        list_bits(now.data, now.size, facts)
        return done, list_from(facts)

    def after(self, state, plan):
        """Does what `attempt` does, but returns the state in a packed form, which keeps its numbers."""
        cdef Ints now = self.state_from(state)
        return self.walk(now, self.moves_from(plan)), now

    def works(self, state, plan, goal=None):
        """Returns whether the operators of `plan` can be applied in turn, and reach the goal."""
        cdef Ints moves = self.moves_from(plan), now = self.state_from(state)
        return len(self.walk(now, moves)) == moves.size and self.operators.holds(self.goal_from(goal), now.data)

    def trim(self, state, plan, goal=None):
        """Returns the valid `plan` without the steps that it does not need."""
        cdef Ints start = self.state_from(state)
        cdef Ints moves = eliminate_actions(self.operators, start, self.moves_from(plan), self.goal_from(goal))
        return [self.operators.owners.data[move] for move in list_from(moves)]

    def improve(self, state, plan, goal=None, forbidden=None, cost_of=None):
        """Returns the cheapest plan within a small neighbourhood of the states that the valid `plan` visits."""
        cdef Ints start = self.state_from(state), moves = self.moves_from(plan)
        cdef int32_t target = self.goal_from(goal)
        if not self.works(state, plan, goal):
            raise ValueError("the plan does not reach the goal")
        self.aim(target, forbidden)
        moves = Neighbourhood(self.relaxation, start, moves).cheapest(target, cost_of)
        return [self.operators.owners.data[move] for move in list_from(moves)]
