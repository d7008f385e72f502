"""What a planning problem is: formulas, domains and problems, their meaning, and their ground form."""

__all__: list[str] = []
