"""Strobe and C: C functions as primitives here, and Strobe inside a C program by `strobe c-library`."""

from strobe.extras import require_extra

require_extra("native", "the C interface", "cffi")

from strobe.integrations.native.functions import primitive  # noqa: E402

__all__ = ["primitive"]
