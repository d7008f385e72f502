"""The requests that send a message or cancel a task. The SDK answers the others.

It would run each message in tasks of its own that stream events, though a turn gives just one. It would also hold a
task that waits for approval in memory, where a restart would lose it.
"""

from collections.abc import Awaitable, Callable
from uuid import uuid4

from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.context import ServerCallContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.request_handlers.request_handler import validate_request_params
from a2a.types import AgentCard, CancelTaskRequest, Message, SendMessageRequest, Task, TaskState
from a2a.utils.errors import (
    InternalError,
    InvalidParamsError,
    TaskNotCancelableError,
    TaskNotFoundError,
    UnsupportedOperationError,
)
from a2a.utils.task import validate_history_length

from strobe.agents.host import is_proposal
from strobe.agents.model import Waiting
from strobe.errors import Conflict, StoreError, StrobeError
from strobe.serve import rules
from strobe.serve.a2a.executor import INPUT_REQUIRED, STATES, STORE_FAILED, WORKING, Executor
from strobe.serve.a2a.messages import write_reply
from strobe.serve.a2a.proposals import read_decisions, task_id_of
from strobe.serve.a2a.tasks import Tasks, task_for, task_of
from strobe.serve.approvals import Decisions, Resumptions, calls_of

COMPLETED, CANCELED = TaskState.TASK_STATE_COMPLETED, TaskState.TASK_STATE_CANCELED
# A program can catch a denial and ask again, and so for ever.
MOST_DENIALS = 20
UNCLEAR = "That was no clear answer about these calls, so nothing was decided. "


class NoStreams(AgentExecutor):
    """The SDK needs an executor, which only a streamed message could reach."""

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise UnsupportedOperationError

    cancel = execute


class Handler(DefaultRequestHandler):
    def __init__(
        self,
        executor: Executor,
        tasks: Tasks,
        resumptions: Resumptions,
        card: AgentCard,
        card_for: Callable[[AgentCard, ServerCallContext], Awaitable[AgentCard]],
    ) -> None:
        super().__init__(
            NoStreams(),
            tasks,
            card,
            extended_agent_card=card,
            extended_card_modifier=card_for,
        )
        self._executor, self._tasks, self._resumptions = executor, tasks, resumptions

    @validate_request_params
    async def on_message_send(self, params: SendMessageRequest, context: ServerCallContext) -> Message | Task:
        if params.HasField("configuration"):
            validate_history_length(params.configuration)
        if params.message.task_id:
            return await self._answer(params, context)
        reply, state = await self._executor.execute(params.message, caller := context.user.user_name)
        if state is None:
            return reply
        if reply.task_id:  # It is a proposal's, and the agent keeps that.
            return task_of(reply, state)
        reply.task_id = str(uuid4())
        self._tasks.keep(caller, task := task_of(reply, state))
        return task

    @validate_request_params
    async def on_cancel_task(self, params: CancelTaskRequest, context: ServerCallContext) -> Task | None:
        """Denies the calls, and any that the program goes on to ask for."""
        caller = context.user.user_name
        for _ in range(MOST_DENIALS):
            if (waiting := await self._tasks.waiting(caller, params.id)) is None or waiting.cut_short:
                break
            denials = dict.fromkeys(calls_of(waiting.proposal), "the task was cancelled")
            task = await self._decide(caller, waiting, denials, None, CANCELED)
            if task is not None and task.status.state == CANCELED:
                return task
        if await self._tasks.get(params.id, context) is None:
            raise TaskNotFoundError
        raise TaskNotCancelableError

    async def _answer(self, params: SendMessageRequest, context: ServerCallContext) -> Task:
        incoming, caller = params.message, context.user.user_name
        if not rules.is_name(incoming.message_id):
            raise InvalidParamsError(message=f"the messageId must be {rules.NAME_RULE}")
        if (waiting := await self._tasks.waiting(caller, incoming.task_id)) is not None:
            if incoming.context_id not in ("", waiting.proposal.conversation_id):
                raise InvalidParamsError(message="the contextId is not that of the task")
            # A retry of the answer to an earlier proposal is no answer to this one.
            if self._tasks.replies_to(caller, incoming.message_id) is None:
                if (decisions := {} if waiting.cut_short else read_decisions(incoming, waiting)) is None:
                    return task_for(waiting, UNCLEAR)
                if (task := await self._decide(caller, waiting, decisions, incoming.message_id)) is not None:
                    return task
        return await self._as_it_stands(incoming, context)

    async def _as_it_stands(self, incoming: Message, context: ServerCallContext) -> Task:
        """Returns the task for an answer that decides nothing, because it is a retry or came too late."""
        task = await self._tasks.get(incoming.task_id, context)
        replies = self._tasks.replies_to(context.user.user_name, incoming.message_id)
        if task is not None:
            if replies is None and task.status.state not in (INPUT_REQUIRED, WORKING):
                raise UnsupportedOperationError(message="that task has ended, so it takes no more messages")
            return task
        if not replies or is_proposal(reply := replies[0]):
            raise TaskNotFoundError
        # Only the agent's receipt is left, as after a restart.
        message = write_reply(reply.content or "", "", reply)
        message.message_id, message.task_id = str(uuid4()), incoming.task_id
        message.context_id = reply.conversation_id or ""
        return task_of(message, STATES.get(reply.performative, COMPLETED))

    async def _decide(
        self, caller: str, waiting: Waiting, decisions: Decisions, id: str | None, end: TaskState | None = None
    ) -> Task | None:
        """Returns None if another answer has come first. `end` is the task's state if the program ends."""
        key = caller, waiting.proposal.conversation_id or ""

        async def go_on() -> Task | None:
            present = await self._tasks.waiting(caller, task_id_of(waiting))
            if present is None or present.proposal.reply_with != waiting.proposal.reply_with:
                return None
            with self._tasks.working(caller, present):
                reply, state = await self._executor.decide(key, present, decisions, id)
                if state == INPUT_REQUIRED:
                    return task_of(reply, state)
                reply.message_id, reply.context_id, reply.task_id = str(uuid4()), key[1], task_id_of(waiting)
                self._tasks.keep(caller, task := task_of(reply, end or state or COMPLETED))
                return task

        try:
            return await self._resumptions.finish(self._executor.lock, key, go_on)
        except Conflict:
            raise InternalError(message=rules.CONFLICT) from None
        except StoreError as error:
            rules.logger.error("%s", error)
            raise InternalError(message=STORE_FAILED) from None
        except StrobeError as error:
            raise InternalError(message=error.message) from None
