"""Finds the society of `strobe serve MODULE:ATTRIBUTE`, by importing trusted Python. Each mistake is one line."""

import importlib
import os
import sys
import traceback
from contextlib import redirect_stdout
from types import ModuleType

from strobe.agents.society import Society, host_of
from strobe.serve.access import BadSetting


def import_society(target: str, *, shows_traceback: bool) -> Society:
    module_name, _, attribute = target.rpartition(":")
    if not (attribute and all(part.isidentifier() for part in attribute.split("."))) or not module_name:
        raise BadSetting(f"{target!r} is neither a file nor MODULE:ATTRIBUTE, such as app:society")
    if module_name.endswith(".py") or not all(part.replace("-", "_").isidentifier() for part in module_name.split(".")):
        dotted = ".".join(part for part in module_name.removesuffix(".py").replace(os.sep, ".").split(".") if part)
        raise BadSetting(f"{module_name!r} is not the name of a module, as in {dotted or 'app'}:{attribute}")
    found: object = (module := _import(module_name, shows_traceback))
    try:
        for part in attribute.split("."):
            found = getattr(found, part)
    except AttributeError:
        raise BadSetting(f"the module {module_name!r} has no attribute {attribute!r}{_hint(module)}") from None
    if not isinstance(found, Society):
        raise BadSetting(f"{target} is not a strobe.Society: its type is {type(found).__name__}{_hint(module)}")
    if host_of(found).is_closed:
        raise BadSetting(f"{target} is closed: make it outside any `with` block")
    return found


def _import(name: str, shows_traceback: bool) -> ModuleType:
    if (folder := os.getcwd()) not in sys.path[:1]:
        sys.path.insert(0, folder)
    try:
        # Standard output is for the server's address, or for MCP itself.
        with redirect_stdout(sys.stderr):
            return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise BadSetting(f"there is no module {name!r} in {folder} or on Python's path") from None
        if shows_traceback:
            traceback.print_exc()
        cause = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
        raise BadSetting(f"importing {name!r} failed{_place(error)}: {cause}") from None


def _place(error: BaseException) -> str:
    """Returns where the innermost module that was being imported had got to."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
    return f" at {os.path.basename(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""


def _hint(module: ModuleType) -> str:
    names = [name for name, value in vars(module).items() if isinstance(value, Society)]
    return f"; did you mean {module.__name__}:{names[0]}?" if names else ""
