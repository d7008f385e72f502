"""Between a Python guest and its host: values, calls, errors, the clock and asynchronous tools."""

import asyncio
import io
import pickle

import pytest

from strobe import ConversionError, Environment, EvalError, Limits, OutOfFuel, ReadError, Suspended


@pytest.fixture
def env():
    return Environment(language="python")


def failure(env, source, **options):
    with pytest.raises(EvalError) as caught:
        env.eval(source, **options)
    return caught.value


def test_eval_gives_the_last_statement_if_it_is_an_expression(env):
    assert env.eval("basket = []\ndef add(item):\n    basket.append(item)\n    return len(basket)") is None
    assert env.eval("add('tea') + 1") == 2
    assert env.call("add", "cake") == 2
    assert env["basket"] == ["tea", "cake"]
    assert (env.language, env.fork().language, Environment().language) == ("python", "python", "scheme")


def test_an_unknown_language_is_refused():
    with pytest.raises(ValueError, match="'scheme' or 'python', not 'ruby'"):
        Environment(language="ruby")


PLAIN = [
    None,
    True,
    -3,
    2**80,
    1.5,
    "é",
    "日本",
    b"\0b",
    bytearray(b"a"),
    [],
    [1, (2, [3])],
    (),
    {"a": {(1, "b"): None}},
    {1, "a"},
    frozenset([2]),
    range(1, 9, 2),
    slice(None, 2),
    ...,
]


@pytest.mark.parametrize("value", PLAIN, ids=ascii)
def test_a_value_crosses_as_the_same_type(env, value):
    env["value"] = value
    assert env.eval("type(value).__name__") == type(value).__name__
    assert env.eval(f"value == {value!r}") is True
    assert (env["value"], type(env["value"])) == (value, type(value))


def test_a_mutable_value_is_copied(env):
    env["items"] = original = [1]
    env.eval("items.append(2)")
    env["items"].append(3)
    assert (original, env["items"]) == ([1], [1, 2])


def test_a_subclass_of_a_built_in_type_crosses_as_that_type(env):
    found = env.eval("import collections as c\nc.Counter('aab'), c.namedtuple('P', 'x')(1)")
    assert [(each, type(each)) for each in found] == [({"a": 2, "b": 1}, dict), ((1,), tuple)]


def test_a_list_that_holds_itself_does_not_cross(env):
    with pytest.raises(ConversionError, match="contains itself"):
        env.eval("a = []\na.append(a)\na")


def test_an_instance_is_a_handle_that_can_be_passed_back(env):
    env.eval("class Point:\n    def __init__(self, x): self.x = x\ndef x_of(point): return point.x")
    point = env["Point"](4)
    assert (repr(point), repr(env["x_of"]), env.call("x_of", point)) == ("<Point object>", "<function x_of>", 4)


def test_a_host_object_is_opaque(env):
    env["secret"] = secret = io.StringIO()
    assert env["secret"] is secret
    assert env.eval("[name for name in dir(secret) if not hasattr(object(), name)]") in ([], ["__dict__"])
    assert "has no attribute 'write'" in failure(env, "secret.write").message


def test_a_host_function_takes_keywords(env):
    env["stock"] = lambda item, *, depot="north": [item, depot]
    assert env.eval("stock('tea'), stock('tea', depot='south'), stock(**{'item': 1})") == (
        ["tea", "north"],
        ["tea", "south"],
        [1, "north"],
    )


def test_a_host_function_shows_nothing_of_itself(env):
    env["tool"] = lambda: None
    assert env.eval("[name for name in ('__globals__', '__code__', '__self__') if hasattr(tool, name)]") == []


def test_a_host_function_can_call_back_from_a_sort_key(env):
    env["rank"] = lambda weigh, item: weigh(item)
    assert env.eval("sorted([1, 2, 3], key=lambda item: rank(lambda x: -x, item))") == [3, 2, 1]


def test_the_failure_of_a_host_function_can_be_caught_and_hides_its_text(env):
    env["tool"] = lambda: {}["password"]
    assert (
        env.eval("try:\n    tool()\nexcept RuntimeError as e:\n    text = str(e)\ntext")
        == "tool: the host function failed"
    )
    error = failure(env, "try:\n    tool()\nfinally:\n    pass")
    assert isinstance(error.__cause__, KeyError)
    assert "password" in error.report()
    assert "password" not in error.report(with_cause=False)


def test_a_failed_turn_leaves_no_trace(env):
    env.eval("items, table = [1], {}\nclass C: n = 0")
    assert failure(env, "items.append(2)\ntable[1] = C.n = 5\nnew = 1\ntable['x']").message == "KeyError: 'x'"
    assert env.eval("items, table, C.n, 'new' in globals()") == ([1], {}, 0, False)


def test_no_handler_sees_a_limit():
    output = io.StringIO()
    env = Environment(Limits(fuel=100_000), language="python", output=output)
    with pytest.raises(OutOfFuel):
        env.eval("try:\n    while True: pass\nexcept BaseException:\n    print(1)\nfinally:\n    print(2)")
    assert output.getvalue() == ""


def test_a_syntax_error_is_a_read_error_and_nothing_runs():
    output = io.StringIO()
    with pytest.raises(ReadError, match="'return' outside function") as caught:
        Environment(language="python", output=output).eval("print(1)\nreturn 2")
    assert (caught.value.line, output.getvalue()) == (2, "")


@pytest.mark.parametrize(
    "source",
    [
        "len('a')\nbaskt",
        "len('a')\nx = baskt",
        "len('a')\nbaskt.append(1)",
        "def f():\n  len('a'); return baskt\nf()",
        "max(len('a'),\n    baskt)",
        "len('a')\nbaskt(x=1)",
        "len('a')\nbaskt(*[1])",
        "len('a')\nbaskt(len('a'))",
        "len('a')\nbaskt += 1",
        "len('a')\nfor x in baskt: pass",
        "[1,\n baskt]",
    ],
)
def test_a_missing_name_is_reported_on_its_own_line(env, source):
    error = failure(env, source)
    assert (error.message, error.line) == ("NameError: name 'baskt' is not defined", 2)


def test_a_report_is_a_traceback(env):
    source = "def price(item):\n    try:\n        return {}[item]\n    except KeyError:\n"
    source += "        raise ValueError(item)\nprice('x')"
    error = failure(env, source, file="shop.py")
    assert (error.file, error.line, error.procedure) == ("shop.py", 5, "price")
    assert pickle.loads(pickle.dumps(error)).report() == error.report()
    assert error.report().splitlines() == [
        "Traceback (most recent call last):",
        '  File "shop.py", line 3, in price',
        "    return {}[item]",
        "KeyError: 'x'",
        "",
        "During handling of the above exception, another exception occurred:",
        "",
        "Traceback (most recent call last):",
        '  File "shop.py", line 6, in <module>',
        "    price('x')",
        '  File "shop.py", line 5, in price',
        "    raise ValueError(item)",
        "ValueError: x",
    ]


@pytest.mark.parametrize(
    ("source", "spelling"),
    [
        ("total = 1\ntotl", "total"),
        ("lenn([])", "len"),
        ("[].apend(1)", "append"),
        ("import heapq\nheapq.heapfy", "heapify"),
    ],
)
def test_a_report_gives_a_likely_spelling(env, source, spelling):
    assert f"Did you mean: '{spelling}'?" in failure(env, source).report()


def test_a_missing_module_is_refused_with_those_that_there_are(env):
    report = failure(env, "import os").report()
    assert "No module named 'os'" in report
    assert "heapq" in report


@pytest.mark.parametrize("name", ["car", "remainder", "cons", "vector"])
def test_the_names_of_scheme_mean_nothing(env, name):
    assert failure(env, f"{name}(1, 2)").message == f"NameError: name '{name}' is not defined"
    assert name not in env
    assert env.eval(f"def {name}(a, b): return 'mine'\n{name}(1, 2)") == "mine"


def test_deleting_a_global_uncovers_the_built_in(env):
    env["len"] = 1
    del env["len"]
    assert env.eval("max = 1\ndel max\nmax(len('ab'), 1)") == 2


def test_the_library_cannot_be_changed_for_others(env):
    assert "immutable type" in failure(env, "import collections\ncollections.Counter.x = 1").message
    env.eval("import heapq\nheapq.heappush = 1")
    assert env.eval("heapq.heappush") == 1
    assert Environment(language="python").eval("import heapq\ncallable(heapq.heappush)") is True


def test_suspend_works_inside_a_sort_key(env):
    assert env.eval("from strobe import suspend\nsorted('ab', key=suspend)") == Suspended("a")
    assert env.resume([2]) == Suspended("b")
    assert (env.fork().resume([1]), env.resume([3])) == (["b", "a"], ["a", "b"])


def test_the_clock_is_a_grant_in_either_language():
    assert Environment(clock=lambda: 12).eval("(list (current-second) (current-jiffy))") == [12.0, 12_000_000]
    assert Environment(language="python", clock=lambda: 12).eval("import time\ntime.time()") == 12.0
    assert "clock was not granted" in failure(Environment(language="python"), "import time\ntime.time()").message


@pytest.fixture
def calls(env):
    made = []

    async def fetch(key, *, scale=1):
        await asyncio.sleep(0)
        made.append(key)
        return {"size": key * scale}

    env["fetch"] = fetch
    return made


def test_an_asynchronous_tool_runs_when_it_is_awaited(env, calls):
    source = "import asyncio\nlater = fetch(1)\n[await fetch(2, scale=2), await later, *await asyncio.gather(fetch(3))]"
    assert asyncio.run(env.eval_async(source)) == [{"size": 4}, {"size": 1}, {"size": 3}]
    assert calls == [2, 1, 3]


@pytest.mark.parametrize(
    ("source", "problem"),
    [("fetch(1)['size']", "without `await`"), ("x = fetch(1)", "never awaited"), ("fetch(1)", "never awaited")],
)
def test_an_asynchronous_tool_that_is_not_awaited_is_an_error(env, calls, source, problem):
    with pytest.raises(EvalError, match=problem):
        asyncio.run(env.eval_async(source))
    assert calls == []


@pytest.mark.heavy("the stack is deep")
def test_endless_recursion_can_be_caught_and_a_higher_limit_allows_more(env):
    env.eval("def depth(n): return n and 1 + depth(n - 1)")
    assert env.eval("try:\n    depth(-1)\nexcept RecursionError:\n    found = depth(50_000)\nfound") == 50_000
    assert "Previous line repeated" in failure(env, "depth(500_000)").report()
    assert env.eval("import sys\nsys.setrecursionlimit(10**6)\ndepth(500_000)") == 500_000


def test_an_exception_that_resists_being_described_is_still_reported(env):
    source = "class Odd(Exception):\n    __notes__ = 1\n    def __str__(self): raise self\nraise Odd"
    assert failure(env, source).message == "Odd: <exception str() failed>"
