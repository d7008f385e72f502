# The classes, names and cases of characters, and the order of strings and symbols.

cdef enum:
    BYTE_ORDER_MARK = 0xFEFF
    NAMED_CHARACTERS = 9

cdef enum:
    ALPHABETIC
    NUMERIC
    WHITESPACE
    UPPER_CASE
    LOWER_CASE
    FOLDED_CASE

cdef const char* character_names[NAMED_CHARACTERS]
cdef Char named_characters[NAMED_CHARACTERS]
character_names[:] = [b"alarm", b"backspace", b"tab", b"newline", b"return", b"delete", b"escape", b"null", b"space"]
named_characters[:] = [7, 8, 9, 10, 13, 127, 27, 0, 32]
cdef const char* ESCAPE_LETTERS = "abtnr"       # for the first five of those


cdef inline bint is_blank(Char code) noexcept nogil:
    if likely(code < 128):
        return code == 32 or 9 <= code <= 13
    return code == BYTE_ORDER_MARK or Py_UNICODE_ISSPACE(code)

cdef inline bint is_delimiter(Char code) noexcept nogil:
    return code in b"()[]\";|'" or is_blank(code)

cdef inline bint is_scalar_value(int64_t code) noexcept nogil:
    return 0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF

cdef const char* NOT_UTF8 = "this is not UTF-8 text; save the file as UTF-8"

cdef inline bint is_undecoded_byte(int64_t code) noexcept nogil:
    """Says whether Python's "surrogateescape" makes the code of a byte. Source text may hold one only as an escape."""
    return 0xDC80 <= code <= 0xDCFF

cdef inline int64_t find_undecoded_byte(const Char* text, int64_t start, int64_t end) noexcept nogil:
    """Returns the index of the first undecoded byte in source text, or -1."""
    cdef int64_t at
    for at in range(start, end):
        if unlikely(is_undecoded_byte(text[at])):
            return at
    return -1

cdef Value change_case_step(Machine* vm, Value* args, int case) except -1:
    text = chr(code_point(args[0])) if is_character(args[0]) else string_to_python(vm, args[0])
    changed = text.upper() if case == UPPER_CASE else text.lower() if case == LOWER_CASE else text.casefold()
    if not is_character(args[0]):
        return string_from_python(vm, changed)
    if len(changed) > 1:
        # Python has only Unicode's full mappings. Where one gives several characters, these give the simple mapping.
        changed = text.title() if case == UPPER_CASE else changed[0] if case == LOWER_CASE else text.lower()
    return character(ord(changed)) if len(changed) == 1 else args[0]

cdef Value named_character_step(Machine* vm, Value* name, int _) except -1:
    try:
        found = import_module("unicodedata").lookup(string_to_python(vm, name[0]))
    except (KeyError, UnicodeError):
        return FALSE
    return character(ord(found)) if len(found) == 1 else FALSE

cdef int string_order(Machine* vm, Value left, Value right) noexcept nogil:
    cdef const Char* first = chars_of(vm, left)
    cdef const Char* second = chars_of(vm, right)
    cdef int64_t index = 0, common = min(length_of(left), length_of(right))
    while index < common and first[index] == second[index]:
        index += 1
    charge(vm, index >> 3)
    return order_of(first[index], second[index]) if index < common else order_of(length_of(left), length_of(right))

cdef int by_name(const void* left, const void* right) noexcept nogil:
    cdef Symbol* first = symbol_of((<Value*>left)[0])
    cdef Symbol* second = symbol_of((<Value*>right)[0])
    cdef int64_t index
    for index in range(min(first.length, second.length)):
        if first.name[index] != second.name[index]:
            return order_of(first.name[index], second.name[index]) - SAME
    return order_of(2 * first.length + first.is_twin, 2 * second.length + second.is_twin) - SAME
