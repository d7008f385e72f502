"""Prolog in an environment: its clauses fork, roll back and are saved with it. See docs/logic.md."""

from strobe.logic.host import Unbound
from strobe.logic.knowledge import Knowledge
from strobe.logic.proofs import Proof
from strobe.values import Term, Variable

__all__ = ["Knowledge", "Proof", "Term", "Unbound", "Variable"]
