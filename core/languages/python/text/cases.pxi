# The classes and cases of the characters in str, bytes and bytearray. CPython changes the case of what is beyond Latin-1.

cdef enum CaseChange:
    TO_LOWER
    TO_UPPER
    TO_FOLDED
    TO_SWAPPED
    TO_CAPITALIZED
    TO_TITLED

cdef enum:
    CASE_BIT = 32               # in Latin-1, all that differs between the two cases of a letter


cdef inline bint has_other_case(Char code) noexcept nogil:
    """Says whether a letter of Latin-1 that has a case has its other one there too."""
    return code < 0x80 or code >= 0xC0 and code | CASE_BIT != 0xFF

cdef Value change_case_in_python(Machine* vm, Value* args, int change) except -1:
    text = host_text(args[0])
    return text_from_host(vm, text.lower() if change == TO_LOWER else text.upper() if change == TO_UPPER
                          else text.casefold() if change == TO_FOLDED else text.swapcase() if change == TO_SWAPPED
                          else text.capitalize() if change == TO_CAPITALIZED else text.title())

cdef inline bint recase_ascii(const TextSpan* span, Value made, uint64_t first) noexcept nogil:
    """Changes the 26 letters from `first` on, a word at a time, and says whether all the text was ASCII."""
    cdef uint64_t word, seen = 0, ones = 0x0101010101010101ULL
    cdef int64_t index
    for index in range(1, 1 + (span.length + 7 >> 3)):
        word = items(span.source)[index]
        seen |= word
        # A byte's top bit differs between the two sums only if the byte is one of those letters.
        items(made)[index] = word ^ ((word + ones * (128 - first) ^ word + ones * (128 - first - 26)) & ones << 7) >> 2
    return seen & ones << 7 == 0

cdef inline bint recase_latin(const TextSpan* span, uint8_t* target, CaseChange change) noexcept nogil:
    """Fills the target, and says whether it is right."""
    cdef const uint16_t* traits = &latin_traits[0] if span.kind == TEXT else &byte_traits[0]
    cdef const uint8_t* source = span.data
    cdef int64_t index
    cdef int changing = (LOWER_TRAIT | UPPER_TRAIT if change == TO_SWAPPED
                         else UPPER_TRAIT if change == TO_LOWER or change == TO_FOLDED else LOWER_TRAIT)
    cdef int suspect = LOWER_TRAIT if change != TO_LOWER else 0
    cdef uint8_t code
    for index in range(span.length):
        code = source[index]
        if unlikely(code >= 0x80) and traits[code] & suspect and not has_other_case(code):
            return False
        target[index] = code ^ CASE_BIT * (traits[code] & changing != 0)
        if change == TO_CAPITALIZED or change == TO_TITLED:
            changing = UPPER_TRAIT if change == TO_CAPITALIZED or traits[code] & CASED_TRAITS else LOWER_TRAIT
    return True

cdef Value str_change_case(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args)
    cdef CaseChange change = <CaseChange>variant(vm)
    cdef Value made
    charge(vm, span.length >> 2)
    if not span.wide:
        made = start_result(vm, span.kind, span.length, False)
        if span.kind == TEXT and change <= TO_FOLDED and recase_ascii(&span, made, c'a' if change == TO_UPPER else c'A'):
            return made
        if recase_latin(&span, narrow_data(made), change):
            return finish_result(vm, span.kind, made)
    charge(vm, 40 + 3 * span.length)
    return in_python(vm, change_case_in_python, &span.source, change)


cdef Value str_has_traits(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Says whether each character has one of the traits that are its variant."""
    cdef TextSpan span = receiver_span(vm, args)
    cdef int wanted = variant(vm)
    cdef int64_t index = 0
    while index < span.length and traits_at(&span, index) & wanted:
        index += 1
    charge(vm, 8 * index if span.wide else index >> 2)
    return boolean(index == span.length and (index or wanted & (ASCII_TRAIT | PRINTABLE_TRAIT)))

cdef Value str_has_case(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args)
    cdef int cases = 0
    cdef int64_t index
    charge(vm, 8 * span.length if span.wide else span.length >> 2)
    for index in range(span.length):
        cases |= traits_at(&span, index) & CASED_TRAITS
    return boolean(cases == variant(vm))

cdef Value str_istitle(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args)
    cdef int case, previous = 0, cases = 0
    cdef int64_t index
    charge(vm, 8 * span.length if span.wide else span.length >> 2)
    for index in range(span.length):
        case = traits_at(&span, index) & CASED_TRAITS
        if case and (case == LOWER_TRAIT) != (previous != 0):
            return FALSE
        previous, cases = case, cases | case
    return boolean(cases)

cdef Value is_identifier_in_python(Machine* _, Value* args, int __) except -1:
    return boolean(host_text(args[0]).isidentifier())

cdef Value str_isidentifier(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef TextSpan span = receiver_span(vm, args)
    cdef int64_t index
    charge(vm, 2 * span.length)
    for index in range(span.length):
        if span_char(&span, index) >= 128:
            charge(vm, 40)
            return in_python(vm, is_identifier_in_python, &span.source, 0)
        if span_char(&span, index) != c'_' and not traits_at(&span, index) & (LETTER_TRAIT | DIGIT_TRAIT * (index > 0)):
            return FALSE
    return boolean(span.length > 0)


cdef void install_cases(Machine* vm) noexcept nogil:
    shared_method(vm, "lower()", str_change_case, TO_LOWER)
    shared_method(vm, "upper()", str_change_case, TO_UPPER)
    shared_method(vm, "swapcase()", str_change_case, TO_SWAPPED)
    shared_method(vm, "capitalize()", str_change_case, TO_CAPITALIZED)
    shared_method(vm, "title()", str_change_case, TO_TITLED)
    shared_method(vm, "isalpha()", str_has_traits, LETTER_TRAIT)
    shared_method(vm, "isalnum()", str_has_traits, LETTER_TRAIT | DECIMAL_TRAIT | DIGIT_TRAIT | NUMERAL_TRAIT)
    shared_method(vm, "isascii()", str_has_traits, ASCII_TRAIT)
    shared_method(vm, "isdigit()", str_has_traits, DIGIT_TRAIT)
    shared_method(vm, "isspace()", str_has_traits, SPACE_TRAIT)
    shared_method(vm, "islower()", str_has_case, LOWER_TRAIT)
    shared_method(vm, "isupper()", str_has_case, UPPER_TRAIT)
    shared_method(vm, "istitle()", str_istitle, 0)
    native_method(vm, STR_CLASS, "casefold()", str_change_case, TO_FOLDED)
    native_method(vm, STR_CLASS, "isdecimal()", str_has_traits, DECIMAL_TRAIT)
    native_method(vm, STR_CLASS, "isnumeric()", str_has_traits, NUMERAL_TRAIT)
    native_method(vm, STR_CLASS, "isprintable()", str_has_traits, PRINTABLE_TRAIT)
    native_method(vm, STR_CLASS, "isidentifier()", str_isidentifier, 0)
