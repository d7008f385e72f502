# The primitives under Prolog's predicates on text. They take any atomic term as its text, and give their result in
# the form that an atom names: `atom`, `string`, `codes` or `chars`.

cdef struct Letters:
    const Char* codes
    int64_t count


cdef inline Letters written_letters(Machine* vm) noexcept nogil:
    if unlikely(vm.text.data == NULL):
        reserve_text(vm, 0)
    return Letters(vm.text.data, vm.text.count)

cdef inline Letters letters_of(Machine* vm, Value term) noexcept nogil:
    """Returns the text of an atomic term, good until the next collection. It leaves `vm.text` as it was."""
    if is_atom(term):
        return Letters(&symbol_of(symbol_of_term(term)).name[0], symbol_of(symbol_of_term(term)).length)
    if not has_kind(term, STRING):
        term = atomic_as_string(vm, term)
    return Letters(chars_of(vm, term), length_of(term))

cdef Value atomic_as_string(Machine* vm, Value term) noexcept nogil:
    cdef int64_t start = vm.text.count
    if is_var(term) or is_compound(term):
        type_error(vm, "atom", term)
    put_term(vm, term, False)
    term = make_string(vm, vm.text.data + start, vm.text.count - start)
    vm.text.count = start
    return term

cdef Value text_as(Machine* vm, Letters text, Value form) noexcept nogil:
    cdef Value rest = NIL
    cdef int64_t index
    if form == lexicon.atom:
        charge(vm, 4 + (text.count >> 1))
        return make_atom(vm, text.codes, text.count)
    if form != lexicon.codes and form != lexicon.chars:
        return make_string(vm, text.codes, text.count)
    charge(vm, 2 * text.count)
    for index in range(text.count - 1, -1, -1):
        rest = cons(vm, fixnum(text.codes[index]) if form == lexicon.codes else intern(vm, text.codes + index, 1), rest)
    return rest

cdef int64_t need_offset(Machine* vm, Value term, int64_t most) noexcept nogil:
    if not is_fixnum(need_integer(vm, term)) or not 0 <= integer_of(term) <= most:
        domain_error(vm, "offset", term)
    return integer_of(term)


cdef bint convert_atomic(Machine* vm, Value* args) noexcept nogil:
    """'$atomic_as'(Atomic, Form, Text) gives the same text in another form."""
    return unify(vm, args[2], text_as(vm, letters_of(vm, args[0]), args[1]))

cdef bint convert_text(Machine* vm, Value* args) noexcept nogil:
    """'$text_as'(Given, Expected, Form, Text): Given may also be a list of codes or of characters. Expected, `codes`
    or `chars`, only chooses among ISO's errors."""
    cdef Value item, rest = args[0]
    if rest != NIL and not is_compound(rest):
        return unify(vm, args[3], text_as(vm, letters_of(vm, rest), args[2]))
    charge(vm, need_list(vm, rest))
    cdef bint of_codes = is_pair(rest) and is_fixnum(argument(vm, rest, 0))
    vm.text.count = 0
    while rest != NIL:
        item, rest = argument(vm, rest, 0), argument(vm, rest, 1)
        if of_codes and is_fixnum(item) and is_scalar_value(integer_of(item)):
            put_char(vm, integer_of(item))
        elif not of_codes and is_symbol(item) and symbol_of(item).length == 1:
            put_char(vm, symbol_of(item).name[0])
        elif is_var(item) or args[1] == lexicon.chars:
            type_error(vm, "character", item)
        else:
            representation_error(vm, "character_code")
    return unify(vm, args[3], text_as(vm, written_letters(vm), args[2]))

cdef bint measure_text(Machine* vm, Value* args) noexcept nogil:
    return unify(vm, args[1], fixnum(letters_of(vm, args[0]).count))

cdef bint slice_text(Machine* vm, Value* args) noexcept nogil:
    """'$slice'(Atomic, Before, Length, Form, Text) gives a part of the text."""
    cdef Letters text = letters_of(vm, args[0])
    cdef int64_t start = need_offset(vm, args[1], text.count), count = need_offset(vm, args[2], text.count - start)
    return unify(vm, args[4], text_as(vm, Letters(text.codes + start, count), args[3]))

cdef bint join_texts(Machine* vm, Value* args) noexcept nogil:
    """'$join'(Atomics, Separator, Form, Text) concatenates the texts, with the separator between them."""
    cdef Letters part, separator = letters_of(vm, args[1])
    cdef Value rest = args[0]
    charge(vm, 4 * need_list(vm, rest))
    vm.text.count = 0
    while rest != NIL:
        part, rest = letters_of(vm, argument(vm, rest, 0)), argument(vm, rest, 1)
        put_chars(vm, part.codes, part.count)
        put_chars(vm, separator.codes, 0 if rest == NIL else separator.count)
    return unify(vm, args[3], text_as(vm, written_letters(vm), args[2]))

cdef int64_t find_letters(Machine* vm, Letters text, Letters part, int64_t start) noexcept nogil:
    """Returns the first index from `start` on at which the text has the part, or -1 if there is none."""
    cdef int64_t at, matched
    for at in range(start, text.count - part.count + 1):
        matched = 0
        while matched < part.count and text.codes[at + matched] == part.codes[matched]:
            matched += 1
        charge(vm, (matched >> 2) + (at & 3 == 0))
        if matched == part.count:
            return at
    return -1

cdef bint search_text(Machine* vm, Value* args) noexcept nogil:
    """'$search'(Atomic, Part, From, At) gives the first place of the part from From on, and fails if there is none."""
    cdef int64_t at = find_letters(vm, letters_of(vm, args[0]), letters_of(vm, args[1]), need_offset(vm, args[2], UNLIMITED))
    return at >= 0 and unify(vm, args[3], fixnum(at))

cdef bint has_letter(Machine* vm, Letters among, Char code) noexcept nogil:
    cdef int64_t index
    charge(vm, 1 + (among.count >> 2))
    for index in range(among.count):
        if among.codes[index] == code:
            return True
    return False

cdef Letters stripped(Machine* vm, Letters text, Letters padding) noexcept nogil:
    while text.count and has_letter(vm, padding, text.codes[0]):
        text = Letters(text.codes + 1, text.count - 1)
    while text.count and has_letter(vm, padding, text.codes[text.count - 1]):
        text.count -= 1
    return text

cdef int64_t after_padding(Machine* vm, Letters text, Letters padding, int64_t at) noexcept nogil:
    while at < text.count and has_letter(vm, padding, text.codes[at]):
        at += 1
    return at

cdef bint split_text(Machine* vm, Value* args) noexcept nogil:
    """'$split'(Atomic, Separators, Padding, Strings). A separator that is also padding is skipped like any
    other, once padding has begun."""
    cdef Letters separators = letters_of(vm, args[1]), padding = letters_of(vm, args[2])
    cdef Letters text = stripped(vm, letters_of(vm, args[0]), padding)
    cdef ListBuilder fields = start_list()
    cdef int64_t end, start = 0
    while start <= text.count:
        if start < text.count and not has_letter(vm, separators, text.codes[start]):
            start = after_padding(vm, text, padding, start)
        end = start
        while end < text.count and not has_letter(vm, separators, text.codes[end]):
            end += 1
        add_item(vm, &fields, text_as(vm, stripped(vm, Letters(text.codes + start, end - start), padding), lexicon.string))
        start = max(after_padding(vm, text, padding, end), end + 1)
    return unify(vm, args[3], fields.head)

cdef bint change_text_case(Machine* vm, Value* args) noexcept nogil:
    """'$upper'(Atomic, Form, Text) and '$lower' give the text in that case."""
    cdef Value text = text_as(vm, letters_of(vm, args[0]), lexicon.string)
    charge(vm, 30 + 2 * length_of(text))
    text = in_python(vm, change_case_step, &text, builtin_variant(vm))
    return unify(vm, args[2], text_as(vm, letters_of(vm, text), args[1]))

cdef bint classify_code(Machine* vm, Value* args) noexcept nogil:
    """'$code_class'(Code, Class) gives upper, lower, digit, letter, space, punct or control."""
    cdef Char code = need_offset(vm, args[0], 0x10FFFF)
    return unify(vm, args[1], atom(vm, "upper" if Py_UNICODE_ISUPPER(code) else "lower" if Py_UNICODE_ISLOWER(code)
                                   else "digit" if Py_UNICODE_TODECIMAL(code) >= 0
                                   else "letter" if code != c'_' and in_word(code) else "space" if Py_UNICODE_ISSPACE(code)
                                   else "punct" if Py_UNICODE_ISPRINTABLE(code) else "control"))

cdef bint column_after(Machine* vm, Value* args) noexcept nogil:
    """'$column'(Atomic, Before, After) gives the column at which writing the text ends."""
    cdef Letters text = letters_of(vm, args[0])
    cdef int64_t index, column = need_offset(vm, args[1], UNLIMITED)
    charge(vm, text.count >> 2)
    for index in range(text.count):
        column = 0 if text.codes[index] in b"\r\n" else (column | 7) + 1 if text.codes[index] == c'\t' else column + 1
    return unify(vm, args[2], fixnum(column))

cdef bint integer_text(Machine* vm, Value* args) noexcept nogil:
    """'$integer_text'(Integer, Radix, String) writes the integer in that radix."""
    if need_offset(vm, args[1], 36) < 2:
        domain_error(vm, "radix", args[1])
    vm.text.count = 0
    put_number(vm, need_integer(vm, args[0]), integer_of(args[1]))
    return unify(vm, args[2], text_as_string(vm))

cdef Value formatted_float(Machine* vm, Value* args, int _) except -1:
    return string_from_python(vm, format(float_of(args[0]), f".{integer_of(args[1])}{name_to_python(args[2])}"))

cdef bint float_text(Machine* vm, Value* args) noexcept nogil:
    """'$float_text'(Float, Digits, Style, String) writes the float in C's style e, f or g."""
    cdef Letters style = letters_of(vm, need_atom(vm, args[2]))
    if not is_float(args[0]):
        type_error(vm, "float", args[0])
    if style.count != 1 or style.codes[0] not in b"efg":
        domain_error(vm, "float_format", args[2])
    charge(vm, 200 + need_offset(vm, args[1], 1 << 16))
    return unify(vm, args[3], in_python(vm, formatted_float, args, 0))

cdef Value hexadecimal_digest(Machine* vm, Value* args, int _) except -1:
    data = string_to_python(vm, args[1]).encode(errors="surrogatepass")
    digest = __import__("hashlib").new(name_to_python(args[0]), data, usedforsecurity=False)
    return string_from_python(vm, digest.hexdigest())

cdef bint digest_text(Machine* vm, Value* args) noexcept nogil:
    """'$digest'(Algorithm, String, Digits) hashes the string's UTF-8."""
    if args[0] not in (atom(vm, "md5"), atom(vm, "sha1"), atom(vm, "sha256"), atom(vm, "sha512")):
        domain_error(vm, "algorithm", args[0])
    if not has_kind(args[1], STRING):
        type_error(vm, "string", args[1])
    charge(vm, 300 + 2 * length_of(args[1]))
    return unify(vm, args[2], in_python(vm, hexadecimal_digest, args, 0))


cdef void install_logic_text(Machine* vm) noexcept nogil:
    builtin(vm, "$atomic_as", 3, convert_atomic, 0)
    builtin(vm, "$text_as", 4, convert_text, 0)
    builtin(vm, "$text_length", 2, measure_text, 0)
    builtin(vm, "$slice", 5, slice_text, 0)
    builtin(vm, "$join", 4, join_texts, 0)
    builtin(vm, "$search", 4, search_text, 0)
    builtin(vm, "$split", 4, split_text, 0)
    builtin(vm, "$upper", 3, change_text_case, 0).variant = UPPER_CASE
    builtin(vm, "$lower", 3, change_text_case, 0).variant = LOWER_CASE
    builtin(vm, "$code_class", 2, classify_code, 0)
    builtin(vm, "$column", 3, column_after, 0)
    builtin(vm, "$integer_text", 3, integer_text, 0)
    builtin(vm, "$digest", 3, digest_text, 0)
    builtin(vm, "$float_text", 4, float_text, 0)
