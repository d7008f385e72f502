"""How long each runaway program takes to reach its LimitError under the default limits."""

import pytest

import strobe
from bench.report import duration
from bench.timing import equals, timed

RUNAWAYS = {
    "Endless loop": "(let loop () (loop))",
    "Endless recursion": "(let deeper () (+ 1 (deeper)))",
    "Endless macro": "(letrec-syntax ((again (syntax-rules () ((_) (again))))) (again))",
    "`(make-vector 10000000000)`": "(make-vector 10000000000)",
    "`(expt 7 (expt 10 10))`": "(expt 7 (expt 10 10))",
}


def is_stopped(source):
    try:
        strobe.Environment().eval(source)
    except strobe.LimitError:
        return True
    return False


@pytest.mark.parametrize("name", RUNAWAYS)
def test_runaway(race, figure, name):
    source, check = RUNAWAYS[name], equals(True)
    bare, guarded = race(
        lambda: is_stopped(source),
        timed(lambda: is_stopped(f"(guard (e (#t 0)) {source})"), check),
        rounds=(1, 5),
        check=check,
    )
    detail = f"{duration(bare)}; inside `guard` {duration(guarded)}"
    figure(f"{name}, time to its `LimitError`", 1000 * max(bare, guarded), " ms", detail, at_most=1000)
