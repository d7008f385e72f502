"""
Checks a hierarchical plan against the model alone.

As in HDDL, a method's precondition must hold at some moment after all that is ordered before its task, and before any
of its subtasks. Each is placed at the earliest such moment, which leaves the most room for those that follow.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence, Set
from contextlib import suppress
from functools import cached_property
from graphlib import TopologicalSorter

from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan
from strobe.planning.hierarchical.plan import HierarchicalPlan
from strobe.planning.model.formulas import Atom, Binding, Formula, atoms_in, conjuncts
from strobe.planning.model.problems import Method, Network, Problem
from strobe.planning.model.semantics import changes, holds, resolve, unmet
from strobe.planning.plans.plan import Plan

Visit = Generator[tuple[int, int], int, int]  # asks for a node to be checked from a moment on, and is told its end


def check_hierarchical(problem: Problem, plan: Plan, budget: Budget, sharing: bool = False) -> None:
    if not isinstance(plan, HierarchicalPlan):
        raise InvalidPlan(f"a {plan.kind} plan is not for a hierarchical problem, which needs the tree")
    _check_shape(plan, sharing)
    _Checker(problem, plan, budget).check()


def _check_shape(plan: HierarchicalPlan, sharing: bool) -> None:
    count = len(plan.steps) + len(plan.decompositions)
    families = [plan.roots, *(decomposition.children for decomposition in plan.decompositions)]
    parents = Counter(child for children in families for child in children)
    for node, times in parents.items():
        if node not in range(count):
            raise InvalidPlan(f"the tree has no node {node}")
        if times > 1 and node >= len(plan.steps):
            raise InvalidPlan(f"{plan.task(node)} stands twice in the tree, but only actions can be shared")
        if times > 1 and not sharing:
            raise InvalidPlan(f"step {node + 1}, {plan.task(node)}, is shared, which is allowed only on request")
    if any(len(set(children)) < len(children) for children in families):
        raise InvalidPlan("one step stands for two subtasks of the same method")
    for node in sorted(set(range(count)).difference(node for node, _ in plan.walk())):
        raise InvalidPlan(f"{plan.task(node)} does not come from any of the problem's tasks")


class _History(Set[Atom]):
    """The state at any `moment`, which counts the steps done."""

    def __init__(self, init: Set[Atom]) -> None:
        self.flips: dict[Atom, list[int]] = {atom: [0] for atom in init}
        self.moment = 0

    def __contains__(self, atom: object) -> bool:
        return isinstance(atom, Atom) and bisect_right(self.flips.get(atom, ()), self.moment) % 2 == 1

    def __iter__(self) -> Iterator[Atom]:
        return filter(self.__contains__, self.flips)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def advance(self, added: Set[Atom], deleted: Set[Atom]) -> None:
        for atom in added | deleted:
            if (atom in self) != (atom in added):
                self.flips.setdefault(atom, []).append(self.moment + 1)
        self.moment += 1


class _Layout:
    """A method, with its orderings and conditions arranged for checking."""

    def __init__(self, method: Method) -> None:
        self.method, self.network = method, method.network
        self.types = {parameter.name: parameter.types for parameter in self.network.parameters}
        self.earlier: dict[int, list[int]] = {place: [] for place in range(len(self.network.subtasks))}
        for first, second in self.network.orderings:
            self.earlier[second].append(first)
        self.order = list(TopologicalSorter(self.earlier).static_order())
        self.is_chain = all(one in self.earlier[two] for one, two in zip(self.order, self.order[1:], strict=False))

    @cached_property
    def interchangeable(self) -> set[int]:
        """The subtasks for which any child that fits is as good as another, since all its rivals are its twins."""
        subtasks, later = self.network.subtasks, defaultdict(set)
        for first, second in self.network.orderings:
            later[first].add(second)
        lifted = {task.name for task in subtasks if not self.types.keys().isdisjoint(task)}
        groups = [task.name if task.name in lifted else task for task in subtasks]
        kinds = defaultdict(set)
        for place, group in enumerate(groups):
            kinds[group].add((subtasks[place], frozenset(self.earlier[place]), frozenset(later[place])))
        return {place for place, group in enumerate(groups) if len(kinds[group]) == 1}

    @cached_property
    def stages(self) -> list[tuple[str, list[Formula]]]:
        """Each variable that the tree leaves open, with the conditions that it completes. The first stage has none."""
        shown = {term for task in (self.method.task, *self.network.subtasks) for term in task}
        stages: dict[str, list[Formula]] = {name: [] for name in ("", *self.types) if name not in shown}
        for condition in (*conjuncts(self.method.precondition), *conjuncts(self.network.constraints)):
            terms = {"", *(term for atom in atoms_in(condition) for term in atom)}
            stages[next(name for name in reversed(stages) if name in terms)].append(condition)
        return list(stages.items())


class _Checker:
    def __init__(self, problem: Problem, plan: HierarchicalPlan, budget: Budget) -> None:
        self.problem, self.plan, self.budget = problem, plan, budget
        self.history = _History(problem.init)
        self.layouts = defaultdict(list)
        for method in problem.domain.methods:
            self.layouts[method.name].append(_Layout(method))
        # The moments at which each node's actions start and end. One without actions bounds nothing.
        self.starts = [*range(len(plan.steps)), *[len(plan.steps)] * len(plan.decompositions)]
        self.ends = [*range(1, len(plan.steps) + 1), *[0] * len(plan.decompositions)]
        for node, _ in reversed(list(plan.walk())):
            if (decomposition := plan.decomposition(node)) is not None and decomposition.children:
                self.starts[node] = min(self.starts[child] for child in decomposition.children)
                self.ends[node] = max(self.ends[child] for child in decomposition.children)

    def check(self) -> None:
        self.execute()
        top = _Layout(Method("the problem's network", Atom("top"), self.problem.network or Network()))
        visits = [self.visit_network(top, {}, self.plan.roots, "the roots", 0, len(self.plan.steps))]
        end = None
        while visits:
            try:
                visits.append(self.visit(*(next(visits[-1]) if end is None else visits[-1].send(end))))
                end = None
            except StopIteration as finished:
                visits.pop()
                end = finished.value

    def execute(self) -> None:
        problem, history = self.problem, self.history
        for number, step in enumerate(self.plan.steps, 1):
            self.budget.spend(3_000)
            action, binding = resolve(problem, step)
            if (missing := unmet(problem, action.precondition, history, binding)) is not None:
                raise InvalidPlan(f"step {number}, {step}, needs {missing}, which does not hold")
            history.advance(*changes(problem, action.effect, history, binding)[0])
        if (missing := unmet(problem, problem.goal, history, {})) is not None:
            raise InvalidPlan(f"the goal {missing} does not hold at the end")

    def visit(self, node: int, earliest: int) -> Visit:
        if (decomposition := self.plan.decomposition(node)) is None:
            if node < earliest:
                raise InvalidPlan(f"step {node + 1}, {self.plan.task(node)}, comes before what must precede it")
            return node + 1
        task, name, children = decomposition
        heads = [(layout, self.match(layout, layout.method.task, task, {})) for layout in self.layouts[name]]
        if not (namesakes := [(layout, binding) for layout, binding in heads if binding is not None]):
            raise InvalidPlan(f"{name} is not a method for {task}")
        for argument, parameter in zip(task.arguments, self.problem.domain.tasks[task.name], strict=True):
            if self.problem.types_of[argument].isdisjoint(parameter.types):
                raise InvalidPlan(f"{task}: {argument} is not an object of type {' or '.join(parameter.types)}")
        given = children, f"the children of {task}", earliest, self.starts[node]
        *others, last = [self.visit_network(layout, binding, *given) for layout, binding in namesakes]
        for other in others:
            with suppress(InvalidPlan):  # only this method's own: a child's fault is raised in `check`
                return (yield from other)
        return (yield from last)

    def visit_network(
        self, layout: _Layout, head: Binding, children: Sequence[int], what: str, earliest: int, latest: int
    ) -> Visit:
        """The method's precondition must hold between the two moments."""
        name, subtasks = layout.method.name, layout.network.subtasks
        fault = f"{what} are not the subtasks of {name}, in an order that it allows"
        if sorted(self.plan.task(child).name for child in children) != sorted(task.name for task in subtasks):
            raise InvalidPlan(f"{what} are not the subtasks of {name}")
        for binding, nodes in self.pairings(layout, head, children):
            if (moment := self.first_moment(layout, binding, earliest, latest)) is not None:
                ends: dict[int, int] = {}
                for place in layout.order:
                    start = max([moment, *(ends[other] for other in layout.earlier[place])])
                    ends[place] = yield nodes[place], start
                return max(ends.values(), default=moment)
            fault = f"the precondition or the constraints of {name} do not hold before {what}"
        raise InvalidPlan(fault)

    def match(self, layout: _Layout, pattern: Atom, task: Atom, binding: Binding) -> Binding | None:
        if pattern[0] != task[0] or len(pattern) != len(task):
            return None
        extended = dict(binding)
        for term, value in zip(pattern[1:], task[1:], strict=True):
            if term in layout.types and self.problem.types_of.get(value, set()).isdisjoint(layout.types[term]):
                return None
            if (extended.setdefault(term, value) if term in layout.types else term) != value:
                return None
        return extended

    def pairings(self, layout: _Layout, head: Binding, children: Sequence[int]) -> Iterator[tuple[Binding, list[int]]]:
        """The ways to give each subtask a child so that actions are in order. Other planners list children freely."""
        nodes, ends, unused = list(children), [0] * len(children), set(children)
        tried = set()  # in a chain, these few facts settle all that is left to do

        def options(place: int, binding: Binding, busy: int) -> Iterator[tuple[Binding, int]]:
            """`busy` counts the children so far that have actions."""
            after = max((ends[other] for other in layout.earlier[place]), default=0)
            if layout.is_chain:
                if (situation := (place, after, busy, *binding.values())) in tried:
                    return
                tried.add(situation)
            for child in self.candidates(children[place], unused, layout.is_chain):
                self.budget.spend(500)
                extended = self.match(layout, layout.network.subtasks[place], self.plan.task(child), binding)
                if extended is not None and self.starts[child] >= after:
                    nodes[place], ends[place] = child, max(after, self.ends[child])
                    unused.remove(child)
                    yield extended, busy + (self.ends[child] > 0)
                    unused.add(child)
                if extended is not None and place in layout.interchangeable:
                    return

        choices: list[Iterator[tuple[Binding, int]]] = [iter([(head, 0)])]
        while choices:
            if (choice := next(choices[-1], None)) is None:
                choices.pop()
            elif len(choices) > len(children):
                yield choice[0], nodes
            else:
                choices.append(options(layout.order[len(choices) - 1], *choice))

    def candidates(self, listed: int, unused: set[int], in_line: bool) -> Iterator[int]:
        """The child listed at a subtask's place, and then one of each kind among the others that could stand there."""
        kinds = set()
        if listed in unused:
            yield listed
        first = min(self.starts[child] for child in unused)
        for child in sorted(unused - {listed}):
            idle = self.ends[child] == 0
            kind = self.plan.task(child) if idle else child
            if kind not in kinds and (idle or not in_line or self.starts[child] == first):
                kinds.add(kind)
                yield child

    def first_moment(self, layout: _Layout, binding: Binding, earliest: int, latest: int) -> int | None:
        for self.history.moment in range(earliest, latest + 1):
            if self.satisfiable(layout, 0, binding):
                return self.history.moment
        return None

    def satisfiable(self, layout: _Layout, stage: int, binding: Binding) -> bool:
        self.budget.spend(1_000)
        if not all(holds(self.problem, condition, self.history, binding) for condition in layout.stages[stage][1]):
            return False
        if stage + 1 == len(layout.stages):
            return True
        name = layout.stages[stage + 1][0]
        values = self.problem.objects_of(layout.types[name])
        return any(self.satisfiable(layout, stage + 1, {**binding, name: value}) for value in values)
