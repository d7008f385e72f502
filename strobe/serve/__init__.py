"""Serves an agent by MCP, A2A or FIPA: `asgi` in a web application, and `strobe serve` alone. See docs/serving.md."""

from strobe.serve.mounting import asgi

__all__ = ["asgi"]
