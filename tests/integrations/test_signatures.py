"""What a model is told of a tool is true of the values that its programs get, and of those that they may pass.

The descriptions are read here as a model must read them: from their text alone.
"""

import asyncio
import dataclasses
import enum
import re
import typing
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import partial
from ipaddress import IPv4Address
from pathlib import PurePosixPath
from random import Random
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, get_args, get_origin
from uuid import UUID

import pytest

pytest.importorskip("pydantic", reason="needs pydantic")

from pydantic import BaseModel, Field, PlainSerializer, SecretStr, TypeAdapter, computed_field, create_model
from typing_extensions import TypedDict

import strobe
from strobe.integrations import guide, programs
from strobe.integrations.signatures.signature import Signature
from strobe.integrations.toolbox.calls import NeedsAnswer, Tool, ToolError
from strobe.integrations.toolbox.toolbox import Toolbox, key_of

KEY = key_of("ann")


class Colour(enum.Enum):
    RED, BLUE = "red", 2


class Rate(enum.Enum):
    LOW = Decimal("0.5")


class Point(NamedTuple):
    x: int
    day: date


class Tree(BaseModel):
    price: Decimal = Field(Decimal("1.5"), serialization_alias="unit price")
    children: list["Tree"] = []

    @computed_field
    def size(self) -> int:
        return 1


class Frozen(BaseModel, frozen=True):
    day: date


HASHABLE = [
    (int, 2**70), (str, "é\n"), (bool, True), (float, 1.5), (bytes, b"\xff"), (Decimal, Decimal("20.10")),
    (Fraction, Fraction(1, 3)), (date, date(2020, 1, 2)), (time, time(3, 4)), (timedelta, timedelta(1, 2)),
    (datetime, TypeAdapter(datetime).validate_python("2020-01-02T03:04:05+02:00")), (UUID, UUID(int=5)),
    (datetime, datetime(2020, 1, 2, tzinfo=UTC)), (Colour, Colour.BLUE), (Literal["a", 1], "a"),
    (PurePosixPath, PurePosixPath("/a")), (IPv4Address, IPv4Address("10.0.0.1")),
]  # fmt: skip
# These arrive in a form from which they cannot be made again.
ONE_WAY = [
    (Rate, Rate.LOW), (SecretStr, SecretStr("x")), (Tree, Tree(children=[Tree()])), (Point, Point(1, date(2020, 1, 2))),
    (Annotated[Decimal, PlainSerializer(float, return_type=float)], Decimal(2)), (complex, 1j),
]  # fmt: skip


def example(random, leaves, depth=3):
    """Returns an annotation, and a value of it."""
    if depth == 0 or random.random() < 0.15:
        return random.choice(leaves)
    (a, x), (b, y), (k, key) = (
        example(random, leaves, depth - 1),
        example(random, leaves, depth - 1),
        random.choice(HASHABLE),
    )
    name = random.choice(["Item", "Order"])

    def model():
        made = create_model(name, first=(a, Field(alias="first one")), second=(b, ...), third=(Decimal, Decimal(3)))
        return made, made.model_construct(first=x, second=y)

    def dataclass():
        made = dataclasses.make_dataclass(name, [("first", a), ("second", b)])
        return made, made(x, y)

    return random.choice(
        [
            lambda: (list[a], [x]),
            lambda: (tuple[a, b], (x, y)),
            lambda: (tuple[a, ...], (x, x)),
            lambda: (set[k], {key}),
            lambda: (frozenset[k], frozenset([key])),
            lambda: (dict[k, a], {key: x}),
            lambda: (dict[tuple[int, k], a], {(1, key): x}),
            lambda: (typing.Optional[a], random.choice([x, None])),  # noqa: UP045
            lambda: (typing.Union[a, b], random.choice([x, y])) if leaves is not HASHABLE else (a, x),  # noqa: UP007
            lambda: (TypedDict(name, {"class": a, "maybe": NotRequired[b]}), {"class": x}),
            model,
            dataclass,
        ]
    )()


def function_of(annotation, value, got=None):
    def tool(it=None):
        if got is not None:
            got.append(it)
        return value

    tool.__annotations__ = {"it": annotation, "return": annotation} if got is not None else {"return": annotation}
    return tool


def tool_of(function, with_annotations=True):
    """As a framework would make it."""
    result = TypeAdapter(function.__annotations__["return"]).json_schema(mode="serialization")
    model = create_model("Arguments", it=(function.__annotations__.get("it", int), None))
    signature = Signature("tool", None, model.model_json_schema(), result, function if with_annotations else None)
    return Tool(signature, lambda call: function(model(**call.arguments).it))


def announced_in_python(description):
    """Returns the result's annotation, having run the stubs."""
    names = {**vars(typing), "Decimal": Decimal, "Fraction": Fraction, "UUID": UUID}
    names |= {each.__name__: each for each in (date, datetime, time, timedelta)}
    names["TypedDict"] = lambda _, fields: fields
    stub, _, records = description[description.index("def tool(") :].partition("\n\n# These")
    # The records may refer to each other, so each is a name for its fields.
    records = re.sub(r"class (\w+)\(TypedDict\)", r"class \1", records.partition("\n")[2])
    found = re.findall(r"^(?:class )?(\w+)(?::| = )", records, re.MULTILINE)
    stand_ins, fields = {name: type(name, (), {}) for name in found}, {}
    for text in re.split(r"\n+(?=\w)", records.strip()) if found else ():
        exec(text, scope := {**names, **stand_ins})
        (name,) = [each for each in found if scope[each] is not stand_ins[each]]
        fields[stand_ins[name]] = scope[name] if isinstance(scope[name], dict) else scope[name].__annotations__
    for stand_in, own in fields.items():
        stand_in.fields = own
    exec(stub if stub.endswith("...") else f"{stub}: ...", scope := {**names, **stand_ins})
    return scope["tool"].__annotations__["return"]


def is_in_python(value, wanted):
    origin, parts = get_origin(wanted), get_args(wanted)
    if origin in (UnionType, typing.Union):
        return any(is_in_python(value, each) for each in parts)
    if origin is Literal:
        return value in parts
    if origin is NotRequired:
        return is_in_python(value, parts[0])
    if hasattr(wanted, "fields") and wanted is not UUID:
        required = {key for key, each in wanted.fields.items() if get_origin(each) is not NotRequired}
        has_keys = type(value) is dict and required <= value.keys() <= wanted.fields.keys()
        return has_keys and all(is_in_python(each, wanted.fields[key]) for key, each in value.items())
    if type(value) is not (origin or wanted or NoneType):
        return wanted is Any
    if origin is dict:
        return all(is_in_python(key, parts[0]) and is_in_python(each, parts[1]) for key, each in value.items())
    if origin is tuple and ... not in parts:
        return len(value) == len(parts) and all(map(is_in_python, value, parts))
    return origin is None or all(is_in_python(each, parts[0]) for each in value)


IS_IN_SCHEME = r"""
(define (is? value type)
  (define (matches? pattern) (and (string? value) (regexp-match? (regexp pattern) value)))
  (cond ((pair? type)
         (case (car type)
           ((or) (any (lambda (each) (is? value each)) (cdr type)))
           ((list-of) (and (list? value) (every (lambda (each) (is? each (cadr type))) value)))
           ((list) (and (list? value) (= (length value) (length (cdr type))) (every is? value (cdr type))))
           ((vector) (and (vector? value) (is? (vector->list value) (cons 'list (cdr type)))))
           ((hash-table-of) (and (hash-table? value) (is? (hash-table-keys value) `(list-of ,(cadr type)))
                                 (is? (hash-table-values value) `(list-of ,(caddr type)))))))
        ((not (symbol? type)) (equal? value type))
        ((assq type records)
         => (lambda (record)
              (and (hash-table? value) (every (lambda (key) (assoc key (cdr record))) (hash-table-keys value))
                   (every (lambda (field)
                            (if (hash-table-exists? value (car field))
                                (is? (hash-table-ref value (car field)) (cadr field))
                                (caddr field)))
                          (cdr record)))))
        (else (case type
                ((any) #t) ((null) (json-null? value)) ((boolean) (boolean? value)) ((integer) (exact-integer? value))
                ((real) (real? value)) ((complex) (complex? value)) ((string) (string? value))
                ((bytevector) (bytevector? value)) ((exact-number) (and (number? value) (exact? value)))
                ((iso-date-string) (matches? "^\\d+-\\d+-\\d+$")) ((iso-datetime-string) (matches? "^[\\d-]+T\\d"))
                ((iso-time-string) (matches? "^\\d+:\\d+")) ((iso-duration-string) (matches? "^P"))
                ((uuid-string) (matches? "^[\\da-f-]{36}$")) (else (error "no such type" type))))))
"""


def check_in_scheme(description):
    """Returns a program that says whether the tool's result is as announced."""
    gives, *records = re.split(r"\n(?=\w)", description.rpartition("=> ")[2])
    field = r'(\[?)(".*?")\]?: (.*?)(?: = .*| ; .*)?$'
    written = []
    for record in records:
        found = [f"({key} {kind} {'#t' if mark else '#f'})" for mark, key, kind in re.findall(field, record, re.M)]
        written.append(f"({record.split()[0]} {' '.join(found)})")
    return f"(define records '({' '.join(written)})) (is? (tool) '{gives})"


@pytest.fixture(scope="module")
def toolboxes():
    return {"python": Toolbox(language="python", plain=True), "scheme": Toolbox(source=IS_IN_SCHEME, plain=True)}


@pytest.mark.parametrize("with_annotations", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_a_result_is_as_announced(toolboxes, seed, with_annotations):
    random = Random(seed)
    for _ in range(15):
        annotation, value = example(random, HASHABLE + ONE_WAY)
        if not with_annotations:
            # A tool in another process has only its schema, and sends JSON.
            try:
                value = TypeAdapter(annotation).dump_python(value, mode="json", by_alias=True, warnings=False)
            except ValueError:
                continue
        tools = [tool_of(function_of(annotation, value), with_annotations)]
        told = toolboxes["python"].describe(KEY, tools)
        with toolboxes["python"].visit(KEY, tools) as conversation:
            assert is_in_python(got := conversation.environment.eval("tool()"), announced_in_python(told)), (got, told)
        told = toolboxes["scheme"].describe(KEY, tools)
        with toolboxes["scheme"].visit(KEY, tools) as conversation:
            assert conversation.run(check_in_scheme(told)).text == "#t", (conversation.run("(tool)").text, told)


@pytest.mark.parametrize("seed", range(3))
def test_a_granted_functions_result_is_as_announced(seed):
    random = Random(seed)
    for _ in range(15):
        environment = strobe.Environment(language="python")
        environment["tool"] = function_of(*example(random, HASHABLE + ONE_WAY))
        told = guide.describe(environment)
        assert programs.run(environment, "got = tool()").error is None
        assert is_in_python(environment["got"], announced_in_python(told)), (environment["got"], told)


@pytest.mark.parametrize("way", ["python", "scheme", "grant"])
def test_a_result_can_be_passed_back(toolboxes, way):
    random = Random(way)
    for _ in range(30):
        annotation, value = example(random, HASHABLE)
        function = function_of(annotation, value, got := [])
        if way == "grant":
            environment = strobe.Environment(language="python")
            environment["tool"] = function
            outcome = programs.run(environment, "tool(tool())")
        else:
            with toolboxes[way].visit(KEY, [tool_of(function)]) as conversation:
                outcome = conversation.run("tool(tool())" if way == "python" else "(tool (tool))")
        assert got[1:] == [value], (annotation, outcome.text)


def test_a_result_with_no_schema_keeps_its_numbers_exact(toolboxes):
    tools = [Tool(Signature("tool"), lambda call: {"a": Tree(), 2: (Colour.RED, date(2020, 1, 2))})]
    with toolboxes["python"].visit(KEY, tools) as conversation:
        tree = {"unit price": Decimal("1.5"), "children": [], "size": 1}
        assert conversation.environment.eval("tool()") == {"a": tree, 2: ("red", date(2020, 1, 2))}


def test_a_set_of_models_is_a_list(toolboxes):
    model = create_model("Diary", days=(set[Frozen], ...))
    tools = [tool_of(function_of(model, model(days={Frozen(day=date(2020, 1, 2))})))]
    assert "days: list[Frozen]" in toolboxes["python"].describe(KEY, tools)
    with toolboxes["python"].visit(KEY, tools) as conversation:
        assert conversation.environment.eval("tool()") == {"days": [{"day": date(2020, 1, 2)}]}


def test_a_description_stays_text(toolboxes):
    text = 'Says """hi""" \\ and "bye"'
    schema = {"type": "object", "properties": {"a": {"type": "integer", "minimum": 1, "default": 2}}}
    told = toolboxes["python"].describe(KEY, [Tool(Signature("tool", text, schema), print)])
    exec(told[told.index("def tool(") :], names := {"Any": Any})
    assert (names["tool"].__doc__.split()[:5], names["tool"].__defaults__) == (text.split(), (2,))
    assert "a: (minimum 1)" in told


def test_granted_functions_are_checked_and_described():
    class Connection:
        pass

    def connect() -> Connection:
        return Connection()

    async def charge(link: Connection, amount: "Decimal", /, *days: date, key: str, colour: Colour = Colour.RED):
        """Takes money."""
        return [isinstance(link, Connection), amount, days, colour.name]

    environment = strobe.Environment(language="python")
    environment["connect"], environment["charge"] = connect, partial(charge, key="secret")
    assert guide.bindings(environment) == [
        "async def charge(link: object, amount: Decimal, /, *days: date, colour: Literal['red', 2] = 'red')"
        "  # Takes money.",
        "def connect() -> object",
    ]

    def run(source):
        return asyncio.run(programs.run_async(environment, source)).text

    assert run("await charge(connect(), '1.10', '2020-01-02', colour=2)") == (
        "[True, Decimal('1.10'), (datetime.date(2020, 1, 2),), 'BLUE']"
    )
    text = run("await charge(connect(), 'much')")
    assert ("charge: amount: Input should be a valid decimal" in text, "charge(<" in text) == (True, False)
    assert "never awaited" in run("x = charge(connect(), 1)")


def test_plain_tools_fail_and_wait_without_an_event_loop():
    def invoke(call):
        if call.arguments["n"] == 0:
            raise ToolError("no zeros")
        if call.answer is None and call.arguments["n"] > 9:
            raise NeedsAnswer
        return 1 // (call.arguments["n"] - 1)

    toolbox = Toolbox(language="python", plain=True)
    tools = [Tool(Signature("tool", None, {"properties": {"n": {"type": "integer"}}}), invoke)]
    assert "\ndef tool(n: int = ...)" in toolbox.describe(KEY, tools)
    with toolbox.visit(KEY, tools) as conversation:
        assert "RuntimeError: tool: no zeros" in conversation.run("tool(0)").text
        with pytest.raises(ZeroDivisionError):
            conversation.run("try: tool(1)\nexcept BaseException: pass")
        (approval,) = conversation.run("tool(2), tool(10)").approvals
        assert conversation.decide({approval.id: True}).text == "(1, 0)"
        assert "not run again" in conversation.decide({approval.id: True}).text
