"""A damaged message is refused with its place, or is one that comes back the same when it is written and read."""

from contextlib import suppress

from strobe import ReadError, acl
from tests.acl.conftest import PIECES, random_message
from tests.hardening.fuzz.mangling import mangled, varied

FORMS = ["fipa", "kqml", "json"]
WORDS = r"""
    () (set) (sequence) (agent-identifier) agent-identifier :name :addresses :resolvers :receiver :reply-by :content :X-
    :X-strobe-priority +00000001T000000000 -99990000T000000000 00010101T000000000A 99991231T235959999Z #0" #99999999999"
    "" null true 1e999 -0 NaN [] {} [[]] [null] {"":[]} "\ud800" "\u0000" "0001-01-01T00:00+23:59" "9999-12-31T23:59-23"
"""
FRAGMENTS = PIECES + WORDS.split()


class Fuzzer:
    def make(self, chance):
        form = chance.choice(FORMS)
        text = acl.dumps(random_message(chance), form=form)
        return form, mangled(text, chance, FRAGMENTS, [text], "," if form == "json" else " ")

    def vary(self, case, chance):
        form, text = case
        return form, varied(text, chance, FRAGMENTS, [text], "," if form == "json" else " ")

    def attempt(self, case):
        form, text = case
        try:
            message = acl.loads(text, form=form)
        except ReadError as error:
            assert error.line >= 1 and error.column >= 1
            return False
        # Writers are stricter about names than readers. A relative date is finer than the millisecond that they keep.
        with suppress(ValueError):
            written = acl.dumps(message, form=form)
            assert acl.dumps(acl.loads(written, form=form), form=form) == written
        assert acl.loads(acl.dumps(message, form="json"), form="json") == message
        return True
