"""The one way in which Strobe says that an extra is not installed."""

import re
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

DISTRIBUTION = "strobe-agents"


class MissingExtra(ModuleNotFoundError):
    """An extra is not installed. The message is one line, which ends with the command that installs it."""

    def __init__(self, extra: str, purpose: str, module: str) -> None:
        super().__init__(f"{purpose} needs the {extra} extra: {install_command(extra)}", name=module)
        self._parts = extra, purpose, module

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._parts


def install_command(extra: str) -> str:
    """Returns a shell command that installs the extra for the running Python.

    It names the extra's requirements, since Strobe is on no package index. A clone that was never installed has no
    record of them, so there it names the clone.
    """
    wanted = _requirements(extra) or [f"{Path(__file__).parents[1]}[{extra}]"]
    return shlex.join([sys.executable, "-m", "pip", "install", *wanted])


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raises MissingExtra unless the modules can be found. It imports no top-level module, since some are slow."""
    for module in modules:
        try:
            found = find_spec(module)
        except ModuleNotFoundError:  # its parent is missing
            found = None
        if found is None:
            raise MissingExtra(extra, purpose, module)


def require_release(extra: str, purpose: str, distribution: str) -> None:
    """Raises MissingExtra if the distribution is older than the extra allows, as one installed before Strobe may be."""
    from importlib.metadata import distributions

    installed = next((each.version for each in distributions(name=distribution)), None)
    for requirement in _requirements(extra):
        least = re.match(rf"{distribution}(?![\w-]).*?>=([\d.]+)", requirement)
        if installed and least and _numbers(installed) < _numbers(least[1]):
            raise MissingExtra(extra, f"{distribution} {installed} is too old: {purpose}", distribution)


def _requirements(extra: str) -> list[str]:
    """Returns what the installed Strobe requires for the extra, with the extras that it includes spelled out."""
    from importlib.metadata import distributions

    found: list[str] = []
    for line in next((each.requires for each in distributions(name=DISTRIBUTION)), None) or ():
        requirement, _, marker = line.partition(";")
        if re.fullmatch(rf"\s*extra == .{extra}.", marker):
            if included := re.match(rf"{DISTRIBUTION}\[(.*)\]", requirement):
                found += [each for other in included[1].split(",") for each in _requirements(other)]
            else:
                found.append(requirement.strip())
    return found


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)]
