"""`strobe inspect`."""

import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import strobe
import strobe.logic
from strobe.agents.stored import StoredConversation
from strobe.cli.commands import main
from tests.agents.storage.shop import order, tell


def inspect(*arguments):
    result = CliRunner().invoke(main, ["inspect", *arguments], catch_exceptions=False)
    return result.exit_code, result.stdout.splitlines(), result.stderr


def test_it_lists_conversations_with_control_characters_escaped(start, location):
    society, _ = start(clock=strobe.VirtualClock(), environments="conversation")
    tell(society, "1")
    tell(society, "1", "\x1b[2Jbob", conversation_id="c")
    lines = ["shop\tann\t\t2000-01-01T00:00:00+00:00", "shop\t\\x1b[2Jbob\tc\t2000-01-01T00:00:00+00:00"]
    assert inspect(location) == inspect(location, "shop")
    assert [line.rsplit("\t", 2)[0] for line in inspect(location)[1]] == lines
    assert inspect(location, "bank") == (0, [], "")


def test_it_shows_bindings_and_their_history(start, location):
    society, _ = start(grants={"lookup": print})
    for code in ("(add! 1)", '(add! 2) (define car "mine") (define-syntax one (syntax-rules () ((_) 1)))'):
        tell(society, code)
    status, lines, _ = inspect(location, "shop", "ann")
    at = lines.index("total = 3")
    assert (status, lines[at + 1 : at + 3]) == (0, ["    was 1", "    was 0"])
    assert {'car = "mine"', "add! = (lambda (n) (set! total (+ total n)) total)"} < set(lines)
    names = [line.partition(" =")[0] for line in lines if not line.startswith((" ", ";"))]
    assert names == ["add!", "car", "lookup", "one", "total", "version"]


def test_what_is_missing_is_named(start, location, tmp_path):
    start()
    assert inspect(location, "shop", "ann") == (1, [], "there is no such conversation of 'shop' with 'ann'\n")
    status, _, complaint = inspect(str(tmp_path / "none.db"))
    assert (status, "none.db" in complaint, (tmp_path / "none.db").exists()) == (2, True, False)


def test_sizes_tell_the_live_state_from_what_is_on_disk(start, location):
    society, _ = start(environments="conversation")
    for code in ("(define big (make-bytevector 300000 1))", *["(set! big (make-bytevector 200000 2))"] * 2):
        tell(society, code, conversation_id="1:a/b")
    tell(society, "(add! 1)", conversation_id="1:a")
    listed = [int(line.split("\t")[4]) for line in inspect(location)[1]]
    assert 700_000 < listed[0] < 2_000_000 and 0 < listed[1] < 1000
    live, on_disk = (int(line.split()[1].replace(",", "")) for line in inspect(location, "shop", "ann", "1:a/b")[1][:2])
    assert 700_000 < live < 701_000  # with its history
    assert on_disk == listed[0] > live


def test_it_shows_recent_turns_and_open_questions_as_text(start, location):
    society, _ = start(clock=strobe.VirtualClock())
    for code in ("(add! 1)", "total", '(add! 2)\n(error "\x1b[2Jno")', "(ask 'ann 'query-ref \"\x1b\" 60)"):
        society.ask(order(code))
    tell(society, "(add! 1)", "bob")

    def notes(*more):
        lines = inspect(location, "shop", "ann", *more)[1][2:]
        assert all(line.isprintable() for line in lines)
        return [re.sub(r", [\d,]+ fuel, [\d.]+ ms", "", line) for line in lines if line.startswith(";")]

    first, *second, error, third, question = notes()
    assert first == "; turn 1 at 2000-01-01T00:00:00+00:00: order (add! 1)"
    assert second == [
        "; turn 2 at 2000-01-01T00:00:00+00:00: order",
        ";        (add! 2)",
        ';        (error "\\x1b[2Jno")',
    ]
    assert error.startswith(";     failed: \\x1b[2Jno")
    assert question.startswith("; open question to ann, until 2000-01-01T00:01:00+00:00: query-ref ")
    assert notes("--turns", "1") == [third, question]
    assert [line.split("\t")[5] for line in inspect(location)[1]] == ["1", "0"]


def test_a_diff_shows_old_and_new_values(start, location):
    society, shop = start(knowledge="likes(ann, tea).")
    tell(society, "(define next (let ((n 0)) (lambda () (set! n (+ n 1))))) (define long (iota 2000))")
    tell(society, '(add! 2) (next) (define note "\x1b") (set! long (append (iota 1999) (list (quote end))))')
    strobe.logic.Knowledge(shop.environment("ann")).consult(
        "likes(X, Y) :- loves(X, Y). portray(_) :- write(ran). :- nb_setval(v, 1), op(700, xfx, is_a)."
    )
    status, lines, _ = inspect(location, "shop", "ann", "--diff", "1", "2")
    assert (status, lines[0][:9]) == (0, "+ note = ")
    assert lines[1].startswith("~ long = ...") and lines[1].endswith(" 1998 end)") and lines[2].endswith(" 1998 1999)")
    assert lines[3:] == [
        "~ next = (lambda () (set! n (+ n 1))) ; something that it holds has changed",
        "~ total = 2",
        "    was 0",
    ]
    assert inspect(location, "shop", "ann", "--diff", "3", "2")[1] == [
        "~ likes/2 = likes(ann,tea).",
        "    was likes(ann,tea). likes(A,B):-loves(A,B).",
        "- portray/1 = portray(A):-write(ran).",
    ]
    assert max(map(len, inspect(location, "shop", "ann", "--diff", "0", "1")[1])) == len("+ long = ...") + 1000
    assert inspect(location, "shop", "ann", "--diff", "2", "2")[1] == ["; nothing differs"]


@pytest.mark.parametrize("number", ["2", "-1"])
def test_a_wrong_turn_is_named(start, location, number):
    tell(start()[0], "(add! 1)")
    complaint = f"the conversation has no turn {number}: the store has its state after turns 0 to 1\n"
    assert inspect(location, "shop", "ann", "--diff", "0", number) == (1, [], complaint)
    assert inspect(location, "shop", "--diff", "0", "1")[0] == 2


def test_it_starts_again_if_a_society_compacts_the_log_meanwhile(start, location, monkeypatch):
    society, _ = start(keep_turns=0)
    tell(society, "(define big (make-bytevector 200000 1))")
    state, codes = StoredConversation.state, ["(add! 1) (set! big (make-bytevector 900000 2))"]

    def after_a_turn(*arguments):
        while codes:
            tell(society, codes.pop())
        return state(*arguments)

    monkeypatch.setattr(StoredConversation, "state", after_a_turn)
    status, lines, _ = inspect(location, "shop", "ann")
    assert (status, "total = 1" in lines) == (0, True)


def test_a_store_of_format_1_is_shown_and_left_as_it_is(tmp_path):
    original = Path(__file__).with_name("format-1.db")
    path = str(shutil.copy(original, tmp_path))
    rows = {row[1]: row for row in (line.split("\t") for line in inspect(path, "shop")[1])}
    assert int(rows["ann"][4]) > 0 and (rows["ann"][5], rows["cy"][5]) == ("0", "1")
    assert "total = 5" in inspect(path, "shop", "ann")[1]
    assert inspect(path, "shop", "cy")[1][2].endswith("query-ref amount")
    assert inspect(path, "shop", "ann", "--diff", "0", "1")[0] == 1
    assert Path(path).read_bytes() == original.read_bytes()
