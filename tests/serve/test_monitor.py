"""`/metrics`, and the log of turns."""

import asyncio
import gc
import json
import logging
import subprocess
import sys
import weakref
from functools import partial

import pytest

import strobe
from strobe.serve import asgi
from tests.serve.conftest import PATIENCE, SHOP, TOKENS
from tests.serve.test_mcp import VARIABLES
from tests.serve.test_mounting import PROTOCOLS, Client, add_agents, mounted, order, run, society  # noqa: F401

SECRET = "4111-1111"
RPC = {"jsonrpc": "2.0", "id": 1}
FIPA = "--b\r\n\r\n<envelope><params/></envelope>\r\n--b\r\n\r\n(order %s)\r\n--b--\r\n"


async def scrape(client, protocol="mcp"):
    lines = (await client.get(f"/{protocol}/metrics")).raise_for_status().text.splitlines()
    return {line.rpartition(" ")[0]: float(line.split()[-1]) for line in lines if line.startswith("strobe_")}


def turns(figures, outcome, agent="shop"):
    return figures[f'strobe_turns_total{{agent="{agent}",outcome="{outcome}"}}']


def test_every_mount_counts_each_turn_of_its_own_society_once(society):  # noqa: F811
    async def main():
        add_agents(society, limits=strobe.Limits(fuel=100_000))
        (other := strobe.Society()).agent("shop", SHOP)
        client, elsewhere = Client(mounted(society, tokens=TOKENS), "ann"), Client(mounted(other))
        assert await client.eval("(taxed 5)", "hers") == "beforeafter\n6"
        await client.order("(car 1)", "hers")
        await client.eval("(spin)", "hers")
        await client.order("1", "hers", performative="hers")
        figures = await scrape(client)
        assert [turns(figures, each) for each in ("committed", "eval-error", "out-of-fuel")] == [2, 1, 1]
        assert figures['strobe_turn_seconds_count{agent=""}'] == 1
        assert 100_000 <= figures['strobe_turn_fuel_sum{agent="shop"}'] < 200_000
        assert figures['strobe_conversations{agent="shop"}'] == 1
        assert 0 < figures["strobe_memory_used_bytes"] < figures["strobe_memory_limit_bytes"] == 1 << 30
        assert (figures["strobe_commit_seconds_count"] > 0) == ("strobe_store_up" in figures)
        assert not [name for name in figures if "ann" in name or "hers" in name or "rates" in name]
        assert [await scrape(client, protocol) for protocol in PROTOCOLS] == [figures] * 3
        assert (await scrape(elsewhere))['strobe_turn_seconds_count{agent="shop"}'] == 0

    run(main())


def test_the_queue_holds_what_nobody_has_taken():
    async def main():
        (served := strobe.Society()).agent("shop")
        client = Client(mounted(served))
        assert (await scrape(client))["strobe_queue_depth"] == 0
        served.send(strobe.Message("inform", sender="shop", receiver="dan", content="1"))
        assert (await scrape(client))["strobe_queue_depth"] == 1

    run(main())


def test_a_society_that_was_served_can_be_freed():
    def handler(message):
        pass

    (served := strobe.Society()).agent("shop", handler=handler)
    asgi(served, protocol="mcp")
    alive = weakref.ref(handler)
    del served, handler
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("level", [logging.WARNING, logging.INFO])
def test_a_failed_turn_is_logged_once_with_its_place_and_no_content(society, caplog, level):  # noqa: F811
    async def main():
        society.agent("shop", "(define (pay card)\n  (error card card))", environments="conversation")
        client, source = Client(mounted(society, tokens=TOKENS), "ann"), f'(pay "{SECRET}")'
        assert SECRET in await client.eval(source, "by mcp")
        await client.order(source, "by a2a")
        await client.fipa(order(source, "ann", language="scheme", conversation_id="by\nfipa"))
        while len(failures()) < 3:
            await asyncio.sleep(0.001)
        await client.eval(f'"{SECRET}"')

    def failures():
        return [line.partition(" fuel=")[0] for line in caplog.messages if line.startswith("turn failed")]

    caplog.set_level(level, "strobe")
    run(main())
    place = "file='<agent shop>' line=2 column=3"
    line = f"turn failed: outcome=eval-error agent='shop' partner='ann' conversation=%r {place}"
    assert failures() == [line % name for name in ("by mcp", "by a2a", "by\nfipa")]
    assert SECRET not in caplog.text
    assert ("turn ended: outcome=committed" in caplog.text) == (level == logging.INFO)


def over_stdio(folder, *arguments, call):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    requests = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    return subprocess.run(
        [sys.executable, "-m", "strobe", "serve", *arguments, "--mcp"],
        input="".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in requests),
        capture_output=True,
        text=True,
        cwd=folder,
        env=VARIABLES,
        timeout=PATIENCE,
    )


@pytest.mark.parametrize("option", ["--verbose", "--log-content"])
def test_on_standard_input_the_log_names_the_file_and_has_content_only_if_asked(tmp_path, option):
    (tmp_path / "shop.py").write_text("def pay(card):\n    raise ValueError(card)\n")
    call = {"name": "eval", "arguments": {"conversation": "main", "source": f"pay('{SECRET}')"}}
    log = over_stdio(tmp_path, "shop.py", option, call=call).stderr
    assert "outcome=eval-error agent='shop' partner='anonymous' conversation='main' file='shop.py' line=2" in log
    assert "'anonymous': eval 'main'" in log
    assert (SECRET in log) == (option == "--log-content")


@pytest.mark.parametrize("is_asked", [False, True])
def test_no_exception_or_refusal_puts_a_partners_words_in_the_log(caplog, monkeypatch, is_asked):
    class Observer:
        def on_turn(self, event):
            raise LookupError(event.message.content)

    def charge(card):
        try:
            int(card)
        except ValueError as error:
            error.add_note(card)
            raise ExceptionGroup(card, [KeyError(card)]) from error

    async def main():
        client = Client(mounted(served))
        raw = partial(client.post, headers={"A2A-Version": "1.0"})
        cases = {
            "in charge": lambda: client.eval(f"charge('{SECRET}')"),
            "ExceptionGroup": lambda: client.order(f"charge('{SECRET}')"),
            "refused a request": lambda: client.post(
                "/fipa/acc", content=FIPA % SECRET, headers={"Content-Type": "multipart/mixed; boundary=b"}
            ),
        }
        for expected, send in cases.items():
            caplog.clear()
            await send()
            assert expected in caplog.text and (SECRET in caplog.text) == is_asked
        caplog.clear()
        for method in (SECRET, "SendMessage", "message/send", "tools/call", "initialize"):
            for path in ("/a2a/", "/mcp/mcp"):
                for params in ({"message": SECRET}, {"name": "eval", "arguments": {"source": [SECRET]}}, SECRET):
                    for post in (client.post, raw):
                        await post(path, json={**RPC, "method": method, "params": params})
                await raw(path, content=f"{{{SECRET}")
        await client.eval(f"exec(compile('1/0', '{SECRET}', 'exec'))")
        assert is_asked or SECRET not in caplog.text

    (served := strobe.Society()).agent("shop", language="python", grants={"charge": charge})
    served.observe(Observer())
    monkeypatch.setattr("strobe.faults._traced", set())
    caplog.set_level(logging.INFO, "strobe")
    caplog.set_level(logging.DEBUG if is_asked else logging.INFO, "strobe.content")
    run(main())
