"""What format 2 stores of Python and of waiting programs must always open.

`python -m tests.core.snapshots.test_format_2` writes the fixtures again: do that only before the format's release.
"""

import asyncio
import json
import random
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path

import pytest

from strobe import Environment, EvalError, Suspended, needs_approval
from tests.core.snapshots import python_programs
from tests.core.snapshots.test_python_state import PAUSES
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


@pytest.mark.heavy("reads the whole library")
def test_the_library_has_every_name_that_format_2_may_mention():
    assert set((FIXTURES / "python-names.txt").read_text(encoding="utf-8").split()) - library_names() == set()


def text_of(snapshot):
    return b64encode(snapshot).decode()


def conversations():
    base, differences = Environment(language="python"), []
    base.eval(python_programs.BASE)
    for seed in range(4):
        chance, env, readings = random.Random(seed), base.fork(), {}
        for _ in range(120):
            with suppress(EvalError):
                env.eval(python_programs.filled(chance.choice(python_programs.STATEMENTS), chance))
        for source in [python_programs.filled(each, chance) for each in python_programs.READINGS]:
            with suppress(EvalError):
                readings[source] = reading(env, source)
        differences.append([text_of(env.snapshot(base=base)), readings])
    return {"base": text_of(base.snapshot()), "differences": differences}


def paused():
    found = {}
    for name, (source, _) in PAUSES.items():
        env = granted("python")
        env.eval(f"from strobe import suspend\n{source}")
        found[name] = [text_of(env.snapshot()), to_its_end(env)]
    return found


def waiting():
    found = {}
    for language, source in WAITING.items():
        env = granted(language)
        (approval,) = asyncio.run(env.eval_async(source)).value
        found[language] = [text_of(env.snapshot()), approval.id]
    return found


if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    for make in conversations, paused, waiting:
        (FIXTURES / f"{make.__name__}.json").write_text(json.dumps(make(), indent=1) + "\n", encoding="utf-8")
    (FIXTURES / "python-names.txt").write_text("\n".join(sorted(library_names())) + "\n", encoding="utf-8")
