"""Which names offer which services."""

from strobe.agents.changes import SetService


class Services:
    def __init__(self) -> None:
        # The keys of a dict are a set that keeps its order.
        self.providers: dict[str, dict[str, None]] = {}
        self.offers: dict[str, dict[str, None]] = {}

    def set(self, change: SetService) -> None:
        name, service = change.name, change.service.lower()
        for index, key, entry in ((self.providers, service, name), (self.offers, name, service)):
            if change.is_offered:
                index.setdefault(key, {})[entry] = None
            elif key in index:
                index[key].pop(entry, None)
                if not index[key]:
                    del index[key]
