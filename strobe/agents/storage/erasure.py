"""Finds and deletes the records that a store has of one agent's partner, whichever process wrote them."""

from collections.abc import Callable

from strobe.agents.changes import Erase, PutQuestion, PutRun, PutTimer, Recall
from strobe.agents.message import Message
from strobe.agents.model import Pairing
from strobe.agents.state.society import Step
from strobe.agents.storage import encoding
from strobe.agents.storage.buffer import WriteBuffer
from strobe.store.records import Heading


def concerning(pairing: Pairing, loading: list[Step]) -> list[Step]:
    """Returns those of the steps that load a question, a timer or a run in which both have a part."""
    return [step for step in loading if isinstance(step, Recall) and _concerns(pairing, step)]


def records_of(buffer: WriteBuffer, pairing: Pairing, is_withdrawn: Callable[[Message], bool]) -> list[Heading]:
    """Returns the records of any kind that are filed under the pairing, and the mail to withdraw that memory lacks."""
    store = buffer.store
    found = [each for kind in buffer.query(store.kinds) for each in buffer.query(store.headings, kind, *pairing)]
    if any(key.kind == encoding.DROPPED and not key.name for key, _, _ in found):
        # FIPA's names ignore case, so its server leaves a second notice under the name in lower case.
        notices = buffer.query(store.headings, encoding.DROPPED, pairing.agent, pairing.partner.lower())
        found += [notice for notice in notices if not notice.key.name]
    found += buffer.query(store.headings, encoding.PART, pairing.partner, pairing.agent)
    for kind in (encoding.MESSAGE, encoding.OUTGOING):
        mail = buffer.unloaded(kind, None)
        found += [Heading(*each[:3]) for each in mail if is_withdrawn(encoding.decode_mail(each)[0])]
    return found


def delete(buffer: WriteBuffer, change: Erase) -> None:
    buffer.need_flush()
    for key, revision, _ in change.records:
        if not buffer.is_pending(key):
            buffer.put(key, revision, None)


def _concerns(pairing: Pairing, step: Recall) -> bool:
    match step.change:
        case PutQuestion(question):
            return pairing.covers(question.message) or (question.agent, question.serving.sender) == pairing
        case PutTimer(timer):
            return pairing.covers(timer.message)
        case PutRun(run):
            if run.initiator == pairing.agent and run.origin is not None and run.origin.sender == pairing.partner:
                return True
            return any({run.initiator, name} == set(pairing) for name in run.states)
    return False
