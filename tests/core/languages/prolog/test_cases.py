"""Each line `Goal ==> Outcome` of cases/*.pl is a test, and the other lines are the program that the goals run in."""

from functools import cache
from pathlib import Path

import pytest

import strobe
from strobe.logic import Knowledge

HERE = Path(__file__).parent
CASES = [
    pytest.param(path, line, id=f"{path.stem}:{number}")
    for path in sorted((HERE / "cases").glob("*.pl"))
    for number, line in enumerate(path.read_text().splitlines(), 1)
    if " ==> " in line
]


@cache
def program_of(path):
    kb = Knowledge()
    kb.consult((HERE / "outcomes.pl").read_text())
    kb.consult("\n".join("" if " ==> " in line else line for line in path.read_text().splitlines()), file=path.name)
    return kb.environment


def mismatch(path, line):
    answer = Knowledge(program_of(path).fork()).first(
        "term_string(_Case, Line), mismatch(_Case, _Found), term_string(_Found, Text)", Line=line
    )
    return answer and answer["Text"]


@pytest.mark.parametrize(("path", "line"), CASES)
def test_case(path, line):
    assert mismatch(path, line) is None, line


@pytest.mark.parametrize(
    "line",
    [
        "fail ==> true.",
        "true ==> false.",
        "(true ; true) ==> true.",
        "X = 1 ==> X = 2.",
        "X = f(_) ==> X = f(a).",
        "member(X, [1, 2]) ==> X in [2, 1].",
        "true ==> error instantiation_error.",
        "throw(error(_, _)) ==> error instantiation_error.",
        "throw(a) ==> false.",
    ],
)
def test_a_wrong_outcome_is_noticed(line):
    assert mismatch(HERE / "cases" / "control.pl", line) is not None


def test_no_predicate_is_defined_by_two_files_of_the_library(kb):
    kb.consult("""
        defines(Stream, Name/Arity) :-
            repeat, read(Stream, Term),
            ( Term == end_of_file -> !, fail ; Term \\= (:- _), ( Term = (Head :- _) -> true ; Head = Term ) ),
            functor(Head, Name, Arity).
    """)
    owners = {}
    for path in (Path(strobe.__file__).parent / "library" / "logic").glob("*.pl"):
        goal = "open_string(Text, _S), setof(_P, defines(_S, _P), _Ps), maplist(term_string, _Ps, Names)"
        for name in kb.first(goal, Text=path.read_text())["Names"]:
            assert owners.setdefault(name, path.name) == path.name, name
    assert owners["append/3"] == "lists.pl"
