"""The report of a Python guest's uncaught exception, as CPython prints one."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import groupby

from strobe.places import Frame, GuestException, line_and_column, source_line

WIDTH = 200
REPEATS_SHOWN = 3
LINKS = {
    "cause": "The above exception was the direct cause of the following exception:",
    "context": "During handling of the above exception, another exception occurred:",
}
NO_ATTRIBUTE = r"AttributeError: (?:type object |module )?'([\w.]+)'(?: object)? has no attribute '(\w+)'"
BUILT_IN_TYPES = {kind.__name__: kind for kind in (bytes, dict, float, frozenset, int, list, set, str, tuple)}


def traceback(chain: Sequence[GuestException], known_names: Iterable[str], cause: BaseException | None) -> str:
    """The chain starts with the exception that was raised last. `cause` is the host's exception behind it."""
    lines = [] if cause is None else [f"{type(cause).__name__}: {cause}", "", LINKS["cause"], ""]
    for summary, details, link, frames in reversed(chain):
        lines += ["Traceback (most recent call last):", *frame_lines(frames)] if frames else []
        lines += [summary + suggestion(summary, details, frames, known_names), *details.splitlines()]
        lines += ["", LINKS[link], ""] if link in LINKS else []
    return "\n".join(lines)


def outline(chain: Sequence[GuestException], most: int) -> list[str]:
    """Returns the lines of a traceback with at most so many frames in all, which go first to the last exception."""
    lines: list[str] = []
    for summary, _, link, frames in chain:
        shown = ["Traceback (most recent call last):", *frame_lines(frames[:most])] if frames else []
        lines[:0] = [*shown, summary[:WIDTH], *(["", LINKS[link], ""] if link in LINKS else [])]
        if (most := most - max(1, len(frames))) <= 0:
            break
    return lines


def frame_lines(frames: list[Frame]) -> list[str]:
    lines = []
    for (function, file, text, offset), run in groupby(reversed(frames)):
        count, line = len(list(run)), line_and_column(text, offset)[0]
        source = source_line(text, line).strip()
        place = f'  File "{file or "<string>"}", line {line}, in {function or "<module>"}'
        lines += [place, f"    {source[:WIDTH]}"] * min(count, REPEATS_SHOWN)
        if count > REPEATS_SHOWN:
            more = count - REPEATS_SHOWN
            lines.append(f"  [Previous line repeated {more} more time{'s' * (more > 1)}]")
    return lines


def suggestion(summary: str, details: str, frames: list[Frame], known_names: Iterable[str]) -> str:
    """Gives a likely spelling of a name or an attribute that was not found, as the end of a sentence."""
    # The text supplies local variables and attributes, and what the failed turn had defined.
    words = {word for text in {text for _, _, text, _ in frames} for word in re.findall(r"[^\W\d]\w{0,99}", text)}
    if found := re.fullmatch(r"NameError: name '(\w+)' is not defined", summary):
        name, candidates = found[1], words.union(known_names)
    elif found := re.fullmatch(NO_ATTRIBUTE, summary):
        kind = BUILT_IN_TYPES.get(found[1])
        name, candidates = found[2], set(dir(kind)) if kind else set(re.findall(r"\w+", details)) or words
    else:
        return ""
    close = get_close_matches(name, sorted(candidates - {name}), n=1, cutoff=0.7)
    return f". Did you mean: '{close[0]}'?" if close else ""
