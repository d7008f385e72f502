"""Routes that a store keeps, so that what was accepted before a restart can be answered after it."""

from collections.abc import Iterable, Mapping

from strobe.agents.durable.encoding import ROUTE, decoding, encode
from strobe.agents.durable.journal import Journal
from strobe.serve.fipa.routes import Route, Routes
from strobe.store.records import ABSENT, Key


class StoredRoutes(Routes):
    def __init__(self, partners: Mapping[str, str], allowed: Iterable[str], journal: Journal, agent: str) -> None:
        super().__init__(partners, allowed)
        self._journal, self._agent = journal, agent
        with journal.lock:
            records = journal.query(journal.store.records, ROUTE, agent)
        for record in records:
            with decoding(record) as fields:
                # Through `learn`, since the operator may no longer allow these.
                super().learn(record.key.partner, fields["urls"], fields["known_as"])

    def learn(self, partner: str, addresses: Iterable[str], known_as: str) -> None:
        before = self._learned.get(partner)
        super().learn(partner, addresses, known_as)
        if (route := self._learned[partner]) != before:
            try:
                self._save(partner, route)
            except BaseException:
                # So that the partner's next try writes it.
                self._learned[partner] = Route(route.urls, None)
                raise

    def forget(self, partner: str) -> None:
        self._save(partner, None)
        super().forget(partner)

    def _save(self, partner: str, route: Route | None) -> None:
        key = Key(ROUTE, self._agent, partner, "")
        data = route and encode({"urls": route.urls, "known_as": route.known_as})
        with self._journal.changing():
            record = self._journal.read(key)
            self._journal.put(key, ABSENT if record is None else record.revision, data)
