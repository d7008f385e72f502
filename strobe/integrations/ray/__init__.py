"""A society spread over Ray actors that share one PostgreSQL store. See docs/ray.md."""

from strobe.extras import require_extra as _require_extra

_require_extra("ray", "strobe.integrations.ray", "ray")

from strobe.integrations.ray.society import ShardedSociety  # noqa: E402

__all__ = ["ShardedSociety"]
