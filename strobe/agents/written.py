"""A conversation's values as text for a person. Of its code only Python's `__repr__` runs, and leaves no trace."""

from itertools import takewhile
from operator import eq

from strobe.environment import Environment, Limits, call_library
from strobe.errors import StrobeError

# Enough to print any value that is worth reading. A partner may have made one that has no end in practice.
LIMITS = Limits(fuel=10_000_000, memory=None, seconds=None)
TOO_LARGE = "#<too large to print>"
LONGEST_VALUE = 1000
# How much of two long values is shown before the place where they part.
CONTEXT = 100


def value_text(environment: Environment, name: str) -> str:
    """Returns a global's value, or the clauses of a predicate such as likes/2."""
    try:
        if name in environment:
            return str(call_library(environment, "%global->text", name, keep=False, limits=LIMITS))
        functor, _, arity = name.rpartition("/")
        return str(call_library(environment, "%clauses->text", functor, int(arity), keep=False, limits=LIMITS)).rstrip()
    except StrobeError:
        return TOO_LARGE


def history_texts(environment: Environment, name: str) -> list[str]:
    """Returns each value that the global has had, oldest first."""
    try:
        texts: list[str] = call_library(environment, "%history->texts", name, keep=False, limits=LIMITS)
    except StrobeError:
        return [TOO_LARGE]
    return texts


def cut(text: str, start: int = 0) -> str:
    end = start + LONGEST_VALUE
    return f"{'...' * (start > 0)}{text[start:end]}{'...' * (end < len(text))}"


def cut_both(before: str, after: str) -> tuple[str, str]:
    """Cuts two texts so that the place where they part shows."""
    alike = sum(takewhile(bool, map(eq, before, after)))
    start = 0 if alike < LONGEST_VALUE - CONTEXT or before == after else alike - CONTEXT
    return cut(before, start), cut(after, start)
