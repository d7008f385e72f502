"""Turns stored records into the steps that bring them into memory: the same changes that once wrote them."""

from collections.abc import Callable
from functools import partial

from strobe._core import new_envelope
from strobe.agents.changes import Change, PutPart, PutQuestion, PutRun, PutTimer, Recall, SetService, SetShared
from strobe.agents.definition import parts_of
from strobe.agents.message import Message
from strobe.agents.protocols import initiator
from strobe.agents.replies import logger
from strobe.agents.state.society import AgentState, State, Step
from strobe.agents.storage import encoding
from strobe.agents.storage.buffer import WriteBuffer
from strobe.store.records import ABSENT, Record


class Recovery:
    """`owns` tells whether this process has the conversation of an agent, or of a non-agent, with a partner."""

    def __init__(self, state: State, buffer: WriteBuffer, owns: Callable[[AgentState | None, str], bool]) -> None:
        self._state, self._buffer, self._owns = state, buffer, owns

    def of_society(self) -> list[Step]:
        """The directory, the messages for non-agents, and the protocols and timers that the host started."""
        return [*self.services(), *self.mail(None), *self._runs(None), *self._timers(None)]

    def of_agent(self, agent: AgentState) -> list[Step]:
        unloaded = partial(self._buffer.unloaded, agent=agent.name)
        # A name that the agent no longer declares stays in the store, unseen.
        steps: list[Step] = [shared(each) for each in unloaded(encoding.SHARED) if each.key.name in agent.shared]
        for record in self._avoiding(unloaded(encoding.QUESTION)):
            question = encoding.decode_question(record)
            if self._owns(agent, parts_of(question.conversation)[0]):
                steps.append(_recall(PutQuestion(question), record))
                if question.approved:
                    logger.warning(
                        "%r has an approved program that did not end: see proposals(cut_short=True)", agent.name
                    )
        for record in unloaded(encoding.PART):
            if self._owns(agent, record.key.partner):
                steps.append(_recall(PutPart(encoding.decode_part(record)), record))
        return [*steps, *self._runs(agent), *self._timers(agent), *self.mail(agent)]

    def mail(self, agent: AgentState | None) -> list[Step]:
        """The messages for the agent or, with None, for non-agents, that are stored and not queued."""
        kind, name = (encoding.OUTGOING, None) if agent is None else (encoding.MESSAGE, agent.name)
        records = [each for each in self._buffer.unloaded(kind, name) if self._owns(agent, each.key.partner)]
        return [partial(_requeue, record, *encoding.decode_mail(record)) for record in records]

    def services(self) -> list[Step]:
        removed, added = self._buffer.vanished(encoding.SERVICE), self._buffer.newer(encoding.SERVICE)
        return [
            *(Recall(SetService(key.agent, key.name, False), key, ABSENT) for key in removed),
            *(
                _recall(SetService(each.key.agent, each.key.name, True, encoding.decode_properties(each)), each)
                for each in added
            ),
        ]

    def _runs(self, agent: AgentState | None) -> list[Step]:
        """Those that the agent's Scheme code started or, with None, those that Python did."""
        steps: list[Step] = []
        for record in self._avoiding(self._buffer.unloaded(encoding.RUN, None if agent is None else agent.name)):
            run = encoding.decode_run(record)
            if (run.origin is None) == (agent is None) and self._owns(agent, (run.origin and run.origin.sender) or ""):
                steps += [_recall(PutRun(run), record), partial(initiator.advance, run)]
        return steps

    def _timers(self, agent: AgentState | None) -> list[Step]:
        records = self._buffer.unloaded(encoding.TIMER, "" if agent is None else agent.name)
        own = [each for each in records if self._owns(agent, each.key.partner)]
        return [_recall(PutTimer(encoding.decode_timer(each)), each) for each in self._avoiding(own)]

    def _avoiding(self, records: list[Record]) -> list[Record]:
        if records:
            self._state.avoid_id(records[-1].key.name)
        return records


def shared(record: Record) -> Recall:
    with encoding.decoding(record) as text:
        return _recall(SetShared(record.key.agent, {record.key.name: str.__str__(text)}), record)


def _recall(change: Change, record: Record) -> Recall:
    return Recall(change, record.key, record.revision)


def _requeue(record: Record, message: Message, is_admitted: bool, state: State) -> list[Step]:
    envelope = new_envelope(state.audience.note(message), message, state.lane_of(message), record.key.partner)
    envelope.record, envelope.is_admitted = record.key, is_admitted
    return [_recall(envelope, record)]
