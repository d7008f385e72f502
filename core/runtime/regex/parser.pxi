# From a regular expression to a tree. Flags are applied here, and sets go straight into the program.

cdef enum:
    MAX_REGEX_DEPTH = 200
    REGEX_NODE_WORDS = 8
    REGEX_GROUP_WORDS = 3
    NO_REGEX_NODE = 0           # the first node is never used, so that this is also what `refuse_regex` gives

cdef enum RegexNodeKind:
    RN_SEQUENCE
    RN_CHOICE
    RN_SINGLE                   # an instruction that takes one character: its opcode and operand
    RN_ANCHOR                   # one that takes none
    RN_REPEAT                   # least, most, and the opcode that a run of its kind has
    RN_GROUP                    # number
    RN_ATOMIC
    RN_LOOKAROUND               # whether it looks behind, and whether it is negated
    RN_REFERENCE                # group, flags
    RN_CONDITION                # group, and where the pattern names it

cdef struct RegexNode:
    int64_t kind
    int64_t child
    int64_t sibling
    int64_t shortest
    int64_t longest
    int64_t first               # the meaning of these three depends on the kind
    int64_t second
    int64_t third


cdef inline RegexNode* regex_node(RegexReader* reader, int64_t node) noexcept nogil:
    """The result is good until the next node is made."""
    return <RegexNode*>(reader.space.nodes.data + node)

cdef inline int64_t groups_read(RegexReader* reader) noexcept nogil:
    return reader.space.groups.count // REGEX_GROUP_WORDS

cdef inline RegexGroup* group_read(RegexReader* reader, int64_t group) noexcept nogil:
    return <RegexGroup*>reader.space.groups.data + group

cdef int64_t make_regex_node(RegexReader* reader, RegexNodeKind kind, int64_t child, int64_t first=0,
                             int64_t second=0) noexcept nogil:
    """Makes a node that is as wide as its child, or as one character if it is a single."""
    cdef int64_t made = reserve_words(reader.vm, &reader.space.nodes, REGEX_NODE_WORDS)
    cdef RegexNode* node = regex_node(reader, made)
    node.kind, node.child, node.first, node.second = kind, child, first, second
    if kind == RN_SINGLE:
        node.shortest = node.longest = 1
    elif child and kind != RN_LOOKAROUND:
        node.shortest, node.longest = regex_node(reader, child).shortest, regex_node(reader, child).longest
    return made

cdef void add_regex_child(RegexReader* reader, int64_t parent, int64_t previous, int64_t child) noexcept nogil:
    cdef RegexNode* whole = regex_node(reader, parent)
    cdef RegexNode* part = regex_node(reader, child)
    if not previous:
        whole.child, whole.shortest, whole.longest = child, part.shortest, part.longest
        return
    regex_node(reader, previous).sibling = child
    if whole.kind == RN_SEQUENCE:
        whole.shortest = min(whole.shortest + part.shortest, UNLIMITED)
        whole.longest = min(whole.longest + part.longest, UNLIMITED)
    else:
        whole.shortest, whole.longest = min(whole.shortest, part.shortest), max(whole.longest, part.longest)

cdef inline int64_t repeated_width(int64_t width, int64_t count) noexcept nogil:
    return UNLIMITED if multiply_overflows(width, count, &width) else min(width, UNLIMITED)


cdef int64_t set_node(RegexReader* reader, int categories, bint negated, int flags) noexcept nogil:
    cdef int64_t chars = finish_char_set(reader.vm, reader.space, categories, negated, flags)
    return make_regex_node(reader, RN_SINGLE, NO_REGEX_NODE, RX_SET, chars)

cdef int64_t literal_node(RegexReader* reader, Char code, int flags) noexcept nogil:
    if not flags & REGEX_IGNORECASE or code < 128 and not 10 <= digit_of(code) < 36:
        return make_regex_node(reader, RN_SINGLE, NO_REGEX_NODE, RX_CHAR, code)
    add_char_range(reader.vm, reader.space, code, code)
    return set_node(reader, 0, False, flags)

cdef inline int64_t anchor_node(RegexReader* reader, RegexOpcode opcode, int64_t operand=0) noexcept nogil:
    return make_regex_node(reader, RN_ANCHOR, NO_REGEX_NODE, opcode, operand)

cdef int category_bit(int token) noexcept nogil:
    """Returns the bit of the category that the token stands for, or 0."""
    cdef Char letter = token ^ BACKSLASHED, small = ascii_lower(letter)
    if small not in b"dsw":
        return 0
    return 1 << ((DIGIT_CATEGORY if small == c'd' else SPACE_CATEGORY if small == c's' else WORD_CATEGORY)
                 + CATEGORIES * (small != letter))

cdef inline Char take_set_member(RegexReader* reader, int token) noexcept nogil:
    return token if token < BACKSLASHED or category_bit(token) else take_character_escape(reader, token ^ BACKSLASHED)

cdef int64_t parse_char_set(RegexReader* reader, int flags) noexcept nogil:
    cdef int64_t opening = reader.at - 1, start
    cdef bint negated = takes_token(reader, c'^')
    cdef int token, categories = 0
    cdef Char first, last
    while True:
        start, token = reader.at, take_regex_token(reader)
        if token == NO_MORE_TOKENS:
            return refuse_regex(reader, "unterminated character set", opening)
        if token == c']' and start > opening + 1 + negated:
            return set_node(reader, categories, negated, flags)
        first = last = take_set_member(reader, token)
        categories |= category_bit(token)
        if takes_token(reader, c'-'):
            if next_regex_token(reader) == c']' or next_regex_token(reader) == NO_MORE_TOKENS:
                add_char_range(reader.vm, reader.space, c'-', c'-')
            else:
                last = take_set_member(reader, take_regex_token(reader))
                if last < first or last >= BACKSLASHED:
                    return refuse_since(reader, "bad character range {0}", start)
        if first < BACKSLASHED:
            add_char_range(reader.vm, reader.space, first, last)


cdef void check_lookbehind_reference(RegexReader* reader, int64_t group) noexcept nogil:
    if reader.groups_before < 0:
        return
    if group >= groups_read(reader) or group_read(reader, group).node < 0:
        refuse_regex(reader, "cannot refer to an open group", reader.at)
    elif group >= reader.groups_before:
        refuse_regex(reader, "cannot refer to group defined in the same lookbehind subpattern", reader.at)

cdef int64_t reference_node(RegexReader* reader, int64_t group, int64_t position, int flags) noexcept nogil:
    if group_read(reader, group).node < 0:
        return refuse_regex(reader, "cannot refer to an open group", position)
    check_lookbehind_reference(reader, group)
    reader.has_references = True
    return make_regex_node(reader, RN_REFERENCE, group_read(reader, group).node, group, flags)

cdef int64_t parse_regex_escape(RegexReader* reader, int token, int flags) noexcept nogil:
    cdef Char letter = token ^ BACKSLASHED
    cdef int64_t code, start = reader.at - 2
    if category_bit(token):
        return set_node(reader, category_bit(token), False, flags)
    if letter in b"AZ":
        return anchor_node(reader, RX_TEXT_START if letter == c'A' else RX_TEXT_END)
    if letter in b"bB":
        return anchor_node(reader, RX_BOUNDARY if letter == c'b' else RX_NO_BOUNDARY,
                           finish_char_set(reader.vm, reader.space, 1 << WORD_CATEGORY, False, flags))
    code = take_numbered_escape(reader, letter) if digit_of(letter) < 10 else take_character_escape(reader, letter)
    if code >= 0:
        return literal_node(reader, code, flags)
    if -code >= groups_read(reader):
        return refuse_regex(reader, "invalid group reference {1}", start + 1, 0, 0, -code)
    return reference_node(reader, -code, start, flags)


cdef bint take_repeat_counts(RegexReader* reader, int token, int64_t* least, int64_t* most) noexcept nogil:
    """Says whether the token begins a quantifier, and if so reads its counts."""
    cdef int64_t start = reader.at
    least[0], most[0] = token == c'+', 1 if token == c'?' else UNLIMITED
    if token != c'{':
        return token in b"*+?"
    least[0] = most[0] = take_regex_digits(reader, 10, UNLIMITED, 0)
    if takes_token(reader, c','):
        most[0] = take_regex_digits(reader, 10, UNLIMITED, 0) if digit_of(next_regex_token(reader)) < 10 else UNLIMITED
    if reader.at == start or not takes_token(reader, c'}'):
        reader.at = start
        return False
    if least[0] > MOST_REPEATS or MOST_REPEATS < most[0] < UNLIMITED:
        refuse_regex_as(reader, REGEX_TOO_LARGE, "the repetition number is too large")
    if most[0] < least[0]:
        refuse_regex(reader, "min repeat greater than max repeat", start)
    return True

cdef int64_t repeat_node(RegexReader* reader, int64_t item, int64_t least, int64_t most, int64_t start) noexcept nogil:
    if not item or regex_node(reader, item).kind == RN_ANCHOR:
        return refuse_regex(reader, "nothing to repeat", start)
    if regex_node(reader, item).kind == RN_REPEAT:
        return refuse_regex(reader, "multiple repeat", start)
    cdef RegexNode* node = regex_node(reader, item)
    while (node.kind == RN_CHOICE or node.kind == RN_SEQUENCE) and node.child and not regex_node(reader, node.child).sibling:
        item, node = node.child, regex_node(reader, node.child)
    if node.kind == RN_SINGLE and node.first == RX_CHAR:    # a run takes a set
        add_char_range(reader.vm, reader.space, node.second, node.second)
        item = set_node(reader, 0, False, 0)
    cdef int64_t made = make_regex_node(reader, RN_REPEAT, item, least, most)
    node = regex_node(reader, made)
    node.shortest, node.longest = repeated_width(node.shortest, least), repeated_width(node.longest, most)
    node.third = (RX_LAZY_RUN if takes_token(reader, c'?') else RX_POSSESSIVE_RUN if takes_token(reader, c'+')
                  else RX_GREEDY_RUN)
    return made


cdef int inline_flag(int token) noexcept nogil:
    return (REGEX_IGNORECASE if token == c'i' else REGEX_LOCALE if token == c'L' else REGEX_MULTILINE if token == c'm'
            else REGEX_DOTALL if token == c's' else REGEX_VERBOSE if token == c'x' else REGEX_ASCII if token == c'a'
            else REGEX_UNICODE if token == c'u' else 0)

cdef inline bint mixes_alphabets(int flags) noexcept nogil:
    return flags & REGEX_ALPHABETS & (flags & REGEX_ALPHABETS) - 1 != 0

cdef int64_t refuse_flag(RegexReader* reader, const char* missing) noexcept nogil:
    cdef int64_t position = reader.at
    cdef int token = take_regex_token(reader)
    if 0 <= token < BACKSLASHED and Py_UNICODE_ISALPHA(token):
        return refuse_regex(reader, "unknown flag", position)
    return refuse_regex(reader, missing, position)

cdef int take_added_flags(RegexReader* reader) noexcept nogil:
    cdef int added = 0
    while inline_flag(next_regex_token(reader)):
        added |= inline_flag(take_regex_token(reader))
        if added & REGEX_LOCALE and not reader.flags & REGEX_BYTES:
            refuse_regex(reader, "bad inline flags: cannot use 'L' flag with a str pattern", reader.at)
        if added & REGEX_UNICODE and reader.flags & REGEX_BYTES:
            refuse_regex(reader, "bad inline flags: cannot use 'u' flag with a bytes pattern", reader.at)
        if mixes_alphabets(added):
            refuse_regex(reader, "bad inline flags: flags 'a', 'u' and 'L' are incompatible", reader.at)
    return added

cdef int take_removed_flags(RegexReader* reader) noexcept nogil:
    cdef int removed = 0
    while inline_flag(next_regex_token(reader)):
        removed |= inline_flag(take_regex_token(reader))
        if removed & REGEX_ALPHABETS:
            refuse_regex(reader, "bad inline flags: cannot turn off flags 'a', 'u' and 'L'", reader.at)
    if not removed or next_regex_token(reader) != c':':
        refuse_flag(reader, "missing :" if removed else "missing flag")
    return removed

cdef inline int with_flags(int flags, int added) noexcept nogil:
    return (flags & ~REGEX_ALPHABETS if added & REGEX_ALPHABETS else flags) | added

cdef int64_t parse_flag_group(RegexReader* reader, int64_t opening, int* flags, bint at_start) noexcept nogil:
    cdef int added = take_added_flags(reader), removed = 0
    if takes_token(reader, c')'):
        if not at_start:
            return refuse_regex(reader, "global flags not at the start of the expression", opening)
        reader.flags |= added
        flags[0] = with_flags(flags[0], added)
        return NO_REGEX_NODE
    if takes_token(reader, c'-'):
        removed = take_removed_flags(reader)
    if not takes_token(reader, c':'):
        return refuse_flag(reader, "missing -, : or )")
    if added & removed:
        return refuse_regex(reader, "bad inline flags: flag turned on and off", reader.at - 1)
    return parse_group_body(reader, opening, with_flags(flags[0], added) & ~removed)


cdef inline void close_regex_group(RegexReader* reader, int64_t opening) noexcept nogil:
    if not takes_token(reader, c')'):
        refuse_regex(reader, "missing ), unterminated subpattern", opening)

cdef int64_t parse_group_body(RegexReader* reader, int64_t opening, int flags) noexcept nogil:
    cdef int64_t body = parse_regex_choice(reader, flags)
    close_regex_group(reader, opening)
    return body

cdef inline int64_t group_named(RegexReader* reader, int64_t start, int64_t end) noexcept nogil:
    check_group_name(reader, start, end)
    return find_regex_group(reader.vm, &reader.source, group_read(reader, 0), groups_read(reader), &reader.source,
                            start, end)

cdef int64_t known_group_named(RegexReader* reader, int64_t start, int64_t end) noexcept nogil:
    return group_named(reader, start, end) or refuse_regex(reader, "unknown group name {0!r}", start, start, end)

cdef int64_t parse_capture(RegexReader* reader, int64_t opening, int flags, bint is_named) noexcept nogil:
    cdef int64_t start = reader.at, end = take_regex_name(reader, c'>') if is_named else start
    cdef int64_t group = groups_read(reader), earlier = group_named(reader, start, end)
    if earlier:
        return refuse_regex(reader, "redefinition of group name {0!r} as group {1}; was group {2}", start, start, end, group,
                            earlier)
    reserve_words(reader.vm, &reader.space.groups, REGEX_GROUP_WORDS)
    group_read(reader, group)[0] = RegexGroup(start, end, -1)
    cdef int64_t made = make_regex_node(reader, RN_GROUP, parse_group_body(reader, opening, flags), group)
    group_read(reader, group).node = made
    return made

cdef int64_t parse_lookaround(RegexReader* reader, int64_t opening, int flags, bint behind, bint negated) noexcept nogil:
    cdef int64_t outer = reader.groups_before
    if behind and outer < 0:
        reader.groups_before = groups_read(reader)
    cdef int64_t body = parse_group_body(reader, opening, flags)
    reader.groups_before = outer
    return make_regex_node(reader, RN_LOOKAROUND, body, behind, negated)

cdef int64_t parse_condition(RegexReader* reader, int64_t opening, int flags) noexcept nogil:
    cdef int64_t start = reader.at, end = take_regex_name(reader, c')'), group = group_number_in(reader, start, end)
    if group == 0:
        return refuse_regex(reader, "bad group number", start)
    group = known_group_named(reader, start, end) if group < 0 else group
    check_lookbehind_reference(reader, group)
    cdef int64_t made = make_regex_node(reader, RN_CONDITION, NO_REGEX_NODE, group, start)
    cdef int64_t yes = parse_regex_sequence(reader, &flags, False)
    takes_token(reader, c'|')
    cdef int64_t no = parse_regex_sequence(reader, &flags, False)
    if next_regex_token(reader) == c'|':
        return refuse_regex(reader, "conditional backref with more than two branches", reader.at)
    close_regex_group(reader, opening)
    add_regex_child(reader, made, NO_REGEX_NODE, yes)
    add_regex_child(reader, made, yes, no)
    return made

cdef int64_t parse_parenthesis(RegexReader* reader, int* flags, bint at_start) noexcept nogil:
    """Returns NO_REGEX_NODE for a comment, or for the flags of the whole pattern."""
    cdef int64_t start, opening = reader.at - 1
    if not takes_token(reader, c'?'):
        return parse_capture(reader, opening, flags[0], False)
    if inline_flag(next_regex_token(reader)) or next_regex_token(reader) in b"-:":
        return parse_flag_group(reader, opening, flags, at_start)
    cdef int token = take_regex_token(reader)
    if token == c'#':
        while token != c')' and token != NO_MORE_TOKENS:
            token = take_regex_token(reader)
        return NO_REGEX_NODE if token == c')' else refuse_regex(reader, "missing ), unterminated comment", opening)
    if token in b"=!":
        return parse_lookaround(reader, opening, flags[0], False, token == c'!')
    if token == c'>':
        return make_regex_node(reader, RN_ATOMIC, parse_group_body(reader, opening, flags[0]))
    if token == c'(':
        return parse_condition(reader, opening, flags[0])
    if token == c'<':
        token = take_regex_token(reader)
        if token in b"=!":
            return parse_lookaround(reader, opening, flags[0], True, token == c'!')
    elif token == c'P':
        token, start = take_regex_token(reader), opening + 4
        if token == c'<':
            return parse_capture(reader, opening, flags[0], True)
        if token == c'=':
            return reference_node(reader, known_group_named(reader, start, take_regex_name(reader, c')')), start, flags[0])
    if token == NO_MORE_TOKENS:
        return refuse_regex(reader, "unexpected end of pattern", reader.at)
    return refuse_since(reader, "unknown extension {0}", opening + 1)


cdef int64_t parse_regex_item(RegexReader* reader, int token, int* flags, bint at_start) noexcept nogil:
    """Returns NO_REGEX_NODE for what only stands between items."""
    if token >= BACKSLASHED:
        return parse_regex_escape(reader, token, flags[0])
    if token == c'(':
        return parse_parenthesis(reader, flags, at_start)
    if token == c'[':
        return parse_char_set(reader, flags[0])
    if token == c'.':
        if not flags[0] & REGEX_DOTALL:
            add_char_range(reader.vm, reader.space, c'\n', c'\n')
        return set_node(reader, 0, True, 0)
    if token == c'^':
        return anchor_node(reader, RX_LINE_START if flags[0] & REGEX_MULTILINE else RX_TEXT_START)
    if token == c'$':
        return anchor_node(reader, RX_LINE_END if flags[0] & REGEX_MULTILINE else RX_LAST_LINE_END)
    if not flags[0] & REGEX_VERBOSE or token not in b"# \t\n\r\v\f":
        return literal_node(reader, token, flags[0])
    if token == c'#':
        while token != c'\n' and token != NO_MORE_TOKENS:
            token = take_regex_token(reader)
    return NO_REGEX_NODE

cdef int64_t parse_regex_sequence(RegexReader* reader, int* flags, bint at_start) noexcept nogil:
    cdef int64_t made = make_regex_node(reader, RN_SEQUENCE, NO_REGEX_NODE), least, most, start, following
    cdef int64_t previous = NO_REGEX_NODE, item = NO_REGEX_NODE     # which is added once no quantifier can follow
    cdef int token
    reader.depth += 1
    if reader.depth > MAX_REGEX_DEPTH + 1:
        refuse_regex_as(reader, REGEX_TOO_DEEP, "the pattern is nested more than 200 deep")
    while next_regex_token(reader) != NO_MORE_TOKENS and next_regex_token(reader) not in b"|)":
        start, token = reader.at, take_regex_token(reader)
        if take_repeat_counts(reader, token, &least, &most):
            item = repeat_node(reader, item, least, most, start)
            continue
        following = parse_regex_item(reader, token, flags, at_start and not item)
        if following and item:
            add_regex_child(reader, made, previous, item)
            previous = item
        item = following or item
    if item:
        add_regex_child(reader, made, previous, item)
    reader.depth -= 1
    return made

cdef int64_t parse_regex_choice(RegexReader* reader, int flags) noexcept nogil:
    cdef int64_t made = make_regex_node(reader, RN_CHOICE, NO_REGEX_NODE), previous = NO_REGEX_NODE, branch
    while not previous or takes_token(reader, c'|'):
        branch = parse_regex_sequence(reader, &flags, not previous and not reader.depth)
        add_regex_child(reader, made, previous, branch)
        previous = branch
    return made

cdef void check_regex_flags(RegexReader* reader) noexcept nogil:
    if reader.flags & REGEX_BYTES:
        if reader.flags & REGEX_UNICODE:
            refuse_regex_as(reader, REGEX_BAD_FLAGS, "cannot use UNICODE flag with a bytes pattern")
        if mixes_alphabets(reader.flags):
            refuse_regex_as(reader, REGEX_BAD_FLAGS, "ASCII and LOCALE flags are incompatible")
        return
    if reader.flags & REGEX_LOCALE:
        refuse_regex_as(reader, REGEX_BAD_FLAGS, "cannot use LOCALE flag with a str pattern")
    if mixes_alphabets(reader.flags):
        refuse_regex_as(reader, REGEX_BAD_FLAGS, "ASCII and UNICODE flags are incompatible")
    reader.flags |= 0 if reader.flags & REGEX_ASCII else REGEX_UNICODE

cdef int64_t parse_regex(RegexReader* reader) noexcept nogil:
    """Returns the tree of the whole pattern, which means nothing if there has been a problem."""
    cdef RegexSpace* space = reader.space
    cdef RegexNode* node
    cdef int64_t index
    space.nodes.count = space.groups.count = space.ranges.count = space.code.count = 0
    reserve_words(reader.vm, &space.nodes, REGEX_NODE_WORDS)
    reserve_words(reader.vm, &space.groups, REGEX_GROUP_WORDS)
    cdef int64_t tree = parse_regex_choice(
        reader, reader.flags | (0 if reader.flags & (REGEX_BYTES | REGEX_ALPHABETS) else REGEX_UNICODE))
    check_regex_flags(reader)
    if next_regex_token(reader) != NO_MORE_TOKENS:
        refuse_regex(reader, "unbalanced parenthesis", reader.at)
    # A condition may name a later group.
    for index in range(space.nodes.count // REGEX_NODE_WORDS):
        node = <RegexNode*>space.nodes.data + index
        if node.kind == RN_CONDITION and node.first >= groups_read(reader):
            refuse_regex(reader, "invalid group reference {1}", node.second, 0, 0, node.first)
    return tree
