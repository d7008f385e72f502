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


def _call_if_approved(*call):
    return _import("_tool_calls").call_if_approved(*call)


class _ToolCall:
    """The call of an asynchronous host function, which runs when it is awaited. It passes for a coroutine."""

    __slots__ = ("_call", "_coroutine", "_name")

    def __init__(self, name, number, function, args, kwargs):
        self._name, self._call, self._coroutine = name, (number, function, args, kwargs), None

    def __await__(self):
        if self._coroutine is not None:
            raise RuntimeError(f"the call of {self._name}() can be awaited only once")
        self._coroutine = _import("_tool_calls").result_of(self._name, *self._call)
        return self._coroutine.__await__()

    def send(self, value):
        if self._coroutine is None:
            self.__await__()
        return self._coroutine.send(value)

    def throw(self, error):
        self._withdraw()
        return self._coroutine.throw(error)

    def close(self):
        self._withdraw()
        self._coroutine.close()

    def _withdraw(self):
        if self._coroutine is None:
            self.__await__()
            _granted("%calls-for-python")(_to_scheme("cancel"), self._call[0])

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
