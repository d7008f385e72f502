"""Carries plans out, watches the world meanwhile, and repairs the plans."""

__all__: list[str] = []
