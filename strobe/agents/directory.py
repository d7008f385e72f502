"""The yellow pages: which names offer which services."""

from strobe.agents.changes import SetService
from strobe.agents.entries import Entry, Properties, checked_properties, checked_search, checked_service
from strobe.agents.kernel import Kernel
from strobe.agents.message import checked_name


class Directory:
    """A society's `directory`. Any name may register, a local agent's or not. Services ignore case, as in FIPA."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def register(self, name: str, service: str, properties: Properties | None = None) -> None:
        """Lists `name` under `service`. Doing so again changes only the `properties`, if they are given."""
        checked = None if properties is None else checked_properties(properties)
        self._kernel.change(SetService(_checked_provider(name), checked_service(service), True, checked))

    def deregister(self, name: str, service: str | None = None) -> None:
        """Takes `name` off the list of `service`, or off every list."""
        name = _checked_provider(name)
        services = self.services(name) if service is None else [checked_service(service)]
        self._kernel.change(*(SetService(name, each, False) for each in services))

    def search(self, service: str, properties: Properties | None = None) -> list[str]:
        """The names that offer `service` with all those properties, in the order that they registered."""
        return [entry.name for entry in self.entries(checked_service(service), properties)]

    def entries(self, service: str | None = None, properties: Properties | None = None) -> list[Entry]:
        """The name, the service and the properties of each entry that matches. With None, any service does."""
        search = checked_search(service, properties)
        with self._kernel.lock:
            self._kernel.settle_for_reading()
            return self._kernel.state.services.find(search)

    def services(self, name: str) -> list[str]:
        """What `name` offers."""
        name = _checked_provider(name)
        with self._kernel.lock:
            self._kernel.settle_for_reading()
            return list(self._kernel.state.services.offers.get(name, ()))


def _checked_provider(name: str) -> str:
    return checked_name("a provider's name", name)
