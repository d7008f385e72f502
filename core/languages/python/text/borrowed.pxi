# What the modules unicodedata, base64 and hashlib borrow from CPython. A guest's text only ever picks from these tables.

cdef tuple CHARACTER_PROPERTIES = ("bidirectional", "category", "combining", "decimal", "decomposition", "digit",
                                   "east_asian_width", "mirrored", "name", "numeric")
cdef tuple NORMAL_FORMS = ("NFC", "NFD", "NFKC", "NFKD")
cdef tuple FIXED_DIGESTS = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha3_224", "sha3_256", "sha3_384",
                            "sha3_512")

cdef enum Borrowed:
    CHARACTER_PROPERTY
    CHARACTER_BY_NAME
    NORMALIZATION
    UNICODE_VERSION
    TO_BASE64
    FROM_BASE64
    FIXED_DIGEST
    SHAKE_DIGEST
    BLAKE2_DIGEST
    DERIVED_KEY


cdef str listed_name(tuple names, Value text):
    return names[names.index(host_text(text))]

cdef object borrowed_result(Value* args, Borrowed operation):
    if operation == CHARACTER_PROPERTY:
        name = listed_name(CHARACTER_PROPERTIES, args[0])
        return getattr(import_between_forks("unicodedata"), name)(host_text(args[1]))
    if operation == CHARACTER_BY_NAME:
        return import_between_forks("unicodedata").lookup(host_text(args[0]))
    if operation == NORMALIZATION:
        return import_between_forks("unicodedata").normalize(listed_name(NORMAL_FORMS, args[0]), host_text(args[1]))
    if operation == UNICODE_VERSION:
        return import_between_forks("unicodedata").unidata_version
    if operation == TO_BASE64:
        return import_between_forks("binascii").b2a_base64(host_bytes(args[0]), newline=False)
    if operation == FROM_BASE64:
        return import_between_forks("binascii").a2b_base64(host_bytes(args[0]), strict_mode=args[1] != 0)
    hashlib = import_between_forks("hashlib")
    if operation == FIXED_DIGEST:
        return getattr(hashlib, listed_name(FIXED_DIGESTS, args[0]))(host_bytes(args[1]), usedforsecurity=False).digest()
    if operation == SHAKE_DIGEST:
        return (hashlib.shake_256 if args[0] else hashlib.shake_128)(host_bytes(args[1])).digest(integer_of(args[2]))
    if operation == BLAKE2_DIGEST:
        return (hashlib.blake2b if args[0] else hashlib.blake2s)(
            host_bytes(args[1]), digest_size=integer_of(args[2]), key=host_bytes(args[3]), salt=host_bytes(args[4]),
            person=host_bytes(args[5])).digest()
    return hashlib.pbkdf2_hmac(listed_name(FIXED_DIGESTS, args[0]), host_bytes(args[1]), host_bytes(args[2]),
                               integer_of(args[3]), integer_of(args[4]))

cdef Value borrow_in_python(Machine* vm, Value* args, int operation) except -1:
    """Returns the result, or if CPython refuses the arguments, a tuple that holds its complaint."""
    cdef Value complaint
    try:
        result = borrowed_result(args, <Borrowed>operation)
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        complaint = text_from_host(vm, str(error.args[0]))
        return tuple_of(vm, &complaint, 1)
    if isinstance(result, str):
        return text_from_host(vm, result)
    if isinstance(result, bytes):
        return bytes_from_host(vm, result)
    return make_float(vm, result) if isinstance(result, float) else integer_from_python(vm, result)

cdef double normalization_cost(Value text) noexcept nogil:
    """CPython sorts each run of combining marks by insertion, and an Arabic ligature may become 18 characters."""
    cdef int64_t index, run = 0
    cdef double cost = 0
    cdef Char code
    for index in range(text_length(text)):
        code = char_at(text, index)
        run = run + 1 if code >= 0x300 and (not Py_UNICODE_ISALPHA(code) or code | 1 == 0xFF9F) else 0
        cost += 4 if code < 128 else 400 if 0xFDF0 <= code <= 0xFDFC else 60 + 8 * run
    return cost

cdef const char* borrowed_parameters(Borrowed operation) noexcept nogil:
    """Returns a letter for each: `t` for TEXT, `b` for BYTES, and `n` for a fixnum that is not negative."""
    return ("tt" if operation == CHARACTER_PROPERTY or operation == NORMALIZATION else "t" if operation == CHARACTER_BY_NAME
            else "" if operation == UNICODE_VERSION else "b" if operation == TO_BASE64 else "bn" if operation == FROM_BASE64
            else "tb" if operation == FIXED_DIGEST else "nbn" if operation == SHAKE_DIGEST
            else "nbnbbb" if operation == BLAKE2_DIGEST else "tbbnn")

cdef Value borrow_operation(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Borrowed operation = <Borrowed>variant(vm)
    cdef const char* letters = borrowed_parameters(operation)
    cdef int64_t index, size = 0
    for index in range(count):
        args[index] = flattened(vm, args[index])
        if not (is_fixnum(args[index]) and args[index] >= 0 if letters[index] == c'n'
                else has_kind(args[index], TEXT if letters[index] == c't' else BYTES)):
            raise_as(vm, TYPE_ERROR, "%t() cannot take that %T", native_of(vm.callee).name, args[index])
        size += 0 if letters[index] == c'n' else text_length(args[index])
    cdef int64_t asked = integer_of(args[count - 1]) if operation == SHAKE_DIGEST or operation == DERIVED_KEY else 0
    if asked >> 3 > vm.memory_words:
        throw(vm, OUT_OF_MEMORY)
    cdef double cost = 200 + size + 2.0 * asked
    if operation == NORMALIZATION:
        cost += normalization_cost(args[1])
    elif operation == DERIVED_KEY:
        cost += (asked // 16 + 1) * (250.0 * integer_of(args[3]) + size)
    charge_estimate(vm, cost)
    # CPython cannot be stopped for the clock.
    if vm.deadline and cost > 1e7 and seconds_left(vm) < cost * 1e-9:
        reach_limit(vm, OUT_OF_TIME)
    return in_python(vm, borrow_in_python, args, operation)


cdef void install_borrowed_text(Machine* vm) noexcept nogil:
    native_function(vm, "_character_property(name, character, /)", borrow_operation, CHARACTER_PROPERTY)
    native_function(vm, "_character_by_name(name, /)", borrow_operation, CHARACTER_BY_NAME)
    native_function(vm, "_normalization(form, text, /)", borrow_operation, NORMALIZATION)
    native_function(vm, "_unicode_version()", borrow_operation, UNICODE_VERSION)
    native_function(vm, "_to_base64(data, /)", borrow_operation, TO_BASE64)
    native_function(vm, "_from_base64(data, strictness, /)", borrow_operation, FROM_BASE64)
    native_function(vm, "_fixed_digest(name, data, /)", borrow_operation, FIXED_DIGEST)
    native_function(vm, "_shake_digest(is_256, data, size, /)", borrow_operation, SHAKE_DIGEST)
    native_function(vm, "_blake2_digest(is_b, data, size, key, salt, person, /)", borrow_operation, BLAKE2_DIGEST)
    native_function(vm, "_derived_key(name, password, salt, iterations, size, /)", borrow_operation, DERIVED_KEY)
