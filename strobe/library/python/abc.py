"""Abstract base classes."""

__all__ = [
    "ABC",
    "ABCMeta",
    "abstractclassmethod",
    "abstractmethod",
    "abstractproperty",
    "abstractstaticmethod",
    "get_cache_token",
    "update_abstractmethods",
]

# An abstract class holds its virtual subclasses in `_abc_registry`. A library class is frozen, so what a conversation
# registers with one is kept in this dict, by abstract class.
_registered = None
_registrations = 0


def abstractmethod(funcobj):
    """Marks a method that a class must override before it can have instances."""
    funcobj.__isabstractmethod__ = True
    return funcobj


class abstractclassmethod(classmethod):
    __isabstractmethod__ = True

    def __init__(self, callable):
        super().__init__(abstractmethod(callable))


class abstractstaticmethod(staticmethod):
    __isabstractmethod__ = True

    def __init__(self, callable):
        super().__init__(abstractmethod(callable))


class abstractproperty(property):
    __isabstractmethod__ = True


def _is_abstract(member):
    return getattr(member, "__isabstractmethod__", False)


def _abstract_names(cls):
    names = {name for name, member in cls.__dict__.items() if _is_abstract(member)}
    for base in cls.__bases__:
        for name in getattr(base, "__abstractmethods__", ()):
            if _is_abstract(getattr(cls, name, None)):
                names.add(name)
    return frozenset(names)


def _add_virtual_subclass(cls, subclass):
    """Tells each abstract base of `cls` as well, since a frozen class cannot list its subclasses to ask them later."""
    global _registered
    for base in cls.__mro__:
        if not isinstance(base, ABCMeta):
            continue
        if _is_shared(base):
            if _registered is None:
                _registered = {}
            _registered[base] = (*_registered.get(base, ()), subclass)
        else:
            base._abc_registry += (subclass,)


class ABCMeta(type):
    """The metaclass of classes that have abstract methods or virtual subclasses."""

    def __new__(mcls, name, bases, namespace, /, **kwargs):
        cls = super().__new__(mcls, name, bases, {**namespace, "_abc_registry": ()}, **kwargs)
        cls.__abstractmethods__ = _abstract_names(cls)
        return cls

    def register(cls, subclass):
        """Makes `subclass` count as a subclass of this class, and returns it."""
        global _registrations
        if not isinstance(subclass, type):
            raise TypeError("Can only register classes")
        if issubclass(subclass, cls):
            return subclass
        if issubclass(cls, subclass):
            raise RuntimeError("Refusing to create an inheritance cycle")
        _add_virtual_subclass(cls, subclass)
        _registrations += 1
        kind = _lookup(cls, "_pattern_kind")
        if kind is not None and not _is_shared(subclass):
            subclass._pattern_kind = kind
        return subclass

    def __instancecheck__(cls, instance):
        actual = type(instance)
        if type(cls).__subclasscheck__(cls, actual):
            return True
        claimed = instance.__class__
        return claimed is not actual and type(cls).__subclasscheck__(cls, claimed)

    def __subclasscheck__(cls, subclass):
        if not isinstance(subclass, type):
            raise TypeError("issubclass() arg 1 must be a class")
        verdict = cls.__subclasshook__(subclass)
        if verdict is not NotImplemented:
            if not isinstance(verdict, bool):
                raise AssertionError("__subclasshook__ must return either False, True, or NotImplemented")
            return verdict
        if cls in subclass.__mro__ or issubclass(subclass, cls._abc_registry):
            return True
        return _registered is not None and issubclass(subclass, _registered.get(cls, ()))


class ABC(metaclass=ABCMeta):  # noqa: B024
    """A base that gives a class the metaclass ABCMeta."""

    __slots__ = ()


def get_cache_token():
    """Returns a value that changes whenever a virtual subclass is registered."""
    return _registrations


def update_abstractmethods(cls):
    """Works out the abstract methods of `cls` again, after its members have changed."""
    if hasattr(cls, "__abstractmethods__"):
        cls.__abstractmethods__ = _abstract_names(cls)
    return cls
