"""The states from which each finished part of a conditional plan works, so that any belief within them can reuse it."""

from typing import Generic, TypeVar

from strobe.planning.uncertain.beliefs import Belief, Beliefs, Observation
from strobe.planning.uncertain.partial_states import FactIndex, PartialState

Node = TypeVar("Node")
MAX_SIZE = 5_000  # nodes of a diagram, past which a region costs more than it saves


class Regions(Generic[Node]):
    """Finished nodes by their regions. A region is a function of the facts' own variables, and may be understated."""

    def __init__(self, beliefs: Beliefs) -> None:
        self._beliefs, self._diagrams = beliefs, beliefs.diagrams
        self._index: FactIndex[tuple[PartialState, int, Node]] = FactIndex()
        # A fact that is known and never changes is left out, which keeps the diagrams much smaller.
        task = beliefs.task
        effects = (effect for index in range(len(task.operators)) for effect in task.operators[index].outcomes[0])
        changing = {*task.unknown, *(fact for effect in effects for fact in (*effect.added, *effect.deleted))}
        self._anywhere = dict.fromkeys(task.init, 1) | {fact: beliefs.itself(fact) for fact in changing}
        self.goal = beliefs.truth(task.goal, self._anywhere)

    def add(self, node: Node, index: int, branches: list[tuple[Observation, int]]) -> int:
        """Adds a node, given its operator and the regions that its branches lead to, and returns the node's region."""
        beliefs, diagrams, operator = self._beliefs, self._diagrams, self._beliefs.operators[index]
        if not all(region for _, region in branches):
            return 0
        wanted = branches[-1][1]
        for observation, region in reversed(branches[:-1]):
            seen = 1
            for fact, value in observation:
                seen = diagrams.both(seen, beliefs.itself(fact) ^ (not value))
            wanted = diagrams.choose(seen, region, wanted)
        values = self._anywhere
        if changed := {beliefs.variables[fact]: value for fact, value in beliefs.changes(index, values).items()}:
            wanted = diagrams.compose(
                wanted, lambda each: changed[each] if each in changed else diagrams.variable(each)
            )
        wanted = (
            diagrams.exists(wanted ^ 1, [beliefs.variables[chance] for chance in beliefs.chance_facts_of(index)]) ^ 1
        )
        region = diagrams.both(wanted, beliefs.truth(operator.precondition, values))
        if diagrams.size(region) > MAX_SIZE:
            return 0
        forced = {beliefs.facts_by_variable[variable]: value for variable, value in diagrams.forced(region).items()}
        needs = PartialState(
            *(frozenset([fact for fact in forced if forced[fact] == value]) for value in (True, False))
        )
        beliefs.budget.hold(700 + 60 * len(forced))
        self._index.add(needs.true, (needs, region, node))
        return region

    def find(self, belief: Belief) -> Node | None:
        """Returns a finished node whose region holds every state of the belief, or None if there is none."""
        beliefs, values, facts = self._beliefs, belief.values, self._beliefs.facts_by_variable
        known = {fact for fact, function in values.items() if function == 1}
        candidates = list(self._index.candidates(known))
        beliefs.budget.spend(200 + 5 * len(values) + 10 * len(candidates))
        entries = [entry for entry in candidates if entry[0].true <= known and values.keys().isdisjoint(entry[0].false)]
        regions = {place: region for place, (_, region, _) in enumerate(entries)}
        # The whole test is costly, so a state that one region lacks is used to rule out others too.
        assignment: set[int] = set()
        while regions:
            state = {beliefs.variables[fact] for fact in beliefs.state(belief, assignment)}
            regions = {place: regions[place] for place in self._diagrams.satisfied(regions, state)}
            if regions:
                _, region, node = entries[min(regions)]
                if (inside := self._diagrams.compose(region, lambda variable: values.get(facts[variable], 0))) == 1:
                    return node
                assignment = self._diagrams.nearest(inside ^ 1, ())
        return None
