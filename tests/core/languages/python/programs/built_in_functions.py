"""What is compiled in CPython is no method of a class that holds it, whatever it is written in here."""

import bisect
import cmath
import enum
import functools
import heapq
import itertools
import math
import operator
import time

FUNCTIONS = [
    print, sorted, abs, dir, vars, eval, ascii, aiter, operator.add, operator.__getitem__, heapq.heapify,
    heapq.heappush, bisect.bisect, math.lcm, cmath.sqrt, time.gmtime, functools.reduce, functools.cmp_to_key,
]  # fmt: skip

for function in FUNCTIONS:
    holder = type("Holder", (), {"member": function})()
    print(function.__name__, holder.member is function, type(function).__name__, hasattr(function, "__get__"))


class Tools:
    add, show, fold, chain = operator.add, print, functools.reduce, itertools.chain
    flatten = itertools.chain.from_iterable
    largest = heapq.nlargest
    __getitem__ = __call__ = operator.neg
    __add__ = operator.truth
    __init__ = print


tools = Tools("made")
for _ in range(2):
    tools.show(tools.add(1, 2), tools.fold(tools.add, "abc"), list(tools.chain("a", "b")), list(tools.flatten(["cd"])))
print(tools[1], tools(2), tools + tools, tools.largest.__self__ is tools)


class Operation(enum.Enum):
    ADD = operator.add
    MULTIPLY = operator.mul
    SHOW = print


print([member.name for member in Operation], Operation.MULTIPLY.value(2, 3), Operation(operator.add).name)
print(operator.add, print, print.__module__, len.__module__, print.__qualname__, math.lcm.__module__)
print(functools.wraps(operator.add)(lambda: None).__name__, functools.partial(operator.sub, 3)(1))
