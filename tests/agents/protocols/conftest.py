"""A society on a virtual clock, agents that follow a script, and a check that finished protocols leave nothing."""

import pytest

import strobe
from tests.agents.internals import state_of


@pytest.fixture
def clock():
    return strobe.VirtualClock()


@pytest.fixture
def society(clock):
    with strobe.Society(clock=clock, seed=1) as society:
        yield society


@pytest.fixture
def scripted(society):
    """Adds an agent that answers each performative with the given "act content" lines. Gives all that it hears."""

    def add(name, **script):
        heard = []

        def handle(message):
            heard.append(message)
            lines = script.get(message.performative.replace("-", "_"), [])
            return [message.reply(*line.split(" ", 1)) for line in ([lines] if isinstance(lines, str) else lines)]

        society.agent(name, handler=handle)
        return heard

    return add


@pytest.fixture
def leftovers(society):
    """Delivers what waits, and gives whatever the protocols still remember."""

    def find(society=society):
        society.run()
        state = state_of(society)
        tables = {**vars(state.ledger), "timers": state.timers.pending, "charges": state.holdings.items}
        return {name: table for name, table in tables.items() if isinstance(table, dict | set) and table}

    return find
