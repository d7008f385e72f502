"""An environment, both as it is and with a collection after every allocation."""

import pytest

import strobe


@pytest.fixture(params=[False, True], ids=["plain", "stressed"])
def env(request):
    strobe._core.set_stress(request.param)
    yield strobe.Environment()
    strobe._core.set_stress(False)
