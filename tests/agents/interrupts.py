"""Raises KeyboardInterrupt at a chosen one of the places in Strobe's Python where CPython would deliver Ctrl-C."""

import contextlib
import dis
import gc
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

import strobe

PACKAGE = str(Path(strobe.__file__).parent)


def _is_watched(frame):
    """Strobe's own functions, and the context managers that they use."""
    if frame.f_code.co_filename == contextlib.__file__:
        return _is_watched(frame.f_back)
    return frame.f_code.co_filename.startswith(PACKAGE) and frame.f_code.co_name != "<module>"


@cache
def _places(code):
    """The offsets before which a signal is always handled, and those before which it is if a call into C came last."""
    bytecode = dis.Bytecode(code)
    instructions = list(bytecode)

    def handler(instruction):
        return next(
            (each.target for each in bytecode.exception_entries if each.start <= instruction.offset < each.end), None
        )

    always = {each.offset for each in instructions if "JUMP_BACKWARD" in each.opname and "NO_" not in each.opname}
    after_calls = {}
    for before, after in pairwise(instructions):
        # The exception belongs to the earlier instruction, so the later one stands for it only under the same handler.
        if handler(before) == handler(after):
            if before.opname == "RESUME" and before.arg & 3 < 2:
                always.add(after.offset)
            elif before.opname in ("CALL", "CALL_KW", "CALL_FUNCTION_EX"):
                after_calls[after.offset] = before.offset
    return always, after_calls


class Interrupter:
    """Counts the places that `call` passes. At the one numbered `moment`, it calls `act`, which by default raises."""

    def __init__(self, moment=None, act=None):
        self.moment, self.act, self.passed, self.place = moment, act, 0, None
        self._last = None  # the frame and the offset of the latest instruction

    def call(self, function, *arguments):
        earlier = sys.gettrace()
        sys._getframe().f_trace_opcodes = True  # Python 3.12 traces instructions only if some frame has asked already
        gc.disable()  # or a finalizer could run at any moment, and swallow the interrupt
        sys.settrace(self._enter)
        try:
            return function(*arguments)
        finally:
            sys.settrace(earlier)
            gc.enable()

    def _enter(self, frame, event, argument):
        self._last = None
        if self.place is not None or not _is_watched(frame):
            return None
        frame.f_trace_opcodes, frame.f_trace_lines = True, False
        return self._step

    def _step(self, frame, event, argument):
        if event == "opcode":
            always, after_calls = _places(frame.f_code)
            offset, last = frame.f_lasti, self._last
            self._last = id(frame), offset
            if offset in always or last == (id(frame), after_calls.get(offset)):
                self._pass(frame)
        return self._step

    def _pass(self, frame):
        self.passed += 1
        if self.passed - 1 == self.moment:
            self.place = f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}"
            if self.act is None:
                raise KeyboardInterrupt
            self.act()
