"""What `strobe plan` does."""

import atexit
import gc
from functools import partial
from pathlib import Path
from typing import Any, cast

import click

from strobe.cli.files import Unreadable, read_data, read_text
from strobe.cli.status import DONE, FAILED, UNREADABLE, complain
from strobe.errors import LimitError
from strobe.planning.budget import Budget
from strobe.planning.errors import InvalidPlan, ModelError, NoPlan, Undecided
from strobe.planning.model.problems import Problem
from strobe.planning.model.wellformed import require_classical
from strobe.planning.pddl.loading import parse
from strobe.planning.plans.partial_order import PartialOrderPlan
from strobe.planning.plans.plan import Plan, read_atom
from strobe.planning.solving import read_plan, solve_checked
from strobe.planning.solving import validate as validate_plan

TABLES = ("durations", "uses", "capacities")


def run_planner(
    domain: Path,
    problem: Path,
    form: str,
    validate: Path | None,
    seconds: float | None,
    memory: int,
    search: str,
    sharing: str | None,
    priority: tuple[str, ...],
    schedule: Path | None,
) -> int:
    _spare_the_collector()
    budget = Budget(seconds=seconds, memory=memory << 20, progress=complain)
    if validate and (schedule or priority or search != "forward" or form != "text"):
        raise click.UsageError("--validate does not go with --schedule, --priority, --search or --format.")
    try:
        model = parse(read_text(domain), read_text(problem), files=(str(domain), str(problem)))
        if validate:
            validate_plan(model, read_plan(model, read_text(validate), str(validate)), budget, sharing=bool(sharing))
            click.echo("; the plan is valid")
            return DONE
        if form == "gantt" and model.kind != "temporal" and schedule is None:
            raise ModelError("a Gantt chart needs times: a model with durative actions, or --schedule")
        tables = None if schedule is None else _read_tables(schedule, model)
        plan = solve_checked(model, budget, search, sharing, dict(map(_read_priority, priority)))
        if tables is not None:
            plan = _scheduled(plan, tables, budget)
        written = {"text": plan.to_text, "json": plan.to_json, "dot": plan.to_dot, "gantt": plan.to_gantt}[form]()
    except (Unreadable, ModelError) as error:
        complain(error.report())
        return UNREADABLE
    except InvalidPlan as error:
        complain(f"the plan is not valid: {error}")
        return FAILED
    except (NoPlan, Undecided, LimitError) as error:
        complain(str(error))
        return FAILED
    except KeyboardInterrupt:
        complain("interrupted before a plan was found or ruled out")
        return FAILED
    click.echo(written)
    return DONE


def _spare_the_collector() -> None:
    """Makes garbage collection rare. Planning makes few cycles, and collecting at exit outlasts a small search."""
    click.get_current_context().call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)


def _read_priority(text: str) -> tuple[str, int]:
    predicate, _, level = text.rpartition("=")
    if not predicate or not level.isdecimal():
        raise click.BadParameter(f"expected PREDICATE=LEVEL, not {text!r}", param_hint="--priority")
    return predicate.lower(), int(level)


def _read_tables(path: Path, problem: Problem) -> dict[str, Any]:
    import tomllib

    from strobe.planning.model.semantics import resolve

    require_classical(problem, "scheduling")
    try:
        tables = tomllib.loads(read_data(path))
    except tomllib.TOMLDecodeError as error:
        raise Unreadable(f"{path}: {error}") from None
    for name, table in tables.items():
        if name not in TABLES or not isinstance(table, dict):
            raise Unreadable(f"{path}: expected the tables {', '.join(TABLES)}, not {name}")
    for key in (*tables.get("durations", ()), *tables.get("uses", ())):
        if key.lower() in problem.domain.actions_by_name:
            continue
        try:
            resolve(problem, read_atom(key))
        except (ModelError, InvalidPlan) as fault:
            raise Unreadable(f"{path}: {key} is not an action or a step: {fault.message}") from None
    for key, uses in tables.get("uses", {}).items():
        if not isinstance(uses, dict):
            raise Unreadable(f"{path}: expected {key} = {{ RESOURCE = AMOUNT }}, not {uses!r}")
    return tables


def _scheduled(plan: Plan, tables: dict[str, Any], budget: Budget) -> Plan:
    from strobe.planning.scheduling.scheduler import schedule

    return schedule(
        cast(PartialOrderPlan, plan), tables.get("durations", {}), tables.get("uses"), tables.get("capacities"), budget
    )
