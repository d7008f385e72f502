"""A message with an `id` is applied once: a retry gets the replies to the first try, and no turn."""

from collections.abc import Callable

from strobe._core import MessageTurn
from strobe.agents.changes import Outcome
from strobe.agents.journal import ReadAhead
from strobe.agents.offload import Offload
from strobe.agents.receipts import digest_of, receipt_for, receipt_key
from strobe.agents.replies import Dropped, failure_kind, objection
from strobe.agents.turns.jobs import Job, Work, as_job, call, holding
from strobe.agents.turns.turn import failed
from strobe.errors import Overloaded, StoreError
from strobe.values import Symbol

ENDLESS_WAIT = "this turn would wait for ever: the first message with this id is waiting for it"
# The kinds of failure that say nothing about the message.
TRANSIENT = frozenset({"overloaded", "interrupted"})


def once(turn: MessageTurn, deliver: Callable[[MessageTurn], Work]) -> Job[Outcome]:
    kernel, message = turn.kernel, turn.message
    key = turn.receipt = receipt_key(message)
    try:
        yield from holding(turn, kernel.mutex(key, ENDLESS_WAIT))
        if (ahead := kernel.journal.receipt_ahead(key)) is not None:
            yield from call(turn, Offload, ahead.fetch)
        with kernel.lock:
            kernel.require_current(turn.epoch)
            receipt = kernel.state.receipts.get(key) or (ahead or ReadAhead()).run(lambda: kernel.journal.receipt(key))
    except StoreError as error:
        return (yield from as_job(failed(turn, error)))
    if receipt is None:
        outcome = yield from as_job(deliver(turn))
        if turn.receipt is not None and not _may_run_again(turn):
            outcome.changes.append(receipt_for(message, outcome.sent, kernel.state.clock.timestamp(), is_new=True))
        return outcome
    if receipt.digest != digest_of(message):
        reason = "this id was given to another message"
        return turn.refusal(objection(message, "failure", "failure", Symbol("id-reused"), reason))
    if turn.source is not None:
        try:
            kernel.state.mailbox.require_bytes(receipt.replies, turn.partner)
        except Overloaded as error:
            return (yield from as_job(failed(turn, error)))
    return turn.outcome(list(receipt.replies), False)


def _may_run_again(turn: MessageTurn) -> bool:
    error = turn.failure
    if error is None or turn.resumed is not None or isinstance(error, Dropped):
        return False
    return not turn.has_run or failure_kind(error) in TRANSIENT
