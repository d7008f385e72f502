"""One program in one task. If it must wait for a person it interrupts the graph, and goes on when the task runs again.

The task shows one interrupt at a time, so a plain `Command(resume=...)` can answer it. The id is the program's own,
and not a count of the task's interrupts, so that an answer to another tool's question is never taken as an approval.
"""

import json
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import asdict, fields
from hashlib import sha256
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.types import Interrupt

from strobe.approvals import Answer, Approval, cut_short
from strobe.environment import Environment, abandon
from strobe.errors import ApprovalRequired, EvalError, ReadError
from strobe.integrations import programs
from strobe.integrations.langgraph.interrupts import Asking, asking
from strobe.integrations.langgraph.journal import Question, Record, Saved, task_of
from strobe.integrations.langgraph.tasks import CONFIG_KEY_RESUME_MAP, CONFIG_KEY_SCRATCHPAD, saver_of
from strobe.integrations.output import encodable
from strobe.integrations.programs import Outcome
from strobe.integrations.tracing import Tracing

NO_SOURCE = Outcome("error: the one argument is source, the text of a program", ReadError("there is no source"))
NOT_A_DECISION = "resume with True, False, the reason for a denial, or a dict of those by the ids of these approvals"
NO_CHECKPOINTER = "it needs approval, and this graph has no checkpointer in which the program could wait"
APPROVAL_FIELDS = {each.name for each in fields(Approval)}


class Program:
    """`name` tells it from the task's other programs. `record` is how far it came in an earlier run of the task."""

    __slots__ = (
        "_answered", "_asking", "_config", "_cut_short", "_name", "_outcome", "_questions", "_refusal", "_shown",
        "_source", "has_waited", "interrupt",
    )  # fmt: skip

    def __init__(self, config: RunnableConfig, name: str, source: object, saved: Saved, record: Record | None) -> None:
        self._config, self._name, self._source, self._shown = config, name, source, saved.shown
        self._outcome: Outcome | None = None
        self._questions: dict[str, Question] = {}
        self._answered, self._refusal, self._cut_short, self.has_waited = 0, "", "", False
        self.interrupt: GraphInterrupt | None = None
        is_fresh = saved.entry is None or all(each["task"] != self._task for each in saved.entry["records"].values())
        self._asking = Asking(config, is_fresh, {})
        if record is not None and record["source"] == digest_of(source):
            error = EvalError(record["text"]) if record["failed"] else None
            self._outcome = Outcome(
                record["text"], error, [Approval(**json.loads(each)) for each in record["approvals"]]
            )
            self._questions, self._asking.drawn = dict(record["questions"]), record["drawn"]
            self._answered, self._refusal, self.has_waited = record["answered"], record["refusal"], True
            self._cut_short = record["cut_short"]

    def run(self, environment: Environment, tracing: Tracing | None, journal: Callable[[], object]) -> Outcome:
        """Runs as far as there are answers. If it `has_waited`, journal `record()` and then `leave()`.

        `journal` must make `record()` durable too. It is called before an approved call runs, so that none runs twice.
        """
        token = asking.set(self._asking)
        try:
            if (outcome := self._earlier(environment)) is None:
                outcome = NO_SOURCE
                if isinstance(self._source, str):
                    outcome = programs.run(environment, self._source, tracing)
            while (decisions := self._decisions(outcome)) is not None:
                if self._uses_approval(outcome, decisions):
                    journal()
                outcome = programs.decide(environment, decisions, tracing)
            return outcome
        finally:
            asking.reset(token)

    async def run_async(
        self,
        environment: Environment,
        max_parallel: int,
        tracing: Tracing | None,
        journal: Callable[[], Awaitable[object]],
    ) -> Outcome:
        token = asking.set(self._asking)
        try:
            if (outcome := self._earlier(environment)) is None:
                outcome = NO_SOURCE
                if isinstance(self._source, str):
                    outcome = await programs.run_async(
                        environment, self._source, max_parallel=max_parallel, tracing=tracing
                    )
            while (decisions := self._decisions(outcome)) is not None:
                if self._uses_approval(outcome, decisions):
                    await journal()
                outcome = await programs.decide_async(
                    environment, decisions, max_parallel=max_parallel, tracing=tracing
                )
            return outcome
        finally:
            asking.reset(token)

    def record(self) -> Record:
        assert self._outcome is not None
        return Record(
            task=self._task,
            source=digest_of(self._source),
            text=self._outcome.text,
            failed=self._outcome.error is not None,
            approvals=[json.dumps(asdict(each)) for each in self._outcome.approvals],
            questions=self._questions,
            answered=self._answered,
            cut_short=self._cut_short,
            refusal=self._refusal,
            drawn=self._asking.drawn,
        )

    def leave(self) -> None:
        """Interrupts the graph if the program is waiting, and otherwise lets the task go on."""
        if self.interrupt is not None:
            raise self.interrupt
        if self._asking.drawn:
            self._asking.skip_to(self._asking.drawn)

    @property
    def _task(self) -> str:
        return task_of(self._config.get("configurable", {}))

    def _earlier(self, environment: Environment) -> Outcome | None:
        """Returns where an earlier run of the task left the program. One that was cut short ends there."""
        if not self._cut_short or self._outcome is None:
            return self._outcome
        abandon(environment, self._outcome.approvals[0].id)
        return programs.refusal(self._cut_short)

    def _uses_approval(self, outcome: Outcome, decisions: dict[str, object]) -> bool:
        """Tells whether the decisions let a call run that needs approval. If so, the record says that it may have."""
        approved = [each for each in outcome.approvals if self._lets_run(each.id, decisions)]
        self._cut_short = cut_short(approved) if approved else ""
        return bool(approved)

    def _lets_run(self, id: str, decisions: dict[str, object]) -> bool:
        """An approved function that has called `interrupt` runs again with the answer, on the same approval."""
        question = self._questions.get(id)
        return decisions.get(id) is True if question is None else id in decisions and question["is_approved"]

    def _decisions(self, outcome: Outcome) -> dict[str, object] | None:
        """Returns what the program goes on with. If there is nothing, it has ended or `interrupt` is set."""
        is_resumed, self._outcome, self._cut_short = outcome is self._outcome, outcome, ""
        if outcome.error is not None:
            self._pass_on_interrupt(outcome.error)
        if not outcome.approvals:
            self._questions = {}
            return None
        if saver_of(self._config) is None:
            return {each.id: NO_CHECKPOINTER for each in outcome.approvals}
        self.has_waited = True
        known = {each.id: self._question_of(each) for each in outcome.approvals}
        self._questions = {name: question for name, question in known.items() if question is not None}
        if nested := {name: question for name, question in self._questions.items() if question["is_nested"]}:
            if is_resumed:  # Only the calls themselves can tell whether their answers have come.
                return {name: Answer(question) for name, question in nested.items()}
            self.interrupt = GraphInterrupt([each for question in nested.values() for each in question["interrupts"]])
            return None
        first = outcome.approvals[0].id
        if (question := self._questions.get(first)) is None:
            return self._approve([each for each in outcome.approvals if each.id not in self._questions])
        (asked,) = question["interrupts"]
        if (answer := self._ask(asked.value, asked.response_schema)) is None:
            return None
        return {first: Answer({**question, "answers": [*question["answers"], answer.value]})}

    def _question_of(self, approval: Approval) -> Question | None:
        return self._questions.get(approval.id) or self._asking.questions.get(str(approval.details))

    def _approve(self, waiting: list[Approval]) -> dict[str, object] | None:
        shown, ids = {"approvals": [_storable(asdict(each)) for each in waiting]}, [each.id for each in waiting]
        while (answer := self._ask({**shown, "error": self._refusal} if self._refusal else shown)) is not None:
            decisions = dict(answer.value) if isinstance(answer.value, Mapping) else dict.fromkeys(ids, answer.value)
            if decisions and all(name in ids and isinstance(each, bool | str) for name, each in decisions.items()):
                self._refusal, self._asking.approved = "", [each for each in waiting if decisions.get(each.id) is True]
                return decisions
            self._refusal = NOT_A_DECISION
        return None

    def _ask(self, value: Any, schema: Any = None) -> Answer | None:
        """Returns the answer, if this is the question that the graph stopped at and was resumed for."""
        settings, name = self._config["configurable"], digest_of([self._task, self._name, self._source, self._answered])
        name, answer = name[:32], None
        if (by_id := settings.get(CONFIG_KEY_RESUME_MAP)) is not None:
            answer = Answer(by_id[name]) if name in by_id else None
        elif name in self._shown and (given := settings[CONFIG_KEY_SCRATCHPAD].get_null_resume(True)) is not None:
            answer = Answer(given)
        if answer is None:
            self.interrupt = GraphInterrupt([Interrupt(value, name, response_schema=schema)])
        else:
            self._answered += 1
        return answer

    def _pass_on_interrupt(self, error: BaseException) -> None:
        """Raises an interrupt at which the program could not be suspended, as in a proof, so that it runs again."""
        if isinstance(error.__cause__, GraphBubbleUp):
            raise error.__cause__
        could_not_wait = isinstance(error, ApprovalRequired) or isinstance(error.__cause__, ApprovalRequired)
        if could_not_wait and self._asking.is_fresh and self._asking.questions:
            raise GraphInterrupt([*self._asking.questions.values()][-1]["interrupts"])


def approvals_in(interrupts: Iterable[Interrupt]) -> list[Approval]:
    lists = [each.value.get("approvals") for each in interrupts if isinstance(each.value, dict)]
    shown = [each for found in lists if isinstance(found, list) for each in found]
    return [Approval(**each) for each in shown if isinstance(each, dict) and each.keys() == APPROVAL_FIELDS]


def _storable(value: Any) -> Any:
    """Checkpointers write msgpack, which has no larger integers and no lone surrogates."""
    match value:
        case dict():
            return {encodable(key): _storable(each) for key, each in value.items()}
        case list():
            return [_storable(each) for each in value]
        case int() if value.bit_length() > 63:
            return str(value)
    return encodable(value) if isinstance(value, str) else value


def digest_of(source: object) -> str:
    return sha256(ascii(source).encode()).hexdigest()
