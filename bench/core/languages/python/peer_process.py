"""Lets whichever Python runs this file serve as a peer. It reads JSON, a line at a time: a program, and then
expressions. For each expression it writes the value, the seconds that it took, and what was printed."""

import io
import json
import sys
import time
from contextlib import redirect_stdout


def main() -> None:
    namespace = {"__name__": "__main__"}
    exec(json.loads(sys.stdin.readline()), namespace)
    for line in sys.stdin:
        code = compile(json.loads(line), "<expression>", "eval")
        with redirect_stdout(io.StringIO()) as output:
            start = time.perf_counter()
            value = eval(code, namespace)
            seconds = time.perf_counter() - start
        print(json.dumps([value, seconds, output.getvalue()]), flush=True)


if __name__ == "__main__":
    main()
