"""How planning fails. Running out of time, memory or fuel is a `strobe.LimitError`."""

from strobe.errors import StrobeError

SHOWN_LENGTH = 70


class ModelError(StrobeError):
    """A domain, a problem or a plan is not well-formed, or uses a feature that is not supported."""


class NoPlan(StrobeError):
    """The search has proved that no plan exists."""

    def __init__(self, message: str = "no plan exists") -> None:
        super().__init__(message)


class Undecided(StrobeError):
    """The search has ended with no plan, but one may exist that it cannot find."""


class InvalidPlan(StrobeError):
    """A plan does not solve its problem."""


class StepFailed(StrobeError):
    """Raised by whatever performs a step, to say that it could not."""


def printable(text: str) -> str:
    """Returns `text` with an escape sequence for each character that cannot be printed."""
    return "".join([each if each.isprintable() else repr(each)[1:-1] for each in text])


def shown(item: object) -> str:
    """Returns the start of `item` as printable text, for quoting in an error message."""
    text = str(item)
    start = printable(text[:SHOWN_LENGTH])
    return start if len(text) <= SHOWN_LENGTH else f"{start}..."
