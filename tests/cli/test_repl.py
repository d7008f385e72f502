"""`strobe repl` with its input piped."""

import pytest


@pytest.fixture
def repl(command):
    return lambda *lines: command("repl", typed="\n".join(lines))


def test_only_values_are_printed(repl):
    process = repl(
        "\ufeff(define (f x)", "  ; a comment (", "  (* x x))", "", "(f 3)", '"a', 'b"', "(values 1 'b)", "f"
    )
    assert (process.returncode, process.stderr) == (0, "")
    assert process.stdout.splitlines() == ["9", '"a\\nb"', "1", "b", "#<procedure f>"]


def test_a_failed_entry_leaves_no_trace_and_the_session_goes_on(repl):
    process = repl("(define total 1)", "(set! total 2) totl", ")", "(set! total 3) (suspend 1)", "total")
    assert (process.returncode, process.stdout) == (0, "1\n")
    assert "Did you mean total?" in process.stderr


def test_undo_takes_back_one_entry_at_a_time(repl):
    process = repl(
        "(define v (vector 1))", "(vector-set! v 0 2)", "; no entry", "(car 0)", ",undo", "v", *[",undo"] * 3
    )
    assert process.stdout == "#(1)\n"
    assert process.stderr.splitlines()[-4:] == [
        "undid (vector-set! v 0 2)",
        "undid v",
        "undid (define v (vector 1))",
        "nothing to undo",
    ]


def test_a_hundred_entries_can_be_undone_with_failures_between_and_a_fork_has_none(repl):
    entries = [line for n in range(1, 101) for line in (f"(set! n {n})", "(car", "0)")]
    process = repl("(define n 0)", *entries, ",fork idea", ",undo", "n", ",switch main", *[",undo"] * 100, "n")
    assert (process.stdout, process.stderr.count("nothing to undo")) == ("100\n0\n", 1)


def test_undo_brings_back_a_choice(repl):
    assert repl("(amb 1 2 3)", "(try-again)", ",undo", "(try-again)").stdout == "1\n2\n2\n"


def test_an_unfinished_line_of_output_is_ended(repl):
    assert repl('(display "a") 1', '(display "b\\n") 2', '(display "c") (car 0)').stdout == "a\n1\nb\n2\nc\n"


def test_forks_are_separate(repl):
    process = repl("(define x 1)", ",fork idea", "(set! x 2)", ",switch main", "x", ",switch idea", "x", ",forks")
    assert process.stdout == "1\n2\n"
    assert process.stderr.endswith("  main\n* idea\n")


def test_a_choice_outlives_its_entry(repl):
    assert repl("(amb 1 2)", "(try-again)").stdout == "1\n2\n"


@pytest.mark.parametrize(
    ("line", "response"),
    [
        (",fork", "usage: ,fork NAME"),
        (",fork main", "already a fork named main"),
        (",switch (", "no fork is named (; there are: main"),
        (",", "unknown command"),
        (",help", ",switch NAME"),
    ],
)
def test_a_command_explains_itself(repl, line, response):
    process = repl(line, "1")
    assert response in process.stderr
    assert process.stdout == "1\n"


@pytest.mark.parametrize(("line", "status"), [(",quit", 0), ("(exit 4)", 4), ("(car", 2)])
def test_how_a_session_ends_gives_its_status(repl, line, status):
    process = repl("1", line, "2")
    assert (process.returncode, process.stdout) == (status, "1\n")


def test_input_in_another_encoding_is_refused(repl):
    process = repl('"caf\udce9"')
    assert process.returncode == 2
    assert "not UTF-8" in process.stderr
