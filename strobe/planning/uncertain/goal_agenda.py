"""Orders the goals. If they are planned for one at a time, the branches for one do not multiply with the next's."""

from contextlib import suppress
from math import inf

from strobe.planning._classical import StateLimitReached
from strobe.planning.model.ground import Condition
from strobe.planning.uncertain.beliefs import Beliefs, conjuncts
from strobe.planning.uncertain.sampling import Samples

MAX_STATES = 100  # states


def ordered_goals(beliefs: Beliefs, samples: Samples) -> list[Condition]:
    """Returns the goals in order: those that hold and cannot be regained, the unmet ones by distance, then the rest."""
    operators = beliefs.operators
    effects = (effect for index in range(len(operators)) for effect in operators[index].outcomes[0])
    attainable = {literal for effect in effects for literal in effect.literals()}

    def rank(goal: Condition) -> float:
        if (worst := beliefs.worst(goal, beliefs.start)) is None:
            return -1 if attainable.isdisjoint(goal.literals()) else inf
        with suppress(StateLimitReached):
            return len(samples.search([beliefs.state(beliefs.start, worst)], goal, MAX_STATES) or ())
        return MAX_STATES

    return sorted(conjuncts(beliefs.task.goal), key=rank)
