# Makes one operator of the start and the end of each durative action.
#
# To apply it is to apply the two events in turn, which is exact. Its own precondition and effects are a summary for the
# relaxation: what the end needs and the start cannot affect, and what the start does and the end does not undo.

@cython.final
@cython.internal
cdef class Compression:
    cdef Operators events, whole
    cdef Ints started, ended    # by literal, the last move whose start may make it true, or whose end surely does
    cdef Ints read
    cdef int32_t move

    def __cinit__(self, Operators events, Ints sequels):
        cdef Meter meter = events.meter
        cdef Operators whole = Operators(meter, 0)
        whole.literals, whole.atoms, whole.junctions = events.literals, events.atoms, events.junctions
        whole.words, whole.fact_words, whole.halfway = events.words, events.fact_words, Ints(meter, events.words)
        whole.always, whole.never = events.always, events.never
        whole.first_moves, whole.owners = events.first_moves, events.owners
        whole.fluents, whole.axioms, whole.changes = events.fluents, events.axioms, Lists(meter)
        whole.classical, whole.events, whole.sequels = False, events, sequels
        self.events, self.whole, self.read = events, whole, Ints(meter)
        self.started, self.ended = Ints(meter, events.literals, -1), Ints(meter, events.literals, -1)
        cdef Ints is_end = Ints(meter, sequels.size)
        cdef int32_t sequel
        for sequel in sequels.data[:sequels.size]:
            if sequel >= 0:
                is_end.data[sequel] = True
        for self.move in range(sequels.size):
            sequel = sequels.data[self.move]
            if is_end.data[self.move] or sequel == IMPOSSIBLE_SEQUEL:
                whole.preconditions.push(whole.never)
            else:
                whole.preconditions.push(self.summarise(sequel))
            whole.effects.end_list()
            whole.changes.end_list()
            meter.spend(10 + 2 * whole.effects.length(self.move) + whole.changes.length(self.move))

    cdef int32_t summarise(self, int32_t end) except -1:
        """Pushes the effects of the present move and its sequel, if it has one, and returns their precondition."""
        cdef Operators events = self.events, whole = self.whole
        cdef int32_t at, start = self.move
        cdef int32_t* effects = events.effects.first(start)
        cdef Change change
        whole.changes.items.extend(events.changes.first(start), events.changes.length(start))
        if end == NO_SEQUEL:
            whole.effects.items.extend(effects, events.effects.length(start))
            return events.preconditions.data[start]
        cdef int32_t* later = events.effects.first(end)
        for at in range(0, events.effects.length(end), 2):
            if later[at] == events.always:
                self.ended.data[later[at + 1]] = start
        for at in range(0, events.effects.length(start), 2):
            self.started.data[effects[at + 1]] = start
            if self.ended.data[effects[at + 1] ^ 1] != start:
                push_pair(whole.effects.items, effects[at], effects[at + 1])
        for at in range(0, events.effects.length(end), 2):
            push_pair(whole.effects.items, self.before(later[at]), later[at + 1])
        for at in range(events.change_count(end)):
            change = events.changes_of(end)[at]
            change.condition = self.before(change.condition)
            whole.changes.items.extend(<int32_t*>&change, CHANGE_WORDS)
        return whole.both(events.preconditions.data[start], self.before(events.preconditions.data[end]))

    cdef int32_t before(self, int32_t condition) except -1:
        """Returns what must hold before the present move's start, for a condition to hold after it."""
        cdef Operators whole = self.whole
        if condition < whole.literals:
            return whole.always if self.may_supply(condition) else condition
        cdef int32_t at, opened = whole.open(OR if whole.is_junction(condition, OR) else AND)
        whole.meter.spend(whole.part_count(condition))
        for at in range(whole.part_count(condition)):
            if whole.join(opened, self.before(whole.parts(condition)[at])):
                break
        return whole.close(opened)

    cdef int may_supply(self, int32_t literal) except -1:
        cdef int32_t at, fluent
        if literal < 2 * self.whole.atoms:
            return self.started.data[literal] == self.move or self.whole.definition(literal) >= 0
        self.read.size = 0
        cdef Fluents fluents = self.whole.fluents
        fluents.expressions.list_fluents(fluents.comparisons.row((literal >> 1) - self.whole.atoms)[0], self.read)
        self.whole.meter.spend(self.read.size * self.events.change_count(self.move))
        for at in range(self.events.change_count(self.move)):
            for fluent in self.read.data[:self.read.size]:
                if self.events.changes_of(self.move)[at].fluent == fluent:
                    return True
        return False
