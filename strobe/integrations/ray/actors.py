"""The Ray actors that hold the shards. One that has died is replaced, and given its round again."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from time import monotonic
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayActorError, RayError, RayTaskError

from strobe.agents.history import UpgradeReport
from strobe.agents.model import ReceiptKey
from strobe.agents.shards import Report, Round
from strobe.errors import StoreError, StrobeError
from strobe.integrations.ray.members import Plan
from strobe.integrations.ray.shard import Shard

# Bounded, since it may be the round itself that kills its shard.
TRIES = 3
SECONDS_TO_CLOSE = 30
# By default an actor is placed only where a CPU is free, though it then holds none.
OPTIONS: dict[str, Any] = {"scheduling_strategy": "SPREAD", "num_cpus": 0}


class StrobeShard:
    """The actor, under the name that Ray's tools show."""

    def __init__(self, plan: Plan, number: int) -> None:
        self._plan, self._number = plan, number

    @cached_property
    def _shard(self) -> Shard:
        # Made in a call, so that an error of `setup` or of the store reaches the caller as itself.
        return Shard(self._plan, self._number)

    def greet(self) -> None:
        """Returns as soon as Ray has placed and started the actor."""

    def play(self, round: Round) -> Report:
        return self._shard.play(round)

    def upgrade(self, agent: str, dry_run: bool) -> UpgradeReport:
        return self._shard.upgrade(agent, dry_run)

    def close(self, spent_receipts: list[ReceiptKey]) -> None:
        self._shard.close(spent_receipts)


class Actors:
    def __init__(self, plan: Plan, start_timeout: float) -> None:
        self._plan, self._start_timeout = plan, start_timeout
        self._actor_class: Any = ray.remote(**OPTIONS)(StrobeShard)
        self._actors: dict[int, Any] = {}

    def play(self, rounds: Mapping[int, Round]) -> dict[int, Report]:
        results = self._call("play", {shard: (round,) for shard, round in rounds.items()})
        # A try that seemed to fail may have committed messages for other shards.
        return {shard: each._replace(is_active=each.is_active or tries > 1) for shard, (each, tries) in results.items()}

    def upgrade(self, agent: str, dry_run: bool) -> list[UpgradeReport]:
        results = self._call("upgrade", dict.fromkeys(range(self._plan.shards), (agent, dry_run)))
        return [results[shard][0] for shard in sorted(results)]

    def close(self, spent_receipts: Mapping[int, list[ReceiptKey]]) -> None:
        # Any call of Ray's would start it again after `ray.shutdown()`.
        if self._actors and ray.is_initialized():
            calls = [actor.close.remote(spent_receipts.get(shard, [])) for shard, actor in self._actors.items()]
            # All that matters is already durable.
            with suppress(RayError):
                ray.wait(calls, num_returns=len(calls), timeout=SECONDS_TO_CLOSE)
            for shard in list(self._actors):
                self._discard(shard)

    def _call(self, method: str, arguments: Mapping[int, tuple[Any, ...]]) -> dict[int, tuple[Any, int]]:
        """Gives each shard's result, and how many tries it took. They work at once, and an error waits for them all."""
        results: dict[int, tuple[Any, int]] = {}
        for tried in range(1, TRIES + 1):
            require_ray()
            self._start([shard for shard in arguments if shard not in self._actors])
            calls = {
                shard: getattr(self._actors[shard], method).remote(*arguments[shard])
                for shard in arguments
                if shard not in results
            }
            errors: list[BaseException] = []
            for shard, call in calls.items():
                try:
                    results[shard] = ray.get(call), tried
                except RayTaskError as error:
                    errors.append(error.cause)
                    error.cause.add_note(f"It was raised in shard {shard}.")
                except RayError as error:
                    self._discard(shard)
                    errors.append(ShardLost(f"shard {shard} was lost {tried} times in one call"))
                    errors[-1].__cause__ = error
            if not errors:
                return results
            if lasting := [error for error in errors if not isinstance(error, StoreError | ShardLost)]:
                raise lasting[0]
        raise errors[0]

    def _start(self, shards: list[int]) -> None:
        """Starts their actors. Ray itself would wait for ever for a node that can take one."""
        try:
            for shard in shards:
                self._actors[shard] = self._actor_class.remote(self._plan, shard)
            deadline = monotonic() + self._start_timeout
            for shard in shards:
                try:
                    ray.get(self._actors[shard].greet.remote(), timeout=max(deadline - monotonic(), 0))
                except GetTimeoutError:
                    cause = f"Ray did not start shard {shard} in {self._start_timeout:g} seconds"
                    raise StrobeError(f"{cause}: see `ray status`, or raise start_timeout=") from None
                except RayError:
                    continue  # its round fails likewise, and is tried again
        except BaseException:
            for shard in self._actors.keys() & shards:
                self._discard(shard)
            raise

    def _discard(self, shard: int) -> None:
        """It may only be out of reach. If it still writes, the store tells its successor."""
        with suppress(RayActorError):
            ray.kill(self._actors.pop(shard))


class ShardLost(StrobeError):
    """An actor died, or cannot be reached."""


def require_ray() -> None:
    if not ray.is_initialized():
        raise StrobeError("Ray is not running here, and Strobe does not start it: call ray.init() first")
