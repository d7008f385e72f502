"""The planners for problems with a known start and certain effects: forward search and plan-space search."""

__all__: list[str] = []
