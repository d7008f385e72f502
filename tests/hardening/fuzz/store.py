"""A store with forged records, under good checksums, is refused with an error, or else its society goes on."""

import json
import sqlite3
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from strobe import Limits, Society, StrobeError, VirtualClock
from strobe.agents.storage import log
from tests.agents.storage.format_1 import BIDDER, RETRIED, fill
from tests.agents.storage.shop import SHOP, order, tell
from tests.hardening.fuzz.mangling import scrambled_text

SOURCE = f"{SHOP} (define (on-subscribe m) (reply m 'agree 'ok))"
LIMITS = Limits(fuel=100_000, memory=2 << 20)
CHECKED = ("conversation", "chunk")
VALUES = [None, True, 0, -1, 1.5, 1e300, 10**30, "", "x", "ann", "bidder", "\ud800", [], [[]], ["x"], {}, {"x": 1}]
VALUES += ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "2000-01-01", "fipa-request", "cancel", "done"]
NUMBERS = [b"\0", b"\1", b"\xff", b"\xff" * 4, b"\xff" * 8, b"\xff" * 7 + b"\x7f", bytes(8)]


def open_society(path):
    society = Society(store=path, clock=VirtualClock(), seed=1)
    try:
        shop = society.agent("shop", SOURCE, shared={"stock": 5}, reach=["bidder"], limits=LIMITS)
        society.agent("bidder", BIDDER, limits=LIMITS)
    except BaseException:
        society.close()
        raise
    return society, shop


def look_back(shop):
    with suppress(ValueError):  # if that turn is no longer kept
        shop.at("ann", 3)


def uses_of(society, shop):
    yield partial(society.ask, RETRIED)
    yield partial(society.directory.search, "tea")
    yield partial(society.publish, "shop", "price", "9")
    yield partial(shop.turns, "ann")
    yield partial(look_back, shop)
    yield shop.proposals
    yield partial(society.ask, order("(list (next) (shared-ref 'stock))"))
    yield partial(society.run, max_messages=30)
    yield partial(shop.erase, "dee")


def with_another_value(value, chance):
    if not value or not isinstance(value, dict | list) or chance.random() < 0.1:
        is_text = isinstance(value, str) and chance.random() < 0.3
        return scrambled_text(value, chance) if is_text else chance.choice(VALUES)
    value, place = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[place]
    else:
        value[place] = with_another_value(value[place], chance)
    return value


def forged(kind, data, chance):
    if chance.random() < 0.2:
        return chance.scrambled(data)
    if kind not in CHECKED:
        with suppress(ValueError):
            return json.dumps(with_another_value(json.loads(data), chance)).encode()
    # The fixed fields come first. What follows is mostly bodies, which are for `chains` to forge.
    at, new = chance.randrange(min(len(data), 200) + 1), chance.choice(NUMBERS)
    return data[:at] + new + data[at + len(new) :]


class Fuzzer:
    """A case has other data, without its checksum, for the records that it numbers."""

    def __init__(self):
        self.folder = TemporaryDirectory()
        self.path = Path(self.folder.name, "store.db")
        society, _ = open_society(self.path)
        with society:
            for count in range(12):
                tell(society, f"(define note (make-string 100 #\\a)) (add! {count})")
            society.ask(order("(car 0)"))
            fill(society)
            society.timers.set("tick", order("(add! 1)", "fay"), after=60, every=1800)
        self.file = self.path.read_bytes()
        with closing(sqlite3.connect(self.path)) as connection:
            rows = connection.execute("SELECT place, kind, partner, data FROM strobe_records ORDER BY place").fetchall()
        self.records = [
            (place, kind, partner, data[: -log.CHECKSUM.size] if kind in CHECKED else data)
            for place, kind, partner, data in rows
        ]

    def make(self, chance):
        return self.vary({}, chance)

    def vary(self, case, chance):
        number = chance.choice(list(case) if case and chance.random() < 0.6 else range(len(self.records)))
        _, kind, _, data = self.records[number]
        return {**case, number: forged(kind, case.get(number, data), chance)}

    def write(self, case):
        records = [(*each[:3], case.get(number, each[3])) for number, each in enumerate(self.records)]
        # A chunk's checksum starts from a number in its conversation's head.
        seeds = {partner: data[2:6] for _, kind, partner, data in records if kind == "conversation"}
        self.path.write_bytes(self.file)
        with closing(sqlite3.connect(self.path)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            for place, kind, partner, data in records:
                seed = int.from_bytes(seeds[partner], "little") if kind == "chunk" else 0
                stored = log.with_checksum(data, seed) if kind in CHECKED else data
                connection.execute("UPDATE strobe_records SET data = ? WHERE place = ?", (stored, place))

    def attempt(self, case):
        """Says whether nothing was refused."""
        self.write(case)
        try:
            society, shop = open_society(self.path)
        except StrobeError:
            return False
        is_accepted = True
        with society:
            for use in uses_of(society, shop):
                try:
                    use()
                except StrobeError:
                    is_accepted = False
        return is_accepted
