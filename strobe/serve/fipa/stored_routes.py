"""Routes that a store keeps, so that what was accepted before a restart can be answered after it."""

from collections.abc import Iterable

from strobe.agents.host import Host
from strobe.errors import StoreError
from strobe.serve.fipa.routes import Routes
from strobe.serve.service import Settings


class StoredRoutes(Routes):
    def __init__(self, settings: Settings, host: Host, agent: str) -> None:
        super().__init__(settings)
        self._host, self._agent = host, agent
        for partner, fields in host.routes(agent).items():
            try:
                # Through `learn`, since the operator may no longer allow these.
                super().learn(partner, fields["urls"], fields["known_as"])
            except (TypeError, LookupError) as error:
                raise StoreError(f"the store is damaged: a route of {agent!r} is unreadable") from error
        # A route is written again after the store has failed, since the commit that had it may have been lost.
        epoch = host.batch().epoch
        self._saved = {partner: (route, epoch) for partner, route in self._learned.items()}

    def learn(self, partner: str, addresses: Iterable[str], known_as: str) -> None:
        super().learn(partner, addresses, known_as)
        route, epoch = self._learned[partner], self._host.batch().epoch
        if self._saved.get(partner) != (route, epoch):
            self._host.set_route(self._agent, partner, {"urls": route.urls, "known_as": route.known_as})
            self._saved[partner] = route, epoch

    def forget(self, partner: str) -> None:
        self._host.set_route(self._agent, partner, None)
        self._saved.pop(partner, None)
        super().forget(partner)
