"""Which stored conversations have expired, and whose partners have yet to be told. The kernel's lock guards it."""

from math import inf

from strobe.agents import definition
from strobe.agents.kernel import Kernel
from strobe.agents.state.society import AgentState
from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.encoding import CONVERSATION, DROPPED, conversation_key, stored_key
from strobe.agents.storage.residents import Residents
from strobe.store.records import Key

# A conversation expires on time. This bounds how long its record may then wait for deletion, while the agent is in use.
MOST_SECONDS_BETWEEN_SWEEPS = 60
SECONDS_OF_NOTICE = 365 * 24 * 3600


class Expiry:
    def __init__(self, kernel: Kernel, buffer: WriteBuffer, residents: Residents) -> None:
        self._kernel, self._buffer, self._residents = kernel, buffer, residents
        self._next_sweeps: dict[str, float] = {}

    def idle(self, agent: AgentState, before: float, wanted: definition.Key | None) -> list[definition.Key]:
        buffer, name = self._buffer, agent.name
        if wanted is not None and before < self._next_sweeps.get(name, -inf):
            candidates = [stored_key(name, wanted)]
        else:
            self._next_sweeps[name] = before + min(agent.conversations.lifetime or 0, MOST_SECONDS_BETWEEN_SWEEPS)
            candidates = [each.key for each in buffer.query(buffer.store.headings, CONVERSATION, name, before=before)]
            candidates += [each.key for each in buffer.pending_of(CONVERSATION, name) if each.time < before]
            if agent.conversations.leaves_notices:
                for notice in buffer.query(buffer.store.headings, DROPPED, name, before=before - SECONDS_OF_NOTICE):
                    if not buffer.is_pending(notice.key):
                        buffer.put(notice.key, notice.revision, None)
        return [conversation_key(key) for key in dict.fromkeys(candidates) if self._is_idle(agent, key, before)]

    def _is_idle(self, agent: AgentState, key: Key, before: float) -> bool:
        heading = self._residents.heading(key) if self._kernel.journal.owns(agent, key.partner) else None
        if heading is None or heading[1] >= before or self._residents.is_busy(key):
            return False
        # Another process may have used it since this one did.
        record = self._buffer.read(key)
        return record is not None and record.time < before

    def was_dropped(self, agent: AgentState, key: definition.Key) -> bool:
        return self._buffer.read(stored_key(agent.name, key, DROPPED)) is not None

    def set_notice(self, agent: str, key: definition.Key, is_owed: bool) -> None:
        if self._kernel.agents[agent].conversations.leaves_notices:
            now = self._kernel.state.clock.timestamp()
            self._buffer.overwrite(stored_key(agent, key, DROPPED), b"" if is_owed else None, now)
