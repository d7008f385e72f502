"""What can be told of a task before it is decomposed: what it will need, what it may add, and whether it recurs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from strobe.planning.hierarchical.hierarchy import Hierarchy, Rule, Sort
from strobe.planning.model.formulas import Atom, Formula, Not

BLANK = "?"
Need = tuple[bool, Atom]  # a literal, in which BLANK is some object
Supply = tuple[str, tuple[tuple[int, Sort], ...]]  # for each term, which of the task's arguments it is, or -1
MAX_ROUNDS = 12  # needs only prune, so any number of rounds is sound
MAX_LANDMARKS = 100  # besides the goals; each is looked at in every node


def as_literal(formula: Formula) -> Need | None:
    match formula:
        case Atom():
            return True, formula
        case Not(Atom() as atom):
            return False, atom
    return None


def reachable_tasks(hierarchy: Hierarchy) -> dict[str, set[str]]:
    """Returns for each task and action the names of all that it may decompose into, itself included."""
    below: dict[str, set[str]] = defaultdict(set)
    for rule in hierarchy.rules:
        below[rule.head.name].update(subtask.name for subtask in rule.subtasks)
    reached = {}
    for name in below:
        found, pending = {name}, [name]
        while pending:
            fresh = below[pending.pop()] - found
            found |= fresh
            pending += fresh
        hierarchy.budget.spend(50 * len(found))
        reached[name] = found
    return reached


def recurring_early(hierarchy: Hierarchy, reached: dict[str, set[str]]) -> set[str]:
    """Returns the tasks that recur before the end of a method, through which a network can grow without bound."""
    return {
        subtask.name
        for rule in hierarchy.rules
        for subtask in (rule.subtasks[:-1] if rule.successors.count(()) == 1 else rule.subtasks)
        if rule.head.name in reached[subtask.name]
    }


def find_hints(hierarchy: Hierarchy, reached: dict[str, set[str]], interleaved: bool) -> dict[Rule, list[Need]]:
    """
    Returns for each method the literals that must hold as it starts, as a subtask needs them and none supplies them.
    """
    effects = defaultdict(list)
    for rule in hierarchy.rules:
        for positive, atom, quantified in hierarchy.changes(rule.effect, {}):
            sorts = [quantified[term] if term in quantified else rule.sort(term) for term in atom.arguments]
            effects[positive, atom.name].append((rule.name, sorts))

    @cache
    def suppliers(rule: Rule, need: Need) -> set[str]:
        positive, atom = need
        return {
            action
            for action, sorts in effects[positive, atom.name]
            if all(
                term == BLANK or not sort.isdisjoint(rule.sort(term))
                for term, sort in zip(atom.arguments, sorts, strict=True)
            )
        }

    everything = set(reached)
    rivals = {
        rule: [everything] * len(rule.subtasks) if interleaved else _may_precede(rule, reached)
        for rule in hierarchy.rules
    }
    needs: dict[str, set[Need]] = defaultdict(set)
    found: dict[Rule, set[Need]] = {}
    for _ in range(MAX_ROUNDS):
        common: dict[str, set[Need]] = {}
        for rule in hierarchy.rules:
            hierarchy.budget.spend(1_000 + sum(300 * len(needs[subtask.name]) for subtask in rule.subtasks))
            found[rule] = {
                need
                for subtask, earlier in zip(rule.subtasks, rivals[rule], strict=True)
                for need in _passed_down(needs[subtask.name], subtask)
                if suppliers(rule, need).isdisjoint(earlier)
            }
            own = set(_passed_up(found[rule].union(filter(None, map(as_literal, rule.conditions))), rule))
            common[rule.head.name] = common.get(rule.head.name, own) & own
        if common == needs:
            break
        needs.update(common)
    return {rule: sorted(own.difference(map(as_literal, rule.conditions))) for rule, own in found.items()}


def _may_precede(rule: Rule, reached: dict[str, set[str]]) -> list[set[str]]:
    """Returns for each subtask the tasks and actions that its method may put before it."""
    places: dict[str, int] = defaultdict(int)
    not_before = [1 << place for place in range(len(rule.subtasks))]
    for place in reversed(range(len(rule.subtasks))):
        places[rule.subtasks[place].name] |= 1 << place
        for later in rule.successors[place]:
            not_before[place] |= not_before[later]
    return [set().union(*(reached[name] for name in places if places[name] & ~mask)) for mask in not_before]


def _passed_down(needs: set[Need], subtask: Atom) -> Iterator[Need]:
    arguments = {f"?{place}": term for place, term in enumerate(subtask.arguments)}
    return ((positive, atom.bind(arguments)) for positive, atom in needs)


def _passed_up(needs: set[Need], rule: Rule) -> Iterator[Need]:
    places = dict.fromkeys(rule.sorts, BLANK)
    places |= {term: f"?{place}" for place, term in enumerate(rule.head.arguments) if term in rule.sorts}
    for positive, atom in needs:
        general = atom.bind(places)
        if BLANK not in general or (positive and atom.name != "="):
            yield positive, general


def find_supplies(hierarchy: Hierarchy, goals: Sequence[Atom]) -> dict[str, set[Supply]]:
    """Returns for each task the patterns of the atoms that it may add, among those of the goals' predicates."""
    wanted = {goal.name for goal in goals}
    users = defaultdict(list)
    pending: list[tuple[str, Supply]] = []

    def lift(rule: Rule, predicate: str, terms: list[tuple[str, Sort]]) -> None:
        places = {term: place for place, term in enumerate(rule.head.arguments)}
        if all(sort for _, sort in terms):
            pending.append((rule.head.name, (predicate, tuple((places.get(term, -1), sort) for term, sort in terms))))

    for rule in hierarchy.rules:
        for subtask in rule.subtasks:
            users[subtask.name].append((rule, subtask.arguments))
        for positive, atom, inner in hierarchy.changes(rule.effect, {}):
            if positive and atom.name in wanted:
                terms = [(BLANK, inner[term]) if term in inner else (term, rule.sort(term)) for term in atom.arguments]
                lift(rule, atom.name, terms)
    meet = cache(frozenset[str].intersection)
    found: dict[str, set[Supply]] = defaultdict(set)
    while pending:
        name, supply = pending.pop()
        if supply not in found[name]:
            found[name].add(supply)
            hierarchy.budget.spend(100 + 500 * len(users[name]))
            for rule, given in users[name]:
                terms = [
                    (BLANK, sort) if place < 0 else (given[place], meet(sort, rule.sort(given[place])))
                    for place, sort in supply[1]
                ]
                lift(rule, supply[0], terms)
    return found


def find_landmarks(hierarchy: Hierarchy, goals: Sequence[Atom]) -> dict[Atom, int]:
    """
    Returns the goals and their landmarks, as a dict in order of discovery.

    A goal's value is -1. A landmark's is the index of an earlier entry that cannot be added without it.
    """
    adders = defaultdict(list)
    for rule in hierarchy.rules:
        for positive, atom, quantified in hierarchy.changes(rule.effect, {}):
            if positive:
                adders[atom.name].append((rule, [BLANK if term in quantified else term for term in atom.arguments]))

    def needs(goal: Atom) -> Iterator[set[Atom]]:
        for rule, terms in adders[goal.name]:
            hierarchy.budget.spend(200 + 100 * len(rule.conditions))
            binding = {term: name for term, name in zip(terms, goal.arguments, strict=True) if term != BLANK}
            if all(name in rule.sort(term) for term, name in binding.items()):
                atoms = [part.bind(binding) for part in rule.conditions if isinstance(part, Atom)]
                yield {
                    atom for atom in atoms if atom.name in hierarchy.changeable and rule.sorts.keys().isdisjoint(atom)
                }

    found = dict.fromkeys(goals, -1)
    queue, most = list(found), len(found) + MAX_LANDMARKS
    for place, goal in enumerate(queue):
        ways = list(needs(goal)) if len(found) < most else []
        for atom in sorted(set.intersection(*ways).difference(found) if ways else ()):
            found[atom] = place
            queue.append(atom)
    return found
