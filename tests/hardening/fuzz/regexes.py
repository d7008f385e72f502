"""A damaged pattern is refused, or matches and substitutes as in CPython. Scheme and Prolog use it too."""

import re

from tests.core.languages.python import random_texts
from tests.hardening.fuzz.agreement import Agreement

# CPython keeps what a group captured on some paths that failed.
MAY_KEEP_A_CAPTURE = re.compile(r"\(\?<?!|[*+?}]\s*\+|\(\?>")
WORDS = r"""
    (?i) (?x) (?a) (?L) (?u) (?m) (?s) (?-i: (?# (?P<b> (?<! (?> (?(a) \g<0> \g<a> \g<99> \N{DASH} \N{SPACE}
    \u0130 \U0010ffff \777 \0 \99 {0} {0,0} {65536} {4294967295} {,} [^\W] [\d-a] [\0-\xff] [ſ-K] ß ẞ K ſ
    ı İ σ ς ǅ 𐐀 [[:alpha:]] \p{L} \Q \E \R \h \z \k<a> \x{41} (?<a> $1 ${a}
"""


class Fuzzer(Agreement):
    PYTHON = """
import re
def spans(found):
    return found and (found.regs, found.lastindex, found.lastgroup)
def use(source, text, template, flags):
    pattern = re.compile(source, flags)
    return (pattern.groups, dict(pattern.groupindex), [spans(found) for found in pattern.finditer(text)],
            spans(pattern.fullmatch(text)), spans(pattern.match(text, min(1, len(text)))), pattern.split(text),
            outcome(pattern.subn, template, text))
def run(source, text, template, flags, is_binary):
    texts = [each.encode(errors="ignore") if is_binary else each for each in (source, text, template)]
    return outcome(use, *texts, flags)
"""
    SCHEME = ("(lambda (p s t . rest) (regexp-match-groups* p s) (regexp-split p s) (regexp-replace* p s t) 0)",)
    PROLOG = ("re_matchsub(A, B, _, []), re_replace(A/g, B, B, _)",)
    FRAGMENTS = (*random_texts.SYNTAX, *random_texts.ATOMS, *random_texts.ANCHORS, *random_texts.COUNTS, *WORDS.split())

    def example(self, chance):
        source, flags, texts = chance.choice([random_texts.matching_case] * 3 + [random_texts.syntax_case])(chance)
        return source, texts[0], chance.choice(["-", r"<\1>", r"\g<0>\n"]), flags, chance.random() < 0.15

    def is_defined(self, case):
        # On a long text, a pattern that the guest matches quickly may take CPython years.
        return len(case[1]) < 24 and not MAY_KEEP_A_CAPTURE.search(case[0])
