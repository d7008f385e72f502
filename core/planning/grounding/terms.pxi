# Grounds expressions, comparisons and updates for the Grounder. A term, such as (fuel van), is a row of symbols.
#
# A term that no reachable action changes is a constant, so these are ground only once all instances are known.

cdef enum:
    ALWAYS_MET = -2
    NEVER_MET = -3


@cython.final
@cython.internal
cdef class Terms:
    cdef Fluents fluents
    cdef Expressions expressions
    cdef Rows rows              # numbers the terms, each of which is a fluent
    cdef Ints changing          # by fluent

    def __cinit__(self, Meter meter):
        self.fluents, self.rows, self.changing = Fluents(meter), Rows(meter), Ints(meter)
        self.expressions = self.fluents.expressions

    cdef int32_t fluent(self, const int32_t* row, Py_ssize_t length) except -1:
        cdef int32_t fluent = self.rows.add(row, length)
        if fluent == self.changing.size:
            self.changing.push(False)
            push_pair(self.fluents.initial, 0, 0)
            write_real(self.fluents.initial.data + 2 * fluent, NAN)
        return fluent

    cdef int set_value(self, Ints term, double value) except -1:
        cdef int32_t fluent = self.fluent(term.data, term.size)
        write_real(self.fluents.initial.data + 2 * fluent, value)
        return 0

    cdef int reach(self, Grounder grounder, Node update) except -1:
        cdef int32_t fluent = self.fluent(grounder.fill(update.terms), update.terms.size)
        self.changing.data[fluent] |= update.shape == ASSIGN or not self.fluents.starts_undefined(fluent)
        return 0

    cdef int32_t expression(self, Grounder grounder, Node node) except -1:
        cdef int32_t fluent
        if node.shape == NUMBER:
            return self.expressions.constant(node.number)
        if node.shape == CALCULATION:
            return self.expressions.fold(node.operation, [self.expression(grounder, child) for child in node.children])
        fluent = self.rows.find(grounder.fill(node.terms), node.terms.size)
        if fluent >= 0 and self.changing.data[fluent]:
            return self.expressions.variable(fluent)
        return self.expressions.constant(NAN if fluent < 0 else read_real(self.fluents.initial.data + 2 * fluent))

    cdef int32_t comparison(self, Grounder grounder, Node node) except -1:
        """Returns the number of a comparison, or ALWAYS_MET or NEVER_MET."""
        cdef int32_t[2] row = [self.expression(grounder, node.children[0]), node.shape == ABOVE]
        if self.expressions.is_constant(row[0]):
            return ALWAYS_MET if is_met(self.expressions.number(row[0]), row[1]) else NEVER_MET
        if grounder.operators is not None and self.fluents.comparisons.find(row, 2) < 0:
            raise ValueError("a comparison must be known before the operators are packed")
        return self.fluents.comparisons.add(row, 2)

    cdef int pack_update(self, Grounder grounder, Node node, int32_t condition) except -1:
        """Adds an update to the move that is being packed, and returns whether it can ever have a value."""
        cdef int32_t amount = self.expression(grounder, node.children[0])
        cdef int32_t fluent = self.fluent(grounder.fill(node.terms), node.terms.size)
        push_pair(grounder.operators.changes.items, condition, fluent)
        push_pair(grounder.operators.changes.items, node.shape == ASSIGN, amount)
        return self.changing.data[fluent] and not self.expressions.is_undefined(amount)
