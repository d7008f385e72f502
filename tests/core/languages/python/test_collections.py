"""What the library's containers cost, and what stays within one conversation."""

import io

import pytest

from strobe import Environment, EvalError, Limits

SIZE = 20_000


@pytest.mark.parametrize(
    ("start", "step"),
    [
        ("deque(range(n))", "c.append(c.popleft())"),
        ("deque(range(n))", "c.appendleft(c.pop())"),
        ("deque(range(n), n)", "c.appendleft(i); c.rotate(-1); c[n // 2]"),
        ("OrderedDict.fromkeys(range(n))", "c.popitem(last=False); c[n + i] = i"),
        ("OrderedDict.fromkeys(range(n))", "c.move_to_end(i % 2)"),
        ("lru_cache(n // 2)(abs)", "c(i)"),
        ("StringIO()", "c.write('a line')"),
        ("BytesIO()", "c.write(b'a line')"),
    ],
)
@pytest.mark.heavy("fills large containers")
def test_a_step_does_not_cost_as_much_as_the_container_is_long(start, step):
    environment = Environment(Limits(fuel=1000 * SIZE), language="python")
    environment.eval("from collections import *\nfrom functools import lru_cache\nfrom io import *")
    assert environment.eval(f"n = {SIZE}\nc = {start}\nfor i in range(n): {step}\ni") == SIZE - 1


def test_registering_with_a_library_class_stays_in_the_fork_that_did_it():
    parent = Environment(language="python")
    parent.eval("from collections.abc import Sequence\nclass Row: pass")
    child = parent.fork()
    assert child.eval("Sequence.register(Row)\nisinstance(Row(), Sequence)") is True
    assert parent.eval("isinstance(Row(), Sequence)") is False


def test_a_cache_and_a_half_read_iterator_fork():
    parent = Environment(language="python")
    parent.eval(
        "import functools, itertools\nf = functools.cache(abs)\nf(1)\np = itertools.permutations('abc')\nnext(p)"
    )
    probe = "f(2)\nf'{f.cache_info().misses} {next(p)}'"
    assert parent.fork().eval(probe) == parent.eval(probe) == "2 ('a', 'c', 'b')"


def test_both_standard_streams_write_to_the_output():
    output = io.StringIO()
    Environment(language="python", output=output).eval("import sys\nsys.stdout.write('a')\nprint('b', file=sys.stderr)")
    assert output.getvalue() == "ab\n"


def test_standard_input_is_empty_until_it_is_replaced():
    environment = Environment(language="python", output=io.StringIO())
    assert environment.eval("import io, sys\nsys.stdin.read()") == ""
    assert environment.eval("sys.stdin = io.StringIO('a\\nb')\ninput() + input()") == "ab"


@pytest.mark.heavy("makes many rows")
def test_repeated_rows_are_not_all_held_on_their_way_into_a_set():
    environment = Environment(Limits(fuel=None, memory=4 << 20), language="python")
    assert environment.eval("import itertools\nlen(set(itertools.permutations('aaabbbccc')))") == 1680


@pytest.mark.parametrize(
    "iterator",
    [
        "chain([1, 2], 'abc', {3: 4})",
        "islice(range(40), 1, 30, 4)",
        "islice(product('ab', 'cd', repeat=2), 9)",
        "islice((n for n in range(9)), 4)",
        "permutations('abcd', 2)",
        "combinations('abcd', 2)",
        "combinations_with_replacement('abc', 2)",
        "iter(deque([P(1, 2).y, operator.add, deque.pop, deque([5]).pop.__name__, P.x.fget((3,))]))",
    ],
)
def test_a_half_read_iterator_is_saved(iterator):
    environment = Environment(language="python")
    environment.eval("import operator\nfrom collections import *\nfrom itertools import *\nP = namedtuple('P', 'x y')")
    expected = environment.eval(f"repr(list({iterator})[1:])")
    environment.eval(f"half_read = {iterator}\nnext(half_read)")
    for copy in Environment.restore(environment.snapshot()), environment.fork(), environment:
        assert copy.eval("repr(list(half_read))") == expected


@pytest.mark.parametrize("function", ["copy", "deepcopy"])
@pytest.mark.parametrize(
    ("iterator", "name"),
    [("chain([1])", "chain"), ("islice([1], 1)", "islice"), ("product([1])", "product"), ("map(abs, [1])", "map")],
)
def test_copying_a_built_in_iterator_names_the_cause(function, iterator, name):
    with pytest.raises(EvalError, match=f"TypeError: cannot copy '{name}' object, which is a built-in iterator"):
        Environment(language="python").eval(f"import copy\nfrom itertools import *\ncopy.{function}({iterator})")
