# Prolog text to tokens. The scanner holds one token, and has read nothing beyond it.

cdef enum CharClass:
    SMALL_LETTER
    CAPITAL_LETTER              # and the underscore
    DIGIT_CHAR
    MARK_CHAR                   # continues a word, as an accent does
    SYMBOL_CHAR
    OTHER_CHAR

cdef enum Token:
    # Those that start a term.
    NAME_TOKEN
    FUNCTOR_TOKEN               # a name that a parenthesis follows at once
    VARIABLE_TOKEN
    NUMBER_TOKEN
    TEXT_TOKEN
    OPENING_TOKEN
    # Those that follow one.
    PUNCTUATION_TOKEN
    FULL_STOP
    NO_TOKEN

cdef struct Scanner:
    Machine* vm
    const Char* text
    int64_t length
    int64_t at
    bint article                # the dialect with ?X variables
    Value double_quotes         # the flag, or 0 until it is needed
    Token token
    int64_t start
    Value value                 # a symbol, a number, text, or the code of a bracket, comma or bar


cdef inline Scanner start_scanning(Machine* vm, Letters text, int64_t at, bint article) noexcept nogil:
    return Scanner(vm, text.codes, text.count, at, article, 0, NO_TOKEN, at, 0)

cdef Value syntax_error(Machine* vm, int64_t at, const char* problem) noexcept nogil:
    cdef Value formal = term1(vm, atom(vm, "syntax_error"), atom(vm, problem))
    clear_map(&vm.seen)
    return raise_value(vm, term2(vm, atom(vm, "error"), formal, term1(vm, atom(vm, "at"), fixnum(at))))

cdef inline void refuse_undecoded_byte(Scanner* scanner, int64_t end) noexcept nogil:
    """Raises a syntax error if the token has a byte that is not UTF-8 before `end`. Only a comment may have one."""
    cdef int64_t at = find_undecoded_byte(scanner.text, scanner.start, min(end, scanner.length))
    if unlikely(at >= 0):
        syntax_error(scanner.vm, at, NOT_UTF8)

cdef inline Char ahead(Scanner* scanner, int64_t distance) noexcept nogil:
    return scanner.text[scanner.at + distance] if scanner.at + distance < scanner.length else 0

cdef inline CharClass char_class(Char code) noexcept nogil:
    if c'a' <= code <= c'z':
        return SMALL_LETTER
    if c'0' <= code <= c'9':
        return DIGIT_CHAR
    if c'A' <= code <= c'Z' or code == c'_':
        return CAPITAL_LETTER
    if unlikely(code >= 128):
        return wide_char_class(code)
    return SYMBOL_CHAR if code in b"#$&*+-./:<=>?@^~\\" else OTHER_CHAR

cdef CharClass wide_char_class(Char code) noexcept nogil:
    if Py_UNICODE_ISALPHA(code):
        return CAPITAL_LETTER if Py_UNICODE_ISUPPER(code) else SMALL_LETTER
    if not Py_UNICODE_ISPRINTABLE(code):
        return OTHER_CHAR
    # Latin-1's signs; punctuation, arrows and mathematics; CJK punctuation; pictographs.
    if code < 0x100 or 0x2010 <= code < 0x2C00 or 0x3000 <= code < 0x3040 or 0x1F000 <= code < 0x1FB00:
        return SYMBOL_CHAR
    return MARK_CHAR

cdef inline bint in_word(Char code) noexcept nogil:
    return char_class(code) <= MARK_CHAR

cdef inline bint looking_at(Scanner* scanner, Char first, Char second) noexcept nogil:
    return ahead(scanner, 0) == first and ahead(scanner, 1) == second

cdef inline bint at_article_variable(Scanner* scanner) noexcept nogil:
    return ahead(scanner, 0) == c'?' and char_class(ahead(scanner, 1)) <= CAPITAL_LETTER

cdef inline bint at_full_stop(Scanner* scanner) noexcept nogil:
    return ahead(scanner, 0) == c'.' and (scanner.at + 1 == scanner.length or is_blank(ahead(scanner, 1))
                                          or ahead(scanner, 1) == c'%' or ahead(scanner, 1) == c'/'
                                          and ahead(scanner, 2) == (c'/' if scanner.article else c'*'))

cdef bint skip_comment(Scanner* scanner) noexcept nogil:
    """Skips a comment, and says whether there was one. It stays at the start of one that is never closed."""
    cdef int64_t at
    if looking_at(scanner, c'/', c'*'):
        for at in range(scanner.at + 3, scanner.length):
            if scanner.text[at] == c'/' and scanner.text[at - 1] == c'*':
                scanner.at = at + 1
                return True
        charge(scanner.vm, scanner.length - scanner.at >> 2)
    elif (ahead(scanner, 0) == c'%' or scanner.article and looking_at(scanner, c'/', c'/')
          or scanner.at == (scanner.text[0] == BYTE_ORDER_MARK) and looking_at(scanner, c'#', c'!')):
        while scanner.at < scanner.length and scanner.text[scanner.at] not in b"\r\n":
            scanner.at += 1
        return True
    return False

cdef inline void skip_layout(Scanner* scanner) noexcept nogil:
    while scanner.at < scanner.length:
        if is_blank(scanner.text[scanner.at]):
            scanner.at += 1
        elif scanner.text[scanner.at] not in b"%/#" or not skip_comment(scanner):
            break

cdef inline void skip_word(Scanner* scanner) noexcept nogil:
    while in_word(ahead(scanner, 0)):
        scanner.at += 1

cdef inline void skip_symbols(Scanner* scanner) noexcept nogil:
    scanner.at += 1
    while char_class(ahead(scanner, 0)) == SYMBOL_CHAR:
        if scanner.article and (at_article_variable(scanner) or looking_at(scanner, c'/', c'/')):
            break
        scanner.at += 1


cdef Char scan_code(Scanner* scanner, int64_t start, int radix, int width) noexcept nogil:
    """Returns the code in an escape's digits: `width` of them, or if that is 0 all there are and a closing backslash."""
    cdef int64_t code = 0, count = 0
    while digit_of(ahead(scanner, 0)) < radix and code <= 0x10FFFF and (count < width or width == 0):
        code, count = code * radix + digit_of(ahead(scanner, 0)), count + 1
        scanner.at += 1
    if count < max(width, 1) or not (is_scalar_value(code) or is_undecoded_byte(code)):
        syntax_error(scanner.vm, start, "this escape is not the code of a character")
    scanner.at += width == 0 and ahead(scanner, 0) == c'\\'
    return code

cdef const char* PROLOG_ESCAPES = "abtnvfr"     # for the codes from 7

cdef int64_t scan_escape(Scanner* scanner) noexcept nogil:
    """Returns the code that a backslash escape stands for, or -1 if it only joins lines."""
    cdef int64_t start = scanner.at
    cdef Char letter = ahead(scanner, 1)
    scanner.at += 1 if digit_of(letter) < 8 else 2
    if digit_of(letter) < 8 or letter == c'x':
        return scan_code(scanner, start, 16 if letter == c'x' else 8, 0)
    if letter in b"uU":
        return scan_code(scanner, start, 16, 4 if letter == c'u' else 8)
    if letter in b"abtnvfr":
        return 7 + (strchr(PROLOG_ESCAPES, letter) - PROLOG_ESCAPES)
    if letter in b"es\\'\"`":
        return 27 if letter == c'e' else 32 if letter == c's' else letter
    if letter not in b"c\r\n":
        refuse_undecoded_byte(scanner, scanner.at)
        syntax_error(scanner.vm, start, "unknown escape")
    scanner.at += letter == c'\r' and ahead(scanner, 0) == c'\n'
    while letter == c'c' and is_blank(ahead(scanner, 0)):
        scanner.at += 1
    return -1

cdef Letters scan_quoted(Scanner* scanner) noexcept nogil:
    """Returns the text between a pair of quotes, which is in `vm.text`."""
    cdef Machine* vm = scanner.vm
    cdef Char quote = scanner.text[scanner.at]
    cdef int64_t code
    vm.text.count = 0
    scanner.at += 1
    while ahead(scanner, 0) != quote or ahead(scanner, 1) == quote:
        if scanner.at >= scanner.length:
            syntax_error(vm, scanner.start, "this quotation is never closed")
        code = scanner.text[scanner.at]
        if code == c'\\':
            code = scan_escape(scanner)
        else:
            scanner.at += 2 if code == quote or looking_at(scanner, c'\r', c'\n') else 1
            code = 10 if code == c'\r' else code
        if code >= 0:
            put_char(vm, code)
    refuse_undecoded_byte(scanner, scanner.at)
    scanner.at += 1
    return written_letters(vm)


cdef Value scan_digits(Scanner* scanner, int radix) noexcept nogil:
    """Returns the value of a run of digits, which underscores may group. It leaves the digits in `vm.text`."""
    cdef Machine* vm = scanner.vm
    cdef Letters digits
    vm.text.count = 0
    while digit_of(ahead(scanner, 0)) < radix:
        put_char(vm, scanner.text[scanner.at])
        scanner.at += 2 if ahead(scanner, 1) == c'_' and digit_of(ahead(scanner, 2)) < radix else 1
    digits = written_letters(vm)
    return digits_value(vm, digits.codes, digits.count, radix)

cdef Value scan_character_code(Scanner* scanner) noexcept nogil:
    cdef int64_t code = ahead(scanner, 0)
    if code == c'\\':
        code = scan_escape(scanner)
    else:
        scanner.at += 2 if looking_at(scanner, c"'", c"'") else 1
    if code < 0 or scanner.at > scanner.length:
        syntax_error(scanner.vm, scanner.start, "a character must follow 0'")
    refuse_undecoded_byte(scanner, scanner.at)
    return fixnum(code)

cdef inline bint at_exponent(Scanner* scanner) noexcept nogil:
    return ahead(scanner, 0) in b"eE" and digit_of(ahead(scanner, 2 if ahead(scanner, 1) in b"+-" else 1)) < 10

cdef bint pass_word(Scanner* scanner, const char* word) noexcept nogil:
    cdef int64_t count = strlen(word)
    if scanner.at + count > scanner.length or not spells(scanner.text + scanner.at, count, word):
        return False
    scanner.at += count
    return True

cdef Value scan_float(Scanner* scanner) noexcept nogil:
    """Returns the float whose fraction or exponent is next. The digits before the point are in `vm.text`."""
    cdef Machine* vm = scanner.vm
    cdef int64_t sign, power = 0, exponent = 0
    cdef Value made
    scanner.at += ahead(scanner, 0) == c'.'
    while digit_of(ahead(scanner, 0)) < 10:
        put_char(vm, scanner.text[scanner.at])
        scanner.at, power = scanner.at + 1, power - 1
    if at_exponent(scanner):
        sign = -1 if ahead(scanner, 1) == c'-' else 1
        scanner.at += 2 if ahead(scanner, 1) in b"+-" else 1
        while digit_of(ahead(scanner, 0)) < 10:
            scanner.at, exponent = scanner.at + 1, min(10 * exponent + digit_of(ahead(scanner, 0)), UNLIMITED >> 4)
        power += sign * exponent
    elif pass_word(scanner, "Inf") or pass_word(scanner, "NaN"):
        return make_float(vm, INFINITY if ahead(scanner, -1) == c'f' else NAN)
    made = scaled_digits(vm, power)
    return made if isfinite(float_of(made)) else syntax_error(vm, scanner.start, "this number is too large for a float")

cdef Value scan_number(Scanner* scanner) noexcept nogil:
    cdef Value denominator, number = scan_digits(scanner, 10)
    cdef Char mark = ahead(scanner, 0)
    cdef bint zero = number == 0 and scanner.vm.text.count == 1
    cdef int64_t radix = 0
    if mark == c'.' and digit_of(ahead(scanner, 1)) < 10 or at_exponent(scanner):
        return scan_float(scanner)
    if zero and mark == c"'":
        scanner.at += 1
        return scan_character_code(scanner)
    if zero and mark in b"box":
        radix = 2 if mark == c'b' else 8 if mark == c'o' else 16
    elif mark == c"'" and is_fixnum(number) and 2 <= integer_of(number) <= 36:
        radix = integer_of(number)
    if radix and digit_of(ahead(scanner, 1)) < radix:
        scanner.at += 1
        return scan_digits(scanner, radix)
    if mark == c'r' and c'1' <= ahead(scanner, 1) <= c'9':
        scanner.at += 1
        denominator = scan_digits(scanner, 10)
        return make_ratio(scanner.vm, number, denominator)
    return number


cdef inline Token scanned_name(Scanner* scanner, const Char* codes, int64_t count) noexcept nogil:
    scanner.value = intern(scanner.vm, codes, count)
    return FUNCTOR_TOKEN if ahead(scanner, 0) == c'(' else NAME_TOKEN

cdef Token scan_quotation(Scanner* scanner) noexcept nogil:
    cdef Machine* vm = scanner.vm
    cdef Char quote = scanner.text[scanner.at]
    if quote == c'"' and scanner.double_quotes == 0:
        scanner.double_quotes = setting(vm, term1(vm, lexicon.flag, lexicon.double_quotes))
    cdef Letters text = scan_quoted(scanner)
    if quote == c"'":
        return scanned_name(scanner, text.codes, text.count)
    scanner.value = text_as(vm, text, scanner.double_quotes if quote == c'"' else lexicon.codes)
    return TEXT_TOKEN

cdef inline Token scan_token(Scanner* scanner) noexcept nogil:
    cdef const Char* first = scanner.text + scanner.at
    cdef CharClass category = char_class(first[0])
    if category == DIGIT_CHAR:
        scanner.value = scan_number(scanner)
        return NUMBER_TOKEN
    if first[0] == c'_' or (at_article_variable(scanner) if scanner.article else category == CAPITAL_LETTER):
        scanner.at, first = scanner.at + 1, first + (first[0] == c'?')
        skip_word(scanner)
        scanner.value = intern(scanner.vm, first, scanner.text + scanner.at - first)
        return VARIABLE_TOKEN
    if category <= MARK_CHAR:
        skip_word(scanner)
    elif first[0] in b"([{)]},|":
        scanner.at, scanner.value = scanner.at + 1, first[0]
        return OPENING_TOKEN if first[0] in b"([{" else PUNCTUATION_TOKEN
    elif at_full_stop(scanner):
        scanner.at += 1
        return FULL_STOP
    elif looking_at(scanner, c'/', c'*'):
        syntax_error(scanner.vm, scanner.at, "this comment is never closed")
    elif category == SYMBOL_CHAR:
        skip_symbols(scanner)
    elif first[0] in b"!;":
        scanner.at += 1
    elif first[0] in b"'\"`":
        return scan_quotation(scanner)
    else:
        refuse_undecoded_byte(scanner, scanner.at + 1)
        syntax_error(scanner.vm, scanner.at, "this character can stand only between quotes")
    return scanned_name(scanner, first, scanner.at - scanner.start)

cdef void advance_token(Scanner* scanner) noexcept nogil:
    cdef int64_t before = scanner.at
    skip_layout(scanner)
    scanner.start = scanner.at
    scanner.token = scan_token(scanner) if scanner.at < scanner.length else NO_TOKEN
    charge(scanner.vm, 3 + (scanner.at - before >> 1))
