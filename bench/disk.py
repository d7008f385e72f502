"""What this process has written."""

from pathlib import Path

import pytest


def bytes_written() -> int:
    """All that it has passed to `write`."""
    if not (counters := Path("/proc/self/io")).exists():
        pytest.skip("the bytes written are read from /proc")
    return int(counters.read_text().partition("wchar:")[2].split()[0])
