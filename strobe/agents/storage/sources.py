"""Finds the stored conversations that are on an older source than their agent's."""

from strobe.agents.state.society import AgentState
from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.encoding import CONVERSATION
from strobe.store.records import Key


class OldSources:
    """A base holds its agent's name, so it is one agent's alone. Bases that are stored later are not seen."""

    def __init__(self, buffer: WriteBuffer) -> None:
        self._buffer, self._digests = buffer, dict[str, list[bytes]]()
        for digest, agent in buffer.query(buffer.store.owners_of_bases).items():
            self._digests.setdefault(agent, []).append(digest)

    def conversations(self, agent: AgentState) -> list[Key]:
        buffer, current = self._buffer, agent.bases.current.base.digest
        old = [digest for digest in self._digests.get(agent.name, ()) if digest != current]
        return [key for digest in old for key in buffer.query(buffer.store.keys_on, CONVERSATION, digest)]
