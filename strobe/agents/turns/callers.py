"""What a server's caller gets from the turns of its message besides the reply, and the turn of a caller's program."""

from contextlib import closing
from functools import cache
from typing import Any

from strobe._core import MessageTurn, Route, running_turn
from strobe.agents.changes import Outcome
from strobe.agents.definition import OWN_ENVIRONMENT
from strobe.agents.message import Message
from strobe.agents.model import Program
from strobe.agents.turns.jobs import Job, Work, as_job
from strobe.agents.turns.turn import Conclusion, carry_on, replies, take_turn
from strobe.calls import Watcher, watcher
from strobe.errors import EvalError
from strobe.values import Suspended


def write_output(text: str) -> None:
    """Gives what a guest displays to the caller that the running turn works for, if there is one."""
    if (turn := running_turn()) is None or not turn.agent.callers:
        return
    caller = turn.agent.caller_of(turn.message)
    if caller is None and turn.resumed is not None:
        # The turn goes on with an earlier message, whose question the present caller may have answered.
        caller = next(iter(turn.agent.callers.get((turn.partner, turn.message.conversation_id), ())), None)
    if caller is not None:
        caller.write(text)


def for_its_caller(turn: MessageTurn, job: Job[Outcome]) -> Job[Outcome]:
    """Returns the job of a turn that goes on with an earlier message, which only that message's caller watches.

    Any task may take such a turn, also one that is serving another caller. If the caller has left, a watcher stands in
    for it, so that the program's functions take and give what they did before.
    """
    caller = turn.agent.caller_of(turn.message) if turn.agent.callers else None
    if caller is not None:
        return _watched(job, caller.watcher)
    if turn.agent.make_watcher is not None and turn.message.user_parameters == OWN_ENVIRONMENT:
        return _watched(job, turn.agent.make_watcher())
    return job if watcher.get() is None else _watched(job, None)


def later_turn(turn: MessageTurn, route: Route, arguments: tuple[Any, ...], conclude: Conclusion) -> Work:
    """Takes the turn of a procedure that the turn of an earlier message left to be called, such as a timer's."""
    if turn.agent.make_watcher is None:
        return take_turn(turn, route, arguments, conclude)

    def job() -> Job[Outcome]:
        return (yield from as_job(take_turn(turn, route, arguments, conclude)))

    return for_its_caller(turn, job())


def _watched(job: Job[Outcome], own: Watcher | None) -> Job[Outcome]:
    result = None
    with closing(job):
        while True:
            token = watcher.set(own)
            try:
                pause = job.send(result)
            except StopIteration as end:
                outcome: Outcome = end.value
                return outcome
            finally:
                watcher.reset(token)
            result = yield pause


def run_program(turn: MessageTurn, program: Program) -> Work:
    """Runs the program in place of the agent's evaluator. Its text is the content of the reply."""
    step = turn.run(_route(program.procedure, program.keeps), program.arguments, program.environment)
    if not program.keeps:
        turn.keeper = None  # There is nothing to record, and the environment may be no conversation's.
    return carry_on(turn, step, program.arguments, _conclude)


def _conclude(turn: MessageTurn, result: Any) -> list[Message]:
    if not isinstance(result, str | Suspended):
        raise EvalError("the program called a continuation that was captured outside any call")
    if isinstance(result, Suspended) and turn.question is None:
        raise EvalError("suspend: nothing here can resume a program; return a value, and go on in another call")
    return replies(turn, result)


@cache
def _route(procedure: str, keeps: bool) -> Route:
    return Route(procedure, "executed" if keeps else "answer", keeps)
