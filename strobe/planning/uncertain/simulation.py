"""Tries a sequence that suits some samples on a whole belief, and finds a state that it does not search_samples."""

from collections.abc import Callable
from typing import NamedTuple

from strobe.planning.model.ground import Condition
from strobe.planning.uncertain.belief_search import part_with
from strobe.planning.uncertain.beliefs import Belief, Beliefs, Part
from strobe.planning.uncertain.partial_states import Facts
from strobe.planning.uncertain.sampling import Step


class Stage(NamedTuple):
    """A step that is possible throughout the belief `before`, and the part that the sequence goes on in."""

    step: Step
    before: Belief
    parts: list[Part]
    taken: Part


class Simulation:
    """
    Runs steps on a belief, while they are possible and the belief is not `settled`.

    `stages` are the steps that were done, and `end` is the belief that they leave.
    """

    def __init__(
        self,
        beliefs: Beliefs,
        start: Belief,
        steps: list[Step],
        real: Facts | None = None,
        settled: Callable[[Belief], object] | None = None,
    ) -> None:
        self._beliefs, self._start, self.end = beliefs, start, start
        self.stages: list[Stage] = []
        self.blocked: Condition | None = None
        self.settled = False
        actual = beliefs.single(real or frozenset())
        for step in steps:
            operator = beliefs.operators[step.operator]
            if not beliefs.knows(operator.precondition, self.end):
                self.blocked = operator.precondition
                break
            parts = beliefs.split(beliefs.after(self.end, step.operator), () if real is None else operator.observes)
            if real is not None:
                actual = beliefs.after(actual, step.operator, step.draw)
            self.stages.append(Stage(step, self.end, parts, part_with(parts, actual.values)))
            self.end = self.stages[-1].taken.belief
            if settled is not None and settled(self.end) is not None:
                self.settled = True
                break

    def counterexample(self, goal: Condition, among: int = 1) -> Facts | None:
        """Returns a start state, with chance facts, from which a step is impossible or the goal is missed; or None."""
        beliefs = self._beliefs
        if self.settled:
            return None
        assignment = beliefs.worst(self.blocked, self.end) if self.blocked else beliefs.worst(goal, self.end, among)
        if assignment is None:
            return None
        drawn: list[int] = []
        for stage in reversed(self.stages):
            for cut in reversed(stage.taken.cuts):
                assignment = beliefs.diagrams.nearest(cut, assignment)
            chance_facts = enumerate(beliefs.chance_facts_of(stage.step.operator), stage.before.unused)
            drawn += [chance for variable, chance in chance_facts if variable in assignment]
        return beliefs.state(self._start, assignment).union(drawn)
