"""What the REPL knows of each language's text: where an entry ends, how to indent a line, and how a name goes on."""

import keyword
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

from strobe._core import python_syntax
from strobe.environment import Environment, Limits, call_library
from strobe.errors import ReadError, StrobeError


class Syntax(ABC):
    brackets: str
    history_file: str
    level = ""  # what Tab adds to an indentation and Backspace takes away, where it has a meaning

    @abstractmethod
    def is_unfinished(self, text: str, environment: Environment) -> bool:
        """Whether `text` cannot be read only because it ends too soon."""

    def needs_more(self, lines: str, environment: Environment) -> bool:
        """Whether another line belongs to the entry that has these so far, each with its line end."""
        return self.is_unfinished(lines, environment)

    @abstractmethod
    def indentation(self, text: str) -> str:
        """For the line after `text`. Inside a string there is none, since it would become part of the string."""

    @abstractmethod
    def completions(self, typed: str, environment: Environment) -> tuple[str, Iterable[str]]:
        """The part of a name with which `typed` ends, and the names that could stand there."""


class Scheme(Syntax):
    brackets, history_file = "()", "history"
    NAME_BREAK = re.compile(r"""[\s()'`,";]""")
    # Text whose parentheses do not count: a string, a character, a quoted name or a comment.
    LITERAL = re.compile(r'"(?:\\.|[^"\\])*"|#\\.|\|[^|]*\||;.*')

    def is_unfinished(self, text: str, environment: Environment) -> bool:
        try:
            # In a fork, so that a failure is no kept turn.
            call_library(environment.fork(), "%count-forms", text, keep=False)
        except StrobeError as error:
            return isinstance(error, ReadError) and error.message.endswith(("never closed", "should follow"))
        return False

    def indentation(self, text: str) -> str:
        code = self.LITERAL.sub("", text)
        return "" if '"' in code else "  " * (code.count("(") - code.count(")"))

    def completions(self, typed: str, environment: Environment) -> tuple[str, Iterable[str]]:
        start = self.NAME_BREAK.split(typed)[-1]
        return start, environment.names() if start else ()


class Python(Syntax):
    brackets, history_file, level = "()[]{}", "python-history", "    "
    # A string or a comment. The group `open` is a string that does not end.
    LITERAL = re.compile(r"""(?s)('{3}|"{3}|'(?!'')|"(?!""))(?:\\.|[^\\])*?\1|#[^\n]*|(?P<open>['"].*)""")
    # The errors of a text that goes on past a blank line.
    OPEN = re.compile("was never closed|unterminated triple-quoted")
    COMPOUND = re.compile(r"(?s)(?:async|class|def|for|if|try|while|with)\b|match\b.*\n\s+case\b")
    # Reading an attribute can run a property, which must not hang the editor.
    COMPLETION_LIMITS = Limits(fuel=1_000_000)

    def is_unfinished(self, text: str, environment: Environment) -> bool:
        try:
            # An error that only the end of the text causes is found in these further lines.
            python_syntax(text + "\n\n")
        except ReadError as error:
            return bool(self.OPEN.search(error.message)) or error.frames[0][3] > len(text)
        return False

    def needs_more(self, lines: str, environment: Environment) -> bool:
        """A compound statement goes on until a blank line, or until a simple statement follows it."""
        is_closed = not lines.removesuffix("\n").rpartition("\n")[2].strip()
        try:
            _, _, statements = python_syntax(lines)
        except ReadError as error:
            is_open = bool(self.OPEN.search(error.message)) or lines.endswith("\\\n")
            return is_open or (not is_closed and self.is_unfinished(lines, environment))
        return bool(statements and not is_closed and self.COMPOUND.match(lines, statements[-1][1] - 1))

    def indentation(self, text: str) -> str:
        if any(literal["open"] for literal in self.LITERAL.finditer(text)):
            return ""
        depth, margin = 0, ""
        for line in (code := self.LITERAL.sub(lambda found: "" if found[0][0] == "#" else "''", text)).split("\n"):
            if depth <= 0:
                margin = line[: len(line) - len(line.lstrip())]
            depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        return margin + self.level * (depth if depth > 0 else code.rstrip(" \t").endswith(":"))

    def completions(self, typed: str, environment: Environment) -> tuple[str, Iterable[str]]:
        owner, dot, start = re.split(r"[^\w.]", typed)[-1].rpartition(".")
        if not dot:
            return start, sorted({*environment.names(), *keyword.kwlist}) if start else ()
        try:
            names = call_library(environment.fork(), "%attribute-names", owner, limits=self.COMPLETION_LIMITS)
        except StrobeError:
            names = []
        return start, [name for name in names if start or not name.startswith("_")]


SYNTAXES: dict[str, Syntax] = {"scheme": Scheme(), "python": Python()}
