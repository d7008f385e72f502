"""What `strobe run`, `strobe repl`, `strobe inspect` and the console do inside a Python environment."""

import sys

import strobe

# Counting makes each entry a change, so that undo takes back the last one even if it only read.
_entries = 0
_last_shown = _absent
_probe = None


def run_program(file, text):
    _global("__file__", file)
    _evaluate(_to_scheme(file), _to_scheme(text))


def evaluate_for_repl(text):
    """Gives the `repr` of the last statement's value in a list, which is empty if there is none worth showing."""
    global _entries, _last_shown
    if any(line.strip()[:1] not in ("", "#") for line in text.splitlines()):
        _entries += 1
    value = _evaluate(_to_scheme("<stdin>"), _to_scheme(text))
    if value is None:
        return []
    if _global("_") is _absent or _global("_") is _last_shown:
        _global("_", value)
        _last_shown = value
    return [repr(value)]


def exit_process(code):
    """Ends a trusted program whose SystemExit nothing has caught."""
    if code is not None and not isinstance(code, int):
        print(code, file=sys.stderr)
        code = 1
    _granted("%host-exit")(int(code or 0) % 256)


def inspected_text(value):
    """Gives the source of a program's own function, and the `repr` of anything else."""
    try:
        return strobe.source(value) if type(value) is _FunctionType and not _is_shared(value) else repr(value)
    except BaseException:
        return object.__repr__(value)


class Probe(BaseException):
    """Stands in for the reply that a program waits for, and is raised as soon as the library uses it."""

    def __call__(self, *_):
        raise self

    __eq__ = __call__
    __hash__ = None


def make_probe(message):
    global _probe
    _probe = Probe(_from_scheme(message))
    return _probe


def raise_probe():
    raise _probe
