# The methods of sets and frozen sets.
#
# Each operation on many keys is one pass that does a `SetChange` to a target for every key of a source. When a key needs
# guest code, the library finishes the pass from there. Which operand is copied and which is the source decides the order
# of the result, and is as in CPython.

# The library's builtins/sets.py knows these numbers.
cdef enum SetChange:
    ADD_KEY = 0
    DISCARD_KEY = 1
    TOGGLE_KEY = 2
    ADD_IF_SHARED = 3           # with the pass's other set
    ADD_UNLESS_SHARED = 4

# Added to a SetChange, as a variant.
cdef enum:
    CHANGES_ITSELF = 8
    IS_SET_OPERATOR = 16
    IS_REFLECTED_SET_OPERATOR = 32

cdef struct SetPass:
    SetChange change
    Value target
    Value other


cdef inline bint change_key(Machine* vm, SetPass* work, Value key, int64_t bits) noexcept nogil:
    """Returns false, with nothing changed, if guest code must search."""
    if work.change == ADD_KEY:
        return add_to_set(vm, work.target, key, bits)
    cdef int64_t at = find_in_set(vm, work.other if work.change >= ADD_IF_SHARED else work.target, key, bits, 0)
    if at == UNDECIDED:
        return False
    if at >= 0 and work.change < ADD_IF_SHARED:
        remove_member(vm, work.target, at)
    elif work.change != DISCARD_KEY and (at >= 0) == (work.change == ADD_IF_SHARED):
        return add_to_set(vm, work.target, key, bits)
    return True

cdef Value run_over_members(Machine* vm, SetPass* work, Value source) noexcept nogil:
    cdef Value rest, keys = set_keys(vm, source)
    cdef int64_t at = next_member(vm, keys, 0)
    while at < length_of(keys) and change_key(vm, work, item_at(vm, keys, at), member_hash(vm, source, at)):
        at = next_member(vm, keys, at + 1)
        vm.fuel -= 2
    rest = new_list(vm, 0) if at < length_of(keys) else ABSENT
    while at < length_of(keys):
        append_item(vm, rest, item_at(vm, keys, at))
        at = next_member(vm, keys, at + 1)
    return rest

cdef Value run_set_pass(Machine* vm, SetPass* work, Value source) noexcept nogil:
    """The source is any iterable but the target. Returns ABSENT, or an iterable of the keys that are left to guest code."""
    cdef int64_t index, bits
    if work.change == ADD_KEY and is_any_set(source) and set_fill(vm, work.target) == 0:
        copy_members(vm, work.target, source)
        return ABSENT
    if work.change == ADD_KEY and (is_any_set(source) or has_kind(source, DICT)):
        reserve_members(vm, work.target, integer_of(load(vm, slots(source), LENGTH)))
    if is_any_set(source):
        return run_over_members(vm, work, source)
    cdef Value key, keys = take_keys(vm, source, work.target)
    if keys == ABSENT:
        return source
    for index in range(sequence_size(vm, keys)):
        charge(vm, 3)
        key = sequence_item(vm, keys, index)
        if not quick_hash(vm, key, &bits) or not change_key(vm, work, key, bits):
            return make_iterator(vm, LIST_ITERATOR_CLASS, keys, 0, fixnum(index))
    return ABSENT

cdef void adopt_members(Machine* vm, Value table, Value other) noexcept nogil:
    """Gives a set the cells of another, which is left empty."""
    set_cells(vm, table, set_keys(vm, other), load(vm, slots(other), SET_HASHES), set_count(vm, other), set_fill(vm, other))
    clear_set(vm, other)

cdef Value finish_set_pass(Machine* vm, SetPass* work, Value source, Value receiver, Value result) noexcept nogil:
    """Runs a pass, moves the target's keys to the receiver unless that is None, and returns the result."""
    cdef Value call[6]
    cdef Value rest = run_set_pass(vm, work, source)
    if rest != ABSENT:
        call[0], call[1], call[2], call[3] = fixnum(work.change), work.target, work.other, rest
        call[4], call[5] = receiver, result
        return hand_over(vm, "_finish_set_pass", call, 6)
    cdef int64_t removed = set_fill(vm, work.target) - set_count(vm, work.target)
    if receiver != NONE:
        adopt_members(vm, receiver, work.target)
    elif work.change == DISCARD_KEY and removed > set_mask(vm, work.target) >> 2:
        regrow_set(vm, work.target)
    return result

cdef Value fill_set(Machine* vm, Value table, Value source) noexcept nogil:
    cdef SetPass work = SetPass(ADD_KEY, table, NONE)
    return finish_set_pass(vm, &work, set_operand(vm, source), NONE, table)

cdef inline Value set_operand(Machine* vm, Value value) noexcept nogil:
    """Returns the set inside an instance of a subclass, and any other value as it is."""
    return payload_of(vm, value) if is_any_set(payload_of(vm, value)) else value

cdef Value copy_set(Machine* vm, Kind kind, Value source) noexcept nogil:
    cdef Value made = new_set(vm, kind)
    copy_members(vm, made, source)
    return made

cdef Value combine_sets(Machine* vm, SetChange change, Value own, Value other) noexcept nogil:
    """Returns a new set. A symmetric difference needs another set; the rest take any iterable."""
    cdef SetPass work = SetPass(change, new_set(vm, kind_of(own)), own)
    cdef Value source = other
    if own == other and change != DISCARD_KEY and change != TOGGLE_KEY:
        copy_members(vm, work.target, own)
        return work.target
    if change == ADD_IF_SHARED:
        if is_any_set(other) and set_count(vm, other) > set_count(vm, own):
            source, work.other = own, other
    elif change == DISCARD_KEY and is_any_set(other) and set_count(vm, own) >> 2 <= set_count(vm, other):
        source, work.other, work.change = own, other, ADD_UNLESS_SHARED
    elif change == TOGGLE_KEY:
        copy_members(vm, work.target, other)
        source = own
    else:
        copy_members(vm, work.target, own)
    return finish_set_pass(vm, &work, source, NONE, work.target)

cdef Value change_set(Machine* vm, SetChange change, Value own, Value other, Value result) noexcept nogil:
    cdef SetPass work = SetPass(change, own, own)
    if own == other:
        if change == DISCARD_KEY or change == TOGGLE_KEY:
            clear_set(vm, own)
        return result
    if change != ADD_IF_SHARED:
        return finish_set_pass(vm, &work, other, NONE, result)
    work.target = new_set(vm, SET)
    if is_any_set(other) and set_count(vm, other) > set_count(vm, own):
        work.other, other = other, own
    return finish_set_pass(vm, &work, other, own, result)

cdef inline Value sought_key(Machine* vm, Value key) noexcept nogil:
    """A search for a set is one for the frozen set that is equal to it."""
    if likely(not is_object(key) or not has_kind(payload_of(vm, key), SET)) or special(vm, key, "__hash__") != NONE:
        return key
    return copy_set(vm, FROZEN_SET, payload_of(vm, key))

cdef inline int64_t find_given(Machine* vm, Value table, Value key) noexcept nogil:
    cdef int64_t bits
    return find_in_set(vm, table, key, bits, 0) if hash_of_key(vm, key, &bits) else UNDECIDED

cdef Value retry_search(Machine* vm, Value table, Value* args) noexcept nogil:
    cdef Value call[2]
    call[0], call[1] = args[0], sought_key(vm, args[1])
    return retry_with_key(vm, table, call, 2)

cdef inline Value expect_set(Machine* vm, Value value) noexcept nogil:
    return value if has_kind(value, FROZEN_SET) else expect_kind(vm, value, SET)


cdef Value py_set(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Is `set` or `frozenset`, as its variant's kind says."""
    if count and variant(vm) == FROZEN_SET and has_kind(args[0], FROZEN_SET):
        return args[0]
    return fill_set(vm, new_set(vm, <Kind>variant(vm)), args[0]) if count else new_set(vm, <Kind>variant(vm))

cdef Value py_set_of(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value table = new_set(vm, SET)
    cdef int64_t index, bits
    for index in range(count):
        charge(vm, 3)
        if not quick_hash(vm, args[index], &bits) or not add_to_set(vm, table, args[index], bits):
            return fill_set(vm, table, tuple_of(vm, args + index, count - index))
    return table

cdef Value py_constant_set(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """CPython's compiler makes a frozen set of the constants, and then another from that one's members."""
    cdef SetPass work = SetPass(ADD_KEY, new_set(vm, FROZEN_SET), NONE)
    if run_set_pass(vm, &work, expect_kind(vm, args[0], TUPLE)) != ABSENT:
        return fill_set(vm, new_set(vm, SET), args[0])
    cdef Value members = quick_list(vm, work.target)
    work.target = new_set(vm, FROZEN_SET)
    run_set_pass(vm, &work, members)
    return copy_set(vm, SET, work.target)

cdef Value py_update_display(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return change_set(vm, ADD_KEY, expect_kind(vm, args[0], SET), set_operand(vm, args[1]), args[0])

cdef Value py_change_key(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Does its variant's change to a set, or to a frozen set that is still being made, and gives that."""
    cdef SetPass work = SetPass(<SetChange>variant(vm), expect_set(vm, args[0]), NONE)
    cdef int64_t bits
    if hash_of_key(vm, args[1], &bits) and change_key(vm, &work, args[1], bits):
        return args[0]
    return retry_with_key(vm, args[0], args, count)

cdef Value py_adopt_members(Machine* vm, Value* args, int64_t _) noexcept nogil:
    adopt_members(vm, expect_kind(vm, args[0], SET), expect_kind(vm, args[1], SET))
    return NONE

cdef Value py_set_add(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value table = receiver_of(vm, args)
    cdef int64_t bits
    if hash_of_key(vm, args[1], &bits) and add_to_set(vm, table, args[1], bits):
        return NONE
    return retry_with_key(vm, table, args, count)

cdef Value py_set_contains(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value table = receiver_of(vm, args)
    cdef int64_t at = find_given(vm, table, args[1])
    return retry_search(vm, table, args) if at == UNDECIDED else boolean(at >= 0)

cdef Value py_set_discard(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Its variant says whether the key must be there."""
    cdef Value table = receiver_of(vm, args)
    cdef int64_t at = find_given(vm, table, sought_key(vm, args[1]))
    if at == UNDECIDED:
        return retry_search(vm, table, args)
    if at >= 0:
        remove_member(vm, table, at)
    elif variant(vm):
        raise_with(vm, KEY_ERROR, given_key(args[1]))
    return NONE

cdef Value py_set_pop(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value table = receiver_of(vm, args), keys = set_keys(vm, table), finger = load(vm, slots(table), SET_NOTE)
    cdef int64_t at = next_member(vm, keys, integer_of(finger) & set_mask(vm, table) if is_fixnum(finger) else 0)
    if at >= length_of(keys):
        at = next_member(vm, keys, 0)
    if at >= length_of(keys):
        raise_as(vm, KEY_ERROR, "pop from an empty set")
    cdef Value key = item_at(vm, keys, at)
    remove_member(vm, table, at)
    store(vm, slots(table), SET_NOTE, fixnum(at + 1))
    return key

cdef Value py_set_clear(Machine* vm, Value* args, int64_t _) noexcept nogil:
    clear_set(vm, receiver_of(vm, args))
    return NONE

cdef Value py_set_copy(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value table = receiver_of(vm, args)
    return table if has_kind(args[0], FROZEN_SET) else copy_set(vm, kind_of(table), table)

cdef Value py_set_hash(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return hash_as_integer(vm, hash_of_set(vm, receiver_of(vm, args)))

cdef Value py_set_operation(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value call[4]
    cdef Value own = receiver_of(vm, args), other = set_operand(vm, args[1]) if count == 2 else ABSENT
    cdef int flags = variant(vm)
    cdef SetChange change = <SetChange>(flags & (CHANGES_ITSELF - 1))
    if flags & IS_SET_OPERATOR and not is_any_set(other):
        return NOT_IMPLEMENTED
    if count != 2 or change == TOGGLE_KEY and not is_any_set(other):
        call[0], call[1], call[2] = vm.callee, own, tuple_of(vm, args + 1, count - 1)
        call[3] = boolean(flags & CHANGES_ITSELF)
        return hand_over(vm, "_toggle_iterable" if change == TOGGLE_KEY else "_combine_each", call, 4)
    if flags & CHANGES_ITSELF:
        return change_set(vm, change, own, other, args[0] if flags & IS_SET_OPERATOR else NONE)
    if flags & IS_REFLECTED_SET_OPERATOR:
        own, other = other, own
    return combine_sets(vm, change, own, other)

cdef Value py_set_compare(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value left = receiver_of(vm, args), right = set_operand(vm, args[1])
    cdef int wanted = variant(vm)
    if not is_any_set(right):
        return NOT_IMPLEMENTED
    if not order_of(set_count(vm, left), set_count(vm, right)) & (SAME if wanted == DIFFERENT else wanted):
        return boolean(wanted == DIFFERENT)
    if wanted & MORE:
        left, right = right, left
    cdef int outcome = includes_members(vm, right, left, 0)
    if outcome == UNDECIDED:
        return hand_over_comparison(vm, "_compare_members", left, right, wanted)
    return boolean(outcome == (wanted != DIFFERENT))

cdef void define_set_methods(Machine* vm, Known owner, Kind kind) noexcept nogil:
    cdef int reflected = IS_SET_OPERATOR | IS_REFLECTED_SET_OPERATOR
    define_equality(vm, owner, py_set_compare)
    define_order(vm, owner, py_set_compare)
    native_method(vm, owner, "@staticmethod _construct(iterable=, /)", py_set, kind)
    native_method(vm, owner, "__len__()", py_size, 0)
    native_method(vm, owner, "__contains__(key, /)", py_set_contains, 0)
    native_method(vm, owner, "copy()", py_set_copy, 0)
    native_method(vm, owner, "union(*others)", py_set_operation, ADD_KEY)
    native_method(vm, owner, "intersection(*others)", py_set_operation, ADD_IF_SHARED)
    native_method(vm, owner, "difference(*others)", py_set_operation, DISCARD_KEY)
    native_method(vm, owner, "symmetric_difference(other, /)", py_set_operation, TOGGLE_KEY)
    native_method(vm, owner, "__or__(other, /)", py_set_operation, IS_SET_OPERATOR + <int>ADD_KEY)
    native_method(vm, owner, "__and__(other, /)", py_set_operation, IS_SET_OPERATOR + <int>ADD_IF_SHARED)
    native_method(vm, owner, "__sub__(other, /)", py_set_operation, IS_SET_OPERATOR + <int>DISCARD_KEY)
    native_method(vm, owner, "__xor__(other, /)", py_set_operation, IS_SET_OPERATOR + <int>TOGGLE_KEY)
    native_method(vm, owner, "__ror__(other, /)", py_set_operation, reflected + ADD_KEY)
    native_method(vm, owner, "__rand__(other, /)", py_set_operation, reflected + ADD_IF_SHARED)
    native_method(vm, owner, "__rsub__(other, /)", py_set_operation, reflected + DISCARD_KEY)
    native_method(vm, owner, "__rxor__(other, /)", py_set_operation, reflected + TOGGLE_KEY)

cdef void install_sets(Machine* vm) noexcept nogil:
    cdef int method = CHANGES_ITSELF, augmented = CHANGES_ITSELF | IS_SET_OPERATOR
    define_set_methods(vm, SET_CLASS, SET)
    define_set_methods(vm, FROZENSET_CLASS, FROZEN_SET)
    mark_unhashable(vm, SET_CLASS)
    native_method(vm, FROZENSET_CLASS, "__hash__()", py_set_hash, 0)
    native_method(vm, SET_CLASS, "add(key, /)", py_set_add, 0)
    native_method(vm, SET_CLASS, "discard(key, /)", py_set_discard, False)
    native_method(vm, SET_CLASS, "remove(key, /)", py_set_discard, True)
    native_method(vm, SET_CLASS, "pop()", py_set_pop, 0)
    native_method(vm, SET_CLASS, "clear()", py_set_clear, 0)
    native_method(vm, SET_CLASS, "update(*others)", py_set_operation, method + ADD_KEY)
    native_method(vm, SET_CLASS, "intersection_update(*others)", py_set_operation, method + ADD_IF_SHARED)
    native_method(vm, SET_CLASS, "difference_update(*others)", py_set_operation, method + DISCARD_KEY)
    native_method(vm, SET_CLASS, "symmetric_difference_update(other, /)", py_set_operation, method + TOGGLE_KEY)
    native_method(vm, SET_CLASS, "__ior__(other, /)", py_set_operation, augmented + ADD_KEY)
    native_method(vm, SET_CLASS, "__iand__(other, /)", py_set_operation, augmented + ADD_IF_SHARED)
    native_method(vm, SET_CLASS, "__isub__(other, /)", py_set_operation, augmented + DISCARD_KEY)
    native_method(vm, SET_CLASS, "__ixor__(other, /)", py_set_operation, augmented + TOGGLE_KEY)
    native_function(vm, "_set_of(*keys)", py_set_of, 0)
    native_function(vm, "_constant_set(constants, /)", py_constant_set, 0)
    native_function(vm, "_update_set(target, iterable, /)", py_update_display, 0)
    native_function(vm, "_add_to_set(target, key, /)", py_change_key, ADD_KEY)
    native_function(vm, "_discard_from_set(target, key, /)", py_change_key, DISCARD_KEY)
    native_function(vm, "_toggle_in_set(target, key, /)", py_change_key, TOGGLE_KEY)
    native_function(vm, "_adopt_members(target, other, /)", py_adopt_members, 0)
