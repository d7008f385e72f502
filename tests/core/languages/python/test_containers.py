"""Python's containers where no CPython is the oracle: across turns, forks and limits, and where versions differ."""

import pytest

from strobe import Environment, EvalError, LimitError, Limits

CHANGES = [
    "x.append([n])",
    "x.insert(n % 40, [n])",
    "x.pop(n % 7)",
    "x[n % 9 : n % 9 + 3] = [[n]] * (n % 6)",
    "del x[n % 5 :: 31]; x.extend(x[:2])",
    "x.reverse()",
    "x.sort()",
    "d[n * 7 % 64, 0] = [n]",
    "d.pop((n % 64, 0), None)",
    "d[n, 1] = d.pop(next(iter(d)))",
    "d = d.copy(); d.update(zip('ab', x))",
    "s.add(n * 13 % 200)",
    "s.discard(n % 200)",
    "s ^= {n, n + 1}",
    "s.add(-s.pop())",
    "seen.append([next(it, None) for it in iterators])",
]
START = """
x = [[n] for n in range(60)]
d = {(n, 0): [n] for n in range(40)}
s = set(range(50))
iterators = [iter(x), enumerate(zip(range(9), 'abcdef')), iter(frozenset(s)), reversed(dict(d).items())]
iterators.append(map(abs, range(5)))
seen = []
"""
STATE = "repr((x, d, s, seen))"


def guest(source="", **options):
    environment = Environment(language="python", **options)
    environment.eval(source)
    return environment


def test_committed_containers_change_as_fresh_ones_do_and_forks_do_not_see_it():
    environment, host = guest(START), {}
    exec(START, host)
    for n in range(160):
        fork, before = environment.fork(), environment.eval(STATE)
        change = f"n = {n}; {CHANGES[n * 7 % len(CHANGES)]}"
        environment.eval(change)
        exec(change, host)
        assert environment.eval(STATE) == eval(STATE, host), change
        assert fork.eval(STATE) == before


def test_a_failed_turn_undoes_every_change():
    environment = guest(START)
    before = environment.eval(STATE)
    with pytest.raises(EvalError, match="ZeroDivisionError"):
        environment.eval("\n".join(["n = 3", *CHANGES, "1 / 0"]))
    assert environment.eval(STATE) == before


@pytest.mark.parametrize("floats", ["[0.1] * 10", "(0.1 for _ in range(10))", "[1e100, 1.0, -1e100]"])
def test_a_sum_of_floats_is_compensated(floats):
    assert guest().eval(f"sum({floats})") == 1.0


@pytest.mark.parametrize("comparison", ["a == b", "a < b", "a in [b]", "{1: a} == {1: b}", "sorted([a, b])"])
def test_comparing_cycles_raises_recursion_error(comparison):
    source = (
        f"a, b = [], []\na.append(a)\nb.append(b)\ntry:\n    {comparison}\nexcept RecursionError:\n    caught = True"
    )
    assert guest(source).eval("caught") is True


@pytest.mark.parametrize(
    "work",
    [
        "sum(range(10**15))",
        "max(range(10**15))",
        "list(range(10**15))",
        "list(zip(range(10**15)))",
        "set(range(10**15))",
        "[0] * 10**15",
        "0.5 in range(10**15)",
        "hash(doubled(()))",
        "doubled([]) == doubled([])",
        "doubled(()) < doubled(())",
        "{n * (2**61 - 1) for n in range(10**5)}",
    ],
)
def test_endless_work_meets_a_limit(work):
    source = "def doubled(x):\n    for _ in range(80):\n        x = type(x)((x, x))\n    return x"
    with pytest.raises(LimitError):
        guest(source, limits=Limits(fuel=1_000_000)).eval(work)


@pytest.mark.parametrize(
    "making",
    [
        "x = lambda: n",
        "def x(): pass",
        "x = functools.wraps(len)(functools.cache(len))",
        "class x: pass",
        "x = type('A', (), {})",
        "x = local_class()",
        "x = float('nan')",
        "x = complex(1, math.inf - math.inf)",
        "x = decimal.Decimal('NaN')",
    ],
)
def test_objects_that_are_alike_have_hashes_of_their_own_which_last(making):
    env = Environment(language="python")
    env.eval("import decimal, functools, math\ndef local_class():\n class A: pass\n return A")
    env.eval(f"made = []\nfor n in range(50):\n {making}\n made.append(x)\nmembers = set(made)")
    hashes = env.eval("[hash(each) for each in made]")
    assert len(set(hashes)) == 50
    restored = Environment.restore(env.snapshot())
    assert restored.eval("[hash(each) for each in made if each in members]") == hashes


@pytest.mark.parametrize("use", ["vars(C) == Thief()", "vars(C) | Thief()", "vars(C).keys().mapping == Thief()"])
def test_an_operand_does_not_get_the_members_of_a_class_to_change(use):
    env = Environment(language="python")
    env.eval("class C: x = 1\nclass Thief:\n def __eq__(self, other): other['x'] = 2\n __ror__ = __eq__")
    assert env.eval(f"c = C(); c.x; {use}; c.x, C.x, vars(C)['x']") == (1, 1, 1)
