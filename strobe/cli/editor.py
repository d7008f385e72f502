"""The REPL's line editor, on prompt_toolkit: multi-line entries, history that lasts, and completion."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, has_selection, is_searching
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout.processors import HighlightMatchingBracketProcessor

from strobe.cli.status import complain
from strobe.cli.workspace import Workspace, is_command


def typed_entries(workspace: Workspace, commands: Collection[str]) -> Iterator[str]:
    """Each entry that the user finishes, until Ctrl-D."""
    session: PromptSession[str] = PromptSession(
        lambda: f"{workspace.current}> ",
        multiline=True,
        prompt_continuation=lambda width, *_: "... ".rjust(width),
        history=_history(workspace.syntax.history_file),
        completer=NameCompleter(workspace, commands),
        complete_while_typing=False,
        key_bindings=_keys(workspace),
        input_processors=[HighlightMatchingBracketProcessor(workspace.syntax.brackets)],
    )
    while True:
        try:
            yield session.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


class NameCompleter(Completer):
    """Offers the names that are bound now, and the commands and forks where those belong."""

    def __init__(self, workspace: Workspace, commands: Collection[str]) -> None:
        self._workspace = workspace
        self._commands = commands

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor.lstrip()
        candidates: Iterable[str]
        if not is_command(typed):
            start, candidates = self._workspace.syntax.completions(typed, self._workspace.environment)
        elif " " in typed:
            start, candidates = typed.rpartition(" ")[2], self._workspace.branches
        else:
            start, candidates = typed, self._commands
        return (Completion(name, -len(start)) for name in candidates if name.startswith(start))


def _keys(workspace: Workspace) -> KeyBindings:
    bindings, syntax = KeyBindings(), workspace.syntax

    @bindings.add("enter", filter=~is_searching)
    def finish_or_continue(event: KeyPressEvent) -> None:
        if workspace.needs_more(event.current_buffer.text + "\n"):
            break_line(event)
        else:
            event.current_buffer.validate_and_handle()

    @bindings.add("escape", "enter")
    def break_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n" + syntax.indentation(event.current_buffer.document.text_before_cursor))

    def margin() -> str:
        return get_app().current_buffer.document.current_line_before_cursor

    can_indent = Condition(lambda: bool(syntax.level) and not margin().strip()) & ~is_searching & ~has_selection

    @bindings.add("tab", filter=can_indent)
    def indent(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text(syntax.level)

    @bindings.add("backspace", filter=can_indent & Condition(lambda: margin().endswith(syntax.level)))
    def dedent(event: KeyPressEvent) -> None:
        event.current_buffer.delete_before_cursor(len(syntax.level))

    return bindings


def _history(name: str) -> History:
    path = Path(click.get_app_dir("strobe"), name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError as error:
        complain(f"history will not be saved to {path}: {error.strerror}")
        return InMemoryHistory()
    return FileHistory(path)
