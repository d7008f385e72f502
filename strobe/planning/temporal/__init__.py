"""Plans for problems with durative actions or timed literals, and their checker."""

__all__: list[str] = []
