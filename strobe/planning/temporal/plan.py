"""Plans whose steps have start times and durations, and their written forms."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from math import inf
from typing import Any, NamedTuple

from strobe.planning.errors import ModelError, shown
from strobe.planning.model.formulas import Atom
from strobe.planning.model.problems import Problem
from strobe.planning.pddl.syntax import Form, Source
from strobe.planning.plans.gantt import Bar, gantt_dot, gantt_text
from strobe.planning.plans.plan import Plan, read_atom
from strobe.planning.plans.sequential import count_steps, metric_remark

SEPARATION = 0.01  # between two events of which one depends on the other, or could disturb it
SEPARATIONS = (SEPARATION, 0.001)  # the second where deadlines or durations leave no room for the first
NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
# What stands between two steps: the duration of the one, and the start of the next.
BETWEEN_STEPS = re.compile(rf"(?:\[ ?({NUMBER}) ?])? ?(?:({NUMBER}) ?:)?")


def _decimal(time: float) -> str:
    return format(Decimal(str(time)), "f").removesuffix(".0")


class TimedStep(NamedTuple):
    """A step with its times. The duration is None for an action that is not durative."""

    start: float
    step: Atom
    duration: float | None = None

    @property
    def end(self) -> float:
        return round(self.start + (self.duration or 0), 9)

    def __str__(self) -> str:
        return f"{_decimal(self.start)}: {self.step}{'' if self.duration is None else f' [{_decimal(self.duration)}]'}"


@dataclass(frozen=True)
class TemporalPlan(Plan):
    """Steps that may overlap. `metric` is the value of the problem's metric, if a planner has worked that out."""

    kind = "temporal"
    timed_steps: tuple[TimedStep, ...]
    metric: float | None = field(default=None, compare=False)

    def _by_start(self) -> list[TimedStep]:
        return sorted(self.timed_steps, key=lambda timed: timed.start)

    @property
    def steps(self) -> tuple[Atom, ...]:
        """The steps, in the order of their starts."""
        return tuple(timed.step for timed in self._by_start())

    @property
    def makespan(self) -> float:
        return max((timed.end for timed in self.timed_steps), default=0)

    def to_text(self) -> str:
        summary = f"; {count_steps(self.steps)}, makespan {_decimal(self.makespan)}{metric_remark(self.metric)}"
        return "\n".join([*map(str, self._by_start()), summary])

    def to_data(self) -> dict[str, Any]:
        ordered = self._by_start()
        return {
            "steps": [str(timed.step) for timed in ordered],
            "starts": [timed.start for timed in ordered],
            "durations": [timed.duration for timed in ordered],
            "makespan": self.makespan,
            **({} if self.metric is None else {"metric": self.metric}),
        }

    def _bars(self) -> list[Bar]:
        return [Bar(str(timed.step), timed.start, timed.end) for timed in self._by_start()]

    def to_gantt(self) -> str:
        return gantt_text(self._bars())

    def to_dot(self) -> str:
        """Returns a Gantt chart."""
        return gantt_dot(self._bars())


def read_plan(problem: Problem, text: str, file: str | None) -> TemporalPlan:
    """Reads steps of the form `START: (action argument ...) [DURATION]`."""
    source = Source(text, file)
    forms: list[Form] = []
    gaps: list[list[str]] = [[]]
    for item in source.top:
        if isinstance(item, Form):
            forms.append(item)
            gaps.append([])
        else:
            gaps[-1].append(item)
    starts: list[float] = []
    durations: list[float | None] = []
    for at, words in enumerate(gaps):
        found = BETWEEN_STEPS.fullmatch(" ".join(words))
        if not found or bool(found[2]) != (at < len(forms)) or (found[1] and not at):
            culprit = " ".join(words) or forms[at]
            message = f"expected START: (action argument ...) [DURATION], not {shown(culprit)}"
            if words and not found:
                raise source.error(message, forms[at - 1] if at else source.top, words[0])
            raise source.error(message, forms[min(at, len(forms) - 1)] if forms else source.top)
        starts += [_time(float(found[2]))] if found[2] else []
        durations.append(_time(float(found[1])) if found[1] else None)
    steps = [source.atom(form, source.top) for form in forms]
    return TemporalPlan(tuple(map(TimedStep, starts, steps, durations[1:])))


def plan_from_data(problem: Problem, data: Mapping[str, Any]) -> TemporalPlan:
    if data["kind"] != TemporalPlan.kind:
        raise ModelError(f"a plan of kind {data['kind']!r} is not for a temporal problem")
    return TemporalPlan(
        tuple(
            TimedStep(_time(start), read_atom(step), None if duration is None else _time(duration))
            for start, step, duration in zip(data["starts"], data["steps"], data["durations"], strict=True)
        )
    )


def _time(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < inf:
        raise ModelError(f"a time is a finite number from 0, unlike {shown(value)}")
    return int(value) if value == int(value) else value
