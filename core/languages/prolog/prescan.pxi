# What can be told of Prolog text without parsing it: its dialect, and where a clause ends. Mistakes are left for the
# parser to report.

cdef void skim_quotation(Scanner* scanner) noexcept nogil:
    cdef Char quote = scanner.text[scanner.at]
    scanner.at += 1
    while scanner.at < scanner.length and scanner.text[scanner.at] != quote:
        skim_character(scanner)
    scanner.at += 1

cdef void skim_character(Scanner* scanner) noexcept nogil:
    cdef bint escaped = ahead(scanner, 0) == c'\\'
    cdef int radix = 16 if ahead(scanner, 1) == c'x' else 8 if digit_of(ahead(scanner, 1)) < 8 else 0
    scanner.at += 1 + escaped
    if escaped and radix:
        while digit_of(ahead(scanner, 0)) < radix:
            scanner.at += 1
        scanner.at += ahead(scanner, 0) == c'\\'

cdef void skim_word(Scanner* scanner) noexcept nogil:
    cdef bint number = glyph_of(ahead(scanner, 0)) == DIGIT_GLYPH
    if looking_at(scanner, c'0', c"'"):
        scanner.at += 2
        scanner.at += looking_at(scanner, c"'", c"'")
        skim_character(scanner)
    else:
        skip_word(scanner)
        scanner.at += number and ahead(scanner, 0) == c"'" and digit_of(ahead(scanner, 1)) < 36

cdef Token skim(Scanner* scanner) noexcept nogil:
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
        skim_word(scanner)
    elif glyph_of(ahead(scanner, 0)) == SYMBOL_GLYPH:
        skip_symbols(scanner)
    elif ahead(scanner, 0) in b"'\"`":
        skim_quotation(scanner)
    else:
        scanner.at += 1
    scanner.at = min(scanner.at, scanner.length)
    charge(scanner.vm, 2 + (scanner.at - before >> 1))
    return token

cdef inline bint skimmed(Scanner* scanner, const char* word) noexcept nogil:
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
    """The first sign of either dialect decides."""
    cdef Scanner scanner = start_scanning(vm, text, 0, False)
    cdef Operators table = Operators(vm, 0)
    cdef int64_t position = 0               # of the token in its clause
    cdef bint directive = False, modes = False, declares_operators = False
    cdef Token token = skim(&scanner) if may_be_article(vm, text) else NO_TOKEN
    while token != NO_TOKEN:
        if position == 0:
            if skimmed(&scanner, "//") and ahead(&scanner, 0) == c'(':
                return False
            if scanner.at > scanner.start + 1 and spells(text.codes + scanner.start, 2, "//"):
                return True
            directive, modes, declares_operators = skimmed(&scanner, ":-"), False, False
        elif directive and position == 1 and skimmed(&scanner, "dialect"):
            skim(&scanner)
            skim(&scanner)
            return skimmed(&scanner, "article")
        elif directive:
            modes |= skimmed(&scanner, "mode") or skimmed(&scanner, "meta_predicate")
            declares_operators |= skimmed(&scanner, "op")
        if not modes and (skimmed(&scanner, "?") or declares_operators and skimmed(&scanner, "'?'")):
            if glyph_of(ahead(&scanner, 0)) <= CAPITAL_LETTER:
                return meanings_of(&table, lexicon.question) == 0
            if declares_operators:
                return False
        position = 0 if token == FULL_STOP else position + 1
        token = skim(&scanner)
    return False

cdef bint detect_dialect(Machine* vm, Value* args) noexcept nogil:
    return unify(vm, args[1], lexicon.article if is_article(vm, letters_of(vm, args[0])) else atom(vm, "iso"))

cdef bint find_clause_end(Machine* vm, Value* args) noexcept nogil:
    """'$clause_end'(Text, From, End): End is just after the next full stop. It fails if there is none."""
    cdef Letters text = letters_of(vm, args[0])
    cdef Scanner scanner = start_scanning(vm, text, need_offset(vm, args[1], text.count), False)
    cdef Token token = NAME_TOKEN
    while token == NAME_TOKEN:
        token = skim(&scanner)
    return token == FULL_STOP and unify(vm, args[2], fixnum(scanner.at))


cdef void install_skimming(Machine* vm) noexcept nogil:
    builtin(vm, "$detect_dialect", 2, detect_dialect, 0)
    builtin(vm, "$clause_end", 3, find_clause_end, 0)
