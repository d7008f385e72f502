"""
For the checker: pairs the children of a node with the subtasks of its method.

Other planners list children in any order, so equal subtasks can be paired in many ways, and a plan is valid if any way
works. That is a search, in two stages. The first finds the bindings under which the steps are in the method's order.
The second, for one binding, finds the pairing that ends soonest, which leaves the most room for the tasks that follow.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from functools import cached_property
from graphlib import TopologicalSorter

from strobe.errors import LimitError
from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan
from strobe.planning.hierarchical.plan import HierarchicalPlan
from strobe.planning.model.formulas import Atom, Binding, Formula, atoms_in, conjuncts
from strobe.planning.model.problems import Method, Problem

# A moment counts the steps done. A verdict on a node is the earliest moment at which it can end, or why it cannot.
Verdict = int | InvalidPlan
# Yields a node and the earliest moment at which that may start, and is sent the verdict on it.
Visit = Generator[tuple[int, int], Verdict, Verdict]
MAX_TRIES = 1_000_000  # for one node; pairing is NP-hard, so a check without a budget could otherwise run for years


class Tree:
    """A plan, with the moments at which the steps under each node start and end. An idle node has no steps."""

    def __init__(self, problem: Problem, plan: HierarchicalPlan, budget: Budget) -> None:
        self.problem, self.plan, self.budget = problem, plan, budget
        self.starts = [*range(len(plan.steps)), *[len(plan.steps)] * len(plan.decompositions)]
        self.ends = [*range(1, len(plan.steps) + 1), *[0] * len(plan.decompositions)]
        self.shapes = list(range(len(self.starts)))  # equal for idle nodes whose subtrees are equal
        first_of_shape: dict[Hashable, int] = {}
        for node, _ in reversed(list(plan.walk())):
            if (decomposition := plan.decomposition(node)) is None:
                continue
            task, method, children = decomposition
            if children:
                self.starts[node] = min(self.starts[child] for child in children)
                self.ends[node] = max(self.ends[child] for child in children)
            if self.is_idle(node):
                shape = task, method, *(self.shapes[child] for child in children)
                self.shapes[node] = first_of_shape.setdefault(shape, node)

    def is_idle(self, node: int) -> bool:
        return not self.ends[node]


class Layout:
    """A method, with its orderings and conditions arranged for checking."""

    def __init__(self, method: Method) -> None:
        self.method, self.network = method, method.network
        self.types = {parameter.name: parameter.types for parameter in self.network.parameters}
        self.earlier: dict[int, list[int]] = {place: [] for place in range(len(self.network.subtasks))}
        for first, second in self.network.orderings:
            self.earlier[second].append(first)
        self.order = list(TopologicalSorter(self.earlier).static_order())
        self.is_chain = all(one in self.earlier[two] for one, two in zip(self.order, self.order[1:], strict=False))
        self.names = sorted(task.name for task in self.network.subtasks)
        self.subtask_variables = {term for task in self.network.subtasks for term in task if term in self.types}

    def match(self, problem: Problem, pattern: Atom, task: Atom, binding: Binding) -> Binding | None:
        """Returns `binding` extended so that `pattern` becomes `task`, or None if it cannot be."""
        if pattern[0] != task[0] or len(pattern) != len(task):
            return None
        extended = dict(binding)
        for term, value in zip(pattern[1:], task[1:], strict=True):
            if term in self.types and problem.types_of.get(value, set()).isdisjoint(self.types[term]):
                return None
            if (extended.setdefault(term, value) if term in self.types else term) != value:
                return None
        return extended

    @cached_property
    def interchangeable(self) -> set[int]:
        """The places of the subtasks whose only rivals for a child are identical subtasks with identical orderings."""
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


class Pairing:
    """The search for one node, which may start at the moment `earliest`. `what` names its children in errors."""

    def __init__(self, tree: Tree, layout: Layout, children: Sequence[int], what: str, earliest: int) -> None:
        self.tree, self.layout, self.children, self.what, self.earliest = tree, layout, children, what, earliest
        self.verdict: Verdict | None = None
        self.good_enough = earliest
        self.tries_left = MAX_TRIES + len(children) ** 2
        self.bounded = self.settled = False

    def judge(self, head: Binding, good_enough: int, first_moment: Callable[[Binding], int | None]) -> Visit:
        """
        Returns the verdict on the node. The search stops at a pairing that ends by the moment `good_enough`.

        `first_moment` gives the first moment at which the method's conditions hold under a binding, or None.
        """
        self.good_enough, name = good_enough, self.layout.method.name
        judged: set[tuple[str, ...]] = set()
        for binding, nodes in self.bindings(head):
            if (values := tuple(binding.values())) in judged:
                continue
            judged.add(values)
            if self.verdict is not None:
                yield from self.bound()
            if not self.settled and (moment := first_moment(binding)) is not None:
                yield from self.time_children(nodes, moment)
            if self.settled or self.layout.subtask_variables <= head.keys():
                break
        if self.tries_left < 0 and not self.settled and not isinstance(self.verdict, int):
            raise LimitError(f"{self.what} can be paired in too many ways: list them as {name} lists its subtasks")
        if self.verdict is not None:
            return self.verdict
        if judged:
            return InvalidPlan(f"the precondition or the constraints of {name} do not hold before {self.what}")
        return InvalidPlan(f"{self.what} are not the subtasks of {name}, in an order that it allows")

    def may_try(self) -> bool:
        self.tree.budget.spend(500)
        self.tries_left -= 1
        return self.tries_left >= 0

    def record(self, verdict: Verdict) -> None:
        """Keeps the earliest end so far or, while there is none, the first fault."""
        if self.verdict is None or self.improves(verdict):
            self.verdict = verdict
        self.settled = isinstance(self.verdict, int) and self.verdict <= self.good_enough

    def improves(self, verdict: Verdict) -> bool:
        return isinstance(verdict, int) and not (isinstance(self.verdict, int) and self.verdict <= verdict)

    def bound(self) -> Generator[tuple[int, int], Verdict, None]:
        """Judges each child, once, as if nothing came before it. No pairing can do better than that."""
        if self.bounded:
            return
        self.bounded = True
        for child in self.children:
            if isinstance(verdict := (yield child, self.earliest), InvalidPlan):
                self.verdict, self.settled = verdict, True
                return
            self.good_enough = max(self.good_enough, verdict)
        self.settled = isinstance(self.verdict, int) and self.verdict <= self.good_enough

    def bindings(self, head: Binding) -> Iterator[tuple[Binding, list[int]]]:
        """Yields each binding under which the steps can be in order, with a child for each subtask to show it."""
        tree, layout, children = self.tree, self.layout, self.children
        nodes, ends, unused = list(children), [0] * len(children), set(children)
        tried = set()

        def options(place: int, binding: Binding, busy: int) -> Iterator[tuple[Binding, int]]:
            after = max((ends[other] for other in layout.earlier[place]), default=0)
            if layout.is_chain:
                # With `busy`, the number of children so far that have steps, these settle all that is left to do.
                if (situation := (place, after, busy, *binding.values())) in tried:
                    return
                tried.add(situation)
            for child in self.candidates(children[place], unused):
                if not self.may_try():
                    return
                extended = layout.match(tree.problem, layout.network.subtasks[place], tree.plan.task(child), binding)
                if extended is not None and tree.starts[child] >= after:
                    nodes[place], ends[place] = child, max(after, tree.ends[child])
                    unused.remove(child)
                    yield extended, busy + (not tree.is_idle(child))
                    unused.add(child)
                if extended is not None and place in layout.interchangeable:
                    return

        choices: list[Iterator[tuple[Binding, int]]] = [iter([(head, 0)])]
        while choices and self.tries_left >= 0:
            if (choice := next(choices[-1], None)) is None:
                choices.pop()
            elif len(choices) > len(children):
                yield choice[0], nodes
            else:
                choices.append(options(layout.order[len(choices) - 1], *choice))

    def candidates(self, listed: int, unused: set[int]) -> Iterator[int]:
        """Yields the child listed at a subtask's place, and then each other that could give a different binding."""
        tree, kinds = self.tree, set()
        if listed in unused:
            yield listed
        first = min(tree.starts[child] for child in unused)
        for child in sorted(unused - {listed}):
            idle = tree.is_idle(child)
            kind = tree.plan.task(child) if idle else child
            if kind not in kinds and (idle or not self.layout.is_chain or tree.starts[child] == first):
                kinds.add(kind)
                yield child

    def time_children(self, nodes: list[int], moment: int) -> Generator[tuple[int, int], Verdict, None]:
        """Records the verdict on the pairing `nodes` from `moment` on, and on those that exchange equal tasks in it."""
        tree, layout = self.tree, self.layout
        if not nodes:
            self.record(moment)
            return
        unused, ends, visits = set(nodes), [moment] * len(nodes), 0
        exhausted: set[Hashable] = set()

        def situation(start: int) -> Hashable:
            return start, *sorted(tree.shapes[child] for child in unused)

        def options(place: int) -> Iterator[tuple[int, int]]:
            start = max([moment, *(ends[other] for other in layout.earlier[place])])
            if exhausted and situation(start) in exhausted:
                return
            branched = False
            for child in self.equals(nodes[place], unused, place in layout.interchangeable):
                branched |= child != nodes[place]
                unused.remove(child)
                yield child, start
                unused.add(child)
            if branched and layout.is_chain:
                exhausted.add(situation(start))

        choices = [options(layout.order[0])]
        while choices and not self.settled:
            if (choice := next(choices[-1], None)) is None:
                choices.pop()
                continue
            if self.verdict is not None and not self.may_try():
                return
            if (visits := visits + 1) > len(nodes):
                yield from self.bound()
                if self.settled:
                    return
            if isinstance(verdict := (yield choice), InvalidPlan):
                self.record(verdict)
            elif self.improves(verdict):
                ends[layout.order[len(choices) - 1]] = verdict
                if len(choices) == len(nodes):
                    self.record(max(ends))
                else:
                    choices.append(options(layout.order[len(choices)]))

    def equals(self, preferred: int, unused: set[int], any_will_do: bool) -> Iterator[int]:
        """Yields `preferred` if it is unused, and then an unused child of each other shape that has the same task."""
        tree, shapes = self.tree, set()
        if preferred in unused and not self.is_out_of_turn(preferred, unused):
            shapes.add(tree.shapes[preferred])
            yield preferred
        for child in () if any_will_do and shapes else self.by_task[tree.plan.task(preferred)]:
            if child in unused and tree.shapes[child] not in shapes and not self.is_out_of_turn(child, unused):
                shapes.add(tree.shapes[child])
                yield child

    def is_out_of_turn(self, child: int, unused: set[int]) -> bool:
        """Returns whether the subtasks are a chain, and the child's steps follow those of one that is still unused."""
        return self.layout.is_chain and self.previous.get(child) in unused

    @cached_property
    def by_task(self) -> dict[Atom, list[int]]:
        found = defaultdict(list)
        for child in self.children:
            found[self.tree.plan.task(child)].append(child)
        return found

    @cached_property
    def previous(self) -> dict[int, int]:
        """For each child that has steps, the child whose steps start just before its own."""
        busy = sorted(filter(self.tree.ends.__getitem__, self.children), key=self.tree.starts.__getitem__)
        return dict(zip(busy[1:], busy, strict=False))
