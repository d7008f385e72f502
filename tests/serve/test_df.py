"""A search of the directory over FIPA: by a stand-in for another platform, and between two servers."""

import pytest

from tests.serve.conftest import bearer, tokens_in

SHOP = """(register-service 'haulage '((region . north) (tons . 20) (goods pianos "fine art")))
          (register-service 'storage)"""
APP = """import strobe
society = strobe.Society()
society.agent("shop", reach=lambda partner: ["van"] if partner == "ann" else [],
              accepts=lambda partner: ["request"] if partner != "cy" else [])
for name in ("van", "secret"):
    society.directory.register(name, "haulage")
"""


def action(template, constraints="(search-constraints :max-results -1)", function="search"):
    description = f"(df-agent-description :services (set (service-description {template})))"
    return f"(action (agent-identifier :name df@here) ({function} {description} {constraints}))"


def search(server, peer, *arguments, sender="ann", receiver="df@here", headers=(), **options):
    fields = {"language": "fipa-sl0", "ontology": "FIPA-Agent-Management", "protocol": "fipa-request"}
    content = f"({action(*arguments, **options)})"
    request = peer.message(content, "request", sender, receiver, reply_with="r", conversation_id="c", **fields)
    status, _ = server.post(request, headers=headers)
    return peer.next_message() if status == 200 else status


def test_another_platform_searches(serve, peer):
    server = serve("--allow", peer.url, source=SHOP)
    template = ':type Haulage :properties (set (property :name tons :value "20"))'
    reply = search(server, peer, template)
    assert (reply.performative, reply.sender, reply.in_reply_to) == ("inform", "df@here", "r")
    assert (reply.conversation_id, reply.protocol, reply.language) == ("c", "fipa-request", "fipa-sl0")
    assert reply.content == (
        f"((result {action(template)} (sequence (df-agent-description"
        f" :name (agent-identifier :name shop@here :addresses (sequence {server.url}))"
        " :services (set (service-description :name haulage :type haulage :properties (set"
        " (property :name region :value north) (property :name tons :value 20) (property :name goods :value pianos)"
        ' (property :name goods :value "fine art"))) (service-description :name storage :type storage))))))'
    )
    assert search(server, peer, ":type towing").content.endswith("(sequence)))")
    for options, answer in [
        ({"function": "register"}, ("refuse", "((unsupported-function register))")),
        ({"constraints": "7"}, ("not-understood", '((unrecognised-value "content: expected a list')),
    ]:
        reply = search(server, peer, ":type haulage", **options)
        assert (reply.performative, reply.content[: len(answer[1])]) == answer
    server.post(peer.message("1", receiver="shop@here"))
    assert peer.next_message().sender == "shop@here"


def test_a_search_is_subject_to_tokens_reach_and_accepts(serve, peer, tmp_path):
    def found(name, token=None):
        return search(server, peer, ":type haulage", sender=name, headers=bearer(token or name))

    (tmp_path / "app.py").write_text(APP)
    options = tokens_in(tmp_path)
    with (tmp_path / "tokens").open("a") as tokens:
        tokens.write(f"cy {'c' * 20}\n")
    server = serve("--allow", peer.url, *options, target="app:society")
    assert (search(server, peer, ":type haulage"), found("ann", "bob")) == (401, 403)
    assert [[name in found(partner).content for name in ("van", "secret")] for partner in ("ann", "bob")] == [
        [True, False],
        [False, False],
    ]
    refusal = search(server, peer, ":type haulage", sender="cy", headers={"Authorization": f"Bearer {'c' * 20}"})
    assert (refusal.performative, refusal.content) == ("refuse", "(unauthorised)")


@pytest.mark.parametrize("directory", ["df@far", "shop"])
def test_one_server_searches_another(serve, peer, free_port, directory):
    far = serve("--allow", f"http://127.0.0.1:{free_port}/acc", source=SHOP)
    options = "--port", str(free_port), "--partner", f"{directory}={far.url}", "--reach", directory, "--allow", peer.url
    near = serve(*options, name="buyer", source="")
    tell = "(lambda (found) (kqmlmsg 'inform (self) 'ann (map cdr found)))"
    near.post(peer.message(f"(start-directory-search '{directory} #f '((region . north)) {tell})", receiver="buyer"))
    assert peer.next_message().performative == "executed"
    assert peer.next_message().content == '((haulage ((region . "north") (tons . 20) (goods "pianos" "fine art"))))'
