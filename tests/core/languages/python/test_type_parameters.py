"""The syntax of type parameters, which a host of 3.11 cannot run for comparison."""

import io

import pytest

from strobe import Environment

CASES = {
    "a generic function": (
        "def first[T: int, U: (str, bytes), *Ts, **P](x: list[T]) -> T: ...\n"
        "T, U, *others = first.__type_params__\n"
        "print(first.__annotations__, T.__bound__, U.__constraints__, [type(x).__name__ for x in others])",
        "{'x': list[T], 'return': T} <class 'int'> (<class 'str'>, <class 'bytes'>) ['TypeVarTuple', 'ParamSpec']",
    ),
    "a generic class": (
        "class Row[K, *Vs](dict): ...\n"
        "class Plain: ...\n"
        "print(Row.__type_params__, Row[int, str, bytes], Row.__bases__[1], Plain.__type_params__)",
        "(K, Vs) __main__.Row[int, str, bytes] <class 'typing.Generic'> ()",
    ),
    "an alias is lazy": (
        "type Tree[T] = T | list[Tree[T]] | Later\nclass Later: ...\n"
        "print(Tree, Tree[int], Tree | None, Tree.__value__)",
        "Tree Tree[int] Tree | None typing.Union[T, list[Tree[T]], __main__.Later]",
    ),
    "annotation scopes see their class": (
        "class Outer:\n"
        "    Key = int\n"
        "    type Keys = list[Key]\n"
        "    def get[T: Key](self, key: Key) -> T: ...\n"
        "print(Outer.Keys.__value__, Outer.get.__annotations__, Outer.get.__type_params__[0].__bound__)",
        "list[int] {'key': <class 'int'>, 'return': T} <class 'int'>",
    ),
    "a generic method's body does not see its class": (
        "name = 'global'\nclass Outer:\n    name = 'class'\n    def get[T](self): return name\nprint(Outer().get())",
        "global",
    ),
    "library classes": (
        "import dataclasses, typing\n"
        "@dataclasses.dataclass\n"
        "class Box[T]:\n    item: 'list[T]'\n"
        "class Pair[T](typing.NamedTuple):\n    left: T\n"
        "class Entry[T](typing.TypedDict):\n    value: T\n"
        "class Source[T](typing.Protocol):\n    def get(self) -> T: ...\n"
        "print(Box[int]([1]), typing.get_type_hints(Box), Pair[int](1), Entry[int](value=1), Source[int])",
        "Box(item=[1]) {'item': list[T]} Pair(left=1) {'value': 1} __main__.Source[int]",
    ),
}


@pytest.mark.parametrize(("source", "expected"), CASES.values(), ids=CASES)
def test_type_parameters(source, expected):
    output = io.StringIO()
    Environment(language="python", output=output).eval(source)
    assert output.getvalue() == expected + "\n"
