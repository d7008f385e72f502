"""Times one workload in whichever CPython runs this module, whose arguments are FUNCTION ARGUMENT..."""

import json
import platform
import sys
import time

from bench.core.languages.scheme import generator
from bench.workloads import programs


def main() -> None:
    name, arguments = sys.argv[1], [int(argument) for argument in sys.argv[2:]]
    function = getattr(programs, name, None) or getattr(generator, name)
    # CPython 3.11 specialises a `while` loop only once its function has been called a few times.
    for _ in range(20):
        function(*(min(argument, 4) for argument in arguments))
    start = time.perf_counter()
    answer = function(*arguments)
    seconds = time.perf_counter() - start
    print(json.dumps({"answer": answer, "seconds": seconds, "version": platform.python_version()}))


if __name__ == "__main__":
    main()
