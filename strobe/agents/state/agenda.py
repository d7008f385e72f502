"""What falls due at a time, in order of that time and then of setting."""

import heapq
from dataclasses import dataclass
from datetime import datetime
from math import inf
from typing import TypeAlias

from strobe._core import compiled_init
from strobe.agents.model import Question, Run, Timer

Subject: TypeAlias = Question | Run | Timer


@compiled_init
@dataclass(slots=True, eq=False)
class Due:
    """The deadline of a question or of a protocol, or a timer's next tick."""

    when: datetime
    number: int
    subject: Subject
    cause: int | None  # the number of the message whose turn set it
    is_taken: bool = False


class Agenda:
    def __init__(self) -> None:
        self.pending: dict[Subject, Due] = {}
        self.count = 0  # of all that have been set
        self._heap: list[tuple[datetime, int, Due]] = []
        # Nothing is due before this timestamp, which is far cheaper to test at each message than a datetime.
        self.soonest = inf

    def set(self, subject: Subject, when: datetime | None, cause: int | None) -> None:
        """Replaces the subject's entry or, if `when` is None, removes it."""
        if when is not None:
            self.count += 1
            due = self.pending[subject] = Due(when, self.count, subject, cause)
            heapq.heappush(self._heap, (when, due.number, due))
            self.soonest = min(self.soonest, when.timestamp())
        elif self.pending.pop(subject, None) is None:
            return
        if len(self._heap) > 2 * len(self.pending):
            self.rebuild()

    def first(self) -> Due | None:
        """The earliest that has not been taken. One that is taken stays pending until a commit removes it."""
        while self._heap and ((due := self._heap[0][2]).is_taken or self.pending.get(due.subject) is not due):
            heapq.heappop(self._heap)
            self.soonest = self._heap[0][0].timestamp() if self._heap else inf
        return self._heap[0][2] if self._heap else None

    def rebuild(self) -> None:
        self._heap = sorted((due.when, due.number, due) for due in self.pending.values())
        self.soonest = self._heap[0][0].timestamp() if self._heap else inf
