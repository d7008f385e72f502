"""Which of the processes that share a store has which conversations. The store records none of this."""

from hashlib import blake2b
from typing import NamedTuple

from strobe.agents.state.society import AgentState


class Shard(NamedTuple):
    """One of `total` shards or, with no `number`, the process that has only the messages for non-agents."""

    number: int | None
    total: int

    def owns(self, agent: AgentState | None, partner: str) -> bool:
        return self.number == (None if agent is None else shard_of(agent, partner, self.total))


def shard_of(agent: AgentState, partner: str, total: int) -> int:
    # What spans an agent's conversations is exact only if they are all in one process.
    whole = bool(agent.shared) or agent.conversations.capacity is not None
    names = agent.name if whole else f"{agent.name}\0{partner}"
    # Python's own hash differs from one process to the next.
    return int.from_bytes(blake2b(names.encode("utf-8", "surrogatepass"), digest_size=8).digest()) % total
