"""The REPL's line editor, driven by keystrokes."""

import click
import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from strobe.cli.editor import NameCompleter, typed_entries
from strobe.cli.repl import COMMANDS
from strobe.cli.workspace import Workspace

ENTER, ALT_ENTER, CTRL_C, CTRL_D, TAB, BACKSPACE = "\r", "\x1b\r", "\x03", "\x04", "\t", "\x7f"


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setattr(click, "get_app_dir", lambda name: tmp_path / name)

    def type_keys(*keys, language="scheme"):
        with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
            keyboard.send_text("".join([*keys, CTRL_D]))
            return list(typed_entries(Workspace(language), COMMANDS))

    return type_keys


def test_enter_continues_an_open_form_and_indents_it(entries):
    assert entries('(list "(" (+ 1', ENTER, "2))", ENTER, "3", ENTER) == ['(list "(" (+ 1\n    2))', "3"]


def test_a_string_is_not_indented(entries):
    assert entries('(f "a', ENTER, 'b")', ENTER) == ['(f "a\nb")']


def test_alt_enter_breaks_a_finished_line(entries):
    assert entries("1", ALT_ENTER, "2", ENTER) == ["1\n2"]


def test_ctrl_c_drops_the_entry(entries):
    assert entries("(oops", CTRL_C, "1", ENTER) == ["1"]


def test_history_outlasts_the_session(entries, tmp_path):
    entries("(+ 1", ENTER, "2)", ENTER)
    assert list(FileHistory(tmp_path / "strobe" / "history").load_history_strings()) == ["(+ 1\n  2)"]


def test_the_editor_works_where_history_cannot_be_saved(entries, tmp_path, capsys):
    (tmp_path / "strobe").touch()
    assert entries("1", ENTER) == ["1"]
    assert "history will not be saved" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("(list `(,my-", ["my-total!"]), (",for", [",fork", ",forks"]), (",switch i", ["idea"]), ("(list ", [])],
)
def test_completion_offers_what_fits(typed, offered):
    workspace = Workspace()
    workspace.evaluate("(define my-total! 1)")
    workspace.fork("idea")
    completions = NameCompleter(workspace, COMMANDS).get_completions(Document(typed), CompleteEvent())
    assert [completion.text for completion in completions] == offered


@pytest.mark.parametrize(
    ("keys", "entry"),
    [
        (
            ["if x:  # (", ENTER, "y", ENTER, BACKSPACE, "else:", ENTER, "z", ENTER],
            "if x:  # (\n    y\nelse:\n    z\n    ",
        ),
        (["for x in [')',", ENTER, "2]:", ENTER, "x", ENTER], "for x in [')',\n    2]:\n    x\n    "),
        (["f(" + "'" * 3 + "a:", ENTER, ENTER, "'" * 3 + ")"], "f(" + "'" * 3 + "a:\n\n" + "'" * 3 + ")"),
        (["[''", ALT_ENTER, TAB, "]"], "[''\n        ]"),
    ],
)
def test_python_is_indented_by_its_blocks_and_brackets(entries, keys, entry):
    assert entries(*keys, ENTER, "1", ENTER, language="python") == [entry, "1"]


def test_each_language_has_its_own_history(entries, tmp_path):
    entries("[1]", ENTER, language="python")
    assert [path.name for path in (tmp_path / "strobe").iterdir()] == ["python-history"]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("1+bas", ["basket"]),
        ("whi", ["while"]),
        ("f(basket.app", ["append"]),
        ("shop.", ["endless", "items"]),
        ("shop.items.so", ["sort"]),
        ("shop.endless.", []),
        ("missing.", []),
        ("f().", []),
        (",sw", [",switch"]),
    ],
)
def test_python_completes_names_and_attributes(typed, offered):
    workspace = Workspace("python")
    workspace.evaluate("class Shop:\n  items = []\n  @property\n  def endless(self):\n    while True: pass")
    workspace.evaluate("basket, shop = [], Shop()")
    completions = NameCompleter(workspace, COMMANDS).get_completions(Document(typed), CompleteEvent())
    assert [completion.text for completion in completions] == offered
    assert workspace.undo() == "basket, shop = [], Shop()"
