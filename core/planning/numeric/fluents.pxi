# The numbers in a state, which follow its facts, and what moves do to them.
#
# A comparison says that an expression is at least 0, or above it. Each is a fact, which is worked out again when one of
# its fluents changes, so conditions, landmarks and novelty need nothing of their own for numbers.
# A tally, such as (total-cost), is a fluent that is only ever added to. States leave it out, and only the metric sees it.

cdef enum:
    NOTED = 3                   # in `touched`, once the fluent's comparisons have been marked


@cython.final
@cython.internal
cdef class Fluents:
    cdef Meter meter
    cdef Expressions expressions
    cdef Ints initial           # a real by fluent
    cdef Rows comparisons       # (expression, whether it must be above 0)
    cdef int32_t first_fact     # that of comparison 0
    cdef Lists watchers         # comparisons by fluent
    cdef Ints stored            # the fluents that states hold
    cdef int32_t metric         # an expression to minimise
    cdef Ints prices            # a real by fluent: what a unit of a tally adds to the metric
    cdef Ints touched           # by fluent, during `update`: 1 if it was added to, and 2 if it was assigned
    cdef Ints stale             # by comparison, during `update`: whether it has yet to be worked out again
    cdef double spent           # what moves have added to the metric through tallies, since this was last reset

    def __cinit__(self, Meter meter):
        self.meter, self.expressions, self.initial = meter, Expressions(meter), Ints(meter)
        self.comparisons, self.stored = Rows(meter), Ints(meter)
        self.metric = self.expressions.constant(0)

    cdef inline bint is_stored(self, int32_t fluent) noexcept:
        return self.expressions.slots.data[fluent] >= 0

    cdef inline bint starts_undefined(self, int32_t fluent) noexcept:
        return isnan(read_real(self.initial.data + 2 * fluent))

    cdef int32_t lay_out(self, Operators operators) except -1:
        """Gives each fluent that is not a tally a place after the facts of a state, and returns its new size."""
        cdef int32_t words = operators.fact_words, count = self.initial.size // 2, comparison, fluent, at
        cdef Ints needed = Ints(self.meter), pairs = Ints(self.meter), slots = self.expressions.slots
        cdef Change* changes = <Change*>operators.changes.items.data
        for comparison in range(self.comparisons.count):
            at = needed.size
            self.expressions.list_fluents(self.comparisons.row(comparison)[0], needed)
            for fluent in needed.data[at:needed.size]:
                push_pair(pairs, fluent, comparison)
        for at in range(operators.changes.items.size // CHANGE_WORDS):
            self.expressions.list_fluents(changes[at].amount, needed)
            if changes[at].assigns or self.starts_undefined(changes[at].fluent):
                needed.push(changes[at].fluent)
        self.watchers, self.touched = grouped(pairs, count), Ints(self.meter, count)
        self.prices, self.stale = Ints(self.meter, 2 * count), Ints(self.meter, self.comparisons.count)
        cdef dict prices = self.expressions.linear(self.metric)
        if prices is None:
            self.expressions.list_fluents(self.metric, needed)
        for fluent, price in (prices or {}).items():
            if fluent != CONSTANT_TERM:
                write_real(self.prices.data + 2 * fluent, price)
        slots.resize(count, -1)
        for fluent in needed.data[:needed.size]:
            if slots.data[fluent] < 0:
                slots.data[fluent] = words + 2 * self.stored.size
                self.stored.push(fluent)
        return words + 2 * self.stored.size

    cdef inline void compare(self, int32_t comparison, int32_t* state) noexcept:
        cdef int32_t* row = self.comparisons.row(comparison)
        if is_met(self.expressions.value(row[0], state), row[1]):
            set_bit(state, self.first_fact + comparison)
        else:
            clear_bit(state, self.first_fact + comparison)

    cdef void start(self, int32_t* state) noexcept:
        """Writes the initial values to a state, and the comparisons that they meet."""
        cdef int32_t fluent, comparison
        for fluent in self.stored.data[:self.stored.size]:
            copy_words(state + self.expressions.slots.data[fluent], self.initial.data + 2 * fluent, 2)
        for comparison in range(self.comparisons.count):
            self.compare(comparison, state)

    cdef bint update(self, Operators operators, int32_t move, const int32_t* state, int32_t* result) noexcept:
        """Makes a move's changes in `result`. Returns False if one has no value, or contradicts another."""
        cdef Change* changes = operators.changes_of(move)
        cdef int32_t at, fluent, comparison, count = operators.change_count(move)
        cdef bint sound = True
        for at in range(count):
            if changes[at].condition == operators.always or operators.holds(changes[at].condition, state):
                sound &= self.change(changes + at, self.expressions.value(changes[at].amount, state), result)
        # A comparison may read many of these fluents, or one many times, and is worked out only once.
        for at in range(count):
            fluent = changes[at].fluent
            if 0 < self.touched.data[fluent] < NOTED:
                self.touched.data[fluent] = NOTED
                for comparison in self.watchers.first(fluent)[:self.watchers.length(fluent)]:
                    self.stale.data[comparison] = True
        for at in range(count):
            fluent = changes[at].fluent
            if self.touched.data[fluent]:
                self.touched.data[fluent] = 0
                for comparison in self.watchers.first(fluent)[:self.watchers.length(fluent)]:
                    if self.stale.data[comparison]:
                        self.stale.data[comparison] = False
                        self.compare(comparison, result)
        return sound

    cdef inline bint change(self, Change* change, double amount, int32_t* result) noexcept:
        cdef int32_t touched = self.touched.data[change.fluent]
        if not self.is_stored(change.fluent):
            self.spent += amount * read_real(self.prices.data + 2 * change.fluent)
            return not isnan(amount)
        cdef int32_t* slot = result + self.expressions.slots.data[change.fluent]
        self.touched.data[change.fluent] = 1 + change.assigns
        if touched and (touched != 1 + change.assigns or (change.assigns and read_real(slot) != amount)):
            return False
        if not change.assigns:
            amount = calculate(SUM, read_real(slot), amount)
        write_real(slot, amount)
        return not isnan(amount)

    cdef double price_of(self, Operators operators, int32_t move, const int32_t* state) noexcept:
        """Returns what a move would add to a linear metric in `state`, if all its effects took place."""
        cdef Change* changes = operators.changes_of(move)
        cdef int32_t at
        cdef double amount, total = 0
        for at in range(operators.change_count(move)):
            amount = self.expressions.value(changes[at].amount, state)
            if changes[at].assigns:
                amount -= read_real(state + self.expressions.slots.data[changes[at].fluent])
            if not isnan(amount):
                total += amount * read_real(self.prices.data + 2 * changes[at].fluent)
        return total
