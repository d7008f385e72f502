"""What the runners of public test programs share: which programs count, and how one is run."""

import ast
import io
import multiprocessing
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import NamedTuple

import strobe

# The modules that guests are promised. A program that imports any other is not counted.
MODULES = frozenset([
    "__future__", "abc", "asyncio", "base64", "bisect", "calendar", "cmath", "collections", "collections.abc",
    "contextlib", "copy", "csv", "dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "hashlib",
    "heapq", "io", "itertools", "json", "math", "operator", "pprint", "random", "re", "statistics", "string", "sys",
    "textwrap", "time", "typing", "unicodedata", "uuid", "zoneinfo",
])  # fmt: skip


class Outcome(NamedTuple):
    output: str = ""
    failure: str = ""


def imports(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""


def as_guest(source: str, output: io.StringIO) -> None:
    strobe.Environment(strobe.Limits(fuel=None, memory=2**30), language="python", output=output).eval(source)


def send_outcome(run: Callable[[str, io.StringIO], None], source: str, parent: Connection) -> None:
    output = io.StringIO()
    try:
        run(source, output)
    except Exception as error:
        parent.send(Outcome(failure=f"{type(error).__name__}: {error}"))
    else:
        parent.send(Outcome(output.getvalue()))


def outcome(run: Callable[[str, io.StringIO], None], source: str, cap: float) -> Outcome:
    """Runs a program in a process of its own, so that a crash or a hang fails that program alone."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=send_outcome, args=(run, source, sender))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(cap) else Outcome(failure=f"no result in {cap:g} s")
    except EOFError:
        return Outcome(failure="the process died")
    finally:
        process.kill()
        process.join()
        receiver.close()
