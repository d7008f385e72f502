"""The programs that are paused in a conversation: what each waits for, and where.

To find the place, a copy of the state goes on with the program, and gives it an error in place of its answer. The
error's frames are the place. The copy has no host function, and is thrown away.
"""

from contextlib import suppress
from typing import Any

from strobe.agents.host import approvals_in, is_proposal
from strobe.agents.model import Question
from strobe.approvals import read_request
from strobe.environment import Environment, Limits, call_library
from strobe.errors import StrobeError
from strobe.integrations.programs import GLUE
from strobe.places import Frame
from strobe.report import frame_lines
from strobe.values import Suspended

MOST_PROGRAMS = 20
MOST_CALLS = 20
MOST_FRAMES = 12
LONGEST_TEXT = 4000
LIMITS = Limits(fuel=2_000_000, memory=None, seconds=0.5)
MARK = "the console asks where this program waits"


def question(asked: Question) -> dict[str, Any]:
    message = asked.message
    calls = approvals_in(message) if is_proposal(message) else []
    return {
        "to": message.receiver,
        "calls": [_cut(str(each)) for each in calls[:MOST_CALLS]],
        "more": max(0, len(calls) - MOST_CALLS),
        "question": None if calls else _cut(f"{message.performative} {message.content or ''}"),
        "until": message.reply_by and message.reply_by.timestamp(),
        "program": _cut(asked.serving.content or ""),
    }


def programs(state: Environment, questions: list[Question]) -> list[dict[str, Any]]:
    """`questions` are those that are open now. A program of an earlier state may have had its answer since."""
    by_name, found = {each.name: each for each in questions}, list[dict[str, Any]]()
    for name, *requests in call_library(state, "%waiting-names", keep=False, limits=LIMITS)[:MOST_PROGRAMS]:
        calls = [_cut(str(read_request(each))) for each in requests[:MOST_CALLS]]
        about = question(by_name[name]) if name in by_name else {"calls": calls, "answered": not calls}
        found.append({**about, "place": _place(state, name)})
    if call_library(state, "%suspended?", keep=False, limits=LIMITS):
        found.append({"calls": [], "suspended": True, "place": _place(state, False)})
    return found


def _place(state: Environment, name: str | bool) -> str | None:
    frames = [frame for frame in _frames(state.fork(), name) if frame[1] != GLUE]
    if state.language == "scheme" and (call := _call(state.fork(), name)) and call not in frames:
        frames.insert(0, call)
    return "\n".join(line for frame in frames[:MOST_FRAMES] for line in frame_lines(frame)) or None


def _frames(copy: Environment, name: str | bool) -> tuple[Frame, ...]:
    try:
        call_library(copy, "%fail-where-waiting", name, MARK, limits=LIMITS)
        call_library(copy, "%raise-probe", limits=LIMITS)
    except StrobeError as error:
        return error.frames_of(MARK)
    return ()


def _call(copy: Environment, name: str | bool) -> Frame | None:
    """Returns the place of a call that needs approval. If it was a tail call, no frame has that."""
    with suppress(StrobeError):
        match call_library(copy, "%find-waiting-call", name, limits=LIMITS):
            case Suspended([procedure, file, str(text), int(offset)]):
                return procedure or None, file or None, text, offset
    return None


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}..."
