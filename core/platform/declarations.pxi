# Declares platform.h and longs.h, and the parts of Python's C API that are used without the GIL or that Cython lacks.

cdef extern from "platform/platform.h" nogil:
    bint likely "strobe_likely"(bint test)
    bint unlikely "strobe_unlikely"(bint test)
    bint add_overflows "strobe_add_overflows"(int64_t a, int64_t b, int64_t* result)
    bint subtract_overflows "strobe_subtract_overflows"(int64_t a, int64_t b, int64_t* result)
    bint multiply_overflows "strobe_multiply_overflows"(int64_t a, int64_t b, int64_t* result)
    uint32_t lowest_bit "strobe_lowest_bit"(uint32_t bits)
    void prefetch "strobe_prefetch"(void* address)
    int64_t atomic_add "strobe_atomic_add"(int64_t* target, int64_t amount)
    int64_t atomic_or "strobe_atomic_or"(int64_t* target, int64_t bits)
    void publish_word "strobe_publish"(int64_t* target, int64_t word)
    int64_t read_ticks "strobe_read_ticks"()
    int catch_jump "strobe_catch"(jmp_buf escape)
    void long_jump "strobe_jump"(jmp_buf escape, int status)
    void prefer_huge_pages "strobe_prefer_huge_pages"(void* start, size_t size)
    void poison "strobe_poison"(void* start, size_t size)
    void unpoison "strobe_unpoison"(void* start, size_t size)
    const int64_t REDZONE_WORDS "STROBE_REDZONE_WORDS"
    void keep_branch "strobe_keep_branch"()
    bint opaquely_equal "strobe_opaquely_equal"(const void* left, const void* right)
    bint is_awaitable "strobe_is_awaitable"(object)
    void* hosting_turn "strobe_hosting_turn"
    void HANDLER(int opcode, void** table)
    void NEXT(void* target, int selector)
    void GO_TO(int opcode)
    void STATE(int opcode)
    void REQUIRE(bint test, int otherwise)


cdef extern from "platform/longs.h":
    object long_from_bytes "strobe_long_from_bytes"(const uint8_t* data, size_t size)
    void long_to_bytes "strobe_long_to_bytes"(object number, uint64_t* words, size_t size)
    uint64_t little_endian "strobe_little_endian"(uint64_t word) nogil


cdef extern from "<sys/random.h>" nogil:
    int getentropy(void* target, size_t size)


# Cython takes these types to be no wider than a word. In a parallel assignment or a conditional expression, where it picks
# the type of a temporary, they must not be mixed with words.
cdef extern from * nogil:
    ctypedef long long Signed128 "__int128_t"
    ctypedef unsigned long long Unsigned128 "__uint128_t"
    int count_leading_zeros "__builtin_clzll"(uint64_t word)
    int count_ones "__builtin_popcountll"(uint64_t word)


cdef extern from "Python.h" nogil:
    void* PyEval_SaveThread()
    void PyEval_RestoreThread(void* state)
    int Py_UNICODE_ISSPACE(uint32_t character)
    int Py_UNICODE_ISALNUM(uint32_t character)
    int Py_UNICODE_ISALPHA(uint32_t character)
    int Py_UNICODE_ISUPPER(uint32_t character)
    int Py_UNICODE_ISLOWER(uint32_t character)
    int Py_UNICODE_ISTITLE(uint32_t character)
    int Py_UNICODE_ISDIGIT(uint32_t character)
    int Py_UNICODE_ISNUMERIC(uint32_t character)
    int Py_UNICODE_ISLINEBREAK(uint32_t character)
    int Py_UNICODE_ISPRINTABLE(uint32_t character)
    int Py_UNICODE_TODECIMAL(uint32_t character)
    uint32_t Py_UNICODE_TOLOWER(uint32_t character)
    bint PyType_IsSubtype(PyTypeObject* kind, PyTypeObject* base)
    void Py_FatalError(const char* message)


cdef extern from "Python.h":
    int64_t bits_in_long "_PyLong_NumBits"(object number)
    object PyObject_Call(object function, object arguments, void* keywords)
    str PyUnicode_FromKindAndData(int kind, const void* buffer, Py_ssize_t size)
    uint32_t* PyUnicode_AsUCS4(object text, uint32_t* buffer, Py_ssize_t size, int copy_null) except NULL
