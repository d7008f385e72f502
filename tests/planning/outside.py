"""unified-planning's verdict on plans."""

import warnings

import pytest


def accepted_by_unified_planning(domain, problem, *plans):
    """Each plan is a text or a sequence of steps."""
    pytest.importorskip("unified_planning")
    from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
    from unified_planning.engines.plan_validator import TimeTriggeredPlanValidator
    from unified_planning.io import PDDLReader
    from unified_planning.plans import TimeTriggeredPlan

    with warnings.catch_warnings(action="ignore"):
        reader = PDDLReader()
        model = reader.parse_problem_string(domain, problem)
        is_temporal = model.kind.has_continuous_time() or model.timed_effects
        validator = TimeTriggeredPlanValidator() if is_temporal else SequentialPlanValidator()
        validator.skip_checks = True  # it refuses costs that are given for only some steps, but evaluates them
        texts = [plan if isinstance(plan, str) else "\n".join(map(str, plan)) for plan in plans]
        read = [reader.parse_plan_string(model, text) for text in texts]
        read = [TimeTriggeredPlan([]) if is_temporal and not hasattr(plan, "timed_actions") else plan for plan in read]
        return [validator.validate(model, plan).status == ValidationResultStatus.VALID for plan in read]
