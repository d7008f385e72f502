"""What servers keep in memory of a partner goes when the agent erases it."""

import asyncio

import pytest

import strobe
from strobe.agents.society import host_of
from strobe.integrations.output import Output
from strobe.serve.service import Settings
from strobe.serve.undelivered import Undelivered
from tests.serve.conftest import SHOP, erasing


@pytest.mark.parametrize("store", [(), ("--store", "shop.db")])
def test_a_fipa_partner_loses_its_route_its_spelling_and_its_place(serve, peer, tmp_path, store):
    options = "--allow", peer.url, "--max-conversations", "2", "--idle-seconds", "1000", *store
    server = serve(*options, variables=erasing(tmp_path))
    for sender, content in [("Ann", "(add! 1)"), ("bob", '(erase "Ann") 1')]:
        server.post(peer.message(content, sender=sender))
        assert peer.next_message().content == "1"
    assert server.post(peer.message("total", sender="ANN", addresses=None))[0] == 200
    assert "to 'ANN': it has no allowed address" in server.next_log_line()


def while_a_reply_is_handed_over(act):
    """Calls `act(society, shop, message)` in an event loop, and gives the conversations that the shop then has."""

    async def main():
        society, handed_over = strobe.Society(), asyncio.Queue()
        shop = society.agent("shop", SHOP)
        serving = asyncio.create_task(host_of(society).serve(handed_over.put_nowait))
        society.send(strobe.Message("order", sender="ann", receiver="shop", content="1"))
        await act(society, shop, await handed_over.get())
        await society.run_async()
        serving.cancel()
        return shop.conversations()

    return asyncio.run(main())


def test_a_message_that_then_fails_to_arrive_does_not_bring_the_partner_back():
    async def act(society, shop, message):
        shop.erase("ann")
        Undelivered(society).report(message, "no connection could be made")

    assert while_a_reply_is_handed_over(act) == []


def test_a_message_that_waits_in_the_fipa_outbox_is_not_sent(peer):
    pytest.importorskip("aiohttp", reason="needs the fipa extra")
    from strobe.serve.fipa.names import Spellings
    from strobe.serve.fipa.outbox import Outbox
    from strobe.serve.fipa.routes import Routes

    async def act(society, shop, message):
        host, routes = host_of(society), Routes(Settings(is_mounted=False, partners={"ann": peer.url}))
        outbox = Outbox(peer.url, routes, Spellings([], []), {}, print, host.release, host.was_withdrawn)
        outbox.send(message)
        shop.erase("ann")
        while not outbox.is_idle:
            await asyncio.sleep(0)
        await outbox.aclose()

    assert (while_a_reply_is_handed_over(act), peer.requests.empty()) == ([], True)


def test_a_message_that_waits_for_an_a2a_caller_is_not_collected():
    pytest.importorskip("a2a", reason="needs the a2a extra")
    from strobe.serve.erasures import following_erasures
    from strobe.serve.outbox import Outbox

    async def act(society, shop, message):
        outbox = Outbox(society, shop, ["ann"], "A2A")
        outbox.send(message)
        with following_erasures(host_of(society), shop, outbox.forget):
            await asyncio.to_thread(shop.erase, "ann")
        order = strobe.Message("order", sender="ann", receiver="shop", content="1")
        assert (await outbox.exchange(("ann", ""), order, Output(100)))[1] == []
        shop.close("ann")

    assert while_a_reply_is_handed_over(act) == []
