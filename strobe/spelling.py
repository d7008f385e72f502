"""The likely spelling of a name that was not found. No fuel pays for the search, so each part of it is bounded."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches
from heapq import nlargest

from strobe.places import Frame

SEARCHED_FRAMES = 1000
SEARCHED_CHARACTERS = 100_000
MOST_KNOWN_NAMES = 10_000
LONGEST_NAME = 40
LIKELY_NAMES = 50


def searched_text(frames: Sequence[Frame]) -> str:
    """Returns the start of each of the frames' sources, which has local variables and what the failed turn defined."""
    texts = {id(text): text for _, _, text, _ in frames[:SEARCHED_FRAMES]}.values()
    return " ".join(text[: SEARCHED_CHARACTERS // len(texts)] for text in texts)


def likely_spelling(name: str, candidates: Iterable[str]) -> str | None:
    if len(name) > LONGEST_NAME:
        return None
    matcher = SequenceMatcher(b=name)

    def likeness(candidate: str) -> float:
        matcher.set_seq1(candidate)
        return matcher.quick_ratio()

    short = sorted({each for each in candidates if each != name and len(each) <= LONGEST_NAME})
    return next(iter(get_close_matches(name, nlargest(LIKELY_NAMES, short, likeness), n=1, cutoff=0.7)), None)
