"""What a model is told of the language, and of the names that an environment adds to it."""

import inspect
from collections.abc import Iterable, Sequence
from functools import partial

from strobe.environment import Environment, Limits, Procedure, call_library, version_of

MAX_LISTED = 100
# Listing is the host's work, and a few steps for each name, however tight the guest's limits are.
NO_LIMITS = Limits(fuel=None, memory=None, seconds=None)

LANGUAGE = """\
Runs a Scheme program in this conversation's own interpreter. Definitions last from call to call. The reply is what \
the program displayed and then, on the last line, the value of its last form. A call that fails changes nothing, so \
correct it and send all of it again.

The language is R7RS-small with SRFI 1 (filter, fold, iota, ...), SRFI 69 hash tables, (sort list less?), \
string-split, string-join, string->json and json->string. Nothing needs an import. Integers of any size and ratios \
such as 1/3 are exact; (inexact x) gives a float. Only #f is false. There are no files, network or clock, and the \
steps and memory of a call are limited. Example: (define (cube x) (* x x x)) (apply + (map cube (iota 10)))"""
SOURCE = "One or more Scheme forms, with no Markdown fence."
PARAMETERS = {
    "type": "object",
    "properties": {"source": {"type": "string", "description": SOURCE}},
    "required": ["source"],
    "additionalProperties": False,
}


def bindings(environment: Environment) -> list[str]:
    """A line for each name that is not the standard one: how to call it, or its value, shortened."""
    names = [name for name in environment.names() if not name.startswith("%")]
    found = call_library(version_of(environment), "%describe-bindings", names, keep=False, limits=NO_LIMITS)
    return [_host_function(name, procedure) or text for name, text, procedure in found]


def describe(environment: Environment) -> str:
    """The description of a tool that runs programs in forks of the environment."""
    if not (lines := bindings(environment)):
        return LANGUAGE
    return f"{LANGUAGE}\n\nEach conversation starts with:\n{listing(lines, MAX_LISTED)}"


def listing(lines: Sequence[str], most: int) -> str:
    return "\n".join([*lines[:most], *[f"; and {len(lines) - most:,} more"] * (len(lines) > most)])


def usage(name: str, parameters: Iterable[str], summary: str | None) -> str:
    return f"({' '.join([name, *parameters])})" + (f" ; {' '.join(summary.split())}" if summary else "")


def _host_function(name: str, function: object) -> str | None:
    if not callable(function) or isinstance(function, Procedure):
        return None
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # one in C need not know its own
        return usage(name, ["..."], None)
    written = [_parameter(each) for each in parameters if each.kind < each.KEYWORD_ONLY]
    function = inspect.unwrap(function)
    while isinstance(function, partial):  # whose own docstring is that of its class
        function = function.func
    return usage(name, written, (inspect.getdoc(function) or "").partition("\n\n")[0])


def _parameter(parameter: inspect.Parameter) -> str:
    if parameter.kind == parameter.VAR_POSITIONAL:
        return f"{parameter.name} ..."
    return parameter.name if parameter.default is parameter.empty else f"[{parameter.name}]"
