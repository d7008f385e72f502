"""The page on Prolog lists the predicates that there are."""

import re
from fnmatch import fnmatchcase

from tests.manual.pages import text_of

ON_OTHER_PAGES = {"scheme_call", "host_call", "prompt", "extract_code", "run_python", "try_python", "embed"}
ON_OTHER_PAGES |= {"constrain", "constrained", "unconstrain", "generate_and_run", "nearest"}
NOT_CALLED_BY_NAME = {"|", ".", ":", "^", "?-", "table of", "table answer", "bounded call"}


def test_the_table_of_predicates(kb):
    pages = text_of("prolog.md") + text_of("constraints.md")
    table = "".join(re.findall(r"\| (?:Control|Tests|Domains) .*?\n\n", pages, re.DOTALL))
    listed = re.findall(r"`(.+?)`", table)
    defined = {str(row["Name"]) for row in kb.solutions("predicate_property(_Head, built_in), functor(_Head, Name, _)")}
    matches = {pattern: {name for name in defined if fnmatchcase(name, pattern)} for pattern in listed}
    assert [pattern for pattern in listed if not matches[pattern]] == []
    assert defined.difference(ON_OTHER_PAGES, NOT_CALLED_BY_NAME, *matches.values()) == set()
