"""What Python guests add to the start of a process: nothing until the first is made."""

from bench.report import duration
from bench.timing import equals, timed

# It also prints whether Python's library has been loaded.
START = """
import sys, strobe
print(strobe.Environment(language={!r}).eval({!r}), "strobe.python_library" in sys.modules)
"""


def test_startup(race, figure, fresh_python):
    python, scheme, bare = race(
        lambda: fresh_python(START.format("python", "1 + 2")),
        timed(lambda: fresh_python(START.format("scheme", "(+ 1 2)")), equals(b"3 False\n")),
        timed(lambda: fresh_python("print(3)"), equals(b"3\n")),
        rounds=(5, 50),
        check=equals(b"3 True\n"),
    )
    detail = f"{duration(scheme)}; bare {duration(bare)}; none of Python's library is loaded"
    figure("A start with Scheme alone, time over a bare start", scheme / bare, "×", detail, at_most=3)
    figure("A start with a first `eval` of Python, time over a bare start", python / bare, "×", duration(python))
