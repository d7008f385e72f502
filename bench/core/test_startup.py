"""`import strobe` and a first eval, against an interpreter that starts and does nothing."""

import subprocess
import venv
from pathlib import Path

import strobe
from bench.report import duration
from bench.timing import equals, timed


def test_startup(race, figure, tmp_path):
    # An empty virtual environment, because the .pth files of a used one slow a bare start and flatter the ratio.
    venv.create(tmp_path, symlinks=True)

    def run(program):
        command = [tmp_path / "bin" / "python", "-E", "-c", program]
        return subprocess.run(
            command, cwd=Path(strobe.__file__).parent.parent, stdout=subprocess.PIPE, check=True
        ).stdout

    ours, bare = race(
        lambda: run("import strobe; print(strobe.Environment().eval('(+ 1 2)'))"),
        timed(lambda: run("print(3)"), equals(b"3\n")),
        rounds=(10, 50),
        check=equals(b"3\n"),
    )
    detail = f"{duration(ours)}; bare {duration(bare)}"
    figure("`import strobe` and a first `eval`, time over a bare start", ours / bare, "×", detail, at_most=3)
