"""The file's format: one of format 1 opens in every release, and what is foreign is refused untouched."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

import strobe
from strobe.store import open_store
from tests.agents.storage.format_1 import RETRIED, open_society
from tests.agents.storage.shop import contents, tell
from tests.store.steps import at_step, forks_with_threads, needs_fork

FORMAT_1 = Path(__file__).with_name("format-1.db")


def test_a_store_of_format_1_opens_and_goes_on(tmp_path):
    path = shutil.copy(FORMAT_1, tmp_path)
    with open_society(path, "(define total 'changed)") as society:
        assert tell(society, "(try-again)") == strobe.Symbol("b")
        assert [tell(society, "(next)"), tell(society, "(shared-ref 'stock)")] == [2, 4]
        assert (society.ask(RETRIED).value, tell(society, "(add! 0)")) == (5, 5)
        assert society.directory.search("tea") == ["shop"]
        assert society.publish("shop", "price", "9") == 1
        assert sorted(contents(society.run())) == [
            "((bidder done delivered))",
            '(failure eval-error "ask: no reply in time from cy")',
            "105",
            "9",
            "left",
        ]


def contents_of(path):
    with closing(sqlite3.connect(path)) as connection:
        number, lines = connection.execute("PRAGMA user_version").fetchone()[0], list(connection.iterdump())
    # One conversation is large enough for a rank by size, which comes with the new number.
    others = [line for line in lines if ",'size'," not in line]
    assert len(lines) - len(others) == number - 1
    return number, others


def test_only_a_writer_changes_a_store_of_format_1_and_only_its_number_and_ranks(tmp_path):
    path = Path(shutil.copy(FORMAT_1, tmp_path))
    _, records = contents_of(path)
    open_store(path, create=False).close()
    assert path.read_bytes() == FORMAT_1.read_bytes()
    strobe.Society(store=path).close()
    assert contents_of(path) == (2, records)


@needs_fork
@forks_with_threads
def test_a_kill_at_any_step_of_opening_leaves_format_1_or_2(tmp_path):
    _, records = contents_of(shutil.copy(FORMAT_1, tmp_path))
    open_store(tmp_path / "first.db").close()  # which imports what the children need
    formats = []
    for step in count(0, 5):
        path = shutil.copy(FORMAT_1, tmp_path / f"{step}.db")
        if not (child := os.fork()):
            try:
                with at_step(step, lambda: os.kill(os.getpid(), signal.SIGKILL)):
                    open_store(path)
            finally:
                os._exit(0)
        was_killed = os.waitpid(child, 0)[1] != 0
        found, kept = contents_of(path)
        assert kept == records
        formats.append(found)
        if not was_killed:
            break
    assert (formats, set(formats)) == (sorted(formats), {1, 2})


def test_foreign_files_are_refused_and_left_as_they_are(tmp_path):
    text, database = tmp_path / "notes.txt", tmp_path / "other.db"
    text.write_text("not a database\n" * 100)
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("CREATE TABLE accounts (name)")
    for path in (text, database):
        before = path.read_bytes()
        with pytest.raises(strobe.StoreError, match="is not a Strobe store"):
            strobe.Society(store=path)
        assert path.read_bytes() == before


def test_a_truncated_store_is_an_error(tmp_path):
    whole = FORMAT_1.read_bytes()
    (tmp_path / "cut.db").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(strobe.StoreError, match="malformed"):
        open_society(tmp_path / "cut.db", "")
