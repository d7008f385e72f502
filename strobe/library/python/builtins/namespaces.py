"""Modules, `globals`, `eval` and `exec`."""


def _import(name):
    module = _find_module(name)
    if module is None:
        _import("_missing").refuse_module(name)
    return module


def __import__(name, globals=None, locals=None, fromlist=(), level=0):
    if not isinstance(name, str):
        raise TypeError("module name must be a string")
    # Copies, since the library's own texts can name private modules.
    name = _concatenate("", name)
    module = _import("" if level else name)
    return module if fromlist else _import(_concatenate("", name.partition(".")[0]))


def _import_from(module, name):
    value = _getattr_or(module, name, _absent)
    if value is _absent:
        raise ImportError(f"cannot import name '{name}' from '{module.__name__}'")
    return value


def _import_all(module, namespace):
    namespace = _main_globals() if namespace is None else namespace
    for name in module.__all__:
        namespace[name] = getattr(module, name)


@_extend
class module:
    def __getattr__(self, name):
        if name != "__getattr__" and "__getattr__" in self.__dir__():
            try:
                return _module_global(self, "__getattr__")(name)
            except AttributeError:
                pass
        return _find_module(f"{self.__name__}.{name}") or _import("_missing").refuse_attribute(self, name)

    @property
    def __dict__(self):
        return _MappingProxyType({name: getattr(self, name) for name in self.__dir__()})

    def __repr__(self):
        return f"<module '{self.__name__}' (built-in)>"


_module_global = object.__getattribute__


def _main_globals():
    return _import("_globals").GLOBALS


def globals():
    return _main_globals()


def locals():
    return _main_globals()


def _name_in_mapping(mapping, name):
    try:
        return mapping[name]
    except KeyError:
        return _absent


def _global_in(namespace, name):
    value = _name_in(namespace, name)
    if value is _absent:
        value = _builtin(name)
        if value is _absent:
            raise NameError(f"name '{name}' is not defined")
    return value


def _forget_name(namespace, name):
    if (_global(name, _absent) if namespace is None else _name_in(namespace, name)) is _absent:
        raise NameError(f"name '{name}' is not defined")
    if namespace is not None:
        del namespace[name]


class _code:
    """What `compile` gives: a text that is known to be well-formed."""

    __slots__ = ("_is_expression", "_source", "co_filename")


def _source_text(source, who):
    if isinstance(source, (bytes, bytearray)):
        return source.decode()
    if not isinstance(source, str):
        raise TypeError(f"{who}() arg 1 must be a string, bytes or code object")
    return str(source)


def compile(source, filename, mode, flags=0, dont_inherit=False, optimize=-1):
    if mode not in ("exec", "eval") or flags:
        raise ValueError("compile() mode must be 'exec' or 'eval', and it takes no flags")
    made = _code()
    made._source, made.co_filename, made._is_expression = _source_text(source, "compile"), str(filename), mode == "eval"
    _compile(made._source, made.co_filename, made._is_expression, False, False)
    return made


def _run_source(who, source, in_globals, in_locals):
    if in_globals is not None and not isinstance(in_globals, dict):
        if in_globals is not _main_globals():
            raise TypeError(f"{who}() globals must be a dict, not {type(in_globals).__name__}")
        in_globals, in_locals = None, None if in_locals is in_globals else in_locals
    if in_locals is not None and not hasattr(in_locals, "keys"):
        raise TypeError(f"locals must be a mapping or None, not {type(in_locals).__name__}")
    if type(source) is _code:
        text, file, is_expression = source._source, source.co_filename, source._is_expression
    else:
        text, file, is_expression = _source_text(source, who), "<string>", who == "eval"
    result = _compile(text, file, is_expression, in_globals is not None, in_locals is not None)(in_globals, in_locals)
    return result if is_expression and who == "eval" else None


def eval(source, globals=None, locals=None, /):
    return _run_source("eval", source, globals, locals)


def exec(source, globals=None, locals=None, /):
    _run_source("exec", source, globals, locals)


def _call_in_scope(function, in_globals, in_locals, arguments):
    """Makes a call whose function may be one of those that look at their caller's scope."""
    if function is eval or function is exec:
        return function(arguments[0], in_globals, in_locals)
    if arguments or not (function is globals or function is locals or function is vars or function is dir):
        return function(*arguments)
    namespace = in_globals if function is globals else in_locals
    namespace = _main_globals() if namespace is None else namespace
    return sorted(namespace) if function is dir else namespace
