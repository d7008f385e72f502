# The propagators of products, powers, division, absolute values, minima and maxima. Most reason on bounds alone.

cdef enum:
    LARGEST_BOUND_BITS = 1 << 12    # of a power that is only a bound


cdef inline Interval positive_part(Machine* vm, Interval interval) noexcept nogil:
    return Interval(greater(vm, interval.low, ONE), interval.high)

cdef Value magnitudes_in(Machine* vm, Value domain) noexcept nogil:
    cdef Interval not_negative = Interval(0, ABOVE_ALL)
    return domain_within(vm, domain_union(vm, domain, domain_mirrored(vm, domain)), &not_negative, 1)

cdef inline Interval magnitude_bounds(Machine* vm, Value term) noexcept nogil:
    return extent_of(need_domain(vm, magnitudes_in(vm, domain_of(vm, deref(vm, term)))))

cdef bint narrow_magnitude(Solver* solver, Value term, Interval magnitudes) noexcept nogil:
    cdef int64_t base = solver.vm.work.count
    add_interval(solver.vm, base, mirrored(solver.vm, magnitudes))
    add_interval(solver.vm, base, magnitudes)
    return narrow_to(solver, term, end_domain(solver.vm, base))


cdef inline Value rounded_quotient(Machine* vm, Operation rounding, Value dividend, Value divisor) noexcept nogil:
    if rounding == TRUNCATED_QUOTIENT and is_below(vm, dividend, 0):
        return quotient_up(vm, dividend, divisor)
    return quotient_down(vm, dividend, divisor)

cdef Value quotients_between(Machine* vm, Operation rounding, Interval dividends, Interval divisors) noexcept nogil:
    """Returns a domain with the quotients by the divisors but 0, rounded so. DIVIDE is for those that are whole."""
    cdef Interval tops, part, found
    cdef Value made = NIL
    cdef int side
    for side in range(2):
        part = positive_part(vm, mirrored(vm, divisors) if side else divisors)
        tops = mirrored(vm, dividends) if side else dividends
        if is_empty_interval(vm, part):
            continue
        if rounding == DIVIDE:
            found = hull_of(vm, unscaled(vm, tops, part.low), unscaled(vm, tops, part.high))
        else:
            found.low = rounded_quotient(vm, rounding, tops.low, part.low if is_below(vm, tops.low, 0) else part.high)
            found.high = rounded_quotient(vm, rounding, tops.high, part.high if is_below(vm, tops.high, 0) else part.low)
        if not is_empty_interval(vm, found):
            made = domain_union(vm, made, domain_between(vm, found.low, found.high))
    return made

cdef bint narrow_factor(Solver* solver, Value factor, Value other, Value product) noexcept nogil:
    cdef Machine* vm = solver.vm
    other, product = deref(vm, other), deref(vm, product)
    if not may_be(vm, product, 0):
        if not exclude_value(solver, factor, 0):
            return False
    elif may_be(vm, other, 0):
        return True
    return narrow_to(solver, factor, quotients_between(vm, DIVIDE, bounds_of(vm, deref(vm, product)),
                                                       bounds_of(vm, deref(vm, other))))

cdef bint propagate_product(Solver* solver, Value* args) noexcept nogil:
    """times(X, Y, Product)"""
    cdef Machine* vm = solver.vm
    cdef Interval left = bounds_of(vm, args[0]), right = bounds_of(vm, args[1])
    if not narrow_between(solver, args[2], hull_of(vm, scaled(vm, left, right.low), scaled(vm, left, right.high))):
        return False
    if args[0] == 0 or args[1] == 0 or not is_var(args[0]) and not is_var(args[1]):
        return entailed(solver)
    charge(vm, 40)
    return narrow_factor(solver, args[0], args[1], args[2]) and narrow_factor(solver, args[1], args[0], args[2])


cdef bint propagate_division(Solver* solver, Value* args) noexcept nogil:
    """
    division(Truncates, X, Y, Quotient, Remainder), where Y is not 0 and X = Quotient * Y + Remainder is posted beside it. If
    Truncates is 0 the remainder has the sign of Y, and otherwise that of X.
    """
    cdef Machine* vm = solver.vm
    cdef Operation rounding = TRUNCATED_QUOTIENT if args[0] else FLOOR_QUOTIENT
    cdef Interval dividends = bounds_of(vm, args[1]), divisors = bounds_of(vm, args[2]), left = bounds_of(vm, args[4])
    cdef Interval signs = dividends if args[0] else divisors
    cdef Value largest = bound_difference(vm, magnitude_bounds(vm, args[2]).high, ONE)
    cdef Value leader = args[1] if args[0] else args[2]
    charge(vm, 60)
    if not narrow_to(solver, args[3], quotients_between(vm, rounding, dividends, divisors)):
        return False
    if not is_var(args[1]) and not is_var(args[2]):
        return entailed(solver)
    return (narrow_between(solver, args[4], hull_of(vm, signs, Interval(0, 0)))
            and narrow_magnitude(solver, args[4], Interval(0, largest))
            and narrow_magnitude(solver, args[2], Interval(bound_sum(vm, magnitude_bounds(vm, args[4]).low, ONE), ABOVE_ALL))
            and narrow_between(solver, leader, Interval(left.low if is_below(vm, 0, left.low) else BELOW_ALL,
                                                        left.high if is_below(vm, left.high, 0) else ABOVE_ALL)))


cdef Value bounding_power(Machine* vm, Value base, Value exponent, bint is_upper) noexcept nogil:
    """Returns a bound on a power of two bounds that are not negative. It is exact unless that would be very large."""
    if exponent == 0 or not is_below(vm, ONE, base):
        return ONE if exponent == 0 else base
    if not is_fixnum(exponent) or is_unbounded(base) or bits_in(base) * integer_of(exponent) > LARGEST_BOUND_BITS:
        return ABOVE_ALL if is_upper else base
    return exact_power(vm, base, exponent)

cdef Value root_down(Machine* vm, Value number, Value degree) noexcept nogil:
    """Returns the largest integer whose power is at most a bound that is not negative."""
    if is_unbounded(number) or degree == ONE or number == 0:
        return number
    if not is_fixnum(degree) or integer_of(degree) > bits_in(number) + 1:
        return ONE
    # Newton's method, which comes down to it from above.
    cdef Value nearer, root = integer_operation(vm, SHIFT, ONE, fixnum(<int64_t>bits_in(number) // integer_of(degree) + 1))
    while True:
        charge(vm, 20)
        nearer = quotient_down(vm, number, exact_power(vm, root, degree - ONE))
        nearer = quotient_down(vm, bound_sum(vm, nearer, bound_product(vm, root, degree - ONE)), degree)
        if not is_below(vm, nearer, root):
            return root
        root = nearer

cdef inline Value root_up(Machine* vm, Value number, Value degree) noexcept nogil:
    return 0 if number == 0 else bound_sum(vm, root_down(vm, bound_difference(vm, number, ONE), degree), ONE)

cdef Value logarithm_down(Machine* vm, Value number, Value base) noexcept nogil:
    """Returns the largest exponent for which a finite base above 1 gives at most the bound, or -1 if there is none."""
    cdef Value exponent = -ONE
    while not is_unbounded(number) and is_below(vm, 0, number):
        charge(vm, 4)
        number, exponent = quotient_down(vm, number, base), exponent + ONE
    return ABOVE_ALL if number == ABOVE_ALL else exponent

cdef bint propagate_fixed_exponent(Solver* solver, Value base, Value exponent, Value power) noexcept nogil:
    """The exponent is positive. Negative bases and powers are taken as the mirror image of positive ones."""
    cdef Machine* vm = solver.vm
    cdef Value powers = NIL, bases = NIL, found
    cdef Interval part
    cdef int side
    for side in range(2):
        part = bounds_of(vm, base)
        part = mirrored(vm, part) if side else part
        part.low = greater(vm, part.low, magnitude_bounds(vm, base).low)
        if not is_empty_interval(vm, part):
            found = domain_between(vm, bounding_power(vm, part.low, exponent, False),
                                   bounding_power(vm, part.high, exponent, True))
            powers = domain_union(vm, powers, domain_mirrored(vm, found) if side and is_odd(exponent) else found)
        part = bounds_of(vm, power)
        part = mirrored(vm, part) if side and is_odd(exponent) else part
        part.low = greater(vm, part.low, 0)
        if not is_empty_interval(vm, part):
            part = Interval(root_up(vm, part.low, exponent), root_down(vm, part.high, exponent))
        if not is_empty_interval(vm, part):
            found = domain_between(vm, part.low, part.high)
            bases = domain_union(vm, bases, domain_mirrored(vm, found) if side else found)
    return narrow_to(solver, power, powers) and narrow_to(solver, base, bases)

cdef bint propagate_power(Solver* solver, Value* args) noexcept nogil:
    """power(Base, Exponent, Power). A negative exponent goes only with the bases 1 and -1."""
    cdef Machine* vm = solver.vm
    cdef Value base = args[0], exponent = args[1], power = args[2], most
    cdef Interval bases = magnitude_bounds(vm, base), exponents = bounds_of(vm, exponent)
    cdef Interval powers = magnitude_bounds(vm, power)
    charge(vm, 100)
    if exponent == 0 or base == ONE:
        return entailed(solver) and narrow_to_value(solver, power, ONE)
    if not is_var(base) and not is_var(exponent):
        if base == -ONE:
            return entailed(solver) and narrow_to_value(solver, power, -ONE if is_odd(exponent) else ONE)
        return (is_below(vm, 0, exponent) and entailed(solver)
                and narrow_to_value(solver, power, exact_power(vm, base, exponent)))
    if is_below(vm, exponents.high, 0):
        return narrow_magnitude(solver, base, Interval(ONE, ONE)) and narrow_magnitude(solver, power, Interval(ONE, ONE))
    if not is_var(exponent):
        return propagate_fixed_exponent(solver, base, exponent, power)
    if not may_be(vm, base, ONE) and not may_be(vm, base, -ONE):
        exponents.low = greater(vm, exponents.low, 0)
    if is_below(vm, ONE, bases.low):
        exponents.high = lesser(vm, exponents.high, logarithm_down(vm, powers.high, bases.low))
    if is_below(vm, ONE, powers.low) and is_below(vm, ONE, bases.high) and bases.high != ABOVE_ALL:
        most = logarithm_down(vm, bound_difference(vm, powers.low, ONE), bases.high)
        exponents.low = greater(vm, exponents.low, bound_sum(vm, most, ONE))
    if not narrow_between(solver, exponent, exponents):
        return False
    most = greater(vm, bounding_power(vm, bases.high, greater(vm, exponents.high, 0), True), ONE)
    if is_below(vm, 0, exponents.low) and not narrow_magnitude(solver, base, Interval(0, powers.high)):
        return False
    if is_below(vm, bounds_of(vm, deref(vm, base)).low, 0):
        return narrow_magnitude(solver, power, Interval(0, most))
    return narrow_between(solver, power, Interval(
        bases.low and bounding_power(vm, bases.low, greater(vm, exponents.low, 0), False), most))


cdef bint propagate_absolute(Solver* solver, Value* args) noexcept nogil:
    """absolute(X, Magnitude)"""
    cdef Machine* vm = solver.vm
    if not narrow_to(solver, args[1], magnitudes_in(vm, domain_of(vm, args[0]))):
        return False
    if not is_var(args[0]):
        return entailed(solver)
    cdef Value magnitudes = domain_of(vm, deref(vm, args[1]))
    return ((is_var(args[1]) or entailed(solver))
            and narrow_to(solver, args[0], domain_union(vm, magnitudes, domain_mirrored(vm, magnitudes))))

cdef bint propagate_extreme(Solver* solver, Value* args) noexcept nogil:
    """extreme(Sign, X, Y, Z), where Z is the greater of the two if Sign is 1, and the lesser if it is -1."""
    cdef Machine* vm = solver.vm
    cdef Value sign = -ONE if args[0] == -ONE else ONE, winner = 0
    cdef Interval left = scaled(vm, bounds_of(vm, args[1]), sign), right = scaled(vm, bounds_of(vm, args[2]), sign)
    cdef Interval best = scaled(vm, bounds_of(vm, args[3]), sign)
    cdef Interval beaten = scaled(vm, Interval(BELOW_ALL, best.high), sign)
    cdef Interval possible = Interval(greater(vm, left.low, right.low), greater(vm, left.high, right.high))
    charge(vm, 20)
    if not (narrow_between(solver, args[3], scaled(vm, possible, sign))
            and narrow_between(solver, args[1], beaten) and narrow_between(solver, args[2], beaten)):
        return False
    if not is_var(args[1]) and not is_var(args[2]):
        return entailed(solver)
    if is_below(vm, left.high, best.low) or not is_below(vm, right.low, left.high):
        winner = 2
    elif is_below(vm, right.high, best.low) or not is_below(vm, left.low, right.high):
        winner = 1
    return not winner or (narrow_to(solver, args[3], domain_of(vm, deref(vm, args[winner])))
                          and narrow_to(solver, args[winner], domain_of(vm, deref(vm, args[3]))))


cdef bint propagate_ground(Solver* solver, Value* args) noexcept nogil:
    """ground(X, Y, Goal) wakes a goal of the library once both have values."""
    if is_var(args[0]) or is_var(args[1]):
        return True
    wake(solver.vm, args[2])
    return entailed(solver)
