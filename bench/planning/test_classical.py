"""`strobe plan` against Fast Downward's lama-first, each as a whole process."""

import os
import signal
import subprocess
import sys
import time
from importlib.metadata import distribution

from bench.planning.runs import LIMIT, Run, children_cpu_seconds, problems, run_strobe
from bench.report import duration
from strobe.planning import load, read_plan, validate


def run_fast_downward(domain, problem, folder):
    driver = distribution("up-fast-downward").locate_file("up_fast_downward/downward/fast-downward.py")
    command = [sys.executable, driver, "--alias", "lama-first", domain, problem]
    started, cpu = time.perf_counter(), children_cpu_seconds()
    # The driver has children of its own, which must end with it.
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            process.communicate(timeout=LIMIT)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
    times = time.perf_counter() - started, children_cpu_seconds() - cpu
    if process.returncode == -signal.SIGKILL:
        return Run(None, *times)
    assert process.returncode == 0
    model = load(domain, problem)
    plan = read_plan(model, (folder / "sas_plan").read_text(encoding="utf-8"))
    validate(model, plan)
    return Run(plan, *times)


def test_classical(figure, peer, tmp_path):
    peer("up-fast-downward", distribution("up-fast-downward").version)
    runs = [
        (run_fast_downward(*files, tmp_path), run_strobe(*files, "--format", "json")) for files in problems("classical")
    ]
    theirs, ours = zip(*runs, strict=True)

    solved = [sum(run.plan is not None for run in side) for side in (ours, theirs)]
    detail = f"of {len(runs)}; lama-first {solved[1]}"
    figure("Classical problems solved", solved[0], "", detail, at_least=len(runs))

    wall = [sum(run.seconds for run in side) for side in (ours, theirs)]
    cpu = [sum(run.cpu_seconds for run in side) for side in (ours, theirs)]
    detail = f"{duration(wall[0])}; lama-first {duration(wall[1])}; by CPU time {cpu[0] / cpu[1]:.2f}×"
    figure("Classical problems, total time over lama-first's", wall[0] / wall[1], "×", detail, at_most=0.7)

    lengths = [(len(run.plan.steps), len(rival.plan.steps)) for rival, run in runs if run.plan and rival.plan]
    steps, rival_steps = map(sum, zip(*lengths, strict=True))
    worst = max(length / rival for length, rival in lengths)
    detail = f"{steps:,} steps; lama-first {rival_steps:,}; on the worst problem {worst:.2f}×"
    figure("Classical plans, length over lama-first's", steps / rival_steps, "×", detail, at_most=1.2)
