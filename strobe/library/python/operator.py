"""Python's operators as functions."""

from _recursive_repr import guarded_repr as _guarded_repr

__all__ = [
    "abs", "add", "and_", "attrgetter", "call", "concat", "contains", "countOf", "delitem", "eq", "floordiv", "ge",
    "getitem", "gt", "iadd", "iand", "iconcat", "ifloordiv", "ilshift", "imatmul", "imod", "imul", "index", "indexOf",
    "inv", "invert", "ior", "ipow", "irshift", "is_", "is_not", "isub", "itemgetter", "itruediv", "ixor", "le",
    "length_hint", "lshift", "lt", "matmul", "methodcaller", "mod", "mul", "ne", "neg", "not_", "or_", "pos", "pow",
    "rshift", "setitem", "sub", "truediv", "truth", "xor",
]  # fmt: skip
_BUILT_IN_FUNCTIONS = __all__


def lt(a, b, /):
    return a < b


def le(a, b, /):
    return a <= b


def eq(a, b, /):
    return a == b


def ne(a, b, /):
    return a != b


def ge(a, b, /):
    return a >= b


def gt(a, b, /):
    return a > b


def is_(a, b, /):
    return a is b


def is_not(a, b, /):
    return a is not b


def not_(a, /):
    return not a


def truth(a, /):
    return bool(a)


def index(a, /):
    return _index(a)


def neg(a, /):
    return -a


def pos(a, /):
    return +a


def invert(a, /):
    return ~a


def add(a, b, /):
    return a + b


def sub(a, b, /):
    return a - b


def mul(a, b, /):
    return a * b


def matmul(a, b, /):
    return a @ b


def truediv(a, b, /):
    return a / b


def floordiv(a, b, /):
    return a // b


def mod(a, b, /):
    return a % b


def pow(a, b, /):
    return a**b


def lshift(a, b, /):
    return a << b


def rshift(a, b, /):
    return a >> b


def and_(a, b, /):
    return a & b


def or_(a, b, /):
    return a | b


def xor(a, b, /):
    return a ^ b


def iadd(a, b, /):
    a += b
    return a


def isub(a, b, /):
    a -= b
    return a


def imul(a, b, /):
    a *= b
    return a


def imatmul(a, b, /):
    a @= b
    return a


def itruediv(a, b, /):
    a /= b
    return a


def ifloordiv(a, b, /):
    a //= b
    return a


def imod(a, b, /):
    a %= b
    return a


def ipow(a, b, /):
    a **= b
    return a


def ilshift(a, b, /):
    a <<= b
    return a


def irshift(a, b, /):
    a >>= b
    return a


def iand(a, b, /):
    a &= b
    return a


def ior(a, b, /):
    a |= b
    return a


def ixor(a, b, /):
    a ^= b
    return a


def _check_sequence(a):
    if isinstance(a, dict) or _lookup(type(a), "__getitem__") is None:
        raise TypeError(f"'{type(a).__name__}' object can't be concatenated")


def concat(a, b, /):
    _check_sequence(a)
    return a + b


def iconcat(a, b, /):
    _check_sequence(a)
    return iadd(a, b)


def contains(a, b, /):
    return b in a


def countOf(a, b, /):
    return sum(1 for item in a if item is b or item == b)


def indexOf(a, b, /):
    for position, item in enumerate(a):
        if item is b or item == b:
            return position
    raise ValueError("sequence.index(x): x not in sequence")


def getitem(a, b, /):
    return a[b]


def setitem(a, b, c, /):
    a[b] = c


def delitem(a, b, /):
    del a[b]


def call(obj, /, *args, **kwargs):
    return obj(*args, **kwargs)


def length_hint(obj, default=0, /):
    """Returns the length of `obj`, or else its estimate of it, or else `default`."""
    default = _index(default)
    for name in ("__len__", "__length_hint__"):
        if _lookup(type(obj), name) is None:
            continue
        try:
            hint = len(obj) if name == "__len__" else obj.__length_hint__()
        except TypeError:
            continue
        if hint is NotImplemented:
            break
        if not isinstance(hint, int):
            raise TypeError(f"__length_hint__ must be an integer, not {type(hint).__name__}")
        if hint < 0:
            raise ValueError("__length_hint__() should return >= 0")
        return hint
    return default


class _Getter:
    __slots__ = ("_arguments",)

    def __repr__(self):
        name = f"operator.{type(self).__name__}"
        return f"{name}({_guarded_repr(self, type(self)._listing)})"

    def _listing(self):
        return ", ".join(map(repr, self._arguments))


class itemgetter(_Getter):
    """A function that returns an item of its argument, or a tuple of several."""

    __slots__ = ()

    def __init__(self, item, /, *items):
        self._arguments = (item, *items)

    def __call__(self, obj, /):
        keys = self._arguments
        return obj[keys[0]] if len(keys) == 1 else tuple([obj[key] for key in keys])


class attrgetter(_Getter):
    """A function that returns an attribute of its argument, or a tuple of several. A name may have dots."""

    __slots__ = ("_paths",)

    def __init__(self, attr, /, *attrs):
        self._arguments = (attr, *attrs)
        if not all(isinstance(name, str) for name in self._arguments):
            raise TypeError("attribute name must be a string")
        self._paths = [name.split(".") for name in self._arguments]

    def __call__(self, obj, /):
        paths = self._paths
        return _follow(obj, paths[0]) if len(paths) == 1 else tuple([_follow(obj, path) for path in paths])


def _follow(obj, path):
    for name in path:
        obj = getattr(obj, name)
    return obj


class methodcaller(_Getter):
    """A function that calls a method of its argument."""

    __slots__ = ("_keywords", "_name")

    def __init__(self, name, /, *args, **kwargs):
        if not isinstance(name, str):
            raise TypeError("method name must be a string")
        self._name, self._arguments, self._keywords = name, args, kwargs

    def __call__(self, obj, /):
        return getattr(obj, self._name)(*self._arguments, **self._keywords)

    def _listing(self):
        keywords = [f"{key}={value!r}" for key, value in self._keywords.items()]
        return ", ".join([repr(self._name), *map(repr, self._arguments), *keywords])


abs = _builtin("abs")
inv = invert

__lt__, __le__, __eq__, __ne__, __ge__ = lt, le, eq, ne, ge
__gt__, __not__, __abs__, __index__, __neg__ = gt, not_, abs, index, neg
__pos__, __invert__, __add__, __sub__, __mul__ = pos, invert, add, sub, mul
__matmul__, __truediv__, __floordiv__, __mod__, __pow__ = matmul, truediv, floordiv, mod, pow
__lshift__, __rshift__, __and__, __or__, __xor__ = lshift, rshift, and_, or_, xor
__iadd__, __isub__, __imul__, __imatmul__, __itruediv__ = iadd, isub, imul, imatmul, itruediv
__ifloordiv__, __imod__, __ipow__, __ilshift__, __irshift__ = ifloordiv, imod, ipow, ilshift, irshift
__iand__, __ior__, __ixor__, __concat__, __iconcat__ = iand, ior, ixor, concat, iconcat
__contains__, __getitem__, __setitem__, __delitem__, __call__ = contains, getitem, setitem, delitem, call
__inv__ = inv
