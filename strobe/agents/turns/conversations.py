"""Finds, opens, expires and closes an agent's conversations, in memory and in a store alike."""

from functools import partial
from math import inf

from strobe._core import MessageTurn
from strobe.agents.changes import CloseConversation, OpenConversation, Outcome
from strobe.agents.definition import Key, parts_of
from strobe.agents.kernel import Kernel
from strobe.agents.model import Freshness
from strobe.agents.replies import Dropped
from strobe.agents.state.society import AgentState
from strobe.agents.turns.closing import close_conversation
from strobe.environment import Environment, keeper_of, memory_of
from strobe.errors import OutOfTotalMemory, Overloaded


class NoConversation(KeyError):  # users know it as a KeyError
    pass


def label(agent: AgentState, key: Key) -> str:
    partner, conversation_id = parts_of(key)
    which = "" if conversation_id is None else f" {conversation_id!r}"
    return f"the conversation{which} of {agent.name!r} with {partner!r}"


def no_conversation(agent: AgentState, key: Key) -> NoConversation:
    partner, conversation_id = parts_of(key)
    which = "" if conversation_id is None else f" {conversation_id!r}"
    return NoConversation(f"{agent.name!r} has no conversation{which} with {partner!r}")


def find(
    kernel: Kernel, agent: AgentState, key: Key, freshness: Freshness = Freshness.ANY, is_patient: bool = True
) -> Environment | None:
    """Unless `is_patient`, raises Lengthy in place of reading a large one from the store."""
    table = agent.conversations
    may_have_expired = table.lifetime is not None and kernel.state.clock.timestamp() > table.next_sweep
    if may_have_expired or kernel.is_unsettled or (table.eviction is not None and _is_short_of_memory(kernel, agent)):
        sweep(kernel, agent, key)
    environment = table.live.get(key)
    return kernel.journal.archive.find(agent, key, freshness, is_patient) if environment is None else environment


def exists(kernel: Kernel, agent: AgentState, key: Key) -> bool:
    """Unlike `find`, this also works for a conversation that is damaged."""
    with kernel.lock:
        sweep(kernel, agent, key)
        return key in agent.conversations.live or kernel.journal.archive.has(agent, key)


def listing(kernel: Kernel, agent: AgentState) -> list[Key]:
    with kernel.lock:
        sweep(kernel, agent, None)
        return [*agent.conversations.live, *kernel.journal.archive.listing(agent)]


def find_or_open(
    kernel: Kernel,
    agent: AgentState,
    key: Key,
    freshness: Freshness,
    epoch: int,
    turn: MessageTurn | None = None,
    is_patient: bool = True,
) -> Environment:
    """Raises Overloaded if a new one has no room, and Dropped, once, if the partner is owed that notice."""
    if (environment := find(kernel, agent, key, freshness, is_patient)) is not None:
        return environment
    tell_if_dropped(kernel, agent, key)
    definition = agent.definition
    return add(kernel, agent, key, definition.fork_for(parts_of(key)[0], definition.base), None, epoch, turn)


def tell_if_dropped(kernel: Kernel, agent: AgentState, key: Key) -> None:
    """Raises Dropped, once, if the conversation was closed for being unused."""
    if agent.conversations.leaves_notices and take_notice(kernel, agent, key):
        raise Dropped("this conversation was closed for being unused, and its state is gone; the next call starts anew")


def has_notice(kernel: Kernel, agent: AgentState, key: Key) -> bool:
    """Whether the conversation was dropped and its partner has not been told."""
    with kernel.lock:
        kernel.settle()
        return agent.conversations.was_dropped(key) or kernel.journal.archive.was_dropped(agent, key)


def take_notice(kernel: Kernel, agent: AgentState, key: Key) -> bool:
    """Whether the conversation was dropped and its partner has not been told. The caller then tells it."""
    with kernel.lock:
        if was_dropped := has_notice(kernel, agent, key):
            kernel.perform([CloseConversation(agent.name, key, leaves_notice=False)])
        return was_dropped


def add(
    kernel: Kernel,
    agent: AgentState,
    key: Key,
    environment: Environment,
    parent: Environment | None,
    epoch: int,
    turn: MessageTurn | None = None,
) -> Environment:
    """Makes the environment, which derives from `parent`, a conversation. If the key has one, gives that instead."""
    opening = kernel.journal.archive.opening(agent, key, environment, parent)
    with kernel.lock:
        if kernel.is_unsettled or kernel.epoch != epoch:
            kernel.require_current(epoch)
        if turn is not None and turn.erasure is not kernel.erasure:
            turn.erasure.require_spared(turn)
        if (earlier := find(kernel, agent, key)) is not None:
            return earlier
        table = agent.conversations
        if table.capacity is not None or table.eviction is not None or kernel.pool is not None:
            _make_room(kernel, agent, opening)
        kernel.perform([opening])
        return environment


def replace(kernel: Kernel, agent: AgentState, key: Key, environment: Environment, parent: Environment | None) -> None:
    """Closes the conversation and gives its key to the environment, in one commit."""
    opening = kernel.journal.archive.opening(agent, key, environment, parent)
    kernel.change(partial(close_conversation, agent, key, False), opening)


def close(kernel: Kernel, agent: AgentState, key: Key, *, leaves_notice: bool = False) -> None:
    kernel.change(partial(close_conversation, agent, key, leaves_notice))


def mark_use(kernel: Kernel, agent: AgentState, key: Key, environment: Environment) -> None:
    """Counts now as a use of the conversation, which puts off its expiry."""
    if agent.conversations.used is None:
        return
    agent.conversations.touch(key)
    if not kernel.journal.is_durable:
        return
    with kernel.lock:
        kernel.settle()
        if (keeper := keeper_of(environment)) is not None and (change := kernel.journal.archive.using(keeper)):
            kernel.commit(Outcome([change], epoch=kernel.epoch))


def sweep(kernel: Kernel, agent: AgentState, wanted: Key | None) -> None:
    """Drops the conversations that have expired or must make room. A store may put off all but the one `wanted`."""
    table = agent.conversations
    kernel.settle_for_reading()
    if table.used is None or kernel.is_closed:
        return
    with kernel.lock:
        kernel.settle()
        now = kernel.state.clock.timestamp()
        if table.lifetime is not None:
            for key in kernel.journal.archive.idle(agent, now - table.lifetime, wanted):
                _drop(kernel, agent, key)
            while (oldest := table.least_recent(now - table.lifetime, now)) is not None:
                _drop(kernel, agent, oldest)
            # Only a store knows when its conversations were last used.
            table.next_sweep = -inf if kernel.journal.is_durable else table.oldest_use() + table.lifetime
        if table.eviction is not None:
            table.next_sweep = -inf
            if wanted in table.used:
                table.used[wanted] = now
            while _is_short_of_memory(kernel, agent) and _evict(kernel, agent):
                pass


def _is_short_of_memory(kernel: Kernel, agent: AgentState) -> bool:
    eviction, pool = agent.conversations.eviction, kernel.pool
    return eviction is not None and pool is not None and pool.used > (eviction.memory or inf)


def _make_room(kernel: Kernel, agent: AgentState, opening: OpenConversation) -> None:
    table, archive, pool = agent.conversations, kernel.journal.archive, kernel.pool
    if table.eviction is not None:
        while len(table.live) >= (table.eviction.conversations or inf) and _evict(kernel, agent):
            pass
    if table.capacity is not None and len(table.live) + archive.count(agent) >= table.capacity:
        sweep(kernel, agent, None)
        if len(table.live) + archive.count(agent) >= table.capacity:
            raise Overloaded(f"the agent has its {table.capacity} conversations, and no room for another")
    if pool is not None and not pool.has_room(memory_of(opening.environment)):
        raise OutOfTotalMemory(f"out of memory: all conversations together may hold {pool.capacity:,} bytes")


def _evict(kernel: Kernel, agent: AgentState) -> bool:
    """Drops the least recently used conversation, if that has been idle for long enough."""
    table, now = agent.conversations, kernel.state.clock.timestamp()
    key = None if table.eviction is None else table.least_recent(now - table.eviction.idle_seconds, now)
    if key is not None:
        _drop(kernel, agent, key)
    return key is not None


def _drop(kernel: Kernel, agent: AgentState, key: Key) -> None:
    kernel.perform([partial(close_conversation, agent, key, agent.conversations.is_served(key))])
