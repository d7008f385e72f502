"""SWI-Prolog, optimised, as the rival."""

import shutil
import subprocess
from statistics import geometric_mean

import pytest

from strobe import Environment, Limits
from strobe.logic import Knowledge


def mean_of(count, subject, at_least):
    """Returns a fixture that collects speeds over SWI-Prolog's, and reports their mean once it has them all."""

    @pytest.fixture(scope="module")
    def speed_ups(figure):
        found = []
        yield found
        if len(found) == count:
            name = f"{subject}, speed over SWI-Prolog's"
            figure(name, geometric_mean(found), "×", "geometric mean", at_least=at_least, headline=True)

    return speed_ups


@pytest.fixture(scope="module")
def swipl(peer):
    """Proves goals of a program in turn, in a new process. Gives the seconds that each took, and its `Answer`."""
    if shutil.which("swipl") is None:
        pytest.skip("SWI-Prolog is not installed")
    peer("SWI-Prolog", subprocess.check_output(["swipl", "--version"], text=True).split()[2])

    def run(program, *goals):
        timed = "\\+ \\+ (get_time(A), {}, get_time(B), T is B - A, format('~w ~w~n', [T, Answer]))"
        command = ["swipl", "-O", "-q", "-g", ", ".join(map(timed.format, goals)), "-t", "halt", program]
        lines = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
        return [float(seconds) for seconds, _ in lines], [answer for _, answer in lines]

    return run


@pytest.fixture
def against_swi(race, swipl):
    """Gives the best times of a goal in Strobe and in SWI-Prolog, which must write its `Answer` alike."""

    def run(program, goal, **options):
        knowledge, expected = Knowledge(Environment(Limits(fuel=None))), []
        knowledge.consult(program.read_text(encoding="utf-8"))

        def rival():
            (seconds,), expected[:] = swipl(program, goal)
            return seconds

        def check(answer):
            assert [answer] == expected

        return race(lambda: knowledge.first(f'{goal}, Text is "" + Answer')["Text"], rival, check=check, **options)

    return run
