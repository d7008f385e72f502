"""An application's agents, mounted beside its own routes. Requests are made in this process."""

import asyncio
import threading
from contextlib import asynccontextmanager
from dataclasses import dataclass
from decimal import Decimal
from itertools import count

import pytest

import strobe
from strobe.agents.society import host_of
from strobe.serve import asgi, memory
from tests.serve.conftest import PATIENCE, SHOP, TOKENS, bearer
from tests.serve.test_df import action

for module in ("a2a", "aiohttp", "mcp"):
    pytest.importorskip(module, reason="needs the extras of the servers")

import httpx  # noqa: E402
from starlette.applications import Starlette  # noqa: E402
from starlette.testclient import TestClient  # noqa: E402

PROTOCOLS = ("mcp", "a2a", "fipa")
CARD = "/a2a/.well-known/agent-card.json"
TILL = (
    f"{SHOP} (define (taxed n) (display 'before) (let ((tax (ask 'rates 'request '(tax)))) (display 'after) (* n tax)))"
)
numbers = count()


class Client(httpx.AsyncClient):
    def __init__(self, app, name=None, client=("127.0.0.1", 1)):
        transport = httpx.ASGITransport(app, client=client)
        super().__init__(transport=transport, base_url="http://localhost:81", headers=name and bearer(name))

    async def rpc(self, path, method, params):
        call = {"jsonrpc": "2.0", "id": next(numbers), "method": method, "params": params}
        response = await self.post(path, json=call, headers={"A2A-Version": "1.0"})
        return response.raise_for_status().json()["result"]

    async def tool(self, name, path="/mcp/mcp", **arguments):
        result = await self.rpc(path, "tools/call", {"name": name, "arguments": arguments})
        return "error: " * bool(result.get("isError")) + result["content"][0]["text"]

    async def eval(self, source, conversation="main", path="/mcp/mcp"):
        return await self.tool("eval", path, conversation=conversation, source=source)

    async def order(self, text, context="main", **metadata):
        """Gives the parts of the reply by A2A."""
        message = {"messageId": str(next(numbers)), "contextId": context, "role": "ROLE_USER", "metadata": metadata}
        result = await self.rpc("/a2a/", "SendMessage", {"message": {**message, "parts": [{"text": text}]}})
        self.reply = result.get("message") or result["task"]["status"]["message"]
        return [part["text"] for part in self.reply["parts"]]

    async def fipa(self, message):
        parts = "--b\r\n\r\n<envelope><params/></envelope>\r\n--b\r\n\r\n%s\r\n--b--\r\n"
        headers = {"Content-Type": "multipart/mixed; boundary=b"}
        return await self.post("/fipa/acc", content=parts % strobe.acl.dumps(message), headers=headers)


def mounted(society, name="shop", allow=(), **options):
    app = Starlette()
    for protocol in PROTOCOLS:
        more = {"allow": allow} if protocol == "fipa" else {}
        app.mount(f"/{protocol}", asgi(society, name, protocol=protocol, **options, **more))
    return app


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, PATIENCE))


def order(content, sender="dan", **fields):
    return strobe.Message("order", sender=sender, receiver="shop", content=content, **fields)


def add_agents(society, **options):
    society.agent("rates", "(define (tax) (display 'private) 6/5)")
    grants = {"whoami": lambda: strobe.current_turn().partner}
    return society.agent("shop", TILL, grants=grants, reach=["rates", "nobody"], shared={"stock": 3}, **options)


@pytest.fixture(params=["memory", "store"])
def society(request, tmp_path, caplog):
    with strobe.Society(store=tmp_path / "shop.db" if request.param == "store" else None) as society:
        yield society
    assert [record for record in caplog.get_records("call") if record.levelname == "ERROR"] == []


def test_three_mounts_serve_one_agent_with_its_grants_and_its_neighbours(society, peer):
    shop = add_agents(society)
    app = mounted(society, tokens=TOKENS, allow=[peer.url])

    async def main():
        ann, bob = Client(app, "ann"), Client(app, "bob")
        assert await ann.eval("(list (whoami) (add! (taxed 10)) (shared-ref 'stock))") == 'beforeafter\n("ann" 12 3)'
        assert await ann.order("(add! (taxed 10))") == ["24", "beforeafter"]
        assert [await ann.order("total", "other"), await bob.order("total")] == [["0"], ["0"]]
        assert (await ann.fipa(peer.message("(list (whoami) (taxed 5) total)", conversation_id="c"))).is_success
        reply = await asyncio.to_thread(peer.next_message)
        assert (reply.value, reply.addresses["shop"]) == (["ann", 6, 0], ("http://localhost:81/fipa/acc",))
        assert (await Client(app).post("/mcp/mcp")).status_code == 401

    run(main())
    assert shop.environment("ann", "main")["total"] == 24


def test_a_served_handler_awaits_a_protocol_that_a_timer_answers(society, peer):
    async def handle(message):
        return message.reply("inform", (await society.request_async("shop", "oven", "bread")).result.content)

    society.agent("shop", handler=handle)
    society.agent("oven", "(define (on-request m) (start-timer 0 (lambda () (reply m 'inform 7))) (reply m 'agree 0))")

    async def main():
        client = Client(mounted(society, allow=[peer.url]))
        await client.fipa(peer.message("1"))
        return [(await asyncio.to_thread(peer.next_message)).content, *await client.order("1")]

    assert run(main()) == ["7", "7"]


def test_a_programs_timer_fires_while_it_is_served(society):
    async def main():
        client, ticked = Client(mounted(society)), asyncio.Event()
        society.agent("bell", handler=lambda message: ticked.set())
        await client.eval("(start-timer 0 (lambda () (add! 5) (kqmlmsg 'inform (self) 'bell 0)))")
        await ticked.wait()
        return await client.eval("total")

    society.agent("shop", SHOP, reach=["bell"])
    assert run(main()) == "5"


def test_the_application_goes_on_using_its_society(society):
    add_agents(society)
    app = mounted(society)

    def plainly():
        society.send(order("(add! 1)"))
        return [each.value for each in society.run()], society.ask(order("(taxed 5)")).value

    async def main():
        client = Client(app)
        assert [await client.eval("1"), await client.order("2"), (await client.get("/fipa")).is_redirect] == [
            "1",
            ["2"],
            True,
        ]
        assert (await client.get("/fipa/")).status_code == 405
        society.send(order("(add! 1)", conversation_id="main"))
        assert [each.value for each in await society.run_async()] == [1]
        assert await asyncio.to_thread(plainly) == ([2], 6)
        assert plainly() == ([3], 6)
        with pytest.raises(strobe.NoReply):
            await society.ask_async(order("(ask 'nobody 'request 1)"))
        assert [each.receiver for each in await society.run_async()] == ["nobody"]

    run(main())
    assert plainly() == ([4], 6)


def test_a_plain_call_in_the_servers_loop_leaves_it_the_turns_that_await(peer):
    async def later(message):
        await asyncio.sleep(0)
        return message.reply("inform", "late")

    add_agents(society := strobe.Society())
    society.agent("slow", handler=later)

    async def main():
        async with asgi(society, "slow", protocol="fipa", partners={"ann": peer.url}):
            society.send(strobe.Message("order", sender="ann", receiver="slow"))
            society.send(order("7"))
            assert [each.value for each in society.run()] == [7]

    run(main())
    assert peer.next_message().content == "late"


def test_a_partner_who_is_erased_between_runs_loses_its_address(peer):
    shop = add_agents(society := strobe.Society())
    client = Client(mounted(society, allow=[peer.url]))

    async def main():
        await client.fipa(peer.message("1"))
        await society.run_async()

    run(main())
    shop.erase("ann")

    async def later():
        await client.get("/fipa/")
        society.send(order("2", "ann"))
        return [each.value for each in await society.run_async()]

    assert run(later()) == [2]


def test_callers_at_once_each_get_their_own_output(society):
    add_agents(society)
    client = Client(mounted(society))

    async def main():
        source = "(display {0}) (taxed 5) (display {0}) 1".format
        calls = [client.eval(source(n), str(n)) if n % 2 else client.order(source(n), str(n)) for n in range(6)]
        return await asyncio.gather(*calls)

    assert run(main()) == [f"{n}beforeafter{n}\n1" if n % 2 else ["1", f"{n}beforeafter{n}"] for n in range(6)]


def test_an_a2a_caller_answers_a_question_in_its_own_context(society):
    add_agents(society)
    client = Client(mounted(society))

    async def main():
        assert await client.order("(let ((n (ask 'anonymous 'request 'amount))) (display n) (add! n))") == ["amount"]
        question = client.reply["metadata"]["reply_with"]
        assert await client.order("7", performative="inform", in_reply_to=question) == ["7", "7"]
        assert await client.order("total") == ["7"]

    run(main())


def test_what_a_program_is_told_when_its_ask_goes_wrong(society):
    add_agents(society)
    client = Client(mounted(society))

    async def main():
        assert "cannot ask its own caller" in await client.eval("(ask 'anonymous 'request 1)")
        text = await client.eval("(add! 1) (taxed 1) (add! 1) (car 0)")
        assert text.startswith("error: ") and ": beforeafter\n" in text
        assert text.endswith("Only what this call defined or changed before it last waited was kept.")
        assert await client.eval("total") == "1"
        assert "waits for a reply that has not come" in await client.eval("(ask 'nobody 'request 1)")

    run(main())


def test_accepts_holds_for_every_tool():
    society = strobe.Society()
    add_agents(society, accepts=lambda partner: ["request"] if partner == "ann" else ["inform"])
    app = mounted(society, tokens=TOKENS)

    async def main():
        ann, bob = Client(app, "ann"), Client(app, "bob")
        assert [await ann.eval("(add! 1)") for _ in range(2)] == ["; this agent keeps none of your changes\n1"] * 2
        refused = [
            await ann.tool("consult", conversation="c", source="a."),
            await ann.tool("undo", conversation="c"),
            await bob.eval("1"),
            await bob.tool("query", conversation="c", goal="true"),
            await bob.tool("bindings", conversation="c"),
        ]
        assert [text for text in refused if "this agent accepts no" not in text] == []

    run(main())


def test_a_handler_by_every_protocol(society, peer):
    async def desk(message):
        """Shouts."""
        if message.content == "fail":
            raise RuntimeError("a secret")
        return [message.reply("inform", message.content.upper()), message.reply("inform", message.performative)]

    society.agent("shop", handler=desk)
    client = Client(mounted(society, None, allow=[peer.url]))

    async def main():
        (tool,) = (await client.rpc("/mcp/", "tools/list", {}))["tools"]
        assert (tool["name"], tool["inputSchema"]["required"]) == ("send", ["content"])
        assert tool["description"].endswith("Shouts.")
        assert await client.tool("send", content="hi") == "HI\n; inform: order"
        failure = await client.tool("send", content="fail")
        assert (failure.startswith("error: "), "host-error" in failure, "secret" in failure) == (True, True, False)
        assert (await client.get(CARD)).json()["description"].endswith("Shouts.")
        assert await client.order("ho", performative="request") == ["HO", "request"]
        await client.fipa(peer.message("ha", language=None))
        assert (await asyncio.to_thread(peer.next_message)).content == "HA"

    run(main())


def test_mounts_for_two_agents_and_what_python_prints():
    society, app = strobe.Society(), Starlette()
    add_agents(society)
    society.agent("snake", "n = 1", language="python")
    app.mount("/one", asgi(society, "shop", protocol="mcp"))
    app.mount("/two", asgi(society, "rates", protocol="mcp"))
    app.mount("/a2a", asgi(society, "snake", protocol="a2a"))

    async def main():
        client = Client(app)
        assert await client.eval("(taxed 5)", path="/one/mcp") == "beforeafter\n6"
        assert await client.eval("(tax)", path="/two/mcp") == "private\n6/5"
        assert await client.order("print('é', n)\nn + 1") == ["2", "é 1\n"]

    run(main())


def test_a_message_between_requests_waits_at_the_mount_that_had_the_conversation():
    add_agents(society := strobe.Society())
    client = Client(mounted(society))

    async def main():
        await client.order("1", "m"), await client.eval("1", "a")
        await client.eval("1", "m"), await client.order("1", "a")
        for name in "ma":
            society.send(
                strobe.Message("inform", sender="shop", receiver="anonymous", content=name, conversation_id=name)
            )
        assert await society.run_async() == []
        assert [await client.eval("2", "m"), await client.order("2", "a")] == ["; inform: m\n2", ["2", "a"]]

    run(main())


@pytest.mark.parametrize(
    ("client", "headers", "status"),
    [
        (("127.0.0.1", 1), {}, 200),
        (("::ffff:127.0.0.1", 1), {}, 200),
        (("192.0.2.1", 1), {}, 403),
        (None, {}, 403),
        (("127.0.0.1", 1), {"X-Forwarded-For": "192.0.2.1"}, 403),
        (("127.0.0.1", 1), {"Host": "shop.example"}, 403),
        (("127.0.0.1", 1), {"Origin": "null"}, 403),
    ],
)
def test_without_tokens_only_this_machine_is_heard(client, headers, status):
    add_agents(society := strobe.Society())
    caller = Client(mounted(society), client=client)

    async def main():
        assert (await caller.get(CARD, headers=headers)).status_code == status
        for path in ("/mcp/mcp", "/a2a/", "/fipa/acc") * (status == 403):
            assert (await caller.post(path, headers=headers)).status_code == 403

    run(main())


def test_the_card_has_the_mounted_url_or_the_address():
    add_agents(society := strobe.Society())
    outer = Starlette()
    outer.mount("/v 1", mounted(society, tokens=TOKENS))
    outer.mount("/fixed", mounted(society, tokens=TOKENS, address="https://shop.example/a2a"))

    async def url_in(path):
        card = await Client(outer, client=("192.0.2.1", 1)).get(path + CARD, headers={"Host": "inner.example:8"})
        return {each["url"] for each in card.json()["supportedInterfaces"]}

    assert run(url_in("/v 1")) == {"http://inner.example:8/v%201/a2a/"}
    assert run(url_in("/fixed")) == {"https://shop.example/a2a"}


def test_no_partner_speaks_as_another_agent(peer):
    add_agents(society := strobe.Society())
    app = mounted(society)
    society.agent("anonymous")

    async def main():
        client = Client(app)
        assert (await client.fipa(peer.message("1", sender="rates"))).status_code == 403
        assert "name of the agent" in await client.eval("1")
        assert "name of the agent" in (await client.order("1"))[0]

    run(main())


def test_it_starts_again_in_each_event_loop_and_leaves_nothing_running():
    add_agents(society := strobe.Society())
    client, threads = TestClient(mounted(society)), threading.active_count()
    call = {"name": "eval", "arguments": {"conversation": "main", "source": "(add! 1)"}}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    assert [client.post("/mcp/mcp", json=body).json()["result"]["content"][0]["text"] for _ in "ab"] == ["1", "2"]
    assert (threading.active_count(), society.ask(order("(taxed 5)")).value) == (threads, 6)
    society.close()
    assert (client.post("/mcp/mcp", json=body).status_code, client.get(CARD).text) == (503, "the society is closed\n")


def test_mounts_in_two_event_loops_share_the_society(peer):
    add_agents(society := strobe.Society())
    app = mounted(society, allow=[peer.url])

    async def main():
        client = Client(app)
        await client.fipa(peer.message("(taxed 5)"))
        assert await client.eval("(taxed 10)") == "beforeafter\n12"
        assert (await asyncio.to_thread(peer.next_message)).value == 6
        assert "another event loop" in (await client.get(CARD)).text

    with TestClient(app) as first:
        assert first.get(CARD).status_code == 200
        run(main())


def test_in_a_lifespan_it_sends_what_waited_and_finishes_what_it_accepted(society, peer):
    add_agents(society)
    mount = asgi(society, "shop", protocol="fipa", partners={"ann": peer.url}, address="http://localhost/fipa/acc")
    society.send(order("1", "ann"))

    @asynccontextmanager
    async def lifespan(app):
        async with mount:
            yield

    for app in (Starlette(lifespan=lifespan), mount):
        with TestClient(app):
            assert peer.next_message().value == 1
            society.send(order("2", "ann"))
        assert peer.next_message().value == 2
        society.send(order("1", "ann"))


def test_a_full_agent_drops_only_its_callers_idle_conversations():
    society = strobe.Society(clock=(clock := strobe.VirtualClock()))
    add_agents(society, max_conversations=3)
    society.ask(order("(add! 7)"))
    client = Client(mounted(society))

    async def main():
        assert [await client.eval("(add! 1)", name) for name in "ab"] == ["1", "1"]
        assert "no room for another" in await client.eval("1", "c")
        clock.advance(memory.SECONDS_BEFORE_EVICTION + 1)
        assert (await client.eval("total", "b"), await client.order("2", "c")) == ("1", ["2"])
        assert "closed for being unused" in await client.eval("total", "a")

    run(main())
    assert society.ask(order("total")).value == 7


@pytest.mark.parametrize("is_stored", [False, True])
def test_only_callers_are_told_that_their_conversations_expired(tmp_path, peer, is_stored):
    with strobe.Society(
        clock=(clock := strobe.VirtualClock()), store=tmp_path / "s.db" if is_stored else None
    ) as society:
        add_agents(society, expire_after=60)
        client = Client(mounted(society, allow=[peer.url]))

        async def by_fipa(content):
            await client.fipa(peer.message(content))
            return (await asyncio.to_thread(peer.next_message)).content

        async def main():
            await society.ask_async(order("(add! 7)"))
            assert (await client.eval("(add! 1)"), await by_fipa("(add! 2)")) == ("1", "2")
            clock.advance(61)
            assert "closed for being unused" in await client.eval("total")
            assert "conversation-closed" in await by_fipa("total")
            assert (await client.eval("total"), await by_fipa("total")) == ("0", "0")
            assert (await society.ask_async(order("total"))).value == 0

        run(main())


@pytest.mark.parametrize("environments", ["partner", "conversation"])
def test_grants_are_as_announced_after_the_caller_has_left(society, environments):
    @dataclass
    class Receipt:
        amount: Decimal

    def pay(amount: Decimal) -> Receipt:
        return Receipt(amount * 2)

    grants = {"pay": pay, "ask_first": strobe.needs_approval(pay), "done": lambda value: ticked.put_nowait(value)}
    shop = society.agent("shop", language="python", grants=grants, environments=environments)
    client, ticked = Client(mounted(society)), asyncio.Queue()

    async def main():
        assert "waiting for approval" in await client.eval("str(ask_first('1.10')['amount'] + pay('2')['amount'])")
        reply = await society.ask_async(shop.proposals()[0].reply("accept-proposal"))
        await client.eval("import strobe.timers; strobe.timers.start(0.01, lambda: done(str(pay('3.10')['amount'])))")
        return reply.value, await ticked.get()

    assert run(main()) == ("6.20", "6.20")


@pytest.mark.parametrize(
    ("reach", "found"), [(None, ["shop"]), (["van"], ["shop", "van"]), ("all", ["shop", "van", "spy"])]
)
def test_a_handlers_partners_find_only_what_its_stated_reach_has(peer, reach, found):
    (society := strobe.Society()).agent("shop", handler=lambda message: None, reach=reach)
    for name in (names := ["shop", "van", "spy"]):
        society.directory.register(name, "haulage")
    fields = {"language": "fipa-sl0", "ontology": "FIPA-Agent-Management"}

    async def main():
        request = peer.message(f"({action(':type haulage')})", "request", receiver="df", **fields)
        await Client(mounted(society, allow=[peer.url])).fipa(request)
        return (await asyncio.to_thread(peer.next_message)).content

    result = run(main())
    assert [name for name in names if f":name {name}" in result] == found


@pytest.mark.parametrize("protocol", ["mcp", "a2a"])
def test_a_timers_program_ends_once_its_calls_are_approved(society, protocol):
    paid = []
    shop = society.agent("shop", grants={"pay": strobe.needs_approval(paid.append)})
    client = Client(mounted(society))

    async def approve():
        if protocol == "mcp":
            call = shop.proposals()[0].value[0]["id"]
            return await client.tool("resume", conversation="main", approve=[call])
        (task,) = (await client.rpc("/a2a/", "ListTasks", {}))["tasks"]
        answer = {
            "messageId": str(next(numbers)),
            "taskId": task["id"],
            "role": "ROLE_USER",
            "parts": [{"text": "yes"}],
        }
        return (await client.rpc("/a2a/", "SendMessage", {"message": answer}))["task"]["status"]["state"]

    async def main():
        await client.eval("(start-timer 0.01 (lambda () (pay 1) (pay 2) #f))")
        while not shop.proposals():
            await asyncio.sleep(0.01)
        return await approve(), await approve()

    first, second = run(main())
    assert paid == [1, 2]
    if protocol == "mcp":
        assert ("is waiting for approval" in first, second) == (True, "; no value")
    else:
        assert (first, second) == ("TASK_STATE_INPUT_REQUIRED", "TASK_STATE_COMPLETED")


def test_a_society_without_a_total_gets_one(monkeypatch):
    monkeypatch.setattr(memory, "DEFAULT_TOTAL", 8_000_000)
    add_agents(society := strobe.Society(), limits=strobe.Limits(memory=4_000_000))
    client = Client(mounted(society))

    async def main():
        return [await client.eval("(define v (make-bytevector 3000000))", name) for name in "abc"]

    assert ["The server is full" in text for text in run(main())] == [False, False, True]
    assert host_of(society).pool.used <= 8_000_000


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"protocol": "http"}, "protocol must be"),
        ({"name": None}, "several agents, 'rates', 'shop'"),
        ({"name": "shoq"}, "no agent 'shoq': it has 'rates', 'shop'"),
        ({"tokens": {"secret" * 4: "ann"}}, "value 1 of tokens="),
        ({"tokens": {"ann": "a" * 20, "bob": "a" * 20}}, "the same token"),
        ({"tokens": {"rates": "a" * 20}}, "'rates' is the name of a caller and of an agent"),
        ({"address": "shop.example"}, "address= must be an http"),
        ({"allow": ["http://localhost/"]}, "only for FIPA"),
        ({"protocol": "fipa", "allow": ["localhost"]}, "allow= needs a URL"),
        ({"max_size": 1 << 30}, "at most"),
    ],
)
def test_a_bad_setting(options, cause):
    add_agents(society := strobe.Society())
    with pytest.raises(ValueError, match=cause) as raised:
        asgi(society, **{"name": "shop", "protocol": "a2a", **options})
    assert "secret" not in str(raised.value)
