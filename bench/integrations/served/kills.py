"""Kills a busy server N times, and prints the outcome: `python -m bench.integrations.served.kills N [FAULT]`."""

import json
import os
import shutil
import signal
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Semaphore
from time import monotonic, sleep
from typing import Any

from bench.integrations.served.callers import (
    WRONG,
    Books,
    Caller,
    Conversation,
    Steps,
    Violation,
    check_refunds,
    check_total,
)
from bench.integrations.served.server import CALLERS, PHASES, Shop, prepare_to_fork
from tests.agents.storage.logs import orphans_of

CONNECTIONS, MOST_REPLIES = 6, 40
# Each breaks one promise from outside, to show that the check of it can fail.
FAULTS = ("none", "write-ahead log deleted", "new ids for retries", "old store put back")


class Client:
    """Sends a caller's request again, with the same id, until it has had a reply."""

    def __init__(self, steps: Steps, seed: int, fault: str) -> None:
        self.steps, self.chance, self.fault = steps, Random(seed), fault
        self.request, self.acknowledged, self.retries = next(steps, None), 0, 0

    def talk(self, link: HTTPConnection, replies: Semaphore, is_deaf: bool = False) -> None:
        """Goes on until the caller has finished or the server is dead."""
        try:
            while self.request is not None:
                result = self.request.send(link)
                replies.release()
                if is_deaf:
                    return
                if self.chance.random() < 0.03:  # as if the network had lost the reply
                    self._retry()
                else:
                    self.request, self.acknowledged = self.steps.send(result), self.acknowledged + 1
        except StopIteration:
            self.request = None
        except (ConnectionError, HTTPException):
            self._retry()
        finally:
            replies.release(
                1 if is_deaf else MOST_REPLIES
            )  # so that the killer does not wait for a client that has failed

    def _retry(self) -> None:
        self.retries += 1
        message = self.request.params.get("message") if self.request else None
        if self.fault == "new ids for retries" and message and "taskId" not in message:
            message["messageId"] += "-again"


class Trial:
    def __init__(self, folder: Path, fault: str) -> None:
        self.shop, self.books, self.fault, self.chance = Shop(folder), Books(), fault, Random(0)
        self.callers = [Caller(CALLERS[n % len(CALLERS)], n, self.books, [Conversation]) for n in range(CONNECTIONS)]
        self.clients = [Client(caller.steps(), seed, fault) for seed, caller in enumerate(self.callers)]
        self.kills, self.phases, self.start_up = 0, Counter(dict.fromkeys(PHASES, 0)), 0.02

    def kill_one(self) -> None:
        if self.fault == "old store put back":
            self._forget_a_life()
        # The first few kills come while the store is being created.
        is_early = self.kills < 3 or self.chance.random() < 0.15
        awaited, share = self.chance.randint(1, MOST_REPLIES), self.chance.random()
        replies, began = Semaphore(0), monotonic()
        with self.shop.running(CONNECTIONS) as (process, links), ThreadPoolExecutor(CONNECTIONS) as threads:
            talks = threads.map(Client.talk, self.clients, links, [replies] * CONNECTIONS)
            for number in range(0 if is_early else awaited):
                replies.acquire()
                self.start_up = self.start_up if number else monotonic() - began
            sleep(share * (self.start_up if is_early else 0.005))
            os.kill(process, signal.SIGKILL)
            list(talks)
        self.kills += 1
        self.phases.update(self.shop.phases())
        check_refunds(self.shop.refunds())
        if self.fault == "write-ahead log deleted":
            Path(f"{self.shop.store}-wal").unlink(missing_ok=True)

    def finish(self) -> None:
        """Lets each caller end what it had begun, and then compares every conversation and total with the books."""
        for caller in self.callers:
            caller.should_stop = True
        self._talk(self.clients)
        kept = [*self.books.left, *(each for caller in self.callers for each in caller.conversations)]
        self._talk([Client(_audits(kept), 0, "none")])
        check_refunds(self.shop.refunds(), self.books)
        society, shop, books = self.shop.open()
        with society:
            check_total("sales", shop.shared["sales"], len(self.books.sales))
            entries = sum(books.environment(*key)["entries"] for key in books.conversations())
            check_total("entries", entries, len(self.books.entries))
            if odd := set(shop.conversations()) ^ {(each.caller, each.name) for each in kept} or orphans_of(society):
                raise Violation(WRONG, f"the store should not have {odd}")

    def _talk(self, clients: list[Client], is_deaf: bool = False) -> None:
        with self.shop.running(len(clients)) as (_, links), ThreadPoolExecutor(len(clients)) as threads:
            list(threads.map(lambda client, link: client.talk(link, Semaphore(0), is_deaf), clients, links))
        if not is_deaf and any(client.request for client in clients):
            raise Violation(WRONG, "a server that was not killed hung up")

    def _forget_a_life(self) -> None:
        """Has a server answer each client's request, and then forgets both the replies and what was stored."""
        with TemporaryDirectory() as backup:
            shutil.copytree(self.shop.folder, backup, ignore=shutil.ignore_patterns("refunds"), dirs_exist_ok=True)
            self._talk(self.clients, is_deaf=True)
            for path in self.shop.folder.glob(f"{self.shop.store.name}*"):
                path.unlink()
            shutil.copytree(backup, self.shop.folder, dirs_exist_ok=True)

    def report(self) -> dict[str, Any]:
        counts = {name: sum(getattr(each, name) for each in self.clients) for name in ("acknowledged", "retries")}
        books = {name: len(each) for name, each in vars(self.books).items()}
        return {"kills": self.kills, "phases": self.phases, **counts, **books}


def _audits(conversations: list[Conversation]) -> Steps:
    for conversation in conversations:
        yield from conversation.audit()


def run(folder: Path, kills: int, fault: str) -> dict[str, Any]:
    trial = Trial(folder, FAULTS[FAULTS.index(fault)])
    try:
        for _ in range(kills):
            trial.kill_one()
            if trial.kills % 50 == 0:
                print(trial.report(), file=sys.stderr, flush=True)
        trial.finish()
    except Violation as violation:
        return {**trial.report(), "violation": violation.args}
    return {**trial.report(), "violation": None}


if __name__ == "__main__":
    prepare_to_fork()
    with TemporaryDirectory() as name:
        print(json.dumps(run(Path(name), int(sys.argv[1]), [*sys.argv, "none"][2])))
