"""What `strobe run` and `strobe repl` do inside a Python environment."""

import sys

# Counting makes each entry a change, so that undo takes back the last one even if it only read.
_entries = 0
_last_shown = _absent


def run_program(file, text):
    _global("__file__", file)
    _run(file, text)


def evaluate_for_repl(text):
    """Gives the `repr` of the last statement's value in a list, which is empty if there is none worth showing."""
    global _entries, _last_shown
    if any(line.strip()[:1] not in ("", "#") for line in text.splitlines()):
        _entries += 1
    value = _run("<stdin>", text)
    if value is None:
        return []
    if _global("_") is _absent or _global("_") is _last_shown:
        _global("_", value)
        _last_shown = value
    return [repr(value)]


def _run(file, text):
    # Compiled outside the `try`, so that a syntax error reaches the host as a ReadError.
    program = _compile(text, file, False, False, False)
    try:
        return program(None, None)
    except SystemExit as request:
        status = 0 if request.code is None else request.code
    if not isinstance(status, int):
        print(status, file=sys.stderr)
        status = 1
    return _granted("%host-exit")(int(status) % 256)
