"""Relaxations of a problem: any plan for the problem is a plan for each of these too."""

from collections.abc import Callable, Container
from dataclasses import replace

from strobe.planning.model.formulas import TRUE, And, Atom, Exists, Forall, Formula, Not, Or, When
from strobe.planning.model.problems import Network, Problem

Ignored = Callable[[bool, Atom], bool]  # is given an atom, and whether it is wanted true
FALSE = Or(())


def ignoring(problem: Problem, ignored: Ignored) -> Problem:
    """Returns the problem with the ignored literals taken to hold, in preconditions, constraints and the goal."""

    def weak(formula: Formula, positive: bool = True) -> Formula:
        match formula:
            case (Atom() as atom) | Not(Atom() as atom):
                if not ignored(positive == (atom is formula), atom):
                    return formula
                return TRUE if positive else FALSE
            case Not():
                return Not(weak(formula.operand, not positive))
            case And() | Or():
                return type(formula)(tuple(weak(part, positive) for part in formula.parts))
            case Exists() | Forall():
                return type(formula)(formula.parameters, weak(formula.body, positive))
        raise TypeError(f"not a condition: {formula}")

    def loose(network: Network) -> Network:
        return replace(network, constraints=weak(network.constraints))

    domain = problem.domain
    actions = [replace(action, precondition=weak(action.precondition)) for action in domain.actions]
    methods = [
        replace(each, precondition=weak(each.precondition), network=loose(each.network)) for each in domain.methods
    ]
    domain = replace(domain, actions=actions, methods=methods)
    return replace(problem, domain=domain, goal=weak(problem.goal), network=problem.network and loose(problem.network))


def delete_relaxation(problem: Problem, changeable: Container[str]) -> Problem:
    """Returns the problem with no deletes, and with no condition that a changeable fact be false."""
    problem = ignoring(problem, lambda positive, atom: not positive and atom.name in changeable)
    actions = [replace(action, effect=_additions(action.effect)) for action in problem.domain.actions]
    return replace(problem, domain=replace(problem.domain, actions=actions))


def _additions(effect: Formula) -> Formula:
    """Returns an effect that unconditionally adds all that `effect` may add."""
    match effect:
        case And():
            return And(tuple(map(_additions, effect.parts)))
        case Forall():
            return Forall(effect.parameters, _additions(effect.body))
        case When():
            return _additions(effect.effect)
    return effect if isinstance(effect, Atom) else TRUE
