"""`strobe inspect`."""

from click.testing import CliRunner

import strobe
from strobe.cli.commands import main
from tests.agents.storage.shop import tell


def inspect(*arguments):
    result = CliRunner().invoke(main, ["inspect", *arguments], catch_exceptions=False)
    return result.exit_code, result.stdout.splitlines(), result.stderr


def test_it_lists_conversations_with_control_characters_escaped(start, location):
    society, _ = start(clock=strobe.VirtualClock(), environments="conversation")
    tell(society, "1")
    tell(society, "1", "\x1b[2Jbob", conversation_id="c")
    lines = ["shop\tann\t\t2000-01-01T00:00:00+00:00", "shop\t\\x1b[2Jbob\tc\t2000-01-01T00:00:00+00:00"]
    assert inspect(location) == inspect(location, "shop") == (0, lines, "")
    assert inspect(location, "bank") == (0, [], "")


def test_it_shows_bindings_and_their_history(start, location):
    society, _ = start(grants={"lookup": print})
    for code in ("(add! 1)", '(add! 2) (define car "mine") (define-syntax one (syntax-rules () ((_) 1)))'):
        tell(society, code)
    status, lines, _ = inspect(location, "shop", "ann")
    at = lines.index("total = 3")
    assert (status, lines[at + 1 : at + 3]) == (0, ["    was 1", "    was 0"])
    assert {'car = "mine"', "add! = (lambda (n) (set! total (+ total n)) total)"} < set(lines)
    names = [line.partition(" =")[0] for line in lines[1:] if not line.startswith(" ")]
    assert names == ["add!", "car", "lookup", "one", "total", "version"]


def test_what_is_missing_is_named(start, location, tmp_path):
    start()
    assert inspect(location, "shop", "ann") == (1, [], "the store has no such conversation of 'shop' with 'ann'\n")
    status, _, complaint = inspect(str(tmp_path / "none.db"))
    assert (status, "none.db" in complaint, (tmp_path / "none.db").exists()) == (2, True, False)
