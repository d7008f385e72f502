"""A pydantic-ai toolset whose programs call the application's tools. See docs/pydantic-ai.md."""

from strobe.extras import require_extra as _require_extra
from strobe.extras import require_release as _require_release

_require_extra("pydantic-ai", "strobe.integrations.pydantic_ai", "pydantic_ai")
_require_release("pydantic-ai", "strobe.integrations.pydantic_ai", "pydantic-ai-slim")

from strobe.integrations.pydantic_ai.toolset import StrobeToolset  # noqa: E402

__all__ = ["StrobeToolset"]
