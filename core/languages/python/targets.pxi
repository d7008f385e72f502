# Which expressions can be assigned to or deleted, and what to say of those that cannot.

cdef const char* expression_noun(Value node) noexcept nogil:
    cdef Syntax kind = syntax_of(node)
    cdef Value value = fields_of(node)[0]
    if kind == CONSTANT_NODE:
        return ("None" if value == UNSPECIFIED else "True" if value == TRUE else "False" if value == FALSE else
                "ellipsis" if value == ELLIPSIS else "literal")
    return ("literal" if kind == IMAGINARY_NODE else
            "name" if kind == NAME_NODE else
            "attribute" if kind == ATTRIBUTE_NODE else
            "subscript" if kind == SUBSCRIPT_NODE else
            "starred" if kind == STARRED_NODE else
            "list" if kind == LIST_NODE else
            "tuple" if kind == TUPLE_NODE else
            "dict literal" if kind == DICT_NODE else
            "set display" if kind == SET_NODE else
            "lambda" if kind == LAMBDA_NODE else
            "function call" if kind == CALL_NODE else
            "list comprehension" if kind == LIST_COMPREHENSION_NODE else
            "set comprehension" if kind == SET_COMPREHENSION_NODE else
            "dict comprehension" if kind == DICT_COMPREHENSION_NODE else
            "generator expression" if kind == GENERATOR_NODE else
            "yield expression" if kind == YIELD_NODE or kind == YIELD_FROM_NODE else
            "await expression" if kind == AWAIT_NODE else
            "f-string expression" if kind == JOINED_NODE else
            "comparison" if kind == COMPARE_NODE else
            "conditional expression" if kind == CONDITIONAL_NODE else
            "named expression" if kind == NAMED_NODE else "expression")

cdef Value reject_node(PythonReader* reader, Value node, const char* message) noexcept nogil:
    """Raises an error at an expression, with what it is put for "%s"."""
    return reject_naming(reader, node_position(node), message, expression_noun(node))

cdef inline bint is_single_target(Value node) noexcept nogil:
    return syntax_of(node) in (NAME_NODE, ATTRIBUTE_NODE, SUBSCRIPT_NODE)

cdef void reject_equals(PythonReader* reader, Value left) noexcept nogil:
    """Raises the error for `=` after an expression, if `==` could have been meant. Otherwise it returns."""
    cdef Syntax kind = syntax_of(left)
    if kind == NAME_NODE:
        reject(reader, node_position(left), "invalid syntax. Maybe you meant '==' or ':=' instead of '='?")
    if kind == CONSTANT_NODE and fields_of(left)[0] in (UNSPECIFIED, TRUE, FALSE):
        return
    if kind not in (LIST_NODE, TUPLE_NODE, GENERATOR_NODE, STARRED_NODE, COMPARE_NODE, NOT_NODE, AND_NODE, OR_NODE,
                    CONDITIONAL_NODE, LAMBDA_NODE):
        reject_node(reader, left, "cannot assign to %s here. Maybe you meant '==' instead of '='?")

cdef void require_target(PythonReader* reader, Value node) noexcept nogil:
    cdef Value item, rest = fields_of(node)[0]
    cdef bint has_star = False
    if is_single_target(node):
        return
    if syntax_of(node) == STARRED_NODE:
        require_target(reader, rest)
        reject(reader, node_position(node), "starred assignment target must be in a list or tuple")
    if syntax_of(node) not in (TUPLE_NODE, LIST_NODE):
        reject_node(reader, node, "cannot assign to %s")
    while rest != NIL:
        item, rest = car(reader.vm, rest), cdr(reader.vm, rest)
        if syntax_of(item) == STARRED_NODE:
            if has_star:
                reject(reader, node_position(node), "multiple starred expressions in assignment")
            item, has_star = fields_of(item)[0], True
        require_target(reader, item)

cdef void require_deletable(PythonReader* reader, Value nodes) noexcept nogil:
    cdef Value node
    while nodes != NIL:
        node, nodes = car(reader.vm, nodes), cdr(reader.vm, nodes)
        if syntax_of(node) in (TUPLE_NODE, LIST_NODE):
            require_deletable(reader, fields_of(node)[0])
        elif not is_single_target(node):
            reject_node(reader, node, "cannot delete %s")
