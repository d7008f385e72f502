"""The figures of one benchmark run, as a table for the terminal, which shows their targets, or for the docs."""

import os
import platform
import re
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    detail: str  # the measurements that the value comes from
    at_least: float | None = None
    at_most: float | None = None
    headline: bool = False  # whether the README shows it too
    seconds: dict[str, float] = field(default_factory=dict)  # under each implementation, for the chart

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    @property
    def result(self) -> str:
        return f"{rounded(self.value)}{self.unit}"

    def cells(self) -> list[str]:
        if self.at_least is None and self.at_most is None:
            return [self.name, self.result, "none", "", self.detail]
        target = f"≥ {self.at_least:,g}" if self.at_least is not None else f"≤ {self.at_most:,g}"
        verdict = "met" if self.met else "missed"
        return [self.name, self.result, f"{target}{self.unit}", verdict, self.detail]


def rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def duration(seconds: float) -> str:
    for unit, size in [("s", 1), ("ms", 1e-3), ("µs", 1e-6)]:
        if seconds >= size:
            return f"{rounded(seconds / size)} {unit}"
    return f"{rounded(seconds * 1e9)} ns"


def durations(seconds: dict[str, float]) -> str:
    """Strobe's, which is the first, and then each peer's by name."""
    (_, ours), *peers = seconds.items()
    return "; ".join([duration(ours), *(f"{name} {duration(theirs)}" for name, theirs in peers)])


def grid(rows: list[list[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in lines)


def table(figures: list[Figure]) -> str:
    return grid([["Measure", "Result", "Target", "", "From"], *(figure.cells() for figure in figures)])


def table_for_docs(figures: list[Figure]) -> str:
    return grid([["Measure", "Result", "From"], *([each.name, each.result, each.detail] for each in figures)])


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return named[1] if named else platform.processor() or "unknown"


def setting(command: str, peers: dict[str, str]) -> str:
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    text = f"`{command}` on {os.cpu_count()} cores ({processor()}), {system}."
    return f"{text}\nPeers: {', '.join(map(' '.join, peers.items()))}." if peers else text
