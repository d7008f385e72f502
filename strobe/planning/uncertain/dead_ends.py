"""Generalises a dead end to the few facts that cause it, so that one covers many states."""

from collections.abc import Iterable

from strobe.planning.budget import Budget
from strobe.planning.model.ground import ALWAYS, Condition, Task
from strobe.planning.uncertain.partial_states import Facts, PartialState, facts_in, from_literals


class Reachability:
    """Reachability with deletes ignored, as rules over propositions. The first propositions are the literals."""

    def __init__(self, task: Task, budget: Budget) -> None:
        self._budget, self._init, self._literals = budget, task.init, 2 * len(task.facts)
        self._users: list[list[int]] = [[] for _ in range(self._literals)]  # rules, by proposition
        self._counts: list[int] = []  # by rule, how many propositions it needs
        self._yields: list[list[int]] = []
        self._clauses: dict[PartialState, int] = {}
        self._in_conditions: set[int] = set()  # of effects, where either value of a fact may be the better
        self._goal = self._proposition()
        self._rule(self._needs(task.goal), [self._goal])
        self._rules = []  # by operator
        for index in range(len(task.operators)):
            operator, yields = task.operators[index], []
            possible = self._proposition()
            for effect in (effect for outcome in operator.outcomes for effect in outcome):
                if effect.condition == ALWAYS:
                    yields += effect.literals()
                else:
                    self._rule([possible, *self._needs(effect.condition)], effect.literals())
                    self._in_conditions.update(facts_in(effect.condition))
            self._rules.append(self._rule(self._needs(operator.precondition), [possible, *set(yields)]))

    def _proposition(self) -> int:
        self._users.append([])
        return len(self._users) - 1

    def _rule(self, needs: list[int], yields: list[int]) -> int:
        self._budget.spend(500)
        self._budget.hold(300)
        for proposition in needs:
            self._users[proposition].append(len(self._counts))
        self._counts.append(len(needs))
        self._yields.append(yields)
        return len(self._counts) - 1

    def _needs(self, condition: Condition) -> list[int]:
        needs = condition.literals()
        for choice in condition.choices:
            needs.append(self._proposition())
            for alternative in choice:
                self._rule(self._needs(alternative), needs[-1:])
        return needs

    def ban(self, operator: int, states: PartialState) -> None:
        """Keeps the operator from being applied in these states."""
        if (outside := self._clauses.get(states)) is None:
            outside = self._clauses[states] = self._proposition()
            for literal in states.condition().literals():
                self._rule([literal ^ 1], [outside])
        self._users[outside].append(self._rules[operator])
        self._counts[self._rules[operator]] += 1

    def relevant_part(self, state: Facts) -> PartialState:
        """
        Returns a partial state that covers the states that are no better off: they have nothing more that a rule needs.
        """
        lacking = (literal for literal in range(self._literals) if (literal >> 1 in state) == literal & 1)
        return from_literals([each ^ 1 for each in lacking if self._users[each] or each >> 1 in self._in_conditions])

    def explain(self, state: Facts) -> PartialState | None:
        """
        Returns a part of the state that puts the goal out of reach whatever else holds, or None if it may be in reach.
        """
        missing, reached, fatal = self._counts.copy(), bytearray(len(self._users)), {self._goal}

        def admit(propositions: Iterable[int]) -> bool:
            """
            Adds the propositions and all that follows from them, unless something fatal does. Returns whether it did.
            """
            pending, added, harmless = list(propositions), [], True
            while pending and harmless:
                if not reached[proposition := pending.pop()] and (harmless := proposition not in fatal):
                    reached[proposition] = True
                    added.append(proposition)
                    for rule in self._users[proposition]:
                        missing[rule] -= 1
                        if not missing[rule]:
                            pending += self._yields[rule]
            self._budget.spend(50 + 50 * len(added))
            for proposition in () if harmless else added:
                reached[proposition] = False
                for rule in self._users[proposition]:
                    missing[rule] += 1
            return harmless

        free = [each for rule, count in enumerate(missing) if not count for each in self._yields[rule]]
        if not admit([*free, *(2 * fact + (fact not in state) for fact in range(self._literals // 2))]):
            return None
        # Literals that held at the start are tried first, so that the result does not depend on the path to this state.
        lacking = [literal for literal in range(self._literals) if not reached[literal]]
        for literal in sorted(lacking, key=lambda literal: (literal >> 1 in self._init) == literal & 1):
            if not admit([literal]):
                fatal.add(literal)
        return from_literals([literal ^ 1 for literal in fatal - {self._goal}])
