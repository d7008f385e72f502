"""Snapshots of Python guests, each forged to break one thing that compiled code relies on."""

import pytest

from strobe import Environment, EvalError, Limits, SnapshotError, snapshots
from strobe.environment import version_of
from tests.hardening.fuzz.forgery import body_of, encoded_entry, entries_of, with_body

VARIABLE, CHANGE, SHARED, TUPLE, LIST, BYTE_ARRAY, DICT, SET, RANGE, ITERATOR = 25, 55, 61, 64, 65, 66, 67, 68, 70, 72
CLASS, INSTANCE, FUNCTION, SIGNATURE, GENERATOR, PAUSED_FRAME, EXIT, STORE, LOOKUP = 73, 74, 75, 76, 78, 79, 81, 83, 85
RESIZED, ROPE = 86, 87
FALSE, NOTHING, NONE = 3, 11, 15
MUTABLE = 32
OBJECT = "class C(list):\n    def __init__(self): self.a = 1\nx = C()"
FUNCTIONS = "def f(a, b=1):\n    def g(): return a\n    for c in a:\n        if c: break\n    yield g\nx = f([1])"
APPENDED = "x = 'a' * 2000 + 'b' * 500 + 'c' * 500"


def integer(number):
    return (number << 1 ^ number >> 63) << 2


def forged(snapshot, tag, place, field):
    """Replaces that field of each entry with the tag. A tuple stands for the first entry that has the tag in it."""
    entries = entries_of(body_of(snapshot))
    if isinstance(field, tuple):
        field = [entry[0] for entry in entries].index(field[0]) << 2 | 1
    parts = [
        encoded_entry(tag, [*fields[:place], field, *fields[place + 1 :]]) if found == tag else part
        for found, fields, part in entries
    ]
    return with_body(snapshot, b"".join(parts))


def holding(source):
    environment = Environment(language="python")
    environment.eval(source)
    return environment


@pytest.mark.parametrize(
    ("source", "tag", "place", "field", "problem"),
    [
        ("x = [1]", LIST, 0, integer(2), "a list that grows is malformed"),
        ("x = [1]", LIST, 0, integer(-1), "malformed"),
        ("x = [(1,)]", LIST, 1, (TUPLE,), "malformed"),
        ("x = [1]", STORE, 0, integer(1 << 30), "a store is too large"),
        ("x = [1, 2]", STORE, 0, integer(1), "more items than room"),
        ("x = bytearray(3)", BYTE_ARRAY, 0, integer(99), "a bytearray is malformed"),
        ("x = {1: 2}", DICT, 1, integer(99), "a dict is malformed"),
        ("x = dict.fromkeys(range(20))", LOOKUP, 0, integer(4), "a dict is malformed"),
        ("x = dict.fromkeys(range(20))", LOOKUP, 0, integer(20), "a dict is malformed"),
        ("x = {1}", LOOKUP, 0, integer(56), "a set is malformed"),
        ("x = {1}", SET, 1, integer(9), "a set is malformed"),
        (APPENDED, ROPE, 0, (ROPE,), "a text is malformed"),
        (APPENDED, ROPE, 0, integer(1), "a text is malformed"),
        (APPENDED, ROPE, 1, (ROPE,), "a text is malformed"),
        (APPENDED, ROPE, 1, NONE, "a text is malformed"),
        (f"{APPENDED}\nclass C(str): pass\ny = C('d')", INSTANCE, 2, (ROPE,), "an instance is malformed"),
        ("x = range(3)", RANGE, 2, integer(0), "a range is malformed"),
        ("x = iter([])", ITERATOR, 0, integer(500), "an iterator is malformed"),
        (OBJECT, CLASS, 0, (CLASS,), "a class is malformed"),
        (OBJECT, CLASS, 2, (TUPLE,), "a class is malformed"),
        (OBJECT, CLASS, 4, (TUPLE,), "a class is malformed"),
        (OBJECT, CLASS, 5, integer(9), "a class is malformed"),
        (OBJECT, CLASS, 6, integer(3), "a class is malformed"),
        (OBJECT, CLASS, 7, integer(500), "a class is malformed"),
        (OBJECT, INSTANCE, 0, (SHARED,), "an instance is malformed"),
        (OBJECT, INSTANCE, 1, NONE, "an instance is malformed"),
        (OBJECT, INSTANCE, 2, (DICT,), "an instance is malformed"),
        (FUNCTIONS, FUNCTION, 1, NONE, "attributes is malformed"),
        (FUNCTIONS, SIGNATURE, 2, integer(3), "a signature is malformed"),
        (FUNCTIONS, SIGNATURE, 3, integer(7), "a signature is malformed"),
        (FUNCTIONS, GENERATOR, 1, (LIST,), "a generator is malformed"),
        (FUNCTIONS, PAUSED_FRAME, 0, NOTHING, "a generator has no frame"),
        (FUNCTIONS, EXIT, 0, (VARIABLE,), "an exit is outside its block"),
        ("def x(a): return a", VARIABLE, 1, integer(MUTABLE), "assigned outside its frame"),
    ],
)
def test_a_new_object_is_checked(source, tag, place, field, problem):
    with pytest.raises(SnapshotError, match=problem):
        Environment.restore(forged(holding(source).snapshot(), tag, place, field), limits=Limits())


@pytest.mark.parametrize(
    ("source", "change", "field"),
    [
        ("x = [1, 2]", "x.pop()", integer(3)),
        ("x = {1: 2}", "x.clear()", integer(50)),
        ("x = {1}", "x.clear()", NONE),
        (OBJECT, "C.__name__ = 'D'", FALSE),
        (OBJECT, "vars(x)", NONE),
        (FUNCTIONS, "f.__defaults__ = 2, 3", NONE),
        (FUNCTIONS, "next(x)", integer(1)),
    ],
)
def test_a_changed_object_is_checked(source, change, field):
    environment = (base := holding(source)).fork()
    base.snapshot(base=base)
    environment.eval(change)
    with pytest.raises(SnapshotError, match="malformed"):
        Environment.restore(forged(environment.snapshot(base=base), CHANGE, 2, field), base=base)


def test_a_name_that_the_library_lacks_is_refused():
    snapshot = holding("x = len").snapshot()
    for name in b"builtins:lem", b"../../os:len", b"\xff" * 12:
        with pytest.raises(SnapshotError, match="library lacks"):
            Environment.restore(with_body(snapshot, body_of(snapshot).replace(b"builtins:len", name)))


def test_a_function_is_not_entered_with_fewer_values_than_it_has_parameters():
    snapshot = holding("def x(a, b=1): return b").snapshot()
    entries = entries_of(body_of(forged(snapshot, SIGNATURE, 2, integer(1))))
    parts = [encoded_entry(tag, fields[:1]) if tag == TUPLE else part for tag, fields, part in entries]
    with pytest.raises(EvalError, match="does not fit its signature"):
        Environment.restore(with_body(snapshot, b"".join(parts))).eval("x(1)")


def test_a_few_bytes_of_a_difference_cannot_ask_for_a_large_store():
    environment = (base := holding("x = [1] * 100")).fork()
    base.snapshot(base=base)
    environment.eval("x.append(1); y = [1]")
    for tag in STORE, RESIZED:
        with pytest.raises(SnapshotError, match="a store is too large"):
            Environment.restore(forged(environment.snapshot(base=base), tag, 0, integer(1 << 24)), base=base)


@pytest.mark.heavy("large lists")
@pytest.mark.parametrize("growth", ["x += [0] * 1_000_000", "x += [0] * 2000", "x *= 3"])
def test_a_store_that_has_truly_grown_is_loaded(growth):
    environment = (base := holding("x = list(range(1000))")).fork()
    base.snapshot(base=base)
    environment.eval(growth)
    restored = Environment.restore(environment.snapshot(base=base), base=base)
    assert restored.eval("len(x), sum(x)") == environment.eval("len(x), sum(x)")


@pytest.mark.heavy("large containers")
@pytest.mark.parametrize(
    ("source", "growth"),
    [
        ("x = [1] * 100", "x += [0] * len(x)"),
        ("x = bytearray(b'a' * 100)", "x += bytes(len(x))"),
        ("x = dict.fromkeys(range(100))", "x.update(dict.fromkeys(range(len(x) * 6 // 5)))"),
    ],
)
def test_a_chain_may_grow_its_own_store_at_every_step(source, growth):
    environment = (base := holding("")).fork()
    body, chain = snapshots.checkpoint(environment, base)
    bodies = [body]
    for turn in [source, *[growth] * 13]:
        environment.eval(turn)
        chain.advance(delta := chain.delta(version_of(environment)))
        bodies.append(delta.body)
    restored, _ = snapshots.replay(bodies, base, {}, Limits(), len(bodies))
    assert restored.eval("len(x), sum(x)") == environment.eval("len(x), sum(x)")
