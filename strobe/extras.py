"""The one way in which Strobe says that an extra is not installed."""

import re
from importlib.util import find_spec


class MissingExtra(ModuleNotFoundError):
    """Its message is one line, which ends with the command that installs the extra."""

    def __init__(self, extra: str, purpose: str, module: str) -> None:
        super().__init__(f"{purpose} needs the {extra} extra: pip install 'strobe-agents[{extra}]'", name=module)
        self._parts = extra, purpose, module

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._parts


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Imports no top-level module, so that slow imports can wait until they are needed."""
    for module in modules:
        try:
            found = find_spec(module)
        except ModuleNotFoundError:  # its parent is missing
            found = None
        if found is None:
            raise MissingExtra(extra, purpose, module)


def require_release(extra: str, purpose: str, distribution: str) -> None:
    """For a framework that the user may have installed long before Strobe, and without its extra."""
    from importlib.metadata import PackageNotFoundError, requires, version

    try:
        requirements, installed = requires("strobe-agents") or (), version(distribution)
    except PackageNotFoundError:
        return
    for requirement in requirements:
        least = re.match(rf"{distribution}(?![\w-]).*?>=([\d.]+).*extra == .{extra}.$", requirement)
        if least and _numbers(installed) < _numbers(least[1]):
            raise MissingExtra(extra, f"{distribution} {installed} is too old: {purpose}", distribution)


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)]
