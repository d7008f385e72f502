"""Finds and loads the modules of the guests' Python library, each once for the process."""

import os

from strobe import _core

FOLDER = os.path.join(os.path.dirname(__file__), "library", "python")
MODULES = frozenset(name.removesuffix(".py") for name in os.listdir(FOLDER) if name.endswith(".py")) | {"builtins"}


def load(module: str) -> bool:
    """Loads the module unless it has been. Returns False if the library has no such module."""
    if module not in MODULES:
        return False
    _core.load_python_module(module, _sources_of)
    return True


def text_of(module: str) -> str | None:
    """The source of a public module. The built-ins have many files, and so none."""
    is_shown = module in MODULES and module != "builtins" and not module.startswith("_")
    return _read(f"{module}.py") if is_shown else None


def _sources_of(module: str) -> list[tuple[str, str]]:
    names = [f"{module}.py"]
    if module == "builtins":
        names = [f"builtins/{name}" for name in _read("builtins/index.txt").split()]
    return [(name, _read(name)) for name in names]


def _read(name: str) -> str:
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return file.read()
