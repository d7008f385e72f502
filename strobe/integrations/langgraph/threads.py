"""Upgrades the threads of a graph's checkpointer, each by one `update_state`."""

from collections.abc import Callable, Iterable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import InvalidUpdateError
from langgraph.pregel import Pregel
from langgraph.types import StateSnapshot

from strobe.agents.history import UpgradeReport
from strobe.errors import LimitError, SnapshotError

# An update would discard its interrupts, and what its finished tasks have written.
UNFINISHED = "it is in the middle of a run: finish that first"


def upgrade(
    graph: Pregel[Any, Any, Any, Any],
    update_for: Callable[[StateSnapshot], dict[str, Any]],
    key: str,
    thread_ids: Iterable[str] | None,
    as_node: str | None,
    dry_run: bool,
) -> UpgradeReport:
    if not isinstance(saver := getattr(graph, "checkpointer", None), BaseCheckpointSaver):
        raise TypeError("graph must be a graph that was compiled with a checkpointer")
    if isinstance(thread_ids, str):
        raise TypeError("thread_ids must be a list of ids")
    if thread_ids is None:
        thread_ids = sorted({each.config["configurable"]["thread_id"] for each in saver.list(None)}, key=str)
    report = UpgradeReport(dry_run)
    for thread_id in thread_ids:
        config: RunnableConfig = {"configurable": {"thread_id": thread_id}}
        name, state = (thread_id, None), graph.get_state(config)
        try:
            if not (update := update_for(state)):
                continue
            if state.tasks:
                report.failed[name] = UNFINISHED
                continue
            if not dry_run:
                graph.update_state(config, update, as_node)
        except (SnapshotError, LimitError, InvalidUpdateError) as error:
            report.failed[name] = str(error)
        else:
            report.upgraded.append(name)
            if conflicts := update[f"{key}_conflicts"]:
                report.conflicts[name] = conflicts
    return report
