# Python's expressions, by recursive descent and precedence climbing. Each function named `..._rule` reads one thing of the
# grammar, from `reader.next` on.
#
# C does not say in what order it evaluates arguments. So no call has two arguments that move the reader or look at it.

cdef enum:
    MAX_OPEN_OPERANDS = 3 * MAX_SYNTAX_NESTING

ctypedef Value (*GrammarRule)(PythonReader* reader) noexcept nogil


cdef inline Value tree1(PythonReader* reader, Syntax kind, int64_t position, Value first) noexcept nogil:
    cdef Value node = make_node(reader.vm, kind, position, 1)
    fields_of(node)[0] = first
    return node

cdef Value tree2(PythonReader* reader, Syntax kind, int64_t position, Value first, Value second) noexcept nogil:
    cdef Value node = make_node(reader.vm, kind, position, 2)
    fields_of(node)[0], fields_of(node)[1] = first, second
    return node

cdef Value tree3(PythonReader* reader, Syntax kind, int64_t position, Value first, Value second, Value third) noexcept nogil:
    cdef Value node = make_node(reader.vm, kind, position, 3)
    fields_of(node)[0], fields_of(node)[1], fields_of(node)[2] = first, second, third
    return node

cdef Value blank_tree(PythonReader* reader, Syntax kind, int64_t position, int64_t count) noexcept nogil:
    """Makes a node whose fields are all FALSE, for the caller to fill as it reads them."""
    cdef Value node = make_node(reader.vm, kind, position, count)
    cdef int64_t index
    for index in range(count):
        fields_of(node)[index] = FALSE
    return node

cdef inline bint sees(PythonReader* reader, Terminal kind) noexcept nogil:
    return reader.next.kind == kind

cdef inline bint sees_expression(PythonReader* reader) noexcept nogil:
    return reader.next.kind <= STAR_SIGN

cdef inline bint sees_soft(PythonReader* reader, SoftKeyword word) noexcept nogil:
    return sees(reader, NAME_LEXEME) and reader.next.detail == word

cdef inline bint sees_name_before(PythonReader* reader, Terminal kind) noexcept nogil:
    return sees(reader, NAME_LEXEME) and reader.next[1].kind == kind

cdef inline bint sees_clause(PythonReader* reader) noexcept nogil:
    return sees(reader, FOR_WORD) or sees(reader, ASYNC_WORD) and reader.next[1].kind == FOR_WORD

cdef inline Lexeme* consume(PythonReader* reader) noexcept nogil:
    reader.next += 1
    return reader.next - 1

cdef inline bint consumes(PythonReader* reader, Terminal kind) noexcept nogil:
    if not sees(reader, kind):
        return False
    reader.next += 1
    return True

cdef inline Lexeme* demand(PythonReader* reader, Terminal kind) noexcept nogil:
    if unlikely(not sees(reader, kind)):
        reject_next(reader)
    return consume(reader)

cdef inline Value name_rule(PythonReader* reader) noexcept nogil:
    return demand(reader, NAME_LEXEME).value

cdef Value reject_next(PythonReader* reader) noexcept nogil:
    """Raises the error for a lexeme that the grammar has no place for."""
    cdef Lexeme* before = reader.next - 1
    if sees(reader, INDENT_LEXEME) or sees(reader, DEDENT_LEXEME):
        reject_layout(reader, reader.next.position, "IndentationError: unexpected indent" if sees(reader, INDENT_LEXEME)
                      else "IndentationError: unexpected unindent")
    if (sees_expression(reader) and reader.next > line_lexemes(reader) and before.position == reader.latest
            and before.kind == NAME_LEXEME and before.detail == FORMER_STATEMENT):
        reject_with(reader, before.position, "Missing parentheses in call to '%s'. Did you mean %s(...)?", before.value)
    return reject(reader, reader.next.position, "invalid syntax")

cdef inline void enter_nesting(PythonReader* reader) noexcept nogil:
    """Counts a level of recursion. `reader.nesting -= 1` closes it."""
    reader.nesting += 1
    if unlikely(reader.nesting > MAX_SYNTAX_NESTING):
        reject(reader, reader.next.position, "expression is nested more than 200 deep")

cdef inline int64_t enter_brackets(PythonReader* reader) noexcept nogil:
    """Consumes an opening bracket, and returns its position."""
    enter_nesting(reader)
    return consume(reader).position

cdef void reject_in_brackets(PythonReader* reader) noexcept nogil:
    cdef Lexeme* before = reader.next - 1
    if sees_expression(reader) and not (before.kind == NAME_LEXEME and (before.detail or sees(reader, STRING_LEXEME))):
        reject(reader, reader.latest, "invalid syntax. Perhaps you forgot a comma?")
    reject_next(reader)

cdef inline void leave_brackets(PythonReader* reader, Terminal closing) noexcept nogil:
    if unlikely(not consumes(reader, closing)):
        reject_in_brackets(reader)
    reader.nesting -= 1

cdef bint repeats_name(PythonReader* reader, Value name) noexcept nogil:
    """Enters a name in `vm.seen`, and says whether it was there. The caller clears that before it parses any more."""
    cdef int64_t count = reader.vm.seen.count
    charge(reader.vm, 4)
    map_put(reader.vm, &reader.vm.seen, name, TRUE)
    return reader.vm.seen.count == count

cdef void reject_repeated(PythonReader* reader, Value nodes, const char* message) noexcept nogil:
    """Raises an error if two of the nodes have the same name as their first field."""
    cdef Value node
    if nodes == NIL or cdr(reader.vm, nodes) == NIL:
        return
    while nodes != NIL:
        node, nodes = car(reader.vm, nodes), cdr(reader.vm, nodes)
        if fields_of(node)[0] != FALSE and repeats_name(reader, fields_of(node)[0]):
            reject_with(reader, node_position(node), message, fields_of(node)[0])
    clear_map(&reader.vm.seen)


cdef inline void flush_characters(PythonReader* reader, ListBuilder* parts, int64_t position) noexcept nogil:
    """Adds what `vm.text` has gathered to the parts of an f-string."""
    cdef Machine* vm = reader.vm
    if vm.text.count:
        add_item(vm, parts, tree1(reader, CONSTANT_NODE, position, finish_text(vm)))

cdef Value conversion_rule(PythonReader* reader) noexcept nogil:
    cdef Lexeme* mark = consume(reader)
    if not sees(reader, NAME_LEXEME):
        reject(reader, reader.next.position, "f-string: missing conversion character"
               if reader.next.kind in (FIELD_COLON, FIELD_END) else "f-string: invalid conversion character")
    if reader.next.position != mark.end:
        reject(reader, mark.position, "f-string: conversion type must come right after the exclamation mark")
    cdef Value name = name_rule(reader)
    if symbol_of(name).length != 1 or symbol_of(name).name[0] not in b"sra":
        reject_with(reader, mark.end, "f-string: invalid conversion character '%s': expected 's', 'r', or 'a'", name)
    return fixnum(symbol_of(name).name[0])

cdef Value field_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = enter_brackets(reader)
    cdef Value conversion = FALSE, specification = FALSE
    cdef ListBuilder parts = start_list()
    if reader.next.kind in (EQUALS_SIGN, EXCLAMATION_SIGN, FIELD_COLON, FIELD_END):
        reject_with(reader, reader.next.position, "f-string: valid expression required before '%s'",
                    character(reader.text[reader.next.position - 1]))
    if not sees_expression(reader) and not sees(reader, YIELD_WORD):
        reject(reader, reader.next.position, "f-string: expecting a valid expression after '{'")
    cdef Value value = unstarred(reader, assigned_rule(reader))
    if sees_expression(reader):
        reject_in_brackets(reader)
    cdef bint shows_source = consumes(reader, EQUALS_SIGN)
    if sees(reader, EXCLAMATION_SIGN):
        conversion = conversion_rule(reader)
    reader.vm.text.count = 0
    cdef int64_t colon = reader.next.position
    if consumes(reader, FIELD_COLON):
        f_string_parts_rule(reader, &parts, colon)
        flush_characters(reader, &parts, colon)
        specification, reader.vm.text.count = tree1(reader, JOINED_NODE, colon, parts.head), 0
    elif shows_source and conversion == FALSE:
        conversion = fixnum(c'r')
    if not sees(reader, FIELD_END):
        reject(reader, reader.next.position, "f-string: expecting ':' or '}'" if reader.next[-2].kind == EXCLAMATION_SIGN
               else "f-string: expecting '!', or ':', or '}'" if shows_source
               else "f-string: expecting '=', or '!', or ':', or '}'")
    leave_brackets(reader, FIELD_END)
    return tree3(reader, FORMATTED_NODE, position, value, conversion, specification)

cdef void f_string_parts_rule(PythonReader* reader, ListBuilder* parts, int64_t position) noexcept nogil:
    """Reads characters and fields. The characters after the last field stay in `vm.text`, for more to be joined to them."""
    while sees(reader, F_STRING_MIDDLE) or sees(reader, FIELD_START):
        if sees(reader, F_STRING_MIDDLE):
            put_python_string(reader, consume(reader))
            continue
        if reader.next.value:
            put_field_source(reader, reader.next)
        flush_characters(reader, parts, position)
        add_item(reader.vm, parts, field_rule(reader))

cdef inline bint is_quotation(Lexeme* lexeme) noexcept nogil:
    return lexeme.kind == STRING_LEXEME or lexeme.kind == F_STRING_START

cdef Value strings_rule(PythonReader* reader) noexcept nogil:
    """Reads strings that stand side by side, and joins them."""
    cdef Machine* vm = reader.vm
    cdef Lexeme* first = reader.next
    cdef ListBuilder parts = start_list()
    cdef bint is_formatted = False
    if sees(reader, STRING_LEXEME) and not first.detail & ~RAW_QUOTATION and not is_quotation(first + 1):
        reader.next += 1
        return tree1(reader, CONSTANT_NODE, first.position,
                     text_from_chars(vm, reader.text + first.value, quoted_length(first)))
    vm.text.count = 0
    reserve_text(vm, 0)
    while is_quotation(reader.next):
        if (reader.next.detail ^ first.detail) & BYTES_QUOTATION:
            reject(reader, first.position, "cannot mix bytes and nonbytes literals")
        if consumes(reader, F_STRING_START):
            f_string_parts_rule(reader, &parts, first.position)
            demand(reader, F_STRING_END)
            is_formatted = True
        else:
            put_python_string(reader, consume(reader))
    if is_formatted:
        flush_characters(reader, &parts, first.position)
        return tree1(reader, JOINED_NODE, first.position, parts.head)
    return tree1(reader, CONSTANT_NODE, first.position, gathered_bytes(vm) if first.detail & BYTES_QUOTATION
                 else finish_text(vm))


cdef Value more_items_rule(PythonReader* reader, Value first, GrammarRule item_rule) noexcept nogil:
    """Reads the items that follow the first, each after a comma, and any last comma. Returns them all as a list."""
    cdef ListBuilder found = start_list()
    add_item(reader.vm, &found, first)
    while consumes(reader, COMMA_SIGN) and sees_expression(reader):
        add_item(reader.vm, &found, item_rule(reader))
    return found.head

cdef inline Value bare_tuple_rule(PythonReader* reader, GrammarRule item_rule) noexcept nogil:
    """Reads one item, or a tuple of them that has no parentheses."""
    cdef int64_t position = reader.next.position
    cdef Value first = item_rule(reader)
    if not sees(reader, COMMA_SIGN):
        return first
    return tree1(reader, TUPLE_NODE, position, more_items_rule(reader, first, item_rule))

cdef Value starred_rule(PythonReader* reader, GrammarRule operand_rule) noexcept nogil:
    cdef int64_t position = consume(reader).position
    return tree1(reader, STARRED_NODE, position, operand_rule(reader))

cdef inline Value unstarred(PythonReader* reader, Value node) noexcept nogil:
    if unlikely(syntax_of(node) == STARRED_NODE):
        reject(reader, node_position(node), "can't use starred expression here")
    return node

cdef Value bitwise_rule(PythonReader* reader) noexcept nogil:
    return operation_rule(reader, BIT_OR_PRECEDENCE)

cdef Value star_expression_rule(PythonReader* reader) noexcept nogil:
    return starred_rule(reader, bitwise_rule) if sees(reader, STAR_SIGN) else expression_rule(reader)

cdef Value display_item_rule(PythonReader* reader) noexcept nogil:
    return starred_rule(reader, bitwise_rule) if sees(reader, STAR_SIGN) else named_expression_rule(reader)

cdef Value star_target_rule(PythonReader* reader) noexcept nogil:
    return starred_rule(reader, bitwise_rule) if sees(reader, STAR_SIGN) else bitwise_rule(reader)

cdef Value star_expressions_rule(PythonReader* reader) noexcept nogil:
    return unstarred(reader, bare_tuple_rule(reader, star_expression_rule))

cdef Value loop_target_rule(PythonReader* reader) noexcept nogil:
    """Reads what stands between `for` and `in`, and the `in`."""
    cdef Value target = bare_tuple_rule(reader, star_target_rule)
    require_target(reader, target)
    demand(reader, IN_WORD)
    return target

cdef Value yield_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = consume(reader).position
    if consumes(reader, FROM_WORD):
        return tree1(reader, YIELD_FROM_NODE, position, expression_rule(reader))
    return tree1(reader, YIELD_NODE, position, star_expressions_rule(reader) if sees_expression(reader) else FALSE)

cdef Value assigned_rule(PythonReader* reader) noexcept nogil:
    """Reads what may stand on either side of `=`. It may be a lone STARRED_NODE, which neither side allows."""
    return yield_rule(reader) if sees(reader, YIELD_WORD) else bare_tuple_rule(reader, star_expression_rule)


cdef Value comprehension_rule(PythonReader* reader, Syntax kind, int64_t position, Value item) noexcept nogil:
    """Reads the clauses that follow a comprehension's item."""
    cdef ListBuilder conditions, clauses = start_list()
    cdef Value clause
    if syntax_of(item) == STARRED_NODE:
        reject(reader, node_position(item), "iterable unpacking cannot be used in comprehension")
    while sees_clause(reader):
        clause, conditions = blank_tree(reader, CLAUSE_NODE, reader.next.position, 4), start_list()
        fields_of(clause)[3] = boolean(consumes(reader, ASYNC_WORD))
        reader.next += 1
        fields_of(clause)[0] = loop_target_rule(reader)
        fields_of(clause)[1] = operation_rule(reader, OR_PRECEDENCE)
        while consumes(reader, IF_WORD):
            add_item(reader.vm, &conditions, operation_rule(reader, OR_PRECEDENCE))
        fields_of(clause)[2] = conditions.head
        add_item(reader.vm, &clauses, clause)
    return tree2(reader, kind, position, item, clauses.head)

cdef Value display_rule(PythonReader* reader, Syntax kind, int64_t position, Value first) noexcept nogil:
    """Reads the rest of a list or a set, or of its comprehension, up to the closing bracket."""
    if sees_clause(reader):
        return comprehension_rule(reader, LIST_COMPREHENSION_NODE if kind == LIST_NODE else SET_COMPREHENSION_NODE,
                                  position, first)
    cdef Value found = more_items_rule(reader, first, display_item_rule)
    if sees_clause(reader):
        reject(reader, node_position(first), "did you forget parentheses around the comprehension target?")
    return tree1(reader, kind, position, found)

cdef Value parenthesized_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = enter_brackets(reader)
    cdef Value node
    if sees(reader, CLOSE_PARENTHESIS):
        node = tree1(reader, TUPLE_NODE, position, NIL)
    elif sees(reader, YIELD_WORD):
        node = yield_rule(reader)
    else:
        node = display_item_rule(reader)
        if sees(reader, COMMA_SIGN):
            node = tree1(reader, TUPLE_NODE, position, more_items_rule(reader, node, display_item_rule))
        elif sees_clause(reader):
            node = comprehension_rule(reader, GENERATOR_NODE, position, node)
    leave_brackets(reader, CLOSE_PARENTHESIS)
    if syntax_of(node) == STARRED_NODE:
        reject(reader, node_position(node), "cannot use starred expression here")
    return node

cdef Value bracketed_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = enter_brackets(reader)
    cdef Value node = (tree1(reader, LIST_NODE, position, NIL) if sees(reader, CLOSE_BRACKET)
                       else display_rule(reader, LIST_NODE, position, display_item_rule(reader)))
    leave_brackets(reader, CLOSE_BRACKET)
    return node

cdef Value dict_value_rule(PythonReader* reader, Value key) noexcept nogil:
    """Reads the colon and the value after a key. For the key FALSE, it reads `**` and a mapping."""
    if key == FALSE:
        reader.next += 1
        return bitwise_rule(reader)
    if not consumes(reader, COLON_SIGN):
        reject(reader, reader.next[-1].end - 1, "':' expected after dictionary key")
    if sees(reader, STAR_SIGN):
        reject(reader, reader.next.position, "cannot use a starred expression in a dictionary value")
    if sees(reader, COMMA_SIGN) or sees(reader, CLOSE_BRACE):
        reject(reader, reader.next[-1].position, "expression expected after dictionary key and ':'")
    return expression_rule(reader)

cdef Value dict_rule(PythonReader* reader, int64_t position, Value key) noexcept nogil:
    """Reads the rest of a dict, or of its comprehension, from its first key up to the closing brace."""
    cdef ListBuilder keys = start_list(), values = start_list()
    cdef Value value = dict_value_rule(reader, key)
    if sees_clause(reader):
        if key == FALSE:
            reject(reader, position + 1, "dict unpacking cannot be used in dict comprehension")
        value = tree1(reader, TUPLE_NODE, node_position(key), list2(reader.vm, key, value))
        return comprehension_rule(reader, DICT_COMPREHENSION_NODE, position, value)
    while True:
        add_item(reader.vm, &keys, key)
        add_item(reader.vm, &values, value)
        if not consumes(reader, COMMA_SIGN) or sees(reader, CLOSE_BRACE):
            return tree2(reader, DICT_NODE, position, keys.head, values.head)
        key = FALSE if sees(reader, DOUBLE_STAR_SIGN) else expression_rule(reader)
        value = dict_value_rule(reader, key)

cdef Value braced_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = enter_brackets(reader)
    cdef bint may_be_key = not sees(reader, STAR_SIGN) and not sees_name_before(reader, WALRUS_SIGN)
    cdef Value node
    if sees(reader, CLOSE_BRACE):
        node = tree2(reader, DICT_NODE, position, NIL, NIL)
    else:
        node = FALSE if sees(reader, DOUBLE_STAR_SIGN) else display_item_rule(reader)
        node = (dict_rule(reader, position, node) if node == FALSE or may_be_key and sees(reader, COLON_SIGN)
                else display_rule(reader, SET_NODE, position, node))
    leave_brackets(reader, CLOSE_BRACE)
    return node

cdef inline Value atom_rule(PythonReader* reader) noexcept nogil:
    cdef Lexeme* first = reader.next
    if first.kind in (NAME_LEXEME, NUMBER_LEXEME, IMAGINARY_LEXEME, CONSTANT_WORD, ELLIPSIS_SIGN):
        reader.next += 1
        return tree1(reader, NAME_NODE if first.kind == NAME_LEXEME else IMAGINARY_NODE if first.kind == IMAGINARY_LEXEME
                     else CONSTANT_NODE, first.position, first.value)
    if is_quotation(first):
        return strings_rule(reader)
    if first.kind == OPEN_PARENTHESIS:
        return parenthesized_rule(reader)
    if first.kind == OPEN_BRACKET:
        return bracketed_rule(reader)
    return braced_rule(reader) if first.kind == OPEN_BRACE else reject_next(reader)


cdef Value keyword_argument_rule(PythonReader* reader) noexcept nogil:
    cdef Lexeme* first = consume(reader)
    if first.kind == NAME_LEXEME:
        reader.next += 1
        if sees(reader, COMMA_SIGN) or sees(reader, CLOSE_PARENTHESIS):
            reject(reader, first.position, "expected argument value expression")
    cdef Value value = expression_rule(reader)
    return tree2(reader, KEYWORD_NODE, first.position, first.value, value)

cdef Value positional_argument_rule(PythonReader* reader) noexcept nogil:
    cdef Value argument = (starred_rule(reader, expression_rule) if sees(reader, STAR_SIGN) else
                           walrus_rule(reader) if sees_name_before(reader, WALRUS_SIGN) else expression_rule(reader))
    if unlikely(sees(reader, EQUALS_SIGN)):
        if syntax_of(argument) == STARRED_NODE:
            reject(reader, node_position(argument), "cannot assign to iterable argument unpacking")
        if syntax_of(argument) == CONSTANT_NODE and reader.next[-1].kind == CONSTANT_WORD:
            reject_node(reader, argument, "cannot assign to %s")
        reject(reader, node_position(argument), 'expression cannot contain assignment, perhaps you meant "=="?')
    return argument

cdef void arguments_rule(PythonReader* reader, Value* found, bint allows_generator) noexcept nogil:
    """Reads arguments in their parentheses. Puts the positional ones in `found[0]`, and the keywords in `found[1]`."""
    cdef int64_t position = enter_brackets(reader)
    cdef ListBuilder arguments = start_list(), keywords = start_list()
    cdef bint has_unpacked = False
    cdef Value argument
    while not sees(reader, CLOSE_PARENTHESIS):
        if sees(reader, DOUBLE_STAR_SIGN) or sees_name_before(reader, EQUALS_SIGN):
            has_unpacked |= sees(reader, DOUBLE_STAR_SIGN)
            add_item(reader.vm, &keywords, keyword_argument_rule(reader))
        else:
            argument = positional_argument_rule(reader)
            if sees_clause(reader) and allows_generator:
                argument = comprehension_rule(reader, GENERATOR_NODE, position, argument)
                if arguments.head != NIL or keywords.head != NIL or sees(reader, COMMA_SIGN):
                    reject(reader, node_position(fields_of(argument)[0]), "Generator expression must be parenthesized")
            if unlikely(keywords.head != NIL):
                require_argument_order(reader, argument, has_unpacked)
            add_item(reader.vm, &arguments, argument)
        if not consumes(reader, COMMA_SIGN):
            break
    leave_brackets(reader, CLOSE_PARENTHESIS)
    reject_repeated(reader, keywords.head, "keyword argument repeated: %s")
    found[0], found[1] = arguments.head, keywords.head

cdef void require_argument_order(PythonReader* reader, Value argument, bint has_unpacked) noexcept nogil:
    """Checks a positional argument that follows a keyword or, with `has_unpacked`, a `**`."""
    if syntax_of(argument) != STARRED_NODE:
        reject(reader, node_position(argument), "positional argument follows keyword argument unpacking" if has_unpacked
               else "positional argument follows keyword argument")
    if has_unpacked:
        reject(reader, node_position(argument), "iterable argument unpacking follows keyword argument unpacking")

cdef Value slice_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = reader.next.position
    cdef Value lower = FALSE, upper = FALSE, step = FALSE
    if sees(reader, STAR_SIGN):
        return starred_rule(reader, expression_rule)
    if sees_name_before(reader, WALRUS_SIGN):
        return walrus_rule(reader)
    if not sees(reader, COLON_SIGN):
        lower = named_expression_rule(reader)
    if not consumes(reader, COLON_SIGN):
        return lower
    if sees_expression(reader):
        upper = expression_rule(reader)
    if consumes(reader, COLON_SIGN) and sees_expression(reader):
        step = expression_rule(reader)
    return tree3(reader, SLICE_NODE, position, lower, upper, step)

cdef Value subscript_rule(PythonReader* reader) noexcept nogil:
    """Reads an index in its brackets."""
    enter_brackets(reader)
    cdef int64_t position = reader.next.position
    cdef ListBuilder found = start_list()
    cdef Value index = slice_rule(reader)
    if sees(reader, COMMA_SIGN) or syntax_of(index) == STARRED_NODE:
        add_item(reader.vm, &found, index)
        while consumes(reader, COMMA_SIGN) and not sees(reader, CLOSE_BRACKET):
            add_item(reader.vm, &found, slice_rule(reader))
        index = tree1(reader, TUPLE_NODE, position, found.head)
    leave_brackets(reader, CLOSE_BRACKET)
    return index

cdef Value primary_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = reader.next.position
    cdef Value node = atom_rule(reader)
    while True:
        if consumes(reader, DOT_SIGN):
            node = tree2(reader, ATTRIBUTE_NODE, position, node, name_rule(reader))
        elif sees(reader, OPEN_PARENTHESIS):
            node = tree3(reader, CALL_NODE, position, node, NIL, NIL)
            arguments_rule(reader, fields_of(node) + 1, True)
        elif sees(reader, OPEN_BRACKET):
            node = tree2(reader, SUBSCRIPT_NODE, position, node, subscript_rule(reader))
        else:
            return node


cdef inline Value nested_operand_rule(PythonReader* reader, int precedence) noexcept nogil:
    """Reads the operand of an operator that can be repeated without brackets: a prefix one, or `**`."""
    enter_nesting(reader)
    reader.next += 1
    cdef Value operand = operation_rule(reader, precedence)
    reader.nesting -= 1
    return operand

cdef inline Value right_operand_rule(PythonReader* reader, int precedence) noexcept nogil:
    """Reads the operand after an operator of that precedence."""
    reader.operands += 1
    if unlikely(reader.operands > MAX_OPEN_OPERANDS):
        reject(reader, reader.next.position, "expression is nested more than 200 deep")
    cdef Value operand = operation_rule(reader, precedence + 1)
    reader.operands -= 1
    return operand

cdef Value boolean_rule(PythonReader* reader, int64_t position, Value first) noexcept nogil:
    cdef int precedence = reader.next.precedence
    cdef ListBuilder operands = start_list()
    add_item(reader.vm, &operands, first)
    while reader.next.precedence == precedence:
        reader.next += 1
        add_item(reader.vm, &operands, right_operand_rule(reader, precedence))
    return tree1(reader, OR_NODE if precedence == OR_PRECEDENCE else AND_NODE, position, operands.head)

cdef Value comparison_rule(PythonReader* reader, int64_t position, Value left) noexcept nogil:
    cdef ListBuilder operators = start_list(), operands = start_list()
    cdef int relation
    while reader.next.precedence == COMPARISON_PRECEDENCE:
        relation = consume(reader).detail
        if relation == NOT_IN_OPERATOR:
            demand(reader, IN_WORD)
        elif relation == IS_OPERATOR and consumes(reader, NOT_WORD):
            relation = IS_NOT_OPERATOR
        add_item(reader.vm, &operators, fixnum(relation))
        add_item(reader.vm, &operands, right_operand_rule(reader, COMPARISON_PRECEDENCE))
    return tree3(reader, COMPARE_NODE, position, left, operators.head, operands.head)

cdef Value operation_rule(PythonReader* reader, int least) noexcept nogil:
    """Reads an expression whose operators have at least that precedence."""
    cdef Lexeme* sign = reader.next
    cdef int64_t position = sign.position
    cdef Value left, right
    if sign.kind == NOT_WORD and least <= NOT_PRECEDENCE:
        left = tree1(reader, NOT_NODE, position, nested_operand_rule(reader, NOT_PRECEDENCE))
    elif PLUS_SIGN <= sign.kind <= TILDE_SIGN:
        right = nested_operand_rule(reader, UNARY_PRECEDENCE)
        left = tree2(reader, UNARY_NODE, position, fixnum(NEGATIVE_OPERATOR if sign.kind == MINUS_SIGN else
                                                          POSITIVE_OPERATOR if sign.kind == PLUS_SIGN else INVERT_OPERATOR),
                     right)
    elif consumes(reader, AWAIT_WORD):
        left = tree1(reader, AWAIT_NODE, position, primary_rule(reader))
    else:
        left = primary_rule(reader)
    while reader.next.precedence >= least:
        sign = reader.next
        if sign.precedence <= AND_PRECEDENCE:
            left = boolean_rule(reader, position, left)
        elif sign.precedence == COMPARISON_PRECEDENCE:
            left = comparison_rule(reader, position, left)
        else:
            right = (nested_operand_rule(reader, UNARY_PRECEDENCE) if sign.precedence == POWER_PRECEDENCE
                     else right_operand_rule(reader, consume(reader).precedence))
            left = tree3(reader, BINARY_NODE, position, left, fixnum(sign.detail), right)
    reader.latest = position
    return left

cdef Value lambda_rule(PythonReader* reader) noexcept nogil:
    enter_nesting(reader)
    cdef int64_t position = consume(reader).position
    cdef Value parameters = parameters_rule(reader, COLON_SIGN)
    if sees(reader, FIELD_COLON):
        reject(reader, position, "f-string: lambda expressions are not allowed without parentheses")
    demand(reader, COLON_SIGN)
    cdef Value body = expression_rule(reader)
    reader.nesting -= 1
    return tree3(reader, LAMBDA_NODE, position, parameters, body, fixnum(reader.next[-1].end))

cdef Value conditional_rule(PythonReader* reader, int64_t position, Value then) noexcept nogil:
    enter_nesting(reader)
    reader.next += 1
    cdef Value test = operation_rule(reader, OR_PRECEDENCE)
    if not sees(reader, ELSE_WORD) and not sees(reader, COLON_SIGN):
        reject(reader, position, "expected 'else' after 'if' expression")
    demand(reader, ELSE_WORD)
    cdef Value otherwise = expression_rule(reader)
    reader.nesting -= 1
    return tree3(reader, CONDITIONAL_NODE, position, test, then, otherwise)

cdef Value expression_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = reader.next.position
    if sees(reader, LAMBDA_WORD):
        return lambda_rule(reader)
    cdef Value node = operation_rule(reader, OR_PRECEDENCE)
    return conditional_rule(reader, position, node) if sees(reader, IF_WORD) else node

cdef Value walrus_rule(PythonReader* reader) noexcept nogil:
    cdef Value target = tree1(reader, NAME_NODE, reader.next.position, reader.next.value)
    reader.next += 2
    return tree2(reader, NAMED_NODE, node_position(target), target, expression_rule(reader))

cdef Value named_expression_rule(PythonReader* reader) noexcept nogil:
    if sees_name_before(reader, WALRUS_SIGN):
        return walrus_rule(reader)
    cdef Value node = expression_rule(reader)
    if unlikely(sees(reader, WALRUS_SIGN)):
        reject_node(reader, node, "cannot use assignment expressions with %s")
    if unlikely(sees(reader, EQUALS_SIGN)) and reader.next[1].kind < STAR_SIGN:
        reject_equals(reader, node)
    return node
