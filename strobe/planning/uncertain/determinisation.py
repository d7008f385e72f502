"""The all-outcomes determinisation: search as if the agent chose each outcome, avoiding known dead ends."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from strobe.planning._classical import StateLimitReached, StateSpace
from strobe.planning.budget import Budget
from strobe.planning.grounding.grounder import Grounding
from strobe.planning.model.problems import Problem
from strobe.planning.uncertain.dead_ends import Reachability
from strobe.planning.uncertain.h2_mutexes import Mutexes
from strobe.planning.uncertain.partial_states import Facts, Outcome, PartialState

REJOINING_STATES = 100


class Move(NamedTuple):
    operator: int
    outcome: int


class Determinisation:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.budget = budget
        self.operators = Grounding(problem, budget)
        self.task = self.operators.task
        self.facts, self.init, self.goal = self.task.facts, self.task.init, self.task.goal
        self._outcomes: dict[int, list[Outcome]] = {}
        self._dead_ends: list[PartialState] = []
        self._bans: dict[int, list[PartialState]] = {}  # by operator, the states in which it is not to be done
        self._renew_spaces()

    def _renew_spaces(self) -> None:
        # One that only ever seeks the goal can leave out the operators that have no bearing on it.
        self._to_goal, self._to_rejoin = StateSpace(self.task, self.budget), StateSpace(self.task, self.budget)

    def status(self) -> str:
        return f"{len(self._dead_ends):,} dead ends"

    def outcomes(self, operator: int) -> list[Outcome]:
        if (found := self._outcomes.get(operator)) is None:
            found = self._outcomes[operator] = [Outcome(effects) for effects in self.operators[operator].outcomes]
            self.budget.spend(1_000 * len(found))
            self.budget.hold(1_000 * len(found))
        return found

    def search(self, state: Facts, aim: PartialState | None) -> list[Move] | None:
        """
        Returns moves to `aim` if that is near, and otherwise to the goal. Returns None if the state is a dead end.
        """
        while (moves := self._search(state, aim)) is not None:
            # Most problems have no dead ends, so the outcomes are looked into only once one has been met.
            if not self._dead_ends or not self._learn_from(state, moves):
                return moves
        return None

    def _search(self, state: Facts, aim: PartialState | None) -> list[Move] | None:
        moves = None
        if aim is not None:
            with suppress(StateLimitReached):
                moves = self._to_rejoin.search(state, aim.condition(), limit=REJOINING_STATES)
        if moves is None and self._known_dead_end(state) is None:
            moves = self._to_goal.search(state)
        return None if moves is None else [Move(*move) for move in moves]

    def _learn_from(self, state: Facts, moves: list[Move]) -> bool:
        """Bans the moves whose other outcomes are plainly dead ends, and returns whether there were any."""
        risks = [
            (before, move)
            for before, move, after in self._other_outcomes(state, moves)
            if self._known_dead_end(after) is not None or self._to_goal.estimate(after) is None
        ]
        for before, move in risks:
            self.avoid(before, move)
        return bool(risks)

    def _other_outcomes(self, state: Facts, moves: list[Move]) -> Iterator[tuple[Facts, Move, Facts]]:
        for operator, chosen in moves:
            results = [outcome.apply(state) for outcome in self.outcomes(operator)]
            yield from ((state, Move(operator, index), after) for index, after in enumerate(results) if index != chosen)
            state = results[chosen]

    def _known_dead_end(self, state: Facts) -> PartialState | None:
        self.budget.spend(100 + 20 * len(self._dead_ends))
        return next((dead_end for dead_end in self._dead_ends if dead_end.covers(state)), None)

    def avoid(self, state: Facts, move: Move) -> None:
        """Learns from a move that leads from this state to a dead end."""
        outcome = self.outcomes(move.operator)[move.outcome]
        after = outcome.apply(state)
        if (dead_end := self._known_dead_end(after)) is None:
            general = self._reachability.explain(after)
            dead_end = general or self._reachability.relevant_part(after)
            self.budget.hold(500 + 60 * dead_end.size())
            self._dead_ends.append(dead_end)
            for operator, other in self._uncertain_outcomes if general else ():
                if other.sure.clash(dead_end) == PartialState() and (risky := dead_end.without(other.sure)) != dead_end:
                    self._ban(operator, risky)
            self.budget.spend(len(self._uncertain_outcomes) * (100 + dead_end.size()))
        self._ban(move.operator, outcome.regress(dead_end, state))
        self._renew_spaces()

    def _ban(self, operator: int, states: PartialState) -> None:
        precondition = self.operators[operator].precondition
        given = PartialState(frozenset(precondition.positive), frozenset(precondition.negative))
        excluded = self._mutexes.excluded(given.true | states.true)
        if states.clash(given) != PartialState() or any(excluded >> fact & 1 for fact in states.true):
            return
        states = states.without(given)
        states = PartialState(states.true, frozenset([fact for fact in states.false if not excluded >> fact & 1]))
        bans = self._bans.setdefault(operator, [])
        self.budget.spend(1_000 + 50 * len(bans) + 100 * states.size())
        if not any(states.implies(ban) for ban in bans):
            self.budget.hold(500 + 100 * states.size())
            bans.append(states)
            self._reachability.ban(operator, states)
            self.operators.packed.restrict(operator, states.condition().negation())

    @cached_property
    def _reachability(self) -> Reachability:
        return Reachability(self.task, self.budget)

    @cached_property
    def _mutexes(self) -> Mutexes:
        return Mutexes(self.task, self.budget)

    @cached_property
    def _uncertain_outcomes(self) -> list[tuple[int, Outcome]]:
        """The outcomes of the operators that have several, leaving out those with conditional effects."""
        uncertain = [index for index in range(len(self.operators)) if len(self.operators[index].outcomes) > 1]
        return [(index, outcome) for index in uncertain for outcome in self.outcomes(index) if not outcome.conditional]
