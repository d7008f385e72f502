"""A society's figures for Prometheus. A label is a served agent's name or an outcome, and never a caller's text."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import choose_encoder

from strobe.agents.events import TurnEvent
from strobe.agents.host import Host
from strobe.agents.replies import FAILURE_KINDS
from strobe.errors import StrobeError
from strobe.serve.health import Health, SharedCall

# The label of all the agents that are not served, of which a society may have any number.
OTHERS = ""
OUTCOMES = ("committed", "discarded", "waiting", "refused", "eval-error", "host-error", *dict(FAILURE_KINDS).values())
SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
FUEL = tuple(10**power for power in range(1, 10))


class Metrics:
    """An observer of one society. It has a registry of its own, so any number of them can share a process."""

    def __init__(self, host: Host, health: Health) -> None:
        self._host, self._health = host, health
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._turns = Counter("strobe_turns", "Turns, by how they ended.", ["agent", "outcome"], registry=registry)
        self._seconds = Histogram(
            "strobe_turn_seconds", "The time that a turn took.", ["agent"], buckets=SECONDS, registry=registry
        )
        self._fuel = Histogram(
            "strobe_turn_fuel", "The fuel that a turn used.", ["agent"], buckets=FUEL, registry=registry
        )
        self._commits = Histogram(
            "strobe_commit_seconds", "The time that the store took to commit.", buckets=SECONDS, registry=registry
        )
        # By agent, since `labels` costs more than all the counting.
        self._series: dict[str, tuple[dict[str, Counter], Histogram, Histogram]] = {}
        self._conversations = SharedCall(self._count_conversations)
        self.add_agent(OTHERS)

    def add_agent(self, name: str) -> None:
        """Gives the agent series of its own. They start at 0, or Prometheus would miss the first increase."""
        turns = {outcome: self._turns.labels(name, outcome) for outcome in OUTCOMES}
        self._series[name] = turns, self._seconds.labels(name), self._fuel.labels(name)

    def on_turn(self, event: TurnEvent) -> None:
        turns, seconds, fuel = self._series.get(event.agent) or self._series[OTHERS]
        turns[event.outcome].inc()
        seconds.observe(event.seconds)
        fuel.observe(event.fuel)

    def on_commit(self, seconds: float) -> None:
        self._commits.observe(seconds)

    async def exposition(self, accept: str) -> tuple[bytes, str]:
        """Returns the page and its content type, in the format that an Accept header asks for."""
        is_up, counts = await self._health.is_store_up(), {}
        if is_up:
            with suppress(TimeoutError, StrobeError):
                counts = await self._conversations.result()
        encode, content_type = choose_encoder(accept)
        page: Any = Page([*self._registry.collect(), *self._gauges(is_up, counts)])
        return encode(page), content_type

    def _count_conversations(self) -> dict[str, int]:
        host = self._host
        return {name: host.count_conversations(host.agent(name)) for name in list(self._series) if name != OTHERS}

    def _gauges(self, is_store_up: bool, counts: dict[str, int]) -> Iterator[Metric]:
        host = self._host
        conversations = GaugeMetricFamily("strobe_conversations", "Open conversations.", labels=["agent"])
        for name, count in counts.items():
            conversations.add_metric([name], count)
        yield conversations
        yield GaugeMetricFamily("strobe_memory_used_bytes", "The memory that counts against the total.", host.pool.used)
        yield GaugeMetricFamily("strobe_memory_limit_bytes", "The total of memory.", host.pool.capacity)
        yield GaugeMetricFamily("strobe_queue_depth", "Messages that wait for a turn, or to leave.", host.queue_depth)
        if host.has_store:
            yield GaugeMetricFamily("strobe_store_up", "Whether the store can be read and written.", is_store_up)


class Page:
    """The figures of one scrape, as the collector that an encoder takes."""

    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> list[Metric]:
        return self._families
