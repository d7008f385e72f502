"""The ways through a snapshot."""

import pytest

from strobe import Environment, _core


@pytest.fixture(params=["whole", "difference", "difference elsewhere", "stressed"])
def travel(request):
    """Takes an environment through a snapshot. "Elsewhere", its base is restored from its own snapshot too."""

    def through_a_snapshot(environment, base, grants=None):
        if request.param == "whole":
            return Environment.restore(environment.snapshot(), grants=grants)
        snapshot = environment.snapshot(base=base)
        if request.param == "difference elsewhere":
            base = Environment.restore(base.snapshot(), grants=grants)
        return Environment.restore(snapshot, base=base, grants=grants)

    _core.set_stress(request.param == "stressed")
    yield through_a_snapshot
    _core.set_stress(False)
