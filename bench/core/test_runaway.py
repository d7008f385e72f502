"""How long each runaway program takes to reach its LimitError under the default limits."""

import pytest

RUNAWAYS = {
    "Endless loop": "(let loop () (loop))",
    "Endless recursion": "(let deeper () (+ 1 (deeper)))",
    "Endless macro": "(letrec-syntax ((again (syntax-rules () ((_) (again))))) (again))",
    "`(make-vector 10000000000)`": "(make-vector 10000000000)",
    "`(expt 7 (expt 10 10))`": "(expt 7 (expt 10 10))",
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_runaway(runaway, name):
    runaway(name, "scheme", RUNAWAYS[name], "guard", f"(guard (e (#t 0)) {RUNAWAYS[name]})")
