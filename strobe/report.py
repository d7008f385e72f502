"""The parts of an error's report: its source line, a likely spelling and a backtrace."""

import re
from collections.abc import Iterable
from itertools import groupby, islice

from strobe.places import Frame, describe_place, line_and_column, source_line

NAME_CHARACTER = r"""[^\s()\[\]"';`,|\udc80-\udcff]"""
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
    source = source_line(text, line).replace("\t", " ")
    skipped = max(0, column - WIDTH + 20)
    return [f"  {line} | {source[skipped : skipped + WIDTH]}", f"  {' ' * len(str(line))} | {'^':>{column - skipped}}"]


def frame_lines(frame: Frame) -> list[str]:
    procedure, file, text, offset = frame
    return [describe_place(procedure, file, *line_and_column(text, offset)), *excerpt(frame)]


def suggestion(unbound: str, known_names: Iterable[str], frames: tuple[Frame, ...]) -> list[str]:
    from strobe.spelling import MOST_KNOWN_NAMES, likely_spelling, searched_text

    sources = searched_text(frames)
    if unbound in known_names and "define-library" in sources:
        return [f"A library sees only what it imports. Is {unbound} imported?"]
    close = likely_spelling(
        unbound, [*re.findall(f"{NAME_CHARACTER}+", sources), *islice(known_names, MOST_KNOWN_NAMES)]
    )
    return [f"Did you mean {close}?"] if close else []


def backtrace(frames: tuple[Frame, ...]) -> list[str]:
    lines = []
    for (procedure, file, text, offset), run in groupby(frames):
        count = len(list(run))
        place = describe_place(procedure, file, *line_and_column(text, offset))
        lines.append(f"  {place}" + (f" ({count} times)" if count > 1 else ""))
    return ["Backtrace, innermost first:", *lines] if len(frames) > 1 else []
