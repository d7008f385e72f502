"""No fuel pays for the report of a guest's error, so what goes into one is bounded."""

import pytest

from strobe import Environment, EvalError
from strobe.spelling import SEARCHED_CHARACTERS


def report_of(language, source):
    with pytest.raises(EvalError) as caught:
        Environment(language=language).eval(source)
    return caught.value.report()


@pytest.mark.parametrize(
    ("language", "comment", "program"),
    [("python", "#", "(lambda quantity: quantty)(1)"), ("scheme", ";", "(let ((quantity 1)) quantty)")],
)
def test_only_the_start_of_a_long_source_is_searched_for_a_spelling(language, comment, program):
    padding = comment * SEARCHED_CHARACTERS
    assert "Did you mean" in report_of(language, f"{program}\n{padding}")
    assert "Did you mean" not in report_of(language, f"{padding}\n{program}")


def test_frames_of_one_source_get_their_own_lines():
    source = "def even(n):\r\n    return odd(n - 1)\n\ndef odd(n):\n    return even(n - 1) if n > 0 else 1 / 0\neven(5)"
    lines = report_of("python", source).splitlines()
    assert lines[-5:-1] == [
        '  File "<string>", line 2, in even',
        "    return odd(n - 1)",
        '  File "<string>", line 5, in odd',
        "    return even(n - 1) if n > 0 else 1 / 0",
    ]
