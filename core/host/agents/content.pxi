# A message's content between text and data, by the core's own reader and printer. Nothing here evaluates it.

cdef enum:
    SHORT_CONTENT = 1_000

cdef Environment converter = None   # its turns never commit, so they need no admission
cdef Limits short_content_limits = reading_limits(SHORT_CONTENT)


cdef Limits reading_limits(int64_t length):
    """The text may be a stranger's, and a few characters can spell a huge number."""
    return Limits(fuel=10_000_000 + 1_000 * length, memory=(64 << 20) + 256 * length)

cdef object convert(str procedure, tuple arguments, Limits limits):
    global converter
    if converter is None:
        converter = Environment()
    cdef Turn turn = new_turn(converter, None)
    try:
        turn.start(converter, limits, None)
        turn.prepare_call(CALL_LIBRARY, procedure, arguments)
        turn.advance()
        return turn.result()
    finally:
        turn.close()


cpdef read_content(str text):
    """The data that the text spells."""
    limits = short_content_limits if len(text) <= SHORT_CONTENT else reading_limits(len(text))
    return convert("%text->content", (text,), limits)


cpdef str write_content(data):
    """The text of the data. A value that has no written form comes out as `#<...>`."""
    return convert("%content->text", (data,), no_limits)


cpdef str write_data(data, str holder):
    """Like `write_content`, but raises ConversionError, which names the `holder`, if the text cannot be read again."""
    text = write_content(data)
    if "#<" in text:        # which a string may hold too
        try:
            read_content(text)
        except face.ReadError:
            raise face.ConversionError(f"{holder} holds only plain data, and {data!r} is not") from None
    return text


cpdef str write_call(str procedure, arguments):
    """The text of a call in which no argument is evaluated."""
    text = convert("%call->text", (procedure, list(arguments)), no_limits)
    if "#<" in text:
        for argument in arguments:
            write_data(argument, "a message")
    return text
