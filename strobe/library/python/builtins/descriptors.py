"""`property`, `classmethod` and `staticmethod`, and the look-ups that call a class's own hooks."""


@_extend
class property:
    def __init__(self, fget=None, fset=None, fdel=None, doc=None):
        self.fget = fget
        self.fset = fset
        self.fdel = fdel
        self.__doc__ = _written_doc(fget) if doc is None and type(fget) is _function else doc
        self._name = None

    def __set_name__(self, owner, name):
        self._name = name

    def _missing(self, instance, part):
        name = "" if self._name is None else f" {self._name!r}"
        return AttributeError(f"property{name} of {type(instance).__qualname__!r} object has no {part}")

    def __get__(self, instance, owner=None):
        if instance is None:
            return self
        if self.fget is None:
            raise self._missing(instance, "getter")
        return self.fget(instance)

    def __set__(self, instance, value):
        if self.fset is None:
            raise self._missing(instance, "setter")
        self.fset(instance, value)

    def __delete__(self, instance):
        if self.fdel is None:
            raise self._missing(instance, "deleter")
        self.fdel(instance)

    def getter(self, function):
        return type(self)(function, self.fset, self.fdel)

    def setter(self, function):
        return type(self)(self.fget, function, self.fdel, self.__doc__)

    def deleter(self, function):
        return type(self)(self.fget, self.fset, function, self.__doc__)


@_extend
class property:
    @property
    def __isabstractmethod__(self):
        return any(getattr(part, "__isabstractmethod__", False) for part in (self.fget, self.fset, self.fdel))


def _hold_function(self, function, /):
    self.__func__ = function


def _wrapped_attribute(self, name):
    if name == "__wrapped__":
        return self.__func__
    if name in ("__name__", "__qualname__", "__isabstractmethod__", "__annotations__"):
        return getattr(self.__func__, name)
    raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")


@_extend
class classmethod:
    __init__ = _hold_function
    __getattr__ = _wrapped_attribute

    def __get__(self, instance, owner=None):
        return _MethodType(self.__func__, type(instance) if owner is None else owner)

    def __repr__(self):
        return f"<classmethod({self.__func__!r})>"


@_extend
class staticmethod:
    __init__ = _hold_function
    __getattr__ = _wrapped_attribute

    def __get__(self, instance, owner=None):
        return self.__func__

    def __call__(self, /, *args, **kwargs):
        return self.__func__(*args, **kwargs)

    def __repr__(self):
        return f"<staticmethod({self.__func__!r})>"


@_extend
class member_descriptor:
    def __get__(self, instance, owner=None):
        return _bind(self, instance, owner)

    def __repr__(self):
        return f"<member '{self.__name__}' of '{self.__objclass__.__name__}' objects>"


def _getattr_by_hooks(value, name):
    fallback = _lookup(type(value), "__getattr__")
    try:
        return _call_with(_lookup(type(value), "__getattribute__"), value, name)
    except AttributeError:
        if fallback is None:
            raise
    return _call_with(fallback, value, name)


def _call_with(member, instance, argument):
    if type(member) is _function or _native_owner(member) is not None:
        return member(instance, argument)
    return _bind(member, instance, type(instance))(argument)


def _getattr_or(value, name, default):
    try:
        return getattr(value, name)
    except AttributeError:
        return default


def _hasattr(value, name):
    return _getattr_or(value, name, _absent) is not _absent


def _method_by_hooks(value, name):
    return _taking(getattr(value, name), value)
