"""
Monitors a temporal plan. It keeps a clock, and the steps that have started and not yet ended.

To check or repair the rest of the plan, it poses a problem that begins now, in which each running step is an action
that has to start at once.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

from strobe.planning.budget import within_python_limits
from strobe.planning.errors import InvalidPlan, NoPlan
from strobe.planning.execution.changes import Repair, compared
from strobe.planning.execution.numeric_monitoring import NumericMonitor
from strobe.planning.execution.online_planner import steps_of
from strobe.planning.execution.percepts import Fact
from strobe.planning.model.formulas import TRUE, And, Atom, AtStart, Forall, Formula, Or, When, substitute, walk
from strobe.planning.model.problems import Action, DurativeAction, Problem, TimedLiteral
from strobe.planning.model.semantics import bindings, holds, schema_for
from strobe.planning.model.worlds import Exact, World, exact, plain
from strobe.planning.plans.plan import Plan
from strobe.planning.temporal import planner
from strobe.planning.temporal.checker import Running, check_temporal, started
from strobe.planning.temporal.plan import SEPARATION, SEPARATIONS, TemporalPlan, TimedStep

RESUMING = Atom("running steps may resume")


def _end(timed: TimedStep) -> Exact:
    return exact(timed.start) + exact(timed.duration or 0)


def _shifted(timed: TimedStep, by: Exact) -> TimedStep:
    return timed._replace(start=plain(exact(timed.start) + by))


class _Moment(NamedTuple):
    """
    `literals` are the timed literals still to come, in order, and `latest` is the time of the last event.

    `failed` holds the steps that were cut short and are yet to be reported, each with the reason.
    """

    now: Exact
    world: World
    running: tuple[Running, ...]
    literals: tuple[TimedLiteral, ...]
    latest: Exact | None = None
    failed: tuple[tuple[Atom, str], ...] = ()

    def at(self, time: Exact) -> "_Moment":
        """Returns the moment after all the ends and the timed literals up to `time`."""
        moment = self
        while True:
            times = [
                *(_end(each.timed) for each in moment.running),
                *(exact(each.time) for each in moment.literals[:1]),
            ]
            if time > moment.now and min(times, default=time) > moment.now:
                moment = moment.without_broken()
            if not times or min(times) > time:
                return moment._replace(now=time)
            moment = moment._happening(min(times))

    def _happening(self, time: Exact) -> "_Moment":
        world, failed, literals = self.world, list(self.failed), self.literals
        for timed, action, began in (each for each in self.running if _end(each.timed) == time):
            try:
                if (missing := world.lacks(action.at_end, {})) is not None:
                    raise InvalidPlan(f"it needs {missing}, which does not hold")
                world = world.after(world.changes(action.end_effect, {}, began))
            except InvalidPlan as fault:
                failed.append((timed.step, f"{timed.step} could not end: {fault.message}"))
        while literals and exact(literals[0].time) == time:
            world, literals = world.after(world.changes(literals[0].effect, {})), literals[1:]
        running = tuple(each for each in self.running if _end(each.timed) > time)
        return _Moment(time, world, running, literals, time, tuple(failed))

    def without_broken(self) -> "_Moment":
        """Returns the moment without the running steps whose invariants do not hold, which have failed."""
        running, failed = [], list(self.failed)
        for each in self.running:
            if (missing := self.world.lacks(each.action.over_all, {})) is None:
                running.append(each)
            else:
                failed.append((each.timed.step, f"{each.timed.step} needs {missing} throughout"))
        return self._replace(running=tuple(running), failed=tuple(failed))

    def quiet(self) -> "_Moment":
        """Returns the first moment from this one that is separated from the events before it."""
        moment = self
        while moment.latest is not None and moment.now < moment.latest + exact(SEPARATION):
            moment = moment.at(moment.latest + exact(SEPARATION))
        return moment


class TemporalMonitor(NumericMonitor):
    """With `one_at_a_time`, the steps of its own plans overlap only where they have to."""

    def __init__(self, *arguments: Any, one_at_a_time: bool = False, **options: Any) -> None:
        self._one_at_a_time = one_at_a_time
        super().__init__(*arguments, **options)

    def _adopt(self, plan: Plan | Iterable[Fact] | None) -> None:
        if not isinstance(plan, TemporalPlan):
            plan = planner.solve(
                self.problem, self._budget, () if plan is None else steps_of(plan), self._one_at_a_time
            )
        else:
            check_temporal(self.problem, plan.timed_steps, self._budget)
        self._timed = tuple(sorted(plan.timed_steps, key=lambda timed: timed.start))
        literals = tuple(sorted(self.problem.timed_literals, key=lambda literal: literal.time))
        self._clock = _Moment(0, self._world, (), literals)

    @property
    def _moment(self) -> _Moment:
        return self._clock._replace(world=self._world)

    @property
    def now(self) -> float:
        """The time that has passed since the plan began."""
        return plain(self._clock.now)

    @property
    def running(self) -> tuple[TimedStep, ...]:
        """The steps that have started and not yet ended."""
        return tuple(each.timed for each in self._clock.running)

    @property
    def timed_steps(self) -> tuple[TimedStep, ...]:
        """The steps that have yet to start, with their times."""
        return self._timed

    @property
    def steps(self) -> tuple[Atom, ...]:
        return tuple(timed.step for timed in self._timed)

    def wait(self, time: float) -> None:
        """Lets time pass in which no step starts. If the next step is then overdue, all that are left move later."""
        if not 0 <= time < inf:
            raise ValueError(f"time must be a number from 0, not {time!r}")
        self._budget.renew()
        with within_python_limits():
            self._move_to(self._moment.at(self._clock.now + exact(time)))
            if self._timed and exact(self._timed[0].start) < self._clock.now:
                delay = self._moment.quiet().now - exact(self._timed[0].start)
                self._timed = tuple(_shifted(timed, delay) for timed in self._timed)
        self._surprised = True
        self._invalidate()

    def _move_to(self, moment: _Moment) -> None:
        self._clock, self._world = moment, moment.world

    def _after_start(self, timed: TimedStep) -> _Moment:
        moment = self._moment.at(exact(timed.start))
        world, running, action = moment.world, moment.running, schema_for(self.problem, timed.step)
        if isinstance(action, Action):
            return moment._replace(world=world.following(action, timed.step), latest=moment.now)
        begun = started(world, timed, action)
        if (missing := world.lacks(begun.action.at_start, {})) is not None:
            raise InvalidPlan(f"the start of {timed.step} needs {missing}, which does not hold")
        world = world.after(world.changes(begun.action.start_effect, {}))
        return moment._replace(world=world, running=(*running, begun), latest=moment.now)

    def _drop_first(self) -> None:
        """Starts the next step, and runs the clock until another is due or nothing is running."""
        moment, rest = self._after_start(self._timed[0]), self._timed[1:]
        idle = max([moment.now, *(_end(each.timed) for each in moment.running)])
        self._move_to(moment.at(min(idle, exact(rest[0].start)) if rest else idle))
        self._timed = rest

    def _mend(self) -> Repair | None:
        if self._surprised:
            self._clock = self._moment.without_broken()
        if not (failed := self._clock.failed):
            return super()._mend()
        old = self.steps
        self._invalidate()
        super()._mend()
        self._clock = self._clock._replace(failed=())
        repair = compared(failed[0][1], old, self.steps)
        return repair._replace(dropped=(*(step for step, _ in failed), *repair.dropped))

    def _check_rest(self) -> None:
        if self._watch == "plan" or not self._timed:
            self._check(self._timed)
            return
        after = self._after_start(self._timed[0])._replace(failed=())
        # A step that starts at the same time may yet supply an invariant.
        if all(timed.start > self._timed[0].start for timed in self._timed[1:2]):
            for _, reason in after.without_broken().failed:
                raise InvalidPlan(reason)

    def _check(self, steps: tuple[TimedStep, ...]) -> None:
        problem, resumed = self._posed(self._moment, keeps_clock=True)
        check_temporal(problem, (*resumed, *steps), self._budget)

    def _skip_what_is_done(self) -> None:
        for skipped in range(len(self._timed), 0, -1):
            with suppress(InvalidPlan):
                self._check(self._timed[skipped:])
                self._timed = self._timed[skipped:]
                return

    def _repair(self) -> None:
        moment = self._moment.quiet()
        problem, resumed = self._posed(moment, keeps_clock=False)
        old = (*(timed.step for timed in resumed), *self.steps)
        # Only the usual separation from the end of RESUMING makes the running steps resume at once.
        separations = (SEPARATION,) if resumed else SEPARATIONS
        try:
            plan = planner.solve(problem, self._budget, old, self._one_at_a_time, separations)
        except NoPlan:
            raise self._no_plan() from None
        names = {timed.step for timed in resumed}
        self._timed = tuple(_shifted(timed, moment.now) for timed in plan.timed_steps if timed.step not in names)

    def _posed(self, moment: _Moment, keeps_clock: bool) -> tuple[Problem, list[TimedStep]]:
        """
        Returns the problem that is left at a moment, and the steps in it that stand for those that are running.

        Its times count from the moment, unless it `keeps_clock`.
        """
        problem, origin = self._from_now(moment.world), 0 if keeps_clock else moment.now
        literals = [TimedLiteral(exact(time) - origin, effect) for time, effect in moment.literals]
        actions, steps, done = [], [], []
        for number, each in enumerate(moment.running):
            twins = " too" * sum(other.timed == each.timed for other in moment.running[:number])
            step = Atom(f"{each.timed.step} since {each.timed.start}{twins}")
            left, action = _end(each.timed) - moment.now, each.action
            effect = _settled(action.end_effect, each.began)
            actions.append(
                DurativeAction(step.name, (), left, RESUMING & ~step, action.over_all, action.at_end, step, effect)
            )
            steps.append(TimedStep(plain(moment.now - origin), step, plain(left)))
            done.append(step)
        if actions:
            literals.append(TimedLiteral(moment.now - origin + exact(SEPARATION), ~RESUMING))
        domain = replace(problem.domain, durative_actions=[*problem.domain.durative_actions, *actions])
        changes = {"init": problem.init | {RESUMING}, "goal": And((problem.goal, *done))}
        return replace(problem, domain=domain, timed_literals=tuple(literals), **changes), steps  # type: ignore[arg-type]


def _settled(formula: Formula, began: World) -> Formula:
    """Returns the effect at a step's end, with each `AtStart` replaced by its truth in the state `began`."""
    if not any(isinstance(part, AtStart) for part in walk(formula)):
        return formula
    match formula:
        case And():
            return And(tuple(_settled(part, began) for part in formula.parts))
        case When():
            return When(_settled(formula.condition, began), _settled(formula.effect, began))
        case Forall():
            cases = bindings(began.problem, formula.parameters, {})
            return And(tuple(_settled(substitute(formula.body, case), began) for case in cases))
    assert isinstance(formula, AtStart)
    return TRUE if holds(began.problem, formula.condition, began, {}) else Or()
