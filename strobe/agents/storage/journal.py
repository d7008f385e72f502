"""The journal of a society with a store: which records each kind of change writes."""

import os
import secrets
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from strobe.agents import changes, definition
from strobe.agents.changes import Change, Envelope, Forward
from strobe.agents.definition import parts_of
from strobe.agents.journal import Flush, Journal, ReadAhead
from strobe.agents.kernel import Kernel
from strobe.agents.message import Message
from strobe.agents.model import Freshness, Pairing, Part, Question, Receipt, ReceiptKey, Run
from strobe.agents.state.society import AddAgent, AgentState, Step
from strobe.agents.storage import encoding, erasure, recovery
from strobe.agents.storage.archive import StoreArchive
from strobe.agents.storage.buffer import WriteBuffer
from strobe.agents.storage.read_ahead import RecordAhead
from strobe.agents.storage.receipts import StoredReceipts
from strobe.errors import EvalError, StoreError
from strobe.store import open_store
from strobe.store.records import ABSENT, ANYTHING, Key

# Adding an agent looks at so many of the stored bases for unused ones, so it costs the same in any store.
BASES_PER_AGENT = 16


class StoreJournal(Journal):
    is_durable = True
    archive: StoreArchive

    def __init__(self, kernel: Kernel, store: str | os.PathLike[str], memory_budget: int, keep_turns: int) -> None:
        self._state, self._process = kernel.state, os.getpid()
        # The working directory may change.
        self.location = (
            os.path.realpath(store) if isinstance(store, str | os.PathLike) and "://" not in str(store) else store
        )
        self._buffer = buffer = WriteBuffer(open_store(store), kernel.fail)
        super().__init__(StoreArchive(kernel, buffer, memory_budget, keep_turns))
        self._receipts = StoredReceipts(buffer, lambda key: self.owns(kernel.agents.get(key.agent), key.partner))
        self._recovery = recovery.Recovery(kernel.state, buffer, self.owns)
        self._current_bases: set[bytes] = set()  # by digest
        self._last_base_seen = secrets.token_bytes(8)  # random, so that every base is reached after enough starts
        self.recorders = self._make_recorders()

    @property
    def is_behind(self) -> bool:  # type: ignore[override]  # nobody assigns it
        return self._buffer.is_behind

    def file(self, envelope: Envelope) -> Change:
        message, receiver = envelope.message, envelope.message.receiver or ""
        agent = self._state.agents.get(receiver)
        if agent is None and envelope.lane is not None:
            return envelope  # it is for a protocol that Python started, and of no use once this process has gone
        kind = encoding.OUTGOING if agent is None else encoding.MESSAGE
        key = Key(kind, receiver, self.partner_of(message), secrets.token_hex(12))
        if not self.owns(agent, key.partner):
            return Forward(message, key)
        envelope.record = key
        return envelope

    def expect_flush(self) -> None:
        with self.archive.kernel.lock:
            self._buffer.need_flush()

    def backlog(self) -> int:
        return len(self._buffer)

    def latest_flush(self) -> Flush | None:
        return self._buffer.latest_flush()

    def begin_flush(self) -> Flush:
        return self._buffer.begin_flush()

    def end_flush(self) -> None:
        self._buffer.end_flush()

    def settle(self) -> None:
        if self._process != os.getpid():
            raise StoreError("the society and its store were opened before this process was forked; open them again")
        if not self._buffer.close.alive:
            raise StoreError("the society is closed, and its store with it")
        self.archive.forget_counts()

    def after_fork(self) -> None:
        self._buffer.after_fork()

    def forget(self) -> None:
        self.archive.forget_counts()
        self._buffer.forget()
        for agent in self._state.agents.values():
            agent.conversations.resident.clear()

    def load(self, agent: AgentState | None) -> list[Step]:
        return self._recovery.of_society() if agent is None else self._recovery.of_agent(agent)

    def news(self) -> list[Step]:
        """The steps that take in the messages and the directory's entries that other shards have stored."""
        mail = [step for agent in (None, *self._state.agents.values()) for step in self._recovery.mail(agent)]
        return [*self.directory_news(), *mail]

    def directory_news(self) -> list[Step]:
        """The steps that take in the changes that other shards have made to the directory."""
        return self._recovery.services()

    def drop_unused_bases(self) -> None:
        self._buffer.query(self._buffer.store.drop_unused_bases, self._current_bases)

    def close(self) -> None:
        self._buffer.close()
        self.archive.clear()

    def receipt(self, key: ReceiptKey) -> Receipt | None:
        return self._receipts.get(key)

    def receipt_ahead(self, key: ReceiptKey) -> ReadAhead | None:
        if not self._buffer.reads_ahead:
            return None
        return RecordAhead(self.archive.kernel, self._buffer, Key(encoding.RECEIPT, *key))

    def be_prompt(self) -> None:
        self._buffer.reads_ahead = self._buffer.store.be_prompt()

    def refresh_shared(self, agent: AgentState, name: str, freshness: Freshness) -> list[Step]:
        key, buffer = Key(encoding.SHARED, agent.name, "", name), self._buffer
        if not buffer.has_rivals():
            return []
        if freshness is Freshness.UNCHANGED:
            buffer.rely_on(key)
            return []
        return [] if (record := buffer.replaced(key)) is None else [recovery.shared(record)]

    def exclusively(self, work: Callable[[], bool]) -> bool:
        return self._buffer.store.exclusively(work)

    def recall(self, agent: AgentState, pairing: Pairing) -> list[Step]:
        if self.archive.shard is not None:
            raise EvalError("one shard cannot erase a partner, who may be known to others; use strobe erase")
        owners = dict.fromkeys([None, agent, self._state.agents.get(pairing.partner)])
        return erasure.concerning(pairing, [step for owner in owners for step in self.load(owner)])

    def traces(
        self, agent: AgentState, pairing: Pairing, is_withdrawn: Callable[[Message], bool]
    ) -> tuple[list[Any], list[definition.Key]]:
        return erasure.records_of(self._buffer, pairing, is_withdrawn), self.archive.in_memory(*pairing)

    def scrub(self) -> None:
        self._buffer.store.scrub()

    def check_store(self) -> None:
        self._buffer.store.check()

    def count_conversations(self, agent: AgentState) -> int:
        return self._buffer.store.count(encoding.CONVERSATION, agent.name)

    def routes(self, agent: str) -> Mapping[str, Any]:
        routes = {}
        for record in self._buffer.query(self._buffer.store.records, encoding.ROUTE, agent):
            with encoding.decoding(record) as fields:
                routes[record.key.partner] = fields
        return routes

    def owns(self, agent: AgentState | None, partner: str) -> bool:
        return self.archive.shard is None or self.archive.shard.owns(agent, partner)

    def foreign_parts(self, agent: AgentState) -> list[Part]:
        if self.archive.shard is None:
            return []
        records = self._buffer.unloaded(encoding.PART, agent.name)
        return [encoding.decode_part(each) for each in records if not self.owns(agent, each.key.partner)]

    def partner_of(self, message: Message) -> str:
        """Whose conversation takes the message. An answer goes to the one that asked, which may be another shard's."""
        agent = self._state.agents.get(message.receiver or "")
        if self.archive.shard is not None and agent is not None:
            question = self._question(agent, message.in_reply_to)
            if question is not None and question.message.receiver == message.sender:
                return parts_of(question.conversation)[0]
            run = self._run(agent, message.protocol and message.conversation_id)
            if run is not None and run.initiator == agent.name and run.origin is not None:
                return run.origin.sender or ""
        return message.sender or ""

    def _question(self, agent: AgentState, name: str | None) -> Question | None:
        if not name or name in agent.questions.by_name:
            return agent.questions.by_name.get(name)
        record = self._buffer.read(Key(encoding.QUESTION, agent.name, "", name))
        question = None if record is None else encoding.decode_question(record)
        # One of this shard's own that memory lacks has ended, though the store may not know that yet.
        return None if question is None or self.owns(agent, parts_of(question.conversation)[0]) else question

    def _run(self, agent: AgentState, name: str | None) -> Run | None:
        if not name or name in self._state.ledger.runs:
            return self._state.ledger.runs.get(name or "")
        record = self._buffer.read(Key(encoding.RUN, agent.name, "", name))
        return None if record is None else encoding.decode_run(record)

    def _make_recorders(self) -> dict[type, Callable[[Any], object]]:
        buffer, archive = self._buffer, self.archive
        of_runs = changes.PutRun, changes.BeginRound, changes.Move, changes.SetCancelling, changes.SetDeadline
        return {
            AddAgent: self._drop_some_unused_bases,
            changes.Recall: self._note_loaded,
            Envelope: self._save_mail,
            changes.Admit: lambda change: self._save_mail(change.envelope),
            changes.Consume: self._delete_mail,
            changes.Release: self._discard_mail,
            Forward: lambda change: buffer.put(change.record, ABSENT, encoding.encode(change.message)),
            changes.OpenConversation: archive.record_opening,
            changes.SaveConversation: archive.record_saving,
            changes.CloseConversation: archive.record_closing,
            changes.SetShared: self._save_shared,
            changes.PutQuestion: lambda change: self._save_question(change.question, True),
            changes.DropQuestion: lambda change: self._save_question(change.question, False),
            changes.PutTimer: self._save_timer,
            changes.DropTimer: lambda change: buffer.save(encoding.timer_key(change.key), None),
            changes.PutReceipt: self._receipts.put,
            changes.DropReceipt: self._receipts.drop,
            **dict.fromkeys(of_runs, lambda change: self._save_run(change.run, True)),
            changes.DropRun: lambda change: self._save_run(change.run, False),
            changes.PutPart: lambda change: self._save_part(change.part, True),
            changes.DropPart: lambda change: self._save_part(change.part, False),
            changes.SetService: self._save_service,
            changes.SetRoute: self._save_route,
            changes.Erase: self._erase,
            changes.Withdraw: self._withdraw_mail,
            # The change that follows each of the first three stores it, and the transcript is not stored.
            **dict.fromkeys(
                [changes.Unaddress, changes.Decide, changes.Strike, changes.EraseTranscript], lambda change: None
            ),
            # A run's phase follows from the rest of it, and nobody waits across a restart.
            **dict.fromkeys([changes.SetPhase, changes.Answer, changes.Wake], lambda change: None),
        }

    def _drop_some_unused_bases(self, change: AddAgent) -> None:
        self._current_bases.add(change.agent.bases.current.base.digest)
        drop = self._buffer.store.drop_some_unused_bases
        self._last_base_seen = self._buffer.query(drop, self._current_bases, self._last_base_seen, BASES_PER_AGENT)

    def _save_mail(self, envelope: Envelope) -> None:
        if envelope.record is not None:
            self._buffer.save(envelope.record, partial(encoding.encode_mail, envelope))

    def _delete_mail(self, change: changes.Consume) -> None:
        if change.envelope.record is not None:
            self._buffer.save(change.envelope.record, None)

    def _withdraw_mail(self, change: changes.Withdraw) -> None:
        for envelope in change.envelopes:
            if envelope.record is not None:
                self._buffer.put(envelope.record, ANYTHING, None)  # another process may have taken it
                self._buffer.save(envelope.record, None)

    def _erase(self, change: changes.Erase) -> None:
        erasure.delete(self._buffer, change)
        self.archive.forget_counts()

    def _discard_mail(self, change: changes.Release) -> None:
        for envelope in change.envelopes:
            self._buffer.discard(envelope.record)

    def _note_loaded(self, change: changes.Recall) -> None:
        if change.record is not None:
            self._buffer.note_loaded(change.record, change.revision)

    def _save_shared(self, change: changes.SetShared) -> None:
        texts = self._state.agents[change.agent].shared
        self._buffer.undo.append(partial(texts.update, {name: texts[name] for name in change.texts}))
        for name, text in change.texts.items():
            self._buffer.save(Key(encoding.SHARED, change.agent, "", name), partial(encoding.encode, text))

    def _save_question(self, question: Question, is_kept: bool) -> None:
        key = Key(encoding.QUESTION, question.agent, "", question.name)
        self._buffer.save(key, partial(encoding.encode_question, question) if is_kept else None)

    def _save_timer(self, change: changes.PutTimer) -> None:
        self._buffer.save(encoding.timer_key(change.timer.key), partial(encoding.encode_timer, change.timer))

    def _save_run(self, run: Run, is_kept: bool) -> None:
        key = Key(encoding.RUN, run.initiator, "", run.conversation_id)
        self._buffer.save(key, partial(encoding.encode_run, run) if is_kept else None)

    def _save_part(self, part: Part, is_kept: bool) -> None:
        self._buffer.save(encoding.part_key(part), partial(encoding.encode_part, part) if is_kept else None)

    def _save_service(self, change: changes.SetService) -> None:
        key = Key(encoding.SERVICE, change.name, "", change.service.lower())
        if not change.is_offered:
            self._buffer.save(key, None)
        elif change.properties is not None or key.name not in self._state.services.offers.get(change.name, ()):
            self._buffer.save(key, partial(encoding.encode, change.properties or {}))
        elif not self._buffer.is_saved(key):
            self._buffer.save(key, bytes)  # until now only the agent's source had registered it

    def _save_route(self, change: changes.SetRoute) -> None:
        data = None if change.fields is None else encoding.encode(change.fields)
        self._buffer.overwrite(Key(encoding.ROUTE, change.agent, change.partner, ""), data)
