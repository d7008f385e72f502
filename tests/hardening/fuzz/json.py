"""Damaged JSON is refused where CPython refuses it, or is read and written as there. Scheme reads it too."""

from tests.core.languages.python import random_texts
from tests.hardening.fuzz.agreement import Agreement

WORDS = r"""
    [ ] { } , : " \ \u \ud800 \udc00 \ud83d\ude00 \u00e9 \n null true NaN -Infinity -0 -0.0 1e999 1E-400 0.1e+ 01
    2305843009213693952 9223372036854775808 0.1234567890123456789 {"":[]} [[]] ٣
"""


class Fuzzer(Agreement):
    PYTHON = """
import json
def read(text, **options):
    try:
        return [json.loads(text, **options)]
    except json.JSONDecodeError as error:
        return f"raised at {error.pos}"
def run(text, options):
    found = outcome(read, text)
    if type(found) is str:
        return found
    return (found, outcome(json.dumps, found, **options), outcome(read, text.encode(errors="ignore")),
            read(text, object_pairs_hook=tuple, parse_float=str, parse_int=str, strict=False))
"""
    SCHEME = (
        "(lambda (text options) (json->string (string->json text)) 0)",
        "(lambda (text options) (let ((port (open-input-string text))) (json-read port) (json-read port) 0))",
    )
    FRAGMENTS = (*WORDS.split(), " ", "\n")

    def example(self, chance):
        return random_texts.json_case(chance)

    def is_defined(self, case):
        return len(case[0]) < 4300  # CPython reads no longer int
