"""The part of `sys` that tells a guest nothing of the host, unless it has been granted the standard streams."""

__all__ = [
    "argv", "byteorder", "exc_info", "exception", "exit", "float_info", "float_repr_style", "getdefaultencoding",
    "getrecursionlimit", "getsizeof", "hash_info", "hexversion", "int_info", "intern", "maxsize", "maxunicode",
    "platform", "setrecursionlimit", "stderr", "stdin", "stdout", "version", "version_info",
]  # fmt: skip
_BUILT_IN_FUNCTIONS = __all__


class _Record(tuple):
    """A tuple whose items can also be read by the names in `__match_args__`."""

    __slots__ = ()

    def __getattr__(self, name):
        if name not in self.__match_args__:
            raise AttributeError(f"'sys.{type(self).__name__}' object has no attribute '{name}'")
        return self[self.__match_args__.index(name)]

    def __repr__(self):
        fields = ", ".join([f"{name}={value!r}" for name, value in zip(self.__match_args__, self, strict=True)])
        return f"sys.{type(self).__name__}({fields})"


def _record(name, /, **fields):
    return type(name, (_Record,), {"__slots__": (), "__module__": "sys", "__match_args__": tuple(fields)})(
        fields.values()
    )


argv = [""]
byteorder = "little"
float_repr_style = "short"
maxsize = 2**63 - 1
maxunicode = 0x10FFFF
platform = "strobe"
version = "3.12.0 (Strobe)"
hexversion = 0x030C00F0
version_info = _record("version_info", major=3, minor=12, micro=0, releaselevel="final", serial=0)
float_info = _record(
    "float_info", max=1.7976931348623157e308, max_exp=1024, max_10_exp=308, min=2.2250738585072014e-308,
    min_exp=-1021, min_10_exp=-307, dig=15, mant_dig=53, epsilon=2.220446049250313e-16, radix=2, rounds=1,
)  # fmt: skip
int_info = _record(
    "int_info", bits_per_digit=30, sizeof_digit=4, default_max_str_digits=4300, str_digits_check_threshold=640
)
hash_info = _record("hash_info", width=64, modulus=2**61 - 1, inf=314159, nan=0, imag=1000003)

_recursion_limit = 1000


def getrecursionlimit():
    return _recursion_limit


def setrecursionlimit(limit, /):
    """Allows recursion at least that deep, memory permitting. The default already allows far more than it says."""
    global _recursion_limit
    limit = _index(limit)
    if limit < 1:
        raise ValueError("recursion limit must be greater or equal than 1")
    _recursion_limit = limit


def exit(status=None, /):
    if isinstance(status, tuple):
        raise SystemExit(*status)
    raise SystemExit if status is None else SystemExit(status)


def exception():
    """Returns the exception that is being handled, or None."""
    return _handled_exception()


def exc_info():
    """Returns the class, the instance and the traceback of the exception that is being handled, or three Nones."""
    handled = _handled_exception()
    return (None, None, None) if handled is None else (type(handled), handled, handled.__traceback__)


def intern(string, /):
    if type(string) is str:
        return string
    if isinstance(string, str):
        raise TypeError(f"can't intern {type(string).__name__}")
    raise TypeError(f"intern() argument must be str, not {type(string).__name__}")


def getdefaultencoding():
    return "utf-8"


def getsizeof(object, default=None):
    raise NotImplementedError("sys.getsizeof() is not available: a guest's objects do not have CPython's sizes")


class _Stream:
    """A standard stream, which has no state and so is shared by all conversations."""

    __slots__ = ("name",)
    closed = False
    encoding = "utf-8"
    errors = "strict"

    def __init__(self, name):
        self.name = name

    def __repr__(self):
        return f"<_io.TextIOWrapper name={self.name!r} mode={self.mode!r} encoding='utf-8'>"

    def readable(self):
        return self.mode[0] == "r"

    def writable(self):
        return self.mode[0] == "w"

    def seekable(self):
        return False

    def isatty(self):
        return False

    def flush(self):
        _flush()


class _Output(_Stream):
    __slots__ = ()
    mode = "w"

    def write(self, text, /):
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        ((self is __stderr__ and _granted("%host-write-error")) or _write)(_concatenate("", text))
        return len(text)

    def writelines(self, lines, /):
        for line in lines:
            self.write(line)


class _Input(_Stream):
    """Standard input, which is empty unless it has been granted."""

    __slots__ = ("buffer", "mode")

    def __init__(self, mode):
        self.name, self.mode = "<stdin>", mode

    def _read(self, size, is_line):
        size, is_binary = -1 if size is None else max(-1, min(_index(size), 2**31 - 1)), self.mode == "rb"
        if not (read := _granted("%host-read-input")):
            return b"" if is_binary else ""
        result = _from_scheme(read(size, is_line, is_binary))
        if type(result) is tuple:
            raise OSError(f"standard input: {result[0]}")
        return result

    def read(self, size=-1, /):
        return self._read(size, False)

    def readline(self, size=-1, /):
        return self._read(size, True)

    def readlines(self, hint=-1, /):
        lines, size = [], 0
        for line in self:
            lines.append(line)
            size += len(line)
            if hint is not None and 0 < hint < size:
                break
        return lines

    def __iter__(self):
        return self

    def __next__(self):
        if line := self._read(-1, True):
            return line
        raise StopIteration


stdin = __stdin__ = _Input("r")
stdin.buffer = _Input("rb")
stdout = __stdout__ = _Output("<stdout>")
stderr = __stderr__ = _Output("<stderr>")
