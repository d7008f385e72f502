"""Planning: models, planners, checkers, and agents that carry plans out. See docs/planning.md."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from strobe.planning.budget import Budget
    from strobe.planning.errors import InvalidPlan, ModelError, NoPlan, StepFailed, Undecided
    from strobe.planning.execution.changes import Repair
    from strobe.planning.execution.continuous import ContinuousPlanner, Mend
    from strobe.planning.execution.delegation import ByContractNet, ByRequest
    from strobe.planning.execution.executor import Execution, execute, execute_async
    from strobe.planning.execution.monitoring import Monitor
    from strobe.planning.model.formulas import (
        DURATION,
        And,
        Arithmetic,
        Atom,
        AtStart,
        Comparison,
        Exists,
        Forall,
        Formula,
        Not,
        OneOf,
        Or,
        Parameter,
        Update,
        When,
    )
    from strobe.planning.model.problems import (
        Action,
        Axiom,
        Domain,
        DurativeAction,
        Method,
        Metric,
        Network,
        Problem,
        TimedLiteral,
        parameters,
    )
    from strobe.planning.pddl.loading import load, parse
    from strobe.planning.plans.partial_order import Link, PartialOrderPlan
    from strobe.planning.plans.plan import Plan
    from strobe.planning.plans.sequential import SequentialPlan
    from strobe.planning.scheduling.plan import Schedule, Slot
    from strobe.planning.scheduling.scheduler import schedule
    from strobe.planning.solving import read_plan, solve, validate
    from strobe.planning.temporal.plan import TemporalPlan, TimedStep

__all__ = [
    "DURATION", "Action", "And", "Arithmetic", "AtStart", "Atom", "Axiom", "Budget", "ByContractNet", "ByRequest",
    "Comparison", "ContinuousPlanner", "Domain", "DurativeAction", "Execution", "Exists", "Forall", "Formula",
    "InvalidPlan", "Link", "Mend", "Method", "Metric", "ModelError", "Monitor", "Network", "NoPlan", "Not", "OneOf",
    "Or", "Parameter", "PartialOrderPlan", "Plan", "Problem", "Repair", "Schedule", "SequentialPlan", "Slot",
    "StepFailed", "TemporalPlan", "TimedLiteral", "TimedStep", "Undecided", "Update", "When", "execute",
    "execute_async", "load", "parameters", "parse", "read_plan", "schedule", "solve", "validate",
]  # fmt: skip

# The module that defines each name of `__all__`, as in the imports above.
_EXPORTS = {
    "budget": ("Budget",),
    "errors": ("InvalidPlan", "ModelError", "NoPlan", "StepFailed", "Undecided"),
    "execution.changes": ("Repair",),
    "execution.continuous": ("ContinuousPlanner", "Mend"),
    "execution.delegation": ("ByContractNet", "ByRequest"),
    "execution.executor": ("Execution", "execute", "execute_async"),
    "execution.monitoring": ("Monitor",),
    "model.formulas": (
        "DURATION", "And", "Arithmetic", "AtStart", "Atom", "Comparison", "Exists", "Forall", "Formula", "Not", "OneOf",
        "Or", "Parameter", "Update", "When",
    ),
    "model.problems": (
        "Action", "Axiom", "Domain", "DurativeAction", "Method", "Metric", "Network", "Problem", "TimedLiteral",
        "parameters",
    ),
    "pddl.loading": ("load", "parse"),
    "plans.partial_order": ("Link", "PartialOrderPlan"),
    "plans.plan": ("Plan",),
    "plans.sequential": ("SequentialPlan",),
    "scheduling.plan": ("Schedule", "Slot"),
    "scheduling.scheduler": ("schedule",),
    "solving": ("read_plan", "solve", "validate"),
    "temporal.plan": ("TemporalPlan", "TimedStep"),
}  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Modules load on first use, so that `strobe plan` pays only for the planner that it runs."""
        for module, names in _EXPORTS.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"{__name__}.{module}"), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
