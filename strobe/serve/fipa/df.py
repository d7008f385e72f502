"""The Directory Facilitator (DF): answers a partner's search from the society's directory, within the agent's reach."""

from collections.abc import Iterator

from strobe.agents import management
from strobe.agents.definition import Definition
from strobe.agents.directory import Directory
from strobe.agents.entries import Entry
from strobe.agents.management import Objection, Query
from strobe.agents.message import Message, revised
from strobe.agents.replies import NOTICES
from strobe.faults import log_fault
from strobe.serve.fipa.names import folded
from strobe.serve.rules import logger


def is_directory(name: str) -> bool:
    """Tells whether the name is the one that FIPA reserves for the directory, under any platform."""
    return folded(name.partition("@")[0]) == "df"


def is_search(message: Message) -> bool:
    """Tells whether a message to the agent itself is for the directory to answer."""
    try:
        management.read_query(message)
    except Objection:
        return False
    return True


class Facilitator:
    def __init__(self, directory: Directory, definition: Definition) -> None:
        self._directory, self._definition = directory, definition

    def answer(self, request: Message, known_as: str, address: str | None) -> Message | None:
        """Returns the reply, or None to a notice. The partner knows the agent by that name and at that address."""
        if request.performative in NOTICES:
            return None
        try:
            performative, content = "inform", self._result(request, known_as, address)
        except Objection as objection:
            performative, content = objection.performative, f"({objection.proposition})"
        except Exception as error:  # from the application's function for `accepts` or `reach`
            log_fault(logger, f"the directory failed on a search by {request.sender!r}", error)
            performative, content = "failure", '((internal-error "the directory\'s host failed"))'
        reply = revised(request, reply_to=None).reply(performative, content)
        return revised(reply, language=management.LANGUAGE, ontology=management.ONTOLOGY)

    def _result(self, request: Message, known_as: str, address: str | None) -> str:
        query, partner, own = management.read_query(request), request.sender or "", self._definition.name
        if not self._definition.admits(partner, request.performative):
            raise Objection("refuse", "unauthorised")
        found = (
            (known_as, [address] if address else [], entries) if name == own else (name, [], entries)
            for name, entries in self._matching(query, partner, known_as)
        )
        return management.write_result(query, found)

    def _matching(self, query: Query, partner: str, known_as: str) -> Iterator[tuple[str, list[Entry]]]:
        own, offers = self._definition.name, dict[str, list[Entry]]()
        for entry in self._directory.entries():
            offers.setdefault(entry.name, []).append(entry)
        for name, entries in offers.items():
            spellings = (name, known_as) if name == own else (name,)
            is_named = query.name is None or folded(query.name) in map(folded, spellings)
            is_visible = self._definition.discloses(partner, name)
            if is_named and is_visible and all(search.among(entries) for search in query.searches):
                yield name, entries
