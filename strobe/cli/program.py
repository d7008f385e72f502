"""`strobe run`: one trusted file, evaluated as one turn, or consulted and then queried."""

from collections.abc import Callable
from pathlib import Path

from strobe.cli.files import Unreadable, guest_language, read_text
from strobe.cli.status import DONE, FAILED, UNREADABLE, complain, refuse_suspension
from strobe.environment import Environment, Limits, call_library, grant
from strobe.errors import ReadError, StrobeError
from strobe.system import grant_system, write_output
from strobe.values import Symbol

GOAL_FILE = "<goal>"


def run_program(path: Path, command_line: list[str]) -> int:
    """Gives the exit status, unless the program exits by itself."""

    def evaluate(environment: Environment, source: str) -> int:
        call_library(environment, "%run-program", str(path), source, keep=False, finish=refuse_suspension)
        return DONE

    return _run(path, command_line, evaluate)


def run_prolog(path: Path, goals: tuple[str, ...], argv: tuple[str, ...], *, keep_going: bool = False) -> int:
    from strobe.logic import Knowledge, Term

    def consult(environment: Environment, source: str) -> int:
        # Given a count of faults, the loader reports a directive that fails and goes on.
        for key, value in {
            Term("flag", Symbol("argv")): [Symbol(argument) for argument in argv],
            Symbol("faults"): 0,
            Symbol("keep_going"): keep_going,
            Symbol("quotes_for_files"): Symbol("string"),
        }.items():
            call_library(environment, "%run-goal", Term("$set", key, value))
        Knowledge(environment).consult(source, file=path)
        proved = all(_prove(environment, goal) for goal in goals)
        is_faultless = call_library(environment, "%run-goal", Term("$get", Symbol("faults"), 0))
        return DONE if proved and is_faultless else FAILED

    return _run(path, [str(path), *argv], consult)


def _run(path: Path, command_line: list[str], action: Callable[[Environment, str], int]) -> int:
    try:
        source = read_text(path)
    except Unreadable as error:
        complain(error.message)
        return UNREADABLE
    environment = Environment(limits=Limits(fuel=None, memory=None), language=guest_language(path))
    close_files = grant_system(environment, command_line)
    try:
        return action(environment, source)
    except StrobeError as error:
        from strobe.cli.mistaken_files import advise_if_application

        complain(error.report())
        advise_if_application(path, "Run it with: python {path}")
        return UNREADABLE if isinstance(error, ReadError) and error.file in (str(path), GOAL_FILE) else FAILED
    finally:
        close_files()


def _prove(environment: Environment, goal: str) -> bool:
    """A goal that prints nothing itself has its variables printed."""
    has_printed = False

    def write(text: str) -> None:
        nonlocal has_printed
        has_printed = has_printed or bool(text)
        write_output(text)

    grant(environment, "%write-output", write)
    question = (Symbol("written"), goal, Symbol("auto"))
    try:
        lines = call_library(environment, "%query-answer", *question, finish=refuse_suspension)
    except ReadError as error:
        error.locate([(procedure, file or GOAL_FILE, text, at) for procedure, file, text, at in error.frames])
        raise
    if lines is False:
        complain(f"no solution: {goal}")
        return False
    for line in () if has_printed else lines:
        print(line)
    return True
