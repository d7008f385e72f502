"""Where messages may be sent: only to URLs that the operator named, however a partner describes itself."""

from collections.abc import Iterable
from typing import NamedTuple

from yarl import URL

from strobe.serve.access import BadSetting
from strobe.serve.fipa.names import folded
from strobe.serve.service import Settings


class Route(NamedTuple):
    urls: tuple[str, ...]
    # The partner's name for the served agent, which it expects as the sender of a reply.
    known_as: str | None


class Routes:
    def __init__(self, settings: Settings) -> None:
        self._fixed: dict[str, tuple[str, ...]] = {}
        for name, url in settings.partners.items():
            urls = (checked_url(f"{settings.option('partners')} {name}", url),)
            if self._fixed.setdefault(folded(name), urls) != urls:
                raise BadSetting(f"{settings.option('partners')} gives {name!r} two addresses")
        self._allowed = {checked_url(settings.option("allow"), url) for url in settings.allow}
        self._learned: dict[str, Route] = {}

    @property
    def partners(self) -> list[str]:
        """The names of the partners that have been heard from."""
        return list(self._learned)

    def learn(self, partner: str, addresses: Iterable[str], known_as: str) -> None:
        """Keeps the allowed ones among a partner's addresses. If none is allowed, the partner keeps those it had."""
        urls = self.allowed(addresses)
        self._learned[partner] = Route(urls or self.to(partner).urls, known_as)

    def allowed(self, addresses: Iterable[str]) -> tuple[str, ...]:
        """Returns those of `addresses` to which the operator lets the server send."""
        return tuple(dict.fromkeys(url for url in map(_normal_form, addresses) if url in self._allowed))

    def forget(self, partner: str) -> None:
        self._learned.pop(partner, None)

    def knows(self, partner: str) -> bool:
        """Tells whether the partner has been heard from, or has an address from the operator."""
        return partner in self._learned or folded(partner) in self._fixed

    def fixed(self, partner: str) -> tuple[str, ...]:
        """Returns the address that the operator gave for `partner`, if any."""
        return self._fixed.get(folded(partner), ())

    def to(self, partner: str) -> Route:
        learned = self._learned.get(partner, Route((), None))
        return Route(self.fixed(partner) or learned.urls, learned.known_as)


def checked_url(option: str, text: str) -> str:
    if url := _normal_form(text):
        return url
    raise BadSetting(f"{option} needs a URL such as http://127.0.0.1:7778/acc, with no user name, not {text!r}")


def _normal_form(text: str) -> str:
    """Returns the URL as it is compared, or "" if `text` is not a plain HTTP URL."""
    if len(text) > 2000:
        return ""
    try:
        url = URL(text)
        is_plain = url.scheme in ("http", "https") and url.host and url.user is None and url.password is None
        return str(url) if is_plain else ""
    except ValueError:
        return ""
