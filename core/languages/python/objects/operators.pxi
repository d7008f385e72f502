# Operators, subscripts, truth and iteration: from the instruction that has no quick way to the special method.
#
# The special methods of built-in types are natives, which are tried here. Where an operand's is not, the library's
# builtins/operators.py takes over.

cdef enum:
    IN_PLACE = 32               # added to an Operator, as a variant
    TRUTH_TEST = TRUE           # in place of a name, in the cache of attributes

cdef struct OperatorNames:
    const char* symbol
    const char* forward
    const char* reflected
    const char* in_place

cdef OperatorNames operator_names[IS_OPERATOR]
operator_names[:] = [
    OperatorNames("+", "__add__", "__radd__", "__iadd__"),
    OperatorNames("-", "__sub__", "__rsub__", "__isub__"),
    OperatorNames("*", "__mul__", "__rmul__", "__imul__"),
    OperatorNames("/", "__truediv__", "__rtruediv__", "__itruediv__"),
    OperatorNames("//", "__floordiv__", "__rfloordiv__", "__ifloordiv__"),
    OperatorNames("%", "__mod__", "__rmod__", "__imod__"),
    OperatorNames("**", "__pow__", "__rpow__", "__ipow__"),
    OperatorNames("<<", "__lshift__", "__rlshift__", "__ilshift__"),
    OperatorNames(">>", "__rshift__", "__rrshift__", "__irshift__"),
    OperatorNames("&", "__and__", "__rand__", "__iand__"),
    OperatorNames("|", "__or__", "__ror__", "__ior__"),
    OperatorNames("^", "__xor__", "__rxor__", "__ixor__"),
    OperatorNames("@", "__matmul__", "__rmatmul__", "__imatmul__"),
    OperatorNames("-", "__neg__", "", ""),
    OperatorNames("+", "__pos__", "", ""),
    OperatorNames("~", "__invert__", "", ""),
    OperatorNames("<", "__lt__", "__gt__", ""),
    OperatorNames("<=", "__le__", "__ge__", ""),
    OperatorNames("==", "__eq__", "__eq__", ""),
    OperatorNames("!=", "__ne__", "__ne__", ""),
    OperatorNames(">", "__gt__", "__lt__", ""),
    OperatorNames(">=", "__ge__", "__le__", ""),
]


cdef Value try_native(Machine* vm, const char* name, Value first, Value second) noexcept nogil:
    """Returns the result of a special method, NOT_IMPLEMENTED if there is none, or NEEDS_CALL if it is not compiled."""
    cdef Value call[2]
    cdef Value method = special(vm, first, name)
    # Another method in this one's place could give a comparison no truth, or give NotImplemented after a hand-over.
    if not is_compiled_for(vm, first, method, name):
        return NOT_IMPLEMENTED if method == ABSENT else NEEDS_CALL
    if method == object_unequal and special(vm, first, "__eq__") != object_equal:
        return NEEDS_CALL       # it could not know whether it takes the operand until after a hand-over
    call[0], call[1] = first, second
    vm.fuel -= 4 * has_kind(first, INSTANCE)
    return call_method(vm, method, call, 2)

cdef Value operate_in_library(Machine* vm, const char* helper, Operator sign, Value* args, bint is_in_place) noexcept nogil:
    """The helper's last argument is the name of the method that works in place; or the one method to try, or ABSENT."""
    cdef Value call[6]
    cdef OperatorNames* named = operator_names + <int>sign
    call[0], call[1], call[2] = args[0], args[1], literal(vm, named.symbol)
    call[3], call[4], call[5] = literal(vm, named.forward), literal(vm, named.reflected), ABSENT
    if is_in_place:
        call[5] = literal(vm, named.in_place)
    elif class_of(vm, args[0]) == class_of(vm, args[1]) and is_ordinary_function(special(vm, args[0], named.forward)):
        call[5] = special(vm, args[0], named.forward)
    return hand_over(vm, helper, call, 6)

cdef Value try_natives(Machine* vm, Operator sign, Value left, Value right) noexcept nogil:
    """Tries both operands, unless the right one could have priority."""
    if has_kind(right, INSTANCE) and class_of(vm, left) != instance_class(vm, right):
        if not is_native(special(vm, right, operator_names[<int>sign].reflected)):
            return NEEDS_CALL
    cdef Value result = try_native(vm, operator_names[<int>sign].forward, left, right)
    return try_native(vm, operator_names[<int>sign].reflected, right, left) if result == NOT_IMPLEMENTED else result

cdef inline bint has_own_reflection(Machine* vm, Operator sign, Value value) noexcept nogil:
    cdef Value method = special(vm, value, operator_names[<int>sign].reflected) if has_kind(value, INSTANCE) else ABSENT
    return method != ABSENT and not is_native(method)

cdef Value operate(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Operator sign = <Operator>(variant(vm) & ~IN_PLACE)
    cdef bint in_place = variant(vm) & IN_PLACE
    cdef Value result = NOT_IMPLEMENTED
    if is_plain_number(args[0]) and is_plain_number(args[1]):
        result = number_operation(vm, sign, args[0], args[1])
    elif sign == PLUS_OPERATOR and is_text(args[1]) and is_str(args[0]):
        return added_strs(vm, args[0], args[1])
    elif in_place and sign in (PLUS_OPERATOR, TIMES_OPERATOR) and has_own_reflection(vm, sign, args[1]):
        result = NEEDS_CALL     # which comes before a built-in sequence's method
    elif in_place:
        result = try_native(vm, operator_names[<int>sign].in_place, args[0], args[1])
    if result == NOT_IMPLEMENTED:
        result = try_natives(vm, sign, args[0], args[1])
    if result == NOT_IMPLEMENTED or result == NEEDS_CALL:
        return operate_in_library(vm, "_operate_in_place" if in_place else "_operate", sign, args, in_place)
    return result

cdef Value operate_on_one(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef OperatorNames* named = operator_names + variant(vm)
    cdef Value method = special(vm, args[0], named.forward)
    if method == ABSENT:
        raise_as(vm, TYPE_ERROR, "bad operand type for unary %t: '%T'", literal(vm, named.symbol), args[0])
    return call_method(vm, method, args, 1)

cdef inline Operator comparison_of(int orders) noexcept nogil:
    return (EQUAL_OPERATOR if orders == SAME else UNEQUAL_OPERATOR if orders == LESS | MORE
            else LESS_OPERATOR if orders == LESS else MORE_OPERATOR if orders == MORE
            else AT_MOST_OPERATOR if orders & LESS else AT_LEAST_OPERATOR)

cdef inline Value compare_with(Machine* vm, Value* args, const char* helper) noexcept nogil:
    """Its variant is the orders that it accepts."""
    cdef int orders = variant(vm)
    cdef Operator sign = comparison_of(orders)
    if args[0] == args[1] and is_immediate(args[0]) and sign in (EQUAL_OPERATOR, UNEQUAL_OPERATOR):
        return boolean(orders == SAME)
    if is_plain_number(args[0]) and is_plain_number(args[1]):
        return number_operation(vm, sign, args[0], args[1])
    if is_text(args[0]) and is_text(args[1]):
        return compare_texts(vm, args[0], args[1], orders)
    cdef Value result = try_natives(vm, sign, args[0], args[1])
    if result == NOT_IMPLEMENTED and sign in (EQUAL_OPERATOR, UNEQUAL_OPERATOR):
        return boolean((args[0] == args[1]) == (orders == SAME))
    if result == NOT_IMPLEMENTED or result == NEEDS_CALL:
        return operate_in_library(vm, helper, sign, args, False)
    return result

cdef Value compare_for_value(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return compare_with(vm, args, "_compare")

cdef Value compare_for_test(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return compare_with(vm, args, "_compare_for_test")


cdef Value find_truth_test(Machine* vm, Value owner) noexcept nogil:
    cdef Value test = FALSE, length = class_member(vm, owner, "__len__")
    if class_member(vm, owner, "__bool__") == ABSENT:
        test = TRUE if length == ABSENT else length if is_compiled_method(vm, length, "__len__") else FALSE
    claim_line(vm, owner, TRUTH_TEST, test)
    return test

cdef inline Value truth_test(Machine* vm, Value owner) noexcept nogil:
    """Returns TRUE if all values of the class are true; its `__len__` if that decides and is compiled; or else FALSE."""
    cdef CachedAttribute* line = cache_line(vm, owner, TRUTH_TEST)
    return line.found if line.owner == owner and line.name == TRUTH_TEST else find_truth_test(vm, owner)

cdef int truth_of(Machine* vm, Value value) noexcept nogil:
    """Returns 1, 0, or UNDECIDED if guest code must say."""
    cdef int truth = plain_truth(vm, value)
    return 1 if truth == UNDECIDED and truth_test(vm, class_of(vm, value)) == TRUE else truth

cdef Value test_truth(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef int truth = 0 if count == 0 else UNDECIDED if has_kind(args[0], INSTANCE) else plain_truth(vm, args[0])
    cdef Value test = truth_test(vm, class_of(vm, args[0])) if truth == UNDECIDED else FALSE
    if test == FALSE:
        return hand_over(vm, "_truth_by_methods", args, 1) if truth == UNDECIDED else boolean(truth)
    if test == TRUE:
        return TRUE
    vm.callee = test
    return boolean(primitive_of(test).function(vm, args, 1) != 0)     # no compiled `__len__` hands over

cdef inline bint is_compiled_for(Machine* vm, Value value, Value method, const char* name) noexcept nogil:
    """Is `is_compiled_method`, but quicker for a value of a built-in type, whose class no program can change."""
    return is_compiled_method(vm, method, name) if has_kind(value, INSTANCE) or has_kind(value, CLASS) else is_native(method)

cdef Value test_membership(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value call[2]
    cdef Value method = special(vm, args[1], "__contains__")
    call[0], call[1] = args[1], args[0]
    if is_compiled_for(vm, args[1], method, "__contains__"):
        return call_method(vm, method, call, 2)
    return hand_over(vm, "_contains_by_methods", args, count)

cdef Value get_length(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value value = args[0]
    if is_object(value) and kind_of(value) in (LIST, TUPLE, DICT, SET, FROZEN_SET):
        return load(vm, slots(value), LENGTH)
    if is_str(value):
        return fixnum(str_size(value))
    cdef Value method = special(vm, value, "__len__")
    return (call_method(vm, method, args, 1) if is_compiled_for(vm, value, method, "__len__")
            else hand_over(vm, "_length_by_method", args, count))

cdef Value access_item(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Gets an item; with a value, sets it; as a variant, deletes it."""
    cdef Slice part
    if (has_kind(args[1], SLICE) and (has_kind(args[0], LIST) or count == 2 and has_kind(args[0], TUPLE)) and not variant(vm)
            and resolve_slice(vm, args[1], sequence_size(vm, args[0]), &part)):
        if count == 2:
            return slice_sequence(vm, args[0], &part)
        if has_kind(args[2], LIST) or has_kind(args[2], TUPLE):
            assign_slice(vm, args[0], &part, args[2])
            return NONE
    cdef Value method = special(vm, args[0], "__setitem__" if count > 2 else "__delitem__" if variant(vm) else "__getitem__")
    if method != ABSENT and method != NONE:
        return call_method(vm, method, args, count)
    if count > 2 or variant(vm):
        raise_as(vm, TYPE_ERROR, "'%T' object does not support item assignment" if count > 2
                 else "'%T' object doesn't support item deletion", args[0])
    if not has_kind(args[0], CLASS):
        raise_as(vm, TYPE_ERROR, "'%T' object is not subscriptable", args[0])
    return hand_over(vm, "_class_item", args, count)

cdef Value give_operand(Machine* _, Value* args, int64_t __) noexcept nogil:
    return args[0]

cdef Value pair_up(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return tuple2(vm, args[0], args[1])

cdef Value append_to_list(Machine* vm, Value* args, int64_t _) noexcept nogil:
    append_item(vm, expect_kind(vm, args[0], LIST), args[1])
    return NONE

cdef Value unpack_sequence(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """`_unpack(iterable, count)` gives a list or a tuple of exactly that many items."""
    cdef Value plain = inherited_value(vm, args[0], "__iter__")
    if (has_kind(plain, LIST) or has_kind(plain, TUPLE)) and fixnum(sequence_size(vm, plain)) == args[1]:
        return plain
    return hand_over(vm, "_unpack_iterable", args, count)

cdef Value get_iterator(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value value = args[0], method
    cdef Value iterator = quick_iterator(vm, value) if count == 1 and payload_of(vm, value) == value else ABSENT
    if iterator != ABSENT or count == 1 and class_of(vm, value) == known[<int>GENERATOR_CLASS]:
        return value if iterator == ABSENT else iterator
    method = special(vm, value, "__iter__") if count == 1 else ABSENT
    return (call_method(vm, method, args, 1) if is_compiled_for(vm, value, method, "__iter__") or makes_generator(method)
            else hand_over(vm, "_iterate", args, count))

cdef Value advance_iterator(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if has_kind(args[0], GENERATOR):
        return resume_generator(vm, args[0], NONE)
    return step_iterator(vm, args[0]) if has_kind(args[0], ITERATOR) else hand_over(vm, "_advance_by_method", args, 1)

cdef Value get_index(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value number = as_integer(vm, args[0])
    return hand_over(vm, "_index_by_method", args, count) if number == ABSENT else number

cdef Value text_by_str(Machine* vm, Value* args) noexcept nogil:
    if is_str(args[0]):
        return args[0]
    vm.text.count = 0
    if put_repr(vm, args[0]):
        return finish_text(vm)
    cdef Value method = special(vm, args[0], "__str__")
    if is_compiled_method(vm, method, "__str__"):
        return call_method(vm, method, args, 1)
    return hand_over(vm, "_str_by_method", args, 1)

cdef Value get_text(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Is `repr` and, as a variant, `_str`."""
    if variant(vm):
        return text_by_str(vm, args)
    vm.text.count = 0
    return finish_text(vm) if put_repr(vm, args[0]) else hand_over(vm, "_repr_by_method", args, count)


cdef Inlined* inline_native(Machine* vm, const char* signature, PrimitiveFunction function, int which, Shape shape,
                            int opcode, int immediate_opcode) noexcept nogil:
    """Defines a built-in that has an instruction. OP_GENERIC is the one that has no quick way."""
    cdef Value native = native_function(vm, signature, function, which)
    return inlined + add_inlined(builtin_name(vm, native_of(native).name), native, take_inlined_index(True), shape,
                                 native_of(native).count, share_handler(opcode),
                                 share_handler(immediate_opcode) if immediate_opcode else 0)

cdef void inline_named(Machine* vm, const char* signature, PrimitiveFunction function, Shape shape,
                       int opcode) noexcept nogil:
    inline_native(vm, signature, function, 0, shape, OP_GENERIC, opcode).is_named = True

# The symbols of the built-ins that operators lower to.
cdef Value operator_symbols[IS_OPERATOR]
cdef Value other_operator_symbols[IS_OPERATOR]      # the form that is in place, or a test

cdef void inline_operator(Machine* vm, Operator sign, const char* plain, const char* other, int opcode,
                          int immediate_opcode) noexcept nogil:
    cdef int orders = 1
    cdef Inlined* entry
    if sign < LESS_OPERATOR:
        entry = inline_native(vm, plain, operate if other[0] else operate_on_one, sign, COMPUTES, opcode, immediate_opcode)
    else:
        while comparison_of(orders) != sign:
            orders += 1
        entry = inline_native(vm, plain, compare_for_value, orders, COMPUTES, OP_COMPARE, 0)
    operator_symbols[<int>sign] = twin_of(vm, entry.name)
    if sign >= LESS_OPERATOR:
        entry = inline_native(vm, other, compare_for_test, orders, TESTS, opcode, immediate_opcode)
    elif other[0]:
        entry = inline_native(vm, other, operate, sign + IN_PLACE, COMPUTES, opcode, immediate_opcode)
    other_operator_symbols[<int>sign] = twin_of(vm, entry.name)

cdef void install_python_operators(Machine* vm) noexcept nogil:
    global located_symbol
    cdef int none = 0
    native_function(vm, "_located(value, /)", give_operand, 0)
    located_symbol = builtin_symbol(vm, "_located")
    inline_operator(vm, PLUS_OPERATOR, "_add(a, b)", "_iadd(a, b)", OP_ADD, OP_ADD_IMMEDIATE)
    inline_operator(vm, MINUS_OPERATOR, "_sub(a, b)", "_isub(a, b)", OP_SUBTRACT, OP_SUBTRACT_IMMEDIATE)
    inline_operator(vm, TIMES_OPERATOR, "_mul(a, b)", "_imul(a, b)", OP_MULTIPLY, none)
    inline_operator(vm, DIVIDE_OPERATOR, "_truediv(a, b)", "_itruediv(a, b)", OP_TRUE_DIVIDE, none)
    inline_operator(vm, FLOOR_DIVIDE_OPERATOR, "_floordiv(a, b)", "_ifloordiv(a, b)", OP_FLOOR_DIVIDE, none)
    inline_operator(vm, MODULO_OPERATOR, "_mod(a, b)", "_imod(a, b)", OP_MODULO, none)
    inline_operator(vm, POWER_OPERATOR, "_power(a, b)", "_ipower(a, b)", OP_GENERIC, none)
    inline_operator(vm, LEFT_SHIFT_OPERATOR, "_lshift(a, b)", "_ilshift(a, b)", OP_SHIFT_LEFT, none)
    inline_operator(vm, RIGHT_SHIFT_OPERATOR, "_rshift(a, b)", "_irshift(a, b)", OP_SHIFT_RIGHT, none)
    inline_operator(vm, AND_OPERATOR, "_and(a, b)", "_iand(a, b)", OP_BIT_AND, none)
    inline_operator(vm, OR_OPERATOR, "_or(a, b)", "_ior(a, b)", OP_BIT_OR, none)
    inline_operator(vm, XOR_OPERATOR, "_xor(a, b)", "_ixor(a, b)", OP_BIT_XOR, none)
    inline_operator(vm, MATRIX_OPERATOR, "_matmul(a, b)", "_imatmul(a, b)", OP_GENERIC, none)
    inline_operator(vm, NEGATIVE_OPERATOR, "_neg(a)", "", OP_NEGATE, none)
    inline_operator(vm, POSITIVE_OPERATOR, "_pos(a)", "", OP_GENERIC, none)
    inline_operator(vm, INVERT_OPERATOR, "_invert(a)", "", OP_GENERIC, none)
    inline_operator(vm, LESS_OPERATOR, "_lt(a, b)", "_if_lt(a, b)", OP_LESS, OP_LESS_IMMEDIATE)
    inline_operator(vm, AT_MOST_OPERATOR, "_le(a, b)", "_if_le(a, b)", OP_AT_MOST, OP_AT_MOST_IMMEDIATE)
    inline_operator(vm, EQUAL_OPERATOR, "_eq(a, b)", "_if_eq(a, b)", OP_SAME_VALUE, OP_SAME_IMMEDIATE)
    inline_operator(vm, UNEQUAL_OPERATOR, "_ne(a, b)", "_if_ne(a, b)", OP_DIFFERENT_VALUE, OP_DIFFERENT_IMMEDIATE)
    inline_operator(vm, MORE_OPERATOR, "_gt(a, b)", "_if_gt(a, b)", OP_MORE, OP_MORE_IMMEDIATE)
    inline_operator(vm, AT_LEAST_OPERATOR, "_ge(a, b)", "_if_ge(a, b)", OP_AT_LEAST, OP_AT_LEAST_IMMEDIATE)
    inline_native(vm, "_truth(value)", test_truth, 0, TESTS, OP_TRUTH, none)
    inline_native(vm, "_in(item, container)", test_membership, 0, TESTS, OP_GENERIC, none)
    inline_native(vm, "_getitem(container, key)", access_item, False, COMPUTES, OP_ITEM, OP_ITEM_IMMEDIATE)
    inline_native(vm, "_setitem(container, key, value)", access_item, False, CHANGES, OP_SET_ITEM, none)
    inline_native(vm, "_class_of(value)", get_class, 0, COMPUTES, OP_CLASS_OF, none)
    inline_native(vm, "_pair(first, second)", pair_up, 0, COMPUTES, OP_TUPLE_OF_TWO, none)
    inline_native(vm, "_append(items, item)", append_to_list, 0, CHANGES, OP_APPEND, none)
    inline_native(vm, "_unpack(iterable, count)", unpack_sequence, 0, COMPUTES, OP_GENERIC, OP_UNPACK)
    inline_native(vm, "_advance_into(iterator, variable)", advance_iterator, 0, TESTS, OP_ADVANCE, none).advances = True
    native_method(vm, BOOL_CLASS, "@staticmethod _construct(x=, /)", test_truth, 0)
    native_function(vm, "_delitem(container, key, /)", access_item, True)
    native_function(vm, "len(obj, /)", get_length, 0)
    native_function(vm, "iter(iterable, sentinel=, /)", get_iterator, 0)
    inline_native(vm, "_advance(iterator)", advance_iterator, 0, COMPUTES, OP_NEXT, none)
    native_function(vm, "_index(value, /)", get_index, 0)
    native_function(vm, "repr(obj, /)", get_text, False)
    native_function(vm, "_str(obj, /)", get_text, True)
    update_dispatch(vm)
