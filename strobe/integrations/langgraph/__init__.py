"""A LangGraph node and tool whose interpreter rides in the graph's own checkpoints. See docs/langgraph.md."""

from strobe.extras import require_extra as _require_extra
from strobe.extras import require_release as _require_release

_require_extra("langgraph", "strobe.integrations.langgraph", "langgraph.graph")
_require_release("langgraph", "strobe.integrations.langgraph", "langgraph")

from strobe.integrations.langgraph.interpreter import Interpreter  # noqa: E402
from strobe.integrations.langgraph.state import Snapshot, StrobeState  # noqa: E402

__all__ = ["Interpreter", "Snapshot", "StrobeState"]
