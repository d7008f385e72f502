"""Type hints.

Annotations are evaluated at each `def`, so subscripting only notes its arguments. The rest is worked out later.
"""

import abc as _abc
import collections as _collections
import collections.abc as _abcs

__all__ = [
    "IO", "TYPE_CHECKING", "AbstractSet", "Annotated", "Any", "AnyStr", "AsyncContextManager", "AsyncGenerator",
    "AsyncIterable", "AsyncIterator", "Awaitable", "BinaryIO", "Callable", "ChainMap", "ClassVar", "Collection",
    "Concatenate", "Container", "ContextManager", "Coroutine", "Counter", "DefaultDict", "Deque", "Dict", "Final",
    "ForwardRef", "FrozenSet", "Generator", "Generic", "Hashable", "ItemsView", "Iterable", "Iterator", "KeysView",
    "List", "Literal", "LiteralString", "Mapping", "MappingView", "Match", "MutableMapping", "MutableSequence",
    "MutableSet", "NamedTuple", "Never", "NewType", "NoReturn", "NotRequired", "Optional", "OrderedDict", "ParamSpec",
    "ParamSpecArgs", "ParamSpecKwargs", "Pattern", "Protocol", "Required", "Reversible", "Self", "Sequence", "Set",
    "Sized", "SupportsAbs", "SupportsBytes", "SupportsComplex", "SupportsFloat", "SupportsIndex", "SupportsInt",
    "SupportsRound", "Text", "TextIO", "Tuple", "Type", "TypeAlias", "TypeAliasType", "TypeGuard", "TypeVar",
    "TypeVarTuple", "TypedDict", "Union", "Unpack", "ValuesView", "assert_never", "assert_type", "cast",
    "dataclass_transform", "final", "get_args", "get_origin", "get_type_hints", "is_typeddict", "no_type_check",
    "overload", "override", "reveal_type", "runtime_checkable",
]  # fmt: skip


# Type variables and their substitution


class _Hint:
    """A hint that is not a class. It makes a union with `|`."""

    __slots__ = ()

    def __or__(self, other):
        return Union[self, other]

    def __ror__(self, other):
        return Union[other, self]

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self


def _hint(value):
    """Returns the type that `value` stands for as an argument: None is its class, and a string a forward reference."""
    if value is None:
        return _NoneType
    return ForwardRef(value) if type(value) is str else value


def _hints(values):
    if type(values) is not tuple:
        return (_hint(values),)
    for value in values:
        if value is None or type(value) is str:
            return tuple(map(_hint, values))
    return values


def _single(value, complaint):
    """Returns the hint that `value` stands for. A tuple of several raises TypeError with `complaint`."""
    if type(value) is tuple:
        raise TypeError(f"{complaint} Got {value!r}.")
    return _hint(value)


class _Variable(_Hint):
    def __init__(self, name, covariant=False, contravariant=False, infer_variance=False):
        if not isinstance(name, str):
            kind = type(self).__name__.lower()
            raise TypeError(f"{kind}() argument 'name' must be str, not {type(name).__name__}")
        if covariant and contravariant:
            raise ValueError("Bivariant types are not supported.")
        if infer_variance and (covariant or contravariant):
            raise ValueError("Variance cannot be specified with infer_variance.")
        self.__name__ = name
        self.__covariant__ = bool(covariant)
        self.__contravariant__ = bool(contravariant)
        self.__infer_variance__ = bool(infer_variance)

    def __repr__(self):
        if self.__infer_variance__:
            return self.__name__
        return ("+" if self.__covariant__ else "-" if self.__contravariant__ else "~") + self.__name__

    def __mro_entries__(self, bases):
        raise TypeError(f"Cannot subclass an instance of {type(self).__name__}")


class TypeVar(_Variable):
    """A variable that stands for one type."""

    # The limit is a bound, a tuple of constraints or None. In `def f[T: int]` it is evaluated lazily, by the thunk.
    _limit = None
    _limit_thunk = None

    def __init__(self, name, *constraints, bound=None, covariant=False, contravariant=False, infer_variance=False):
        super().__init__(name, covariant, contravariant, infer_variance)
        if len(constraints) == 1:
            raise TypeError("A single constraint is not allowed")
        if constraints and bound is not None:
            raise TypeError("Constraints cannot be combined with bound=...")
        if constraints:
            self._limit = constraints
        elif bound is not None:
            self._limit = _single(bound, "Bound must be a type.")

    def _evaluated_limit(self):
        if self._limit_thunk is not None:
            self._limit, self._limit_thunk = self._limit_thunk(), None
        return self._limit

    @property
    def __bound__(self):
        limit = self._evaluated_limit()
        return None if type(limit) is tuple else limit

    @property
    def __constraints__(self):
        limit = self._evaluated_limit()
        return limit if type(limit) is tuple else ()


class TypeVarTuple(_Variable):
    """A variable that stands for any number of types."""

    def __init__(self, name):
        super().__init__(name)

    def __repr__(self):
        return self.__name__

    def __iter__(self):
        yield Unpack[self]


class ParamSpec(_Variable):
    """A variable that stands for the parameters of a callable."""

    def __init__(self, name, *, bound=None, covariant=False, contravariant=False, infer_variance=False):
        super().__init__(name, covariant, contravariant, infer_variance)
        self.__bound__ = bound

    @property
    def args(self):
        return ParamSpecArgs(self)

    @property
    def kwargs(self):
        return ParamSpecKwargs(self)


class _ParamSpecPart(_Hint):
    __slots__ = ("__origin__",)

    def __init__(self, origin):
        self.__origin__ = origin

    def __repr__(self):
        return f"{self.__origin__.__name__}.{self._part}"

    def __eq__(self, other):
        return type(other) is type(self) and self.__origin__ == other.__origin__


class ParamSpecArgs(_ParamSpecPart):
    __slots__ = ()
    _part = "args"


class ParamSpecKwargs(_ParamSpecPart):
    __slots__ = ()
    _part = "kwargs"


def _type_parameter(name, bound_thunk, stars):
    """Returns the variable that `[name: bound]`, `[*name]` or `[**name]` declares."""
    if stars == 1:
        return TypeVarTuple(name)
    if stars == 2:
        return ParamSpec(name, infer_variance=True)
    variable = TypeVar(name, infer_variance=True)
    if bound_thunk is not None:
        variable._limit_thunk = bound_thunk
    return variable


def _has_arguments(hint):
    return isinstance(hint, (_Alias, _GenericAlias, _UnionType))


def _parameters(arguments):
    """Returns the type variables within `arguments`, in order, each once."""
    found = {}
    for argument in arguments:
        if isinstance(argument, _Variable):
            found[argument] = None
        elif isinstance(argument, (tuple, list)):
            found.update(dict.fromkeys(_parameters(argument)))
        elif _has_arguments(argument):
            found.update(dict.fromkeys(argument.__parameters__))
    return tuple(found)


def _is_signature(value):
    """Tells whether `value` may stand for the parameters of a callable."""
    return value is ... or isinstance(value, (tuple, list, ParamSpec)) or get_origin(value) is Concatenate


def _bind(generic, parameters, arguments):
    """Returns a dict that gives each of `parameters` its argument. A TypeVarTuple is given a tuple."""
    if not parameters:
        raise TypeError(f"{generic!r} is not a generic class")
    arguments = _hints(arguments)
    if len(parameters) == 1 and type(parameters[0]) is ParamSpec and arguments and not _is_signature(arguments[0]):
        arguments = (arguments,)
    for position, parameter in enumerate(parameters):
        if type(parameter) is TypeVarTuple:
            end = len(arguments) - (len(parameters) - position - 1)
            if end < position:
                counts = f"actual {len(arguments)}, expected at least {len(parameters) - 1}"
                raise TypeError(f"Too few arguments for {generic!r}; {counts}")
            arguments = (*arguments[:position], arguments[position:end], *arguments[end:])
    _check_count(generic, len(arguments), len(parameters))
    bindings = {}
    for parameter, argument in zip(parameters, arguments, strict=True):
        if type(parameter) is ParamSpec:
            if not _is_signature(argument):
                raise TypeError(f"Expected a list of types, an ellipsis, ParamSpec, or Concatenate. Got {argument}")
            if type(argument) is list:
                argument = _hints(tuple(argument))
        bindings[parameter] = argument
    return bindings


def _check_count(generic, actual, expected):
    if actual != expected:
        amount = "many" if actual > expected else "few"
        raise TypeError(f"Too {amount} arguments for {generic!r}; actual {actual}, expected {expected}")


def _substitute(arguments, bindings):
    """Returns `arguments` as a tuple, with the type variables within them replaced."""
    result = []
    for argument in arguments:
        if isinstance(argument, _Variable):
            result.append(bindings[argument])
        elif isinstance(argument, (tuple, list)):
            result.append(type(argument)(_substitute(argument, bindings)))
        elif not _has_arguments(argument) or not argument.__parameters__:
            result.append(argument)
        elif get_origin(argument) is Unpack and type(argument.__args__[0]) is TypeVarTuple:
            result.extend(bindings[argument.__args__[0]])
        else:
            result.append(_substituted(argument, bindings))
    return tuple(result)


def _substituted(alias, bindings):
    """Returns `alias` with the type variables within it replaced."""
    arguments = _substitute(alias.__args__, bindings)
    # A callable's arguments are flat: its parameters, and then its result.
    if get_origin(alias) is _abcs.Callable and type(arguments[0]) is tuple:
        arguments = arguments[0] + arguments[1:]
    return alias.copy_with(arguments)


def _specialize(alias, arguments):
    """Returns `alias[arguments]`."""
    return _substituted(alias, _bind(alias, alias.__parameters__, arguments))


# Aliases


def _argument_repr(argument):
    return _type_repr(list(argument) if type(argument) is tuple else argument)


class _BaseAlias(_Hint):
    """A hint that stands for its `__origin__` when it is called, inherited from or asked for an attribute."""

    __slots__ = ()

    def __call__(self, /, *args, **kwargs):
        if self._name in ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type"):
            raise TypeError(f"Type {self._name} cannot be instantiated; use {self.__origin__.__name__}() instead")
        return _GenericAlias.__call__(self, *args, **kwargs)

    def __getattr__(self, name):
        if name in ("__name__", "__qualname__"):
            return self._name or self.__origin__.__name__
        if name == "_name" or (name.startswith("__") and name.endswith("__")):
            raise AttributeError(name)
        return getattr(self.__origin__, name)

    def __mro_entries__(self, bases):
        origin = self.__origin__
        if isinstance(origin, _SpecialForm):
            raise TypeError(f"Cannot subclass {self!r}")
        later = bases[[base is self for base in bases].index(True) + 1 :]
        if self._name is None:
            if origin is Generic and (Protocol in bases or any(isinstance(base, _BaseAlias) for base in later)):
                return ()
            return (origin,)
        entries = () if origin in bases else (origin,)
        if any(
            isinstance(base, _BaseAlias) or (isinstance(base, type) and issubclass(base, Generic)) for base in later
        ):
            return entries
        return (*entries, Generic)

    def __instancecheck__(self, instance):
        return self.__subclasscheck__(type(instance))

    def __subclasscheck__(self, cls):
        raise TypeError("Subscripted generics cannot be used with class and instance checks")


class _Alias(_BaseAlias):
    """A generic with its arguments, as `List[int]`. Its `_name` is that of the bare alias, if it came from one."""

    __slots__ = ("__args__", "__origin__", "_name")

    def __init__(self, origin, arguments, name=None):
        self.__origin__ = origin
        self.__args__ = arguments
        self._name = name

    @property
    def __parameters__(self):
        return _parameters(self.__args__)

    def copy_with(self, arguments):
        if self.__origin__ is Concatenate:
            if type(arguments[-1]) is tuple:
                return arguments[:-1] + arguments[-1]
            if get_origin(arguments[-1]) is Concatenate:
                arguments = arguments[:-1] + arguments[-1].__args__
        return type(self)(self.__origin__, arguments, self._name)

    def __getitem__(self, arguments):
        if self.__origin__ is Generic or self.__origin__ is Protocol:
            raise TypeError(f"Cannot subscript already-subscripted {self!r}")
        return _specialize(self, arguments)

    def __iter__(self):
        yield Unpack[self]

    def __eq__(self, other):
        if type(other) is not type(self):
            return NotImplemented
        return self.__origin__ == other.__origin__ and self._key() == other._key()

    def __hash__(self):
        return hash((self.__origin__, self._key()))

    def _key(self):
        """Returns what tells this alias from others of the same origin."""
        return self.__args__

    def __repr__(self):
        name = f"typing.{self._name}" if self._name else _type_repr(self.__origin__)
        return f"{name}[{', '.join(map(_argument_repr, get_args(self))) or '()'}]"


class _UnionAlias(_Alias):
    __slots__ = ()

    def copy_with(self, arguments):
        return Union[arguments]

    def __eq__(self, other):
        if not isinstance(other, (_UnionAlias, _UnionType)):
            return NotImplemented
        return set(self.__args__) == set(other.__args__)

    def __hash__(self):
        return hash(frozenset(self.__args__))

    def __repr__(self):
        if self._name == "Optional":
            first, second = self.__args__
            return f"typing.Optional[{_type_repr(second if first is _NoneType else first)}]"
        return super().__repr__()

    def __instancecheck__(self, instance):
        return isinstance(instance, self.__args__)

    def __subclasscheck__(self, cls):
        return issubclass(cls, self.__args__)


class _LiteralAlias(_Alias):
    __slots__ = ()

    def _key(self):
        return frozenset([(value, type(value)) for value in self.__args__])


class _AnnotatedAlias(_Alias):
    __slots__ = ("__metadata__",)

    def __init__(self, origin, metadata):
        if type(origin) is _AnnotatedAlias:
            origin, metadata = origin.__origin__, origin.__metadata__ + metadata
        super().__init__(origin, (origin,), "Annotated")
        self.__metadata__ = metadata

    def copy_with(self, arguments):
        return _AnnotatedAlias(arguments[0], self.__metadata__)

    def _key(self):
        return self.__metadata__

    def __mro_entries__(self, bases):
        return (self.__origin__,)

    def __repr__(self):
        return f"typing.Annotated[{_type_repr(self.__origin__)}, {', '.join(map(repr, self.__metadata__))}]"


class _BareAlias(_BaseAlias):
    """A name such as `List`, for a class that takes `arity` arguments."""

    __slots__ = ("_arity", "_name", "_origin")

    def __init__(self, name, origin, arity):
        self._name = name
        self._origin = origin
        self._arity = arity

    @property
    def __origin__(self):
        return self._origin

    def __getitem__(self, arguments):
        arguments = _hints(arguments)
        if len(arguments) != self._arity:
            if not self._arity:
                raise TypeError(f"{self!r} is not a generic class")
            _check_count(self, len(arguments), self._arity)
        return _Alias(self.__origin__, arguments, self._name)

    # Without this, `__getitem__` would make the alias iterable without end.
    __iter__ = None

    def __repr__(self):
        return f"typing.{self._name}"

    def __subclasscheck__(self, cls):
        return issubclass(cls.__origin__ if isinstance(cls, _BareAlias) else cls, self.__origin__)


class _LazyAlias(_BareAlias):
    """A bare alias whose class is given by a function, so that its module is loaded only when needed."""

    __slots__ = ()

    @property
    def __origin__(self):
        return self._origin()


class _BareTuple(_BareAlias):
    __slots__ = ()

    def __getitem__(self, arguments):
        return _Alias(tuple, _hints(arguments), "Tuple")


class _BareCallable(_BareAlias):
    __slots__ = ()

    def __getitem__(self, arguments):
        if type(arguments) is not tuple or len(arguments) != 2:
            raise TypeError("Callable must be used as Callable[[arg, ...], result].")
        parameters, result = arguments
        if isinstance(parameters, (list, tuple)):
            arguments = (*parameters, result)
        return _Alias(self._origin, _hints(arguments), "Callable")


List = _BareAlias("List", list, 1)
Dict = _BareAlias("Dict", dict, 2)
Set = _BareAlias("Set", set, 1)
FrozenSet = _BareAlias("FrozenSet", frozenset, 1)
Type = _BareAlias("Type", type, 1)
Tuple = _BareTuple("Tuple", tuple, None)
Callable = _BareCallable("Callable", _abcs.Callable, 2)
ChainMap = _LazyAlias("ChainMap", lambda: _collections.ChainMap, 2)
Counter = _BareAlias("Counter", _collections.Counter, 1)
DefaultDict = _BareAlias("DefaultDict", _collections.defaultdict, 2)
Deque = _BareAlias("Deque", _collections.deque, 1)
OrderedDict = _BareAlias("OrderedDict", _collections.OrderedDict, 2)
AbstractSet = _BareAlias("AbstractSet", _abcs.Set, 1)
AsyncGenerator = _BareAlias("AsyncGenerator", _abcs.AsyncGenerator, 2)
AsyncIterable = _BareAlias("AsyncIterable", _abcs.AsyncIterable, 1)
AsyncIterator = _BareAlias("AsyncIterator", _abcs.AsyncIterator, 1)
Awaitable = _BareAlias("Awaitable", _abcs.Awaitable, 1)
Collection = _BareAlias("Collection", _abcs.Collection, 1)
Container = _BareAlias("Container", _abcs.Container, 1)
Coroutine = _BareAlias("Coroutine", _abcs.Coroutine, 3)
Generator = _BareAlias("Generator", _abcs.Generator, 3)
Hashable = _BareAlias("Hashable", _abcs.Hashable, 0)
ItemsView = _BareAlias("ItemsView", _abcs.ItemsView, 2)
Iterable = _BareAlias("Iterable", _abcs.Iterable, 1)
Iterator = _BareAlias("Iterator", _abcs.Iterator, 1)
KeysView = _BareAlias("KeysView", _abcs.KeysView, 1)
Mapping = _BareAlias("Mapping", _abcs.Mapping, 2)
MappingView = _BareAlias("MappingView", _abcs.MappingView, 1)
MutableMapping = _BareAlias("MutableMapping", _abcs.MutableMapping, 2)
MutableSequence = _BareAlias("MutableSequence", _abcs.MutableSequence, 1)
MutableSet = _BareAlias("MutableSet", _abcs.MutableSet, 1)
Reversible = _BareAlias("Reversible", _abcs.Reversible, 1)
Sequence = _BareAlias("Sequence", _abcs.Sequence, 1)
Sized = _BareAlias("Sized", _abcs.Sized, 0)
ValuesView = _BareAlias("ValuesView", _abcs.ValuesView, 1)
AsyncContextManager = _LazyAlias("AsyncContextManager", lambda: _import("contextlib").AbstractAsyncContextManager, 1)
ContextManager = _LazyAlias("ContextManager", lambda: _import("contextlib").AbstractContextManager, 1)
Match = _LazyAlias("Match", lambda: _import("re").Match, 1)
Pattern = _LazyAlias("Pattern", lambda: _import("re").Pattern, 1)


# Special forms


class _SpecialForm(_Hint):
    """A hint with a meaning of its own to type checkers. This base takes no arguments."""

    __slots__ = ("_name",)
    __iter__ = None

    def __init__(self, name):
        self._name = name

    def __getattr__(self, name):
        if name in ("__name__", "__qualname__"):
            return self._name
        raise AttributeError(name)

    def __repr__(self):
        return f"typing.{self._name}"

    def __getitem__(self, arguments):
        raise TypeError(f"{self!r} is not subscriptable")

    def __call__(self, /, *args, **kwargs):
        raise TypeError(f"Cannot instantiate {self!r}")

    def __mro_entries__(self, bases):
        raise TypeError(f"Cannot subclass {self!r}")

    def __instancecheck__(self, instance):
        raise TypeError(f"{self!r} cannot be used with isinstance()")

    def __subclasscheck__(self, cls):
        raise TypeError(f"{self!r} cannot be used with issubclass()")


class _Qualifier(_SpecialForm):
    __slots__ = ()

    def __getitem__(self, argument):
        if type(argument) is tuple:
            raise TypeError(f"{self!r} accepts only single type. Got {argument!r}.")
        return _Alias(self, (_hint(argument),))


class _UnionForm(_SpecialForm):
    __slots__ = ()

    def __getitem__(self, arguments):
        members = []
        for argument in _hints(arguments):
            if type(argument) is _UnionAlias or type(argument) is _UnionType:
                members += [member for member in argument.__args__ if member not in members]
            elif argument not in members:
                members.append(_single(argument, "Union[arg, ...]: each arg must be a type."))
        if not members:
            raise TypeError("Cannot take a Union of no types.")
        if len(members) == 1:
            return members[0]
        return _UnionAlias(self, tuple(members), "Optional" if len(members) == 2 and _NoneType in members else None)


class _OptionalForm(_SpecialForm):
    __slots__ = ()

    def __getitem__(self, argument):
        # The commonest hints need none of Union's flattening.
        if type(argument) is _Alias or (type(argument) is type and argument is not _NoneType):
            return _UnionAlias(Union, (argument, _NoneType), "Optional")
        return Union[_single(argument, "typing.Optional requires a single type."), _NoneType]


class _LiteralForm(_SpecialForm):
    __slots__ = ()

    def __getitem__(self, arguments):
        seen = []
        for argument in arguments if type(arguments) is tuple else (arguments,):
            for value in argument.__args__ if type(argument) is _LiteralAlias else (argument,):
                if (type(value), value) not in seen:
                    seen.append((type(value), value))
        return _LiteralAlias(self, tuple([value for _, value in seen]))


class _AnnotatedForm(_SpecialForm):
    __slots__ = ()

    def __getitem__(self, arguments):
        if type(arguments) is not tuple or len(arguments) < 2:
            raise TypeError("Annotated[...] should be used with at least two arguments (a type and an annotation).")
        return _AnnotatedAlias(_single(arguments[0], "Annotated[t, ...]: t must be a type."), arguments[1:])


class _ConcatenateForm(_SpecialForm):
    __slots__ = ()

    def __getitem__(self, arguments):
        arguments = _hints(arguments)
        if not arguments:
            raise TypeError("Cannot take a Concatenate of no types.")
        if arguments[-1] is not ... and type(arguments[-1]) is not ParamSpec:
            raise TypeError("The last parameter to Concatenate should be a ParamSpec variable or ellipsis.")
        return _Alias(self, arguments)


LiteralString = _SpecialForm("LiteralString")
Never = _SpecialForm("Never")
NoReturn = _SpecialForm("NoReturn")
Self = _SpecialForm("Self")
TypeAlias = _SpecialForm("TypeAlias")
ClassVar = _Qualifier("ClassVar")
Final = _Qualifier("Final")
NotRequired = _Qualifier("NotRequired")
Required = _Qualifier("Required")
TypeGuard = _Qualifier("TypeGuard")
Unpack = _Qualifier("Unpack")
Union = _UnionForm("Union")
Optional = _OptionalForm("Optional")
Literal = _LiteralForm("Literal")
Annotated = _AnnotatedForm("Annotated")
Concatenate = _ConcatenateForm("Concatenate")


class _AnyMeta(type):
    def __instancecheck__(cls, instance):
        if cls is Any:
            raise TypeError("typing.Any cannot be used with isinstance()")
        return cls in type(instance).__mro__

    def __repr__(cls):
        return "typing.Any" if cls is Any else super().__repr__()


class Any(metaclass=_AnyMeta):
    """The hint that every value fits."""

    def __new__(cls, /, *args, **kwargs):
        if cls is Any:
            raise TypeError("Any cannot be instantiated")
        return super().__new__(cls)


class ForwardRef(_Hint):
    """A hint that is written as a string, to be evaluated later."""

    __slots__ = ("__forward_arg__",)

    def __init__(self, arg):
        if not isinstance(arg, str):
            raise TypeError(f"Forward reference must be a string -- got {arg!r}")
        self.__forward_arg__ = arg

    def __eq__(self, other):
        if type(other) is not ForwardRef:
            return NotImplemented
        return self.__forward_arg__ == other.__forward_arg__

    def __hash__(self):
        return hash(self.__forward_arg__)

    def __repr__(self):
        return f"ForwardRef({self.__forward_arg__!r})"


class NewType(_Hint):
    """A type that checkers tell from `tp`. Calling it returns its argument."""

    def __init__(self, name, tp):
        self.__name__ = name.rpartition(".")[2]
        self.__qualname__ = name
        self.__module__ = "__main__"
        self.__supertype__ = tp

    def __call__(self, value, /):
        return value

    def __repr__(self):
        return f"{self.__module__}.{self.__qualname__}"

    def __mro_entries__(self, bases):
        raise TypeError("Cannot subclass an instance of NewType.")


class TypeAliasType(_Composite):
    """What a `type` statement defines."""

    _value_thunk = None
    __iter__ = None

    def __init__(self, name, value, *, type_params=()):
        if not isinstance(name, str):
            raise TypeError(f"typealias() argument 'name' must be str, not {type(name).__name__}")
        if not isinstance(type_params, tuple):
            raise TypeError("type_params must be a tuple")
        self.__name__ = name
        self.__module__ = "__main__"
        self.__type_params__ = type_params
        self._value = value

    @property
    def __value__(self):
        if self._value_thunk is not None:
            self._value, self._value_thunk = self._value_thunk(), None
        return self._value

    @property
    def __parameters__(self):
        return _unpacked(self.__type_params__)

    def __getitem__(self, arguments):
        if not self.__type_params__:
            raise TypeError("Only generic type aliases are subscriptable")
        return _GenericAlias(self, arguments)

    def __repr__(self):
        return self.__name__


def _type_alias(name, parameters, value_thunk):
    """Returns what `type name[parameters] = value` defines."""
    alias = TypeAliasType(name, None, type_params=tuple(parameters))
    alias._value_thunk = value_thunk
    return alias


# Generic classes and protocols


def _unpacked(variables):
    """Returns `variables` with each TypeVarTuple `Ts` as `*Ts`."""
    return tuple([Unpack[variable] if type(variable) is TypeVarTuple else variable for variable in variables])


def _declare(cls, variables):
    """Returns `Generic[variables]` or `Protocol[variables]`."""
    variables = _unpacked(_hints(variables))
    if not variables:
        raise TypeError(f"Parameter list to {cls.__name__}[...] cannot be empty")
    if not all(isinstance(variable, _Variable) or get_origin(variable) is Unpack for variable in variables):
        kinds = "type variables or parameter specification variables"
        raise TypeError(f"Parameters to {cls.__name__}[...] must all be {kinds}.")
    if len(set(variables)) != len(variables):
        raise TypeError(f"Parameters to {cls.__name__}[...] must all be unique")
    return _Alias(cls, variables)


def _subscript_class(cls, arguments):
    if cls is Generic or cls is Protocol:
        return _declare(cls, arguments)
    parameters = cls.__parameters__
    if len(parameters) == 1 and type(parameters[0]) is TypeVar and type(arguments) is not tuple:
        return _Alias(cls, (_hint(arguments),))
    return _Alias(cls, _substitute(_unpacked(parameters), _bind(cls, parameters, arguments)))


def _class_parameters(bases):
    """Returns the type variables of a class whose statement lists `bases`."""
    used = _parameters(bases)
    declarations = [base for base in bases if type(base) is _Alias and base.__origin__ in (Generic, Protocol)]
    if not declarations:
        return used
    if sum(base.__origin__ is Generic for base in declarations) > 1:
        raise TypeError("Cannot inherit from Generic[...] multiple times.")
    declared = declarations[-1].__parameters__
    missing = ", ".join([repr(variable) for variable in used if variable not in declared])
    if missing:
        raise TypeError(f"Some type variables ({missing}) are not listed in Generic[{', '.join(map(repr, declared))}]")
    return declared


class Generic:
    """The base of classes that take type arguments, as in `class Stack(Generic[T])`."""

    __slots__ = ()
    __class_getitem__ = classmethod(_subscript_class)

    def __init_subclass__(cls, /, **kwargs):
        super().__init_subclass__(**kwargs)
        bases = cls.__dict__.get("__orig_bases__", cls.__bases__)
        if Generic in bases and cls.__module__ != __name__ and not isinstance(cls, _TypedDictMeta):
            raise TypeError("Cannot inherit from plain Generic")
        cls.__parameters__ = _class_parameters(bases)


_NOT_MEMBERS = frozenset(
    """__abstractmethods__ __annotations__ __class_getitem__ __dict__ __doc__ __init__ __module__ __new__ __orig_bases__
    __parameters__ __protocol_attrs__ __qualname__ __slots__ __subclasshook__ __type_params__ __weakref__ _is_protocol
    _is_runtime_protocol""".split()  # noqa: SIM905
)
_PROTOCOL_BASES = frozenset(
    """AbstractAsyncContextManager AbstractContextManager AsyncIterable AsyncIterator Awaitable Callable Collection
    Container Generic Hashable Iterable Iterator Reversible Sized object""".split()  # noqa: SIM905
)


def _protocol_members(cls):
    names = set()
    for base in cls.__mro__:
        if base not in (object, Generic, Protocol):
            names.update(base.__dict__, base.__dict__.get("__annotations__", ()))
    return {name for name in names if name not in _NOT_MEMBERS and not name.startswith("_abc_")}


def _provides(protocol, namespaces):
    """Tells whether `namespaces`, searched in order, have every member of `protocol`, with no method None."""
    for name in protocol.__protocol_attrs__:
        for namespace in namespaces:
            if name in namespace:
                if namespace[name] is None and callable(getattr(protocol, name, None)):
                    return False
                break
        else:
            return False
    return True


class _ProtocolMeta(_abc.ABCMeta):
    def _check_runtime(cls):
        if not cls._is_runtime_protocol:
            raise TypeError("Instance and class checks can only be used with @runtime_checkable protocols")

    def __instancecheck__(cls, instance):
        kind = type(instance)
        if cls in kind.__mro__:
            return True
        if cls._is_protocol and cls is not Protocol:
            cls._check_runtime()
            if _provides(cls, [getattr(instance, "__dict__", ()), *[base.__dict__ for base in kind.__mro__]]):
                return True
        return super().__subclasscheck__(kind)

    def __subclasscheck__(cls, other):
        if not isinstance(other, type):
            raise TypeError("issubclass() arg 1 must be a class")
        if cls._is_protocol and cls is not Protocol:
            cls._check_runtime()
            if not all(callable(getattr(cls, name, None)) for name in cls.__protocol_attrs__):
                raise TypeError("Protocols with non-method members don't support issubclass()")
            if _provides(cls, [base.__dict__ for base in other.__mro__]):
                return True
        return super().__subclasscheck__(other)


def _protocol_init(self, /, *args, **kwargs):
    """Refuses an instance of a protocol. For any other class, calls the `__init__` that the protocol hides."""
    if type(self)._is_protocol:
        raise TypeError("Protocols cannot be instantiated")
    passed = False
    for base in type(self).__mro__:
        init = base.__dict__.get("__init__")
        if init is _protocol_init:
            passed = True
        elif passed and init is not None:
            return init(self, *args, **kwargs)
    return None


class Protocol(Generic, metaclass=_ProtocolMeta):
    """The base of classes that describe their instances by the members they have."""

    __slots__ = ()
    _is_protocol = True
    _is_runtime_protocol = False

    def __init_subclass__(cls, /, **kwargs):
        super().__init_subclass__(**kwargs)
        cls._is_protocol = Protocol in cls.__bases__
        if cls._is_protocol:
            for base in cls.__bases__:
                if not getattr(base, "_is_protocol", False) and base.__name__ not in _PROTOCOL_BASES:
                    raise TypeError(f"Protocols can only inherit from other protocols, got {base!r}")
            cls.__protocol_attrs__ = _protocol_members(cls)
            if _lookup(cls, "__init__") is _lookup(object, "__init__"):
                cls.__init__ = _protocol_init


def runtime_checkable(cls):
    """Lets `isinstance` and `issubclass` test for the members of the protocol `cls`."""
    if not getattr(cls, "_is_protocol", False):
        raise TypeError(f"@runtime_checkable can be only applied to protocol classes, got {cls!r}")
    cls._is_runtime_protocol = True
    return cls


AnyStr = TypeVar("AnyStr", bytes, str)
Text = str
TYPE_CHECKING = False
_T_co = TypeVar("T_co", covariant=True)


def _supports(name, method, base=Protocol):
    """Returns a protocol of the one special method named `method`."""

    class Supports(base):
        __slots__ = ()

    Supports.__name__ = Supports.__qualname__ = name
    Supports.__protocol_attrs__ = {method}
    setattr(Supports, method, _unimplemented)
    Supports.__abstractmethods__ = frozenset([method])
    return runtime_checkable(Supports)


@_abc.abstractmethod
def _unimplemented(self, /, *args):
    raise NotImplementedError


SupportsAbs = _supports("SupportsAbs", "__abs__", Protocol[_T_co])
SupportsBytes = _supports("SupportsBytes", "__bytes__")
SupportsComplex = _supports("SupportsComplex", "__complex__")
SupportsFloat = _supports("SupportsFloat", "__float__")
SupportsIndex = _supports("SupportsIndex", "__index__")
SupportsInt = _supports("SupportsInt", "__int__")
SupportsRound = _supports("SupportsRound", "__round__", Protocol[_T_co])


class IO(Generic[AnyStr]):
    """The hint of a stream."""

    __slots__ = ()


class BinaryIO(IO[bytes]):
    __slots__ = ()


class TextIO(IO[str]):
    __slots__ = ()


# Named tuples and typed dicts


def _named_tuple(name, annotations, defaults, module):
    cls = _collections.namedtuple(name, list(annotations), defaults=defaults, module=module)
    cls.__annotations__ = {field: _hint(hint) for field, hint in annotations.items()}
    return cls


_NAMED_TUPLE_OWN = frozenset(
    "__getnewargs__ __init__ __new__ __slots__ _asdict _field_defaults _fields _make _replace _source".split()  # noqa: SIM905
)


class _NamedTupleMeta(type):
    def __new__(mcs, name, bases, namespace):
        if not bases:
            return super().__new__(mcs, name, bases, namespace)
        if any(base is not _NamedTupleBase and base is not Generic for base in bases):
            raise TypeError("can only inherit from a NamedTuple type and Generic")
        annotations = namespace.get("__annotations__", {})
        optional = []
        for field in annotations:
            if field in namespace:
                optional.append(field)
            elif optional:
                earlier = f"field{'s' * (len(optional) > 1)} {', '.join(optional)}"
                raise TypeError(f"Non-default namedtuple field {field} cannot follow default {earlier}")
        cls = _named_tuple(name, annotations, [namespace[field] for field in optional], namespace["__module__"])
        for key, value in namespace.items():
            if key in _NAMED_TUPLE_OWN:
                raise AttributeError(f"Cannot overwrite NamedTuple attribute {key}")
            if key not in annotations and key != "__annotations__":
                setattr(cls, key, value)
        if Generic in bases:
            cls.__parameters__ = _class_parameters(namespace["__orig_bases__"])
            cls.__class_getitem__ = classmethod(_subscript_class)
        return cls


class _NamedTupleBase(metaclass=_NamedTupleMeta):
    pass


class _NamedTupleForm(_SpecialForm):
    __slots__ = ()

    def __call__(self, typename, fields=None, /, **kwargs):
        if fields is not None and kwargs:
            raise TypeError("Either list of fields or keywords can be provided to NamedTuple, not both")
        return _named_tuple(typename, kwargs if fields is None else dict(fields), (), "__main__")

    def __mro_entries__(self, bases):
        return (_NamedTupleBase,)


def _is_required(hint, total):
    origin = get_origin(hint.__origin__ if type(hint) is _AnnotatedAlias else hint)
    return origin is Required or (origin is not NotRequired and total)


class _TypedDictMeta(type):
    def __new__(mcs, name, bases, namespace, total=True):
        annotations, required = {}, {}
        for base in bases:
            if isinstance(base, _TypedDictMeta):
                annotations.update(base.__annotations__)
                required.update({key: key in base.__required_keys__ for key in base.__annotations__})
            elif base is not Generic:
                raise TypeError("cannot inherit from both a TypedDict type and a non-TypedDict base class")
        for key, hint in namespace.get("__annotations__", {}).items():
            annotations[key] = _single(hint, "TypedDict('Name', {f0: t0, f1: t1, ...}); each t must be a type")
            required[key] = _is_required(hint, total)
        namespace = {
            **namespace,
            "__annotations__": annotations,
            "__required_keys__": frozenset([key for key in required if required[key]]),
            "__optional_keys__": frozenset([key for key in required if not required[key]]),
            "__total__": total,
        }
        is_generic = any(Generic in base.__mro__ for base in bases)
        return super().__new__(mcs, name, (Generic, dict) if is_generic else (dict,), namespace)

    def __call__(cls, /, *args, **kwargs):
        return dict(*args, **kwargs)

    def __subclasscheck__(cls, other):
        raise TypeError("TypedDict does not support instance and class checks")

    __instancecheck__ = __subclasscheck__


class _TypedDictBase(metaclass=_TypedDictMeta):
    pass


class _TypedDictForm(_SpecialForm):
    __slots__ = ()

    def __call__(self, typename, fields=None, /, *, total=True, **kwargs):
        if fields is not None and kwargs:
            raise TypeError("TypedDict takes either a dict or keyword arguments, but not both")
        namespace = {"__annotations__": kwargs if fields is None else dict(fields), "__module__": "__main__"}
        return _TypedDictMeta(typename, (), namespace, total=total)

    def __mro_entries__(self, bases):
        return (_TypedDictBase,)


NamedTuple = _NamedTupleForm("NamedTuple")
TypedDict = _TypedDictForm("TypedDict")


def is_typeddict(tp):
    """Tells whether `tp` is a class made with TypedDict."""
    return isinstance(tp, _TypedDictMeta)


# Introspection


def get_origin(tp):
    """Returns the hint `tp` without its arguments, or None if it is not generic."""
    if type(tp) is _AnnotatedAlias:
        return Annotated
    if isinstance(tp, (_BaseAlias, _GenericAlias, _ParamSpecPart)):
        return tp.__origin__
    if type(tp) is _UnionType:
        return _UnionType
    return Generic if tp is Generic else None


def get_args(tp):
    """Returns the arguments of the hint `tp`, as a tuple."""
    if type(tp) is _AnnotatedAlias:
        return (tp.__origin__, *tp.__metadata__)
    if not _has_arguments(tp):
        return ()
    arguments = tp.__args__
    if get_origin(tp) is _abcs.Callable and not (len(arguments) == 2 and _is_signature(arguments[0])):
        return (list(arguments[:-1]), arguments[-1])
    return arguments


def _resolve(hint, evaluate, keeps_extras, pending=()):
    """Returns `hint` with its forward references evaluated. Those in `pending` are recursive, and are left alone."""
    if type(hint) is str:
        hint = ForwardRef(hint)
    if type(hint) is ForwardRef:
        text = hint.__forward_arg__
        return hint if text in pending else _resolve(_hint(evaluate(text)), evaluate, keeps_extras, (*pending, text))
    if not _has_arguments(hint) or type(hint) is _LiteralAlias:
        return hint
    arguments = tuple([_resolve(argument, evaluate, keeps_extras, pending) for argument in hint.__args__])
    if not keeps_extras and get_origin(hint) in (Annotated, Required, NotRequired):
        return arguments[0]
    return hint if arguments == hint.__args__ else hint.copy_with(arguments)


def get_type_hints(obj, globalns=None, localns=None, include_extras=False):
    """Returns the annotations of a function or of a class and its bases, with strings evaluated."""
    if getattr(obj, "__no_type_check__", False):
        return {}
    if isinstance(obj, type):
        owners = [(base, base.__dict__.get("__annotations__", {}), base.__dict__) for base in reversed(obj.__mro__)]
    elif hasattr(obj, "__annotations__") or isinstance(obj, (_BuiltinType, _MethodType, _ModuleType)):
        owners = [(obj, getattr(obj, "__annotations__", {}), {})]
    else:
        raise TypeError(f"{obj!r} is not a module, class, method, or function.")
    hints = {}
    for owner, annotations, members in owners:
        if annotations:
            evaluate = _evaluator(owner, members, globalns, localns)
            for name, hint in annotations.items():
                hints[name] = _resolve(_hint(hint), evaluate, include_extras)
    return hints


def _evaluator(owner, members, globalns, localns):
    """Returns the function that evaluates a forward reference in an annotation of `owner`."""

    def evaluate(text):
        outer = _main_globals() if globalns is None else globalns
        # A global comes before a member of the class, so that the field `date: "date" = None` means the type.
        names = {name: value for name, value in members.items() if name not in outer}
        names.update({variable.__name__: variable for variable in getattr(owner, "__type_params__", ())})
        names.update(localns or {})
        return eval(f"({text},)[0]" if text.startswith("*") else text, outer, names)

    return evaluate


# Functions that speak only to type checkers


def cast(typ, val):
    """Returns `val` unchanged."""
    return val


def assert_type(val, typ, /):
    """Returns `val` unchanged."""
    return val


def assert_never(arg, /):
    """Raises AssertionError, to mark code that cannot be reached."""
    text = repr(arg)
    raise AssertionError(f"Expected code to be unreachable, but got: {text[:100]}{'...' * (len(text) > 100)}")


def reveal_type(obj, /):
    """Prints the class of `obj` to `sys.stderr`, and returns `obj`."""
    import sys

    print(f"Runtime type is {type(obj).__name__!r}", file=sys.stderr)
    return obj


def _overloaded(*args, **kwargs):
    raise NotImplementedError(
        "You should not call an overloaded function. A series of @overload-decorated functions outside a stub module "
        "should always be followed by an implementation that is not @overload-ed."
    )


def overload(func):
    """Marks one signature of a function whose implementation follows."""
    return _overloaded


def _marked(target, name, value=True):
    """Returns `target`, with the attribute set if it can have one."""
    if not _is_shared(target):
        try:  # noqa: SIM105
            setattr(target, name, value)
        except (AttributeError, TypeError):
            pass
    return target


def final(f):
    """Marks a method that is not to be overridden, or a class that is not to be subclassed."""
    return _marked(f, "__final__")


def override(method, /):
    """Marks a method that overrides one of a base class."""
    return _marked(method, "__override__")


def no_type_check(arg):
    """Marks a function or class whose annotations are not hints."""
    return _marked(arg, "__no_type_check__")


def dataclass_transform(
    *, eq_default=True, order_default=False, kw_only_default=False, frozen_default=False, field_specifiers=(), **kwargs
):
    """Marks a decorator or class that makes classes as `dataclass` does."""
    options = {
        "eq_default": eq_default,
        "order_default": order_default,
        "kw_only_default": kw_only_default,
        "frozen_default": frozen_default,
        "field_specifiers": field_specifiers,
        "kwargs": kwargs,
    }
    return lambda target: _marked(target, "__dataclass_transform__", options)
