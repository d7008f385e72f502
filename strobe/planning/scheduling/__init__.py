"""Gives the steps of a partial-order plan start times, under limited resources."""

__all__: list[str] = []
