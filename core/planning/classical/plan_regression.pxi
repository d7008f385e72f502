# Regresses the goal through a valid plan, which gives for each position the literals that the remaining steps need.
# Those steps work from any state that has these literals, so a repair searches for such a state.

@cython.final
cdef class RegressedPlan:
    cdef StateSpace space
    cdef Operators operators
    cdef Lists needed           # literals, by the number of steps that are left
    cdef Ints literals          # the set that is being regressed
    cdef int32_t everything     # the conjunction of all that is needed at any point

    def __cinit__(self, StateSpace space, state, plan, goal):
        self.space, self.operators, self.needed = space, space.operators, Lists(space.meter)
        cdef Ints moves = space.moves_from(plan), states = space.state_from(state), listed = Ints(space.meter)
        cdef Py_ssize_t at, word, words = self.operators.words
        self.literals = Ints(space.meter, words_for(self.operators.literals))
        cdef Ints ever = Ints(space.meter, self.literals.size)
        states.resize((moves.size + 1) * words, 0)
        for at in range(moves.size):
            self.operators.apply(moves.data[at], states.data + at * words, states.data + (at + 1) * words)
        self.require(space.goal_from(goal), states.data + moves.size * words)
        for at in range(moves.size, -1, -1):
            if at < moves.size:
                self.regress(moves.data[at], states.data + at * words, listed)
            for word in range(ever.size):
                ever.data[word] |= self.literals.data[word]
            list_bits(self.literals.data, self.literals.size, listed)
            self.needed.items.extend(listed.data, listed.size)
            self.needed.end_list()
            space.meter.spend(10 + words + listed.size // 4)
        list_bits(ever.data, ever.size, listed)
        cdef int32_t opened = self.operators.open(AND)
        self.operators.pending.extend(listed.data, listed.size)
        self.everything = self.operators.close(opened)

    cdef void require(self, int32_t condition, const int32_t* state) noexcept:
        """Adds to `literals` enough of the state's literals to fix the value that the condition has in that state."""
        cdef bint value = self.operators.holds(condition, state)
        cdef int32_t part
        if condition < self.operators.literals:
            set_bit(self.literals.data, condition ^ (not value))
            return
        for part in self.operators.parts(condition)[:self.operators.part_count(condition)]:
            if self.operators.holds(part, state) == value:
                self.require(part, state)
                if self.operators.is_junction(condition, OR) == value:
                    return

    cdef int regress(self, int32_t move, const int32_t* before, Ints decisive) except -1:
        cdef int32_t* effects = self.operators.effects.first(move)
        cdef int32_t at, condition, length = self.operators.effects.length(move)
        decisive.size = 0
        for at in range(0, length, 2):
            # An effect that yields a needed literal must still fire, and one that would undo it must still not.
            if has_bit(self.literals.data, effects[at + 1] ^ (not self.operators.holds(effects[at], before))):
                decisive.push(effects[at])
        for at in range(0, length, 2):
            if self.operators.holds(effects[at], before):
                clear_bit(self.literals.data, effects[at + 1])
        for condition in decisive.data[:decisive.size]:
            self.require(condition, before)
        self.require(self.operators.preconditions.data[move], before)
        return self.space.meter.spend(length)

    def furthest(self, state):
        """Returns the last position from which the remaining steps work in this state, or -1 if there is none."""
        cdef Ints now = self.space.state_from(state)
        cdef int32_t left, literal
        self.space.meter.spend(self.needed.items.size // 8)
        for left in range(self.needed.starts.size - 1):
            for literal in self.needed.first(left)[:self.needed.length(left)]:
                if not self.operators.holds(literal, now.data):
                    break
            else:
                return self.needed.starts.size - 2 - left
        return -1

    def distances(self, state, forbidden):
        """Returns, for each position, the estimated steps from this state to what it needs, or None if unreachable."""
        cdef Ints start = self.space.state_from(state)
        cdef int32_t left, literal
        cdef int64_t total
        cdef list found = []
        self.space.aim(self.everything, forbidden)
        cdef Relaxation relaxation = self.space.relaxation
        relaxation.explore(start.data, False)
        for left in range(self.needed.starts.size - 2, -1, -1):
            total = 0
            for literal in self.needed.first(left)[:self.needed.length(left)]:
                total += relaxation.cost_of(literal)
            found.append(total if total < UNREACHED else None)
        self.space.meter.spend(self.needed.items.size // 4)
        return found

    def needs(self, int32_t position):
        """Returns the condition under which the steps from this position on work."""
        cdef int32_t literal, left = self.needed.starts.size - 2 - position
        if position < 0 or left < 0:
            raise IndexError(f"the plan has no point {position}")
        literals = [literal for literal in self.needed.first(left)[:self.needed.length(left)]]
        return Condition(tuple([each >> 1 for each in literals if not each & 1]),
                         tuple([each >> 1 for each in literals if each & 1]))
