"""
Checks a temporal plan by the rules of PDDL 2.1, in exact arithmetic.

The events of one time all see the state before it, and none may change what another reads or changes. Any positive
separation is enough. The goal must hold once every step has ended and every timed literal has come.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby
from math import inf
from typing import NamedTuple

from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan
from strobe.planning.model.formulas import (
    TRUE,
    And,
    Atom,
    AtStart,
    Binding,
    Comparison,
    Exists,
    Forall,
    Formula,
    Update,
    When,
    children,
    substitute,
    terms_in,
    terms_of,
)
from strobe.planning.model.problems import Action, DurativeAction, Problem
from strobe.planning.model.semantics import bindings, schema_for
from strobe.planning.model.worlds import RELATIONS, Changes, Exact, World, exact, plain
from strobe.planning.temporal.plan import TimedStep

# A duration such as a third can only be written rounded, and planners commonly write three decimals.
ROUNDING, FINE_ROUNDING = Fraction(1, 2_000), Fraction(1, 10**9)
EVENT_FUEL, READ_FUEL, READ_BYTES = 8_000, 200, 400
Item = tuple[str, Atom]  # "fact" or "term", and which


class Running(NamedTuple):
    """A durative step that has started in the state `began`. `action` has the step's objects and duration filled in."""

    timed: TimedStep
    action: DurativeAction
    began: World


@dataclass(eq=False)
class _Event:
    name: str
    condition: Formula
    effect: Formula
    began: World | None = None
    is_timed: bool = False
    reads: set[Item] = field(default_factory=set)


def _unrounded(duration: Exact, limit: Comparison, value: Exact) -> Exact:
    """Returns the `value` of a bound if the duration is that value rounded, or else the duration."""
    tolerance = FINE_ROUNDING if RELATIONS[limit.operator](duration, value) else ROUNDING
    return value if "=" in limit.operator and -tolerance <= duration - value <= tolerance else duration


def started(world: World, timed: TimedStep, action: DurativeAction) -> Running:
    """Returns a step as it starts in `world`. Raises `InvalidPlan` if its duration is not allowed there."""
    if timed.duration is None:
        raise InvalidPlan(f"{timed.step} is durative, and needs a [DURATION]")
    binding, duration = action.binding(timed.step), exact(timed.duration)
    limits = [substitute(limit, binding) for limit in action.bounds]
    values = []
    for limit in action.bounds:
        if (value := world.value(limit.right, binding)) is None:
            raise InvalidPlan(f"the duration of {timed.step} has no value: {substitute(limit, binding)}")
        values.append(value)
        duration = _unrounded(duration, limit, value)
    for limit in action.late_bounds:
        if (value := world.value(limit.right, binding)) is not None:
            duration = _unrounded(duration, limit, value)
    for limit, value in zip(action.bounds, values, strict=True):
        if not RELATIONS[limit.operator](duration, value):
            wanted = f"{limit.operator} {plain(value):.12g}".removeprefix("= ")
            raise InvalidPlan(f"the duration of {timed.step} must be {wanted}, not {timed.duration:.12g}")
    formulas = (substitute(formula, binding, duration) for formula in action.formulas)
    return Running(timed, DurativeAction(action.name, (), And(tuple(limits)), *formulas), world)


def check_temporal(problem: Problem, steps: Iterable[TimedStep], budget: Budget) -> float | None:
    """Returns the value of any metric. Raises `InvalidPlan` unless the steps work and reach the goal."""
    agenda: list[tuple[Exact, int, str]] = []
    steps = list(steps)
    for number, timed in enumerate(steps):
        budget.spend(EVENT_FUEL)
        if not all(0 <= time < inf for time in (timed.start, timed.duration or 0)):
            raise InvalidPlan(f"{timed.step} needs a start and a duration from 0")
        agenda.append((exact(timed.start), number, "start"))
        if timed.duration:
            agenda.append((exact(timed.start) + exact(timed.duration), number, "end"))
    makespan = max((time for time, _, _ in agenda), default=0)
    agenda += [(exact(literal.time), number, "timed") for number, literal in enumerate(problem.timed_literals)]
    simulation = _Simulation(World.initial(problem, budget), steps)
    for time, entries in groupby(sorted(agenda), key=lambda entry: entry[0]):
        try:
            with budget.scope():
                simulation.happen([(number, role) for _, number, role in entries])
        except InvalidPlan as fault:
            raise InvalidPlan(f"at {plain(time):.12g}: {fault.message}") from None
    if (missing := simulation.world.lacks(problem.goal, {})) is not None:
        raise InvalidPlan(f"the goal {missing} does not hold at the end")
    return simulation.world.score(makespan)


class _Simulation:
    def __init__(self, world: World, steps: Sequence[TimedStep]) -> None:
        self.world, self.problem, self.steps = world, world.problem, steps
        self.running: dict[int, Running] = {}

    def happen(self, entries: Sequence[tuple[int, str]]) -> None:
        """Carries out the events of one time."""
        self.world.budget.spend(EVENT_FUEL * len(entries))
        chains = [self._events(number, role) for number, role in entries]
        outcomes = [self._outcome(chain) for chain in chains]
        if len(chains) > 1:
            self._check_independence(chains, outcomes)
        for outcome in outcomes:
            for changes in outcome:
                self.world = self.world.after(changes)
        for running in self.running.values():
            if (missing := self.world.lacks(running.action.over_all, {})) is not None:
                raise InvalidPlan(f"{running.timed.step} needs {missing} throughout, which does not hold")

    def _events(self, number: int, role: str) -> list[_Event]:
        """Returns one event, or for a step whose duration is 0 its start and its end."""
        if role == "timed":
            literal = self.problem.timed_literals[number].effect
            return [_Event(f"the timed literal {literal}", TRUE, literal, is_timed=True)]
        timed = self.steps[number]
        if role == "end":
            running = self.running.pop(number)
            return [_Event(f"the end of {timed.step}", running.action.at_end, running.action.end_effect, running.began)]
        action = schema_for(self.problem, timed.step)
        if isinstance(action, Action):
            if timed.duration:
                raise InvalidPlan(f"{timed.step} takes no time, so it cannot last {timed.duration:.12g}")
            formulas = action.precondition, self.problem.effect_of(action)
            condition, effect = (substitute(formula, action.binding(timed.step)) for formula in formulas)
            return [_Event(str(timed.step), condition, effect)]
        running = started(self.world, timed, action)
        ground = running.action
        start = _Event(f"the start of {timed.step}", ground.at_start, ground.start_effect)
        start.reads = {("term", term) for limit in ground.bounds for term in terms_of(limit.right)}
        start.reads.update(self._read_early(ground.end_effect, {}))
        if timed.duration:
            self.running[number] = running
            return [start]
        return [
            start,
            _Event(f"the end of {timed.step}", ground.over_all & ground.at_end, ground.end_effect, self.world),
        ]

    def _outcome(self, chain: Sequence[_Event]) -> list[Changes]:
        world, outcome = self.world, list[Changes]()
        for event in chain:
            world = world.after(outcome[-1]) if outcome else world
            if (missing := world.lacks(event.condition, {})) is not None:
                raise InvalidPlan(f"{event.name} needs {missing}, which does not hold")
            try:
                outcome.append(world.changes(event.effect, {}, event.began))
            except InvalidPlan as fault:
                raise InvalidPlan(f"{event.name}: {fault.message}") from None
        return outcome

    def _check_independence(self, chains: Sequence[Sequence[_Event]], outcomes: Sequence[Sequence[Changes]]) -> None:
        # For each fact or term, the ways in which it is used, each with the chains that use it so.
        uses: dict[Item, dict[str, dict[int, _Event]]] = {}
        for number, (chain, outcome) in enumerate(zip(chains, outcomes, strict=True)):
            for event, changes in zip(chain, outcome, strict=True):
                event.reads.update(self._read(event.condition, {}), self._read_by_effect(event.effect, {}))
                ways: dict[str, Iterable[Item]] = {
                    "reads": event.reads,
                    "adds": [("fact", atom) for atom in changes.added],
                    "deletes": [("fact", atom) for atom in changes.deleted],
                    "increases": [("term", term) for term in changes.increased],
                    "assigns": [("term", term) for term in changes.assigned],
                }
                for way, items in ways.items():
                    for item in sorted(items):
                        uses.setdefault(item, {}).setdefault(way, {})[number] = event
        for (kind, atom), by_way in uses.items():
            if kind == "fact" and atom.name in self.problem.domain.axioms_by_name:
                self._check_derived(atom, by_way["reads"], chains, outcomes)
            users = [(way, *user) for way, events in by_way.items() for user in list(events.items())[:2]]
            for way, number, event in users:
                for other_way, other_number, other in users:
                    clash = way != other_way or way == "assigns"
                    if clash and number < other_number and not (event.is_timed and other.is_timed):
                        raise InvalidPlan(f"{event.name} {way} {atom} just as {other.name} {other_way} it")

    def _check_derived(
        self,
        atom: Atom,
        readers: dict[int, _Event],
        chains: Sequence[Sequence[_Event]],
        outcomes: Sequence[Sequence[Changes]],
    ) -> None:
        for number, outcome in enumerate(outcomes):
            reader = next((event for other, event in readers.items() if other != number), None)
            if reader is not None and (atom in self.world.after(outcome[0])) != (atom in self.world):
                raise InvalidPlan(f"{reader.name} reads {atom} just as {chains[number][0].name} changes it")

    def _cases(self, formula: Formula, binding: Binding) -> Iterator[tuple[Formula, Binding]]:
        """Yields the formulas just inside one, each with its binding."""
        self.world.budget.spend(READ_FUEL)
        if isinstance(formula, Exists | Forall):
            return ((formula.body, case) for case in bindings(self.problem, formula.parameters, binding))
        return ((child, binding) for child in children(formula))

    def _read(self, condition: Formula, binding: Binding) -> Iterator[Item]:
        self.world.budget.hold(READ_BYTES)
        if isinstance(condition, Atom):
            yield "fact", condition.bind(binding)
        elif isinstance(condition, Comparison):
            yield from (("term", term.bind(binding)) for term in terms_in(condition))
        if not isinstance(condition, AtStart):
            for part, case in self._cases(condition, binding):
                yield from self._read(part, case)

    def _read_by_effect(self, effect: Formula, binding: Binding) -> Iterator[Item]:
        if isinstance(effect, Update):
            yield from (("term", term.bind(binding)) for term in terms_of(effect.amount))
        elif isinstance(effect, When):
            yield from self._read(effect.condition, binding)
            yield from self._read_by_effect(effect.effect, binding)
        else:
            for part, case in self._cases(effect, binding):
                yield from self._read_by_effect(part, case)

    def _read_early(self, formula: Formula, binding: Binding) -> Iterator[Item]:
        """Yields what the effect at an action's end tests at its start."""
        for part, case in self._cases(formula, binding):
            yield from (self._read if isinstance(formula, AtStart) else self._read_early)(part, case)
