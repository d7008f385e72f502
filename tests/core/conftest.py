"""Fixtures for the tests of the core."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import strobe
from strobe import _core


@pytest.fixture
def env():
    return strobe.Environment()


@pytest.fixture(params=[False, True], ids=["normal", "stressed"])
def collector(request):
    """Runs a test twice: the second time with a collection at every allocation."""
    _core.set_stress(request.param)
    yield
    _core.set_stress(False)


@pytest.fixture
def start_python():
    """Starts a script in a process of its own, for tests that send signals or that a bug could crash."""
    started = []

    def start(script):
        process = subprocess.Popen(
            [sys.executable, "-u", "-c", textwrap.dedent(script)],
            env={**os.environ, "PYTHONPATH": str(Path(strobe.__file__).parent.parent)},
            stdout=subprocess.PIPE,
            text=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def python_output(start_python):
    """Runs a script to a clean exit, and returns the words that it printed."""

    def run(script):
        process = start_python(script)
        output, _ = process.communicate(timeout=120)
        assert process.returncode == 0
        return output.split()

    return run
