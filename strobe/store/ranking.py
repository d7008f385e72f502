"""Queries for the first few records in an order, which take no longer in a large store.

The only ordered index is on `time`, for each kind and agent. So a *rank* is a record of a kind of its own, under the
same names as the record that it ranks, whose `time` is the measure to sort by.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from strobe.store.records import EXCERPT_BYTES, SIZE, SIZE_STEP

# With more agents than this, one pass over the index is quicker than a search for each.
MOST_MERGED = 200
NAMES = ("agent", "partner", "name")
EXCERPT = ("time", "length(data)", f"substr(data, 1, {EXCERPT_BYTES})")
# In format 1 a conversation is one record, and has no rank.
RANK_FORMAT_1 = f"""
    INSERT INTO strobe_records (kind, agent, partner, name, revision, time, data)
    SELECT '{SIZE}', agent, partner, name, 1, length(data), substr(data, 1, 0) FROM strobe_records
    WHERE kind = 'conversation' AND length(data) > {SIZE_STEP} ON CONFLICT DO NOTHING
"""


class Dialect(NamedTuple):
    indexed: str  # of a name: what the indexes hold
    folded: str  # of a name: text with its ASCII letters in lower case
    find: str  # the function that gives the place of one text in another
    contains: str  # of a name: the quickest test that it has the text of a LIKE pattern, in any case
    by_key: str  # what has a scan go through the index of names


def next_agent(dialect: Dialect) -> str:
    """Returns a statement that takes a kind and an agent, and selects the agent that follows it in the index."""
    agent, given = dialect.indexed.format("agent"), dialect.indexed.format("?")
    return f"SELECT agent FROM strobe_records WHERE kind = ? AND {agent} > {given} ORDER BY {agent} LIMIT 1"


def matching(
    dialect: Dialect, kind: str, agent: bytes | None, text: bytes, most: int | None
) -> tuple[str, list[object]]:
    """Returns a statement and its parameters, for the records whose partner or name has the text."""
    test, given = "kind = ?", list[object]([kind])
    if agent is not None:
        test, given = f"{test} AND agent = ?", [*given, agent]
    if text:
        pattern = b"%" + re.sub(rb"[%_!]", rb"!\g<0>", text) + b"%"
        either = " OR ".join(f"length({name}) > 0 AND {dialect.contains.format(name)}" for name in ("partner", "name"))
        test, given = f"{test} AND ({either})", [*given, pattern, pattern]
    limit = "" if most is None else f" LIMIT {most:d}"
    return f"SELECT {', '.join([*NAMES, *EXCERPT])} FROM strobe_records {dialect.by_key} WHERE {test}{limit}", given


def first(
    dialect: Dialect, kind: str, rank: str, measure: str, agents: Sequence[bytes] | None, text: bytes, most: int
) -> tuple[str, list[object]]:
    """Returns a statement and its parameters, for the names and excerpts of the records that rank highest."""
    test, given = "kind = ?", list[object]([rank])
    if text:
        tests = (f"{dialect.find}({dialect.folded.format(name)}, {dialect.folded.format('?')}) > 0" for name in NAMES)
        test, given = f"{test} AND ({' OR '.join(tests)})", [*given, *[text] * len(NAMES)]
    select, order = f"SELECT place, {measure} AS measure FROM strobe_records", f"ORDER BY measure DESC LIMIT {most:d}"
    if agents is None:
        places = f"{select} WHERE {test} {order}"
    else:
        each = f"SELECT * FROM ({select} WHERE {test} AND agent = ? {order}) AS part"
        places = f"SELECT * FROM ({' UNION ALL '.join([each] * len(agents))}) AS parts {order}"
        given = [value for agent in agents for value in (*given, agent)]
    # Subqueries, since a planner may do a join by reading every record.
    found = [f"(SELECT {name} FROM strobe_records WHERE place = top.place) AS {name}" for name in NAMES]
    same = " AND ".join(f"{dialect.indexed.format(name)} = {dialect.indexed.format(f'named.{name}')}" for name in NAMES)
    excerpt = [f"(SELECT {column} FROM strobe_records WHERE kind = ? AND {same})" for column in EXCERPT]
    # The limit keeps a planner from copying the subqueries of the names into each of their uses.
    named = f"SELECT measure, {', '.join(found)} FROM ({places}) AS top LIMIT {most:d}"
    statement = f"SELECT {', '.join([*NAMES, *excerpt])} FROM ({named}) AS named ORDER BY measure DESC"
    return statement, [*[kind] * len(EXCERPT), *given]
