"""What a snapshot keeps of a Python guest, and what that costs."""

import pytest

from strobe import Environment, EvalError, Limits, SnapshotError, Suspended
from strobe.environment import memory_of
from strobe.python_library import MODULES
from tests.core.snapshots.test_chains import Log
from tests.core.snapshots.test_python_model import built, rebased

PAUSES = {
    "sort key": ("sorted([1, 2], key=lambda x: suspend(x) * -x)", [2, 1]),
    "generator": ("def g():\n    x = yield suspend(1)\n    yield suspend(2)\nlist(g())", [7, 7]),
    "with": (
        "class M:\n    def __enter__(self): return suspend(1)\n"
        "    def __exit__(self, *e): return suspend(e[0].__name__)\n"
        "with M() as x:\n    raise KeyError(suspend(x))\nx",
        7,
    ),
    "finally": ("def f():\n    try: return [suspend(1)]\n    finally: suspend(2)\nf()", [7]),
    "bare raise": (
        "def again():\n    suspend(1)\n    raise\n"
        "try:\n    try: raise KeyError(5)\n    except KeyError: again()\nexcept KeyError as e: x = e.args\nx",
        (5,),
    ),
    "handler's variables": ("def f(a):\n    try: 1 // (suspend(1) - 7)\n    except Exception: return a\nf([3])", [3]),
    "property": ("class C:\n    @property\n    def p(self): return suspend(1)\n[1, C().p + 2]", [1, 9]),
    "eq and hash": (
        "class K:\n    def __eq__(self, o): return suspend(1) == 7\n    def __hash__(self): return suspend(2)\n"
        "[{K(): 1}[K()], K() in [K()], len({K(), K()}), 'yes' if K() == 0 else 'no']",
        [1, True, 1, "yes"],
    ),
    "missing": (
        "class K:\n    def __hash__(self): return 1\n"
        "class D(dict):\n    def __missing__(self, k): return suspend(1)\nD()[K()]",
        7,
    ),
    "init": ("class C:\n    def __init__(self): self.x = suspend(1)\nC().x", 7),
    "for": (
        "class I:\n    def __iter__(self): return self\n    def __next__(self): return suspend(1)\n"
        "def f(n):\n    for x in I():\n        n += x\n        if n > 10: return n, x\nf(0)",
        (14, 7),
    ),
    "class body": ("class C:\n    x = suspend(1)\n    def f(self): return __class__.x\nC().f()", 7),
    "metaclass": (
        "class M(type):\n    def __new__(m, *a):\n        suspend(1)\n        return super().__new__(m, *a)\n"
        "class C(metaclass=M):\n    def f(self): return __class__.__name__\nC().f()",
        "C",
    ),
    "library": ("import re\nre.sub('a', lambda m: str(suspend(m.start())), 'banana')", "b7n7n7"),
    "private import": ("import collections\n[collections.Counter(suspend(x) for x in 'ab').most_common()]", [[(7, 2)]]),
    "coroutine": ("import asyncio\nasync def f(n): return n + suspend(n)\nawait asyncio.gather(f(1), f(2))", [8, 9]),
    "keywords": ("host(1, by=suspend(1))", [1, 7]),
}


@pytest.mark.parametrize(("source", "expected"), PAUSES.values(), ids=PAUSES)
def test_a_pause_anywhere_is_saved_and_resumed(travel, source, expected):
    grants, base = {"host": lambda first, by: [first, by]}, built(["from strobe import suspend"])
    base["host"] = grants["host"]
    environment = base.fork()
    found = environment.eval(source)
    assert isinstance(found, Suspended)
    while isinstance(found, Suspended):
        environment = travel(environment, base, grants)
        found = environment.resume(7)
    assert found == expected


def test_a_paused_call_lets_go_of_a_host_object_that_it_will_only_replace():
    environment = built(["from strobe import suspend"])
    environment["connect"] = object
    environment.eval("def f():\n    x = connect()\n    x = suspend(1)\n    x = [x]\n    return 5\nf()")
    with pytest.raises(SnapshotError, match="suspended computation"):
        environment.snapshot()
    environment.eval("def f():\n    x = connect()\n    y = suspend(1)\n    x = None\n    return y\nf()")
    assert Environment.restore(environment.snapshot()).resume(3) == 3


@pytest.mark.parametrize("module", sorted(name for name in MODULES - {"builtins"} if not name.startswith("_")))
def test_what_a_module_offers_keeps_its_identity(module):
    listing = f"""
import {module} as module
def offered():
    values = [getattr(module, name) for name in module.__all__]
    members = [each for value in values if isinstance(value, type) for each in vars(value).values()]
    return [module, *values, *[each for each in members if callable(each) or isinstance(each, property)]]
kept = offered()
"""
    environment = built([])
    environment.eval(listing)
    assert Environment.restore(environment.snapshot()).eval("[a for a, b in zip(kept, offered()) if a is not b]") == []


def test_built_in_objects_keep_their_identity_and_their_ids(travel):
    values = "[(), '', 'a', ..., NotImplemented, len, list.append, type(iter([])), vars(int)['real'], KeyError]"
    environment = (base := built([])).fork()
    environment.eval(f"kept = {values}; others = [int.__name__, 'text', [], 1.5]; ids = [*map(id, kept + others)]")
    restored = travel(environment, base)
    assert restored.eval(f"[a is b for a, b in zip(kept, {values})]") == [True] * 10
    assert restored.eval("[*map(id, kept + others)] == ids")


def test_exceptions_keep_their_causes_and_tracebacks(travel):
    environment = (base := built([])).fork()
    environment["fail"] = lambda: 1 / 0
    environment.eval("def f(): fail()\ntry: f()\nexcept Exception as e: kept = e")
    reports = []
    for each in environment, travel(environment, base):
        with pytest.raises(EvalError) as raised:
            each.eval("raise KeyError from kept")
        reports.append(raised.value.report())
    assert reports[0] == reports[1] and "in f" in reports[0]


def test_a_module_s_state_and_a_binding_s_history_are_kept(travel):
    environment = (base := built(["import collections.abc as abc\nclass C: pass"])).fork()
    for turn in ["abc.Sequence.register(C)", "x = [1]", "x = {2: x}", "len = 3"]:
        environment.eval(turn)
    restored = travel(environment, base)
    assert restored.eval("isinstance(C(), abc.Sequence)") and restored.history("x") == [[1], {2: [1]}]
    assert restored.eval("del len\nlen('ab')") == 2


LIBRARY_VALUES = """
import asyncio, csv, datetime, decimal, fractions, hashlib, io, operator, random, re, string, typing, uuid, zoneinfo
random.seed(5)
decimal.getcontext().prec = 4
text, digest, rows = io.StringIO("a b"), hashlib.sha256(b"a"), csv.reader(["a,b", "c,d"])
values = [
    decimal.Decimal("1.5"), fractions.Fraction(1, 3), 1j, datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC),
    uuid.UUID(int=5), datetime.timedelta(3), typing.Optional[list[int]], re.IGNORECASE | re.DOTALL,
    typing.NamedTuple("P", [("x", int)])(1),
]
others = [re.match("(a)(?P<b>b)", "ab"), operator.itemgetter(1), string.Template("$a"), asyncio.Lock()]
places = {value: place for place, value in enumerate(values)}
text.read(1), next(rows), random.random()
"""
LIBRARY_USES = """repr([
    values, [places[value] for value in values], random.random(), values[0] / 7, text.read(), digest.hexdigest(),
    next(rows), values[3].tzinfo is datetime.UTC, values[7] is re.I | re.S, others[0]["b"], others[1]("ab"),
    others[2].substitute(a=1), others[3].locked(),
])"""


def test_the_values_and_the_state_of_the_library_s_modules_go_on_alike(travel):
    environment = (base := built([])).fork()
    environment.eval(LIBRARY_VALUES)
    assert travel(environment, base).eval(LIBRARY_USES) == environment.eval(LIBRARY_USES)


@pytest.mark.parametrize(("language", "other"), [("python", "scheme"), ("scheme", "python")])
def test_a_base_may_be_of_the_other_language(language, other):
    environment, base = Environment(language=language), Environment(language=other)
    environment["x"], base["y"] = [1], [2]
    restored = Environment.restore(environment.snapshot(base=base), base=base)
    assert (restored.language, restored.eval("x"), "y" in restored) == (language, [1], False)


# What makes much state, and a turn that changes a little of it.
SMALL_CHANGES = {
    "append": ("x = list(range(20000))", "x.append(n)"),
    "outgrown list": ("x = list(range(20000))\nx += range(625)", "x.append(n)"),
    "outgrown dict": ("x = dict.fromkeys(range(250))", "x.update(dict.fromkeys(range(250, 250 + n)))"),
    "pop": ("x = [[n] for n in range(5000)]", "x.pop(); x[9 * n].append(n)"),
    "new key": ("x = {str(n): n for n in range(8192)}", "x[f'key {n}'] = n"),
    "old key": ("x = dict.fromkeys(range(9000))", "x[7 * n] = n; del x[5000 + n]"),
    "set": ("x = set(map(str, range(9000)))", "x.add((n, n)); x.discard(str(n))"),
    "bytearray": ("x = bytearray(b'a' * 50000)", "x.append(n); x[99 * n] = n"),
    "instance": ("class C: pass\nc = C(); c.x = x = list(range(9000))", "c.y = n; C.z = n"),
    "generator": ("x = list(range(9000))\ng = (y for y in x)", "next(g)"),
}


@pytest.mark.heavy("much state")
@pytest.mark.parametrize("in_base", [True, False])
@pytest.mark.parametrize(("setup", "change"), SMALL_CHANGES.values(), ids=SMALL_CHANGES)
def test_a_turn_writes_what_it_changes(setup, change, in_base):
    log = Log(built([setup] if in_base else []))
    log.environment.eval("" if in_base else setup)
    log.save()
    for number in range(12):
        log.environment.eval(f"n = {number}\n{change}")
        assert log.save() < 200
    assert log.replayed()[0].eval("repr(x)") == log.environment.eval("repr(x)")
    assert not in_base or len(log.environment.snapshot(base=log.base)) < 1000


@pytest.mark.heavy("much state")
@pytest.mark.parametrize(
    ("source", "most"),
    [
        ("[0] * 10000", 800),
        ("[1] * 10000", 10_200),
        ("dict.fromkeys(range(10000))", 50_000),
        ("{*range(10000)}", 60_000),
    ],
)
def test_containers_are_compact(source, most):
    assert len(built([f"x = {source}"]).snapshot()) < most


@pytest.mark.heavy("much state")
@pytest.mark.parametrize("source", ["list(range(50000))", "[1] * 50000", "[*'a' * 50000]", "sorted(range(50000))"])
def test_a_fork_does_not_copy_a_large_list_to_add_to_it(source):
    environment = (base := built([f"x = {source}"])).fork()
    environment.eval("x.append(1)")
    assert memory_of(environment) < 2000 and len(environment.snapshot(base=base)) < 200


@pytest.mark.heavy("much state")
def test_a_list_that_has_grown_by_zeros_alone_is_replayed():
    log = Log(built(["x = [1]"]))
    for _ in range(17):
        log.environment.eval("x += [0] * len(x)")
        log.save()
    assert log.replayed()[0].eval("len(x), sum(x)") == (1 << 17, 1)
    assert Environment.restore(log.environment.snapshot(), limits=Limits(memory=1000)).language == "python"


def test_diff_sees_what_values_hold_and_not_how_they_came_to():
    source = "class C:\n    def f(self): return 1\ndef g(x=[]): return x\nrow, table, c = [1, 2], {1: 2}, C()"
    old, new = built([source]), built([f"\n\n{source}"])
    new.eval("row.extend(range(9)); del row[2:]; table[5] = 6; del table[5]\nclass D(C): pass")
    assert (new.diff(old).added, new.diff(old).changed) == (["D"], [])
    new.eval("g().append(1); table[1] = 3; c.x = 1; max = 2; del row")
    difference = new.diff(old)
    assert (difference.changed, difference.removed) == (["c", "g", "max", "table"], ["row"])


SHOP = """
import enum
class State(enum.Enum):
    OPEN = 1
    PAID = 2
class Order:
    {slots}
    def __init__(self): {fields}
    def total(self): return self.count * {price}
orders = []
"""
OLD_SHOP = SHOP.format(slots="", fields="self.item, self.count = 'tea', 2", price=3)


@pytest.mark.parametrize("fields", ["self.item, self.count = 'tea', 2", "self.note, self.count, self.item = 0, 1, ''"])
def test_an_upgrade_gives_instances_the_revised_class(fields):
    old = built([OLD_SHOP])
    new = built([SHOP.format(slots="", fields=fields, price=5).replace("PAID = 2", "PAID = 2; LOST = 3")])
    environment = old.fork()
    environment.eval("class Gift(Order): pass\norders += [Order(), Gift()]; state = State.PAID; seen = {orders[0]: 1}")
    moved, conflicts = rebased(environment, old, new)
    assert conflicts == []
    assert moved.eval("[(isinstance(o, Order), o.total(), vars(o)) for o in orders]") == 2 * [
        (True, 10, {"item": "tea", "count": 2})
    ]
    assert moved.eval("state is State.PAID, seen[orders[0]], Order.__subclasses__() == [Gift]") == (True, 1, True)


@pytest.mark.parametrize(("slots", "change"), [("__slots__ = 'count', 'item'", ""), ("", "Order.made = 1")])
def test_an_upgrade_keeps_a_class_that_has_no_successor_or_that_the_conversation_has_changed(slots, change):
    old, new = built([OLD_SHOP]), built([SHOP.format(slots=slots, fields="self.item, self.count = 'tea', 2", price=5)])
    environment = old.fork()
    environment.eval(f"orders.append(Order()); {change}")
    moved, conflicts = rebased(environment, old, new)
    assert (conflicts, moved.eval("isinstance(orders[0], Order), orders[0].total()")) == (["Order"], (True, 6))


def test_an_upgrade_may_add_slots():
    source = "class P:\n    __slots__ = {}\n    def __init__(self): self.x = 1"
    old, new = built([source.format("'x',")]), built([source.format("'x', 'y'")])
    environment = old.fork()
    environment.eval("p = P()")
    assert rebased(environment, old, new)[0].eval("had = hasattr(p, 'y'); p.y = 2; had, p.x, p.y") == (False, 1, 2)


def test_keys_are_found_after_an_upgrade_has_given_them_other_identities():
    source = "class C: pass\nfirst, second = C(), C()\n"
    old, new = built([source]), built([source, "[hash(each) for each in (C, second, first, len)], id(C), id(len)"])
    environment = old.fork()
    environment.eval("table, members = {first: 1, (second, 0): 2}, {first, frozenset([second])}; mine = C(); id(mine)")
    moved, _ = rebased(environment, old, new)
    assert moved.eval("id(first)") != environment.eval("id(first)")
    assert moved.eval("table[first], table[second, 0], first in members, frozenset([second]) in members") == (
        1,
        2,
        1,
        1,
    )
    assert moved.eval("len({*map(id, [first, second, mine, C, len])})") == 5


def test_functions_and_classes_are_found_as_keys_after_an_upgrade():
    source = """
def f(): pass
Made = type("Made", (), {})
class Key:
    def __hash__(self): return hash(Key)
    def __eq__(self, other): return type(other) is Key
"""
    old, new = built([source, "{f, Made, Key()}"]), built([source, "{object(), Made, Key(), f}"])
    environment = old.fork()
    environment.eval("table = {f: 1, (Made, 0): 2, Key(): 3, Key: 4}")
    assert rebased(environment, old, new)[0].eval("table[f], table[Made, 0], table[Key()], table[Key]") == (1, 2, 3, 4)
