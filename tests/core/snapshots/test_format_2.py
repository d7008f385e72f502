"""What format 2 stores of Python, of constraints and of waiting programs must always open. See format_2.py."""

import asyncio
import json
import re
from base64 import b64decode
from itertools import permutations
from pathlib import Path

import pytest

from strobe import Environment, Suspended, Symbol, needs_approval
from strobe.logic import Knowledge
from tests.hardening.fuzz.forgery import body_of, entries_of
from tests.hardening.fuzz.python_internals import load_internals

ROOT = Path(__file__).parents[3]
FIXTURES = Path(__file__).parent / "fixtures" / "format-2"
WAITING = {
    "scheme": "(parallel-map (lambda (n) (if (= n 2) (refund n) (track n))) '(1 2 3))",
    "python": "import asyncio\nlast = track(3)\n[*await asyncio.gather(track(1), refund(2)), await last]",
}


async def track(order):
    return -order


GRANTS = {"track": track, "refund": needs_approval(track), "host": lambda first, by: [first, by]}


def granted(language):
    env = Environment(language=language)
    for name, function in GRANTS.items():
        env[name] = function
    return env


def restored(text):
    return Environment.restore(b64decode(text), grants=GRANTS)


def stored(name):
    return json.loads((FIXTURES / f"{name}.json").read_text(encoding="utf-8"))


def reading(env, source):
    return env.fork().eval(f"repr(({source}))")


def to_its_end(env):
    for _ in range(100):
        if not isinstance(result := env.resume(7), Suspended):
            return repr(result)
    raise AssertionError("it never ends")


def library_names():
    """The globals of the library's modules and its compiled built-ins, which saved code and values may mention."""
    load_internals()
    names = set(Environment(language="python").eval("import internals\n[*internals.compiled, *internals.known]"))
    for path in ROOT.glob("strobe/library/python/**/*.py"):
        module = "" if path.parent.name == "builtins" else f"{path.stem}:"
        found = re.findall(r"^(?:(?:async )?def |class |(?=\w+ = ))(\w+)", path.read_text("utf-8"), re.MULTILINE)
        names.update(module + name for name in found)
    return names


@pytest.mark.heavy("large snapshots")
def test_conversations_open_whole():
    saved = stored("conversations")
    base = Environment.restore(b64decode(saved["base"]))
    for snapshot, readings in saved["differences"]:
        env = Environment.restore(b64decode(snapshot), base=base)
        assert {source: reading(env, source) for source in readings} == readings


@pytest.mark.heavy("loads many modules")
def test_paused_programs_go_on():
    saved = stored("paused")
    found = {name: to_its_end(restored(snapshot)) for name, (snapshot, _) in saved.items()}
    assert found == {name: result for name, (_, result) in saved.items()}


@pytest.mark.parametrize("language", WAITING)
def test_an_approval_keeps_its_id_and_its_program(language):
    snapshot, name = stored("waiting")[language]
    assert asyncio.run(restored(snapshot).decide_async({name: True})) == [-1, -2, -3]


def difference(name):
    base, snapshot = stored("rarities")[name]
    return Environment.restore(b64decode(snapshot), base=restored(base))


def test_rare_values_of_scheme():
    env = difference("scheme")
    assert env.eval("(list (call-with-values (lambda () (car several)) +) (error-object-irritants fault))") == [3, [7]]
    assert env.eval("(quoted)") == (Symbol("a"), (Symbol("b"),))
    assert env.eval("(set-car! key 1) (hash-table-ref/default table key #f)") == Symbol("found")


def test_a_rope_and_a_list_that_outgrew_its_room():
    found = difference("python").eval("letter += '.'; letter, numbers, list(evens)")
    assert found == ("a" * 2000 + "b" * 9 + "é.", [*range(200), *range(50)], [0, 2, 4, 6, 8])


def tours():
    for a, b, c, d in permutations(range(1, 5)):
        after = dict(enumerate([a, b, c, d], 1))
        is_circuit = len({1, a, after[a], after[after[a]]}) == 4
        if is_circuit and a + b <= 6 and (a, c) in [(2, 1), (2, 4), (3, 2), (3, 4), (4, 2)]:
            figures = [
                a * b,
                a * b // c,
                a**d,
                abs(a - d),
                max(b, c),
                a & b,
                [b, c, d, b][a - 1],
                int(a < 4),
                [a, b].count(3),
            ]
            yield [a, b, c, d, *figures]


def test_a_kept_problem_has_its_constraints():
    kb = Knowledge(difference("prolog"))
    solved = "findall(_All, (constrained(tour, _Stops-_Figures), label(_Stops), append(_Stops, _Figures, _All)), Tours)"
    assert kb.first(solved)["Tours"] == [*tours()] != []
    assert kb.holds("constrain(tour, [A|_]-_, A #> 2)")
    assert kb.first(solved)["Tours"] == [tour for tour in tours() if tour[0] > 2]
    assert kb.first("findall(_N, price(_N), Prices)")["Prices"] == [*range(1, 7), *range(8, 102)]


def test_a_proof_goes_on_with_its_attributed_variables():
    assert difference("prolog").resume(0) == {"X": 6, "Y": 4, "Z": Symbol("woken")}


def test_every_tag_is_in_some_fixture():
    source = (ROOT / "core/snapshots/format.pxi").read_text(encoding="utf-8")
    tags = {int(number): name for name, number in re.findall(r"SAVED_(?!TAGS)(\w+) = (\d+)", source)}
    texts = [text for path in FIXTURES.glob("*.json") for text in re.findall(r'"(iVN0[^"]+)"', path.read_text("utf-8"))]
    snapshots = [*map(b64decode, texts), *(path.read_bytes() for path in FIXTURES.glob("*.snapshot"))]
    found = {tag for snapshot in snapshots for tag, _, _ in entries_of(body_of(snapshot))}
    assert found <= tags.keys() and [name for tag, name in tags.items() if tag not in found] == []


@pytest.mark.heavy("reads the whole library")
def test_the_library_has_every_name_that_format_2_may_mention():
    assert set((FIXTURES / "python-names.txt").read_text(encoding="utf-8").split()) - library_names() == set()
