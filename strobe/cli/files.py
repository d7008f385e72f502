"""The text files that commands are given."""

from importlib.util import decode_source
from pathlib import Path

from strobe.errors import StrobeError


class Unreadable(StrobeError):
    """A file cannot be opened, or is not UTF-8."""


def is_prolog(path: Path) -> bool:
    return path.suffix.lower() in (".pl", ".pro", ".prolog")


def guest_language(path: Path) -> str:
    """The language of the environment that runs the file. Prolog runs in one of Scheme."""
    return "python" if path.suffix.lower() == ".py" else "scheme"


def read_text(path: Path) -> str:
    """Reads UTF-8, or the encoding that a Python file's coding line names."""
    try:
        if guest_language(path) == "python":
            return decode_source(path.read_bytes())
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Unreadable(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"{path}:{line}: this is not {error.encoding.upper()} text; save the file as UTF-8") from None
    except (SyntaxError, LookupError, UnicodeError) as error:  # of the lines that may name an encoding
        raise Unreadable(f"{path}: {error}; save the file as UTF-8") from None
