"""An error as a person wants to read it."""

from __future__ import annotations

import re
from itertools import groupby
from typing import TYPE_CHECKING

from strobe.errors import StrobeError, describe_place, line_and_column

if TYPE_CHECKING:
    from strobe.errors import Frame

NAME_CHARACTER = r"""[^\s()\[\]"';`,|]"""
WIDTH = 100


def find_name(name: str, text: str, offset: int) -> int:
    """Only lists have positions, so this finds the name's first use from `offset` on, or stays there."""
    for token in re.compile(rf'"(?:\\.|[^"\\])*"|;.*|#\\.|{NAME_CHARACTER}+|[()\[\]]').finditer(text, offset):
        if token.group() == name:
            return token.start()
    return offset


def excerpt(frame: Frame) -> list[str]:
    _, _, text, offset = frame
    line, column = line_and_column(text, offset)
    source = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"), maxsplit=line)[line - 1].replace("\t", " ")
    skipped = max(0, column - WIDTH + 20)
    return [f"  {line} | {source[skipped : skipped + WIDTH]}", f"  {' ' * len(str(line))} | {'^':>{column - skipped}}"]


def suggestion(error: StrobeError) -> list[str]:
    from difflib import get_close_matches

    if error._unbound is None:
        return []
    if error._unbound in error._known_names and "define-library" in "".join({frame[2] for frame in error._frames}):
        return [f"A library sees only what it imports. Is {error._unbound} imported?"]
    # The text supplies local variables, and what the failed turn had defined.
    written = set(re.findall(f"{NAME_CHARACTER}+", " ".join({text for _, _, text, _ in error._frames})))
    candidates = sorted((written | set(error._known_names)) - {error._unbound})
    return [f"Did you mean {name}?" for name in get_close_matches(error._unbound, candidates, n=1, cutoff=0.7)]


def backtrace(frames: tuple[Frame, ...]) -> list[str]:
    lines = []
    for (procedure, file, text, offset), run in groupby(frames):
        count = len(list(run))
        place = describe_place(procedure, file, *line_and_column(text, offset))
        lines.append(f"  {place}" + (f" ({count} times)" if count > 1 else ""))
    return ["Backtrace, innermost first:", *lines] if len(frames) > 1 else []


def write_report(error: StrobeError) -> str:
    lines = [f"error: {error}", *(excerpt(error._frames[0]) if error._frames else [])]
    if error.__cause__ is not None:
        lines.append(f"Caused by {type(error.__cause__).__name__}: {error.__cause__}")
    return "\n".join(lines + suggestion(error) + backtrace(error._frames))
