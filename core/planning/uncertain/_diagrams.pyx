# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
# cython: autotestdict=False
"""Binary decision diagrams, counted against a budget. Nothing is freed before the whole table is.

A function is a number: twice its node, plus 1 if it is negated. Equal functions have equal numbers, since no two nodes
are alike and no low edge is negated. So 0 is false, 1 is true and `f ^ 1` is not f. Smaller variables are nearer the root.
An assignment is the set of its true variables.
"""

from strobe.errors import OutOfMemory

include "planning/buffers.pxi"

cdef enum:
    MAX_DEPTH = 10_000          # of recursion on the C stack
    MAX_MEMOS = 1 << 19
    NODE_WORDS = 4              # a Memo has as many
    CONSTRAIN = -2              # these stand for the third operand in a Memo
    EXISTS = -3

cdef struct Node:
    int32_t variable
    int32_t low
    int32_t high
    int32_t next                # in its bucket, or 0

cdef struct Memo:
    int32_t first
    int32_t second
    int32_t third
    int32_t result


cdef inline size_t mix(int32_t first, int32_t second, int32_t third) noexcept:
    return (first * 0x9E3779B97F4A7C15ULL + second * 0xC2B2AE3D27D4EB4FULL + third * 0xD6E8FEB86659FD93ULL) >> 32


@cython.final
cdef class Diagrams:
    cdef Meter meter
    cdef Ints nodes, buckets, memos

    def __cinit__(self, budget):
        self.meter = meter = Meter(budget)
        self.nodes, self.buckets, self.memos = Ints(meter, NODE_WORDS), Ints(meter, 256), Ints(meter, 256 * NODE_WORDS, -1)
        self.node(0).variable = INT32_MAX

    cdef inline Node* node(self, int32_t function) noexcept:
        return <Node*>self.nodes.data + (function >> 1)

    cdef inline int32_t top(self, int32_t function) noexcept:
        return self.node(function).variable

    cdef inline int32_t side(self, int32_t function, int32_t variable, bint value) noexcept:
        """Returns the cofactor of the function for a variable, which must be at its root or above it."""
        cdef Node* node = self.node(function)
        if node.variable != variable:
            return function
        return (node.high if value else node.low) ^ (function & 1)

    cdef inline Memo* memo(self, int32_t first, int32_t second, int32_t third) noexcept:
        return <Memo*>self.memos.data + (mix(first, second, third) & (<size_t>self.memos.size // NODE_WORDS - 1))

    cdef inline int32_t recall(self, int32_t first, int32_t second, int32_t third) noexcept:
        cdef Memo* memo = self.memo(first, second, third)
        return memo.result if memo.first == first and memo.second == second and memo.third == third else -1

    cdef inline int32_t remember(self, int32_t first, int32_t second, int32_t third, int32_t result) noexcept:
        self.memo(first, second, third)[0] = Memo(first, second, third, result)
        return result

    cdef inline int descend(self, int depth) except -1:
        if depth > MAX_DEPTH:
            raise OutOfMemory(f"more than {MAX_DEPTH:,} uncertain facts depend on each other")
        return self.meter.spend(10)

    cdef inline int32_t checked(self, int32_t function) except -1:
        if not 0 <= function < 2 * (self.nodes.size // NODE_WORDS):
            raise IndexError(f"there is no function {function}")
        return function

    cdef inline int32_t* bucket(self, int32_t variable, int32_t low, int32_t high) noexcept:
        return self.buckets.data + (mix(variable, low, high) & (self.buckets.size - 1))

    cdef int32_t make(self, int32_t variable, int32_t low, int32_t high) except -1:
        if low == high:
            return low
        cdef int32_t negated = low & 1
        low, high = low ^ negated, high ^ negated
        cdef int32_t* bucket = self.bucket(variable, low, high)
        cdef int32_t found = bucket[0]
        cdef Node* node
        while found:
            node = self.node(found)
            if node.variable == variable and node.low == low and node.high == high:
                return found ^ negated
            found = node.next
        found = 2 * (self.nodes.size // NODE_WORDS)
        self.nodes.resize(self.nodes.size + NODE_WORDS, 0)
        self.node(found)[0] = Node(variable, low, high, bucket[0])
        bucket[0] = found
        if found // 2 > self.buckets.size:
            self.grow()
        return found ^ negated

    cdef int grow(self) except -1:
        cdef int32_t* bucket
        cdef Node* node
        cdef int32_t index
        self.buckets = Ints(self.meter, 2 * self.buckets.size)
        for index in range(1, self.nodes.size // NODE_WORDS):
            node = self.node(2 * index)
            bucket = self.bucket(node.variable, node.low, node.high)
            node.next, bucket[0] = bucket[0], 2 * index
        if self.buckets.size <= MAX_MEMOS:
            self.memos = Ints(self.meter, self.buckets.size * NODE_WORDS, -1)
        return 0

    cdef int32_t select(self, int32_t test, int32_t then, int32_t otherwise, int depth) except -1:
        if test <= 1:
            return then if test else otherwise
        if then >> 1 == test >> 1:
            then = then == test
        if otherwise >> 1 == test >> 1:
            otherwise = otherwise != test
        if then == otherwise:
            return then
        if then <= 1 and otherwise <= 1:
            return test ^ otherwise
        cdef int32_t low, high, known = self.recall(test, then, otherwise)
        if known >= 0:
            return known
        self.descend(depth)
        cdef int32_t top = min(self.top(test), self.top(then), self.top(otherwise))
        low = self.select(self.side(test, top, 0), self.side(then, top, 0), self.side(otherwise, top, 0), depth + 1)
        high = self.select(self.side(test, top, 1), self.side(then, top, 1), self.side(otherwise, top, 1), depth + 1)
        return self.remember(test, then, otherwise, self.make(top, low, high))

    cdef int32_t cofactor(self, int32_t function, int32_t care, int depth) except -1:
        if function <= 1 or care <= 1:
            return function
        if function >> 1 == care >> 1:
            return function == care
        cdef int32_t low, result = self.recall(function, care, CONSTRAIN)
        if result >= 0:
            return result
        self.descend(depth)
        cdef int32_t top = min(self.top(function), self.top(care))
        cdef int32_t low_care = self.side(care, top, 0), high_care = self.side(care, top, 1)
        if not low_care or not high_care:
            result = self.cofactor(self.side(function, top, not low_care), low_care or high_care, depth + 1)
        else:
            low = self.cofactor(self.side(function, top, 0), low_care, depth + 1)
            result = self.make(top, low, self.cofactor(self.side(function, top, 1), high_care, depth + 1))
        return self.remember(function, care, CONSTRAIN, result)

    cdef int32_t project(self, int32_t function, int32_t variables, int depth) except -1:
        """Quantifies the function existentially over `variables`, which is given as their conjunction."""
        if function <= 1:
            return function
        cdef int32_t top = self.top(function)
        while self.top(variables) < top:
            variables = self.side(variables, self.top(variables), 1)
        if variables == 1:
            return function
        cdef int32_t known = self.recall(function, variables, EXISTS)
        if known >= 0:
            return known
        self.descend(depth)
        cdef int32_t low = self.project(self.side(function, top, 0), variables, depth + 1)
        cdef int32_t high = self.project(self.side(function, top, 1), variables, depth + 1)
        if self.top(variables) == top:
            return self.remember(function, variables, EXISTS, self.select(low, 1, high, depth))
        return self.remember(function, variables, EXISTS, self.make(top, low, high))

    cdef int32_t substitute(self, int32_t function, replacement, dict done, int depth) except -1:
        if function <= 1:
            return function
        known = done.get(function >> 1)
        if known is not None:
            return <int32_t>known ^ (function & 1)
        self.descend(depth)
        self.meter.spend(15)
        cdef Node node = self.node(function)[0]
        cdef int32_t test = self.checked(replacement(node.variable))
        cdef int32_t low = 0 if test == 1 else self.substitute(node.low, replacement, done, depth + 1)
        cdef int32_t high = 0 if test == 0 else self.substitute(node.high, replacement, done, depth + 1)
        cdef int32_t result = self.select(test, high, low, depth)
        done[function >> 1] = result
        return result ^ (function & 1)

    cdef set parts(self, int32_t function):
        """Returns the function and all those below it in the diagram, apart from the constants."""
        cdef set found = set()
        cdef Ints pending = Ints(self.meter, 1, self.checked(function))
        while pending.size:
            function = pending.pop()
            if function > 1 and function not in found:
                found.add(function)
                pending.push(self.side(function, self.top(function), 0))
                pending.push(self.side(function, self.top(function), 1))
                self.meter.spend(10)
        return found

    def variable(self, int32_t number):
        if not 0 <= number < INT32_MAX:
            raise IndexError(f"there is no variable {number}")
        return self.make(number, 0, 1)

    def choose(self, int32_t test, int32_t then, int32_t otherwise):
        return self.select(self.checked(test), self.checked(then), self.checked(otherwise), 0)

    def both(self, int32_t first, int32_t second):
        return self.select(self.checked(first), self.checked(second), 0, 0)

    def either(self, int32_t first, int32_t second):
        return self.select(self.checked(first), 1, self.checked(second), 0)

    def constrain(self, int32_t function, int32_t care):
        """Returns the generalised cofactor: its value anywhere is the function's at the `nearest` that satisfies `care`."""
        return self.cofactor(self.checked(function), self.checked(care), 0)

    def constrain_all(self, dict functions, int32_t care):
        """Returns the dict with each function constrained by `care`, leaving out those that become false."""
        cdef dict result = {}
        cdef int32_t function
        self.checked(care)
        for key, function in functions.items():
            function = self.cofactor(self.checked(function), care, 0)
            if function:
                result[key] = function
        self.meter.spend(5 * len(functions))
        return result

    def exists(self, int32_t function, variables):
        cdef int32_t conjunction = 1
        for number in sorted(set(variables), reverse=True):
            conjunction = self.select(self.variable(number), conjunction, 0, 0)
        return self.project(self.checked(function), conjunction, 0)

    def compose(self, int32_t function, replacement):
        """Puts `replacement(variable)` in the place of every variable, all at once."""
        return self.substitute(self.checked(function), replacement, {}, 0)

    def nearest(self, int32_t function, assignment):
        """Returns the satisfying assignment that agrees with `assignment` on the longest prefix of the variable order."""
        cdef set result = set(assignment)
        cdef int32_t top
        cdef bint value
        if not self.checked(function):
            raise ValueError("nothing satisfies false")
        while function > 1:
            top = self.top(function)
            value = top in result
            if not self.side(function, top, value):
                value = not value
                result ^= {top}
            function = self.side(function, top, value)
        return result

    def satisfied(self, dict functions, set assignment not None):
        """Returns the keys whose functions are true under the assignment."""
        cdef list found = []
        cdef int32_t function
        for key, function in functions.items():
            self.checked(function)
            while function > 1:
                self.meter.spend(2)
                function = self.side(function, self.top(function), self.top(function) in assignment)
            if function:
                found.append(key)
        return frozenset(found)

    def size(self, int32_t function):
        return len(self.parts(function))

    def support(self, int32_t function):
        return {self.top(part) for part in self.parts(function)}

    def forced(self, int32_t function):
        """Returns a dict of the variables that have one value wherever the function is true, with that value."""
        cdef dict values = {}, furthest = {}, result = {}
        cdef int32_t part, top, child, value, passed = 0
        for part in self.parts(function):
            top = self.top(part)
            for value in range(2):
                child = self.side(part, top, value)
                if child:
                    values[top] = <int32_t>values.get(top, 0) | (1 << value)
                    furthest[top] = max(<int32_t>furthest.get(top, 0), self.top(child))
        for top in sorted(values):
            if passed <= top and values[top] != 3:      # no edge leaps over it
                result[top] = values[top] == 2
            passed = max(passed, <int32_t>furthest[top])
        return result
