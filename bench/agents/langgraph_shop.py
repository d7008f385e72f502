"""The shop workload on LangGraph: a graph of one node, a thread for each conversation, and its SQLite checkpointer."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

from bench.workloads import shop

# Strobe traces nothing either.
os.environ["LANGSMITH_TRACING"] = os.environ["LANGCHAIN_TRACING_V2"] = "false"


class State(TypedDict, total=False):
    turn: list[Any]
    customer: dict[str, Any]
    answer: list[Any] | None


def serve(state: State) -> State:
    customer = state.get("customer") or shop.new_state()
    return {"answer": shop.step(customer, state["turn"]), "customer": customer}


def play(script: list[tuple[int, list[Any]]], path: Path) -> tuple[list[Any], float]:
    """The answer to each turn, and the seconds that the turns took."""
    with closing(sqlite3.connect(path, check_same_thread=False)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        graph = StateGraph(State).add_node(serve).add_edge(START, "serve").compile(SqliteSaver(connection))
        start = time.perf_counter()
        # "exit" is the cheapest mode in which a turn is durable when `invoke` returns.
        answers = [
            graph.invoke({"turn": turn}, {"configurable": {"thread_id": f"customer-{customer}"}}, durability="exit")
            for customer, turn in script
        ]
        return [state["answer"] for state in answers], time.perf_counter() - start
