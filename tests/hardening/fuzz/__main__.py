"""The long mode, which ci/fuzz builds for and starts. It gives each target a process, and another after a crash."""

import re
import subprocess
import sys
from pathlib import Path

import click

from tests.hardening.fuzz import TARGETS
from tests.hardening.fuzz.workspace import Workspace

MOST_CRASHES = 5


def fuzz(target, folder, seconds):
    """Returns whether the target has no findings."""
    space = Workspace(folder, target)
    for _ in range(MOST_CRASHES):
        if space.totals()["seconds"] >= seconds:
            break
        with space.log.open("a") as log:
            subprocess.run(worker(target, folder, seconds), stdout=log, stderr=log, check=False)
    totals, findings = space.totals(), list(space.findings.iterdir())
    edges = max(map(int, re.findall(rb" cov: (\d+)", space.log.read_bytes())), default=0)
    click.echo(
        f"{target}: {totals['seconds']:.0f} s of CPU, {totals['accepted']} accepted, {totals['refused']} refused, "
        f"{totals['faulty']} faulty, {edges} edges, {len(findings)} findings in {space.findings}"
    )
    return totals["seconds"] >= seconds and not findings


def replay_findings(target, folder):
    """Deletes the findings that no longer fail, and returns whether none is left."""
    space = Workspace(folder, target)
    for path in sorted(space.findings.iterdir()):
        click.echo(path)
        if subprocess.run(worker(target, folder, 0, path), check=False).returncode == 0:
            path.unlink()
    return not any(space.findings.iterdir())


def worker(*arguments):
    return [sys.executable, "-m", f"{__package__}.guided", *map(str, arguments)]


@click.command(context_settings={"show_default": True})
@click.argument("targets", nargs=-1, type=click.Choice(TARGETS))
@click.option("--seconds", default=1200, type=click.IntRange(1), help="Of CPU for each target, earlier runs included.")
@click.option("--folder", default="build/fuzz", type=Path, help="Where each target keeps its corpus and findings.")
@click.option("--replay", is_flag=True, help="Only try the findings again, and delete those that pass.")
def main(targets, seconds, folder, replay):
    """Fuzz the TARGETS, or all of them, one after another."""
    clean = [replay_findings(each, folder) if replay else fuzz(each, folder, seconds) for each in targets or TARGETS]
    sys.exit(not all(clean))


main()
