"""Strobe: an interpreter for every conversation."""

try:
    from strobe._core import Limits, Procedure
except ModuleNotFoundError:
    raise ImportError(
        f"{__path__[0]} is Strobe's source, with no core compiled for this Python: "
        "run `pip install -e .` in the clone, or start Python in another folder"
    ) from None

from strobe.environment import Environment
from strobe.errors import (
    Conflict,
    ConversionError,
    EvalError,
    LimitError,
    NoReply,
    OutOfFuel,
    OutOfMemory,
    OutOfTime,
    Overloaded,
    ReadError,
    SnapshotError,
    StoreError,
    StrobeError,
    UnknownAgent,
)
from strobe.values import Char, Pair, Record, Suspended, Symbol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from strobe import acl
    from strobe.agents.agent import Agent, current_turn
    from strobe.agents.clock import VirtualClock
    from strobe.agents.interaction import Interaction
    from strobe.agents.message import Message
    from strobe.agents.society import Society
    from strobe.approvals import Approval, needs_approval

__all__ = [
    "Agent",
    "Approval",
    "Char",
    "Conflict",
    "ConversionError",
    "Environment",
    "EvalError",
    "Interaction",
    "LimitError",
    "Limits",
    "Message",
    "NoReply",
    "OutOfFuel",
    "OutOfMemory",
    "OutOfTime",
    "Overloaded",
    "Pair",
    "Procedure",
    "ReadError",
    "Record",
    "SnapshotError",
    "Society",
    "StoreError",
    "StrobeError",
    "Suspended",
    "Symbol",
    "UnknownAgent",
    "VirtualClock",
    "acl",
    "current_turn",
    "needs_approval",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The agent layer loads on first use."""
        if name not in __all__:
            raise AttributeError(f"module 'strobe' has no attribute {name!r}")
        # `from strobe import acl` would come back to this hook. The import itself binds the name here.
        import strobe.acl  # noqa: F401
        from strobe.agents.agent import Agent, current_turn
        from strobe.agents.clock import VirtualClock
        from strobe.agents.interaction import Interaction
        from strobe.agents.message import Message
        from strobe.agents.society import Society
        from strobe.approvals import Approval, needs_approval

        for exported in Agent, Approval, Interaction, Message, Society, VirtualClock, current_turn, needs_approval:
            globals()[exported.__name__] = exported
        # CPython caches a module's attributes only if it has no hook such as this.
        globals().pop("__getattr__", None)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
