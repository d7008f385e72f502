# The parameters of functions and lambdas, their annotations, and type parameters.

# What has been read of a list of parameters.
cdef struct ParameterLists:
    Value positional_only
    ListBuilder others
    Value star                  # a PARAMETER_NODE, or FALSE
    ListBuilder keyword_only
    ListBuilder keyword_defaults
    Value stars
    ListBuilder defaults
    ListBuilder every
    int64_t star_position       # of the `*`, bare or not, or 0


cdef Value annotation_rule(PythonReader* reader, GrammarRule rule) noexcept nogil:
    cdef int64_t position = reader.next.position
    cdef Value expression = rule(reader)
    return tree2(reader, ANNOTATION_NODE, position, expression, fixnum(reader.next[-1].end))

cdef Value parameter_rule(PythonReader* reader, ParameterLists* lists, Terminal closing) noexcept nogil:
    cdef GrammarRule rule = expression_rule
    if reader.next[-1].kind == STAR_SIGN:
        rule = star_expression_rule
    if sees(reader, OPEN_PARENTHESIS):
        reject(reader, reader.next.position, "Lambda expression parameters cannot be parenthesized" if closing == COLON_SIGN
               else "Function parameters cannot be parenthesized")
    cdef Lexeme* name = demand(reader, NAME_LEXEME)
    cdef bint is_annotated = closing != COLON_SIGN and consumes(reader, COLON_SIGN)
    cdef Value annotation = annotation_rule(reader, rule) if is_annotated else FALSE
    cdef Value parameter = tree2(reader, PARAMETER_NODE, name.position, name.value, annotation)
    add_item(reader.vm, &lists.every, parameter)
    return parameter

cdef void plain_parameter_rule(PythonReader* reader, ParameterLists* lists, Terminal closing) noexcept nogil:
    cdef Value parameter = parameter_rule(reader, lists, closing), default = FALSE
    if consumes(reader, EQUALS_SIGN):
        if sees(reader, COMMA_SIGN) or sees(reader, CLOSE_PARENTHESIS):
            reject(reader, reader.next[-1].position, "expected default value expression")
        default = expression_rule(reader)
    if lists.star_position:
        add_item(reader.vm, &lists.keyword_only, parameter)
        add_item(reader.vm, &lists.keyword_defaults, default)
        return
    add_item(reader.vm, &lists.others, parameter)
    if default != FALSE:
        add_item(reader.vm, &lists.defaults, default)
    elif lists.defaults.head != NIL:
        reject(reader, node_position(parameter), "parameter without a default follows parameter with a default")

cdef void slash_rule(PythonReader* reader, ParameterLists* lists) noexcept nogil:
    cdef int64_t position = consume(reader).position
    if lists.star_position:
        reject(reader, position, "/ must be ahead of *")
    if lists.positional_only != NIL:
        reject(reader, position, "/ may appear only once")
    if lists.others.head == NIL:
        reject(reader, position, "at least one argument must precede /")
    lists.positional_only, lists.others = lists.others.head, start_list()

cdef void star_parameter_rule(PythonReader* reader, ParameterLists* lists, Terminal closing) noexcept nogil:
    if lists.star_position:
        reject(reader, reader.next.position, "* argument may appear only once")
    lists.star_position = consume(reader).position
    if not sees(reader, COMMA_SIGN) and not sees(reader, closing):
        lists.star = parameter_rule(reader, lists, closing)
        if sees(reader, EQUALS_SIGN):
            reject(reader, reader.next.position, "var-positional argument cannot have default value")

cdef Value parameters_rule(PythonReader* reader, Terminal closing) noexcept nogil:
    """Reads parameters up to `closing`, which is a colon for a lambda's."""
    cdef ListBuilder empty = start_list()
    cdef ParameterLists lists = ParameterLists(NIL, empty, FALSE, empty, empty, FALSE, empty, empty, 0)
    cdef Value node = make_node(reader.vm, PARAMETERS_NODE, reader.next.position, 7)
    while not sees(reader, closing) and not sees(reader, FIELD_COLON):
        if lists.stars != FALSE:
            reject(reader, reader.next.position, "arguments cannot follow var-keyword argument")
        if sees(reader, SLASH_SIGN):
            slash_rule(reader, &lists)
        elif sees(reader, STAR_SIGN):
            star_parameter_rule(reader, &lists, closing)
        elif consumes(reader, DOUBLE_STAR_SIGN):
            lists.stars = parameter_rule(reader, &lists, closing)
            if sees(reader, EQUALS_SIGN):
                reject(reader, reader.next.position, "var-keyword argument cannot have default value")
        else:
            plain_parameter_rule(reader, &lists, closing)
        if not consumes(reader, COMMA_SIGN):
            break
    if lists.star_position and lists.star == FALSE and lists.keyword_only.head == NIL:
        reject(reader, lists.star_position, "named arguments must follow bare *")
    reject_repeated(reader, lists.every.head, "duplicate argument '%s' in function definition")
    cdef Value* fields = fields_of(node)
    fields[0], fields[1], fields[2] = lists.positional_only, lists.others.head, lists.star
    fields[3], fields[4] = lists.keyword_only.head, lists.keyword_defaults.head
    fields[5], fields[6] = lists.stars, lists.defaults.head
    return node


cdef Value type_parameter_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = reader.next.position
    cdef int stars = 1 if consumes(reader, STAR_SIGN) else 2 if consumes(reader, DOUBLE_STAR_SIGN) else 0
    cdef Value name = name_rule(reader)
    if stars and sees(reader, COLON_SIGN):
        reject_naming(reader, reader.next.position, "cannot use bound with %s",
                      "TypeVarTuple" if stars == 1 else "ParamSpec")
    cdef Value bound = expression_rule(reader) if consumes(reader, COLON_SIGN) else FALSE
    return tree3(reader, TYPE_PARAMETER_NODE, position, name, bound, fixnum(stars))

cdef Value type_parameters_rule(PythonReader* reader) noexcept nogil:
    """Reads type parameters in their brackets, if there are any, and returns them as a list."""
    cdef ListBuilder found = start_list()
    if not consumes(reader, OPEN_BRACKET):
        return NIL
    while found.head == NIL or consumes(reader, COMMA_SIGN) and not sees(reader, CLOSE_BRACKET):
        add_item(reader.vm, &found, type_parameter_rule(reader))
    demand(reader, CLOSE_BRACKET)
    reject_repeated(reader, found.head, "duplicate type parameter '%s'")
    return found.head
