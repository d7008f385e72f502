# What the guest's module `strobe` needs compiled: the syntax of a literal, and the place of a function's source.

cdef Value literal_parts(Machine* vm, Value nodes) noexcept nogil:
    cdef Value made = new_list(vm, 0)
    while nodes != NIL:
        append_item(vm, made, literal_tree(vm, car(vm, nodes)))
        nodes = cdr(vm, nodes)
    return made

cdef Value literal_tree(Machine* vm, Value node) noexcept nogil:
    """Returns a constant as it is, and any other node as a tuple that `_literals.py` describes."""
    cdef Syntax kind = STARRED_NODE if node == FALSE else syntax_of(node)
    if kind == CONSTANT_NODE:
        return fields_of(node)[0]
    cdef Value* fields = NULL if node == FALSE else fields_of(node)
    cdef Value parts[4]
    parts[0] = parts[1] = parts[2] = parts[3] = NONE
    descend(vm)
    if kind in (LIST_NODE, TUPLE_NODE, SET_NODE):
        parts[0] = text_of_char(vm, c'[' if kind == LIST_NODE else c'(' if kind == TUPLE_NODE else c'{')
        parts[1] = literal_parts(vm, fields[0])
    elif kind == DICT_NODE:
        parts[0], parts[1], parts[2] = literal(vm, ":"), literal_parts(vm, fields[0]), literal_parts(vm, fields[1])
    elif kind == IMAGINARY_NODE:
        parts[0], parts[1] = literal(vm, "j"), fields[0]
    elif kind == UNARY_NODE and fields[0] == fixnum(NEGATIVE_OPERATOR):
        parts[0], parts[2] = literal(vm, "-"), literal_tree(vm, fields[1])
    elif kind == BINARY_NODE and (fields[1] == fixnum(PLUS_OPERATOR) or fields[1] == fixnum(MINUS_OPERATOR)):
        parts[0] = text_of_char(vm, c'+' if fields[1] == fixnum(PLUS_OPERATOR) else c'-')
        parts[1], parts[2], parts[3] = literal_tree(vm, fields[0]), literal_tree(vm, fields[2]), TRUE
    elif kind == NAME_NODE:
        parts[0], parts[2] = literal(vm, "."), text_of_symbol(vm, fields[0])
    elif kind == ATTRIBUTE_NODE:
        parts[0], parts[1], parts[2] = literal(vm, "."), literal_tree(vm, fields[0]), text_of_symbol(vm, fields[1])
    elif kind == KEYWORD_NODE and fields[0] != FALSE:
        parts[0], parts[1], parts[2] = literal(vm, "="), text_of_symbol(vm, fields[0]), literal_tree(vm, fields[1])
    elif kind == CALL_NODE:
        parts[0], parts[1] = literal(vm, "call"), literal_tree(vm, fields[0])
        parts[2], parts[3] = literal_parts(vm, fields[1]), literal_parts(vm, fields[2])
    vm.depth -= 1
    return tuple_of(vm, parts, 4)

cdef Value parse_literal(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value tree = parse_python(vm, cons(vm, FALSE, source_string(vm, args[0])), True)
    return literal_tree(vm, fields_of(car(vm, fields_of(tree)[0]))[0])


cdef Value locate_source(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Gives the text that a function was written in, which is None for the library's, and its start and end there."""
    cdef Value* signature = signature_of(args[0] if is_function(args[0]) else expect_kind(vm, args[0], KIND_COUNT))
    cdef Value origin = slots(code_at(entry_of(args[0])))[CODE_ORIGIN]
    cdef Value parts[3]
    parts[0], parts[1], parts[2] = NONE, signature[SIGNATURE_START], signature[SIGNATURE_END]
    if is_pair(origin) and has_kind(cdr(vm, origin), STRING):
        parts[0] = text_from_chars(vm, chars_of(vm, cdr(vm, origin)), length_of(cdr(vm, origin)))
    return tuple_of(vm, parts, 3)


cdef void install_strobe(Machine* vm) noexcept nogil:
    native_function(vm, "_parse_literal(text, /)", parse_literal, 0)
    native_function(vm, "_locate_source(function, /)", locate_source, 0)
