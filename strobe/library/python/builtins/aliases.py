"""Types as annotations write them: `list[int]` and `int | None`."""


def _type_repr(value):
    """Returns the text of `value` as an argument of an alias."""
    if isinstance(value, (type, _FunctionType, _BuiltinType)):
        module = value.__module__
        return value.__qualname__ if module == "builtins" else f"{module}.{value.__qualname__}"
    if type(value) is list:
        return f"[{', '.join(map(_type_repr, value))}]"
    return "..." if value is ... else repr(value)


def _join_types(left, right):
    """Returns the union of two types, or the one type if they are the same."""
    members = []
    for side in (left, right):
        for member in side.__args__ if type(side) is _UnionType else (_NoneType if side is None else side,):
            if member not in members:
                members.append(member)
    return _UnionType(tuple(members)) if len(members) > 1 else members[0]


def _type_or(self, other):
    if other is None or isinstance(other, (type, _Composite)):
        return _join_types(self, other)
    return NotImplemented


def _type_ror(self, other):
    if other is None or isinstance(other, (type, _Composite)):
        return _join_types(other, self)
    return NotImplemented


class _Composite:
    """A type made of the types `__args__`, among which may be type variables."""

    __slots__ = ("__args__",)
    __or__ = _type_or
    __ror__ = _type_ror

    @property
    def __parameters__(self):
        import typing

        return typing._parameters(self.__args__)

    def __getitem__(self, arguments):
        import typing

        return typing._specialize(self, arguments)

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self


class _GenericAlias(_Composite):
    __slots__ = ("__origin__",)
    __unpacked__ = False

    def __init__(self, origin, arguments):
        self.__origin__ = origin
        self.__args__ = arguments if type(arguments) is tuple else (arguments,)

    def copy_with(self, arguments):
        return type(self)(self.__origin__, arguments)

    def __repr__(self):
        arguments = ", ".join(map(_type_repr, self.__args__)) or "()"
        return f"{'*' * self.__unpacked__}{_type_repr(self.__origin__)}[{arguments}]"

    def __eq__(self, other):
        if type(other) is not type(self):
            return NotImplemented
        return self.__origin__ == other.__origin__ and self.__args__ == other.__args__

    def __hash__(self):
        return hash((self.__origin__, self.__args__))

    def __call__(self, /, *args, **kwargs):
        instance = self.__origin__(*args, **kwargs)
        if hasattr(instance, "__dict__") and not isinstance(instance, type) and not _is_shared(instance):
            instance.__dict__["__orig_class__"] = self
        return instance

    def __getattr__(self, name):
        if name in ("__origin__", "__bases__"):
            raise AttributeError(name)
        return getattr(self.__origin__, name)

    def __iter__(self):
        yield _UnpackedAlias(self.__origin__, self.__args__)

    def __mro_entries__(self, bases):
        return (self.__origin__,)

    def __instancecheck__(self, instance):
        raise TypeError("isinstance() argument 2 cannot be a parameterized generic")

    def __subclasscheck__(self, cls):
        raise TypeError("issubclass() argument 2 cannot be a parameterized generic")


class _UnpackedAlias(_GenericAlias):
    __slots__ = ()
    __unpacked__ = True


class _UnionType(_Composite):
    __slots__ = ()

    def __init__(self, members):
        self.__args__ = members

    def copy_with(self, members):
        union = members[0]
        for member in members[1:]:
            union = union | member
        return union

    def __repr__(self):
        return " | ".join(["None" if member is _NoneType else _type_repr(member) for member in self.__args__])

    def __eq__(self, other):
        if type(other) is not _UnionType:
            return NotImplemented
        return set(self.__args__) == set(other.__args__)

    def __hash__(self):
        return hash(frozenset(self.__args__))

    def __instancecheck__(self, instance):
        return isinstance(instance, self.__args__)

    def __subclasscheck__(self, cls):
        return issubclass(cls, self.__args__)


_GenericAlias.__name__ = _GenericAlias.__qualname__ = "GenericAlias"
_UnionType.__name__ = _UnionType.__qualname__ = "UnionType"


@_extend
class type:
    __or__ = _type_or
    __ror__ = _type_ror
    __type_params__ = ()


@_extend
class list:
    __class_getitem__ = classmethod(_GenericAlias)


@_extend
class tuple:
    __class_getitem__ = classmethod(_GenericAlias)


@_extend
class dict:
    __class_getitem__ = classmethod(_GenericAlias)


@_extend
class set:
    __class_getitem__ = classmethod(_GenericAlias)


@_extend
class frozenset:
    __class_getitem__ = classmethod(_GenericAlias)
