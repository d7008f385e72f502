"""Hierarchical planning: decomposition, shared actions, and priorities among preconditions."""

from strobe.planning.hierarchical.plan import Decomposition, HierarchicalPlan
from strobe.planning.hierarchical.priorities import refinements

__all__ = ["Decomposition", "HierarchicalPlan", "refinements"]
