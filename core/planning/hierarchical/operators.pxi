# The hierarchy as numbers, which strobe/planning/hierarchical/encoding.py builds and several searches share.
#
# A term is an object, from 0, or the complement of a variable's number. A sort is a numbered set of objects.

cpdef enum:
    ANY = -0x40000000       # the term that matches every object and binds nothing
    EQUALITY = 0            # the predicate
    RETURN = 0              # the symbol that ends a tabled call
    ROOT = 1                # the symbol whose one method is the problem's network


@cython.final
cdef class FixedRow:
    """A fixed row of integers."""

    cdef int32_t* data
    cdef int size

    def __cinit__(self, values):
        self.size = len(values)
        self.data = <int32_t*>PyMem_Realloc(NULL, self.size * sizeof(int32_t))
        if self.data == NULL:
            raise MemoryError()
        for index, value in enumerate(values):
            self.data[index] = value

    def __dealloc__(self):
        PyMem_Free(self.data)


@cython.final
cdef class Literal:
    cdef int predicate
    cdef bint positive
    cdef FixedRow terms

    def __init__(self, predicate, positive, terms):
        self.predicate, self.positive, self.terms = predicate, positive, FixedRow(terms)


@cython.final
cdef class Junction:
    """A conjunction, or with `some` a disjunction. With variables, it quantifies over the objects of their sorts."""

    cdef bint some
    cdef list parts
    cdef FixedRow variables

    def __init__(self, some, parts, variables=()):
        self.some, self.parts, self.variables = some, parts, FixedRow(variables)


@cython.final
cdef class Test:
    """A condition that binds nothing. Its variables take each object in turn, unless they are bound before."""

    cdef object formula
    cdef FixedRow variables

    def __init__(self, formula, variables):
        self.formula, self.variables = formula, FixedRow(variables)


@cython.final
cdef class Effect:
    cdef FixedRow variables
    cdef Junction condition
    cdef Literal literal

    def __init__(self, variables, condition, literal):
        self.variables, self.condition, self.literal = FixedRow(variables), condition, literal


@cython.final
cdef class Subtask:
    cdef int symbol
    cdef FixedRow terms, successors

    def __init__(self, symbol, terms, successors):
        self.symbol, self.terms, self.successors = symbol, FixedRow(terms), FixedRow(successors)


@cython.final
cdef class Operator:
    """A method, or the one way to perform an action."""

    cdef int number
    cdef FixedRow head, sorts
    cdef list matches       # the atoms of the precondition, which bind variables
    cdef list tests         # the rest of the precondition
    cdef list hints         # literals that subtasks will need and that nothing before them can supply
    cdef list subtasks      # in topological order
    cdef list effects
    cdef list advice        # the values that its variables had in a coarser plan
    cdef bint reads_state

    def __init__(self, number, head, sorts, *, matches, tests, hints, subtasks, effects, advice, reads_state):
        self.number, self.head, self.sorts = number, FixedRow(head), FixedRow(sorts)
        self.matches, self.tests, self.hints, self.subtasks, self.effects = matches, tests, hints, subtasks, effects
        self.advice, self.reads_state = [FixedRow(values) for values in advice], reads_state


@cython.final
cdef class Symbol:
    """The name of a task or an action."""

    cdef bint primitive, tabled
    cdef int cost           # the fewest steps that finish it
    cdef list operators
    cdef set leads_to       # the actions that may come of it
    cdef list supplies      # each is a goal atom that it may add, and then the arguments that it must have, or -1

    def __init__(self, *, primitive, tabled, cost, operators, leads_to, supplies):
        self.primitive, self.tabled, self.cost, self.operators = primitive, tabled, cost, operators
        self.leads_to, self.supplies = leads_to, [FixedRow(supply) for supply in supplies]


cdef inline bint agree(const int32_t* first, const int32_t* second, int count) noexcept:
    """Returns whether two rows of objects are the same wherever neither is blank."""
    cdef int index
    for index in range(count):
        if first[index] >= 0 and second[index] >= 0 and first[index] != second[index]:
            return False
    return True

cdef inline int copy_into(Ints target, const int32_t* values, int count) except -1:
    target.size = 0
    return target.extend(values, count)
