"""
Strong cyclic plans for fully observable problems.

It plans as if the agent chose the outcomes, and then mends each outcome that it did not choose. A node is made for one
state, but serves every state that has what the node `needs`, so that branches meet again. Throughout:

- a node's own state has what it needs, and what it needs ensures what each node that it leads to needs;
- following the chosen outcomes never goes round in a circle, so once nothing is open the goal is always within reach.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from strobe.planning.budget import Budget
from strobe.planning.errors import NoPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem
from strobe.planning.uncertain.determinisation import Determinisation, Move
from strobe.planning.uncertain.partial_states import FactIndex, Facts, PartialState, reason
from strobe.planning.uncertain.plan import ConditionalPlan, Test, numbered

ANYTHING = PartialState()


@dataclass(eq=False)
class Draft:
    """A node of the plan being built. One without a move is a goal."""

    state: Facts
    needs: PartialState
    move: Move | None = None
    targets: dict[int, Draft] = field(default_factory=dict)  # by outcome
    sources: dict[tuple[Draft, int], None] = field(default_factory=dict)

    def distance(self) -> int | None:
        """Returns the number of steps to the goal by the chosen outcomes, or None if one of those is still open."""
        node, steps = self, 0
        while node.move is not None:
            if node.move.outcome not in node.targets:
                return None
            node, steps = node.targets[node.move.outcome], steps + 1
        return steps


def solve(problem: Problem, budget: Budget) -> ConditionalPlan:
    builder = _Builder(Determinisation(problem, budget), budget)
    while (start := builder.attempt()) is None:
        builder.keep_finished()
    return numbered(start if start.move else None, builder.describe)


class _Builder:
    def __init__(self, world: Determinisation, budget: Budget) -> None:
        self.world, self.budget = world, budget
        self.nodes: list[Draft] = []
        self.index: FactIndex[Draft] = FactIndex()
        self.open: list[tuple[Draft, int]] = []

    def attempt(self) -> Draft | None:
        """Builds the plan, and returns its first node, or None on learning of a dead end that the plan runs into."""
        world = self.world
        # A node found for the start may come to need more than the start has.
        while (start := self.find(world.init, False)) is None or self.open:
            if not self.open and self.extend(world.init, None) is None:
                raise NoPlan
            while self.open:
                self.budget.status = f"{len(self.nodes):,} steps, {len(self.open):,} outcomes open, {world.status()}"
                node, outcome = self.open.pop()
                assert node.move is not None
                state = world.outcomes(node.move.operator)[outcome].apply(node.state)
                target = self.find(state, outcome == node.move.outcome)
                if (target := target or self.extend(state, node.targets.get(node.move.outcome))) is None:
                    world.avoid(node.state, Move(node.move.operator, outcome))
                    self.open.append((node, outcome))
                    return None
                self.link(node, outcome, target)
        return start

    def find(self, state: Facts, must_lead_on: bool, exact: bool = False) -> Draft | None:
        if (needs := reason(self.world.goal, state)) is not None:
            return Draft(state, needs)
        candidates = list(self.index.candidates(state))
        fitting = [node for node in candidates if (node.state == state if exact else node.needs.covers(state))]
        ranked = [(node.distance(), node) for node in fitting]
        self.budget.spend(300 + 10 * len(candidates) + 10 * sum(distance or 0 for distance, _ in ranked))
        if leading := [(distance, node) for distance, node in ranked if distance is not None]:
            return min(leading, key=lambda pair: pair[0])[1]
        return None if must_lead_on or not fitting else fitting[0]

    def extend(self, state: Facts, rejoin: Draft | None) -> Draft | None:
        """
        Makes nodes from a state to the goal, or to a node that leads there. Returns the first, or None at a dead end.
        """
        aim = rejoin.needs if rejoin is not None and rejoin.distance() is not None else None
        # A state that has a node already is joined only to its equals. Those joins last, so the mending ends.
        exact = any(node.state == state for node in self.index.candidates(state))
        if (moves := self.world.search(state, None if exact else aim)) is None:
            return None
        path = []
        for move in moves:
            path.append((state, move))
            state = self.world.outcomes(move.operator)[move.outcome].apply(state)
            if (target := self.find(state, True, exact)) is not None:
                break
        assert target is not None
        opened: list[tuple[Draft, int]] = []
        for state, move in reversed(path):
            needs = reason(self.world.operators[move.operator].precondition, state)
            assert needs is not None
            node = Draft(state, needs, move)
            self.link(node, move.outcome, target)
            self.budget.hold(_size(node))
            self.nodes.append(target := node)
            self.index.add(needs.true or node.needs.true, node)
            opened += [
                (node, other) for other in range(len(self.world.outcomes(move.operator))) if other != move.outcome
            ]
        self.open += reversed(opened)  # those nearest the goal are mended first, for the others to join
        return target

    def link(self, node: Draft, outcome: int, target: Draft) -> None:
        """Passes what the target needs back through the plan, and reopens each outcome that turns out to lack it."""
        node.targets[outcome] = target
        target.sources[node, outcome] = None
        pending = [(node, outcome, target.needs)]
        while pending:
            node, outcome, wanted = pending.pop()
            if outcome not in node.targets:
                continue
            assert node.move is not None
            self.budget.spend(500 + 5 * (wanted.size() + len(node.state)))
            effects = self.world.outcomes(node.move.operator)[outcome]
            if not wanted.covers(effects.apply(node.state)):
                del node.targets.pop(outcome).sources[node, outcome]
                self.open.append((node, outcome))
            elif (more := effects.regress(wanted, node.state).without(node.needs)) != ANYTHING:
                node.needs = node.needs.union(more)
                pending += [(*source, more) for source in node.sources]

    def keep_finished(self) -> None:
        """Drops the nodes that lead to an open outcome."""
        dropped, pending = set(), [node for node, _ in self.open]
        while pending:
            if (node := pending.pop()) not in dropped:
                dropped.add(node)
                self.budget.release(_size(node))
                pending += [source for source, _ in node.sources]
        self.budget.spend(300 * len(self.nodes))
        self.nodes = [node for node in self.nodes if node not in dropped]
        self.open, self.index = [], FactIndex()
        for node in self.nodes:
            node.sources = {source: None for source in node.sources if source[0] not in dropped}
            self.index.add(node.needs.true, node)

    def describe(self, node: Draft) -> tuple[Atom, list[tuple[Test, Draft | None]]]:
        """
        Returns a node's step and branches. The chosen outcome's is first, so that this outcome always makes progress.
        """
        assert node.move is not None
        self.budget.spend(2_000)
        operator, chosen = node.move
        outcomes = self.world.outcomes(operator)
        targets = [(node.targets[index], outcomes[index]) for index in sorted(node.targets, key=lambda i: i != chosen)]
        cases = [(target, outcome.progress(node.needs).union(target.needs)) for target, outcome in targets]
        branches: list[tuple[Test, Draft | None]] = []
        while cases:
            (target, known), *cases = cases
            test = PartialState()
            self.budget.spend(len(cases) * (200 + 5 * known.size()))
            for _, other in cases:
                if test.clash(other) == ANYTHING and not other.implies(target.needs):
                    test = test.union(_first(known.clash(other)) or target.needs.without(other))
            cases = [case for case in cases if not case[1].implies(test)]
            literals = [(fact, value) for value in (True, False) for fact in sorted(test[not value])]
            branch = tuple((self.world.facts[fact], value) for fact, value in literals), target if target.move else None
            branches.append(branch)
        while len(branches) > 1 and branches[-2][1] is branches[-1][1]:
            del branches[-2]
        if len(branches) == 2 and len(branches[0][0]) == 1:  # so that the expected path reads straight down
            ((atom, value),) = branches[0][0]
            branches = [(((atom, not value),), branches[1][1]), ((), branches[0][1])]
        return self.world.operators[operator].step, branches


def _first(literals: PartialState) -> PartialState | None:
    if literals.true:
        return PartialState(true=frozenset([min(literals.true)]))
    return PartialState(false=frozenset([min(literals.false)])) if literals.false else None


def _size(node: Draft) -> int:
    return 1_500 + 100 * len(node.state)
