"""The owner of an adapter's conversations: their society, store and bounds."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any, Literal

from strobe.agents.arguments import checked_bound, checked_count
from strobe.agents.history import UpgradeReport
from strobe.agents.model import Eviction, Freshness
from strobe.agents.policy import checked_grants
from strobe.agents.replies import Damaged
from strobe.agents.society import Society, host_of
from strobe.approvals import Approval
from strobe.calls import MAX_PARALLEL
from strobe.environment import Environment, Limits, version_of
from strobe.errors import LimitError
from strobe.integrations import conversations, guide
from strobe.integrations.conversations import ANONYMOUS, Key
from strobe.integrations.toolbox import calls, definitions, descriptions
from strobe.integrations.toolbox.calls import Tool
from strobe.integrations.toolbox.conversation import Conversation
from strobe.integrations.tracing import TracerSlot

# What a toolbox holds if it has no store and was given no bound.
DEFAULT_CONVERSATIONS = 10_000
DEFAULT_MEMORY = 256 << 20
# The society's pool only counts: past the toolbox's bound the unused are dropped, and no program is refused.
UNBOUNDED = 1 << 60
# Before a user's id in the name of a partner, so that none is taken for the anonymous one.
USER = "user "


def key_of(conversation_id: str, user_id: str | None = None) -> Key:
    return ANONYMOUS if user_id is None else f"{USER}{user_id}", conversation_id


class Toolbox:
    """Keeps an interpreter for each `user_id` and `conversation_id`.

    `name`, by default the language's, is that of the model's tool and of the agent in the store. A program may call
    tools `max_tool_calls` times between two waits, and `max_parallel_calls` at once. Past `max_memory` bytes, the least
    recently used conversations are dropped or, with a store, left to that. The other options are those of `Society`
    and `Society.agent`.
    """

    def __init__(
        self,
        *,
        source: str | Environment | None = None,
        language: Literal["scheme", "python"] | None = None,
        grants: Mapping[str, object] | None = None,
        limits: Limits | None = None,
        store: str | os.PathLike[str] | None = None,
        max_conversations: int | None = None,
        expire_after: float | timedelta | None = None,
        max_memory: int | None = None,
        max_tool_calls: int = 1000,
        max_parallel_calls: int = MAX_PARALLEL,
        name: str | None = None,
        plain: bool = False,
    ) -> None:
        if language is None:
            language = "python" if isinstance(source, Environment) and source.language == "python" else "scheme"
        if language not in guide.LANGUAGES:
            raise ValueError(f"language must be 'scheme' or 'python', not {language!r}")
        self.language, self.name, self._is_plain = language, language if name is None else name, plain
        self.parameters: dict[str, Any] = guide.LANGUAGES[language].parameters  # the JSON schema of the model's tool
        self._max_tool_calls = checked_count("max_tool_calls", max_tool_calls, least=0)
        self._max_parallel = checked_count("max_parallel_calls", max_parallel_calls, least=1)
        grants = {**checked_grants({} if grants is None else grants), calls.CALL_TOOL[language]: calls.call_tool}
        eviction = Eviction(0, None, checked_bound("max_memory", max_memory))
        if max_conversations is None and expire_after is None:
            eviction = Eviction(0, None if max_memory else DEFAULT_CONVERSATIONS, max_memory or DEFAULT_MEMORY)
        self.society = (
            Society(max_memory=UNBOUNDED) if store is None else Society(store=store, memory_budget=max_memory)
        )
        self._host = host_of(self.society)
        try:
            conversations.collect_output(self.society)
            self._agent = self.society.agent(
                self.name,
                source,
                language=language,
                grants=grants,
                limits=limits,
                environments="conversation",
                max_conversations=max_conversations,
                expire_after=expire_after,
            )
        except BaseException:
            self.society.close()
            raise
        self._host.bound(self._agent, eviction if eviction.memory else None)
        self.tracer = TracerSlot()
        self._guides: dict[Environment, guide.Guide] = {}  # by base

    def visit(self, key: Key, tools: Iterable[Tool]) -> Conversation:
        own_calls = calls.Calls(tools, self.language, self._max_tool_calls, self._is_plain)
        visit, tracing = self._host.visit(self._agent, key), self.tracer.tracing(self.name, key[1])
        return Conversation(visit, own_calls, self._guide, self._max_parallel, tracing)

    def describe(self, key: Key | None, tools: Sequence[Tool]) -> str:
        """Returns what the conversation's next program will find. It opens no conversation."""
        live = None
        # A conversation that cannot be read is an error only for a run that sends a program.
        with suppress(Damaged, LimitError):
            live = key and self._host.find(self._agent, key, Freshness.LATEST)
        return self._description(live, tools)

    async def describe_async(self, key: Key | None, tools: Sequence[Tool]) -> str:
        return self._description(key and await self.find_async(key), tools)

    async def find_async(self, key: Key) -> Environment | None:
        """Returns the conversation's environment, or None if there is none that can be read."""
        with suppress(Damaged, LimitError):
            return await self._host.find_async(self._agent, key, Freshness.LATEST)
        return None

    def environment(self, conversation_id: str, *, user_id: str | None = None) -> Environment:
        """The conversation's own environment, live. KeyError if it has run no program, or was dropped."""
        if (environment := self._host.find(self._agent, key := key_of(conversation_id, user_id))) is not None:
            return environment
        if self._host.has_notice(self._agent, key):
            raise KeyError(f"the conversation {conversation_id!r} was closed for being unused, and its state is gone")
        raise KeyError(f"there is no conversation {conversation_id!r}")

    def approvals(self, conversation_id: str, *, user_id: str | None = None) -> list[Approval]:
        """The calls that the conversation's programs are waiting for, oldest first."""
        environment = self._host.find(self._agent, key_of(conversation_id, user_id), Freshness.LATEST)
        return [] if environment is None else environment.approvals()

    def fork(self, conversation_id: str, new_conversation_id: str, *, user_id: str | None = None) -> None:
        """Opens a conversation that starts from the state of another. Its id must be free."""
        self.environment(conversation_id, user_id=user_id)
        keys = key_of(conversation_id, user_id), key_of(new_conversation_id, user_id)
        if not conversations.fork(self._host, self._agent, *keys):
            raise ValueError(f"there is already a conversation {new_conversation_id!r}")

    def forget(self, conversation_id: str, *, user_id: str | None = None) -> None:
        """Frees a conversation, in the store too. It need not have run a program."""
        with suppress(KeyError):
            self._agent.close(*key_of(conversation_id, user_id))
        self._host.take_notice(self._agent, key_of(conversation_id, user_id))

    def upgrade(self, dry_run: bool = False) -> UpgradeReport:
        """Moves the stored conversations that are on an older source to the present one, as `Agent.upgrade` does.

        The report names each as `(conversation_id, user_id)`.
        """
        report = self._agent.upgrade(dry_run)
        return UpgradeReport(
            dry_run,
            [_conversation(key) for key in report.upgraded],
            {_conversation(key): names for key, names in report.conflicts.items()},
            {_conversation(key): reason for key, reason in report.failed.items()},
        )

    def erase(self, user_id: str) -> None:
        """Removes all of the user's conversations, and their bytes from a SQLite file, as `Agent.erase` does."""
        if not isinstance(user_id, str):
            raise TypeError(f"user_id must be a string, not {type(user_id).__name__}")
        self._agent.erase(f"{USER}{user_id}")

    def close(self) -> None:
        """Lets go of the conversations, and closes the store."""
        self.society.close()

    def _description(self, live: Environment | None, tools: Sequence[Tool]) -> str:
        environment = self._host.definition(self._agent).base if live is None else version_of(live)
        own_guide = self._guide(environment if live is None else live)
        changes, given = own_guide.changes(environment), definitions.given_to(environment)
        intact = definitions.intact(environment, given)
        for each in intact:
            changes.pop(each.name, None)
        offered = definitions.bindings_of(self.language, [tool.signature.name for tool in tools])
        names = dict(offered - (given - intact))
        text = own_guide.describe(environment, changes, set(names.values()))
        shown = tuple(
            [(names[x.signature.name], x.signature) for x in tools if x.is_described and x.signature.name in names]
        )
        return f"{text}\n\n{descriptions.describe(self.language, shown, self._is_plain)}" if shown else text

    def _guide(self, conversation: Environment) -> guide.Guide:
        if (base := self._host.base_of(self._agent, conversation)) not in self._guides:
            self._guides[base] = guide.Guide(base)
        return self._guides[base]


def _conversation(key: tuple[str, str | None]) -> tuple[str, str | None]:
    """The conversation's id, and its user's."""
    partner, conversation_id = key
    return conversation_id or "", None if partner == ANONYMOUS else partner.removeprefix(USER)
