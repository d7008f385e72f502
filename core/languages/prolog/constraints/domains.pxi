# Domains: sets of integers. One is a vector of the bounds of its intervals, which are in order and do not touch. It never
# changes, and the empty one is NIL.
#
# A domain is built on `vm.work`. What these take from a variable or a term they check, since a snapshot can be forged.

cdef inline Interval* intervals_in(Value domain) noexcept nogil:
    return <Interval*>items(domain)

cdef inline int64_t interval_count(Value domain) noexcept nogil:
    return 0 if domain == NIL else length_of(domain) >> 1

cdef inline Value need_domain(Machine* vm, Value domain) noexcept nogil:
    return domain if likely(has_kind(domain, VECTOR) and length_of(domain) > 1) else type_error(vm, "domain", domain)

cdef inline Interval extent_of(Value domain) noexcept nogil:
    return Interval(intervals_in(domain)[0].low, intervals_in(domain)[interval_count(domain) - 1].high)

cdef inline bint is_finite_domain(Value domain) noexcept nogil:
    return not is_unbounded(extent_of(domain).low) and not is_unbounded(extent_of(domain).high)

cdef Value domain_between(Machine* vm, Value low, Value high) noexcept nogil:
    cdef Value made = make_long(vm, VECTOR, 2)
    intervals_in(made)[0] = Interval(low, high)
    return made


cdef inline void add_interval(Machine* vm, int64_t base, Interval interval) noexcept nogil:
    """Adds to the domain that is being built above `base`. No interval may start before the one that was added last."""
    cdef Value* last = vm.work.data + vm.work.count - 1
    if is_empty_interval(vm, interval):
        return
    if vm.work.count > base and not is_below(vm, bound_sum(vm, last[0], ONE), interval.low):
        last[0] = greater(vm, last[0], interval.high)
    else:
        push_both(vm, interval.low, interval.high)

cdef inline Value end_domain(Machine* vm, int64_t base) noexcept nogil:
    if vm.work.count == base:
        return NIL
    cdef Value made = make_long(vm, VECTOR, vm.work.count - base)
    copy_words(items(made), vm.work.data + base, vm.work.count - base)
    vm.work.count = base
    return made

cdef Value domain_of_values(Machine* vm, Value values) noexcept nogil:
    """Returns the domain of the integers in a list."""
    cdef Value rest = sorted_list(vm, values, 0, LESS)
    cdef int64_t base = vm.work.count
    while is_pair(rest):
        add_interval(vm, base, Interval(arguments_of(rest)[0], arguments_of(rest)[0]))
        rest = arguments_of(rest)[1]
    return end_domain(vm, base)


cdef inline int64_t first_reaching(Machine* vm, Value domain, Value value) noexcept nogil:
    """Returns the place of the first interval that does not end below the value, or their count if all do."""
    cdef int64_t middle, low = 0, high = interval_count(domain)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if is_below(vm, intervals_in(domain)[middle].high, value) else (low, middle)
    return low

cdef inline bint domain_has(Machine* vm, Value domain, Value value) noexcept nogil:
    cdef int64_t place = first_reaching(vm, domain, value)
    return place < interval_count(domain) and not is_below(vm, value, intervals_in(domain)[place].low)

cdef Value domain_size(Machine* vm, Value domain) noexcept nogil:
    cdef int64_t index, count = interval_count(domain)
    cdef Value size = fixnum(count)
    vm.fuel -= count >> 1
    for index in range(count):
        size = bound_sum(vm, size, bound_difference(vm, intervals_in(domain)[index].high, intervals_in(domain)[index].low))
    return size

cdef Value domain_within(Machine* vm, Value domain, Interval* others, int64_t count) noexcept nogil:
    """Returns the part of a domain that is in some intervals, which are as a domain's. It is the same object if all is."""
    cdef int64_t base = vm.work.count, ours = 0, theirs = 0, index
    cdef Interval own, common
    charge(vm, 2 + interval_count(domain) + count)
    while ours < interval_count(domain) and theirs < count:
        own = intervals_in(domain)[ours]
        common = Interval(greater(vm, own.low, others[theirs].low), lesser(vm, own.high, others[theirs].high))
        if not is_empty_interval(vm, common):
            push_both(vm, common.low, common.high)
        if common.high == own.high:
            ours += 1
        else:
            theirs += 1
    if vm.work.count - base != 2 * interval_count(domain):
        return end_domain(vm, base)
    for index in range(vm.work.count - base):
        if vm.work.data[base + index] != items(domain)[index]:
            return end_domain(vm, base)
    vm.work.count = base
    return domain

cdef inline Value domain_intersection(Machine* vm, Value domain, Value other) noexcept nogil:
    return NIL if other == NIL else domain_within(vm, domain, intervals_in(other), interval_count(other))

cdef Value domain_union(Machine* vm, Value left, Value right) noexcept nogil:
    cdef int64_t base = vm.work.count, ours = 0, theirs = 0
    charge(vm, 2 + interval_count(left) + interval_count(right))
    while ours < interval_count(left) or theirs < interval_count(right):
        if theirs == interval_count(right) or (
            ours < interval_count(left) and is_below(vm, intervals_in(left)[ours].low, intervals_in(right)[theirs].low)
        ):
            add_interval(vm, base, intervals_in(left)[ours])
            ours += 1
        else:
            add_interval(vm, base, intervals_in(right)[theirs])
            theirs += 1
    return end_domain(vm, base)

cdef Value domain_complement(Machine* vm, Value domain) noexcept nogil:
    cdef int64_t index, base = vm.work.count
    cdef Value start = BELOW_ALL
    charge(vm, 2 + interval_count(domain))
    for index in range(interval_count(domain)):
        if intervals_in(domain)[index].low != BELOW_ALL:
            add_interval(vm, base, Interval(start, bound_difference(vm, intervals_in(domain)[index].low, ONE)))
        start = bound_sum(vm, intervals_in(domain)[index].high, ONE)
    if start != ABOVE_ALL:
        add_interval(vm, base, Interval(start, ABOVE_ALL))
    return end_domain(vm, base)

cdef Value domain_solving(Machine* vm, Value factor, Value other_factor, Value other, Value total) noexcept nogil:
    """Returns a domain with each x for which `factor * x + other_factor * y = total` for some y in the other domain."""
    cdef int64_t index, base = vm.work.count, count = interval_count(other)
    cdef bint descends = is_below(vm, factor, 0) == is_below(vm, other_factor, 0)
    cdef Interval part
    charge(vm, 2 + 3 * count)
    for index in range(count):
        part = scaled(vm, intervals_in(other)[count - 1 - index if descends else index], other_factor)
        part = Interval(bound_difference(vm, total, part.high), bound_difference(vm, total, part.low))
        add_interval(vm, base, unscaled(vm, part, factor))
    return end_domain(vm, base)

cdef inline Value domain_mirrored(Machine* vm, Value domain) noexcept nogil:
    return domain_solving(vm, ONE, ONE, domain, 0)


# These take a variable or an integer, after `deref`, and throw a type error for any other term.
cdef inline Interval bounds_of(Machine* vm, Value term) noexcept nogil:
    if not is_var(term):
        return Interval(need_integer(vm, term), term)
    term = attribute_slot(vm, term, VAR_DOMAIN)
    return Interval(BELOW_ALL, ABOVE_ALL) if unlikely(term == NIL) else extent_of(need_domain(vm, term))

cdef inline Value domain_of(Machine* vm, Value term) noexcept nogil:
    if not is_var(term):
        return domain_between(vm, need_integer(vm, term), term)
    term = attribute_slot(vm, term, VAR_DOMAIN)
    return domain_between(vm, BELOW_ALL, ABOVE_ALL) if unlikely(term == NIL) else need_domain(vm, term)

cdef inline bint may_be(Machine* vm, Value term, Value value) noexcept nogil:
    return domain_has(vm, domain_of(vm, term), value) if is_var(term) else is_same_bound(vm, need_integer(vm, term), value)
