"""The web console: conversations, their turns and live messages. Nothing here is public: see docs/console.md."""

from strobe.extras import require_extra

__all__: list[str] = []

require_extra("console", "the console", "starlette", "uvicorn")
