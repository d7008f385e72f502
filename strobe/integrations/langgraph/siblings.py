"""The calls of the tool in one message of a model. LangGraph starts them together, each from the same state.

So that none loses another's update they share one environment, and so that a call can use what an earlier one
defines they take their turns in the message's order. A call that is tried again changes the environment only once.
"""

import asyncio
import secrets
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from threading import Lock
from typing import NamedTuple

from langgraph.errors import GraphInterrupt

from strobe.errors import EvalError
from strobe.integrations.langgraph.field import Field
from strobe.integrations.langgraph.journal import Entry, Record
from strobe.integrations.langgraph.program import Program, digest_of
from strobe.integrations.langgraph.state import Revision
from strobe.integrations.programs import Outcome

# A call that a person or a middleware has turned down never comes, so the later ones wait only this long for it.
SECONDS_TO_ARRIVE = 1.0
ALREADY_RUN = "this call has already run another source, whose changes were kept: make a new call"


class Attempt(NamedTuple):
    """One of LangGraph's tries at a task, counted from 1."""

    task_id: str
    number: int


class Siblings:
    def __init__(
        self,
        calls: Sequence[str],
        field: Field,
        given: bytes,
        start: bytes,
        latest: Revision | None,
        entry: Entry | None,
    ) -> None:
        self.environment, self.latest = field.open_watched(given, start, self._record), latest
        self._lock = Lock()
        # The end of each call's latest try, or of its first if that is still to come.
        self._done: dict[str, Future[None]] = {call: Future() for call in calls}
        self._arrived: dict[str, Attempt] = {}
        self._records: dict[str, Record] = {} if entry is None else dict(entry["records"])
        # Once a program has waited, the step runs more than once, so it keeps a journal.
        self._has_waited = entry is not None
        self._interrupts: dict[Attempt, GraphInterrupt] = {}
        self._tried: set[str] = set()

    def admits(self, call: str, attempt: Attempt) -> bool:
        """Tells whether a call belongs here. It does not if LangGraph has begun again the only task that has come."""
        with self._lock:
            earlier = [each.task_id == attempt.task_id and each < attempt for each in self._arrived.values()]
        return call in self._done and not (earlier and all(earlier))

    def arrive(self, call: str, attempt: Attempt) -> "Turn":
        with self._lock:
            previous = self._done[call] if call in self._arrived else None
            if previous is not None:
                self._done[call] = Future()
            self._arrived[call] = attempt
            # The try before a retry has waited for the earlier calls.
            waits = self._waits(call) if previous is None else iter([(previous, None)])
            return Turn(waits, self._done[call])

    def recall(self, call: str, source: object) -> Outcome | None:
        """Returns the outcome for a call that has already changed the environment, or None if it may run."""
        if (applied := self._applied().get(call)) is None:
            return None
        digest, text = applied
        return (
            Outcome(text) if digest == digest_of(source) else Outcome(f"error: {ALREADY_RUN}", EvalError(ALREADY_RUN))
        )

    def hold_back(self, attempt: Attempt) -> None:
        """Raises the interrupt of an earlier call of the same task, after which this one will come again."""
        if (interrupt := self._interrupts.get(attempt)) is not None:
            raise GraphInterrupt(*interrupt.args)

    def record_of(self, call: str) -> Record | None:
        """Returns how far the call had come. One that has never waited runs anew if it is tried twice in one run."""
        record = self._records.get(call)
        return record if record and (call not in self._tried or record["approvals"] or record["answered"]) else None

    def remember(self, call: str, attempt: Attempt, program: Program, before: Revision | None) -> Entry | None:
        """Notes the end of a call that began when the latest revision was `before`. Returns what to journal, if any."""
        record = program.record()
        with self._lock:
            self._records[call] = record
            self._tried.add(call)
            if program.interrupt is not None:
                self._has_waited, self._interrupts[attempt] = True, program.interrupt
            elif self.latest is not None and self.latest is not before and not record["failed"]:
                applied = {**self._applied(), call: [record["source"], record["text"]]}
                self.latest = {**self.latest, "applied": applied}
            return Entry(revision=self.latest, records=dict(self._records)) if self._has_waited else None

    def going_on(self, call: str, program: Program) -> Entry:
        """Returns what to journal before the call's program goes on with an approval."""
        with self._lock:
            self._records[call], self._has_waited = program.record(), True
            return Entry(revision=self.latest, records=dict(self._records))

    def _applied(self) -> dict[str, list[str]]:
        return {} if self.latest is None else self.latest.get("applied", {})

    def _waits(self, call: str) -> Iterator[tuple[Future[None], float | None]]:
        deadline = time.monotonic() + SECONDS_TO_ARRIVE
        for earlier in self._done:
            if earlier == call:
                return
            if earlier not in self._arrived:
                yield self._done[earlier], max(deadline - time.monotonic(), 0)
            if earlier in self._arrived and not (done := self._done[earlier]).done():
                yield done, None

    def _record(self, snapshot: bytes) -> None:
        with self._lock:
            earlier = [] if self.latest is None else self.latest["turns"]
            self.latest = Revision(turns=[*earlier, secrets.token_hex(8)], snapshot=snapshot, applied=self._applied())


class Turn:
    """A call's place among its siblings. Leaving the `with` block lets those that wait for it go on."""

    def __init__(self, waits: Iterator[tuple[Future[None], float | None]], done: Future[None]) -> None:
        self._waits, self._done = waits, done

    def __enter__(self) -> "Turn":
        return self

    def __exit__(self, *exception: object) -> None:
        self._done.set_result(None)

    def wait(self) -> None:
        for earlier, seconds in self._waits:
            wait([earlier], seconds)

    async def wait_async(self) -> None:
        for earlier, seconds in self._waits:
            await asyncio.wait([asyncio.wrap_future(earlier)], timeout=seconds)
