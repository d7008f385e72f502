"""
A partial-order plan that lives on while the world and the goals change, and is mended one flaw at a time.

Unsupported links, links that can be extended and redundant steps each have one remedy. An open condition or a conflict
has several, and a wrong choice may show only much later. So the planner looks ahead for a sequence that works, the
*guide*, and chooses as that does.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Literal, NamedTuple

from strobe.planning.budget import Budget
from strobe.planning.classical.forward import deorder
from strobe.planning.execution.online_planner import OnlinePlanner
from strobe.planning.model.formulas import And, Atom, Formula, Not, conjuncts
from strobe.planning.model.problems import Problem
from strobe.planning.model.wellformed import check_problem
from strobe.planning.pddl.loading import read_formula
from strobe.planning.plans.orderings import bits, fewest_orderings
from strobe.planning.plans.partial_order import Link, PartialOrderPlan

START, FINISH = 0, 1
Need = tuple[int, Atom | Not]  # a step, and a condition that it needs
Flaw = Literal[
    "new goal", "unsupported link", "extended link", "redundant step", "withdrawn link", "open condition", "conflict"
]


class Mend(NamedTuple):
    flaw: Flaw
    remedy: str

    def __str__(self) -> str:
        return f"{self.flaw}: {self.remedy}"


class Step(NamedTuple):
    """A step of the plan. `undoes` are the conditions that it may make false."""

    atom: Atom
    cost: float
    undoes: frozenset[Atom | Not]


class ContinuousPlanner(OnlinePlanner[Mend]):
    """
    Keeps a partial-order plan for goals that may change. A goal is kept up until it is dropped.

    It starts with no steps, and with the problem's goal as its first new goals.
    """

    def __init__(self, problem: Problem, *, budget: Budget | None = None) -> None:
        super().__init__(problem, budget)
        self._goals: list[Formula] = []
        self._new_goals = list(dict.fromkeys(conjuncts(problem.goal)))
        self._serials = count(FINISH + 1)
        self._steps: dict[int, Step] = {}  # in the order of the guide
        self._links: dict[Need, int] = {}  # to the producer
        self._open: set[Need] = set()
        self._orderings: dict[Need, set[tuple[int, int]]] = {}  # by the link that they protect
        self._guided_by: object = None  # the grounding under which the steps last followed a guide
        self._mending: Iterator[Mend] | None = None

    @property
    def goals(self) -> tuple[Formula, ...]:
        return (*self._goals, *self._new_goals)

    def add_goal(self, goal: Formula | str) -> None:
        goal = read_formula(goal) if isinstance(goal, str) else goal
        check_problem(replace(self.problem, goal=goal))
        self._new_goals += [part for part in dict.fromkeys(conjuncts(goal)) if part not in self.goals]
        self._invalidate()

    def drop_goal(self, goal: Formula | str) -> None:
        parts = set(conjuncts(read_formula(goal) if isinstance(goal, str) else goal))
        for part in parts.difference(self.goals):
            raise ValueError(f"{part} is not a goal")
        self._goals = [part for part in self._goals if part not in parts]
        self._new_goals = [part for part in self._new_goals if part not in parts]
        self._guided_by = None
        self._invalidate()

    @property
    def steps(self) -> tuple[Atom, ...]:
        return tuple([step.atom for step in self._steps.values()])

    def plan(self) -> PartialOrderPlan:
        """Mends every flaw, and returns the plan from the present state."""
        self.next_step()
        place = self._places()
        links = [Link(place[source], needed, place[step]) for (step, needed), source in self._links.items()]
        links.sort(key=lambda link: (link.consumer, link.producer, str(link.condition)))
        pairs = tuple(pair for pair in fewest_orderings(self._later(place)) if pair[0] and pair[1] < place[FINISH])
        return PartialOrderPlan(self.steps, pairs, tuple(links), sum(step.cost for step in self._steps.values()))

    def _invalidate(self) -> None:
        self._mending = None

    def _drop_first(self) -> None:
        done = next(iter(self._steps))
        self._links.update([(need, START) for need, producer in self._links.items() if producer == done])
        self._remove(done)

    def _mend(self) -> Mend | None:
        # If the lookahead raises, the next call starts it again.
        mending, self._mending = self._mending or self._mend_all(), None
        mend = next(mending, None)
        self._mending = mending
        return mend

    def _mend_all(self) -> Iterator[Mend]:
        while self._new_goals:
            self._goals.append(self._new_goals.pop(0))
            self._guided_by = None
            yield Mend("new goal", f"finish needs {self._goals[-1]}")
        yield from self._drop_unsupported_links()
        yield from self._extend_links()
        yield from self._drop_redundant_steps()
        repairer = self._repairer
        if self._open or self._guided_by is not repairer.grounding or not repairer.avoided.isdisjoint(self.steps):
            yield from self._follow_guide()
        yield from self._resolve_conflicts()

    def _name(self, step: int) -> str:
        return "start" if step == START else "finish" if step == FINISH else str(self._steps[step].atom)

    def _holds(self, condition: Atom | Not) -> bool:
        return condition.operand not in self._state if isinstance(condition, Not) else condition in self._state

    def _places(self) -> dict[int, int]:
        return {step: place for place, step in enumerate((START, *self._steps, FINISH))}

    def _clobberers(self) -> dict[Atom | Not, int]:
        """Returns for each condition a mask of the places of the steps that may undo it."""
        found: dict[Atom | Not, int] = defaultdict(int)
        for place, step in enumerate(self._steps.values(), 1):
            for condition in step.undoes:
                found[condition] |= 1 << place
        return found

    def _later(self, place: dict[int, int]) -> list[int]:
        """Returns for each place a mask of the places that a link or an ordering puts after it."""
        later = [0] * len(place)
        pairs = [(producer, consumer) for (consumer, _), producer in self._links.items()]
        for first, second in pairs + [pair for protecting in self._orderings.values() for pair in protecting]:
            if first in place and second in place and place[first] < place[second]:
                later[place[first]] |= 1 << place[second]
        return later

    def _unlink(self, need: Need) -> None:
        del self._links[need]
        self._orderings.pop(need, None)
        self._open.add(need)

    def _remove(self, step: int) -> None:
        for need in [need for need in self._links if need[0] == step]:
            self._unlink(need)
        self._open = {need for need in self._open if need[0] != step}
        del self._steps[step]

    def _drop_unsupported_links(self) -> Iterator[Mend]:
        for (consumer, condition), producer in list(self._links.items()):
            if producer == START and not self._holds(condition):
                self._unlink((consumer, condition))
                yield Mend("unsupported link", f"start no longer gives {condition} to {self._name(consumer)}")

    def _extend_links(self) -> Iterator[Mend]:
        place, clobberers = self._places(), self._clobberers()
        for (consumer, condition), producer in list(self._links.items()):
            if producer != START and self._holds(condition) and not clobberers[condition] & (1 << place[consumer]) - 1:
                self._links[consumer, condition] = START
                remedy = f"{self._name(consumer)} gets {condition} from start, not from {self._name(producer)}"
                yield Mend("extended link", remedy)

    def _drop_redundant_steps(self) -> Iterator[Mend]:
        while redundant := self._steps.keys() - self._links.values():
            remedy = f"drop {self._name(step := max(redundant))}"
            self._remove(step)
            yield Mend("redundant step", remedy)

    def _look_ahead(self) -> tuple[dict[int, Step], dict[Need, int]]:
        """Returns the steps and the links of a new guide, in which the plan's own steps keep their numbers."""
        repairer = self._repairer
        point = max(len(repairer.steps) - len(self._steps), 0)
        repairer.repair(self._state, point, And(tuple(self._goals)))
        grounding = repairer.grounding
        guide = deorder(
            grounding, repairer.plan, frozenset(repairer.facts(self._state)), repairer.goal, repairer.budget
        )
        present = defaultdict(list)
        for serial, step in self._steps.items():
            present[step.atom].append(serial)
        serials = [present[atom].pop() if present[atom] else next(self._serials) for atom in guide.steps[::-1]][::-1]
        steps = {}
        for serial, index in zip(serials, repairer.plan, strict=True):
            operator = grounding[index]
            undone = [
                grounding.literal(literal ^ 1) for effect in operator.outcomes[0] for literal in effect.literals()
            ]
            steps[serial] = Step(operator.step, operator.cost, frozenset(undone))
        serials = [START, *serials, FINISH]
        return steps, {(serials[link.consumer], link.condition): serials[link.producer] for link in guide.links}

    def _follow_guide(self) -> Iterator[Mend]:
        self._guided_by = None
        steps, links = self._look_ahead()
        for (consumer, condition), producer in list(self._links.items()):
            if links.get((consumer, condition)) != producer and (consumer in steps or consumer == FINISH):
                self._unlink((consumer, condition))
                remedy = f"{self._name(consumer)} no longer takes {condition} from {self._name(producer)}"
                yield Mend("withdrawn link", remedy)
        yield from self._drop_redundant_steps()
        needs = defaultdict(list)
        for (consumer, condition), producer in links.items():
            needs[consumer].append((condition, producer))
        self._steps = {serial: step for serial, step in steps.items() if serial in self._steps}
        self._open.clear()
        for consumer in (FINISH, *reversed(steps)):
            for condition, producer in needs[consumer] if consumer == FINISH or consumer in self._steps else ():
                if (consumer, condition) in self._links:
                    continue
                if is_new := producer != START and producer not in self._steps:
                    self._steps = {key: step for key, step in steps.items() if key in self._steps or key == producer}
                self._links[consumer, condition] = producer
                source = f"{'a new step ' * is_new}{self._name(producer)}"
                yield Mend("open condition", f"{self._name(consumer)} gets {condition} from {source}")
        self._guided_by = self._repairer.grounding

    def _resolve_conflicts(self) -> Iterator[Mend]:
        """
        Orders each step that could undo a link before or after that link, as the guide does.

        A step that the guide has inside the link stays there, since other links keep its harmful effect from taking
        place.
        """
        place, clobberers = self._places(), self._clobberers()
        order, later = list(place), self._later(place)
        for first in reversed(range(len(later))):
            for second in bits(later[first]):
                later[first] |= later[second]
        self._repairer.budget.spend(500 * len(self._links))
        for (consumer, condition), producer in self._links.items():
            begin, end = place[producer], place[consumer]
            before = [(clobberer, begin) for clobberer in bits(clobberers[condition] & (1 << begin) - 1)][::-1]
            after = [(end, clobberer) for clobberer in bits(clobberers[condition] & ~later[end]) if clobberer > end]
            for first, second in before + after:
                if not later[first] >> second & 1:
                    added = later[second] | 1 << second
                    later = [
                        mask | added if at == first or mask >> first & 1 else mask for at, mask in enumerate(later)
                    ]
                    self._orderings.setdefault((consumer, condition), set()).add((order[first], order[second]))
                    names = self._name(order[first]), self._name(order[second])
                    yield Mend("conflict", f"{names[0]} goes before {names[1]}, to protect {condition}")
