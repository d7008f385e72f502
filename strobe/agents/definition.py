"""What an agent is made of, and what it allows each partner. None of it changes once the agent has been added."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import Any, Literal, TypeAlias

from strobe.agents import policy
from strobe.agents.entries import checked_properties
from strobe.agents.message import Message, checked_name, is_foreign, write_data
from strobe.agents.policy import ByPartner, Grants, Rule
from strobe.agents.replies import NotPermitted
from strobe.environment import Environment, Limits, call_library, grant
from strobe.values import Symbol

# What names a conversation within its agent: the partner's name, or that and a conversation-id.
Key: TypeAlias = str | tuple[str, str]

# The `user_parameters` by which a server gives a conversation-id its own interpreter, whatever `environments` is.
OWN_ENVIRONMENT = {"X-strobe-environments": "conversation"}
UNLIMITED = Limits(fuel=None, memory=None, seconds=None)

# True while an agent's source is being evaluated, which is no turn of a message.
is_loading: ContextVar[bool] = ContextVar("is_loading", default=False)


def key_of(partner: str, conversation_id: str | None) -> Key:
    return partner if conversation_id is None else (partner, conversation_id)


def parts_of(key: Key) -> tuple[str, str | None]:
    return (key, None) if isinstance(key, str) else key


class Definition:
    """The checked options of `Society.agent`, and `base`, the global environment that conversations are forked from.

    `library_grants` binds the private names through which the library reaches the society, and `python_grants` those
    that only Python's has. Scheme's stored bases were made without those.
    """

    def __init__(
        self,
        name: str,
        source: str | Environment | None,
        library_grants: Grants,
        python_grants: Grants,
        *,
        language: str | None,
        knowledge: str | None,
        grants: ByPartner[Grants],
        limits: ByPartner[Limits],
        accepts: ByPartner[Iterable[str]],
        reach: ByPartner[Iterable[str]],
        handler: Callable[[Message], Any] | None,
        shared: Mapping[str, object] | None,
        shared_access: ByPartner[str],
        environments: Literal["partner", "conversation"],
    ) -> None:
        if handler is not None:
            if not callable(handler):
                raise TypeError(f"handler must be a function of one message, not {handler!r}")
            if any(option is not None for option in (source, knowledge, grants, limits, shared_access)):
                raise TypeError(
                    "an agent with a handler runs no Scheme, so it takes no source, grants, limits or shared_access,"
                    " and no knowledge"
                )
            if language is not None:
                raise TypeError("an agent with a handler runs no guest code, so it takes no language")
        if environments not in ("partner", "conversation"):
            raise ValueError(f'environments must be "partner" or "conversation", not {environments!r}')
        if not isinstance(shared, Mapping | None):
            raise TypeError(f"shared must be a dict from names to plain data, not {shared!r}")
        if shared_access is not None and not shared:
            raise TypeError("shared_access needs shared=, the state that it gives access to")
        self.name, self.handler, self.language = name, handler, _checked_language(language, source)
        self.grants = Rule(grants, policy.checked_grants)
        self.limits = Rule(limits, policy.checked_limits)
        self.accepts = None if accepts is None else Rule(accepts, policy.checked_accepts)
        self.always_accepted = (self.accepts and self.accepts.fixed) or {}  # from every partner
        self.reach = Rule("all" if handler is not None and reach is None else reach, policy.checked_reach)
        self.has_stated_reach = reach is not None
        self.shared = {
            checked_name("a name in shared", each): write_data(value, "the shared state", self.language)
            for each, value in (shared or {}).items()
        }
        self.shared_access = Rule("write" if shared_access is None else shared_access, policy.checked_access)
        self.by_conversation_id = environments == "conversation"
        self.speaks_prolog = knowledge is not None
        grants = {**library_grants, **python_grants} if self.language == "python" else library_grants
        self.base = self._load(source, knowledge, grants)
        # The agent's own limits may be too tight even for this.
        declared = call_library(self.base, "%declared-services", keep=False, limits=UNLIMITED)
        self.services = {name: None if pairs is False else checked_properties(dict(pairs)) for name, pairs in declared}

    def key(self, partner: str, message: Message) -> Key:
        """The conversation in which the partner's message is taken."""
        if self.by_conversation_id or (
            "user_parameters" in (message.parameters or ()) and self._has_own_environment(message)
        ):
            return key_of(partner, message.conversation_id)
        return partner

    def fork_for(self, partner: str, parent: Environment) -> Environment:
        """A fork of `parent` with that partner's limits and grants."""
        environment = parent.fork(limits=self.limits_for(partner)) if self.limits.varies else parent.fork()
        if self.grants.varies:
            _bind(environment, self.grants.of(partner))
        return environment

    def with_new_grants(self, partner: str, conversation: Environment) -> Environment:
        """The conversation or a fork of it, which also has those of the partner's own grants that it lacked."""
        if not self.grants.varies:
            return conversation
        environment, own = conversation.fork(), self.grants.of(partner) or {}
        # A standard name, such as current-date, is in every environment, whether or not it was ever granted.
        bound = call_library(environment, "%bound-before", math.inf, list(own), keep=False, limits=UNLIMITED)
        _bind(environment, {name: value for name, value in own.items() if name not in bound})
        return environment

    def limits_for(self, partner: str) -> Limits:
        """The partner's limits with every field named, so that none is inherited from another partner."""
        own = self.base.fork(limits=self.limits.of(partner)).limits
        return Limits(fuel=own.fuel, memory=own.memory, seconds=own.seconds)

    def admits(self, partner: str, performative: str) -> bool:
        """Whether `accepts` gives the partner a turn for that performative."""
        accepted = None if self.accepts is None else self.accepts.of(partner)
        return accepted is None or performative in accepted

    def reaches(self, partner: str, receiver: str) -> bool:
        """Whether a turn for that partner may address the receiver."""
        if receiver == partner:
            return True
        reach = self.reach.of(partner) or ()
        return reach == "all" or receiver in reach

    def discloses(self, partner: str, name: str) -> bool:
        """Whether the partner may learn of that name. A handler's default reach is for its own trusted code."""
        return name in (partner, self.name) or (self.has_stated_reach and self.reaches(partner, name))

    def require_reach(self, partner: str, receiver: str) -> None:
        if not self.reaches(partner, receiver):
            raise NotPermitted(f"{receiver} is out of this conversation's reach")

    def _has_own_environment(self, message: Message) -> bool:
        return self.handler is None and message.user_parameters == OWN_ENVIRONMENT and not is_foreign(message)

    def _load(self, source: str | Environment | None, knowledge: str | None, library_grants: Grants) -> Environment:
        if not isinstance(source, str | Environment | None):
            raise TypeError(f"source must be text or an Environment, not {type(source).__name__}")
        if not isinstance(knowledge, str | None):
            raise TypeError(f"knowledge must be Prolog text, not {type(knowledge).__name__}")
        environment = source.fork() if isinstance(source, Environment) else Environment(language=self.language)
        for name, value in {"%agent-name": Symbol(self.name), **library_grants}.items():
            grant(environment, name, value)
        _bind(environment, self.grants.fixed)
        limited = environment.fork(limits=self.limits.fixed).limits
        # Limits that are tight for a message should not stop the agent's own source from loading.
        limits = policy.looser(environment.limits, limited)
        token = is_loading.set(True)
        try:
            if knowledge:
                from strobe.logic import Knowledge

                Knowledge(environment).consult(knowledge, file=f"<knowledge of {self.name}>", limits=limits)
            if isinstance(source, str):
                environment.eval(source, file=f"<agent {self.name}>", limits=limits)
        finally:
            is_loading.reset(token)
        return environment.fork(limits=limited)


def _checked_language(language: str | None, source: object) -> str:
    if language not in (None, "scheme", "python"):
        raise ValueError(f"language must be 'scheme' or 'python', not {language!r}")
    if not isinstance(source, Environment):
        return language or "scheme"
    if language not in (None, source.language):
        raise ValueError(f"language is {language!r}, but the environment's is {source.language!r}")
    return source.language


def _bind(environment: Environment, grants: Grants | None) -> None:
    for name, value in (grants or {}).items():
        environment[name] = value
