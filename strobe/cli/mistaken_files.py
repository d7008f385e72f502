"""Advice for an application that was given to a command as a file of guest code."""

import ast
from pathlib import Path

from strobe.cli.files import Unreadable, guest_language, read_text
from strobe.cli.status import complain

# What applications take from `strobe`, and the guest's module of that name lacks.
HOST_NAMES = frozenset(["Environment", "Limits", "Society", "current_turn", "needs_approval"])


def advise_if_application(path: Path, advice: str) -> None:
    """Says what to do with a file that has failed, if it is meant for the host's Python.

    In `advice`, {path} stands for the file, and {target} for its MODULE:SOCIETY.
    """
    if guest_language(path) != "python":
        return
    try:
        nodes = list(ast.walk(ast.parse(read_text(path))))
    except (Unreadable, SyntaxError, ValueError, RecursionError, MemoryError):  # the last two are for deep nesting
        return
    if used := sorted(HOST_NAMES.intersection(name for node in nodes for name in _taken_from_strobe(node))):
        target = f"{_module_name(path)}:{next(filter(None, map(_society_name, nodes)), 'SOCIETY')}"
        cause = f"{path} was taken for guest code, but it uses strobe.{used[0]}, which only an application has"
        complain(f"{cause}. {advice.format(path=path, target=target)}")


def _taken_from_strobe(node: ast.AST) -> list[str]:
    match node:
        case ast.Attribute(value=ast.Name(id="strobe"), attr=name):
            return [name]
        case ast.ImportFrom(module="strobe", names=aliases):
            return [alias.name for alias in aliases]
    return []


def _society_name(node: ast.AST) -> str | None:
    """Returns the variable to which the node assigns a new society, if it does."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            match node.value:
                case ast.Call(func=ast.Name(id="Society") | ast.Attribute(attr="Society")):
                    return name
    return None


def _module_name(path: Path) -> str:
    """Returns the name by which the file is imported from the working folder or, if it lies outside, from its own."""
    module, folder = path.resolve().with_suffix(""), Path.cwd()
    return ".".join(module.relative_to(folder).parts) if module.is_relative_to(folder) else module.name
