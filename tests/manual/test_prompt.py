"""The pages that a newcomer starts with can be typed at Python's prompt, which is stricter than doctest."""

import codeop

import pytest

from tests.manual.pages import blocks_of


@pytest.mark.parametrize("page", ["README.md", "tutorial.md"])
def test_every_statement_is_complete_before_the_next(page):
    typed = [line for block in blocks_of(page, "pycon") for line in block.splitlines() if line[:3] in (">>>", "...")]
    assert typed
    pending = []
    for line in typed:
        assert line.startswith("..." if pending else ">>>"), line
        pending.append(line[4:])
        if codeop.compile_command("\n".join(pending)):
            pending = []
    assert pending == []
