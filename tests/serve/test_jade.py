"""Exchanges in the form that a running JADE gives them, down to its spaces and what it sends after a body."""

import socket
from http.client import HTTPResponse

import pytest

from strobe.agents import management
from strobe.agents.entries import Entry, checked_search
from tests.serve.conftest import PATIENCE

APP = """import strobe
society = strobe.Society()

async def shop(message):
    if message.performative == "cfp":
        return message.reply("propose", "35")
    if message.performative == "accept-proposal":
        return message.reply("inform", "baked")
    if message.content == "request":
        found = (await society.request_async("shop", "mill@town", "grind")).result.content
    elif message.content == "net":
        found = (await society.contract_net_async("shop", ["mill@town"], "rye", choose=lambda bids: bids[0])).states
    else:
        found = await society.search_directory_async("shop", "df@town", "milling", {"ownership": "Coop"})
    return message.reply("inform", str(found))

society.agent("shop", handler=shop)
society.directory.register("shop", "baking", {"ovens": 3})
"""
# What its directory holds of one agent.
MILL = (
    "(df-agent-description :name (agent-identifier :name mill@town :addresses (sequence http://127.0.0.1:7778/acc))"
    ' :services (set (service-description :name "Stone mill" :type milling :ownership Coop'
    " :protocols (set fipa-request) :properties (set (property :name sacks :value 40)"
    " (property :name organic :value true)))"
    " (service-description :name storage :type storage)) :protocols (set fipa-request))"
)
PROPERTIES = {"ownership": "Coop", "protocols": "fipa-request", "name": "Stone mill", "sacks": 40, "organic": True}


class Platform:
    def __init__(self, server, peer):
        self.server, self.peer, self.next_message = server, peer, peer.next_message

    def send(self, act, content, parameters, sender="mill@town", receiver="shop@here"):
        ends = {"to": (receiver, self.server.url), "from": (sender, self.peer.url)}
        to, by = (f"( agent-identifier :name {name}  :addresses (sequence {url} ))" for name, url in ends.values())
        quoted = "" if content is None else ' :content  "' + content.replace('"', '\\"') + '" \n'
        payload = f"({act}\n :sender  {by}\n :receiver  (set {to} )\n{quoted} {parameters} )"
        agents = "".join(
            f"<{role}><agent-identifier><name>{name}</name><addresses><url>{url}</url></addresses></agent-identifier></{role}>"
            for role, (name, url) in {**ends, "intended-receiver": ends["to"]}.items()
        )
        body = (
            "A preamble.\r\n--0a1b\r\nContent-Type: application/xml\r\n\r\n"
            f'<?xml version="1.0"?>\n<envelope><params index="1">{agents}'
            "<acl-representation>fipa.acl.rep.string.std</acl-representation><date>20300102Z030405678</date>"
            f"</params></envelope>\r\n--0a1b\r\nContent-Type: application/text\r\n\r\n{payload}\r\n--0a1b--\r\n"
        )
        head = (
            f"POST {self.server.url} HTTP/1.1\r\nMime-Version: 1.0\r\nHost: 127.0.0.1:{self.server.port}\r\n"
            f'Content-Type: multipart/mixed ; boundary="0a1b"\r\nContent-Length: {len(body)}\r\nConnection: Keep-Alive'
        )
        with socket.create_connection(("127.0.0.1", self.server.port), PATIENCE) as connection:
            connection.sendall(f"{head}\r\n\r\n{body}\r\n".encode())
            with HTTPResponse(connection) as response:
                response.begin()
                assert response.status == 200

    def answer(self, message, act, content):
        thread = f":protocol  {message.protocol}\n :conversation-id  {message.conversation_id}"
        parameters = f":reply-with  shop1  :in-reply-to  {message.reply_with}  :language  {message.language}  {thread}"
        self.send(act, content, parameters, message.receiver)

    def has_the_shop_start(self, what):
        self.send("REQUEST", what, ":reply-with  R1_0  :protocol  fipa-request\n :conversation-id  C1_mill_0")
        return self.next_message()


@pytest.fixture
def jade(serve, peer, tmp_path):
    (tmp_path / "app.py").write_text(APP)
    partners = [word for name in ("mill", "df") for word in ("--partner", f"{name}@town={peer.url}")]
    return Platform(serve(*partners, target="app:society"), peer)


def test_protocols_and_searches_in_both_directions(jade):
    thread = ":protocol  fipa-contract-net\n :conversation-id  C2_mill_0"
    jade.send("CFP", "loaves", f":reply-with  R2_0  :reply-by  29990102T030405678Z\n {thread}")
    bid = jade.next_message()
    assert (bid.performative, bid.content, bid.in_reply_to, bid.sender) == ("propose", "35", "R2_0", "shop@here")
    # Its acceptance has no content, and does not say what it replies to.
    jade.send("ACCEPT-PROPOSAL", None, f":reply-with  R3_0  :language  scheme  {thread}")
    assert (jade.next_message().content, bid.conversation_id) == ("baked", "C2_mill_0")

    request = jade.has_the_shop_start("request")
    jade.answer(request, "AGREE", None)
    jade.answer(request, "INFORM", "ground")
    assert jade.next_message().content == "ground"

    jade.answer(jade.has_the_shop_start("net"), "PROPOSE", "12")
    jade.answer(jade.next_message(), "INFORM", "milled")
    assert jade.next_message().content == "{'mill@town': 'done'}"

    search = jade.has_the_shop_start("search")
    assert "(service-description :type milling :ownership Coop)" in search.content
    jade.answer(search, "INFORM", f"((result {search.content[1:-1]} (sequence {MILL})))")
    assert jade.next_message().content == str([Entry("mill@town", "milling", PROPERTIES)])

    wanted = "(service-description :type baking :properties (set (property :name ovens :value 3)))"
    action = f"(search (df-agent-description :services (set {wanted})) (search-constraints :max-results -1))"
    content = f"((action ( agent-identifier :name df@here  :addresses (sequence {jade.server.url} )) {action}))"
    parameters = ":language  fipa-sl0  :ontology  FIPA-Agent-Management  :protocol  fipa-request\n :conversation-id  c"
    jade.send("REQUEST", content, f":reply-with  rw-mill@town1-1  {parameters}", receiver="df@here")
    assert f":name shop@here :addresses (sequence {jade.server.url})" in jade.next_message().content


@pytest.mark.parametrize(
    ("properties", "written"),
    [
        (
            {"protocols": ["fipa-request"], "Sacks": 40},
            ":protocols (set fipa-request) :properties (set (property :name Sacks",
        ),
        ({"name": "Stone mill"}, "(service-description :type milling)"),
    ],
)
def test_a_search_asks_for_a_services_parameters_as_parameters(properties, written):
    content = management.write_search("df@town", search := checked_search("milling", properties))
    assert written in content
    assert len(management.read_result(f"((result {content[1:-1]} (sequence {MILL})))", search)) == 1
