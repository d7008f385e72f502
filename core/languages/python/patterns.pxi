# The patterns of `match`. Each name that one binds is added to `reader.captures`, as a pair of it and its position.

cdef Value capture_rule(PythonReader* reader) noexcept nogil:
    """Reads a name that is to be bound, and returns it. For the wildcard, it returns FALSE."""
    cdef Lexeme* name = demand(reader, NAME_LEXEME)
    if name.detail == SOFT_UNDERSCORE:
        return FALSE
    reader.captures = cons(reader.vm, cons(reader.vm, name.value, fixnum(name.position)), reader.captures)
    return name.value

cdef int64_t enter_captures(PythonReader* reader, Value captures, Value older) noexcept nogil:
    """Enters the captures that are newer than `older` in `vm.seen`, and returns how many of them were not there."""
    cdef int64_t count = 0
    while captures != older:
        count += not repeats_name(reader, car(reader.vm, car(reader.vm, captures)))
        captures = cdr(reader.vm, captures)
    return count

cdef int64_t count_captures(PythonReader* reader, Value older) noexcept nogil:
    """Counts the captures that are newer than `older`, which must all differ, and leaves them in `vm.seen`."""
    cdef Value capture, rest = reader.captures
    while rest != older:
        capture, rest = car(reader.vm, rest), cdr(reader.vm, rest)
        if repeats_name(reader, car(reader.vm, capture)):
            reject_with(reader, integer_of(cdr(reader.vm, capture)), "multiple assignments to name '%s' in pattern",
                        car(reader.vm, capture))
    return reader.vm.seen.count

cdef void require_refutable(PythonReader* reader, Value pattern) noexcept nogil:
    """Raises an error if the pattern matches everything, since another follows it."""
    cdef Value rest
    while syntax_of(pattern) == OR_PATTERN or syntax_of(pattern) == AS_PATTERN and fields_of(pattern)[0] != FALSE:
        rest = pattern = fields_of(pattern)[0]
        while is_pair(rest):
            pattern, rest = car(reader.vm, rest), cdr(reader.vm, rest)
            charge(reader.vm, 1)
    if syntax_of(pattern) == AS_PATTERN:
        reject_with(reader, node_position(pattern), "wildcard makes remaining patterns unreachable"
                    if fields_of(pattern)[1] == FALSE else "name capture '%s' makes remaining patterns unreachable",
                    fields_of(pattern)[1])


cdef Value number_pattern_rule(PythonReader* reader) noexcept nogil:
    """Reads a number, with any sign and any imaginary part, as an expression."""
    cdef int64_t position = reader.next.position
    cdef bint is_negative = consumes(reader, MINUS_SIGN)
    cdef Lexeme* first = reader.next
    if first.kind not in (NUMBER_LEXEME, IMAGINARY_LEXEME):
        reject_next(reader)
    cdef Value number = atom_rule(reader)
    if is_negative:
        number = tree2(reader, UNARY_NODE, position, fixnum(NEGATIVE_OPERATOR), number)
    if reader.next.precedence != SUM_PRECEDENCE:
        return number
    cdef Value sign = fixnum(consume(reader).detail)
    if first.kind == IMAGINARY_LEXEME:
        reject(reader, first.position, "real number required in complex literal")
    if sees(reader, NUMBER_LEXEME):
        reject(reader, reader.next.position, "imaginary number required in complex literal")
    cdef Lexeme* second = demand(reader, IMAGINARY_LEXEME)
    cdef Value imaginary = tree1(reader, IMAGINARY_NODE, second.position, second.value)
    return tree3(reader, BINARY_NODE, position, number, sign, imaginary)

cdef Value pattern_value_rule(PythonReader* reader) noexcept nogil:
    """Reads a literal or a name, dotted or not, as an expression."""
    if not sees(reader, NAME_LEXEME) and not sees(reader, CONSTANT_WORD) and not is_quotation(reader.next):
        return number_pattern_rule(reader)
    cdef Value node = atom_rule(reader)
    if syntax_of(node) == JOINED_NODE:
        reject(reader, node_position(node), "patterns may only match literals and attribute lookups")
    while syntax_of(node) != CONSTANT_NODE and consumes(reader, DOT_SIGN):
        node = tree2(reader, ATTRIBUTE_NODE, node_position(node), node, name_rule(reader))
    return node

cdef Value star_pattern_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = reader.next.position
    if consumes(reader, STAR_SIGN):
        return tree1(reader, STAR_PATTERN, position, capture_rule(reader))
    return pattern_rule(reader)

cdef Value sequence_pattern_rule(PythonReader* reader, int64_t position, bint needs_comma) noexcept nogil:
    """Reads patterns with commas between them. With `needs_comma`, one that has no comma after it is not a sequence."""
    cdef Value first = star_pattern_rule(reader)
    cdef int64_t stars = 0
    if needs_comma and not sees(reader, COMMA_SIGN):
        return reject_next(reader) if syntax_of(first) == STAR_PATTERN else first
    cdef Value patterns = more_items_rule(reader, first, star_pattern_rule), rest = patterns
    while rest != NIL:
        stars, rest = stars + (syntax_of(car(reader.vm, rest)) == STAR_PATTERN), cdr(reader.vm, rest)
    if stars > 1:
        reject(reader, position, "multiple starred names in sequence pattern")
    return tree1(reader, SEQUENCE_PATTERN, position, patterns)

cdef Value enclosed_pattern_rule(PythonReader* reader, Terminal closing) noexcept nogil:
    cdef int64_t position = enter_brackets(reader)
    cdef Value pattern = (tree1(reader, SEQUENCE_PATTERN, position, NIL) if sees(reader, closing)
                          else sequence_pattern_rule(reader, position, closing == CLOSE_PARENTHESIS))
    leave_pattern(reader, closing)
    return pattern

cdef inline void leave_pattern(PythonReader* reader, Terminal closing) noexcept nogil:
    demand(reader, closing)
    reader.nesting -= 1

cdef Value key_number(Machine* vm, Value node) noexcept nogil:
    """Returns the number that a literal stands for, with each part exact if it is whole."""
    cdef Value* fields = fields_of(node)
    cdef Value number = ONE if fields[0] == TRUE else fixnum(0) if fields[0] == FALSE else fields[0]
    if syntax_of(node) == UNARY_NODE:
        return negate(vm, key_number(vm, fields[1]))
    if syntax_of(node) == BINARY_NODE:
        number = key_number(vm, fields[2])
        return make_complex(vm, key_number(vm, fields[0]),
                            imaginary_part(number if fields[1] == fixnum(PLUS_OPERATOR) else negate(vm, number)))
    if is_integer(number):
        number = to_exact(vm, number)
    return make_complex(vm, fixnum(0), number) if syntax_of(node) == IMAGINARY_NODE else number

cdef Value key_spelling(Machine* vm, Value key) noexcept nogil:
    """Returns a symbol that is the same for two literal keys just if they are equal."""
    cdef Value value = fields_of(key)[0]
    vm.text.count = 0
    if is_text(value) or has_kind(value, BYTES):
        put_ascii(vm, "'" if is_text(value) else "b'")
        put_text(vm, value)
        put_char(vm, c"'")
    elif value == UNSPECIFIED:
        put_ascii(vm, "None")
    else:
        put_number(vm, key_number(vm, key), 10)
    return intern(vm, vm.text.data, vm.text.count)

cdef Value mapping_pattern_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = enter_brackets(reader)
    cdef ListBuilder keys = start_list(), patterns = start_list(), spelled = start_list()
    cdef Value key, rest = FALSE
    while rest == FALSE and not sees(reader, CLOSE_BRACE):
        if consumes(reader, DOUBLE_STAR_SIGN):
            rest = reject_next(reader) if sees_soft(reader, SOFT_UNDERSCORE) else capture_rule(reader)
        else:
            key = pattern_value_rule(reader)
            if syntax_of(key) == NAME_NODE:
                reject_next(reader)
            demand(reader, COLON_SIGN)
            add_item(reader.vm, &keys, key)
            if syntax_of(key) != ATTRIBUTE_NODE:
                add_item(reader.vm, &spelled, tree1(reader, NAME_NODE, node_position(key), key_spelling(reader.vm, key)))
            add_item(reader.vm, &patterns, pattern_rule(reader))
        if not consumes(reader, COMMA_SIGN):
            break
    leave_pattern(reader, CLOSE_BRACE)
    reject_repeated(reader, spelled.head, "mapping pattern checks duplicate key (%s)")
    return tree3(reader, MAPPING_PATTERN, position, keys.head, patterns.head, rest)

cdef Value class_pattern_rule(PythonReader* reader, Value cls) noexcept nogil:
    cdef ListBuilder positional = start_list(), attributes = start_list(), patterns = start_list(), written = start_list()
    cdef Value pattern
    enter_brackets(reader)
    while not sees(reader, CLOSE_PARENTHESIS):
        if sees_name_before(reader, EQUALS_SIGN):
            add_item(reader.vm, &attributes, reader.next.value)
            add_item(reader.vm, &written, tree1(reader, NAME_NODE, reader.next.position, reader.next.value))
            reader.next += 2
            add_item(reader.vm, &patterns, pattern_rule(reader))
        else:
            pattern = pattern_rule(reader)
            if attributes.head != NIL:
                reject(reader, node_position(pattern), "positional patterns follow keyword patterns")
            add_item(reader.vm, &positional, pattern)
        if not consumes(reader, COMMA_SIGN):
            break
    leave_pattern(reader, CLOSE_PARENTHESIS)
    reject_repeated(reader, written.head, "attribute name repeated in class pattern: %s")
    pattern = make_node(reader.vm, CLASS_PATTERN, node_position(cls), 4)
    fields_of(pattern)[0], fields_of(pattern)[1] = cls, positional.head
    fields_of(pattern)[2], fields_of(pattern)[3] = attributes.head, patterns.head
    return pattern

cdef Value closed_pattern_rule(PythonReader* reader) noexcept nogil:
    cdef Lexeme* first = reader.next
    if first.kind == OPEN_BRACE:
        return mapping_pattern_rule(reader)
    if first.kind in (OPEN_PARENTHESIS, OPEN_BRACKET):
        return enclosed_pattern_rule(reader, CLOSE_BRACKET if first.kind == OPEN_BRACKET else CLOSE_PARENTHESIS)
    if first.kind == NAME_LEXEME and (first.detail == SOFT_UNDERSCORE or first[1].kind not in (DOT_SIGN, OPEN_PARENTHESIS)):
        return tree2(reader, AS_PATTERN, first.position, FALSE, capture_rule(reader))
    cdef Value value = pattern_value_rule(reader)
    if first.kind == NAME_LEXEME and sees(reader, OPEN_PARENTHESIS):
        return class_pattern_rule(reader, value)
    return tree1(reader, SINGLETON_PATTERN if first.kind == CONSTANT_WORD else VALUE_PATTERN, first.position, value)

cdef Value alternatives_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t count, position = reader.next.position
    cdef Value bound, older = reader.captures, pattern = closed_pattern_rule(reader)
    cdef ListBuilder alternatives = start_list()
    if not sees(reader, BAR_SIGN):
        return pattern
    count = count_captures(reader, older)
    clear_map(&reader.vm.seen)
    add_item(reader.vm, &alternatives, pattern)
    while consumes(reader, BAR_SIGN):
        require_refutable(reader, pattern)
        bound, reader.captures = reader.captures, older
        pattern = closed_pattern_rule(reader)
        if count_captures(reader, older) != count or enter_captures(reader, bound, older):
            reject(reader, position, "alternative patterns bind different names")
        clear_map(&reader.vm.seen)
        add_item(reader.vm, &alternatives, pattern)
    return tree1(reader, OR_PATTERN, position, alternatives.head)

cdef Value pattern_rule(PythonReader* reader) noexcept nogil:
    cdef int64_t position = reader.next.position
    cdef Value pattern = alternatives_rule(reader)
    if not consumes(reader, AS_WORD):
        return pattern
    if sees_soft(reader, SOFT_UNDERSCORE):
        reject(reader, reader.next.position, "cannot use '_' as a target")
    if sees_expression(reader) and not sees(reader, NAME_LEXEME):
        reject(reader, reader.next.position, "invalid pattern target")
    return tree2(reader, AS_PATTERN, position, pattern, capture_rule(reader))

cdef Value case_pattern_rule(PythonReader* reader) noexcept nogil:
    reader.captures = NIL
    cdef Value pattern = sequence_pattern_rule(reader, reader.next.position, True)
    count_captures(reader, NIL)
    clear_map(&reader.vm.seen)
    return pattern
