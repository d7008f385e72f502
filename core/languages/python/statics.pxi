# Texts and globals that compiled code names by a C string, found by that string's address.
#
# A global of Python's library is the twin of the symbol `module:name`, which no program can spell.

cdef enum:
    LITERALS = 4096

cdef struct Literal:
    const char* key
    Value text
    Value symbol                # of the built-in with that name, or 0 until it is asked for

cdef Literal literals[LITERALS]
cdef int64_t static_count = 0


cdef Value static_long(Machine* vm, Kind kind, int64_t length) noexcept nogil:
    """Allocates a zeroed long object that lasts as long as the process."""
    cdef Value* cell = <Value*>calloc(long_size(kind, length), sizeof(Value))
    if cell == NULL:
        throw(vm, OUT_OF_MEMORY)
    cell[0] = with_serial(make_header(kind, 0), STATIC_SERIALS + atomic_add(&static_count, 1)) | COMMITTED
    cell[LENGTH] = fixnum(length)
    return object_at(cell)

cdef Value static_text(Machine* vm, const char* data, int64_t count) noexcept nogil:
    cdef Value text = static_long(vm, TEXT, sizeof(Value) + count)
    memcpy(narrow_data(text), data, count)
    return text

cdef void make_statics(Machine* vm) noexcept nogil:
    global empty_text, empty_tuple, empty_store
    cdef int code
    cdef char letter
    for code in range(256):
        letter = code
        latin_texts[code] = static_text(vm, &letter, 1)
    empty_text, empty_tuple, empty_store = static_text(vm, "", 0), static_long(vm, TUPLE, 0), static_long(vm, VECTOR, 0)


cdef Literal* add_literal(Machine* vm, const char* key, uint64_t at) noexcept nogil:
    cdef Value text
    while literals[at].key != key:
        if literals[at].key == NULL:
            text = static_text(vm, key, strlen(key))
            PyThread_acquire_lock(symbol_lock, WAIT_LOCK)
            if literals[at].key == NULL:
                literals[at].text = text
                publish_word(<int64_t*>&literals[at].key, <int64_t>key)
            PyThread_release_lock(symbol_lock)
        else:
            at = at + 1 & (LITERALS - 1)
    return literals + at

cdef inline Literal* find_literal(Machine* vm, const char* key) noexcept nogil:
    cdef uint64_t at = <uint64_t>key * 0x9E3779B97F4A7C15ULL >> 52
    return &literals[at] if likely(literals[at].key == key) else add_literal(vm, key, at)

cdef inline Value literal(Machine* vm, const char* key) noexcept nogil:
    """Returns the text of a string literal in this source. It must be a literal, since its address stands for it."""
    return find_literal(vm, key).text


cdef inline bint is_library_text(Value text) noexcept nogil:
    """Says whether the text is the library's own, or the copy of one that a snapshot has made, which is marked."""
    return is_frozen(text) or has_flag(text, TRANSCRIBED)

cdef inline bint is_loading(Machine* vm) noexcept nogil:
    """Says whether the turn is one that makes a module of Python's library."""
    return vm.roots.serial >= PYTHON_LIBRARY_SERIALS

cdef Value module_global(Machine* vm, Value module_name, Value name) noexcept nogil:
    """Returns the symbol of a module's global, from two texts. Once modules have loaded, it is FALSE if none has it."""
    vm.text.count = 0
    put_text(vm, module_name)
    put_char(vm, c':')
    put_text(vm, name)
    cdef Value symbol = intern(vm, vm.text.data, vm.text.count)
    if is_loading(vm):
        return make_twin(vm, symbol)
    return FALSE if symbol_of(symbol).twin == NULL else twin_of(vm, symbol)

cdef inline Value builtin_name(Machine* vm, Value name) noexcept nogil:
    return module_global(vm, literal(vm, "builtins"), name)

cdef Value find_builtin(Machine* vm, Literal* entry) noexcept nogil:
    cdef Value symbol = builtin_name(vm, entry.text)
    if symbol == FALSE:
        unbound_variable(vm, symbol_of_text(vm, entry.text))
    entry.symbol = symbol
    return symbol

cdef inline Value builtin_symbol(Machine* vm, const char* name) noexcept nogil:
    """Returns the symbol of a built-in, named by a string literal. It may overwrite `vm.text`."""
    cdef Literal* entry = find_literal(vm, name)
    return entry.symbol if likely(entry.symbol) else find_builtin(vm, entry)

cdef inline Value builtin_value(Machine* vm, const char* name) noexcept nogil:
    return bound_value(vm, builtin_symbol(vm, name))
