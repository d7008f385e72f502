"""The numeric and temporal problems of the planning competitions, and each planner as a process with 10 s of CPU."""

import math
import re
import resource
import subprocess
import sys
import time
from fractions import Fraction
from importlib.metadata import distribution
from pathlib import Path

CPU_SECONDS = 10
WALL_SECONDS = 20 * CPU_SECONDS  # for a process that waits, or a machine that is very busy
ROUNDING = Fraction(1, 10**9)
OTHER_TRACKS = ("nontemporal", "hand-coded", "compiled", "constraints")


def numeric_problems(folder: Path) -> list[tuple[Path, Path]]:
    """The first five problems of each domain of ipc2023-numeric/ipc2023-dataset."""
    domains = sorted(folder.glob("*/domain.pddl"))
    return [(domain, domain.parent / "instances" / f"pfile{n}.pddl") for domain in domains for n in range(1, 6)]


def temporal_problems(folder: Path) -> list[tuple[Path, Path]]:
    """Of potassco/pddl-instances, problem 5 of each temporal variant from 2002 to 2008, and for 2008 also 15."""
    found = []
    for variant in sorted(folder.glob("ipc-200[2468]/domains/*")):
        name = variant.name
        if ("time" in name or "temporal" in name) and not any(track in name for track in OTHER_TRACKS):
            for number in (5, 15) if variant.parts[-3] == "ipc-2008" else (5,):
                own = variant / "domains" / f"domain-{number}.pddl"
                problem = variant / "instances" / f"instance-{number}.pddl"
                found.append((own if own.exists() else variant / "domain.pddl", problem))
    return found


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def limited(command: list, seconds: int = CPU_SECONDS) -> subprocess.CompletedProcess:
    def limit():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=WALL_SECONDS, preexec_fn=limit)


def strobe_plan(domain: Path, problem: Path) -> str | None:
    """Returns the plan's text, or None if a limit came first. A crash, a refusal or a claim of no plan raises."""
    process = limited([sys.executable, "-m", "strobe", "plan", domain, problem])
    if process.returncode == -9 or (process.returncode == 1 and "ran out of" in process.stderr):
        return None
    assert process.returncode == 0, f"{problem}: status {process.returncode}: {process.stderr}"
    return process.stdout


def enhsp_solves(domain: Path, problem: Path) -> bool:
    """
    Runs sat-hmrphj: relaxed plans, helpful actions and jumps. That prunes, so where it gives up, sat-hadd gets the
    rest of the time. The serial collector spends the least CPU time.
    """
    jar = distribution("up-enhsp").locate_file("up_enhsp/ENHSP/enhsp.jar")
    java = ["java", "-XX:+UseSerialGC", "-Xmx2g", "-jar", jar]
    end = children_cpu_seconds() + CPU_SECONDS
    for configuration in ("sat-hmrphj", "sat-hadd"):
        command, left = [*java, "-o", domain, "-f", problem, "-planner", configuration], end - children_cpu_seconds()
        if left >= 1 and "Problem Solved" in limited(command, math.ceil(left)).stdout:
            return True
    return False


def tamer_outcome(domain: Path, problem: Path) -> str:
    """Returns "solved", "unsolved" or "refused". TAMER's seconds start once unified-planning has read the model."""
    process = limited([sys.executable, __file__, "tamer", domain, problem], 4 * CPU_SECONDS)
    return (
        "solved" if "solved" in process.stdout.split() else "refused" if "Traceback" in process.stderr else "unsolved"
    )


def outside_verdict(domain: Path, problem: Path, plan: Path) -> str:
    """Returns unified-planning's "VALID" or "INVALID", or "unread" if it cannot take the model in a minute."""
    said = limited([sys.executable, __file__, "validate", domain, problem, plan], 60).stdout.split()
    return said[-1] if said else "unread"


def _read(domain: str, problem: str):
    from unified_planning.environment import get_environment
    from unified_planning.io import PDDLReader

    get_environment().error_used_name = False
    # TAMER refuses most metrics, the reader some, and neither a plan's count nor its validity depends on one.
    text = re.sub(r"(?is)\(:metric.*", ")", re.sub(";.*", "", Path(problem).read_text(encoding="latin-1")))
    model = PDDLReader().parse_problem_string(Path(domain).read_text(encoding="latin-1"), text)
    if model.has_fluent("total-cost") and model.fluent("total-cost")() not in model.explicit_initial_values:
        model.set_initial_value(model.fluent("total-cost")(), 0)
    return model


def _run_tamer(domain: str, problem: str) -> None:
    from up_tamer.engine import EngineImpl

    model, engine = _read(domain, problem), EngineImpl()
    engine.skip_checks = True  # it takes some models that it does not claim to
    end = min(round(time.process_time()) + CPU_SECONDS, 4 * CPU_SECONDS)
    resource.setrlimit(resource.RLIMIT_CPU, (end, end))
    print("solved" if engine.solve(model).plan is not None else "unsolved")


def _run_validator(domain: str, problem: str, plan: str) -> None:
    from unified_planning.engines.plan_validator import SequentialPlanValidator, TimeTriggeredPlanValidator
    from unified_planning.io import PDDLReader
    from unified_planning.plans import TimeTriggeredPlan

    model = _read(domain, problem)
    for action in model.actions:
        if hasattr(action, "duration"):  # A plan's text rounds a duration such as a third to nine decimals.
            action.set_closed_duration_interval(action.duration.lower - ROUNDING, action.duration.upper + ROUNDING)
    steps = PDDLReader().parse_plan(model, plan)
    validator = TimeTriggeredPlanValidator() if isinstance(steps, TimeTriggeredPlan) else SequentialPlanValidator()
    validator.skip_checks = True
    print(validator.validate(model, steps).status.name)


if __name__ == "__main__":
    {"tamer": _run_tamer, "validate": _run_validator}[sys.argv[1]](*sys.argv[2:])
