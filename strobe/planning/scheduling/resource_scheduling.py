"""
Resource-constrained project scheduling. Jobs are numbered from 0 so that each follows its predecessors.

The serial generation scheme turns a list of the jobs into a schedule by starting each in turn as early as it fits, and
some list gives the shortest. Lists come first from a priority rule, then from double justification and from sampling,
and last from branch and bound.
"""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from random import Random
from typing import NamedTuple

from strobe.planning.budget import Budget

# Fuel, rather than time, so that equal inputs give equal schedules.
SAMPLING_EFFORT = 15_000_000
PROVING_EFFORT = 30_000_000
MAX_JOBS_TO_PROVE = 60


class Jobs(NamedTuple):
    durations: Sequence[int]
    demands: Sequence[Mapping[str, int]]
    capacities: Mapping[str, int]
    predecessors: Sequence[Sequence[int]]
    successors: Sequence[Sequence[int]]

    def mirrored(self) -> "Jobs":
        """Returns the same jobs with time running backwards."""
        return Jobs(self.durations, self.demands, self.capacities, self.successors, self.predecessors)

    def makespan(self, starts: Sequence[int]) -> int:
        return max(map(sum, zip(starts, self.durations, strict=True)), default=0)

    def ready(self, job: int, starts: Sequence[int] | Mapping[int, int]) -> int:
        return max([starts[other] + self.durations[other] for other in self.predecessors[job]], default=0)

    def earliest(self, order: Iterable[int]) -> list[int]:
        """Returns the earliest starts if resources were no limit. `order` lists each job after its predecessors."""
        starts = [0] * len(self.durations)
        for job in order:
            starts[job] = self.ready(job, starts)
        return starts


class _ResourceProfile:
    """How much of one resource is in use, from each of `times` to the next."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.times, self.levels = capacity, [0], [0]

    def first_fit(self, start: int, duration: int, amount: int) -> int:
        at = bisect_right(self.times, start) - 1
        while at < len(self.times) and self.times[at] < start + duration:
            if self.levels[at] + amount > self.capacity:
                start = self.times[at + 1]
            at += 1
        return start

    def add(self, start: int, duration: int, amount: int) -> None:
        for at in range(self._split(start), self._split(start + duration)):
            self.levels[at] += amount

    def _split(self, time: int) -> int:
        at = bisect_right(self.times, time)
        if self.times[at - 1] == time:
            return at - 1
        self.times.insert(at, time)
        self.levels.insert(at, self.levels[at - 1])
        return at


class _PartialSchedule:
    def __init__(self, jobs: Jobs, budget: Budget) -> None:
        self.jobs, self.budget = jobs, budget
        self.starts: dict[int, int] = {}
        self.usage = {name: _ResourceProfile(capacity) for name, capacity in jobs.capacities.items()}

    def first_fit(self, job: int) -> int:
        start, tried = self.jobs.ready(job, self.starts), -1
        while start != tried:
            self.budget.spend(200 + len(self.starts))
            tried = start
            for name, amount in self.jobs.demands[job].items():
                start = self.usage[name].first_fit(start, self.jobs.durations[job], amount)
        return start

    def place(self, job: int, start: int) -> None:
        self.starts[job] = start
        for name, amount in self.jobs.demands[job].items():
            self.usage[name].add(start, self.jobs.durations[job], amount)

    def remove(self, job: int) -> None:
        start = self.starts.pop(job)
        for name, amount in self.jobs.demands[job].items():
            self.usage[name].add(start, self.jobs.durations[job], -amount)


def _serial_schedule(jobs: Jobs, priorities: Sequence[float], budget: Budget) -> list[int]:
    """Returns the starts given by always placing next the job of highest priority whose predecessors are placed."""
    table = _PartialSchedule(jobs, budget)
    waiting = [len(predecessors) for predecessors in jobs.predecessors]
    ready = [(-priorities[job], job) for job, count in enumerate(waiting) if not count]
    heapify(ready)
    while ready:
        _, job = heappop(ready)
        table.place(job, table.first_fit(job))
        for other in jobs.successors[job]:
            waiting[other] -= 1
            if not waiting[other]:
                heappush(ready, (-priorities[other], other))
    return [table.starts[job] for job in range(len(waiting))]


def _justified(jobs: Jobs, starts: list[int], budget: Budget) -> list[int]:
    """Packs the jobs against the end and then against the start again, which often closes gaps."""
    for direction in (jobs.mirrored(), jobs):
        starts = _serial_schedule(direction, list(map(sum, zip(starts, jobs.durations, strict=True))), budget)
    return starts


class Search:
    """
    Searches as it is made. `best` has the starts of the shortest schedule found; `proved` says that none is shorter.
    """

    def __init__(self, jobs: Jobs, budget: Budget) -> None:
        self.jobs, self.budget = jobs, budget
        count = len(jobs.durations)
        after = jobs.mirrored().earliest(reversed(range(count)))
        self.tails = [rest + duration for rest, duration in zip(after, jobs.durations, strict=True)]
        self.best = _serial_schedule(jobs, self.tails, budget)
        self.lower_bound = max([0, *self.tails, *(self._span_of_work(name, range(count)) for name in jobs.capacities)])
        self._sample()
        self.proved = jobs.makespan(self.best) == self.lower_bound
        if not self.proved and count <= MAX_JOBS_TO_PROVE:
            self.proved = self._branch(_PartialSchedule(jobs, budget), (0, -1), budget.spent + PROVING_EFFORT)

    def _span_of_work(self, resource: str, among: Iterable[int]) -> int:
        work = sum(self.jobs.durations[job] * self.jobs.demands[job].get(resource, 0) for job in among)
        return work and -(-work // self.jobs.capacities[resource])

    def _sample(self) -> None:
        random, starts, enough = Random(0), self.best, self.budget.spent + SAMPLING_EFFORT
        for _ in range(len(starts) ** 2):
            if self.jobs.makespan(self.best) == self.lower_bound or self.budget.spent > enough:
                return
            self.best = min(self.best, _justified(self.jobs, starts, self.budget), key=self.jobs.makespan)
            starts = _serial_schedule(self.jobs, [tail * random.randint(50, 100) for tail in self.tails], self.budget)

    def _branch(self, table: _PartialSchedule, last: tuple[int, int], enough: int) -> bool:
        """
        Tries the lists in which (start, job) rises from `last`. Returns whether it tried all before `enough` fuel was
        spent.
        """
        jobs = self.jobs
        left = [job for job in range(len(jobs.durations)) if job not in table.starts]
        if not left:
            self.best = min(self.best, [table.starts[job] for job in sorted(table.starts)], key=jobs.makespan)
            return True
        self.budget.spend(50 * len(left) * (2 + len(jobs.capacities)))
        fits = [
            (table.first_fit(job), job) for job in left if all(each in table.starts for each in jobs.predecessors[job])
        ]
        bound = max(
            *(max(start, last[0]) + self.tails[job] for start, job in fits),
            *(start + self.tails[job] for job, start in table.starts.items()),
            *(last[0] + self._span_of_work(name, left) for name in jobs.capacities),
            self.lower_bound,
        )
        for start, job in sorted(fits):
            if bound >= jobs.makespan(self.best):
                break
            if (start, job) > last:
                table.place(job, start)
                complete = self.budget.spent < enough and self._branch(table, (start, job), enough)
                table.remove(job)
                if not complete:
                    return False
        return True
