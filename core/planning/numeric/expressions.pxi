# Ground arithmetic. An expression is a number, the row of its operation and operands, so equal expressions are one.
#
# NaN stands for no value. Each result that is within rounding error of a short decimal becomes that decimal, so that
# 0.1 + 0.2 is 0.3, as it is to the checkers, and two ways to one state meet.

from libc.math cimport INFINITY, NAN, ceil, fabs, isfinite, isnan

cpdef enum Operation:
    CONSTANT
    VARIABLE
    SUM
    DIFFERENCE
    PRODUCT
    QUOTIENT
    LEAST
    GREATEST

cdef enum:
    CONSTANT_TERM = -1          # the key of a linear form that is not a fluent


cdef inline double read_real(const int32_t* words) noexcept:
    cdef double value
    memcpy(&value, words, sizeof(double))
    return value

cdef inline void write_real(int32_t* words, double value) noexcept:
    value = NAN if isnan(value) else value + 0.0    # one NaN and one zero, as states are compared by their bits
    memcpy(words, &value, sizeof(double))

cdef inline double snapped(double value, double scale) noexcept:
    """Returns the nearest short decimal if that differs only by the rounding error of operands of size `scale`."""
    if not fabs(value) < 1e15:
        return value if isfinite(value) else NAN
    if value == <double><int64_t>value:
        return value
    # A short decimal has 13 digits, and at most 9 after the point. One with more could itself be rounding error.
    cdef double unit = 1e9
    while unit > 1 and scale * unit > 1e13:
        unit /= 10
    cdef double decimal = <double><int64_t>(value * unit + (0.5 if value > 0 else -0.5)) / unit
    # Zero decides comparisons, so it also allows for the error that fractions such as thirds have gathered.
    return decimal if fabs(decimal - value) <= (1e-14 if decimal else 1e-11) * scale else value

cdef inline double calculate(int32_t operation, double left, double right) noexcept:
    cdef double result
    if operation == SUM or operation == DIFFERENCE:
        return snapped(left + right if operation == SUM else left - right, max(fabs(left), fabs(right)))
    if operation == PRODUCT or operation == QUOTIENT:
        result = left * right if operation == PRODUCT else left / right
        return snapped(result, fabs(result))
    if isnan(left) or isnan(right):
        return NAN
    return min(left, right) if operation == LEAST else max(left, right)

cdef inline int32_t ordinal(float value) noexcept:
    """Returns an integer that orders as the value does."""
    cdef int32_t bits
    memcpy(&bits, &value, sizeof(bits))
    return bits ^ INT32_MAX if bits < 0 else bits

cdef inline bint is_met(double value, bint strict) noexcept:
    return value > 0 if strict else value >= 0


@cython.final
@cython.internal
cdef class Expressions:
    cdef Meter meter
    cdef Rows rows              # of three words each
    cdef Ints sizes             # by expression, the work of evaluating it
    cdef Ints slots             # by fluent, its place in a state; -1 for one that states leave out, which reads as 0

    def __cinit__(self, Meter meter):
        self.meter, self.rows, self.sizes, self.slots = meter, Rows(meter), Ints(meter), Ints(meter)

    cdef inline int32_t* row(self, int32_t expression) noexcept:
        return self.rows.words.data + 3 * <Py_ssize_t>expression

    cdef int32_t add(self, const int32_t* row, int64_t size) except -1:
        cdef int32_t expression = self.rows.add(row, 3)
        self.sizes.resize(self.rows.count, min(size, INT32_MAX))
        self.meter.spend(4)
        return expression

    cdef int32_t constant(self, double value) except -1:
        cdef int32_t[3] row
        row[0] = CONSTANT
        write_real(row + 1, value)
        return self.add(row, 1)

    cdef int32_t variable(self, int32_t fluent) except -1:
        cdef int32_t[3] row = [VARIABLE, fluent, 0]
        return self.add(row, 1)

    cdef inline bint is_constant(self, int32_t expression) noexcept:
        return self.row(expression)[0] == CONSTANT

    cdef inline double number(self, int32_t constant) noexcept:
        return read_real(self.row(constant) + 1)

    cdef inline bint is_undefined(self, int32_t expression) noexcept:
        return self.is_constant(expression) and isnan(self.number(expression))

    cdef int32_t combine(self, int32_t operation, int32_t left, int32_t right) except -1:
        cdef int32_t[3] row = [operation, left, right]
        if self.is_constant(left) and self.is_constant(right):
            return self.constant(calculate(operation, self.number(left), self.number(right)))
        if self.is_undefined(left) or self.is_undefined(right):
            return self.constant(NAN)
        if self.is_constant(right) and self.number(right) == 0 and SUM <= operation <= DIFFERENCE:
            return left
        return self.add(row, 1 + <int64_t>self.sizes.data[left] + self.sizes.data[right])

    cdef int32_t fold(self, int32_t operation, list operands) except -1:
        """Combines operands by an associative operation. The tree is balanced, so that its depth stays small."""
        cdef Py_ssize_t half = len(operands) // 2
        if not half:
            return operands[0]
        return self.combine(operation, self.fold(operation, operands[:half]), self.fold(operation, operands[half:]))

    cdef double evaluate(self, int32_t expression, const int32_t* state) noexcept:
        cdef int32_t* row = self.row(expression)
        if row[0] == CONSTANT:
            return read_real(row + 1)
        if row[0] == VARIABLE:
            return read_real(state + self.slots.data[row[1]]) if self.slots.data[row[1]] >= 0 else 0
        return calculate(row[0], self.evaluate(row[1], state), self.evaluate(row[2], state))

    cdef inline double value(self, int32_t expression, const int32_t* state) noexcept:
        """Evaluates an expression, and counts the work towards the meter's next report."""
        self.meter.unreported += self.sizes.data[expression]
        return self.evaluate(expression, state)

    cdef int list_fluents(self, int32_t expression, Ints found) except -1:
        """Appends the fluents that an expression reads, some perhaps twice."""
        cdef int32_t* row = self.row(expression)
        if row[0] == VARIABLE:
            found.push(row[1])
        elif row[0] != CONSTANT:
            self.list_fluents(row[1], found)
            self.list_fluents(row[2], found)
        return self.meter.spend(1)

    cdef dict linear(self, int32_t expression):
        """Returns the coefficient of each fluent and of CONSTANT_TERM, or None if the expression is not linear."""
        cdef dict form = {}
        return form if self.add_linear(expression, 1, form) else None

    cdef int add_linear(self, int32_t expression, double factor, dict form) except -1:
        cdef int32_t operation = self.row(expression)[0], left = self.row(expression)[1], right = self.row(expression)[2]
        self.meter.spend(5)
        if operation == CONSTANT:
            form[CONSTANT_TERM] = calculate(SUM, form.get(CONSTANT_TERM, 0), factor * self.number(expression))
        elif operation == VARIABLE:
            form[left] = calculate(SUM, form.get(left, 0), factor)
        elif operation == SUM or operation == DIFFERENCE:
            return (self.add_linear(left, factor, form)
                    and self.add_linear(right, factor if operation == SUM else -factor, form))
        elif operation == PRODUCT and self.is_constant(left):
            return self.add_linear(right, calculate(PRODUCT, factor, self.number(left)), form)
        elif (operation == PRODUCT or operation == QUOTIENT) and self.is_constant(right):
            return self.add_linear(left, calculate(operation, factor, self.number(right)), form)
        else:
            return False
        return True

    cdef int32_t substitute(self, int32_t expression, dict replacements) except -1:
        """Returns the expression with some fluents replaced by other expressions."""
        cdef int32_t operation = self.row(expression)[0], left = self.row(expression)[1], right = self.row(expression)[2]
        if operation == CONSTANT:
            return expression
        if operation == VARIABLE:
            return replacements.get(left, expression)
        return self.combine(operation, self.substitute(left, replacements), self.substitute(right, replacements))
