"""The protocols by name. Each one's modules are imported only when it is asked for, since each needs an extra."""

import os
from importlib import import_module

from strobe.extras import require_extra, require_release
from strobe.serve.access import BadSetting
from strobe.serve.service import Service

# Each protocol's extra, the distribution that matters most, and the modules besides those of HTTP.
EXTRAS = {
    "fipa": ("serve", "aiohttp", "aiohttp", "defusedxml"),
    "a2a": ("a2a", "a2a-sdk", "a2a", "sse_starlette"),
    "mcp": ("mcp", "mcp", "mcp.server.mcpserver"),
}


def service_class(protocol: str, purpose: str) -> type[Service]:
    """Returns the class that speaks the protocol, or raises MissingExtra, which says that `purpose` needs one."""
    if protocol not in EXTRAS:
        raise BadSetting(f'protocol must be "mcp", "a2a" or "fipa", not {protocol!r}')
    extra, distribution, *modules = EXTRAS[protocol]
    require_release(extra, purpose, distribution)
    require_extra(extra, purpose, *modules, "prometheus_client", "starlette", "uvicorn")
    if protocol == "a2a":  # The SDK's deprecated tracing is on by default, and warns when it is imported.
        os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
    kind: type[Service] = getattr(import_module(f"strobe.serve.{protocol}.server"), f"{protocol.capitalize()}Service")
    return kind
