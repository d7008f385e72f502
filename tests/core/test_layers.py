"""The check that each folder of the core uses only those below it."""

import pytest

pytest.importorskip("Cython", reason="the check uses Cython's parser")

from ci.core_layers import violations

DEFINITIONS = """
cdef enum Colour:
    RED
cdef struct Point:
    int x
cdef class Thing:
    pass
cdef int count = 0
cdef int run(int n):
    return n
"""


@pytest.fixture
def check(tmp_path):
    """Writes a small core, and returns what is wrong with it."""

    def run(files, hooks=None):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n", encoding="utf-8")
        return [message.removeprefix(f"{tmp_path}/") for message in violations(tmp_path, hooks or {})]

    return run


@pytest.mark.parametrize(
    ("use", "name"),
    [
        ("return run(1)", "run"),
        ("return RED", "RED"),
        ("return count", "count"),
        ("global count; count = 1", "count"),
        ("cdef Colour colour", "Colour"),
        ("cdef int counts[RED]", "RED"),
        ("return sizeof(Point*)", "Point"),
        ("return (<Thing>item).size", "Thing"),
        ("return f'{count}'", "count"),
        ("return any(run(each) for each in item)", "run"),
        ("return {each: RED for each in item}", "RED"),
    ],
)
def test_a_use_from_below_fails(check, use, name):
    found = check({"vm/upper.pxi": DEFINITIONS, "heap/lower.pxi": f"cdef f(item):\n    {use}"})
    assert found == [f"heap/lower.pxi:2: heap may not use {name}, from vm/upper.pxi"]


def test_a_use_from_above_or_within_passes(check):
    uses = {f"{layer}/user.pxi": "run(RED)" for layer in ("heap", "vm", "languages/scheme/primitives", "host")}
    assert check({"heap/lower.pxi": DEFINITIONS, **uses}) == []


def test_locals_members_and_comments_are_no_uses(check):
    text = 'cdef f(int run, RED):\n    "Thing"\n    count = run.Point  # Colour\n    return count, RED'
    assert check({"vm/upper.pxi": DEFINITIONS, "heap/lower.pxi": text}) == []


@pytest.mark.parametrize(("user", "owner"), [("scheme", "prolog"), ("prolog", "scheme")])
def test_one_language_may_not_use_another(check, user, owner):
    (message,) = check({f"languages/{owner}/a.pxi": DEFINITIONS, f"languages/{user}/b.pxi": "run(1)"})
    assert f"languages/{user} may not use run" in message


def test_a_hook_is_only_for_the_layers_that_are_listed(check):
    files = {"vm/a.pxi": DEFINITIONS, "heap/b.pxi": "run(1)", "runtime/c.pxi": "run(1)"}
    assert check(files, {"run": ["heap"]}) == ["runtime/c.pxi:1: runtime may not use run, from vm/a.pxi"]


def test_a_hook_that_is_not_needed_fails(check):
    assert check({"vm/a.pxi": DEFINITIONS}, {"run": ["heap"]}) == ["heap no longer needs the hook run"]


@pytest.mark.parametrize("name", ["flat.pxi", "other/file.pxi", "languages/flat.pxi"])
def test_a_file_in_no_layer_fails(check, name):
    assert check({name: "pass"}) == [f"{name}: is in no layer"]
