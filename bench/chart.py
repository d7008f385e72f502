"""Draws each program's speed under each implementation, over its speed under Guile without the JIT."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure as Canvas

from bench.core.languages.scheme.schemes import CHEZ, GUILE, GUILE_JIT, STROBE
from bench.report import Figure

# Shapes as well as colours, so that the chart reads in grey.
PEERS = {"CPython": ("x", "#555555"), "Lua": ("s", "#cc79a7"), GUILE_JIT: ("o", "#e69f00"), CHEZ: ("^", "#009e73")}


def draw(figures: list[Figure], path: Path) -> None:
    canvas = Canvas(figsize=(8, 1.3 + 0.27 * len(figures)), layout="constrained")
    axes = canvas.subplots()
    names = [figure.name.split("`")[1] for figure in figures]
    speeds = [{name: each.seconds[GUILE] / seconds for name, seconds in each.seconds.items()} for each in figures]
    bars = axes.barh(names, [speed[STROBE] - 1 for speed in speeds], left=1, height=0.6, color="#56a0d9", label=STROBE)
    marks = []
    for peer, (marker, colour) in PEERS.items():
        if points := [(speed[peer], row) for row, speed in enumerate(speeds) if peer in speed]:
            marks.append(axes.scatter(*zip(*points, strict=True), marker=marker, color=colour, label=peer, zorder=3))
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}×")
    everything = [value for speed in speeds for value in speed.values()]
    axes.set(xlim=(min(everything) / 1.2, max(everything) * 1.2), ylim=(len(figures) - 0.4, -0.6))
    axes.set_xlabel("Speed over Guile's without its JIT (further right is faster)")
    axes.grid(color="#e5e5e5")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    canvas.legend(handles=[bars, *marks], loc="outside upper center", ncols=len(marks) + 1, frameon=False)
    # The same figures then give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "strobe"}):
        canvas.savefig(path, metadata={"Date": None})
