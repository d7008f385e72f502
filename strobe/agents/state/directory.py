"""Which names offer which services, and with what properties."""

from strobe.agents.changes import SetService
from strobe.agents.entries import Entry, Search, Terms, copy_of, terms_of


class Services:
    def __init__(self) -> None:
        # Each is in the order of registering.
        self.providers: dict[str, dict[str, Terms]] = {}  # by service, and then by name
        self.offers: dict[str, dict[str, Entry]] = {}  # by name, and then by service

    def set(self, change: SetService) -> None:
        name, service = change.name, change.service.lower()
        if change.is_offered:
            earlier = self.offers.get(name, {}).get(service)
            properties = (earlier.properties if earlier else {}) if change.properties is None else change.properties
            self.providers.setdefault(service, {})[name] = terms_of(properties)
            self.offers.setdefault(name, {})[service] = Entry(name, service, properties)
            return
        for index, key, item in ((self.providers, service, name), (self.offers, name, service)):
            if key in index:
                index[key].pop(item, None)
                if not index[key]:
                    del index[key]

    def find(self, search: Search) -> list[Entry]:
        """Copies of the entries that match."""
        wanted = terms_of(search.properties)
        return [
            Entry(name, service, copy_of(self.offers[name][service].properties))
            for service in (self.providers if search.service is None else [search.service])
            for name, terms in self.providers.get(service, {}).items()
            if wanted <= terms
        ]
