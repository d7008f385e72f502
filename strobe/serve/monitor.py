"""What watches a served society. All its servers share one, so a turn is logged and counted once."""

from threading import Lock
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from strobe.agents.society import Society, host_of
from strobe.serve.health import Health
from strobe.serve.turn_log import TurnLog

if TYPE_CHECKING:
    from strobe.serve.metrics import Metrics

_lock = Lock()
# By the id of the host, which a monitor keeps alive. A key that was the host would keep the monitor alive in turn.
_monitors: "WeakValueDictionary[int, Monitor]" = WeakValueDictionary()


class Monitor(TurnLog):
    """The society holds it as an observer, so it lasts as long as that does."""

    def __init__(self, society: Society) -> None:
        super().__init__()
        self.health = Health(host_of(society))
        self._metrics: Metrics | None = None
        society.observe(self)

    def measure(self, society: Society, agent: str) -> "Metrics":
        """Returns the society's metrics, which from now on tell that agent apart. Only HTTP has a use for them."""
        from strobe.serve.metrics import Metrics

        with _lock:
            if self._metrics is None:
                self._metrics = Metrics(host_of(society), self.health)
                society.observe(self._metrics)
            self._metrics.add_agent(agent)
            return self._metrics


def monitor_of(society: Society) -> Monitor:
    with _lock:
        if (monitor := _monitors.get(key := id(host_of(society)))) is None:
            monitor = _monitors[key] = Monitor(society)
        return monitor
