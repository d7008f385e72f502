# Python's syntax tree as tuples, for the REPL, and for tests to hold against CPython's `ast`.

cdef Value parse_for_host(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return parse_python(vm, car(vm, args[0]), cdr(vm, args[0]) == TRUE)

cdef Primitive parse_for_host_info = Primitive(parse_for_host, 1, 1, 0)


cdef list syntax_parts(Machine* vm, Value tree):
    """Returns the words of a node, or the items of a list."""
    if has_kind(tree, VECTOR):
        return [items(tree)[index] for index in range(length_of(tree))]
    cdef list parts = []
    while is_pair(tree):
        parts.append(car(vm, tree))
        tree = cdr(vm, tree)
    return parts

cdef object syntax_leaf(Value leaf):
    if is_symbol(leaf):
        return name_to_python(leaf)
    if is_exact_integer(leaf):
        return integer_to_python(leaf)
    if is_float(leaf):
        return float_of(leaf)
    if is_text(leaf):
        return PyUnicode_FromKindAndData(sizeof(Char) if is_wide(leaf) else 1, narrow_data(leaf), text_length(leaf))
    if has_kind(leaf, BYTES):
        return narrow_data(leaf)[:text_length(leaf)]
    return [] if leaf == NIL else None if leaf == UNSPECIFIED else ... if leaf == ELLIPSIS else leaf == TRUE

cdef object syntax_to_python(Machine* vm, Value tree):
    """Converts from the leaves up, since a chain of operators or of `elif`s is deeper than the C stack."""
    cdef list order = [tree]
    cdef dict made = {}
    for tree in order:
        order += syntax_parts(vm, tree)
    for tree in reversed(order):
        parts = [made[part] for part in syntax_parts(vm, tree)]
        made[tree] = tuple(parts) if has_kind(tree, VECTOR) else parts or syntax_leaf(tree)
    return made[tree]


def python_syntax(str text not None, bint is_expression=False, Limits limits=None):
    """Parses Python. Each node is a tuple of its kind, its position and its fields."""
    cdef Environment environment = Environment(no_limits)
    cdef Turn turn = new_turn(environment, None)
    cdef Value origin
    try:
        wait_for_admission(turn)
        turn.start(environment, limits, None)
        origin = cons(turn.vm, FALSE, string_from_python(turn.vm, text))
        call_with_one(turn.vm, make_primitive(turn.vm, &parse_for_host_info, FALSE, 0),
                      cons(turn.vm, origin, boolean(is_expression)))
        turn.advance()
        return syntax_to_python(turn.vm, turn.vm.registers.value)
    finally:
        turn.close()
