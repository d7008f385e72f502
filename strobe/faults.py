"""Logs the exceptions of host functions. A guest can repeat a bad call without end, so a traceback is given once."""

import logging
from traceback import walk_tb

_traced: set[object] = set()


def log_fault(logger: logging.Logger, occasion: object, fault: BaseException) -> None:
    places = frozenset((frame.f_code.co_filename, line) for frame, line in walk_tb(fault.__traceback__))
    is_new = (kind := (type(fault).__qualname__, places)) not in _traced
    _traced.add(kind)
    logger.warning("%s: %.200r", occasion, fault, exc_info=fault if is_new else None)
