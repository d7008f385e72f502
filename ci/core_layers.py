"""
Checks that each folder of the core uses only the folders below it, and that no language uses another.

The core is one translation unit, so the compiler lets any file use any name. This finds the file that defines each
global name with Cython's parser, and compares that with the files that use it. Run it as `python ci/core_layers.py`.
"""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from Cython.Compiler import ExprNodes, Nodes
from Cython.Compiler.TreeFragment import parse_from_strings

# From the bottom. Each folder inside `languages` is a layer of its own, beside the others.
LAYERS = ["platform", "object", "heap", "runtime", "ir", "vm", "compiler", "languages", "snapshots", "host"]
# The planners' extensions are built apart.
OTHER_FOLDERS = ["planning"]

# The only names that may be used from below, each with the layers that may use it.
HOOKS = {
    # The collector reads the stack, and the machine watches for a rebound primitive.
    "stack_top": ["heap"],
    "clear_stack_above": ["heap"],
    "note_rebinding": ["heap"],
    # Errors and the printer say where a procedure is, and what it is called or made of.
    "current_place": ["runtime"],
    "name_of": ["runtime"],
    "source_of": ["runtime"],
    # Python's exceptions are the host's.
    "face": ["languages/prolog"],
    "keep_error": ["heap"],
    "limit_error": ["heap", "runtime"],
    # So is a subenvironment, which the heap charges for and a snapshot holds as a Python object.
    "host_size": ["heap"],
    "weigh_subenvironments": ["heap"],
    "is_subenvironment": ["snapshots"],
    "save_in_python": ["snapshots"],
    "load_in_python": ["snapshots"],
}


NAMES = (ExprNodes.NameNode, Nodes.CSimpleBaseTypeNode)


class Use(NamedTuple):
    name: str
    path: Path
    line: int


def descendants(root: Nodes.Node) -> list[Nodes.Node]:
    """Returns the node and all inside it. It reads every attribute, as `child_attrs` leaves out the types in casts."""
    found, seen = [root], {root}
    for node in found:
        for value in vars(node).values():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Nodes.Node) and item not in seen:
                    seen.add(item)
                    found.append(item)
    return found


def declared_name(declarator: Nodes.Node) -> str:
    while not isinstance(declarator, Nodes.CNameDeclaratorNode):
        declarator = declarator.base
    return declarator.name


def defined_names(node: Nodes.Node) -> Iterator[str]:
    """Yields the global names that a statement at the top level defines."""
    match node:
        case Nodes.StatListNode():
            for statement in node.stats:
                yield from defined_names(statement)
        case Nodes.CDefExternNode():
            yield from defined_names(node.body)
        case Nodes.CVarDefNode():
            yield from map(declared_name, node.declarators)
        case Nodes.CFuncDefNode() | Nodes.CTypeDefNode():
            yield declared_name(node.declarator)
        case Nodes.CEnumDefNode():
            yield from filter(None, [node.name, *(item.name for item in node.items)])
        case Nodes.CStructOrUnionDefNode() | Nodes.DefNode():
            yield node.name
        case Nodes.CClassDefNode():
            yield node.class_name


def local_names(function: Nodes.Node) -> set[str]:
    """Returns the parameters and variables of a function, which hide any globals that have their names."""
    names, global_names = set(), set()
    for node in descendants(function):
        match node:
            case Nodes.CNameDeclaratorNode():
                names.add(node.name)
            case Nodes.CArgDeclNode() if not declared_name(node.declarator):
                names.add(node.base_type.name)  # the parser takes a parameter with no type for a type
            case Nodes.GlobalNode():
                global_names.update(node.names)
            case Nodes.SingleAssignmentNode() | Nodes.ForInStatNode():
                target = node.lhs if isinstance(node, Nodes.SingleAssignmentNode) else node.target
                parts = target.args if isinstance(target, ExprNodes.TupleNode) else [target]
                names.update(part.name for part in parts if isinstance(part, ExprNodes.NameNode))
    return names - global_names


def global_uses(body: Nodes.Node, path: Path) -> list[Use]:
    """Returns each use of a name or a type in a file, but for a function's uses of its own locals."""
    nodes, local_uses = descendants(body), set()
    for function in (node for node in nodes if isinstance(node, Nodes.FuncDefNode)):
        names = local_names(function)
        local_uses.update(node for node in descendants(function) if isinstance(node, NAMES) and node.name in names)
    return [Use(node.name, path, node.pos[1]) for node in nodes if isinstance(node, NAMES) and node not in local_uses]


def layer_of(path: Path) -> str:
    """Returns the layer of a path inside the core, such as `heap` or `languages/scheme`."""
    return "/".join(path.parts[: 2 if path.parts[0] == "languages" else 1])


def may_use(user: str, owner: str) -> bool:
    return user == owner or LAYERS.index(owner.split("/")[0]) < LAYERS.index(user.split("/")[0])


def violations(core: Path, hooks: Mapping[str, list[str]]) -> list[str]:
    """Returns a message for each file that is in no layer, each use that is not allowed, and each idle hook."""
    found, owners, uses = [], {}, []
    for path in sorted(each.relative_to(core) for each in core.rglob("*.pxi")):
        if path.parts[0] in OTHER_FOLDERS:
            continue
        if path.parts[0] not in LAYERS or layer_of(path) == path.as_posix():
            found.append(f"{core / path}: is in no layer")
            continue
        body = parse_from_strings(path.stem, (core / path).read_text(encoding="utf-8")).body
        owners |= dict.fromkeys(defined_names(body), path)
        uses += global_uses(body, path)
    idle = {(name, layer) for name, layers in hooks.items() for layer in layers}
    for name, path, line in sorted({use for use in uses if use.name in owners}):
        if not may_use(layer_of(path), layer_of(owners[name])):
            idle.discard((name, layer_of(path)))
            if layer_of(path) not in hooks.get(name, []):
                found.append(f"{core / path}:{line}: {layer_of(path)} may not use {name}, from {owners[name]}")
    return found + [f"{layer} no longer needs the hook {name}" for name, layer in sorted(idle)]


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).parents[1] / "core", HOOKS)) or None)
