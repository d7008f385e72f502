"""`import strobe` and a first eval, against an interpreter that starts and does nothing."""

from bench.report import duration
from bench.timing import equals, timed


def test_startup(race, figure, fresh_python):
    ours, bare = race(
        lambda: fresh_python("import strobe; print(strobe.Environment().eval('(+ 1 2)'))"),
        timed(lambda: fresh_python("print(3)"), equals(b"3\n")),
        rounds=(10, 50),
        check=equals(b"3\n"),
    )
    detail = f"{duration(ours)}; bare {duration(bare)}"
    figure("`import strobe` and a first `eval`, time over a bare start", ours / bare, "×", detail, at_most=3)
