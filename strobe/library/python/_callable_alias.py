"""What `collections.abc.Callable[[A, B], R]` gives: an alias whose arguments are flat, and are printed nested."""


def _is_parameter_list(value):
    """Whether `value` stands for all of a callable's parameters, as `...`, a ParamSpec and Concatenate do."""
    if value is ... or type(value).__name__ == "ParamSpec":
        return True
    return repr(value).startswith("typing.Concatenate[")


class _CallableGenericAlias(_GenericAlias):
    __slots__ = ()

    def __repr__(self):
        *parameters, result = self.__args__
        listed = ", ".join(map(_type_repr, parameters))
        if not (len(parameters) == 1 and _is_parameter_list(parameters[0])):
            listed = f"[{listed}]"
        return f"collections.abc.Callable[{listed}, {_type_repr(result)}]"


def subscript_callable(cls, arguments):
    if not (isinstance(arguments, tuple) and len(arguments) == 2):
        raise TypeError("Callable must be used as Callable[[arg, ...], result].")
    parameters, result = arguments
    if isinstance(parameters, (tuple, list)):
        return _CallableGenericAlias(cls, (*parameters, result))
    if not _is_parameter_list(parameters):
        raise TypeError(f"Expected a list of types, an ellipsis, ParamSpec, or Concatenate. Got {parameters}")
    return _CallableGenericAlias(cls, arguments)
