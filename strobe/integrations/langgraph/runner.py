"""Runs a program that has the interpreter to itself in its step: the node's, or a tool call with no siblings."""

from typing import Any

from langchain_core.runnables import RunnableConfig

from strobe.environment import Environment
from strobe.errors import Conflict
from strobe.integrations.langgraph import runs, tasks
from strobe.integrations.langgraph.field import Field
from strobe.integrations.langgraph.journal import NOTHING, Entry, Journal, Saved, task_of
from strobe.integrations.langgraph.program import Program, digest_of
from strobe.integrations.langgraph.state import Revision
from strobe.integrations.programs import Outcome
from strobe.integrations.tracing import TracerSlot, Tracing


class Runner:
    def __init__(self, field: Field, max_parallel: int, name: str) -> None:
        self.field, self.max_parallel, self.tracer, self._name = field, max_parallel, TracerSlot(), name

    def tracing(self, config: RunnableConfig) -> Tracing | None:
        thread = config.get("configurable", {}).get("thread_id")
        return self.tracer.tracing(self._name, None if thread is None else str(thread))

    def run(self, given: bytes, source: object, call: str = "") -> tuple[Outcome, dict[str, Any]]:
        """Returns the outcome and the state's update, for a task whose state holds the snapshot `given`."""
        config, latest = tasks.blocking_config(), tasks.latest_snapshot(self.field.key, given)
        saved = self._journal(config, given, source, call).read() if _is_resuming(config) else NOTHING
        program, environment, update = self._open(config, given, latest, source, call, saved)

        def journal() -> None:
            self._journal(config, given, source, call).write(self._entry(program, call, update))

        outcome = program.run(environment, self.tracing(config), journal)
        if program.has_waited:
            journal()
            program.leave()
        return outcome, update

    async def run_async(self, given: bytes, source: object, call: str = "") -> tuple[Outcome, dict[str, Any]]:
        config, latest = tasks.current_config(), await tasks.latest_snapshot_async(self.field.key, given)
        saved = await self._journal(config, given, source, call).read_async() if _is_resuming(config) else NOTHING
        program, environment, update = self._open(config, given, latest, source, call, saved)

        async def journal() -> None:
            await self._journal(config, given, source, call).write_async(self._entry(program, call, update))

        outcome = await program.run_async(environment, self.max_parallel, self.tracing(config), journal)
        if program.has_waited:
            await journal()
            program.leave()
        return outcome, update

    def _journal(self, config: RunnableConfig, given: bytes, source: object, call: str) -> Journal:
        """A node of the application's may run several programs, so the entry is named by all that it was given."""
        task = task_of(config.get("configurable", {}))
        return Journal(config, digest_of([self.field.key, task, call, source, given]))

    def _open(
        self, config: RunnableConfig, given: bytes, latest: bytes, source: object, call: str, saved: Saved
    ) -> tuple[Program, Environment, dict[str, Any]]:
        update: dict[str, Any] = {}
        record = None if saved.entry is None else saved.entry["records"][call]
        if saved.entry is not None and (revision := saved.entry["revision"]) is not None:
            if latest != given:  # The program did not see the other run's change.
                raise Conflict(runs.LOST)
            given = latest = update[self.field.key] = revision["snapshot"]
        return Program(config, call, source, saved, record), self.field.open_recorded(given, latest, update), update

    def _entry(self, program: Program, call: str, update: dict[str, Any]) -> Entry:
        revision = Revision(turns=[], snapshot=update[self.field.key]) if update else None
        return Entry(revision=revision, records={call: program.record()})


def _is_resuming(config: RunnableConfig) -> bool:
    return bool(config.get("configurable", {}).get(tasks.CONFIG_KEY_RESUMING))
