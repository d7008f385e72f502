"""The text files that commands are given."""

from io import BytesIO, TextIOWrapper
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
    """Reads a program or a model. A byte that is not UTF-8 is left for the reader to refuse, outside comments."""
    return _read(path, "surrogateescape")


def read_data(path: Path) -> str:
    """Reads a file that must be UTF-8 throughout."""
    return _read(path, "strict")


def _read(path: Path, errors: str) -> str:
    try:
        data = path.read_bytes()
        encoding = _declared_encoding(data) if guest_language(path) == "python" else "utf-8-sig"
        return TextIOWrapper(BytesIO(data), encoding, errors).read()
    except OSError as error:
        raise Unreadable(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"{path}:{line}: this is not {error.encoding.upper()} text; save the file as UTF-8") from None
    except (SyntaxError, LookupError, UnicodeError) as error:  # of the lines that may name an encoding
        raise Unreadable(f"{path}: {error}; save the file as UTF-8") from None


def _declared_encoding(data: bytes) -> str:
    """Returns the encoding that a Python file's coding line names, or UTF-8."""
    from tokenize import detect_encoding

    # It would refuse a first or second line that is not UTF-8, even in a comment.
    return detect_encoding(BytesIO(data.decode(errors="replace").encode()).readline)[0]
