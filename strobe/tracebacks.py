"""The report of a Python guest's uncaught exception, as CPython prints one."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, islice

from strobe.places import Frame, GuestException, source_line
from strobe.spelling import MOST_KNOWN_NAMES, likely_spelling, searched_text

WIDTH = 200
REPEATS_SHOWN = 3
# A guest chooses its texts and frames, and no fuel pays for a report, so each part of the work has a bound.
FRAMES_SHOWN = 1000
PATH_WIDTH = 1000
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
    lines = [f"  [{len(frames) - FRAMES_SHOWN} earlier frames are not shown]"] * (len(frames) > FRAMES_SHOWN)
    frames = frames[:FRAMES_SHOWN]
    places = lines_of(frames)
    for (function, file, text_id, offset), run in groupby(
        ((function or "<module>")[:WIDTH], (file or "<string>")[:PATH_WIDTH], id(text), offset)
        for function, file, text, offset in reversed(frames)
    ):
        count, (line, source) = len(list(run)), places[text_id, offset]
        lines += [f'  File "{file}", line {line}, in {function}', f"    {source}"] * min(count, REPEATS_SHOWN)
        if count > REPEATS_SHOWN:
            more = count - REPEATS_SHOWN
            lines.append(f"  [Previous line repeated {more} more time{'s' * (more > 1)}]")
    return lines


def lines_of(frames: list[Frame]) -> dict[tuple[int, int], tuple[int, str]]:
    """Returns the number and the start of each frame's line, by its text's id and its offset, in one pass."""
    texts, found = {id(text): text for _, _, text, _ in frames}, {}
    for text_id, places in groupby(sorted({(id(text), offset) for _, _, text, offset in frames}), lambda each: each[0]):
        text, line, done, source = texts[text_id], 1, 0, None
        for _, offset in places:
            passed = text[done:offset]
            line += passed.count("\n") + passed.count("\r") - passed.count("\r\n")
            start = max(passed.rfind("\n"), passed.rfind("\r")) + 1
            if start or source is None:
                source = source_line(text[done + start : done + start + 10 * WIDTH], 1).strip()[:WIDTH]
            found[text_id, offset], done = (line, source), offset
    return found


def suggestion(summary: str, details: str, frames: list[Frame], known_names: Iterable[str]) -> str:
    """Gives a likely spelling of a name or an attribute that was not found, as the end of a sentence."""
    words = set(re.findall(r"[^\W\d]\w*", searched_text(frames)))
    if found := re.fullmatch(r"NameError: name '(\w+)' is not defined", summary):
        name, candidates = found[1], words.union(islice(known_names, MOST_KNOWN_NAMES))
    elif found := re.fullmatch(NO_ATTRIBUTE, summary):
        kind = BUILT_IN_TYPES.get(found[1])
        name, candidates = found[2], set(dir(kind)) if kind else set(re.findall(r"\w+", details)) or words
    else:
        return ""
    return f". Did you mean: '{close}'?" if (close := likely_spelling(name, candidates)) else ""
