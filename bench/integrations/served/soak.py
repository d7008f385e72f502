"""Prints the server's sizes along a soak: `python -m bench.integrations.served.soak REQUESTS [FAULT]`."""

import json
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.integrations.served.callers import Books, Caller, Conversation, McpConversation, Request, check_refunds
from bench.integrations.served.server import CALLERS, Shop, prepare_to_fork
from strobe.agents.storage.log import decode_head
from strobe.store import open_store
from tests.agents.storage.logs import survey

CONNECTIONS, SAMPLES, SECONDS_IDLE = 8, 20, 2000
BYTES_OCCUPIED = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
FAULTS: dict[str, Any] = {"none": {}, "leak": {"hoards": True}, "no compaction": {"keep_turns": 10**6}}


def talk(caller: Caller, link: HTTPConnection, requests: int) -> int:
    """Returns how many it made, which may be a few more, since it finishes what it has begun."""
    caller.should_stop, steps, result, made = False, caller.steps(), None, 0
    try:
        while True:
            result, made = steps.send(result).send(link), made + 1
            caller.should_stop = made >= requests
    except StopIteration:
        return made


def census(shop: Shop, link: HTTPConnection) -> dict[str, Any]:
    sizes = Request("/size", CALLERS[0], "", {}).send(link)
    sizes["disk"] = sum(path.stat().st_size for path in shop.folder.glob(f"{shop.store.name}*"))
    with closing(sqlite3.connect(shop.store)) as database:
        [sizes["occupied"]] = database.execute(BYTES_OCCUPIED).fetchone()
    with closing(open_store(shop.store, create=False)) as store:
        sizes["records"] = {kind: len(store.headings(kind)) for kind in store.kinds()}
        sizes["compacted"] = sum(decode_head(each.data).runs[0].first > 0 for each in store.records("conversation"))
        sizes["orphans"] = len(survey(store)[0])
    return sizes


def soak(folder: Path, requests: int, fault: str) -> dict[str, Any]:
    shop, books, samples, made = Shop(folder, SECONDS_IDLE, **FAULTS[fault]), Books(), [], 0
    kinds = [Conversation, McpConversation]
    callers = [Caller(CALLERS[seed % len(CALLERS)], seed, books, kinds) for seed in range(CONNECTIONS)]
    with shop.running(CONNECTIONS) as (_, links), ThreadPoolExecutor(CONNECTIONS) as threads:
        for _ in range(SAMPLES):
            made += sum(threads.map(talk, callers, links, [requests // SAMPLES // CONNECTIONS] * CONNECTIONS))
            samples.append(census(shop, links[0]))
            print(made, samples[-1], file=sys.stderr, flush=True)
    check_refunds(shop.refunds(), books)
    return {"samples": samples, "requests": made, **{name: len(each) for name, each in vars(books).items()}}


if __name__ == "__main__":
    prepare_to_fork()
    with TemporaryDirectory() as name:
        print(json.dumps(soak(Path(name), int(sys.argv[1]), [*sys.argv, "none"][2])))
