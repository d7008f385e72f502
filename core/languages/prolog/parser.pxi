# Tokens to terms, by operator precedence. What is unfinished waits on `vm.work`, each with its parts so far above it,
# so neither nesting nor a chain of operators costs C stack. `vm.seen` maps names to variables.
#
# Beyond ISO, an argument may have any priority, an operator may be an operand, and a prefix operator whose priority
# is too high for its place takes what fits there. Tag{k: v} is '$dict'(Tag, [k:v]), and in a program's text Dict.k is
# '$dot'(Dict, k): see dicts.pl.

cdef enum Awaiting:
    WHOLE_TERM
    LAST_OPERAND
    CLOSING_PARENTHESIS
    CLOSING_BRACE
    MORE_ARGUMENTS
    MORE_ENTRIES
    MORE_ELEMENTS
    LIST_TAIL

cdef struct Unfinished:
    int64_t awaiting
    int64_t start               # in the text
    Value name
    int64_t priority            # of the term, once it is finished
    # The parser's, from before.
    int64_t below
    int64_t most
    int64_t within

cdef enum:
    UNFINISHED_WORDS = 7
    OPERATOR_LOOKAHEAD = 8

cdef struct Parser:
    Scanner scanner
    Operators operators
    ListBuilder variables       # Name = Variable
    int64_t parts               # where the parts of the innermost unfinished term start on `vm.work`
    int most                    # the priority that is allowed here
    Awaiting within             # the innermost bracket, which says whether a comma or a bar is an operator
    int priority                # of the term just read
    bint in_directive
    bint takes_dots


cdef inline Unfinished* unfinished(Parser* parser) noexcept nogil:
    return <Unfinished*>(parser.scanner.vm.work.data + parser.parts) - 1

cdef inline Value begin_term(Parser* parser, Awaiting awaiting, int64_t start, Value name, int priority,
                             int most) noexcept nogil:
    cdef Machine* vm = parser.scanner.vm
    cdef int64_t below = parser.parts
    if vm.work.count + UNFINISHED_WORDS > vm.work.capacity:
        grow_buffer(vm, &vm.work)
    parser.parts = vm.work.count = vm.work.count + UNFINISHED_WORDS
    unfinished(parser)[0] = Unfinished(awaiting, start, name, priority, below, parser.most, parser.within)
    parser.most = most
    if awaiting != LAST_OPERAND:
        parser.within = awaiting
    return UNBOUND

cdef inline Value end_term(Parser* parser, Value term) noexcept nogil:
    cdef Unfinished* inner = unfinished(parser)
    parser.scanner.vm.work.count = parser.parts - UNFINISHED_WORDS
    parser.parts, parser.most, parser.within = inner.below, inner.most, <Awaiting>inner.within
    parser.priority = inner.priority
    return term

cdef inline bint at_mark(Scanner* scanner, Char mark) noexcept nogil:
    return scanner.token == PUNCTUATION_TOKEN and scanner.value == mark

cdef inline bint pass_mark(Scanner* scanner, Char mark) noexcept nogil:
    if not at_mark(scanner, mark):
        return False
    advance_token(scanner)
    return True

cdef Value variable_named(Parser* parser, Value name) noexcept nogil:
    cdef Machine* vm = parser.scanner.vm
    cdef Value found = map_get(&vm.seen, name)
    if not found:
        found = new_var(vm)
        if name != names.underscore:
            map_put(vm, &vm.seen, name, found)
            add_item(vm, &parser.variables, term2(vm, atoms.equals, name, found))
    return found


cdef inline bint is_only_infix(Parser* parser, Scanner* scanner) noexcept nogil:
    cdef int64_t meanings = meanings_of(&parser.operators, scanner.value) if scanner.token == NAME_TOKEN else 0
    return operator_as(meanings, INFIX) and not operator_as(meanings, PREFIX)

cdef bint operand_follows(Parser* parser) noexcept nogil:
    """Says whether a prefix operator has an operand. Infix operators alternate with atoms: `- = x`, but `dynamic mod/2`."""
    cdef Scanner later = parser.scanner
    cdef int count = 0
    while count < OPERATOR_LOOKAHEAD and is_only_infix(parser, &later):
        advance_token(&later)
        count += 1
    return (later.token <= OPENING_TOKEN) == (count % 2 == 0)

cdef Value after_name(Parser* parser, Value name, int64_t start) noexcept nogil:
    cdef Scanner* scanner = &parser.scanner
    cdef Value number
    cdef int meaning
    if scanner.token > OPENING_TOKEN:
        return atom_of(name)
    if scanner.token == NUMBER_TOKEN and name == lexicon.minus and scanner.start == start + 1:
        number = negate(scanner.vm, scanner.value)
        advance_token(scanner)
        return number
    meaning = operator_as(meanings_of(&parser.operators, name), PREFIX)
    # Mode declarations write ?x beside +x and -x.
    if not meaning and name == lexicon.question and parser.in_directive:
        meaning = operator_as(meanings_of(&parser.operators, lexicon.plus), PREFIX)
    if not meaning or not operand_follows(parser):
        return atom_of(name)
    parser.in_directive |= name == atoms.neck
    return begin_term(parser, LAST_OPERAND, start, name, min(priority_of(meaning), parser.most),
                      min(right_priority(meaning), parser.most))

cdef Value begin_arguments(Parser* parser, Value name) noexcept nogil:
    """Opens a compound term at its parenthesis. Returns UNBOUND, or the atom if the parentheses are empty."""
    begin_term(parser, MORE_ARGUMENTS, parser.scanner.at, name, 0, TERM_PRIORITY)
    parser.scanner.at += 1
    advance_token(&parser.scanner)
    return end_term(parser, atom_of(name)) if pass_mark(&parser.scanner, c')') else UNBOUND

cdef inline bint is_tag(Parser* parser) noexcept nogil:
    """Says whether the scanner's token is a variable, or a name that is no operator, that a brace follows at once."""
    cdef Scanner* scanner = &parser.scanner
    return ahead(scanner, 0) == c'{' and (scanner.token == VARIABLE_TOKEN or scanner.token == NAME_TOKEN
                                          and not meanings_of(&parser.operators, scanner.value))

cdef Value begin_entries(Parser* parser, Value tag) noexcept nogil:
    """Opens a dict at its brace. Returns UNBOUND, or the dict if it is empty."""
    cdef Scanner* scanner = &parser.scanner
    begin_term(parser, MORE_ENTRIES, scanner.at, tag, 0, TERM_PRIORITY)
    scanner.at += 1
    advance_token(scanner)
    return end_term(parser, term2(scanner.vm, lexicon.dict, tag, NIL)) if pass_mark(scanner, c'}') else UNBOUND

cdef Value make_dict_term(Machine* vm, Unfinished inner, Value* entries, int64_t count) noexcept nogil:
    cdef int64_t index
    for index in range(count):
        if not is_term(entries[index], atoms.colon, 2) or not (is_atom(arguments_of(entries[index])[0])
                                                               or is_fixnum(arguments_of(entries[index])[0])):
            syntax_error(vm, inner.start, "each entry of a dict is key: value, with an atom or an integer for its key")
    cdef Value in_order = sorted_list(vm, list_of(vm, entries, count, NIL), 1, LESS)
    if need_list(vm, in_order) < count:
        syntax_error(vm, inner.start, "this dict has a key twice")
    return term2(vm, lexicon.dict, inner.name, in_order)

cdef Value after_opening(Parser* parser, Char bracket, int64_t start) noexcept nogil:
    cdef Scanner* scanner = &parser.scanner
    cdef Value name = NIL if bracket == c'[' else lexicon.braces
    if bracket == c'(':
        return begin_term(parser, CLOSING_PARENTHESIS, start, FALSE, 0, TERM_PRIORITY)
    if not at_mark(scanner, c']' if bracket == c'[' else c'}'):
        return begin_term(parser, MORE_ELEMENTS if bracket == c'[' else CLOSING_BRACE, start, name, 0, TERM_PRIORITY)
    if ahead(scanner, 0) == c'(':
        return begin_arguments(parser, name)
    advance_token(scanner)
    return name

cdef inline Value parse_operand(Parser* parser) noexcept nogil:
    """Returns the term at the scanner's token, or UNBOUND if that token only begins one."""
    cdef Scanner* scanner = &parser.scanner
    cdef Token token = scanner.token
    cdef Value value = scanner.value
    cdef int64_t start = scanner.start
    if token == FUNCTOR_TOKEN:
        return begin_arguments(parser, value)
    if token > OPENING_TOKEN:
        syntax_error(scanner.vm, start, "the text ends where a term should follow" if token == NO_TOKEN
                     else "a term is missing here")
    if unlikely(is_tag(parser)):
        return begin_entries(parser, variable_named(parser, value) if token == VARIABLE_TOKEN else value)
    advance_token(scanner)
    parser.priority = 0
    if token == NAME_TOKEN:
        return after_name(parser, value, start)
    if token == OPENING_TOKEN:
        return after_opening(parser, value, start)
    return variable_named(parser, value) if token == VARIABLE_TOKEN else value


cdef inline Value operator_here(Parser* parser) noexcept nogil:
    """Returns the name that the token would have as an infix or postfix operator, or FALSE."""
    cdef Scanner* scanner = &parser.scanner
    if scanner.token <= FUNCTOR_TOKEN:
        return scanner.value
    if parser.within < MORE_ARGUMENTS and at_mark(scanner, c','):
        return atoms.comma
    return lexicon.bar if parser.within < MORE_ELEMENTS and at_mark(scanner, c'|') else FALSE

cdef Value misplaced_token(Parser* parser) noexcept nogil:
    cdef Scanner* scanner = &parser.scanner
    cdef Value name = operator_here(parser)
    cdef const char* problem = "an operator, a comma or a closing bracket is missing before this"
    if scanner.token >= FULL_STOP and parser.within != WHOLE_TERM:
        return syntax_error(scanner.vm, unfinished(parser).start, "this bracket is never closed")
    if scanner.token == NO_TOKEN:
        problem = "the text ends before the full stop"
    elif name != FALSE and meanings_of(&parser.operators, name) >> OPERATOR_BITS:
        problem = "operator priorities clash here, so parentheses are needed"
    elif scanner.token == PUNCTUATION_TOKEN and scanner.value in b",|":
        problem = "a list has only one tail" if parser.within == LIST_TAIL else "this bar is out of place"
    elif scanner.token == PUNCTUATION_TOKEN:
        problem = ("this bracket closes nothing" if parser.within == WHOLE_TERM
                   else "this bracket does not match the one that it closes")
    elif parser.within == WHOLE_TERM:
        problem = "an operator or a full stop is missing before this"
    return syntax_error(scanner.vm, scanner.start, problem)

cdef inline Value add_part(Parser* parser, Value term) noexcept nogil:
    """Gives a term to what is innermost. Returns the term that this completes, or UNBOUND."""
    cdef Scanner* scanner = &parser.scanner
    cdef Machine* vm = scanner.vm
    push(vm, &vm.work, term)
    cdef Unfinished* inner = unfinished(parser)
    cdef Value* parts = vm.work.data + parser.parts
    cdef int64_t count = vm.work.count - parser.parts, awaiting = inner.awaiting
    if awaiting in (MORE_ARGUMENTS, MORE_ENTRIES, MORE_ELEMENTS) and pass_mark(scanner, c','):
        return UNBOUND
    if awaiting == MORE_ELEMENTS and at_mark(scanner, c'|'):
        inner.awaiting = parser.within = LIST_TAIL
        advance_token(scanner)
        return UNBOUND
    if awaiting != LAST_OPERAND and not at_mark(scanner, c']' if awaiting >= MORE_ELEMENTS
                                                else c'}' if awaiting in (CLOSING_BRACE, MORE_ENTRIES) else c')'):
        misplaced_token(parser)
    if awaiting >= MORE_ELEMENTS:
        term = list_of(vm, parts, count - (awaiting == LIST_TAIL), term if awaiting == LIST_TAIL else NIL)
    elif awaiting == MORE_ENTRIES:
        term = make_dict_term(vm, inner[0], parts, count)
    elif count > MAX_ARITY:
        syntax_error(vm, inner.start, "this term has more arguments than the flag max_arity allows")
    elif awaiting != CLOSING_PARENTHESIS:
        term = make_term(vm, inner.name, parts, count)
    if awaiting != LAST_OPERAND:
        advance_token(scanner)
    return end_term(parser, term)

cdef inline bint operator_fits(Parser* parser, int meaning) noexcept nogil:
    return meaning and priority_of(meaning) <= parser.most and parser.priority <= left_priority(meaning)

cdef bint is_dict_access(Parser* parser, Value left) noexcept nogil:
    """Says whether the scanner's token, which is a dot, stands with no blanks between what may be a dict and a key."""
    cdef Scanner* scanner = &parser.scanner
    return (parser.takes_dots and (is_var(left) or is_term(left, lexicon.dict, 2) or is_term(left, lexicon.dot, 2))
            and unfinished(parser).name != lexicon.dot and scanner.text[scanner.start] == c'.'
            and not is_blank(scanner.text[scanner.start - 1]) and (in_word(ahead(scanner, 0)) or ahead(scanner, 0) == c"'"))

cdef Value parse_term(Parser* parser) noexcept nogil:
    """Returns the term that runs from the scanner's token up to the first that cannot continue it."""
    cdef Scanner* scanner = &parser.scanner
    cdef Machine* vm = scanner.vm
    cdef Value name, term = begin_term(parser, WHOLE_TERM, scanner.start, FALSE, 0, TERM_PRIORITY)
    cdef int64_t meanings
    cdef int infix
    while True:
        while term == UNBOUND:
            term = parse_operand(parser)
        name = operator_here(parser)
        meanings = 0 if name == FALSE else meanings_of(&parser.operators, name)
        infix = operator_as(meanings, INFIX)
        if unlikely(name == names.dot) and not meanings and is_dict_access(parser, term):
            name, infix = lexicon.dot, 1 | LEFT_ASSOCIATIVE
        if operator_fits(parser, infix):
            begin_term(parser, LAST_OPERAND, scanner.start, name, priority_of(infix), right_priority(infix))
            push(vm, &vm.work, term)
            term = UNBOUND
            advance_token(scanner)
        elif operator_fits(parser, operator_as(meanings, POSTFIX)):
            term, parser.priority = term1(vm, name, term), priority_of(operator_as(meanings, POSTFIX))
            advance_token(scanner)
        elif unfinished(parser).awaiting == WHOLE_TERM:
            return term
        else:
            term = add_part(parser, term)


cdef inline void start_parsing(Parser* parser, Machine* vm, Letters text, int64_t at, bint article) noexcept nogil:
    parser[0] = Parser(start_scanning(vm, text, at, article), Operators(vm, 0), start_list(), 0, 0, WHOLE_TERM, 0, False,
                       False)
    advance_token(&parser.scanner)

cdef Value parse_sentence(Parser* parser, bint needs_stop) noexcept nogil:
    cdef Value term = parse_term(parser)
    if parser.scanner.token != FULL_STOP and (needs_stop or parser.scanner.token != NO_TOKEN):
        misplaced_token(parser)
    if parser.variables.head != NIL:
        clear_map(&parser.scanner.vm.seen)
    return end_term(parser, term)

cdef Value read_clause(Machine* vm, Value text, int64_t* at) noexcept nogil:
    """Returns the ISO term at `at` in a string, and moves `at` past it. Returns UNBOUND at the end."""
    cdef Parser parser
    start_parsing(&parser, vm, letters_of(vm, text), at[0], False)
    cdef Value term = UNBOUND if parser.scanner.token == NO_TOKEN else parse_sentence(&parser, True)
    at[0] = parser.scanner.at
    return term

cdef bint read_next_term(Machine* vm, Value* args) noexcept nogil:
    """'$read'(Text, From, Dialect, Term, Names, Start, End) reads the term that follows From, or end_of_file."""
    cdef Parser parser
    cdef Letters text = letters_of(vm, args[0])
    start_parsing(&parser, vm, text, need_offset(vm, args[1], text.count), args[2] == lexicon.article)
    cdef int64_t start = parser.scanner.start
    parser.takes_dots = True
    cdef Value term = lexicon.end_of_file if parser.scanner.token == NO_TOKEN else parse_sentence(&parser, True)
    return (unify(vm, args[3], term) and unify(vm, args[4], parser.variables.head) and unify(vm, args[5], fixnum(start))
            and unify(vm, args[6], fixnum(parser.scanner.at)))

cdef bint read_only_term(Machine* vm, Value* args) noexcept nogil:
    """'$read_goal'(Text, Dialect, Term, Names) reads a text that is one term, with or without a full stop."""
    cdef Parser parser
    cdef Letters text = letters_of(vm, args[0])
    start_parsing(&parser, vm, text, 0, is_article(vm, text) if args[1] == lexicon.automatic else args[1] == lexicon.article)
    cdef Value term = parse_sentence(&parser, False)
    advance_token(&parser.scanner)
    if parser.scanner.token != NO_TOKEN:
        syntax_error(vm, parser.scanner.start, "there is more text after the full stop")
    return unify(vm, args[2], term) and unify(vm, args[3], parser.variables.head)

cdef bint read_only_number(Machine* vm, Value* args) noexcept nogil:
    """'$read_number'(Text, Number): layout and a sign may come first. It fails or throws if that is not all."""
    cdef Scanner scanner = start_scanning(vm, letters_of(vm, args[0]), 0, False)
    skip_layout(&scanner)
    charge(vm, scanner.at >> 1)
    cdef Char sign = ahead(&scanner, 0)
    scanner.at += sign in b"+-"
    if char_class(ahead(&scanner, 0)) != DIGIT_CHAR:
        return False
    advance_token(&scanner)
    return scanner.at == scanner.length and unify(vm, args[1], negate(vm, scanner.value) if sign == c'-' else scanner.value)

cdef bint mentions_dot(Machine* vm, Value* args) noexcept nogil:
    """'$has_dots'(Term) succeeds if a part of the term is Dict.key."""
    cdef int64_t index, base = vm.work.count, parts = 0
    cdef Value term = NIL
    push(vm, &vm.work, args[0])
    while vm.work.count > base and not is_term(term, lexicon.dot, 2):
        term = deref(vm, pop(&vm.work))
        count_part(vm, args[0], &parts)
        for index in range(arity_of(term)):
            if is_compound(argument(vm, term, index)):
                push(vm, &vm.work, argument(vm, term, index))
    vm.work.count = base
    return is_term(term, lexicon.dot, 2)


cdef void install_parser(Machine* vm) noexcept nogil:
    builtin(vm, "$read", 7, read_next_term, 0)
    builtin(vm, "$read_goal", 4, read_only_term, 0)
    builtin(vm, "$has_dots", 1, mentions_dot, PURE_TEST)
    builtin(vm, "$read_number", 2, read_only_number, 0)
