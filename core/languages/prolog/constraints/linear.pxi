# Linear constraints, which are also the connectives: linear(Relation, Truth, Terms, Total).
#
# Terms is a list of factors and variables by turns. Truth is 1 if their sum is in the relation to Total, 0 if it is not,
# or a variable that will say.

cdef enum:
    SUM_EQUALS
    SUM_DIFFERS
    SUM_AT_MOST

cdef struct Summand:
    Value factor
    Value var
    Interval bounds             # of their product

# A constraint's sum without the variables that have values. Its summands are on `vm.code`.
cdef struct Sum:
    int64_t count
    Value total                 # that is left for them
    Interval finite             # the sums of those of their bounds that are finite
    int64_t without_low
    int64_t without_high


cdef inline Summand* summand_at(Machine* vm, int64_t index) noexcept nogil:
    return <Summand*>vm.code.data + index

cdef inline void add_summand(Machine* vm, Sum* sum_, Value factor, Value var) noexcept nogil:
    while vm.code.capacity * sizeof(Value) < (sum_.count + 1) * sizeof(Summand):
        grow_buffer(vm, &vm.code)
    summand_at(vm, sum_.count).factor, summand_at(vm, sum_.count).var = factor, var
    sum_.count += 1

cdef inline void gather_summands(Machine* vm, Sum* sum_, Value rest, Value total) noexcept nogil:
    cdef Value factor, term
    sum_.count = 0
    while is_pair(rest):
        charge(vm, 3)
        factor, rest = deref(vm, arguments_of(rest)[0]), deref(vm, arguments_of(rest)[1])
        if unlikely(not is_pair(rest)):
            break
        term, rest = deref(vm, arguments_of(rest)[0]), deref(vm, arguments_of(rest)[1])
        if is_var(term):
            add_summand(vm, sum_, factor, term)
        else:
            total = bound_difference(vm, total, bound_product(vm, factor, need_integer(vm, term)))
    sum_.total = total
    if sum_.count == 2 and unlikely(summand_at(vm, 0).var == summand_at(vm, 1).var):
        summand_at(vm, 0).factor = bound_sum(vm, summand_at(vm, 0).factor, summand_at(vm, 1).factor)
        sum_.count = summand_at(vm, 0).factor != 0

cdef Interval bound_summands(Machine* vm, Sum* sum_) noexcept nogil:
    """Works out the bounds of each summand, and returns those of their sum."""
    cdef int64_t index
    cdef Summand* summand
    sum_.finite, sum_.without_low, sum_.without_high = Interval(0, 0), 0, 0
    vm.fuel -= 4 * sum_.count
    for index in range(sum_.count):
        summand = summand_at(vm, index)
        summand.bounds = scaled(vm, bounds_of(vm, summand.var), summand.factor)
        if unlikely(summand.bounds.low == BELOW_ALL):
            sum_.without_low += 1
        else:
            sum_.finite.low = bound_sum(vm, sum_.finite.low, summand.bounds.low)
        if unlikely(summand.bounds.high == ABOVE_ALL):
            sum_.without_high += 1
        else:
            sum_.finite.high = bound_sum(vm, sum_.finite.high, summand.bounds.high)
    return Interval(BELOW_ALL if sum_.without_low else sum_.finite.low, ABOVE_ALL if sum_.without_high else sum_.finite.high)

cdef inline Value room_left(Machine* vm, Value limit, Value own, Value finite, int64_t infinite_count,
                            Value no_limit) noexcept nogil:
    """Returns what a limit on a sum leaves for one summand when the others are at their bounds on the far side."""
    if is_unbounded(limit) or infinite_count > is_unbounded(own):
        return no_limit
    return bound_difference(vm, limit, finite if is_unbounded(own) else bound_difference(vm, finite, own))

cdef bint keep_sum_between(Solver* solver, Sum* sum_, Interval wanted) noexcept nogil:
    cdef Machine* vm = solver.vm
    cdef Interval room, whole = bound_summands(vm, sum_)
    cdef Summand* summand
    cdef int64_t index
    if is_below(vm, whole.high, wanted.low) or is_below(vm, wanted.high, whole.low):
        return False
    if not is_below(vm, whole.low, wanted.low) and not is_below(vm, wanted.high, whole.high):
        return entailed(solver)
    for index in range(sum_.count):
        summand = summand_at(vm, index)
        room.low = room_left(vm, wanted.low, summand.bounds.high, sum_.finite.high, sum_.without_high, BELOW_ALL)
        room.high = room_left(vm, wanted.high, summand.bounds.low, sum_.finite.low, sum_.without_low, ABOVE_ALL)
        if is_below(vm, summand.bounds.low, room.low) or is_below(vm, room.high, summand.bounds.high):
            if not narrow_between(solver, summand.var, unscaled(vm, room, summand.factor)):
                return False
    return sum_.count > 1 or entailed(solver)

cdef inline Value solving_for(Machine* vm, Sum* sum_, int which) noexcept nogil:
    """Returns a domain for one of the two variables of an equation, from the other's."""
    cdef Summand* other = summand_at(vm, 1 - which)
    return domain_solving(vm, summand_at(vm, which).factor, other.factor, domain_of(vm, deref(vm, other.var)), sum_.total)

cdef inline Value only_solution(Machine* vm, Sum* sum_) noexcept nogil:
    """Returns the value that solves an equation in one variable, or NIL if no integer does."""
    cdef Value factor = summand_at(vm, 0).factor
    cdef Value value = opposite(vm, sum_.total) if factor == -ONE else quotient_down(vm, sum_.total, factor)
    return value if is_same_bound(vm, bound_product(vm, value, factor), sum_.total) else NIL

cdef bint may_equal_total(Machine* vm, Sum* sum_) noexcept nogil:
    cdef Interval whole
    cdef Value value
    if sum_.count == 1:
        value = only_solution(vm, sum_)
        return value != NIL and may_be(vm, summand_at(vm, 0).var, value)
    if sum_.count == 2:
        return domain_intersection(vm, domain_of(vm, summand_at(vm, 0).var), solving_for(vm, sum_, 0)) != NIL
    whole = bound_summands(vm, sum_)
    return not is_below(vm, sum_.total, whole.low) and not is_below(vm, whole.high, sum_.total)

cdef bint decide_truth(Solver* solver, Sum* sum_, int relation, Value truth) noexcept nogil:
    cdef Machine* vm = solver.vm
    cdef Interval whole
    cdef bint holds
    if relation == SUM_AT_MOST:
        whole = bound_summands(vm, sum_)
        holds = not is_below(vm, sum_.total, whole.high)
        if not holds and not is_below(vm, sum_.total, whole.low):
            return True
    else:
        holds = may_equal_total(vm, sum_)
        if holds and sum_.count:
            return True
        holds = holds == (relation == SUM_EQUALS)
    return entailed(solver) and narrow_to_value(solver, truth, fixnum(holds))

cdef bint propagate_linear(Solver* solver, Value* args) noexcept nogil:
    cdef Machine* vm = solver.vm
    cdef int relation = integer_of(args[0])
    cdef Value value, truth = args[1]
    cdef Sum sum_
    gather_summands(vm, &sum_, args[2], args[3])
    if is_var(truth):
        return decide_truth(solver, &sum_, relation, truth)
    if relation == SUM_AT_MOST:
        return keep_sum_between(solver, &sum_, Interval(BELOW_ALL, sum_.total) if truth
                                else Interval(bound_sum(vm, sum_.total, ONE), ABOVE_ALL))
    if (relation == SUM_EQUALS) == (truth != 0):
        if sum_.count != 2:
            return keep_sum_between(solver, &sum_, Interval(sum_.total, sum_.total))
        return (narrow_to(solver, summand_at(vm, 0).var, solving_for(vm, &sum_, 0))
                and narrow_to(solver, summand_at(vm, 1).var, solving_for(vm, &sum_, 1)))
    if sum_.count != 1:
        return sum_.count > 1 or sum_.total != 0 and entailed(solver)
    value = only_solution(vm, &sum_)
    return entailed(solver) and (value == NIL or exclude_value(solver, summand_at(vm, 0).var, value))


cdef bint flatten_sum(Machine* vm, Value* args) noexcept nogil:
    """
    '$fd_sum'(Expression, Terms, Parts) gives an expression as factors and variables or integers by turns. Each part that is
    not linear becomes a new variable, and Variable-Part is in Parts.
    """
    cdef ListBuilder terms = start_list(), parts = start_list()
    cdef int64_t base = vm.work.count
    cdef Value term, factor, left, right
    push_both(vm, args[0], ONE)
    while vm.work.count > base:
        charge(vm, 3)
        factor = pop(&vm.work)
        term = deref(vm, pop(&vm.work))
        left = argument(vm, term, 0) if is_compound(term) else NIL
        right = argument(vm, term, 1) if arity_of(term) == 2 else NIL
        if is_term(term, constraint_atoms.plus, 2) or is_term(term, atoms.minus, 2):
            push_both(vm, right, opposite(vm, factor) if slots(term)[FUNCTOR] == atoms.minus else factor)
            push_both(vm, left, factor)
        elif is_term(term, atoms.minus, 1):
            push_both(vm, left, opposite(vm, factor))
        elif is_term(term, constraint_atoms.times, 2) and (is_exact_integer(left) or is_exact_integer(right)):
            left, right = (left, right) if is_exact_integer(left) else (right, left)
            push_both(vm, right, bound_product(vm, factor, left))
        else:
            if is_term(term, constraint_atoms.number_sign, 1) or is_term(term, constraint_atoms.question_mark, 1):
                term = left if is_var(left) else need_integer(vm, left)
            elif not is_var(term) and not is_exact_integer(term):
                left = new_var(vm)
                add_item(vm, &parts, term2(vm, atoms.minus, left, term))
                term = left
            add_item(vm, &terms, factor)
            add_item(vm, &terms, term)
    return unify(vm, args[1], terms.head) and unify(vm, args[2], parts.head)

cdef void merge_summands(Machine* vm, Sum* sum_) noexcept nogil:
    """Leaves one summand for each variable whose factors do not cancel."""
    cdef int64_t index, first, kept = 0
    for index in range(sum_.count if sum_.count > 2 else 0):
        first = map_get(&vm.seen, summand_at(vm, index).var) - 1
        if first < 0:
            map_put(vm, &vm.seen, summand_at(vm, index).var, index + 1)
        else:
            summand_at(vm, first).factor = bound_sum(vm, summand_at(vm, first).factor, summand_at(vm, index).factor)
            summand_at(vm, index).factor = 0
    clear_map(&vm.seen, 256)
    for index in range(sum_.count):
        summand_at(vm, kept)[0] = summand_at(vm, index)[0]
        kept += summand_at(vm, index).factor != 0
    sum_.count = kept

cdef void reduce_factors(Machine* vm, Sum* sum_, int relation) noexcept nogil:
    """Divides through by the factors' greatest common divisor, which may show that an equation has no solution."""
    cdef int64_t index
    cdef Value divisor = 0, total
    for index in range(sum_.count):
        divisor = integer_operation(vm, GCD, divisor, need_integer(vm, summand_at(vm, index).factor))
        if divisor == ONE:
            return
    if divisor == 0:
        return
    for index in range(sum_.count):
        summand_at(vm, index).factor = quotient_down(vm, summand_at(vm, index).factor, divisor)
    total = quotient_down(vm, sum_.total, divisor)
    if relation != SUM_AT_MOST and not is_same_bound(vm, bound_product(vm, total, divisor), sum_.total):
        sum_.count, total = 0, ONE
    sum_.total = total

cdef bint post_linear(Machine* vm, Value* args) noexcept nogil:
    """'$fd_linear'(Relation, Truth, Terms, Source) posts that the sum is in the relation to 0: =, \\= or =<."""
    cdef int relation = (SUM_EQUALS if args[0] == atoms.equals else SUM_AT_MOST if args[0] == constraint_atoms.at_most
                         else SUM_DIFFERS)
    cdef Value truth = args[1], terms = NIL
    cdef Value parts[4]
    cdef int64_t index
    cdef int event
    cdef Sum sum_
    gather_summands(vm, &sum_, args[2], 0)
    merge_summands(vm, &sum_)
    reduce_factors(vm, &sum_, relation)
    if (relation == SUM_EQUALS and truth == ONE and sum_.count == 2 and sum_.total == 0
            and bound_sum(vm, summand_at(vm, 0).factor, summand_at(vm, 1).factor) == 0):
        return unify(vm, constrained(vm, summand_at(vm, 0).var), summand_at(vm, 1).var)
    for index in range(sum_.count - 1, -1, -1):
        terms = cons(vm, summand_at(vm, index).factor, cons(vm, summand_at(vm, index).var, terms))
    if relation != SUM_AT_MOST and not is_var(truth) and (relation == SUM_EQUALS) == (truth == 0):
        event = VALUE_EVENT
    else:
        event = BOUNDS_EVENT if relation == SUM_AT_MOST or sum_.count > 3 else DOMAIN_EVENT
    parts[0], parts[1], parts[2], parts[3] = fixnum(relation), truth, terms, sum_.total
    return post_constraint(vm, make_term(vm, constraint_atoms.linear, parts, 4), args[3], event, cons(vm, truth, terms))
