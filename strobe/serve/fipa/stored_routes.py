"""Routes that a store keeps, so that what was accepted before a restart can be answered after it."""

from collections.abc import Iterable, Mapping

from strobe.agents.host import Host
from strobe.errors import StoreError
from strobe.serve.fipa.routes import Route, Routes


class StoredRoutes(Routes):
    def __init__(self, partners: Mapping[str, str], allowed: Iterable[str], host: Host, agent: str) -> None:
        super().__init__(partners, allowed)
        self._host, self._agent = host, agent
        for partner, fields in host.routes(agent).items():
            try:
                # Through `learn`, since the operator may no longer allow these.
                super().learn(partner, fields["urls"], fields["known_as"])
            except (TypeError, LookupError) as error:
                raise StoreError(f"the store is damaged: a route of {agent!r} is unreadable") from error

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
        self._host.set_route(self._agent, partner, route and {"urls": route.urls, "known_as": route.known_as})
