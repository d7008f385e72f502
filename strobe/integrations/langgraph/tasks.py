"""What a task finds in its config: its run, its thread, and so the snapshot that it must start from."""

import asyncio
import time
from contextvars import ContextVar
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.constants import CONFIG_KEY_CHECKPOINTER

from strobe.integrations.langgraph.heads import Address
from strobe.integrations.langgraph.runs import Run, note_branch

# Private to LangGraph, which gives a task no public way to its run's channels, and a channel none to its thread.
CONFIG_KEY_READ = "__pregel_read"
# Private too. `interrupt` serves only a node that runs again from its start, which a suspended program does not.
CONFIG_KEY_CALL, CONFIG_KEY_SEND, CONFIG_KEY_SCRATCHPAD = "__pregel_call", "__pregel_send", "__pregel_scratchpad"
CONFIG_KEY_RESUMING, CONFIG_KEY_RESUME_MAP = "__pregel_resuming", "__pregel_resume_map"
SECONDS_BETWEEN_LOOKS = 0.02
# Ends a doubt even if the wall clock stands still or is set back.
MAX_LOOKS = 250

# While this holds a list, a channel that is read adds its run to it.
probe: ContextVar[list[Run] | None] = ContextVar("probe", default=None)


class Place(NamedTuple):
    """The outermost run that holds a task's snapshot, and where it keeps it."""

    run: Run
    saver: BaseCheckpointSaver[Any]
    address: Address


def current_config() -> RunnableConfig:
    """Returns the config of the task that is calling, which is empty outside a graph."""
    return var_child_runnable_config.get() or {}


def blocking_config() -> RunnableConfig:
    """Like `current_config`, but without a checkpointer that this thread cannot wait for, as it runs its event loop."""
    config = current_config()
    if (loop := getattr(saver_of(config), "loop", None)) is not None and loop is _running_loop():
        return {**config, "configurable": {**config["configurable"], CONFIG_KEY_CHECKPOINTER: None}}
    return config


def current_run(key: str) -> Run | None:
    """Returns the run whose task is calling, or None outside a graph that has the field `key`."""
    read = current_config().get("configurable", {}).get(CONFIG_KEY_READ)
    if read is None:
        return None
    found: list[Run] = []
    token = probe.set(found)
    try:
        read(key)
    except KeyError:
        return None
    finally:
        probe.reset(token)
    return found[0] if found else None


def latest_snapshot(key: str, snapshot: bytes) -> bytes:
    """Returns what a task that was given `snapshot` must start from."""
    if (place := _place(key, snapshot)) is None:
        return snapshot
    run, saver, address = place
    has_missed = None
    for _ in range(MAX_LOOKS):
        # On an event loop's own thread, to wait for the checkpointer would stop the loop.
        if (doubt := run.doubt(address)) is None or _running_loop() is not None:
            break
        if (has_missed := doubt.was_missed(saver)) is not None:
            break
        time.sleep(SECONDS_BETWEEN_LOOKS)
    return run.start_step(address, saver, bool(has_missed))


async def latest_snapshot_async(key: str, snapshot: bytes) -> bytes:
    """Like `latest_snapshot`, for a task on the event loop."""
    if (place := _place(key, snapshot)) is None:
        return snapshot
    run, saver, address = place
    has_missed = None
    for _ in range(MAX_LOOKS):
        if (doubt := run.doubt(address)) is None or (has_missed := await doubt.was_missed_async(saver)) is not None:
            break
        await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
    return run.start_step(address, saver, bool(has_missed))


def saver_of(config: RunnableConfig) -> BaseCheckpointSaver[Any] | None:
    saver = config.get("configurable", {}).get(CONFIG_KEY_CHECKPOINTER)
    return saver if isinstance(saver, BaseCheckpointSaver) else None


def _place(key: str, snapshot: bytes) -> Place | None:
    """Returns None if the calling task has no other runs to mind, or `snapshot` is not its thread's."""
    config = current_config()
    if (saver := saver_of(config)) is None or (run := current_run(key)) is None:
        return None
    # A namespace has a part for each enclosing task, and a number after that of a task's second or later subgraph.
    settings = config["configurable"]
    parts = settings["checkpoint_ns"].split("|")[:-1]
    while parts and run.outer is not None:
        run = run.outer
        while parts.pop().isdigit() and parts:
            pass
    address = Address(id(saver), str(settings["thread_id"]), "|".join(parts), key)
    # LangGraph copies into the metadata the id of a checkpoint that the caller named. Such a run is a branch.
    if "checkpoint_id" in config.get("metadata", {}):
        note_branch(address)
        return None
    return Place(run, saver, address) if snapshot == run.snapshot else None


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
