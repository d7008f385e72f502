"""Places in source text, as errors give them."""

# The procedure, the file, the whole text, and an offset in it.
Frame = tuple[str | None, str | None, str, int]
# Of a Python guest: its class and message, the lines that follow those, how it led to the next, and its frames.
GuestException = tuple[str, str, str, list[Frame]]


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    before = text[:offset].removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return before.count("\n") + 1, len(before) - before.rfind("\n")


def source_line(text: str, line: int) -> str:
    """Returns that line for display, with U+FFFD for each byte that was not UTF-8."""
    import re  # not at start-up

    source = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"), maxsplit=line)[line - 1]
    return re.sub("[\ud800-\udfff]", "\ufffd", source)


def describe_place(procedure: str | None, file: str | None, line: int, column: int) -> str:
    place = f"{file}:{line}:{column}" if file else f"line {line}, column {column}"
    return f"in {procedure}, {place}" if procedure else place
