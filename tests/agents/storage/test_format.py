"""The file's format: one of format 1 opens in every release, and what is newer or foreign is refused untouched."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import strobe
from tests.agents.storage.format_1 import RETRIED, open_society
from tests.agents.storage.shop import contents, tell


def test_a_store_of_format_1_opens_and_goes_on(tmp_path):
    path = shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path)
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


def test_a_newer_store_is_refused(sqlite_location):
    strobe.Society(store=sqlite_location).close()
    with closing(sqlite3.connect(sqlite_location)) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(strobe.StoreError, match=r"format 2.*newer"):
        strobe.Society(store=sqlite_location)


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
    whole = Path(__file__).with_name("format-1.db").read_bytes()
    (tmp_path / "cut.db").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(strobe.StoreError, match="malformed"):
        open_society(tmp_path / "cut.db", "")
