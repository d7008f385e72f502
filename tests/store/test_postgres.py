"""What only PostgreSQL's backend has: addresses, passwords, a connection to lose, and writers that overlap."""

import random
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from threading import Barrier
from urllib.parse import quote

import pytest

import strobe
from strobe.agents.storage import log
from strobe.extras import install_command
from strobe.store import open_store
from strobe.store.records import ABSENT, Base, Change, Key
from tests.postgres import PASSWORD, USER

ANN, BOB = (Key("conversation", "shop", partner, "") for partner in ("ann", "bob"))
SESSIONS = "FROM pg_stat_activity WHERE application_name = 'strobe' AND datname = current_database()"


@pytest.fixture
def store(postgres_url):
    with closing(open_store(postgres_url)) as opened:
        yield opened


def hang_up(server, url):
    assert (True,) in server.execute(f"SELECT pg_terminate_backend(pid, 60000) {SESSIONS}", url=url)


def all_that_it_tells(error):
    assert error.__cause__ is None
    assert error.__context__ is None
    return "".join(traceback.format_exception_only(error)) + repr(vars(error))


def test_a_missing_extra_is_one_line_with_the_command():
    program = "import sys; sys.modules['psycopg'] = None; import strobe.store; strobe.store.open_store('postgres://localhost')"
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert error.splitlines()[-1].endswith(f"needs the postgres extra: {install_command('postgres')}")
    assert "ModuleNotFoundError" not in error


@pytest.mark.parametrize(
    "password", ["hush@hush", "hush/hush", "12/hush", "hush%zz", "hush?hush", "hush\0", "hush\ud800"]
)
def test_a_badly_escaped_password_is_refused_and_not_repeated(postgres_url, password):
    with pytest.raises(ValueError, match="percent-encode") as raised:
        open_store(postgres_url.replace(PASSWORD, password))
    assert "hush" not in all_that_it_tells(raised.value)


@pytest.mark.parametrize("query", ["?password=hush&hush", "?password=hush=hush", "?port=hush"])
def test_a_bad_option_is_not_repeated(postgres_url, query):
    with pytest.raises(ValueError, match="not a valid address") as raised:
        open_store(postgres_url + query)
    assert "hush" not in all_that_it_tells(raised.value)


def test_a_refusal_names_its_cause_and_no_password(postgres_server, postgres_url):
    refused = {
        postgres_url.replace(PASSWORD, "hush"): "password authentication failed",
        postgres_server.url("absent"): 'database "absent" does not exist',
    }
    for address, cause in refused.items():
        with pytest.raises(strobe.StoreError, match=cause) as raised:
            open_store(address)
        assert "hush" not in all_that_it_tells(raised.value)
        assert PASSWORD not in all_that_it_tells(raised.value)


def test_a_server_that_crashes_fails_calls_until_it_is_back(postgres_server, store):
    store.commit([Change(ANN, ABSENT, b"a")], 1)
    postgres_server.stop()
    try:
        for _ in range(2):
            with pytest.raises(strobe.StoreError) as raised:
                store.commit([Change(ANN, 1, b"lost")], 2)
            assert PASSWORD not in all_that_it_tells(raised.value)
    finally:
        postgres_server.start()
    assert store.read(ANN).data == b"a"
    store.commit([Change(ANN, 1, b"b")], 2)
    assert store.read(ANN).data == b"b"


def test_a_connection_lost_in_the_middle_of_a_commit_leaves_none_of_it(postgres_server, postgres_url, store):
    store.commit([Change(ANN, ABSENT, b"a")], 1)
    postgres_server.execute(
        """CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql
           AS $$ BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END $$;
           CREATE TRIGGER hang_up AFTER UPDATE ON strobe_records EXECUTE FUNCTION hang_up()""",
        url=postgres_url,
    )
    with pytest.raises(strobe.StoreError, match="connection"):
        store.commit([Change(BOB, ABSENT, b"b"), Change(ANN, 1, b"b")], 2)
    assert [record.data for record in store.records("conversation")] == [b"a"]


def test_a_turn_goes_on_after_the_server_has_restarted(postgres_server, postgres_url):
    def bump():
        return society.ask(strobe.Message("order", sender="ann", receiver="shop", content="(set! n (+ n 1)) n")).value

    with strobe.Society(store=postgres_url) as society:
        society.agent("shop", "(define n 0)")
        assert bump() == 1
        postgres_server.stop()
        postgres_server.start()
        assert [bump(), bump()] == [2, 3]


def test_an_idle_connection_that_was_dropped_is_opened_again(postgres_server, postgres_url, store):
    hang_up(postgres_server, postgres_url)
    store.commit([Change(ANN, ABSENT, b"a")], 1)
    hang_up(postgres_server, postgres_url)
    assert store.read(ANN).data == b"a"
    hang_up(postgres_server, postgres_url)
    with pytest.raises(strobe.Conflict, match="'ann'"):
        store.commit([Change(ANN, ABSENT, b"b")], 2)


@pytest.mark.parametrize(("moment", "is_repeated"), [("IMMEDIATE", True), ("DEFERRED", False)])
def test_a_write_is_repeated_only_if_it_had_not_asked_to_commit(
    postgres_server, postgres_url, store, moment, is_repeated
):
    postgres_server.execute(
        f"""CREATE SEQUENCE tries;
            CREATE FUNCTION hang_up_once() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                IF nextval('tries') = 1 THEN PERFORM pg_terminate_backend(pg_backend_pid()); END IF; RETURN NEW;
            END $$;
            CREATE CONSTRAINT TRIGGER hang_up AFTER INSERT ON strobe_records DEFERRABLE INITIALLY {moment}
            FOR EACH ROW EXECUTE FUNCTION hang_up_once()""",
        url=postgres_url,
    )
    with nullcontext() if is_repeated else pytest.raises(strobe.StoreError, match="connection"):
        store.commit([Change(ANN, ABSENT, b"a")], 1)
    assert store.count("conversation", "shop") == is_repeated


@pytest.mark.parametrize(
    ("schema", "path"), [("shop", "shop,public"), ("shop", "SHOP,public"), ('"A, ""b"', '"A,\\ ""b",public')]
)
def test_a_store_later_in_the_search_path_is_another_store(postgres_server, postgres_url, store, schema, path, caplog):
    store.commit([Change(ANN, ABSENT, b"public")], 1)
    address = f"{postgres_url}?options={quote(f'-csearch_path={path}')}"
    with pytest.raises(strobe.StoreError, match=r"the schema .* does not exist"):
        open_store(address)
    postgres_server.execute(f"CREATE SCHEMA {schema}", url=postgres_url)
    with pytest.raises(strobe.StoreError, match="not a Strobe store"):
        open_store(address, create=False)
    with closing(open_store(address)) as other:
        other.commit([Change(ANN, ABSENT, b"own")], 1)
        hang_up(postgres_server, postgres_url)
        assert [each.read(ANN).data for each in (store, other)] == [b"public", b"own"]
    assert "apart from the store in public" in caplog.text


def test_a_schema_named_after_the_role_does_not_hide_its_store(postgres_server, postgres_url, store):
    store.commit([Change(ANN, ABSENT, b"public")], 1)
    postgres_server.execute(f"CREATE SCHEMA {USER}", url=postgres_url)
    with closing(open_store(postgres_url)) as again:
        assert again.read(ANN).data == b"public"
    with closing(open_store(f"{postgres_url}?options=-csearch_path%3D{USER},public")) as named:
        assert named.read(ANN) is None
    # An open store keeps to its schema, although the default path now leads to another.
    hang_up(postgres_server, postgres_url)
    assert store.read(ANN).data == b"public"


def test_a_forked_child_does_not_keep_the_session_of_a_parent_that_died(postgres_server, postgres_url):
    program = f"""if True:
        import os, sys, strobe.store
        store = strobe.store.open_store({postgres_url!r})
        if os.fork() == 0:
            print(flush=True)
            sys.stdin.read()
        os._exit(0)
    """
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline()
        for _ in range(600):
            if not (sessions := postgres_server.execute(f"SELECT pid {SESSIONS}", url=postgres_url)):
                break
            time.sleep(0.05)
        assert sessions == []


def test_each_schema_is_a_store_of_its_own(postgres_server, postgres_url, store):
    postgres_server.execute("CREATE SCHEMA shop", url=postgres_url)
    store.commit([Change(ANN, ABSENT, b"a")], 1)
    with closing(open_store(postgres_url + "?options=-csearch_path%3Dshop")) as other:
        other.commit([Change(ANN, ABSENT, b"b")], 1)
        assert [each.read(ANN).data for each in (store, other)] == [b"a", b"b"]


def test_a_commit_waits_for_the_disk_whatever_the_default(postgres_url):
    with closing(open_store(postgres_url + "?options=-c%20synchronous_commit%3Doff")) as store:
        assert store._query("SHOW synchronous_commit") == [("on",)]


def test_names_too_long_for_an_index_entry_stay_apart(store):
    long = random.Random(0).randbytes(10_000).hex()
    keys = [Key("conversation", long, long + end, long) for end in "ab"]
    store.commit([Change(key, ABSENT, key.partner[-1].encode()) for key in keys], 1)
    assert [store.read(key).data for key in keys] == [b"a", b"b"]
    with pytest.raises(strobe.Conflict):
        store.commit([Change(keys[0], ABSENT, b"again")], 2)


def test_a_look_up_uses_the_index_of_keys(store):
    store.commit([Change(ANN._replace(partner=str(number)), ABSENT, b"") for number in range(500)], 1)
    store._query("ANALYZE strobe_records")
    lookup = "EXPLAIN SELECT data FROM strobe_records WHERE kind = ? AND agent = ? AND partner = ? AND name = ?"
    assert "strobe_records_by_key" in str(store._query(lookup, ("conversation", b"shop", b"7", b"")))


def rows_read(plan):
    own = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
    return max([own, *map(rows_read, plan.get("Plans", ()))])


@pytest.mark.parametrize("is_analyzed", [False, True])
@pytest.mark.parametrize("stem", ["#", "#" * 300], ids=["short", "long"])
def test_listings_read_only_their_own_among_a_partners_many_conversations(store, monkeypatch, stem, is_analyzed):
    old, new = Base(b"o" * 16, b""), Base(b"n" * 16, b"")
    keys = [ANN._replace(name=f"{stem}{number}") for number in range(2000)]
    chunks = [log.chunk_key(key, 1, 0) for key in keys]
    changes = [Change(key, ABSENT, b"", base=new) for key in [*keys[:-1], *chunks]]
    store.commit([*changes, Change(keys[-1], ABSENT, b"", base=old)], 1)
    query, counts = store._query, []
    if is_analyzed:
        query("ANALYZE")

    def explained(statement, parameters=()):
        counts.append(rows_read(query(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", parameters)[0][0][0]["Plan"]))
        return query(statement, parameters)

    monkeypatch.setattr(store, "_query", explained)
    assert store.keys_from(log.prefix_of(keys[7], chunks[7].kind)) == [chunks[7]]
    assert store.keys_on(ANN.kind, old.digest) == keys[-1:]
    assert store.owners_of_bases() == {old.digest: "shop", new.digest: "shop"}
    assert len(counts) == 3
    assert max(counts) <= 2


def test_a_listing_by_prefix_has_the_names_that_are_too_long_for_the_index(store):
    names = ["a", "ab", "a" * 300, "b", "b" * 300]
    store.commit([Change(ANN._replace(name=name), ABSENT, b"") for name in names], 1)
    for prefix in ("", "a", "a" * 299, "c"):
        found = sorted(key.name for key in store.keys_from(ANN._replace(name=prefix)))
        assert found == sorted(name for name in names if name.startswith(prefix))


def test_of_writers_that_start_together_on_an_empty_database_one_wins(postgres_url):
    together = Barrier(4, timeout=60)

    def write(number):
        together.wait()
        with closing(open_store(postgres_url)) as store:
            together.wait()
            try:
                store.commit([Change(ANN, ABSENT, b""), Change(BOB, ABSENT, b"")], number)
            except strobe.Conflict:
                return None
            return number

    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(write, range(1, 5)))
    with closing(open_store(postgres_url)) as store:
        assert [record.revision for record in store.records("conversation")] == [winner, winner]


def test_a_closed_store_does_not_connect_again(store):
    store.close()
    with pytest.raises(strobe.StoreError, match="closed"):
        store.read(ANN)
