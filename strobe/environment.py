"""`Environment`, and the start-up of the core that it stands on."""

from __future__ import annotations

import os

from strobe import _core, errors, values
from strobe._core import Limits, Procedure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, Self, TextIO

__all__ = ["Environment", "Limits", "Procedure"]


class Environment(_core.Environment):
    """
    An interpreter with its own globals and heap: the standard language, and no authority but what is granted.

    Each `eval` or `call` is a turn, which commits whole or leaves no trace. What the program displays goes to
    `output`, and nowhere by default. Only `False` is false in Scheme: `0`, `""`, `[]` and `None` are true.
    """

    __slots__ = ()

    def __init__(self, limits: Limits | None = None, *, output: TextIO | None = None) -> None:
        super().__init__(limits)
        if output is not None:
            self._grant("%write-output", output.write)

    def snapshot(self, *, base: Environment | None = None) -> bytes:
        """The last commit as bytes: all of it, or only what differs from the present version of `base`."""
        from strobe.snapshots import save

        return save(self, base)

    @classmethod
    def restore(
        cls,
        snapshot: bytes,
        *,
        base: Environment | None = None,
        grants: Mapping[str, Callable[..., Any]] | None = None,
        limits: Limits | None = None,
        output: TextIO | None = None,
    ) -> Self:
        """Host functions are not saved: `grants` gives them again by name. `limits` overrides the saved limits."""
        from strobe.snapshots import restore

        environment = restore(cls, snapshot, base, dict(grants or {}), limits, setup_turns=int(output is not None))
        if output is not None:
            environment._grant("%write-output", output.write)
        return environment

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).restore, (self.snapshot(),)

    def __copy__(self) -> Self:
        return self.fork()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Through a snapshot, with the same host functions."""
        return _core.deep_copy(self)

    def resume(self, answer: Any = None, *, limits: Limits | None = None) -> Any:
        """Starts a turn in which the pending `suspend` returns the answer."""
        return self._apply("%resume", (answer,), True, limits, None, None)

    async def eval_async(self, source: str, *, limits: Limits | None = None, file: str | None = None) -> Any:
        """Like `eval`, but host functions may be coroutines, and a long turn lets the event loop run."""
        return await _run_in_steps(self._eval_in_steps, source, file, limits)

    async def call_async(self, name: str, *arguments: Any, limits: Limits | None = None) -> Any:
        """Like `call`, in the way of `eval_async`."""
        return await _run_in_steps(self._call_in_steps, name, arguments, limits)

    async def resume_async(self, answer: Any = None, *, limits: Limits | None = None) -> Any:
        """Like `resume`, in the way of `eval_async`."""
        return await _run_in_steps(self._apply_in_steps, "%resume", (answer,), limits, None)


async def _run_in_steps(start: Callable[..., _core.Steps], *arguments: Any) -> Any:
    from strobe.waiting import run_steps

    return await run_steps(start(*arguments))


def _library_file(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "library", name), encoding="utf-8") as file:
        return file.read()


_classes = {name: getattr(module, name) for module in (errors, values) for name in module.__all__}
_classes["run_in_steps"] = _run_in_steps
_core.initialise(
    type("Classes", (), _classes), [(name, _library_file(name)) for name in _library_file("index.txt").split()]
)
