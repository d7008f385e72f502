# Finds the instances of an operator that the current state allows, and applies an action's effects.
#
# Variables that no precondition mentions stay unbound, so a method never guesses what a later action will tell it.

@cython.internal
cdef class Matcher:
    cdef Meter meter
    cdef Facts facts
    cdef Bindings bindings
    cdef Ints unmatched, atom, added
    cdef int64_t work
    cdef int allowance          # how many more instances are wanted

    def __init__(self, Meter meter, Facts facts, Bindings bindings):
        self.meter, self.facts, self.bindings = meter, facts, bindings
        self.unmatched, self.atom, self.added = Ints(meter), Ints(meter), Ints(meter)

    cdef int found(self, Operator op) except -1:
        raise NotImplementedError

    @cython.final
    cdef inline int spend(self, int work) except -1:
        self.work += work
        return self.meter.spend(work)

    @cython.final
    cdef int instances(self, Operator op, const int32_t* arguments) except -1:
        """Calls `found` with each instance of `op` whose head has these arguments."""
        cdef Py_ssize_t mark = self.bindings.trail.size, index
        self.spend(4)
        self.bindings.declare(0, op.sorts.data, op.sorts.size)
        if self.bindings.unify_all(op.head.data, arguments, op.head.size):
            self.unmatched.size = 0
            for index in range(len(op.matches)):
                self.unmatched.push(index)
            self.join(op, 0)
        self.bindings.undo(mark)
        return 0

    @cython.final
    cdef inline int instantiate(self, Literal literal) except -1:
        """Writes the literal's atom to `atom`, and returns whether it is ground."""
        cdef bint ground = True
        cdef int place
        self.atom.size = 0
        self.atom.push(literal.predicate)
        for place in range(literal.terms.size):
            self.atom.push(self.bindings.resolve(literal.terms.data[place]))
            ground &= self.atom.data[place + 1] >= 0
        return ground

    @cython.final
    cdef inline bint atom_is_true(self) noexcept:
        if self.atom.data[0] == EQUALITY:
            return self.atom.data[1] == self.atom.data[2]
        return self.facts.is_true(self.facts.atoms.find(self.atom.data, self.atom.size))

    @cython.final
    cdef Ints candidates(self):
        """Returns the shortest index list that holds every instance of `atom`."""
        cdef Ints best = None, listed
        cdef int place
        for place in range(1, self.atom.size):
            if self.atom.data[place] >= 0:
                listed = self.facts.listed(self.atom.data[0], place, self.atom.data[place])
                if best is None or listed.size < best.size:
                    best = listed
        return best if best is not None else self.facts.listed(self.atom.data[0], 0, 0)

    @cython.final
    cdef inline int bind(self, Literal literal, int atom) except -1:
        return self.facts.is_true(atom) and self.bindings.unify_all(
            literal.terms.data, self.facts.atoms.row(atom) + 1, literal.terms.size
        )

    @cython.final
    cdef int join(self, Operator op, int done) except -1:
        """Matches the literals from `done` on, always next the one with the fewest candidates."""
        cdef Ints best = None, listed
        cdef int32_t* unmatched = self.unmatched.data
        cdef Py_ssize_t index, chosen = 0, mark = self.bindings.trail.size
        self.spend(4 * (self.unmatched.size - done))
        for index in range(done, self.unmatched.size):
            if self.instantiate(<Literal>op.matches[unmatched[index]]):
                if not self.atom_is_true():
                    return 0
                unmatched[index], unmatched[done] = unmatched[done], unmatched[index]
                done += 1
        for index in range(done, self.unmatched.size):
            self.instantiate(<Literal>op.matches[unmatched[index]])
            listed = self.candidates()
            if best is None or listed.size < best.size:
                best, chosen = listed, index
        if best is None:
            if self.follow_hints(op):
                self.test(op, 0, False)
            self.bindings.undo(mark)
            return 0
        unmatched[chosen], unmatched[done] = unmatched[done], unmatched[chosen]
        self.spend(best.size >> 1)
        for index in range(best.size):
            if self.allowance > 0 and self.bind(<Literal>op.matches[unmatched[done]], best.data[index]):
                self.join(op, done + 1)
            self.bindings.undo(mark)
        return 0

    @cython.final
    cdef int follow_hints(self, Operator op) except -1:
        """Returns whether every hint can hold. A hint that can hold in only one way binds its variables."""
        cdef Py_ssize_t mark
        cdef int atom, only = 0, ways
        cdef Literal hint
        cdef Ints listed
        for hint in op.hints:
            self.spend(3)
            if self.instantiate(hint):
                if self.atom_is_true() != hint.positive:
                    return False
            elif hint.positive and hint.predicate != EQUALITY:
                ways, mark, listed = 0, self.bindings.trail.size, self.candidates()
                self.spend(listed.size >> 2)
                for atom in listed.data[:listed.size]:
                    if self.bind(hint, atom):
                        ways, only = ways + 1, atom
                    self.bindings.undo(mark)
                    if ways == 2:
                        break
                if ways == 0:
                    return False
                if ways == 1:
                    self.bind(hint, only)
        return True

    @cython.final
    cdef int test(self, Operator op, int done, bint guessed) except -1:
        cdef Py_ssize_t mark = self.bindings.trail.size
        cdef int variable, term, member
        cdef Test test
        cdef FixedRow members
        while done < len(op.tests):
            test = <Test>op.tests[done]
            for variable in test.variables.data[:test.variables.size]:
                term = self.bindings.resolve(~variable)
                if term < 0:
                    members = self.bindings.range_of(~term)
                    self.spend(members.size)
                    for member in members.data[:members.size]:
                        if self.allowance > 0 and self.bindings.unify(term, member):
                            self.test(op, done, True)
                        self.bindings.undo(mark)
                    return 0
            if not self.holds(test.formula, 0):
                return 0
            done += 1
        if not guessed or self.follow_hints(op):
            self.allowance -= 1
            self.found(op)
        self.bindings.undo(mark)
        return 0

    @cython.final
    cdef int holds(self, formula, int quantified) except -1:
        self.spend(2)
        if type(formula) is Literal:
            self.instantiate(<Literal>formula)
            return self.atom_is_true() == (<Literal>formula).positive
        cdef Junction junction = <Junction>formula
        if quantified == junction.variables.size:
            for part in junction.parts:
                if self.holds(part, 0) == junction.some:
                    return junction.some
            return not junction.some
        cdef int variable = junction.variables.data[quantified], member
        cdef FixedRow members = self.bindings.range_of(variable)
        for member in members.data[:members.size]:
            self.bindings.values.data[variable] = member
            if self.holds(junction, quantified + 1) == junction.some:
                return junction.some
        return not junction.some

    @cython.final
    cdef int successor(self, Operator op) except -1:
        """Returns the number of the state that follows an action whose parameters are bound."""
        cdef int atom
        copy_into(self.facts.changed, self.facts.bits.data, self.facts.bits.size)
        self.added.size = 0
        for effect in op.effects:
            self.apply(<Effect>effect, 0)
        for atom in self.added.data[:self.added.size]:
            self.facts.change(atom, True)
        self.spend(8 + (self.facts.bits.size >> 2))
        return self.facts.commit()

    @cython.final
    cdef int apply(self, Effect effect, int quantified) except -1:
        cdef int variable, member, atom
        cdef FixedRow members
        if quantified < effect.variables.size:
            variable = effect.variables.data[quantified]
            members = self.bindings.range_of(variable)
            for member in members.data[:members.size]:
                self.bindings.values.data[variable] = member
                self.apply(effect, quantified + 1)
        elif self.holds(effect.condition, 0):
            self.instantiate(effect.literal)
            if effect.literal.positive:
                self.added.push(self.facts.number(self.atom.data, self.atom.size))
            else:
                atom = self.facts.atoms.find(self.atom.data, self.atom.size)
                if atom >= 0:
                    self.facts.change(atom, False)
        return 0
