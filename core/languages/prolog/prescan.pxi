# What can be told of Prolog text without parsing it: its dialect, and where a clause ends. Mistakes are left for the
# parser to report.

cdef void prescan_quotation(Scanner* scanner) noexcept nogil:
    cdef Char quote = scanner.text[scanner.at]
    scanner.at += 1
    while scanner.at < scanner.length and scanner.text[scanner.at] != quote:
        prescan_character(scanner)
    scanner.at += 1

cdef void prescan_character(Scanner* scanner) noexcept nogil:
    cdef bint escaped = ahead(scanner, 0) == c'\\'
    cdef int radix = 16 if ahead(scanner, 1) == c'x' else 8 if digit_of(ahead(scanner, 1)) < 8 else 0
    scanner.at += 1 + escaped
    if escaped and radix:
        while digit_of(ahead(scanner, 0)) < radix:
            scanner.at += 1
        scanner.at += ahead(scanner, 0) == c'\\'

cdef void prescan_word(Scanner* scanner) noexcept nogil:
    cdef bint number = char_class(ahead(scanner, 0)) == DIGIT_CHAR
    if looking_at(scanner, c'0', c"'"):
        scanner.at += 2
        scanner.at += looking_at(scanner, c"'", c"'")
        prescan_character(scanner)
    else:
        skip_word(scanner)
        scanner.at += number and ahead(scanner, 0) == c"'" and digit_of(ahead(scanner, 1)) < 36

cdef Token prescan_token(Scanner* scanner) noexcept nogil:
    """Passes one token. It says NAME_TOKEN for all but a full stop and the end of the text."""
    cdef int64_t before = scanner.at
    cdef Token token = NAME_TOKEN
    skip_layout(scanner)
    scanner.start = scanner.at
    if scanner.at >= scanner.length or looking_at(scanner, c'/', c'*'):
        token = NO_TOKEN
    elif at_full_stop(scanner):
        token, scanner.at = FULL_STOP, scanner.at + 1
    elif in_word(ahead(scanner, 0)):
        prescan_word(scanner)
    elif char_class(ahead(scanner, 0)) == SYMBOL_CHAR:
        skip_symbols(scanner)
    elif ahead(scanner, 0) in b"'\"`":
        prescan_quotation(scanner)
    else:
        scanner.at += 1
    scanner.at = min(scanner.at, scanner.length)
    charge(scanner.vm, 2 + (scanner.at - before >> 1))
    return token

cdef inline bint token_is(Scanner* scanner, const char* word) noexcept nogil:
    return spells(scanner.text + scanner.start, scanner.at - scanner.start, word)


cdef bint may_be_article(Machine* vm, Letters text) noexcept nogil:
    cdef int64_t at
    charge(vm, text.count >> 3)
    for at in range(text.count - 1):
        if (text.codes[at] == c'?' or text.codes[at] == c'/' == text.codes[at + 1]
                or text.codes[at] == c'd' and at + 7 < text.count and spells(text.codes + at, 7, "dialect")):
            return True
    return False

cdef bint is_article(Machine* vm, Letters text) noexcept nogil:
    """Says whether the text is in the `article` dialect. The first sign of either dialect decides."""
    cdef Scanner scanner = start_scanning(vm, text, 0, False)
    cdef Operators table = Operators(vm, 0)
    cdef int64_t position = 0               # of the token in its clause
    cdef bint directive = False, modes = False, declares_operators = False
    cdef Token token = prescan_token(&scanner) if may_be_article(vm, text) else NO_TOKEN
    while token != NO_TOKEN:
        if position == 0:
            if token_is(&scanner, "//") and ahead(&scanner, 0) == c'(':
                return False
            if scanner.at > scanner.start + 1 and spells(text.codes + scanner.start, 2, "//"):
                return True
            directive, modes, declares_operators = token_is(&scanner, ":-"), False, False
        elif directive and position == 1 and token_is(&scanner, "dialect"):
            prescan_token(&scanner)
            prescan_token(&scanner)
            return token_is(&scanner, "article")
        elif directive:
            modes |= token_is(&scanner, "mode") or token_is(&scanner, "meta_predicate")
            declares_operators |= token_is(&scanner, "op")
        if not modes and (token_is(&scanner, "?") or declares_operators and token_is(&scanner, "'?'")):
            if char_class(ahead(&scanner, 0)) <= CAPITAL_LETTER:
                return meanings_of(&table, lexicon.question) == 0
            if declares_operators:
                return False
        position = 0 if token == FULL_STOP else position + 1
        token = prescan_token(&scanner)
    return False

cdef bint detect_dialect(Machine* vm, Value* args) noexcept nogil:
    return unify(vm, args[1], lexicon.article if is_article(vm, letters_of(vm, args[0])) else atom(vm, "iso"))

cdef bint find_clause_end(Machine* vm, Value* args) noexcept nogil:
    """'$clause_end'(Text, From, End): End is just after the next full stop. It fails if there is none."""
    cdef Letters text = letters_of(vm, args[0])
    cdef Scanner scanner = start_scanning(vm, text, need_offset(vm, args[1], text.count), False)
    cdef Token token = NAME_TOKEN
    while token == NAME_TOKEN:
        token = prescan_token(&scanner)
    return token == FULL_STOP and unify(vm, args[2], fixnum(scanner.at))


cdef void install_prescan(Machine* vm) noexcept nogil:
    builtin(vm, "$detect_dialect", 2, detect_dialect, 0)
    builtin(vm, "$clause_end", 3, find_clause_end, 0)
