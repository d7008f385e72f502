"""Functions that make and change functions."""

from _recursive_repr import guarded_repr as _guarded_repr

__all__ = [
    "WRAPPER_ASSIGNMENTS", "WRAPPER_UPDATES", "cache", "cached_property", "cmp_to_key", "lru_cache", "partial",
    "partialmethod", "reduce", "singledispatch", "singledispatchmethod", "total_ordering", "update_wrapper", "wraps",
]  # fmt: skip
_BUILT_IN_FUNCTIONS = ["cmp_to_key", "reduce"]

WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__", "__type_params__")
WRAPPER_UPDATES = ("__dict__",)

_ABSENT = object()


def update_wrapper(wrapper, wrapped, assigned=WRAPPER_ASSIGNMENTS, updated=WRAPPER_UPDATES):
    """Gives `wrapper` the name, docstring and attributes of `wrapped`, and returns it."""
    for name in assigned:
        value = getattr(wrapped, name, _ABSENT)
        if value is not _ABSENT:
            setattr(wrapper, name, value)
    for name in updated:
        getattr(wrapper, name).update(getattr(wrapped, name, ()))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped, assigned=WRAPPER_ASSIGNMENTS, updated=WRAPPER_UPDATES):
    """Returns a decorator that gives a function the name, docstring and attributes of `wrapped`."""
    return partial(update_wrapper, wrapped=wrapped, assigned=assigned, updated=updated)


def reduce(function, iterable, initial=_ABSENT, /):
    """Folds the items from the left: `function(function(initial, first), second)`, and so on."""
    try:
        items = iter(iterable)
    except TypeError:
        raise TypeError("reduce() arg 2 must support iteration") from None
    result = next(items, _ABSENT) if initial is _ABSENT else initial
    if result is _ABSENT:
        raise TypeError("reduce() of empty iterable with no initial value")
    for item in items:
        result = function(result, item)
    return result


def _describe_partial(self):
    cls = type(self)
    name = f"functools.{cls.__name__}" if cls.__module__ == "functools" else cls.__name__
    parts = [repr(self.func), *map(repr, self.args), *[f"{key}={value!r}" for key, value in self.keywords.items()]]
    return f"{name}({', '.join(parts)})"


class partial:
    """A function with some of its arguments given already."""

    __slots__ = ("__dict__", "args", "func", "keywords")
    __class_getitem__ = classmethod(_GenericAlias)

    def __new__(cls, func, /, *args, **keywords):
        if not callable(func):
            raise TypeError("the first argument must be callable")
        if type(func) is partial and not func.__dict__:
            func, args, keywords = func.func, func.args + args, func.keywords | keywords
        self = object.__new__(cls)
        self.func, self.args, self.keywords = func, args, keywords
        return self

    def __call__(self, /, *args, **keywords):
        if self.keywords:
            keywords = self.keywords | keywords
        return self.func(*self.args, *args, **keywords)

    def __repr__(self):
        return _guarded_repr(self, _describe_partial)

    def __reduce__(self):
        return type(self), (self.func,), (self.func, self.args, self.keywords, self.__dict__ or None)

    def __setstate__(self, state):
        self.func, self.args, keywords, attributes = state
        self.keywords = keywords or {}
        self.__dict__.clear()
        self.__dict__.update(attributes or ())


class partialmethod:
    """A method with some of its arguments, after `self`, given already."""

    __class_getitem__ = classmethod(_GenericAlias)

    def __init__(self, func, /, *args, **keywords):
        if not (callable(func) or hasattr(func, "__get__")):
            raise TypeError(f"{func!r} is not callable or a descriptor")
        if isinstance(func, partialmethod):
            func, args, keywords = func.func, func.args + args, func.keywords | keywords
        self.func, self.args, self.keywords = func, args, keywords

    @property
    def __isabstractmethod__(self):
        return getattr(self.func, "__isabstractmethod__", False)

    def __get__(self, obj, cls=None):
        bound = _bind(self.func, obj, cls)
        if bound is not self.func:
            made = partial(bound, *self.args, **self.keywords)
            if hasattr(bound, "__self__"):
                made.__self__ = bound.__self__
            return made

        def method(receiver, /, *args, **keywords):
            return self.func(receiver, *self.args, *args, **self.keywords | keywords)

        method.__isabstractmethod__ = self.__isabstractmethod__
        return _bind(method, obj, cls)

    def __repr__(self):
        cls = type(self)
        args = ", ".join(map(repr, self.args))
        keywords = ", ".join([f"{key}={value!r}" for key, value in self.keywords.items()])
        return f"{cls.__module__}.{cls.__qualname__}({self.func!r}, {args}, {keywords})"


def _bind(member, obj, cls):
    """Returns what `member` of the class `cls` is when it is reached through `obj`, which is None for the class."""
    return member.__get__(obj, cls) if hasattr(member, "__get__") else member


class cached_property:
    """A property that is computed once for each instance, and then kept as its attribute."""

    __class_getitem__ = classmethod(_GenericAlias)

    def __init__(self, func):
        self.func = func
        self.attrname = None
        self.__doc__ = func.__doc__

    def __set_name__(self, owner, name):
        if self.attrname not in (None, name):
            raise TypeError(
                f"Cannot assign the same cached_property to two different names ({self.attrname!r} and {name!r})."
            )
        self.attrname = name

    def __get__(self, instance, owner=None):
        if instance is None:
            return self
        name = self.attrname
        if name is None:
            raise TypeError("Cannot use cached_property instance without calling __set_name__ on it.")
        attributes = getattr(instance, "__dict__", None)
        if attributes is None:
            raise TypeError(
                f"No '__dict__' attribute on {type(instance).__name__!r} instance to cache {name!r} property."
            )
        if isinstance(instance, type):
            raise TypeError(
                f"The '__dict__' attribute on {type(instance).__name__!r} instance "
                f"does not support item assignment for caching {name!r} property."
            )
        if name not in attributes:
            attributes[name] = self.func(instance)
        return attributes[name]


def lru_cache(maxsize=128, typed=False):
    """Returns a decorator that keeps a function's last `maxsize` results, or all of them if that is None."""
    from _lru_cache import memoized

    if callable(maxsize) and isinstance(typed, bool):
        return lru_cache(128, typed)(maxsize)
    if isinstance(maxsize, int):
        maxsize = max(maxsize, 0)
    elif maxsize is not None:
        raise TypeError("Expected first argument to be an integer, a callable, or None")

    def decorating_function(user_function):
        return memoized(user_function, maxsize, typed)

    return decorating_function


def cache(user_function, /):
    """Makes a function keep all of its results."""
    return lru_cache(None)(user_function)


def singledispatch(func):
    """Makes a function that chooses, by the class of its first argument, among those given to its `register`."""
    from _singledispatch import generic_function

    return generic_function(func)


class singledispatchmethod:
    """A method that chooses, by the class of its first argument, among those given to its `register`."""

    def __init__(self, func):
        if not (callable(func) or hasattr(func, "__get__")):
            raise TypeError(f"{func!r} is not callable or a descriptor")
        self.dispatcher = singledispatch(func)
        self.func = func

    @property
    def __isabstractmethod__(self):
        return getattr(self.func, "__isabstractmethod__", False)

    def register(self, cls, method=None):
        return self.dispatcher.register(cls, method)

    def __get__(self, obj, cls=None):
        def method(*args, **kwargs):
            return _bind(self.dispatcher.dispatch(args[0].__class__), obj, cls)(*args, **kwargs)

        method.__isabstractmethod__ = self.__isabstractmethod__
        method.register = self.register
        return update_wrapper(method, self.func)


class _KeyWrapper:
    __slots__ = ("_compare", "obj")
    __hash__ = None

    def __init__(self, compare, obj):
        self._compare = compare
        self.obj = obj

    def __lt__(self, other):
        return self._compare(self.obj, _wrapped_object(other)) < 0

    def __le__(self, other):
        return self._compare(self.obj, _wrapped_object(other)) <= 0

    def __eq__(self, other):
        return self._compare(self.obj, _wrapped_object(other)) == 0

    def __ge__(self, other):
        return self._compare(self.obj, _wrapped_object(other)) >= 0

    def __gt__(self, other):
        return self._compare(self.obj, _wrapped_object(other)) > 0


def _wrapped_object(key):
    if type(key) is not _KeyWrapper:
        raise TypeError("other argument must be K instance")
    return key.obj


def cmp_to_key(mycmp):
    """Turns a function that compares two values, by a negative, zero or positive result, into a sort key."""

    def key(obj):
        return _KeyWrapper(mycmp, obj)

    return key


def _derived_comparison(name, root):
    """Returns the comparison method `name`, worked out from the method `root` and from equality."""
    same_direction = name[2] == root[2]
    root_is_strict = root[3] == "t"
    is_converse = not same_direction and root_is_strict != (name[3] == "t")

    def compare(self, other):
        result = getattr(type(self), root)(self, other)
        if result is NotImplemented:
            return result
        if is_converse:
            return not result
        if not same_direction:
            result = not result
        return result and self != other if name[3] == "t" else result or self == other

    compare.__name__ = name
    return compare


def total_ordering(cls):
    """Gives a class that has one of `<`, `<=`, `>` and `>=` the others."""
    names = ["__lt__", "__le__", "__gt__", "__ge__"]
    defined = [name for name in names if _lookup(cls, name) is not _lookup(object, name)]
    if not defined:
        raise ValueError("must define at least one ordering operation: < > <= >=")
    for name in names:
        if name not in defined:
            setattr(cls, name, _derived_comparison(name, defined[0]))
    return cls
