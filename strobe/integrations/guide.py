"""What a model is told of the language, and of the names that an environment adds to it."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from strobe.environment import BOOKKEEPING, Environment, Procedure, call_library, rebound_globals, version_of
from strobe.integrations.output import encodable
from strobe.integrations.signatures import grants
from strobe.integrations.signatures.notation import Notation
from strobe.integrations.signatures.python import Python
from strobe.integrations.signatures.scheme import GrantedScheme

MAX_LISTED = 100
MAX_LINE = 200  # in characters, of what a conversation has defined

SCHEME = """\
Runs a Scheme program in this conversation's own interpreter. Definitions last from call to call. The reply is what \
the program displayed and then, on the last line, the value of its last form. A call that fails changes nothing, so \
correct it and send all of it again.

The language is R7RS-small with SRFI 1 (filter, fold, iota, ...), SRFI 69 hash tables, (sort list less?), \
string-split, string-join, (string-replace s old new), string->json and json->string. It also has regexp-match, \
regexp-match*, regexp-replace* and regexp-split, with the pattern first and in Python's syntax; string->date, \
date->string, (date-add date n 'days) and (date-difference end start); string->decimal, (round-decimal x places) and \
(real->decimal-string x places); and csv->list, csv->tables and list->csv. \
Nothing needs an import. Integers of any size and ratios such as 1/3 are exact; (inexact x) gives a float. Only #f \
is false. There are no files or network, and the steps and memory of a call are limited. (parallel-map f list) \
is map, but its calls of slow tools overlap. Example: (define (cube x) (* x x x)) (apply + (map cube (iota 10)))"""
PYTHON = """\
Runs a Python program in this conversation's own interpreter. Definitions last from call to call. The reply is what \
the program printed and then, on the last line, the repr of its last expression. A call that fails changes no \
variable, so correct it and send it again.

The language is Python 3.12, with await at the top level, and asyncio.gather to run slow calls together. There are \
asyncio, base64, bisect, calendar, collections, csv, dataclasses, datetime, decimal, enum, fractions, functools, \
hashlib, heapq, io, itertools, json, math, random, re, statistics, string, textwrap, typing, uuid and zoneinfo, but no \
packages, files or network. The steps and memory of a call are limited."""


class Language(NamedTuple):
    """What a model is told of a guest language and of the tool's one parameter, and how the language is written."""

    description: str
    source: str
    comment: str
    notation: type[Notation]

    @property
    def parameters(self) -> dict[str, Any]:
        properties = {"source": {"type": "string", "description": self.source}}
        return {"type": "object", "properties": properties, "required": ["source"], "additionalProperties": False}


LANGUAGES = {
    "scheme": Language(SCHEME, "One or more Scheme forms, with no Markdown fence.", ";", GrantedScheme),
    "python": Language(PYTHON, "Python statements, with no Markdown fence.", "#", Python),
}


class Guide:
    """Describes the conversations that are on one base.

    No value of a conversation's own is shown. So the cost does not depend on their size, and the text stays the same,
    for a prompt cache, until a name or a procedure's parameters change.
    """

    def __init__(self, base: Environment) -> None:
        self._base = base
        kinds = rebound_globals(base, Environment(language=base.language))
        self._kinds = {name: kinds[name] for name in sorted(kinds) if kinds[name] and not _is_hidden(name)}
        self._lines = _lines(base, "%describe-bindings", list(self._kinds), notation := _notation(base))
        self._records = _records(notation)

    def defines(self, name: str) -> bool:
        return name in self._kinds

    def changes(self, conversation: Environment) -> dict[str, bool]:
        """Whether each name is still bound that the conversation has defined or removed. To assign data is neither."""
        kinds = self._kinds
        return {
            name: kind is not None
            for name, kind in rebound_globals(conversation, self._base).items()
            if (kind == "operator" or kind != kinds.get(name)) and not _is_hidden(name)
        }

    def describe(self, conversation: Environment, changes: dict[str, bool], hidden: Collection[str] = ()) -> str:
        """The description of a tool that runs programs there. It has the `changes`, and none of the `hidden` names."""
        inherited = [line for name, line in self._lines.items() if name not in changes and name not in hidden]
        own = sorted(name for name, is_bound in changes.items() if is_bound and name not in hidden)
        language = LANGUAGES[conversation.language]
        parts = [language.description]
        if inherited:
            parts.append(
                f"This conversation has these, which began as shown:\n{listing(inherited, MAX_LISTED, language)}"
            )
            parts += self._records
        if own:
            lines = _lines(conversation, "%outline-bindings", own[:MAX_LISTED], language.notation()).values()
            shown = [line if len(line) <= MAX_LINE else f"{line[: MAX_LINE - 3]}..." for line in lines]
            parts.append(f"It has defined these itself:\n{listing([*shown, *own[MAX_LISTED:]], MAX_LISTED, language)}")
        return encodable("\n\n".join(parts))


def bindings(environment: Environment) -> list[str]:
    """A line for each name that is not the standard one: how to call it, or its value, shortened."""
    return _bindings(environment, _notation(environment))


def describe(environment: Environment) -> str:
    """The description of a tool that runs programs in forks of the environment."""
    language = LANGUAGES[environment.language]
    if not (lines := _bindings(environment, notation := _notation(environment))):
        return language.description
    names = f"Each conversation starts with:\n{listing(lines, MAX_LISTED, language)}"
    return "\n\n".join([language.description, names, *_records(notation)])


def listing(lines: Sequence[str], most: int, language: Language = LANGUAGES["scheme"]) -> str:
    return "\n".join([*lines[:most], *[f"{language.comment} and {len(lines) - most:,} more"] * (len(lines) > most)])


def _is_hidden(name: str) -> bool:
    return name.startswith(("%", "__"))


def _notation(environment: Environment) -> Notation:
    return LANGUAGES[environment.language].notation()


def _bindings(environment: Environment, notation: Notation) -> list[str]:
    own = rebound_globals(environment, Environment(language=environment.language))
    names = [name for name in environment.names() if name in own and not _is_hidden(name)]
    return list(_lines(environment, "%describe-bindings", names, notation).values())


def _lines(environment: Environment, procedure: str, names: list[str], notation: Notation) -> dict[str, str]:
    """The records that the host functions take and give are left with the `notation`."""
    found = call_library(version_of(environment), procedure, names, keep=False, limits=BOOKKEEPING)
    return {
        name: grants.describe(name, function, notation)
        if callable(function) and not isinstance(function, Procedure)
        else text
        for name, text, function in found
    }


def _records(notation: Notation) -> list[str]:
    return ["\n".join([notation.HEADING, *found])] if (found := notation.records()) else []
