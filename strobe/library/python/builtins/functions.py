"""The members of functions and methods, and calls with `*` and `**`."""


def _special_property(name, written):
    def get(function):
        specials = _specials(function)
        return specials[name] if specials is not None and name in specials else written(function)

    def set(function, value):
        if _specials(function) is None:
            _specials(function, {})
        _specials(function)[name] = value

    return property(get, set)


def _new_annotations(function):
    annotations = {}
    if not _is_shared(function):
        function.__annotations__ = annotations
    return annotations


def _shown_defaults(function):
    """The library's mark of an argument that was left out is no value for a program, which sees `...` in its place."""
    defaults = _defaults(function)
    if _is_shared(function):
        defaults = tuple([... if defaults[index] is _absent else defaults[index] for index in range(len(defaults))])
    return defaults or None


def _shown_keyword_defaults(function):
    defaults = _keyword_defaults(function)
    if defaults is not None and _is_shared(function):
        return {name: ... if defaults[name] is _absent else defaults[name] for name in defaults}
    return defaults


def _is_coroutine_function(function):
    function = getattr(function, "__func__", function)
    return type(function) is _function and _written_flags(function) & 12 == 8  # asynchronous, and it does not yield


@_extend
class function:
    __name__ = _special_property("__name__", _written_name)
    __annotations__ = _special_property("__annotations__", _new_annotations)
    __type_params__ = _special_property("__type_params__", lambda function: ())
    __defaults__ = property(_shown_defaults, lambda self, value: _defaults(self, value or ()))
    __kwdefaults__ = property(_shown_keyword_defaults, lambda self, value: _keyword_defaults(self, value))

    def __call__(self, /, *args, **kwargs):
        return self(*args, **kwargs)

    def __get__(self, instance, owner=None):
        return self if instance is None else _MethodType(self, instance)

    def __repr__(self):
        return f"<function {self.__qualname__} at {_address(self)}>"


@_extend
class method:
    def __call__(self, /, *args, **kwargs):
        return self(*args, **kwargs)

    def __getattr__(self, name):
        return getattr(self.__func__, name)

    def __eq__(self, other):
        if type(other) is not _MethodType:
            return NotImplemented
        return self.__self__ is other.__self__ and self.__func__ == other.__func__

    def __hash__(self):
        return hash((self.__func__, id(self.__self__)))

    def __repr__(self):
        if _native_owner(self.__func__) is not None:
            owner = self.__self__
            return f"<built-in method {self.__name__} of {type(owner).__name__} object at {_address(owner)}>"
        return f"<bound method {getattr(self.__func__, '__qualname__', '?')} of {self.__self__!r}>"


@_extend
class builtin_function_or_method:
    def __call__(self, /, *args, **kwargs):
        return self(*args, **kwargs)

    def __repr__(self):
        if _native_owner(self) is None:
            return f"<built-in function {self.__name__}>"
        return f"<method '{self.__name__}' of '{_native_owner(self).__name__}' objects>"


def _native_qualified_name(native):
    return native.__name__ if _native_owner(native) is None else f"{_native_owner(native).__name__}.{native.__name__}"


class _OfInstances(property):
    """A property that the class itself answers with a text, as it must for `__module__` and `__doc__`."""

    def __get__(self, instance, owner=None):
        return self._name if instance is None else self.fget(instance)


def _describe_instances(cls, name, member):
    member = _OfInstances(member.fget, member.fset)
    member._name = _class_members(cls)[name]
    setattr(cls, name, member)


_class_members(_function)["__qualname__"] = _special_property("__qualname__", _written_qualified_name)
_class_members(_BuiltinType)["__qualname__"] = property(_native_qualified_name)
_describe_instances(_function, "__module__", _special_property("__module__", _written_module))
_describe_instances(_function, "__doc__", _special_property("__doc__", _written_doc))
_describe_instances(_BuiltinType, "__module__", property(lambda function: _written_module(function) or "builtins"))
_describe_instances(_BuiltinType, "__doc__", property(_written_doc))
_describe_instances(_MethodType, "__module__", property(lambda method: method.__func__.__module__))
_describe_instances(_MethodType, "__doc__", property(lambda method: method.__func__.__doc__))


def _call_name(function):
    name = getattr(function, "__qualname__", type(function).__name__)
    return f"{function.__module__}.{name}()" if type(function) is _function else f"{name}()"


def _merge_keywords(function, merged, more):
    merged = {} if merged is None else _merge_keywords(function, None, merged)
    if not hasattr(more, "keys"):
        raise TypeError(f"{_call_name(function)} argument after ** must be a mapping, not {type(more).__name__}")
    for key in more.keys():  # noqa: SIM118
        if key in merged:
            raise TypeError(f"{_call_name(function)} got multiple values for keyword argument '{key}'")
        merged[key] = more[key]
    return merged


def _apply_to_any(function, arguments, keywords):
    if not _is_iterable(arguments):
        raise TypeError(f"{_call_name(function)} argument after * must be an iterable, not {type(arguments).__name__}")
    return _apply(function, [*arguments], None if keywords is None else _merge_keywords(function, None, keywords))


def _retry_with_index(native, which, arguments):
    arguments[which] = _index(arguments[which])
    return _call_native(native, arguments)


def _retry_with_list(native, which, arguments):
    arguments[which] = [item for item in arguments[which]]  # noqa: C416
    return _call_native(native, arguments)
