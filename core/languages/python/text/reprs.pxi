# The reprs of text and bytes, and of the plain data that needs no guest code to be written.

cdef enum:
    MAX_REPR_DEPTH = 32         # past it, as in a list that holds itself, the library takes over


cdef void put_hexadecimal(Machine* vm, Char code, int places) noexcept nogil:
    cdef const char* alphabet = "0123456789abcdef"
    while places:
        places -= 1
        put_char(vm, alphabet[code >> 4 * places & 15])

cdef void put_backslashed(Machine* vm, Char code) noexcept nogil:
    put_char(vm, c'\\')
    if code in b"\\'":
        put_char(vm, code)
    elif code in b"\t\n\r":
        put_char(vm, c't' if code == c'\t' else c'n' if code == c'\n' else c'r')
    else:
        put_char(vm, c'x' if code < 0x100 else c'u' if code < 0x10000 else c'U')
        put_hexadecimal(vm, code, 2 if code < 0x100 else 4 if code < 0x10000 else 8)

cdef void put_text_literal(Machine* vm, Value text, bint escapes_apostrophes) noexcept nogil:
    """Appends TEXT or BYTES as a literal."""
    cdef int64_t index, length = text_length(text)
    cdef bint is_unicode = is_text(text), has_single = False, has_double = False
    cdef Char code, quote
    charge(vm, 2 + length)
    for index in range(length):
        has_single |= char_at(text, index) == c"'"
        has_double |= char_at(text, index) == c'"'
    quote = c'"' if has_single and not has_double else c"'"
    if not is_unicode:
        put_char(vm, c'b')
    put_char(vm, quote)
    for index in range(length):
        code = char_at(text, index)
        if code == quote or code == c'\\' or code == c"'" and escapes_apostrophes:
            put_backslashed(vm, code)
        elif 32 <= code < 127 or is_unicode and Py_UNICODE_ISPRINTABLE(code):
            put_char(vm, code)
        else:
            put_backslashed(vm, code)
    put_char(vm, quote)

cdef bint put_sequence_repr(Machine* vm, Value sequence, int depth) noexcept nogil:
    cdef int64_t index, size = sequence_size(vm, sequence)
    cdef bint is_tuple = has_kind(sequence, TUPLE)
    put_char(vm, c'(' if is_tuple else c'[')
    for index in range(size):
        put_ascii(vm, ", " if index else "")
        if not put_nested_repr(vm, sequence_item(vm, sequence, index), depth):
            return False
    put_ascii(vm, "]" if not is_tuple else ",)" if size == 1 else ")")
    return True

cdef bint put_dict_repr(Machine* vm, Value table, int depth) noexcept nogil:
    cdef int64_t entry
    cdef const char* separator = ""
    charge(vm, dict_used(vm, table))
    put_char(vm, c'{')
    for entry in range(dict_used(vm, table)):
        if entry_part(vm, table, entry, DICT_KEY) == ABSENT:
            continue
        put_ascii(vm, separator)
        separator = ", "
        if not put_nested_repr(vm, entry_part(vm, table, entry, DICT_KEY), depth):
            return False
        put_ascii(vm, ": ")
        if not put_nested_repr(vm, entry_part(vm, table, entry, DICT_VALUE), depth):
            return False
    put_char(vm, c'}')
    return True

cdef bint put_nested_repr(Machine* vm, Value value, int depth) noexcept nogil:
    charge(vm, 4)
    if is_exact_integer(value):
        put_int(vm, value, 10)
    elif is_text(value) or has_kind(value, BYTES):
        put_text_literal(vm, value, False)
    elif is_float(value):
        put_float_repr(vm, float_of(value))
    elif value == NONE or value == TRUE or value == FALSE:
        put_ascii(vm, "None" if value == NONE else "True" if value == TRUE else "False")
    elif is_rope(value):
        put_text_literal(vm, flat_copy(vm, value), False)
    elif has_kind(value, LIST) or has_kind(value, TUPLE):
        return depth < MAX_REPR_DEPTH and put_sequence_repr(vm, value, depth + 1)
    else:
        return has_kind(value, DICT) and depth < MAX_REPR_DEPTH and put_dict_repr(vm, value, depth + 1)
    return True

cdef bint put_repr(Machine* vm, Value value) noexcept nogil:
    """Appends the repr of plain data. For anything that needs guest code it returns false, with `vm.text` as it was."""
    cdef int64_t start = vm.text.count
    if put_nested_repr(vm, value, 0):
        return True
    vm.text.count = start
    return False

cdef inline bint put_str(Machine* vm, Value value) noexcept nogil:
    """Like `put_repr`, for what `str` gives."""
    if is_str(value):
        put_text(vm, flattened(vm, value))
        return True
    return put_repr(vm, value)
