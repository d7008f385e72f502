"""The `class` statement, and calling a class. It comes first, so it uses nothing but compiled functions."""


def _report_uncaught(error):
    """Nothing may escape this, or it would be called again."""
    try:
        if issubclass(type(error), SystemExit) and _granted("%host-exit"):
            _import("_commands").exit_process(error.code)
        report = _import("_traceback").report(error)
    except BaseException:
        report = ((_class_name(type(error)), "", "", None, None),)
    _fail(report)


def _pending():
    """Stands for the call that a frame waits for when compiled code has made that frame."""


def _after_init(self):
    result = _pending()
    if result is not None:
        raise TypeError(f"__init__() should return None, not '{type(result).__name__}'")
    return self


def _instantiate(cls, /, *args, **kwargs):
    made = cls.__new__(cls, *args, **kwargs)
    if type.__instancecheck__(cls, made):
        initialise = _lookup(type(made), "__init__")
        if initialise is not _ignore_arguments:
            result = _bind(initialise, made, type(made))(*args, **kwargs)
            if result is not None:
                raise TypeError(f"__init__() should return None, not '{type(result).__name__}'")
    return made


_ignore_arguments = object.__init__


def _call_special(member, instance, /, *args, **kwargs):
    if instance is None:  # which `_bind` would take for no instance
        return member(None, *args, **kwargs)
    return _bind(member, instance, type(instance))(*args, **kwargs)


def _object_new(cls, /, *args, **kwargs):
    return object.__new__(cls, None)


def _object_init(self, /, *args, **kwargs):
    object.__init__(self, None)


def _exception_new(cls, /, *args, **kwargs):
    return BaseException.__new__(cls, *args)


def _refuse_abstract(cls):
    names = sorted(cls.__abstractmethods__)
    listed = ", ".join([repr(name) for name in names])
    raise TypeError(
        f"Can't instantiate abstract class {cls.__name__} without an implementation for abstract "
        f"method{'s' if len(names) > 1 else ''} {listed}"
    )


def _metaclass_for(meta, bases):
    for base in bases:
        if type.__subclasscheck__(meta, type(base)):
            meta = type(base)
        elif not type.__subclasscheck__(type(base), meta):
            raise TypeError(
                "metaclass conflict: the metaclass of a derived class must be a (non-strict) subclass of the "
                "metaclasses of all its bases"
            )
    return meta


def _resolve_bases(written):
    bases = []
    for base in written:
        if isinstance(base, type) or not hasattr(base, "__mro_entries__"):
            bases.append(base)
        else:
            bases.extend(base.__mro_entries__(written))
    return tuple(bases)


def _prepare_class(name, written, keywords, heading):
    """Gives a draft of a class, whose first item is the namespace that its body fills."""
    bases = written
    for base in written:
        if not isinstance(base, type):
            bases = _resolve_bases(written)
    keywords = {} if keywords is None else {**keywords}
    meta = keywords.pop("metaclass") if "metaclass" in keywords else type(bases[0]) if bases else type
    if isinstance(meta, type):
        meta = _metaclass_for(meta, bases)
    namespace = meta.__prepare__(name, bases, **keywords) if meta is not type and hasattr(meta, "__prepare__") else {}
    namespace["__module__"] = heading[0]
    namespace["__qualname__"] = heading[1]
    if heading[2] is not None:
        namespace["__doc__"] = heading[2]
    return namespace, meta, name, bases, written, keywords


def _annotate(namespace, name, annotation):
    if _name_in(namespace, "__annotations__") is _absent:
        namespace["__annotations__"] = {}
    namespace["__annotations__"][name] = annotation


def _finish_class(draft, assigned_names, cell):
    namespace, meta, name, bases, written, keywords = draft
    if bases is not written:
        namespace["__orig_bases__"] = written
    if cell is not None:
        namespace["__classcell__"] = cell
    if meta is type:
        return _new_class(type, name, bases, namespace, assigned_names, keywords)
    if assigned_names and isinstance(meta, type):
        namespace["__static_attributes__"] = assigned_names
    return meta(name, bases, namespace, **keywords)


def _slot_names(name, members):
    written = members["__slots__"]
    names = []
    for slot in (written,) if isinstance(written, str) else written:
        if not isinstance(slot, str):
            raise TypeError(f"__slots__ items must be strings, not '{type(slot).__name__}'")
        if slot.startswith("__") and not slot.endswith("__"):
            slot = "_" + name.lstrip("_") + slot
        if slot in members and slot != "__qualname__":
            raise ValueError(f"{slot!r} in __slots__ conflicts with class variable")
        if slot != "__weakref__":
            names.append(slot)
    return names


def _wrap_member(members, name, wrapper):
    if name in members and type(members[name]) is _function:
        wrapped = object.__new__(wrapper)
        wrapped.__func__ = members[name]
        members[name] = wrapped


def _may_have_namesakes(qualified_name):
    """A class statement that first binds a global has none. So its hash is its name's, which no upgrade changes."""
    return "<" in qualified_name or _global(qualified_name.partition(".")[0]) is not _absent


def _new_class(meta, name, bases, namespace, assigned_names, keywords):
    members = {**namespace}
    cell = members.pop("__classcell__", None)
    qualified_name = members.pop("__qualname__", name)
    assigned_names = members.pop("__static_attributes__", assigned_names)
    slots = _slot_names(name, members) if "__slots__" in members else ["__dict__"]
    if "__module__" not in members:
        members["__module__"] = "__main__"
    if "__doc__" not in members:
        members["__doc__"] = None
    if "__eq__" in members and "__hash__" not in members:
        members["__hash__"] = None
    _wrap_member(members, "__new__", staticmethod)
    _wrap_member(members, "__init_subclass__", classmethod)
    _wrap_member(members, "__class_getitem__", classmethod)
    named = [(key, members[key]) for key in members if _lookup(type(members[key]), "__set_name__") is not None]
    fixed = tuple([slot for slot in slots if slot != "__dict__"])
    cls = _make_class(meta, name, bases or (object,), members, fixed, "__dict__" in slots, assigned_names)
    _class_qualified_name(cls, qualified_name)
    if "__qualname__" not in namespace or _may_have_namesakes(_class_qualified_name(cls)):
        _hash_by_identity(cls)
    if cell is not None:
        _fill_cell(cell, cls)
    for key, member in named:
        _call_special(_lookup(type(member), "__set_name__"), member, cls, key)
    if bases or keywords:
        super(cls, cls).__init_subclass__(**keywords)
    return cls


def _type_of_three(*args, **kwargs):
    if len(args) != 3:
        raise TypeError("type() takes 1 or 3 arguments")
    return _instantiate(type, *args, **kwargs)


def _isinstance(value, classes):
    if isinstance(classes, tuple):
        return any(isinstance(value, each) for each in classes)
    check = _lookup(type(classes), "__instancecheck__")
    if check is None:
        raise TypeError("isinstance() arg 2 must be a type, a tuple of types, or a union")
    return bool(_call_special(check, classes, value))


def _issubclass(cls, classes):
    if isinstance(classes, tuple):
        return any(issubclass(cls, each) for each in classes)
    check = _lookup(type(classes), "__subclasscheck__")
    if check is None:
        raise TypeError("issubclass() arg 2 must be a class, a tuple of classes, or a union")
    return bool(_call_special(check, classes, cls))


def _class_item(cls, key):
    if cls is type:  # a `__class_getitem__` of its own would be an attribute of every class
        return _GenericAlias(type, key)
    member = _lookup(cls, "__class_getitem__")
    if member is None:
        raise TypeError(f"type '{cls.__name__}' is not subscriptable")
    return _bind(member, None, cls)(key)


def _type_parameter(name, bound, stars):
    return _import("typing")._type_parameter(name, bound, stars)


def _type_alias(name, parameters, value):
    return _import("typing")._type_alias(name, parameters, value)


def _generic_bases(bases, parameters):
    return (*bases, _import("typing").Generic[parameters])


def _with_type_parameters(defined, parameters):
    defined.__type_params__ = parameters
    return defined
