"""
Carries out a hierarchical plan. A repair decomposes again the tasks that have not begun, from the present state.

If that fails, it also starts again the tasks that are under way, the innermost first.
"""

from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter
from typing import cast

from strobe.planning.budget import Budget
from strobe.planning.errors import NoPlan
from strobe.planning.execution.replanning import Replanner
from strobe.planning.hierarchical.plan import HierarchicalPlan
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Network, Problem
from strobe.planning.solving import solve_checked

START, END = 0, 1
NODE_FUEL = 2_000


@dataclass(eq=False, repr=False)
class _Node:
    task: Atom
    parent: "_Node | None" = None
    depth: int = 0
    children: list["_Node"] = field(default_factory=list)
    orderings: tuple[tuple[int, int], ...] = ()
    begun: bool = False


Event = tuple[_Node, int]


class TreeReplanner(Replanner):
    def __init__(self, problem: Problem, budget: Budget) -> None:
        super().__init__(problem, budget)
        self._top = _Node(Atom("top"))
        self._left: deque[_Node] = deque()

    def next_step(self) -> Atom | None:
        return self._left[0].task if self._left else None

    def _steps(self) -> tuple[Atom, ...]:
        return tuple(node.task for node in self._left)

    def _move_on(self) -> None:
        node: _Node | None = self._left.popleft()
        while node is not None and not node.begun:
            node.begun, node = True, node.parent

    def _solve(self, problem: Problem) -> HierarchicalPlan:
        """Returns a plan that names each method by its index, since several methods may have one name."""
        methods = [replace(method, name=str(index)) for index, method in enumerate(problem.domain.methods)]
        numbered = replace(problem, domain=replace(problem.domain, methods=methods))
        return cast(HierarchicalPlan, solve_checked(numbered, self._budget))

    def _plan(self, problem: Problem) -> None:
        if not self._top.begun:
            plan, top = self._solve(problem), self._top
            top.children = [_Node(plan.task(root), top, 1) for root in plan.roots]
            top.orderings = (problem.network or Network()).orderings
            self._graft(plan, top.children)
            return
        unfinished: set[_Node] = set()
        for leaf in self._left:
            node: _Node | None = leaf
            while node is not None and node not in unfinished:
                unfinished.add(node)
                node = node.parent
        depth = deepest = max((node.depth for node in unfinished if node.begun), default=0)
        while True:
            nodes, network = self._rest(unfinished, depth)
            with suppress(NoPlan):
                self._graft(self._solve(replace(problem, network=network)), nodes)
                return
            if not depth:
                raise NoPlan
            depth = max(depth - 1 - (deepest - depth) // 4, 0)  # Strides grow, as a tree can be thousands deep.

    def _rest(self, unfinished: set[_Node], depth: int) -> tuple[list[_Node], Network]:
        """
        Returns the nodes left to do, and their network, if the tasks under way keep their methods down to `depth`.
        """
        earlier: dict[Event, list[Event]] = defaultdict(list)
        pending, whole = [self._top], set()
        while pending:
            self._budget.spend(NODE_FUEL)
            earlier[node := pending.pop(), END].append((node, START))
            if node is not self._top and not (node.begun and node in unfinished and node.depth <= depth):
                whole.add(node)
                continue
            pending += node.children
            for child in node.children:
                earlier[child, START].append((node, START))
                earlier[node, END].append((child, END))
            for first, second in node.orderings:
                earlier[node.children[second], START].append((node.children[first], END))
        events = list(TopologicalSorter(earlier).static_order())
        past: set[Event] = set()  # a task with no steps is over once something that follows it has begun
        for event in reversed(events):
            if event in past or (event[1] == START and event[0].begun):
                past.update(earlier[event])
        nodes: list[_Node] = []
        orderings: list[tuple[int, int]] = []
        latest: dict[Event, set[int]] = {}
        for event in events:
            latest[event] = {place for other in earlier[event] for place in latest[other]}
            node = event[0]
            if event[1] == END and node in whole and (node in unfinished or not (node.begun or event in past)):
                orderings += [(place, len(nodes)) for place in sorted(latest[event])]
                latest[event] = {len(nodes)}
                nodes.append(node)
        return nodes, Network(tuple(node.task for node in nodes), tuple(orderings))

    def _graft(self, plan: HierarchicalPlan, roots: list[_Node]) -> None:
        """Puts the plan's decompositions under the nodes `roots`, and makes its steps the ones that are left."""
        nodes = dict(zip(plan.roots, roots, strict=True))
        for number, _ in plan.walk():
            node = nodes[number]
            node.begun = False
            if (decomposition := plan.decomposition(number)) is not None:
                node.children = [_Node(plan.task(child), node, node.depth + 1) for child in decomposition.children]
                nodes.update(zip(decomposition.children, node.children, strict=True))
                node.orderings = self.problem.domain.methods[int(decomposition.method)].network.orderings
        self._left = deque(nodes[number] for number in range(len(plan.steps)))
