"""Finds and loads the modules of the guests' Python library, each once for the process."""

import os
import threading

from strobe import _core

FOLDER = os.path.join(os.path.dirname(__file__), "library", "python")
MODULES = frozenset(name.removesuffix(".py") for name in os.listdir(FOLDER) if name.endswith(".py")) | {"builtins"}

_loaded: set[str] = set()
_loading: list[str] = []
_lock = threading.RLock()
_forks: list[None] = []  # one for each fork that holds the lock


def load(module: str) -> bool:
    """Loads the module unless it has been. Returns False if the library has no such module."""
    if module not in MODULES:
        return False
    with _lock:
        if module in _loading:
            raise ImportError(f"Strobe's library is damaged: {' imports '.join([*_loading, module])}")
        if module not in _loaded:
            _loading.append(module)
            try:
                _core.load_python_module(module, [(name, _read(name)) for name in _files_of(module)])
                _loaded.add(module)
            finally:
                _loading.pop()
    return True


def _files_of(module: str) -> list[str]:
    if module == "builtins":
        return [f"builtins/{name}" for name in _read("builtins/index.txt").split()]
    return [f"{module}.py"]


def _read(name: str) -> str:
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return file.read()


def _lock_for_fork() -> None:
    _lock.acquire()
    _forks.append(None)


def _unlock_after_fork() -> None:
    if _forks:  # or this module was imported while that fork was being prepared
        _forks.pop()
        _lock.release()


if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(before=_lock_for_fork, after_in_parent=_unlock_after_fork, after_in_child=_unlock_after_fork)
