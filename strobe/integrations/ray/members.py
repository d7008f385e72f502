"""The processes of a sharded society.

Every one builds the same agents on the same store. A shard has the conversations that hash to it, and the caller's
process has only the messages for non-agents. The store records none of this, so the number of shards can change.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from strobe.agents.shards import ShardHost
from strobe.agents.society import Society, host_of


@dataclass(frozen=True)
class Plan:
    setup: Callable[[Society], object]
    store: str = field(repr=False)  # Ray's errors show an actor's arguments, and this may hold a password
    shards: int
    memory_budget: int | None


def join(plan: Plan, shard: int | None) -> tuple[Society, ShardHost]:
    """The society of that shard or, with None, of the caller."""
    society = Society(store=plan.store, memory_budget=plan.memory_budget)
    try:
        host = host_of(society).as_shard(shard, plan.shards)
        plan.setup(society)
        host.end_setup()
    except BaseException:
        society.close()
        raise
    return society, host
