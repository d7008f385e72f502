"""A tool for the OpenAI Agents SDK, whose programs call the application's function tools. See docs/frameworks.md."""

from strobe.extras import require_extra as _require_extra
from strobe.extras import require_release as _require_release

_require_extra("openai-agents", "strobe.integrations.openai_agents", "agents")
_require_release("openai-agents", "strobe.integrations.openai_agents", "openai-agents")

from strobe.integrations.openai_agents.tool import StrobeTool  # noqa: E402

__all__ = ["StrobeTool"]
