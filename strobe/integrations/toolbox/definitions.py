"""The functions that stand for tools in a conversation. Each is defined just before the first program that has it."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from strobe.agents.message import write_content
from strobe.environment import BOOKKEEPING, Environment, call_library, version_of
from strobe.integrations.guide import Guide
from strobe.integrations.programs import GLUE
from strobe.integrations.toolbox.calls import CALL_TOOL, NOTATIONS, Tool
from strobe.values import Symbol

# The tools that a conversation has been given, so that a fork or a restart does not undo what it did with their names.
# Each line is that of a tool. If another has taken the name that it would have alone, a tab and its own name follow.
DEFINED = {"scheme": "%defined-tools", "python": "__defined_tools"}


class Binding(NamedTuple):
    tool: str
    name: str


def bindings_of(language: str, tools: Collection[str]) -> frozenset[Binding]:
    return frozenset(map(Binding._make, NOTATIONS[language].identifiers(tools).items()))


def given_to(environment: Environment) -> frozenset[Binding]:
    language = environment.language
    record = environment[DEFINED[language]] if DEFINED[language] in environment else None  # noqa: SIM401
    lines = [line.partition("\t") for line in record.split("\n")] if record and isinstance(record, str) else []
    return frozenset([Binding(tool, name or _name_alone(language, tool)) for tool, _, name in lines])


def intact(environment: Environment, bindings: Collection[Binding]) -> set[Binding]:
    """Those of the bindings that the conversation has not since replaced or removed."""
    if not (names := [each.name for each in bindings if each.name in environment]):
        return set()
    callee = CALL_TOOL[environment.language]
    found = set(call_library(version_of(environment), "%forwarders", names, callee, keep=False, limits=BOOKKEEPING))
    return {each for each in bindings if each.name in found}


def changes(environment: Environment, tools: Mapping[str, Tool], guide: Guide) -> list[tuple[Any, ...]]:
    """Returns the library's calls that define the new tools. One that is withdrawn gives its name to the source."""
    language, given = environment.language, given_to(environment)
    if (offered := bindings_of(language, tools)) == given:
        return []
    yielding = intact(environment, [each for each in given - offered if guide.defines(each.name)])
    if not (new := sorted(offered - given)) and not yielding:
        return []
    names = {each.name for each in new}
    kept = [each for each in given - yielding if each.name not in names]
    lines = [tool if name == _name_alone(language, tool) else f"{tool}\t{name}" for tool, name in [*kept, *new]]
    record = "\n".join(sorted(lines))
    steps: list[tuple[Any, ...]] = [("%inherit-globals!", [each.name for each in yielding])] if yielding else []
    if language == "python":
        made = [(name, tool, tools[tool].signature.description) for tool, name in new]
        return [*steps, ("%define-tools", CALL_TOOL[language], made, DEFINED[language], record)]
    source = "".join([f"(define {DEFINED[language]} {write_content(record)})", *map(_procedure, new)])
    return [*steps, ("%run-program", GLUE, source)]


def _name_alone(language: str, tool: str) -> str:
    name: str = NOTATIONS[language].identifiers([tool])[tool]
    return name


def _procedure(binding: Binding) -> str:
    name, tool = write_content(Symbol(binding.name)), write_content(binding.tool)
    return f"(define ({name} . arguments) ({CALL_TOOL['scheme']} {tool} arguments))"
