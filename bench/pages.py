"""Writes figures into the marked blocks of docs/performance.md and the README."""

import re
from pathlib import Path

from bench import report

ROOT = Path(__file__).parent.parent
PERFORMANCE, README = ROOT / "docs" / "performance.md", ROOT / "README.md"
CHART = ROOT / "docs" / "performance.svg"


def groups() -> list[str]:
    """The labels of the page's blocks. Each lists the files of bench/ that fill its block."""
    return re.findall(r"<!-- figures: (.+) -->", PERFORMANCE.read_text(encoding="utf-8"))


def write_group(label: str, figures: list[report.Figure], *paragraphs: str) -> None:
    _replace(PERFORMANCE, f"figures: {label}", "\n\n".join([report.table_for_docs(figures), *paragraphs]))
    if charted := [figure for figure in figures if figure.seconds]:
        from bench import chart

        chart.draw(charted, CHART)
    if headlines := {figure.name: figure.result for figure in figures if figure.headline}:
        lines = _block(README, "figures").group().splitlines()[2:]
        rows = dict(map(str.strip, line.strip("|").split("|")) for line in lines) | headlines
        _replace(README, "figures", report.grid([["Measure", "Result"], *map(list, rows.items())]))


def _block(page: Path, marker: str) -> re.Match[str]:
    pattern = rf"(?<=<!-- {re.escape(marker)} -->\n).*?(?=<!-- /figures -->)"
    if (block := re.search(pattern, page.read_text(encoding="utf-8"), flags=re.DOTALL)) is None:
        raise ValueError(f"{page} has no block marked <!-- {marker} -->")
    return block


def _replace(page: Path, marker: str, text: str) -> None:
    block = _block(page, marker)
    page.write_text(f"{block.string[: block.start()]}{text}\n{block.string[block.end() :]}", encoding="utf-8")
