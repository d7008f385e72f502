# Landmarks: propositions, or small disjunctions, that every plan makes true at some time. Counting those still to
# come is a second heuristic, which often guides the search where FF's is flat.
#
# They are found by propagating labels (Zhu and Givan): a proposition's label is what every way to it passes
# through. Only what one relaxed plan uses can be a landmark, so labels have bits for those candidates alone.

cdef enum:
    MAX_ALTERNATIVES = 4


@cython.final
@cython.internal
cdef class Landmarks:
    cdef Relaxation relaxation
    cdef Meter meter
    cdef Rows members           # by landmark, the propositions of which one must hold
    cdef int32_t words          # in a set of landmarks
    cdef Lists enabled          # by landmark, those that need it just before they first hold

    def __cinit__(self, Relaxation relaxation, Ints start):
        """Finds the landmarks from `start`. The goals must be reachable from there in the relaxation."""
        self.relaxation, self.meter = relaxation, relaxation.meter
        relaxation.estimate(start.data)
        cdef Ints candidates = Ints(self.meter)
        candidates.extend(relaxation.used.data, relaxation.used.size)
        relaxation.explore(start.data, True)
        cdef int32_t width = words_for(candidates.size), goal, at
        cdef Ints labels = self.propagate(candidates, width), found = Ints(self.meter, width), chosen = Ints(self.meter)
        for goal in relaxation.goals.data[:relaxation.goals.size]:
            for at in range(width):
                found.data[at] |= labels.data[<Py_ssize_t>goal * width + at]
        list_bits(found.data, width, chosen)
        cdef Ints propositions = Ints(self.meter)
        self.members = Rows(self.meter)
        for at in chosen.data[:chosen.size]:
            propositions.push(candidates.data[at])
            self.members.add(candidates.data + at, 1)
        self.order(labels, width, chosen, propositions)
        self.words = words_for(self.members.count)

    cdef Ints propagate(self, Ints candidates, Py_ssize_t width):
        cdef Relaxation relaxation = self.relaxation
        cdef int32_t count = relaxation.conditions.size, proposition, rule, need, result, at, changed, done = 0
        cdef Ints labels = Ints(self.meter, count * width, -1), union = Ints(self.meter, width)
        cdef Ints bits = Ints(self.meter, count, -1), queue = Ints(self.meter), queued = Ints(self.meter, count)
        cdef Ints visited = Ints(self.meter, count), missing = Ints(self.meter)
        cdef int32_t* label
        cdef Ints rules = Ints(self.meter)
        for at in range(candidates.size):
            bits.data[candidates.data[at]] = at
        for rule in range(relaxation.moves.size):
            missing.push(relaxation.outset.data[2 * rule])
        for proposition in range(count):
            if relaxation.is_true(proposition):
                clear_words(labels.data + proposition * width, width)
                if bits.data[proposition] >= 0:
                    set_bit(labels.data + proposition * width, bits.data[proposition])
                queue.push(proposition)
                queued.data[proposition] = True
        rules.extend(relaxation.free_rules.data, relaxation.free_rules.size)
        while True:
            for rule in rules.data[:rules.size]:
                if missing.data[rule]:
                    continue
                clear_words(union.data, width)
                for need in relaxation.needs.first(rule)[:relaxation.needs.length(rule)]:
                    for at in range(width):
                        union.data[at] |= labels.data[need * width + at]
                for result in relaxation.yields.first(rule)[:relaxation.yields.length(rule)]:
                    label, changed = labels.data + result * width, not visited.data[result]
                    if bits.data[result] >= 0:
                        clear_bit(label, bits.data[result])
                    for at in range(width):
                        changed |= label[at] & ~union.data[at]
                        label[at] &= union.data[at]
                    if bits.data[result] >= 0:
                        set_bit(label, bits.data[result])
                    if changed and not queued.data[result]:
                        queue.push(result)
                        queued.data[result] = True
                self.meter.spend((relaxation.needs.length(rule) + relaxation.yields.length(rule)) * (1 + width // 16))
            if done == queue.size:
                return labels
            proposition = queue.data[done]
            done += 1
            queued.data[proposition], rules.size = False, 0
            rules.extend(relaxation.users.first(proposition), relaxation.users.length(proposition))
            if not visited.data[proposition]:
                visited.data[proposition] = True
                for rule in rules.data[:rules.size]:
                    missing.data[rule] -= 1

    cdef int order(self, Ints labels, Py_ssize_t width, Ints bits, Ints propositions) except -1:
        """Finds the greedy-necessary orderings: what every rule that can be first to yield a landmark needs."""
        cdef Relaxation relaxation = self.relaxation
        cdef Lists achievers = relaxation.yields.inverse(relaxation.conditions.size)
        cdef Ints pairs = Ints(self.meter), firsts = Ints(self.meter), tally = Ints(self.meter, relaxation.conditions.size)
        cdef int32_t landmark, other, proposition, rule, need
        for landmark in range(propositions.size):
            proposition, firsts.size = propositions.data[landmark], 0
            if relaxation.is_true(proposition):
                continue
            for other in propositions.data[:propositions.size]:
                tally.data[other] = 0
            for rule in achievers.first(proposition)[:achievers.length(proposition)]:
                for need in relaxation.needs.first(rule)[:relaxation.needs.length(rule)]:
                    if has_bit(labels.data + need * width, bits.data[landmark]):
                        break
                else:
                    if relaxation.has_fired(rule):
                        firsts.push(rule)
                        for need in relaxation.needs.first(rule)[:relaxation.needs.length(rule)]:
                            tally.data[need] += 1
            for other in range(propositions.size):
                if firsts.size and tally.data[propositions.data[other]] == firsts.size:
                    push_pair(pairs, other, landmark)
            other = self.add_alternatives(firsts, propositions.size)
            if other >= 0:
                push_pair(pairs, other, landmark)
            self.meter.spend(propositions.size // 4 + 5 * achievers.length(proposition))
        self.enabled = grouped(pairs, self.members.count)
        return 0

    cdef int32_t add_alternatives(self, Ints rules, int32_t singles) except -2:
        """
        Adds the hardest needs of `rules`, one of which must fire, as a disjunctive landmark. Returns its number, or -1.
        """
        cdef Relaxation relaxation = self.relaxation
        cdef int32_t rule, need, hardest, cost
        cdef set found = set()
        for rule in rules.data[:rules.size]:
            hardest, cost = -1, 0
            for need in relaxation.needs.first(rule)[:relaxation.needs.length(rule)]:
                if relaxation.costs.data[need] > cost and not 0 <= self.members.find(&need, 1) < singles:
                    hardest, cost = need, relaxation.costs.data[need]
            found.add(hardest)
            if hardest < 0 or len(found) > MAX_ALTERNATIVES:
                return -1
        cdef Ints row = ints_from(self.meter, sorted(found))
        return self.members.add(row.data, row.size) if found else -1

    cdef inline bint holds(self, int32_t landmark) noexcept:
        cdef int32_t proposition
        for proposition in self.members.row(landmark)[:self.members.length(landmark)]:
            if self.relaxation.is_true(proposition):
                return True
        return False

    cdef int32_t advance(self, const int32_t* before, int32_t* passed) noexcept:
        """
        Writes to `passed` the landmarks of `before` and those that hold in the state last explored.

        Returns how many landmarks are still to be reached, or must be reached again.
        """
        cdef int32_t landmark, later, left = 0
        copy_words(passed, before, self.words)
        for landmark in range(self.members.count):
            if self.holds(landmark):
                set_bit(passed, landmark)
        for landmark in range(self.members.count):
            if not has_bit(passed, landmark):
                left += 1
            elif self.holds(landmark):
                pass
            elif self.relaxation.is_goal.data[self.members.row(landmark)[0]]:
                left += 1
            else:
                for later in self.enabled.first(landmark)[:self.enabled.length(landmark)]:
                    if not has_bit(passed, later):
                        left += 1
                        break
        return left
