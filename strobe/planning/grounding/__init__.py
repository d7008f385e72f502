"""Turns a problem with variables into a ground task."""

__all__: list[str] = []
