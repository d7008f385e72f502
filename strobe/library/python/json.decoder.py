"""The other name under which programs know the classes that read JSON."""

from json import JSONDecodeError, JSONDecoder

__all__ = ["JSONDecodeError", "JSONDecoder"]
