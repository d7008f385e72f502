"""A server's total of memory: how it is divided, and when idle conversations give way."""

from http import HTTPStatus
from math import inf

from strobe.agents.agent import Agent
from strobe.agents.host import Host
from strobe.agents.model import Eviction
from strobe.environment import MemoryPool
from strobe.serve.access import Refusal

DEFAULT_TOTAL = 1 << 30
# Queued messages get this fraction of the total, and the pool gets the rest.
QUEUE_SHARE = 8
SECONDS_BEFORE_EVICTION = 600
# A request up to this size is never refused for memory, so that a full server can still be asked to free some.
SMALL_REQUEST = 4 << 10
# The bytes that are held for each byte of a request or a reply, in the forms that it takes on its way.
COPIES_OF_A_BODY = 4


def headroom(host: Host, agent: Agent) -> int:
    """Returns the bytes that should stay free for the next turn. With less, the server counts as full."""
    return int(min(host.definition(agent).base.limits.memory or inf, host.pool.capacity // 4))


def eviction(host: Host, agent: Agent, conversations: int | None) -> Eviction:
    """Returns the rule by which idle conversations leave a server that is full, in number or in memory."""
    # A pool keeps its last eighth for slight growth.
    return Eviction(SECONDS_BEFORE_EVICTION, conversations, host.pool.capacity * 7 // 8 - headroom(host, agent))


def charge_for_request(pool: MemoryPool, size: int) -> int:
    """Charges the pool for a request of `size` bytes, or refuses it. Returns the charge, to be given back."""
    if size <= SMALL_REQUEST:
        return 0
    if not pool.has_room(charge := COPIES_OF_A_BODY * size):
        raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, f"the server has no memory left for a request of {size:,} bytes")
    pool.charge(charge)
    return charge
