"""Orders derived predicates so that each is settled before any rule negates it."""

from collections.abc import Iterator, Mapping, Sequence

from strobe.planning.budget import charge
from strobe.planning.model.formulas import Atom, Formula, Not, children
from strobe.planning.model.problems import Domain

RULE_FUEL = 500


def signed_atoms(condition: Formula) -> Iterator[tuple[Atom, bool]]:
    """Yields each atom of a condition, with whether it is under an odd number of negations."""
    pending = [(condition, False)]
    while pending:
        part, negated = pending.pop()
        if isinstance(part, Atom):
            yield part, negated
        else:
            pending += [(child, negated != isinstance(part, Not)) for child in reversed(children(part))]


def strata(domain: Domain) -> dict[str, int]:
    """Numbers the derived predicates. Those that depend on each other share a number, above all else that they use."""
    rules = domain.axioms_by_name
    charge(RULE_FUEL * len(domain.axioms))
    uses = {
        name: [atom.name for axiom in axioms for atom, _ in signed_atoms(axiom.body) if atom.name in rules]
        for name, axioms in rules.items()
    }
    users: dict[str, list[str]] = {name: [] for name in rules}
    for name, used in uses.items():
        for other in used:
            users[other].append(name)
    # This is Kosaraju's algorithm for strongly connected components.
    seen: set[str] = set()
    finished = [name for root in rules for name in _postorder(root, users, seen)]
    seen.clear()
    components = filter(None, (list(_postorder(root, uses, seen)) for root in reversed(finished)))
    return {name: number for number, component in enumerate(components) for name in component}


def _postorder(root: str, edges: Mapping[str, Sequence[str]], seen: set[str]) -> Iterator[str]:
    """Yields the names that `root` reaches and that are not in `seen`, each after those below it, and adds them."""
    stack = [] if root in seen else [(root, iter(edges[root]))]
    seen.add(root)
    while stack:
        if (name := next((name for name in stack[-1][1] if name not in seen), None)) is None:
            yield stack.pop()[0]
        else:
            seen.add(name)
            stack.append((name, iter(edges[name])))
