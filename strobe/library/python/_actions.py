"""An agent's actions, which a call of one tool ends. The host's half is strobe/integrations/smolagents."""

from _tools import Tool

from strobe import _finished

# The types that reach the host as themselves.
_SCALARS = frozenset(["NoneType", "bool", "int", "float", "complex", "str", "bytes", "bytearray", "range", "opaque"])
_MODULES = frozenset(["datetime", "decimal", "fractions", "uuid"])


class FinalAnswer(BaseException):
    """Not an Exception, so that a program's own handlers let it pass."""


class Ending(Tool):
    def __call__(self, /, *args, **kwargs):
        super().__call__(*_portable(args), **_portable(kwargs))
        raise FinalAnswer


def run(text, callee, ending):
    """Gives the action's value. `ending` is bound each time, since an agent that had lost it could never finish."""
    if ending:
        _global(ending, Ending(callee, ending, ending, None))
    try:
        value = _finished(_evaluate(False, text))
    except FinalAnswer:
        return None
    try:
        return _portable(value)
    except RecursionError:  # it holds itself
        return repr(value)


def _portable(value):
    """Gives data as it is, and the text of any other object, which the host could only hold a handle to."""
    kind = type(value)
    if (kind.__name__ in _SCALARS and kind.__module__ == "builtins") or kind.__module__ in _MODULES:
        return value
    if isinstance(value, dict):
        return {_portable(key): _portable(each) for key, each in value.items()}
    for container in (list, tuple, set, frozenset):
        if isinstance(value, container):
            return container([_portable(each) for each in value])
    return str(value)
