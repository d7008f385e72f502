"""An agent as its users see it: its name, its shared state and its conversations."""

from collections.abc import Callable
from typing import NamedTuple

from strobe._core import begin_message_turn, running_turn
from strobe.agents.definition import Key, key_of, parts_of
from strobe.agents.history import PastTurn, UpgradeReport
from strobe.agents.kernel import Kernel
from strobe.agents.message import Message, checked_name
from strobe.agents.state.society import AgentState
from strobe.agents.turns import conversations, erasure, proposals, versions
from strobe.agents.turns.shared import SharedState
from strobe.environment import Environment, call_library
from strobe.errors import StrobeError


class Agent:
    """Made by `Society.agent`."""

    def __init__(self, kernel: Kernel, state: AgentState) -> None:
        self._kernel, self._state = kernel, state
        self._shared = SharedState(kernel, state)

    @property
    def name(self) -> str:
        return self._state.name

    @property
    def shared(self) -> SharedState:
        """The state common to all its conversations: a mapping whose declared names can also be assigned."""
        return self._shared

    def conversations(self) -> list[tuple[str, str | None]]:
        """The partner and conversation-id of each open conversation, oldest first."""
        return [parts_of(key) for key in conversations.listing(self._kernel, self._state)]

    def environment(self, partner: str, conversation_id: str | None = None) -> Environment:
        """The partner's own environment, live: what is written there, the partner's next message sees."""
        key = key_of(partner, conversation_id)
        if (environment := conversations.find(self._kernel, self._state, key)) is None:
            raise conversations.no_conversation(self._state, key)
        return environment

    def fork(self, partner: str, new_partner: str, conversation_id: str | None = None) -> Environment:
        """Opens a conversation with `new_partner` that starts from the state of `partner`; gives its environment."""
        kernel, state = self._kernel, self._state
        key = key_of(new_partner := checked_name("a partner's name", new_partner), conversation_id)
        with kernel.batch() as batch:
            parent = self.environment(partner, conversation_id)
            forked = state.definition.fork_for(new_partner, parent)
            for question in state.questions.of(key_of(partner, conversation_id)):
                call_library(forked, "%forget-question!", question.name, limits=state.definition.base.limits)
            if conversations.add(kernel, state, key, forked, parent, batch.epoch) is not forked:
                raise ValueError(f"{state.name!r} already has a conversation with {new_partner!r}")
        return forked

    def reset(
        self,
        partner: str,
        conversation_id: str | None = None,
        *,
        carry: Callable[[Environment, Environment], object] | None = None,
    ) -> None:
        """Gives the partner a new fork of the global environment in place of the one that it has.

        `carry(old, new)` first copies over what is to be kept, while no turn runs. If it raises, nothing changes.
        """
        kernel, state, key = self._kernel, self._state, self._existing(partner, conversation_id)
        fresh = state.definition.fork_for(partner, state.definition.base)
        turn = begin_message_turn(kernel, kernel.epoch, state, None, False)
        try:
            if carry is not None:
                while not turn.occupy(old := self.environment(partner, conversation_id)):
                    pass
                carry(old.fork(), fresh)
            conversations.replace(kernel, state, key, fresh, None)
        finally:
            turn.close()

    def proposals(self, partner: str | None = None, *, cut_short: bool = False) -> list[Message]:
        """The `propose` messages in which it has asked that partner, or any, to approve calls, and has had no reply.

        With `cut_short`, those that had a reply, and whose programs were then killed or cancelled.
        """
        is_wanted = proposals.is_cut_short if cut_short else proposals.is_undecided
        with self._kernel.batch(), self._kernel.lock:
            found = [each.message for each in self._state.questions.by_name.values() if is_wanted(each)]
        return [each for each in found if partner in (None, each.receiver)]

    def turns(self, partner: str, conversation_id: str | None = None) -> list[PastTurn]:
        """The latest `keep_turns` turns that changed the conversation or failed, oldest first."""
        return versions.turns(self._kernel, self._state, key_of(partner, conversation_id))

    def at(self, partner: str, number: int, conversation_id: str | None = None) -> Environment:
        """A new environment, as one of the kept turns left the conversation."""
        return versions.at(self._kernel, self._state, key_of(partner, conversation_id), number)

    def adopt(self, partner: str, env: Environment, conversation_id: str | None = None) -> None:
        """Makes a fork of the conversation, or an environment from `at`, its live state in one commit.

        Raises Conflict if a turn has changed the conversation since `env` was taken.
        """
        versions.adopt(self._kernel, self._state, key_of(partner, conversation_id), env)

    def upgrade(self, dry_run: bool = False) -> UpgradeReport:
        """Moves the stored conversations that are on an older source to the present one, each whole or not at all."""
        return versions.upgrade(self._kernel, self._state, dry_run)

    def close(self, partner: str, conversation_id: str | None = None) -> None:
        """Frees the conversation. A later message from the partner opens a new one."""
        conversations.close(self._kernel, self._state, self._existing(partner, conversation_id))

    def erase(self, partner: str) -> None:
        """Removes all that the agent keeps of the partner, in every conversation, and its bytes from a SQLite file.

        It is no error if nothing is kept, so a call that raised can be repeated.
        """
        erasure.erase(self._kernel, self._state, checked_name("a partner's name", partner))

    def __repr__(self) -> str:
        if self._kernel.is_closed:
            return f"<Agent {self.name!r}, closed>"
        return f"<Agent {self.name!r}, conversations: {len(self.conversations())}>"

    def _existing(self, partner: str, conversation_id: str | None) -> Key:
        if not conversations.exists(self._kernel, self._state, key := key_of(partner, conversation_id)):
            raise conversations.no_conversation(self._state, key)
        return key


class Turn(NamedTuple):
    agent: Agent
    partner: str
    message: Message


def current_turn() -> Turn:
    """The agent, the partner and the message of the turn that called this host function or handler."""
    if (turn := running_turn()) is None:
        raise StrobeError("current_turn() was called while no agent is handling a message")
    return Turn(turn.agent.facade, turn.partner, turn.message)
