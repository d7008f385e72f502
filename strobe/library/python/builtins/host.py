"""What the host gives: the clock and the calls of asynchronous tools, but no files."""


def _clock(grant="%host-seconds"):
    read = _granted(grant)
    if read is False:
        raise RuntimeError("access to the clock was not granted")
    return read()


def _sleep(seconds):
    """Waits only in a trusted program: no other guest may hold up its host."""
    if sleep := _granted("%host-sleep"):
        sleep(seconds)


def open(*args, **kwargs):
    raise NotImplementedError(
        "open() is not available: a guest has no files. Use io.StringIO, sys.stdin, print() or a function of the host"
    )


def exit(code=None):
    raise SystemExit(code)


quit = exit


class _ToolCall:
    """The call of an asynchronous host function, which runs when it is awaited."""

    __slots__ = ("_awaitable", "_name")

    def __init__(self, name, awaitable):
        self._name, self._awaitable = name, awaitable

    def __await__(self):
        return _await_tool(self._awaitable)
        yield

    def _refuse(self, *args):
        raise TypeError(f"{self._name}() is asynchronous, and its result was used without `await`")

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __bool__ = __int__ = __float__ = __index__ = __str__ = __format__ = _refuse
    __len__ = __iter__ = __getitem__ = __contains__ = _refuse

    def __getattr__(self, name):
        if not name.startswith("_"):
            self._refuse()
        raise AttributeError(name)

    def __repr__(self):
        return f"<call of {self._name}, not yet awaited>"
