"""The procedures that stand for tools in a conversation. Each is defined just before the first program that has it."""

from collections.abc import Iterable

from strobe.agents.message import write_content
from strobe.environment import Environment, call_library, call_library_async, version_of
from strobe.integrations.guide import NO_LIMITS, Guide
from strobe.integrations.programs import GLUE
from strobe.integrations.pydantic_ai.calls import CALL_TOOL
from strobe.integrations.pydantic_ai.signatures import procedure_name
from strobe.values import Symbol

# The tools that a conversation has been given, so that a fork or a restart does not undo what it did with their names.
DEFINED = "%defined-tools"


def given_to(environment: Environment) -> frozenset[str]:
    record = environment[DEFINED] if DEFINED in environment else None  # noqa: SIM401
    return frozenset(record.split("\n") if record and isinstance(record, str) else ())


def intact(environment: Environment, tools: Iterable[str]) -> set[str]:
    """Those of the tools whose procedures the conversation has not since replaced or removed."""
    by_name = {name: tool for tool in tools if (name := procedure_name(tool)) in environment}
    if not by_name:
        return set()
    found = call_library(version_of(environment), "%forwarders", list(by_name), CALL_TOOL, keep=False, limits=NO_LIMITS)
    return {by_name[name] for name in found}


async def provide(environment: Environment, offered: frozenset[str], guide: Guide) -> None:
    """Defines the tools that are new to the conversation. One that is withdrawn gives its name back to the source."""
    given = given_to(environment)
    yielding = intact(environment, [tool for tool in given - offered if guide.defines(procedure_name(tool))])
    if yielding:
        names = [procedure_name(tool) for tool in yielding]
        await call_library_async(environment, "%inherit-globals!", names, limits=NO_LIMITS)
    if (new := offered - given) or yielding:
        record = write_content("\n".join(sorted((given - yielding) | new)))
        source = "".join([f"(define {DEFINED} {record})", *map(_definition, sorted(new))])
        await environment.eval_async(source, limits=NO_LIMITS, file=GLUE)


def _definition(name: str) -> str:
    procedure = write_content(Symbol(procedure_name(name)))
    return f"(define ({procedure} . arguments) ({CALL_TOOL} {write_content(name)} arguments))"
