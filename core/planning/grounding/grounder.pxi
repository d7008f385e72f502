# Finds the atoms and the instances of actions that can be reached if nothing is ever deleted, and then packs them.
#
# An atom is a row of symbols. A pattern is a row of terms, each an index into `values`, which begins with every
# symbol standing for itself and goes on with the variables. The static atoms are numbered first.
# Each new atom is joined with the earlier ones, in an order that strobe/planning/grounding/joins.py has chosen.

cpdef enum Shape:
    PRESENT         # an atom
    ABSENT
    EVERY           # the children; if there is a variable, for each of the objects
    SOME
    WHEN            # a condition and an effect
    SCAN            # in a join, an atom that binds variables


@cython.final
cdef class Node:
    """A condition with its negations pushed inward, an effect, or a step of a join."""

    cdef Shape shape
    cdef bint static
    cdef Ints terms             # the pattern, or the variable and its objects
    cdef tuple children
    cdef Ints binds             # the positions that a scan binds
    cdef Index index            # where a scan finds its candidate atoms


@cython.final
@cython.internal
cdef class Index:
    """The atoms of one predicate, by what they have in some positions."""

    cdef int32_t number
    cdef Ints positions


@cython.final
@cython.internal
cdef class Schema:
    cdef Ints step              # the pattern of its instances
    cdef Node precondition
    cdef tuple outcomes
    cdef Node observed


@cython.final
cdef class Grounder:
    cdef Meter meter
    cdef Ints values, row
    cdef Rows atoms, instances
    cdef int32_t static_count
    cdef int32_t newest         # the atom that is being joined
    cdef dict schemas           # by symbol
    cdef list unprompted        # (schema, join) pairs whose joins run once, at the start
    cdef dict prompted          # by predicate, (schema, join) pairs whose joins run for each new atom of it
    cdef dict indexes           # by predicate, and then by positions
    cdef int32_t index_count
    cdef Rows keys
    cdef Ints heads, chains     # by key, a position in `chains`, which holds (atom, next position) pairs
    cdef Ints added_by          # by fact, the last move that adds it whatever happens
    cdef readonly Operators operators

    def __cinit__(self, budget):
        self.meter = meter = Meter(budget)
        self.row, self.heads, self.chains = Ints(meter), Ints(meter), Ints(meter)
        self.atoms, self.instances, self.keys = Rows(meter), Rows(meter), Rows(meter)
        self.schemas, self.unprompted, self.prompted, self.indexes = {}, [], {}, {}

    def node(self, Shape shape, terms=(), tuple children=(), bint static=False):
        cdef Node node = Node.__new__(Node)
        node.shape, node.terms, node.children, node.static = shape, ints_from(self.meter, terms), children, static
        self.row.reserve(node.terms.size + 1)
        return node

    def scan(self, terms, tuple binds, bint indexed):
        cdef Node node = self.node(SCAN, terms)
        node.binds = ints_from(self.meter, binds)
        if indexed:
            node.index = self.indexes.setdefault(terms[0], {}).setdefault(binds, Index.__new__(Index))
            if node.index.positions is None:
                node.index.positions = ints_from(self.meter, [at for at in range(1, len(terms)) if at not in binds])
                node.index.number = self.index_count
                self.index_count += 1
        return node

    def add_schema(self, step, Node precondition, tuple outcomes, Node observed, joins):
        """Adds an action. Each of `joins` pairs the predicate whose new atoms trigger it, or None, with its steps."""
        cdef Schema schema = Schema.__new__(Schema)
        schema.step, schema.precondition = ints_from(self.meter, step), precondition
        schema.outcomes, schema.observed = outcomes, observed
        self.row.reserve(schema.step.size)
        self.schemas[step[0], len(step)] = schema
        for predicate, steps in joins:
            (self.unprompted if predicate is None else self.prompted.setdefault(predicate, [])).append((schema, steps))

    def run(self, int32_t term_count, static_atoms, initial_atoms):
        self.values = ints_from(self.meter, range(term_count))
        self.add_atoms(static_atoms)
        self.static_count = self.atoms.count
        self.add_atoms(initial_atoms)
        for atom in range(self.static_count):
            self.file_atom(atom)
        self.newest = self.static_count - 1
        for schema, steps in self.unprompted:
            self.extend(schema, steps, 0)
        while self.newest + 1 < self.atoms.count:
            self.newest += 1
            self.file_atom(self.newest)
            for schema, steps in self.prompted.get(self.atoms.row(self.newest)[0], ()):
                if self.match(steps[0], self.newest):
                    self.extend(schema, steps, 1)
        self.keys = self.heads = self.chains = None
        self.pack_instances()

    cdef int add_atoms(self, atoms) except -1:
        for atom in atoms:
            self.row.size = 0
            for symbol in atom:
                self.row.push(symbol)
            self.atoms.add(self.row.data, self.row.size)
            self.meter.spend(100)
        return 0

    cdef int file_atom(self, int32_t atom) except -1:
        cdef Index index
        cdef int32_t key, at
        for index in self.indexes.get(self.atoms.row(atom)[0], {}).values():
            self.row.data[0] = index.number
            for at in range(index.positions.size):
                self.row.data[at + 1] = self.atoms.row(atom)[index.positions.data[at]]
            key = self.keys.add(self.row.data, index.positions.size + 1)
            self.heads.resize(self.keys.count, -1)
            push_pair(self.chains, atom, self.heads.data[key])
            self.heads.data[key] = self.chains.size - 2
            self.meter.spend(10)
        return 0

    cdef inline int32_t* fill(self, Ints pattern) noexcept:
        cdef Py_ssize_t at
        for at in range(pattern.size):
            self.row.data[at] = self.values.data[pattern.data[at]]
        return self.row.data

    cdef inline int32_t find(self, Node node) noexcept:
        return self.atoms.find(self.fill(node.terms), node.terms.size)

    cdef inline bint match(self, Node scan, int32_t atom) noexcept:
        cdef int32_t* row = self.atoms.row(atom)
        cdef int32_t at
        for at in scan.binds.data[:scan.binds.size]:
            self.values.data[scan.terms.data[at]] = row[at]
        for at in range(1, scan.terms.size):    # for constants, and variables that occur twice
            if self.values.data[scan.terms.data[at]] != row[at]:
                return False
        return True

    cdef int extend(self, Schema schema, tuple steps, Py_ssize_t done) except -1:
        """Finds every way to complete the present values of the variables."""
        cdef Node step
        cdef int32_t at, key, link
        while True:
            self.meter.spend(2)
            if done == len(steps):
                return self.reach_instance(schema)
            step = <Node>steps[done]
            done += 1
            if step.shape == SCAN:
                break
            if (0 <= self.find(step) <= self.newest) != (step.shape == PRESENT):
                return 0
        self.row.data[0] = step.index.number
        for at in range(step.index.positions.size):
            self.row.data[at + 1] = self.values.data[step.terms.data[step.index.positions.data[at]]]
        key = self.keys.find(self.row.data, step.index.positions.size + 1)
        link = -1 if key < 0 else self.heads.data[key]
        while link >= 0:
            self.meter.spend(1)
            if self.match(step, self.chains.data[link]):
                self.extend(schema, steps, done)
            link = self.chains.data[link + 1]
        return 0

    cdef int reach_instance(self, Schema schema) except -1:
        cdef int32_t known = self.instances.count
        if self.is_possible(schema.precondition) and self.instances.add(self.fill(schema.step), schema.step.size) == known:
            for outcome in schema.outcomes:
                self.reach_effect(outcome)
            self.reach_effect(schema.observed)
        return self.meter.spend(5)

    cdef inline Py_ssize_t case_count(self, Node node) noexcept:
        return node.terms.size - 1 if node.terms.size else len(node.children)

    cdef inline Node enter_case(self, Node node, Py_ssize_t case):
        """Returns the child of an EVERY or SOME node for this case, after setting the node's variable if it has one."""
        self.meter.spend(2)
        if not node.terms.size:
            return <Node>node.children[case]
        self.values.data[node.terms.data[0]] = node.terms.data[case + 1]
        return <Node>node.children[0]

    cdef int is_possible(self, Node node) except -1:
        """Returns whether the condition can hold, given the static atoms."""
        cdef Py_ssize_t case
        if node.shape == PRESENT or node.shape == ABSENT:
            return not node.static or (self.find(node) >= 0) == (node.shape == PRESENT)
        for case in range(self.case_count(node)):
            if self.is_possible(self.enter_case(node, case)) == (node.shape == SOME):
                return node.shape == SOME
        return node.shape == EVERY

    cdef int reach_effect(self, Node node) except -1:
        cdef Py_ssize_t case
        if node.shape == PRESENT:
            self.atoms.add(self.fill(node.terms), node.terms.size)
        elif node.shape == EVERY:
            for case in range(self.case_count(node)):
                self.reach_effect(self.enter_case(node, case))
        elif node.shape == WHEN and self.is_possible(node.children[0]):
            self.reach_effect(node.children[1])
        return 0

    cdef int pack_instances(self) except -1:
        cdef Schema schema
        cdef int32_t instance, at, precondition
        self.operators = Operators(self.meter, self.atoms.count - self.static_count)
        self.added_by = Ints(self.meter, self.atoms.count - self.static_count, -1)
        for instance in range(self.instances.count):
            schema = self.schemas[self.instances.row(instance)[0], self.instances.length(instance)]
            for at in range(1, schema.step.size):
                self.values.data[schema.step.data[at]] = self.instances.row(instance)[at]
            precondition = self.pack_condition(schema.precondition)
            for outcome in schema.outcomes:
                self.pack_effect(outcome, self.operators.always)
                self.drop_futile_deletes()
                self.operators.end_move(precondition)
            self.operators.end_operator()
            self.meter.spend(20)
        return 0

    cdef int32_t pack_condition(self, Node node) except -1:
        cdef int32_t atom, opened
        cdef Py_ssize_t case
        if node.shape == PRESENT or node.shape == ABSENT:
            atom = self.find(node)
            if atom >= self.static_count:
                return 2 * (atom - self.static_count) + (node.shape == ABSENT)
            return self.operators.always if (atom >= 0) == (node.shape == PRESENT) else self.operators.never
        opened = self.operators.open(AND if node.shape == EVERY else OR)
        for case in range(self.case_count(node)):
            if self.operators.join(opened, self.pack_condition(self.enter_case(node, case))):
                break
        return self.operators.close(opened)

    cdef int pack_effect(self, Node node, int32_t condition) except -1:
        cdef int32_t fact
        cdef Py_ssize_t case
        if node.shape == EVERY:
            for case in range(self.case_count(node)):
                self.pack_effect(self.enter_case(node, case), condition)
        elif node.shape == WHEN:
            condition = self.operators.both(condition, self.pack_condition(node.children[0]))
            if condition != self.operators.never:
                self.pack_effect(node.children[1], condition)
        else:
            fact = self.find(node) - self.static_count
            if fact >= 0:
                push_pair(self.operators.effects.items, condition, 2 * fact + (node.shape == ABSENT))
                if node.shape == PRESENT and condition == self.operators.always:
                    self.added_by.data[fact] = self.operators.owners.size
        return 0

    cdef void drop_futile_deletes(self) noexcept:
        """Removes each delete of the move being packed whose fact that move also adds unconditionally."""
        cdef Ints pairs = self.operators.effects.items
        cdef int32_t move = self.operators.owners.size
        cdef Py_ssize_t at, kept = self.operators.effects.starts.data[move]
        for at in range(kept, pairs.size, 2):
            if not (pairs.data[at + 1] & 1 and self.added_by.data[pairs.data[at + 1] >> 1] == move):
                pairs.data[kept], pairs.data[kept + 1] = pairs.data[at], pairs.data[at + 1]
                kept += 2
        pairs.size = kept

    def condition(self, Node node, int32_t term_count):
        """Returns the ground form of a condition that has no free variables. Call it only after `run`."""
        while self.values.size < term_count:
            self.values.push(self.values.size)
        return self.operators.unpack(self.pack_condition(node))

    def fact_count(self):
        return self.atoms.count - self.static_count

    def fact(self, int32_t fact):
        return [symbol for symbol in self.atoms.row(self.static_count + fact)[:self.atoms.length(self.static_count + fact)]]

    def step(self, int32_t operator):
        self.operators.check(operator)
        return [symbol for symbol in self.instances.row(operator)[:self.instances.length(operator)]]

    def find_step(self, symbols):
        """Returns the number of the operator for a step, or -1 if that step is unreachable."""
        cdef Ints row = ints_from(self.meter, symbols)
        return self.instances.find(row.data, row.size)
