"""`Knowledge`: each method is one turn that calls library/logic.scm."""

from __future__ import annotations

import os
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Mapping
from itertools import islice
from typing import Any, Literal, TypeAlias, cast

# Loaded now, since a child of `os.fork` would wait for ever for another thread's first query to finish importing it.
import strobe.logic_library  # noqa: F401
from strobe.environment import Environment, Limits, call_library, call_library_async
from strobe.errors import EvalError
from strobe.logic.patterns import row_pattern
from strobe.logic.proofs import Proof, proof_from_steps
from strobe.values import Suspended, Symbol, Term

Dialect: TypeAlias = Literal["auto", "iso", "article"]
Goal: TypeAlias = str | Term | Symbol
Bindings: TypeAlias = Mapping[str, Any] | None
Solution: TypeAlias = dict[str, Any]
Ranking: TypeAlias = list[tuple[Solution, float]]
Rows: TypeAlias = Iterable[tuple[Any, ...] | list[Any]]
File: TypeAlias = str | os.PathLike[str] | None
Arguments: TypeAlias = tuple[Any, ...]

DIALECTS = {name: Symbol(name) for name in ("auto", "iso", "article")}
PROOF = Symbol("proof")
BATCH = 1_000  # rows


class Knowledge:
    """The Prolog clauses of an environment, which is made if none is given. It keeps nothing of its own.

    A goal is text or a `Term`. Its variables get values from keyword arguments, or from a mapping after the goal.
    Those values are data, and are never parsed: a `str` is a string, and a `Symbol` an atom.
    """

    __slots__ = ("_dialect", "_environment")

    def __init__(self, environment: Environment | None = None, *, dialect: Dialect = "auto") -> None:
        if not isinstance(environment, Environment | None):
            raise TypeError(f"expected a strobe.Environment, not {type(environment).__name__}; consult() takes text")
        self._environment = Environment() if environment is None else environment
        self._dialect = _checked_dialect(dialect)

    @property
    def environment(self) -> Environment:
        return self._environment

    def fork(self, *, limits: Limits | None = None) -> Knowledge:
        """The knowledge of a fork of the environment."""
        return Knowledge(self._environment.fork(limits=limits), dialect=cast(Dialect, self._dialect.name))

    def consult(
        self, text: str, *, file: File = None, dialect: Dialect | None = None, limits: Limits | None = None
    ) -> None:
        """Adds the clauses and runs the directives, all of them or none. `file` is for error reports."""
        self._turn("%consult", self._program(text, file, dialect), limits)

    def holds(self, goal: Goal, bindings: Bindings = None, /, *, limits: Limits | None = None, **named: Any) -> bool:
        """Whether the goal can be proved."""
        question = self._question(goal, bindings, named)
        return call_library(self._environment, "%holds", *question, limits=limits, finish=_finished) is True

    def first(
        self, goal: Goal, bindings: Bindings = None, /, *, limits: Limits | None = None, **named: Any
    ) -> Solution | Any | None:
        """The other variables' values in the first solution, which may be an empty dict, or else None.

        If the proof calls `suspend`, it is a `Suspended`, and the environment's `resume` gives the solution.
        """
        question = self._question(goal, bindings, named)
        return call_library(self._environment, "%first-solution", *question, limits=limits)

    def solutions(
        self, goal: Goal, bindings: Bindings = None, /, *, limits: Limits | None = None, **named: Any
    ) -> Generator[Solution, None, None]:
        """Each solution as `first` gives it, in a turn of its own. Closing or dropping the iterator ends the query."""
        return self._each(self._question(goal, bindings, named), limits)

    def proof(
        self, goal: Goal, bindings: Bindings = None, /, *, limits: Limits | None = None, **named: Any
    ) -> Proof | None:
        """How the first solution is proved, or None."""
        steps = self._turn("%query-answer", (PROOF, *self._question(goal, bindings, named)), limits)
        return proof_from_steps(steps) if steps else None

    def nearest(
        self, goal: Goal, bindings: Bindings = None, /, *, k: int = 10, limits: Limits | None = None, **named: Any
    ) -> Ranking:
        """The `k` solutions that are nearest the embedding in the goal, best first, each with its cosine."""
        question = Term("nearest", k), *self._question(goal, bindings, named)
        return _ranking(self._turn("%query-answer", question, limits))

    def add_facts(self, name: str, rows: Rows, *, limits: Limits | None = None) -> None:
        """Asserts a fact of that name with each row as its arguments, all of them or none."""
        self._turn("%change-facts", _facts("$add_facts", name, rows, list), limits)

    def retract_facts(self, name: str, rows: Rows, *, limits: Limits | None = None) -> int:
        """Retracts every fact that matches a row, and returns their number. An embedding matches no similar one."""
        return int(self._turn("%change-facts", _facts("$retract_facts", name, rows, row_pattern), limits))

    async def consult_async(
        self, text: str, *, file: File = None, dialect: Dialect | None = None, limits: Limits | None = None
    ) -> None:
        """Like each `_async` twin, it may call coroutines, and lets the event loop run during a long turn."""
        await self._turn_async("%consult", self._program(text, file, dialect), limits)

    async def holds_async(
        self, goal: Goal, bindings: Bindings = None, /, *, limits: Limits | None = None, **named: Any
    ) -> bool:
        return await self._turn_async("%holds", self._question(goal, bindings, named), limits) is True

    async def first_async(
        self, goal: Goal, bindings: Bindings = None, /, *, limits: Limits | None = None, **named: Any
    ) -> Solution | Any | None:
        question = self._question(goal, bindings, named)
        return await call_library_async(self._environment, "%first-solution", *question, limits=limits)

    def solutions_async(
        self, goal: Goal, bindings: Bindings = None, /, *, limits: Limits | None = None, **named: Any
    ) -> AsyncGenerator[Solution, None]:
        return self._each_async(self._question(goal, bindings, named), limits)

    async def proof_async(
        self, goal: Goal, bindings: Bindings = None, /, *, limits: Limits | None = None, **named: Any
    ) -> Proof | None:
        steps = await self._turn_async("%query-answer", (PROOF, *self._question(goal, bindings, named)), limits)
        return proof_from_steps(steps) if steps else None

    async def nearest_async(
        self, goal: Goal, bindings: Bindings = None, /, *, k: int = 10, limits: Limits | None = None, **named: Any
    ) -> Ranking:
        question = Term("nearest", k), *self._question(goal, bindings, named)
        return _ranking(await self._turn_async("%query-answer", question, limits))

    async def add_facts_async(self, name: str, rows: Rows, *, limits: Limits | None = None) -> None:
        await self._turn_async("%change-facts", _facts("$add_facts", name, rows, list), limits)

    async def retract_facts_async(self, name: str, rows: Rows, *, limits: Limits | None = None) -> int:
        return int(await self._turn_async("%change-facts", _facts("$retract_facts", name, rows, row_pattern), limits))

    def _each(self, question: Arguments, limits: Limits | None) -> Generator[Solution, None, None]:
        query, solution = self._turn("%start-solutions", question, limits)
        while solution is not None:
            yield solution
            solution = self._turn("%next-solution", (query,), limits)

    async def _each_async(self, question: Arguments, limits: Limits | None) -> AsyncGenerator[Solution, None]:
        query, solution = await self._turn_async("%start-solutions", question, limits)
        while solution is not None:
            yield solution
            solution = await self._turn_async("%next-solution", (query,), limits)

    def _turn(self, procedure: str, arguments: Arguments, limits: Limits | None) -> Any:
        return call_library(self._environment, procedure, *arguments, limits=limits, finish=_finished)

    async def _turn_async(self, procedure: str, arguments: Arguments, limits: Limits | None) -> Any:
        return await call_library_async(self._environment, procedure, *arguments, limits=limits, finish=_finished)

    def _program(self, text: str, file: File, dialect: Dialect | None) -> Arguments:
        if not isinstance(text, str):
            raise TypeError(f"consult takes Prolog text, not {type(text).__name__}")
        if text.endswith(".pl") and not any(mark in text for mark in ("\n", "%", "//")):  # so it is in no comment
            raise ValueError(f"consult takes Prolog text, not a file's name; pass Path({text!r:.200}).read_text()")
        chosen = self._dialect if dialect is None else _checked_dialect(dialect)
        return text, False if file is None else str(file), chosen

    def _question(self, goal: Goal, bindings: Bindings, named: dict[str, Any]) -> Arguments:
        if type(goal) is str and bindings is None and not named:
            return goal, self._dialect
        if not isinstance(goal, (str, Term, Symbol)):
            raise TypeError(f"a goal is text, a Term or a Symbol, not {type(goal).__name__}")
        if bindings is not None:
            if not (isinstance(bindings, Mapping) and all(isinstance(name, str) for name in bindings)):
                raise TypeError(f"bindings must be a dict from the names of variables to values, not {bindings!r}")
            named = dict(**bindings, **named)
        question: Arguments = goal, self._dialect
        for binding in named.items():
            question += binding
        return question


def _checked_dialect(dialect: str) -> Symbol:
    if dialect not in DIALECTS:
        raise ValueError(f'dialect must be "auto", "iso" or "article", not {dialect!r}')
    return DIALECTS[dialect]


def _facts(action: str, name: str, rows: Rows, convert: Callable[[Any], object]) -> Arguments:
    rows = list(rows)  # before the turn, so that they may come from a query of this knowledge
    for row in rows:
        if not isinstance(row, (tuple, list)):
            raise TypeError(f"a row is a tuple or a list of a fact's arguments, not {row!r}")
    remaining = map(convert, rows)
    return Symbol(action), Symbol(name), lambda: list(islice(remaining, BATCH))


def _ranking(answers: list[list[Any]]) -> Ranking:
    return [({name.name: value for name, value in bindings}, score) for score, *bindings in answers]


def _finished(result: Any) -> Any:
    """Runs before the commit. A `Suspended` is true in Python, and would pass for an answer."""
    if type(result) is Suspended:
        raise EvalError("suspend: of the methods of Knowledge, only first can be suspended")
    return result
