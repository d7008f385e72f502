"""Takes the place of `import pyperf` in a benchmark. It keeps the function that is to be timed, and times it as pyperf
does. It is guest code, in a part of Python that every peer has."""

import time


class PyperfArguments:
    def add_argument(self, option, type=None, default=None, help=None):
        setattr(self, option[2:], default)


class PyperfRunner:
    def __init__(self):
        self.metadata = {}
        self.argparser = PyperfArguments()
        self.result = None

    def parse_args(self):
        return self.argparser

    def bench_func(self, name, function, *arguments):
        self.job = (function, arguments, False)

    def bench_time_func(self, name, function, *arguments):
        self.job = (function, arguments, True)

    def sample(self, loops):
        """Returns the seconds for one of so many loops."""
        function, arguments, times_itself = self.job
        if times_itself:
            return function(loops, *arguments) / loops
        start = time.perf_counter()
        for _ in range(loops):
            result = function(*arguments)
        seconds = time.perf_counter() - start
        self.result = result
        return seconds / loops


class Pyperf:
    def Runner(self, add_cmdline_args=None):
        return PyperfRunner()

    def perf_counter(self):
        return time.perf_counter()


pyperf = Pyperf()
