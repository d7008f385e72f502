"""What the turns under way wait for, when some of them wait on the society itself.

The core sees which turn is in line behind which. It does not see that a turn awaits a protocol or a reply, and so the
turn of some other message. Here both kinds of wait make one graph.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import TypeAlias

from strobe._core import Turn, holders_awaited_by
from strobe.agents.changes import Envelope, Outcome, Withdraw
from strobe.agents.kernel import Kernel
from strobe.agents.message import Message
from strobe.agents.model import Asker, Run
from strobe.agents.replies import failure
from strobe.agents.runtime.waits import Wait
from strobe.agents.runtime.worker import Worker
from strobe.errors import EvalError, StrobeError

# An envelope is a message that is queued behind the one whose turn is under way.
Node: TypeAlias = Turn | Wait | Envelope

ENDLESS_TURN = "this turn would wait for ever: it needs what is held by a turn that awaits its answer"
ENDLESS_PROTOCOL = "this protocol would wait for ever: a participant needs what the turn that awaits it holds"


class WaitGraph:
    """As it is at one moment, under the kernel's lock. `inner` are the waits inside turns."""

    def __init__(self, kernel: Kernel, worker: Worker, inner: list[Wait]) -> None:
        self._kernel, self._worker, self._inner = kernel, worker, inner
        self._waits_in: dict[Turn, list[Wait]] = defaultdict(list)
        for wait in inner:
            for turn in {*wait.turns, *([wait.errand.turn] if wait.errand in worker.paused else ())}:
                self._waits_in[turn].append(wait)
        self._needs: dict[Hashable, list[Node]] = defaultdict(list)  # by the run or the ticket that is awaited
        self._ahead_of: dict[Envelope, Turn] = {}

    def has_turn_that_can_end(self) -> bool:
        """Whether a turn under way can end although no further message is delivered and no deadline passes."""
        return any(self._can_end(errand.turn) for errand in self._worker.paused)

    def break_circle(self) -> bool:
        """Ends one wait of a circle, if there is one."""
        self._find_needs()
        if not self._needs or not (circle := self._find_circle()):
            return False
        waits = [node for node in circle if isinstance(node, Wait)]
        stalled = [errand for errand in self._worker.stalled if errand.turn in circle]
        if asks := [wait for wait in waits if wait.run is None]:
            asks[-1].release()
        elif stalled:
            self._worker.refuse(stalled[-1], EvalError(ENDLESS_TURN))
        elif queued := [node for node in circle if isinstance(node, Envelope)]:
            sent = failure(queued[-1].message, EvalError(ENDLESS_TURN))
            self._kernel.commit(Outcome([Withdraw(queued[-1:])], sent, epoch=self._kernel.epoch))
        elif waits:
            waits[-1].release(StrobeError(ENDLESS_PROTOCOL))
        return bool(waits)

    def _can_end(self, turn: Turn) -> bool:
        needed, seen = [turn], {turn}
        while needed:
            if (turn := needed.pop()) in self._waits_in:
                return False
            needed += (holders := set(holders_awaited_by(turn)) - seen)
            seen |= holders
        return True

    def _find_needs(self) -> None:
        for errand in self._worker.paused:
            if isinstance(source := errand.turn.source, Run):
                self._needs[source].append(errand.turn)
            elif isinstance(source, Envelope):
                for awaited in self._held_up_by(source.message):
                    self._needs[awaited].append(errand.turn)
                for envelope in self._kernel.state.mailbox.scheduler.behind(source.lane):
                    for awaited in self._held_up_by(envelope.message):
                        self._needs[awaited].append(envelope)
                        self._ahead_of[envelope] = errand.turn

    def _held_up_by(self, message: Message) -> Iterator[Hashable]:
        """The run and the tickets that cannot go on until the message has had its turn."""
        if message.parameters is None:
            return
        state, is_question = self._kernel.state, False
        if (asker := state.agents.get(message.sender or "")) and (
            question := asker.questions.by_name.get(message.reply_with)
        ):
            is_question = True
            yield question.ticket
        if (asker := state.agents.get(message.receiver or "")) and (question := asker.questions.answered_by(message)):
            yield question.ticket
        if (run := state.ledger.runs.get(message.conversation_id or "")) is not None:
            is_call = message.protocol is not None and message.sender == run.initiator
            if (is_call and message.receiver in run.owing) or (is_question and message.sender in run.owing):
                yield run

    def _awaited_by(self, node: Node) -> list[Node]:
        if isinstance(node, Wait):
            return self._needs.get(node.goal.ticket if isinstance(node.goal, Asker) else node.run, [])
        if isinstance(node, Envelope):
            return [self._ahead_of[node]]
        return [*holders_awaited_by(node), *self._waits_in.get(node, ())]

    def _find_circle(self) -> list[Node]:
        """A depth-first search, with a stack of its own since a chain of agents may be long."""
        finished: set[Node] = set()
        for start in self._inner:
            path: dict[Node, Iterator[Node]] = {start: iter(self._awaited_by(start))}
            while path:
                if (node := next(path[next(reversed(path))], None)) is None:
                    finished.add(path.popitem()[0])
                elif node in path:
                    nodes = list(path)
                    return nodes[nodes.index(node) :]
                elif node not in finished:
                    path[node] = iter(self._awaited_by(node))
        return []
