"""The Python side of library.c. Each `run_` method is the function of strobe.h with that name."""

from collections.abc import Callable
from itertools import count
from typing import Any

from strobe.environment import Environment, Limits, call_library
from strobe.errors import EvalError, LimitError, OutOfFuel, OutOfMemory, ReadError, SnapshotError, StrobeError
from strobe.values import Suspended

OK, INTERNAL_ERROR = 0, 8
# As strobe_status has them, each before its base class.
STATUSES: dict[type[Exception], int] = {
    ReadError: 1,
    OutOfFuel: 3,
    OutOfMemory: 4,
    MemoryError: 4,
    LimitError: 5,
    SnapshotError: 6,
    StrobeError: 2,
    ValueError: 7,
}
MESSAGE_BYTES = 2047


class Interface:
    def __init__(self, ffi: Any, lib: Any) -> None:
        self._ffi, self._lib = ffi, lib
        self._environments: dict[int, Environment] = {}
        self._numbers = count(1)

    def install(self) -> None:
        for name in dir(self):
            if name.startswith("run_"):
                self._ffi.def_extern(name)(self._reporting(getattr(self, name)))

    def run_create(self, limits: Any, env: Any) -> None:
        self._give(Environment(_limits(limits)), env)

    def run_fork(self, env: int, child: Any) -> None:
        self._give(self._find(env).fork(), child)

    def run_free(self, env: int) -> None:
        self._find(env)
        self._environments.pop(env, None)

    def run_eval(self, env: int, source: Any, result: Any) -> None:
        texts = call_library(self._find(env), "%evaluate-for-repl", self._text(source, "source"), finish=_ended)
        if result:
            result[0] = self._copy("\n".join(texts).encode() + b"\0")

    def run_bind_text(self, env: int, name: Any, text: Any) -> None:
        self._find(env)[self._text(name, "name")] = self._text(text, "text")

    def run_snapshot(self, env: int, base: int, data: Any, size: Any) -> None:
        data, size = _present(data, "data"), _present(size, "size")
        snapshot = self._find(env).snapshot(base=self._find(base) if base else None)
        data[0], size[0] = self._copy(snapshot), len(snapshot)

    def run_restore(self, data: Any, size: int, base: int, limits: Any, env: Any) -> None:
        snapshot = bytes(self._ffi.buffer(_present(data, "data"), size))
        self._give(Environment.restore(snapshot, base=self._find(base) if base else None, limits=_limits(limits)), env)

    def _reporting(self, function: Callable[..., None]) -> Callable[..., int]:
        def run(*arguments: Any) -> int:
            try:
                function(*arguments)
            except Exception as error:
                # Cut between two characters.
                message = str(error).encode(errors="replace")[:MESSAGE_BYTES].decode(errors="ignore")
                self._lib.set_message(message.encode())
                return 1 + next((code for kind, code in STATUSES.items() if isinstance(error, kind)), INTERNAL_ERROR)
            return 1 + OK

        return run

    def _find(self, number: int) -> Environment:
        if (found := self._environments.get(number)) is None:
            raise ValueError(f"there is no environment {number}: it was never made, or has been freed")
        return found

    def _give(self, environment: Environment, place: Any) -> None:
        _present(place, "the place for the environment")[0] = number = next(self._numbers)
        self._environments[number] = environment

    def _text(self, pointer: Any, name: str) -> str:
        return str(self._ffi.string(_present(pointer, name)), "utf-8")

    def _copy(self, data: bytes) -> Any:
        if not (buffer := self._lib.malloc(len(data))):
            raise MemoryError("the process is out of memory")
        self._ffi.memmove(buffer, data, len(data))
        return buffer


def _present(pointer: Any, name: str) -> Any:
    if not pointer:
        raise ValueError(f"{name} is NULL")
    return pointer


def _limits(given: Any) -> Limits | None:
    if not given:
        return None
    fields = {name: getattr(given, name) for name in ("fuel", "memory", "seconds")}
    return Limits(**{name: None if value < 0 else value for name, value in fields.items() if value})


def _ended(result: Any) -> Any:
    if isinstance(result, Suspended):
        raise EvalError("suspend: a turn that a C program began cannot be suspended")
    return result
