# Host functions that are written in C. The machine calls them as it does a primitive, with no Python in between.
#
# Types are letters as in Python's `struct`, with `s` for a string, `v` for no result, and `y` for a bytevector, which
# is two parameters: its bytes and their number. A function gets copies, so it cannot change what forks share.

cdef extern from "platform/native.h" nogil:
    ctypedef union NativeWord "strobe_word":
        int64_t integer
        double real
        float single
    NativeWord call_with_words "strobe_call_native"(void* function, NativeWord* words, int count, int reals, bint gives_real)

cdef enum:
    MAX_NATIVE_WORDS = 8
    MAX_NATIVE_INTEGERS = 6


@cython.final
cdef class NativeFunction:
    """A C function that an environment calls directly. `strobe.integrations.native.primitive` makes one."""

    cdef object owner               # keeps the code loaded
    cdef void* address
    cdef char parameters[MAX_NATIVE_WORDS]
    cdef char result
    cdef int count
    cdef int64_t fuel

    def __cinit__(self, owner, size_t address, bytes parameters not None, bytes result not None, int64_t fuel):
        words = len(parameters) + parameters.count(b"y")
        if words > MAX_NATIVE_WORDS or words - parameters.count(b"d") - parameters.count(b"f") > MAX_NATIVE_INTEGERS:
            raise TypeError("a C function may have 8 parameters, of which 6 may be other than float and double")
        self.owner, self.address, self.fuel = owner, <void*>address, fuel
        self.count, self.result = len(parameters), result[0]
        memcpy(self.parameters, <const char*>parameters, self.count)

    def __call__(self, *arguments):
        """In an environment of its own."""
        cdef Environment environment = Environment()
        environment["function"] = self
        return environment.call("function", *arguments)


cdef PyTypeObject* native_type = <PyTypeObject*>NativeFunction

cdef inline int native_width(char letter) noexcept nogil:
    return 8 if letter in b"bB" else 16 if letter in b"hH" else 32 if letter in b"iI" else 64

cdef inline int64_t narrowed(int64_t number, char letter) noexcept nogil:
    cdef int spare = 64 - native_width(letter)
    cdef uint64_t high = <uint64_t>number << spare
    return <int64_t>high >> spare if letter >= c'a' else <int64_t>(high >> spare)

cdef int64_t native_integer(Machine* vm, Value value, char letter) noexcept nogil:
    cdef int64_t number = integer_of(value)
    cdef bint fits = is_fixnum(expect_exact_integer(vm, value)) and narrowed(number, letter) == number
    if not is_fixnum(value) and native_width(letter) == 64 and length_of(value) <= 9:
        number = items(value)[0]
        fits = length_of(value) == 8 or (<int8_t*>items(value))[8] == (number >> 63 if letter == c'q' else 0)
    if not fits or letter < c'a' and integer_sign(value) < 0:
        fail(vm, "an argument is out of range for its C type:", value)
    return number

cdef char* native_text(Machine* vm, Value string) noexcept nogil:
    cdef Value encoded = in_python(vm, transcode_step, &string, True) if has_kind(string, STRING) else FALSE
    if encoded == FALSE or memchr(items(encoded), 0, length_of(encoded)) != NULL:
        wrong_type(vm, "a string with no null character", string)
    cdef char* text = <char*>items(make_long(vm, BYTEVECTOR, length_of(encoded) + 1))
    memcpy(text, items(encoded), length_of(encoded))
    text[length_of(encoded)] = 0
    return text

cdef Value from_native_in_python(Machine* vm, Value* word, int letter) except -1:
    if letter == c's':
        return string_from_python(vm, (<bytes><char*>word[0]).decode("utf-8", "replace"))
    return integer_from_python(vm, <object><uint64_t>word[0] if letter == c'Q' else <object>word[0])

cdef inline Value from_native(Machine* vm, NativeWord word, char letter) noexcept nogil:
    if letter in b"df":
        return make_float(vm, word.real if letter == c'd' else word.single)
    if letter in b"v?" or letter == c's' and not word.integer:
        return UNSPECIFIED if letter == c'v' else boolean(word.integer & 0xFF != 0)
    word.integer = narrowed(word.integer, letter)
    if letter != c's' and fits_fixnum(word.integer) and (word.integer >= 0 or letter != c'Q'):
        return fixnum(word.integer)
    return in_python(vm, from_native_in_python, &word.integer, letter)

cdef Value call_native(Machine* vm, PyObject* native, Value* args, int64_t count) noexcept nogil:
    cdef NativeWord words[MAX_NATIVE_WORDS]
    cdef int index, used = 0, reals = 0
    cdef char letter
    cdef Value copy
    if count != (<NativeFunction>native).count:
        wrong_count(vm, vm.callee, (<NativeFunction>native).count, (<NativeFunction>native).count)
    for index in range(count):
        letter = (<NativeFunction>native).parameters[index]
        if letter == c'd':
            words[used].real = float_of(args[index]) if is_float(args[index]) else to_double(vm, args[index])
        elif letter == c'f':
            words[used].single = to_double(vm, args[index])
        elif letter == c'?':
            words[used].integer = args[index] != FALSE
        elif letter == c's':
            words[used].integer = <int64_t>native_text(vm, args[index])
        elif letter == c'y':
            copy = make_long(vm, BYTEVECTOR, length_of(expect(vm, args[index], BYTEVECTOR)))
            memcpy(items(copy), raw_bytes(vm, args[index], 0, length_of(copy)), length_of(copy))
            words[used].integer, words[used + 1].integer = <int64_t>items(copy), length_of(copy)
            used += 1
        else:
            words[used].integer = native_integer(vm, args[index], letter)
        reals, used = reals | (letter in b"df") << used, used + 1
    charge(vm, (<NativeFunction>native).fuel)
    if (<NativeFunction>native).fuel >= FIRST_SLICE:
        release_gil(vm)
    letter = (<NativeFunction>native).result
    return from_native(vm, call_with_words((<NativeFunction>native).address, words, used, reals, letter in b"df"), letter)
