"""`print`, and the report of an exception that nothing has caught."""


def _write(text):
    _granted("%write-output")(text)


def _flush():
    if flush := _granted("%host-flush-output"):
        flush()


def print(*values, sep=" ", end="\n", file=None, flush=False):
    for name, value in (("sep", sep), ("end", end)):
        if value is not None and not isinstance(value, str):
            raise TypeError(f"{name} must be None or a string, not {type(value).__name__}")
    sep, end = " " if sep is None else sep, "\n" if end is None else end
    if file is None:
        file = _rebound_output()
    if file is None:
        _write(_concatenate(sep.join([_str(value) for value in values]), end))
        if flush:
            _flush()
        return
    for index, value in enumerate(values):
        if index:
            file.write(sep)
        file.write(_str(value))
    file.write(end)
    if flush:
        file.flush()


def input(prompt="", /):
    print(prompt, end="")
    _flush()
    line = _import("sys").stdin.readline()
    if not line:
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")
