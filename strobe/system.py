"""The grant that a trusted program gets: standard ports, files, the clock and the process.

These are the host functions behind library/system.scm, and behind `sys` and `time` for a Python guest. The core hides
the text of Python exceptions from guests, so a failure that the program should understand is returned instead, as a
tuple that holds the reason.
"""

from __future__ import annotations

import functools
import glob
import os
import sys
import time
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NoReturn

from strobe._core import OutputBuffer
from strobe.environment import call_library, grant

if TYPE_CHECKING:
    from strobe.environment import Environment

LONGEST_SLEEP = 1e9  # seconds; the system's timers overflow not far above


def grant_system(env: Environment, arguments: list[str]) -> Callable[[], object]:
    """Gives the environment and its forks the authority of this process. `arguments` is their command line.

    The result closes the files that they have left open. Unlike Python's exit, it can report a failure.
    """
    files = _OutputFiles()
    command_line = [_as_unicode(argument) for argument in arguments]
    grants: dict[str, Callable[..., object]] = {
        "%write-output": write_output,
        "%host-flush-output": _flush_output,
        "%host-write-error": _write_error,
        "%host-read-line": _reporting_failure(_read_line),
        "%host-read-input": _reporting_failure(_read_input),
        "%host-read-file": _reporting_failure(_read_file),
        "%host-create-file": _reporting_failure(files.create),
        "%host-write-file": _reporting_failure(_OutputFile.write),
        "%host-flush-file": _reporting_failure(_OutputFile.flush),
        "%host-close-file": _reporting_failure(files.close),
        "%host-file-exists?": os.path.exists,
        "%host-delete-file": _reporting_failure(os.remove),
        "%host-directory?": os.path.isdir,
        "%host-list-directory": _reporting_failure(lambda name: sorted(map(_as_unicode, os.listdir(name)))),
        "%host-match-files": lambda pattern: sorted(map(_as_unicode, glob.glob(pattern))),
        "%host-absolute-path": _reporting_failure(lambda name: _as_unicode(os.path.abspath(name))),
        "%host-change-directory": _reporting_failure(os.chdir),
        "%host-seconds": time.time,
        "%host-microseconds": lambda: time.perf_counter_ns() // 1000,
        "%host-sleep": lambda seconds: time.sleep(min(seconds, LONGEST_SLEEP)),
        "%host-arguments": lambda: command_line,
        "%host-variables": lambda: {_as_unicode(name): _as_unicode(value) for name, value in os.environ.items()},
        "%host-exit": _reporting_failure(files.flush_and_exit),
    }
    for name, function in grants.items():
        grant(env, name, function)
    if env.language == "python":
        call_library(env, "%set-arguments", command_line)
    return files.close_all


class _OutputFile(OutputBuffer):
    """Short texts wait in the buffer, which costs the program no host call."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, data: str | bytes) -> None:
        self._file.write(self.take().encode() + (data.encode() if isinstance(data, str) else data))

    def flush(self) -> None:
        self.write(b"")
        self._file.flush()

    def close(self) -> None:
        with self._file:
            self.write(b"")


class _OutputFiles:
    """The files that a program has open. Those it never closes are closed with the grant, or when Python exits."""

    def __init__(self) -> None:
        self._open: set[_OutputFile] = set()
        self.close_all = weakref.finalize(self, _close_all, self._open)

    def create(self, name: str, append: bool = False) -> _OutputFile:
        file = _OutputFile(Path(name).open("ab" if append else "wb"))  # noqa: SIM115 - the program closes it
        self._open.add(file)
        return file

    def close(self, file: _OutputFile) -> None:
        self._open.discard(file)
        file.close()

    def flush_and_exit(self, status: int) -> NoReturn:
        for file in list(self._open):
            file.flush()
        raise SystemExit(status)


def _close_all(files: set[_OutputFile]) -> None:
    with ExitStack() as closing:  # each of them, though another fails
        for file in files:
            closing.callback(file.close)


def _reporting_failure(function: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(function)
    def report(*arguments: object) -> object:
        try:
            return function(*arguments)
        except UnicodeDecodeError as error:
            return (f"the text is not {error.encoding.upper()}",)
        except OSError as error:
            return (error.strerror or str(error),)
        except ValueError as error:
            return (str(error),)

    return report


def _as_unicode(text: str) -> str:
    """Python keeps undecodable bytes from the system as lone surrogates, which are not Scheme characters."""
    return text.encode(errors="replace").decode()


def write_output(text: str) -> None:
    """Once nobody reads the output, as after `| head`, the program ends in a way that it cannot catch."""
    try:
        sys.stdout.write(text)
    except BrokenPipeError:
        raise SystemExit(1) from None


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        raise SystemExit(1) from None


def _write_error(text: str) -> None:
    _flush_output()  # keeps the order where both go to one place
    sys.stderr.write(text)
    sys.stderr.flush()


def _read_line() -> str:
    _flush_output()  # shows a prompt that has no line end
    return _as_unicode(sys.stdin.readline()).removeprefix("\ufeff")


def _read_input(size: int, is_line: bool, is_binary: bool) -> str | bytes:
    stream = sys.stdin.buffer if is_binary else sys.stdin
    return stream.readline(size) if is_line else stream.read(size)


def _read_file(name: str, binary: bool, errors: str = "strict") -> str | bytes:
    return Path(name).read_bytes() if binary else Path(name).read_text(encoding="utf-8-sig", errors=errors)
