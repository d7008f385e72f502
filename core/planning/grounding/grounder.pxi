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
    NUMBER
    TERM            # a function's value
    CALCULATION     # an operation on the children
    AT_LEAST        # the child is at least 0
    ABOVE
    INCREASE        # the term, by the child
    ASSIGN


@cython.final
cdef class Node:
    """A condition with its negations pushed inward, an effect, an expression, or a step of a join."""

    cdef Shape shape
    cdef bint static
    cdef bint compares          # whether it has a comparison in it that is not static
    cdef double number
    cdef Operation operation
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
    cdef int32_t level          # the stratum of an axiom, whose one outcome is its head; -1 for an action


@cython.final
cdef class Grounder:
    cdef Meter meter
    cdef Ints values, row
    cdef Rows atoms, instances
    cdef Rows rules             # the instances of axioms
    cdef int32_t strata
    cdef Terms terms            # None if there are no numbers
    cdef bint is_futile         # whether the move being packed has an update that never has a value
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
        self.rules = Rows(meter)
        self.schemas, self.unprompted, self.prompted, self.indexes = {}, [], {}, {}

    def node(self, Shape shape, terms=(), tuple children=(), bint static=False):
        cdef Node node = Node.__new__(Node)
        node.shape, node.terms, node.children, node.static = shape, ints_from(self.meter, terms), children, static
        self.row.reserve(node.terms.size + 1)
        if shape >= NUMBER and self.terms is None:
            self.terms = Terms(self.meter)
        if self.terms is not None and not static:
            node.compares = AT_LEAST <= shape <= ABOVE or any([(<Node>child).compares for child in children])
        return node

    def number(self, double value):
        cdef Node node = self.node(NUMBER)
        node.number = value
        return node

    def calculation(self, Operation operation, tuple operands):
        """Returns the node for an operation on its operands. A difference or a quotient has just two."""
        cdef Node node = self.node(CALCULATION, (), operands)
        node.operation = operation
        return node

    def set_value(self, term, double value):
        """Gives a term its initial value, if any node uses numbers."""
        if self.terms is not None:
            self.terms.set_value(ints_from(self.meter, term), value)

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

    def add_schema(self, step, Node precondition, tuple outcomes, Node observed, joins, int32_t level=-1):
        """
        Adds an action, or an axiom of the stratum `level`.

        Each of `joins` pairs the predicate whose new atoms trigger it, or None, with its steps.
        """
        cdef Schema schema = Schema.__new__(Schema)
        schema.step, schema.precondition = ints_from(self.meter, step), precondition
        schema.outcomes, schema.observed, schema.level = outcomes, observed, level
        self.strata = max(self.strata, level + 1)
        self.row.reserve(schema.step.size)
        self.schemas[step[0], len(step)] = schema
        for predicate, steps in joins:
            (self.unprompted if predicate is None else self.prompted.setdefault(predicate, [])).append((schema, steps))

    def run(self, int32_t term_count, static_atoms, initial_atoms, Node goal, Node metric):
        """Grounds and packs all. `metric` is an expression to minimise, or None."""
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
        self.make_operators(goal, metric)
        self.pack_instances()
        if self.terms is not None:
            self.operators.words = self.terms.fluents.lay_out(self.operators)
        if self.strata:
            self.pack_axioms(goal)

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
        cdef Rows instances = self.instances if schema.level < 0 else self.rules
        cdef int32_t known = instances.count
        if self.is_possible(schema.precondition) and instances.add(self.fill(schema.step), schema.step.size) == known:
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
        if node.shape >= AT_LEAST:
            return not node.static or self.terms.comparison(self, node) == ALWAYS_MET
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
        elif node.shape >= INCREASE:
            self.terms.reach(self, node)
        return 0

    cdef Schema enter_instance(self, Rows instances, int32_t instance):
        """Returns the schema of an instance, after setting its variables."""
        cdef Schema schema = self.schemas[instances.row(instance)[0], instances.length(instance)]
        cdef int32_t at
        for at in range(1, schema.step.size):
            self.values.data[schema.step.data[at]] = instances.row(instance)[at]
        self.meter.spend(20)
        return schema

    cdef int find_comparisons(self, Node node) except -1:
        cdef Py_ssize_t case
        if not node.compares:
            return 0
        if node.shape >= AT_LEAST:
            self.terms.comparison(self, node)
        else:
            for case in range(self.case_count(node)):
                self.find_comparisons(self.enter_case(node, case))
        return 0

    cdef int make_operators(self, Node goal, Node metric) except -1:
        """Numbers the comparisons, which are facts too, and so must be counted before any condition is packed."""
        cdef int32_t instance, atoms = self.fact_count()
        cdef Schema schema
        cdef Rows instances
        if self.terms is None:
            self.operators = Operators(self.meter, atoms)
            return 0
        for instances in (self.instances, self.rules):
            for instance in range(instances.count):
                schema = self.enter_instance(instances, instance)
                for node in (schema.precondition, *schema.outcomes):
                    self.find_comparisons(node)
        self.find_comparisons(goal)
        cdef Fluents fluents = self.terms.fluents
        if metric is not None:
            fluents.metric = self.terms.expression(self, metric)
        self.operators = Operators(self.meter, atoms + fluents.comparisons.count)
        self.operators.atoms = fluents.first_fact = atoms
        self.operators.fluents, self.operators.changes, self.operators.classical = fluents, Lists(self.meter), False
        return 0

    cdef int pack_instances(self) except -1:
        cdef Schema schema
        cdef int32_t instance, precondition
        self.added_by = Ints(self.meter, self.atoms.count - self.static_count, -1)
        for instance in range(self.instances.count):
            schema = self.enter_instance(self.instances, instance)
            precondition = self.pack_condition(schema.precondition)
            for outcome in schema.outcomes:
                self.is_futile = False
                self.pack_effect(outcome, self.operators.always)
                self.drop_futile_deletes()
                self.operators.end_move(self.operators.never if self.is_futile else precondition)
                if self.terms is not None:
                    self.operators.changes.end_list()
            self.operators.end_operator()
        return 0

    cdef int pack_axioms(self, Node goal) except -1:
        cdef Axioms axioms = Axioms(self.meter, self.operators.literals // 2)
        cdef Schema schema
        cdef int32_t rule, head
        for rule in range(self.rules.count):
            schema = self.enter_instance(self.rules, rule)
            head = self.find(schema.outcomes[0]) - self.static_count
            axioms.add(head, self.pack_condition(schema.precondition), schema.level)
        self.operators.axioms, self.operators.classical = axioms, False
        axioms.keep_needed(self.operators, self.pack_condition(goal))
        return axioms.index(self.operators, self.strata)

    cdef int32_t pack_condition(self, Node node) except -1:
        cdef int32_t atom, opened
        cdef Py_ssize_t case
        if node.shape == PRESENT or node.shape == ABSENT:
            atom = self.find(node)
            if atom >= self.static_count:
                return 2 * (atom - self.static_count) + (node.shape == ABSENT)
            return self.operators.always if (atom >= 0) == (node.shape == PRESENT) else self.operators.never
        if node.shape >= AT_LEAST:
            atom = self.terms.comparison(self, node)
            if atom >= 0:
                return 2 * (self.operators.atoms + atom)
            return self.operators.always if atom == ALWAYS_MET else self.operators.never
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
        elif node.shape >= INCREASE:
            if not self.terms.pack_update(self, node, condition) and condition == self.operators.always:
                self.is_futile = True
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

    cdef int add_terms(self, int32_t term_count) except -1:
        while self.values.size < term_count:
            self.values.push(self.values.size)
        return 0

    def condition(self, Node node, int32_t term_count):
        """Returns the ground form of a condition that has no free variables. Call it only after `run`."""
        self.add_terms(term_count)
        return self.operators.unpack(self.pack_condition(node))

    def expression(self, Node node, int32_t term_count):
        """Returns the number of an expression that has no variables. Call it only after `run`."""
        self.add_terms(term_count)
        return self.terms.expression(self, node)

    def paired(self, dict symbols):
        """Returns the operators, with each instance of a key of `symbols` followed at once by that of its value."""
        cdef Ints sequels = Ints(self.meter, self.instances.count, NO_SEQUEL)
        cdef int32_t instance, found
        for instance in range(self.instances.count):
            symbol = symbols.get(self.instances.row(instance)[0])
            if symbol is not None:
                copy_words(self.row.data, self.instances.row(instance), self.instances.length(instance))
                self.row.data[0] = symbol
                found = self.instances.find(self.row.data, self.instances.length(instance))
                sequels.data[instance] = IMPOSSIBLE_SEQUEL if found < 0 else found
            self.meter.spend(10)
        return Compression(self.operators, sequels).whole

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
