"""`strobe upgrade`, on stores that servers and applications have made."""

import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

import strobe
from strobe.cli.commands import main
from tests.agents import storage
from tests.agents.storage.shop import tell
from tests.serve.conftest import SHOP

NEW_SHOP = SHOP.replace("(+ total n)", "(+ total n n)")
STORE = ("--store", "shop.db")


@pytest.fixture
def command(tmp_path):
    (tmp_path / "shop.scm").write_text(NEW_SHOP)

    def run(*arguments):
        with chdir(tmp_path):
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        return result.exit_code, result.stdout, result.stderr

    return run


@pytest.fixture
def visit(serve, peer):
    """Starts a server for one order. Gives the answer, and what the server logged."""

    def order(protocol, code, *options, **more):
        if protocol == "--fipa":
            server = serve(*STORE, "--allow", peer.url, *options, **more)
            server.post(peer.message(code, receiver="till" if "--name" in options else "shop"))
            answer = peer.next_message().content
        elif protocol == "--a2a":
            from tests.serve.test_a2a import started, value

            answer = value(server := started(serve, *STORE, *options, **more), code, "a")
        else:
            from tests.serve.test_mcp import calling, on_http

            with calling(on_http(server := serve(*STORE, *options, protocol=protocol, **more))) as caller:
                answer = caller.eval("a", code)
        server.process.terminate()
        return answer, server.wait()[1]

    return order


def application(tmp_path, source=SHOP, **options):
    society = strobe.Society(store=tmp_path / "shop.db", keep_turns=50)
    return society, society.agent("shop", source, **options)


@pytest.mark.filterwarnings("ignore:Legacy A2A tracing")
@pytest.mark.parametrize("protocol", ["--fipa", "--a2a", "--mcp"])
def test_a_server_names_the_command_and_then_finds_nothing_on_an_older_source(visit, command, tmp_path, protocol):
    (tmp_path / "facts.pl").write_text("likes(ann, tea).")
    options = ("--name", "till", "--knowledge", "facts.pl", "--fuel", "5000000")
    assert visit(protocol, "(add! 1)", *options) == ("1", "")
    answer, log = visit(protocol, "(add! 1)", *options, source=NEW_SHOP)
    notice, _, advice = log.partition("; to move them, run: strobe ")
    assert (answer, notice.endswith("'till' has 1 conversation on an older source")) == ("2", True)
    assert advice == f"upgrade shop.db shop.scm {protocol} --name=till --knowledge=facts.pl --fuel=5000000\n"
    # The store tells the protocol, so that the command needs none.
    assert command("upgrade", "shop.db", "shop.scm", *options) == (0, "1 conversation upgraded\n", "")
    assert command(*shlex.split(advice)) == (0, "0 conversations upgraded\n", "")
    assert visit(protocol, "(add! 1)", *options, source=NEW_SHOP) == ("4", "")


def test_an_agent_that_was_served_in_two_ways_needs_its_protocol(visit, command, tmp_path):
    visit("--fipa", "(add! 1)")
    visit("--mcp", "(add! 1)")
    (tmp_path / "shop.scm").write_text(NEW_SHOP)
    status, _, complaint = command("upgrade", "shop.db", "shop.scm")
    assert (status, "--fipa, --a2a or --mcp" in complaint) == (2, True)
    assert command("upgrade", "shop.db", "shop.scm", "--mcp")[1] == "2 conversations upgraded\n"
    assert visit("--mcp", '(display "hi") (add! 1)', source=NEW_SHOP) == ("hi\n3", "")


def test_an_application_keeps_its_turns_and_each_partners_grants(command, tmp_path, caplog):
    grants = {"grants": lambda partner: {"whoami": lambda: partner, "rate": 2}}
    with application(tmp_path, **grants)[0] as society:
        for _ in range(40):
            tell(society, "(add! 1)")
        tell(society, "(define (add! n) n)", "bob")
    report = "2 conversations upgraded\n'add!' changed on both sides, and stays in 1 conversation: 'bob'\n"
    assert command("upgrade", "shop.db", "shop.scm") == (0, report, "")
    society, shop = application(tmp_path, NEW_SHOP, **grants)
    with society:
        assert len(shop.turns("ann")) == 41
        assert tell(society, "(list (whoami) rate (add! 1))") == ["ann", 2, 42]
    assert not caplog.messages


@pytest.mark.parametrize(
    ("source", "grant"),
    [(SHOP, len), (SHOP, 0.2), ("", len), (f"{SHOP} (define lookup (let ((old lookup)) (lambda (x) (old x))))", len)],
)
def test_it_refuses_to_take_away_what_an_application_granted(command, tmp_path, source, grant):
    with application(tmp_path, source, grants={"lookup": grant})[0] as society:
        tell(society, "1")
    before = (tmp_path / "shop.db").read_bytes()
    status, _, complaint = command("upgrade", "shop.db", "shop.scm")
    assert (status, complaint.startswith("an application gave 'shop' what shop.scm cannot: 'lookup'.")) == (2, True)
    assert (tmp_path / "shop.db").read_bytes() == before


def test_a_conversation_that_cannot_move_gives_status_1(command, tmp_path):
    with application(tmp_path)[0] as society:
        tell(society, "(define big (make-bytevector 3000000))")
        tell(society, "(add! 1)", "bob")
    status, report, _ = command("upgrade", "shop.db", "shop.scm", "--memory", "1000000")
    assert (status, report.startswith("1 conversation upgraded\n'ann' was not upgraded")) == (1, True)
    assert command("upgrade", "shop.db", "shop.scm")[:2] == (0, "1 conversation upgraded\n")


def test_a_dry_run_and_an_error_change_no_byte_of_a_format_1_store(command, tmp_path, caplog):
    original = Path(storage.__path__[0], "format-1.db")
    shutil.copy(original, tmp_path / "shop.db")
    (tmp_path / "broken.scm").write_text("(define")
    (tmp_path / "failing.scm").write_text("(car 1)")
    files = set(tmp_path.iterdir())
    status, rehearsed, _ = command("upgrade", "shop.db", "shop.scm", "--dry-run")
    assert (status, rehearsed) == (0, "4 conversations would be upgraded\n")
    assert command("upgrade", "shop.db", "broken.scm", "--name", "shop")[0] == 2
    assert command("upgrade", "shop.db", "failing.scm", "--name", "shop")[0] == 1
    complaint = "the store has no agent 'failing': give --name with one of 'bidder', 'shop'\n"
    assert command("upgrade", "shop.db", "failing.scm") == (2, "", complaint)
    status, _, complaint = command("upgrade", "none.db", "shop.scm")
    assert (status, "none.db" in complaint) == (2, True)
    assert (set(tmp_path.iterdir()), (tmp_path / "shop.db").read_bytes()) == (files, original.read_bytes())

    assert command("upgrade", "shop.db", "shop.scm") == (0, "4 conversations upgraded\n", "")
    assert command("erase", "shop.db", "shop", "dee")[0] == 0
    assert not caplog.messages


def test_a_dry_run_and_an_upgrade_work_on_a_store_in_use(command, location):
    with strobe.Society(store=location) as society:
        society.agent("shop", SHOP)
        tell(society, "(add! 1)")
        for more, report in [(["--dry-run"], "would be upgraded"), ([], "upgraded")]:
            assert command("upgrade", location, "shop.scm", *more) == (0, f"1 conversation {report}\n", "")
        question = strobe.Message("request", sender="ann", receiver="shop", content="(add! 1)")
        assert society.ask(question).value == 3
