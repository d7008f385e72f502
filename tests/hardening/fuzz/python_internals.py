"""Adds a module `internals` to the guests' library, which shows them what only a forged snapshot could name."""

import re
from pathlib import Path

from strobe import _core, python_library

ROOT = Path(__file__).parents[3]
# A module sees the private built-ins while it loads.
SOURCE = """
found = [(name, _builtin(name)) for name in {names!r} if _builtin(name) is not _absent]
compiled = {{name: value for name, value in found if type(value) is _BuiltinType}}
known = {{name: value for name, value in found if type(value) is type}}
opaque = _opaque

def absent():
    return _absent

def caught(error):
    return _caught(error)

def granted(name):
    return _granted(name)

def to_scheme(value):
    return _to_scheme(value)
"""


def possible_names():
    """Each word of the compiled library's strings, also with the prefixes that hide a class or a module's function."""
    paths = [*ROOT.glob("core/languages/python/**/*.pxi"), *ROOT.glob("core/host/*.pxi")]
    words = {word for path in paths for word in re.findall(r'"([A-Za-z_]\w*)[("]', path.read_text("utf-8"))}
    prefixes = ["", "_", *(f"_{module}_" for module in python_library.MODULES if not module.startswith("_"))]
    return sorted(prefix + word for prefix in prefixes for word in words)


def load_internals():
    python_library.load("builtins")
    _core.load_python_module("internals", lambda _: [("internals.py", SOURCE.format(names=possible_names()))])


def public_modules():
    return sorted(name for name in python_library.MODULES - {"builtins"} if not re.match(r"_[a-z]", name))
