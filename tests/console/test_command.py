"""The three commands that open the console."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import strobe
from strobe.extras import install_command
from tests.console.conftest import Client

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(strobe.__file__).parents[1])}


@pytest.mark.parametrize(
    ("arguments", "stream", "agents"),
    [
        ("console shop.db", "stdout", []),
        ("demo support --console", "stdout", ["courier", "depot", "desk"]),
        ("serve shop.scm --fipa --port 0 --console", "stderr", ["shop"]),
    ],
)
def test_it_prints_its_address_and_stops_at_sigterm(tmp_path, arguments, stream, agents):
    strobe.Society(store=tmp_path / "shop.db").close()
    (tmp_path / "shop.scm").write_text("")
    command, pipes = [sys.executable, "-m", "strobe", *arguments.split()], dict.fromkeys(["stdout", "stderr"], -1)
    with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT, text=True, **pipes) as process:
        try:
            client = Client(re.fullmatch(r"the console is at (\S+)\n", getattr(process, stream).readline())[1])
            assert [each["name"] for each in client("agents")["agents"]] == agents
            assert stream == "stdout" or "shop is at" in process.stdout.readline()
        finally:
            process.terminate()
        assert (process.wait(60), process.stderr.read()) == (0, "")


@pytest.mark.parametrize(
    ("hidden", "complaint"), [("uvicorn", f"needs the console extra: {install_command('console')}"), ("x", "shop.db")]
)
def test_a_missing_extra_or_store_takes_one_line(tmp_path, hidden, complaint):
    program = f"import sys; sys.modules[{json.dumps(hidden)}] = None; import strobe.cli; strobe.cli.main()"
    command = [sys.executable, "-c", program, "console", "shop.db"]
    process = subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True, timeout=60)
    assert (process.returncode, process.stderr.count("\n"), complaint in process.stderr) == (2, 1, True)
    assert list(tmp_path.iterdir()) == []
