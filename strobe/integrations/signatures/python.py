"""Tools as a model is shown them in Python: stubs with annotations and docstrings, and TypedDicts."""

import json
import keyword
import re
import unicodedata
from collections.abc import Iterable
from inspect import Parameter as Kind
from itertools import pairwise
from textwrap import indent
from typing import Any

from strobe.integrations.signatures import functions
from strobe.integrations.signatures.notation import Notation, Parameter, distinct, one_line
from strobe.integrations.signatures.signature import Signature
from strobe.integrations.signatures.types import SCALARS, Field, Type

RECORDS = "# These only describe plain dicts, and are not defined in a program:"


def identifiers(names: Iterable[str]) -> dict[str, str]:
    """Returns a name that Python can write for each. One that needs no change keeps its own."""
    found = {name: name for name in names}
    taken = {name for name in found if _is_usable(name)}
    for name in sorted(found.keys() - taken):
        made = re.sub("[^A-Za-z0-9_]", "_", name)
        made = re.sub("^_+", "_", f"_{made}" if made[:1].isdigit() else made)
        made = made if made.strip("_") else "tool"
        while made in taken or not _is_usable(made):
            made += "_"
        taken.add(made)
        found[name] = made
    return found


def usage(name: str, signature: Signature) -> str:
    return f"{name}({', '.join(Python().parameters(signature.takes))})"


class Python(Notation):
    HEADING = RECORDS

    def grant(self, name: str, parameters: list[Parameter] | None, gives: Type | None, function: Any) -> str:
        written = ["..."] if parameters is None else []
        for each, following in pairwise([*(parameters or ()), None]):
            assert each is not None
            if each.kind == Kind.KEYWORD_ONLY and not any(one.startswith("*") for one in written):
                written.append("*")
            stars = "*" * (each.kind == Kind.VAR_POSITIONAL) + "**" * (each.kind == Kind.VAR_KEYWORD)
            written.append(self.parameter(stars + each.name, each.field, each.is_typed))
            if each.kind == Kind.POSITIONAL_ONLY and (following is None or following.kind != each.kind):
                written.append("/")
        header = self.header(name, written, gives, functions.is_asynchronous(function))
        return f"{header}  # {summary}" if (summary := one_line(functions.summary_of(function))) else header

    def stub(self, name: str, signature: Signature, is_asynchronous: bool) -> str:
        names = identifiers(fields := signature.takes.fields)
        notes = [f"    {names[key]}: {each.description}" for key, each in fields.items() if each.description]
        doc = "\n\n".join(
            filter(None, [(signature.description or "").strip(), "\n".join(["Args:", *notes] * bool(notes))])
        )
        doc = doc.replace("\\", "\\\\").replace('"""', r"\"\"\"") + "\n" * ("\n" in doc or doc.endswith('"'))
        header = self.header(name, self.parameters(signature.takes), signature.gives, is_asynchronous)
        return f"{header}:\n" + indent(f'"""{doc}"""', "    ") if doc else f"{header}: ..."

    def header(self, name: str, parameters: list[str], gives: Type | None, is_asynchronous: bool) -> str:
        result = "" if gives is None else f" -> {self.type(gives)}"
        return f"{'async ' * is_asynchronous}def {name}({', '.join(parameters)}){result}"

    def parameters(self, takes: Type) -> list[str]:
        written: list[str] = []
        names, follows_default = identifiers(takes.fields), False
        for name, each in takes.fields.items():
            if each.is_required and follows_default and "*" not in written:
                written.append("*")
            follows_default |= not each.is_required
            written.append(self.parameter(names[name], each))
        return written + [f"**others: {self.type(each)}" for each in takes.parts]

    def parameter(self, name: str, field: Field, is_typed: bool = True) -> str:
        written, equals = (f"{name}: {self.type(field.type)}", " = ") if is_typed else (name, "=")
        return written if field.is_required else f"{written}{equals}{self.default(field) or '...'}"

    def _written(self, wanted: Type) -> str:
        kind = wanted.kind
        if kind in SCALARS or kind == "Any":
            return kind
        if kind == "object":
            return wanted.name
        if kind == "literal":
            return f"Literal[{', '.join(map(repr, wanted.values))}]"
        if kind == "union":
            return " | ".join(distinct(map(self.type, wanted.choices()))) or "Any"
        parts = [*map(self.type, wanted.parts), *["..."] * (kind == "tuple")]
        return f"{'tuple' if kind == 'row' else kind}[{', '.join(parts) or '()'}]"

    def _record(self, name: str, record: Type) -> str:
        is_class = all(map(_is_usable, record.fields))
        lines = [f"# {one_line(record.description)}"] if record.description else []
        for key, each in record.fields.items():
            written = self.type(each.type) if each.is_required else f"NotRequired[{self.type(each.type)}]"
            default = None if each.is_required else self.default(each)
            note = " ".join(filter(None, [each.description, default and f"(default {default})"]))
            line = f"{key}: {written}" if is_class else f"{json.dumps(key, ensure_ascii=False)}: {written},"
            lines.append(f"{line}  # {note}" if note else line)
        lines += [f"# Any other key has a value of {self.type(each)}" for each in record.parts]
        body = indent("\n".join(lines if record.fields else [*lines, "pass"]), "    ")
        return f"class {name}(TypedDict):\n{body}" if is_class else f'{name} = TypedDict("{name}", {{\n{body}\n}})'

    def _value(self, value: object) -> str:
        return repr(value)


def _is_usable(name: str) -> bool:
    """A name that starts with two underscores is an adapter's own, and in a class it would be mangled."""
    is_plain = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    return is_plain and not keyword.iskeyword(name) and not name.startswith("__")
