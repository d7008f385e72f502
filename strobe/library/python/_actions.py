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


def run(text, callee, ending, names):
    """Gives the action's value. The tools with those names must outlast it, and a call of `ending` ends it."""
    if ending in names:
        _global(ending, Ending(callee, ending, ending, None))
    tools = {name: _global(name) for name in names if isinstance(_global(name), Tool)}
    try:
        value = _finished(_evaluate(False, text))
    except FinalAnswer:
        for name, tool in tools.items():
            _global(name, tool)
        return None
    for name, tool in tools.items():
        if _global(name) is not tool:
            raise NameError(f"{name!r} is a tool, and would be lost: give the variable another name")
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
