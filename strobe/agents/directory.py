"""The yellow pages: which names offer which services."""

from strobe.agents.changes import SetService
from strobe.agents.kernel import Kernel
from strobe.agents.message import checked_name


class Directory:
    """A society's `directory`. Any name may register, a local agent's or not. Services ignore case, as in FIPA."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def register(self, name: str, service: str) -> None:
        """Lists `name` under `service`. Doing so again changes nothing."""
        self._kernel.change(SetService(_checked_provider(name), _checked_service(service), True))

    def deregister(self, name: str, service: str | None = None) -> None:
        """Takes `name` off the list of `service`, or off every list."""
        name = _checked_provider(name)
        services = self.services(name) if service is None else [_checked_service(service)]
        self._kernel.change(*(SetService(name, each, False) for each in services))

    def search(self, service: str) -> list[str]:
        """The names that offer `service`, in the order that they registered."""
        service = _checked_service(service)
        with self._kernel.lock:
            self._kernel.settle_for_reading()
            return list(self._kernel.state.services.providers.get(service, ()))

    def services(self, name: str) -> list[str]:
        """What `name` offers."""
        name = _checked_provider(name)
        with self._kernel.lock:
            self._kernel.settle_for_reading()
            return list(self._kernel.state.services.offers.get(name, ()))


def _checked_provider(name: str) -> str:
    return checked_name("a provider's name", name)


def _checked_service(service: str) -> str:
    return checked_name("a service", service).lower()
