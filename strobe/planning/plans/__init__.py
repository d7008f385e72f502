"""The base class of all plans, and the sequential and partial-order plans with their checkers."""

__all__: list[str] = []
