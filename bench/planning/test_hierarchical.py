"""The public hierarchical problems, each in a process of its own."""

from statistics import median

from bench.planning.runs import LIMIT, problems, run_strobe
from bench.report import duration


def test_hierarchical_problems(figure):
    runs = [run_strobe(domain, problem) for domain, problem in problems("hierarchical")]
    times = [run.seconds for run in runs]
    figure(
        f"Hierarchical problems solved in {LIMIT:g} s, of {len(runs)}",
        sum(run.plan is not None for run in runs),
        "",
        f"median {duration(median(times))}, slowest {duration(max(times))}",
        at_least=22,
    )
