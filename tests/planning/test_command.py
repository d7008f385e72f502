"""`strobe plan`."""

import json
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from strobe.cli import main
from tests.planning.classical_models import BLOCKS, ENDLESS, SUSSMAN
from tests.planning.numeric_models import GRID, OUTAGE, POST, ROUND, TRIP, VAN


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*options, texts=(BLOCKS, SUSSMAN), **files):
        for name, text in {"domain": texts[0], "problem": texts[1], **files}.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return CliRunner().invoke(main, ["plan", "domain", "problem", *options])

    return run


@pytest.mark.parametrize("search", ["forward", "plan-space"])
def test_one_step_a_line_and_the_rest_comments(plan, search):
    result = plan("--search", search)
    assert (result.exit_code, result.stderr) == (0, "")
    steps = [line for line in result.stdout.splitlines() if not line.startswith(";")]
    assert steps == ["(unstack c a)", "(stack b c)", "(stack a b)"]


@pytest.mark.parametrize("form", ["text", "json"])
def test_what_it_prints_is_valid(plan, form):
    printed = plan("--format", form).stdout
    assert plan("--validate", "found", found=printed).exit_code == 0
    wrong = plan("--validate", "found", found=printed.replace("(stack b c)", "(stack c b)"))
    assert (wrong.exit_code, wrong.stdout) == (1, "")
    assert wrong.stderr.startswith("the plan is not valid: ")


def test_graphviz(plan):
    drawing = plan("--format", "dot").stdout
    assert drawing.startswith("digraph") and '1 -> 3 [label="(clear a)"]' in drawing
    assert "2 -> 3 [style=dashed]" in drawing


def test_no_plan_is_not_running_out(plan):
    results = [
        plan(texts=(BLOCKS, SUSSMAN.replace("(on b c)", "(on b a)"))),
        plan("--seconds", "0.05", texts=ENDLESS),
        plan("--memory", "1", texts=ENDLESS),
    ]
    assert [(result.exit_code, result.stdout) for result in results] == [(1, "")] * 3
    said = [result.stderr[:14] for result in results]
    assert said == ["no plan exists", "ran out of tim", "ran out of mem"]


@pytest.mark.parametrize("seconds", ["nan", "0", "inf"])
def test_an_impossible_time_is_bad_usage(plan, seconds):
    result = plan("--seconds", seconds)
    assert result.exit_code == 2 and "Invalid value for '--seconds'" in result.stderr


def test_an_unreadable_file(plan):
    result = plan(texts=(BLOCKS, SUSSMAN.replace("(table b)", "(tabel b)")))
    assert result.exit_code == 2
    assert "problem:3" in result.stderr and "(on c a) (table a) (tabel b)" in result.stderr


def test_a_schedule(plan):
    times = '[durations]\nstack = 2\nunstack = 1\n"(stack a b)" = 5\n[uses]\nstack = {arm = 1}\n[capacities]\narm = 1'
    printed = plan("--schedule", "times", "--format", "json", times=times).stdout
    assert (json.loads(printed)["makespan"], json.loads(printed)["critical_path"]) == (8, [1, 2, 3])
    assert plan("--validate", "found", found=printed).exit_code == 0


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ("[durations", "times: "),
        ("[duration]", "expected the tables"),
        ("[durations]\nfly = 1", "fly is not an action"),
        ('[durations]\n"(stack a z)" = 1', "z is not an object"),
        ("[durations]\nstack = 1", "the duration of (unstack c a) is not given"),
        ("[durations]\nstack = '1'\nunstack = 1", "must be a finite number"),
        ("[uses]\nstack = 1", "expected stack = {"),
    ],
)
def test_a_bad_table_of_times(plan, times, message):
    result = plan("--schedule", "times", times=times)
    assert result.exit_code == 2 and message in result.stderr


def test_a_long_search_shows_progress_and_stops_on_ctrl_c(plan, tmp_path):
    plan("--help", texts=ENDLESS)
    # A test runner may have been started with the signal ignored, which a child would inherit.
    program = "import signal, strobe.cli; signal.signal(signal.SIGINT, signal.default_int_handler); strobe.cli.main()"
    command = [sys.executable, "-c", program, "plan", "domain", "problem", "--seconds", "30"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        progress = process.stderr.readline()
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert " s, " in progress and " MB: " in progress
    assert (process.returncode, output) == (1, "")
    assert errors.endswith("interrupted before a plan was found or ruled out\n")


@pytest.mark.parametrize("name", ["numeric-fluents", "durative-action", "derived-predicate"])
def test_the_shared_cases(shared_planning, name):
    folder = shared_planning.parent / "cases" / f"pddl-{name}"
    result = CliRunner().invoke(main, ["plan", str(folder / "domain.pddl"), str(folder / "problem.pddl")])
    steps = [line for line in result.stdout.splitlines() if not line.startswith(";")]
    assert (result.exit_code, steps) == (0, (folder / "expected.txt").read_text().splitlines())


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("texts", [(VAN, TRIP), (GRID, OUTAGE), (POST, ROUND)])
def test_plans_with_numbers_axioms_or_time_are_validated(plan, texts, form):
    printed = plan("--format", form, texts=texts).stdout
    assert plan("--validate", "found", texts=texts, found=printed).exit_code == 0
    wrong = plan("--validate", "found", texts=texts, found=printed.replace(" c)", " a)"))
    assert (wrong.exit_code, wrong.stderr[:22]) == (1, "the plan is not valid:")


def test_a_gantt_chart_needs_times(plan):
    assert plan("--format", "gantt", texts=(POST, ROUND)).stdout.count("#|") == 1
    tables = "durations = { stack = 2, unstack = 1 }"
    assert plan("--format", "gantt", "--schedule", "times", times=tables).stdout.endswith("#| 3 to 5\n")
    result = plan("--format", "gantt")
    assert (result.exit_code, "needs times" in result.stderr) == (2, True)


def test_a_search_that_cannot_decide_does_not_deny_a_plan(plan):
    result = plan(texts=(POST, ROUND.replace("(at 10 (open c)) (at 20", "(at 1 (open c)) (at 2")))
    assert (result.exit_code, result.stderr[:36]) == (1, "no plan was found, but one may exist")
