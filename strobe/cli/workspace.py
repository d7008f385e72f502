"""What a REPL holds: named forks of a trusted environment, and for each the earlier states that undo returns to."""

from collections import deque
from dataclasses import dataclass, field

from strobe.cli.status import refuse_suspension
from strobe.environment import Environment, Limits, call_library, grant
from strobe.errors import ReadError, StrobeError
from strobe.system import grant_system, write_output

UNDO_DEPTH = 100
# Ctrl-C stops an endless loop, but endless recursion would exhaust the machine before anyone pressed it.
LIMITS = Limits(fuel=None, memory=1 << 30)


class CommandError(StrobeError):
    """A REPL command that cannot be carried out."""


def is_command(entry: str) -> bool:
    return entry.lstrip().startswith(",")


@dataclass
class Branch:
    environment: Environment
    # Each entry that succeeded, with the environment as it was before it.
    past: deque[tuple[str, Environment]] = field(default_factory=lambda: deque(maxlen=UNDO_DEPTH))


class Workspace:
    def __init__(self) -> None:
        environment = Environment(limits=LIMITS)
        self.close_files = grant_system(environment, ["strobe"])
        grant(environment, "%write-output", self._write)
        self._line_is_open = False
        self.current = "main"
        self.branches = {self.current: Branch(environment)}

    @property
    def environment(self) -> Environment:
        return self.branches[self.current].environment

    def needs_more(self, text: str) -> bool:
        """Whether `text` stops in the middle of a form. A command never does."""
        try:
            self._count_forms(text)
        except StrobeError as error:
            unfinished = isinstance(error, ReadError) and error.message.endswith(("never closed", "should follow"))
            return unfinished and not is_command(text)
        return False

    def evaluate(self, text: str) -> list[str]:
        """One turn. Gives the values to show, as text."""
        before = self.environment.fork()
        try:
            shown = call_library(self.environment, "%evaluate-for-repl", text, finish=refuse_suspension)
        finally:
            if self._line_is_open:  # the next prompt would be drawn over it
                self._write("\n")
        if self._count_forms(text):  # a blank line or a comment is nothing to undo
            self.branches[self.current].past.append((text, before))
        return list(shown)

    def undo(self) -> str:
        """Gives the entry that was undone."""
        branch = self.branches[self.current]
        if not branch.past:
            raise CommandError("nothing to undo")
        text, branch.environment = branch.past.pop()
        return text

    def fork(self, name: str) -> None:
        if name in self.branches:
            raise CommandError(f"there is already a fork named {name}")
        self.branches[name] = Branch(self.environment.fork())
        self.current = name

    def switch(self, name: str) -> None:
        if name not in self.branches:
            raise CommandError(f"no fork is named {name}; there are: {', '.join(self.branches)}")
        self.current = name

    def _write(self, text: str) -> None:
        if text:
            write_output(text)
            self._line_is_open = not text.endswith("\n")

    def _count_forms(self, text: str) -> int:
        return int(call_library(self.environment, "%count-forms", text, keep=False))
