"""Methods, actions and the problem's own network in one form, without those that can never be used."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush

from strobe.planning.budget import Budget
from strobe.planning.model.formulas import (
    PART_FUEL,
    TRUE,
    And,
    Atom,
    Forall,
    Formula,
    Not,
    Parameter,
    When,
    atoms_in,
    conjuncts,
    walk,
)
from strobe.planning.model.problems import Method, Network, Problem

Sort = frozenset[str]
TOP = Atom("(top)")  # the task that the problem's network decomposes; no model can spell its name


@dataclass(frozen=True, eq=False)
class Rule:
    """
    A method or an action. `sorts` gives each variable the objects that it may stand for.

    `subtasks` are in topological order. For each, `successors` has the places of those that must follow it, and
    `written` its place in the method's own list.
    """

    name: str
    head: Atom
    sorts: Mapping[str, Sort]
    conditions: tuple[Formula, ...]
    primitive: bool = False
    effect: Formula = TRUE
    subtasks: tuple[Atom, ...] = ()
    successors: tuple[tuple[int, ...], ...] = ()
    written: tuple[int, ...] = ()

    def sort(self, term: str) -> Sort:
        return self.sorts[term] if term in self.sorts else frozenset([term])

    @property
    def totally_ordered(self) -> bool:
        return all(place + 1 in later for place, later in enumerate(self.successors[:-1]))


class Hierarchy:
    """
    The usable `rules` of a problem. `costs` gives each task the fewest steps that finish it, ignoring preconditions.
    """

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        domain = problem.domain
        self._sorts: dict[tuple[str, ...], Sort] = {}
        self._signatures = {**domain.tasks, **{action.name: action.parameters for action in domain.actions}}
        self.changeable = {atom.name for action in domain.actions for _, atom, _ in self.changes(action.effect, {})}
        rules = [
            Rule(
                action.name,
                Atom(action.name, *(parameter.name for parameter in action.parameters)),
                self.sorts_of(action.parameters),
                tuple(conjuncts(action.precondition)),
                primitive=True,
                effect=action.effect,
            )
            for action in domain.actions
        ]
        top = Method(TOP.name, TOP, problem.network or Network())
        rules += filter(None, map(self._rule, [*domain.methods, top]))
        self.costs = self._costs(rules)
        self.rules = [rule for rule in rules if all(subtask.name in self.costs for subtask in rule.subtasks)]
        self.totally_ordered = all(rule.totally_ordered for rule in self.rules)
        conditions = [problem.goal, *(condition for rule in self.rules for condition in rule.conditions)]
        conditions += [part.condition for rule in self.rules for part in walk(rule.effect) if isinstance(part, When)]
        self.consulted = {atom.name for condition in conditions for atom in atoms_in(condition)}

    def sort(self, parameter: Parameter) -> Sort:
        if parameter.types not in self._sorts:
            self._sorts[parameter.types] = frozenset(self.problem.objects_of(parameter.types))
        return self._sorts[parameter.types]

    def sorts_of(self, parameters: Sequence[Parameter]) -> dict[str, Sort]:
        return {parameter.name: self.sort(parameter) for parameter in parameters}

    def changes(self, effect: Formula, quantified: dict[str, Sort]) -> Iterator[tuple[bool, Atom, dict[str, Sort]]]:
        """Yields each atom that an effect may change, with whether it is added and the `forall` variables around it."""
        self.budget.spend(PART_FUEL)
        match effect:
            case Atom():
                yield True, effect, quantified
            case Not(Atom() as atom):
                yield False, atom, quantified
            case When():
                yield from self.changes(effect.effect, quantified)
            case Forall():
                yield from self.changes(effect.body, quantified | self.sorts_of(effect.parameters))
            case And():
                for part in effect.parts:
                    yield from self.changes(part, quantified)

    def _rule(self, method: Method) -> Rule | None:
        network = method.network
        self.budget.spend(1_000 + 500 * len(network.subtasks) + 100 * len(network.orderings))
        sorts = self.sorts_of(network.parameters)
        for task in (method.task, *network.subtasks):
            for term, parameter in zip(task.arguments, self._signatures.get(task.name, ()), strict=True):
                allowed = self.sort(parameter)
                if term not in sorts and term not in allowed:
                    return None
                if term in sorts and sorts[term] is not allowed and not sorts[term] <= allowed:
                    sorts[term] &= allowed
        if not all(sorts.values()):
            return None
        written, successors = _in_order(network)
        conditions = (*conjuncts(method.precondition), *conjuncts(network.constraints))
        subtasks = tuple(network.subtasks[place] for place in written)
        return Rule(method.name, method.task, sorts, conditions, False, TRUE, subtasks, successors, written)

    def _costs(self, rules: list[Rule]) -> dict[str, int]:
        costs: dict[str, int] = {}
        improved = True
        while improved:
            improved = False
            for rule in rules:
                self.budget.spend(100 + 20 * len(rule.subtasks))
                if all(subtask.name in costs for subtask in rule.subtasks):
                    cost = 1 + sum(costs[subtask.name] for subtask in rule.subtasks)
                    if cost < costs.get(rule.head.name, cost + 1):
                        costs[rule.head.name], improved = cost, True
        return costs


def _in_order(network: Network) -> tuple[tuple[int, ...], tuple[tuple[int, ...], ...]]:
    """Returns the subtasks' places in the topological order nearest to the written one, and the successors of each."""
    later: list[list[int]] = [[] for _ in network.subtasks]
    waits = [0] * len(later)
    for first, second in set(network.orderings):
        later[first].append(second)
        waits[second] += 1
    free = [place for place, count in enumerate(waits) if not count]
    ranks: dict[int, int] = {}
    while free:
        place = heappop(free)
        ranks[place] = len(ranks)
        for other in later[place]:
            waits[other] -= 1
            if not waits[other]:
                heappush(free, other)
    return tuple(ranks), tuple(tuple(sorted(ranks[other] for other in later[place])) for place in ranks)
