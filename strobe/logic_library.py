"""Importing this loads Prolog's library, but for its autoloaded part. The core does so when it first needs it."""

from strobe import _core
from strobe.environment import library_file


def _files(index: str) -> list[tuple[str, str]]:
    return [(name, library_file(f"logic/{name}")) for name in library_file(f"logic/{index}").split()]


def autoload() -> None:
    """Loads the rest of the library. The core calls this when a goal first finds no other predicate."""
    _core.autoload_logic_library(_files("autoload.txt"))


_core.load_logic_library(_files("index.txt"))
