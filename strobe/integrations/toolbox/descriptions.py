"""What a model is told of the tools that its programs can call."""

from collections.abc import Sequence
from functools import lru_cache

from strobe.integrations.output import encodable
from strobe.integrations.signatures.python import RECORDS, Python
from strobe.integrations.signatures.scheme import Scheme
from strobe.integrations.signatures.signature import Signature

SCHEME = """\
A program can call the tools below as procedures, so chain and repeat calls in one program. Arguments go in order; one \
in brackets may be left out, or named as in (f 1 'limit: 5). Read a hash table with (hash-table-ref table "key"), and \
write one as #hash(("key" . 1)) or as an association list. An exact-number is an integer or a ratio: write 20.10 as \
#e20.10. Null is (json-null), which counts as true: test it with json-null?. A tool's error, or the denial of a call \
that needs approval, can be caught with guard. What a tool did stays done if the program fails."""
PYTHON = """\
A program can call the tools below, so chain and repeat calls in one program. They are already defined{how}. \
Arguments and results are plain data: import Decimal, date, UUID and the like to make one. A tool's error is a \
RuntimeError, and the denial of a call that needs approval a PermissionError. What a tool did stays done if the \
program fails."""


@lru_cache(maxsize=64)
def describe(language: str, tools: Sequence[tuple[str, Signature]], is_plain: bool) -> str:
    """Each tool comes with its name in the guest."""
    if language == "scheme":
        scheme = Scheme()
        return encodable("\n".join([SCHEME, *[scheme.stub(*each) for each in tools], *scheme.records()]))
    python = Python()
    stubs = [python.stub(name, signature, not is_plain) for name, signature in tools]
    conventions = PYTHON.format(how="" if is_plain else ", and must be awaited")
    records = python.records()
    return encodable("\n\n".join([conventions, *stubs, *[RECORDS] * bool(records), *records]))
