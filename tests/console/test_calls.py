"""What the console says of a conversation, in both languages, with a store and without."""

import asyncio

import pytest

from strobe import Message, Society, needs_approval
from strobe.console import scratch
from strobe.store.records import Change
from tests.serve.test_mounting import Client as Caller
from tests.serve.test_mounting import mounted

ANN = ["shop", "ann", None]
SOURCES = {
    "scheme": """(define total 0)
(define (add! n) (set! total (+ total n)) total)
(define (share n) (+ 0 (/ total n)))
(define (pay-now) (list (pay 5)))
(define (pay-guarded) (guard (e (#t 'denied)) (list (pay 5))))
(define (pay-together) (list (parallel-map pay-later '(5))))
(define (consult) (guard (e (#t 'none)) (list (ask 'ann 'request 'size))))
""",
    "python": """import asyncio, strobe
total = 0
def add(n):
    global total
    total += n
def share(n): return total / n
def pay_now(): return [pay(5)]
def pay_guarded():
    try: return [pay(5)]
    except Exception: return "denied"
async def pay_together(): return await asyncio.gather(pay_later(5))
def consult():
    try: return strobe.ask("ann", "request", "size")
    except TimeoutError: return None
""",
}


class Shop:
    def __init__(self, society, language):
        async def pay_later(amount):
            self.paid.append(amount)

        self.society, self.language, self.paid = society, language, []
        grants = {"pay": needs_approval(lambda amount: self.paid.append(amount)), "note": self.paid.append}
        grants[self.pick("pay-later", "pay_later")] = needs_approval(pay_later)
        self.agent = society.agent("shop", SOURCES[language], language=language, grants=grants, reach=["rates"])

    def pick(self, scheme, python):
        return scheme if self.language == "scheme" else python

    def tell(self, scheme, python, sender="ann"):
        message = Message("order", sender=sender, receiver="shop", content=self.pick(scheme, python))
        return asyncio.run(self.society.ask_async(message))


@pytest.fixture(params=[(language, is_stored) for language in SOURCES for is_stored in (True, False)], ids=str)
def shop(request, sqlite_location):
    language, is_stored = request.param
    with Society(store=sqlite_location if is_stored else None, keep_turns=20) as society:
        yield Shop(society, language)


def test_turns_changes_bindings_and_scratch_forks(shop, live, monkeypatch):
    monkeypatch.setattr(scratch, "FUEL", 1_000_000)
    client = live(shop.society)
    shop.tell("(add! 5)", "add(5)")
    shop.tell("(share 0)", "share(0)")
    shop.tell("(add! 1) (define tip 2)", "add(1); tip = 2")
    _, failed, last = client("conversation", names=ANN)["turns"]
    assert "zero" in failed["error"] and "total" in failed["traceback"] and "in share" in failed["traceback"]
    assert (last["error"], last["traceback"], last["fuel"]) == (None, None, shop.agent.turns("ann")[-1].fuel)
    assert client("turn", names=ANN, turn=3)["changes"]["names"] == [
        {"name": "tip", "kind": "added", "before": "", "after": "2"},
        {"name": "total", "kind": "changed", "before": "5", "after": "6"},
    ]
    changed = {
        number: [each["name"] for each in found["names"]] for number, found in client("changes", names=ANN).items()
    }
    assert changed == {"1": ["total"], "2": [], "3": ["tip", "total"]}
    assert client("bindings", names=ANN, turn=1, search="TOT")["bindings"] == [{"name": "total", "value": "5"}]
    assert "turns 0 to 3" in client("turn", 404, names=ANN, turn=4)["error"]

    def evaluate(scheme, python, status=200):
        return client("evaluate", status, names=ANN, turn=1, fork=fork, source=shop.pick(scheme, python))

    fork = None
    fork = evaluate("(add! 10)", "add(10)")["fork"]
    assert evaluate("(display 1) total", "print(1, end=''); total") == {
        "fork": fork,
        "value": "15",
        "output": "1",
        "error": None,
    }
    assert "note" in evaluate("(note 1)", "note(1)")["error"]
    assert "scratch fork has no" in evaluate("(shared-ref 'x)", "strobe.ask('ann', 'request')")["error"]
    assert "out of fuel" in evaluate("(let loop () (loop))", "while True: pass")["error"]
    assert "out of" in evaluate("(make-vector 100000000 0)", "[0] * 100_000_000")["error"]
    assert (shop.paid, shop.agent.environment("ann")["total"], len(shop.agent.turns("ann"))) == ([], 6, 3)
    shop.agent.erase("ann")
    evaluate("total", "total", 404)


def test_a_paused_program_says_what_it_waits_for_and_where(shop, live):
    client = live(shop.society)
    shop.tell("(pay-now)", "pay_now()")
    shop.tell("(pay-guarded)", "pay_guarded()")
    shop.tell("(pay-together)", "await pay_together()")
    shop.tell("(consult)", "consult()")
    waiting = client("turn", names=ANN)["waiting"]
    for program, name in zip(waiting, ["pay-now", "pay-guarded", "pay-together", "consult"], strict=True):
        assert shop.pick(name, name.replace("-", "_")) in program["place"]
    assert (waiting[0]["calls"], waiting[3]["question"].split()[0]) == (["pay(amount=5)"], "request")
    assert [each["names"] for each in client("approvals")["approvals"]] == [ANN] * 3
    assert (shop.paid, len(shop.agent.proposals())) == ([], 3)
    shop.society.ask(shop.agent.proposals()[0].reply("accept-proposal"))
    assert [each["answered"] for each in client("turn", names=ANN, turn=1)["waiting"]] == [True]
    shop.tell("total", "total", "bob")
    shop.agent.environment("bob").eval(shop.pick("(pay-now)", "pay_now()"))
    shop.agent.environment("bob").eval(shop.pick("(suspend)", "strobe.suspend()"))
    program, suspended = client("turn", names=["shop", "bob", None])["waiting"]
    assert suspended["suspended"] and shop.pick("(suspend)", "strobe.suspend()") in suspended["place"]
    assert (program["calls"], "now," in program["place"]) == (["pay(amount=5)"], True)


PROGRAMS = [
    ("(pay 5)", "pay(5)", 1),
    ("(define n 1)\n(pay n)", "n = 1\npay(n)", 2),
    ("(define n 1)\n(pay n)\nn", "n = 1\npay(n)\nn", 2),
    ("(define (f n)\n  (when n (pay n)))\n(f 5)", "def f(n):\n  if n: return pay(n)\nf(5)", 2),
    ("(list 1\n  (pay 5))", "[1,\n  pay(5)]", 2),
    ("(define (f)\n  (list (pay 5)))\n(f)", "def f():\n  return pay(5)\nf()", 2),
    ("1\n(parallel-map pay-later '(5))", "async def f():\n  await pay_later(5)\nawait asyncio.gather(f())", 2),
    ("1\n(ask 'ann 'request 1)", "1\nstrobe.ask('ann', 'request', '1')", 2),
    ("(ask 'rates 'request 1)\n(pay 5)", "strobe.ask('rates', 'request', '1')\npay(5)", 2),
    ("(dynamic-wind list\n  (lambda () (list (pay 5))) note)", "try:\n  pay(5)\nfinally:\n  note(1)", 2),
    ("(let again () (guard (e (#t (again)))\n  (list (pay 5))))", "while 1:\n  try: pay(5)\n  except Exception: 0", 2),
]


@pytest.mark.parametrize("by", ["message", "mcp"])
def test_a_callers_own_program_has_a_place(shop, live, by):
    async def by_mcp():
        caller = Caller(mounted(shop.society))
        for number, source in enumerate(sources):
            await caller.eval(source, str(number))

    shop.society.agent("rates")
    client, sources = live(shop.society), [shop.pick(*each[:2]).replace("ann", "anonymous") for each in PROGRAMS]
    if by == "mcp":
        sources[7] = sources[0]  # a program cannot ask its caller there
        asyncio.run(by_mcp())
    for number, source in enumerate(sources):
        if by == "message":
            shop.tell(source, source, "anonymous")
        names = ["shop", "anonymous", str(number) if by == "mcp" else None]
        line = PROGRAMS[number][2] if "\n" in source else 1
        (program,) = client("turn", names=names)["waiting"]
        assert (program["place"] or "\n").split("\n")[1] == f"  {line} | {source.splitlines()[line - 1]}", source
        shop.agent.close(*names[1:])


def test_a_traceback_has_the_frames_of_a_host_function_and_is_bounded(sqlite_location):
    def look_up(key):
        return {}[key]

    with Society(store=sqlite_location) as society:
        source = "def down(n): return look_up('tea') if n == 0 else up(n - 1)\ndef up(n): return down(n)"
        shop = society.agent("shop", source, language="python", grants={"look_up": look_up})
        society.ask(Message("order", sender="ann", receiver="shop", content="down(200)"))
        guest, host = shop.turns("ann")[0].traceback.split("In the host:\n")
    assert (guest.count("File"), host.split(", in ")[1]) == (12, "look_up\nKeyError: 'tea'")


def test_a_repr_cannot_call_the_host(live):
    with Society() as society:
        shop, client = Shop(society, "python"), live(society)
        shop.tell("", "class Loud:\n    def __repr__(self): return str(note(1))\nloud = Loud()")
        (binding,) = [each for each in client("bindings", names=ANN)["bindings"] if each["name"] == "loud"]
        assert ("Loud object" in binding["value"], shop.paid) == (True, [])


def test_messages_are_filtered_and_leave_with_an_erased_partner(live):
    def arrows(**filters):
        return [(each["sender"], each["performative"]) for each in client("messages", **filters)["messages"]]

    with Society() as society:
        client, shop = live(society), Shop(society, "scheme")
        shop.tell("(add! 1)", "")
        shop.tell("(car 0)", "", "bob")
        assert arrows(agent="bob") == [("bob", "order"), ("shop", "failure")]
        assert arrows(performative="order") == [("ann", "order"), ("bob", "order")]
        shop.agent.erase("ann")
        assert (client("messages")["agents"], len(arrows())) == (["bob", "shop"], 2)


def test_a_damaged_conversation_is_listed_and_says_so(store, location, on_store):
    with Society(store=location) as society:
        Shop(society, "scheme").tell("(add! 1)", "")
    (record,) = store.records("conversation")
    store.commit([Change(record.key, record.revision, record.data[:-1], record.time)], 1)
    client = on_store(location)
    assert [row["names"] for row in client("conversations")["rows"]] == [ANN]
    assert "checksum" in client("conversation", 503, names=ANN)["error"]


def test_the_guard_and_bad_requests(store, location, on_store):
    client = on_store(location)
    page, own = f"/?token={client.token}", {"Authorization": f"Bearer {client.token}"}
    status, headers, _ = client.request("GET", page, Host=f"localhost:{client.port}")
    assert (status, headers["Content-Security-Policy"].split(";")[0]) == (200, "default-src 'none'")
    assert [client.request("GET", path)[0] for path in ("/", "/?token=%C3%A9", page[:-1], "/api/about")] == [401] * 4
    assert [client.request("GET", f"/static/{path}")[0] for path in ("main.js", "../api.py", "..")] == [200, 404, 404]
    for header in ({"Host": f"shop.example:{client.port}"}, {"Origin": "null"}, {"Sec_Fetch_Site": "same-site"}):
        assert client.request("POST", "/api/about", **own, **header)[0] == 403
    bodies = ("[", "[]", '{"page": -1}', '{"order": "name"}', '{"search": 5}', '{"search": "\\u0000"}')
    assert [client.request("POST", "/api/conversations", body, **own)[0] for body in bodies] == [400] * 5 + [200]
    assert "names" in client("turn", 400, names=["shop"])["error"]
    assert "--console" in client("messages", 404)["error"]
