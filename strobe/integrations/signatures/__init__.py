"""The types of tools: what a model is told of them, and the conversions that make it true.

One tree of `types.Type`s gives both the description and the form of a result, so the two cannot disagree.
pydantic is loaded only when a function's annotations are read, and without it they are ignored.
"""

__all__: list[str] = []
