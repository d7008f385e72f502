import sys
from dataclasses import dataclass, field, make_dataclass, replace

import pytest

from strobe._core import compiled_init


@compiled_init
@dataclass(slots=True)
class Order:
    who: object
    count: int = 1
    after: str | None = None


def test_a_dataclass_takes_the_same_arguments():
    assert repr(Order("ann")) == "Order(who='ann', count=1, after=None)"
    assert Order("ann", 2, "x") == Order("ann", after="x", count=2) == replace(Order("ann", 2), after="x")
    for arguments in [(), (1, 2, 3, 4)]:
        with pytest.raises(TypeError, match="positional argument"):
            Order(*arguments)


def test_an_instance_holds_one_reference_to_each_argument():
    who = object()
    before = sys.getrefcount(who)
    orders = [Order(who), Order(who=who)]
    assert sys.getrefcount(who) == before + 2
    del orders
    assert sys.getrefcount(who) == before


def test_a_subclass_keeps_its_own_init():
    class Double(Order):
        def __init__(self, count):
            super().__init__("bob", 2 * count)

    assert Double(2).count == 4


@pytest.mark.parametrize(
    "kind",
    [
        make_dataclass("Loose", ["a"]),
        make_dataclass("Fresh", [("a", list, field(default_factory=list))], slots=True),
        make_dataclass("Named", ["a"], slots=True, kw_only=True),
        make_dataclass("Checked", ["a"], slots=True, namespace={"__post_init__": print}),
    ],
)
def test_one_whose_init_does_more_is_refused(kind):
    with pytest.raises(TypeError, match=kind.__name__):
        compiled_init(kind)
