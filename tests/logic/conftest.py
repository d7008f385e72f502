"""The knowledge bases of Prolog's own tests."""

from tests.core.languages.prolog.conftest import kb, output, trusted  # noqa: F401
