"""What an agent allows a partner: performatives, addressees, limits and grants.

Each option is one value for all partners or a function from a partner's name to that value. A fixed value is
checked when the agent is made, and a function's result when it is used.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Generic, Literal, TypeAlias, TypeVar

from strobe.agents.message import checked_name
from strobe.environment import Limits

Given = TypeVar("Given")
Checked = TypeVar("Checked")

ByPartner: TypeAlias = Given | Callable[[str], Given | None] | None
Grants: TypeAlias = Mapping[str, object]
# The keys of a dict are a set that keeps its order.
Names: TypeAlias = dict[str, None]


class NameSet(Collection[str]):
    """Names that are compared by a rule of their own, such as a transport's. `reach` takes one as it is."""


class Rule(Generic[Checked]):
    """One option. `fixed` is its value unless it `varies` by partner."""

    __slots__ = ("_check", "_choose", "fixed", "varies")

    def __init__(self, option: object, check: Callable[[object], Checked]) -> None:
        self._check = check
        self._choose = option if callable(option) else None
        self.varies = self._choose is not None
        self.fixed = None if option is None or self.varies else check(option)

    def of(self, partner: str) -> Checked | None:
        if self._choose is None:
            return self.fixed
        chosen = self._choose(partner)
        return None if chosen is None else self._check(chosen)


def checked_accepts(option: object) -> Names:
    return dict.fromkeys(name.lower() for name in _names("accepts", "a list of performatives", option))


def checked_reach(option: object) -> Collection[str] | Literal["all"]:
    if isinstance(option, NameSet):
        return option
    return "all" if option == "all" else _names("reach", '"all" or a list of names', option)


def checked_limits(option: object) -> Limits:
    if not isinstance(option, Limits):
        raise TypeError(f"limits must be a strobe.Limits, not {option!r}")
    return option


def checked_access(option: object) -> str:
    if option not in ("read", "write"):
        raise ValueError(f'shared_access must be "read", "write" or None, not {option!r}')
    return str(option)


def looser(first: Limits, second: Limits) -> Limits:
    """The more generous of each field."""
    fields = {name: (getattr(first, name), getattr(second, name)) for name in ("fuel", "memory", "seconds")}
    return Limits(**{name: None if None in both else max(both) for name, both in fields.items()})


def checked_grants(option: object) -> Grants:
    if not isinstance(option, Mapping):
        raise TypeError(f"grants must be a dict from names to values, not {option!r}")
    return {checked_name("a name in grants", name): value for name, value in option.items()}


def _names(role: str, expected: str, option: object) -> Names:
    if isinstance(option, str) or not isinstance(option, Iterable):
        raise TypeError(f"{role} must be {expected}, not {option!r}")
    return dict.fromkeys(checked_name(f"a name in {role}", name) for name in option)
