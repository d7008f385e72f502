# The problem without deletes, and the FF heuristic on it.
#
# A proposition is a literal or a disjunction that bears on some goal; moves that bear on none are left out.
# A rule yields propositions from propositions. It is a move, a conditional effect of one, or an alternative of a
# disjunction, which costs nothing. The moves' own rules come first. A move costs 1, unless it has been given a weight.
# A derived literal has its definition as an alternative. The achievers of comparisons are the last rules.

cdef enum:
    UNREACHED = 0x7f7f7f7f      # so that memset can write it
    MAX_COST = 50_000           # sums of costs can grow exponentially, and are cut here
    MAX_ESTIMATE = 1 << 26      # keys must fit in a word
    DEAD_END = -2
    UNFOUNDED_COST = 20         # high, so that a way to falsify a derived fact is preferred to assuming that there is one

cdef struct Progress:
    int32_t missing
    int32_t cost


@cython.final
@cython.internal
cdef class Relaxation:
    cdef Operators operators
    cdef Meter meter
    cdef Ints propositions      # by condition, or -1
    cdef Ints conditions        # by proposition
    cdef Ints moves             # by rule, or -1
    cdef int32_t move_rules     # the number of rules that are moves
    cdef Lists needs, yields    # by rule
    cdef Lists users            # by proposition
    cdef Ints free_rules        # those that need nothing
    cdef Ints outset, progress  # a Progress by rule
    cdef Ints weights           # by move
    cdef int32_t heaviest
    cdef Ints costs, supporters  # by proposition, after `explore`
    cdef Ints buckets, entries  # the queue: by cost a position in `entries`, which holds (proposition, next) pairs
    cdef int32_t highest        # the last bucket that may be in use
    cdef Ints goals, is_goal
    cdef Ints applicable        # moves, after `explore`
    cdef Ints used              # the propositions of the relaxed plan, after `estimate`
    cdef Ints proposition_marks, move_marks, preferred_marks
    cdef int32_t mark
    cdef Achievers achievers    # None if there are no numbers
    cdef int32_t first_achiever  # a rule
    cdef Ints repeats           # by move of the relaxed plan, how often it is done
    cdef Ints strides           # by preferred move, how often it is done before it first meets a comparison

    def __cinit__(self, Operators operators, Ints wanted):
        """Builds the rules that bear on `wanted`, the conditions that may later be given to `aim`."""
        self.operators = operators
        self.meter = meter = operators.meter
        self.propositions = Ints(meter, operators.literals + operators.junctions.count, -1)
        self.conditions, self.moves, self.free_rules, self.outset = Ints(meter), Ints(meter), Ints(meter), Ints(meter)
        self.needs, self.yields = Lists(meter), Lists(meter)
        relevant = self.find_relevant(wanted)
        if operators.fluents is not None:
            self.achievers = Achievers(operators, self.conditions)
            self.repeats, self.strides = Ints(meter, operators.owners.size), Ints(meter, operators.owners.size)
        cdef int32_t count = self.conditions.size
        self.proposition_marks = Ints(meter, count)
        self.add_rules(relevant)
        self.weights, self.heaviest = Ints(meter, operators.owners.size, 1), 1
        self.users = self.needs.inverse(count)
        self.progress = Ints(meter, self.outset.size)
        self.costs, self.supporters, self.is_goal = Ints(meter, count), Ints(meter, count), Ints(meter, count)
        self.buckets, self.entries = Ints(meter, MAX_COST + 1, -1), Ints(meter, 2 * (count + self.yields.items.size))
        self.goals, self.applicable, self.used = Ints(meter), Ints(meter, self.move_rules), Ints(meter, count)
        self.move_marks, self.preferred_marks = Ints(meter, operators.owners.size), Ints(meter, operators.owners.size)

    cdef int want(self, int32_t condition, bint or_negation) except -1:
        cdef int32_t part
        self.meter.spend(1)
        if condition < self.operators.literals and or_negation:
            self.want(condition ^ 1, False)
        if self.propositions.data[condition] < 0 and not self.operators.is_junction(condition, AND):
            self.propositions.data[condition] = self.conditions.size
            self.conditions.push(condition)
        if condition >= self.operators.literals:
            for part in self.operators.parts(condition)[:self.operators.part_count(condition)]:
                self.want(part, or_negation)
        return 0

    cdef Ints find_relevant(self, Ints wanted):
        """Numbers the propositions, working back from the goals, and marks the moves that yield any."""
        cdef Operators operators = self.operators
        cdef Ints relevant = Ints(self.meter, operators.owners.size), pairs = Ints(self.meter)
        cdef int32_t move, at, condition, done = 0
        for move in range(operators.owners.size):
            for at in range(1, operators.effects.length(move), 2):
                push_pair(pairs, operators.effects.first(move)[at], move)
                # A delete that gives way to a conditional add can be made to count, or not to.
                if operators.effects.first(move)[at - 1] != operators.always:
                    push_pair(pairs, operators.effects.first(move)[at] ^ 1, move)
        cdef Lists achievers = grouped(pairs, operators.literals)
        for condition in wanted.data[:wanted.size]:
            self.want(condition, False)
        for move in range(operators.owners.size if operators.fluents is not None else 0):
            for at in range(operators.change_count(move)):
                if operators.fluents.is_stored(operators.changes_of(move)[at].fluent):
                    self.take(move, relevant)
        while done < self.conditions.size:
            condition = self.conditions.data[done]
            done += 1
            if condition >= operators.literals:
                continue
            if operators.definition(condition) >= 0:
                self.want(operators.definition(condition), False)
                self.want(operators.axioms.unfounded.data[condition >> 1] if condition & 1 else operators.always, False)
            for move in achievers.first(condition)[:achievers.length(condition)]:
                if not relevant.data[move]:
                    self.take(move, relevant)
        return relevant

    cdef int take(self, int32_t move, Ints relevant) except -1:
        """Marks a move as relevant, and wants all that it depends on."""
        cdef Operators operators = self.operators
        cdef int32_t at
        if relevant.data[move] or operators.preconditions.data[move] == operators.never:
            return 0
        relevant.data[move] = True
        self.want(operators.preconditions.data[move], False)
        # An effect's condition may have to be made false, to keep it from doing harm.
        for at in range(0, operators.effects.length(move), 2):
            self.want(operators.effects.first(move)[at], True)
        for at in range(operators.change_count(move) if operators.fluents is not None else 0):
            self.want(operators.changes_of(move)[at].condition, True)
        return 0

    cdef int list_conjuncts(self, int32_t condition, Ints found) except -1:
        """Appends to `found` the condition's propositions that lack the present mark, and marks them."""
        cdef int32_t part, proposition
        if self.operators.is_junction(condition, AND):
            for part in self.operators.parts(condition)[:self.operators.part_count(condition)]:
                self.list_conjuncts(part, found)
            return 0
        proposition = self.propositions.data[condition]
        if self.proposition_marks.data[proposition] != self.mark:
            self.proposition_marks.data[proposition] = self.mark
            found.push(proposition)
        return 0

    cdef int end_rule(self, int32_t move, int32_t condition) except -1:
        """Finishes a rule whose results have been pushed to `yields`, and any further need to `needs`."""
        cdef int32_t rule = self.moves.size
        self.mark += 1
        if move >= 0:
            self.list_conjuncts(self.operators.preconditions.data[move], self.needs.items)
        self.list_conjuncts(condition, self.needs.items)
        self.needs.end_list()
        self.yields.end_list()
        self.moves.push(move)
        push_pair(self.outset, self.needs.length(rule), move >= 0)
        if not self.needs.length(rule):
            self.free_rules.push(rule)
        return self.meter.spend(5 + self.needs.length(rule))

    cdef int add_rules(self, Ints relevant) except -1:
        cdef Operators operators = self.operators
        cdef int32_t move, at, length, proposition, condition, part
        cdef int32_t* effects
        for move in range(relevant.size):
            if relevant.data[move]:
                effects = operators.effects.first(move)
                for at in range(0, operators.effects.length(move), 2):
                    if effects[at] == operators.always and self.propositions.data[effects[at + 1]] >= 0:
                        self.yields.items.push(self.propositions.data[effects[at + 1]])
                self.end_rule(move, operators.always)
        self.move_rules = self.moves.size
        for move in range(relevant.size):
            effects, length = operators.effects.first(move), operators.effects.length(move)
            for at in range(0, length if relevant.data[move] else 0, 2):
                if effects[at] != operators.always and self.propositions.data[effects[at + 1]] >= 0:
                    self.yields.items.push(self.propositions.data[effects[at + 1]])
                if at + 2 == length or effects[at + 2] != effects[at]:
                    if self.yields.items.size > self.yields.starts.data[self.moves.size]:
                        self.end_rule(move, effects[at])
        for proposition in range(self.conditions.size):
            condition = self.conditions.data[proposition]
            if condition >= operators.literals:
                for part in operators.parts(condition)[:operators.part_count(condition)]:
                    self.yields.items.push(proposition)
                    self.end_rule(-1, part)
            elif operators.definition(condition) >= 0:
                self.yields.items.push(proposition)
                self.end_rule(-1, operators.definition(condition))
                # Facts that support each other in a circle become false all at once, which no definition can derive.
                if condition & 1 and operators.axioms.unfounded.data[condition >> 1] != operators.definition(condition):
                    self.yields.items.push(proposition)
                    self.end_rule(-1, operators.axioms.unfounded.data[condition >> 1])
                    self.outset.data[self.outset.size - 1] = UNFOUNDED_COST
        self.first_achiever = self.moves.size
        cdef Achiever* achiever
        for at in range(self.achievers.count() if self.achievers is not None else 0):
            achiever = self.achievers.achiever(at)
            self.yields.items.push(self.achievers.target(achiever.target).proposition)
            if achiever.need >= 0:
                self.needs.items.push(achiever.need)
            self.end_rule(achiever.move, achiever.condition)
        return 0

    cdef bint covers(self, int32_t condition) noexcept:
        cdef int32_t part
        if not self.operators.is_junction(condition, AND):
            return condition < self.propositions.size and self.propositions.data[condition] >= 0
        for part in self.operators.parts(condition)[:self.operators.part_count(condition)]:
            if not self.covers(part):
                return False
        return True

    cdef int aim(self, int32_t goal) except -1:
        cdef int32_t proposition
        self.next_mark()
        self.goals.size = 0
        self.list_conjuncts(goal, self.goals)
        clear_words(self.is_goal.data, self.is_goal.size)
        for proposition in self.goals.data[:self.goals.size]:
            self.is_goal.data[proposition] = True
        return 0

    cdef void forbid(self, Ints forbidden) noexcept:
        """Keeps the rules of the operators that are marked from ever firing, and allows all others."""
        cdef int32_t rule, move
        for rule in range(self.moves.size):
            move = self.moves.data[rule]
            self.outset.data[2 * rule] = self.needs.length(rule) + (
                move >= 0 and forbidden.data[self.operators.owners.data[move]])

    cdef void weigh(self, Ints weights) noexcept:
        """Sets the weight of each operator, which must be from 1 to MAX_COST."""
        cdef int32_t rule, move
        for rule in range(self.moves.size):
            move = self.moves.data[rule]
            if move >= 0:
                self.outset.data[2 * rule + 1] = self.weights.data[move] = weights.data[self.operators.owners.data[move]]
                self.heaviest = max(self.heaviest, self.weights.data[move])

    cdef inline bint is_forbidden(self, int32_t rule) noexcept:
        return self.outset.data[2 * rule] > self.needs.length(rule)

    cdef inline void next_mark(self) noexcept:
        if self.mark == INT32_MAX:
            self.mark = 0
            clear_words(self.proposition_marks.data, self.proposition_marks.size)
            clear_words(self.move_marks.data, self.move_marks.size)
            clear_words(self.preferred_marks.data, self.preferred_marks.size)
        self.mark += 1

    cdef inline void offer(self, int32_t proposition, int32_t cost, int32_t rule) noexcept:
        cdef Py_ssize_t at = self.entries.size
        self.costs.data[proposition], self.supporters.data[proposition] = cost, rule
        self.entries.data[at], self.entries.data[at + 1] = proposition, self.buckets.data[cost]
        self.buckets.data[cost], self.entries.size = at, at + 2
        self.highest = max(self.highest, cost)

    cdef inline void fire(self, int32_t rule, int32_t cost) noexcept:
        cdef int32_t proposition
        if rule >= self.first_achiever:
            self.fire_achiever(rule, cost)
            return
        if cost <= self.heaviest and rule < self.move_rules and cost == self.outset.data[2 * rule + 1]:
            self.applicable.data[self.applicable.size] = self.moves.data[rule]
            self.applicable.size += 1
        for proposition in self.yields.first(rule)[:self.yields.length(rule)]:
            if cost < self.costs.data[proposition]:
                self.offer(proposition, cost, rule)

    cdef void fire_achiever(self, int32_t rule, int32_t cost) noexcept:
        cdef int32_t proposition = self.yields.first(rule)[0]
        cdef int64_t more
        if cost < self.costs.data[proposition]:
            more = self.achievers.repeats(rule - self.first_achiever) - 1
            cost = min(cost + more * self.weights.data[self.moves.data[rule]], MAX_COST)
            if cost < self.costs.data[proposition]:
                self.offer(proposition, cost, rule)

    cdef void measure_targets(self, const int32_t* state) noexcept:
        cdef int32_t number
        cdef Target* target
        for number in range(self.achievers.target_count()):
            target = self.achievers.target(number)
            if self.costs.data[target.proposition] and self.achievers.measure(number, state):
                self.offer(target.proposition, 0, -1)

    cdef int explore(self, const int32_t* state, bint fully) except -1:
        """Finds the additive cost of each proposition from `state`, and returns whether all the goals are reachable."""
        cdef Progress* progress = <Progress*>self.progress.data
        cdef int32_t* buckets = self.buckets.data
        cdef int32_t proposition, condition, rule, at, cost = 0, missing = self.goals.size
        cdef int64_t work = self.moves.size // 4 + self.conditions.size
        copy_words(self.progress.data, self.outset.data, self.outset.size)
        memset(self.costs.data, 0x7f, self.costs.size * sizeof(int32_t))
        memset(buckets, 0xff, (self.highest + 1) * sizeof(int32_t))
        self.entries.size = self.applicable.size = self.highest = 0
        for proposition in range(self.conditions.size):
            condition = self.conditions.data[proposition]
            if condition < self.operators.literals and has_bit(state, condition >> 1) != condition & 1:
                self.offer(proposition, 0, -1)
        if self.achievers is not None:
            self.measure_targets(state)
        for rule in self.free_rules.data[:self.free_rules.size]:
            if not progress[rule].missing:
                self.fire(rule, progress[rule].cost)
        while cost <= self.highest and (missing or not cost or fully):
            at = buckets[cost]
            if at < 0:
                cost += 1
                continue
            proposition, buckets[cost] = self.entries.data[at], self.entries.data[at + 1]
            if self.costs.data[proposition] < cost:
                continue
            missing -= self.is_goal.data[proposition]
            work += 2 + self.users.length(proposition)
            for rule in self.users.first(proposition)[:self.users.length(proposition)]:
                progress[rule].cost = min(progress[rule].cost + cost, MAX_COST)
                progress[rule].missing -= 1
                if not progress[rule].missing:
                    self.fire(rule, progress[rule].cost)
        self.meter.spend(5 + (work + cost) // 3)
        return not missing

    cdef int32_t estimate(self, const int32_t* state, bint fully=False) except -1:
        """Returns the weight of a relaxed plan, or DEAD_END, and marks as preferred the moves that it could start with."""
        cdef int32_t proposition
        if not self.explore(state, fully):
            return DEAD_END
        self.next_mark()
        self.used.size = 0
        for proposition in self.goals.data[:self.goals.size]:
            self.use(proposition)
        return self.support(0)

    cdef int32_t support(self, int32_t done) noexcept:
        """Adds to the relaxed plan the supporters of the used propositions after the first `done`. Returns their weight."""
        cdef int32_t proposition, rule, move, length = 0
        while done < self.used.size:
            rule = self.supporters.data[self.used.data[done]]
            done += 1
            if rule < 0:
                continue
            for proposition in self.needs.first(rule)[:self.needs.length(rule)]:
                self.use(proposition)
            move = self.moves.data[rule]
            if move < 0:
                length += self.outset.data[2 * rule + 1] != 0
            else:
                if self.achievers is not None:
                    length = min(length + <int64_t>self.weights.data[move] * self.count_repeats(rule), MAX_ESTIMATE)
                length += self.weights.data[move] * (self.move_marks.data[move] != self.mark)
                self.move_marks.data[move] = self.mark
                if (<Progress*>self.progress.data)[rule].cost == self.weights.data[move]:
                    self.preferred_marks.data[move] = self.mark
        return length

    cdef int32_t count_repeats(self, int32_t rule) noexcept:
        """Notes how often the relaxed plan does a rule's move, and returns how many repeats that adds to the plan."""
        cdef int32_t move = self.moves.data[rule], added, repeats = 1
        if rule >= self.first_achiever:
            repeats = self.achievers.repeats(rule - self.first_achiever)
        if self.move_marks.data[move] != self.mark:
            self.repeats.data[move], self.strides.data[move] = 1, repeats
        added = max(repeats - self.repeats.data[move], 0)
        self.repeats.data[move] += added
        self.strides.data[move] = min(self.strides.data[move], repeats)
        return added

    cdef void add_repeats(self, int32_t rule, int32_t repeats) noexcept:
        """Has the relaxed plan do a rule's move that much more often, and uses what the rule needs."""
        cdef int32_t proposition, move = self.moves.data[rule]
        if self.move_marks.data[move] != self.mark:
            self.move_marks.data[move], self.repeats.data[move], self.strides.data[move] = self.mark, 0, repeats
        self.repeats.data[move] = min(self.repeats.data[move] + repeats, MAX_REPEATS)
        if (<Progress*>self.progress.data)[rule].cost == self.weights.data[move]:
            self.preferred_marks.data[move] = self.mark
        for proposition in self.needs.first(rule)[:self.needs.length(rule)]:
            self.use(proposition)

    cdef double goal_distance(self) noexcept:
        """Returns the sum of the gaps of the goals' comparisons in the state last explored, plus 1 for each unmet goal."""
        cdef double gap, total = 0
        cdef int32_t proposition, number
        for proposition in self.goals.data[:self.goals.size]:
            total += self.costs.data[proposition] > 0
        for number in range(self.achievers.target_count()):
            proposition, gap = self.achievers.target(number).proposition, (<double*>self.achievers.gaps.data)[number]
            if self.is_goal.data[proposition] and self.costs.data[proposition] and gap > 0:
                total += gap
        return total

    cdef int32_t additive_cost(self) noexcept:
        """Returns the sum of the goals' costs in the state last explored."""
        cdef int64_t total = 0
        cdef int32_t proposition
        for proposition in self.goals.data[:self.goals.size]:
            total += self.costs.data[proposition]
        return min(total, MAX_ESTIMATE)

    cdef inline void use(self, int32_t proposition) noexcept:
        if self.proposition_marks.data[proposition] != self.mark:
            self.proposition_marks.data[proposition] = self.mark
            self.used.data[self.used.size] = proposition
            self.used.size += 1

    cdef inline bint is_preferred(self, int32_t move) noexcept:
        return self.preferred_marks.data[move] == self.mark

    cdef inline int32_t cost_of(self, int32_t literal) noexcept:
        return self.costs.data[self.propositions.data[literal]]

    cdef inline bint is_true(self, int32_t proposition) noexcept:
        return not self.costs.data[proposition]

    cdef inline bint has_fired(self, int32_t rule) noexcept:
        return not (<Progress*>self.progress.data)[rule].missing
