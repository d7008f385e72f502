"""What a REPL holds: named forks of a trusted environment. Each is a conversation, whose kept turns undo returns to."""

from strobe.agents.society import Society, host_of
from strobe.cli.status import refuse_suspension
from strobe.cli.syntaxes import SYNTAXES
from strobe.environment import Environment, Limits, call_library, grant
from strobe.errors import StrobeError
from strobe.system import grant_system, write_output

# Failures and undos are kept turns too, and a hundred entries should be there to undo with many of those between them.
KEPT_TURNS = 1000
# Ctrl-C stops an endless loop, but endless recursion would exhaust the machine before anyone pressed it.
LIMITS = Limits(fuel=None, memory=1 << 30)


class CommandError(StrobeError):
    """A REPL command that cannot be carried out."""


def is_command(entry: str) -> bool:
    return entry.lstrip().startswith(",")


class Workspace:
    def __init__(self, language: str = "scheme") -> None:
        self.syntax = SYNTAXES[language]
        environment = Environment(limits=LIMITS, language=language)
        self.close_files = grant_system(environment, ["strobe"])
        grant(environment, "%write-output", self._write)
        self._line_is_open = False
        self.current = "main"
        society = Society(keep_turns=KEPT_TURNS)
        self._host = host_of(society)
        self._host.library_grants.clear()  # no entry is a message
        self._agent = society.agent("repl", environment)
        with self._host.visit(self._agent, self.current) as main:
            self.branches = {self.current: main}

    @property
    def environment(self) -> Environment:
        return self.branches[self.current]

    def is_unfinished(self, text: str) -> bool:
        """Whether `text` stops in the middle of a form or a statement. A command never does."""
        return not is_command(text) and self.syntax.is_unfinished(text, self.environment)

    def needs_more(self, lines: str) -> bool:
        """Whether another line belongs to the entry that has these so far, each with its line end."""
        return not is_command(lines) and self.syntax.needs_more(lines, self.environment)

    def evaluate(self, text: str) -> list[str]:
        """One turn. Gives the values to show, as text."""
        try:
            return list(call_library(self.environment, "%evaluate-for-repl", text, finish=refuse_suspension))
        finally:
            if self._line_is_open:  # the next prompt would be drawn over it
                self._write("\n")

    def undo(self) -> str:
        """Gives the start of the entry that was undone."""
        if (turn := self._host.undo(self._agent, self.current)) is None:
            raise CommandError("nothing to undo")
        return turn.content

    def fork(self, name: str) -> None:
        if name in self.branches:
            raise CommandError(f"there is already a fork named {name}")
        self.branches[name] = self._host.add(self._agent, name, self.environment.fork(), self.environment)
        self.current = name

    def switch(self, name: str) -> None:
        if name not in self.branches:
            raise CommandError(f"no fork is named {name}; there are: {', '.join(self.branches)}")
        self.current = name

    def _write(self, text: str) -> None:
        if text:
            write_output(text)
            self._line_is_open = not text.endswith("\n")
