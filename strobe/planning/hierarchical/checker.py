"""
Checks a hierarchical plan against the model alone.

As in HDDL, a method's precondition must hold at some moment after all that is ordered before its task, and before any
of its subtasks. Each is placed at the earliest such moment, which leaves the most room for those that follow.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import partial

from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan
from strobe.planning.hierarchical.pairing import Layout, Pairing, Tree, Verdict, Visit
from strobe.planning.hierarchical.plan import HierarchicalPlan
from strobe.planning.model.formulas import Atom, Binding
from strobe.planning.model.problems import Method, Network, Problem
from strobe.planning.model.semantics import changes, cost_of, holds, resolve, unmet
from strobe.planning.plans.plan import Plan

ROOTS = -1  # stands for the node above the problem's own tasks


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
    """The state at any moment of a plan. Set `moment`, the number of steps done, to choose which."""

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


class _Checker:
    def __init__(self, problem: Problem, plan: HierarchicalPlan, budget: Budget) -> None:
        self.problem, self.plan, self.budget = problem, plan, budget
        self.history, self.tree = _History(problem.init), Tree(problem, plan, budget)
        self.layouts = defaultdict(list)
        for method in problem.domain.methods:
            self.layouts[method.name].append(Layout(method))

    def check(self) -> None:
        """Runs the visits on a stack of its own, since a tree can be thousands of levels deep."""
        self.execute()
        top = Layout(Method("the problem's network", Atom("top"), self.problem.network or Network()))
        end = len(self.plan.steps)
        visits = [((ROOTS, 0), self.visit_children([(top, {})], self.plan.roots, "the roots", 0, end, end))]
        verdicts: dict[tuple[int, int], Verdict] = {}
        verdict: Verdict | None = None
        while visits:
            try:
                asked = next(visits[-1][1]) if verdict is None else visits[-1][1].send(verdict)
            except StopIteration as finished:
                verdict = verdicts[visits.pop()[0]] = finished.value
            else:
                if (verdict := verdicts.get(asked)) is None:
                    visits.append((asked, self.visit(*asked)))
        if isinstance(verdict, InvalidPlan):
            raise verdict

    def execute(self) -> None:
        problem, history = self.problem, self.history
        for number, step in enumerate(self.plan.steps, 1):
            self.budget.spend(3_000)
            action, binding = resolve(problem, step)
            cost_of(problem, step)  # raises if the cost has no value
            if (missing := unmet(problem, action.precondition, history, binding)) is not None:
                raise InvalidPlan(f"step {number}, {step}, needs {missing}, which does not hold")
            history.advance(*changes(problem, action.effect, history, binding)[0])
        if (missing := unmet(problem, problem.goal, history, {})) is not None:
            raise InvalidPlan(f"the goal {missing} does not hold at the end")

    def visit(self, node: int, earliest: int) -> Visit:
        """Returns the verdict on a node that may start at `earliest`. Raises a fault that no other pairing avoids."""
        if (decomposition := self.plan.decomposition(node)) is None:
            if node < earliest:
                return InvalidPlan(f"step {node + 1}, {self.plan.task(node)}, comes before what must precede it")
            return node + 1
        task, name, children = decomposition
        heads = [(layout, layout.match(self.problem, layout.method.task, task, {})) for layout in self.layouts[name]]
        if not (namesakes := [(layout, binding) for layout, binding in heads if binding is not None]):
            raise InvalidPlan(f"{name} is not a method for {task}")
        for argument, parameter in zip(task.arguments, self.problem.domain.tasks[task.name], strict=True):
            if self.problem.types_of[argument].isdisjoint(parameter.types):
                raise InvalidPlan(f"{task}: {argument} is not an object of type {' or '.join(parameter.types)}")
        moments = earliest, self.tree.starts[node], max(earliest, self.tree.ends[node])
        return (yield from self.visit_children(namesakes, children, f"the children of {task}", *moments))

    def visit_children(
        self,
        namesakes: list[tuple[Layout, Binding]],
        children: Sequence[int],
        what: str,
        earliest: int,
        latest: int,
        good_enough: int,
    ) -> Visit:
        """Returns the best verdict under any of these methods, whose conditions must hold between the two moments."""
        names = sorted(self.plan.task(child).name for child in children)
        verdicts: list[Verdict] = []
        for layout, head in namesakes:
            if layout.names == names:
                first_moment = partial(self.first_moment, layout, earliest, latest)
                pairing = Pairing(self.tree, layout, children, what, earliest)
                verdicts.append(verdict := (yield from pairing.judge(head, good_enough, first_moment)))
                if isinstance(verdict, int) and verdict <= good_enough:
                    return verdict
        if not verdicts:
            raise InvalidPlan(f"{what} are not the subtasks of {namesakes[0][0].method.name}")
        return min((each for each in verdicts if isinstance(each, int)), default=verdicts[-1])

    def first_moment(self, layout: Layout, earliest: int, latest: int, binding: Binding) -> int | None:
        for self.history.moment in range(earliest, latest + 1):
            if self.satisfiable(layout, 0, binding):
                return self.history.moment
        return None

    def satisfiable(self, layout: Layout, stage: int, binding: Binding) -> bool:
        self.budget.spend(1_000)
        if not all(holds(self.problem, condition, self.history, binding) for condition in layout.stages[stage][1]):
            return False
        if stage + 1 == len(layout.stages):
            return True
        name = layout.stages[stage + 1][0]
        values = self.problem.objects_of(layout.types[name])
        return any(self.satisfiable(layout, stage + 1, {**binding, name: value}) for value in values)
