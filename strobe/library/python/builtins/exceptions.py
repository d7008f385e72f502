"""The methods of exceptions, and exception groups.

Compiled code raises an instance that has only `args`, so every other attribute has a default that follows from them.
"""


class _Derived:
    """An attribute that is `function(exception.args)` until it is assigned."""

    __slots__ = ("function",)

    def __init__(self, function):
        self.function = function

    def __get__(self, exception, owner=None):
        return self if exception is None else self.function(exception.args)


def _argument(position, fewest, most):
    """Returns an attribute that is the argument at `position`, given `fewest` to `most` arguments, and else None."""
    return _Derived(lambda args: args[position] if fewest <= len(args) <= most else None)


def _quoted_after(*phrases):
    """Returns an attribute that is the name which the message quotes after one of `phrases`, or None."""

    def find(args):
        if len(args) == 1 and type(args[0]) is str:
            for phrase in phrases:
                if phrase + " '" in args[0]:
                    return args[0].partition(phrase + " '")[2].partition("'")[0]
        return None

    return _Derived(find)


def _set_details(exception, args, details, allowed):
    exception.args = args
    for name, value in details.items():
        if name not in allowed:
            raise TypeError(f"'{name}' is an invalid keyword argument for {type(exception).__name__}()")
        setattr(exception, name, value)


@_extend
class BaseException:
    def __str__(self):
        args = self.args
        if len(args) == 1:
            return str(args[0])
        return str(args) if args else ""

    def __repr__(self):
        return f"{type(self).__name__}({', '.join(map(repr, self.args))})"

    @property
    def __traceback__(self):
        return None

    @__traceback__.setter
    def __traceback__(self, traceback):
        if traceback is not None:
            raise TypeError("__traceback__ must be a traceback or None")

    def with_traceback(self, traceback, /):
        self.__traceback__ = traceback
        return self

    def add_note(self, note, /):
        if not isinstance(note, str):
            raise TypeError(f"note must be a str, not '{type(note).__name__}'")
        if not hasattr(self, "__notes__"):
            self.__notes__ = []
        if not isinstance(self.__notes__, list):
            raise TypeError("Cannot add note: __notes__ is not a list")
        self.__notes__.append(note)


@_extend
class KeyError:
    def __str__(self):
        return repr(self.args[0]) if len(self.args) == 1 else BaseException.__str__(self)


@_extend
class StopIteration:
    value = _Derived(lambda args: args[0] if args else None)


@_extend
class SystemExit:
    code = _Derived(lambda args: args[0] if len(args) == 1 else args or None)


@_extend
class AttributeError:
    name = _quoted_after("has no attribute")
    obj = None

    def __init__(self, /, *args, **details):
        _set_details(self, args, details, ("name", "obj"))


@_extend
class NameError:
    name = _quoted_after("name", "free variable")

    def __init__(self, /, *args, **details):
        _set_details(self, args, details, ("name",))


@_extend
class ImportError:
    msg = _argument(0, 1, 1)
    name = _quoted_after("No module named", "' from")
    path = None

    def __init__(self, /, *args, **details):
        _set_details(self, args, details, ("name", "path"))


def _location(position):
    """Returns an attribute that is one item of a syntax error's second argument, or None."""
    return _Derived(lambda args: args[1][position] if len(args) == 2 and position < len(args[1]) else None)


@_extend
class SyntaxError:
    msg = _Derived(lambda args: args[0] if args else None)
    filename = _location(0)
    lineno = _location(1)
    offset = _location(2)
    text = _location(3)
    end_lineno = _location(4)
    end_offset = _location(5)
    print_file_and_line = None

    def __str__(self):
        place = [self.filename.rpartition("/")[2]] if isinstance(self.filename, str) else []
        if type(self.lineno) is int:
            place.append(f"line {self.lineno}")
        return f"{self.msg} ({', '.join(place)})" if place else str(self.msg)


class OSError(Exception):
    errno = _argument(0, 2, 5)
    strerror = _argument(1, 2, 5)
    filename = None
    filename2 = None

    def __new__(cls, /, *args, **kwargs):
        if cls is OSError and 2 <= len(args) <= 5 and isinstance(args[0], int):
            import _error_details

            cls = _error_details.BY_ERRNO.get(args[0], cls)
        return BaseException.__new__(cls, *args)

    def __init__(self, /, *args):
        if 3 <= len(args) <= 5 and args[2] is not None:
            self.filename = args[2]
            if len(args) == 5:
                self.filename2 = args[4]
            args = args[:2]
        self.args = args

    def __str__(self):
        if self.filename is None and (self.strerror is None or (self.errno is None and len(self.args) < 2)):
            return BaseException.__str__(self)
        text = f"[Errno {self.errno}] {self.strerror}"
        if self.filename is None:
            return text
        return f"{text}: {self.filename!r}" + ("" if self.filename2 is None else f" -> {self.filename2!r}")


EnvironmentError = IOError = OSError


def _unicode_error_text(self):
    import _error_details

    return _error_details.unicode_error_text(self)


@_extend
class UnicodeEncodeError:
    encoding = _argument(0, 5, 5)
    object = _argument(1, 5, 5)
    start = _argument(2, 5, 5)
    end = _argument(3, 5, 5)
    reason = _argument(4, 5, 5)
    __str__ = _unicode_error_text


@_extend
class UnicodeDecodeError:
    encoding = UnicodeEncodeError.encoding
    object = UnicodeEncodeError.object
    start = UnicodeEncodeError.start
    end = UnicodeEncodeError.end
    reason = UnicodeEncodeError.reason
    __str__ = _unicode_error_text


@_extend
class UnicodeTranslateError:
    encoding = None
    object = _argument(0, 4, 4)
    start = _argument(1, 4, 4)
    end = _argument(2, 4, 4)
    reason = _argument(3, 4, 4)
    __str__ = _unicode_error_text


class BaseExceptionGroup(BaseException):
    """A combination of multiple unrelated exceptions."""

    __class_getitem__ = classmethod(_GenericAlias)

    def __new__(cls, /, *args, **kwargs):
        import _exception_groups

        return _exception_groups.new(cls, args)

    @property
    def message(self):
        return self._message

    @property
    def exceptions(self):
        return self._exceptions

    def __str__(self):
        count = len(self._exceptions)
        return f"{self._message} ({count} sub-exception{'s' * (count > 1)})"

    def derive(self, exceptions, /):
        """Returns a group with the same message, of `exceptions`."""
        return BaseExceptionGroup(self._message, exceptions)

    def split(self, condition, /):
        """Returns the group of what matches `condition` and the group of the rest. An empty one is None."""
        import _exception_groups

        return _exception_groups.split(self, _exception_groups.predicate(condition), True)

    def subgroup(self, condition, /):
        """Returns the group of what matches `condition`, or None if nothing does."""
        import _exception_groups

        return _exception_groups.split(self, _exception_groups.predicate(condition), False)[0]


class ExceptionGroup(BaseExceptionGroup, Exception):
    pass


class _ExceptStar:
    """One exception on its way through the `except*` clauses of a `try` statement."""

    __slots__ = ("fresh", "handling", "original", "reraised", "rest")

    def __init__(self, exception):
        self.original = self.rest = exception
        self.handling = None
        self.fresh = []
        self.reraised = []

    def match(self, types):
        """Returns the group that a clause for `types` handles, or None if the clause does not run."""
        import _exception_groups

        self.handling, self.rest = _exception_groups.match(self.rest, types)
        return self.handling

    def raised(self, exception):
        """Notes that the clause which matched last raised `exception`."""
        again = exception is self.handling and isinstance(self.original, BaseExceptionGroup)
        (self.reraised if again else self.fresh).append(exception)

    def finish(self):
        """Raises what no clause handled together with what the clauses raised, if there is any."""
        import _exception_groups

        left = self.rest
        if self.reraised:
            left = _exception_groups.project(self.original, [*self.reraised, left])
        pending = self.fresh if left is None else [*self.fresh, left]
        if pending:
            exception = pending[0] if len(pending) == 1 else BaseExceptionGroup("", pending)
            # The exception goes on rather than starts here, so it keeps its context.
            context = exception.__context__
            try:
                raise exception
            finally:
                exception.__context__ = context
