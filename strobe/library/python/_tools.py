"""The functions that stand for a framework's tools. The host's half is strobe/integrations/toolbox."""


class Tool:
    """Calls the adapter's one host function, with the tool's name."""

    def __init__(self, callee, name, tool, doc):
        self._callee, self._tool = callee, tool
        self.__name__, self.__doc__ = name, doc

    def __call__(self, /, *args, **kwargs):
        return _global(self._callee)(self._tool, list(args), kwargs)

    def __repr__(self):
        return f"<tool {self.__name__}>"


def define(callee, tools, record_name, record):
    for name, tool, doc in tools:
        _global(name, Tool(callee, name, tool, doc))
    _global(record_name, record)


def forwarders(names):
    """Gives those of the names that still stand for their own tools. None of the program's code runs."""
    owners = [(name, getattr(_global(name), "__name__", None)) for name in names if type(_global(name)) is Tool]
    return [name for name, own_name in owners if type(own_name) is str and own_name == name]
