"""Streams on files and on the standard input, where the host has granted them."""

import io

import pytest

import strobe
from strobe import Symbol
from strobe.logic import Term


def test_terms_are_written_appended_and_read(trusted, tmp_path):
    assert trusted.holds("open('é 1.pl', write, _, [alias(log)]), portray_clause(log, a('B')), close(log)")
    assert trusted.holds("open('é 1.pl', append, _S), format(_S, '~q.~n', [\"é\"]), close(_S)")
    assert (tmp_path / "é 1.pl").read_text(encoding="utf-8") == "a('B').\n\"é\".\n"
    assert trusted.first("read_file_to_terms('é 1.pl', X, [])") == {"X": [Term("a", Symbol("B")), "é"]}


def test_a_file_from_windows(trusted, tmp_path):
    (tmp_path / "data").write_bytes("\ufeffé\r\nb.\r\nc".encode())
    goal = "open(data, read, _S), read_line_to_string(_S, A), read(_S, B), read_string(_S, _, _C)"
    assert trusted.first(goal + ", normalize_space(string(C), _C)") == {"A": "é", "B": Symbol("b"), "C": "c"}


def test_bytes(trusted, tmp_path):
    assert trusted.holds("open(data, write, _S, [type(binary)]), put_byte(_S, 255), close(_S)")
    assert (tmp_path / "data").read_bytes() == b"\xff"
    goal = "open(data, read, _S, [type(binary)]), peek_byte(_S, A), get_byte(_S, B), get_byte(_S, C)"
    assert trusted.first(goal) == {"A": 255, "B": 255, "C": -1}


def test_the_edinburgh_predicates(trusted):
    assert trusted.first("tell(data), write('a.'), told, see(data), read(X), seen") == {"X": Symbol("a")}


@pytest.mark.parametrize(
    ("goal", "complaint"),
    [
        ("open(missing, read, _)", "unknown source sink missing"),
        ("open('.', write, _)", "no permission to open"),
        ("open(empty, read, S, [eof_action(error)]), read(S, _), read(S, _)", "past end of stream"),
        ("open(empty, read, S), close(S), read(S, _)", "unknown stream"),
    ],
)
def test_faults(trusted, tmp_path, goal, complaint):
    (tmp_path / "empty").touch()
    with pytest.raises(strobe.EvalError, match=complaint):
        trusted.holds(goal)


def test_the_standard_input(trusted, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"f(a,\n b). 2.\n")))
    assert trusted.first("read(A), read(B), read(C)") == {
        "A": Term("f", Symbol("a"), Symbol("b")),
        "B": 2,
        "C": Symbol("end_of_file"),
    }


def test_no_file_is_reached_without_a_grant(kb, tmp_path):
    (tmp_path / "there.pl").write_text("a.")
    for goal in ["open(File, read, _)", "open(File, write, _)", "consult(File)", "delete_file(File)"]:
        with pytest.raises(strobe.EvalError, match="not granted"):
            kb.holds(goal, File=str(tmp_path / "there.pl"))
    assert (tmp_path / "there.pl").read_text() == "a."


def test_a_streams_position_forks_rolls_back_and_is_saved(kb):
    kb.holds('open_string("a. b. c.", S), set_input(S), read(_)')
    with pytest.raises(strobe.EvalError):
        kb.holds("read(_), throw(undo)")
    others = [kb.fork(), type(kb)(strobe.Environment.restore(kb.environment.snapshot()))]
    assert [each.first("read(X)") for each in [kb, *others]] == [{"X": Symbol("b")}] * 3
