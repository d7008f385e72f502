"""Refuses a module or a name that the library lacks, saying what there is instead."""

MODULES = (
    "__future__ abc asyncio base64 bisect calendar cmath collections collections.abc contextlib copy csv dataclasses "
    "datetime decimal enum fractions functools hashlib heapq io itertools json math operator pprint random re "
    "statistics string strobe strobe.planning strobe.prolog strobe.protocols strobe.timers sys textwrap time "
    "typing unicodedata uuid zoneinfo"
)


def refuse_module(name):
    if not name:
        raise ImportError("attempted relative import with no known parent package")
    error = ModuleNotFoundError(f"No module named '{name}'")
    error.name = name
    error.add_note(f"The modules here are: {', '.join(MODULES.split())}.")
    raise error


def refuse_attribute(module, name):
    error = AttributeError(f"module '{module.__name__}' has no attribute '{name}'")
    error.add_note(f"Here it has: {', '.join(getattr(module, '__all__', ()) if name != '__all__' else ())}.")
    raise error
