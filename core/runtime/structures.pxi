# Compound terms as data, which every language can compare and print. One is a pair or a STRUCTURE: a name and arguments.
# Outside a query, a logic variable is a structure too, whose one argument is its name.

cdef enum:
    FUNCTOR = 1
    MAX_ARITY = MAX_SLOTS - 1


cdef inline bint is_compound(Value term) noexcept nogil:
    return is_pair(term) or has_kind(term, STRUCTURE)

cdef inline int64_t arity_of(Value term) noexcept nogil:
    return 2 if is_pair(term) else short_size(slots(term)) - FUNCTOR - 1 if has_kind(term, STRUCTURE) else 0

cdef inline Value* arguments_of(Value compound) noexcept nogil:
    return pair_cells(compound) + CAR if is_pair(compound) else slots(compound) + FUNCTOR + 1

cdef inline bint is_term(Value term, Value symbol, int64_t arity) noexcept nogil:
    return is_object(term) and has_shape(term, STRUCTURE, FUNCTOR + 1 + arity) and slots(term)[FUNCTOR] == symbol

cdef inline bint is_named_variable(Value value) noexcept nogil:
    return is_term(value, names.logic_variable, 1)

cdef inline bint is_plain_term(Value value) noexcept nogil:
    return has_kind(value, STRUCTURE) and not is_named_variable(value) and not is_date(value)

cdef inline bint same_functor(Value left, Value right) noexcept nogil:
    """Says whether the right term has the name and arity of the left one, which must be compound."""
    return is_pair(right) if is_pair(left) else is_term(right, slots(left)[FUNCTOR], arity_of(left))
