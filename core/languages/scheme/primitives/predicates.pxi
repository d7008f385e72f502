# Primitives that tell types apart, and the equivalences.

cdef enum Equivalence:
    BY_EQ
    BY_EQV
    BY_EQUAL


cdef Value test_type(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value value = args[0]
    cdef int which = variant(vm)
    return boolean(is_real(value) if which == A_REAL
                   else is_real(value) and (not is_float(value) or isfinite(float_of(value))) if which == A_RATIONAL
                   else is_integer(value) if which == AN_INTEGER
                   else is_pair(value) if which == A_PAIR
                   else list_length(vm, value) >= 0 if which == A_LIST
                   else is_symbol(value) if which == A_SYMBOL
                   else value == TRUE or value == FALSE if which == A_BOOLEAN
                   else has_common_type(value, which))

cdef Value test_kind(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(has_kind(args[0], <Kind>variant(vm)))

cdef Value test_constant(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(args[0] == variant(vm))

cdef Value give_constant(Machine* vm, Value* _, int64_t __) noexcept nogil:
    return variant(vm)

cdef inline bint are_equivalent(Machine* vm, int equivalence, Value left, Value right) noexcept nogil:
    if left == right or equivalence == BY_EQ or not is_pointer(left & right):
        return left == right
    return is_eqv(vm, left, right) if equivalence == BY_EQV else is_equal(vm, left, right)

cdef Value test_equivalence(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(are_equivalent(vm, variant(vm), args[0], args[1]))

cdef Value hash_value(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return fixnum(trie_key(eqv_hash(vm, args[0], LASTING) if variant(vm) == BY_EQV else equal_hash(vm, args[0], LASTING)))


cdef void install_predicates(Machine* vm) noexcept nogil:
    define_variant(vm, "number?", test_type, 1, 1, A_NUMBER)
    define_variant(vm, "complex?", test_type, 1, 1, A_NUMBER)
    define_variant(vm, "real?", test_type, 1, 1, A_REAL)
    define_variant(vm, "rational?", test_type, 1, 1, A_RATIONAL)
    define_variant(vm, "integer?", test_type, 1, 1, AN_INTEGER)
    define_variant(vm, "exact-integer?", test_type, 1, 1, AN_EXACT_INTEGER)
    define_variant(vm, "pair?", test_type, 1, 1, A_PAIR)
    define_variant(vm, "list?", test_type, 1, 1, A_LIST)
    define_variant(vm, "symbol?", test_type, 1, 1, A_SYMBOL)
    define_variant(vm, "char?", test_type, 1, 1, A_CHARACTER)
    define_variant(vm, "boolean?", test_type, 1, 1, A_BOOLEAN)
    define_variant(vm, "procedure?", test_type, 1, 1, A_PROCEDURE)
    define_variant(vm, "string?", test_kind, 1, 1, STRING)
    define_variant(vm, "vector?", test_kind, 1, 1, VECTOR)
    define_variant(vm, "bytevector?", test_kind, 1, 1, BYTEVECTOR)
    define_variant(vm, "hash-table?", test_kind, 1, 1, TABLE)
    define_variant(vm, "error-object?", test_kind, 1, 1, CONDITION)
    define_variant(vm, "not", test_constant, 1, 1, FALSE)
    define_variant(vm, "null?", test_constant, 1, 1, NIL)
    define_variant(vm, "eof-object?", test_constant, 1, 1, END_OF_FILE)
    define_variant(vm, "eof-object", give_constant, 0, 0, END_OF_FILE)
    define_variant(vm, "eq?", test_equivalence, 2, 2, BY_EQ)
    define_variant(vm, "eqv?", test_equivalence, 2, 2, BY_EQV)
    define_variant(vm, "equal?", test_equivalence, 2, 2, BY_EQUAL)
    define_variant(vm, "%eqv-hash", hash_value, 1, 1, BY_EQV)
    define_variant(vm, "%equal-hash", hash_value, 1, 1, BY_EQUAL)
