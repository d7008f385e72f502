"""One small Prolog query, asked again and again from Python, against SWI-Prolog through pyswip."""

import shutil
from importlib.metadata import version

import pytest

from bench.report import duration
from bench.timing import equals, timed
from strobe.logic import Knowledge

CLAUSES = [
    "parent(george, sam)",
    "parent(george, andy)",
    "parent(sam, john)",
    "ancestor(X, Y) :- parent(X, Y)",
    "ancestor(X, Z) :- parent(X, Y), ancestor(Y, Z)",
]
QUERIES = 5_000


@pytest.fixture(scope="module")
def programs(peer):
    if shutil.which("swipl") is None:
        pytest.skip("SWI-Prolog is not installed")
    kb, prolog = Knowledge(), pytest.importorskip("pyswip").Prolog()
    peer("pyswip", version("pyswip"))
    for clause in CLAUSES:
        kb.consult(f"{clause}.")
        prolog.assertz(f"({clause})")
    return kb, prolog


@pytest.fixture
def compare(race, figure):
    def run(name, ours, theirs, expected, **target):
        def repeated(ask):
            for _ in range(QUERIES):
                answer = ask()
            return answer

        def check(answer):
            solutions = answer if isinstance(answer, list) else [answer]
            equals(expected)([each if each is True else str(each["X"]) for each in solutions])

        strobe, swi = race(lambda: repeated(ours), timed(lambda: repeated(theirs), check), rounds=(5, 15), check=check)
        detail = f"{duration(strobe / QUERIES)}; pyswip {duration(swi / QUERIES)}"
        figure(f"{name}, speed over pyswip's", swi / strobe, "×", detail, **target)

    return run


def test_first(programs, compare):
    (kb, prolog), goal = programs, "ancestor(X, john)"
    ours, theirs = lambda: kb.first(goal), lambda: list(prolog.query(goal, maxresult=1))
    compare("A small Prolog query from Python", ours, theirs, ["sam"], at_least=10)


def test_holds(programs, compare):
    (kb, prolog), goal = programs, "ancestor(george, john)"
    ours, theirs = lambda: kb.holds(goal), lambda: bool(list(prolog.query(goal, maxresult=1)))
    compare("A query with no variable", ours, theirs, [True])


def test_solutions(programs, compare):
    (kb, prolog), goal = programs, "ancestor(george, X)"
    ours, theirs = lambda: list(kb.solutions(goal)), lambda: list(prolog.query(goal))
    compare("Three solutions, in a turn each", ours, theirs, ["sam", "andy", "john"])
