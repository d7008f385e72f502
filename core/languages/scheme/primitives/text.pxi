# Primitives on characters, strings and symbols, and the doors to the reader and the printer.
# Unicode's tables and codecs are CPython's.


cdef Value character_to_integer(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return fixnum(expect_character(vm, args[0]))

cdef Value integer_to_character(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if not is_fixnum(args[0]) or not is_scalar_value(integer_of(args[0])):
        wrong_type(vm, "a Unicode scalar value", args[0])
    return character(integer_of(args[0]))

cdef Value classify_character(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Char code = expect_character(vm, args[0])
    cdef int which = variant(vm)
    return boolean(Py_UNICODE_ISALPHA(code) if which == ALPHABETIC else Py_UNICODE_TODECIMAL(code) >= 0 if which == NUMERIC
                   else is_blank(code) and code != BYTE_ORDER_MARK if which == WHITESPACE
                   else Py_UNICODE_ISUPPER(code) if which == UPPER_CASE else Py_UNICODE_ISLOWER(code))

cdef Value digit_value(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef int digit = Py_UNICODE_TODECIMAL(expect_character(vm, args[0]))
    return fixnum(digit) if digit >= 0 else FALSE

cdef Value compare_characters(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef bint holds = True
    cdef int64_t index
    for index in range(count):
        expect_character(vm, args[index])
        holds &= index == 0 or order_of(args[index - 1], args[index]) & variant(vm) != 0
    return boolean(holds)

cdef Value compare_strings(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef bint holds = True
    cdef int64_t index
    for index in range(count):
        expect(vm, args[index], STRING)
        holds = holds and (index == 0 or string_order(vm, args[index - 1], args[index]) & variant(vm) != 0)
    return boolean(holds)


cdef Value change_character_case(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Char code = expect_character(vm, args[0])
    if code >= 128:
        charge(vm, 30)
        return in_python(vm, change_case_step, args, variant(vm))
    return character((code - 32 if c'a' <= code <= c'z' else code) if variant(vm) == UPPER_CASE else ascii_lower(code))

cdef Value change_string_case(Machine* vm, Value* args, int64_t _) noexcept nogil:
    charge(vm, 30 + 2 * length_of(expect(vm, args[0], STRING)))
    return in_python(vm, change_case_step, args, variant(vm))

cdef Value transcode_step(Machine* vm, Value* part, int encoding) except -1:
    try:
        if encoding:
            return bytes_from_python(vm, BYTEVECTOR, string_to_python(vm, part[0]).encode())
        return string_from_python(vm, (<char*>items(part[0]))[:length_of(part[0])].decode("utf-8"))
    except UnicodeError:
        return FALSE

cdef Value transcode(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value made, part = copy_array(vm, args, count)
    charge(vm, 30 + length_of(part))
    made = in_python(vm, transcode_step, &part, variant(vm) == STRING)
    return made if made != FALSE else wrong_type(vm, "valid Unicode text" if variant(vm) == STRING else "UTF-8", args[0])

cdef Value search_string(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef const Char* pattern = chars_of(vm, expect(vm, args[0], STRING))
    cdef const Char* text = chars_of(vm, expect(vm, args[1], STRING))
    cdef int64_t at, matched, size = length_of(args[0])
    for at in range(expect_between(vm, args[2], 0, length_of(args[1])), length_of(args[1]) - size + 1):
        matched = 0
        while matched < size and text[at + matched] == pattern[matched]:
            matched += 1
        charge(vm, (matched >> 2) + (at & 3 == 0))
        if matched == size:
            return fixnum(at)
    return FALSE

cdef Value string_to_symbol(Machine* vm, Value* args, int64_t _) noexcept nogil:
    charge(vm, 20 + length_of(expect(vm, args[0], STRING)))
    return intern(vm, chars_of(vm, args[0]), length_of(args[0]))

cdef Value symbol_to_string(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Symbol* symbol = symbol_of(expect_symbol(vm, args[0]))
    return make_string(vm, symbol.name, symbol.length)


cdef Value read_from_string(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef int64_t at = expect_between(vm, args[1], 0, length_of(expect(vm, args[0], STRING)))
    cdef Reader reader = start_reading(vm, cons(vm, FALSE, args[0]), at, False)
    cdef Value datum
    reader.folds_case = args[2] != FALSE
    datum = read_datum(&reader)
    return FALSE if datum == UNBOUND else cons(vm, datum, list2(vm, fixnum(reader.at), boolean(reader.folds_case)))

cdef Value read_all(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """(%read-all text [file [fold-case? [positions?]]]). The text becomes the origin of what is evaluated next."""
    cdef Value datum, origin = cons(vm, args[1] if count > 1 else FALSE, expect(vm, args[0], STRING))
    cdef Reader reader = start_reading(vm, origin, 0, count < 4 or args[3] != FALSE)
    cdef ListBuilder data = start_list()
    reader.folds_case = count > 2 and args[2] != FALSE
    datum = read_datum(&reader)
    while datum != UNBOUND:
        add_item(vm, &data, datum)
        datum = read_datum(&reader)
    vm.registers.origin, vm.form_position = reader.origin, 1
    return data.head

cdef Value write_to_string(Machine* vm, Value* args, int64_t _) noexcept nogil:
    vm.text.count = 0
    put_value(vm, args[0], <Style>expect_between(vm, args[1], DISPLAY, ABBREVIATE))
    return text_as_string(vm)


cdef void install_text(Machine* vm) noexcept nogil:
    define_comparisons(vm, "char", "?", compare_characters)
    define_comparisons(vm, "string", "?", compare_strings)
    define(vm, "char->integer", character_to_integer, 1, 1)
    define(vm, "integer->char", integer_to_character, 1, 1)
    define_variant(vm, "char-alphabetic?", classify_character, 1, 1, ALPHABETIC)
    define_variant(vm, "char-numeric?", classify_character, 1, 1, NUMERIC)
    define_variant(vm, "char-whitespace?", classify_character, 1, 1, WHITESPACE)
    define_variant(vm, "char-upper-case?", classify_character, 1, 1, UPPER_CASE)
    define_variant(vm, "char-lower-case?", classify_character, 1, 1, LOWER_CASE)
    define(vm, "digit-value", digit_value, 1, 1)
    define_variant(vm, "char-upcase", change_character_case, 1, 1, UPPER_CASE)
    define_variant(vm, "char-downcase", change_character_case, 1, 1, LOWER_CASE)
    define_variant(vm, "char-foldcase", change_character_case, 1, 1, FOLDED_CASE)
    define_variant(vm, "string-upcase", change_string_case, 1, 1, UPPER_CASE)
    define_variant(vm, "string-downcase", change_string_case, 1, 1, LOWER_CASE)
    define_variant(vm, "string-foldcase", change_string_case, 1, 1, FOLDED_CASE)
    define_variant(vm, "string->utf8", transcode, 1, 3, STRING)
    define_variant(vm, "utf8->string", transcode, 1, 3, BYTEVECTOR)
    define(vm, "%string-search", search_string, 3, 3)
    define(vm, "string->symbol", string_to_symbol, 1, 1)
    define(vm, "symbol->string", symbol_to_string, 1, 1)
    define(vm, "%read", read_from_string, 3, 3)
    define(vm, "%read-all", read_all, 1, 4)
    define(vm, "%write->string", write_to_string, 2, 2)
