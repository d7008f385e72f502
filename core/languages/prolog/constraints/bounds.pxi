# Arithmetic on the bounds of domains. A bound is an integer of any size, or one of the two infinities.

cdef enum:
    BELOW_ALL = FALSE
    ABOVE_ALL = TRUE

cdef struct Interval:
    Value low
    Value high


cdef inline bint is_unbounded(Value bound) noexcept nogil:
    return bound == BELOW_ALL or bound == ABOVE_ALL

cdef inline int infinite_sign(Value bound) noexcept nogil:
    return (bound == ABOVE_ALL) - (bound == BELOW_ALL)

cdef inline int bound_sign(Machine* vm, Value bound) noexcept nogil:
    return infinite_sign(bound) or integer_sign(need_integer(vm, bound))

cdef inline Value infinity_toward(int sign) noexcept nogil:
    return ABOVE_ALL if sign > 0 else BELOW_ALL if sign < 0 else 0

cdef int order_of_bounds(Machine* vm, Value left, Value right) noexcept nogil:
    cdef int first = infinite_sign(left), second = infinite_sign(right)
    left, right = 0 if first else need_integer(vm, left), 0 if second else need_integer(vm, right)
    return order_of(first, second) if first or second else compare(vm, left, right)

cdef inline bint is_below(Machine* vm, Value left, Value right) noexcept nogil:
    return left < right if likely(are_fixnums(left, right)) else order_of_bounds(vm, left, right) == LESS

cdef inline bint is_same_bound(Machine* vm, Value left, Value right) noexcept nogil:
    return left == right or unlikely(is_pointer(left & right)) and order_of_bounds(vm, left, right) == SAME

cdef inline Value lesser(Machine* vm, Value left, Value right) noexcept nogil:
    return right if is_below(vm, right, left) else left

cdef inline Value greater(Machine* vm, Value left, Value right) noexcept nogil:
    return right if is_below(vm, left, right) else left


cdef Value combine_bounds(Machine* vm, Operation operation, Value left, Value right) noexcept nogil:
    if not is_unbounded(left) and not is_unbounded(right):
        return integer_operation(vm, operation, need_integer(vm, left), need_integer(vm, right))
    if operation == MULTIPLY:
        return infinity_toward(bound_sign(vm, left) * bound_sign(vm, right))
    return left if is_unbounded(left) else right if operation == ADD else infinity_toward(-infinite_sign(right))

cdef inline Value compute_bound(Machine* vm, Operation operation, Value left, Value right) noexcept nogil:
    cdef Value result
    if likely(are_fixnums(left, right) and compute_fixnums(operation, left, right, &result)):
        return result
    return combine_bounds(vm, operation, left, right)

cdef inline Value bound_sum(Machine* vm, Value left, Value right) noexcept nogil:
    return compute_bound(vm, ADD, left, right)

cdef inline Value bound_difference(Machine* vm, Value left, Value right) noexcept nogil:
    return compute_bound(vm, SUBTRACT, left, right)

cdef inline Value bound_product(Machine* vm, Value left, Value right) noexcept nogil:
    return compute_bound(vm, MULTIPLY, left, right)

cdef inline Value opposite(Machine* vm, Value bound) noexcept nogil:
    return bound_difference(vm, 0, bound)

cdef Value quotient_down(Machine* vm, Value dividend, Value divisor) noexcept nogil:
    """Divides, rounding down. Whatever is divided by an infinity gives 0, the limit that such quotients have."""
    if divisor == ONE:
        return dividend
    if is_unbounded(divisor) or divisor == 0:
        return 0
    if is_unbounded(dividend):
        return infinity_toward(infinite_sign(dividend) * bound_sign(vm, divisor))
    return integer_operation(vm, FLOOR_QUOTIENT, need_integer(vm, dividend), need_integer(vm, divisor))

cdef inline Value quotient_up(Machine* vm, Value dividend, Value divisor) noexcept nogil:
    return opposite(vm, quotient_down(vm, opposite(vm, dividend), divisor))


cdef inline bint is_empty_interval(Machine* vm, Interval interval) noexcept nogil:
    return is_below(vm, interval.high, interval.low)

cdef inline Interval mirrored(Machine* vm, Interval interval) noexcept nogil:
    return Interval(opposite(vm, interval.high), opposite(vm, interval.low))

cdef inline Interval hull_of(Machine* vm, Interval left, Interval right) noexcept nogil:
    return Interval(lesser(vm, left.low, right.low), greater(vm, left.high, right.high))

cdef inline Interval scaled(Machine* vm, Interval interval, Value factor) noexcept nogil:
    cdef Value low = bound_product(vm, interval.low, factor), high = bound_product(vm, interval.high, factor)
    return Interval(high, low) if is_below(vm, factor, 0) else Interval(low, high)

cdef inline Interval unscaled(Machine* vm, Interval interval, Value factor) noexcept nogil:
    """Returns the integers whose products with a factor, which is not 0, are in the interval."""
    if is_below(vm, factor, 0):
        interval, factor = mirrored(vm, interval), opposite(vm, factor)
    return Interval(quotient_up(vm, interval.low, factor), quotient_down(vm, interval.high, factor))
