# Unifying and ordering terms, cyclic ones too. Nothing here recurses.

cdef enum:
    PYTHON_STEP_COST = 100
    TRUSTING_TERMS = 1 << 20    # compound terms that are compared before pairings are remembered, as in `equal?`

# What a constant may be, or hold, that is compared by its parts.
cdef enum Container:
    NO_CONTAINER
    COMPOUND_CONTAINER
    VECTOR_CONTAINER
    TABLE_CONTAINER             # one that compares its keys with `equal?`, as a dict does


cdef Value ask_host(Machine* vm, PythonStep step, Value* args, int variant) noexcept nogil:
    """Runs a step that calls the host's code, and raises the condition that the step returns if that code failed."""
    charge(vm, PYTHON_STEP_COST)
    cdef Value result = in_python(vm, step, args, variant)
    return raise_value(vm, result) if has_kind(result, CONDITION) else result

cdef Value host_failure(Machine* vm, error, str doing) except -1:
    if isinstance(error, face.LimitError):
        raise error
    cdef Value message = string_from_python(vm, error.message if isinstance(error, face.StrobeError) else f"{doing} failed")
    cdef Value condition = make_condition(vm, PLAIN_ERROR, message, NIL, form_place(vm))
    slots(condition)[CONDITION_CAUSE] = hold_object(vm, error)
    return condition

cdef Value compare_hosts(Machine* vm, Value* pair, int _) except -1:
    try:
        return boolean(<object>host_of(pair[0]) == <object>host_of(pair[1]))
    except Exception as error:
        return host_failure(vm, error, "comparing two Python objects")

cdef bint same_atomic(Machine* vm, Value left, Value right) noexcept nogil:
    cdef Value pair[2]
    if container_of(left) != NO_CONTAINER:
        return order_of_contents(vm, left, right, INTERNAL, True) == SAME
    if not (is_host(left) and is_host(right)):
        return is_equal(vm, left, right)
    pair[0], pair[1] = left, right
    return ask_host(vm, compare_hosts, pair, 0) == TRUE

cdef inline bint is_assumed_equal(Machine* vm, Value left, Value right, int64_t* steps) noexcept nogil:
    steps[0] += 1
    return unlikely(steps[0] > TRUSTING_TERMS) and already_paired(vm, left, right)

cdef inline void end_comparison(Machine* vm, int64_t base, int64_t steps) noexcept nogil:
    vm.work.count = base
    if unlikely(steps > TRUSTING_TERMS):
        clear_map(&vm.seen)

cdef bint occurs_in(Machine* vm, Value var, Value term) noexcept nogil:
    cdef int64_t base = vm.work.count
    push(vm, &vm.work, term)
    while term != var and term != UNBOUND:
        term = next_var(vm, base)
    vm.work.count = base
    return term == var

cdef inline bint bind_either(Machine* vm, Value left, Value right) noexcept nogil:
    """Takes two terms after `deref`. Says whether they are now the same, having bound one if it is a variable."""
    if left == right:
        return True
    # The younger variable is bound, since it is less likely to need the trail.
    if is_var(left) and (not is_var(right) or slots(left)[CONTENT] > slots(right)[CONTENT]):
        bind_var(vm, left, right)
    elif is_var(right):
        bind_var(vm, right, left)
    else:
        return False
    return True

cdef inline bint may_be_alike(Value left, Value right) noexcept nogil:
    """Says whether two different words, of which neither is a variable, could still unify."""
    return is_pointer(left & right) or is_host(left)

cdef bint would_be_cyclic(Machine* vm, Value left, Value right) noexcept nogil:
    return is_var(left) != is_var(right) and (occurs_in(vm, left, right) if is_var(left) else occurs_in(vm, right, left))

cdef bint unify_terms(Machine* vm, Value left, Value right, bint checks_occurrence) noexcept nogil:
    """`vm.work` holds, for each pair of terms that is half done, where their next arguments are and how many are left."""
    cdef int64_t base = vm.work.count, steps = 0, remaining = 0
    cdef Value* lefts = NULL
    cdef Value* rights = NULL
    while True:
        left, right = deref(vm, left), deref(vm, right)
        if unlikely(checks_occurrence) and would_be_cyclic(vm, left, right):
            break
        if bind_either(vm, left, right):
            pass
        elif is_compound(left):
            if not same_functor(left, right):
                break
            if not is_assumed_equal(vm, left, right, &steps):
                if remaining:
                    push_both(vm, <Value>lefts, <Value>rights)
                    push(vm, &vm.work, remaining)
                lefts, rights = arguments_of(up_to_date(vm, left)), arguments_of(up_to_date(vm, right))
                remaining = 2 if is_pair(left) else short_size(slots(left)) - FUNCTOR - 1
                charge(vm, remaining)
        elif not may_be_alike(left, right) or not same_atomic(vm, left, right):
            break
        if not remaining:
            if vm.work.count == base:
                end_comparison(vm, base, steps)
                return True
            remaining = pop(&vm.work)
            rights = <Value*>pop(&vm.work)
            lefts = <Value*>pop(&vm.work)
        left, right, lefts, rights, remaining = lefts[0], rights[0], lefts + 1, rights + 1, remaining - 1
    end_comparison(vm, base, steps)
    return False


# Most unifications meet only constants and ordinary variables, side by side or as the arguments of two structures. Those are
# decided without a call, so that the C compiler saves no registers. `unify_terms` takes over from any point.
cdef enum Verdict:
    CLASHES
    UNIFIES
    UNSETTLED

cdef inline Verdict bind_quickly(Machine* vm, Value var, Value term) noexcept nogil:
    cdef Value* entry
    if unlikely(slots(var)[0] & MATURE) and is_pointer(term):
        return UNSETTLED
    if slots(var)[CONTENT] < vm.prover.threshold:
        if unlikely(not has_room(vm, BOUND_STAMP + 1)):
            return UNSETTLED
        entry = bump(vm, BOUND_STAMP + 1)
        entry[0], entry[BOUND_EARLIER], entry[BOUND_VAR] = make_header(BOUND, BOUND_STAMP + 1), vm.prover.trail, var
        entry[BOUND_STAMP], vm.prover.trail = slots(var)[CONTENT], object_at(entry)
    slots(var)[CONTENT] = term
    return UNIFIES

cdef inline bint step_to_value(Machine* vm, Value* var) noexcept nogil:
    """Replaces a variable by what it is bound to, if it is bound and was made in this turn. Says whether it did."""
    if is_stamp(slots(var[0])[CONTENT]) or unlikely(slots(var[0])[0] & COMMITTED):
        return False
    var[0] = slots(var[0])[CONTENT]
    vm.fuel -= 1
    return True

cdef inline bint is_special_var(Value var) noexcept nogil:
    return unlikely(slots(var)[0] & (COMMITTED | ATTRIBUTED))

cdef inline Verdict unify_with_free(Machine* vm, Value var, Value term) noexcept nogil:
    """Takes a variable that is neither bound nor special."""
    while is_var(term):
        if not step_to_value(vm, &term):
            if is_special_var(term):
                return UNSETTLED
            if slots(term)[CONTENT] > slots(var)[CONTENT]:
                return bind_quickly(vm, term, var)
            return UNIFIES if term == var else bind_quickly(vm, var, term)
    return bind_quickly(vm, var, term)

cdef inline Verdict unify_quickly(Machine* vm, Value* left, Value* right) noexcept nogil:
    """It may replace either term by the value that it is bound to."""
    while is_var(right[0]):
        if not step_to_value(vm, right):
            return UNSETTLED if is_special_var(right[0]) else unify_with_free(vm, right[0], left[0])
    while is_var(left[0]):
        if not step_to_value(vm, left):
            return UNSETTLED if is_special_var(left[0]) else bind_quickly(vm, left[0], right[0])
    return UNIFIES if left[0] == right[0] else UNSETTLED if may_be_alike(left[0], right[0]) else CLASHES

cdef bint unify(Machine* vm, Value left, Value right) noexcept nogil:
    cdef Value own, other
    cdef int64_t slot = FUNCTOR
    cdef Verdict verdict = unify_quickly(vm, &left, &right)
    if verdict != UNSETTLED:
        return verdict == UNIFIES
    if not (is_plain(left, STRUCTURE, OVERLAID) and is_plain(right, STRUCTURE, OVERLAID)):
        return unify_terms(vm, left, right, False)
    cdef int64_t last = short_size(slots(left)) - 1
    if slots(left)[FUNCTOR] != slots(right)[FUNCTOR] or short_size(slots(right)) - 1 != last:
        return False
    vm.fuel -= last >> 1
    while slot < last:
        slot += 1
        own, other = slots(left)[slot], slots(right)[slot]
        verdict = unify_quickly(vm, &own, &other)
        if verdict != UNIFIES:
            return verdict == UNSETTLED and unify_terms(vm, left, right, False)
    return True

cdef inline bint unify_in_line(Machine* vm, Value left, Value right) noexcept nogil:
    cdef Verdict verdict = unify_quickly(vm, &left, &right)
    return unify(vm, left, right) if verdict == UNSETTLED else verdict == UNIFIES


cdef Value next_var(Machine* vm, int64_t base) noexcept nogil:
    """Returns the next variable in the terms on `vm.work`, from left to right, or UNBOUND at their end."""
    cdef Value term
    cdef int64_t index
    while vm.work.count > base:
        term = deref(vm, pop(&vm.work))
        if is_var(term):
            return term
        charge(vm, arity_of(term))
        for index in range(arity_of(term) - 1, -1, -1):
            push(vm, &vm.work, argument(vm, term, index))
    return UNBOUND


cdef inline int order_class(Value term) noexcept nogil:
    return (0 if is_var(term) else 1 if is_real(term) else 3 if is_atom(term) else 2 if has_kind(term, STRING)
            else 5 if is_compound(term) else 4)

cdef int order_of_names(Machine* vm, Value left, Value right) noexcept nogil:
    left, right = symbol_of_term(left), symbol_of_term(right)
    if left == right:
        return SAME
    vm.fuel -= min(symbol_of(left).length, symbol_of(right).length) >> 3
    return order_of(by_name(&left, &right), 0)

cdef int order_at_top(Machine* vm, Value left, Value right, Hashing hashing) noexcept nogil:
    cdef int kind = order_class(left), order = order_of(kind, order_class(right)), by_hash
    if order != SAME:
        return order
    if is_real(left):
        # NaN comes first, and a float before the integer that it equals.
        order = compare(vm, left, right) or order_of(compare(vm, left, left), compare(vm, right, right))
        if order == SAME and is_float(left) and is_float(right):
            return order_of(signbit(float_of(right)) != 0, signbit(float_of(left)) != 0)
        return order_of(is_float(right), is_float(left)) if order == SAME else order
    if is_callable(left):
        order = order_of(arity_of(left), arity_of(right))
        return order_of_names(vm, left, right) if order == SAME else order
    if has_kind(left, STRING):
        return string_order(vm, left, right)
    if is_var(left):
        if hashing != LASTING:
            return LESS
        left = identity_of(vm, left)    # first, so that variables that are new sort as they are given
        return order_of(left, identity_of(vm, right))
    order = order_of_contents(vm, left, right, hashing, False)
    if order == SAME:
        return order
    # The hash comes first, since stored ordered sets are in that order.
    by_hash = order_of(contents_hash(vm, left, hashing), contents_hash(vm, right, hashing))
    return order if by_hash == SAME else by_hash

cdef int order_of_opaque(Machine* vm, Value left, Value right, Hashing hashing) noexcept nogil:
    """
    Orders two constants that have no parts, arbitrarily. A Python object is the same only as itself: its `==` need not be
    transitive.
    """
    if is_equal(vm, left, right):
        return SAME
    cdef int64_t first = equal_hash(vm, left, hashing), second = equal_hash(vm, right, hashing)
    if first == second:
        first, second = eqv_hash(vm, left, hashing), eqv_hash(vm, right, hashing)
    return order_of(left, right) if first == second else order_of(first, second)

cdef int term_order(Machine* vm, Value left, Value right, Hashing hashing) noexcept nogil:
    """Returns LESS, SAME or MORE in the standard order. INTERNAL hashing is enough to tell SAME from the other two."""
    cdef int64_t base = vm.work.count, steps = 0
    cdef int order = SAME
    while True:
        left, right = deref(vm, left), deref(vm, right)
        if left != right:
            order = order_of(left, right) if are_fixnums(left, right) else order_at_top(vm, left, right, hashing)
            if order == SAME and is_compound(left) and not is_assumed_equal(vm, left, right, &steps):
                left, right = up_to_date(vm, left), up_to_date(vm, right)
                push_arguments(vm, left, right)
                left, right = arguments_of(left)[0], arguments_of(right)[0]
                continue
        if order != SAME or vm.work.count == base:
            end_comparison(vm, base, steps)
            return order
        right = pop(&vm.work)
        left = pop(&vm.work)


cdef inline Container container_of(Value value) noexcept nogil:
    if has_kind(value, TABLE):
        if slots(value)[TABLE_BY_IDENTITY] == FALSE and slots(value)[TABLE_CUSTOM] == FALSE:
            return TABLE_CONTAINER
    return VECTOR_CONTAINER if has_kind(value, VECTOR) else COMPOUND_CONTAINER if is_compound(value) else NO_CONTAINER

cdef inline int64_t part_count(Machine* vm, Value value) noexcept nogil:
    if has_kind(value, TABLE):
        return table_count(vm, value)
    return length_of(value) if has_kind(value, VECTOR) else arity_of(value)

cdef inline uint64_t contents_hash(Machine* vm, Value value, Hashing hashing) noexcept nogil:
    cdef Hasher hasher = Hasher(HASHED_NODES, hashing, True)
    return hash_parts(vm, value, &hasher)

cdef int order_of_contents(Machine* vm, Value left, Value right, Hashing hashing, bint unifying) noexcept nogil:
    """Orders two constants by what they hold. If `unifying`, Python objects are asked `==`, and only SAME has a meaning."""
    cdef int64_t base = vm.work.count, steps = 0
    cdef int order = SAME
    descend(vm)
    push_two(vm, left, right)
    while order == SAME and vm.work.count > base:
        right = pop(&vm.work)
        left = pop(&vm.work)
        charge(vm, 2)
        order = order_of(container_of(left), container_of(right))
        if order == SAME:
            order = order_of(part_count(vm, left), part_count(vm, right))
        if order != SAME:
            break
        if container_of(left) != NO_CONTAINER:
            steps += part_count(vm, left)
            if steps <= TRUSTING_STEPS or not already_paired(vm, left, right):
                order = push_contents(vm, left, right, hashing, unifying)
        elif unifying:
            order = SAME if same_atomic(vm, left, right) else LESS
        else:
            order = order_of_opaque(vm, left, right, hashing)
    vm.work.count = base
    vm.depth -= 1
    if steps > TRUSTING_STEPS:
        clear_map(&vm.seen)
    return order

cdef int push_contents(Machine* vm, Value left, Value right, Hashing hashing, bint unifying) noexcept nogil:
    """Leaves on `vm.work` the parts of two containers of one kind and size. Returns their order if that needs no parts."""
    if has_kind(left, TABLE):
        if unifying:
            return SAME if push_values_by_key(vm, left, right) else LESS
        push_two(vm, items_by_key(vm, left, hashing), items_by_key(vm, right, hashing))
        return SAME
    if is_pair(left) != is_pair(right):
        return order_of(is_pair(left), is_pair(right))
    return SAME if match_shallowly(vm, left, right) else order_of_names(vm, left, right)

cdef bint push_values_by_key(Machine* vm, Value left, Value right) noexcept nogil:
    """Pairs the values of two tables on `vm.work`. Says whether each key of the left one unifies with one of the right."""
    cdef Value key, value, others, rest = table_items(vm, left), right_items = NIL
    while rest != NIL:
        key = car(vm, car(vm, rest))
        value = table_get(vm, right, key)
        if value == UNBOUND:
            # A table finds a Python object only by its identity.
            others = right_items = table_items(vm, right) if right_items == NIL else right_items
            while others != NIL and order_of_contents(vm, key, car(vm, car(vm, others)), INTERNAL, True) != SAME:
                others = cdr(vm, others)
            if others == NIL:
                return False
            value = cdr(vm, car(vm, others))
        push_two(vm, cdr(vm, car(vm, rest)), value)
        rest = cdr(vm, rest)
    return True

cdef Value items_by_key(Machine* vm, Value table, Hashing hashing) noexcept nogil:
    """Returns the table's association list in an order that depends only on its keys: by hash, and then by contents."""
    cdef int64_t index, at, base = vm.work.count
    cdef Value item, rest = table_items(vm, table)
    while rest != NIL:
        item, rest = car(vm, rest), cdr(vm, rest)
        push(vm, &vm.work, fixnum(trie_key(contents_hash(vm, car(vm, item), hashing))))
        push(vm, &vm.work, item)
    sort_entries(vm, base)
    for index in range(base + 3, vm.work.count, 2):
        at, item = index, vm.work.data[index]
        while at > base + 1 and vm.work.data[at - 3] == vm.work.data[at - 1]:
            if order_of_contents(vm, car(vm, vm.work.data[at - 2]), car(vm, item), hashing, False) != MORE:
                break
            vm.work.data[at], vm.work.data[at - 2] = vm.work.data[at - 2], item
            at -= 2
    while vm.work.count > base:
        rest = cons(vm, pop(&vm.work), rest)
        pop(&vm.work)
    return rest

cdef uint64_t hash_of_tables(Machine* vm, Value term, bint* is_ground) noexcept nogil:
    """Returns 0 if the term holds no table, or else a hash of its tables' entries, the same for terms that are `==`."""
    cdef int64_t index, parts, base = vm.work.count, steps = 0
    cdef uint64_t bits = 0
    cdef bint found = False
    cdef Value item, rest
    push(vm, &vm.work, term)
    while vm.work.count > base:
        term = deref(vm, pop(&vm.work))
        if not is_pointer(term):
            continue
        is_ground[0] &= not is_var(term)
        if container_of(term) == NO_CONTAINER or steps > TRUSTING_STEPS and map_get(&vm.seen, term):
            continue
        parts = part_count(vm, term)
        charge(vm, parts)
        steps += parts
        if steps > TRUSTING_STEPS:
            map_put(vm, &vm.seen, term, TRUE)
        if has_kind(term, TABLE):
            found, rest = True, table_items(vm, term)
            while rest != NIL:
                item, rest = car(vm, rest), cdr(vm, rest)
                bits += contents_hash(vm, item, LASTING)
                push(vm, &vm.work, item)
        elif is_pair(term):
            push(vm, &vm.work, cdr(vm, term))
            push(vm, &vm.work, car(vm, term))
        else:
            for index in range(parts):
                push(vm, &vm.work, item_at(vm, term, index) if has_kind(term, VECTOR) else argument(vm, term, index))
    if steps > TRUSTING_STEPS:
        clear_map(&vm.seen)
        bits = 0                # since it depends on which parts are shared
    return bits | 1 if found else 0
