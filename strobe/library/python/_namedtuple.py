"""collections.namedtuple. The classes that it makes share their methods, so that each costs a conversation little."""

_KEYWORDS = frozenset([
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del",
    "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal",
    "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
])  # fmt: skip


def _make(cls, iterable):
    """Makes an instance from an iterable of its fields."""
    made = tuple.__new__(cls, iterable)
    if tuple.__len__(made) != len(cls._fields):
        raise TypeError(f"Expected {len(cls._fields)} arguments, got {tuple.__len__(made)}")
    return made


def _replace(self, /, **changes):
    """Returns a copy with the named fields changed."""
    made = self._make([changes.pop(name, value) for name, value in zip(self._fields, self, strict=False)])
    if changes:
        raise ValueError(f"Got unexpected field names: {list(changes)!r}")
    return made


def _asdict(self):
    """Returns a dict of the fields."""
    return dict(zip(self._fields, self, strict=False))


def _repr(self):
    fields = ", ".join([f"{name}={value!r}" for name, value in zip(self._fields, tuple.__iter__(self), strict=False)])
    return f"{type(self).__name__}({fields})"


def _getnewargs(self):
    return tuple(self)


def _refuse_assignment(self, value):
    raise AttributeError("can't set attribute")


def _refuse_deletion(self):
    raise AttributeError("can't delete attribute")


def _field(position):
    # The machine knows this getter, and reads the field without a call.
    get = _MethodType(_tuple_field, position)
    return property(get, _refuse_assignment, _refuse_deletion, f"Alias for field number {position}")


def _renamed(names):
    kept = []
    for position, name in enumerate(names):
        usable = name.isidentifier() and name not in _KEYWORDS and not name.startswith("_") and name not in kept
        kept.append(name if usable else f"_{position}")
    return kept


def _check_names(typename, names, rename):
    for name in [typename, *names]:
        if not name.isidentifier():
            raise ValueError(f"Type names and field names must be valid identifiers: {name!r}")
        if name in _KEYWORDS:
            raise ValueError(f"Type names and field names cannot be a keyword: {name!r}")
    seen = set()
    for name in names:
        if name.startswith("_") and not rename:
            raise ValueError(f"Field names cannot start with an underscore: {name!r}")
        if name in seen:
            raise ValueError(f"Encountered duplicate field name: {name!r}")
        seen.add(name)


def _constructor(typename, names, defaults):
    """Compiles `__new__`, so that the fields are parameters like any function's."""
    parameters = "".join([f"{name}=_defaults[{name!r}], " if name in defaults else f"{name}, " for name in names])
    items = "".join([f"{name}, " for name in names])
    make = eval(f"lambda _new, _defaults: lambda _cls, {parameters}: _new(_cls, ({items}))")
    new = make(_wrap, defaults)
    new.__name__ = "__new__"
    new.__qualname__ = f"{typename}.__new__"
    return new


def namedtuple(typename, field_names, *, rename=False, defaults=None, module=None):
    """Returns a new subclass of tuple whose items have names."""
    typename = str(typename)
    if isinstance(field_names, str):
        field_names = field_names.replace(",", " ").split()
    names = [str(name) for name in field_names]
    names = tuple(_renamed(names) if rename else names)
    _check_names(typename, names, rename)
    defaults = () if defaults is None else tuple(defaults)
    if len(defaults) > len(names):
        raise TypeError("Got more default values than field names")
    defaults = dict(zip(names[len(names) - len(defaults) :], defaults, strict=True))
    namespace = {
        "__module__": "__main__" if module is None else module,
        "__doc__": f"{typename}({', '.join(names)}{',' * (len(names) == 1)})",
        "__slots__": (),
        "_fields": names,
        "_field_defaults": defaults,
        "__new__": _constructor(typename, names, defaults),
        "_make": classmethod(_make),
        "_replace": _replace,
        "__repr__": _repr,
        "_asdict": _asdict,
        "__getnewargs__": _getnewargs,
        "__match_args__": names,
    }
    for position, name in enumerate(names):
        namespace[name] = _field(position)
    return type(typename, (tuple,), namespace)
