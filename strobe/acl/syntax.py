"""What the readers and the writer of messages share, beyond the trees of `strobe.trees`."""

MAX_LENGTH = 16 << 20


def excerpt(text: str) -> str:
    """A stranger's text, made short and printable for an error."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
