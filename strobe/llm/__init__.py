"""Language models, and a sandbox for the Python that they write. See docs/llm.md."""

from strobe.llm.code import extract_code
from strobe.llm.endpoint import ModelError
from strobe.llm.model import LanguageModel
from strobe.llm.sandbox import CodeError, Sandbox

__all__ = ["CodeError", "LanguageModel", "ModelError", "Sandbox", "extract_code"]
