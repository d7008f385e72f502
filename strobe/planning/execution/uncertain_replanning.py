"""Carries out the plan for an uncertain problem, and plans again from what the agent knows by then."""

from dataclasses import replace
from typing import cast

from strobe.planning.budget import Budget
from strobe.planning.errors import NoPlan
from strobe.planning.execution.percepts import Percept, perceived
from strobe.planning.execution.replanning import Replanner
from strobe.planning.model.formulas import And, Atom, Not, When, substitute
from strobe.planning.model.problems import Action, Problem, State
from strobe.planning.model.semantics import resolve
from strobe.planning.plans.sequential import SequentialPlan
from strobe.planning.solving import solve_checked
from strobe.planning.uncertain.plan import Branch, ConditionalPlan, Node

# These cannot clash with a model's predicates, whose names have no blanks.
CAUGHT_UP, ASTRAY = Atom("caught up"), Atom("gone astray")


class PolicyReplanner(Replanner):
    """Follows the conditional plan for a fully observable problem."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        super().__init__(problem, budget)
        self._policy = ConditionalPlan(())
        self._number: int | None = None

    def next_step(self) -> Atom | None:
        return None if self._number is None else self._policy.nodes[self._number - 1].step

    def _steps(self) -> tuple[Atom, ...]:
        reached, pending = set(), [self._number]
        while pending:
            if (number := pending.pop()) is not None and number not in reached:
                reached.add(number)
                pending += [branch.target for branch in self._policy.nodes[number - 1].branches]
        return tuple(self._policy.nodes[number - 1].step for number in sorted(reached))

    def _move_on(self) -> None:
        if self._number is not None and self._cause is None:
            self._number = self._policy.after(self._number, self.state.__contains__)

    def _plan(self, problem: Problem) -> None:
        plan = solve_checked(problem, self._budget)
        if isinstance(plan, SequentialPlan):
            targets = [*range(2, len(plan.steps) + 1), None]
            plan = ConditionalPlan(
                tuple(Node(step, (Branch((), to),)) for step, to in zip(plan.steps, targets, strict=False))
            )
        self._policy = cast(ConditionalPlan, plan)
        self._number = 1 if self._policy.nodes else None


class BeliefReplanner(PolicyReplanner):
    """Follows the plan of an agent that sees only what its steps observe. `state` stays the known part of the start."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        super().__init__(problem, budget)
        self._history: list[tuple[Atom, State]] = []
        self._seen: State = frozenset()

    def perceive(self, percept: Percept) -> None:
        self._seen = perceived(self._seen, percept)

    def advance(self) -> None:
        self._outcomes = [self.state]

    def _move_on(self) -> None:
        assert self._number is not None
        self._history.append((self._policy.nodes[self._number - 1].step, self._seen))
        self._number = self._policy.after(self._number, self._seen.__contains__)

    def _plan(self, problem: Problem) -> None:
        """
        Plans from the present belief, by making the new problem begin with the past steps, and then skipping those.
        """
        if not self._history:
            super()._plan(problem)
            return
        past = self._past()
        stages = [*(Atom(f"stage {number}") for number in range(len(past))), CAUGHT_UP]
        actions = [replace(action, precondition=action.precondition & CAUGHT_UP) for action in problem.domain.actions]
        for (action, _), stage, following in zip(past, stages, stages[1:], strict=False):
            effect = And((action.effect, ~stage, following))
            actions.append(replace(action, name=stage.name, precondition=stage & ~ASTRAY, effect=effect))
        domain, goal = replace(problem.domain, actions=actions), ASTRAY | (CAUGHT_UP & problem.goal)
        super()._plan(replace(problem, domain=domain, init=problem.init | {stages[0]}, goal=goal))
        for _, seen in past:
            if self._number is None:
                raise NoPlan  # what was seen is impossible in the model
            self._number = self._policy.after(self._number, seen.__contains__)

    def _past(self) -> list[tuple[Action, State]]:
        """
        Returns an action for each step done, with what was seen after it.

        A step that observed is followed by a second action, which excuses from the goal the states that look otherwise.
        """
        past = []
        for step, seen in self._history:
            action, binding = resolve(self.problem, step)
            observes = tuple(atom.bind(binding) for atom in action.observes)
            past.append((Action("", effect=substitute(action.effect, binding), observes=observes), seen))
            if observes:
                sight = And(tuple(atom if atom in seen else ~atom for atom in observes))
                past.append((Action("", effect=When(Not(sight), ASTRAY)), seen))
        return [*past, (Action(""), frozenset())]
