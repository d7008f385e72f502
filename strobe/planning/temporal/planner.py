"""
Finds a temporal plan as a sequence of events, which a timeline then moves as early as they can go.

Two searches take turns. The first ends each action straight after its start, which is enough for most models and far
quicker. The second orders starts and ends freely, for models in which actions have to overlap.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from strobe.errors import LimitError
from strobe.planning._classical import Role, StateLimitReached, StateSpace, Timeline
from strobe.planning.budget import Budget
from strobe.planning.errors import Undecided
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.formulas import Atom
from strobe.planning.model.ground import Condition, conjunction
from strobe.planning.model.problems import Metric, Problem
from strobe.planning.numeric.endless import sure_to_end
from strobe.planning.numeric.improvement import best, improvements, patched
from strobe.planning.numeric.planner import no_plan
from strobe.planning.temporal.checker import check_temporal
from strobe.planning.temporal.events import OVERLAPPED, Events
from strobe.planning.temporal.footprints import Footprints
from strobe.planning.temporal.plan import SEPARATIONS, TemporalPlan, TimedStep

STATES_PER_TURN = 200
# The first search has this much fuel to itself, and after that four units for each that the second gets.
HEAD_START, SPLIT_HANDICAP = 2_000_000, 4
PROOF_STATES = 100_000
Steps = tuple[TimedStep, ...]


def solve(
    problem: Problem,
    budget: Budget,
    old: Sequence[Atom] = (),
    one_at_a_time: bool = False,
    separations: Sequence[float] = SEPARATIONS,
) -> TemporalPlan:
    """
    Returns a plan, which keeps what it can of the `old` steps. It uses the first of `separations` that gives one.

    With `one_at_a_time`, its steps overlap only if the sequence that is found cannot be timed otherwise.
    """
    for separation in separations:
        with budget.scope():
            if candidates := _Planner(problem, budget, one_at_a_time, separation).candidates(old):
                break
            if separation == separations[0] and _has_no_plan(problem, budget):
                raise no_plan(problem, budget)
    else:
        tight = "a deadline or a duration" if problem.timed_literals else "a duration"
        raise Undecided(
            f"no plan was found, but one may exist: {tight} may be too tight, or the model may need a concurrency that "
            "the search cannot find, such as a step that overlaps itself, events at one instant, or a duration between "
            "its bounds"
        )

    def check(steps: Steps) -> float | None:
        score = check_temporal(problem, steps, budget)
        return TemporalPlan(steps).makespan if problem.objective is None else score

    steps, score = best(candidates, check, problem.objective)
    return TemporalPlan(steps, None if problem.objective in (None, Metric(problem.clock)) else score)


def _none_running(events: Events, grounding: Grounding) -> Condition:
    running = tuple(fact for fact, atom in enumerate(grounding.facts) if atom.name in events.running)
    return conjunction([grounding.goal, Condition(negative=running)])


def _has_no_plan(problem: Problem, budget: Budget) -> bool:
    """Returns True only if no order of events reaches the goal, even with time left out."""
    if not (events := Events(problem, lenient=True)).exhaustive:
        return False
    grounding = Grounding(events.problem, budget)
    task = grounding.task._replace(goal=_none_running(events, grounding))
    space = StateSpace(task, budget)
    if space.estimate(task.init) is None:
        return True
    with suppress(StateLimitReached):
        goal = Condition(choices=((task.goal, grounding.condition(OVERLAPPED)),))
        return space.search(task.init, goal, None, PROOF_STATES, landmarks=False) is None
    return False


class _Planner:
    def __init__(self, problem: Problem, budget: Budget, one_at_a_time: bool, separation: float) -> None:
        self._problem, self._budget, self._one_at_a_time, self._separation = problem, budget, one_at_a_time, separation
        self._events = events = Events(problem)
        self._grounding = grounding = Grounding(events.problem, budget)
        self._start = grounding.task.init
        self._timed = [index for index in map(grounding.find, events.timed) if index is not None]
        ends = {name: event.partner for name, event in events.events.items() if event.role == Role.START}
        self._whole = StateSpace(grounding.task, budget, grounding.paired(ends))

    @cached_property
    def _split(self) -> StateSpace:
        return StateSpace(
            self._grounding.task._replace(goal=_none_running(self._events, self._grounding)), self._budget
        )

    def _timeline(self, space: StateSpace, one_at_a_time: bool = False) -> Timeline:
        return Timeline(space, Footprints(self._events, self._grounding, one_at_a_time), self._timed, self._separation)

    def candidates(self, old: Sequence[Atom]) -> list[Steps]:
        """Returns plans to choose among, or none if both searches end without one."""
        plan = patched(self._grounding, self._whole, self._operators(old)) if old else None
        if plan is not None and (kept := self._scheduled(self._whole, [plan])):
            return kept
        with sure_to_end(self._problem, self._budget):
            found = self._search()
        if found is None:
            return []
        space, plan = found
        plans = [space.trim(self._start, plan)]
        if space is self._whole:
            plans.append(space.trim(self._start, space.improve(self._start, plans[0])))
            plans += improvements(self._grounding, space, plans[-1])
        return self._scheduled(space, plans) or self._scheduled(space, [plan])

    def _operators(self, steps: Sequence[Atom]) -> Iterator[int]:
        names: dict[str, list[str]] = {}
        for name, event in self._events.events.items():
            names.setdefault(event.name, []).extend([name] if event.role != Role.END else [])
        for step in steps:
            indexes = (self._grounding.find(Atom(name, *step.arguments)) for name in names.get(step.name, ()))
            yield from [index for index in indexes if index is not None][:1]

    def _searching(self, split: bool) -> Generator[None, None, tuple[StateSpace, list[int]] | None]:
        """Searches, and yields after every few states."""
        space = self._split if split else self._whole
        search = space.begin_search(self._start, self._timeline(space) if split or self._timed else None, not split)
        limit = 0
        while search is not None:
            try:
                plan = search.resume(limit := limit + STATES_PER_TURN)
            except StateLimitReached:
                yield
            else:
                return None if plan is None else (space, plan)
        return None

    def _search(self) -> tuple[StateSpace, list[int]] | None:
        searches = {split: self._searching(split) for split in (False, True)}
        spent = {False: 0, True: HEAD_START}
        while searches:
            split, before = min(searches, key=spent.__getitem__), self._budget.spent
            try:
                next(searches[split])
            except StopIteration as end:
                if end.value is not None:
                    return end.value  # type: ignore[no-any-return]
                del searches[split]
            except LimitError as error:
                if False in searches:
                    raise
                hint = "none was found without overlap, so the model may need concurrency"
                raise type(error)(f"{error.message}; {hint}") from None
            spent[split] += (self._budget.spent - before) * (SPLIT_HANDICAP if split else 1)
        return None

    def _scheduled(self, space: StateSpace, plans: list[list[int]]) -> list[Steps]:
        """Returns those of the sequences that can be timed, with their times."""
        for one_at_a_time in (True, False) if self._one_at_a_time and space is self._whole else (False,):
            timeline = self._timeline(space, one_at_a_time)
            schedules = [timeline.schedule(self._start, plan) for plan in dict.fromkeys(map(tuple, plans))]
            if found := [self._steps(schedule) for schedule in schedules if schedule is not None]:
                return sorted(found, key=len)
        return []

    def _steps(self, schedule: list[tuple[int, float, float | None]]) -> Steps:
        steps = []
        for operator, start, duration in sorted(schedule, key=lambda entry: entry[1]):
            step = self._grounding.step(operator)
            steps.append(TimedStep(start, Atom(self._events.events[step.name].name, *step.arguments), duration))
        return tuple(steps)
