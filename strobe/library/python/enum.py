"""Enumerations."""

__all__ = [
    "CONFORM", "CONTINUOUS", "EJECT", "KEEP", "NAMED_FLAGS", "STRICT", "UNIQUE", "Enum", "EnumCheck", "EnumMeta",
    "EnumType", "Flag", "FlagBoundary", "IntEnum", "IntFlag", "ReprEnum", "StrEnum", "auto", "member", "nonmember",
    "property", "unique", "verify",
]  # fmt: skip

# This module has a `property` of its own.
_property = _builtin("property")


class auto:
    """Stands for the next value of an enumeration."""

    def __init__(self, value=_absent):
        if value is not _absent:
            self.value = value

    def __repr__(self):
        return f"auto({self.value!r})" if hasattr(self, "value") else "auto(_auto_null)"


class member:
    """Makes `value` a member of the enumeration, though it is a function or a class."""

    def __init__(self, value):
        self.value = value


class nonmember:
    """Keeps `value` from becoming a member of the enumeration."""

    def __init__(self, value):
        self.value = value


class property(_property):
    """A property of members, whose name a member may have too."""


class _SharedName:
    """A member whose name is also an attribute of the members, as `value` or a string's `title` is."""

    __slots__ = ("attribute", "member")

    def __init__(self, member, attribute):
        self.member = member
        self.attribute = attribute

    def __get__(self, instance, owner=None):
        return self.member if instance is None else _bind(self.attribute, instance, type(instance))

    def __set__(self, instance, value):
        self.attribute.__set__(instance, value)


def _is_wrapped(name, underscores):
    """Tells whether `name` begins and ends with just that many underscores."""
    core = name.strip("_")
    return core != "" and name == "_" * underscores + core + "_" * underscores


def _is_descriptor(value):
    kind = type(value)
    return kind is _FunctionType or any(_lookup(kind, name) for name in ("__get__", "__set__", "__delete__"))


def _is_single_bit(value):
    return isinstance(value, int) and value > 0 and value & (value - 1) == 0


def _words(names):
    return names.replace(",", " ").split() if isinstance(names, str) else list(names)


_HOOKS = ("_generate_next_value_", "_ignore_", "_missing_", "_numeric_repr_", "_order_")


class _Body(dict):
    """The namespace of an enumeration's class statement. It notes the members, and replaces each `auto()`."""

    def __init__(self, class_name, next_value):
        super().__init__()
        self.private_prefix = f"_{class_name}__"
        self.next_value = next_value
        self.members = {}
        self.last_values = []
        self.ignored = []
        self.has_auto = False

    def __setitem__(self, name, value):
        if name in self.members:
            raise TypeError(f"{name!r} already defined as {self[name]!r}")
        if _is_wrapped(name, 1) and not name.startswith(self.private_prefix):
            self._note_hook(name, value)
        elif isinstance(value, nonmember):
            value = value.value
        elif self._may_name_member(name) and not _is_descriptor(value):
            if name in self:
                raise TypeError(f"{name!r} already defined as {self[name]!r}")
            value = self.members[name] = self._filled(name, value.value if isinstance(value, member) else value)
        super().__setitem__(name, value)

    def update(self, entries=(), /, **more):
        for name, value in dict(entries, **more).items():
            self[name] = value

    def _may_name_member(self, name):
        return not (_is_wrapped(name, 2) or name.startswith(self.private_prefix) or name in self.ignored)

    def _note_hook(self, name, value):
        if name not in _HOOKS and self.get("__module__") != __name__:
            raise ValueError(f"_sunder_ names, such as {name!r}, are reserved for future Enum use")
        if name == "_generate_next_value_":
            if self.has_auto:
                raise TypeError("_generate_next_value_ must be defined before members")
            self.next_value = value.__func__ if isinstance(value, staticmethod) else value
        elif name == "_ignore_":
            self.ignored = _words(value)
            taken = set(self.ignored) & set(self.members)
            if taken:
                raise ValueError(f"_ignore_ cannot specify already set names: {taken!r}")

    def _filled(self, name, value):
        """Returns a member's value, with each `auto()` in it replaced."""
        if isinstance(value, auto):
            self.has_auto = True
            if not hasattr(value, "value"):
                value.value = self.next_value(name, 1, len(self.members), self.last_values[:])
            value = value.value
        elif type(value) is tuple and any(isinstance(item, auto) for item in value):
            return tuple([self._filled(name, item) if isinstance(item, auto) else item for item in value])
        self.last_values.append(value)
        return value


def _parent(name, bases):
    """Returns the enumeration that a new one extends, or None for Enum itself."""
    for base in bases:
        if isinstance(base, EnumType) and base._member_names_:
            raise TypeError(f"<enum {name!r}> cannot extend {base!r}")
    if bases and not isinstance(bases[-1], EnumType):
        raise TypeError("new enumerations should be created as `EnumName([mixin_type, ...] [data_type,] enum_type)`")
    return bases[-1] if bases else None


def _data_type(name, bases):
    """Returns the class that members are instances of besides their enumeration, or `object`."""
    found = []
    for base in bases:
        kind = object
        if isinstance(base, EnumType):
            kind = base._member_type_
        elif _lookup(base, "__new__") is not _lookup(object, "__new__") or hasattr(base, "__dataclass_fields__"):
            kind = base
        if kind is not object and not any(issubclass(other, kind) for other in found):
            found.append(kind)
    if len(found) > 1:
        raise TypeError(f"too many data types for {name!r}: {set(found)!r}")
    return found[0] if found else object


def _new_member(cls, name, value):
    arguments = value if isinstance(value, tuple) else (value,)
    kind = cls._member_type_
    if kind is tuple:
        arguments = (arguments,)
    if cls._new_member_ is not None:
        made = cls._new_member_(cls, *arguments)
    elif _lookup(kind, "__new__") is _lookup(object, "__new__"):
        made = object.__new__(cls)
    else:
        made = kind.__new__(cls, *arguments)
    if not hasattr(made, "_value_"):
        made._value_ = value if kind is object else kind(*arguments)
    made._name_ = name
    made.__init__(*arguments)
    return made


def _find(cls, value):
    """Returns the member of `cls` that has `value`, or None."""
    try:
        return cls._value2member_map_.get(value)
    except TypeError:
        for candidate in cls._member_map_.values():
            if candidate._value_ == value:
                return candidate
        return None


def _add_member(cls, name, value):
    made = _new_member(cls, name, value)
    value = made._value_
    earlier = _find(cls, value)
    if earlier is not None:
        made = earlier
    else:
        if cls._is_canonical_(value):
            cls._member_names_.append(name)
        try:  # noqa: SIM105
            cls._value2member_map_[value] = made
        except TypeError:
            pass
    inherited = _lookup(cls, name)
    if isinstance(inherited, _SharedName):
        inherited = inherited.attribute
    is_attribute = isinstance(inherited, _BuiltinType) or _is_descriptor(inherited)
    type.__setattr__(cls, name, _SharedName(made, inherited) if is_attribute else made)
    cls._member_map_[name] = made


def _choose_text_methods(cls, parent, body):
    """Makes members print as members even if a data type is an earlier base, or as their values in a ReprEnum."""
    kind = cls._member_type_
    shows_value = any(base.__dict__.get("_shows_value_") for base in cls.__bases__)
    if shows_value and kind is object:
        raise TypeError("ReprEnum subclasses must be mixed with a data type (i.e. int, str, float, etc.)")
    for name in ("__repr__", "__str__", "__format__"):
        if name in body:
            continue
        if shows_value and name != "__repr__":
            method = _lookup(kind, name)
            setattr(cls, name, _lookup(kind, "__repr__") if method is _lookup(object, "__str__") else method)
        elif _lookup(cls, name) in (_lookup(kind, name), _lookup(object, name)):
            setattr(cls, name, _lookup(parent, name))


def _check_order(cls, order):
    expected = [name for name in _words(order) if name in cls._member_names_ or name not in cls._member_map_]
    if expected != cls._member_names_:
        raise TypeError(f"member order does not match _order_:\n  {cls._member_names_!r}\n  {expected!r}")


class EnumType(type):
    """The class of enumerations."""

    @classmethod
    def __prepare__(mcs, name, bases, **kwargs):
        return _Body(name, getattr(_parent(name, bases), "_generate_next_value_", None))

    def __new__(mcs, name, bases, body, *, boundary=None, **kwargs):
        if not isinstance(body, _Body):
            given, body = body, mcs.__prepare__(name, bases)
            for key, value in given.items():
                body[key] = value
        invalid = [repr(key) for key in body.members if key in ("mro", "")]
        if invalid:
            raise ValueError(f"invalid enum member name(s) {','.join(invalid)}")
        parent = _parent(name, bases)
        dropped = {*body.members, *body.ignored, "_ignore_", "_order_"}
        namespace = {key: value for key, value in body.items() if key not in dropped}
        namespace.update(_member_names_=[], _member_map_={}, _value2member_map_={})
        namespace["_member_type_"] = _data_type(name, bases)
        if "__new__" in namespace:
            # The body's `__new__` runs only to make the members. Calling the class looks one up instead.
            new = namespace.pop("__new__")
            namespace["_new_member_"] = new if isinstance(new, staticmethod) else staticmethod(new)
        if "_generate_next_value_" in namespace:
            namespace["_generate_next_value_"] = staticmethod(body.next_value)
        if boundary is not None:
            namespace["_boundary_"] = boundary
        cls = super().__new__(mcs, name, bases, namespace, **kwargs)
        if parent is not None:
            _choose_text_methods(cls, parent, body)
        for key, value in body.members.items():
            _add_member(cls, key, value)
        if parent is not None:
            cls._complete_()
        if "_order_" in body:
            _check_order(cls, body["_order_"])
        return cls

    def __call__(cls, value, *more, **options):
        """Returns the member that has `value`. A class without members makes an enumeration of that name instead."""
        if not cls._member_map_:
            return cls._create_(value, *more, **options)
        if options:
            raise TypeError(f"{cls.__name__}() got an unexpected keyword argument {next(iter(options))!r}")
        if more:
            value = (value, *more)
        if type(value) is cls:
            return value
        found = _find(cls, value)
        if found is None:
            found = cls._missing_(value)
            if found is None:
                raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
            if not isinstance(found, cls) and not (cls._boundary_ == "eject" and isinstance(found, int)):
                raise TypeError(
                    f"error in {cls.__name__}._missing_: returned {found!r} instead of None or a valid member"
                )
        return found

    def _create_(cls, name, names=None, *, module=None, qualname=None, type=None, start=1, boundary=None):
        if names is None and type is None:
            raise TypeError(f"{cls!r} has no members; specify `names=()` if you meant to create a new, empty, enum")
        bases = (cls,) if type is None else (type, cls)
        body = cls.__class__.__prepare__(name, bases)
        for item in names.items() if hasattr(names, "items") else _words(names or ()):
            if isinstance(item, str):
                item = item, body.next_value(item, start, len(body.members), body.last_values[:])
            key, value = item
            body[key] = value
        body["__module__"] = module or "__main__"
        body["__qualname__"] = qualname or name
        return cls.__class__(name, bases, body, boundary=boundary)

    @_property
    def __members__(cls):
        return _MappingProxyType(cls._member_map_)

    def __getitem__(cls, name):
        return cls._member_map_[name]

    def __iter__(cls):
        members = cls._member_map_
        return (members[name] for name in cls._member_names_)

    def __reversed__(cls):
        members = cls._member_map_
        return (members[name] for name in reversed(cls._member_names_))

    def __len__(cls):
        return len(cls._member_names_)

    def __bool__(cls):
        return True

    def __contains__(cls, value):
        return isinstance(value, cls) or _find(cls, value) is not None

    def __repr__(cls):
        return f"<{cls._noun_} {cls.__name__!r}>"

    def __dir__(cls):
        special = "class contains doc getitem init_subclass iter len members module name qualname"
        names = {f"__{name}__" for name in special.split()}
        return sorted(names.union(cls._member_names_, () if cls._member_type_ is object else dir(cls._member_type_)))

    def __setattr__(cls, name, value):
        if name in cls._member_map_:
            raise AttributeError(f"cannot reassign member {name!r}")
        super().__setattr__(name, value)

    def __delattr__(cls, name):
        if name in cls._member_map_:
            raise AttributeError(f"{cls.__name__!r} cannot delete member {name!r}.")
        super().__delattr__(name)


EnumMeta = EnumType


def _value_repr(member):
    value = member._value_
    fields = getattr(member._member_type_, "__dataclass_fields__", None)
    if fields is None or not member._member_type_.__dataclass_params__.repr:
        return repr(value)
    return ", ".join([f"{name}={getattr(value, name)!r}" for name, field in fields.items() if field.repr])


class Enum(metaclass=EnumType):
    """The base of enumerations: each value assigned in the body of a subclass becomes a named, constant member."""

    _noun_ = "enum"
    _new_member_ = None
    _boundary_ = None

    def __init__(self, /, *args, **kwargs):
        pass

    @staticmethod
    def _generate_next_value_(name, start, count, last_values):
        if not last_values:
            return start
        try:
            return max(last_values) + 1
        except TypeError:
            numbers = [value for value in last_values if isinstance(value, (int, float))]
            return numbers[-1] + 1 if numbers else start

    @classmethod
    def _missing_(cls, value):
        return None

    @staticmethod
    def _is_canonical_(value):
        """Tells whether iteration gives the first member that has `value`."""
        return True

    @classmethod
    def _complete_(cls):
        """Runs once the class has all its members."""

    @_property
    def name(self):
        return self._name_

    @name.setter
    def name(self, value):
        raise AttributeError("<enum 'Enum'> cannot set attribute 'name'")

    @_property
    def value(self):
        return self._value_

    @value.setter
    def value(self, value):
        raise AttributeError("<enum 'Enum'> cannot set attribute 'value'")

    def __repr__(self):
        return f"<{type(self).__name__}.{self._name_}: {_value_repr(self)}>"

    def __str__(self):
        return f"{type(self).__name__}.{self._name_}"

    def __format__(self, spec):
        return format(str(self), spec)

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self


class ReprEnum(Enum):
    """The base of enumerations whose members print as their values, except in `repr`."""

    _shows_value_ = True


class IntEnum(int, ReprEnum):
    """The base of enumerations whose members are integers."""


class StrEnum(str, ReprEnum):
    """The base of enumerations whose members are strings. `auto()` gives the name in lower case."""

    def __new__(cls, *values):
        if len(values) == 1 and not isinstance(values[0], str):
            raise TypeError(f"{values[0]!r} is not a string")
        value = str(*values)
        made = str.__new__(cls, value)
        made._value_ = value
        return made

    @staticmethod
    def _generate_next_value_(name, start, count, last_values):
        return name.lower()


class FlagBoundary(StrEnum):
    """What a flag does with bits that it has no member for: refuses, drops, becomes an int, or keeps them."""

    STRICT = auto()
    CONFORM = auto()
    EJECT = auto()
    KEEP = auto()


STRICT, CONFORM, EJECT, KEEP = FlagBoundary


def _bits(value, width):
    return f"0b{int(value < 0)} {value & ((1 << width) - 1):0{width}b}"


def _combination(cls, value):
    """Returns a new flag of `cls` for bits that no one member has."""
    kind = cls._member_type_
    made = object.__new__(cls) if kind is object else kind.__new__(cls, value)
    made._value_ = value
    parts = [flag for flag in cls if flag._value_ & value]
    named = value & cls._singles_mask_
    if value & cls._flag_mask_ != named:
        for flag in cls._member_map_.values():
            if flag._value_ and flag._value_ & value == flag._value_ and flag not in parts:
                parts.append(flag)
                named |= flag._value_
    names = [flag._name_ for flag in parts]
    if names and value != named:
        if cls._boundary_ is STRICT:
            raise ValueError(f"{cls!r}: no members with value {value ^ named!r}")
        names.append(cls._numeric_repr_(value ^ named))
    made._name_ = "|".join(names) or None
    return made


def _operand(flag, other):
    """Returns the bits of `other` if it combines with `flag`, or else None."""
    if isinstance(other, type(flag)):
        return other._value_
    return other if flag._member_type_ is not object and isinstance(other, flag._member_type_) else None


def _flag(cls, value):
    found = cls._value2member_map_.get(value)
    return cls(value) if found is None else found


class Flag(Enum, boundary=STRICT):
    """The base of enumerations whose members are bits, which combine with `|`, `&`, `^` and `~`."""

    _noun_ = "flag"
    _numeric_repr_ = staticmethod(repr)
    _is_canonical_ = staticmethod(_is_single_bit)

    @staticmethod
    def _generate_next_value_(name, start, count, last_values):
        if not count:
            return 1 if start is None else start
        highest = max(last_values)
        if not isinstance(highest, int):
            raise TypeError(f"invalid flag value {highest!r}")
        return 1 << highest.bit_length()

    @classmethod
    def _complete_(cls):
        cls._flag_mask_ = cls._singles_mask_ = 0
        for flag in cls._member_map_.values():
            if isinstance(flag._value_, int):
                cls._flag_mask_ |= flag._value_
            if _is_single_bit(flag._value_):
                cls._singles_mask_ |= flag._value_
        # A data type comes before Flag among the bases, and its operators would give plain numbers.
        for name in ("__or__", "__and__", "__xor__", "__ror__", "__rand__", "__rxor__", "__invert__"):
            if cls._member_type_ is not object and _lookup(cls, name) is _lookup(cls._member_type_, name):
                setattr(cls, name, _lookup(Flag, name))

    @classmethod
    def _missing_(cls, value):
        if not isinstance(value, int):
            return None
        given = value = int(value)
        mask = cls._flag_mask_
        span = 1 << mask.bit_length()
        if not -span <= value < span or value & (span - 1) & ~mask:
            if cls._boundary_ is STRICT:
                width = max(value.bit_length(), mask.bit_length())
                bits = f"    given {_bits(value, width)}\n  allowed {_bits(mask, width)}"
                raise ValueError(f"{cls!r} invalid value {value!r}\n{bits}")
            if cls._boundary_ is EJECT:
                return value
            if cls._boundary_ is CONFORM:
                value &= mask
            elif value < 0:
                value += max(span, 1 << value.bit_length())
        if value < 0:
            value += span
        known = cls._value2member_map_
        found = known[value] if value in known else _combination(cls, value)
        # The flags of a library module are frozen, so their combinations are made anew each time.
        if not _is_shared(known):
            known[value] = known[given] = found
        return found

    def __contains__(self, other):
        if not isinstance(other, type(self)):
            kinds = f"{type(other).__qualname__!r} and {type(self).__qualname__!r}"
            raise TypeError(f"unsupported operand type(s) for 'in': {kinds}")
        return other._value_ & self._value_ == other._value_

    def __iter__(self):
        return (flag for flag in type(self) if flag._value_ & self._value_)

    def __len__(self):
        return self._value_.bit_count()

    def __bool__(self):
        return bool(self._value_)

    def __repr__(self):
        if self._name_ is None:
            return f"<{type(self).__name__}: {self._value_!r}>"
        return Enum.__repr__(self)

    def __str__(self):
        if self._name_ is None:
            return f"{type(self).__name__}({self._value_!r})"
        return Enum.__str__(self)

    def __or__(self, other):
        bits = _operand(self, other)
        return NotImplemented if bits is None else _flag(type(self), self._value_ | bits)

    def __and__(self, other):
        bits = _operand(self, other)
        return NotImplemented if bits is None else _flag(type(self), self._value_ & bits)

    def __xor__(self, other):
        bits = _operand(self, other)
        return NotImplemented if bits is None else _flag(type(self), self._value_ ^ bits)

    def __invert__(self):
        if self._boundary_ is KEEP or self._boundary_ is EJECT:
            return _flag(type(self), ~self._value_)
        return _flag(type(self), self._singles_mask_ & ~self._value_)

    __ror__ = __or__
    __rand__ = __and__
    __rxor__ = __xor__


class IntFlag(int, ReprEnum, Flag, boundary=KEEP):
    """The base of flags whose members are integers."""


def _aliases(enumeration):
    members = enumeration._member_map_
    return ", ".join([f"{name} -> {found._name_}" for name, found in members.items() if name != found._name_])


def unique(enumeration):
    """Refuses an enumeration in which two names have one value."""
    if aliases := _aliases(enumeration):
        raise ValueError(f"duplicate values found in {enumeration!r}: {aliases}")
    return enumeration


class EnumCheck(StrEnum):
    """The conditions that `verify` checks."""

    CONTINUOUS = "no skipped integer values"
    NAMED_FLAGS = "multi-flag aliases may not contain unnamed flags"
    UNIQUE = "one name per value"


CONTINUOUS, NAMED_FLAGS, UNIQUE = EnumCheck


def _check_continuous(enumeration):
    values = {found._value_ for found in enumeration}
    if len(values) < 2:
        return
    if issubclass(enumeration, Flag):
        expected = [1 << bit for bit in range(min(values).bit_length(), max(values).bit_length())]
    else:
        expected = range(min(values), max(values))
    missing = ", ".join([str(value) for value in expected if value not in values])
    if missing:
        raise ValueError(f"invalid {enumeration._noun_} {enumeration.__name__!r}: missing values {missing}"[:256])


def _check_named(flags):
    unnamed = ~flags._singles_mask_
    names = [name for name, flag in flags._member_map_.items() if flag._value_ > 0 and flag._value_ & unnamed]
    if names:
        bits = 0
        for name in names:
            bits |= flags[name]._value_ & unnamed
        who = f"alias {names[0]} is" if len(names) == 1 else f"aliases {', '.join(names[:-1])} and {names[-1]} are"
        what = "value" if _is_single_bit(bits) else "combined values of"
        raise ValueError(f"invalid Flag {flags.__name__!r}: {who} missing {what} {bits:#x}")


def verify(*checks):
    """Returns a decorator that refuses an enumeration which fails one of `checks`."""

    def decorate(enumeration):
        if not isinstance(enumeration, EnumType):
            raise TypeError("the 'verify' decorator only works with Enum and Flag")
        for check in checks:
            if check is CONTINUOUS:
                _check_continuous(enumeration)
            elif check is NAMED_FLAGS:
                _check_named(enumeration)
            elif check is not UNIQUE:
                raise ValueError(f"unknown check {check!r}")
            elif aliases := _aliases(enumeration):
                raise ValueError(f"aliases found in {enumeration!r}: {aliases}")
        return enumeration

    return decorate
