"""Runs Scheme whose comments say what it gives.

Each paragraph gets a fresh environment, and each form, which starts in the first column, is one turn. After a form,
`;=> TEXT` gives what `write` prints for its value, and `;!! TEXT` gives part of the error that it raises.
"""

import io
import re

import pytest

import strobe

FORM = re.compile(r"^[^\s;].*(?:\n[ \t].*)*", re.MULTILINE)
EXPECTATION = re.compile(r";(=>|!!) (.*)")


def checked_paragraphs(name, text):
    checked = [paragraph for paragraph in text.split("\n\n") if EXPECTATION.search(paragraph)]
    return [pytest.param(paragraph, id=f"{name}-{number}") for number, paragraph in enumerate(checked, 1)]


def mismatch(env, output, form):
    """What went otherwise than the form's comment says, or None."""
    expectation = EXPECTATION.search(form)
    if expectation is None:
        env.eval(form)
        return None
    marker, expected = expectation.groups()
    start = output.tell()
    try:
        env.eval(f"(write {form}\n)" if marker == "=>" else form)
    except (strobe.EvalError, strobe.ReadError) as error:
        return None if marker == "!!" and expected in error.message else f"raised {error}"
    written = output.getvalue()[start:]
    return None if marker == "=>" and written == expected else f"gave {written or 'no error'}"


def check(paragraph):
    output = io.StringIO()
    env = strobe.Environment(output=output)
    failures = [f"{form}\n{problem}" for form in FORM.findall(paragraph) if (problem := mismatch(env, output, form))]
    assert not failures, "\n\n".join(failures)
