"""The text and the attributes of built-in exceptions."""
# ruff: noqa: F821


def attempt(function, *args, **kwargs):
    try:
        print(repr(function(*args, **kwargs)))
    except Exception as error:
        print(type(error).__name__, error)


def refused(function, *args, **kwargs):
    """Prints only the class of the error, where its wording depends on the version."""
    try:
        function(*args, **kwargs)
    except Exception as error:
        print(type(error).__name__)
    else:
        print("accepted")


for error in [
    Exception(), ValueError("a"), ValueError("a", 1), KeyError("k"), KeyError(), KeyError(1, 2), OSError("text"),
    OSError(2, "No file"), OSError(13, "Denied", "a.txt"), OSError(999, "Odd", "a", None, "b"), TimeoutError(),
    SyntaxError("bad"), SyntaxError("bad", ("dir/f.py", 3, 1, "x")), ImportError("gone", name="m", path="p"),
    UnicodeDecodeError("utf-8", b"a\xff", 1, 2, "invalid start byte"), UnicodeEncodeError("ascii", "é€", 0, 2, "no"),
    UnicodeEncodeError("ascii", "é€", 1, 2, "no"), UnicodeTranslateError("é", 0, 1, "no"),
]:  # fmt: skip
    print(repr(error), str(error), error.args)
error = OSError(13, "Denied", "a.txt")
print(error.errno, error.strerror, error.filename, OSError("x").errno, IOError is OSError)
print(StopIteration().value, StopIteration(1, 2).value, SystemExit().code, SystemExit(2).code, SystemExit(1, 2).code)
print(AttributeError("x", name="n", obj=1).name, NameError("x").name, ImportError("gone", name="m").msg)
stop = StopIteration(1)
stop.value = 2
print(stop.value, stop.args, stop.with_traceback(None) is stop, stop.__traceback__, hasattr(stop, "__notes__"))
stop.add_note("first")
stop.add_note("second")
print(stop.__notes__)
attempt(stop.add_note, 1)
attempt(stop.with_traceback, 1)
refused(NameError, size=1)
for action in [lambda: (1).size, lambda: nowhere, lambda: exec("import nowhere")]:
    try:
        action()
    except (AttributeError, NameError, ImportError) as error:
        print(error.name)
try:
    b"a\xff".decode()
except UnicodeDecodeError as error:
    print(error, error.start, error.reason)


class Refused(OSError):
    def __init__(self, host, *, port):
        super().__init__(f"{host}:{port}")


print(Refused("h", port=1), repr(Refused("h", port=1)))
for bases in [(ValueError, dict), (type, tuple), (type, ValueError), (KeyError, ValueError)]:
    attempt(type, "Mixed", bases, {"__module__": "m"})
