# Encoding and decoding. What is valid in UTF-8 or needs no change is done here, and CPython does the rest, with one of
# the codecs and error handlers that are listed below.

cdef enum Codec:
    OTHER_CODEC
    UTF_8_CODEC
    ASCII_CODEC
    LATIN_1_CODEC

# By the name in lower case, without hyphens, underscores or spaces.
cdef dict CODEC_NAMES = {
    "utf8": "utf-8", "u8": "utf-8", "utf": "utf-8", "utf8sig": "utf-8-sig", "ascii": "ascii", "usascii": "ascii",
    "latin1": "latin-1", "latin": "latin-1", "l1": "latin-1", "iso88591": "latin-1", "cp1252": "cp1252",
    "windows1252": "cp1252", "utf16": "utf-16", "utf16le": "utf-16-le", "utf16be": "utf-16-be", "utf32": "utf-32",
    "utf32le": "utf-32-le", "utf32be": "utf-32-be",
}
cdef tuple DECODING_HANDLERS = ("strict", "ignore", "replace", "backslashreplace", "surrogateescape", "surrogatepass")
cdef tuple ENCODING_HANDLERS = DECODING_HANDLERS + ("xmlcharrefreplace", "namereplace")


cdef Codec common_codec(Value name) noexcept nogil:
    if name == ABSENT or text_spells(name, "utf-8") or text_spells(name, "utf8") or text_spells(name, "UTF-8"):
        return UTF_8_CODEC
    return ASCII_CODEC if text_spells(name, "ascii") else LATIN_1_CODEC if text_spells(name, "latin-1") else OTHER_CODEC

cdef bint is_ascii_span(const TextSpan* span) noexcept nogil:
    cdef uint8_t bits = 0
    cdef int64_t index
    for index in range(span.length):
        bits |= span.data[index]
    return bits < 128 and not span.wide

cdef inline int continuation_bytes(Char code) noexcept nogil:
    return (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)

cdef Value encode_valid_utf8(Machine* vm, const TextSpan* span) noexcept nogil:
    """Returns the bytes, or ABSENT if the text has a surrogate."""
    cdef int64_t index, size = span.length
    cdef Char code
    cdef int more
    for index in range(span.length):
        if not is_scalar_value(span_char(span, index)):
            return ABSENT
        size += continuation_bytes(span_char(span, index))
    cdef Value made = new_text(vm, BYTES, size, False)
    cdef uint8_t* at = narrow_data(made)
    for index in range(span.length):
        code = span_char(span, index)
        more = continuation_bytes(code)
        at[0] = (0xFF80 >> more | code >> 6 * more) & 0xFF if more else code
        while more:
            at, more = at + 1, more - 1
            at[0] = 0x80 | code >> 6 * more & 0x3F
        at += 1
    return made

cdef Value decode_valid_utf8(Machine* vm, const TextSpan* span) noexcept nogil:
    """Returns the text, or ABSENT if the bytes are not valid."""
    cdef int64_t at = 0, index
    cdef Char code
    cdef int more
    vm.text.count = 0
    while at < span.length:
        code = span.data[at]
        more = (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0)
        if code >= 0xF8 or at + more >= span.length:
            return ABSENT
        code &= 0x3F >> more if more else 0xFF
        for index in range(at + 1, at + 1 + more):
            if span.data[index] >> 6 != 2:
                return ABSENT
            code = code << 6 | span.data[index] & 0x3F
        if continuation_bytes(code) != more or not is_scalar_value(code):
            return ABSENT
        put_char(vm, code)
        at += 1 + more
    return finish_text(vm)

cdef Value transcode_in_python(Machine* vm, Value* args, int encodes) except -1:
    """
    Takes TEXT or BYTES and the names of a codec and a handler. Returns the result, or the arguments of a UnicodeError, or
    the number of the argument that is an unknown name.
    """
    codec = CODEC_NAMES.get(host_text(args[1]).lower().replace("-", "").replace("_", "").replace(" ", ""))
    if codec is None:
        return fixnum(1)
    handler = host_text(args[2])
    is_known = handler in (ENCODING_HANDLERS if encodes else DECODING_HANDLERS)
    try:
        if encodes:
            return bytes_from_host(vm, host_text(args[0]).encode(codec, handler if is_known else "strict"))
        return text_from_host(vm, host_bytes(args[0]).decode(codec, handler if is_known else "strict"))
    except UnicodeError as error:
        return unicode_error_arguments(vm, args[0], error) if is_known else fixnum(2)

cdef Value unicode_error_arguments(Machine* vm, Value source, error) except -1:
    cdef Value parts[5]
    cdef int64_t start = error.start, end = error.end
    parts[0], parts[1], parts[4] = text_from_host(vm, error.encoding), source, text_from_host(vm, error.reason)
    parts[2], parts[3] = fixnum(start), fixnum(end)
    return tuple_of(vm, parts, 5)

cdef Value codec_argument(Machine* vm, Value value, const char* function, const char* parameter) noexcept nogil:
    if value != ABSENT and not is_text(payload_of(vm, value)):
        raise_as(vm, TYPE_ERROR, "%t() argument '%t' must be str, not None" if value == NONE
                 else "%t() argument '%t' must be str, not %T", literal(vm, function), literal(vm, parameter), value)
    return payload_of(vm, value)

cdef Value transcode_span(Machine* vm, TextSpan span, Value encoding, Value errors, const char* function) noexcept nogil:
    """Encodes text, or decodes bytes. `function` is a literal, for complaints about arguments, which may be ABSENT."""
    cdef bint encodes = span.kind == TEXT
    cdef Value request[3]
    cdef Value made = ABSENT
    encoding, errors = codec_argument(vm, encoding, function, "encoding"), codec_argument(vm, errors, function, "errors")
    cdef Codec codec = common_codec(encoding)
    charge(vm, span.length >> 3)
    if codec == LATIN_1_CODEC and not span.wide or codec != OTHER_CODEC and is_ascii_span(&span):
        return bytes_from_data(vm, span.data, span.length) if encodes else text_from_latin(vm, span.data, span.length)
    if codec == UTF_8_CODEC:
        charge(vm, span.length)
        made = encode_valid_utf8(vm, &span) if encodes else decode_valid_utf8(vm, &span)
    if made != ABSENT:
        return made
    request[0] = span.source if span.kind != BYTE_ARRAY else bytes_from_data(vm, span.data, span.length)
    request[1] = literal(vm, "utf-8") if encoding == ABSENT else encoding
    request[2] = literal(vm, "strict") if errors == ABSENT else errors
    # A handler may be called for each character, and a character's name is up to 90 times its size.
    cdef int64_t cost = 2 if text_spells(request[2], "strict") else 400 if text_spells(request[2], "namereplace") else 40
    if cost > 40 and 12 * span.length > vm.memory_words:
        throw(vm, OUT_OF_MEMORY)
    charge(vm, 200 + cost * span.length + text_length(request[1]) + text_length(request[2]))
    made = in_python(vm, transcode_in_python, request, encodes)
    if is_fixnum(made):
        raise_as(vm, LOOKUP_ERROR, "unknown encoding: %t" if made == ONE else "unknown error handler name '%t'",
                 request[integer_of(made)])
    if has_kind(made, TUPLE):
        raise_value(vm, make_exception(vm, known[<int>(UNICODE_ENCODE_ERROR if encodes else UNICODE_DECODE_ERROR)], made))
    return made

cdef Value str_transcode(Machine* vm, Value* args, int64_t count) noexcept nogil:
    return transcode_span(vm, receiver_span(vm, args), given(args, count, 1), given(args, count, 2),
                          "encode" if variant(vm) else "decode")


cdef void install_codecs(Machine* vm) noexcept nogil:
    native_method(vm, STR_CLASS, "encode(encoding=, errors=)", str_transcode, True)
    binary_method(vm, "decode(encoding=, errors=)", str_transcode, False)
