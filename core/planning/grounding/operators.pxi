# Ground operators, packed. A state is a set of bits, one for each fact, and then any fluents.
#
# A condition is a number. Those below `literals` are 2 * fact, plus 1 if it is negated. The rest are the rows of
# `junctions`: AND or OR, and then conditions that are not junctions of the same kind.
# A move is one outcome of one operator.

from strobe.planning.model.ground import Condition, Effect

cdef enum:
    AND = 0
    OR = 1
    NO_SEQUEL = -1
    IMPOSSIBLE_SEQUEL = -2
    CHANGE_WORDS = 4

cdef struct Change:             # to a fluent
    int32_t condition
    int32_t fluent
    int32_t assigns             # or else it adds
    int32_t amount              # an expression


@cython.final
cdef class Operators:
    cdef Meter meter
    cdef int32_t literals
    cdef int32_t atoms          # the facts that are not comparisons, which come first
    cdef int32_t words          # in a state
    cdef int32_t fact_words     # those that hold its facts
    cdef int32_t always, never
    cdef Rows junctions
    cdef Ints pending           # the junctions that are being built, innermost last
    cdef Ints first_moves       # by operator, and one more
    cdef Ints owners            # by move
    cdef Ints preconditions     # by move
    cdef Lists effects          # by move: (condition, literal) pairs, with those of one condition together
    cdef bint classical         # whether all that follow are None
    cdef Fluents fluents
    cdef Lists changes          # Changes by move, with those of one condition together
    cdef Axioms axioms
    cdef Operators events       # those that these were compressed from
    cdef Ints sequels           # by move, the move that follows it at once, as a durative action's end may its start
    cdef Ints halfway           # the state between a move and its sequel

    def __cinit__(self, Meter meter, int32_t facts):
        self.meter, self.literals, self.words = meter, 2 * facts, words_for(facts)
        self.atoms, self.fact_words, self.classical = facts, self.words, True
        self.junctions, self.pending, self.effects = Rows(meter), Ints(meter), Lists(meter)
        self.first_moves, self.owners, self.preconditions = Ints(meter, 1), Ints(meter), Ints(meter)
        self.always = self.close(self.open(AND))
        self.never = self.close(self.open(OR))

    def __len__(self):
        return self.first_moves.size - 1

    cdef inline bint is_junction(self, int32_t condition, int32_t kind) noexcept:
        return condition >= self.literals and self.junctions.row(condition - self.literals)[0] == kind

    cdef inline int32_t* parts(self, int32_t junction) noexcept:
        return self.junctions.row(junction - self.literals) + 1

    cdef inline int32_t part_count(self, int32_t junction) noexcept:
        return self.junctions.length(junction - self.literals) - 1

    cdef inline int32_t open(self, int32_t kind) except -1:
        self.pending.push(kind)
        return self.pending.size - 1

    cdef int join(self, int32_t opened, int32_t part) except -1:
        """Adds a part to an open junction, and returns whether that part decides the junction's value."""
        cdef int32_t kind = self.pending.data[opened]
        if part == (self.never if kind == AND else self.always):
            self.pending.size = opened + 1
            self.pending.push(part)
            return True
        if self.is_junction(part, kind):
            self.pending.extend(self.parts(part), self.part_count(part))
        else:
            self.pending.push(part)
        return False

    cdef int32_t close(self, int32_t opened) except -1:
        cdef int32_t length = self.pending.size - opened
        self.pending.size = opened
        if length == 2:
            return self.pending.data[opened + 1]
        return self.literals + self.junctions.add(self.pending.data + opened, length)

    cdef int32_t both(self, int32_t first, int32_t second) except -1:
        cdef int32_t opened = self.open(AND)
        if not self.join(opened, first):
            self.join(opened, second)
        return self.close(opened)

    cdef int end_move(self, int32_t precondition) except -1:
        """Finishes a move whose effects have been pushed."""
        self.effects.end_list()
        self.owners.push(self.first_moves.size - 1)
        return self.preconditions.push(precondition)

    cdef inline int end_operator(self) except -1:
        return self.first_moves.push(self.owners.size)

    cdef bint holds(self, int32_t condition, const int32_t* state) noexcept:
        if condition < self.literals:
            return has_bit(state, condition >> 1) != condition & 1
        cdef bint deciding = self.is_junction(condition, OR)
        cdef int32_t part
        for part in self.parts(condition)[:self.part_count(condition)]:
            if (has_bit(state, part >> 1) != part & 1 if part < self.literals else self.holds(part, state)) == deciding:
                return deciding
        return not deciding

    cdef inline bint apply(self, int32_t move, const int32_t* state, int32_t* result) noexcept:
        """
        Writes the state after a move whose precondition holds, and returns True.

        If an update has no value, or the move's sequel cannot be done, it writes `state` and returns False.
        """
        if self.classical:
            self.change_facts(move, state, result)
            return True
        if not self.apply_with_sequel(move, state, result):
            copy_words(result, state, self.words)
            return False
        return True

    cdef inline int32_t sequel_of(self, int32_t move) noexcept:
        return NO_SEQUEL if self.sequels is None else self.sequels.data[move]

    cdef bint apply_with_sequel(self, int32_t move, const int32_t* state, int32_t* result) noexcept:
        if self.events is None:
            return self.apply_alone(move, state, result)
        cdef int32_t sequel = self.sequels.data[move]
        if sequel == NO_SEQUEL:
            return self.events.apply_alone(move, state, result)
        return (sequel != IMPOSSIBLE_SEQUEL and self.events.apply_alone(move, state, self.halfway.data)
                and self.holds(self.events.preconditions.data[sequel], self.halfway.data)
                and self.events.apply_alone(sequel, self.halfway.data, result))

    cdef bint apply_alone(self, int32_t move, const int32_t* state, int32_t* result) noexcept:
        self.change_facts(move, state, result)
        if self.fluents is not None and not self.fluents.update(self, move, state, result):
            return False
        if self.axioms is not None:
            self.axioms.derive(self, state, result)
        return True

    cdef void complete(self, int32_t* state) noexcept:
        """Adds the initial values, the comparisons and the derived facts to a state that has only its basic facts."""
        if self.fluents is not None:
            self.fluents.start(state)
        if self.axioms is not None:
            self.axioms.derive(self, NULL, state)

    cdef inline int32_t definition(self, int32_t literal) noexcept:
        return -1 if self.axioms is None else self.axioms.definitions.data[literal]

    cdef inline Change* changes_of(self, int32_t move) noexcept:
        return <Change*>self.changes.first(move)

    cdef inline int32_t change_count(self, int32_t move) noexcept:
        return self.changes.length(move) // CHANGE_WORDS

    cdef void change_facts(self, int32_t move, const int32_t* state, int32_t* result) noexcept:
        cdef int32_t* effects = self.effects.first(move)
        cdef int32_t index, length = self.effects.length(move)
        copy_words(result, state, self.words)
        for index in range(0, length, 2):
            if effects[index + 1] & 1 and (effects[index] == self.always or self.holds(effects[index], state)):
                clear_bit(result, effects[index + 1] >> 1)
        for index in range(0, length, 2):
            if not effects[index + 1] & 1 and (effects[index] == self.always or self.holds(effects[index], state)):
                set_bit(result, effects[index + 1] >> 1)

    cdef int32_t literal(self, int32_t fact, bint negated) except -1:
        if not 0 <= fact < self.literals // 2:
            raise IndexError(f"there is no fact {fact}")
        return 2 * fact + negated

    cdef int32_t pack(self, condition) except -1:
        cdef int32_t inner, opened = self.open(AND)
        for fact in condition.positive:
            self.pending.push(self.literal(fact, False))
        for fact in condition.negative:
            self.pending.push(self.literal(fact, True))
        for choice in condition.choices:
            inner = self.open(OR)
            for alternative in choice:
                if self.join(inner, self.pack(alternative)):
                    break
            if self.join(opened, self.close(inner)):
                break
        return self.close(opened)

    cdef int add(self, operator) except -1:
        cdef int32_t condition, precondition = self.pack(operator.precondition)
        for outcome in operator.outcomes:
            for effect in outcome:
                condition = self.pack(effect.condition)
                for fact in effect.added:
                    push_pair(self.effects.items, condition, self.literal(fact, False))
                for fact in effect.deleted:
                    push_pair(self.effects.items, condition, self.literal(fact, True))
            self.end_move(precondition)
            self.meter.spend(20 + 5 * self.effects.length(self.owners.size - 1))
        return self.end_operator()

    cdef list unpack_parts(self, int32_t junction):
        return [self.parts(junction)[index] for index in range(self.part_count(junction))]

    cdef object unpack(self, int32_t condition):
        cdef list positive = [], negative = [], choices = []
        cdef int32_t part
        for part in self.unpack_parts(condition) if self.is_junction(condition, AND) else [condition]:
            if part >= self.literals:
                choices.append(tuple([self.unpack(alternative) for alternative in self.unpack_parts(part)]))
            else:
                (negative if part & 1 else positive).append(part >> 1)
            self.meter.spend(10)
        return Condition(tuple(dict.fromkeys(positive)), tuple(dict.fromkeys(negative)), tuple(choices))

    cdef tuple unpack_effects(self, int32_t move):
        cdef int32_t* effects = self.effects.first(move)
        cdef dict changes = {}
        for index in range(0, self.effects.length(move), 2):
            changes.setdefault(effects[index], ({}, {}))[effects[index + 1] & 1][effects[index + 1] >> 1] = None
        return tuple([Effect(self.unpack(key), tuple(added), tuple(deleted)) for key, (added, deleted) in changes.items()])

    cdef int check(self, int32_t operator) except -1:
        if not 0 <= operator < self.first_moves.size - 1:
            raise IndexError(f"there is no operator {operator}")
        return 0

    def restrict(self, int32_t index, condition):
        """Adds a condition to an operator's precondition. This invalidates every existing StateSpace of these operators."""
        self.check(index)
        cdef int32_t move, first = self.first_moves.data[index]
        cdef int32_t narrower = self.both(self.preconditions.data[first], self.pack(condition))
        for move in range(first, self.first_moves.data[index + 1]):
            self.preconditions.data[move] = narrower

    def operator(self, int32_t index):
        """Returns the precondition and the outcomes of an operator."""
        self.check(index)
        cdef int32_t first = self.first_moves.data[index], end = self.first_moves.data[index + 1]
        return self.unpack(self.preconditions.data[first]), tuple([self.unpack_effects(move) for move in range(first, end)])
