"""collections.UserDict, UserList and UserString: bases for classes that keep a built-in value in `data`."""

from collections.abc import MutableMapping, MutableSequence, Sequence


def _unwrapped(value, wrapper):
    return value.data if isinstance(value, wrapper) else value


def _copy_with_own_data(self):
    made = type(self).__new__(type(self))
    made.__dict__.update(self.__dict__)
    made.__dict__["data"] = self.__dict__["data"].copy()
    return made


class UserDict(MutableMapping):
    __module__ = "collections"
    __copy__ = _copy_with_own_data

    def __init__(self, dict=None, /, **kwargs):
        self.data = {}
        if dict is not None:
            self.update(dict)
        if kwargs:
            self.update(kwargs)

    @classmethod
    def fromkeys(cls, iterable, value=None):
        made = cls()
        for key in iterable:
            made[key] = value
        return made

    def __getitem__(self, key):
        if key in self.data:
            return self.data[key]
        missing = _lookup(type(self), "__missing__")
        if missing is None:
            raise KeyError(key)
        return missing(self, key)

    def get(self, key, default=None):
        return self[key] if key in self else default  # noqa: SIM401

    def __setitem__(self, key, item):
        self.data[key] = item

    def __delitem__(self, key):
        del self.data[key]

    def __contains__(self, key):
        return key in self.data

    def __iter__(self):
        return iter(self.data)

    def __len__(self):
        return len(self.data)

    def __repr__(self):
        return repr(self.data)

    def __or__(self, other):
        other = _unwrapped(other, UserDict)
        return type(self)(self.data | other) if isinstance(other, dict) else NotImplemented

    def __ror__(self, other):
        other = _unwrapped(other, UserDict)
        return type(self)(other | self.data) if isinstance(other, dict) else NotImplemented

    def __ior__(self, other):
        self.data |= _unwrapped(other, UserDict)
        return self

    def copy(self):
        made = self.__copy__()
        made.data = {}
        made.update(self)
        return made


class _Wrapper:
    """What UserList and UserString do alike."""

    __slots__ = ()

    def __repr__(self):
        return repr(self.data)

    def __len__(self):
        return len(self.data)

    def __eq__(self, other):
        return self.data == _unwrapped(other, _Wrapper)

    def __lt__(self, other):
        return self.data < _unwrapped(other, _Wrapper)

    def __le__(self, other):
        return self.data <= _unwrapped(other, _Wrapper)

    def __gt__(self, other):
        return self.data > _unwrapped(other, _Wrapper)

    def __ge__(self, other):
        return self.data >= _unwrapped(other, _Wrapper)

    def __mul__(self, n):
        return type(self)(self.data * n)

    __rmul__ = __mul__


def _as_list(iterable):
    return iterable.data if isinstance(iterable, UserList) else list(iterable)


class UserList(_Wrapper, MutableSequence):
    __module__ = "collections"
    __copy__ = _copy_with_own_data

    def __init__(self, initlist=None):
        self.data = [] if initlist is None else list(_unwrapped(initlist, UserList))

    def __contains__(self, item):
        return item in self.data

    def __getitem__(self, i):
        return type(self)(self.data[i]) if isinstance(i, slice) else self.data[i]

    def __setitem__(self, i, item):
        self.data[i] = item

    def __delitem__(self, i):
        del self.data[i]

    def __add__(self, other):
        return type(self)(self.data + _as_list(other))

    def __radd__(self, other):
        return type(self)(_as_list(other) + self.data)

    def __iadd__(self, other):
        self.data += _as_list(other)
        return self

    def __imul__(self, n):
        self.data *= n
        return self

    def append(self, item):
        self.data.append(item)

    def insert(self, i, item):
        self.data.insert(i, item)

    def extend(self, other):
        self.data.extend(_unwrapped(other, UserList))

    def pop(self, i=-1):
        return self.data.pop(i)

    def remove(self, item):
        self.data.remove(item)

    def clear(self):
        self.data.clear()

    def copy(self):
        return type(self)(self)

    def count(self, item):
        return self.data.count(item)

    def index(self, item, *bounds):
        return self.data.index(item, *bounds)

    def reverse(self):
        self.data.reverse()

    def sort(self, /, **options):
        self.data.sort(**options)


def _as_str(value):
    value = _unwrapped(value, UserString)
    return value if isinstance(value, str) else str(value)


class UserString(_Wrapper, Sequence):
    __module__ = "collections"
    maketrans = staticmethod(str.maketrans)

    def __init__(self, seq):
        self.data = _as_str(seq)

    def __str__(self):
        return str(self.data)

    def __int__(self):
        return int(self.data)

    def __float__(self):
        return float(self.data)

    def __complex__(self):
        return complex(self.data)

    def __hash__(self):
        return hash(self.data)

    def __getnewargs__(self):
        return (self.data,)

    def __contains__(self, char):
        return _unwrapped(char, UserString) in self.data

    def __getitem__(self, index):
        return type(self)(self.data[index])

    def __add__(self, other):
        return type(self)(self.data + _as_str(other))

    def __radd__(self, other):
        return type(self)(_as_str(other) + self.data)

    def __mod__(self, args):
        return type(self)(self.data % args)

    def __rmod__(self, template):
        return type(self)(str(template) % self)

    def encode(self, encoding="utf-8", errors="strict"):
        return self.data.encode(encoding or "utf-8", errors or "strict")


def _string_method(name, wraps_result):
    def method(self, /, *args, **kwargs):
        result = getattr(self.data, name)(*[_unwrapped(argument, UserString) for argument in args], **kwargs)
        return type(self)(result) if wraps_result else result

    method.__name__ = name
    return method


for _name in [
    "capitalize", "casefold", "center", "expandtabs", "ljust", "lower", "lstrip", "removeprefix", "removesuffix",
    "replace", "rjust", "rstrip", "strip", "swapcase", "title", "translate", "upper", "zfill",
]:  # fmt: skip
    setattr(UserString, _name, _string_method(_name, True))
for _name in [
    "count", "endswith", "find", "format", "format_map", "index", "isalnum", "isalpha", "isascii", "isdecimal",
    "isdigit", "isidentifier", "islower", "isnumeric", "isprintable", "isspace", "istitle", "isupper", "join",
    "partition", "rfind", "rindex", "rpartition", "rsplit", "split", "splitlines", "startswith",
]:  # fmt: skip
    setattr(UserString, _name, _string_method(_name, False))
