"""The members of `object` and `type`, and of the classes that have one instance."""

_FunctionType = _function
_MethodType = _method
_BuiltinType = _builtin_function_or_method
_GeneratorType = _generator
_CoroutineType = _coroutine
_AsyncGeneratorType = _async_generator
_ModuleType = _module

__name__ = "__main__"
Ellipsis = ...


def _dotted_name(cls):
    module = cls.__module__
    return cls.__qualname__ if module == "builtins" else f"{module}.{cls.__qualname__}"


def _address(value):
    return f"0x{id(value):012x}"


def _names_of_class(cls):
    """The library's own private members are left out."""
    return {
        name
        for base in cls.__mro__
        for name in _class_members(base)
        if not (name.startswith("_") and not name.endswith("__") and _class_members(base)["__module__"] == "builtins")
    }


def _own_annotations(cls):
    if "__annotations__" not in _class_members(cls) or cls is type:
        if _is_shared(cls):
            return {}
        _set_annotations(cls, {})
    return _class_members(cls)["__annotations__"]


def _set_annotations(cls, annotations):
    _set_member(cls, "__annotations__", annotations)


@_extend
class object:
    __class__ = property(lambda self: type(self), _set_class)
    __dict__ = property(_dict_of_object, _dict_of_object)

    def __repr__(self):
        return f"<{_dotted_name(type(self))} object at {_address(self)}>"

    def __str__(self):
        return repr(self)

    def __lt__(self, other):
        return NotImplemented

    __le__ = __gt__ = __ge__ = __lt__

    def __dir__(self):
        return list(_names_of_class(type(self)).union(getattr(self, "__dict__", ())))

    def __init_subclass__(cls, **keywords):
        if keywords:
            raise TypeError(f"{cls.__qualname__}.__init_subclass__() takes no keyword arguments")

    @classmethod
    def __subclasshook__(cls, subclass):
        return NotImplemented


@_extend
class type:
    __name__ = property(_class_name, _class_name)

    def __new__(meta, name, bases, namespace, /, **keywords):
        for place, value, kind in ((1, name, str), (2, bases, tuple), (3, namespace, dict)):
            if not isinstance(value, kind):
                raise TypeError(f"type.__new__() argument {place} must be {kind.__name__}, not {type(value).__name__}")
        members = dict(dict.items(namespace))
        return _new_class(_metaclass_for(meta, bases), str(name), tuple(bases), members, (), keywords)

    def __init__(cls, /, *args, **keywords):
        pass

    @classmethod
    def __prepare__(meta, name, bases, /, **keywords):
        return {}

    @property
    def __dict__(cls):
        return _proxy_of_class(cls)

    @property
    def __base__(cls):
        return cls.__bases__[0] if cls.__bases__ else None

    def __repr__(cls):
        return f"<class '{_dotted_name(cls)}'>"

    def __dir__(cls):
        return list(_names_of_class(cls))

    def mro(cls):
        return list(cls.__mro__)

    def __subclasses__(cls):
        return list(_class_heirs(cls))


# A class body cannot define these, since there they describe the class itself.
_class_members(type)["__qualname__"] = property(_class_qualified_name, _class_qualified_name)
_class_members(type)["__annotations__"] = property(_own_annotations, _set_annotations)


@_extend
class NoneType:
    @staticmethod
    def _construct():
        return None

    def __bool__(self):
        return False

    def __repr__(self):
        return "None"


@_extend
class NotImplementedType:
    def __repr__(self):
        return "NotImplemented"


@_extend
class ellipsis:
    def __repr__(self):
        return "Ellipsis"


@_extend
class opaque:
    def __repr__(self):
        return "<opaque object>"


@_extend
class super:
    def __repr__(self):
        return f"<super: <class '{self.__thisclass__.__name__}'>, <{self.__self_class__.__name__} object>>"


def dir(*args):
    if not args:
        return _global_names()
    (value,) = args
    return sorted(_call_special(_lookup(type(value), "__dir__"), value))


def vars(*args):
    if not args:
        return _main_globals()
    (value,) = args
    if not hasattr(value, "__dict__"):
        raise TypeError("vars() argument must have __dict__ attribute")
    return value.__dict__
