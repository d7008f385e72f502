"""Classes whose special methods follow from their annotated fields."""

from _recursive_repr import guarded_repr as _guarded_repr

__all__ = [
    "KW_ONLY", "MISSING", "Field", "FrozenInstanceError", "InitVar", "asdict", "astuple", "dataclass", "field",
    "fields", "is_dataclass", "make_dataclass", "replace",
]  # fmt: skip


class FrozenInstanceError(AttributeError):
    """An assignment to a field of a frozen instance."""


class _Marker:
    __slots__ = ("name",)

    def __init__(self, name):
        self.name = name

    def __repr__(self):
        return self.name

    def __deepcopy__(self, memo):
        return self


MISSING = _Marker("MISSING")
KW_ONLY = _Marker("KW_ONLY")
_FROM_FACTORY = _Marker("<factory>")
_FIELD = _Marker("_FIELD")
_CLASS_VARIABLE = _Marker("_FIELD_CLASSVAR")
_INIT_VARIABLE = _Marker("_FIELD_INITVAR")
_NO_METADATA = _MappingProxyType({})


class InitVar:
    """The annotation of a parameter of `__init__` that goes to `__post_init__` and is not a field."""

    __slots__ = ("type",)

    def __init__(self, type):
        self.type = type

    def __class_getitem__(cls, type):
        return InitVar(type)

    def __repr__(self):
        return f"dataclasses.InitVar[{self.type.__name__ if isinstance(self.type, type) else repr(self.type)}]"


_FIELD_OPTIONS = ("default", "default_factory", "init", "repr", "hash", "compare", "metadata", "kw_only")


class Field:
    """One field of a data class, as `field` makes it and `fields` gives it."""

    __slots__ = ("name", "type", *_FIELD_OPTIONS, "_field_type")
    __class_getitem__ = classmethod(_GenericAlias)

    def __init__(self, default, default_factory, init, repr, hash, compare, metadata, kw_only):
        self.name = self.type = self._field_type = None
        self.default = default
        self.default_factory = default_factory
        self.init = init
        self.repr = repr
        self.hash = hash
        self.compare = compare
        self.metadata = _NO_METADATA if metadata is None else _MappingProxyType(metadata)
        self.kw_only = kw_only

    def __repr__(self):
        return _guarded_repr(self, Field._describe)

    def _describe(self):
        return f"Field({','.join([f'{name}={getattr(self, name)!r}' for name in Field.__slots__])})"

    def __set_name__(self, owner, name):
        if _lookup(type(self.default), "__set_name__") is not None:
            self.default.__set_name__(owner, name)


def field(
    *,
    default=MISSING,
    default_factory=MISSING,
    init=True,
    repr=True,
    hash=None,
    compare=True,
    metadata=None,
    kw_only=MISSING,
):
    """Returns the description of a field, to be assigned in the body of a data class."""
    if default is not MISSING and default_factory is not MISSING:
        raise ValueError("cannot specify both default and default_factory")
    return Field(default, default_factory, init, repr, hash, compare, metadata, kw_only)


_OPTIONS = ("init", "repr", "eq", "order", "unsafe_hash", "frozen", "match_args", "kw_only", "slots", "weakref_slot")


class _DataclassParams:
    __slots__ = _OPTIONS

    def __init__(self, *values):
        for name, value in zip(_OPTIONS, values, strict=True):
            setattr(self, name, value)

    def __repr__(self):
        return f"_DataclassParams({','.join([f'{name}={getattr(self, name)!r}' for name in _OPTIONS])})"


# Collecting the fields


def _role(annotation):
    """Returns what a name with this annotation is: a field, a class variable, an init variable, or KW_ONLY."""
    if isinstance(annotation, str):
        head = annotation.partition("[")[0].rpartition(".")[2].strip()
        return {"ClassVar": _CLASS_VARIABLE, "InitVar": _INIT_VARIABLE, "KW_ONLY": KW_ONLY}.get(head, _FIELD)
    if annotation is KW_ONLY:
        return KW_ONLY
    if annotation is InitVar or type(annotation) is InitVar:
        return _INIT_VARIABLE
    if type(annotation).__module__ == "typing":
        import typing

        if annotation is typing.ClassVar or typing.get_origin(annotation) is typing.ClassVar:
            return _CLASS_VARIABLE
    return _FIELD


def _is_slot(cls, name):
    for base in cls.__mro__:
        if name in base.__dict__:
            return name in _own_slots(base)
    return False


def _own_slots(cls):
    slots = cls.__dict__.get("__slots__", ())
    return (slots,) if isinstance(slots, str) else slots


def _declared_field(cls, name, annotation, role, kw_only):
    default = MISSING if _is_slot(cls, name) else getattr(cls, name, MISSING)
    made = default if isinstance(default, Field) else field(default=default)
    made.name, made.type, made._field_type = name, annotation, role
    if role is not _FIELD and made.default_factory is not MISSING:
        raise TypeError(f"field {name} cannot have a default factory")
    if role is _CLASS_VARIABLE:
        if made.kw_only is not MISSING:
            raise TypeError(f"field {name} is a ClassVar but specifies kw_only")
    elif made.kw_only is MISSING:
        made.kw_only = kw_only
    if role is _FIELD and type(made.default).__hash__ is None:
        raise ValueError(f"mutable default {type(made.default)} for field {name} is not allowed: use default_factory")
    if isinstance(cls.__dict__.get(name), Field):
        if made.default is MISSING:
            delattr(cls, name)
        else:
            setattr(cls, name, made.default)
    return made


def _collect_fields(cls, options):
    """Returns the fields of `cls` and its bases by name, with the class variables and init variables among them."""
    found = {}
    frozen_bases = []
    for base in reversed(cls.__mro__[1:]):
        if hasattr(base, "__dataclass_fields__"):
            found.update(base.__dataclass_fields__)
            frozen_bases.append(base.__dataclass_params__.frozen)
    if any(frozen_bases) and not options.frozen:
        raise TypeError("cannot inherit non-frozen dataclass from a frozen one")
    if frozen_bases and not any(frozen_bases) and options.frozen:
        raise TypeError("cannot inherit frozen dataclass from a non-frozen one")
    annotations = cls.__dict__.get("__annotations__", {})
    past_marker = False
    for name, annotation in annotations.items():
        role = _role(annotation)
        if role is not KW_ONLY:
            found[name] = _declared_field(cls, name, annotation, role, past_marker or options.kw_only)
        elif past_marker:
            raise TypeError(f"{name!r} is KW_ONLY, but KW_ONLY has already been specified")
        else:
            past_marker = True
    for name, value in cls.__dict__.items():
        if isinstance(value, Field) and name not in annotations:
            raise TypeError(f"{name!r} is a field but has no type annotation")
    return found


# Writing the methods. Those that are called often are compiled from text, so that they run as handwritten ones do.


def _compile(cls, name, parameters, lines, values):
    """Returns a method of `cls` with the body `lines`, which may use the names of the dict `values`."""
    body = "\n  ".join(lines or ["pass"])
    source = f"def make({', '.join(values)}):\n def {name}({', '.join(parameters)}):\n  {body}\n return {name}"
    namespace = {}
    exec(source, namespace)
    return _adopted(cls, name, namespace["make"](*values.values()))


def _adopted(cls, name, function):
    function.__name__ = name
    function.__qualname__ = f"{cls.__qualname__}.{name}"
    function.__module__ = cls.__module__
    return function


def _has_default(declared):
    return declared.default is not MISSING or declared.default_factory is not MISSING


def _signature(parameters, describe):
    """Returns the parameters of `__init__` as a list of texts, each given by `describe(field)`."""
    keywords = [describe(declared) for declared in parameters if declared.kw_only]
    positional = [describe(declared) for declared in parameters if not declared.kw_only]
    return [*positional, "*", *keywords] if keywords else positional


def _init_method(cls, inputs, options):
    """Returns `__init__`, for `inputs`: the fields and the init variables."""
    parameters = [declared for declared in inputs if declared.init]
    past_default = False
    for declared in parameters:
        if not declared.kw_only:
            if past_default and not _has_default(declared):
                raise TypeError(f"non-default argument {declared.name!r} follows default argument")
            past_default = _has_default(declared)
    this = "__dataclass_self__" if "self" in cls.__dataclass_fields__ else "self"
    values = {"__set__": object.__setattr__} if options.frozen else {}
    lines = []
    for declared in inputs:
        name = value = declared.name
        default = f"__default_{name}__"
        if declared.default_factory is not MISSING:
            values[default], values[f"__factory_{name}__"] = _FROM_FACTORY, declared.default_factory
            value = f"__factory_{name}__()" + (f" if {name} is {default} else {name}" if declared.init else "")
        elif declared.default is not MISSING and (declared.init or options.slots):
            values[default] = declared.default
            value = name if declared.init else default
        elif not declared.init:
            continue
        if declared._field_type is _FIELD:
            lines.append(f"__set__({this}, {name!r}, {value})" if options.frozen else f"{this}.{name} = {value}")
    if hasattr(cls, "__post_init__"):
        passed = [declared.name for declared in inputs if declared._field_type is _INIT_VARIABLE]
        lines.append(f"{this}.__post_init__({', '.join(passed)})")
    texts = _signature(parameters, lambda each: each.name + f"=__default_{each.name}__" * _has_default(each))
    init = _compile(cls, "__init__", [this, *texts], lines, values)
    init.__annotations__ = {**{declared.name: declared.type for declared in parameters}, "return": None}
    return init


def _tuple_text(owner, names):
    return f"({''.join([f'{owner}.{name},' for name in names])})"


def _comparison(cls, name, operator, names):
    test = f"{_tuple_text('self', names)} {operator} {_tuple_text('other', names)}"
    line = f"return {test} if other.__class__ is self.__class__ else NotImplemented"
    return _compile(cls, name, ["self", "other"], [line], {})


def _repr_method(cls, names):
    def describe(self):
        return f"{type(self).__qualname__}({', '.join([f'{name}={getattr(self, name)!r}' for name in names])})"

    return _adopted(cls, "__repr__", lambda self: _guarded_repr(self, describe))


def _define(cls, name, method, advice=""):
    if name in cls.__dict__:
        raise TypeError(f"Cannot overwrite attribute {name} in class {cls.__name__}{advice}")
    setattr(cls, name, method)


def _freeze(cls, names):
    def assign(self, name, value):
        if type(self) is cls or name in names:
            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        super(cls, self).__setattr__(name, value)

    def delete(self, name):
        if type(self) is cls or name in names:
            raise FrozenInstanceError(f"cannot delete field {name!r}")
        super(cls, self).__delattr__(name)

    _define(cls, "__setattr__", _adopted(cls, "__setattr__", assign))
    _define(cls, "__delattr__", _adopted(cls, "__delattr__", delete))


def _get_state(self):
    return [getattr(self, declared.name) for declared in fields(self)]


def _set_state(self, state):
    for declared, value in zip(fields(self), state, strict=True):
        object.__setattr__(self, declared.name, value)


def _with_slots(cls, names, options):
    """Returns `cls` made again with a slot for each of `names` that its bases have none for."""
    if "__slots__" in cls.__dict__:
        raise TypeError(f"{cls.__name__} already specifies __slots__")
    inherited = {slot for base in cls.__mro__[1:] for slot in _own_slots(base)}
    dropped = {*names, "__dict__", "__weakref__"}
    namespace = {name: value for name, value in cls.__dict__.items() if name not in dropped}
    namespace["__slots__"] = tuple([name for name in names if name not in inherited])
    namespace["__qualname__"] = cls.__qualname__
    if options.frozen:
        # Without these, `copy` would assign to the slots.
        namespace.setdefault("__getstate__", _get_state)
        namespace.setdefault("__setstate__", _set_state)
    return type(cls)(cls.__name__, cls.__bases__, namespace)


def _add_comparisons(cls, stored, options):
    own = cls.__dict__
    # A class that defines `__eq__` is given `__hash__ = None`, which its author did not write.
    has_hash = "__hash__" in own and not (own["__hash__"] is None and "__eq__" in own)
    compared = [declared.name for declared in stored if declared.compare]
    if options.eq and "__eq__" not in own:
        cls.__eq__ = _comparison(cls, "__eq__", "==", compared)
    if options.order:
        for name, operator in (("__lt__", "<"), ("__le__", "<="), ("__gt__", ">"), ("__ge__", ">=")):
            _define(cls, name, _comparison(cls, name, operator, compared), ". Consider using functools.total_ordering")
    if has_hash:
        if options.unsafe_hash:
            raise TypeError(f"Cannot overwrite attribute __hash__ in class {cls.__name__}")
    elif options.unsafe_hash or (options.eq and options.frozen):
        hashed = [
            declared.name for declared in stored if (declared.compare if declared.hash is None else declared.hash)
        ]
        cls.__hash__ = _compile(cls, "__hash__", ["self"], [f"return hash({_tuple_text('self', hashed)})"], {})
    elif options.eq:
        cls.__hash__ = None


def _described(declared):
    text = f"{declared.name}: {_type_repr(declared.type).replace('typing.', '')}"
    if declared.default_factory is not MISSING:
        return f"{text} = <factory>"
    return text if declared.default is MISSING else f"{text} = {declared.default!r}"


def _process(cls, options):
    if options.order and not options.eq:
        raise ValueError("eq must be true if order is true")
    if options.weakref_slot and not options.slots:
        raise TypeError("weakref_slot is True but slots is False")
    found = _collect_fields(cls, options)
    cls.__dataclass_params__ = options
    cls.__dataclass_fields__ = found
    inputs = [declared for declared in found.values() if declared._field_type is not _CLASS_VARIABLE]
    parameters = [declared for declared in inputs if declared.init]
    stored = fields(cls)
    names = tuple([declared.name for declared in stored])
    if options.slots:
        cls = _with_slots(cls, names, options)
    if options.init:
        init = _init_method(cls, inputs, options)
        if "__init__" not in cls.__dict__:
            cls.__init__ = init
    if options.repr and "__repr__" not in cls.__dict__:
        cls.__repr__ = _repr_method(cls, tuple([declared.name for declared in stored if declared.repr]))
    _add_comparisons(cls, stored, options)
    if options.frozen:
        _freeze(cls, names)
    if options.match_args and "__match_args__" not in cls.__dict__:
        cls.__match_args__ = tuple([declared.name for declared in parameters if not declared.kw_only])
    if not cls.__doc__:
        cls.__doc__ = f"{cls.__name__}({', '.join(_signature(parameters, _described))})"
    if getattr(cls, "__abstractmethods__", None):
        import abc

        abc.update_abstractmethods(cls)
    return cls


def dataclass(
    cls=None,
    /,
    *,
    init=True,
    repr=True,
    eq=True,
    order=False,
    unsafe_hash=False,
    frozen=False,
    match_args=True,
    kw_only=False,
    slots=False,
    weakref_slot=False,
):
    """Gives a class `__init__`, `__repr__`, `__eq__` and more, from its annotated fields."""
    options = _DataclassParams(init, repr, eq, order, unsafe_hash, frozen, match_args, kw_only, slots, weakref_slot)
    return (lambda cls: _process(cls, options)) if cls is None else _process(cls, options)


_KEYWORDS = """False None True and as assert async await break class continue def del elif else except finally for from
    global if import in is lambda nonlocal not or pass raise return try while with yield"""


def make_dataclass(cls_name, fields, *, bases=(), namespace=None, module=None, **options):
    """Returns a new data class. Each of `fields` is a name, `(name, type)` or `(name, type, field)`."""
    annotations = {}
    body = {"__module__": module or "__main__", **(namespace or {}), "__annotations__": annotations}
    for item in fields:
        if isinstance(item, str):
            item = item, "typing.Any"
        if len(item) not in (2, 3):
            raise TypeError(f"Invalid field: {item!r}")
        name = item[0]
        if not isinstance(name, str) or not name.isidentifier():
            raise TypeError(f"Field names must be valid identifiers: {name!r}")
        if name in _KEYWORDS.split():
            raise TypeError(f"Field names must not be keywords: {name!r}")
        if name in annotations:
            raise TypeError(f"Field name duplicated: {name!r}")
        annotations[name] = item[1]
        if len(item) == 3:
            body[name] = item[2]
    classes = []
    for base in bases:
        classes += [base] if isinstance(base, type) else base.__mro_entries__(bases)
    if classes != list(bases):
        body["__orig_bases__"] = bases
    return dataclass(type(cls_name, tuple(classes), body), **options)


# Using data classes


def fields(class_or_instance):
    """Returns the fields of a data class or of its instance, as a tuple."""
    found = getattr(class_or_instance, "__dataclass_fields__", None)
    if found is None:
        raise TypeError("must be called with a dataclass type or instance")
    return tuple([declared for declared in found.values() if declared._field_type is _FIELD])


def _is_instance(value):
    return _lookup(type(value), "__dataclass_fields__") is not None


def is_dataclass(obj):
    """Tells whether `obj` is a data class or an instance of one."""
    return hasattr(obj if isinstance(obj, type) else type(obj), "__dataclass_fields__")


_ATOMS = frozenset([_NoneType, bool, int, float, str, bytes, complex])


def _converted(value, build):
    """Returns a deep copy of `value` in which each instance of a data class is `build(pairs of name and value)`."""
    kind = type(value)
    if kind in _ATOMS:
        return value
    if _is_instance(value):
        return build([(declared.name, _converted(getattr(value, declared.name), build)) for declared in fields(value)])
    if isinstance(value, (list, tuple)):
        items = [_converted(item, build) for item in value]
        return kind(*items) if hasattr(value, "_fields") else kind(items)
    if isinstance(value, dict):
        items = {_converted(key, build): _converted(item, build) for key, item in value.items()}
        return kind(value.default_factory, items) if hasattr(value, "default_factory") else kind(items)
    import copy

    return copy.deepcopy(value)


def asdict(obj, *, dict_factory=dict):
    """Returns a dict of the fields of `obj`, copied deeply, with the data classes within it as dicts too."""
    if not _is_instance(obj):
        raise TypeError("asdict() should be called on dataclass instances")
    return _converted(obj, dict_factory)


def astuple(obj, *, tuple_factory=tuple):
    """Returns a tuple of the fields of `obj`, copied deeply, with the data classes within it as tuples too."""
    if not _is_instance(obj):
        raise TypeError("astuple() should be called on dataclass instances")
    return _converted(obj, lambda pairs: tuple_factory([value for _, value in pairs]))


def replace(obj, /, **changes):
    """Returns a new instance that is like `obj` but for `changes`."""
    if not _is_instance(obj):
        raise TypeError("replace() should be called on dataclass instances")
    for name, declared in obj.__dataclass_fields__.items():
        if declared._field_type is _CLASS_VARIABLE:
            continue
        if not declared.init:
            if name in changes:
                raise ValueError(f"field {name} is declared with init=False, it cannot be specified with replace()")
        elif name not in changes:
            if declared._field_type is _INIT_VARIABLE and declared.default is MISSING:
                raise ValueError(f"InitVar {name!r} must be specified with replace()")
            changes[name] = getattr(obj, name)
    return type(obj)(**changes)
