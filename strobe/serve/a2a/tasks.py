"""Each caller's tasks. Those that require input are the agent's open proposals, so a store keeps them."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from a2a.server.context import ServerCallContext
from a2a.server.tasks import InMemoryTaskStore, TaskStore
from a2a.types import Artifact, ListTasksRequest, ListTasksResponse, Message, Task, TaskState, TaskStatus

from strobe.agents.agent import Agent
from strobe.agents.host import Host
from strobe.agents.message import Message as AgentMessage
from strobe.agents.message import assemble
from strobe.agents.model import Waiting
from strobe.serve.a2a.proposals import TASK_PREFIX, state_of, task_id_of, write_proposal

# Of those that wait for nobody, which are kept in memory.
MAX_TASKS = 100

# A caller and the id of one of its tasks.
TaskKey = tuple[str, str]
Replies = list[AgentMessage]


def task_of(message: Message, state: TaskState) -> Task:
    task = Task(id=message.task_id, context_id=message.context_id, status=TaskStatus(state=state, message=message))
    if state == TaskState.TASK_STATE_COMPLETED:
        task.artifacts.append(Artifact(artifact_id="value", parts=message.parts[:1]))
    return task


def task_for(waiting: Waiting, remark: str = "") -> Task:
    return task_of(write_proposal(waiting, remark), state_of(waiting))


class Tasks(TaskStore):
    def __init__(self, host: Host, agent: Agent) -> None:
        self._host, self._agent = host, agent
        self._recent: OrderedDict[TaskKey, Task] = OrderedDict()
        self._working: dict[TaskKey, Task] = {}
        self._erased: set[TaskKey] = set()  # of those that are working

    async def waiting(self, caller: str, task_id: str) -> Waiting | None:
        found = await self._host.durably(self._host.waiting, self._agent, caller)
        return next((each for each in found if task_id_of(each) == task_id), None)

    def replies_to(self, caller: str, message_id: str) -> Replies | None:
        """Returns None if the agent has not taken a message of the caller's with that id."""
        return self._host.replies_to(assemble("inform", caller, self._agent.name, None, {"id": message_id}))

    @contextmanager
    def working(self, caller: str, waiting: Waiting) -> Iterator[None]:
        """Shows the task as working during the block, in which its proposal may still be open."""
        key, status = (caller, task_id_of(waiting)), TaskStatus(state=TaskState.TASK_STATE_WORKING)
        self._working[key] = Task(id=task_id_of(waiting), context_id=waiting.proposal.conversation_id, status=status)
        try:
            yield
        finally:
            del self._working[key]
            self._erased.discard(key)

    def keep(self, caller: str, task: Task) -> None:
        if (caller, task.id) not in self._erased:
            self._recent[caller, task.id] = _copy(task)
            if len(self._recent) > MAX_TASKS:
                self._recent.popitem(last=False)

    def forget(self, caller: str) -> None:
        """Deletes the tasks of a caller who has been erased."""
        self._erased.update(key for key in self._working if key[0] == caller)
        for key in [key for key in self._recent if key[0] == caller]:
            del self._recent[key]

    async def save(self, task: Task, context: ServerCallContext) -> None:
        self.keep(context.user.user_name, task)

    async def delete(self, task_id: str, context: ServerCallContext) -> None:
        self._recent.pop((context.user.user_name, task_id), None)

    async def get(self, task_id: str, context: ServerCallContext) -> Task | None:
        key = context.user.user_name, task_id
        if key not in self._working and task_id.startswith(TASK_PREFIX) and (waiting := await self.waiting(*key)):
            return task_for(waiting)
        return None if (task := self._working.get(key) or self._recent.get(key)) is None else _copy(task)

    async def list(self, params: ListTasksRequest, context: ServerCallContext) -> ListTasksResponse:
        """Has the SDK's store filter and page them."""
        caller, own = context.user.user_name, InMemoryTaskStore(use_copying=False)
        waiting = await self._host.durably(self._host.waiting, self._agent, caller, params.context_id or None)
        recent, working = (
            [_copy(task) for key, task in each.items() if key[0] == caller] for each in (self._recent, self._working)
        )
        for task in (*recent, *map(task_for, waiting), *working):
            await own.save(task, context)
        return await own.list(params, context)


def _copy(task: Task) -> Task:
    (copy := Task()).CopyFrom(task)
    return copy
