"""`re`, `json` and `csv` agree with the host's on random input, and keep to the limits."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from strobe import Environment, EvalError, Limits, OutOfFuel, OutOfMemory
from tests.core.languages.python import random_texts

KINDS = {
    "matching": (random_texts.MATCHING, random_texts.matching_case),
    "syntax": (random_texts.MATCHING, random_texts.syntax_case),
    "json": (random_texts.JSON, random_texts.json_case),
    "csv": (random_texts.CSV, random_texts.csv_case),
}


@pytest.fixture
def env():
    made = Environment(language="python")
    made.eval("import csv, json, re")
    return made


@pytest.mark.heavy("runs hundreds of cases")
@pytest.mark.parametrize("kind", KINDS)
def test_random_cases_come_out_as_in_cpython(kind):
    if kind != "matching" and sys.version_info[:2] > (3, 12):
        pytest.skip("does not apply after 3.12, which words some errors otherwise and quotes more fields")
    cases, source = random_texts.program(*KINDS[kind], seed=1, count=600)
    host = subprocess.run([sys.executable, "-I", "-"], input=source, capture_output=True, text=True, check=True)
    output = io.StringIO()
    Environment(language="python", output=output).eval(source)
    expected = host.stdout.splitlines()
    for index, (found, wanted) in enumerate(zip(output.getvalue().splitlines(), expected, strict=True)):
        assert found == wanted, cases[index * len(cases) // len(expected)]


@pytest.mark.parametrize(
    "source",
    [
        "re.match(r'(a+)+$', 'a' * 50 + 'b')",
        r"re.match(r'(a|aa)*\1c', 'a' * 80)",
        "re.search('a.*?b', 'a' * 100_000)",
        r"re.compile('(?i)' + r'[\0-\U0010ffff]' * 1000)",
        "re.findall('()' * 100, 'y' * 100_000)",
        "json.loads('9' * 1_000_000)",
        "x = []\n    for _ in range(60): x = [x, x]\n    json.dumps(x)",
        "list(csv.reader(['ab,' * 1000] * 1000))",
    ],
)
def test_long_work_runs_out_of_fuel(env, source):
    with pytest.raises(OutOfFuel):
        env.eval(f"try:\n    {source}\nexcept BaseException:\n    pass", limits=Limits(fuel=2_000_000))
    assert env.eval("re.sub('(a+)+$', '-', 'baa')") == "b-"


@pytest.mark.parametrize(
    "source",
    [
        "re.match('(?:){4000000000}', '')",
        "re.compile('a|' * 500_000)",
        "re.sub('', 'x' * 10_000, 'y' * 10_000)",
        "json.dumps([[1]], indent=10**11)",
    ],
)
def test_large_work_runs_out_of_memory(env, source):
    with pytest.raises(OutOfMemory):
        env.eval(source, limits=Limits(memory=4 << 20))


def test_a_loop_whose_choices_are_plain_needs_no_stack(env):
    source = r"""re.match(r'"(?:[^"\\]|\\.)*"', '"' + 'a\\"' * 300_000 + '"').end()"""
    assert env.eval(source, limits=Limits(memory=4 << 20)) == 900_002


@pytest.mark.parametrize(
    "source",
    [
        "re.compile('(' * 100_000)",
        "json.loads('[' * 100_000)",
        "x = []\nfor _ in range(100_000): x = [x]\njson.dumps(x)",
        "json.dumps(object(), default=lambda _: object())",
    ],
)
@pytest.mark.heavy("the stack is deep")
def test_deep_nesting_is_refused(env, source):
    with pytest.raises(EvalError, match="RecursionError"):
        env.eval(source)


def test_fuel_does_not_tell_whether_a_pattern_has_been_compiled(env):
    def least_fuel(pattern_for):
        low, high = 0, 1 << 16
        while high - low > 1:
            middle = (low + high) // 2
            try:
                env.fork().eval(f"re.search('{pattern_for(middle)}', 'x') and 0", limits=Limits(fuel=middle))
                high = middle
            except OutOfFuel:
                low = middle
        return high

    body = "|[a-z]+x" * 20
    env.eval(f"re.compile('00000{body}')")
    assert least_fuel(lambda _: "00000" + body) == least_fuel(lambda trial: f"{trial:05}{body}") > 2000


def test_many_patterns_in_many_threads_each_find_their_own(env):
    def count_matches(first):
        patterns = f"range({first}, {first + 600})"
        return env.fork().eval(f"sum(re.search(f'<({{n}})>', f'<0><{{n}}>')[1] == str(n) for n in [*{patterns}] * 3)")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_matches, range(0, 2400, 300))) == [1800] * 8


def test_a_fork_goes_on_from_where_its_parent_was(env):
    env.eval(r"matches = re.finditer(r'\d', '1 2 3'); rows = csv.reader(['a', 'b']); next(matches); next(rows); 0")
    fork = env.fork()
    fork.eval("csv.register_dialect('mine'); csv.field_size_limit(1)")
    for each in (fork, env):
        assert each.eval("next(matches)[0] + next(rows)[0]") == "2b"
    assert env.eval("'mine' not in csv.list_dialects() and csv.field_size_limit()") == 131072


def test_a_match_outlives_a_change_to_its_bytearray(env):
    env.eval("data = bytearray(b'abcd'); found = re.match(b'(a)..(d)', data); del data[2:]")
    assert env.eval(r"found[0] + found[2] + found.expand(rb'\2\1')") == b"aba"
