"""What Strobe gives its guests."""

__all__ = ["suspend"]


def suspend(value=None, /):
    """Commits the turn, whose result is `Suspended(value)`. Gives the answer with which the host resumes it."""
    return _granted("suspend")(value)
