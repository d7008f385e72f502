# The words and signs that Python is written in, and the table that finds them by their spelling.

cdef enum Terminal:
    # Those that start an expression.
    NAME_LEXEME
    NUMBER_LEXEME
    IMAGINARY_LEXEME
    STRING_LEXEME
    F_STRING_START
    CONSTANT_WORD               # None, True or False
    ELLIPSIS_SIGN
    OPEN_PARENTHESIS
    OPEN_BRACKET
    OPEN_BRACE
    PLUS_SIGN
    MINUS_SIGN
    TILDE_SIGN
    NOT_WORD
    LAMBDA_WORD
    AWAIT_WORD
    STAR_SIGN
    # Those that do not.
    CLOSE_PARENTHESIS
    CLOSE_BRACKET
    CLOSE_BRACE
    DOUBLE_STAR_SIGN
    SLASH_SIGN
    BAR_SIGN
    AT_SIGN
    INFIX_LEXEME                # an operator that has no other use
    AUGMENTED_SIGN
    EQUALS_SIGN
    WALRUS_SIGN
    ARROW_SIGN
    DOT_SIGN
    COMMA_SIGN
    COLON_SIGN
    SEMICOLON_SIGN
    EXCLAMATION_SIGN
    STRAY_SIGN                  # one that Python has no use for
    AS_WORD
    ASSERT_WORD
    ASYNC_WORD
    BREAK_WORD
    CLASS_WORD
    CONTINUE_WORD
    DEF_WORD
    DEL_WORD
    ELIF_WORD
    ELSE_WORD
    EXCEPT_WORD
    FINALLY_WORD
    FOR_WORD
    FROM_WORD
    GLOBAL_WORD
    IF_WORD
    IMPORT_WORD
    IN_WORD
    IS_WORD
    NONLOCAL_WORD
    PASS_WORD
    RAISE_WORD
    RETURN_WORD
    TRY_WORD
    WHILE_WORD
    WITH_WORD
    YIELD_WORD
    F_STRING_MIDDLE
    F_STRING_END
    FIELD_START
    FIELD_COLON
    FIELD_END
    NEWLINE_LEXEME
    INDENT_LEXEME
    DEDENT_LEXEME
    LAST_LEXEME

# How tightly an operator binds.
cdef enum Precedence:
    NO_PRECEDENCE
    OR_PRECEDENCE
    AND_PRECEDENCE
    NOT_PRECEDENCE
    COMPARISON_PRECEDENCE
    BIT_OR_PRECEDENCE
    BIT_XOR_PRECEDENCE
    BIT_AND_PRECEDENCE
    SHIFT_PRECEDENCE
    SUM_PRECEDENCE
    PRODUCT_PRECEDENCE
    UNARY_PRECEDENCE
    POWER_PRECEDENCE

# The names that mean something more in some places.
cdef enum SoftKeyword:
    ORDINARY_NAME
    SOFT_MATCH
    SOFT_CASE
    SOFT_TYPE
    SOFT_UNDERSCORE
    FORMER_STATEMENT            # `print` and `exec`

# What a string's prefix says, and whether its characters can be taken as they stand.
cdef enum:
    RAW_QUOTATION = 1
    BYTES_QUOTATION = 2
    FORMATTED_QUOTATION = 4
    ESCAPED_QUOTATION = 8

cdef struct Lexeme:
    uint8_t kind                # a Terminal
    uint8_t precedence          # as an infix operator
    uint8_t detail              # an Operator, a SoftKeyword, or a string's flags
    uint8_t quotes              # how many stand on each side of a string
    int64_t position            # from 1, as a node's is
    int64_t end
    # A name's symbol or a constant's value. For a string, where its characters start in the text. For an open bracket, the
    # index of the one around it.
    Value value

cdef struct Spelling:
    uint64_t packed             # a byte for each character, the last one lowest; 0 for a free place
    Lexeme lexeme

cdef enum:
    LEXEME_WORDS = 4
    SPELLING_PLACES = 256

cdef Spelling spellings[SPELLING_PLACES]


cdef inline Spelling* spelling_place(uint64_t packed) noexcept nogil:
    cdef uint64_t index = packed * 0x9E3779B97F4A7C15ULL >> 56
    while spellings[index].packed != packed and spellings[index].packed != 0:
        index = index + 1 & (SPELLING_PLACES - 1)
    return spellings + index

cdef Lexeme* spell_lexeme(const char* word, Terminal kind) noexcept nogil:
    """Enters a keyword or a sign in `spellings`, and returns the lexeme that it is to be scanned as."""
    cdef uint64_t packed = 0
    while word[0]:
        packed, word = packed << 8 | word[0], word + 1
    spelling_place(packed)[0] = Spelling(packed, Lexeme(kind, NO_PRECEDENCE, 0, 0, 0, 0, FALSE))
    return &spelling_place(packed).lexeme

cdef void spell_operator(const char* word, Terminal kind, Precedence precedence, int detail) noexcept nogil:
    cdef Lexeme* lexeme = spell_lexeme(word, kind)
    cdef char augmented[4]
    lexeme.precedence, lexeme.detail = precedence, detail
    if precedence >= BIT_OR_PRECEDENCE:
        snprintf(augmented, sizeof(augmented), "%s=", word)
        spell_lexeme(augmented, AUGMENTED_SIGN).detail = detail

cdef void spell_python() noexcept nogil:
    spell_lexeme("as", AS_WORD)
    spell_lexeme("assert", ASSERT_WORD)
    spell_lexeme("async", ASYNC_WORD)
    spell_lexeme("await", AWAIT_WORD)
    spell_lexeme("break", BREAK_WORD)
    spell_lexeme("class", CLASS_WORD)
    spell_lexeme("continue", CONTINUE_WORD)
    spell_lexeme("def", DEF_WORD)
    spell_lexeme("del", DEL_WORD)
    spell_lexeme("elif", ELIF_WORD)
    spell_lexeme("else", ELSE_WORD)
    spell_lexeme("except", EXCEPT_WORD)
    spell_lexeme("finally", FINALLY_WORD)
    spell_lexeme("for", FOR_WORD)
    spell_lexeme("from", FROM_WORD)
    spell_lexeme("global", GLOBAL_WORD)
    spell_lexeme("if", IF_WORD)
    spell_lexeme("import", IMPORT_WORD)
    spell_lexeme("lambda", LAMBDA_WORD)
    spell_lexeme("nonlocal", NONLOCAL_WORD)
    spell_lexeme("pass", PASS_WORD)
    spell_lexeme("raise", RAISE_WORD)
    spell_lexeme("return", RETURN_WORD)
    spell_lexeme("try", TRY_WORD)
    spell_lexeme("while", WHILE_WORD)
    spell_lexeme("with", WITH_WORD)
    spell_lexeme("yield", YIELD_WORD)
    spell_lexeme("None", CONSTANT_WORD).value = UNSPECIFIED
    spell_lexeme("True", CONSTANT_WORD).value = TRUE
    spell_lexeme("False", CONSTANT_WORD).value = FALSE
    spell_lexeme("...", ELLIPSIS_SIGN).value = ELLIPSIS
    spell_lexeme("match", NAME_LEXEME).detail = SOFT_MATCH
    spell_lexeme("case", NAME_LEXEME).detail = SOFT_CASE
    spell_lexeme("type", NAME_LEXEME).detail = SOFT_TYPE
    spell_lexeme("_", NAME_LEXEME).detail = SOFT_UNDERSCORE
    spell_lexeme("print", NAME_LEXEME).detail = FORMER_STATEMENT
    spell_lexeme("exec", NAME_LEXEME).detail = FORMER_STATEMENT
    spell_lexeme("(", OPEN_PARENTHESIS)
    spell_lexeme("[", OPEN_BRACKET)
    spell_lexeme("{", OPEN_BRACE)
    spell_lexeme(")", CLOSE_PARENTHESIS)
    spell_lexeme("]", CLOSE_BRACKET)
    spell_lexeme("}", CLOSE_BRACE)
    spell_lexeme("~", TILDE_SIGN)
    spell_lexeme("=", EQUALS_SIGN)
    spell_lexeme(":=", WALRUS_SIGN)
    spell_lexeme("->", ARROW_SIGN)
    spell_lexeme(".", DOT_SIGN)
    spell_lexeme(",", COMMA_SIGN)
    spell_lexeme(":", COLON_SIGN)
    spell_lexeme(";", SEMICOLON_SIGN)
    spell_lexeme("!", EXCLAMATION_SIGN)
    spell_lexeme("$", STRAY_SIGN)
    spell_lexeme("?", STRAY_SIGN)
    spell_lexeme("`", STRAY_SIGN)
    spell_operator("or", INFIX_LEXEME, OR_PRECEDENCE, 0)
    spell_operator("and", INFIX_LEXEME, AND_PRECEDENCE, 0)
    spell_operator("not", NOT_WORD, COMPARISON_PRECEDENCE, NOT_IN_OPERATOR)
    spell_operator("in", IN_WORD, COMPARISON_PRECEDENCE, IN_OPERATOR)
    spell_operator("is", IS_WORD, COMPARISON_PRECEDENCE, IS_OPERATOR)
    spell_operator("<", INFIX_LEXEME, COMPARISON_PRECEDENCE, LESS_OPERATOR)
    spell_operator("<=", INFIX_LEXEME, COMPARISON_PRECEDENCE, AT_MOST_OPERATOR)
    spell_operator("==", INFIX_LEXEME, COMPARISON_PRECEDENCE, EQUAL_OPERATOR)
    spell_operator("!=", INFIX_LEXEME, COMPARISON_PRECEDENCE, UNEQUAL_OPERATOR)
    spell_operator(">", INFIX_LEXEME, COMPARISON_PRECEDENCE, MORE_OPERATOR)
    spell_operator(">=", INFIX_LEXEME, COMPARISON_PRECEDENCE, AT_LEAST_OPERATOR)
    spell_operator("|", BAR_SIGN, BIT_OR_PRECEDENCE, OR_OPERATOR)
    spell_operator("^", INFIX_LEXEME, BIT_XOR_PRECEDENCE, XOR_OPERATOR)
    spell_operator("&", INFIX_LEXEME, BIT_AND_PRECEDENCE, AND_OPERATOR)
    spell_operator("<<", INFIX_LEXEME, SHIFT_PRECEDENCE, LEFT_SHIFT_OPERATOR)
    spell_operator(">>", INFIX_LEXEME, SHIFT_PRECEDENCE, RIGHT_SHIFT_OPERATOR)
    spell_operator("+", PLUS_SIGN, SUM_PRECEDENCE, PLUS_OPERATOR)
    spell_operator("-", MINUS_SIGN, SUM_PRECEDENCE, MINUS_OPERATOR)
    spell_operator("*", STAR_SIGN, PRODUCT_PRECEDENCE, TIMES_OPERATOR)
    spell_operator("/", SLASH_SIGN, PRODUCT_PRECEDENCE, DIVIDE_OPERATOR)
    spell_operator("//", INFIX_LEXEME, PRODUCT_PRECEDENCE, FLOOR_DIVIDE_OPERATOR)
    spell_operator("%", INFIX_LEXEME, PRODUCT_PRECEDENCE, MODULO_OPERATOR)
    spell_operator("@", AT_SIGN, PRODUCT_PRECEDENCE, MATRIX_OPERATOR)
    spell_operator("**", DOUBLE_STAR_SIGN, POWER_PRECEDENCE, POWER_OPERATOR)


spell_python()
