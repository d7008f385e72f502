"""`strobe run FILE.py`: what a Python program may do, and what its exit status says."""

import subprocess
import sys
import time

import pytest

from strobe import Environment, EvalError


@pytest.fixture
def run(command, tmp_path):
    def run(source, *arguments, typed=""):
        (tmp_path / "main.py").write_bytes(source if isinstance(source, bytes) else source.encode())
        process = command("run", "main.py", *arguments, typed=typed)
        return process.returncode, process.stdout, process.stderr

    return run


def test_a_program_has_its_arguments_and_the_standard_streams(run):
    source = """
import sys
print(__name__, __file__, sys.argv)
print(input("name? "), sys.stdin.read(2), sys.stdin.readline(1), sys.stdin.readlines(1), list(sys.stdin), flush=True)
print("aside", file=sys.stderr)
loop = []
loop.append(loop)
loop
"""
    printed = "__main__ main.py ['main.py', '--help', 'é']\nname? Zoë ab c ['d\\n'] ['e\\n', 'f']\n"
    assert run(source, "--help", "é", typed="Zoë\nabcd\ne\nf") == (0, printed, "aside\n")


def test_input_can_be_read_as_bytes_and_has_an_end(run):
    status, printed, report = run("import sys\nprint(sys.stdin.buffer.read())\ninput()", typed="\udce9\n")
    assert (status, printed, report.splitlines()[-1]) == (1, "b'\\xe9\\n'\n", "EOFError: EOF when reading a line")


def test_input_in_another_encoding_is_an_error_that_says_so(run):
    assert run("input()", typed="\udce9\n")[2].endswith("OSError: standard input: the text is not UTF-8\n")


def test_a_prompt_is_shown_before_the_program_waits(tmp_path):
    (tmp_path / "main.py").write_text("print(input('? '))")
    command = [sys.executable, "-m", "strobe", "run", tmp_path / "main.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.read(2) == b"? "
        assert process.communicate(b"a\n")[0].strip() == b"a"


def test_sleeping_takes_real_time_at_the_top_level_too(run):
    source = """
import asyncio, time
start = time.monotonic()
time.sleep(0.05)
middle = time.monotonic()
await asyncio.sleep(0.05)
print(middle - start > 0.04, time.monotonic() - middle > 0.04, round(time.time()))
"""
    first, second, now = run(source)[1].split()
    assert (first, second, int(now)) == ("True", "True", pytest.approx(time.time(), abs=120))


@pytest.mark.parametrize(
    ("ending", "status", "report"),
    [
        ("sys.exit()", 0, ""),
        ("exit(259)", 3, ""),
        ("raise SystemExit('no stock')", 1, "no stock\n"),
        ("await asyncio.sleep(0); sys.exit(True)", 1, ""),
    ],
)
def test_exit_unwinds_and_sets_the_status(run, ending, status, report):
    source = f"import asyncio, sys\ntry:\n    {ending}\nfinally:\n    print('closing')\nprint('after')"
    assert run(source) == (status, "closing\n", report)


def test_an_uncaught_exception_is_a_traceback(run):
    status, printed, report = run("def show():\n    print(totl)\ntotal = 1\nprint('before')\nshow()\n")
    assert (status, printed) == (1, "before\n")
    assert report.splitlines() == [
        "Traceback (most recent call last):",
        '  File "main.py", line 5, in <module>',
        "    show()",
        '  File "main.py", line 2, in show',
        "    print(totl)",
        "NameError: name 'totl' is not defined. Did you mean: 'total'?",
    ]


def test_a_syntax_error_runs_nothing(run):
    status, printed, report = run("print('before')\nprint(1 +)\n")
    assert (status, printed) == (2, "")
    assert all(part in report for part in ("SyntaxError", "main.py:2:10", "print(1 +)"))


def test_a_syntax_error_of_exec_is_the_program_s_failure(run):
    assert run("exec(compile('1 +', __file__, 'exec'))")[0] == 1


SAVED = '#!/usr/bin/env python3\n# -*- coding: {} -*-\nprint(ascii("""é\n"""))\n1 / 0'


@pytest.mark.parametrize(
    "saved",
    [
        SAVED.format("utf-8").replace("\n", "\r\n").encode("utf-8-sig"),
        SAVED.format("cp1252").encode("cp1252"),
        SAVED.format("utf-8").replace("\n", "\r").encode(),
    ],
    ids=["Windows", "coding line", "carriage returns"],
)
def test_a_file_runs_however_it_was_saved(run, saved):
    status, printed, report = run(saved)
    assert (status, printed, report.splitlines()[1]) == (1, "'\\xe9\\n'\n", '  File "main.py", line 5, in <module>')


@pytest.mark.parametrize(
    ("saved", "problem"),
    [
        (b"\n\n'\xe9'", "SyntaxError: this is not UTF-8"),
        ("1".encode("utf-16"), "save the file as UTF-8"),
        (b"# coding: elvish\n", "unknown encoding: elvish"),
        (b"# coding: hex\n", "not a text encoding"),
    ],
)
def test_a_file_that_cannot_be_decoded_is_refused(run, saved, problem):
    status, _, report = run(saved)
    assert status == 2
    assert problem in report


def test_no_guest_has_files(run):
    refusal = "open() is not available: a guest has no files. Use io.StringIO"
    assert refusal in run("try:\n    open(__file__)\nexcept OSError:\n    pass")[2]
    with pytest.raises(EvalError) as caught:
        Environment(language="python").eval("open('notes', mode='w')")
    assert refusal in caught.value.message


def test_a_guest_that_is_not_trusted_has_none_of_this(capsys):
    source = "import asyncio, sys, time\ntime.sleep(1e6)\nawait asyncio.sleep(1e6)\nprint(1, file=sys.stderr)\n"
    assert Environment(language="python").eval(source + "sys.argv, sys.stdin.read()") == ([""], "")
    assert capsys.readouterr() == ("", "")
