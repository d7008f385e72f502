"""What a model gets back from a program that calls tools, and what it is told of a Python environment."""

import asyncio

import pytest

from strobe import Environment, needs_approval
from strobe.environment import grant
from strobe.integrations import guide, programs
from strobe.integrations.output import write_output


class Secret:
    def __repr__(self):
        return "hunter2"


def environment(language):
    async def ship(order: int, *, express: bool = False) -> str:
        """Ships it.

        More."""
        if order < 0:
            await asyncio.Event().wait()
        if not order:
            raise ValueError("hunter2")
        return f"parcel {order}"

    made = Environment(language=language)
    grant(made, "%write-output", write_output)
    made["ticket"], made["ship"], made["handle"] = (lambda text: {"id": 17}), ship, lambda: [Secret()]
    made["refund"] = needs_approval(lambda amount: amount)
    return made


def run(env, source):
    return asyncio.run(programs.run_async(env, source))


@pytest.mark.parametrize(
    ("rest", "warning"),
    [
        ("asyncio.create_task(ship(-1))", "nothing awaited ship(), so it was cancelled and may not have run"),
        ("asyncio.create_task(pay(1)); await ship(1); await ship(1)", "pay(), so it was cancelled and did not run"),
        ("await asyncio.create_task(ship(1))", None),
        ("task = asyncio.create_task(ship(-1)); await ship(1); task.cancel()", None),
    ],
)
def test_the_reply_names_a_call_that_nothing_awaited(rest, warning):
    async def pay(amount):
        raise AssertionError

    (env := environment("python"))["pay"] = needs_approval(pay)
    *displayed, value = run(env, f"import asyncio; await asyncio.sleep(0); {rest}; 7").text.splitlines()
    assert (value, [warning in each for each in displayed]) == ("7", [True] * bool(warning))


def calls_in(outcome):
    return outcome.text.partition("so do not repeat them:\n  ")[2].split("\n  ")


def test_python_gives_its_output_and_the_repr_of_its_value():
    env = environment("python")
    assert [run(env, each).text for each in ("x = 1", "print(x)\nawait ship(x)")] == ["# no value", "1\n'parcel 1'"]


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("scheme", """(ticket "late") (handle) (parallel-map ship '(1 -1 0))"""),
        ("python", "import asyncio\nticket('late'); handle()\nawait asyncio.gather(ship(1), ship(-1), ship(0))"),
    ],
)
def test_a_failure_lists_the_calls_that_had_run(language, source):
    outcome = run(environment(language), source)
    assert calls_in(outcome) == [
        "ticket('late') gave {'id': 17}",
        "handle() gave [<Secret>]",
        "ship(1) gave 'parcel 1'",
        "ship(-1) was cut short, and may have taken effect",
        "ship(0) failed",
    ]
    assert "hunter2" not in outcome.text


def test_many_calls_of_one_tool_hide_no_other():
    lines = calls_in(run(environment("python"), "ticket('a')\nfor n in range(1, 501): await ship(n)\nship(9)\n1 / 0"))
    assert lines[:3] == ["490 earlier calls of ship", "ticket('a') gave {'id': 17}", "ship(491) gave 'parcel 491'"]
    assert len(lines) == 12


def test_the_calls_of_another_environment_are_not_listed():
    env, other = environment("scheme"), environment("scheme")
    env["delegate"] = lambda: other.eval('(ticket "private") 1')
    assert calls_in(run(env, "(delegate) (car 1)")) == ["delegate() gave 1"]


def test_another_environment_that_waits_takes_none_of_the_output():
    env, other = environment("scheme"), environment("scheme")
    env["delegate"] = lambda: len(other.eval("(refund 5)").value)
    assert run(env, '(display "mine") (delegate)').text == "mine\n1"


def test_output_and_calls_from_before_an_approval_come_with_the_end():
    env = environment("python")
    waiting = run(env, "print('before'); ticket('a'); refund(250); print('after'); 1 / 0")
    (approval,) = waiting.approvals
    assert waiting.text == f"The program is waiting for approval of:\n{approval.id}: refund(amount=250)"
    outcome = programs.decide(env, {approval.id: True})
    assert outcome.text.startswith("before\nafter\nTraceback") and programs.PARTLY_KEPT in outcome.text
    assert calls_in(outcome) == ["ticket('a') gave {'id': 17}", "refund(250) gave 250"]


def test_python_is_described_without_running_any_of_it():
    env = environment("python")
    del env["handle"], env["refund"], env["ticket"]
    env.eval('''
import json as j
from decimal import Decimal
class Trap:
    """Never ends."""
    def __repr__(self):
        while True: pass
async def total(
    items: list[int],  # in cents: whole
    sep: str = ":#",
) -> int:
    """Adds up."""
rows = [Trap(), {"a": (Decimal("1.50"),)}, *range(10**5)]
twice = lambda n=2: 2 * n''')
    assert guide.bindings(env) == [
        "class Decimal  # " + env.eval("' '.join(Decimal.__doc__.split())"),
        "class Trap  # Never ends.",
        "import json as j",
        "rows = [<Trap>, {'a': (Decimal('1.50'),)}, 0, 1, 2, 3, 4, 5, ...]",
        "async def ship(order: int, *, express: bool = False) -> str  # Ships it.",
        'async def total(items: list[int], sep: str = ":#") -> int  # Adds up.',
        "twice = lambda n=2: ...",
    ]
