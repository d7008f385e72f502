"""`strobe run`: what a program may do, and what its exit status says."""

import pytest


@pytest.fixture
def run(command, tmp_path):
    def run(source, *arguments, typed=""):
        (tmp_path / "main.scm").write_bytes(source if isinstance(source, bytes) else source.encode())
        return command("run", "main.scm", *arguments, typed=typed)

    return run


def outcome(process):
    return process.returncode, process.stdout, process.stderr


def test_only_what_the_program_prints_is_shown(run):
    assert outcome(run("(display (+ 1 2)) '#0=(cycle . #0#)")) == (0, "3", "")


def test_a_program_gets_its_arguments_input_and_files(run, tmp_path):
    source = '(write (command-line)) (with-output-to-file "copy" (lambda () (display (read-line))))'
    assert outcome(run(source, "--help", "-x", typed="été\n")) == (0, '("main.scm" "--help" "-x")', "")
    assert (tmp_path / "copy").read_text(encoding="utf-8") == "été"


def test_a_program_has_no_limits(run):
    source = "(do ((n 0 (+ n 1))) ((= n 200000000) (display (vector-length (make-vector 20000000 0)))))"
    assert outcome(run(source)) == (0, "20000000", "")


@pytest.mark.parametrize(("call", "status"), [("(exit)", 0), ("(exit 3)", 3), ("(exit #f)", 1)])
def test_exit_sets_the_status(run, call, status):
    assert outcome(run(f'(display "before") {call} (display "after")')) == (status, "before", "")


def test_a_failure_is_reported_with_its_line_and_a_suggestion(run):
    status, printed, report = outcome(run('(define total 1)\n(display "before")\n(display totl)\n'))
    assert (status, printed) == (1, "before")
    assert all(part in report for part in ("main.scm:3:10", "(display totl)", "^", "Did you mean total?"))
    assert "Traceback" not in report


def test_unbalanced_source_runs_nothing(run):
    status, printed, report = outcome(run('(display "before")\n(car'))
    assert (status, printed) == (2, "")
    assert "main.scm:2:1" in report


def test_a_program_that_suspends_has_not_succeeded(run):
    status, _, report = outcome(run("(suspend 1)"))
    assert status == 1
    assert "suspend" in report


def test_bad_data_that_the_program_reads_is_its_own_failure(run):
    assert run('(read (open-input-string "(1"))').returncode == 1


@pytest.mark.parametrize(("mark", "line_end"), [("\ufeff", "\n"), ("", "\r\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_other_systems_files_give_the_same_result(run, mark, line_end):
    source = mark + '; é\n(define café "a\nb")\n(write café)\n'.replace("\n", line_end)
    assert outcome(run(source)) == (0, '"a\\nb"', "")


def test_another_encoding_is_named_with_its_line(run):
    status, _, report = outcome(run('1\n(display "é")'.encode("latin-1")))
    assert status == 2
    assert "this is not UTF-8 text; save the file as UTF-8 (main.scm:2:11)" in report


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["run", "absent.scm"], "does not exist"), (["run", "."], "directory"), (["run"], "FILE"), (["fly"], "fly")],
)
def test_bad_usage_is_status_two(command, arguments, cause):
    status, printed, report = outcome(command(*arguments))
    assert (status, printed) == (2, "")
    assert cause in report
