"""Draws timed steps as a Gantt chart, in text or in Graphviz's language."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from strobe.planning.errors import printable

COLUMNS, POINTS = 60, 600


class Bar(NamedTuple):
    label: str
    start: float
    end: float


def _spans(bars: Sequence[Bar], width: int) -> list[tuple[int, int]]:
    """Returns the offset and the length of each bar, on a scale of `width`. Even an instant has a length."""
    scale = width / (max((bar.end for bar in bars), default=0) or 1)
    offsets = [min(round(bar.start * scale), width - 1) for bar in bars]
    return [(offset, max(round(bar.end * scale) - offset, 1)) for offset, bar in zip(offsets, bars, strict=True)]


def _printable(bars: Sequence[Bar]) -> list[Bar]:
    """Spells out control characters, which would move a terminal's cursor and which Graphviz refuses."""
    return [bar._replace(label=printable(bar.label)) for bar in bars]


def _times(bar: Bar) -> str:
    return f"{bar.start:.12g} to {bar.end:.12g}" if bar.end > bar.start else f"at {bar.start:.12g}"


def gantt_text(bars: Sequence[Bar]) -> str:
    bars = _printable(bars)
    margin = max((len(bar.label) for bar in bars), default=0)
    return "\n".join(
        f"{bar.label:<{margin}} |{' ' * offset + '#' * length:<{COLUMNS}}| {_times(bar)}"
        for bar, (offset, length) in zip(bars, _spans(bars, COLUMNS), strict=True)
    )


def gantt_dot(bars: Sequence[Bar]) -> str:
    """Returns one node, whose label is a table with a row for each bar."""

    def cell(width: int, fill: str = "") -> str:
        return f'<td width="{width}" height="14" fixedsize="true"{fill}></td>' if width else ""

    rows = [
        f'    <tr><td align="left">{escape(bar.label).replace(chr(92), "&#92;&#92;")}</td>'
        f'<td><table border="0" cellspacing="0" cellpadding="0"><tr>'
        + cell(offset)
        + cell(length, ' bgcolor="steelblue"')
        + cell(POINTS - offset - length)
        + f'</tr></table></td><td align="left">{_times(bar)}</td></tr>'
        for bar, (offset, length) in zip(_printable(bars), _spans(bars, POINTS), strict=True)
    ]
    table = [
        '  chart [shape=plain, label=<<table border="0">',
        *(rows or ["    <tr><td>no steps</td></tr>"]),
        "  </table>>];",
    ]
    return "\n".join(["digraph plan {", *table, "}"])
