"""A generator that only passes on what another yields runs no instruction for it, and is still saved whole."""

import strobe

PROGRAM = """
from strobe import suspend

def asking():
    yield "first"
    yield "second"
    yield suspend("question")
    yield "last"
    return 0

def relay(inner):
    depth = (yield from inner) + 1
    yield depth
    return depth

items = relay(relay(relay(asking())))
"""


def test_a_turn_can_be_suspended_and_saved_inside_relays(collector):
    env = strobe.Environment(language="python")
    env.eval(PROGRAM)
    assert isinstance(env.eval("[item for item in items]"), strobe.Suspended)
    for each in (env.fork(), strobe.Environment.restore(env.snapshot()), env):
        assert each.resume("answer") == ["first", "second", "answer", "last", 1, 2, 3]


def test_relays_go_on_after_a_fork_and_a_restore(collector):
    env = strobe.Environment(language="python")
    env.eval(PROGRAM.replace('suspend("question")', "'third'"))
    assert env.eval("[next(items) for _ in range(3)]") == ["first", "second", "third"]
    for each in (env.fork(), strobe.Environment.restore(env.snapshot()), env):
        assert each.eval("list(items)") == ["last", 1, 2, 3]
