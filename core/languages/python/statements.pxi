# Python's statements, and `parse_python`, which reads a whole text.
#
# Going on to the next line overwrites the lexemes, so a compound statement keeps positions and not pointers.

cdef void newline_rule(PythonReader* reader) noexcept nogil:
    reader.line_end = demand(reader, NEWLINE_LEXEME)[-1].end
    lex_line(reader)


cdef Value annotated_rule(PythonReader* reader, Lexeme* first, Value target) noexcept nogil:
    reader.next += 1
    cdef Value annotation = annotation_rule(reader, expression_rule)
    if syntax_of(target) in (TUPLE_NODE, LIST_NODE):
        reject_node(reader, target, "only single target (not %s) can be annotated")
    if not is_single_target(target):
        reject(reader, node_position(target), "illegal target for annotation")
    cdef Value node = blank_tree(reader, ANNOTATED_NODE, first.position, 4)
    fields_of(node)[0], fields_of(node)[1] = target, annotation
    if consumes(reader, EQUALS_SIGN):
        fields_of(node)[2] = unstarred(reader, assigned_rule(reader))
    fields_of(node)[3] = boolean(syntax_of(target) == NAME_NODE and first.kind == NAME_LEXEME)
    return node

cdef Value augmented_rule(PythonReader* reader, int64_t position, Value target) noexcept nogil:
    cdef Value sign = fixnum(consume(reader).detail), value = unstarred(reader, assigned_rule(reader))
    if not is_single_target(target):
        reject_node(reader, target, "'%s' is an illegal expression for augmented assignment")
    return tree3(reader, AUGMENTED_NODE, position, target, sign, value)

cdef Value assignment_rule(PythonReader* reader, Lexeme* first, Value value) noexcept nogil:
    """Reads the rest of an assignment. What has been read as `value` turns out to be a target whenever `=` follows it."""
    cdef ListBuilder targets = start_list()
    cdef Value target
    if first.kind == YIELD_WORD:
        reject(reader, first.position, "assignment to yield expression not possible")
    while consumes(reader, EQUALS_SIGN):
        target, value = value, assigned_rule(reader)
        if not is_single_target(target):
            if targets.head == NIL and not sees(reader, EQUALS_SIGN):
                reject_equals(reader, target)
            require_target(reader, target)
        add_item(reader.vm, &targets, target)
    return tree2(reader, ASSIGN_NODE, first.position, targets.head, unstarred(reader, value))

cdef inline Value expression_statement_rule(PythonReader* reader) noexcept nogil:
    cdef Lexeme* first = reader.next
    cdef Value node = assigned_rule(reader)
    if sees(reader, EQUALS_SIGN):
        return assignment_rule(reader, first, node)
    if sees(reader, AUGMENTED_SIGN):
        return augmented_rule(reader, first.position, node)
    if sees(reader, COLON_SIGN):
        return annotated_rule(reader, first, node)
    return tree1(reader, EXPRESSION_NODE, first.position, unstarred(reader, node))

cdef Value dotted_name_rule(PythonReader* reader) noexcept nogil:
    cdef Machine* vm = reader.vm
    cdef Symbol* part
    vm.text.count = 0
    while True:
        part = symbol_of(name_rule(reader))
        put_chars(vm, part.name, part.length)
        if not consumes(reader, DOT_SIGN):
            return intern(vm, vm.text.data, vm.text.count)
        put_char(vm, c'.')

cdef Value alias_rule(PythonReader* reader, bint is_dotted) noexcept nogil:
    cdef int64_t position = reader.next.position
    cdef Value name = dotted_name_rule(reader) if is_dotted else name_rule(reader)
    return tree2(reader, ALIAS_NODE, position, name, name_rule(reader) if consumes(reader, AS_WORD) else FALSE)

cdef Value import_rule(PythonReader* reader, int64_t position) noexcept nogil:
    cdef ListBuilder aliases = start_list()
    while aliases.head == NIL or consumes(reader, COMMA_SIGN):
        add_item(reader.vm, &aliases, alias_rule(reader, True))
    if sees(reader, FROM_WORD):
        reject(reader, position, "Did you mean to use 'from ... import ...' instead?")
    return tree1(reader, IMPORT_NODE, position, aliases.head)

cdef Value imported_names_rule(PythonReader* reader) noexcept nogil:
    cdef ListBuilder aliases = start_list()
    cdef int64_t position = reader.next.position
    if consumes(reader, STAR_SIGN):
        return list1(reader.vm, tree2(reader, ALIAS_NODE, position, intern_ascii(reader.vm, "*"), FALSE))
    cdef bint is_enclosed = consumes(reader, OPEN_PARENTHESIS)
    while aliases.head == NIL or consumes(reader, COMMA_SIGN) and not sees(reader, CLOSE_PARENTHESIS):
        if aliases.head != NIL and sees(reader, NEWLINE_LEXEME):
            reject(reader, reader.next.position, "trailing comma not allowed without surrounding parentheses")
        add_item(reader.vm, &aliases, alias_rule(reader, False))
    if is_enclosed:
        demand(reader, CLOSE_PARENTHESIS)
    return aliases.head

cdef Value import_from_rule(PythonReader* reader, int64_t position) noexcept nogil:
    cdef int64_t level = 0
    while sees(reader, DOT_SIGN) or sees(reader, ELLIPSIS_SIGN):
        level += 1 if consume(reader).kind == DOT_SIGN else 3
    cdef Value module = FALSE if level and sees(reader, IMPORT_WORD) else dotted_name_rule(reader)
    demand(reader, IMPORT_WORD)
    return tree3(reader, IMPORT_FROM_NODE, position, module, imported_names_rule(reader), fixnum(level))

cdef Value names_rule(PythonReader* reader) noexcept nogil:
    cdef ListBuilder found = start_list()
    while found.head == NIL or consumes(reader, COMMA_SIGN):
        add_item(reader.vm, &found, name_rule(reader))
    return found.head

cdef Value type_alias_rule(PythonReader* reader, int64_t position) noexcept nogil:
    cdef Value name = name_rule(reader), parameters = type_parameters_rule(reader)
    demand(reader, EQUALS_SIGN)
    return tree3(reader, TYPE_ALIAS_NODE, position, name, parameters, expression_rule(reader))

cdef Value keyword_statement_rule(PythonReader* reader) noexcept nogil:
    """Reads a simple statement that starts with a keyword of its own."""
    cdef int64_t position = reader.next.position
    cdef int kind = consume(reader).kind
    cdef Value first
    if kind == RETURN_WORD:
        return tree1(reader, RETURN_NODE, position, star_expressions_rule(reader) if sees_expression(reader) else FALSE)
    if kind in (PASS_WORD, BREAK_WORD, CONTINUE_WORD):
        return blank_tree(reader, PASS_NODE if kind == PASS_WORD else BREAK_NODE if kind == BREAK_WORD else CONTINUE_NODE,
                          position, 0)
    if kind == RAISE_WORD:
        first = expression_rule(reader) if sees_expression(reader) else FALSE
        return tree2(reader, RAISE_NODE, position, first,
                     expression_rule(reader) if first != FALSE and consumes(reader, FROM_WORD) else FALSE)
    if kind == ASSERT_WORD:
        first = expression_rule(reader)
        return tree2(reader, ASSERT_NODE, position, first,
                     expression_rule(reader) if consumes(reader, COMMA_SIGN) else FALSE)
    if kind == DEL_WORD:
        first = more_items_rule(reader, star_expression_rule(reader), star_expression_rule)
        require_deletable(reader, first)
        return tree1(reader, DELETE_NODE, position, first)
    if kind in (GLOBAL_WORD, NONLOCAL_WORD):
        return tree1(reader, GLOBAL_NODE if kind == GLOBAL_WORD else NONLOCAL_NODE, position, names_rule(reader))
    if kind == IMPORT_WORD:
        return import_rule(reader, position)
    if kind == FROM_WORD:
        return import_from_rule(reader, position)
    reader.next -= 1
    return reject_next(reader)

cdef inline Value simple_statement_rule(PythonReader* reader) noexcept nogil:
    if sees_soft(reader, SOFT_TYPE) and sees_name_before(reader, NAME_LEXEME):
        return type_alias_rule(reader, consume(reader).position)
    if sees_expression(reader) or sees(reader, YIELD_WORD):
        return expression_statement_rule(reader)
    return keyword_statement_rule(reader)

cdef void simple_line_rule(PythonReader* reader, ListBuilder* body) noexcept nogil:
    while True:
        add_item(reader.vm, body, simple_statement_rule(reader))
        if not consumes(reader, SEMICOLON_SIGN) or sees(reader, NEWLINE_LEXEME):
            break
    newline_rule(reader)


cdef void colon_rule(PythonReader* reader) noexcept nogil:
    if sees(reader, NEWLINE_LEXEME) or not sees(reader, COLON_SIGN) and reader.next[-1].kind in (
            ELSE_WORD, TRY_WORD, FINALLY_WORD):
        reject(reader, reader.next.position, "expected ':'")
    demand(reader, COLON_SIGN)

cdef void indent_rule(PythonReader* reader, const char* what, int64_t position) noexcept nogil:
    """Goes on to an indented line, for the statement at `position` that `what` describes."""
    newline_rule(reader)
    if not consumes(reader, INDENT_LEXEME):
        start_message(reader.vm, FALSE, "IndentationError: expected an indented block after ")
        put_ascii(reader.vm, what)
        put_syntax_message(reader.vm, " on line %s", line_number_at(reader, position))
        raise_syntax_message(reader.vm, reader.origin, min(reader.next.position, reader.length))

cdef Value suite_rule(PythonReader* reader, const char* what, int64_t position) noexcept nogil:
    """Reads a colon and the statements that it governs."""
    cdef ListBuilder body = start_list()
    colon_rule(reader)
    if not sees(reader, NEWLINE_LEXEME):
        simple_line_rule(reader, &body)
        return body.head
    indent_rule(reader, what, position)
    while not consumes(reader, DEDENT_LEXEME):
        statement_rule(reader, &body)
    return body.head

cdef Value else_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = reader.next.position
    return suite_rule(reader, "'else' statement", position) if consumes(reader, ELSE_WORD) else NIL

cdef Value guarded_suite_rule(PythonReader* reader, Syntax kind, const char* what) noexcept nogil:
    """Reads `if`, `elif` or `while`, with its test and its body. The caller fills in what follows."""
    cdef int64_t position = consume(reader).position
    cdef Value test = named_expression_rule(reader)
    return tree3(reader, kind, position, test, suite_rule(reader, what, position), NIL)

cdef Value if_rule(PythonReader* reader) noexcept nogil:
    cdef Value following, first = guarded_suite_rule(reader, IF_NODE, "'if' statement"), last = first
    while sees(reader, ELIF_WORD):
        following = guarded_suite_rule(reader, IF_NODE, "'elif' statement")
        fields_of(last)[2] = list1(reader.vm, following)
        last = following
    fields_of(last)[2] = else_rule(reader)
    return first

cdef Value while_rule(PythonReader* reader) noexcept nogil:
    cdef Value node = guarded_suite_rule(reader, WHILE_NODE, "'while' statement")
    fields_of(node)[2] = else_rule(reader)
    return node

cdef Value for_rule(PythonReader* reader) noexcept nogil:
    cdef Value node = blank_tree(reader, FOR_NODE, reader.next.position, 5)
    cdef Value* fields = fields_of(node)
    fields[4] = boolean(consumes(reader, ASYNC_WORD))
    reader.next += 1
    fields[0] = loop_target_rule(reader)
    fields[1] = star_expressions_rule(reader)
    fields[2] = suite_rule(reader, "'for' statement", node_position(node))
    fields[3] = else_rule(reader)
    return node


cdef bint encloses_with_items(Lexeme* lexeme) noexcept nogil:
    """Says whether the parenthesis after `with` holds the statement's items, rather than starting the first of them."""
    cdef int depth = 1, lambdas = 0     # whose parameters have not ended
    if lexeme.kind != OPEN_PARENTHESIS or lexeme[1].kind in (CLOSE_PARENTHESIS, YIELD_WORD):
        return False
    while depth:
        lexeme += 1
        depth += (OPEN_PARENTHESIS <= lexeme.kind <= OPEN_BRACE) - (CLOSE_PARENTHESIS <= lexeme.kind <= CLOSE_BRACE)
        depth += (lexeme.kind == FIELD_START) - (lexeme.kind == FIELD_END)
        if depth == 1:
            lambdas += (lexeme.kind == LAMBDA_WORD) - (lexeme.kind == COLON_SIGN)
            if lexeme.kind in (WALRUS_SIGN, FOR_WORD) or (
                    lexeme.kind == STAR_SIGN and not lambdas and lexeme[-1].kind in (OPEN_PARENTHESIS, COMMA_SIGN)):
                return False
    return lexeme[1].kind in (COLON_SIGN, NEWLINE_LEXEME)

cdef Value with_item_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = reader.next.position
    cdef Value manager = expression_rule(reader), target = FALSE
    if consumes(reader, AS_WORD):
        target = star_expression_rule(reader)
        require_target(reader, target)
    return tree2(reader, WITH_ITEM_NODE, position, manager, target)

cdef Value with_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = reader.next.position
    cdef Value is_async = boolean(consumes(reader, ASYNC_WORD))
    cdef ListBuilder found = start_list()
    reader.next += 1
    cdef bint is_enclosed = encloses_with_items(reader.next)
    if is_enclosed:
        enter_brackets(reader)
    while found.head == NIL or consumes(reader, COMMA_SIGN) and not sees(reader, CLOSE_PARENTHESIS):
        add_item(reader.vm, &found, with_item_rule(reader))
    if is_enclosed:
        leave_brackets(reader, CLOSE_PARENTHESIS)
    return tree3(reader, WITH_NODE, position, found.head, suite_rule(reader, "'with' statement", position), is_async)


cdef Value handler_rule(PythonReader* reader, bint has_star) noexcept nogil:
    cdef int64_t position = consume(reader).position
    cdef Value caught = FALSE, name = FALSE
    if consumes(reader, STAR_SIGN) != has_star:
        reject(reader, position, "cannot have both 'except' and 'except*' on the same 'try'")
    if not sees(reader, COLON_SIGN) and not sees(reader, NEWLINE_LEXEME):
        caught = expression_rule(reader)
        if sees(reader, COMMA_SIGN):
            reject(reader, node_position(caught), "multiple exception types must be parenthesized")
        if consumes(reader, AS_WORD):
            name = name_rule(reader)
    elif has_star:
        reject(reader, reader.next.position, "expected one or more exception types")
    cdef Value body = suite_rule(reader, "'except*' statement" if has_star else "'except' statement", position)
    if caught == FALSE and sees(reader, EXCEPT_WORD):
        reject(reader, position, "default 'except:' must be last")
    return tree3(reader, HANDLER_NODE, position, caught, name, body)

cdef Value try_rule(PythonReader* reader) noexcept nogil:
    cdef Value node = blank_tree(reader, TRY_NODE, consume(reader).position, 5)
    cdef Value* fields = fields_of(node)
    cdef ListBuilder handlers = start_list()
    fields[0] = suite_rule(reader, "'try' statement", node_position(node))
    if not sees(reader, EXCEPT_WORD) and not sees(reader, FINALLY_WORD):
        reject(reader, min(reader.next.position, reader.length), "expected 'except' or 'finally' block")
    fields[4] = boolean(sees(reader, EXCEPT_WORD) and reader.next[1].kind == STAR_SIGN)
    while sees(reader, EXCEPT_WORD):
        add_item(reader.vm, &handlers, handler_rule(reader, fields[4] == TRUE))
    fields[1] = handlers.head
    fields[2] = else_rule(reader)
    cdef int64_t position = reader.next.position
    fields[3] = suite_rule(reader, "'finally' statement", position) if consumes(reader, FINALLY_WORD) else NIL
    return node


cdef inline bint sees_match_statement(PythonReader* reader) noexcept nogil:
    """No other statement that starts with a name ends its line with a colon, or has an atom next."""
    return sees_soft(reader, SOFT_MATCH) and (
        reader.next[1].kind <= ELLIPSIS_SIGN or newest_lexeme(reader)[-1].kind == COLON_SIGN)

cdef Value case_rule(PythonReader* reader) noexcept nogil:
    if not sees_soft(reader, SOFT_CASE):
        reject_next(reader)
    cdef int64_t position = consume(reader).position
    cdef Value pattern = case_pattern_rule(reader)
    cdef Value guard = named_expression_rule(reader) if consumes(reader, IF_WORD) else FALSE
    cdef Value body = suite_rule(reader, "'case' statement", position)
    if guard == FALSE and sees_soft(reader, SOFT_CASE):
        require_refutable(reader, pattern)
    return tree3(reader, CASE_NODE, position, pattern, guard, body)

cdef Value match_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = consume(reader).position
    cdef Value subject = unstarred(reader, bare_tuple_rule(reader, display_item_rule))
    cdef ListBuilder cases = start_list()
    colon_rule(reader)
    indent_rule(reader, "'match' statement", position)
    while not consumes(reader, DEDENT_LEXEME):
        add_item(reader.vm, &cases, case_rule(reader))
    return tree2(reader, MATCH_NODE, position, subject, cases.head)


cdef Value function_rule(PythonReader* reader, Value decorators) noexcept nogil:
    cdef Value node = blank_tree(reader, FUNCTION_NODE, reader.next.position, 8)
    cdef Value* fields = fields_of(node)
    fields[3], fields[6] = decorators, boolean(consumes(reader, ASYNC_WORD))
    demand(reader, DEF_WORD)
    fields[0] = name_rule(reader)
    fields[5] = type_parameters_rule(reader)
    if not consumes(reader, OPEN_PARENTHESIS):
        reject(reader, reader.next.position, "expected '('")
    fields[1] = parameters_rule(reader, CLOSE_PARENTHESIS)
    demand(reader, CLOSE_PARENTHESIS)
    if consumes(reader, ARROW_SIGN):
        fields[4] = annotation_rule(reader, expression_rule)
    if not sees(reader, COLON_SIGN):
        reject(reader, reader.next.position, "expected ':'")
    fields[2] = suite_rule(reader, "function definition", node_position(node))
    fields[7] = fixnum(reader.line_end)
    return node

cdef Value class_rule(PythonReader* reader, Value decorators) noexcept nogil:
    cdef Value node = blank_tree(reader, CLASS_NODE, consume(reader).position, 7)
    cdef Value* fields = fields_of(node)
    fields[0], fields[1], fields[2], fields[4] = name_rule(reader), NIL, NIL, decorators
    fields[5] = type_parameters_rule(reader)
    if sees(reader, OPEN_PARENTHESIS):
        arguments_rule(reader, fields + 1, False)
    fields[3] = suite_rule(reader, "class definition", node_position(node))
    fields[6] = fixnum(reader.line_end)
    return node

cdef Value definition_rule(PythonReader* reader) noexcept nogil:
    cdef ListBuilder decorators = start_list()
    while consumes(reader, AT_SIGN):
        add_item(reader.vm, &decorators, named_expression_rule(reader))
        newline_rule(reader)
    return class_rule(reader, decorators.head) if sees(reader, CLASS_WORD) else function_rule(reader, decorators.head)

cdef void statement_rule(PythonReader* reader, ListBuilder* body) noexcept nogil:
    """Adds a compound statement to the body, or else all the statements of a line."""
    cdef int kind = reader.next.kind
    cdef Value node
    if kind == ASYNC_WORD and reader.next[1].kind in (FOR_WORD, WITH_WORD):
        kind = reader.next[1].kind
    if kind in (DEF_WORD, CLASS_WORD, AT_SIGN, ASYNC_WORD):
        node = definition_rule(reader)
    elif kind == IF_WORD:
        node = if_rule(reader)
    elif kind == FOR_WORD:
        node = for_rule(reader)
    elif kind == WHILE_WORD:
        node = while_rule(reader)
    elif kind == WITH_WORD:
        node = with_rule(reader)
    elif kind == TRY_WORD:
        node = try_rule(reader)
    elif sees_match_statement(reader):
        node = match_rule(reader)
    else:
        simple_line_rule(reader, body)
        return
    add_item(reader.vm, body, node)


cdef Value parse_python(Machine* vm, Value origin, bint is_expression) noexcept nogil:
    """
    Returns the MODULE_NODE for the text of `origin`, a pair (file . text), or raises a syntax error. With `is_expression`
    the text is what `eval` takes, and the body is one EXPRESSION_NODE.
    """
    cdef PythonReader reader
    cdef ListBuilder body = start_list()
    cdef int64_t position
    start_python_reader(&reader, vm, origin)
    while is_expression and source_at(&reader, reader.at) in b" \t":
        reader.at += 1
    lex_line(&reader)
    if is_expression:
        position = reader.next.position
        add_item(vm, &body, tree1(&reader, EXPRESSION_NODE, position, bare_tuple_rule(&reader, expression_rule)))
        newline_rule(&reader)
        demand(&reader, LAST_LEXEME)
    else:
        while not sees(&reader, LAST_LEXEME):
            statement_rule(&reader, &body)
    vm.work.count = reader.base
    return tree1(&reader, MODULE_NODE, 1, body.head)
