# Primitives on pairs and lists. Those that call a procedure are in the library.

cdef Value make_pair(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return cons(vm, args[0], args[1])

cdef Value part_of_pairs(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value value = follow_path(vm, args[0], variant(vm))
    if value == UNBOUND:
        wrong_type(vm, "a pair" if variant(vm) < 4 else "pairs nested that deep", args[0])
    return value

cdef Value change_pair(Machine* vm, Value* args, int64_t _) noexcept nogil:
    assign(vm, expect_pair(vm, args[0]), variant(vm), args[1])
    return UNSPECIFIED

cdef Value gather_list(Machine* vm, Value* args, int64_t count) noexcept nogil:
    return list_of(vm, args, count - 1, args[count - 1]) if variant(vm) else list_of(vm, args, count, NIL)

cdef Value repeat_in_list(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef int64_t size = expect_size(vm, args[0])
    cdef Value made = NIL
    if not within_memory(vm, 3 * size):
        throw(vm, OUT_OF_MEMORY)
    charge(vm, size)
    for _ in range(size):
        made = cons(vm, args[1] if count > 1 else UNSPECIFIED, made)
    return made

cdef Value measure_list(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return fixnum(expect_list(vm, args[0]))

cdef inline Value copy_pairs(Machine* vm, ListBuilder* made, Value rest) noexcept nogil:
    """Returns what ends them. They must not be a cycle."""
    while is_pair(rest):
        add_item(vm, made, car(vm, rest))
        rest = cdr(vm, rest)
    return rest

cdef Value append_lists(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef ListBuilder made = start_list()
    cdef int64_t index
    for index in range(count - 1):
        charge(vm, expect_list(vm, args[index]))
        copy_pairs(vm, &made, args[index])
    return end_list(&made, args[count - 1]) if count else NIL

cdef Value copy_list(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef ListBuilder made = start_list()
    if list_length(vm, args[0]) == CIRCULAR:
        wrong_type(vm, "a list", args[0])
    return end_list(&made, copy_pairs(vm, &made, args[0]))

cdef Value reverse_list(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value made = NIL, rest = args[0]
    charge(vm, expect_list(vm, rest) >> 1)
    while rest != NIL:
        made, rest = cons(vm, car(vm, rest), made), cdr(vm, rest)
    return made

cdef Value skip_pairs(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value rest = args[0]
    cdef int64_t index
    if not is_fixnum(args[1]) or args[1] < 0:
        wrong_type(vm, "an index", args[1])
    for index in range(integer_of(args[1])):
        if not is_pair(rest):
            expect_between(vm, args[1], 0, index)
        rest = cdr(vm, rest)
        charge(vm, index & 1)
    return rest

cdef inline Value search_list(Machine* vm, Value* args, bint by_key) noexcept nogil:
    cdef Value item, rest = args[1]
    cdef int equivalence = variant(vm)
    while is_pair(rest):
        item = car(vm, rest)
        if are_equivalent(vm, equivalence, args[0], car(vm, expect_pair(vm, item)) if by_key else item):
            return item if by_key else rest
        rest = cdr(vm, rest)
        charge(vm, 1)
    return FALSE if rest == NIL else wrong_type(vm, "a list", args[1])

cdef Value find_member(Machine* vm, Value* args, int64_t count) noexcept nogil:
    return delegate(vm, "%member-by") if count == 3 else search_list(vm, args, False)

cdef Value find_association(Machine* vm, Value* args, int64_t count) noexcept nogil:
    return delegate(vm, "%assoc-by") if count == 3 else search_list(vm, args, True)


cdef void define_paths(Machine* vm) noexcept nogil:
    cdef char name[8]
    cdef int path, step, length
    for length in range(1, 5):
        for path in range(1 << length, 2 << length):
            name[0], name[length + 1], name[length + 2] = c'c', c'r', 0
            for step in range(length):
                name[length - step] = c'd' if path >> step & 1 else c'a'
            define_variant(vm, name, part_of_pairs, 1, 1, path)

cdef void install_lists(Machine* vm) noexcept nogil:
    define_paths(vm)
    define(vm, "cons", make_pair, 2, 2)
    define_variant(vm, "set-car!", change_pair, 2, 2, CAR)
    define_variant(vm, "set-cdr!", change_pair, 2, 2, CDR)
    define_variant(vm, "list", gather_list, 0, UNLIMITED, False)
    define_variant(vm, "cons*", gather_list, 1, UNLIMITED, True)
    define(vm, "make-list", repeat_in_list, 1, 2)
    define(vm, "length", measure_list, 1, 1)
    define(vm, "append", append_lists, 0, UNLIMITED)
    define(vm, "list-copy", copy_list, 1, 1)
    define(vm, "reverse", reverse_list, 1, 1)
    define(vm, "list-tail", skip_pairs, 2, 2)
    define_variant(vm, "memq", find_member, 2, 2, BY_EQ)
    define_variant(vm, "memv", find_member, 2, 2, BY_EQV)
    define_variant(vm, "member", find_member, 2, 3, BY_EQUAL)
    define_variant(vm, "assq", find_association, 2, 2, BY_EQ)
    define_variant(vm, "assv", find_association, 2, 2, BY_EQV)
    define_variant(vm, "assoc", find_association, 2, 3, BY_EQUAL)
