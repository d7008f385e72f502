# Equality and order of the values that need no guest code to compare.
#
# Past MAX_NESTING the outcome is UNDECIDED, so the library goes on. It raises RecursionError if there is no end.

cdef enum:
    # The variant of a comparison's native is the orders that make it true. This one is for `!=`.
    DIFFERENT = LESS | MORE

cdef Value object_equal, object_unequal


cdef inline bint is_sequence(Value value) noexcept nogil:
    return has_kind(value, TUPLE) or has_kind(value, LIST)

cdef inline bint has_plain_equality(Machine* vm, Value value) noexcept nogil:
    if not is_pointer(value) or is_plain_number(value) or is_text(value) or is_sequence(value):
        return True
    if has_kind(value, BYTES) or has_kind(value, DICT) or is_any_set(value):
        return True
    vm.fuel -= 1
    return special(vm, value, "__eq__") == object_equal and payload_of(vm, value) == value

cdef int sequences_equal(Machine* vm, Value left, Value right, int depth) noexcept nogil:
    cdef int64_t index, count = sequence_size(vm, left)
    cdef int outcome = 1
    if count != sequence_size(vm, right):
        return 0
    for index in range(count):
        charge(vm, 1)
        outcome = equal_within(vm, sequence_item(vm, left, index), sequence_item(vm, right, index), depth)
        if outcome != 1:
            break
    return outcome

cdef int dicts_equal(Machine* vm, Value left, Value right, int depth) noexcept nogil:
    cdef int64_t entry, other
    cdef int outcome = 1
    cdef Value key
    if dict_count(vm, left) != dict_count(vm, right):
        return 0
    for entry in range(dict_used(vm, left)):
        charge(vm, 3)
        key = entry_part(vm, left, entry, DICT_KEY)
        if key == ABSENT:
            continue
        other = find_hashed(vm, right, key, entry_part(vm, left, entry, DICT_HASH), depth)
        if other < 0:
            return 0 if other == NO_ENTRY else UNDECIDED
        outcome = equal_within(vm, entry_part(vm, left, entry, DICT_VALUE), entry_part(vm, right, other, DICT_VALUE), depth)
        if outcome != 1:
            break
    return outcome

cdef int others_equal(Machine* vm, Value left, Value right, int depth) noexcept nogil:
    if depth >= MAX_NESTING:
        return UNDECIDED
    if has_kind(left, TUPLE) and has_kind(right, TUPLE):
        return sequences_equal(vm, left, right, depth + 1)
    if unlikely(is_rope(left) or is_rope(right)) and (is_str(left) and is_str(right) or not is_pointer(left & right)):
        return is_pointer(left & right) and strs_equal(vm, left, right)
    vm.fuel -= 2
    left, right = inherited_value(vm, left, "__eq__"), inherited_value(vm, right, "__eq__")
    if is_plain_number(left) and is_plain_number(right):
        return number_order(vm, left, right) == SAME
    if not has_plain_equality(vm, left) or not has_plain_equality(vm, right):
        return UNDECIDED
    if is_any_set(left) and is_any_set(right):
        return set_count(vm, left) == set_count(vm, right) and includes_members(vm, right, left, depth + 1)
    if not is_object(left) or not has_kind(right, kind_of(left)):
        return 0
    if is_text(left) or has_kind(left, BYTES):
        return texts_equal(vm, left, right)
    if is_sequence(left):
        return sequences_equal(vm, left, right, depth + 1)
    return has_kind(left, DICT) and dicts_equal(vm, left, right, depth + 1)

cdef inline int equal_within(Machine* vm, Value left, Value right, int depth) noexcept nogil:
    if left == right or are_fixnums(left, right):
        return left == right
    if is_text(left) and is_text(right):
        return texts_equal(vm, left, right)
    return others_equal(vm, left, right, depth)

cdef inline int quick_equal(Machine* vm, Value left, Value right) noexcept nogil:
    """Says whether two values are identical or equal, as containers ask: 1, 0, or UNDECIDED if guest code must say."""
    return equal_within(vm, left, right, 0)


cdef Value ordered_value(Machine* vm, Value value) noexcept nogil:
    """Returns the built-in value in an instance whose class inherits all comparisons from its type, or else the value."""
    if (inherited_value(vm, value, "__lt__") == value or inherited_value(vm, value, "__gt__") == value
            or inherited_value(vm, value, "__le__") == value or inherited_value(vm, value, "__ge__") == value):
        return value
    return inherited_value(vm, value, "__eq__")

cdef int sequence_order(Machine* vm, Value left, Value right, int depth) noexcept nogil:
    cdef int64_t index, left_count = sequence_size(vm, left), right_count = sequence_size(vm, right)
    cdef Value first, second
    cdef int outcome
    for index in range(min(left_count, right_count)):
        charge(vm, 1)
        first, second = sequence_item(vm, left, index), sequence_item(vm, right, index)
        if first == second:
            continue
        outcome = order_within(vm, first, second, depth)
        # Items that have no order, such as dicts, may still be equal. Nested sequences have already been asked.
        if outcome != SAME and (outcome != UNDECIDED or is_sequence(first) or equal_within(vm, first, second, depth) != 1):
            return outcome
    return order_of(left_count, right_count)

cdef int order_of_others(Machine* vm, Value left, Value right, int depth) noexcept nogil:
    if has_kind(left, INSTANCE) or has_kind(right, INSTANCE):
        left, right = ordered_value(vm, left), ordered_value(vm, right)
    if is_plain_number(left) and is_plain_number(right):
        return number_order(vm, left, right)
    if unlikely(is_rope(left) or is_rope(right)):
        return str_order(vm, left, right) if is_str(left) and is_str(right) else UNDECIDED
    if not is_object(left) or not has_kind(right, kind_of(left)) or depth >= MAX_NESTING:
        return UNDECIDED
    if is_sequence(left):
        return sequence_order(vm, left, right, depth + 1)
    return text_order(vm, left, right) if is_text(left) or has_kind(left, BYTES) else UNDECIDED

cdef inline int order_within(Machine* vm, Value left, Value right, int depth) noexcept nogil:
    if are_fixnums(left, right):
        return order_of(left, right)
    if is_float(left) and is_float(right):
        return (LESS if float_of(left) < float_of(right) else MORE if float_of(left) > float_of(right)
                else SAME * (float_of(left) == float_of(right)))
    return order_of_others(vm, left, right, depth)

cdef inline int quick_order(Machine* vm, Value left, Value right) noexcept nogil:
    """Returns LESS, SAME or MORE; 0 for a NaN; or UNDECIDED if guest code must compare them, or raise the error."""
    return order_within(vm, left, right, 0)


cdef Value py_object_equal(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return TRUE if args[0] == args[1] else NOT_IMPLEMENTED

cdef Value py_object_unequal(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value method = special(vm, args[0], "__eq__")
    if method == object_equal:
        return FALSE if args[0] == args[1] else NOT_IMPLEMENTED
    return hand_over(vm, "_opposite_of_equal", args, 2)

cdef Value hand_over_comparison(Machine* vm, const char* name, Value left, Value right, int wanted) noexcept nogil:
    cdef Value call[3]
    call[0], call[1], call[2] = left, right, fixnum(wanted)
    return hand_over(vm, name, call, 3)

cdef void define_equality(Machine* vm, Known owner, PrimitiveFunction function) noexcept nogil:
    native_method(vm, owner, "__eq__(other, /)", function, SAME)
    native_method(vm, owner, "__ne__(other, /)", function, DIFFERENT)

cdef void define_order(Machine* vm, Known owner, PrimitiveFunction function) noexcept nogil:
    native_method(vm, owner, "__lt__(other, /)", function, LESS)
    native_method(vm, owner, "__le__(other, /)", function, LESS | SAME)
    native_method(vm, owner, "__gt__(other, /)", function, MORE)
    native_method(vm, owner, "__ge__(other, /)", function, MORE | SAME)

cdef void install_comparisons(Machine* vm) noexcept nogil:
    global object_equal, object_unequal
    object_equal = native_method(vm, OBJECT_CLASS, "__eq__(other, /)", py_object_equal, 0)
    object_unequal = native_method(vm, OBJECT_CLASS, "__ne__(other, /)", py_object_unequal, 0)
