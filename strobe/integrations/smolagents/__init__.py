"""An executor for a smolagents `CodeAgent`, whose code runs in guest Python. See docs/frameworks.md."""

from strobe.extras import require_extra as _require_extra
from strobe.extras import require_release as _require_release

_require_extra("smolagents", "strobe.integrations.smolagents", "smolagents", "pydantic")
_require_release("smolagents", "strobe.integrations.smolagents", "smolagents")

from strobe.integrations.smolagents.executor import StrobeExecutor  # noqa: E402

__all__ = ["StrobeExecutor"]
