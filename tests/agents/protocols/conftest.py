"""A society on a virtual clock, agents that follow a script, and a check that finished protocols leave nothing."""

import pytest

import strobe
from tests.agents.internals import leftovers_of


@pytest.fixture
def clock():
    return strobe.VirtualClock()


@pytest.fixture
def society(open_society, clock):
    return open_society(clock=clock, seed=1)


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
        return leftovers_of(society)

    return find
