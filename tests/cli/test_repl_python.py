"""`strobe repl --language python` with its input piped."""

import pytest

from strobe.cli.workspace import Workspace


@pytest.fixture
def repl(command):
    return lambda *lines: command("repl", "--language", "python", typed="\n".join(lines))


def test_only_the_reprs_of_values_are_printed(repl):
    block = ["def twice(x):", "    # a comment (", "    return 2 * x", ""]
    process = repl(*block, "twice('a')", "None", "_ + 'b'", "print(1, end='')", "[input(),", "", "2]", "typed", "{3}")
    assert (process.returncode, process.stderr) == (0, "")
    assert process.stdout.splitlines() == ["'aa'", "'aab'", "1", "['typed', 2]", "{3}"]


def test_an_underscore_of_one_s_own_is_kept(repl):
    assert repl("_ = 1", "2", "_").stdout == "2\n1\n"


def test_a_failed_entry_leaves_no_trace_and_the_session_goes_on(repl):
    suspends = "import strobe; total.clear(); strobe.suspend()"
    process = repl("total = [1]", "total.append(2); totl", "1 +", suspends, "total")
    assert (process.returncode, process.stdout) == (0, "[1]\n")
    assert process.stderr.splitlines()[:4] == [
        "Traceback (most recent call last):",
        '  File "<stdin>", line 1, in <module>',
        "    total.append(2); totl",
        "NameError: name 'totl' is not defined. Did you mean: 'total'?",
    ]
    assert "SyntaxError: invalid syntax" in process.stderr


def test_undo_and_forks_take_a_generator_with_them(repl):
    entries = ["g = (n for n in range(9))", "next(g)", "# no entry", ",undo", "next(g)"]
    process = repl(*entries, ",fork idea", "next(g)", "next(g)", ",switch main", "next(g)", "pass", ",undo")
    assert process.stdout.split() == ["0", "0", "1", "2", "1"]
    assert [line for line in process.stderr.splitlines() if "undid" in line] == ["undid next(g)", "undid pass"]


@pytest.mark.parametrize(
    ("ending", "status", "printed"),
    [("exit(4)\n2", 4, ""), ("[1,", 2, ""), ("if 1:", 2, ""), ("if 1:\n  print(2)", 0, "2\n")],
)
def test_how_a_session_ends_gives_its_status(repl, ending, status, printed):
    process = repl(ending)
    assert (process.returncode, process.stdout) == (status, printed)


GO_ON = ["if x:", "if x: y", "if x:\n  y", "try:\n  x", "@wrap", "@wrap\ndef f(): pass", "class A:\n  @wrap", "x = \\",
         "'a\\", "[1,\n", "'" * 3 + "\n", "f'{x +", "match x:\n  case 1: pass", "x\nasync with y: z",
         "if x:\n  # y"]  # fmt: skip
END = ["", "# if x:", "x", "1 +", "if x", "'a", ")", "match = [\n1]", "iffy", "if x:\n", "if x:\ny", "if x:\n  y\n  ",
       "if x:\n  y\nz", "if x:\n  1 +", "try:\n  x\n", "x # \\", ",fork ("]  # fmt: skip


def test_where_an_entry_ends():
    workspace = Workspace("python")
    assert [text for text in GO_ON + END if workspace.needs_more(text + "\n")] == GO_ON
