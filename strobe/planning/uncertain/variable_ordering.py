"""An order for the uncertain atoms that keeps decision diagrams small: what is constrained together stays together."""

from strobe.planning.model.formulas import Atom, atoms_in
from strobe.planning.model.problems import Problem


def ordered_atoms(problem: Problem) -> list[Atom]:
    """Returns the uncertain atoms, breadth first through the constraints from the one that mentions the most."""
    groups = [[atom for atom in atoms_in(each) if atom not in problem.init] for each in problem.constraints]
    mentions: dict[Atom, list[list[Atom]]] = {}
    for group in groups:
        for atom in group:
            mentions.setdefault(atom, []).append(group)
    order: dict[Atom, None] = {}
    for first in [*(group[0] for group in sorted(groups, key=len, reverse=True) if group), *problem.uncertain_atoms]:
        queue = [first]
        for atom in queue:
            if atom not in order:
                order[atom] = None
                for group in mentions.get(atom, ()):
                    queue += group
                    group.clear()
    return list(order)
