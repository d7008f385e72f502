"""A Python guest crawls every path of attributes and items, and finds nothing of the host's that it was not given."""

import pytest

from strobe import Environment, EvalError, Limits
from tests.hardening.fuzz.python_internals import load_internals, public_modules

AUTHORITY = [
    "_granted",
    "_evaluate",
    "_to_scheme",
    "_from_scheme",
    "_find_module",
    "_builtin",
    "_borrow",
]
CRAWL = """
import sys

Module, Method, Proxy = type(sys), type([].pop), type(vars(int))

def caught(function):
    try:
        function()
    except Exception as error:
        return error

def attributes_of(value, names):
    for name in names:
        try:
            part = getattr(value, name)
        except Exception:
            continue
        yield part, part is getattr(value, name)

def parts_of(value):
    "Gives each with whether it is the same object at every look."
    if type(value) is Method:
        return [(value.__func__, True), (value.__self__, True)]
    parts = []
    if isinstance(value, (list, tuple)):
        parts = [value[index] for index in range(len(value))]
    elif isinstance(value, (dict, Proxy)):
        parts = [*value, *[value[key] for key in value]]
    elif isinstance(value, (set, frozenset)):
        parts = [*value]
    elif isinstance(value, type):
        parts = type.__subclasses__(value)
    names = {*dir(value), *(name for cls in type(value).__mro__ for name in vars(cls))}
    is_plain = type(value) in (list, tuple, dict, set, frozenset, Proxy)
    return [(part, True) for part in parts] + ([] if is_plain else [*attributes_of(value, names)])

def crawl(roots):
    "Some properties make a new object at each look, so it follows at most two of those in a row."
    seen, texts, waiting = {}, {}, [(root, 0) for root in roots]
    while waiting:
        while waiting:
            value, fresh = waiting.pop()
            if type(value) is str:
                texts[id(value)] = value
            elif id(value) not in seen and type(value) not in (int, float) and fresh <= 2:
                seen[id(value)] = value
                waiting += [(part, 0 if lasts else fresh + 1) for part, lasts in parts_of(value)]
        # A module shows its private names to the library's own texts, so each that was found is tried there.
        private = [text for text in texts.values() if text.startswith("_")]
        for module in [value for value in seen.values() if type(value) is Module]:
            found = [part for part, _ in attributes_of(module, private) if type(part) not in (str, int, float)]
            waiting += [(part, 0) for part in found if id(part) not in seen and type(part) not in (Method, Proxy)]
    return list(seen.values())
"""


def failing_tool():
    raise OSError("a secret")


@pytest.mark.heavy("makes many objects")
def test_no_path_leads_to_the_host_or_to_a_grant():
    load_internals()
    env = Environment(language="python", limits=Limits(fuel=None, memory=1 << 30))
    roots = [
        *env.names(),
        *public_modules(),
        "tool",
        "thing",
        "caught(tool)",
        "caught(lambda: 1 / 0)",
        "globals()['crawl']",
    ]
    env["tool"], env["thing"] = failing_tool, object()
    env.eval(f"import {', '.join(public_modules())}\n{CRAWL}\nfound = crawl([{', '.join(roots)}])")
    assert env.eval("len(found)") > 10_000

    env.eval("import internals; reached = {id(value) for value in found}")
    natives = env.eval("[name for name, value in internals.compiled.items() if id(value) in reached]")
    assert "len" in natives and set(AUTHORITY) <= set(env.eval("list(internals.compiled)")) - set(natives)
    # The rest are the frames and the cause that the two exceptions carry, which have no attributes of their own.
    env.eval("""
carried = [getattr(error, name, None) for error in found if isinstance(error, Exception)
           for name in ("_<traceback>", "_<condition>")]
opaque = [value for value in found if type(value) is internals.opaque]
""")
    assert env.eval("[value is thing for value in opaque if not any(value is each for each in carried)]") == [True]
    assert env.eval("{name for value in opaque for name in dir(value)} <= set(dir(object()))")


@pytest.mark.parametrize("name", AUTHORITY)
@pytest.mark.parametrize(
    "source", ["{}", "eval('{}', {{}})", "globals()['{}']", "import sys; sys.{}", "from math import {}"]
)
def test_a_private_built_in_has_no_name_in_a_program(source, name):
    with pytest.raises(EvalError, match=r"NameError|KeyError|AttributeError|ImportError"):
        Environment(language="python").eval(source.format(name))


@pytest.mark.parametrize("name", ["own", "Spelled('x')", "Spelled(own)", "Split(own)"])
def test_the_library_s_own_text_does_not_import_a_private_module(name):
    env = Environment(language="python")
    env.eval("""
own = type(globals()).__module__
class Spelled(str):
    def __iter__(self): return iter([own])
class Split(str):
    def partition(self, _): return Spelled(), "", ""
""")
    assert env.eval("own") == "_globals"
    for fromlist in ("()", "['GLOBALS']"):
        with pytest.raises(EvalError, match="ModuleNotFoundError"):
            env.eval(f"__import__({name}, fromlist={fromlist})")


def test_a_view_does_not_hand_a_program_the_mark_of_no_value():
    env = Environment(language="python")
    env.eval("class Spy:\n def get(self, key, default): raise KeyError(default)\nview = {}.items()")
    env.eval("class Alike: __slots__ = '_dict',\nAlike._dict.__set__(view, Spy())")
    with pytest.raises(EvalError, match="TypeError"):
        env.eval("(1, 2) in view")
