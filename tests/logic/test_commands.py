"""`strobe run FILE.pl`, `strobe serve FILE.pl` and the family demo."""

import pytest

from tests.cli.conftest import command  # noqa: F401

PROGRAM = """:- initialization(greet).
greet :- write(héllo), nl.
likes(ann, 'Green tea'). likes(ann, coffee).
"""


@pytest.fixture
def run(command, tmp_path):  # noqa: F811
    def run(*arguments, program=PROGRAM, verb="run"):
        (tmp_path / "drinks.pl").write_bytes(program.encode() if isinstance(program, str) else program)
        process = command(verb, *arguments)
        return process.returncode, process.stdout, process.stderr

    return run


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["drinks.pl"], ""),
        (["drinks.pl", "-g", "likes(Who, What)"], "Who = ann\nWhat = 'Green tea'\n"),
        (["drinks.pl", "-g", "X = (a :- b), Y = 1 + 2"], "X = (a:-b)\nY = 1+2\n"),
        (["-g", "likes(ann, X), write(X), nl", "drinks.pl"], "Green tea\n"),
        (["-g", "assertz(n(1))", "drinks.pl", "-g", "n(X)", "-g", "n(Y)"], "X = 1\nY = 1\n"),
        (["drinks.pl", "one", "--goal", "current_prolog_flag(argv, A)", "--", "-2"], "A = [one,'-2']\n"),
    ],
)
def test_it_consults_and_then_proves(run, arguments, printed):
    assert run(*arguments) == (0, "héllo\n" + printed, "")


@pytest.mark.parametrize(
    ("goal", "status", "complaint"),
    [
        ("likes(bob, _)", 1, "no solution: likes(bob, _)\n"),
        ("loves(ann, _)", 1, "error: unknown procedure loves/2\n"),
        ("likes(ann _)", 2, "(<goal>:1:11)\n"),
        ("catch(halt(3), _, true)", 3, ""),
    ],
)
def test_exit_statuses(run, goal, status, complaint):
    found, printed, errors = run("drinks.pl", "-g", goal)
    assert (found, printed) == (status, "héllo\n")
    assert complaint in errors


@pytest.mark.parametrize(
    ("verb", "program", "status", "complaint"),
    [
        ("run", "a.\r\nb(1 2).\r\n", 2, "(drinks.pl:2:5)"),
        ("run", "a.\n:- X is 1 / 0.\n", 1, "(drinks.pl:2:1)"),
        ("run", "café.".encode("latin-1"), 2, "not UTF-8"),
        ("serve", "a.\nb(1 2).\n", 2, "(drinks.pl:2:5)"),
    ],
)
def test_a_bad_file(run, verb, program, status, complaint):
    options = ["--fipa", "--port", "0"] if verb == "serve" else []
    found, printed, errors = run("drinks.pl", *options, program=program, verb=verb)
    assert (found, printed) == (status, "")
    assert complaint in errors


def test_a_directive_that_fails_is_reported_and_the_rest_runs(run):
    found = run("drinks.pl", "-g", "a(X)", program=":- write(one), nl.\n:- 1 > 2.\na(1).\n")
    assert found == (1, "one\nX = 1\n", "warning: the directive failed: 1>2 (drinks.pl:2)\n")


def test_keeping_going_past_errors(run):
    program = ":- initialization(b).\na(1).\na(2 3).\natom(x).\n:- X is 1 / 0.\na(4).\na('"
    status, printed, errors = run("-k", "drinks.pl", "-g", "findall(_X, a(_X), L)", program=program)
    assert (status, printed) == (1, "L = [1,4]\n")
    assert [line.rpartition(" ")[2] for line in errors.splitlines()] == [f"(drinks.pl:{n})" for n in (3, 4, 5, 7, 1)]


def test_the_files_double_quotes_last_for_the_goals_but_not_for_what_they_load(run, tmp_path):
    (tmp_path / "more.pl").write_text('b("b").')
    found = run("drinks.pl", "-g", 'consult(more), A = "a", b(B)', program=":- set_prolog_flag(double_quotes, chars).")
    assert found == (0, 'A = [a]\nB = "b"\n', "")


def test_a_goals_residual_goals_follow_its_values_and_use_its_names(run):
    found = run("drinks.pl", "-g", "X #> 3, Y = X, dif(Z, f(X)), N = 1", program=":- use_module(library(clpfd)).")
    assert found == (0, "Y = X\nN = 1\nX in 4..sup\ndif(Z,f(X))\n", "")


def test_a_goal_for_scheme_is_bad_usage(run, tmp_path):
    (tmp_path / "one.scm").write_text("1")
    assert run("-g", "true", "one.scm")[0] == 2


def test_the_family_demo(run):
    status, printed, errors = run("family", verb="demo")
    assert (status, errors) == (0, "")
    assert [" ".join(line.split()[2:]) for line in printed.splitlines() if "family ->" in line] == [
        "ann inform true",
        "ann inform [ancestor(george,sam),ancestor(george,andy),ancestor(george,john)]",
        "ann ack true",
        "ann inform true",
        "bob inform false",
    ]
    assert "\n  ancestor(sam,john)\n    parent(sam,john)\n" in printed
