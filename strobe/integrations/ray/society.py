"""The face of a sharded society: `ask`, `ask_many`, `send`, `run`, `timers` and `upgrade`, as a `Society` has them."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from threading import Lock
from typing import Self

from strobe.agents.arguments import checked_bound, checked_count, checked_duration
from strobe.agents.history import UpgradeReport
from strobe.agents.message import Message, with_trace
from strobe.agents.replies import no_reply, undeliverable, unknown_receiver
from strobe.agents.society import Society, host_of
from strobe.integrations.ray.actors import require_ray
from strobe.integrations.ray.members import Plan, join
from strobe.integrations.ray.rounds import Question, Rounds
from strobe.store import POSTGRES_SCHEMES


class ShardedSociety:
    """A society whose conversations are divided among `shards` Ray actors, and kept in the PostgreSQL `store`.

    `setup(society)` adds the agents. It runs here, in each shard, and again in a shard that replaces a lost one.
    `memory_budget` is each shard's, and Ray has `start_timeout` seconds to start one. Call `ray.init()` first. Any
    thread may call any method.
    """

    def __init__(
        self,
        setup: Callable[[Society], object],
        *,
        store: str,
        shards: int,
        memory_budget: int | None = None,
        start_timeout: float | timedelta = 120,
    ) -> None:
        if not callable(setup):
            raise TypeError(f"setup must be a function that adds agents to a society, not {type(setup).__name__}")
        if not (isinstance(store, str) and store.startswith(POSTGRES_SCHEMES)):
            raise ValueError("store must be a postgresql:// address, which every machine of the cluster can reach")
        checked_count("shards", shards, least=1)
        seconds_to_start = checked_duration("start_timeout", start_timeout).total_seconds()
        require_ray()
        plan = Plan(setup, store, shards, memory_budget)
        self._rounds = Rounds(plan, seconds_to_start)
        self._local, self._shard = join(plan, None)
        self._host, self.timers = host_of(self._local), self._local.timers
        self._ticking = Lock()
        try:
            self._rounds.start()
        except BaseException:
            self.close()
            raise

    def ask(self, message: Message) -> Message:
        """Delivers `message` now, and gives the first message addressed to its sender. The others are queued."""
        if self._shard.shard_for(*self._host.checked_questions([message])) is None:
            raise unknown_receiver(message)
        if (reply := self.ask_many([message])[0]) is None:
            raise no_reply(message)
        return reply

    def ask_many(self, messages: Iterable[Message]) -> list[Message | None]:
        """The replies in order, as `Society.ask_many` gives them. Each shard gets one batch, and they work at once."""
        messages = self._host.checked_questions(messages)
        if (tracer := self._host.tracer) is not None:
            messages = [with_trace(each, tracer.trace_for(each, None, None)) for each in messages]
        shards = map(self._shard.shard_for, messages)
        questions = {at: Question(messages[at], shard) for at, shard in enumerate(shards) if shard is not None}
        self._rounds.answer(list(questions.values()))
        replies = [
            questions[at].answer if at in questions else undeliverable(each, unknown_receiver(each))
            for at, each in enumerate(messages)
        ]
        return [reply if isinstance(reply, Message) else None for reply in replies]

    def send(self, message: Message) -> None:
        """Durably queues a copy of `message` for each receiver."""
        self._local.send(message)

    def run(self, max_messages: int | None = None) -> list[Message]:
        """Delivers until all shards are quiet or agents have had `max_messages`. Gives the messages for non-agents."""
        self._host.require_open()
        left = checked_bound("max_messages", max_messages, least=0)
        began = self._local.now()
        with self._ticking:
            self._shard.tick(began)
        while left != 0 and not (progress := self._rounds.deliver(left, began, in_run=True)).quiet:
            left = None if left is None else left - progress.delivered
        with self._ticking:
            self._shard.collect()
            return self._local.run()

    def upgrade(self, agent: str, dry_run: bool = False) -> UpgradeReport:
        """Moves that agent's conversations to its present source, as `Agent.upgrade` does. The shards work at once."""
        return self._rounds.upgrade(self._host.agent(agent).name, dry_run)

    def close(self) -> None:
        """Stops the shards, and leaves Ray running. What is queued stays in the store. Closing again does nothing."""
        try:
            self._rounds.close()
        finally:
            self._local.close()

    def __enter__(self) -> Self:
        self._host.require_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
