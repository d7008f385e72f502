"""Carries a plan out, in a loop that perceives, mends the plan and acts."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, field
from inspect import isawaitable, iscoroutine
from typing import Any

from strobe.errors import LimitError
from strobe.planning.budget import Budget, or_default
from strobe.planning.errors import ModelError, StepFailed
from strobe.planning.execution.changes import Repair
from strobe.planning.execution.continuous import Mend
from strobe.planning.execution.monitoring import Monitor
from strobe.planning.execution.online_planner import OnlinePlanner
from strobe.planning.execution.percepts import perceived
from strobe.planning.execution.replanning import Replanner
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem, State
from strobe.planning.plans.plan import Plan

# A function of the step, or for each action a function of the step's arguments.
Perform = Callable[[Atom], object] | Mapping[str, Callable[..., object]]
Planner = Problem | Plan | OnlinePlanner[Any]
Call = tuple[Callable[..., Any], tuple[object, ...]]


@dataclass
class Execution:
    """The steps that were done, those that failed and why, and the changes made to the plan, each in order."""

    done: list[Atom] = field(default_factory=list)
    failed: list[tuple[Atom, str]] = field(default_factory=list)
    changes: list[Repair | Mend] = field(default_factory=list)


def execute(
    planner: Planner,
    perform: Perform,
    perceive: Callable[[], Any] | None = None,
    *,
    attempts: int = 2,
    max_steps: int = 10_000,
    budget: Budget | None = None,
) -> Execution:
    """
    Acts until the goal holds. `planner` is a `Monitor`, a `ContinuousPlanner`, or a problem of any kind, which
    is solved and repaired within `budget`. A plan is followed as it is, without repair.

    A step fails if `perform` returns False or raises `StepFailed`, or if it is seen to change nothing. One that has
    failed `attempts` times running is avoided. Without `perceive`, steps are taken to have their usual effects.
    """
    run = _Run(perform, perceive, attempts, max_steps)
    calls = run.calls(planner, budget)
    result: object = None
    while (call := calls.send(result)) is not None:
        try:
            result = call[0](*call[1])
        except StepFailed as failure:
            result = failure
        if isawaitable(result):
            if iscoroutine(result):
                result.close()  # or Python would also warn that it was never awaited
            raise TypeError("an async function needs execute_async")
    return run.record


async def execute_async(
    planner: Planner,
    perform: Perform,
    perceive: Callable[[], Any] | None = None,
    *,
    attempts: int = 2,
    max_steps: int = 10_000,
    budget: Budget | None = None,
) -> Execution:
    """Does what `execute` does, but the functions may be coroutines, and a long search lets the event loop run."""
    from strobe.planning.time_slicing import in_slices

    run = _Run(perform, perceive, attempts, max_steps)
    calls = run.calls(planner, budget)
    result: object = None
    while (call := await in_slices(calls.send, result)) is not None:
        try:
            result = await call_async(call[0], *call[1])
        except StepFailed as failure:
            result = failure
    return run.record


async def call_async(function: Callable[..., Any], *arguments: object) -> Any:
    result = getattr(function, "call_async", function)(*arguments)
    return await result if isawaitable(result) else result


def _planner_for(problem: Problem, budget: Budget) -> OnlinePlanner[Repair] | Replanner:
    if problem.kind == "temporal":
        from strobe.planning.execution.temporal_monitoring import TemporalMonitor

        return TemporalMonitor(problem, budget=budget, one_at_a_time=True)
    if problem.kind in ("classical", "derived", "numeric"):
        return Monitor(problem, budget=budget)
    if problem.kind == "hierarchical":
        from strobe.planning.execution.hierarchical_replanning import TreeReplanner

        return TreeReplanner(problem, budget)
    from strobe.planning.execution.uncertain_replanning import BeliefReplanner, PolicyReplanner

    return (PolicyReplanner if problem.kind == "fully-observable" else BeliefReplanner)(problem, budget)


class _Run:
    """One execution. Its generators yield each call to make and are sent the result, so they serve sync and async."""

    def __init__(self, perform: Perform, perceive: Callable[[], Any] | None, attempts: int, max_steps: int) -> None:
        if attempts < 1 or max_steps < 1:
            raise ValueError("attempts and max_steps must be at least 1")
        if isinstance(perform, Mapping):
            perform = {name.lower(): function for name, function in perform.items()}
        self.perform, self.perceive, self.attempts, self.max_steps = perform, perceive, attempts, max_steps
        self.record = Execution()

    def calls(self, planner: Planner, budget: Budget | None) -> Generator[Call | None, Any, None]:
        """Yields each function to call with its arguments, and None at the end."""
        if isinstance(planner, Problem):
            if self.perceive is None and planner.kind in ("fully-observable", "partially-observable"):
                raise ModelError(f"a {planner.kind} problem needs a function that perceives")
            budget = or_default(budget)
            with budget.scope():
                yield from self._run_planner(_planner_for(planner, budget))
        elif budget is not None:
            raise ValueError("a budget goes with a problem: a planner has its own, and a plan needs none")
        else:
            yield from self._follow(planner) if isinstance(planner, Plan) else self._run_planner(planner)
        yield None

    def _require_functions(self, names: Iterable[str]) -> None:
        for name in names:
            if isinstance(self.perform, Mapping) and name not in self.perform:
                raise ModelError(f"no function is given for the action {name}")

    def _attempt(self, step: Atom) -> Generator[Call, Any, str | None]:
        """Performs the step once. Returns why it failed, or None if it worked."""
        if len(self.record.done) + len(self.record.failed) == self.max_steps:
            raise LimitError(f"the goal does not hold after {self.max_steps:,} steps")
        perform = self.perform
        result = yield (perform[step.name], step.arguments) if isinstance(perform, Mapping) else (perform, (step,))
        return result.message if isinstance(result, StepFailed) else "it failed" if result is False else None

    def _run_planner(self, planner: OnlinePlanner[Any] | Replanner) -> Generator[Call, Any, None]:
        domain = planner.problem.domain
        self._require_functions([*domain.actions_by_name, *(action.name for action in domain.durative_actions)])
        failures: Counter[Atom] = Counter()
        sees_all = planner.problem.kind not in ("sensorless", "partially-observable")
        if self.perceive is not None and sees_all:
            planner.perceive((yield self.perceive, ()))
        while True:
            self.record.changes += iter(planner.mend, None)
            if (step := planner.next_step()) is None:
                return
            before = planner.state, planner.values
            if (reason := (yield from self._attempt(step))) is None:
                planner.advance()
            expected = planner.state, planner.values
            if self.perceive is not None and (sees_all or reason is None):
                planner.perceive((yield self.perceive, ()))
            if (planner.state, planner.values) == before != expected:
                reason = "it changed nothing"
            if reason is None:
                self.record.done.append(step)
                del failures[step]
            else:
                self.record.failed.append((step, reason))
                failures[step] += 1
                if failures[step] >= self.attempts:
                    planner.avoid(step)

    def _follow(self, plan: Any) -> Generator[Call, Any, None]:
        seen: State = frozenset()
        if plan.kind == "conditional":
            if self.perceive is None:
                raise ValueError("a conditional plan needs a function that perceives")
            self._require_functions(node.step.name for node in plan.nodes)
            steps = plan.follow(lambda atom: atom in seen)
        else:
            steps = plan.steps
            self._require_functions(step.name for step in steps)
        for step in steps:
            for _ in range(self.attempts):
                if (reason := (yield from self._attempt(step))) is None:
                    break
                self.record.failed.append((step, reason))
            else:
                raise StepFailed(f"step {len(self.record.done) + 1}, {step}: {reason}")
            self.record.done.append(step)
            if self.perceive is not None:
                seen = perceived(seen, (yield self.perceive, ()))
