"""The worked dialogues. Each is a module of its name, with a function `play(stage)`."""

from typing import Literal

__all__: list[str] = []

DEMOS = (
    "teacher-student",
    "tickets",
    "contract-net",
    "subscribe",
    "support",
    "family",
    "rag",
    "self-correct",
    "house",
    "honeymoon",
    "vacuum",
    "blocks",
)
# Those that play in either guest language, with their usual one. The others are in Scheme.
IN_EITHER_LANGUAGE: dict[str, Literal["scheme", "python"]] = {"teacher-student": "scheme", "support": "python"}
