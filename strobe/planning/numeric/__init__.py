"""Plans for problems with numeric fluents or derived predicates, and their checker."""

__all__: list[str] = []
