# A message's content between text and data, by the guest language's own reader and printer. Nothing here evaluates it.

cdef enum:
    SHORT_CONTENT = 1_000

cdef dict converters = {}           # an environment for each language; its turns never commit, so they need no admission
cdef Limits short_content_limits = reading_limits(SHORT_CONTENT)


cdef Limits reading_limits(int64_t length):
    """The text may be a stranger's, and a few characters can spell a huge number."""
    return Limits(fuel=10_000_000 + 1_000 * length, memory=(64 << 20) + 256 * length)

cdef object convert(str language, str procedure, tuple arguments, Limits limits):
    cdef Environment converter = converters.get(language)
    if converter is None:
        converter = converters[language] = Environment(None, language)
    cdef Turn turn = new_turn(converter, None)
    try:
        turn.start(converter, limits, None)
        turn.prepare_call(CALL_LIBRARY, procedure, arguments)
        turn.advance()
        return turn.result()
    finally:
        turn.close()


cpdef read_content(str text, str language="scheme"):
    """The data that the text spells."""
    limits = short_content_limits if len(text) <= SHORT_CONTENT else reading_limits(len(text))
    try:
        return convert(language, "%text->content", (text,), limits)
    except face.EvalError as error:     # Python's reader is guest code
        raise face.ReadError(error.message) from None


cpdef str write_content(data, str language="scheme"):
    """The text of the data. A value that has no written form comes out as `#<...>`, or in Python as its `repr`."""
    return convert(language, "%content->text", (data,), no_limits)


cpdef str write_data(data, str holder, str language="scheme"):
    """Like `write_content`, but raises ConversionError, which names the `holder`, if the text cannot be read again."""
    text = write_content(data, language)
    if language == "python" or "#<" in text:        # which a string may hold too
        try:
            read_content(text, language)
        except face.ReadError:
            raise face.ConversionError(f"{holder} holds only plain data, and {data!r} is not") from None
    return text


cpdef str write_call(str procedure, arguments, str language="scheme"):
    """The text of a call in which no argument is evaluated."""
    text = convert(language, "%call->text", (procedure, list(arguments)), no_limits)
    if "#<" in text or language == "python" and "__import__" in text:
        for argument in arguments:
            write_data(argument, "a message", language)
    return text


cdef object copy_of_data(data):
    """Later changes to the data do not reach the copy. The data has been written, so it does not hold itself."""
    if isinstance(data, tuple):
        for each in <tuple>data:
            if type(each) is not str and type(each) is not int:
                return tuple([copy_of_data(part) for part in data])
    elif isinstance(data, list):
        return [copy_of_data(each) for each in data]
    elif isinstance(data, dict):
        return {key: copy_of_data(each) for key, each in data.items()}
    return bytearray(data) if isinstance(data, bytearray) else data
