"""Planning when the start or the effects are uncertain: sensorless plans, and conditional ones."""

from strobe.planning.uncertain.plan import Branch, ConditionalPlan, Node

__all__ = ["Branch", "ConditionalPlan", "Node"]
