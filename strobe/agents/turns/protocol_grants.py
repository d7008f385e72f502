"""What guest code starts, cancels and publishes: the host's side of strobe/library/protocols.scm.

Each is checked when the code asks for it, and happens when the turn commits.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TextIO

from strobe._core import QUESTIONS, MessageTurn, running_turn
from strobe.agents import management, transitions
from strobe.agents.definition import is_loading
from strobe.agents.kernel import Kernel
from strobe.agents.languages import common_language
from strobe.agents.message import Message, read_content, revised
from strobe.agents.model import Phase
from strobe.agents.protocols import initiator, participant
from strobe.agents.protocols.runs import new_run, opening_messages
from strobe.agents.state.ledger import run_size
from strobe.agents.state.society import AgentState, State, Step
from strobe.agents.turns import directory_grants, timer_grants
from strobe.agents.turns.callers import write_output
from strobe.agents.turns.promises import count_promises, promise
from strobe.errors import ReadError

MAX_RUNS = 100
MAX_PARTICIPANTS = 1_000


def serve_guest(operation: str, *arguments: Any, output: TextIO | None = None) -> object:
    """A complaint goes back in a tuple, and the library raises it as an ordinary error."""
    if operation == "write-output":
        if output is not None:
            output.write(*arguments)
        write_output(*arguments)
        return False
    try:
        if is_loading.get() and operation in ("register-service", "deregister-service"):
            directory_grants.checked_offer(*arguments)
            return False
        if (turn := running_turn()) is None:
            raise ValueError("no message is being handled")
        return OPERATIONS[operation](turn, *arguments)
    except ValueError as error:
        return (str(error),)


def updates(kernel: Kernel, agent: AgentState, topic: str, content: str, hears: Callable[[str], bool]) -> list[Message]:
    """An `inform` for each of the agent's active subscriptions to the topic, on any shard."""
    with kernel.lock:
        kernel.settle()
        own = kernel.state.ledger.subscriptions.get((agent.name, topic.strip()), {})
        parts = [*own.values(), *kernel.journal.foreign_parts(agent)]
    return participant.updates(parts, topic.strip(), content, hears)


def _start(
    protocol: str,
    performative: str,
    turn: MessageTurn,
    names: list[str],
    content: str,
    deadlines: list[float],
    ontology: str | None = None,
) -> str:
    kernel, agent = turn.kernel, turn.agent
    if len(deadlines) > (1 if protocol == transitions.SUBSCRIBE else 2):
        raise ValueError("too many deadlines")
    if len(names) > MAX_PARTICIPANTS:
        raise ValueError(f"a protocol has at most {MAX_PARTICIPANTS} participants")
    with kernel.lock:
        runs = kernel.state.ledger.guest_runs.get((agent.name, turn.partner), {}).values()
        under_way = sum(run.phase is not Phase.ENDED for run in runs)
    if under_way + count_promises(turn, "start") >= MAX_RUNS:
        raise ValueError(f"this partner already has {MAX_RUNS} protocols under way")
    for name in names:
        agent.definition.require_reach(turn.partner, name)
    options: dict[str, Any] = dict(zip(("deadline", "result_deadline"), deadlines, strict=False))
    language = common_language(kernel.agents, names, agent.definition.language)
    if ontology is not None:
        options["ontology"], language = ontology, management.LANGUAGE
    elif language != agent.definition.language == "scheme":
        content, language = _for_python_participants(performative, content)
    options["language"] = language
    run = new_run(kernel.state.ledger, protocol, agent.name, names, content, origin=turn.message, **options)
    start = partial(initiator.start, run, performative)
    promise(turn, "start", [start], opening_messages(run, performative), run_size(run))
    return run.conversation_id


def _search_directory(
    turn: MessageTurn, directory: str, service: str | bool, pairs: Any, deadlines: list[float]
) -> str:
    content = management.write_search(directory, directory_grants.guest_search(service, pairs))
    return _start(transitions.REQUEST, "request", turn, [directory], content, deadlines, management.ONTOLOGY)


def _for_python_participants(performative: str, content: str) -> tuple[str, str]:
    """A string that Scheme code asks them is Python. Other content stays Scheme, which their functions can read."""
    with suppress(ReadError):
        if performative in QUESTIONS and isinstance(source := read_content(content), str):
            return source, "python"
    return content, "scheme"


def _cancel(turn: MessageTurn, conversation_id: str) -> None:
    starter = turn.agent.name, turn.partner

    def cancel(state: State) -> list[Step]:
        run = state.ledger.guest_runs.get(starter, {}).get(conversation_id)
        return [] if run is None else initiator.cancel(run, state)

    promise(turn, "cancel", [cancel])


def _publish(turn: MessageTurn, topic: str, content: str) -> None:
    sent = updates(turn.kernel, turn.agent, topic, content, partial(turn.agent.definition.reaches, turn.partner))
    if (language := turn.agent.definition.language) == "python":
        sent = [revised(each, language=language) for each in sent]
    promise(turn, "publish", [*sent], sent)


OPERATIONS: dict[str, Callable[..., object]] = {
    "start-request": partial(_start, transitions.REQUEST, "request"),
    "start-query": partial(_start, transitions.QUERY, "query-ref"),
    "start-query-if": partial(_start, transitions.QUERY, "query-if"),
    "start-contract-net": partial(_start, transitions.CONTRACT_NET, "cfp"),
    "start-iterated-contract-net": partial(_start, transitions.ITERATED_CONTRACT_NET, "cfp"),
    "start-subscription": partial(_start, transitions.SUBSCRIBE, "subscribe"),
    "cancel-protocol": _cancel,
    "publish": _publish,
    "start-directory-search": _search_directory,
    **directory_grants.OPERATIONS,
    **timer_grants.OPERATIONS,
}
