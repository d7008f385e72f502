"""The annotated programs in examples/ give what they say."""

from pathlib import Path

import pytest

from tests.core.languages.scheme.annotated import check, checked_paragraphs

FILES = sorted(Path(__file__).parent.glob("examples/*.scm"))


@pytest.mark.parametrize(
    "paragraph", [each for path in FILES for each in checked_paragraphs(path.stem, path.read_text(encoding="utf-8"))]
)
def test_example(paragraph):
    check(paragraph)
