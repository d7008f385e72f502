"""One call of the toolset's own tool, from the program's start, through each wait, to its end."""

import json
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from pydantic_ai import RunContext, ToolApproved, ToolDenied, ToolReturnPart
from pydantic_ai.exceptions import ToolFailed, UserError

from strobe.approvals import Approval
from strobe.environment import Environment
from strobe.errors import EvalError
from strobe.integrations import guide
from strobe.integrations.programs import Outcome
from strobe.integrations.pydantic_ai import history, requests
from strobe.integrations.pydantic_ai.calls import Calls
from strobe.integrations.toolbox.conversation import NOT_WAITING, Conversation, recall
from strobe.integrations.toolbox.toolbox import Toolbox, key_of

# Each answer from inside the run starts a turn with new limits, so they are counted.
MOST_WAITS = 1000
CANNOT_WAIT = "this call must wait for a person or another system, and DeferredToolRequests is no output of this agent"


class Note(NamedTuple):
    """What the conversation keeps of a call that has ended a run."""

    waits: int
    arguments: str  # a digest of what the tool was given, from which `override_args` differ
    ids: Sequence[str] = ()  # of the approvals that wait, until the program ends; the first is the request
    text: str = ""
    has_failed: bool = False
    was_taken: bool = False  # whether its last answer went past the tool


class Program:
    def __init__(self, toolbox: Toolbox, calls: Calls, context: RunContext[Any], call_id: str) -> None:
        assert context.conversation_id is not None
        self._toolbox, self._calls, self._context, self._id = toolbox, calls, context, call_id
        self._key = key_of(context.conversation_id, context.user_id)
        self._resume = f"{guide.LANGUAGES[toolbox.language].comment} resume "

    async def call(self, arguments: dict[str, Any]) -> str:
        """Runs the source or, if the call comes back approved, lets its program go on."""
        context, note = self._context, None
        if context.tool_call_approved:
            note = self._note(await self._toolbox.find_async(self._key))
            if note is None and history.marked(context, self._id):
                raise ToolFailed(NOT_WAITING.text)
        if note is not None and not note.ids:
            return _result(note.text, note.has_failed)
        async with self._visit(note) as conversation:
            if note is not None:
                outcome = await self._approved(conversation, note, arguments)
            elif not isinstance(source := arguments.get("source"), str):
                raise ToolFailed("The call has no source.")
            elif source.startswith(self._resume) and (ids := conversation.recall(source.strip())):
                outcome = _still_waiting(conversation, ids.split())
            else:
                outcome = await conversation.run_async(source)
            if outcome.approvals or note is not None:
                outcome = await self._settled(conversation, outcome)
                # Approvals come first, and the results of external calls after them.
                shown = [each for each in outcome.approvals if not requests.is_external(each)] or outcome.approvals
                await self._keep(conversation, note or Note(0, _digest(arguments)), outcome, shown)
        if outcome.approvals:
            history.mark(context, self._id, [each.id for each in shown])
            raise requests.deferral(context, self._id, shown)
        return _result(outcome.text, outcome.error is not None)

    async def take(self, answer: ToolReturnPart) -> None:
        """pydantic-ai sends a denial, or an external result, straight to the model. This gives it to the program that
        is waiting for it, and leaves the program's result in its place.
        """
        note = self._note(await self._toolbox.find_async(self._key))
        if note is None or not self._was_shown(note):
            return
        if not (note.ids or note.was_taken or answer.outcome == "denied"):
            return  # the tool itself has just given this
        if note.ids:
            async with self._visit(note) as conversation:
                # If it no longer waits, the model must not take a late denial to mean that nothing ran.
                if (outcome := _still_waiting(conversation, note.ids)).approvals:
                    if not (decisions := _decision_in(answer, outcome.approvals[0])):
                        return
                    outcome = await self._settled(conversation, await conversation.decide_async(decisions))
                if outcome.approvals:
                    # The run cannot end before the model's next response, so the model is to ask.
                    source, ids = self._resume + outcome.approvals[0].id, [each.id for each in outcome.approvals]
                    await conversation.remember(source, " ".join(ids), is_final=True)
                    outcome = Outcome(
                        f"{outcome.text}\nTo ask for that, call this tool with only this source: {source}"
                    )
                note = await self._keep(conversation, note, outcome, (), was_taken=True)
        answer.content, answer.outcome = note.text, "failed" if note.has_failed else "success"

    def _visit(self, note: Note | None) -> Conversation:
        prefix = self._id if note is None else f"{self._id}-{note.waits}"
        conversation = self._toolbox.visit(self._key, self._calls.tools(self._context, prefix))
        if (manager := self._context.tool_manager) and manager.get_parallel_execution_mode() == "sequential":
            conversation.max_parallel = 1
        return conversation

    async def _approved(self, conversation: Conversation, note: Note, arguments: dict[str, Any]) -> Outcome:
        unchanged = _still_waiting(conversation, note.ids)
        waiting, metadata = unchanged.approvals, self._context.tool_call_metadata
        if not waiting or not self._was_shown(note) or requests.is_external(waiting[0]):
            return unchanged
        is_overridden = _digest(arguments) != note.arguments
        apart = metadata.get("decisions", {}) if isinstance(metadata, Mapping) else {}
        if unknown := apart.keys() - set(note.ids):
            raise UserError(f"no call is waiting for the decisions {sorted(unknown)}")
        answers = {waiting[0].id: ToolApproved(override_args=arguments if is_overridden else None), **apart}
        decisions = {x.id: requests.decision(x, answers[x.id], metadata) for x in waiting if x.id in answers}
        return await conversation.decide_async(decisions)

    async def _settled(self, conversation: Conversation, outcome: Outcome) -> Outcome:
        """Lets the program go on for as long as the run itself can answer it."""
        for _ in range(MOST_WAITS):
            if not outcome.approvals:
                return outcome
            if not (decisions := await requests.from_handlers(self._context, self._id, outcome.approvals)):
                if requests.can_end_with_requests(self._context):
                    return outcome
                decisions = {each.id: CANNOT_WAIT for each in outcome.approvals}
            outcome = await conversation.decide_async(decisions)
        text = f"The program has waited {MOST_WAITS:,} times, and was stopped. What its tools did stays done."
        return Outcome(text, EvalError(text))

    def _was_shown(self, note: Note) -> bool:
        """Whether the history ends with the latest wait. One that has lost its marks can answer only the first."""
        ids = history.marked(self._context, self._id)
        return not note.ids or (note.waits == 1 if ids is None else list(ids) == list(note.ids))

    def _note(self, environment: Environment | None) -> Note | None:
        text = None if environment is None else recall(environment, self._name())
        return None if text is None else Note(*json.loads(text))

    async def _keep(
        self,
        conversation: Conversation,
        old: Note,
        outcome: Outcome,
        shown: Sequence[Approval],
        was_taken: bool = False,
    ) -> Note:
        ids = [each.id for each in shown]
        note = Note(
            old.waits + 1, old.arguments, ids, "" if ids else outcome.text, outcome.error is not None, was_taken
        )
        await conversation.remember(self._name(), json.dumps(note), is_final=not ids)
        return note

    def _name(self) -> str:
        """Some models use an id again."""
        call = history.call_of(self._context, self._id)
        return _digest([self._id, call and call.args_as_dict()])


def _decision_in(answer: ToolReturnPart, shown: Approval) -> dict[str, object]:
    """Returns the decision on the call that was shown, or nothing if the answer holds none."""
    if requests.is_external(shown):
        result = answer.content if answer.outcome == "success" else ToolFailed(str(answer.content))
        return {shown.id: requests.decision(shown, result)}
    return {shown.id: requests.decision(shown, ToolDenied(str(answer.content)))} if answer.outcome == "denied" else {}


def _still_waiting(conversation: Conversation, ids: Sequence[str]) -> Outcome:
    """The first of the ids is the call that an answer is for, so no other may take its place."""
    waiting = [each for each in conversation.environment.approvals() if each.id in ids]
    return Outcome("", None, waiting) if waiting and waiting[0].id == ids[0] else conversation.not_waiting(ids)


def _result(text: str, has_failed: bool) -> str:
    if has_failed:
        # Unlike ModelRetry, this does not end the run at a model's second mistake.
        raise ToolFailed(text)
    return text


def _digest(value: object) -> str:
    return blake2b(json.dumps(value, sort_keys=True, default=repr).encode(), digest_size=15).hexdigest()
